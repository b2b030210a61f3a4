//! Sensor grids, in rooms and on surfaces.

use mesh::{Convex, Model, nearest_on_segment};
use nalgebra::{Point2, Vector2};
use rayon::prelude::*;
use scene::{Point, Sensor, Vector, tangents};
use visibility::Ray;

use crate::room::Room;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GridRules {
    pub height_m: f64,
    /// The band along the walls that is left out.
    pub margin_m: f64,
    /// The largest distance between neighbours.
    pub spacing_m: f64,
}

/// The centres of equal cells, no larger than `spacing_m`, that fill a rectangle.
fn cell_centres(
    low: Point2<f64>,
    high: Point2<f64>,
    spacing_m: f64,
) -> impl IndexedParallelIterator<Item = Point2<f64>> {
    // A few millimetres over do not call for another row.
    let counts = (high - low).map(|size| (size / spacing_m - 0.01).ceil().max(1.0));
    let columns = counts.x as usize;
    let cell = (high - low).component_div(&counts);
    let centre =
        move |k: usize| low + Vector2::new((k % columns) as f64 + 0.5, (k / columns) as f64 + 0.5).component_mul(&cell);
    (0..columns * counts.y as usize).into_par_iter().map(centre)
}

impl Room {
    /// Upward sensors on the work plane. A room too narrow for the margin gets a narrower one.
    pub fn grid(&self, model: &Model, rules: &GridRules) -> Vec<Sensor> {
        let margins = [1.0, 0.5, 0.25, 0.0].map(|share| share * rules.margin_m);
        margins
            .into_iter()
            .map(|margin_m| self.grid_within(model, rules, margin_m))
            .find(|grid| !grid.is_empty())
            .unwrap_or_default()
    }

    fn grid_within(&self, model: &Model, rules: &GridRules, margin_m: f64) -> Vec<Sensor> {
        let inset = (self.size_m() / 2.0).inf(&Vector2::repeat(margin_m));
        let is_near = |ends: &[Point2<f64>; 2]| {
            (0..2).all(|axis| {
                ends[0][axis].max(ends[1][axis]) > self.extent[0][axis] - margin_m
                    && ends[0][axis].min(ends[1][axis]) < self.extent[1][axis] + margin_m
            })
        };
        let walls: Vec<[Point; 2]> =
            self.walls.iter().filter(|wall| is_near(&wall.map(|end| self.raster.flatten(&end)))).copied().collect();
        let sensor = |flat: Point2<f64>| {
            let floor_under = |flat: Point2<f64>| self.floor_under(&self.raster.raise(&flat, 0.0));
            let position = self.raster.raise(&flat, floor_under(flat)? + rules.height_m);
            // Doorways and the edges of galleries bound a room as its walls do.
            let reach = (margin_m - self.raster.cell_m).max(0.0);
            let is_inside = (0..4).all(|k| floor_under(flat + Vector2::ith(k / 2, [reach, -reach][k % 2])).is_some());
            let is_clear = |[from, to]: &[Point; 2]| {
                let level = Point::new(position.x, position.y, from.z);
                (nearest_on_segment(from, to, &level) - level).norm() >= margin_m.max(0.02) - 0.002
            };
            let is_free = || self.is_in_solid || !model.is_buried(&(position + Vector::z() * 0.001));
            (is_inside && walls.iter().all(is_clear) && is_free()).then_some(Sensor { position, normal: Vector::z() })
        };
        cell_centres(self.extent[0] + inset, self.extent[1] - inset, rules.spacing_m).filter_map(sensor).collect()
    }
}

/// Sensors `offset_m` above some facets, and the area that they cover.
///
/// A face is measured on its upper side. An upright one is measured on its front, or on its back if the front is
/// buried. Faces that look down or into a solid, and points that something covers, are left out.
pub fn surface_grid(model: &Model, facets: &[usize], spacing_m: f64, offset_m: f64) -> (Vec<Sensor>, f64) {
    let mut facets = facets.to_vec();
    facets.sort_by_key(|&facet| model.facets[facet].face);
    let faces: Vec<&[usize]> = facets.chunk_by(|&a, &b| model.facets[a].face == model.facets[b].face).collect();
    let on_face = |facets: &[usize]| {
        let outlines: Vec<Convex> = facets.iter().map(|&facet| model.outline(facet)).collect();
        let front = outlines[0].plane();
        let area_m2 = outlines.iter().map(Convex::area_m2).sum::<f64>();
        let along = outlines[0].edges().map(|(from, to)| to - from).min_by(|a, b| a.norm().total_cmp(&b.norm()));
        let u =
            along.filter(|_| front.normal.z.abs() > 0.99).map_or(tangents(&front.normal)[0], |edge| edge.normalize());
        let v = front.normal.cross(&u);
        let corners = outlines
            .iter()
            .flat_map(|outline| &outline.0)
            .map(|corner| Point2::new(u.dot(&corner.coords), v.dot(&corner.coords)));
        let far = Point2::new(f64::MAX, f64::MAX);
        let (low, high) = corners.fold((far, -far), |(low, high), corner| (low.inf(&corner), high.sup(&corner)));
        let points = cell_centres(low, high, spacing_m)
            .map(|flat| Point::from(u * flat.x + v * flat.y + front.normal * front.offset));
        let points: Vec<Point> = points
            .filter(|point| outlines.iter().any(|outline| outline.fences().all(|fence| fence.height(point) <= 1e-6)))
            .collect();
        let on_side = |normal: Vector| {
            let is_open = |point: &&Point| {
                let lifted = *point + normal * 0.001;
                !model.is_buried(&lifted) && model.tracer.cast(&[Ray::new(lifted, normal, offset_m)])[0].is_none()
            };
            points
                .iter()
                .filter(is_open)
                .map(|point| Sensor { position: point + normal * offset_m, normal })
                .collect::<Vec<_>>()
        };
        let sides = if front.normal.z.abs() > 0.1 {
            vec![front.normal * front.normal.z.signum()]
        } else {
            vec![front.normal, -front.normal]
        };
        // The rim of a slab is no surface to measure on.
        let is_wide = (high - low).min() >= 0.25_f64.min(spacing_m);
        let sensors =
            sides.into_iter().filter(|_| is_wide).map(on_side).find(|sensors| !sensors.is_empty()).unwrap_or_default();
        let covered_m2 = area_m2 * sensors.len() as f64 / points.len().max(1) as f64;
        (sensors, covered_m2)
    };
    let grids: Vec<_> = faces.into_par_iter().map(on_face).collect();
    (grids.iter().flat_map(|grid| grid.0.iter().copied()).collect(), grids.iter().map(|grid| grid.1).sum())
}
