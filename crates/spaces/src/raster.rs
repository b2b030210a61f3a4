//! Square cells in plan.

use mesh::Convex;
use nalgebra::{Point2, Rotation2, Vector2};
use scene::Point;

const CELL_M: f64 = 0.1;
/// Larger sites get larger cells.
const MOST_CELLS: f64 = 2e6;

/// Square cells in plan, along a building's walls. Cells are numbered row by row.
#[derive(Clone, Copy, Debug)]
pub struct Raster {
    /// From the raster's axes to the scene's.
    pub turn: Rotation2<f64>,
    /// The centre of the first cell, along the raster's axes.
    pub(crate) first: Point2<f64>,
    pub(crate) cell_m: f64,
    pub(crate) counts: [usize; 2],
}

impl Raster {
    pub(crate) fn around(turn: Rotation2<f64>, low: Point2<f64>, high: Point2<f64>) -> Self {
        let cell_m = ((high - low).product() / MOST_CELLS).sqrt().max(CELL_M).max((high - low).max() / 1e4);
        // The odd margin keeps the centres off walls at round distances.
        let first = low - Vector2::repeat(2.437 * cell_m);
        Self { turn, first, cell_m, counts: [0, 1].map(|axis| ((high - first)[axis] / cell_m) as usize + 4) }
    }

    /// A point of the scene, along the raster's axes.
    pub fn flatten(&self, point: &Point) -> Point2<f64> {
        self.turn.inverse_transform_point(&point.xy())
    }

    pub fn raise(&self, flat: &Point2<f64>, z: f64) -> Point {
        (self.turn * flat).coords.push(z).into()
    }

    pub(crate) fn len(&self) -> usize {
        self.counts[0] * self.counts[1]
    }

    pub(crate) fn centre(&self, cell: usize) -> Point2<f64> {
        self.first + Vector2::new((cell % self.counts[0]) as f64, (cell / self.counts[0]) as f64) * self.cell_m
    }

    pub(crate) fn cell_at(&self, flat: &Point2<f64>) -> Option<usize> {
        let [column, row] = [0, 1].map(|axis| ((flat - self.first)[axis] / self.cell_m + 0.5).floor());
        let is_within = (0.0..self.counts[0] as f64).contains(&column) && (0.0..self.counts[1] as f64).contains(&row);
        is_within.then(|| row as usize * self.counts[0] + column as usize)
    }

    /// The cells whose centres lie between two coordinates along an axis.
    pub(crate) fn between(&self, axis: usize, a: f64, b: f64) -> std::ops::Range<usize> {
        let place = |coordinate: f64| {
            (((coordinate - self.first[axis]) / self.cell_m).ceil().max(0.0) as usize).min(self.counts[axis])
        };
        place(a.min(b))..place(a.max(b))
    }

    /// Calls `visit` with each run of cells under a polygon that is not vertical, the height at the first, and its step.
    pub(crate) fn fill(&self, polygon: &Convex, mut visit: impl FnMut(std::ops::Range<usize>, f32, f32)) {
        let plane = polygon.plane();
        let flat = polygon.0.iter().map(|corner| self.flatten(corner)).collect::<smallvec::SmallVec<[_; 6]>>();
        let height = |cell: usize| -plane.height(&self.raise(&self.centre(cell), 0.0)) / plane.normal.z;
        let step = -(self.turn * Vector2::x()).dot(&plane.normal.xy()) * self.cell_m / plane.normal.z;
        let (low, high) =
            flat.iter().fold((f64::MAX, f64::MIN), |(low, high), corner| (low.min(corner.y), high.max(corner.y)));
        for row in self.between(1, low, high) {
            let y = self.first.y + row as f64 * self.cell_m;
            let edges = (0..flat.len())
                .map(|k| (flat[k], flat[(k + 1) % flat.len()]))
                .filter(|(a, b)| (a.y <= y) != (b.y <= y));
            let crossings = edges.map(|(a, b)| a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y));
            let (left, right) = crossings.fold((f64::MAX, f64::MIN), |(left, right), x| (left.min(x), right.max(x)));
            let columns = self.between(0, left - 1e-6, right + 1e-6);
            let start = row * self.counts[0];
            if left <= right && !columns.is_empty() {
                visit(start + columns.start..start + columns.end, height(start + columns.start) as f32, step as f32);
            }
        }
    }
}
