//! A mirror that reflects alike at every angle.

use super::kind::{Kind, Parameter};
use super::lobes::{Bsdf, Specular};
use crate::colour::Rgb;

pub const KIND: Kind = Kind {
    name: "mirror",
    flag: "mirror:0.9",
    parameters: &[Parameter::share("mirror", "Makes it a mirror that reflects this share.")],
    apply: |values, _| Ok(values.number("mirror").map(Bsdf::mirror)),
    ..Kind::PLAIN
};

impl Bsdf {
    pub fn mirror(reflectance: f64) -> Self {
        let specular = Specular::new(None, Rgb::WHITE, |_| [0.0, reflectance]);
        Self::new(format!("mirror {reflectance:.2}"), None, Some(specular))
    }
}
