//! What a job was run with. It is written last, so its presence means that the job ended.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::jobs::Job;
use crate::error::Result;
use crate::key::Key;
use crate::output::{Files, fingerprint};

const RECORD: &str = "job.json";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Record {
    /// A hash of the version, the outputs, and the studies of the job's task.
    settings: String,
    /// A hash of each file that was read. A file that was named but missing has none.
    inputs: IndexMap<PathBuf, Option<String>>,
    /// A fingerprint of each file that was written.
    files: BTreeMap<String, String>,
    /// What else the folder held.
    pub notes: Vec<String>,
    pub error: Option<String>,
}

impl Record {
    /// Some inputs as they are now.
    pub fn new(settings: Key, inputs: impl IntoIterator<Item = PathBuf>) -> Self {
        let inputs = inputs.into_iter().map(|file| (file.clone(), Key::of_file(&file).map(Key::hex))).collect();
        Self { settings: settings.hex(), inputs, ..Self::default() }
    }

    /// The record of a job that has ended with these inputs, well or badly, if its files are still as it wrote them.
    pub fn current(&self, folder: &Path, job: &Job) -> Option<Self> {
        let folder = folder.join(&job.name);
        let stored: Self = serde_json::from_slice(&std::fs::read(folder.join(RECORD)).ok()?).ok()?;
        let is_intact =
            |(name, written): (&String, &String)| fingerprint(&folder.join(name), name).as_ref() == Some(written);
        (stored.settings == self.settings && stored.inputs == self.inputs && stored.files.iter().all(is_intact))
            .then_some(stored)
    }

    /// Writes a job's files, or its error.
    pub fn store(mut self, folder: &Path, job: &Job, files: Result<Files>) -> Result<()> {
        let folder = folder.join(&job.name);
        let mut written = files.and_then(|files| files.write_noting(&folder)).or_else(|error| {
            self.error = Some(error.to_string());
            Files::new(Vec::new()).write_noting(&folder)
        })?;
        written.left_over.retain(|name| name != RECORD);
        self.notes = written.notes();
        self.files = written.fingerprints;
        let mut record = Files::new(vec![job.input.clone()]);
        record.add(RECORD, serde_json::to_string_pretty(&self).unwrap_or_default());
        record.write(folder)
    }
}
