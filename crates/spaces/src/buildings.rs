//! Finds where the buildings stand, so that terrain and stray objects cost no raster.

use mesh::{Groups, Model, compact};
use nalgebra::{Point2, Rotation2};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scene::{Point, Role, Scene};
use visibility::{Bounds, Bvh};

use crate::raster::Raster;

/// Walls this near each other belong to one building.
const REACH_M: f32 = 0.5;
const LEAST_HEIGHT_M: f32 = 1.8;
/// Walls within the outline of a building are part of it, unless that outline is as wide as a site.
const SITE_M: f32 = 200.0;

/// The groups of walls of a model.
pub struct Buildings {
    /// The facets that may enclose a room.
    structure: Vec<usize>,
    pub(crate) rasters: Vec<Raster>,
}

impl Buildings {
    pub fn find(model: &Model, scene: &Scene) -> Self {
        let may_enclose = |&facet: &usize| {
            model.is_structure(facet)
                && !matches!(scene.surface_of(model.facets[facet].polygon).role, Role::Furniture | Role::Context)
        };
        let structure: Vec<usize> = (0..model.facets.len()).into_par_iter().filter(may_enclose).collect();
        Self { rasters: rasters(model, &structure), structure }
    }

    /// The numbers of those that hold one of some points, or else of all.
    pub fn holding(&self, points: Option<&[Point]>) -> Vec<usize> {
        let holds = |raster: &Raster, point: &Point| raster.cell_at(&raster.flatten(point)).is_some();
        let is_wanted = |&number: &usize| {
            points.is_none_or(|points| points.iter().any(|point| holds(&self.rasters[number], point)))
        };
        (0..self.rasters.len()).filter(is_wanted).collect()
    }

    /// For each of some buildings, the facets of the structure that lie over its raster.
    pub(crate) fn facets(&self, model: &Model, wanted: &[usize]) -> Groups {
        let rasters: Vec<&Raster> = wanted.iter().map(|&building| &self.rasters[building]).collect();
        let ends = |raster: &Raster| [raster.first, raster.centre(raster.len() - 1)];
        let column = |raster: &&Raster| {
            let [low, high] = ends(raster);
            let corners = [low, Point2::new(high.x, low.y), high, Point2::new(low.x, high.y)];
            Bounds::around(corners.map(|corner| raster.raise(&corner, 0.0))).padded(0.1)
        };
        let bvh = Bvh::new(&rasters.iter().map(column).collect::<Vec<_>>());
        let of_facet = |mut found: Vec<(u32, u32)>, &facet: &usize| {
            let corners = model.facets[facet].points(&model.vertices);
            bvh.near(&Bounds::around(corners.map(|corner| Point::new(corner.x, corner.y, 0.0))), |place| {
                let (flat, [low, high]) = (corners.map(|own| rasters[place].flatten(&own)), ends(rasters[place]));
                let overlaps = (0..2)
                    .all(|axis| flat.iter().any(|p| p[axis] > low[axis]) && flat.iter().any(|p| p[axis] < high[axis]));
                found.extend(overlaps.then_some((place as u32, facet as u32)));
            });
            found
        };
        let structure = if wanted.is_empty() { &[] } else { &self.structure[..] };
        let found: Vec<Vec<_>> = structure.par_iter().fold(Vec::new, of_facet).collect();
        Groups::new(wanted.len(), found.iter().flatten().copied())
    }
}

/// Whether some facets are only a mass on the ground: whatever roofs anything there is the top of a solid.
pub(crate) fn is_mass(model: &Model, facets: &[u32]) -> bool {
    let bounds = |&facet: &u32| model.facets[facet as usize].bounds(&model.vertices);
    let ground_z = facets.iter().map(|facet| bounds(facet).low.z).fold(f32::MAX, f32::min);
    facets.iter().all(|facet| {
        let is_outside = model.is_part_of_solid(*facet as usize) && model.face_of(*facet as usize).normal.z > -0.01;
        is_outside || bounds(facet).high.z < ground_z + LEAST_HEIGHT_M
    })
}

