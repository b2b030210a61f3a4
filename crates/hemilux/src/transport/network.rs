//! The patches that have been seen, the points that they were seen at, and their rows of form factors.

use std::ops::Range;
use std::sync::OnceLock;

use formfactor::{Gathered, Guide, Hemicube, Optics, Rows, Shadows, Sighting, Surroundings, Viewpoint};
use mesh::Patches;
use rayon::prelude::*;
use scene::Rgb;

use super::{Beam, Direct, Sources, Stage};
use crate::Result;

/// Work is handed to threads in pieces of about this many tiles: fewer in a small wave, so that none stands idle.
const TILES_PER_TASK: Range<f32> = 64.0..1000.0;
const LEAST_TASKS: f32 = 32.0;
/// What a hemicube has at the least.
pub(super) const LEAST_TILES: f32 = 12.0;
/// Until it is solved for, a surface is taken to be this much darker than the open sky.
const FIRST_GUESS: f32 = 0.01;

/// What is known of a patch.
#[derive(Clone, Debug, Default)]
pub(super) struct State {
    /// Its viewpoints. There are none until it has been seen.
    pub viewpoints: Range<usize>,
    pub guide: Option<usize>,
    /// The tiles that its next hemicube should have.
    pub tiles: f32,
    /// What its illuminance adds to the mean of the sensors' relative values.
    pub importance: f32,
    /// The mean over its viewpoints of the sun and the emitters.
    pub direct: Direct,
    /// The luminous exitance that it is expected to have.
    pub exitance: f32,
}

#[derive(Clone)]
pub struct Block {
    pub patches: Vec<u32>,
    pub rows: Rows,
}

/// A point where a patch was seen, weighted by how much the sensors depend on it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sample {
    pub viewpoint: Viewpoint,
    pub direct: Direct,
    /// How much more than its weight an error here counts.
    pub emphasis: f32,
    pub share: f32,
}

impl mesh::patches::Sample for Sample {
    fn point(&self) -> [f32; 3] {
        self.viewpoint.position.into()
    }

    fn share(&self) -> f32 {
        self.share
    }
}

/// What the hemicubes of a block saw besides its rows.
#[derive(Clone)]
pub(super) struct Findings {
    pub readings: Vec<formfactor::Reading>,
    pub guides: Vec<Option<Box<Guide>>>,
    pub sightings: Vec<Sighting>,
}

#[derive(Clone)]
pub struct Network {
    pub patches: Patches,
    pub blocks: Vec<Block>,
    /// The daylight that the work is planned for.
    pub sources: Sources,
    pub(super) states: Vec<State>,
    pub(super) viewpoints: Vec<Viewpoint>,
    pub(super) guides: Vec<Guide>,
    /// For each block.
    pub(super) findings: Vec<Findings>,
    pub(super) round: usize,
    /// Whether another round follows this one, and needs guides from it.
    pub(super) is_surveying: bool,
    /// Tiles for a newly seen patch, for each unit of importance.
    pub(super) newcomer_tiles: f32,
    pub(super) areas_m2: OnceLock<Vec<f32>>,
}

impl Network {
    pub(super) fn new(stage: Stage, sources: Sources) -> Self {
        let patches = Patches::new(&stage.optics.model);
        let states = vec![State::default(); patches.count()];
        let (blocks, viewpoints, guides, findings) = Default::default();
        Self {
            patches,
            blocks,
            sources,
            states,
            viewpoints,
            guides,
            findings,
            round: 0,
            is_surveying: true,
            newcomer_tiles: 0.0,
            areas_m2: OnceLock::new(),
        }
    }

    /// The diffuse albedo of each patch, from that of each material.
    pub fn albedo(&self, materials: &[scene::Material]) -> Vec<Rgb> {
        let of_material: Vec<Rgb> = materials.iter().map(|material| material.finish.albedo()).collect();
        (0..self.patches.count()).map(|patch| of_material[self.patches.material(patch)]).collect()
    }

