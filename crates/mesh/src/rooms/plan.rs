//! A building in plan at one level: its floors, what covers them, and its walls and lintels.

use nalgebra::{Point2, Rotation2, Vector2};
use scene::{Point, Vector};
use visibility::Ray;

use super::{HEAD_M, SAME_LEVEL_M, doorways};
use crate::{Convex, Model, Plane};

const CELL_M: f64 = 0.1;
/// Larger sites get larger cells.
const MOST_CELLS: f64 = 2e6;
/// The highest door head.
const HIGHEST_LINTEL_M: f64 = 2.75;
/// What begins above this hangs from above: it is neither a wall nor a ramp.
const OVERHEAD_M: f64 = 1.5;
/// Below every window sill.
const KNEE_M: f64 = 0.3;
/// A floor may dip this far below its level.
const DIP_M: f64 = 0.35;
/// Walls are drawn this much longer, to close the cracks between them.
const OVERRUN_M: f64 = 0.01;

/// Square cells in plan, along a building's walls. Cells are numbered row by row.
#[derive(Clone, Copy, Debug)]
pub struct Raster {
    /// From the raster's axes to the scene's.
    pub turn: Rotation2<f64>,
    /// The centre of the first cell, along the raster's axes.
    pub(super) first: Point2<f64>,
    pub(super) cell_m: f64,
    pub(super) counts: [usize; 2],
}

impl Raster {
    pub(super) fn around(turn: Rotation2<f64>, low: Point2<f64>, high: Point2<f64>) -> Self {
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

    pub(super) fn len(&self) -> usize {
        self.counts[0] * self.counts[1]
    }

    pub(super) fn centre(&self, cell: usize) -> Point2<f64> {
        self.first + Vector2::new((cell % self.counts[0]) as f64, (cell / self.counts[0]) as f64) * self.cell_m
    }

    pub(super) fn cell_at(&self, flat: &Point2<f64>) -> Option<usize> {
        let [column, row] = [0, 1].map(|axis| ((flat - self.first)[axis] / self.cell_m + 0.5).floor());
        let is_within = (0.0..self.counts[0] as f64).contains(&column) && (0.0..self.counts[1] as f64).contains(&row);
        is_within.then(|| row as usize * self.counts[0] + column as usize)
    }

    /// The cells whose centres lie between two coordinates along an axis.
    fn between(&self, axis: usize, a: f64, b: f64) -> std::ops::Range<usize> {
        let place = |coordinate: f64| {
            (((coordinate - self.first[axis]) / self.cell_m).ceil().max(0.0) as usize).min(self.counts[axis])
        };
        place(a.min(b))..place(a.max(b))
    }

    /// Calls `visit` with each run of cells under a polygon that is not vertical, the height at the first, and its step.
    fn fill(&self, polygon: &Convex, mut visit: impl FnMut(std::ops::Range<usize>, f32, f32)) {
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

/// Where a horizontal plane cuts a facet.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub ends: [Point; 2],
    pub facet: usize,
}

impl Segment {
    /// Whether it is a low beam, an eave or the edge of a balcony: no wall, as nothing under it leads to the floor.
    fn hangs_over(&self, model: &Model, floor_z: f64) -> bool {
        /// Glass lies this far from the face of the wall under it.
        const REACH_M: f64 = 0.35;
        let corners = model.facets[self.facet].points(&model.vertices);
        let foot = corners.into_iter().fold(self.ends[0], |foot, corner| if corner.z < foot.z { corner } else { foot });
        let normal = model.face_of(self.facet).normal.xy().cast::<f64>().push(0.0);
        let Some(across) = normal.try_normalize(1e-6).filter(|_| foot.z > floor_z + OVERHEAD_M) else { return false };
        let run_m = across.dot(&(foot - self.ends[0]));
        let rays = [0.05, 0.5, 0.95].map(|share| {
            [floor_z + 0.2, floor_z + 1.0, foot.z - 0.1].map(|z| {
                let below = Point::from(self.ends[0].lerp(&self.ends[1], share).coords.xy().push(z));
                Ray::between(below + across * (run_m.min(0.0) - REACH_M), below + across * (run_m.max(0.0) + REACH_M))
            })
        });
        model.tracer.cast(rays.as_flattened()).iter().all(Option::is_none)
    }
}

/// The horizontal section through some facets.
pub fn section(model: &Model, facets: impl Iterator<Item = usize>, z: f64) -> Vec<Segment> {
    let plane = Plane { normal: Vector::z(), offset: z };
    let spans = |&facet: &usize| {
        let heights = model.facets[facet].points(&model.vertices).map(|corner| corner.z);
        heights.iter().any(|&height| height > z) && heights.iter().any(|&height| height <= z)
    };
    facets
        .filter(spans)
        .filter_map(|facet| Some(Segment { ends: model.outline(facet).crossing(&plane)?, facet }))
        .collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Line {
    Wall,
    Lintel,
    Sill,
}

/// What lies between the centres of two neighbouring cells.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Link {
    pub is_wall: bool,
    pub is_lintel: bool,
    /// Something stands there at knee height.
    pub is_sill: bool,
    /// How far the wall or lintel is from each of the two centres, in 255ths of a cell.
    pub clear: [u8; 2],
}

/// A building, and the parts of its plan that are the same at every level.
pub(super) struct Plan<'a> {
    model: &'a Model,
    raster: Raster,
    /// The facets over the raster, each with its lowest and highest point.
    facets: Vec<(usize, [f64; 2])>,
    /// The highest surface over each cell.
    roof: Vec<f32>,
}

pub(super) struct Level<'a> {
    pub raster: Raster,
    pub z: f64,
    pub roof: &'a [f32],
    /// The highest surface below head height, or NaN, and whether it slopes.
    pub ground: Vec<(f32, bool)>,
    /// For each cell, the links to the next cell along each axis.
    pub links: Vec<[Link; 2]>,
    pub walls: Vec<Segment>,
}

