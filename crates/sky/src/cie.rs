use std::f64::consts::FRAC_PI_2;

use crate::sun::Direction;

/// Gradation (a, b) of the CIE general sky's six groups (ISO 15469).
const GRADATIONS: [[f64; 2]; 6] = [[4.0, -0.7], [1.1, -0.8], [0.0, -1.0], [-1.0, -0.55], [-1.0, -0.32], [-1.0, -0.15]];
/// Indicatrix (c, d, e) of its six groups.
const INDICATRICES: [[f64; 3]; 6] =
    [[0.0, -1.0, 0.0], [2.0, -1.5, 0.15], [5.0, -2.5, 0.3], [10.0, -3.0, 0.45], [16.0, -3.0, 0.3], [24.0, -2.8, 0.15]];
/// The gradation and the indicatrix group of types 1 to 15.
const GRADATION_OF: [usize; 15] = [1, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 5, 6, 6];
const INDICATRIX_OF: [usize; 15] = [1, 2, 1, 2, 1, 2, 3, 4, 2, 3, 4, 4, 5, 5, 6];

/// How luminance is spread over the sky.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pattern {
    /// Moon and Spencer 1942: three times as bright at the zenith as at the horizon.
    MoonSpencer,
    /// `(1 + a exp(b / cos Z)) (base + c exp(d chi) + e cos^2 chi)`, the form of both CIE and Perez skies.
    General { a: f64, b: f64, base: f64, c: f64, d: f64, e: f64 },
}

impl Pattern {
    pub const OVERCAST: Self = Self::MoonSpencer;

    /// The CIE general sky of type 1 to 15.
    pub fn cie(number: u8) -> Option<Self> {
        let index = usize::from(number).checked_sub(1)?;
        let [a, b] = GRADATIONS[GRADATION_OF.get(index)? - 1];
        let [c, d, e] = INDICATRICES[INDICATRIX_OF[index] - 1];
        Some(Self::General { a, b, base: 1.0 - c * (d * FRAC_PI_2).exp(), c, d, e })
    }

    /// Whether the pattern turns with the sun.
    pub fn follows_sun(&self) -> bool {
        matches!(self, Self::General { c, e, .. } if *c != 0.0 || *e != 0.0)
    }

    /// Luminance toward a direction above the horizon, up to a factor.
    pub fn luminance(&self, toward: &Direction, to_sun: &Direction) -> f64 {
        (self.gradation(toward.z) * self.indicatrix(toward.dot(to_sun))).max(0.0)
    }

    /// The factor for the sine of the altitude.
    pub(crate) fn gradation(&self, sine: f64) -> f64 {
        match *self {
            Self::MoonSpencer => (1.0 + 2.0 * sine) / 3.0,
            Self::General { a, b, .. } => 1.0 + a * (b / sine.max(0.01)).exp(),
        }
    }

    /// The factor for the cosine of the angle to the sun.
    pub(crate) fn indicatrix(&self, cosine: f64) -> f64 {
        match *self {
            Self::MoonSpencer => 1.0,
            Self::General { base, c, d, e, .. } => {
                base + c * (d * cosine.clamp(-1.0, 1.0).acos()).exp() + e * cosine * cosine
            }
        }
    }
}
