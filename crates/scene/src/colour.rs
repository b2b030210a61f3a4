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