impl<'a> Plan<'a> {
    pub fn new(model: &'a Model, structure: &[usize], raster: Raster) -> Self {
        let over_raster = |&facet: &usize| {
            let corners = model.facets[facet].points(&model.vertices);
            let flat = corners.map(|corner| raster.flatten(&corner));
            let last = raster.centre(raster.len() - 1);
            let overlaps = (0..2).all(|axis| {
                flat.iter().any(|p| p[axis] > raster.first[axis]) && flat.iter().any(|p| p[axis] < last[axis])
            });
            overlaps.then(|| {
                (facet, corners.iter().fold([f64::MAX, f64::MIN], |[low, high], p| [low.min(p.z), high.max(p.z)]))
            })
        };
        let facets: Vec<_> = structure.iter().filter_map(over_raster).collect();
        let mut roof = vec![f32::MIN; raster.len()];
        for &(facet, _) in facets.iter().filter(|(facet, _)| model.face_of(*facet).normal.z.abs() > 0.1) {
            raster.fill(&model.outline(facet), |cells, z, step| {
                roof[cells].iter_mut().zip(0_u32..).for_each(|(roof, k)| *roof = roof.max(z + step * k as f32));
            });
        }
        Self { model, raster, facets, roof }
    }

    /// The heights of the floors that have headroom somewhere, from the lowest up.
    pub fn levels(&self) -> Vec<f64> {
        let model = self.model;
        let is_floor = |(facet, _): &&(usize, [f64; 2])| {
            model.face_of(*facet).normal.z.abs() > 0.9 && model.face_of(*facet).area_m2 >= 0.08
        };
        let has_headroom = |(facet, _): &&(usize, [f64; 2])| {
            let outline = model.outline(*facet);
            let points =
                outline.0.iter().flat_map(|corner| [0.0, 0.4, 0.8].map(|out| outline.middle().lerp(corner, out)));
            let rays: Vec<Ray> =
                points.map(|point| Ray::new(point + Vector::z() * 0.002, Vector::z(), HEAD_M)).collect();
            model.tracer.cast(&rays).iter().any(Option::is_none)
        };
        let mut floors: Vec<(f64, f64)> = self
            .facets
            .iter()
            .filter(is_floor)
            .filter(has_headroom)
            .map(|&(facet, [low, _])| (low, model.area_m2(facet)))
            .collect();
        floors.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut levels: Vec<(f64, f64)> = Vec::new();
        for (z, area_m2) in floors {
            match levels.iter_mut().find(|level| (level.0 - z).abs() < SAME_LEVEL_M) {
                Some(level) => level.1 += area_m2,
                None => levels.push((z, area_m2)),
            }
        }
        // Rolling terrain offers a level at every height; the largest are the ones that can be floors.
        levels.retain(|level| level.1 >= 1.2 && self.facets.iter().any(|(_, [_, high])| *high > level.0 + HEAD_M));
        levels.truncate(400);
        levels.sort_by(|a, b| a.0.total_cmp(&b.0));
        levels.into_iter().map(|level| level.0).collect()
    }

