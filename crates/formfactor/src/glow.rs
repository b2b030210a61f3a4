//! Concentrated light on a diffuse surface, as an emitter of its own.

use scene::{Bsdf, Point, Rgb, Vector};

use crate::limits::clearance_m;

/// A small Lambertian disc.
#[derive(Clone, Copy, Debug)]
pub struct Glow {
    pub position: Point,
    pub normal: Vector,
    pub lumens: Rgb,
    pub area_m2: f64,
}

impl Glow {
    /// What a surface makes of the flux that lands around a point: on that side, and on the other if it passes light.
    pub fn of(
        bsdf: &Bsdf,
        point: Point,
        normal: Vector,
        lumens: Rgb,
        area_m2: f64,
    ) -> impl Iterator<Item = Self> + use<> {
        let clear_m = f64::from(clearance_m(&point.cast()));
        let sides = [(normal, 1.0 - bsdf.transmitted_share()), (-normal, bsdf.transmitted_share())];
        let glows = sides.map(|(normal, share)| Self {
            position: point + normal * clear_m,
            normal,
            lumens: lumens * bsdf.albedo() * share,
            area_m2,
        });
        glows.into_iter().filter(|glow| glow.lumens.luminance() > 0.0)
    }

    /// Takes in another within the same area.
    pub fn join(&mut self, other: &Self) {
        self.lumens += other.lumens;
        self.position =
            self.position.lerp(&other.position, (other.lumens.luminance() / self.lumens.luminance()).into());
    }

    /// Its illuminance on a surface, with nothing in the way.
    pub(crate) fn lux_on(&self, point: &Point, normal: &Vector) -> Rgb {
        let toward = self.position - point;
        let cosines =
            normal.dot(&toward).max(0.0) * (-self.normal.dot(&toward)).max(0.0) / toward.norm_squared().max(1e-12);
        self.lumens * (cosines / (std::f64::consts::PI * toward.norm_squared() + self.area_m2)) as f32
    }
}
