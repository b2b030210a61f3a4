//! Form factors by hemicubes: viewpoints in, sparse rows out. Also the light that comes straight from the sun and
//! from emitters, at any point.

mod emitters;
mod environment;
mod gather;
mod gathered;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(not(feature = "gpu"))]
#[path = "no_gpu.rs"]
mod gpu;
mod gpu_error;
#[cfg(all(test, feature = "gpu"))]
mod gpu_tests;
mod hemicube;
mod limits;
mod optics;
mod rows;
mod seed;
mod shadows;
mod surroundings;
mod view_factors;
mod viewpoint;

pub use emitters::Emitters;
pub use environment::Environment;
pub use gather::Gatherer;
pub use gathered::{Gathered, HitSample, Reading};
pub use gpu::GpuModel;
pub use gpu_error::GpuError;
pub use hemicube::{Hemicube, ImportanceMap};
pub use optics::{MOST_MIRRORS, Optics};
pub use rows::{Matrix, Rows};
pub use seed::Seed;
pub use shadows::{Arrival, Shadows};
pub use surroundings::{Earlier, Series, Surroundings};
pub use view_factors::view_factors;
pub use viewpoint::Viewpoint;
