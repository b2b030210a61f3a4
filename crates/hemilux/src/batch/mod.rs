//! Many studies in one go.
//!
//! A batch is a list of [`Job`]s, each with a folder of its own. Jobs that share their geometry form a [`Task`], which
//! is the unit of work on one machine or many. A job's folder holds a record of what it was run with, so that a
//! batch can go on where it stopped.

mod jobs;
mod parcel;
mod record;
mod table;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use jobs::{Job, Sweep, find_inputs};
pub use parcel::Parcel;
pub use table::Tally;

use crate::{Building, Error, Files, Outputs, Progress, Result, Study};
use record::Record;

/// A study needs about this many bytes of memory for each byte of its OBJ files, and this many besides.
const MEMORY_PER_BYTE: u64 = 25;
const MEMORY_PER_TASK: u64 = 300 << 20;
/// One set of form factors serves at most this many skies, or each would get too few of its patches.
const MOST_SKIES: usize = 12;
const MOST_VARIANTS: usize = 256;

/// Jobs that are run together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub jobs: Vec<Job>,
    pub outputs: Outputs,
}

pub struct Batch {
    pub folder: PathBuf,
    pub tasks: Vec<Task>,
}

impl Batch {
    /// Jobs that differ only in their sky, their north and their reflectances become one task.
    pub fn new(folder: &Path, jobs: Vec<Job>, outputs: Outputs) -> Self {
        let mut tasks = Vec::<Task>::new();
        let mut open = rustc_hash::FxHashMap::default();
        for job in jobs {
            let has_room = |task: &Task| {
                let skies: rustc_hash::FxHashSet<String> =
                    task.jobs.iter().chain([&job]).filter_map(Job::sky_key).collect();
                skies.len() <= MOST_SKIES && task.jobs.len() < MOST_VARIANTS
            };
            let key = job.geometry_key();
            match key.as_ref().and_then(|key| open.get(key)).copied().filter(|&task: &usize| has_room(&tasks[task])) {
                Some(task) => tasks[task].jobs.push(job),
                None => {
                    open.extend(key.map(|key| (key, tasks.len())));
                    tasks.push(Task { jobs: vec![job], outputs });
                }
            }
        }
        Self { folder: folder.to_owned(), tasks }
    }

    /// The numbers of the tasks of one shard that are not finished, that failed, or whose inputs have changed. Shards count from 1.
    pub fn pending(&self, [shard, shards]: [usize; 2]) -> Vec<usize> {
        let is_pending = |&task: &usize| {
            let now = Record::of_task(&self.tasks[task]);
            !self.tasks[task]
                .jobs
                .iter()
                .all(|job| now.current(&self.folder, job).is_some_and(|record| record.error.is_none()))
        };
        (shard - 1..self.tasks.len()).into_par_iter().step_by(shards).filter(is_pending).collect()
    }

    /// Runs some tasks, as many at once as there are threads and as fit in `memory_bytes`. `finished` is called after each.
    pub fn run(
        &self,
        pending: &[usize],
        memory_bytes: u64,
        progress: &Progress,
        finished: impl Fn(&Task) + Sync,
    ) -> Result<()> {
        let next = AtomicUsize::new(0);
        let free = Mutex::new(memory_bytes);
        let freed = Condvar::new();
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(rayon::current_num_threads())
            .build()
            .map_err(|error| Error::study(error.to_string(), "lower --threads"))?;
        let work = || {
            while let Some(task) = pending.get(next.fetch_add(1, Ordering::Relaxed)).map(|&task| &self.tasks[task]) {
                progress.advance(0)?;
                let need = task.memory_bytes().min(memory_bytes);
                *freed
                    .wait_while(free.lock().unwrap_or_else(PoisonError::into_inner), |free| *free < need)
                    .unwrap_or_else(PoisonError::into_inner) -= need;
                let outcome = pool.install(|| task.run(&self.folder));
                *free.lock().unwrap_or_else(PoisonError::into_inner) += need;
                freed.notify_all();
                outcome?;
                finished(task);
            }
            Ok(())
        };
        // Tasks wait for memory on threads of their own, and share the pool's for their work.
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..pool.current_num_threads()).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }
}

impl Task {
    fn memory_bytes(&self) -> u64 {
        let files = self.jobs[0].study.iter().flat_map(|study| &study.model.files);
        let model_bytes: u64 = files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
        (MEMORY_PER_TASK + MEMORY_PER_BYTE * model_bytes) * if self.outputs.needs_surfaces() { 3 } else { 1 }
    }

    /// Runs each job into its folder. A job that fails leaves its error there; only a failure to write is an error.
    pub fn run(&self, folder: &Path) -> Result<()> {
        let before = Record::of_task(self);
        self.each_result(|job, files| before.clone().store(folder, job, files))
    }

    /// Calls `keep` with each job and its files.
    fn each_result(&self, mut keep: impl FnMut(&Job, Result<Files>) -> Result<()>) -> Result<()> {
        let studies: Vec<Study> = self.jobs.iter().filter_map(|job| job.study.clone().ok()).collect();
        // The darkest variant is the one that needs the most care, so the work is planned for it.
        let darkest = studies
            .iter()
            .min_by(|a, b| jobs::reflectance_sum(a).total_cmp(&jobs::reflectance_sum(b)))
            .filter(|_| studies.len() > 1);
        let shared = darkest.and_then(|study| guarded(|| Building::load(study)?.solve_variants(&studies)).ok());
        let mut shared = shared.into_iter().flatten();
        for job in &self.jobs {
            let solved = shared.next().flatten();
            let files = guarded(|| {
                let study = job.study.as_ref().map_err(|cause| Error::Job(cause.clone()))?;
                match solved.transpose()? {
                    Some(solution) if self.outputs.needs_surfaces() => {
                        solution.rehoused(Building::load(study)?).files(self.outputs)
                    }
                    Some(solution) => solution.files(self.outputs),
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
