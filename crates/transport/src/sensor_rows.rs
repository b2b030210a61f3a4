//! The hemicube of each sensor, refined until its noise is small enough.

use std::ops::Range;

use formfactor::{Earlier, Hemicube, Reading, Rows, Series};
use rayon::prelude::*;
use scene::Rgb;

use crate::context::{Context, Result};
use crate::estimate::Evidence;
use crate::groups::SensorGroup;
use crate::pass::{LEAST_TILES, MOST_SAMPLED_TILES, Pass};
use crate::patch_light::PatchLight;
use crate::sources::Direct;
use crate::transport::Transport;
use crate::tuning::Tuning;

/// Sensors that are drawn, and if need be drawn again, together.
const SENSORS_PER_TASK: usize = 32;
/// Each attempt has at least 1.7 times the tiles of the one before.
const MOST_ATTEMPTS: usize = 4;
/// Sensors whose rows are held at one time.
pub const SENSORS_PER_BATCH: usize = 20_000;

/// Some sensors' rows.
pub(crate) struct SensorRows {
    pub group: usize,
    /// Their places in it.
    pub members: Range<usize>,
    pub sensors: Vec<u32>,
    pub rows: Rows,
    /// From the planned sun and the emitters.
    pub direct: Vec<Direct>,
    pub readings: Vec<Reading>,
}

/// Sensors from all over the model, whose rows are held at one time.
pub(crate) struct SensorBatch {
    pub number: usize,
    pub blocks: Vec<SensorRows>,
}

impl SensorBatch {
    /// Each sensor's number, the light that its row gathers, and its direct light.
    pub fn gathered(&self, light: &PatchLight) -> impl Iterator<Item = (usize, Rgb, Direct)> + use<'_> {
        let gathered: Vec<Vec<Rgb>> = self.blocks.par_iter().map(|block| light.gathered_by(&block.rows)).collect();
        let sensors = self.blocks.iter().flat_map(|block| block.sensors.iter().zip(&block.direct));
        sensors
            .zip(gathered.into_iter().flatten())
            .map(|((&sensor, &direct), gathered)| (sensor as usize, gathered, direct))
    }
}

impl Transport {
    pub(crate) fn batch_count(&self) -> usize {
        self.sensor_count().div_ceil(SENSORS_PER_BATCH)
    }

    /// Draws one batch, adds the patches that it is first to see, and solves. If the patches' last pass took hit samples,
    /// so do the sensors, and the patches' direct light is found anew at all of them.
    pub(crate) fn gather_batch(&mut self, context: Context, batch: usize, last_pass: Pass) -> Result<SensorBatch> {
        let batch_count = self.batch_count();
        context.watcher.begin("sensors")?;
        let tasks = self.groups.iter().enumerate().flat_map(|(group, own)| {
            let count = own.sensors.len();
            (0..count).step_by(SENSORS_PER_TASK).map(move |first| (group, first..count.min(first + SENSORS_PER_TASK)))
        });
        let tasks: Vec<(usize, Range<usize>)> = tasks.skip(batch).step_by(batch_count).collect();
        let least_tiles = self.least_tiles(context.tuning);
        let most_sampled_tiles = 2.0 * MOST_SAMPLED_TILES * batch_count as f32 / self.sensor_count() as f32;
        context.watcher.expect(tasks.len());
        let series = |task: usize| {
            Neighbours::new(
                self,
                context,
                &self.groups[tasks[task].0],
                tasks[task].1.clone(),
                least_tiles,
                last_pass.hit_odds,
                most_sampled_tiles,
            )
        };
        let drawn =
            context.environment.draw(&self.matrix.surroundings(context), tasks.len(), series, false, |done| {
                context.watcher.advance(done)
            })?;
        let mut blocks = Vec::new();
        let mut first_hits = Vec::new();
        let mut hit_samples = Vec::new();
        for ((number, members), mut gathered) in tasks.into_iter().zip(drawn) {
            let group = &self.groups[number];
            for reading in &mut gathered.readings {
                reading.noise_lux = reading.noise_lux.hypot(group.direct_noise_lux / context.tuning.likely_noise);
            }
            // Each group counts alike, as its probe did, and this batch stands for all.
            let importance = batch_count as f32 * self.weight(group) / group.sensors.len() as f32;
            first_hits.extend(gathered.weighted_first_hits(|_| importance));
            hit_samples.push((gathered.hit_samples, importance));
            let sensors = group.sensors[members.clone()].to_vec();
            let direct = group.direct[members.clone()].to_vec();
            blocks.push(SensorRows {
                group: number,
                members,
                sensors,
                rows: gathered.rows,
                direct,
                readings: gathered.readings,
            });
        }

        context.watcher.begin("solving")?;
        let has_hit_samples = last_pass.hit_odds > 0.0;
        let mut last_pass = Pass { findings: last_pass.findings, ..Pass::default() };
        self.matrix.add_rows(context, first_hits, &mut last_pass)?;
        if has_hit_samples {
            let mut runs = last_pass.hit_samples(&self.matrix, |patch| self.matrix.states[patch].importance);
            runs.extend(hit_samples.iter().map(|(samples, importance)| (&samples[..], *importance)));
            self.matrix.sharpen_direct_light(context, runs);
        }
        drop(last_pass);
        match batch {
            0 => self.solve_afresh(context)?,
            _ => self.light.solve_planned(context, &self.matrix, self.target.tolerance())?,
        }
        Ok(SensorBatch { number: batch, blocks })
    }

