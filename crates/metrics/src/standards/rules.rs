//! What a standard sets, and how it judges.

use crate::evidence::{AtWindows, OnPlane};
use crate::verdict::Verdict;

/// The run that a standard's verdicts need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    Year,
    /// Or a year, which includes one.
    OvercastSky,
    /// Any: they depend on the building alone.
    Geometry,
}

pub struct Rules {
    /// For the help and the schema.
    pub about: &'static str,
    pub basis: Basis,
    /// Whether a year gives its verdicts when no standard is chosen, as the default grid and hours are fit for it.
    pub is_default: bool,
    /// The height, the margin and the spacing of grids.
    pub grid_m: [f64; 3],
    /// The largest spacing that is allowed in a room whose longer side has this length.
    pub coarsest_grid_m: fn(f64) -> f64,
    /// Whether blinds work, and occupied hours follow summer time.
    pub follows_occupants: bool,
    /// Whether it gives no verdict unless sDA and ASE keep their customary thresholds.
    pub needs_customary_thresholds: bool,
    /// The illuminances whose hours a year must count for it.
    pub counted_lux: &'static [f32],
    pub on_plane: fn(&OnPlane) -> Vec<Verdict>,
    pub at_windows: fn(&AtWindows) -> Vec<Verdict>,
}

impl Rules {
    /// What holds without a standard. The grid is that of EN 17037, after ClimateStudio's manual.
    pub const NONE: Self = Self {
        about: "",
        basis: Basis::Geometry,
        is_default: false,
        grid_m: [0.85, 0.5, 0.5],
        coarsest_grid_m: |side_m| (0.5 * 5_f64.powf(side_m.log10())).min(10.0),
        follows_occupants: false,
        needs_customary_thresholds: false,
        counted_lux: &[],
        on_plane: |_| Vec::new(),
        at_windows: |_| Vec::new(),
    };
}
