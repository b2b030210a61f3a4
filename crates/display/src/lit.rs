//! The display mesh with light at its vertices.
//!
//! Skylight and reflected light vary gently, so they are gathered from the patches at coarse vertices and
//! interpolated. The sun and the lamps are tested at every vertex, and the mesh is refined along their shadows.

use mesh::Model;
use mesh::tessellation::{HIDDEN, Tessellation, Vertex};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scene::{Lighting, Receiver, Rgb, Role, Scene};
use spaces::Room;
use visibility::Bounds;

/// The coarse mesh aims at this many vertices for the rooms, within these lengths of edge.
const COARSE_VERTICES: f64 = 16_000.0;
const EDGE_M: [f64; 2] = [0.18, 0.55];
/// Outdoors, edges grow by this share of their distance from the rooms.
const EDGE_GROWTH: f64 = 0.25;
/// Those of context are this many times as long, and are never halved.
const CONTEXT_EDGES: f64 = 8.0;
/// Vertices of one island that face the same way within this share of an edge share one gather.
const SHARING: f32 = 0.25;
/// Edges are halved where the gathered light at their ends differs by more than this share...
const GATHERED_STEP: f32 = 0.27;
/// ...and where the direct light in their middle is this far off the straight line.
const DIRECT_BEND: f32 = 0.04;
/// No shadow is so deep that a vertex in the open gets less than this share of its neighbour's gathered light.
const BURIED_SHARE: f32 = 0.01;
const MOST_VERTICES: usize = 3_000_000;

pub struct LitMesh {
    pub mesh: Tessellation,
    /// For each vertex: skylight and reflected light, the sun, and electric light that comes straight.
    pub gathered: Vec<Rgb>,
    pub sun: Vec<Rgb>,
    pub electric: Vec<Rgb>,
    edge_m: f32,
    /// For each island.
    is_context: Vec<bool>,
}

fn receiver(vertex: &Vertex) -> Receiver {
    Receiver { position: vertex.receiver, normal: vertex.normal }
}

