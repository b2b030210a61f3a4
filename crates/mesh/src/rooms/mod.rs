//! Finds the rooms of a model, storey by storey, and lays sensor grids in them.
//!
//! Each building is drawn in plan on a raster, at every height where a person could stand. Walls at head height part
//! the raster into regions, and so do doorways, with or without a lintel. A room is a region that has a floor and is walled.

mod buildings;
mod doorways;
mod grid;
mod plan;
mod regions;

use std::sync::Arc;

use nalgebra::Point2;
use rayon::prelude::*;
use scene::{Point, Vector};
use visibility::Ray;

pub use grid::{GridRules, surface_grid};
pub use plan::{Raster, Segment, section};

use crate::Model;
use plan::Plan;

/// Walls are found at this height: above most furniture, below every door head.
const HEAD_M: f64 = 1.75;
/// Floors this near in height are one level.
const SAME_LEVEL_M: f64 = 0.06;
/// Rooms whose floors are this near in height are on one storey.
const SAME_STOREY_M: f64 = 1.5;

#[derive(Clone, Debug)]
pub struct Room {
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
    floor: Vec<f32>,
    /// Its lowest and highest coordinates along the raster's axes.
    extent: [Point2<f64>; 2],
    walls: Arc<[Segment]>,
    /// It lies within a solid: a core, a neighbouring building, or a bare box that is meant as a room.
    is_in_solid: bool,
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

    /// Whether it is roofed, but shallow and open to the weather: a balcony, a porch or the space under one.
    fn is_balcony(&self, model: &Model) -> bool {
        const DEEPEST_M: f64 = 2.5;
        /// Of the upward directions, from above its parapet. An unglazed window shows less of the sky.
        const LEAST_SKY: f64 = 0.12;
        const RAYS: usize = 512;
        let Some(height_m) = self.height_m.filter(|_| self.size_m().min() <= DEEPEST_M) else { return false };
        let upward = |(point, k): (&Point, usize)| {
            let z = (k as f64 + 0.5) / RAYS as f64;
            let (sine, cosine) = (2.399_963 * k as f64).sin_cos();
            let level = (1.0 - z * z).sqrt();
            Ray::new(point + Vector::z() * 0.6 * height_m, Vector::new(level * cosine, level * sine, z), f64::MAX)
        };
        let rays: Vec<Ray> = self.some_floor_points(16).iter().cycle().zip(0..RAYS).map(upward).collect();
        model.tracer.cast(&rays).iter().filter(|hit| hit.is_none()).count() as f64 > LEAST_SKY * RAYS as f64
    }

    /// Looks up, down and around from some points. `None` if there is no room to stand.
    fn inspected(mut self, model: &Model) -> Option<Self> {
        let points = self.some_floor_points(32);
        let from = |height_m: f64, toward: Vector| {
            points.iter().map(|point| Ray::new(point + Vector::z() * height_m, toward, f64::MAX)).collect::<Vec<_>>()
        };
        let above = model.tracer.cast(&from(HEAD_M, Vector::z()));
        let mut heights: Vec<f64> =
            above.iter().map(|hit| hit.map_or(f64::INFINITY, |hit| HEAD_M + f64::from(hit.distance))).collect();
        heights.sort_by(f64::total_cmp);
        self.height_m = Some(heights[heights.len() / 2]).filter(|height| height.is_finite());
        self.floor_facets = model.tracer.cast(&from(0.1, -Vector::z())).iter().flatten().map(|hit| hit.facet).collect();
        let buried = points.iter().take(7).filter(|point| model.is_buried(&(*point + Vector::z() * HEAD_M))).count();
        self.is_in_solid = 2 * buried > points.len().min(7);
        self.height_m.is_none_or(|height| height >= 1.9).then_some(self)
    }
}

/// The rooms, from the lowest storey up. With `near`, only those of the buildings that hold one of these points.
pub fn find(model: &Model, near: Option<&[Point]>) -> Vec<Room> {
    let structure: Vec<usize> =
        (0..model.facets.len()).into_par_iter().filter(|&facet| model.is_structure(facet)).collect();
    let mut rooms: Vec<Room> = Vec::new();
    for raster in buildings::rasters(model, &structure) {
        if near.is_some_and(|points| !points.iter().any(|point| raster.cell_at(&raster.flatten(point)).is_some())) {
            continue;
        }
        let plan = Plan::new(model, &structure, raster);
        let at_level = |&level: &f64| {
            let mut rooms: Vec<Room> =
                regions::rooms(&plan.at(level)).into_iter().filter_map(|room| room.inspected(model)).collect();
            // Beside roofed rooms, a walled space without a roof is a yard or a light well.
            if rooms.iter().any(|room| room.height_m.is_some() && !room.is_in_solid) {
                rooms.retain(|room| room.roofless_share < 0.9);
            }
            rooms
        };
        for room in plan.levels().par_iter().flat_map_iter(at_level).collect::<Vec<_>>() {
            // A table top, a stage or a raised floor is inside the room that was found below it.
            let points = room.some_floor_points(16);
            let is_taken = |point: &&Point| {
                rooms.iter().any(|lower| lower.floor_under(point).is_some_and(|z| (point.z - z).abs() < HEAD_M))
            };
            if 2 * points.iter().filter(is_taken).count() < points.len() {
                rooms.push(room);
            }
        }
    }
    if rooms.iter().any(|room| !room.is_in_solid) {
        rooms.retain(|room| !room.is_in_solid);
    }

    // In a model without glass, open sides are windows. And alone, such a space is what the model is about.
    if model.materials.iter().any(scene::Material::transmits) && rooms.iter().any(|room| !room.is_balcony(model)) {
        rooms.retain(|room| !room.is_balcony(model));
    }

    rooms.sort_by(|a, b| a.floor_z.total_cmp(&b.floor_z));
    let mut storey = 0;
    let mut storey_z = rooms.first().map_or(0.0, |room| room.floor_z);
    for room in &mut rooms {
        if room.floor_z - storey_z > SAME_STOREY_M {
            storey = storey + 1;
            storey_z = room.floor_z;
        }
        room.storey = storey;
    }
    rooms.sort_by_key(|room| (room.storey, -(room.area_m2 * 10.0).round() as i64));
    rooms
}
