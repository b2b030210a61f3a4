//! A pilot pass finds out where light and importance are, and plans the next pass.

use formfactor::{Gathered, Hemicube, HitSample, Viewpoint};
use mesh::Groups;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use scene::Rgb;

use crate::coarse::Coarse;
use crate::context::{Context, Result};
use crate::direct::PatchSample;
use crate::estimate::floors_lux;
use crate::groups::SensorGroup;
use crate::matrix::RowBlock;
use crate::panes::Panes;
use crate::pass::{LEAST_TILES, MOST_SAMPLED_TILES, Pass};
use crate::sun_spots::{SunSpots, behind_small_panes};
use crate::transport::Transport;
use crate::tuning::Tuning;

/// A pass with more tiles than this reports from only some of them.
const FULLY_SAMPLED_TILES: f32 = 400_000.0;
const LEAST_HIT_ODDS: f32 = 0.45;
/// Nearer than a hand's length, a surface counts for no more.
const MOST_EMPHASIS: f32 = 30.0;
/// These solutions only steer.
const TOLERANCE: f32 = 0.1;

/// How much more an error counts in a patch that a sensor sees from so near that few others see it.
fn emphasis(distance_m: f32, tuning: &Tuning) -> f32 {
    (tuning.near_m / distance_m).powi(2).clamp(1.0, MOST_EMPHASIS)
}

impl Transport {
    /// Draws a pass, and plans the next at this share of the full density of tiles. If it finds more sun spots, it
    /// returns all there are instead, and the work must start again.
    pub(crate) fn pilot_pass(
        &mut self,
        context: Context,
        density: f32,
        may_find_spots: bool,
    ) -> Result<Option<SunSpots>> {
        context.watcher.begin("surveying")?;
        self.coarse = Coarse::default();
        let first_tiles = context.tuning.first_tiles.max(LEAST_TILES * self.groups.len() as f32);
        let mut pass = Pass {
            hit_odds: (FULLY_SAMPLED_TILES / self.matrix.tiles())
                .clamp(LEAST_HIT_ODDS, 1.0)
                .min(MOST_SAMPLED_TILES / self.matrix.tiles()),
            wants_maps: true,
            new_patch_tiles: if self.matrix.passes == 0 { first_tiles } else { 0.0 },
            findings: Vec::new(),
        };
        self.matrix.draw_patches(context, &mut pass)?;
        let probes = self.probe(context, density, &mut pass)?;

        let albedo = self.matrix.albedo(&context.environment.model.materials);
        self.light.solve_planned(context, &self.matrix, TOLERANCE)?;
        let probe_weights = self.weigh_probes(context.tuning, &probes, &albedo);
        let luminous_albedo: Vec<f32> = albedo.iter().map(|albedo| albedo.luminance()).collect();
        let measured: Vec<_> =
            probes.iter().zip(&probe_weights).map(|(probe, &weight)| (&probe.rows.patches, weight)).collect();
        let lux: Vec<f32> = (0..albedo.len()).map(|patch| self.light.on_patch(patch).luminance()).collect();
        let blocks = RowBlock::for_solver(&self.matrix.blocks);
        let importance = solver::importance(&blocks, &luminous_albedo, &lux, &measured);

        let (mut samples, of_patch) =
            self.sorted_hit_samples(context.tuning, &pass, &probes, &probe_weights, &importance);
        self.matrix.light_samples(context, &mut samples);
        if let Some(spots) = may_find_spots.then(|| self.find_spots(context, &samples, &of_patch)).flatten() {
            return Ok(Some(spots));
        }

        self.steer_to_far_panes(context, &mut pass, &importance);
        self.allocate(context, pass, samples, &of_patch, &importance, density);

        Ok(None)
    }

