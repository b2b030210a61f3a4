//! Sensor grids, in rooms and on surfaces.

use mesh::{Convex, Model, nearest_on_segment};
use nalgebra::{Point2, Vector2};
use rayon::prelude::*;
use scene::{Point, Sensor, Vector, tangents};
use visibility::Ray;

use crate::room::Room;
use crate::sight::distance_m;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GridRules {
    pub height_m: f64,
    /// The band along the walls that is left out.
    pub margin_m: f64,
    /// The largest distance between neighbours.
    pub spacing_m: f64,
}

/// Sensors, each in a cell of the same size.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    pub sensors: Vec<Sensor>,
    /// The share of each one's cell that is on the plane.
    pub weights: Vec<f32>,
    pub lattice: Lattice,
}

/// Equal cells, along the axes of a room's raster.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lattice {
    pub corner: Point2<f64>,
    pub cell_m: Vector2<f64>,
}

impl Lattice {
    /// The centre of the cell that a point is in.
    pub fn centre_at(&self, flat: Point2<f64>) -> Point2<f64> {
        self.corner
            + (flat - self.corner).zip_map(&self.cell_m, |m, cell_m| ((m / cell_m.max(1e-9)).floor() + 0.5) * cell_m)
    }
}

/// A top this near above the plane is the plane.
const MOST_LIFT_M: f64 = 0.15;
/// What stands on the floor and is higher takes area from the plane.
const TALL_M: f64 = 1.1;
const ABOVE_TOP_M: f64 = 0.005;
const OPEN_ABOVE_M: f64 = 1.3;
/// A cell that the plane's border cuts is tried at this many points along each side.
const TRIALS: usize = 4;
/// If its centre is off the plane, it needs this share on it to get a sensor.
const LEAST_SHARE: f32 = 0.3;

/// The size and the centres of equal cells, no larger than `spacing_m`, that fill a rectangle.
fn cells(
    low: Point2<f64>,
    high: Point2<f64>,
    spacing_m: f64,
) -> (Vector2<f64>, impl IndexedParallelIterator<Item = Point2<f64>>) {
    // A few millimetres over do not call for another row.
    let counts = (high - low).map(|size| (size / spacing_m - 0.01).ceil().max(1.0));
    let columns = counts.x as usize;
    let cell = (high - low).component_div(&counts);
    let centre =
        move |k: usize| low + Vector2::new((k % columns) as f64 + 0.5, (k / columns) as f64 + 0.5).component_mul(&cell);
    (cell, (0..columns * counts.y as usize).into_par_iter().map(centre))
}

/// Whether a path in plan passes through a wall.
fn crosses(wall: &[Point; 2], path: [Point2<f64>; 2]) -> bool {
    let parts = |[from, to]: [Point2<f64>; 2], ends: [Point2<f64>; 2]| {
        ends.iter().map(|end| (to - from).perp(&(end - from))).product::<f64>() < 0.0
    };
    let wall = wall.map(|end| end.xy());
    parts(wall, path) && parts(path, wall)
}

/// How far below a point, at the most lift above the plane, the highest top beside it is whose edge would hide the windows.
fn drop_beside_m(model: &Model, start: Point) -> Option<f64> {
    const RADII_M: [f64; 2] = [0.04, 0.2];
    /// An edge that rises less steeply hides only the horizon.
    const LEAST_SLOPE: f64 = 0.2;
    let aside = |k: usize| {
        let (sine, cosine) = (std::f64::consts::FRAC_PI_4 * (k / 2) as f64).sin_cos();
        start + Vector::new(cosine, sine, 0.0) * RADII_M[k % 2]
    };
    let down = |k: usize| Ray::new(aside(k), -Vector::z(), MOST_LIFT_M - LEAST_SLOPE * RADII_M[k % 2]);
    let tops = model.tracer.cast(&(0..16).map(down).collect::<Vec<_>>()).into_iter().enumerate();
    let is_in_sight = |k: usize| model.tracer.cast(&[Ray::between(start, aside(k))])[0].is_none();
    tops.filter_map(|(k, top)| top.filter(|_| is_in_sight(k))).map(|top| f64::from(top.distance)).reduce(f64::min)
}

impl Room {
    /// Upward sensors on the work plane. A room too narrow for the margin gets a narrower one.
    pub fn grid(&self, model: &Model, rules: &GridRules) -> Grid {
        let mut grids =
            [1.0, 0.5, 0.25, 0.0].into_iter().map(|share| self.grid_within(model, rules, share * rules.margin_m));
        grids.find(|grid| !grid.sensors.is_empty()).unwrap_or_default()
    }

