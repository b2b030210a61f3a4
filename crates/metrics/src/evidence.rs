//! What was measured in one room, for the standards to judge.

use crate::hours::Reaching;

/// At the sensors of a work plane.
pub struct OnPlane<'a> {
    /// Each with its weight. Only under an overcast sky, or in a year.
    pub daylight_factors_pct: Option<&'a [(f64, f64)]>,
    pub year: Option<PlaneYear<'a>>,
}

pub struct PlaneYear<'a> {
    /// For each of the standard's `counted_lux`.
    pub reaching: &'a [Reaching],
    /// Over the daylight hours.
    pub median_diffuse_lux: f64,
    /// With the blinds working, if they are.
    pub sda_pct: f64,
    pub ase_pct: f64,
    /// Whether those two were found with the customary thresholds.
    pub has_customary_thresholds: bool,
    /// How blinds and occupancy were taken, in words.
    pub assumed: &'a str,
}

/// At a room's windows. Each is found only when a standard asks for it.
pub struct AtWindows<'a> {
    /// The name and the vertical sky component in per cent of each upright window.
    pub sky_components: &'a dyn Fn() -> Vec<(String, f64)>,
    /// The hours of sun at the spring equinox, and its date. Only a year has a site.
    pub sunlight: &'a dyn Fn() -> Option<(f64, &'static str)>,
}