    /// Adds far windows to the importance maps of the groups, and those that they see to the maps of the patches.
    fn steer_to_far_panes(&mut self, context: Context, pass: &mut Pass, importance: &[f32]) {
        let (model, sky_lux) = (context.environment.model, self.matrix.sources.sky_lux());
        if context.tuning.far_panes == 0.0 || sky_lux == 0.0 {
            return;
        }
        let (panes, floors_lux) = (Panes::new(model, |_| true), &self.floors_lux);
        let of_group = |mut seen: Vec<u32>, group: &mut SensorGroup| {
            let share = group.lux.max(floors_lux[group.region]) / sky_lux;
            if let Some(map) =
                panes.added_to(model, group.importance_map(), &group.viewpoints, share, sky_lux, &mut seen)
            {
                group.importance_map = Some(Box::new(map));
            }
            seen
        };
        let seen: FxHashSet<u32> = self.groups.par_iter_mut().fold(Vec::new, of_group).flatten_iter().collect();
        if seen.is_empty() {
            return;
        }
        let panes = Panes::new(model, |face| seen.contains(&face));
        self.matrix.blocks.par_iter().zip(&mut pass.findings).for_each(|(block, findings)| {
            for (&patch, map) in block.patches.iter().zip(&mut findings.importance_maps) {
                let Some(map) = map.as_deref_mut().filter(|_| importance[patch as usize] > 0.0) else { continue };
                let viewpoints = &self.matrix.viewpoints[self.matrix.states[patch as usize].viewpoints.clone()];
                let share = self.light.on_patch(patch as usize).luminance() / sky_lux;
                if let Some(own) = panes.added_to(model, map, viewpoints, share, sky_lux, &mut Vec::new()) {
                    *map = own;
                }
            }
        });
    }

    fn find_spots(&self, context: Context, samples: &[PatchSample], of_patch: &Groups) -> Option<SunSpots> {
        let sources = &self.matrix.sources;
        if sources.suns.is_empty() || sources.is_shared || !context.emitters.is_empty() {
            return None;
        }
        // A spot may be too small for any sample to land in.
        if self.matrix.spots.is_empty() && samples.iter().all(|sample| sample.direct.sun.is_black()) {
            return self.matrix.spots.with_more(context, sources, &behind_small_panes(context, sources));
        }
        let most = self.target.patches / self.local_variance(context.tuning);
        let share = |sample: &PatchSample| sample.viewpoint.weight * sample.direct.sun.luminance();
        let of_patch = |patch: usize| {
            let around_lux = self.light.on_patch(patch).luminance() - self.matrix.states[patch].direct.sun.luminance();
            let is_weighty = move |sample: &&PatchSample| {
                share(sample) > most && sample.direct.sun.luminance() > context.tuning.most_contrast * around_lux
            };
            samples[of_patch.start(patch)..][..of_patch.of(patch).len()].iter().filter(is_weighty)
        };
        let mut weighty: Vec<&PatchSample> = (0..self.matrix.states.len()).flat_map(of_patch).collect();
        weighty.sort_by(|a, b| share(b).total_cmp(&share(a)));
        self.matrix.spots.with_more(
            context,
            sources,
            &weighty.iter().map(|sample| sample.viewpoint).collect::<Vec<_>>(),
        )
    }

    /// Makes importance maps for new groups of sensors in a matrix that is finished.
    pub(crate) fn probe_again(&mut self, context: Context) -> Result<()> {
        for density in [0.0, 1.0] {
            let probes = self.probe(context, density, &mut Pass::default())?;
            self.light.solve_planned(context, &self.matrix, TOLERANCE)?;
            self.weigh_probes(context.tuning, &probes, &self.matrix.albedo(&context.environment.model.materials));
        }
        Ok(())
    }

