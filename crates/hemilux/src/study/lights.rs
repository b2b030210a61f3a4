use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::Colour;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LightKind {
    #[default]
    Point,
    Spot,
    Parallel,
    Photometric,
}

/// A key that does not belong to the light's type is an error.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LightSpec {
    /// The kind of light.
    #[serde(rename = "type")]
    pub kind: LightKind,
    /// The centre of its luminous opening.
    pub position: Option<[f64; 3]>,
    /// The way that it shines. Default straight down.
    pub direction: Option<[f64; 3]>,
    /// A point to aim at, in place of `direction`.
    pub target: Option<[f64; 3]>,
    /// Degrees that it is turned anticlockwise about its aim, seen from behind. At 0, the C0 plane holds the model's +X.
    pub rotation: Option<f64>,
    /// Its flux. A photometric light has its file's by default.
    pub lumens: Option<f64>,
    /// For a point or a spot: its peak intensity, in place of `lumens`.
    pub candela: Option<f64>,
    /// For a parallel light: its normal illuminance.
    pub lux: Option<f64>,
    /// For a photometric light: an IES LM-63 or EULUMDAT file.
    pub file: Option<PathBuf>,
    /// For a spot: the power of the cosine from its axis.
    pub exponent: Option<f64>,
    /// For a spot: the half-angles, in degrees, at which it starts to fade and is dark.
    pub cones: Option<[f64; 2]>,
    /// Constant, linear and quadratic attenuation, with distance in metres. Default `[0, 0, 1]`, the inverse square law.
    pub attenuation: Option<[f64; 3]>,
    /// The luminous opening in metres: a diameter, or the lengths along C0 and C90. Default a point, or the file's.
    pub size: Option<Vec<f64>>,
    /// Colour temperature, from 1,000 to 15,000 K. It leaves the flux as it is.
    pub kelvin: Option<f64>,
    /// A hue in linear RGB, in place of `kelvin`.
    pub colour: Option<Colour>,
    /// The share of its output that it is dimmed to. Default 1.
    pub dimming: Option<f64>,
    /// The maintenance factor. Default 1.
    pub maintenance: Option<f64>,
    /// Repeats it along each of these steps in turn: two make a grid.
    pub array: Option<Vec<ArraySpec>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ArraySpec {
    /// How many, the first included.
    pub count: usize,
    /// From one to the next.
    pub step: [f64; 3],
}