    fn grid_within(&self, model: &Model, rules: &GridRules, margin_m: f64) -> Grid {
        let inset = (self.size_m() / 2.0).inf(&Vector2::repeat(margin_m));
        let walls: Vec<[Point; 2]> = self
            .walls_within(margin_m + self.raster.cell_m)
            .iter()
            .map(|wall| wall.map(|end| end.coords.push(0.0).into()))
            .collect();
        let (cell, centres) = cells(self.extent[0] + inset, self.extent[1] - inset, rules.spacing_m);
        let off_wall_m = |[from, to]: &[Point; 2], flat: Point2<f64>| {
            let point = flat.coords.push(0.0).into();
            (nearest_on_segment(from, to, &point) - point).norm()
        };
        // The raster's outermost cells may end short of the walls.
        let half = Vector2::repeat(self.raster.cell_m / 2.0);
        let cell_at =
            |flat: Point2<f64>| self.raster.cell_at(&flat.sup(&(self.extent[0] + half)).inf(&(self.extent[1] - half)));
        let floor_under = |flat: Point2<f64>| {
            let is_within = (0..2).all(|axis| (self.extent[0][axis]..=self.extent[1][axis]).contains(&flat[axis]));
            cell_at(flat).map(|cell| f64::from(self.floor[cell])).filter(|z| is_within && !z.is_nan())
        };
        let mut offsets: Vec<Vector2<f64>> = (0..TRIALS * TRIALS)
            .map(|k| {
                Vector2::new(k % TRIALS, k / TRIALS)
                    .cast()
                    .map(|place: f64| (place + 0.5) / TRIALS as f64 - 0.5)
                    .component_mul(&cell)
            })
            .collect();
        offsets.sort_by(|a, b| a.norm().total_cmp(&b.norm()));

        let sensor = |centre: Point2<f64>| {
            let near: Vec<&[Point; 2]> = walls
                .iter()
                .filter(|wall| off_wall_m(wall, centre) < margin_m + self.raster.cell_m + cell.norm() / 2.0)
                .collect();
            let foot = |flat: Point2<f64>, clearance_m: f64| {
                // Doorways and the edges of galleries bound a room as its walls do.
                let reach = (margin_m - self.raster.cell_m).max(0.0);
                let is_inside =
                    (0..4).all(|k| floor_under(flat + Vector2::ith(k / 2, [reach, -reach][k % 2])).is_some());
                let is_clear = near.iter().all(|wall| off_wall_m(wall, flat) >= margin_m.max(clearance_m) - 0.002);
                // Only the centres of the raster's cells are known to be in the room. Their corners jut through a skew wall.
                let is_this_side = || {
                    cell_at(flat)
                        .is_some_and(|own| !near.iter().any(|wall| crosses(wall, [flat, self.raster.centre(own)])))
                };
                floor_under(flat)
                    .filter(|_| is_inside && is_clear && is_this_side())
                    .map(|z| self.raster.raise(&flat, z))
            };
            let share =
                offsets.iter().filter_map(|offset| foot(centre + offset, 0.0)).count() as f32 / offsets.len() as f32;
            let aside = offsets.iter().filter(|_| share >= LEAST_SHARE).map(|offset| centre + offset);
            let feet = || std::iter::once(centre).chain(aside.clone()).filter_map(|flat| foot(flat, 0.02));
            let lifted = |most_m: f64| {
                {
                    let places =
                        feet().map(|foot| self.clear_of_furniture(model, foot + Vector::z() * rules.height_m, most_m));
                    // One that has had to move must end in the open, and not in a corner of the same chest.
                    let is_open = |point: &Point| distance_m(model, *point, Vector::z(), OPEN_ABOVE_M).is_none();
                    places.enumerate().find_map(|(trial, place)| place.filter(|point| trial == 0 || is_open(point)))
                }
            };
            let position = lifted(MOST_LIFT_M).or_else(|| lifted((TALL_M - rules.height_m).max(0.0)))?;
            Some((Sensor { position, normal: Vector::z() }, share.max(1.0 / offsets.len() as f32)))
        };
        let (sensors, weights) = centres.filter_map(sensor).unzip();
        Grid { sensors, weights, lattice: Lattice { corner: self.extent[0] + inset, cell_m: cell } }
    }

    /// A point, lifted on to any top within some reach above it. `None` if it is then inside something.
    fn clear_of_furniture(&self, model: &Model, point: Point, most_m: f64) -> Option<Point> {
        let start = point + Vector::z() * most_m;
        // A plane that lies on the floor stays there.
        let above_floor_m = point.z - self.floor_under(&point).unwrap_or(self.floor_z);
        let reach_m = most_m + if above_floor_m > 0.01 { 0.001 } else { -0.01 };
        let top = model.tracer.cast(&[Ray::new(start, -Vector::z(), reach_m.max(0.0))])[0];
        let drop_m = top
            .map(|top| f64::from(top.distance))
            .or_else(|| (most_m == MOST_LIFT_M && above_floor_m > 0.01).then(|| drop_beside_m(model, start))?);
        let lifted = drop_m.map_or(point, |m| start + Vector::z() * (ABOVE_TOP_M - m));
        let above = lifted + Vector::z() * 0.001;
        let lid = || model.tracer.cast(&[Ray::new(above, Vector::z(), OPEN_ABOVE_M)])[0];
        let is_inside =
            || lid().is_some_and(|lid| lid.on_back && model.is_part_of_solid(lid.facet)) || model.is_buried(&above);
        (self.is_in_solid || !is_inside()).then_some(lifted)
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
        let points = cells(low, high, spacing_m)
            .1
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
