//! What a job was run with. It is written last, so its presence means that the job ended.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Job, Task};
use crate::{Files, Result};

pub(super) const RECORD: &str = "job.json";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Record {
    /// A hash of the version, the outputs, and the studies of the job's task.
    settings: String,
    /// A hash of each file that was read. A file that was named but missing has none.
    inputs: IndexMap<PathBuf, Option<String>>,
    files: Vec<String>,
    pub error: Option<String>,
}

fn hash_of(file: &Path) -> Option<String> {
    Some(
        blake3::Hasher::new().update_reader(std::fs::File::open(file).ok()?).ok()?.finalize().to_hex()[..32].to_owned(),
    )
}

impl Task {
    /// Every file that its jobs read.
    pub(super) fn inputs(&self) -> indexmap::IndexSet<PathBuf> {
        let mut named: indexmap::IndexSet<PathBuf> = self
            .jobs
            .iter()
            .flat_map(|job| job.study.clone())
            .flat_map(|mut study| study.paths().map(|path| path.clone()).collect::<Vec<_>>())
            .collect();
        if let Ok(study) = &self.jobs[0].study {
            named.extend(study.model.files.iter().flat_map(|model| formats::companions(model)));
            named.extend(study.lights.iter().filter_map(|light| formats::tilt_file(light.file.as_ref()?)));
        }
        named
    }
}

impl Record {
    /// The inputs of a task as they are now. A job's result depends on all that it is solved with.
    pub fn of_task(task: &Task) -> Self {
        let studies: Vec<_> = task.jobs.iter().map(|job| &job.study).collect();
        let settings = serde_json::to_string(&(env!("CARGO_PKG_VERSION"), task.outputs, studies)).unwrap_or_default();
        let inputs =
            task.inputs().into_iter().map(|file| (hash_of(&file), file)).map(|(hash, file)| (file, hash)).collect();
        Self { settings: blake3::hash(settings.as_bytes()).to_hex()[..32].to_owned(), inputs, ..Self::default() }
    }

    pub fn read(folder: &Path, job: &Job) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(folder.join(&job.name).join(RECORD)).ok()?).ok()
    }

    /// The record of a job that has ended with these inputs, well or badly.
    pub fn current(&self, folder: &Path, job: &Job) -> Option<Self> {
        let is_whole = |stored: &Self| stored.files.iter().all(|name| folder.join(&job.name).join(name).exists());
        Self::read(folder, job)
            .filter(|stored| (&stored.settings, &stored.inputs) == (&self.settings, &self.inputs) && is_whole(stored))
    }

    /// Writes a job's files, or its error.
    pub fn store(mut self, folder: &Path, job: &Job, files: Result<Files>) -> Result<()> {
        let folder = folder.join(&job.name);
        std::fs::remove_file(folder.join(RECORD)).ok();
        match files.and_then(|files| files.write(&folder).map(|()| files)) {
            Ok(files) => self.files = files.names().into_iter().map(str::to_owned).collect(),
            Err(error) => self.error = Some(error.to_string()),
        }
        let mut record = Files::new(Vec::new());
        record.add(RECORD, serde_json::to_string_pretty(&self).unwrap_or_default());
        record.write(folder)
    }
}