    pub fn solver_blocks(&self) -> Vec<solver::Block<'_>> {
        self.blocks
            .iter()
            .map(|block| solver::Block { form_factors: &block.rows.patches, patches: &block.patches })
            .collect()
    }

    /// Adds what each patch gathers straight from these source columns.
    pub fn add_from_sources<const K: usize>(&self, sources: &[[f32; K]], direct: &mut [[f32; K]]) {
        let gathered: Vec<_> =
            self.blocks.par_iter().map(|block| solver::multiply(&block.rows.sources, sources)).collect();
        for (&patch, lux) in self.blocks.iter().flat_map(|block| &block.patches).zip(gathered.iter().flatten()) {
            direct[patch as usize].iter_mut().zip(lux).for_each(|(sum, lux)| *sum += lux);
        }
    }

    /// The tiles that are planned for all patches together.
    pub(super) fn tiles(&self) -> f32 {
        self.states.iter().map(|state| state.tiles).sum()
    }

    pub(super) fn areas_m2(&self, optics: &Optics) -> &[f32] {
        self.areas_m2.get_or_init(|| self.patches.areas_m2(&optics.model))
    }

    /// The mean illuminance that some beams give each patch.
    pub fn sun_on_patches(&self, optics: &Optics, suns: &[Beam]) -> Vec<Rgb> {
        let mean = |shadows: &mut Shadows, state: &State| {
            let viewpoints = &self.viewpoints[state.viewpoints.clone()];
            let mut sum = Rgb::BLACK;
            for sun in suns {
                shadows.beam_on(viewpoints, sun.toward, |number, arrival| {
                    sum += arrival.lux * (sun.lux * viewpoints[number].weight)
                });
            }
            sum * viewpoints.iter().map(|viewpoint| viewpoint.weight).sum::<f32>().max(f32::MIN_POSITIVE).recip()
        };
        self.states.par_iter().map_init(|| Shadows::new(optics), mean).collect()
    }

    /// Whether a patch has been seen, and so solved for.
    pub fn knows(&self, patch: usize) -> bool {
        self.states.get(patch).is_some_and(|state| !state.viewpoints.is_empty())
    }

    pub(super) fn surroundings<'a>(&'a self, stage: Stage<'a>) -> Surroundings<'a> {
        let sources: Vec<f32> = self.sources.sky.iter().copied().chain(stage.glow().map(Rgb::luminance)).collect();
        let known = |patch: usize| self.knows(patch).then(|| self.states[patch].exitance);
        Surroundings::new(stage.optics, &self.patches, &sources, known, FIRST_GUESS * self.sources.global_lux)
    }

    /// Replaces the rows of all patches that have been seen. Each tile reports sightings with these odds.
    pub(super) fn draw_patches(&mut self, stage: Stage, sighting_odds: f32) -> Result<()> {
        self.blocks = Vec::new();
        self.findings = Vec::new();
        self.round = self.round + 1;
        let seen = (0..self.states.len() as u32).filter(|&patch| self.knows(patch as usize));
        self.draw_onward(stage, seen.collect(), sighting_odds)
    }

    /// Adds rows for the patches that some receivers discovered, each with its importance.
    pub(super) fn welcome(&mut self, stage: Stage, discoveries: Vec<Sighting>, sighting_odds: f32) -> Result<()> {
        let newcomers = self.adopt(stage, discoveries);
        self.draw_onward(stage, newcomers, sighting_odds)
    }

    /// Draws these patches, then those that they discover, until every patch that is seen has a row.
    fn draw_onward(&mut self, stage: Stage, mut wave: Vec<u32>, sighting_odds: f32) -> Result<()> {
        while !wave.is_empty() {
            let tiles_of = |&patch: &u32| self.states[patch as usize].tiles.max(4.0);
            let mut tiles = 0.0;
            let all_tiles = wave.iter().map(tiles_of).sum::<f32>();
            let enough = (all_tiles / LEAST_TASKS).clamp(TILES_PER_TASK.start, TILES_PER_TASK.end);
            let ends_task = |patch: &u32| {
                tiles = if tiles >= enough { 0.0 } else { tiles } + tiles_of(patch);
                tiles >= enough
            };
            let tasks: Vec<&[u32]> = wave.split_inclusive(ends_task).collect();
            let surroundings = self.surroundings(stage);
            stage.progress.expect(tasks.len());
            let series =
                |task: usize| tasks[task].iter().map(|&patch| self.hemicube(stage.seed, patch as usize, sighting_odds));
            let drawn =
                surroundings.draw(tasks.len(), series, self.is_surveying, |done| stage.progress.advance(done))?;

            let mut discoveries = Vec::new();
            for (task, gathered) in tasks.into_iter().zip(drawn) {
                discoveries.extend(gathered.weighted_discoveries(|row| self.states[task[row] as usize].importance));
                let Gathered { rows, readings, guides, sightings, .. } = gathered;
                self.blocks.push(Block { patches: task.to_vec(), rows });
                self.findings.push(Findings { readings, guides, sightings });
            }
            wave = self.adopt(stage, discoveries);
        }
        Ok(())
    }

    fn hemicube(&self, root: formfactor::Seed, patch: usize, sighting_odds: f32) -> Hemicube<'_> {
        let state = &self.states[patch];
        let guide = state.guide.map_or(Guide::even(), |guide| &self.guides[guide]);
        Hemicube {
            viewpoints: &self.viewpoints[state.viewpoints.clone()],
            guide,
            tiles: state.tiles,
            // A patch that hardly matters has more tiles than it deserves, and need not report from all of them.
            sighting_odds: sighting_odds
                * (state.tiles / if state.tiles < 4.0 { 1.0 } else { LEAST_TILES }).clamp(0.1, 1.0),
            seed: root.of([1, self.round, patch]),
        }
    }

    /// Gives newly seen patches the points that they were seen at, and returns their numbers.
    fn adopt(&mut self, stage: Stage, mut discoveries: Vec<Sighting>) -> Vec<u32> {
        discoveries.par_sort_by_key(|discovery| discovery.patch);
        let mut samples: Vec<Sample> = discoveries
            .iter()
            .map(|discovery| Sample { viewpoint: discovery.viewpoint, ..Sample::default() })
            .collect();
        self.light_samples(stage, &mut samples);
        let mut rest = &samples[..];
        let mut newcomers = Vec::new();
        for seen in discoveries.chunk_by(|a, b| a.patch == b.patch) {
            let patch = seen[0].patch as usize;
            let own = rest.split_off(..seen.len()).unwrap_or_default();
            let albedo = stage.optics.model.materials[self.patches.material(patch)].finish.albedo();
            let (weight, direct) = weighted_mean(own);
            let importance = weight * albedo.luminance();
            self.states[patch] = State {
                viewpoints: self.viewpoints.len()..self.viewpoints.len() + own.len(),
                guide: None,
                tiles: importance * self.newcomer_tiles,
                importance,
                direct,
                exitance: (direct.total() * albedo).luminance() + FIRST_GUESS * self.sources.global_lux,
            };
            self.viewpoints.extend(own.iter().map(|sample| sample.viewpoint));
            newcomers.push(patch as u32);
        }
        newcomers
    }

    /// The sightings of each patch's row, with the importance that `of_patch` gives it.
    pub(super) fn sightings(&self, of_patch: impl Fn(usize) -> f32) -> Vec<(&[Sighting], f32)> {
        let mut runs = Vec::new();
        for (block, findings) in self.blocks.iter().zip(&self.findings) {
            let mut start = 0;
            for (&patch, reading) in block.patches.iter().zip(&findings.readings) {
                let sightings =
                    &findings.sightings[std::mem::replace(&mut start, reading.sightings_end)..reading.sightings_end];
                runs.extend(Some((sightings, of_patch(patch as usize))).filter(|run| run.1 > 1e-25));
            }
        }
        runs
    }

    /// Finds the patches' direct light anew, at the sightings of the last round and of some sensors. There are more of
    /// them, and the patches were not shaped by them, which would leave the light at shadows' edges a little low.
    pub(super) fn sharpen_direct_light(&mut self, stage: Stage, from_sensors: Vec<(&[Sighting], f32)>) {
        const PARTS: usize = 8;
        let runs = [self.sightings(|patch| self.states[patch].importance), from_sensors].concat();
        // For each patch: how many sightings, their weight, and their weighted light.
        let sum_part = |part: usize| {
            let mut sums = vec![(0.0, 0.0, Direct::default()); self.states.len()];
            let mut shadows = Shadows::new(stage.optics);
            for (number, runs) in runs.chunks(stage.optics.shadow_batch() / 64).enumerate().skip(part).step_by(PARTS) {
                let seen = || {
                    runs.iter().flat_map(|(sightings, importance)| {
                        sightings.iter().map(move |sighting| (sighting, importance))
                    })
                };
                let viewpoints: Vec<Viewpoint> = seen().map(|(sighting, _)| sighting.viewpoint).collect();
                for ((sighting, importance), direct) in seen().zip(self.direct_light(
                    stage,
                    &mut shadows,
                    &viewpoints,
                    stage.seed.of([8, self.round, number]),
                )) {
                    let sum = &mut sums[sighting.patch as usize];
                    let weight = sighting.viewpoint.weight * importance;
                    *sum = (sum.0 + 1.0, sum.1 + weight, sum.2.plus(direct, weight));
                }
            }
            sums
        };
        let parts: Vec<_> = (0..PARTS).into_par_iter().with_max_len(1).map(sum_part).collect();
        for (patch, state) in self.states.iter_mut().enumerate() {
            let (count, weight, light) = parts
                .iter()
                .map(|sums| sums[patch])
                .fold((0.0, 0.0, Direct::default()), |a, b| (a.0 + b.0, a.1 + b.1, a.2.plus(b.2, 1.0)));
            // What was known counts as one more sighting, which steadies the patches that have few.
            let known = 1.0 / (count + 1.0_f32);
            state.direct =
                Direct::default().plus(state.direct, known).plus(light, (1.0 - known) / weight.max(f32::MIN_POSITIVE));
        }
        self.findings.clear();
    }

    pub(super) fn has_direct_light(&self, stage: Stage) -> bool {
        !self.sources.suns.is_empty() || !stage.emitters.is_empty()
    }

    /// From one ray to each sun and one to the emitters.
    fn direct_light(&self, stage: Stage, shadows: &mut Shadows, viewpoints: &[Viewpoint], seed: u64) -> Vec<Direct> {
        let mut direct: Vec<Direct> = stage
            .emitters
            .light(shadows, viewpoints, 1, seed)
            .into_iter()
            .map(|electric| Direct { sun: Rgb::BLACK, electric })
            .collect();
        for sun in &self.sources.suns {
            shadows
                .beam_on(viewpoints, sun.toward, |viewpoint, arrival| direct[viewpoint].sun += arrival.lux * sun.lux);
        }
        direct
    }

    /// Finds the direct light at each sample.
    pub(super) fn light_samples(&self, stage: Stage, samples: &mut [Sample]) {
        if !self.has_direct_light(stage) {
            return;
        }
        let light = |shadows: &mut Shadows, (number, samples): (usize, &mut [Sample])| {
            let viewpoints: Vec<Viewpoint> = samples.iter().map(|sample| sample.viewpoint).collect();
            let direct = self.direct_light(
                stage,
                shadows,
                &viewpoints,
                stage.seed.of([2, self.round, self.viewpoints.len() + number]),
            );
            samples.iter_mut().zip(direct).for_each(|(sample, direct)| sample.direct = direct);
        };
        samples
            .par_chunks_mut(stage.optics.shadow_batch())
            .enumerate()
            .for_each_init(|| Shadows::new(stage.optics), light);
    }
}

/// The sum of the samples' weights, and the mean of their direct light.
pub(super) fn weighted_mean(samples: &[Sample]) -> (f32, Direct) {
    let weight: f32 = samples.iter().map(|sample| sample.viewpoint.weight).sum();
    (
        weight,
        samples
            .iter()
            .fold(Direct::default(), |mean, sample| mean.plus(sample.direct, sample.viewpoint.weight / weight)),
    )
}
