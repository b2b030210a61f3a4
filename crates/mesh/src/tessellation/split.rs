//! Refines the display mesh by cutting edges, in every triangle that has them, so that no crack opens.

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::triangles::{HIDDEN, Tessellation, Triangle, Vertex, edge};

/// Two vertices, and a share of the way from the first to the second.
type Between = ([u32; 2], f32);

/// Where edges are to be cut, by the positions at their ends.
struct Cuts {
    shares: FxHashMap<[u32; 2], f32>,
    /// For each position. It spares most edges the hashing.
    is_end: Vec<bool>,
}

impl Cuts {
    fn add(&mut self, [a, b]: [u32; 2], share: f32) {
        self.shares.insert(edge(a, b), if a < b { share } else { 1.0 - share });
        [self.is_end[a as usize], self.is_end[b as usize]] = [true; 2];
    }

    fn on(&self, ends: &[u32; 2]) -> Option<f32> {
        ends.iter().all(|&end| self.is_end.get(end as usize) == Some(&true)).then(|| self.shares.get(ends).copied())?
    }
}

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

    /// The vertex that would lie at a share of the way from one to another, but for its position.
    pub fn between(&self, ends: [u32; 2], share: f32) -> Vertex {
        let [a, b] = ends.map(|end| self.vertices[end as usize]);
        Vertex {
            normal: a.normal.lerp(&b.normal, share).try_normalize(0.0).unwrap_or(a.normal),
            receiver: a.receiver.lerp(&b.receiver, share),
            ..a
        }
    }

    /// Halves the edges between these pairs of vertices, and others as good shapes need.
    pub fn halve(&mut self, edges: &[[u32; 2]]) -> Vec<Between> {
        let mut cuts = self.cuts(edges.iter().map(|&ends| (ends, 0.5)));
        // Halving the longest edge first keeps triangles from growing thin.
        for _ in 0..3 {
            let longest_whole = |triangle: &Triangle| {
                let edges =
                    Some(edges_of(triangle)).filter(|edges| edges.iter().any(|edge| cuts.on(edge).is_some()))?;
                let longest = edges.into_iter().max_by(|a, b| self.span_m(*a).total_cmp(&self.span_m(*b)));
                longest.filter(|longest| cuts.on(longest).is_none())
            };
            let more: Vec<[u32; 2]> = self.triangles.par_iter().filter_map(longest_whole).collect();
            more.into_iter().for_each(|ends| cuts.add(ends, 0.5));
        }
        self.split(&cuts)
    }

    /// Cuts these edges where they say, and no others.
    pub fn cut(&mut self, edges: &[Between]) -> Vec<Between> {
        self.split(&self.cuts(edges.iter().copied()))
    }

    fn cuts(&self, edges: impl Iterator<Item = Between>) -> Cuts {
        let mut cuts = Cuts { shares: FxHashMap::default(), is_end: vec![false; self.positions.len()] };
        edges.for_each(|(ends, share)| cuts.add(ends.map(|end| self.vertices[end as usize].position), share));
        cuts
    }

    /// Returns where each new vertex lies.
    fn split(&mut self, cuts: &Cuts) -> Vec<Between> {
        let is_cut = |triangle: &mut Triangle| edges_of(triangle).iter().any(|edge| cuts.on(edge).is_some());
        let mut waiting: Vec<Triangle> = self.triangles.extract_if(.., is_cut).collect();
        waiting.reverse();
        let mut middles = FxHashMap::with_capacity_and_hasher(cuts.shares.len(), FxBuildHasher);
        let mut vertices = FxHashMap::with_capacity_and_hasher(2 * cuts.shares.len(), FxBuildHasher);
        let mut parents = Vec::new();
        while let Some(triangle) = waiting.pop() {
            let edges = edges_of(&triangle);
            let Some((k, share)) = (0..3)
                .filter_map(|k| Some((k, cuts.on(&edges[k])?)))
                .max_by(|a, b| self.span_m(edges[a.0]).total_cmp(&self.span_m(edges[b.0])))
            else {
                self.triangles.push(triangle);
                continue;
            };
            let position = *middles.entry(edges[k]).or_insert_with(|| {
                let [from, to] = edges[k].map(|end| self.positions[end as usize]);
                self.positions.push(from.lerp(&to, share));
                self.positions.len() as u32 - 1
            });
            let mut halves = [triangle; 2];
            halves[0].corners[k] = position;
            halves[1].corners[(k + 1) % 3] = position;
            let order = if triangle.corners[k] == edges[k][0] { [k, (k + 1) % 3] } else { [(k + 1) % 3, k] };
            for side in (0..2).filter(|&side| triangle.sides[side] != HIDDEN) {
                let ends = order.map(|corner| triangle.sides[side][corner]);
                let vertex = *vertices.entry(ends).or_insert_with(|| {
                    self.vertices.push(Vertex { position, ..self.between(ends, share) });
                    parents.push((ends, share));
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
