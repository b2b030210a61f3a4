//! Groups of neighbouring sensors, and their direct light.

use formfactor::{ImportanceMap, Receivers, Shadows, Viewpoint};
use nalgebra::Vector3;
use rayon::prelude::*;
use scene::Rgb;
use visibility::Ray;

use crate::context::Context;
use crate::sources::{Direct, Sources};
use crate::target::ErrorTarget;
use crate::tuning::Tuning;

/// Sensors in regions, each of which must reach the error target by its own light.
#[derive(Clone)]
pub struct SensorSet {
    pub viewpoints: Vec<Viewpoint>,
    /// For each sensor.
    pub regions: Vec<u32>,
}

impl SensorSet {
    pub fn of_one_region(viewpoints: Vec<Viewpoint>) -> Self {
        Self { regions: vec![0; viewpoints.len()], viewpoints }
    }

    /// The numbers of those in some regions.
    pub(crate) fn among(&self, is_wanted: Option<&[bool]>) -> Vec<u32> {
        (0..)
            .zip(&self.regions)
            .filter(|(_, region)| is_wanted.is_none_or(|own| own[**region as usize]))
            .map(|(sensor, _)| sensor)
            .collect()
    }

    pub(crate) fn region_count(&self) -> usize {
        self.regions.iter().max().map_or(0, |&last| last as usize + 1)
    }
}

/// Neighbouring sensors that share a probe.
#[derive(Clone)]
pub(crate) struct SensorGroup {
    pub region: usize,
    /// What it counts for among all groups, and among those of its region.
    pub share: f32,
    pub share_of_region: f32,
    pub sensors: Vec<u32>,
    pub viewpoints: Vec<Viewpoint>,
    pub direct: Vec<Direct>,
    pub direct_noise_lux: f32,
    pub least_direct_lux: f32,
    /// What the probe found: its illuminance, its noise, and where its light comes from.
    pub lux: f32,
    pub emphasis: f32,
    pub probed_tiles: f32,
    pub probed_noise_lux: f32,
    pub importance_map: Option<Box<ImportanceMap>>,
}

impl SensorGroup {
    pub fn importance_map(&self) -> &ImportanceMap {
        self.importance_map.as_deref().unwrap_or(ImportanceMap::even())
    }
}

/// A cube, and a direction.
pub(crate) type Cell = ([i32; 3], [i8; 3]);

/// Cells sort storey by storey, so that what one group has brought into the cache serves the next.
pub(crate) fn cell_of(Viewpoint { position, normal, .. }: &Viewpoint, tuning: &Tuning) -> Cell {
    (position.zyx().map(|c| (c / tuning.group_m).floor() as i32).into(), normal.map(|c| (1.4 * c).round() as i8).into())
}

pub(crate) fn group(
    context: Context,
    sources: &Sources,
    SensorSet { viewpoints: sensors, regions }: &SensorSet,
    mut order: Vec<u32>,
    target: ErrorTarget,
) -> Vec<SensorGroup> {
    let key = |&sensor: &u32| (cell_of(&sensors[sensor as usize], context.tuning), regions[sensor as usize]);
    order.par_sort_by_cached_key(key);
    let cells: Vec<&[u32]> = order.chunk_by(|a, b| key(a) == key(b)).collect();
    let groups_in = |shadows: &mut Shadows, cell: &&[u32]| {
        let to_group = |members: Vec<u32>| {
            let viewpoints: Vec<Viewpoint> = members.iter().map(|&sensor| sensors[sensor as usize]).collect();
            let (electric, direct_noise_lux) =
                electric_light(context, shadows, &viewpoints, target, members[0] as usize);
            let lux = |(viewpoint, electric)| Direct { sun: sources.sun_at(shadows, viewpoint), electric };
            let direct: Vec<Direct> = viewpoints.iter().zip(electric).map(lux).collect();
            let least_direct_lux = direct.iter().map(|lux| lux.total().luminance()).fold(f32::MAX, f32::min);
            SensorGroup {
                region: regions[members[0] as usize] as usize,
                share: 0.0,
                share_of_region: 0.0,
                sensors: members,
                viewpoints,
                direct,
                direct_noise_lux,
                least_direct_lux,
                lux: 0.0,
                emphasis: 1.0,
                probed_tiles: 0.0,
                probed_noise_lux: 0.0,
                importance_map: None,
            }
        };
        in_sight_of_each_other(context, sensors, cell).into_iter().map(to_group).collect::<Vec<_>>()
    };
    cells.par_iter().map_init(|| Shadows::new(context.environment), groups_in).flatten_iter().collect()
}

/// The emitters' light at some neighbouring sensors, and its rms noise. Rays are added until that is small enough.
fn electric_light(
    context: Context,
    shadows: &mut Shadows,
    viewpoints: &[Viewpoint],
    target: ErrorTarget,
    name: usize,
) -> (Vec<Rgb>, f32) {
    let goal = target.sensors;
    let mut rays = ((context.tuning.first_shadow_rays / goal) as usize).max(2);
    // Consecutive viewpoints choose their emitters apart. Two separate draws could choose alike at every sensor, and
    // agree by chance.
    let doubled: Vec<Viewpoint> = viewpoints.iter().flat_map(|&viewpoint| [viewpoint; 2]).collect();
    loop {
        let halves =
            context.emitters.light(shadows, &doubled, Receivers::Points, rays, context.seed.of([5, rays, name]));
        let lux: Vec<Rgb> = halves.chunks(2).map(|pair| (pair[0] + pair[1]) * 0.5).collect();
        let mean = |values: &mut dyn Iterator<Item = f32>| values.sum::<f32>() / lux.len() as f32;
        let off_mean = |pair: &[Rgb]| 0.5 * (pair[0].luminance() - pair[1].luminance());
        let noise_lux = mean(&mut halves.chunks(2).map(|pair| off_mean(pair).powi(2))).sqrt();
        if noise_lux <= context.tuning.shadow_noise * goal * mean(&mut lux.iter().map(|lux| lux.luminance()))
            || rays as f32 > context.tuning.most_shadow_rays / goal
        {
            return (lux, noise_lux);
        }
        rays *= 4;
    }
}

/// Parts sensors that a wall stands between, so that a dim room is not judged by the bright one next door.
fn in_sight_of_each_other(context: Context, sensors: &[Viewpoint], cell: &[u32]) -> Vec<Vec<u32>> {
    const MOST_PARTS: usize = 6;
    let eye = |sensor: u32| -> Vector3<f64> {
        (sensors[sensor as usize].position + sensors[sensor as usize].normal * 0.01).cast()
    };
    let mut parts = Vec::new();
    let mut rest = cell.to_vec();
    while rest.len() > 1 && parts.len() + 1 < MOST_PARTS {
        let leader = rest[rest.len() / 2];
        let rays: Vec<Ray> = rest.iter().map(|&sensor| Ray::between(eye(leader).into(), eye(sensor).into())).collect();
        let mut hits = context.environment.model.tracer.cast(&rays).into_iter();
        let (seen, hidden) = rest.iter().partition(|_| hits.next().flatten().is_none());
        parts.push(seen);
        rest = hidden;
    }
    parts.extend(Some(rest).filter(|rest| !rest.is_empty()));
    parts
}
