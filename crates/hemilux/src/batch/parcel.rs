//! A task with its input files, or its results, as bytes: for machines that share no disk.

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::plan::Batch;
use super::record::Record;
use super::task::Task;
use crate::error::{Error, Result};
use crate::output::Files;
use crate::study::{ModelSpec, Study};

/// Some files, and words about them.
#[derive(Clone, Debug, Default)]
pub struct Parcel {
    pub label: String,
    pub files: Vec<(String, Vec<u8>)>,
}

#[derive(Serialize, Deserialize)]
struct Sent {
    task: Task,
    record: Record,
}

#[derive(Serialize, Deserialize)]
struct Returned {
    record: Record,
    /// For each job: the up axis and units that were found, or its error.
    outcomes: Vec<Result<ModelSpec, String>>,
}

/// A file's place in a parcel: its whole path, less the root, so that files which name each other still can.
fn packed_path(file: &Path) -> PathBuf {
    let mut steps = PathBuf::new();
    for step in std::path::absolute(file).unwrap_or_default().components() {
        match step {
            Component::Normal(name) => steps.push(name),
            Component::ParentDir => drop(steps.pop()),
            _ => {}
        }
    }
    steps
}

fn damaged(error: impl ToString) -> Error {
    Error::study(
        format!("a parcel cannot be read: {}", error.to_string()),
        "install the same version of Hemilux on every machine",
    )
}

impl Batch {
    /// Packs a task with the files that it reads.
    pub fn pack(&self, task: usize) -> Parcel {
        let task = &self.tasks[task];
        let files = task.inputs().into_iter().filter_map(|file| {
            Some((packed_path(&file).to_string_lossy().replace('\\', "/"), std::fs::read(&file).ok()?))
        });
        let mut sent = Sent { task: task.clone(), record: task.record() };
        sent.task.jobs.iter_mut().flat_map(|job| &mut job.study).for_each(|study| {
            study.paths().for_each(|path| *path = packed_path(path).to_string_lossy().replace('\\', "/").into())
        });
        Parcel { label: serde_json::to_string(&sent).unwrap_or_default(), files: files.collect() }
    }

    /// Writes what [`Parcel::run`] sent back into the folders of a task's jobs.
    pub fn unpack(&self, task: usize, parcel: Parcel) -> Result<()> {
        let returned: Returned = serde_json::from_str(&parcel.label).map_err(damaged)?;
        for ((number, job), outcome) in self.tasks[task].jobs.iter().enumerate().zip(returned.outcomes) {
            let files = outcome.and_then(|found| Ok((found, job.study.clone()?))).map_err(Error::Job).map(
                |(found, mut study)| {
                    let mut files =
                        Files::new(self.tasks[task].inputs().into_iter().chain([job.input.clone()]).collect());
                    study.model.up = found.up;
                    study.model.units = found.units;
                    files.add_study("study.json", &study);
                    let own = parcel.files.iter().filter_map(|(name, bytes)| {
                        Some((Path::new(name.strip_prefix(&format!("{number}/"))?).file_name()?, bytes))
                    });
                    own.for_each(|(name, bytes)| files.add(name.to_string_lossy(), bytes.clone()));
                    files
                },
            );
            returned.record.clone().store(&self.folder, job, files)?;
        }
        Ok(())
    }
}

impl Parcel {
    /// Runs a packed task in a temporary folder, and packs its results.
    pub fn run(self) -> Result<Self> {
        let Sent { mut task, record } = serde_json::from_str(&self.label).map_err(damaged)?;
        let scratch = tempfile::tempdir().map_err(|error| Error::unwritable(&std::env::temp_dir(), error))?;
        let inputs = scratch.path().join("in");
        let results = scratch.path().join("out");
        let within = |name: &Path| {
            inputs.join(name.components().filter(|step| matches!(step, Component::Normal(_))).collect::<PathBuf>())
        };
        for (name, bytes) in &self.files {
            let file = within(Path::new(name));
            std::fs::create_dir_all(file.parent().unwrap_or(&inputs))
                .and_then(|()| std::fs::write(&file, bytes))
                .map_err(|error| Error::unwritable(&inputs, error))?;
        }
        task.jobs
            .iter_mut()
            .flat_map(|job| &mut job.study)
            .for_each(|study| study.paths().for_each(|path| *path = within(path)));

        let mut outcomes = Vec::new();
        let mut packed = Vec::new();
        task.each_result(|_, files| {
            let outcome = files.and_then(|files| {
                files.write(&results)?;
                for name in files.names().into_iter().filter(|name| *name != "study.json") {
                    packed.push((
                        format!("{}/{name}", outcomes.len()),
                        std::fs::read(results.join(name)).map_err(damaged)?,
                    ));
                }
                Ok(Study::read(results.join("study.json"))?.model)
            });
            outcomes.push(outcome.map_err(|error| error.to_string().replace(&*inputs.to_string_lossy(), "")));
            Ok(())
        })?;
        Ok(Self { label: serde_json::to_string(&Returned { record, outcomes }).unwrap_or_default(), files: packed })
    }
}
