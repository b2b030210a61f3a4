//! The sun, or another parallel light.

use nalgebra::Vector3;
use scene::Rgb;

use crate::ways::Way;

#[derive(Clone, Debug, PartialEq)]
pub struct Beam {
    pub toward: Vector3<f32>,
    /// On a surface that faces it.
    pub lux: Rgb,
    pub(crate) ways: Vec<Way>,
}

impl Beam {
    /// Without its reflections. [`Shadows::reflected`](crate::Shadows::reflected) adds those.
    pub fn new(toward: Vector3<f32>, lux: Rgb) -> Self {
        Self { toward, lux, ways: Vec::new() }
    }

    pub fn dimmed(&self, factor: f32) -> Self {
        Self { lux: self.lux * factor, ..self.clone() }
    }
}

/// How a beam reaches a viewpoint.
#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    pub lux: Rgb,
    /// From the viewpoint.
    pub toward: Vector3<f32>,
    pub is_mirrored: bool,
}
