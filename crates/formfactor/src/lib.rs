//! Form factors by hemicubes: viewpoints in, sparse rows out. Also the light that comes straight from the sun and
//! from emitters, at any point.

mod beam;
mod emitters;
mod environment;
mod gather;
mod gathered;
mod glow;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(not(feature = "gpu"))]
#[path = "no_gpu.rs"]
mod gpu;
mod gpu_error;
#[cfg(all(test, feature = "gpu"))]
mod gpu_tests;
mod halos;
mod hemicube;
mod light_bounds;
mod limits;
mod mirrors;
mod optics;
mod outward;
mod panel;
mod rough;
mod rows;
mod seed;
mod shadows;
mod spread;
mod surroundings;
mod view_factors;
mod viewpoint;
mod ways;

pub use beam::{Arrival, Beam};
pub use emitters::{Emitters, Receivers};
pub use environment::Environment;
pub use gather::Gatherer;
pub use gathered::{Gathered, HitSample, Reading};
pub use glow::Glow;
pub use gpu::GpuModel;
pub use gpu_error::GpuError;
pub use hemicube::{Hemicube, ImportanceMap};
pub use mirrors::Search;
pub use optics::Optics;
pub use rough::Lights;
pub use rows::{Matrix, Rows};
pub use seed::Seed;
pub use shadows::Shadows;
pub use surroundings::{Earlier, Series, Surroundings};
pub use view_factors::view_factors;
pub use viewpoint::Viewpoint;
