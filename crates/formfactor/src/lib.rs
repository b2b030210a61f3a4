//! Form factors by hemicubes: viewpoints in, sparse rows out. Also the light that comes straight from the sun and
//! from emitters, at any point.

mod direct;
mod emitters;
mod gather;
mod gathered;
mod gpu;
mod hemicube;
mod optics;
mod rows;
mod surroundings;
mod view_factors;

use nalgebra::Vector3;

pub use direct::{Arrival, Shadows};
pub use emitters::Emitters;
pub use gather::Gatherer;
pub use gathered::{Gathered, Reading, Sighting};
pub use gpu::GpuError;
pub use hemicube::{Guide, Hemicube};
pub use optics::{MOST_MIRRORS, Optics};
pub use rows::{Matrix, Rows};
pub use surroundings::{Earlier, Series, Surroundings};
pub use view_factors::view_factors;

/// A place that receives light, just off a surface or at a sensor.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewpoint {
    pub position: Vector3<f32>,
    pub normal: Vector3<f32>,
    /// Its share among the viewpoints of one receiver, up to a factor.
    pub weight: f32,
}

impl Viewpoint {
    /// The viewpoint of a sensor. It stands clear of any face that the sensor lies on.
    pub fn of(sensor: &scene::Sensor) -> Self {
        let lifted = sensor.position.coords + sensor.normal * 1.2 * mesh::COINCIDENT_M;
        Self { position: lifted.cast(), normal: sensor.normal.cast(), weight: 1.0 }
    }
}

/// The root of all random numbers. Each piece of work draws its own seed from it, so threads change nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seed(pub u32);

impl Seed {
    /// The seed of the piece of work that these numbers name.
    pub fn of(self, names: [usize; 3]) -> u64 {
        let mix = |seed: u64, name: usize| fastrand::Rng::with_seed(seed ^ name as u64).u64(..);
        names.into_iter().fold(u64::from(self.0) << 32 | 0x4845_4D49, mix)
    }
}