/// A raster over each group of walls, along the way most of them run, smallest first.
fn rasters(model: &Model, structure: &[usize]) -> Vec<Raster> {
    let is_wall = |&facet: &usize| {
        let face = model.face_of(facet);
        face.normal.z.abs() < 0.75 && face.extent_m.max(model.components[face.component as usize].size_m.z) >= 1.0
    };
    let walls: Vec<usize> = structure.iter().copied().filter(is_wall).collect();
    // The small facets of a shell count as one, by their component.
    let mut places = FxHashMap::default();
    let mut boxes = Vec::new();
    let mut box_of_wall = Vec::new();
    for &facet in &walls {
        let face = model.face_of(facet);
        let key = if face.is_large() { (true, model.facets[facet].face) } else { (false, face.component) };
        let place = *places.entry(key).or_insert(boxes.len());
        boxes.resize(places.len(), Bounds::EMPTY);
        boxes[place] = boxes[place].union(model.facets[facet].bounds(&model.vertices));
        box_of_wall.push(place);
    }
    let bvh = Bvh::new(&boxes);
    let mut sets = UnionFind::<u32>::new(boxes.len());
    for (place, bounds) in boxes.iter().enumerate() {
        bvh.near(&bounds.padded(REACH_M), |other| {
            if boxes[other].overlaps(&bounds.padded(REACH_M)) {
                sets.union(place as u32, other as u32);
            }
        });
    }
    let mut labels = sets.into_labeling();
    let groups = Groups::by_label(compact(&mut labels), box_of_wall.iter().map(|&place| labels[place]));
    let group = |group: usize| {
        let bounds =
            groups.of(group).iter().map(|&wall| boxes[box_of_wall[wall as usize]]).fold(Bounds::EMPTY, Bounds::union);
        (bounds, groups.of(group).iter().map(|&wall| walls[wall as usize]).collect::<Vec<_>>())
    };
    let mut candidates: Vec<_> =
        (0..groups.count()).map(group).filter(|(bounds, _)| bounds.size().z >= LEAST_HEIGHT_M).collect();
    candidates.sort_by(|a, b| b.0.size().xy().product().total_cmp(&a.0.size().xy().product()));

    let mut buildings: Vec<(Bounds, Vec<usize>)> = Vec::new();
    for (bounds, walls) in candidates {
        match buildings.iter_mut().find(|(other, _)| other.size().max() < SITE_M && other.overlaps(&bounds)) {
            Some(building) => building.1.extend(walls),
            None => buildings.push((bounds, walls)),
        }
    }
    buildings
        .iter()
        .rev()
        .filter(|(bounds, _)| bounds.size().xy().min() >= 1.0)
        .map(|(_, walls)| raster_over(model, walls))
        .collect()
}

fn raster_over(model: &Model, walls: &[usize]) -> Raster {
    const BINS: usize = 180;
    let quarter = std::f64::consts::FRAC_PI_2;
    // For each half degree: the area of wall, and the largest wall's area and angle.
    let mut bins = [(0.0, 0.0, 0.0); BINS];
    for &wall in walls {
        let area = model.facets[wall].area_vector(&model.vertices);
        let angle = (area.y.atan2(area.x) + quarter / 2.0).rem_euclid(quarter) - quarter / 2.0;
        let bin = &mut bins[((angle / quarter + 0.5) * BINS as f64).round() as usize % BINS];
        *bin = if area.norm() > bin.1 {
            (bin.0 + area.norm(), area.norm(), angle)
        } else {
            (bin.0 + area.norm(), bin.1, bin.2)
        };
    }
    let turn = Rotation2::new(bins.iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |bin| bin.2));
    let corners = walls
        .iter()
        .flat_map(|&wall| model.facets[wall].points(&model.vertices))
        .map(|corner| turn.inverse() * corner.xy());
    let far = Point2::new(f64::MAX, f64::MAX);
    let (low, high) = corners.fold((far, -far), |(low, high), corner| (low.inf(&corner), high.sup(&corner)));
    Raster::around(turn, low, high)
}
