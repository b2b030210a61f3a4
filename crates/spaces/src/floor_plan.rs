//! A building in plan at one level: its floors, what covers them, and its walls and lintels.

use mesh::Model;
use rayon::prelude::*;
use scene::{Point, Vector};
use visibility::Ray;

use crate::doorways;
use crate::floors::{self, DIP_M, Ground, Surface};
use crate::heights::{HEAD_M, SAME_LEVEL_M};
use crate::raster::Raster;
use crate::section::{Segment, section};

/// The highest door head.
const HIGHEST_LINTEL_M: f64 = 2.75;
/// Below every window sill.
const KNEE_M: f64 = 0.3;
/// Walls are drawn this much longer, to close the cracks between them.
const OVERRUN_M: f64 = 0.01;

#[derive(Clone, Copy, PartialEq)]
enum Line {
    Wall,
    Lintel,
    Sill,
}

/// What lies between the centres of two neighbouring cells.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Link {
    pub is_wall: bool,
    pub is_lintel: bool,
    /// Something stands there at knee height.
    pub is_sill: bool,
    /// How far the wall or lintel is from each of the two centres, in 255ths of a cell.
    pub clear: [u8; 2],
}

/// A building, and the parts of its plan that are the same at every level.
pub(crate) struct FloorPlan<'a> {
    model: &'a Model,
    raster: Raster,
    /// Those over the raster.
    facets: Vec<Surface>,
    /// The highest surface over each cell.
    roof: Vec<f32>,
}

pub(crate) struct Level<'a> {
    pub raster: Raster,
    pub z: f64,
    pub roof: &'a [f32],
    pub ground: Vec<Ground>,
    /// For each cell, the links to the next cell along each axis.
    pub links: Vec<[Link; 2]>,
    pub walls: Vec<Segment>,
}

/// Whether a facet is level enough and large enough to stand on, and one could do so somewhere.
fn has_headroom(model: &Model, facet: usize) -> bool {
    model.face_of(facet).normal.z.abs() > 0.9 && model.face_of(facet).area_m2 >= 0.08 && {
        let outline = model.outline(facet);
        let points = outline.0.iter().flat_map(|corner| [0.0, 0.4, 0.8].map(|out| outline.middle().lerp(corner, out)));
        let rays: Vec<Ray> = points.map(|point| Ray::new(point + Vector::z() * 0.002, Vector::z(), HEAD_M)).collect();
        model.tracer.cast(&rays).iter().any(Option::is_none)
    }
}

impl<'a> FloorPlan<'a> {
    /// From the facets over the raster.
    pub fn new(model: &'a Model, facets: &[u32], raster: Raster) -> Self {
        let surface = |facet: usize| {
            let corners = model.facets[facet].points(&model.vertices);
            let span_z = corners.iter().fold([f64::MAX, f64::MIN], |[low, high], p| [low.min(p.z), high.max(p.z)]);
            Surface { facet, span_z, has_headroom: has_headroom(model, facet) }
        };
        let facets: Vec<_> = facets.par_iter().map(|&facet| surface(facet as usize)).collect();
        let mut roof = vec![f32::MIN; raster.len()];
        for &Surface { facet, .. } in facets.iter().filter(|own| model.face_of(own.facet).normal.z.abs() > 0.1) {
            raster.fill(&model.outline(facet), |cells, z, step| {
                roof[cells].iter_mut().zip(0_u32..).for_each(|(roof, k)| *roof = roof.max(z + step * k as f32));
            });
        }
        Self { model, raster, facets, roof }
    }

    /// The heights of the floors that have headroom somewhere, from the lowest up.
    pub fn levels(&self) -> Vec<f64> {
        let standing = self.facets.iter().filter(|own| own.has_headroom);
        let mut floors: Vec<(f64, f64)> = standing.map(|own| (own.span_z[0], self.model.area_m2(own.facet))).collect();
        floors.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut levels: Vec<(f64, f64)> = Vec::new();
        for (z, area_m2) in floors {
            match levels.iter_mut().find(|level| (level.0 - z).abs() < SAME_LEVEL_M) {
                Some(level) => level.1 += area_m2,
                None => levels.push((z, area_m2)),
            }
        }
        // Rolling terrain offers a level at every height; the largest are the ones that can be floors.
        levels.retain(|level| level.1 >= 1.2 && self.facets.iter().any(|own| own.span_z[1] > level.0 + HEAD_M));
        levels.truncate(400);
        levels.sort_by(|a, b| a.0.total_cmp(&b.0));
        levels.into_iter().map(|level| level.0).collect()
    }

    pub fn at(&self, z: f64) -> Level<'_> {
        let model = self.model;
        let raster = self.raster;
        let head = z + HEAD_M;
        let within =
            |low: f64, high: f64| self.facets.iter().filter(move |own| own.span_z[0] <= high && own.span_z[1] >= low);
        let is_ground = |own: &&Surface| model.face_of(own.facet).normal.z.abs() > 0.5;
        let ground = floors::ground(model, &raster, z, within(z - DIP_M, head).filter(is_ground).collect());

        let mut walls = section(model, within(head, head).map(|own| own.facet), head);
        walls.retain(|wall| !wall.hangs_over(model, z) && !wall.is_screen(model, z));
        let mut level = Level {
            raster,
            z,
            roof: &self.roof,
            ground,
            links: vec![Default::default(); raster.len()],
            walls: Vec::new(),
        };
        walls.iter().for_each(|wall| level.draw(wall.ends, Line::Wall));
        let sills = section(model, within(z + KNEE_M, z + KNEE_M).map(|own| own.facet), z + KNEE_M);
        sills.iter().for_each(|sill| level.draw(sill.ends, Line::Sill));
        doorways::find(model, &walls).into_iter().for_each(|doorway| level.draw(doorway, Line::Lintel));
        let hangs = |own: &&Surface| own.span_z[0] > head && model.face_of(own.facet).normal.z.abs() < 0.1;
        for &Surface { facet, .. } in within(head, z + HIGHEST_LINTEL_M).filter(hangs) {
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