impl LitMesh {
    /// The coarse mesh, without light, and without the insides of things.
    pub fn unlit(model: &Model, scene: &Scene, rooms: &[Room]) -> Self {
        let focus = crate::placement::focus(model, rooms);
        let size = focus.size().cast::<f64>();
        let floor_m2 = if rooms.is_empty() { size.xy().product() } else { rooms.iter().map(|room| room.area_m2).sum() };
        let edge_m = (4.0 * floor_m2 / COARSE_VERTICES)
            .sqrt()
            .clamp(EDGE_M[0], EDGE_M[1])
            .min(size.max() / 30.0)
            .max(size.max() / 2000.0);
        let is_context = |facet: u32| scene.surface_of(model.facets[facet as usize].polygon).role == Role::Context;
        let edge_at = |facet: u32, point: &scene::Point| {
            let outside_m = (point - point.sup(&focus.low.cast()).inf(&focus.high.cast())).norm();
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
        let is_context = ends
            .iter()
            .map(|ends| ends.is_some_and(|ends| ends.iter().all(|side| is_context(mesh.triangles[side / 2].facet))))
            .collect();
        let is_buried = |&side: &usize| {
            let triangle = &mesh.triangles[side / 2];
            let middle = triangle.sides[side % 2]
                .map(|vertex| mesh.vertices[vertex as usize].receiver.coords)
                .iter()
                .sum::<nalgebra::Vector3<f32>>()
                / 3.0;
            let point = middle.cast().into();
            (side % 2 == 1 || model.is_part_of_solid(triangle.facet as usize))
                && model.is_buried(&point)
                && !is_in_room(rooms, &mesh.vertices[triangle.sides[side % 2][0] as usize])
        };
        mesh.keep_islands(
            &ends.par_iter().map(|ends| ends.is_some_and(|ends| !ends.iter().all(is_buried))).collect::<Vec<_>>(),
        );
        let dark = vec![Rgb::BLACK; mesh.vertices.len()];
        Self { mesh, is_context, gathered: dark.clone(), sun: dark.clone(), electric: dark, edge_m: edge_m as f32 }
    }

    pub fn lux(&self, vertex: usize) -> Rgb {
        self.gathered[vertex] + self.sun[vertex] + self.electric[vertex]
    }

    /// Finds skylight and reflected light with `gather`, which is called twice: for the coarse vertices, and for
    /// those that are added where that light changes quickly.
    pub fn gather<E>(
        &mut self,
        rooms: &[Room],
        mut gather: impl FnMut(&[Receiver]) -> Result<Vec<Rgb>, E>,
    ) -> Result<(), E> {
        let mut sharers = FxHashMap::default();
        let mut receivers = Vec::new();
        let cell_m = SHARING * self.edge_m;
        let mut receiver_of = |vertex: &Vertex| {
            let key = (
                vertex.island,
                vertex.receiver.map(|c| (c / cell_m).floor() as i32),
                vertex.normal.map(|c| (2.2 * c).round() as i8),
            );
            *sharers.entry(key).or_insert_with(|| {
                receivers.push(receiver(vertex));
                receivers.len() - 1
            })
        };
        let places: Vec<usize> = self.mesh.vertices.iter().map(&mut receiver_of).collect();
        let lux = gather(&receivers)?;
        self.gathered = places.iter().map(|&place| lux[place]).collect();
        self.smooth();

        let is_steep = |ends: [u32; 2]| {
            let [a, b] = ends.map(|end| self.gathered[end as usize].luminance());
            (a - b).abs() > GATHERED_STEP * a.max(b) && self.may_halve(ends, 0.6 * self.edge_m)
        };
        let steep: Vec<[u32; 2]> = self.mesh.edges(is_steep);
        let first = self.mesh.vertices.len();
        if !self.mesh.halve(steep.into_iter()).is_empty() {
            self.gathered.extend(gather(&self.mesh.vertices[first..].iter().map(receiver).collect::<Vec<_>>())?);
        }
        self.smooth();
        self.drop_dark_islands(rooms);
        Ok(())
    }

    /// Drops the islands that no light reaches, except in rooms, which stay to be seen as dark.
    fn drop_dark_islands(&mut self, rooms: &[Room]) {
        if self.gathered.iter().all(|lux| lux.is_black()) {
            return;
        }
        let mut wanted = vec![false; self.mesh.island_count];
        for (vertex, lux) in self.mesh.vertices.iter().zip(&self.gathered) {
            wanted[vertex.island as usize] =
                wanted[vertex.island as usize] || !lux.is_black() || is_in_room(rooms, vertex);
        }
        self.gathered = self.mesh.keep_islands(&wanted).into_iter().map(|vertex| self.gathered[vertex]).collect();
    }

    /// Gives the vertices that lie inside something, such as the foot of a leg in the floor, their neighbours' light.
    fn fill_buried(&mut self, edges: &[[u32; 2]]) {
        for _ in 0..3 {
            let mut sums: FxHashMap<usize, (Rgb, f32)> = FxHashMap::default();
            for [own, other] in
                edges.iter().flat_map(|&[a, b]| [[a, b], [b, a]]).map(|ends| ends.map(|end| end as usize))
            {
                if self.gathered[own].luminance() < BURIED_SHARE * self.gathered[other].luminance() {
                    let sum = sums.entry(own).or_default();
                    *sum = (sum.0 + self.gathered[other], sum.1 + 1.0);
                }
            }
            sums.into_iter().for_each(|(vertex, (sum, count))| self.gathered[vertex] = sum * count.recip());
        }
    }

    /// Evens out the gathers' noise. Neighbours count for less the more they differ, unless they are so near that
    /// they may have shared a gather.
    fn smooth(&mut self) {
        let edges = self.mesh.edges(|_| true);
        self.fill_buried(&edges);
        let mut sums: Vec<(Rgb, f32)> = self.gathered.iter().map(|&lux| (lux, 1.0)).collect();
        for ends in edges {
            let [a, b] = ends.map(|end| self.gathered[end as usize]);
            let step = (a.luminance() - b.luminance()) / (a.luminance() + b.luminance()).max(f32::MIN_POSITIVE);
            let is_near = self.mesh.length_m(ends) < 2.0 * SHARING * self.edge_m;
            let weight = 0.6 / (1.0 + (step / if is_near { 0.3 } else { 0.05 }).powi(4));
            for (end, other) in ends.into_iter().zip([b, a]) {
                sums[end as usize] = (sums[end as usize].0 + other * weight, sums[end as usize].1 + weight);
            }
        }
        self.gathered = sums.into_iter().map(|(sum, weight)| sum * weight.recip()).collect();
    }

    /// Tests the sun and the lamps at every vertex, and refines the mesh along the edges of their light.
    pub fn add_direct_light(&mut self, lighting: &dyn Lighting) {
        let direct = |vertices: &[Vertex], is_soft: bool| -> Vec<(Rgb, Rgb)> {
            let chunk = |vertices: &[Vertex]| {
                let receivers: Vec<Receiver> = vertices.iter().map(receiver).collect();
                lighting.sun(&receivers, is_soft).into_iter().zip(lighting.electric(&receivers))
            };
            vertices.par_chunks(256).flat_map_iter(chunk).collect()
        };
        (self.sun, self.electric) = direct(&self.mesh.vertices, true).into_iter().unzip();
        let mut first_new = 0;
        while self.mesh.vertices.len() < MOST_VERTICES
            && self.sun.iter().chain(&self.electric).any(|lux| !lux.is_black())
        {
            let edges =
                self.mesh.edges(|ends| ends[1] as usize >= first_new && self.may_halve(ends, self.shortest_m(ends)));
            let middles = direct(&edges.par_iter().map(|&ends| self.mesh.between(ends)).collect::<Vec<_>>(), false);
            let bends = |(ends, (sun, electric)): &([u32; 2], (Rgb, Rgb))| {
                let mean = |value: &dyn Fn(usize) -> Rgb| {
                    ends.iter().map(|&end| value(end as usize).luminance() / 2.0).sum::<f32>()
                };
                ((*sun + *electric).luminance() - mean(&|end| self.sun[end] + self.electric[end])).abs()
                    > DIRECT_BEND * mean(&|end| self.lux(end))
            };
            let bent: Vec<[u32; 2]> = edges.into_par_iter().zip(middles).filter(bends).map(|edge| edge.0).collect();
            if bent.is_empty() {
                break;
            }
            first_new = self.mesh.vertices.len();
            for [a, b] in self.mesh.halve(bent.into_iter()) {
                self.gathered.push((self.gathered[a as usize] + self.gathered[b as usize]) * 0.5);
            }
            for (sun, electric) in direct(&self.mesh.vertices[first_new..], true) {
                self.sun.push(sun);
                self.electric.push(electric);
            }
        }
    }

    fn may_halve(&self, ends: [u32; 2], shortest_m: f32) -> bool {
        self.mesh.length_m(ends) > shortest_m && !self.is_context[self.mesh.vertices[ends[0] as usize].island as usize]
    }

    /// Shadows are followed down to edges of this length, which grows away from the origin as the mesh does.
    fn shortest_m(&self, ends: [u32; 2]) -> f32 {
        (self.edge_m / 7.0).max(0.002 * self.mesh.vertices[ends[0] as usize].receiver.coords.norm())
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

    pub fn bounds(&self) -> Bounds {
        self.mesh.vertices.iter().fold(Bounds::EMPTY, |bounds, vertex| bounds.with(vertex.receiver))
    }
}

/// Whether a vertex looks into a room.
pub(crate) fn is_in_room(rooms: &[Room], vertex: &Vertex) -> bool {
    let ahead = (vertex.receiver + vertex.normal * 0.3).cast();
    rooms.iter().any(|room| room.contains(&ahead))
}
