//! The lit mesh, and its coarse form.

use mesh::tessellation::{HIDDEN, Tessellation, Vertex};
use mesh::{Groups, Model};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scene::{Receiver, Rgb, Role, Scene};
use spaces::Room;
use visibility::{Bounds, Hit, Ray};

use super::indoors::Indoors;

/// The coarse mesh aims at this many vertices for the rooms, within these lengths of edge.
const COARSE_VERTICES: f64 = 16_000.0;
const EDGE_M: [f64; 2] = [0.18, 0.55];
/// Outdoors, edges grow by this share of their distance from the rooms.
const EDGE_GROWTH: f64 = 0.25;
/// Those of context are this many times as long, and are never halved.
const CONTEXT_EDGES: f64 = 8.0;
/// Beyond this distance from the rooms, an error counts by its inverse square.
const FAR_M: f32 = 20.0;
/// An error is relative to at least this share of the median illuminance.
pub(super) const FLOOR: f32 = 0.2;

/// Where an island is, from those that matter most.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Place {
    Room,
    /// In a model without rooms.
    Open,
    Outdoors,
    Context,
}

impl Place {
    /// How much an error counts there.
    pub fn weight(self) -> f32 {
        [1.0, 1.0, 0.1, 0.01][self as usize]
    }
}

pub struct LitMesh {
    pub mesh: Tessellation,
    /// For each vertex: skylight and reflected light, the sun, and electric light that comes straight.
    pub gathered: Vec<Rgb>,
    pub sun: Vec<Rgb>,
    pub electric: Vec<Rgb>,
    pub(super) edge_m: f32,
    pub(super) fineness: f32,
    focus: Bounds,
    /// For each island.
    pub(super) places: Vec<Place>,
}

fn distance_m(bounds: &Bounds, point: &nalgebra::Point3<f32>) -> f32 {
    (point - point.sup(&bounds.low).inf(&bounds.high)).norm()
}

pub(super) fn receiver(vertex: &Vertex) -> Receiver {
    Receiver { position: vertex.receiver, normal: vertex.normal }
}

/// Whether a point on a vertex's surface has more room before it than the inside of a wall or a cupboard has.
pub(super) fn looks_far(model: &Model, point: scene::Point, vertex: &Vertex) -> bool {
    model.tracer.cast(&[Ray::new(point, vertex.normal.cast(), 0.7)])[0].is_none()
}

impl LitMesh {
    /// The coarse mesh, without light, and without the insides of things. Its vertices, and the errors that it is
    /// refined to, go by `fineness`, which is 1 for the standard quality.
    pub fn unlit(model: &Model, scene: &Scene, rooms: &[Room], fineness: f32) -> Self {
        let focus = crate::placement::focus(model, rooms);
        let size = focus.size().cast::<f64>();
        let floor_m2 = if rooms.is_empty() { size.xy().product() } else { rooms.iter().map(|room| room.area_m2).sum() };
        let edge_m = (4.0 * floor_m2 / COARSE_VERTICES)
            .sqrt()
            .clamp(EDGE_M[0], EDGE_M[1])
            .min(size.max() / 30.0)
            .max(size.max() / 2000.0)
            / f64::from(fineness).sqrt();
        let is_context = |facet: u32| scene.surface_of(model.facets[facet as usize].polygon).role == Role::Context;
        let edge_at = |facet: u32, point: &scene::Point| {
            let outside_m = f64::from(distance_m(&focus, &point.cast()));
            edge_m * if is_context(facet) { CONTEXT_EDGES } else { 1.0 }
                + EDGE_GROWTH * (outside_m - 2.0 * edge_m).max(0.0)
        };
        let mut mesh = Tessellation::new(model, scene, edge_at);

        // The back of an island is inside something if its first and last triangles are.
        let mut ends: Vec<Option<[usize; 2]>> = vec![None; mesh.island_count];
        for (number, side) in
            mesh.triangles.iter().flat_map(|triangle| triangle.sides).enumerate().filter(|(_, side)| *side != HIDDEN)
        {
            ends[mesh.vertices[side[0] as usize].island as usize].get_or_insert([number; 2])[1] = number;
        }
        let indoors = Indoors::new(rooms);
        let elsewhere = if indoors.is_empty() { Place::Open } else { Place::Outdoors };
        let is_context = |ends: &[usize; 2]| ends.iter().all(|side| is_context(mesh.triangles[side / 2].facet));
        let place =
            |ends: &Option<[usize; 2]>| if ends.as_ref().is_some_and(is_context) { Place::Context } else { elsewhere };
        let mut places: Vec<Place> = ends.iter().map(place).collect();
        let is_buried = |&side: &usize| {
            let triangle = &mesh.triangles[side / 2];
            let middle = triangle.sides[side % 2]
                .map(|vertex| mesh.vertices[vertex as usize].receiver.coords)
                .iter()
                .sum::<nalgebra::Vector3<f32>>()
                / 3.0;
            let (point, first) = (middle.cast().into(), &mesh.vertices[triangle.sides[side % 2][0] as usize]);
            (side % 2 == 1 || model.is_part_of_solid(triangle.facet as usize))
                && model.is_buried(&point)
                && !(indoors.is_faced(&point.cast(), &first.normal) && looks_far(model, point, first))
        };
        mesh.keep_islands(
            &ends.par_iter().map(|ends| ends.is_some_and(|ends| !ends.iter().all(is_buried))).collect::<Vec<_>>(),
        );
        let by_island = Groups::by_label(mesh.island_count, mesh.vertices.iter().map(|vertex| vertex.island));
        places.par_iter_mut().enumerate().filter(|own| *own.1 == Place::Outdoors).for_each(|(island, place)| {
            let members = by_island.of(island);
            let sample = members.iter().step_by(members.len() / 16 + 1).map(|&vertex| &mesh.vertices[vertex as usize]);
            let ahead = |vertex: &Vertex| Ray { origin: vertex.receiver, direction: vertex.normal, far: 1.0 };
            let hits = model.tracer.cast(&sample.clone().map(ahead).collect::<Vec<_>>());
            let is_beside = |(vertex, hit): &(&Vertex, &Option<Hit>)| {
                indoors.is_beside(&vertex.receiver, &vertex.normal, hit.map_or(1.0, |hit| hit.distance))
            };
            // The ground also comes up to the rooms, but with little of its extent.
            if 3 * sample.zip(&hits).filter(is_beside).count() >= hits.len() {
                *place = Place::Room;
            }
        });
        Self {
            mesh,
            places,
            gathered: Vec::new(),
            sun: Vec::new(),
            electric: Vec::new(),
            edge_m: edge_m as f32,
            fineness,
            focus,
        }
    }

