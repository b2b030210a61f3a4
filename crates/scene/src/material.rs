use std::path::PathBuf;
use std::sync::Arc;

use crate::{Pane, Rgb};

/// What a surface does with the light that reaches it.
#[derive(Clone, Debug, PartialEq)]
pub enum Finish {
    /// Reflects diffusely.
    Matte(Rgb),
    /// No material was given: each side reflects as a floor, wall or ceiling, by the way it faces.
    ByFacing,
    Glass(Pane),
    /// A fabric or opal sheet that scatters light to both of its sides.
    Diffusing {
        reflectance: f32,
        transmittance: f32,
        hue: Rgb,
    },
    /// Reflects this share of the light specularly.
    Mirror(f32),
}

impl Finish {
    /// The customary reflectances of a floor, a wall and a ceiling.
    pub const BY_FACING: [f32; 3] = [0.2, 0.5, 0.7];

    /// Which of [`BY_FACING`](Self::BY_FACING) a side gets, from the upward part of its unit normal.
    pub fn facing(normal_z: f64) -> usize {
        // Roofs and ramps of up to 60 degrees count as ceilings and floors.
        usize::from(normal_z < 0.5) + usize::from(normal_z <= -0.5)
    }

    /// The luminance of a side, from the illuminance on it and on the other side.
    #[inline]
    pub fn scattered(&self, lux: Rgb, behind_lux: Rgb) -> Rgb {
        let passed = self.passed_share();
        self.albedo() * (lux * (1.0 - passed) + behind_lux * passed) * std::f32::consts::FRAC_1_PI
    }

    /// The share of the [`albedo`](Self::albedo) that goes to the other side.
    #[inline]
    pub fn passed_share(&self) -> f32 {
        match *self {
            Self::Diffusing { reflectance, transmittance, .. } if transmittance > 0.0 => {
                transmittance / (reflectance + transmittance)
            }
            _ => 0.0,
        }
    }

    /// The share of the arriving light that is scattered diffusely, to either side.
    pub fn albedo(&self) -> Rgb {
        match self {
            Self::Matte(reflectance) => *reflectance,
            Self::ByFacing => Rgb::grey(Self::BY_FACING[1]),
            Self::Diffusing { reflectance, transmittance, hue } => (*hue * (reflectance + transmittance)).capped(0.99),
            Self::Glass(_) | Self::Mirror(_) => Rgb::BLACK,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    pub name: String,
    pub finish: Finish,
    /// The luminance that the front side emits, in cd/m2.
    pub emission: Rgb,
    pub look: Arc<Look>,
}

/// What shows in pictures alone, and never changes a sensor's value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Look {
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
    pub fn new(name: &str, finish: Finish) -> Self {
        Self { name: name.to_owned(), finish, emission: Rgb::BLACK, look: Arc::default() }
    }

    pub fn matte(name: &str, reflectance: f32) -> Self {
        Self::new(name, Finish::Matte(Rgb::grey(reflectance)))
    }

    pub fn pane(&self) -> Option<&Pane> {
        match &self.finish {
            Finish::Glass(pane) => Some(pane),
            _ => None,
        }
    }

    pub fn is_glass(&self) -> bool {
        self.pane().is_some()
    }

    /// Whether light passes through it, straight or scattered.
    pub fn transmits(&self) -> bool {
        matches!(self.finish, Finish::Glass(_) | Finish::Diffusing { .. })
    }

    pub fn emits(&self) -> bool {
        !self.emission.is_black()
    }
}
