//! The sun and the lamps at the vertices.

use mesh::tessellation::Vertex;
use rayon::prelude::*;
use scene::{Lighting, Receiver, Rgb};

use super::surface::{LitMesh, Place, receiver};

/// Edges are halved where the direct light in their middle is this far off the straight line.
const DIRECT_BEND: f32 = 0.04;
/// And down to a coarse edge over this.
const FINEST: f32 = 5.0;
const MOST_VERTICES: usize = 3_000_000;
/// The rim of a shadow is found within one part in two to this power of an edge.
const BISECTIONS: usize = 4;
/// The sun counts as equal at two points within this share of its step along their edge: half of one of the disc's rays.
const ALIKE: f32 = 0.03;

/// The sun and the electric light at each vertex.
pub(super) fn direct(lighting: &dyn Lighting, vertices: &[Vertex], is_soft: bool) -> Vec<(Rgb, Rgb)> {
    let chunk = |vertices: &[Vertex]| {
        let receivers: Vec<Receiver> = vertices.iter().map(receiver).collect();
        lighting.sun(&receivers, is_soft).into_iter().zip(lighting.electric(&receivers))
    };
    vertices.par_chunks(256).flat_map_iter(chunk).collect()
}

impl LitMesh {
    /// Tests the sun and the lamps at every vertex, refines the mesh along their shadows, and cuts it along the sun's.
    pub fn add_direct_light(&mut self, lighting: &dyn Lighting) {
        (self.sun, self.electric) = direct(lighting, &self.mesh.vertices, true).into_iter().unzip();
        let mut first_new = 0;
        while self.mesh.vertices.len() < MOST_VERTICES
            && self.sun.iter().chain(&self.electric).any(|lux| !lux.is_black())
        {
            let bent = self.bent_edges(lighting, first_new);
            if bent.is_empty() {
                break;
            }
            first_new = self.mesh.vertices.len();
            let parents = self.mesh.halve(&bent);
            self.light_new_vertices(lighting, parents);
        }
        if self.mesh.vertices.len() < MOST_VERTICES && self.sun.iter().any(|lux| !lux.is_black()) {
            for is_from_lit_end in [false, true] {
                let rims = self.rims(lighting, is_from_lit_end);
                let parents = self.mesh.cut(&rims);
                self.light_new_vertices(lighting, parents);
            }
        }
    }

    /// Among those with a vertex from `first` on.
    fn bent_edges(&self, lighting: &dyn Lighting, first: usize) -> Vec<[u32; 2]> {
        let may_halve = |ends: [u32; 2]| {
            let place = self.place_of(ends[0] as usize);
            // The shortest edge grows away from the origin, as the mesh does.
            let far_m = 0.002 * self.mesh.vertices[ends[0] as usize].receiver.coords.norm();
            let shortest_m = if place == Place::Outdoors { 2.0 } else { 1.0 } * (self.edge_m / FINEST).max(far_m);
            place != Place::Context && self.mesh.length_m(ends) > shortest_m
        };
        let edges = self.mesh.edges(|ends| ends[1] as usize >= first && may_halve(ends));
        let middles: Vec<Vertex> = edges.par_iter().map(|&ends| self.mesh.between(ends, 0.5)).collect();
        let bends = |(ends, (sun, electric)): &([u32; 2], (Rgb, Rgb))| {
            let mean = |value: &dyn Fn(usize) -> Rgb| {
                ends.iter().map(|&end| value(end as usize).luminance() / 2.0).sum::<f32>()
            };
            ((*sun + *electric).luminance() - mean(&|end| self.sun[end] + self.electric[end])).abs()
                > DIRECT_BEND * mean(&|end| self.lux(end))
        };
        edges.into_par_iter().zip(direct(lighting, &middles, false)).filter(bends).map(|edge| edge.0).collect()
    }

    /// The edges that lead from sun into shade, each with the share of its length that is lit as its first end is.
    fn rims(&self, lighting: &dyn Lighting, is_from_lit_end: bool) -> Vec<([u32; 2], f32)> {
        let sun = |vertex: u32| self.sun[vertex as usize].luminance();
        let crosses = |[a, b]: [u32; 2]| {
            let [low, high] = [a, b].map(|end| self.lux(end as usize).luminance());
            let [own, other] = [a, b].map(|end| self.mesh.vertices[end as usize].normal);
            (sun(a) - sun(b)).abs() > 0.3 * low.max(high)
                && own.dot(&other) > 0.999
                && self.place_of(a as usize) != Place::Context
                && self.mesh.length_m([a, b]) > self.edge_m / 16.0
        };
        let bisect = |edges: &[[u32; 2]]| {
            let turned = |&[a, b]: &[u32; 2]| (if (sun(a) > sun(b)) == is_from_lit_end { [a, b] } else { [b, a] }, 0.0);
            let mut rims: Vec<([u32; 2], f32)> = edges.iter().map(turned).collect();
            for step in (1..=BISECTIONS).map(|halvings| 0.5_f32.powi(halvings as i32)) {
                let ahead = rims.iter().map(|&(ends, share)| receiver(&self.mesh.between(ends, share + step)));
                let found = lighting.sun(&ahead.collect::<Vec<_>>(), true);
                for (([a, b], share), lux) in rims.iter_mut().zip(found) {
                    let is_alike = (lux.luminance() - sun(*a)).abs() < ALIKE * (sun(*b) - sun(*a)).abs();
                    *share += if is_alike { step } else { 0.0 };
                }
            }
            rims.into_iter().filter(|rim| rim.1 > 0.1)
        };
        self.mesh.edges(crosses).par_chunks(256).flat_map_iter(bisect).collect()
    }

    fn light_new_vertices(&mut self, lighting: &dyn Lighting, parents: Vec<([u32; 2], f32)>) {
        for ([a, b], share) in parents {
            self.gathered.push(self.gathered[a as usize] * (1.0 - share) + self.gathered[b as usize] * share);
        }
        for (sun, electric) in direct(lighting, &self.mesh.vertices[self.sun.len()..], true) {
            self.sun.push(sun);
            self.electric.push(electric);
        }
    }
}
