//! What the transport works in.

use std::sync::LazyLock;

use formfactor::{Emitters, Environment, GpuError, Seed};
use solver::Diverged;

use crate::tuning::Tuning;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Diverged(#[from] Diverged),
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error("cancelled")]
    Cancelled,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Hears how far the work has come, and may cancel it.
pub trait Watcher: Sync {
    fn begin(&self, stage: &'static str) -> Result<()>;
    /// Starts a count of steps within the stage.
    fn expect(&self, steps: usize);
    fn advance(&self, steps: usize) -> Result<()>;
}

pub struct Unwatched;

impl Watcher for Unwatched {
    fn begin(&self, _: &'static str) -> Result<()> {
        Ok(())
    }

    fn expect(&self, _: usize) {}

    fn advance(&self, _: usize) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub environment: Environment<'a>,
    /// The electric light, if it is on.
    pub emitters: &'a Emitters,
    pub seed: Seed,
    pub tuning: &'a Tuning,
    pub watcher: &'a dyn Watcher,
}

impl Context<'_> {
    pub fn without_emitters(self) -> Self {
        static OFF: LazyLock<Emitters> = LazyLock::new(Emitters::default);
        Self { emitters: &OFF, ..self }
    }
}
