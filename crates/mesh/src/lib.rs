//! Geometry: repairs what CAD programs export, finds rooms, and divides surfaces where it is told to.
//!
//! Three things are kept apart: the [`Facet`]s that block light, the [`Patches`] that carry it, and the display mesh.

mod convex;
mod groups;
mod model;
pub mod patches;
mod repair;
pub mod rooms;
pub mod tessellation;

pub use convex::{Convex, Plane};
pub use groups::Groups;
pub use model::{Component, Face, Facet, Model, Repairs};
pub use patches::Patches;
pub use repair::repair;

/// Faces closer than this are one face: above CAD export rounding, below the thinnest pane.
pub const COINCIDENT_M: f64 = 0.0005;
