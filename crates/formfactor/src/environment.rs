//! The seam between the transport and the two back ends: series of hemicubes in, their rows out.

use std::sync::{Mutex, PoisonError};

use mesh::Model;
use rayon::prelude::*;

use crate::gather::Gatherer;
use crate::gathered::Gathered;
use crate::gpu::GpuModel;
use crate::gpu_error::GpuError;
use crate::optics::Optics;
use crate::surroundings::{Series, Surroundings};

/// What rays are traced in.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub model: &'a Model,
    pub optics: &'a Optics,
    /// The same two on a GPU, which then draws the hemicubes and the large batches of shadow rays.
    pub gpu: Option<&'a GpuModel>,
}

impl Environment<'_> {
    /// How many shadow rays to test at a time.
    pub fn shadow_batch(&self) -> usize {
        if self.gpu.is_some() { 1 << 16 } else { 1 << 10 }
    }

    /// Draws `count` series. `advance` hears how many more are done, and may stop
    /// the rest.
    pub fn draw<'h, S: Series<'h>, E: From<GpuError> + Send>(
        &self,
        around: &Surroundings,
        count: usize,
        series: impl Fn(usize) -> S + Sync,
        wants_maps: bool,
        advance: impl Fn(usize) -> Result<(), E> + Sync,
    ) -> Result<Vec<Gathered>, E> {
        if let Some(gpu) = self.gpu {
            return gpu.draw(around, count, series, wants_maps, advance);
        }
        // A gatherer has a sum for every column, which is too much to set up for each series.
        let idle = Mutex::new(Vec::new());
        let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
        let draw = |number: usize| {
            let waiting = idle().pop();
            let mut gatherer = waiting.unwrap_or_else(|| Box::new(Gatherer::new(around, wants_maps)));
            let mut series = series(number);
            let mut next = Vec::new();
            while around.plan(&mut series, &mut gatherer.record, &mut next) {
                next.iter().for_each(|hemicube| gatherer.draw(hemicube));
            }
            let gathered = gatherer.take();
            idle().push(gatherer);
            advance(1).map(|()| gathered)
        };
        (0..count).into_par_iter().with_max_len(1).map(draw).collect()
    }
}
