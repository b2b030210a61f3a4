//! The unit of work of a batch.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::jobs::Job;
use super::record::Record;
use crate::building::Building;
use crate::error::{Error, Result};
use crate::key::Key;
use crate::neighbours::Neighbours;
use crate::output::{Files, Outputs};
use crate::study::Study;

/// A study needs about this many bytes of memory for each byte of its models, and this many besides.
const MEMORY_PER_BYTE: u64 = 25;
const MEMORY_PER_TASK: u64 = 300 << 20;
/// Zipped and binary models are about this many times smaller than text.
const PACKING: u64 = 5;

/// Jobs that are run together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub jobs: Vec<Job>,
    pub outputs: Outputs,
}

impl Task {
    /// Every file that its jobs read.
    pub(super) fn inputs(&self) -> IndexSet<PathBuf> {
        let mut named: IndexSet<PathBuf> = self
            .jobs
            .iter()
            .flat_map(|job| job.study.clone())
            .flat_map(|mut study| study.paths().map(|path| path.clone()).collect::<Vec<_>>())
            .collect();
        if let Ok(study) = &self.jobs[0].study {
            named.extend(
                study.model.files.iter().chain(&study.neighbours.proposed).flat_map(|model| formats::companions(model)),
            );
            named.extend(study.lights.iter().filter_map(|light| formats::tilt_file(light.file.as_ref()?)));
        }
        named
    }

    /// Its inputs as they are now. A job's result depends on all that it is solved with.
    pub(super) fn record(&self) -> Record {
        let studies: Vec<_> = self.jobs.iter().map(|job| &job.study).collect();
        Record::new(Key::of((env!("CARGO_PKG_VERSION"), self.outputs, studies)), self.inputs())
    }

    /// Records that each job has failed.
    pub fn fail(&self, folder: &Path, cause: &str) -> Result<()> {
        let record = self.record();
        self.jobs.iter().try_for_each(|job| record.clone().store(folder, job, Err(Error::Job(cause.to_owned()))))
    }

    pub(super) fn memory_bytes(&self) -> u64 {
        let is_packed = |file: &Path| {
            file.extension().is_some_and(|own| ["ifczip", "glb"].iter().any(|packed| own.eq_ignore_ascii_case(packed)))
        };
        let files = self.jobs[0].study.iter().flat_map(|study| &study.model.files);
        let model_bytes: u64 = files
            .filter_map(|file| Some(file.metadata().ok()?.len() * if is_packed(file) { PACKING } else { 1 }))
            .sum();
        (MEMORY_PER_TASK + MEMORY_PER_BYTE * model_bytes) * if self.outputs.needs_surfaces() { 3 } else { 1 }
    }

    /// Runs each job into its folder. A job that fails leaves its error there; only a failure to write is an error.
    pub fn run(&self, folder: &Path) -> Result<()> {
        let before = self.record();
        self.each_result(|job, files| before.clone().store(folder, job, files))
    }

    /// Calls `keep` with each job and its files.
    pub(super) fn each_result(&self, mut keep: impl FnMut(&Job, Result<Files>) -> Result<()>) -> Result<()> {
        let studies: Vec<&Study> = self.jobs.iter().flat_map(|job| &job.study).collect();
        // If the jobs cannot be solved together, each finds its own result or its own error.
        let shared = (studies.len() > 1).then(|| guarded(|| Building::load(studies[0])?.solve_variants(&studies)));
        let mut shared = shared.into_iter().flatten().flatten();
        for job in &self.jobs {
            let files = guarded(|| {
                let study = job.study.as_ref().map_err(|cause| Error::Job(cause.clone()))?;
                match shared.next().flatten().transpose()? {
                    Some(solution) => solution.files(self.outputs),
                    None if job.is_about_neighbours() => Neighbours::assess(study)?.files(self.outputs),
                    None if job.is_annual() => Building::load(study)?.annual()?.files(self.outputs),
                    None => Building::load(study)?.solve_to_files(self.outputs),
                }
            });
            keep(job, files.map(|files| files.with_input(&job.input)))?;
        }
        Ok(())
    }
}

/// A fault of ours in one job must not end the others.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(Error::Job("Hemilux failed on this model".to_owned())))
}
