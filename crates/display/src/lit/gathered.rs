//! Skylight and reflected light at the vertices. docs/calibration.md says how the constants were chosen.

use std::cmp::Reverse;

use mesh::Model;
use mesh::tessellation::Vertex;
use rayon::prelude::*;
use scene::Rgb;

use super::smoothing::{Level, Smoother};
use super::stations::Station;
use super::surface::{FLOOR, LitMesh, Place, looks_far, receiver};

/// Rounds of halving. Each takes the roughest edges, and no more than a share of the first stations, or some thousands.
const ROUNDS: usize = 2;
const MOST_HALVED: f32 = 0.3;
const LEAST_HALVED: usize = 4000;
/// An edge of weight 1 is rough where the light bends by this share along it, or steps by this.
const MOST_BEND: f32 = 0.06;
const MOST_STEP: f32 = 0.45;
/// In coarse edges.
const SHORTEST: f32 = 0.3;
/// What a vertex's light may differ by from that of a station elsewhere.
const SHARED_NOISE: f32 = 0.03;
/// A vertex of this weight is on a surface plain enough to show a blotch. Its second gather has so many times the weight.
const PLAIN_WEIGHT: f32 = 0.4;
const SECOND_WEIGHT: f32 = 3.0;

impl LitMesh {
    /// `gather` gives the light and its relative noise at some stations. It is called first for the whole coarse mesh.
    pub fn gather<E>(
        &mut self,
        model: &Model,
        mut gather: impl FnMut(&[Station]) -> Result<Vec<(Rgb, f32)>, E>,
    ) -> Result<(), E> {
        let mut measured: Vec<Level> = Vec::new();
        let mut most_halved = LEAST_HALVED;
        for round in 0..=ROUNDS {
            let first = measured.len();
            let stations = self.stations(model, first);
            let found = gather(&stations.list)?;
            measured.par_extend(stations.of_vertex.par_iter().map(|&(station, is_own)| {
                let (lux, noise) = found[station as usize];
                Level::new((lux, if is_own { noise } else { noise.hypot(SHARED_NOISE) }))
            }));
            if round == 0 {
                measured = self.drop_dark_islands(model, measured);
                most_halved = most_halved.max((MOST_HALVED * stations.list.len() as f32) as usize);
            }
            let (smoother, weights) = (Smoother::new(&self.mesh), self.weights());
            smoother.fill_buried(&mut measured);
            let (mut levels, mut bends) = smoother.smooth(&measured);

            // Now and then noise passes for a bend, so those that stand out are gathered again.
            let is_doubtful = |&vertex: &usize| weights[vertex] > PLAIN_WEIGHT && smoother.stands_out(vertex, &bends);
            let doubtful: Vec<usize> = (first..measured.len()).into_par_iter().filter(is_doubtful).collect();
            let again = |&vertex: &usize| Station {
                receiver: receiver(&self.mesh.vertices[vertex]),
                weight: SECOND_WEIGHT * weights[vertex],
            };
            if round == 0 && !doubtful.is_empty() {
                let found = gather(&doubtful.iter().map(again).collect::<Vec<_>>())?;
                doubtful.into_iter().zip(found).for_each(|(vertex, own)| measured[vertex] = Level::new(own));
                smoother.fill_buried(&mut measured);
                (levels, bends) = smoother.smooth(&measured);
            }

            self.gathered = levels.iter().map(|level| level.lux).collect();
            let rough = if round < ROUNDS { self.rough_edges(&bends, &weights) } else { Vec::new() };
            if rough.is_empty() {
                // The eye finds a hundredth's noise on a plain wall.
                let is_plain = |vertex: usize| weights[vertex] > PLAIN_WEIGHT && smoother.is_even(vertex, &bends);
                let polished = smoother.polish(&smoother.polish(&levels, is_plain), is_plain);
                self.gathered = polished.iter().map(|level| level.lux).collect();
                break;
            }
            self.mesh.halve(&rough[..most_halved.min(rough.len())]);
        }
        Ok(())
    }

    /// The roughest first.
    fn rough_edges(&self, bends: &[f32], weights: &[f32]) -> Vec<[u32; 2]> {
        let floor_lux = FLOOR * self.typical_lux(weights);
        let roughness = |ends: [u32; 2]| {
            let length_m = self.mesh.length_m(ends);
            let [a, b] = ends.map(|end| end as usize);
            let [own, other] = [a, b].map(|end| self.gathered[end].luminance());
            let step = 2.0 * (own - other) / (own + other + 1e-20) / MOST_STEP;
            let excess = (bends[a].max(bends[b]) * length_m * length_m / MOST_BEND).max(step * step);
            let counts = (own.max(other) / floor_lux).min(1.0) * ((weights[a] + weights[b]) / 2.0).powf(0.7);
            if length_m > SHORTEST * self.edge_m { excess * counts * self.fineness } else { 0.0 }
        };
        let mut rough = self.mesh.edges(|ends| roughness(ends) > 1.0);
        rough.par_sort_by_cached_key(|&ends| Reverse(roughness(ends).to_bits()));
        rough
    }

    /// The median over the plain surfaces that matter and have light.
    fn typical_lux(&self, weights: &[f32]) -> f32 {
        let plain = self.gathered.iter().zip(weights).filter(|own| *own.1 > PLAIN_WEIGHT && !own.0.is_black());
        let mut lux: Vec<f32> = plain.map(|own| own.0.luminance()).collect();
        let middle = lux.len() / 2;
        if lux.is_empty() { 0.0 } else { *lux.select_nth_unstable_by(middle, f32::total_cmp).1 }
    }

    /// Drops the islands that no light reaches, except those open to a room, which stay to be seen as dark.
    fn drop_dark_islands(&mut self, model: &Model, levels: Vec<Level>) -> Vec<Level> {
        if levels.iter().all(|level| level.lux.is_black()) {
            return levels;
        }
        let mut wanted = vec![false; self.mesh.island_count];
        self.mesh
            .vertices
            .iter()
            .zip(&levels)
            .for_each(|(own, level)| wanted[own.island as usize] |= !level.lux.is_black());
        let is_seen = |vertex: &&Vertex| {
            let island = vertex.island as usize;
            !wanted[island] && self.places[island] == Place::Room && looks_far(model, vertex.receiver.cast(), vertex)
        };
        let seen: Vec<u32> = self.mesh.vertices.par_iter().filter(is_seen).map(|vertex| vertex.island).collect();
        seen.into_iter().for_each(|island| wanted[island as usize] = true);
        self.mesh.keep_islands(&wanted).into_iter().map(|vertex| levels[vertex]).collect()
    }
}
