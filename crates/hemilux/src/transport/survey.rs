//! One round of the survey: it finds out where light and importance are, and plans the next round.

use formfactor::{Gathered, Hemicube, Sighting, Viewpoint};
use mesh::Groups;
use rayon::prelude::*;
use scene::Rgb;

use super::network::{LEAST_TILES, Sample, State, weighted_mean};
use super::{Stage, Transport};
use crate::Result;

/// This many groups of sensors draw on much the same patches, and so share their error: where they cover every
/// surface for a picture, and on a work plane.
const GROUPS_PER_REGION: [f32; 2] = [60.0, 6.0];
/// An error that all sensors share counts this many times over in the variance, since it does not average out.
const COMMON_ERROR_WEIGHT: f32 = 12.0;
/// The noise of a patch's tile, as a share of the light that it carries.
const TILE_NOISE: f32 = 0.25;
/// Patches are halved until each deserves about this many tiles.
const TILES_PER_PATCH: f32 = 32.0;
/// Tiles for the scouts in the first round, and for the patches that they discover.
const FIRST_TILES: f32 = 800.0;
/// The scouts' tiles, as a share of the patches'.
const SCOUTS_SHARE: f32 = 0.5;
/// Times the noise that is aimed at: the least tiles of a scout whose guide the sensors use.
const GUIDING_TILES: f32 = 2.0;
/// Light that has bounced more often than this is smooth, and asks for no more tiles.
const ROUGH_BOUNCES: f32 = 2.5;
/// More only seem to be needed, where a room is far darker than it was guessed to be.
const MOST_BOUNCES: f32 = 20.0;
/// Sightings take most of the memory, so a round with more tiles than this reports from only some of them.
const FULLY_SIGHTED_TILES: f32 = 400_000.0;
const LEAST_SIGHTING_ODDS: f32 = 0.45;
/// The survey's solutions only steer.
const TOLERANCE: f32 = 0.1;

/// How much more an error counts in a patch that a sensor sees from so near that few others see it.
fn emphasis(distance_m: f32) -> f32 {
    (0.6 / distance_m).powi(2).clamp(1.0, 30.0)
}

impl Transport {
    /// Draws a round, and plans the next at this share of the full density of tiles.
    pub(super) fn survey(&mut self, stage: Stage, density: f32) -> Result<()> {
        stage.progress.begin("surveying")?;
        let is_first = self.network.round == 0;
        self.network.is_surveying = true;
        self.network.newcomer_tiles =
            if is_first { FIRST_TILES.max(LEAST_TILES * self.groups.len() as f32) } else { 0.0 };
        let sighting_odds = (FULLY_SIGHTED_TILES / self.network.tiles()).clamp(LEAST_SIGHTING_ODDS, 1.0);
        self.network.draw_patches(stage, sighting_odds)?;
        let scouted = self.scout(stage, density, sighting_odds)?;

        let albedo = self.network.albedo(&stage.optics.model.materials);
        self.lit.solve_planned(stage, &self.network, TOLERANCE)?;
        let scout_weights = self.weigh_scouts(&scouted, &albedo);
        let luminous_albedo: Vec<f32> = albedo.iter().map(|albedo| albedo.luminance()).collect();
        let measured: Vec<_> =
            scouted.iter().zip(&scout_weights).map(|(scout, &weight)| (&scout.rows.patches, weight)).collect();
        let importance = solver::importance(&self.network.solver_blocks(), &luminous_albedo, &measured);

        let (mut samples, of_patch) = self.sorted_sightings(&scouted, &scout_weights, &importance);
        self.network.light_samples(stage, &mut samples);
        self.refine(samples, &of_patch, &importance, &albedo, density);
        Ok(())
    }

    /// Guides new groups of sensors in a network that is finished.
    pub(super) fn scout_again(&mut self, stage: Stage) -> Result<()> {
        for density in [0.0, 1.0] {
            let scouted = self.scout(stage, density, 0.0)?;
            self.lit.solve_planned(stage, &self.network, TOLERANCE)?;
            self.weigh_scouts(&scouted, &self.network.albedo(&stage.optics.model.materials));
        }
        Ok(())
    }

