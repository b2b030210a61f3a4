//! What is seen from where: a BVH over convex facets, and one hemicube rasteriser that walks it.
//!
//! A tile's sixteen pixels are traced as one packet of rays. Cameras and shadow tests send such packets too.

mod bounds;
mod bvh;
mod partition;
pub mod simd;
mod tracer;

pub use bounds::Bounds;
pub use bvh::Bvh;
pub use tracer::{Hit, Hits, Ray, Rays, Stack, Tables, Tracer};

pub use simd::LANES;
