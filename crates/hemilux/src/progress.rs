use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Instant;

use transport::{Error, Result, Watcher};

/// How far a run has come. Another thread may watch it, or cancel the run.
#[derive(Debug, Default)]
pub struct Progress {
    stages: Mutex<Vec<(&'static str, Instant)>>,
    done: AtomicUsize,
    total: AtomicUsize,
    cancelled: AtomicBool,
}

impl Progress {
    /// The name of the current stage, and the share of it that is done.
    pub fn now(&self) -> (&'static str, f32) {
        let name = self.stages().last().map_or("starting", |stage| stage.0);
        (name, self.done.load(Relaxed) as f32 / self.total.load(Relaxed).max(1) as f32)
    }

    /// While this is set, work ends soon with `Error::Cancelled`.
    pub fn set_cancelled(&self, is_cancelled: bool) {
        self.cancelled.store(is_cancelled, Relaxed);
    }

    /// The seconds spent in each stage so far.
    pub fn seconds(&self) -> Vec<(&'static str, f64)> {
        let stages = self.stages();
        let mut sums = Vec::<(&str, f64)>::new();
        let ends = stages.iter().skip(1).map(|next| next.1).chain([Instant::now()]);
        for (&(name, start), end) in stages.iter().zip(ends) {
            match sums.iter_mut().find(|sum| sum.0 == name) {
                Some(sum) => sum.1 += (end - start).as_secs_f64(),
                None => sums.push((name, (end - start).as_secs_f64())),
            }
        }
        sums
    }

    fn stages(&self) -> std::sync::MutexGuard<'_, Vec<(&'static str, Instant)>> {
        self.stages.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

impl Watcher for Progress {
    fn begin(&self, stage: &'static str) -> Result<()> {
        self.stages().push((stage, Instant::now()));
        self.expect(0);
        self.advance(0)
    }

    fn expect(&self, steps: usize) {
        self.done.store(0, Relaxed);
        self.total.store(steps, Relaxed);
    }

    fn advance(&self, steps: usize) -> Result<()> {
        self.done.fetch_add(steps, Relaxed);
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}
