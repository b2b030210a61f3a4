//! Geometry: repairs what CAD programs export, and divides surfaces where it is told to.
//!
//! Three things are kept apart: the [`Facet`]s that block light, the [`Patches`] that carry it, and the display mesh.

mod convex;
mod groups;
mod model;
mod overlay;
pub mod patches;
mod repair;
pub mod tessellation;

pub use convex::{COINCIDENT_M, Convex, Plane, SENSOR_LIFT_M, nearest_on_segment};
pub use groups::{Groups, compact};
pub use model::{BlindPane, Component, Face, Facet, Model, Repairs, Shape};
pub use patches::Patches;
pub use repair::{repair, triangles};