    pub fn at(&self, z: f64) -> Level<'_> {
        let model = self.model;
        let raster = self.raster;
        let head = z + HEAD_M;
        let within =
            |low: f64, high: f64| self.facets.iter().filter(move |(_, span)| span[0] <= high && span[1] >= low);
        let mut ground = vec![(f32::NAN, false); raster.len()];
        for &(facet, [low, high]) in
            within(z - DIP_M, head).filter(|(facet, _)| model.face_of(*facet).normal.z.abs() > 0.5)
        {
            let slopes = high - low > SAME_LEVEL_M
                && low < z + OVERHEAD_M
                && model.face_of(facet).normal.z.abs() > 0.9
                && model.face_of(facet).area_m2 > 4.0;
            raster.fill(&model.outline(facet), |cells, first, step| {
                for (ground, k) in ground[cells].iter_mut().zip(0_u32..) {
                    let height = first + step * k as f32;
                    if (z - DIP_M..head).contains(&height.into()) && (ground.0.is_nan() || height > ground.0) {
                        *ground = (height, slopes);
                    }
                }
            });
        }

        let mut walls = section(model, within(head, head).map(|facet| facet.0), head);
        walls.retain(|wall| !wall.hangs_over(model, z));
        let mut level = Level {
            raster,
            z,
            roof: &self.roof,
            ground,
            links: vec![Default::default(); raster.len()],
            walls: Vec::new(),
        };
        walls.iter().for_each(|wall| level.draw(wall.ends, Line::Wall));
        let sills = section(model, within(z + KNEE_M, z + KNEE_M).map(|facet| facet.0), z + KNEE_M);
        sills.iter().for_each(|sill| level.draw(sill.ends, Line::Sill));
        doorways::find(model, &walls).into_iter().for_each(|doorway| level.draw(doorway, Line::Lintel));
        let hangs = |(facet, [low, _]): &&(usize, [f64; 2])| *low > head && model.face_of(*facet).normal.z.abs() < 0.1;
        for &(facet, _) in within(head, z + HIGHEST_LINTEL_M).filter(hangs) {
            let outline = model.outline(facet);
            let along = model.face_of(facet).normal.cast().cross(&Vector::z());
            let order = |a: &&Point, b: &&Point| along.dot(&a.coords).total_cmp(&along.dot(&b.coords));
            if let (Some(first), Some(last)) = (outline.0.iter().min_by(order), outline.0.iter().max_by(order)) {
                level.draw([*first, *last], Line::Lintel);
            }
        }
        Level { walls, ..level }
    }
}

impl Level<'_> {
    /// Marks the links that a line crosses.
    fn draw(&mut self, ends: [Point; 2], kind: Line) {
        let raster = self.raster;
        let [a, b] = ends.map(|end| raster.flatten(&end));
        let overrun = (b - a).try_normalize(1e-9).unwrap_or_default() * OVERRUN_M;
        let (a, b) = (a - overrun, b + overrun);
        for (axis, across) in [(0, 1), (1, 0)] {
            for line in raster.between(across, a[across], b[across]) {
                let share = (raster.first[across] + line as f64 * raster.cell_m - a[across]) / (b[across] - a[across]);
                let place = (a[axis] + (b[axis] - a[axis]) * share - raster.first[axis]) / raster.cell_m;
                if !(0.0..raster.counts[axis] as f64).contains(&place) {
                    continue;
                }
                let cell = if axis == 0 {
                    line * raster.counts[0] + place as usize
                } else {
                    place as usize * raster.counts[0] + line
                };
                let link = &mut self.links[cell][axis];
                let clear = [place.fract(), 1.0 - place.fract()].map(|part| (255.0 * part).round() as u8);
                if kind == Line::Sill {
                    link.is_sill = true;
                    continue;
                }
                link.clear = if link.is_wall || link.is_lintel {
                    [0, 1].map(|end| link.clear[end].min(clear[end]))
                } else {
                    clear
                };
                *(if kind == Line::Wall { &mut link.is_wall } else { &mut link.is_lintel }) = true;
            }
        }
    }

    pub fn is_covered(&self, cell: usize) -> bool {
        f64::from(self.roof[cell]) > self.z + HEAD_M
    }
}