    /// Draws one hemicube for each group of sensors, spread over its members.
    fn probe(&mut self, context: Context, density: f32, pass: &mut Pass) -> Result<Vec<Gathered>> {
        let hit_odds = pass.hit_odds;
        // The first bounce carries the most light, so the probes keep pace with the patches that they see.
        let patch_tiles: f32 = if hit_odds > 0.0 { self.matrix.tiles() } else { 0.0 };
        let share =
            (context.tuning.probe_share * patch_tiles).max(context.tuning.first_tiles) / self.groups.len() as f32;
        // The last of them gives the sensors their importance map.
        let tiles = share.max(if density > 0.99 { 4.0 * LEAST_TILES } else { LEAST_TILES });
        let surroundings = self.matrix.surroundings(context);
        let number_of_pass = self.matrix.passes;
        let tiles_of = |group: &SensorGroup| tiles.max(share * group.emphasis);
        let series = |number: usize| {
            let group = &self.groups[number];
            let viewpoints = &group.viewpoints[..];
            let importance_map = group.importance_map();
            let tiles = tiles_of(group);
            let hit_odds = hit_odds * share * group.emphasis / tiles;
            std::iter::once(Hemicube {
                viewpoints,
                importance_map,
                tiles,
                hit_odds,
                seed: context.seed.of([3, number_of_pass, number]),
            })
        };
        let mut probes =
            context.environment.draw(&surroundings, self.groups.len(), series, true, |_| context.watcher.advance(0))?;
        drop(surroundings);
        for (group, probe) in self.groups.iter_mut().zip(&mut probes) {
            group.probed_tiles = tiles_of(group);
            group.probed_noise_lux = probe.readings[0].noise_lux;
            group.importance_map = probe.importance_maps.pop().flatten();
        }

        let weight = |group: &SensorGroup| if number_of_pass == 1 { group.share } else { self.weight(group) };
        let first_hits: Vec<_> = probes
            .iter()
            .zip(&self.groups)
            .flat_map(|(probe, group)| probe.weighted_first_hits(|_| weight(group)))
            .collect();
        self.matrix.add_rows(context, first_hits, pass)?;
        Ok(probes)
    }

    /// Notes the light at each probe, and returns the weight of its row in the sensors' mean relative value.
    fn weigh_probes(&mut self, tuning: &Tuning, probes: &[Gathered], albedo: &[Rgb]) -> Vec<f32> {
        let light = &self.light;
        self.groups.par_iter_mut().zip(probes).for_each(|(group, probe)| {
            group.lux = light.gathered_by(&probe.rows)[0].luminance() + group.least_direct_lux;
            let extra = |seen: &HitSample| {
                let patch = seen.patch as usize;
                (emphasis(seen.distance_m, tuning) - 1.0)
                    * seen.viewpoint.weight
                    * (light.on_patch(patch) * albedo[patch]).luminance()
            };
            group.emphasis = 1.0
                + (probe.hit_samples.iter().map(extra).sum::<f32>() / group.lux.max(f32::MIN_POSITIVE))
                    .min(tuning.most_probe_emphasis);
        });
        let region = |region: usize| if self.has_own_floors { region } else { 0 };
        let lux = self.groups.iter().map(|group| (region(group.region), group.lux));
        let floors_lux = floors_lux(self.floors_lux.len(), lux, self.matrix.sources.global_lux, self.dark_lux);
        self.floors_lux = (0..floors_lux.len()).map(|own| floors_lux[region(own)]).collect();
        self.groups.iter().map(|group| self.weight(group)).collect()
    }

    /// The pass's hit samples in the order of their patches, and which are each patch's.
    fn sorted_hit_samples(
        &self,
        tuning: &Tuning,
        pass: &Pass,
        probes: &[Gathered],
        probe_weights: &[f32],
        importance: &[f32],
    ) -> (Vec<PatchSample>, Groups) {
        let mut runs: Vec<(&[HitSample], f32, bool)> =
            probes.iter().zip(probe_weights).map(|(probe, &weight)| (&probe.hit_samples[..], weight, true)).collect();
        runs.extend(
            pass.hit_samples(&self.matrix, |patch| importance[patch])
                .into_iter()
                .map(|(hit_samples, importance)| (hit_samples, importance, false)),
        );
        let places: Vec<[u32; 3]> = runs
            .par_iter()
            .enumerate()
            .flat_map_iter(|(run, (hit_samples, ..))| {
                hit_samples.iter().zip(0..).map(move |(hit_sample, place)| [hit_sample.patch, run as u32, place])
            })
            .collect();
        let by_patch = Groups::by_label(self.matrix.states.len(), places.iter().map(|place| place[0]));
        let sample = |&number: &u32| {
            let [_, run, place] = places[number as usize];
            let (hit_samples, importance, is_probe) = runs[run as usize];
            let HitSample { viewpoint, distance_m, .. } = hit_samples[place as usize];
            PatchSample {
                viewpoint: Viewpoint { weight: (viewpoint.weight * importance).max(f32::MIN_POSITIVE), ..viewpoint },
                emphasis: if is_probe { emphasis(distance_m, tuning) } else { 1.0 },
                ..PatchSample::default()
            }
        };
        (by_patch.members().par_iter().map(sample).collect(), by_patch)
    }
}
