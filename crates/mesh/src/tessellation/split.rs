//! Refines the display mesh by halving edges, in every triangle that has them, so that no crack opens.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::triangles::{HIDDEN, Tessellation, Triangle, Vertex, edge};

impl Tessellation {
    /// The wanted pairs of vertices that an edge joins, each once, with the lower number first.
    pub fn edges(&self, wanted: impl Fn([u32; 2]) -> bool + Sync) -> Vec<[u32; 2]> {
        let sides = self.triangles.par_iter().flat_map_iter(|triangle| triangle.sides).filter(|&side| side != HIDDEN);
        let mut edges: Vec<[u32; 2]> = sides
            .flat_map_iter(|[a, b, c]| [edge(a, b), edge(b, c), edge(c, a)])
            .filter(|&ends| wanted(ends))
            .collect();
        edges.par_sort_unstable();
        edges.dedup();
        edges
    }

    pub fn length_m(&self, ends: [u32; 2]) -> f32 {
        self.span_m(ends.map(|end| self.vertices[end as usize].position))
    }

    fn span_m(&self, [a, b]: [u32; 2]) -> f32 {
        (self.positions[a as usize] - self.positions[b as usize]).norm()
    }

    /// The vertex that would lie midway between two others, but for its position.
    pub fn between(&self, ends: [u32; 2]) -> Vertex {
        let [a, b] = ends.map(|end| self.vertices[end as usize]);
        Vertex {
            normal: (a.normal + b.normal).try_normalize(0.0).unwrap_or(a.normal),
            receiver: nalgebra::center(&a.receiver, &b.receiver),
            ..a
        }
    }

    /// Halves the edges between these pairs of vertices, and others as good shapes need.
    /// Returns the ends of the edge that each new vertex lies on.
    pub fn halve(&mut self, edges: impl Iterator<Item = [u32; 2]>) -> Vec<[u32; 2]> {
        let position = |vertex: u32| self.vertices[vertex as usize].position;
        let mut marked: FxHashSet<[u32; 2]> = edges.map(|[a, b]| edge(position(a), position(b))).collect();
        // Halving the longest edge first keeps triangles from growing thin.
        for _ in 0..3 {
            let longest_unmarked = |triangle: &Triangle| {
                let edges = edges_of(triangle);
                let longest = edges
                    .iter()
                    .any(|edge| marked.contains(edge))
                    .then(|| edges.into_iter().max_by(|a, b| self.span_m(*a).total_cmp(&self.span_m(*b))));
                longest.flatten().filter(|longest| !marked.contains(longest))
            };
            let more: Vec<[u32; 2]> = self.triangles.par_iter().filter_map(longest_unmarked).collect();
            marked.extend(more);
        }

        let (mut waiting, whole): (Vec<Triangle>, _) =
            self.triangles.par_iter().partition(|triangle| edges_of(triangle).iter().any(|edge| marked.contains(edge)));
        self.triangles = whole;
        let mut middles = FxHashMap::default();
        let mut vertices = FxHashMap::default();
        let mut parents = Vec::new();
        while let Some(triangle) = waiting.pop() {
            let edges = edges_of(&triangle);
            let Some(k) = (0..3)
                .filter(|&k| marked.contains(&edges[k]))
                .max_by(|&a, &b| self.span_m(edges[a]).total_cmp(&self.span_m(edges[b])))
            else {
                self.triangles.push(triangle);
                continue;
            };
            let position = *middles.entry(edges[k]).or_insert_with(|| {
                self.positions.push(nalgebra::center(
                    &self.positions[edges[k][0] as usize],
                    &self.positions[edges[k][1] as usize],
                ));
                self.positions.len() as u32 - 1
            });
            let mut halves = [triangle; 2];
            halves[0].corners[k] = position;
            halves[1].corners[(k + 1) % 3] = position;
            for side in (0..2).filter(|&side| triangle.sides[side] != HIDDEN) {
                let ends = edge(triangle.sides[side][k], triangle.sides[side][(k + 1) % 3]);
                let vertex = *vertices.entry(ends).or_insert_with(|| {
                    self.vertices.push(Vertex { position, ..self.between(ends) });
                    parents.push(ends);
                    self.vertices.len() as u32 - 1
                });
                halves[0].sides[side][k] = vertex;
                halves[1].sides[side][(k + 1) % 3] = vertex;
            }
            waiting.extend(halves);
        }
        parents
    }
}

fn edges_of(&Triangle { corners: [a, b, c], .. }: &Triangle) -> [[u32; 2]; 3] {
    [edge(a, b), edge(b, c), edge(c, a)]
}
