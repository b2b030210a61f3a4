//! Points that are spread evenly.

use std::f64::consts::TAU;

use scene::Vector;

/// Steps of this spread points evenly, however many are taken.
pub const GOLDEN: f64 = 0.618_033_988_75;

/// Evenly over the sphere.
pub fn directions(count: usize) -> impl Iterator<Item = Vector> {
    (0..count).map(move |k| {
        let z = 1.0 - (2 * k + 1) as f64 / count as f64;
        let (y, x) = (TAU * GOLDEN * k as f64).sin_cos();
        Vector::new(x * (1.0 - z * z).sqrt(), y * (1.0 - z * z).sqrt(), z)
    })
}
