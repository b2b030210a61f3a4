//! The files of a run. All are made before any is written, so a run that fails or is stopped changes nothing.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::{Building, Error, Result, Sensors, Study, Summary};

/// Which results to make. The work for the others is skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Outputs {
    pub sensors: bool,
    pub mesh: bool,
    pub images: bool,
    pub report: bool,
}

impl Outputs {
    pub const ALL: Self = Self { sensors: true, mesh: true, images: true, report: true };
    pub const SENSORS: Self = Self { sensors: true, mesh: false, images: false, report: false };

    /// From some of `sensors`, `mesh`, `images` and `report`. None means all.
    pub fn named(names: &[String]) -> Result<Self> {
        let known = ["sensors", "mesh", "images", "report"];
        if let Some(unknown) = names.iter().find(|name| !known.contains(&name.as_str())) {
            return Err(Error::study(
                format!("{unknown:?} is not an output"),
                "choose from sensors, mesh, images and report",
            ));
        }
        let [sensors, mesh, images, report] =
            known.map(|known| names.is_empty() || names.iter().any(|name| name == known));
        Ok(Self { sensors, mesh, images, report })
    }

    pub(crate) fn needs_surfaces(self) -> bool {
        self.mesh || self.images || self.report
    }
}

enum Content {
    Bytes(Vec<u8>),
    /// Too large to hold.
    Spooled(Arc<std::sync::Mutex<File>>),
}

pub struct Files {
    contents: Vec<(String, Content)>,
    /// The study that repeats the run, and the name of its file.
    study: Option<(&'static str, Study)>,
    inputs: Vec<PathBuf>,
    pub summary: Option<Summary>,
}

impl Files {
    pub(crate) fn new(inputs: Vec<PathBuf>) -> Self {
        Self { contents: Vec::new(), study: None, inputs, summary: None }
    }

    pub(crate) fn add(&mut self, name: impl Into<String>, bytes: impl Into<Vec<u8>>) {
        self.contents.push((name.into(), Content::Bytes(bytes.into())));
    }

    pub(crate) fn add_spooled(&mut self, name: &str, file: Arc<std::sync::Mutex<File>>) {
        self.contents.push((name.to_owned(), Content::Spooled(file)));
    }

    pub(crate) fn add_study(&mut self, name: &'static str, study: &Study) {
        self.study = Some((name, study.clone()));
    }

    /// Adds the summary, which comes last and so marks a finished run.
    pub(crate) fn finish(&mut self, building: &Building, study: &Study, mut summary: Summary) {
        self.add_study("study.json", study);
        summary.files = self.names().into_iter().chain(["summary.json"]).map(str::to_owned).collect();
        summary.seconds = building
            .progress
            .seconds()
            .into_iter()
            .map(|(stage, seconds)| (stage.to_owned(), (seconds * 1e4).round() / 1e4))
            .collect();
        self.add("summary.json", serde_json::to_string_pretty(&summary).expect("a summary has only text keys") + "\n");
        self.summary = Some(summary);
    }

    pub fn names(&self) -> Vec<&str> {
        self.study.iter().map(|study| study.0).chain(self.contents.iter().map(|file| file.0.as_str())).collect()
    }

    /// The bytes of one of the files that are held in memory.
    pub fn get(&self, name: &str) -> Option<&[u8]> {
        self.contents.iter().find_map(|(own, content)| {
            if let (Content::Bytes(bytes), true) = (content, own == name) { Some(&bytes[..]) } else { None }
        })
    }

    /// Protects one more file from being written over.
    pub fn with_input(mut self, input: &Path) -> Self {
        self.inputs.push(input.to_owned());
        self
    }

    /// Fails now if writing to a folder would fail later.
    pub fn check_writable(folder: &Path) -> Result<()> {
        let existing = folder.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
        tempfile::tempfile_in(existing).map(drop).map_err(|error| unwritable(folder, error))
    }