    /// For each of a batch's sensors, under the planned light.
    pub(crate) fn evidence(&self, context: Context, batch: &SensorBatch) -> Vec<Evidence> {
        let albedo = self.matrix.albedo(&context.environment.model.materials);
        let noise = self.patch_noise(context, batch, &self.light, &albedo, |patch| self.matrix.states[patch].noise_lux);
        let blocks = batch.blocks.iter().zip(noise);
        let expected =
            blocks.flat_map(|(block, noise)| block.readings.iter().map(move |reading| (block.group, reading, noise)));
        let of_sensor =
            |((_, gathered, direct), (group, expected, noise)): ((usize, Rgb, Direct), (usize, &Reading, f32))| {
                Evidence {
                    region: self.groups[group].region,
                    lux: (gathered + direct.total()).luminance(),
                    own_noise: expected.noise_lux,
                    patch_noise: noise,
                    change: gathered.luminance() - expected.lux,
                }
            };
        batch.gathered(&self.light).zip(expected).map(of_sensor).collect()
    }

    /// In lux, for each block.
    pub(crate) fn patch_noise(
        &self,
        context: Context,
        batch: &SensorBatch,
        light: &PatchLight,
        albedo: &[Rgb],
        noise_lux: impl Fn(usize) -> f32,
    ) -> Vec<f32> {
        let rows: Vec<&Rows> = batch.blocks.iter().map(|block| &block.rows).collect();
        // The solve's own sweeps were accelerated, but went much farther than this needs.
        self.coarse.noise_at(context, &self.matrix, albedo, noise_lux, light.convergence.sweeps / 2, &rows)
    }

    /// Few tiles misjudge their own noise, and their few hit samples would outweigh the many of the patches.
    fn least_tiles(&self, tuning: &Tuning) -> f32 {
        let trusted = (tuning.least_tile_noise / self.target.sensors).powf(tuning.noise_exponent.recip());
        trusted.max(tuning.least_sensor_share * self.matrix.tiles() / self.sensor_count() as f32).max(LEAST_TILES)
    }
}

/// The hemicubes of some sensors of a group. Each one's tiles follow from the noise of those before it, never from
/// its own, which would bias it. If they all prove too noisy, they are drawn again.
struct Neighbours<'a> {
    transport: &'a Transport,
    context: Context<'a>,
    hit_odds: f32,
    /// A sensor's share of the tiles that may report hit samples.
    most_sampled_tiles: f32,
    group: &'a SensorGroup,
    members: Range<usize>,
    least_tiles: f32,
    attempt: usize,
    /// The tiles of the last hemicube.
    tiles: f32,
    /// Sums over this attempt: of one tile's relative variance, starting with a guess, and of the sensors' own.
    tile_variance: f32,
    variance: f32,
    /// What an earlier attempt found. A few quiet sensors must not talk the next one out of it.
    least_tile_variance: f32,
}

/// The relative variance that one tile would give.
pub(crate) fn tile_variance(tuning: &Tuning, noise: f32, tiles: f32) -> f32 {
    (noise * tiles.max(LEAST_TILES).powf(tuning.noise_exponent)).powi(2)
}

impl<'a> Neighbours<'a> {
    fn new(
        transport: &'a Transport,
        context: Context<'a>,
        group: &'a SensorGroup,
        members: Range<usize>,
        least_tiles: f32,
        hit_odds: f32,
        most_sampled_tiles: f32,
    ) -> Self {
        let tile_variance =
            tile_variance(context.tuning, group.probed_noise_lux / transport.scale_lux(group), group.probed_tiles);
        Self {
            transport,
            context,
            hit_odds,
            most_sampled_tiles,
            group,
            members,
            least_tiles,
            attempt: 0,
            tiles: 0.0,
            tile_variance,
            variance: 0.0,
            least_tile_variance: 0.0,
        }
    }
}

impl<'a> Series<'a> for Neighbours<'a> {
    fn plan(&mut self, drawn: &[Reading], next: &mut Vec<Hemicube<'a>>) -> Earlier {
        let tuning = self.context.tuning;
        let group = self.group;
        let goal = self.transport.target.sensors;
        let mut count = drawn.len();
        let mut earlier = Earlier::Kept;
        if let Some(reading) = drawn.last() {
            let noise =
                reading.noise_lux / (reading.lux + group.least_direct_lux).max(self.transport.floors_lux[group.region]);
            self.tile_variance += tile_variance(tuning, noise, self.tiles);
            self.variance += noise * noise;
        }
        if count == self.members.len() {
            let is_quiet = self.variance <= count as f32 * (tuning.most_rms_noise * goal).powi(2);
            if is_quiet || self.attempt + 1 == MOST_ATTEMPTS {
                return earlier;
            }
            self.least_tile_variance =
                (1.5 * self.tile_variance / (count + 1) as f32).max(self.least_tile_variance * 2.0);
            self.attempt += 1;
            self.tile_variance = self.least_tile_variance;
            self.variance = 0.0;
            count = 0;
            earlier = Earlier::Dropped;
        }
        let member = self.members.start + count;
        let most_tiles = tuning.most_tiles / (goal * goal);
        let needed = ((self.tile_variance / (count + 1) as f32).max(self.least_tile_variance) / (goal * goal))
            .powf(0.5 / tuning.noise_exponent);
        self.tiles = needed.min(most_tiles).max(self.least_tiles);
        next.push(Hemicube {
            viewpoints: &group.viewpoints[member..=member],
            importance_map: group.importance_map(),
            tiles: self.tiles,
            hit_odds: self.hit_odds.min(self.most_sampled_tiles / self.tiles),
            seed: self.context.seed.of([6, self.attempt, group.sensors[member] as usize]),
        });
        earlier
    }
}
