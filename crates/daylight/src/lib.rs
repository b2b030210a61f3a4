//! Daylight over a year, at windows and on every surface.
//!
//! The form factors are found once, and each subpatch of the sky is one more right-hand side. An hour is then a sum
//! over those coefficients, plus the sun's beam, tested at each sensor where the sun really stands.

mod blinds;
mod climate;
mod coefficients;
mod hours;
mod surfaces;
#[cfg(test)]
mod tests;
mod windows;

pub use blinds::{BlindRules, Blinds};
pub use climate::Climate;
pub use hours::{Hours, hours};
pub use surfaces::SurfaceLight;
pub use windows::{sky_components_pct, spring_equinox, sunlight_hours};
