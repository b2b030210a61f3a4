//! Finds a batch's inputs, and multiplies them by its sweeps.

use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::record::RECORD;
use crate::files::slug;
use crate::study::{Colour, MaterialSpec};
use crate::{Error, Result, Study};

const MOST_JOBS: usize = 1_000_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    /// The name of its folder.
    pub name: String,
    pub input: PathBuf,
    /// The value of each sweep.
    pub variant: IndexMap<String, String>,
    /// Or why its file could not be read.
    pub study: Result<Study, String>,
}

/// One setting, and the values to try for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Sweep {
    /// `north`, `weather`, `sky`, `time`, or `material:PATTERN`.
    pub setting: String,
    pub values: Vec<String>,
}

impl std::str::FromStr for Sweep {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let (setting, values) = text.rsplit_once('=').ok_or("expected SETTING=A,B,C")?;
        let sweep = Self {
            setting: setting.to_owned(),
            values: values.split(',').map(|value| value.trim().to_owned()).collect(),
        };
        sweep.values.iter().try_for_each(|value| sweep.apply(value, &mut Study::default())).map(|()| sweep)
    }
}

impl Sweep {
    fn apply(&self, value: &str, study: &mut Study) -> Result<(), String> {
        match (self.setting.as_str(), self.setting.strip_prefix("material:")) {
            ("north", _) => {
                study.model.north = value.parse().map_err(|_| format!("{value:?} is not a number of degrees"))?
            }
            ("weather", _) => study.sky.weather = Some(value.into()),
            ("sky", _) => study.sky.kind = Some(value.parse()?),
            ("time", _) => study.sky.time = Some(value.to_owned()),
            (_, Some(pattern)) => study.override_material(pattern, value.parse()?),
            (other, _) => {
                return Err(format!("{other:?} cannot be swept; choose north, weather, sky, time or material:PATTERN"));
            }
        }
        Ok(())
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// The models and studies at some files, folders and patterns, each once.
///
/// A folder gives its study files, and the OBJ files that none of those names. Results of earlier runs are passed over.
pub fn find_inputs(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut inputs = IndexMap::new();
    for path in paths {
        let matches: Vec<PathBuf> = if path.exists() {
            vec![path.clone()]
        } else {
            glob::glob(&path.to_string_lossy()).into_iter().flatten().flatten().collect()
        };
        let is_wanted =
            |file: &PathBuf| file == path || file.is_dir() || has_extension(file, "obj") || has_extension(file, "json");
        let found: Vec<PathBuf> = matches
            .into_iter()
            .filter(is_wanted)
            .flat_map(|path| if path.is_dir() { in_folder(&path) } else { vec![path] })
            .collect();
        if found.is_empty() {
            return Err(Error::study(
                format!("there is no model or study at {}", path.display()),
                "give OBJ files, study files, folders, or patterns such as 'options/*.obj'",
            ));
        }
        for file in found {
            inputs.entry(real(&file)).or_insert(file);
        }
    }
    Ok(inputs.into_values().collect())
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn in_folder(folder: &Path) -> Vec<PathBuf> {
    let is_results =
        |entry: &walkdir::DirEntry| ["summary.json", RECORD].iter().any(|name| entry.path().join(name).exists());
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|entry| {
        entry.depth() == 0 || !(is_results(entry) || entry.file_name().to_string_lossy().starts_with('.'))
    });
    let files: Vec<PathBuf> =
        entries.flatten().map(walkdir::DirEntry::into_path).filter(|path| path.is_file()).collect();
    let is_study = |file: &Path| {
        has_extension(file, "json")
            && formats::read_text(file).is_ok_and(|text| {
                text.contains("\"model\"") && text.contains("\"files\"") && !text.contains("\"rooms\": [")
            })
    };
    let named: IndexSet<PathBuf> = files
        .iter()
        .filter(|file| is_study(file))
        .flat_map(Study::read)
        .flat_map(|study| study.model.files)
        .map(|file| real(&file))
        .collect();
    let is_ours = |file: &Path| file.ends_with("mesh.obj") && file.with_file_name("summary.json").exists();
    files
        .iter()
        .filter(|file| is_study(file) || (has_extension(file, "obj") && !named.contains(&real(file)) && !is_ours(file)))
        .cloned()
        .collect()
}

impl Job {
    /// A job for each input and each combination of the sweeps' values. `adjust` is applied to each input's study.
    pub fn all(inputs: &[PathBuf], sweeps: &[Sweep], adjust: impl Fn(&mut Study) -> Result<()>) -> Result<Vec<Self>> {
        if sweeps
            .iter()
            .try_fold(inputs.len(), |count, sweep| count.checked_mul(sweep.values.len()))
            .is_none_or(|count| count > MOST_JOBS)
        {
            return Err(Error::study(format!("the batch has more than {MOST_JOBS} jobs"), "sweep fewer values"));
        }
        let stems: Vec<String> =
            inputs.iter().map(|input| slug(&input.file_stem().unwrap_or_default().to_string_lossy())).collect();
        let mut uses = rustc_hash::FxHashMap::default();
        stems.iter().for_each(|stem| *uses.entry(stem.to_lowercase()).or_insert(0) += 1);
        let plain = |(input, stem): (&PathBuf, &String)| {
            let folder = real(input)
                .parent()
                .and_then(Path::file_name)
                .map(|folder| slug(&folder.to_string_lossy()))
                .filter(|_| uses[&stem.to_lowercase()] > 1);
            let study =
                Study::of_inputs(std::slice::from_ref(input)).and_then(|mut study| adjust(&mut study).map(|()| study));
            Self {
                name: folder.map_or(stem.clone(), |folder| format!("{folder}-{stem}")),
                input: input.clone(),
                variant: IndexMap::new(),
                study: study.map_err(|error| error.to_string()),
            }
        };
        let mut jobs: Vec<Self> = inputs.iter().zip(&stems).map(plain).collect();
        for sweep in sweeps {
            jobs = jobs.iter().flat_map(|job| sweep.values.iter().map(move |value| job.varied(sweep, value))).collect();
        }
        let mut taken: IndexSet<String> = ["summary.csv", "index.html"].map(str::to_owned).into();
        for job in &mut jobs {
            let names = (1..).map(|copy| if copy == 1 { job.name.clone() } else { format!("{}-{copy}", job.name) });
            job.name = names.into_iter().find(|name| taken.insert(name.to_lowercase())).unwrap_or_default();
        }
        Ok(jobs)
    }

    fn varied(&self, sweep: &Sweep, value: &str) -> Self {
        let mut job = self.clone();
        let short = if sweep.setting == "weather" {
            Path::new(value).file_stem().unwrap_or_default().to_string_lossy()
        } else {
            value.replace('-', "m").into()
        };
        job.name =
            format!("{}_{}", job.name, slug(&format!("{} {short}", sweep.setting.trim_start_matches("material:"))));
        job.variant.insert(sweep.setting.clone(), value.to_owned());
        job.study = job.study.and_then(|mut study| sweep.apply(value, &mut study).map(|()| study));
        job
    }

    pub(super) fn is_annual(&self) -> bool {
        self.study.as_ref().is_ok_and(|study| study.sky.weather.is_some() && study.sky.time.is_none())
    }

    /// The same for jobs that can share their form factors. An annual run shares with none.
    pub(super) fn geometry_key(&self) -> Option<String> {
        let mut study = self.study.clone().ok().filter(|_| !self.is_annual())?;
        (study.sky, study.model.north) = Default::default();
        study
            .materials
            .values_mut()
            .filter(|material| material.reflectance.is_some())
            .for_each(|material| *material = MaterialSpec { reflectance: None, ..material.clone() });
        serde_json::to_string(&study).ok()
    }

    /// The same for jobs whose sky falls on the model in the same way.
    pub(super) fn sky_key(&self) -> Option<String> {
        let study = self.study.as_ref().ok()?;
        let has_sun = study.sky.sun_altitude.is_some() || study.sky.time.is_some();
        serde_json::to_string(&(&study.sky, has_sun.then_some(study.model.north))).ok()
    }
}

pub(super) fn reflectance_sum(study: &Study) -> f64 {
    study.materials.values().filter_map(|material| material.reflectance).flat_map(Colour::channels).sum()
}
