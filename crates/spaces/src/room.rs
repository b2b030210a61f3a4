use std::sync::Arc;

use mesh::Model;
use nalgebra::{Point2, Vector2};
use scene::{Point, SpaceKind, Vector};
use visibility::Ray;

use crate::heights::{HEAD_M, SAME_LEVEL_M};
use crate::raster::Raster;

#[derive(Clone, Debug)]
pub struct Room {
    pub name: String,
    /// What it is for, if the study says.
    pub usage: Option<String>,
    /// What else its file calls it.
    pub categories: Vec<String>,
    pub kind: SpaceKind,
    /// Whether it gets verdicts, and counts in the project's figures.
    pub is_scored: bool,
    /// From 0, upward.
    pub storey: usize,
    /// As its file has it, or nothing.
    pub storey_name: String,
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
    /// Its outline was drawn, and may run in or just outside its walls.
    pub(crate) is_stated: bool,
}

pub(crate) const LEAST_AREA_M2: f64 = 1.2;
/// A room has space for a square of this size; the hollow of a wall has not.
pub(crate) const LEAST_WIDTH_M: f64 = 0.7;

impl Room {
    /// Nameless, and not yet [`inspected`](Self::inspected).
    pub(crate) fn new(
        raster: Raster,
        floor: Vec<f32>,
        floor_z: f64,
        extent: [Point2<f64>; 2],
        area_m2: f64,
        walls: Arc<[[Point; 2]]>,
    ) -> Self {
        Self {
            name: String::new(),
            usage: None,
            is_scored: true,
            storey: 0,
            storey_name: String::new(),
            categories: Vec::new(),
            kind: SpaceKind::Room,
            floor_z,
            height_m: None,
            area_m2,
            roofless_share: 0.0,
            floor_facets: Vec::new(),
            raster,
            floor,
            extent,
            walls,
            is_in_solid: false,
            is_stated: false,
        }
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = usize> {
        (0..self.floor.len()).filter(|&cell| !self.floor[cell].is_nan())
    }

    pub(crate) fn floor_point(&self, cell: usize) -> Point {
        self.raster.raise(&self.raster.centre(cell), self.floor[cell].into())
    }

    pub(crate) fn place_of(&self, cell: usize) -> Vector2<isize> {
        Vector2::new(cell % self.raster.counts[0], cell / self.raster.counts[0]).cast()
    }

    pub(crate) fn has_cell_at(&self, place: Vector2<isize>) -> bool {
        let [columns, rows] = self.raster.counts.map(|count| count as isize);
        (0..columns).contains(&place.x)
            && (0..rows).contains(&place.y)
            && !self.floor[(place.y * columns + place.x) as usize].is_nan()
    }

    /// Each cell on its border, with each step that leaves the room from there.
    pub(crate) fn edges(&self) -> impl Iterator<Item = (usize, Vector2<isize>)> {
        let steps = [Vector2::x(), Vector2::y(), -Vector2::x(), -Vector2::y()];
        self.cells().flat_map(move |cell| {
            let place = self.place_of(cell);
            steps.into_iter().filter(move |step| !self.has_cell_at(place + step)).map(move |step| (cell, step))
        })
    }

    /// The direction of a step on its raster.
    pub(crate) fn way(&self, step: Vector2<isize>) -> Vector {
        (self.raster.turn * step.cast()).push(0.0)
    }

    /// Whether it holds a square of [`LEAST_WIDTH_M`].
    pub(crate) fn is_wide_enough(&self) -> bool {
        let columns = self.raster.counts[0];
        // The side of the largest square that ends at each cell of the row above.
        let mut above = vec![0; columns + 1];
        self.floor.chunks(columns).any(|row| {
            let mut diagonal = 0;
            (1..).zip(row).any(|(column, z)| {
                let side = if z.is_nan() { 0 } else { 1 + above[column].min(above[column - 1]).min(diagonal) };
                diagonal = std::mem::replace(&mut above[column], side);
                f64::from(side) * self.raster.cell_m >= LEAST_WIDTH_M - 1e-9
            })
        })
    }

    /// The pieces of wall that come within some distance of its extent.
    pub(crate) fn walls_within(&self, reach_m: f64) -> Vec<[Point2<f64>; 2]> {
        let is_near = |[a, b]: &[Point2<f64>; 2]| {
            (0..2).all(|axis| {
                a[axis].max(b[axis]) > self.extent[0][axis] - reach_m
                    && a[axis].min(b[axis]) < self.extent[1][axis] + reach_m
            })
        };
        self.walls.iter().map(|wall| wall.map(|end| self.raster.flatten(&end))).filter(is_near).collect()
    }

    /// Looks up, down and around from some points.
    pub(crate) fn inspected(mut self, model: &Model) -> Self {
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
        self
    }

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
        let cells: Vec<usize> = self.cells().collect();
        let spread = (0..count.min(cells.len()))
            .map(|k| cells[((k as f64 * 0.618_034 + 0.5).fract() * cells.len() as f64) as usize]);
        spread.map(|cell| self.floor_point(cell)).collect()
    }

    /// Whether what is open to the sky is a hole in its roof, and not the lack of one.
    pub fn has_ceiling(&self) -> bool {
        self.roofless_share < 0.9
    }

    /// Its length and width.
    pub fn size_m(&self) -> Vector2<f64> {
        self.extent[1] - self.extent[0]
    }
}
