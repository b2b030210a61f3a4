use std::ops::{Add, AddAssign, Mul};

/// A colour in linear Rec. 709: a reflectance, or a photometric quantity whose value is its [`luminance`](Self::luminance).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rgb(pub [f32; 3]);

impl Rgb {
    pub const BLACK: Self = Self::grey(0.0);
    pub const WHITE: Self = Self::grey(1.0);
    pub const LUMINANCE_WEIGHTS: [f32; 3] = [0.2126, 0.7152, 0.0722];

    pub const fn grey(value: f32) -> Self {
        Self([value; 3])
    }

    #[inline]
    pub fn luminance(self) -> f32 {
        let [r, g, b] = (self * Self(Self::LUMINANCE_WEIGHTS)).0;
        r + g + b
    }

    pub fn max(self) -> f32 {
        self.0.into_iter().fold(0.0, f32::max)
    }

    pub fn is_black(self) -> bool {
        self == Self::BLACK
    }

    pub fn is_grey(self) -> bool {
        self == Self::grey(self.0[0])
    }

    /// The same hue, darkened where needed so that no channel exceeds `limit`.
    pub fn capped(self, limit: f32) -> Self {
        if self.max() > limit { self * (limit / self.max()) } else { self }
    }

    /// The same hue at a luminance of 1. Black has no hue and gives white.
    pub fn hue(self) -> Self {
        if self.is_grey() { Self::WHITE } else { self * self.luminance().recip() }
    }

    /// From CIE XYZ. What lies outside the gamut is clipped.
    pub fn from_xyz([x, y, z]: [f32; 3]) -> Self {
        const MATRIX: [[f32; 3]; 3] =
            [[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]];
        Self(MATRIX.map(|[a, b, c]| (a * x + b * y + c * z).max(0.0)))
    }

    /// The hue of a black body from 1,000 to 15,000 K, by Krystek's 1985 fit to the Planckian locus.
    pub fn of_temperature(kelvin: f64) -> Self {
        let t = kelvin;
        let u = (0.860_117_757 + 1.541_182_54e-4 * t + 1.286_412_12e-7 * t * t)
            / (1.0 + 8.424_202_35e-4 * t + 7.081_451_63e-7 * t * t);
        let v = (0.317_398_726 + 4.228_062_45e-5 * t + 4.204_816_91e-8 * t * t)
            / (1.0 - 2.897_418_16e-5 * t + 1.614_560_53e-7 * t * t);
        Self::from_xyz([1.5 * u / v, 1.0, (4.0 - u - 10.0 * v) / (2.0 * v)].map(|c| c as f32)).hue()
    }

    /// Decodes sRGB (IEC 61966-2-1) channels between 0 and 1.
    pub fn from_srgb(encoded: [f32; 3]) -> Self {
        Self(encoded.map(|c| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) }))
    }

    /// Encodes as sRGB, clipped to 0..=1.
    pub fn to_srgb(self) -> [f32; 3] {
        self.0.map(|c| if c <= 0.003_130_8 { 12.92 * c.max(0.0) } else { 1.055 * c.min(1.0).powf(1.0 / 2.4) - 0.055 })
    }
}

impl Add for Rgb {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|c| self.0[c] + other.0[c]))
    }
}

impl AddAssign for Rgb {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Mul for Rgb {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        Self(std::array::from_fn(|c| self.0[c] * other.0[c]))
    }
}

impl Mul<f32> for Rgb {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f32) -> Self {
        self * Self::grey(factor)
    }
}

impl std::iter::Sum for Rgb {
    fn sum<I: Iterator<Item = Self>>(colours: I) -> Self {
        colours.fold(Self::BLACK, Add::add)
    }
}
