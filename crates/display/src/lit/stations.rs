//! The places where light is gathered. Vertices that stand for little surface share one.

use mesh::Model;
use mesh::tessellation::Vertex;
use rayon::prelude::*;
use scene::Receiver;
use visibility::{Hit, Ray};

use super::surface::{LitMesh, receiver};

/// Lighter vertices and bunches are joined to others.
const LEAST_WEIGHT: f32 = 0.2;
/// The cells that bunch them: each one's size in coarse edges, and the steps of a normal's coordinates from 0 to 1.
const CELLS: [(f32, f32); 3] = [(0.15, 2.2), (0.3, 2.0), (0.6, 1.8)];
/// Larger cells in metres, each for the vertices that are so many times as far from the rooms.
const FAR_CELLS_M: [f32; 3] = [4.0, 16.0, 64.0];
const FAR: f32 = 6.0;
/// They must see their station from this share of a cell off the surface.
const EYE: f32 = 0.04;

#[derive(Clone, Copy, Debug)]
pub struct Station {
    pub receiver: Receiver,
    /// How much an error here counts: 1 for a vertex of the coarse mesh on a room's wall.
    pub weight: f32,
}

pub struct Stations {
    pub list: Vec<Station>,
    /// For each vertex: its station, and whether that stands on it.
    pub of_vertex: Vec<(u32, bool)>,
}

impl LitMesh {
    /// For the vertices from `first` on. Light ones are bunched in ever larger cells, until a bunch weighs enough.
    pub(super) fn stations(&self, model: &Model, first: usize) -> Stations {
        let vertices = &self.mesh.vertices[first..];
        let weights = &self.weights()[first..];
        // Later vertices were added to tell near places apart.
        let cells = if first == 0 { &CELLS[..] } else { &CELLS[..1] };
        let mut bunches: Vec<(u32, f32)> = (0..).zip(weights.iter().copied()).collect();
        let mut leaders: Vec<u32> = (0..vertices.len() as u32).collect();
        let clearances = clearances(model, vertices);
        let mut done = Vec::new();
        let near = cells.iter().map(|&(size, turns)| (size * self.edge_m, turns, 0.0));
        for (cell_m, turns, least_m) in near.chain(FAR_CELLS_M.map(|cell_m| (cell_m, CELLS[0].1, FAR * cell_m))) {
            done.extend(
                bunches.extract_if(.., |bunch| {
                    bunch.1 >= LEAST_WEIGHT || self.outside_m(first + bunch.0 as usize) < least_m
                }),
            );
            let key = |number: usize| {
                let vertex = &vertices[number];
                let [x, y, z] = vertex.receiver.coords.map(|c| (c / cell_m).floor() as i32 as u32).into();
                let [a, b, c] = vertex.normal.map(|c| (turns * c + 4.5) as u8).into();
                [z, y, x, u32::from_le_bytes([a, b, c, clearances[number]])]
                    .into_iter()
                    .fold(0, |key, part| key << 32 | u128::from(part))
            };
            let mut keyed: Vec<(u128, u32, f32)> =
                bunches.par_iter().map(|&(vertex, weight)| (key(vertex as usize), vertex, weight)).collect();
            keyed.par_sort_unstable_by_key(|own| (own.0, own.1));
            let cells: Vec<_> = keyed.chunk_by(|a, b| a.0 == b.0).collect();
            let joined: Vec<(u32, u32, f32)> =
                cells.par_chunks(256).flat_map_iter(|cells| join(model, vertices, cells, EYE * cell_m)).collect();
            let mut sums = vec![0.0; vertices.len()];
            for &(vertex, leader, weight) in &joined {
                leaders[vertex as usize] = leader;
                sums[leader as usize] += weight;
            }
            bunches = joined.iter().filter(|own| own.0 == own.1).map(|own| (own.0, sums[own.0 as usize])).collect();
        }
        done.extend(bunches);
        done.par_sort_unstable_by_key(|bunch| bunch.0);
        let mut numbers = vec![0; vertices.len()];
        done.iter().zip(0..).for_each(|(bunch, number)| numbers[bunch.0 as usize] = number);
        let of_vertex = |vertex: usize| {
            let mut leader = vertex;
            while leaders[leader] as usize != leader {
                leader = leaders[leader] as usize;
            }
            (numbers[leader], leader == vertex)
        };
        let station =
            |&(vertex, weight): &(u32, f32)| Station { receiver: receiver(&vertices[vertex as usize]), weight };
        Stations { list: done.iter().map(station).collect(), of_vertex: (0..vertices.len()).map(of_vertex).collect() }
    }
}

/// For each vertex, how many of some lengths it can look ahead. One in a crevice has other light than its neighbours.
fn clearances(model: &Model, vertices: &[Vertex]) -> Vec<u8> {
    const STEPS_M: [f32; 3] = [0.008, 0.03, 0.1];
    let ahead = |vertex: &Vertex| Ray { origin: vertex.receiver, direction: vertex.normal, far: STEPS_M[2] };
    let steps =
        |hit: Option<Hit>| STEPS_M.iter().filter(|&&step_m| hit.is_none_or(|hit| hit.distance > step_m)).count() as u8;
    model.tracer.cast_many(&vertices.par_iter().map(ahead).collect::<Vec<_>>()).into_iter().map(steps).collect()
}

/// Each member of some cells with its leader and its weight. The one nearest the middle leads those that it sees.
fn join(model: &Model, vertices: &[Vertex], cells: &[&[(u128, u32, f32)]], eye_m: f32) -> Vec<(u32, u32, f32)> {
    let eye = |vertex: u32| vertices[vertex as usize].receiver + vertices[vertex as usize].normal * eye_m;
    let mut joined = Vec::new();
    for cell in cells {
        let total: f32 = cell.iter().map(|own| own.2).sum();
        let middle: nalgebra::Vector3<f32> = cell.iter().map(|own| eye(own.1).coords * (own.2 / total)).sum();
        let leader =
            cell.iter().map(|own| own.1).min_by_key(|&own| (eye(own).coords - middle).norm_squared().to_bits());
        joined.extend(cell.iter().map(|own| (own.1, leader.unwrap_or(own.1), own.2)));
    }
    let led = |own: &(u32, u32, f32)| own.0 != own.1;
    let rays: Vec<Ray> =
        joined.iter().filter(|own| led(own)).map(|own| Ray::between(eye(own.1).cast(), eye(own.0).cast())).collect();
    for (own, hit) in joined.iter_mut().filter(|own| led(own)).zip(model.tracer.cast(&rays)) {
        own.1 = if hit.is_some() { own.0 } else { own.1 };
    }
    joined
}
