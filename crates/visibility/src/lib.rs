//! What is seen from where: a BVH over convex facets, and one tile rasteriser that walks it.
//!
//! A tile is sixteen pixels, each with its own ray. Hemicubes, cameras and shadow tests all draw tiles.

mod bounds;
mod bvh;
pub mod simd;
mod tracer;

pub use bounds::Bounds;
pub use bvh::Bvh;
pub use tracer::{Hit, Hits, Ray, Rays, Stack, Tables, Tracer};

/// Pixels in a tile.
pub const LANES: usize = 16;
