//! The seam between a solution and its pictures.

use nalgebra::{Matrix3, Point3, Vector3};

use crate::colour::Rgb;

/// A point just off a surface, and the way that the surface faces.
#[derive(Clone, Copy, Debug)]
pub struct Receiver {
    pub position: Point3<f32>,
    pub normal: Vector3<f32>,
}

/// A side with rough lobes, as seen along a ray.
#[derive(Clone, Copy, Debug)]
pub struct RoughView {
    /// Just off the side.
    pub position: Vector3<f32>,
    pub side: u32,
    pub direction: Vector3<f32>,
}

/// What a solution can be asked at any point. Each call is for one thread.
pub trait Lighting: Sync {
    /// The illuminance straight from the sun. With `is_soft`, from its whole disc.
    fn sun(&self, receivers: &[Receiver], is_soft: bool) -> Vec<Rgb>;
    /// The illuminance straight from lamps and emitters.
    fn electric(&self, receivers: &[Receiver]) -> Vec<Rgb>;
    /// Whether [`electric`](Self::electric) is quick and free of noise, so that each pixel can ask for it.
    fn is_sharp(&self) -> bool;
    /// Calls `visit` for the sun and each bright light that a receiver sees: with the receiver's number, the direction to
    /// the light, and its normal illuminance.
    fn glints(&self, receivers: &[Receiver], visit: &mut dyn FnMut(usize, Vector3<f32>, Rgb));
    /// The luminance that rough lobes make of the sun and the lamps, but for their tint.
    fn scattered(&self, views: &[RoughView]) -> Vec<Rgb>;
    /// The frame of a facet's rough lobes, as columns.
    fn frame(&self, facet: usize) -> Matrix3<f32>;
    /// The luminance of the sky, or of the ground beyond the model, with or without the sun's disc.
    fn sky(&self, toward: &Vector3<f32>, with_sun: bool) -> f32;
    /// The number and the illuminance of the patch at a point on a side, if it was solved for.
    fn patch(&self, side: usize, point: &Point3<f32>) -> Option<(u32, Rgb)>;
}
