//! Light on every surface. The patches are refined for a sample of the surfaces, and any point is then gathered from them.

use formfactor::{Hemicube, ImportanceMap, Viewpoint};
use nalgebra::Vector3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scene::Rgb;

use crate::context::{Context, Result};
use crate::groups::{Cell, SensorGroup, SensorSet, cell_of};
use crate::pass::{LEAST_TILES, Pass};
use crate::refinement::Refinement;
use crate::sensor_rows::tile_variance;
use crate::sources::Sources;
use crate::target::ErrorTarget;
use crate::transport::Transport;

/// The sample has a point for this much weight, which is some tens for a probe, but is no smaller than this.
const WEIGHT_PER_SAMPLE: f32 = 2.0;
const LEAST_SAMPLES: f32 = 500.0;
const POINTS_PER_TASK: usize = 64;
/// The rows of this many tiles are held at one time: about 200 MB.
const TILES_PER_BATCH: f32 = 2e6;

pub struct Survey {
    transport: Transport,
    groups: FxHashMap<Cell, Vec<u32>>,
    batches: usize,
}

/// Some of the points, drawn by their weights. Every cell that weighs a step has one.
fn sample(context: Context, points: &[Viewpoint]) -> Vec<Viewpoint> {
    let mut points = points.to_vec();
    points.par_sort_by_cached_key(|point| cell_of(point, context.tuning));
    let step = WEIGHT_PER_SAMPLE.min(points.iter().map(|point| point.weight).sum::<f32>() / LEAST_SAMPLES);
    let mut due = 0.0;
    let is_due = |point: &Viewpoint| {
        due -= point.weight.min(step);
        let is_due = due < 0.0;
        due += if is_due { step } else { 0.0 };
        is_due
    };
    points.into_iter().filter(is_due).map(|point| Viewpoint { weight: 1.0, ..point }).collect()
}

impl Survey {
    /// The points cover the surfaces, and their weights say how much each matters.
    pub fn new(context: Context, sources: Sources, points: &[Viewpoint], target: ErrorTarget) -> Result<Self> {
        let sample = SensorSet::of_one_region(sample(context, points));
        let transport = Refinement::new(context, sources, sample, target).patches(context)?;
        let mut groups: FxHashMap<Cell, Vec<u32>> = FxHashMap::default();
        for (group, number) in transport.groups.iter().zip(0..) {
            groups.entry(cell_of(&group.viewpoints[0], context.tuning)).or_default().push(number);
        }
        Ok(Self { transport, groups, batches: 0 })
    }

    pub fn transport(&self) -> &Transport {
        &self.transport
    }

    /// The group whose probe saw most nearly what a point sees.
    fn group_at(&self, context: Context, point: &Viewpoint) -> Option<&SensorGroup> {
        let at = |step: Vector3<f32>| {
            let position = point.position + step * context.tuning.group_m / 2.0;
            self.groups.get(&cell_of(&Viewpoint { position, ..*point }, context.tuning))
        };
        // A cell may hold only the edge of a surface.
        let [u, v] = scene::tangents(&point.normal);
        let groups = [Vector3::zeros(), u, v, -u, -v].into_iter().find_map(at)?;
        let nearness = |group: &&SensorGroup| {
            group.viewpoints.iter().map(|own| (own.position - point.position).norm_squared().to_bits()).min()
        };
        groups.iter().map(|&group| &self.transport.groups[group as usize]).min_by_key(nearness)
    }

    /// A point's importance map and tiles. The noise that is allowed falls as the fourth root of its weight, which gives
    /// the least weighted variance for the work.
    fn plan(&self, context: Context, point: &Viewpoint) -> (&ImportanceMap, f32) {
        let tuning = context.tuning;
        let goal = self.transport.target.sensors / point.weight.sqrt().sqrt();
        let group = self.group_at(context, point);
        let variance = group.map_or(tuning.most_tiles, |group| {
            tile_variance(tuning, group.probed_noise_lux / self.transport.scale_lux(group), group.probed_tiles)
        });
        let tiles = (variance.min(tuning.most_tiles) / (goal * goal)).powf(0.5 / tuning.noise_exponent);
        (group.map_or(ImportanceMap::even(), SensorGroup::importance_map), tiles.max(LEAST_TILES))
    }

    /// Skylight and reflected light at each point, and its noise as a share. A weight of 1 asks for the target's noise.
    pub fn gather(&mut self, context: Context, points: &[Viewpoint]) -> Result<Vec<(Rgb, f32)>> {
        context.watcher.begin("surfaces")?;
        let tiles: Vec<f32> = points.par_iter().map(|point| self.plan(context, point).1).collect();
        let batches = (tiles.iter().sum::<f32>() / TILES_PER_BATCH).ceil().max(1.0) as usize;
        let mut found = Vec::with_capacity(points.len());
        for batch in points.chunks(points.len().div_ceil(batches).max(1)) {
            found.extend(self.gather_batch(context, batch)?);
        }
        Ok(found)
    }

    fn gather_batch(&mut self, context: Context, points: &[Viewpoint]) -> Result<Vec<(Rgb, f32)>> {
        self.batches += 1;
        let tasks: Vec<&[Viewpoint]> = points.chunks(POINTS_PER_TASK.min(points.len().div_ceil(32))).collect();
        context.watcher.expect(tasks.len());
        let own = &*self;
        let series = |task: usize| {
            tasks[task].iter().enumerate().map(move |(number, point)| {
                let (importance_map, tiles) = own.plan(context, point);
                let seed = context.seed.of([14, own.batches, task * POINTS_PER_TASK + number]);
                Hemicube { viewpoints: std::slice::from_ref(point), importance_map, tiles, hit_odds: 0.0, seed }
            })
        };
        let around = self.transport.matrix.surroundings(context);
        let drawn =
            context.environment.draw(&around, tasks.len(), series, false, |done| context.watcher.advance(done))?;
        drop(around);

        let Transport { matrix, light, target, .. } = &mut self.transport;
        let first_hits: Vec<_> = drawn.iter().flat_map(|own| own.weighted_first_hits(|_| f32::EPSILON)).collect();
        if !first_hits.is_empty() {
            let known = matrix.blocks.len();
            matrix.add_rows(context, first_hits, &mut Pass::default())?;
            light.solve_newcomers(context, matrix, known, target.tolerance())?;
        }
        let light = &*light;
        let with_noise = drawn.par_iter().flat_map_iter(|own| {
            let noise = own.readings.iter().map(|reading| reading.noise_lux / reading.lux.max(f32::MIN_POSITIVE));
            light.gathered_by(&own.rows).into_iter().zip(noise)
        });
        Ok(with_noise.collect())
    }
}
