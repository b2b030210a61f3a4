//! Sixteen-lane vectors, and the choice of instruction set at run time.
//!
//! Kernels are generic over [`Simd`] and marked `#[inline(always)]`, so that each is written once and compiled for
//! every level inside `fearless_simd::dispatch!`. Vector operations stay out of closures, which may not be inlined
//! and would then call a function for each operation.

use std::ops::{Add, Mul, Sub};
use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x16, mask32x16, u32x16};
use nalgebra::Vector3;

/// Rays in a packet, and so pixels in a tile.
pub const LANES: usize = 16;

pub type Floats<S> = f32x16<S>;
pub type Indices<S> = u32x16<S>;
pub type Mask<S> = mask32x16<S>;

/// The instruction sets that this processor has, by name, widest first.
pub fn levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let levels = [
        best.as_avx512().map(|token| ("avx512", Level::Avx512(token))),
        best.as_avx2().map(|token| ("avx2", Level::Avx2(token))),
        best.as_sse4_2().map(|token| ("sse4.2", Level::Sse4_2(token))),
        Some(("baseline", Level::baseline())),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let levels = [Some((if cfg!(target_arch = "aarch64") { "neon" } else { "baseline" }, best))];
    levels.into_iter().flatten().collect()
}

/// The level in use and its name: the one that `HEMILUX_SIMD` names if the processor has it, else the widest.
pub fn chosen() -> (&'static str, Level) {
    static CHOSEN: LazyLock<(&str, Level)> = LazyLock::new(|| {
        let levels = levels();
        let wanted = std::env::var("HEMILUX_SIMD").unwrap_or_default();
        *levels.iter().find(|(name, _)| *name == wanted).unwrap_or(&levels[0])
    });
    *CHOSEN
}

pub fn level() -> Level {
    chosen().1
}

/// The numbers of the lanes that are set in a mask.
#[inline(always)]
pub fn lanes_of<S: Simd>(mask: Mask<S>) -> impl Iterator<Item = usize> {
    let mut bits = mask.to_bitmask() as u16;
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

/// The angle of `(x, y)`, both at least 0, from the x axis, in quarter turns. Within 1e-5.
#[inline(always)]
pub fn quarter_turns<S: Simd>(x: Floats<S>, y: Floats<S>) -> Floats<S> {
    // The arc tangent of Abramowitz and Stegun 4.4.47, about the diagonal.
    let t = (y - x) / (y + x + 1e-30);
    let t2 = t * t;
    let series =
        t2.mul_add(0.020_835_1, -0.085_133).mul_add(t2, 0.180_141).mul_add(t2, -0.330_299_5).mul_add(t2, 0.999_866);
    (series * t).mul_add(std::f32::consts::FRAC_2_PI, 0.5)
}

/// Sixteen points or directions.
#[derive(Clone, Copy)]
pub struct Vectors<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
    pub z: Floats<S>,
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn splat(simd: S, v: Vector3<f32>) -> Self {
        Self { x: Floats::splat(simd, v.x), y: Floats::splat(simd, v.y), z: Floats::splat(simd, v.z) }
    }

    #[inline(always)]
    pub fn from_fn(simd: S, mut lane_value: impl FnMut(usize) -> Vector3<f32>) -> Self {
        let mut vectors = Self::splat(simd, Vector3::zeros());
        for lane in 0..LANES {
            vectors.set(lane, lane_value(lane));
        }
        vectors
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vector3<f32> {
        Vector3::new(self.x[lane], self.y[lane], self.z[lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, v: Vector3<f32>) {
        self.x[lane] = v.x;
        self.y[lane] = v.y;
        self.z[lane] = v.z;
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Floats<S> {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    /// `a x + b y + c z + d` for the coefficients `[a, b, c, d]`.
    #[inline(always)]
    pub fn affine(self, [a, b, c, d]: [f32; 4]) -> Floats<S> {
        self.x.mul_add(a, self.y.mul_add(b, self.z.mul_add(c, d)))
    }

    /// `self + direction * distance`.
    #[inline(always)]
    pub fn advanced(self, direction: Self, distance: Floats<S>) -> Self {
        Self {
            x: direction.x.mul_add(distance, self.x),
            y: direction.y.mul_add(distance, self.y),
            z: direction.z.mul_add(distance, self.z),
        }
    }

    #[inline(always)]
    pub fn normalized(self) -> Self {
        self * self.dot(self).sqrt().recip()
    }
}

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd> Mul<Floats<S>> for Vectors<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: Floats<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}
