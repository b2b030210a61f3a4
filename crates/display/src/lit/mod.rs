//! The display mesh with light at its vertices.
//!
//! Skylight and reflected light are gathered from the patches at stations, and the mesh is refined where that light bends.
//! The sun and the lamps are tested at every vertex, and the mesh is refined along their shadows.

mod accuracy;
mod direct;
mod gathered;
mod indoors;
mod smoothing;
mod stations;
mod surface;

pub use accuracy::MeshError;
pub(crate) use indoors::Indoors;
pub use stations::Station;
pub use surface::LitMesh;
