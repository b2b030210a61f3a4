//! The GPU back end: compute kernels that follow each pixel and shadow ray through the processor's BVH.
//!
//! The kernels hold no physics of their own. Delta form factors, specular lobes, filters and sky bins come as tables,
//! and every tolerance as a constant, from the code that the processor runs.

mod constants;
pub(crate) mod device;
mod hemicubes;
mod launch;
mod model;
mod shadows;
mod source;

pub use model::GpuModel;
