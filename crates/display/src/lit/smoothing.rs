//! Takes the noise out of gathered light, and finds where it truly bends.
//!
//! A plane is fitted to the light at each vertex's neighbours. The vertex moves toward that plane as far as noise explains
//! their difference. The rest of the difference is a bend.

use mesh::Groups;
use mesh::tessellation::Tessellation;
use nalgebra::{Matrix3, Vector3};
use rayon::prelude::*;
use scene::Rgb;

/// No shadow is so deep that a vertex in the open gets less than this share of its neighbour's gathered light.
const BURIED_SHARE: f32 = 0.003;
/// So many times the variance of a difference are put down to chance.
const CHANCE: f32 = 2.0;
/// Levels the plane in directions where the neighbours are spread by less than the root of this share of their distance.
const RIDGE: f32 = 0.01;

/// An illuminance, and its variance over its square.
#[derive(Clone, Copy, Default)]
pub struct Level {
    pub lux: Rgb,
    pub variance: f32,
}

/// What a vertex's neighbours say that it has.
#[derive(Default)]
struct Fit {
    lux: Rgb,
    variance: f32,
    /// Of one of them.
    typical_variance: f32,
    /// The mean square of their distance.
    reach_m2: f32,
}

impl Level {
    /// From an illuminance and its relative noise, which few tiles may misjudge.
    pub fn new((lux, noise): (Rgb, f32)) -> Self {
        Self { lux, variance: noise.clamp(0.003, 1.0).powi(2) }
    }
}

pub struct Smoother<'a> {
    mesh: &'a Tessellation,
    neighbours: Groups,
}

impl<'a> Smoother<'a> {
    pub fn new(mesh: &'a Tessellation) -> Self {
        let edges = mesh.edges(|_| true);
        Self { mesh, neighbours: Groups::new(mesh.vertices.len(), edges.iter().flat_map(|&[a, b]| [(a, b), (b, a)])) }
    }

    /// Gives the vertices that lie inside something, such as the foot of a leg in the floor, their neighbours' light.
    pub fn fill_buried(&self, levels: &mut [Level]) {
        for _ in 0..3 {
            let filled = |vertex: usize| {
                let least = levels[vertex].lux.luminance() / BURIED_SHARE;
                let around = self.neighbours.of(vertex).iter().map(|&other| levels[other as usize].lux);
                let (sum, count) = around
                    .filter(|lux| lux.luminance() > least)
                    .fold((Rgb::BLACK, 0.0_f32), |all, lux| (all.0 + lux, all.1 + 1.0));
                (count > 0.0).then(|| (vertex, Level { lux: sum * count.recip(), variance: 0.1 }))
            };
            let filled: Vec<_> = (0..levels.len()).into_par_iter().filter_map(filled).collect();
            filled.into_iter().for_each(|(vertex, level)| levels[vertex] = level);
        }
    }

    /// Each vertex's smoothed level, and how sharply the light bends there, for each square metre of an edge's length.
    pub fn smooth(&self, levels: &[Level]) -> (Vec<Level>, Vec<f32>) {
        let of_vertex = |(vertex, own): (usize, &Level)| {
            let Some(fit) = self.fit(vertex, levels) else { return (*own, 0.0) };
            let (measured, fitted) = (own.lux.luminance(), fit.lux.luminance());
            // A vertex's own estimate of its noise is high where its light is, and would bias it.
            let variance = fit.typical_variance;
            let noise = variance + fit.variance;
            let bend = ((2.0 * (measured - fitted) / (measured + fitted + 1e-20)).powi(2) - CHANCE * noise).max(0.0);
            let share = variance / (noise + bend);
            let level = Level { lux: own.lux * (1.0 - share) + fit.lux * share, variance: variance * (1.0 - share) };
            (level, bend.sqrt() / fit.reach_m2)
        };
        levels.par_iter().enumerate().map(of_vertex).unzip()
    }

    /// Moves some vertices on toward their neighbours' plane.
    pub fn polish(&self, levels: &[Level], is_wanted: impl Fn(usize) -> bool + Sync) -> Vec<Level> {
        let of_vertex = |(vertex, &own): (usize, &Level)| match is_wanted(vertex).then(|| self.fit(vertex, levels)) {
            Some(Some(fit)) => Level { lux: own.lux * 0.3 + fit.lux * 0.7, ..own },
            _ => own,
        };
        levels.par_iter().enumerate().map(of_vertex).collect()
    }

    /// Whether the light bends at a vertex, and not much more at any of its neighbours.
    pub fn stands_out(&self, vertex: usize, bends: &[f32]) -> bool {
        bends[vertex] > 0.0
            && self.neighbours.of(vertex).iter().all(|&other| bends[other as usize] < 1.5 * bends[vertex])
    }

    /// Whether it bends neither at a vertex nor at more than one of its neighbours.
    pub fn is_even(&self, vertex: usize, bends: &[f32]) -> bool {
        bends[vertex] == 0.0
            && self.neighbours.of(vertex).iter().filter(|&&other| bends[other as usize] > 0.0).count() < 2
    }

    fn fit(&self, vertex: usize, levels: &[Level]) -> Option<Fit> {
        let vertices = &self.mesh.vertices;
        let neighbours = Some(self.neighbours.of(vertex)).filter(|neighbours| neighbours.len() > 2)?;
        let around = || {
            neighbours.iter().map(|&other| {
                let (offset, level) =
                    (vertices[other as usize].receiver - vertices[vertex].receiver, &levels[other as usize]);
                (offset, level, (offset.norm_squared() + 1e-5).recip())
            })
        };
        let (mut total, mut middle, mut spread) = (0.0, Vector3::zeros(), Matrix3::zeros());
        for (offset, _, weight) in around() {
            total += weight;
            middle += offset * weight;
            spread += offset * (offset * weight).transpose();
        }
        middle /= total;
        let reach_m2 = spread.trace() / total + 1e-9;
        let spread = (spread / total - middle * middle.transpose()) / reach_m2 + Matrix3::identity() * RIDGE;
        let lean = spread.try_inverse()? * middle / reach_m2;
        let mut fit = Fit { reach_m2, ..Fit::default() };
        for (offset, level, weight) in around() {
            let share = weight / total * (1.0 - lean.dot(&(offset - middle)));
            fit.lux += level.lux * share;
            fit.variance += share * share * level.variance;
            fit.typical_variance += level.variance / neighbours.len() as f32;
        }
        Some(fit).filter(|fit| fit.lux.0.iter().all(|&lux| lux >= 0.0))
    }
}
