//! Electric lights, and how their intensity depends on direction.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use nalgebra::Rotation3;

use crate::colour::Rgb;
use crate::photometry::{Aperture, Photometry};
use crate::vectors::{Point, Vector};

#[derive(Clone, Debug)]
pub enum Light {
    Lamp(Lamp),
    /// A beam without a source, such as that of a distant floodlight.
    Parallel {
        toward_source: Vector,
        normal_lux: Rgb,
    },
}

/// A light at a place. In its own frame it points down -Z, and the C0 plane holds +X.
#[derive(Clone, Debug)]
pub struct Lamp {
    pub position: Point,
    /// From its own frame to the scene's.
    pub orientation: Rotation3<f64>,
    pub distribution: Distribution,
    /// What the distribution is multiplied by, to give candela.
    pub output: Rgb,
    /// Illuminance is intensity over `constant + linear d + quadratic d^2`.
    pub attenuation: [f64; 3],
    pub aperture: Aperture,
}

#[derive(Clone, Debug)]
pub enum Distribution {
    Uniform,
    /// A power of the cosine from the axis, fading out between two cones given by their cosines.
    Spot {
        exponent: f64,
        inner_cosine: f64,
        outer_cosine: f64,
    },
    Table(Arc<Photometry>),
}

impl Distribution {
    /// The relative intensity along a unit vector in the lamp's frame.
    pub fn toward(&self, direction: &Vector) -> f64 {
        match self {
            Self::Uniform => 1.0,
            &Self::Spot { exponent, inner_cosine, outer_cosine } => {
                let cosine = -direction.z;
                let fade = ((cosine - outer_cosine) / (inner_cosine - outer_cosine).max(1e-12)).clamp(0.0, 1.0);
                fade * fade * (3.0 - 2.0 * fade) * cosine.max(0.0).powf(exponent)
            }
            Self::Table(table) => table.candela(direction),
        }
    }

    /// The integral of [`toward`](Self::toward) over the sphere.
    pub fn flux(&self) -> f64 {
        match self {
            Self::Uniform => 4.0 * PI,
            Self::Spot { outer_cosine, .. } => {
                const STEPS: usize = 2000;
                let step = outer_cosine.acos() / STEPS as f64;
                let ring = |k: usize| {
                    let (sine, cosine) = ((k as f64 + 0.5) * step).sin_cos();
                    self.toward(&Vector::new(sine, 0.0, -cosine)) * sine
                };
                TAU * step * (0..STEPS).map(ring).sum::<f64>()
            }
            Self::Table(table) => table.lumens(),
        }
    }
}

impl Lamp {
    pub const INVERSE_SQUARE: [f64; 3] = [0.0, 0.0, 1.0];

    /// The orientation of a lamp that shines along a unit vector, and is then turned about it. It is tilted about its X
    /// axis and swung about the vertical, as on a yoke, so that axis stays level.
    pub fn aimed(aim: &Vector, rotation_deg: f64) -> Rotation3<f64> {
        let swing_rad = if aim.xy().norm() < 1e-6 { 0.0 } else { (-aim.x).atan2(aim.y) };
        Rotation3::from_axis_angle(&Vector::z_axis(), swing_rad)
            * Rotation3::from_axis_angle(&Vector::x_axis(), aim.xy().norm().atan2(-aim.z))
            * Rotation3::from_axis_angle(&Vector::z_axis(), rotation_deg.to_radians())
    }

    pub fn lumens(&self) -> f64 {
        self.distribution.flux() * f64::from(self.output.luminance())
    }

    /// A point of the aperture, evenly spread as two numbers go from 0 to 1.
    pub fn point_at(&self, [a, b]: [f64; 2]) -> Point {
        let [width, length] = self.aperture.size_m;
        let (x, y) = if self.aperture.is_round {
            let (sine, cosine) = (TAU * a).sin_cos();
            (b.sqrt() * cosine / 2.0, b.sqrt() * sine / 2.0)
        } else {
            (a - 0.5, b - 0.5)
        };
        self.position + self.orientation * Vector::new(x * width, y * length, 0.0)
    }

    /// The illuminance, per unit of `output`, on a surface that faces a point of the lamp from `offset` away.
    pub fn falloff(&self, offset: &Vector) -> f64 {
        let distance = offset.norm().max(1e-3);
        let [constant, linear, quadratic] = self.attenuation;
        let intensity = self.distribution.toward(&self.orientation.inverse_transform_vector(&(offset / distance)));
        intensity / (constant + distance * (linear + distance * quadratic))
    }
}
