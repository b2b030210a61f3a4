//! A fabric or an opal sheet, which scatters light to both of its sides.

use super::kind::{Kind, Parameter, Values};
use super::lobes::{Bsdf, Diffuse};
use crate::colour::Rgb;

/// A sheet that kept all light would never let a closed room settle.
const MOST_ALBEDO: f32 = 0.99;

pub const KIND: Kind = Kind {
    name: "diffusing sheet",
    flag: "diffuse:0.4",
    parameters: &[Parameter::share(
        "diffuse_transmittance",
        "Makes it a fabric or an opal sheet that passes this share diffusely. It reflects `reflectance`, or else half of\nthe rest.",
    )],
    borrows: &["reflectance"],
    apply,
};

fn apply(values: &Values, matte: &Bsdf) -> Result<Option<Bsdf>, String> {
    let Some(passed) = values.number("diffuse_transmittance") else { return Ok(None) };
    let reflected = values.colour("reflectance").map_or(Rgb::grey((1.0 - passed as f32) / 2.0), |_| matte.albedo());
    let sum = f64::from(reflected.luminance()) + passed;
    if sum > 1.0 + 1e-6 {
        return Err(format!("reflectance plus its diffuse transmittance is {sum:.3}"));
    }
    let hue = values.colour("reflectance").map_or(Rgb::WHITE, Rgb::hue);
    Ok(Some(Bsdf::diffusing(reflected.luminance(), passed as f32, hue)))
}

impl Bsdf {
    pub fn diffusing(reflectance: f32, transmittance: f32, hue: Rgb) -> Self {
        let diffuse = Diffuse {
            albedo: (hue * (reflectance + transmittance)).capped(MOST_ALBEDO),
            transmitted_share: transmittance / (reflectance + transmittance).max(f32::MIN_POSITIVE),
        };
        Self::new(format!("diffusing {transmittance:.2}, reflectance {reflectance:.2}"), Some(diffuse), None)
    }
}