    /// Draws one hemicube for each group of sensors, spread over its members.
    fn scout(&mut self, stage: Stage, density: f32, sighting_odds: f32) -> Result<Vec<Gathered>> {
        // The first bounce carries the most light, so the scouts keep pace with the patches that they see.
        let patch_tiles: f32 = if sighting_odds > 0.0 { self.network.tiles() } else { 0.0 };
        let share = (SCOUTS_SHARE * patch_tiles).max(FIRST_TILES) / self.groups.len() as f32;
        // The last of them guides the sensors, and must not miss a small window.
        let tiles = if density > 0.99 && self.accuracy.is_promised {
            share.max(GUIDING_TILES / self.accuracy.sensors)
        } else {
            share.max(if density > 0.99 { 4.0 } else { 1.0 } * LEAST_TILES)
        };
        let surroundings = self.network.surroundings(stage);
        let round = self.network.round;
        let tiles_of = |group: &super::Group| tiles.max(share * group.emphasis);
        let series = |number: usize| {
            let group = &self.groups[number];
            let viewpoints = &group.viewpoints[..];
            let guide = group.guide();
            let tiles = tiles_of(group);
            let sighting_odds = sighting_odds * share * group.emphasis / tiles;
            std::iter::once(Hemicube {
                viewpoints,
                guide,
                tiles,
                sighting_odds,
                seed: stage.seed.of([3, round, number]),
            })
        };
        let mut scouted = surroundings.draw(self.groups.len(), series, true, |_| stage.progress.advance(0))?;
        for (group, scout) in self.groups.iter_mut().zip(&mut scouted) {
            group.scouted_tiles = tiles_of(group);
            group.scouted_noise_lux = scout.readings[0].noise_lux;
            group.guide = scout.guides.pop().flatten();
        }

        let each = (self.groups.len() as f32).recip();
        let weight = |group: &super::Group| if round == 1 { each } else { each / group.lux.max(self.dim_lux) };
        let discoveries =
            scouted.iter().zip(&self.groups).flat_map(|(scout, group)| scout.weighted_discoveries(|_| weight(group)));
        self.network.welcome(stage, discoveries.collect(), sighting_odds)?;
        Ok(scouted)
    }

    /// Notes the light at each scout, and returns the weight of its row in the sensors' mean relative value.
    fn weigh_scouts(&mut self, scouted: &[Gathered], albedo: &[Rgb]) -> Vec<f32> {
        let lit = &self.lit;
        let most_emphasis = if self.accuracy.is_promised { 4.0 } else { 0.0 };
        self.groups.par_iter_mut().zip(scouted).for_each(|(group, scout)| {
            group.lux = lit.gathered_by(&scout.rows)[0].luminance() + group.least_direct_lux;
            let extra = |seen: &Sighting| {
                let patch = seen.patch as usize;
                (emphasis(seen.distance_m) - 1.0)
                    * seen.viewpoint.weight
                    * (lit.on_patch(patch) * albedo[patch]).luminance()
            };
            group.emphasis = 1.0
                + (scout.sightings.iter().map(extra).sum::<f32>() / group.lux.max(f32::MIN_POSITIVE))
                    .min(most_emphasis);
        });
        let count = self.groups.len() as f32;
        let mean_lux = self.groups.iter().map(|group| group.lux).sum::<f32>() / count;
        self.dim_lux =
            (0.005 * mean_lux).max(5e-4 * self.network.sources.global_lux.min(20.0 * mean_lux)).max(self.dark_lux);
        self.groups.iter().map(|group| (count * group.lux.max(self.dim_lux)).recip()).collect()
    }

    /// The round's sightings in the order of their patches, and which are each patch's.
    fn sorted_sightings(
        &self,
        scouted: &[Gathered],
        scout_weights: &[f32],
        importance: &[f32],
    ) -> (Vec<Sample>, Groups) {
        let mut runs: Vec<(&[Sighting], f32, bool)> =
            scouted.iter().zip(scout_weights).map(|(scout, &weight)| (&scout.sightings[..], weight, true)).collect();
        runs.extend(
            self.network
                .sightings(|patch| importance[patch])
                .into_iter()
                .map(|(sightings, importance)| (sightings, importance, false)),
        );
        let places: Vec<[u32; 3]> = runs
            .par_iter()
            .enumerate()
            .flat_map_iter(|(run, (sightings, ..))| {
                sightings.iter().zip(0..).map(move |(sighting, place)| [sighting.patch, run as u32, place])
            })
            .collect();
        let by_patch = Groups::by_label(self.network.states.len(), places.iter().map(|place| place[0]));
        let sample = |&number: &u32| {
            let [_, run, place] = places[number as usize];
            let (sightings, importance, is_scout) = runs[run as usize];
            let Sighting { viewpoint, distance_m, .. } = sightings[place as usize];
            Sample {
                viewpoint: Viewpoint { weight: (viewpoint.weight * importance).max(f32::MIN_POSITIVE), ..viewpoint },
                emphasis: if is_scout && self.accuracy.is_promised { emphasis(distance_m) } else { 1.0 },
                ..Sample::default()
            }
        };
        (by_patch.members().par_iter().map(sample).collect(), by_patch)
    }

