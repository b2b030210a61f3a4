//! Sorts a batch's jobs into tasks, and runs those that are not finished.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use transport::Watcher;

use super::inputs::find_inputs;
use super::jobs::{Job, Sweep};
use super::task::Task;
use crate::error::{Error, Result};
use crate::key::Key;
use crate::output::{Files, Outputs};
use crate::progress::Progress;
use crate::study::Edit;

/// One set of form factors serves at most this many skies, or each would get too few of its patches.
const MOST_SKIES: usize = 12;
const MOST_VARIANTS: usize = 256;

/// What a batch is asked to do.
#[derive(Clone, Debug)]
pub struct BatchSpec {
    /// Files, folders or patterns.
    pub inputs: Vec<PathBuf>,
    /// For every job's study.
    pub edit: Edit,
    pub sweeps: Vec<Sweep>,
    pub outputs: Outputs,
    pub folder: PathBuf,
    /// Which part to run, from 1, and of how many.
    pub shard: [usize; 2],
    pub memory_gb: f64,
}

impl Default for BatchSpec {
    fn default() -> Self {
        Self {
            inputs: Vec::new(),
            edit: Edit::default(),
            sweeps: Vec::new(),
            outputs: Outputs::ALL,
            folder: "hemilux-out".into(),
            shard: [1, 1],
            memory_gb: 8.0,
        }
    }
}

pub struct Batch {
    pub folder: PathBuf,
    pub tasks: Vec<Task>,
    /// The numbers of this shard's tasks that are not finished, that failed, or whose inputs or results have changed.
    pub pending: Vec<usize>,
    memory_bytes: u64,
}

/// Jobs that differ only in their sky, their north and their reflectances become one task.
fn tasks(jobs: Vec<Job>, outputs: Outputs) -> Vec<Task> {
    let mut tasks = Vec::<Task>::new();
    let mut open = rustc_hash::FxHashMap::default();
    for job in jobs {
        let has_room = |task: &Task| {
            let skies: FxHashSet<Key> = task.jobs.iter().chain([&job]).filter_map(Job::sky_key).collect();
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
    tasks
}

impl Batch {
    pub fn plan(spec: &BatchSpec) -> Result<Self> {
        let [shard, shards] = spec.shard;
        if !(1..=shards).contains(&shard) || spec.inputs.is_empty() {
            return Err(Error::study(
                "the batch has no inputs, or no such shard",
                "give some models, and a shard from 1 to their number",
            ));
        }
        Files::check_writable(&spec.folder)?;
        let tasks = tasks(Job::all(&find_inputs(&spec.inputs)?, &spec.sweeps, &spec.edit)?, spec.outputs);
        let is_pending = |&task: &usize| {
            let now = tasks[task].record();
            !tasks[task]
                .jobs
                .iter()
                .all(|job| now.current(&spec.folder, job).is_some_and(|record| record.error.is_none()))
        };
        let pending = (shard - 1..tasks.len()).into_par_iter().step_by(shards).filter(is_pending).collect();
        Ok(Self {
            folder: spec.folder.clone(),
            tasks,
            pending,
            memory_bytes: (spec.memory_gb * f64::from(1 << 30)) as u64,
        })
    }

    /// Runs the pending tasks, as many at once as there are threads and as fit in memory. `finished` is called after each.
    pub fn run(&self, progress: &Progress, finished: impl Fn(&Task) + Sync) -> Result<()> {
        let next = AtomicUsize::new(0);
        let free = Mutex::new(self.memory_bytes);
        let freed = Condvar::new();
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(rayon::current_num_threads())
            .build()
            .map_err(|error| Error::study(error.to_string(), "lower --threads"))?;
        let work = || {
            while let Some(task) = self.pending.get(next.fetch_add(1, Ordering::Relaxed)).map(|&task| &self.tasks[task])
            {
                progress.advance(0)?;
                let need = task.memory_bytes().min(self.memory_bytes);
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
