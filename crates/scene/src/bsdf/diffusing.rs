//! A fabric or an opal sheet, which scatters light to both of its sides.

use super::kind::{Kind, Parameter, Values};
use super::lobes::{Bsdf, Diffuse, Specular};
use crate::colour::Rgb;

/// A sheet that kept all light would never let a closed room settle.
const MOST_ALBEDO: f32 = 0.99;

pub const KIND: Kind = Kind {
    name: "diffusing sheet",
    flag: "diffuse:0.4",
    parameters: &[
        Parameter::share(
            "diffuse_transmittance",
            "Makes it a fabric or an opal sheet that passes this share diffusely. It reflects `reflectance`, or else half of\nthe rest.",
        ),
        Parameter::share(
            "openness",
            "For a fabric: the share that passes straight through its weave, besides. Default 0.",
        ),
    ],
    borrows: &["reflectance"],
    apply,
    ..Kind::PLAIN
};

fn apply(values: &Values, matte: &Bsdf) -> Result<Option<Bsdf>, String> {
    let Some(passed) = values.number("diffuse_transmittance") else { return Ok(None) };
    let openness = values.number("openness").unwrap_or(0.0);
    let half_of_rest = Rgb::grey((1.0 - passed - openness).max(0.0) as f32 / 2.0);
    let reflected = values.colour("reflectance").map_or(half_of_rest, |_| matte.albedo());
    let sum = f64::from(reflected.luminance()) + passed + openness;
    if sum > 1.0 + 1e-6 {
        return Err(format!("reflectance plus its diffuse transmittance and openness is {sum:.3}"));
    }
    let hue = values.colour("reflectance").map_or(Rgb::WHITE, Rgb::hue);
    Ok(Some(Bsdf::fabric(reflected.luminance(), passed as f32, openness, hue)))
}

impl Bsdf {
    pub fn diffusing(reflectance: f32, transmittance: f32, hue: Rgb) -> Self {
        Self::fabric(reflectance, transmittance, 0.0, hue)
    }

    /// The sheet that, behind glass of this transmittance, passes what this one does alone. `None` if there is none.
    pub fn behind_glass(&self, transmittance: f64) -> Option<Self> {
        let (albedo, share) = (self.diffuse.filter(|_| self.rough.is_none())?.albedo, self.transmitted_share());
        let openness = self.see_through().and_then(|own| own.transmittance).unwrap_or(0.0) / transmittance;
        let passed = albedo.luminance() * share / transmittance as f32;
        let left = 1.0 - passed - openness as f32;
        (left >= 0.0)
            .then(|| Self::fabric((albedo.luminance() * (1.0 - share)).min(left), passed, openness, albedo.hue()))
    }

    /// As Radiance's `trans`. `openness` passes straight through, at every angle alike.
    pub fn fabric(reflectance: f32, transmittance: f32, openness: f64, hue: Rgb) -> Self {
        let diffuse = Diffuse {
            albedo: (hue * (reflectance + transmittance)).capped(MOST_ALBEDO - openness.min(0.98) as f32),
            transmitted_share: transmittance / (reflectance + transmittance).max(f32::MIN_POSITIVE),
        };
        let weave = (openness > 0.0).then(|| Specular::new(Some(openness), Rgb::WHITE, |_| [openness, 0.0]));
        let open = weave.as_ref().map_or(String::new(), |_| format!(", openness {openness:.2}"));
        Self::new(format!("diffusing {transmittance:.2}{open}, reflectance {reflectance:.2}"), Some(diffuse), weave)
    }
}
