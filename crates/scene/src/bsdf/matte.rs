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
    let in_own_hue = values.number("reflectance").map(|value| Bsdf::matte_in(stated.albedo(), value as f32));
    Ok(in_own_hue.or(values.colour("reflectance").map(Bsdf::matte)))
}

impl Bsdf {
    pub fn matte(reflectance: Rgb) -> Self {
        let diffuse = Diffuse { albedo: reflectance, transmitted_share: 0.0 };
        Self::new(format!("reflectance {:.2}", reflectance.luminance()), Some(diffuse), None)
    }

    /// Of this reflectance in the hue of a colour, made paler where a channel would reflect too much.
    pub fn matte_in(colour: Rgb, reflectance: f32) -> Self {
        let hue = colour.hue();
        let room = (reflectance.max(MOST_REFLECTANCE) / reflectance - 1.0) / (hue.max() - 1.0);
        let saturation = if hue.is_grey() { 0.0 } else { room.min(1.0) };
        Self::matte((hue * saturation + Rgb::grey(1.0 - saturation)) * reflectance)
    }
}
