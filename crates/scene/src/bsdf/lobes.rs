//! The one scattering interface. Hemicubes, shadow rays, cameras and the GPU's tables know a material only by its lobes.

use std::sync::Arc;

use crate::colour::Rgb;

/// What a surface does with the light that reaches it, alike on both sides. It absorbs what no lobe takes.
#[derive(Clone, Debug, PartialEq)]
pub struct Bsdf {
    /// What `check` and the report call it.
    pub description: String,
    /// A side has patches if it has these.
    pub diffuse: Option<Diffuse>,
    /// Rays go on from a side that has these.
    pub specular: Option<Specular>,
    /// The reflectances of a floor, a wall and a ceiling. Repair gives each side the one that it faces like.
    pub by_facing: Option<[f32; 3]>,
}

/// Lambertian reflection and transmission.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Diffuse {
    /// The share of the arriving light that the two lobes take together.
    pub albedo: Rgb,
    /// The share of that which leaves the other side.
    pub transmitted_share: f32,
}

/// Reflection as in a mirror, and transmission that does not bend rays.
#[derive(Clone, Debug, PartialEq)]
pub struct Specular {
    /// At normal incidence and clean, as on a datasheet. `None` without a transmitted lobe.
    pub transmittance: Option<f64>,
    /// The hue of the transmitted light, at a luminance of 1.
    pub tint: Rgb,
    curve: Arc<[[f32; 2]; Self::STEPS + 2]>,
}

impl Bsdf {
    pub fn new(description: impl Into<String>, diffuse: Option<Diffuse>, specular: Option<Specular>) -> Self {
        Self { description: description.into(), diffuse, specular, by_facing: None }
    }

    /// The share of the arriving light that is scattered diffusely, to either side.
    #[inline]
    pub fn albedo(&self) -> Rgb {
        self.diffuse.map_or(Rgb::BLACK, |lobes| lobes.albedo)
    }

    /// The share of the [`albedo`](Self::albedo) that goes to the other side.
    #[inline]
    pub fn transmitted_share(&self) -> f32 {
        self.diffuse.map_or(0.0, |lobes| lobes.transmitted_share)
    }

    /// The luminance of a side's diffuse lobes, from the illuminance on it and on the other side.
    #[inline]
    pub fn diffuse_luminance(&self, lux: Rgb, behind_lux: Rgb) -> Rgb {
        let passed = self.transmitted_share();
        self.albedo() * (lux * (1.0 - passed) + behind_lux * passed) * std::f32::consts::FRAC_1_PI
    }

    /// The specular lobes, if rays pass straight through.
    #[inline]
    pub fn see_through(&self) -> Option<&Specular> {
        self.specular.as_ref().filter(|lobes| lobes.transmittance.is_some())
    }

    /// The specular lobes, if they only reflect. Such a surface throws beams of sun and lamplight.
    #[inline]
    pub fn opaque_mirror(&self) -> Option<&Specular> {
        self.specular.as_ref().filter(|lobes| lobes.transmittance.is_none())
    }
}

impl Specular {
    /// Steps in the cosine of incidence. Linear interpolation between them is within 0.001 of Fresnel's equations.
    pub const STEPS: usize = 128;

    /// `shares` gives the light that is transmitted and reflected at a cosine of incidence.
    pub fn new(transmittance: Option<f64>, tint: Rgb, shares: impl Fn(f64) -> [f64; 2]) -> Self {
        let at = |step: usize| shares((step as f64 / Self::STEPS as f64).clamp(1e-6, 1.0)).map(|share| share as f32);
        Self { transmittance, tint: tint.hue(), curve: Arc::new(std::array::from_fn(at)) }
    }

    /// The shares of light transmitted and reflected at this cosine of incidence.
    #[inline]
    pub fn at(&self, cosine: f32) -> [f32; 2] {
        let position = cosine.abs() * Self::STEPS as f32;
        let step = (position as usize).min(Self::STEPS);
        let low = self.curve[step];
        let high = self.curve[step + 1];
        let share = position - step as f32;
        [low[0] + (high[0] - low[0]) * share, low[1] + (high[1] - low[1]) * share]
    }

    /// The table behind [`at`](Self::at): equal steps of the cosine from 0 to 1.
    pub fn curve(&self) -> &[[f32; 2]] {
        &self.curve[..=Self::STEPS]
    }
}
