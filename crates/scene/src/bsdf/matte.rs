//! A surface that only reflects, and diffusely.

use super::kind::{Form, Kind, Parameter, Values};
use super::lobes::{Bsdf, Diffuse};
use crate::colour::Rgb;

/// No real finish reflects more in any channel.
pub const MOST_REFLECTANCE: f32 = 0.9;

pub const KIND: Kind = Kind {
    name: "matte",
    flag: "0.5",
    parameters: &[Parameter {
        key: "reflectance",
        meaning: "Diffuse reflectance, from 0 to below 1. One number keeps the hue that the model gives; three are linear RGB.",
        form: Form::Colour,
        range: 0.0..=1.0_f64.next_down(),
        wanted: "a share from 0 to below 1, such as 0.5 for 50 %",
    }],
    apply,
    ..Kind::PLAIN
};

fn apply(values: &Values, stated: &Bsdf) -> Result<Option<Bsdf>, String> {
    let in_own_hue = values.number("reflectance").map(|value| with_luminance(stated.albedo().hue(), value as f32));
    Ok(in_own_hue.or(values.colour("reflectance")).map(Bsdf::matte))
}

impl Bsdf {
    pub fn matte(reflectance: Rgb) -> Self {
        let diffuse = Diffuse { albedo: reflectance, transmitted_share: 0.0 };
        Self::new(format!("reflectance {:.2}", reflectance.luminance()), Some(diffuse), None)
    }
}

/// A hue at this luminance, made paler where a channel would reflect too much.
fn with_luminance(hue: Rgb, luminance: f32) -> Rgb {
    let room = (luminance.max(MOST_REFLECTANCE) / luminance - 1.0) / (hue.max() - 1.0);
    let saturation = if hue.is_grey() { 0.0 } else { room.min(1.0) };
    (hue * saturation + Rgb::grey(1.0 - saturation)) * luminance
}
