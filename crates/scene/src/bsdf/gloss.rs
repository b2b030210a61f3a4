//! A sheen over a matte surface, as Radiance's `plastic` and `metal` have.

use super::kind::{Form, Kind, Parameter, Values};
use super::lobes::{Bsdf, Diffuse, Rough, Specular};
use super::ward::Ward;
use crate::colour::Rgb;

/// A smoother surface blurs by less than twice the sun's disc, and is taken as polished.
const LEAST_ROUGHNESS: f32 = 0.005;
/// In Radiance, a polished surface that mirrors less than this gains nothing at grazing angles.
const LEAST_FRESNEL: f32 = 0.018;

pub const KIND: Kind = Kind {
    name: "opaque surface with a specular share",
    flag: "specular:0.05+roughness:0.1",
    parameters: &[
        Parameter::share(
            "specular",
            "The share of the light that an opaque surface reflects as gloss. Its `reflectance` applies to the rest.",
        ),
        Parameter {
            range: 0.0..=0.5,
            wanted: "a slope from 0 to 0.5",
            ..Parameter::share(
                "roughness",
                "The rms slope that blurs the gloss: 0.05 for satin, 0.2 for dull. Default 0, polished.",
            )
        },
        Parameter {
            form: Form::Switch,
            wanted: "true or false",
            ..Parameter::share(
                "metal",
                "Whether the gloss has the surface's own colour and reflectance. `specular` is then 0.9 by default.",
            )
        },
    ],
    is_finish: true,
    apply,
    ..Kind::PLAIN
};

fn apply(values: &Values, under: &Bsdf) -> Result<Option<Bsdf>, String> {
    let is_metal = values.number("metal") == Some(1.0);
    let specularity = values.number("specular").or(is_metal.then_some(0.9)).filter(|_| under.is_matte());
    let roughness = values.number("roughness").unwrap_or(0.0);
    Ok(specularity.map(|specularity| under.glossy(specularity as f32, roughness as f32, is_metal)))
}

impl Bsdf {
    /// This matte surface with a share of its light reflected as gloss.
    pub fn glossy(&self, specularity: f32, roughness: f32, is_metal: bool) -> Self {
        let sheen = if is_metal { self.albedo() } else { Rgb::WHITE } * specularity;
        let reflectance = sheen.luminance();
        let diffuse = Diffuse { albedo: self.albedo() * (1.0 - specularity), transmitted_share: 0.0 };
        let grazing = |cosine: f64| {
            let gain =
                ((-5.85 * cosine).exp() - 0.002_029_43).max(0.0) * f64::from(u8::from(reflectance >= LEAST_FRESNEL));
            [0.0, f64::from(reflectance) + gain * f64::from(1.0 - reflectance)]
        };
        let is_polished = roughness < LEAST_ROUGHNESS;
        let kind = if is_metal { "metal" } else { "specular" };
        Self {
            description: format!("{}, {kind} {specularity}, roughness {roughness}", self.description),
            diffuse: Some(diffuse),
            specular: (reflectance > 0.0 && is_polished).then(|| Specular::new(None, sheen, grazing)),
            rough: (reflectance > 0.0 && !is_polished)
                .then(|| Rough::Glossy(Ward { reflectance, roughness, tint: sheen.hue() })),
            by_facing: self.by_facing.map(|shares| shares.map(|share| share * (1.0 - specularity))),
        }
    }
}
