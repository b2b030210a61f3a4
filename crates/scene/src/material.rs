use std::path::PathBuf;
use std::sync::Arc;

use crate::bsdf::Bsdf;
use crate::colour::Rgb;

#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    pub name: String,
    pub bsdf: Bsdf,
    /// The luminance that the front side emits, in cd/m2.
    pub emission: Rgb,
    pub appearance: Arc<Appearance>,
    /// Where its values came from, in a few words.
    pub origin: String,
    pub standing: Standing,
}

/// How far a material's values can be trusted. Whatever a study sets is stated.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Standing {
    #[default]
    Stated,
    /// Its transmittance is that of one sheet, and not of a whole unit, so sheets behind each other all count.
    BySheet,
    /// Its file names it, but no library has it.
    NotFound,
    /// It is glass only because it was shown see-through.
    ShownClear,
    /// No real surface is like it, for this reason.
    Impossible(String),
    /// Its file defines it in a way that cannot be followed: where, and how.
    Unread(String),
}

/// What shows in pictures alone, and never changes a sensor's value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Appearance {
    /// `Ka`.
    pub ambient: Option<Rgb>,
    /// `Ks` and `Ns`.
    pub highlight: Option<(Rgb, f32)>,
    /// `Ni`, for glass that is a solid.
    pub refractive_index: Option<f32>,
    pub colour_map: Option<Texture>,
    pub emission_map: Option<Texture>,
    pub gloss_map: Option<Texture>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub file: PathBuf,
    /// In linear colour.
    pub mean: Rgb,
    /// Texture coordinates are multiplied by the first and then moved by the second.
    pub scale: [f32; 2],
    pub offset: [f32; 2],
}

impl Material {
    pub fn new(name: &str, bsdf: Bsdf) -> Self {
        Self {
            name: name.to_owned(),
            bsdf,
            emission: Rgb::BLACK,
            appearance: Arc::default(),
            origin: "code".to_owned(),
            standing: Standing::Stated,
        }
    }

    pub fn matte(name: &str, reflectance: f32) -> Self {
        Self::new(name, Bsdf::matte(Rgb::grey(reflectance)))
    }

    pub fn is_glass(&self) -> bool {
        self.bsdf.is_glass()
    }

    pub fn transmits(&self) -> bool {
        self.bsdf.transmits()
    }

    pub fn emits(&self) -> bool {
        !self.emission.is_black()
    }

    /// The luminous exitance that its front emits.
    pub fn exitance(&self) -> Rgb {
        self.emission * std::f32::consts::PI
    }
}
