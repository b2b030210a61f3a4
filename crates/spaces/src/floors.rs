//! What one stands on around a level: its own floor, steps, tiers and ramps, but not furniture.

use mesh::Model;
use scene::{Point, Vector};
use visibility::Ray;

use crate::heights::{HEAD_M, OVERHEAD_M, SAME_LEVEL_M};
use crate::raster::Raster;

/// A floor may dip this far below its level.
pub(crate) const DIP_M: f64 = 0.35;
/// Where nothing lies under it, a face of this size is a floor.
const LEAST_TREAD_M2: f32 = 1.0;
/// A platform that stands on a floor is larger than a bed. Out of a step's reach, it is larger than a counter too.
const LEAST_PLATFORM_M2: [f32; 2] = [4.6, 10.0];
const HIGHEST_STEP_M: f64 = 0.5;

/// One cell of a level. Heights are NaN where there is nothing.
#[derive(Clone, Copy)]
pub(crate) struct Ground {
    /// The highest surface below head height.
    pub top_z: f32,
    /// The floor, if it is not the level's own.
    other_z: f32,
}

impl Ground {
    pub fn other_floor(self) -> Option<f32> {
        Some(self.other_z).filter(|z| !z.is_nan())
    }
}

/// A facet, its lowest and highest point, and whether one can stand upright on it.
pub(crate) struct Surface {
    pub facet: usize,
    pub span_z: [f64; 2],
    pub has_headroom: bool,
}

/// Whether one can look under a top from the side, as under a table.
fn is_open_beneath(model: &Model, facet: usize, floor_z: f64) -> bool {
    let top = model.outline(facet).middle();
    let under = Point::new(top.x, top.y, floor_z.midpoint(top.z));
    let ways = (0..12).map(|k| 0.524 * f64::from(k) + 0.1).map(|turn| Vector::new(turn.cos(), turn.sin(), 0.0));
    let reach_m = f64::from(model.face_of(facet).extent_m);
    let hits = model.tracer.cast(&ways.clone().map(|way| Ray::new(under, way, reach_m)).collect::<Vec<_>>());
    let ends = ways.zip(hits).map(|(way, hit)| under + way * (hit.map_or(reach_m, |hit| hit.distance.into()) - 0.02));
    let above = model.tracer.cast(&ends.map(|end| Ray::new(end, Vector::z(), HEAD_M)).collect::<Vec<_>>());
    above.iter().filter(|hit| hit.is_none()).count() >= 3
}

/// From the surfaces between [`DIP_M`] below a level and head height.
pub(crate) fn ground(model: &Model, raster: &Raster, z: f64, mut surfaces: Vec<&Surface>) -> Vec<Ground> {
    let mut ground = vec![Ground { top_z: f32::NAN, other_z: f32::NAN }; raster.len()];
    let mut has_floor = vec![false; raster.len()];
    surfaces.sort_by(|a, b| a.span_z[0].total_cmp(&b.span_z[0]));
    let mut reached_z = z;
    for &Surface { facet, span_z: [low, high], has_headroom } in surfaces {
        let face = model.face_of(facet);
        let is_flat = face.normal.z.abs() > 0.9;
        let is_ramp = is_flat && high - low > SAME_LEVEL_M && low < z + OVERHEAD_M && face.area_m2 > 4.0;
        let is_level = high - low <= SAME_LEVEL_M && (low - z).abs() < SAME_LEVEL_M;
        let is_tread = has_headroom && high - low <= SAME_LEVEL_M && face.area_m2 >= LEAST_TREAD_M2;
        let least_m2 = LEAST_PLATFORM_M2[usize::from(low > reached_z + HIGHEST_STEP_M)];
        let is_platform =
            is_tread && !is_level && face.area_m2 >= least_m2 && (low < z || !is_open_beneath(model, facet, z));
        reached_z = if is_platform { reached_z.max(low) } else { reached_z };
        raster.fill(&model.outline(facet), |cells, first, step| {
            for (cell, k) in cells.zip(0_u32..) {
                let height = first + step * k as f32;
                if !(z - DIP_M..z + HEAD_M).contains(&height.into()) {
                    continue;
                }
                ground[cell].top_z = ground[cell].top_z.max(height);
                if is_level || is_ramp || is_platform || (is_tread && !has_floor[cell]) {
                    ground[cell].other_z = if is_level { f32::NAN } else { height };
                    has_floor[cell] = true;
                }
            }
        });
    }
    ground
}
