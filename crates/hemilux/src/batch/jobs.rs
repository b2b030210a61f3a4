//! Multiplies a batch's inputs by its sweeps.

use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::inputs::real;
use crate::error::{Error, Result};
use crate::key::Key;
use crate::output::slug;
use crate::study::{Edit, SkySpec, SkyType, Study};

/// Each is planned with a study of its own.
const MOST_JOBS: usize = 100_000;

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
        sweep.values.iter().try_for_each(|value| sweep.edit(value).map(drop)).map(|()| sweep)
    }
}

impl Sweep {
    /// The edit that one value stands for: the same as that of the flag.
    fn edit(&self, value: &str) -> Result<Edit, String> {
        let mut edit = Edit::default();
        let outcome = match (self.setting.as_str(), self.setting.strip_prefix("material:")) {
            ("north", _) => {
                let degrees: f64 = value.parse().map_err(|_| format!("{value:?} is not a number of degrees"))?;
                edit.set("model.north", Some(degrees))
            }
            ("sky", _) => edit.set("sky.type", Some(value.parse::<SkyType>()?)),
            (key @ ("weather" | "time"), _) => edit.set(&format!("sky.{key}"), Some(value)),
            (_, Some(pattern)) => edit.set_material(pattern, &value.parse()?),
            (other, _) => {
                return Err(format!("{other:?} cannot be swept; choose north, weather, sky, time or material:PATTERN"));
            }
        };
        outcome.map(|()| edit).map_err(|error| error.to_string())
    }

    /// What a value adds to a job's name.
    fn label(&self, value: &str) -> String {
        let short = if self.setting == "weather" {
            Path::new(value).file_stem().unwrap_or_default().to_string_lossy()
        } else {
            value.replace('-', "m").into()
        };
        slug(&format!("{} {short}", self.setting.trim_start_matches("material:")))
    }
}

impl Job {
    /// A job for each input and each combination of the sweeps' values. The edit and a combination are given
    /// at once, as flags are.
    pub fn all(inputs: &[PathBuf], sweeps: &[Sweep], edit: &Edit) -> Result<Vec<Self>> {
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
        let mut variants = vec![(String::new(), IndexMap::new(), edit.clone())];
        for sweep in sweeps {
            let edits: Vec<Edit> =
                sweep.values.iter().map(|value| sweep.edit(value)).collect::<Result<_, _>>().map_err(Error::Job)?;
            let mut varied = Vec::new();
            for ((ending, values, edit), (value, own)) in
                variants.iter().flat_map(|variant| sweep.values.iter().zip(&edits).map(move |own| (variant, own)))
            {
                let mut values = values.clone();
                values.insert(sweep.setting.clone(), value.clone());
                varied.push((format!("{ending}_{}", sweep.label(value)), values, edit.clone().then(own)));
            }
            variants = varied;
        }
        let mut jobs = Vec::new();
        for (input, stem) in inputs.iter().zip(&stems) {
            let folder = real(input).parent().and_then(Path::file_name).map(|folder| slug(&folder.to_string_lossy()));
            let name = folder
                .filter(|_| uses[&stem.to_lowercase()] > 1)
                .map_or(stem.clone(), |folder| format!("{folder}-{stem}"));
            let study = Study::of_inputs(std::slice::from_ref(input)).map_err(|error| error.to_string());
            jobs.extend(variants.iter().map(|(ending, variant, edit)| Self {
                name: format!("{name}{ending}"),
                input: input.clone(),
                variant: variant.clone(),
                study: study.clone().and_then(|study| study.edited(edit).map_err(|error| error.to_string())),
            }));
        }
        let mut taken: IndexSet<String> = ["summary.csv", "options.csv", "index.html"].map(str::to_owned).into();
        for job in &mut jobs {
            let names = (1..).map(|copy| if copy == 1 { job.name.clone() } else { format!("{}-{copy}", job.name) });
            job.name = names.into_iter().find(|name| taken.insert(name.to_lowercase())).unwrap_or_default();
        }
        Ok(jobs)
    }

    pub(super) fn is_annual(&self) -> bool {
        self.study.as_ref().is_ok_and(|study| study.sky.weather.is_some() && study.sky.time.is_none())
    }

    pub(super) fn is_about_neighbours(&self) -> bool {
        self.study.as_ref().is_ok_and(|study| !study.neighbours.proposed.is_empty())
    }

    /// The same for jobs that can share their form factors, as only single skies do.
    pub(super) fn geometry_key(&self) -> Option<Key> {
        let mut study = self.study.clone().ok().filter(|_| !self.is_annual() && !self.is_about_neighbours())?;
        study.sky = SkySpec::default();
        study.model.north = Some(0.0);
        study.materials.values_mut().for_each(|material| material.remove("reflectance"));
        Some(Key::of(study))
    }

    /// The same for jobs whose sky falls on the model in the same way.
    pub(super) fn sky_key(&self) -> Option<Key> {
        let study = self.study.as_ref().ok()?;
        let has_sun = study.sky.sun_altitude.is_some() || study.sky.time.is_some();
        Some(Key::of((&study.sky, has_sun.then_some(study.model.north))))
    }
}
