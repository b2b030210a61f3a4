//! Shows a solution: the lit display mesh, cameras and pictures, plans and charts, and coloured mesh files.
//!
//! It knows light only through [`Lighting`].

mod camera;
mod chart;
mod export;
mod lit;
mod picture;
mod placement;
mod plan;
mod render;
mod report;
mod scale;
mod shading;
mod sketch;
mod surface;
mod svg;
mod tone;

use nalgebra::{Point3, Vector3};
use scene::Rgb;

pub use camera::{Camera, Projection};
pub use chart::heat_map;
pub use export::ColouredMesh;
pub use lit::LitMesh;
pub use picture::{Picture, Quantity};
pub use placement::{focus, interior_view, overview};
pub use plan::{Mark, Plan, PlanGrid};
pub use render::{Highlight, Settings, Shading, Studio};
pub use report::{PageMesh, Report, index_page};
pub use scale::{Scale, short};
pub use sketch::sketch;
pub use svg::Svg;

/// A point just off a surface, and the way that the surface faces.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    pub position: Point3<f32>,
    pub normal: Vector3<f32>,
}

/// What a solution can be asked at any point. Each call is for one thread.
pub trait Lighting: Sync {
    /// The illuminance straight from the sun. With `is_soft`, from its whole disc.
    fn sun(&self, probes: &[Probe], is_soft: bool) -> Vec<Rgb>;
    /// The illuminance straight from lamps and emitters.
    fn electric(&self, probes: &[Probe]) -> Vec<Rgb>;
    /// Whether [`electric`](Self::electric) is quick and free of noise, so that each pixel can ask for it.
    fn is_sharp(&self) -> bool;
    /// Calls `visit` for the sun and each bright light that a probe sees: with the probe's number, the direction to
    /// the light, and its normal illuminance.
    fn glints(&self, probes: &[Probe], visit: &mut dyn FnMut(usize, Vector3<f32>, Rgb));
    /// The luminance of the sky, or of the ground beyond the model, with or without the sun's disc.
    fn sky(&self, toward: &Vector3<f32>, with_sun: bool) -> f32;
    /// The number and the illuminance of the patch at a point on a side, if it was solved for.
    fn patch(&self, side: usize, point: &Point3<f32>) -> Option<(u32, Rgb)>;
}
