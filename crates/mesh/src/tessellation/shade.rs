//! Decides which corners share a vertex: those with no crease, wall or change of material between them.

use nalgebra::{Point3, Vector3};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use scene::Scene;
use visibility::Ray;

use super::triangles::{HIDDEN, Tessellation, Triangle, Vertex, edge};
use crate::groups::compact;
use crate::model::Model;

/// The cosines of the sharpest bends that are smooth: for faces marked flat, for files without smoothing groups,
/// and within a smoothing group.
const SMOOTH_COSINES: [f32; 3] = [0.9986, 0.82, 0.45];
/// A receiver stands this far in from a vertex on the edge of its island...
const INSET_M: f32 = 0.025;
/// ...and this far off the surface.
const LIFT_M: f32 = 0.0004;

impl Tessellation {
    /// Sides are numbered `2 triangle + side`, and their corners `3 side + corner`.
    pub(super) fn find_vertices(&mut self, model: &Model, scene: &Scene) {
        let joins = self.joins(model, scene);
        let mut corners = UnionFind::<u32>::new(6 * self.triangles.len());
        let mut islands = UnionFind::<u32>::new(2 * self.triangles.len());
        for (ends, sides) in joins {
            islands.union(sides[0], sides[1]);
            for end in ends {
                let corner = |side: u32| {
                    3 * side
                        + self.triangles[side as usize / 2].corners.iter().position(|&at| at == end).unwrap_or(0) as u32
                };
                corners.union(corner(sides[0]), corner(sides[1]));
            }
        }
        let mut corners = corners.into_labeling();
        let mut islands = islands.into_labeling();
        self.island_count = compact(&mut islands);
        let unset =
            Vertex { position: 0, normal: Vector3::zeros(), receiver: Point3::origin(), material: 0, island: u32::MAX };
        self.vertices = vec![unset; compact(&mut corners)];

        // The sum of the angles at each vertex, and the step toward the middle of its widest triangle.
        let mut fans = vec![(0.0, 0.0, Vector3::zeros()); self.vertices.len()];
        for side in 0..2 * self.triangles.len() {
            let triangle = self.triangles[side / 2];
            let points = self.points(&triangle);
            let normal = normal_on(model, triangle.facet, side);
            for k in (0..3).filter(|_| triangle.sides[side % 2] != HIDDEN) {
                let number = corners[3 * side + k];
                let [ahead, behind] = [1, 2].map(|step| points[(k + step) % 3] - points[k]);
                let angle = ahead.angle(&behind);
                let area = ahead.cross(&behind).norm();
                let vertex = &mut self.vertices[number as usize];
                let fan = &mut fans[number as usize];
                let material = model.facets[triangle.facet as usize].materials[side % 2];
                *vertex = Vertex {
                    position: triangle.corners[k],
                    normal: vertex.normal + normal * (angle + 1e-3),
                    material,
                    island: islands[side],
                    ..*vertex
                };
                let inward =
                    (ahead * behind.norm() + behind * ahead.norm()) / (4.0 * ahead.norm().max(behind.norm()).max(1e-9));
                *fan = if area * angle.sin() > fan.1 {
                    (fan.0 + angle, area * angle.sin(), inward)
                } else {
                    (fan.0 + angle, fan.1, fan.2)
                };
                self.triangles[side / 2].sides[side % 2][k] = number;
            }
        }
        self.vertices.par_iter_mut().zip(fans).for_each(|(vertex, (angle, _, inward))| {
            vertex.normal = vertex.normal.try_normalize(0.0).unwrap_or(Vector3::z());
            let position = self.positions[vertex.position as usize];
            let inset = if angle < 5.5 { inward.cap_magnitude(INSET_M) } else { Vector3::zeros() };
            let inset = if inset.dot(&vertex.normal).abs() > 1e-5 { inset / 4.0 } else { inset };
            // On a curve, the inset leads below the neighbouring facet's plane, and so would a point between two receivers.
            let lift_m = LIFT_M + 4e-6 * position.coords.amax() + 2.0 * inset.dot(&vertex.normal).abs();
            vertex.receiver = position + inset + vertex.normal * lift_m;
        });
        self.vertices
            .iter_mut()
            .filter(|vertex| vertex.island == u32::MAX)
            .for_each(|vertex| vertex.island = self.island_count as u32);
        let shown: Vec<bool> = (0..=self.island_count).map(|island| island < self.island_count).collect();
        self.keep_islands(&shown);
    }