    pub fn lux(&self, vertex: usize) -> Rgb {
        self.gathered[vertex] + self.sun[vertex] + self.electric[vertex]
    }

    pub(super) fn place_of(&self, vertex: usize) -> Place {
        self.places[self.mesh.vertices[vertex].island as usize]
    }

    /// From the part of the model that is worth looking at.
    pub(super) fn outside_m(&self, vertex: usize) -> f32 {
        distance_m(&self.focus, &self.mesh.vertices[vertex].receiver)
    }

    pub(crate) fn is_in_room(&self, vertex: usize) -> bool {
        self.place_of(vertex) == Place::Room
    }

    pub(super) fn area_m2(&self, face: [u32; 3]) -> f32 {
        let [a, b, c] = face.map(|vertex| self.mesh.positions[self.mesh.vertices[vertex as usize].position as usize]);
        (b - a).cross(&(c - a)).norm() / 2.0
    }

    /// How much an error counts at each vertex: by its place, its distance, and its area up to that of the coarse mesh's.
    pub(super) fn weights(&self) -> Vec<f32> {
        let mut areas_m2 = vec![1e-9; self.mesh.vertices.len()];
        for face in self.mesh.faces() {
            let third_m2 = self.area_m2(face) / 3.0;
            face.iter().for_each(|&vertex| areas_m2[vertex as usize] += third_m2);
        }
        let weight = |(vertex, area_m2): (usize, f32)| {
            (area_m2 / self.edge_m.powi(2)).min(1.0)
                * self.place_of(vertex).weight()
                * (FAR_M / self.outside_m(vertex)).min(1.0).powi(2)
        };
        areas_m2.into_iter().enumerate().map(weight).collect()
    }

    /// For each vertex on a diffusing sheet, the illuminance on the sheet's other side.
    pub fn behind(&self, model: &Model) -> FxHashMap<u32, Rgb> {
        let is_sheet = |facet: u32| model.material_on(2 * facet as usize).bsdf.transmitted_share() > 0.0;
        let sheets =
            self.mesh.triangles.iter().filter(|triangle| is_sheet(triangle.facet) && !triangle.sides.contains(&HIDDEN));
        let pairs = sheets.flat_map(|triangle| triangle.sides[0].into_iter().zip(triangle.sides[1]));
        pairs.flat_map(|(front, back)| [(front, self.lux(back as usize)), (back, self.lux(front as usize))]).collect()
    }

    /// The light that each vertex reflects and passes on, as luminance.
    pub fn scattered(&self, model: &Model) -> Vec<Rgb> {
        let behind = self.behind(model);
        let of_vertex = |(number, vertex): (usize, &Vertex)| {
            let from_behind = behind.get(&(number as u32)).copied().unwrap_or_default();
            model.materials[vertex.material as usize].bsdf.diffuse_luminance(self.lux(number), from_behind)
        };
        self.mesh.vertices.par_iter().enumerate().map(of_vertex).collect()
    }
}