    /// Halves patches, and gives each its viewpoints, its guide and its tiles for the next round.
    fn refine(
        &mut self,
        mut samples: Vec<Sample>,
        of_patch: &Groups,
        importance: &[f32],
        albedo: &[Rgb],
        density: f32,
    ) {
        let network = &mut self.network;
        network.guides.clear();
        for (block, findings) in network.blocks.iter().zip(std::mem::take(&mut network.findings)) {
            for (&patch, guide) in block.patches.iter().zip(findings.guides) {
                network.states[patch as usize].guide = guide.is_some().then_some(network.guides.len());
                network.guides.extend(guide.map(|guide| *guide));
            }
        }
        network.blocks.clear();
        network.areas_m2.take();
        // The variance of the sensors' mean, scaled up to that of their rms and of the error that they share.
        let variance_factor =
            COMMON_ERROR_WEIGHT + self.groups.len() as f32 / GROUPS_PER_REGION[usize::from(self.accuracy.is_promised)];
        let indirect = |patch: usize| {
            (self.lit.on_patch(patch).luminance() - network.states[patch].direct.total().luminance()).max(0.0)
        };
        let indirect_lux: Vec<f32> = (0..importance.len()).map(indirect).collect();
        // Tiles that carry equal parts of this sum give the least variance for their number.
        let carried = |patch: usize| {
            importance[patch]
                * network.states[patch]
                    .guide
                    .map_or(0.0, |guide| network.guides[guide].total())
                    .max(indirect_lux[patch])
        };
        let carried: Vec<f32> = (0..importance.len()).map(carried).collect();
        let bounces: f32 = carried.iter().sum();
        let effort = bounces.clamp(0.3, ROUGH_BOUNCES) * (MOST_BOUNCES / bounces).min(1.0);
        let tiles_per_unit = density * variance_factor * effort * (TILE_NOISE / self.accuracy.patches).powi(2);

        let mut rest = &mut samples[..];
        let mut by_patch: Vec<&mut [Sample]> = (0..of_patch.count())
            .map(|patch| rest.split_off_mut(..of_patch.of(patch).len()).unwrap_or_default())
            .collect();
        let weigh = |(patch, samples): (usize, &mut &mut [Sample])| {
            let weight: f32 = samples.iter().map(|sample| sample.viewpoint.weight).sum();
            for sample in samples.iter_mut() {
                let lux = indirect_lux[patch] + sample.direct.total().luminance();
                sample.share =
                    sample.emphasis * sample.viewpoint.weight / weight * importance[patch] * lux * tiles_per_unit
                        / TILES_PER_PATCH;
            }
            weight
        };
        let weights: Vec<f32> = by_patch.par_iter_mut().enumerate().map(weigh).collect();
        let origins = network.patches.refine(&mut by_patch);

        let next_state = |(parent, range): &(usize, std::ops::Range<usize>)| {
            let (parent, own, old) = (*parent, &by_patch[*parent][range.clone()], &network.states[*parent]);
            let (count, part, emphasis, direct) = if by_patch[parent].is_empty() {
                (old.viewpoints.len(), 1.0, 1.0, old.direct)
            } else if own.is_empty() {
                return State::default();
            } else {
                let (weight, direct) = weighted_mean(own);
                let emphasised: f32 = own.iter().map(|sample| sample.emphasis * sample.viewpoint.weight).sum();
                (own.len(), weight / weights[parent], emphasised / weight, direct)
            };
            State {
                viewpoints: 0..count,
                guide: old.guide,
                tiles: part * emphasis * carried[parent] * tiles_per_unit,
                importance: part * importance[parent],
                direct,
                exitance: ((direct.total() + self.lit.on_patch(parent).hue() * indirect_lux[parent]) * albedo[parent])
                    .luminance(),
            }
        };
        let mut states: Vec<State> = origins.par_iter().map(next_state).collect();

        // The samples become the viewpoints, as they lie. A patch that was not seen again keeps its old ones.
        let mut viewpoints = Vec::with_capacity(samples.len() + samples.len() / 8);
        viewpoints.par_extend(samples.par_iter().map(|sample| sample.viewpoint));
        for (state, (parent, range)) in states.iter_mut().zip(&origins) {
            let mut first = of_patch.start(*parent) + range.start;
            if of_patch.of(*parent).is_empty() {
                first = viewpoints.len();
                viewpoints.extend_from_slice(&network.viewpoints[network.states[*parent].viewpoints.clone()]);
            }
            state.viewpoints = first..first + state.viewpoints.len();
        }
        network.states = states;
        network.viewpoints = viewpoints;
        self.lit.inherit(origins.iter().map(|origin| origin.0));
    }
}
