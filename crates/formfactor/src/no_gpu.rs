//! Stands in for the GPU back end in a build without it.

use mesh::Model;
use scene::Rgb;
use visibility::Ray;

use crate::gathered::Gathered;
use crate::gpu_error::GpuError;
use crate::optics::Optics;
use crate::surroundings::Surroundings;

/// There is never one.
pub enum GpuModel {}

impl GpuModel {
    pub fn new(_: &Model, _: &Optics) -> Result<Self, GpuError> {
        Err(GpuError::NotBuilt)
    }

    pub fn name(&self) -> &str {
        match *self {}
    }

    pub(crate) fn passing(&self, _: &[Ray]) -> Option<Vec<Rgb>> {
        match *self {}
    }

    pub(crate) fn draw<E>(
        &self,
        _: &Surroundings,
        _: usize,
        _: impl Sized,
        _: bool,
        _: impl Sized,
    ) -> Result<Vec<Gathered>, E> {
        match *self {}
    }
}
