//! The GPU back end: compute kernels that follow each pixel and shadow ray through the processor's BVH.
//!
//! The kernels hold no physics of their own. Delta form factors, glass curves, filters and sky bins come as tables,
//! and every tolerance as a constant, from the code that the processor runs.

mod device;
mod hemicubes;
mod launch;
mod model;
mod shadows;
mod source;
#[cfg(test)]
mod tests;

pub use device::GpuError;
pub(crate) use hemicubes::draw;
pub(crate) use model::OnGpu;