    /// Writes every file beside its place, and then moves them all in.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<()> {
        let folder = folder.as_ref();
        std::fs::create_dir_all(folder).map_err(|error| unwritable(folder, error))?;
        let is_input = |name: &str| {
            self.inputs.iter().any(|input| same_file::is_same_file(input, folder.join(name)).unwrap_or(false))
        };
        let study = self.study.as_ref().map(|(name, study)| ((*name).to_owned(), study.to_json(folder)));
        // A run that repeats its own study file leaves it as it is.
        let study = study.filter(|(name, text)| {
            !is_input(name) || Study::read(folder.join(name)).is_ok_and(|own| own.to_json(folder) != *text)
        });
        let study = study.map(|(name, text)| (name, Content::Bytes(text.into())));
        let contents: Vec<&(String, Content)> = study.iter().chain(&self.contents).collect();
        if let Some((name, _)) = contents.iter().find(|(name, _)| is_input(name) || folder.join(name).is_dir()) {
            return Err(Error::study(
                format!("{} is an input or a folder, and would be written over", folder.join(name).display()),
                "choose another folder with --out",
            ));
        }

        let stage = |(_, content): &&(String, Content)| {
            let mut file =
                tempfile::Builder::new().prefix(".hemilux-").make_in(folder, |path| File::create_new(path))?;
            match content {
                Content::Bytes(bytes) => file.write_all(bytes)?,
                Content::Spooled(spool) => {
                    let mut spool = spool.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
                    spool.rewind().and_then(|()| std::io::copy(&mut *spool, &mut file))?;
                }
            }
            Ok(file.into_temp_path())
        };
        let staged: Vec<_> = contents
            .par_iter()
            .map(stage)
            .collect::<std::io::Result<_>>()
            .map_err(|error| unwritable(folder, error))?;
        staged.into_iter().zip(contents).try_for_each(|(file, (name, _))| {
            file.persist(folder.join(name)).map_err(|error| unwritable(folder, error.error))
        })
    }
}

pub(crate) fn unwritable(folder: &Path, error: std::io::Error) -> Error {
    formats::Error::in_file(folder, format!("cannot be written to: {}", error.kind())).into()
}

/// A user's text, such that a spreadsheet does not take it for a formula.
pub(crate) fn cell(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

/// Six significant digits, and never an exponent.
pub(crate) fn figure(value: f64) -> String {
    (format!("{value:.5e}").parse().unwrap_or(value) + 0.0).to_string()
}

/// A name that is safe in any file system.
pub(crate) fn slug(name: &str) -> String {
    let safe: String = name
        .chars()
        .take(60)
        .map(|letter| if letter.is_alphanumeric() || "._".contains(letter) { letter } else { ' ' })
        .collect();
    Some(safe.split_whitespace().collect::<Vec<_>>().join("-").trim_matches('.').to_owned())
        .filter(|slug| !slug.is_empty())
        .unwrap_or("unnamed".into())
}

pub(crate) fn csv_text(rows: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.into_iter().for_each(|row| writer.write_record(row).expect("rows are equally long, and go to memory"));
    writer.into_inner().expect("memory needs no flushing")
}

/// sensors.csv, with these columns after each sensor's own. A column without values is left empty.
pub(crate) fn sensor_table(sensors: &Sensors, columns: &[(&str, Option<Vec<f64>>)]) -> Vec<u8> {
    let header = ["grid", "x", "y", "z", "nx", "ny", "nz"]
        .into_iter()
        .chain(columns.iter().map(|column| column.0))
        .map(str::to_owned)
        .collect();
    let row = |sensor: usize| {
        let scene::Sensor { position, normal } = sensors.points[sensor];
        let place = position
            .iter()
            .map(|&part| part + 0.0)
            .chain(normal.iter().map(|part| (part * 1e9).round() / 1e9 + 0.0))
            .map(|part| part.to_string());
        let values =
            columns.iter().map(|(_, values)| values.as_ref().map_or(String::new(), |values| figure(values[sensor])));
        std::iter::once(cell(&sensors.grid_names[sensors.grids[sensor] as usize])).chain(place).chain(values).collect()
    };
    let chunks =
        (0..sensors.points.len()).into_par_iter().chunks(512).map(|chunk| csv_text(chunk.into_iter().map(row)));
    rayon::iter::once(csv_text([header])).chain(chunks).collect::<Vec<_>>().concat()
}