    /// The pairs of sides that run smoothly into each other, with the ends of the edge between them.
    fn joins(&self, model: &Model, scene: &Scene) -> Vec<([u32; 2], [u32; 2])> {
        let of_triangle = |number: usize| {
            let corners = self.triangles[number].corners;
            [0, 1, 2].map(|k| (edge(corners[k], corners[(k + 1) % 3]), number as u32, k as u8))
        };
        let mut edges: Vec<_> = (0..self.triangles.len()).into_par_iter().flat_map_iter(of_triangle).collect();
        edges.par_sort_unstable();
        let smoothing = |facet: u32| {
            scene.surfaces[scene.polygons.surfaces[model.facets[facet as usize].polygon as usize] as usize].smoothing
        };

        let across = |ends: [u32; 2], pair: [(u32, u8); 2], first_side: usize| {
            let [a, b] = pair.map(|(triangle, _)| &self.triangles[triangle as usize]);
            let same_way = a.corners[usize::from(pair[0].1)] == b.corners[usize::from(pair[1].1)];
            let sides = [first_side, first_side ^ usize::from(same_way)];
            let normals = [normal_on(model, a.facet, sides[0]), normal_on(model, b.facet, sides[1])];
            let least_cosine = match (smoothing(a.facet), smoothing(b.facet)) {
                (None, _) | (_, None) => SMOOTH_COSINES[1],
                (Some(own), Some(other)) => SMOOTH_COSINES[if own == other && own != 0 { 2 } else { 0 }],
            };
            let material = |facet: u32, side: usize| model.facets[facet as usize].materials[side];
            let is_smooth = a.sides[sides[0]] != HIDDEN
                && material(a.facet, sides[0]) == material(b.facet, sides[1])
                && normals[0].dot(&normals[1]) > least_cosine;
            is_smooth.then(|| {
                // A short ray over the edge finds any wall that stands on it.
                let [from, to] = ends.map(|end| self.positions[end as usize]);
                let beside = |k: usize, triangle: &Triangle| {
                    let apex = self.positions[triangle.corners[usize::from(pair[k].1 + 2) % 3] as usize] - from;
                    let along = (to - from).normalize();
                    let outward = (apex - along * along.dot(&apex)).try_normalize(0.0).unwrap_or_default();
                    (from.lerp(&to, 0.5) + outward * 0.0015 + normals[k] * 0.001).cast()
                };
                let is_flat = model.face_of(a.facet as usize).is_large();
                (
                    ends,
                    [0, 1].map(|k| 2 * pair[k].0 + sides[k] as u32),
                    is_flat.then(|| Ray::between(beside(0, a), beside(1, b))),
                )
            })
        };
        let candidates = edges.par_chunk_by(|a, b| a.0 == b.0).flat_map_iter(|uses| {
            let uses = &uses[..uses.len().min(8)];
            let pairs = (0..uses.len()).flat_map(move |a| (0..a).map(move |b| [a, b].map(|k| (uses[k].1, uses[k].2))));
            pairs.flat_map(move |pair| [0, 1].map(|side| across(uses[0].0, pair, side))).flatten()
        });
        let candidates: Vec<_> = candidates.collect();
        let mut hits = model
            .tracer
            .cast_many(&candidates.iter().filter_map(|candidate| candidate.2).collect::<Vec<_>>())
            .into_iter();
        candidates
            .into_iter()
            .filter(|(.., ray)| ray.is_none() || hits.next().flatten().is_none())
            .map(|(ends, sides, _)| (ends, sides))
            .collect()
    }
}

fn normal_on(model: &Model, facet: u32, side: usize) -> Vector3<f32> {
    model.facets[facet as usize].area_vector(&model.vertices).normalize().cast()
        * if side.is_multiple_of(2) { 1.0 } else { -1.0 }
}
