use std::sync::Arc;

use nalgebra::{Point2, Vector2};
use scene::Point;

use crate::heights::SAME_LEVEL_M;
use crate::raster::Raster;

#[derive(Clone, Debug)]
pub struct Room {
    pub name: String,
    /// From 0, upward.
    pub storey: usize,
    pub floor_z: f64,
    /// From floor to ceiling. A room that is open to the sky has none.
    pub height_m: Option<f64>,
    pub area_m2: f64,
    /// The share of its floor that has nothing above it.
    pub roofless_share: f64,
    /// The facets of its floor, at evenly spread points.
    pub floor_facets: Vec<usize>,
    pub raster: Raster,
    /// The height of the floor in each cell of the raster, or NaN outside the room.
    pub(crate) floor: Vec<f32>,
    /// Its lowest and highest coordinates along the raster's axes.
    pub(crate) extent: [Point2<f64>; 2],
    pub(crate) walls: Arc<[[Point; 2]]>,
    /// It lies within a solid: a core, a neighbouring building, or a bare box that is meant as a room.
    pub(crate) is_in_solid: bool,
}

impl Room {
    /// The height of the room's floor below a point, if the point is within its plan.
    pub fn floor_under(&self, point: &Point) -> Option<f64> {
        self.raster.cell_at(&self.raster.flatten(point)).map(|cell| f64::from(self.floor[cell])).filter(|z| !z.is_nan())
    }

    pub fn contains(&self, point: &Point) -> bool {
        self.floor_under(point)
            .is_some_and(|floor| (-SAME_LEVEL_M..self.height_m.unwrap_or(2.5).min(2.5)).contains(&(point.z - floor)))
    }

    /// The corners of the rectangle around its floor, anticlockwise.
    pub fn corners(&self) -> [Point; 4] {
        let [low, high] = self.extent;
        [low, Point2::new(high.x, low.y), high, Point2::new(low.x, high.y)]
            .map(|corner| self.raster.raise(&corner, self.floor_z))
    }

    /// Whether it is only the inside of a closed box, which elsewhere would be taken for matter.
    pub fn is_bare_box(&self) -> bool {
        self.is_in_solid
    }

    /// Up to `count` points, spread over its floor.
    pub fn some_floor_points(&self, count: usize) -> Vec<Point> {
        let cells: Vec<usize> = (0..self.floor.len()).filter(|&cell| !self.floor[cell].is_nan()).collect();
        let spread = (0..count.min(cells.len()))
            .map(|k| cells[((k as f64 * 0.618_034 + 0.5).fract() * cells.len() as f64) as usize]);
        spread.map(|cell| self.raster.raise(&self.raster.centre(cell), self.floor[cell].into())).collect()
    }

    /// Its length and width.
    pub fn size_m(&self) -> Vector2<f64> {
        self.extent[1] - self.extent[0]
    }
}
