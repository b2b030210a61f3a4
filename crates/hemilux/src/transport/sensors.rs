//! Groups of sensors, and the hemicube of each sensor, refined until its noise is small enough.

use std::ops::Range;

use formfactor::{Earlier, Guide, Hemicube, Reading, Rows, Series, Shadows, Viewpoint};
use nalgebra::Vector3;
use rayon::prelude::*;
use scene::Rgb;
use visibility::Ray;

use super::network::LEAST_TILES;
use super::{Accuracy, Direct, Lit, Sources, Stage, Transport};
use crate::Result;

/// Sensors that face one way within a cube of this size, and see each other, see much the same.
const GROUP_M: f32 = 1.6;
/// Noise falls as this power of the number of tiles: between 0.5 for random samples and 0.75 for clean edges.
const NOISE_EXPONENT: f32 = 0.65;
/// Times the square of the noise that is aimed at: the most tiles for a picture's vertex, and for a sensor.
const MOST_TILES: [f32; 2] = [0.065, 3.0];
/// A hemicube's own estimate is cautious, as it steers the work. Its noise measures this share of that.
const LIKELY_NOISE: f32 = 0.72;
/// The noise that one tile is taken to have at the least, as a share.
const LEAST_ROUGHNESS: f32 = 0.12;
/// All sensors together have at least this share of the patches' tiles.
const LEAST_SHARE: f32 = 0.3;
/// However many tiles a sensor has, it reports sightings as if it had at most this many times the least.
const SIGHTED: f32 = 3.0;
/// A change that all sensors share counts by this factor. It comes mostly from the few samples of direct light in
/// the round before, and says half as much about the error as a change from one sensor to the next.
const COMMON_CHANGE: f32 = 0.45;
/// Sensors that are drawn, and if need be drawn again, together.
const SENSORS_PER_TASK: usize = 32;
/// No sensor keeps more noise than this many times the aim, such as from a sliver of sky between two slats.
const MOST_NOISE: f32 = 3.0;
const MOST_ATTEMPTS: usize = 4;

/// Neighbouring sensors that share a scout.
pub(super) struct Group {
    sensors: Vec<u32>,
    pub viewpoints: Vec<Viewpoint>,
    direct: Vec<Direct>,
    direct_noise_lux: f32,
    pub least_direct_lux: f32,
    /// What the scout found: its illuminance, its noise, and where its light comes from.
    pub lux: f32,
    pub emphasis: f32,
    pub scouted_tiles: f32,
    pub scouted_noise_lux: f32,
    pub guide: Option<Box<Guide>>,
}

impl Group {
    pub fn guide(&self) -> &Guide {
        self.guide.as_deref().unwrap_or(Guide::even())
    }
}

pub(super) fn group(stage: Stage, sources: &Sources, sensors: &[Viewpoint], accuracy: Accuracy) -> Vec<Group> {
    let key = |&sensor: &u32| {
        let Viewpoint { position, normal, .. } = sensors[sensor as usize];
        // Storey by storey, so that what one group has brought into the cache serves the next.
        (
            <[i32; 3]>::from(position.zyx().map(|c| (c / GROUP_M).floor() as i32)),
            <[i8; 3]>::from(normal.map(|c| (1.4 * c).round() as i8)),
        )
    };
    let mut order: Vec<u32> = (0..sensors.len() as u32).collect();
    order.par_sort_by_cached_key(key);
    let cells: Vec<&[u32]> = order.chunk_by(|a, b| key(a) == key(b)).collect();
    let groups_in = |shadows: &mut Shadows, cell: &&[u32]| {
        let to_group = |members: Vec<u32>| {
            let viewpoints: Vec<Viewpoint> = members.iter().map(|&sensor| sensors[sensor as usize]).collect();
            let (electric, direct_noise_lux) =
                electric_light(stage, shadows, &viewpoints, accuracy, members[0] as usize);
            let lux = |(viewpoint, electric)| Direct { sun: sources.sun_at(shadows, viewpoint), electric };
            let direct: Vec<Direct> = viewpoints.iter().zip(electric).map(lux).collect();
            let least_direct_lux = direct.iter().map(|lux| lux.total().luminance()).fold(f32::MAX, f32::min);
            Group {
                sensors: members,
                viewpoints,
                direct,
                direct_noise_lux,
                least_direct_lux,
                lux: 0.0,
                emphasis: 1.0,
                scouted_tiles: 0.0,
                scouted_noise_lux: 0.0,
                guide: None,
            }
        };
        in_sight_of_each_other(stage, sensors, cell).into_iter().map(to_group).collect::<Vec<_>>()
    };
    cells.par_iter().map_init(|| Shadows::new(stage.optics), groups_in).flatten_iter().collect()
}

/// The emitters' light at some neighbouring sensors, and its rms noise. Rays are added until that is small enough.
fn electric_light(
    stage: Stage,
    shadows: &mut Shadows,
    viewpoints: &[Viewpoint],
    accuracy: Accuracy,
    name: usize,
) -> (Vec<Rgb>, f32) {
    let goal = accuracy.sensors;
    let mut rays = if accuracy.is_promised { (0.5 / goal) as usize } else { 2 };
    loop {
        let [first, second] =
            [0, 1].map(|half| stage.emitters.light(shadows, viewpoints, rays, stage.seed.of([5, rays + half, name])));
        let lux: Vec<Rgb> = first.iter().zip(&second).map(|(&first, &second)| (first + second) * 0.5).collect();
        let mean = |values: &mut dyn Iterator<Item = f32>| values.sum::<f32>() / lux.len() as f32;
        let noise_lux =
            mean(&mut lux.iter().zip(first).map(|(both, one)| (both.luminance() - one.luminance()).powi(2))).sqrt();
        if noise_lux <= 0.6 * goal * mean(&mut lux.iter().map(|lux| lux.luminance()))
            || rays as f32 > 30.0 / goal
            || !accuracy.is_promised
        {
            return (lux, noise_lux);
        }
        rays *= 4;
    }
}

/// Parts sensors that a wall stands between, so that a dim room is not judged by the bright one next door.
fn in_sight_of_each_other(stage: Stage, sensors: &[Viewpoint], cell: &[u32]) -> Vec<Vec<u32>> {
    const MOST_PARTS: usize = 6;
    let eye = |sensor: u32| -> Vector3<f64> {
        (sensors[sensor as usize].position + sensors[sensor as usize].normal * 0.01).cast()
    };
    let mut parts = Vec::new();
    let mut rest = cell.to_vec();
    while rest.len() > 1 && parts.len() + 1 < MOST_PARTS {
        let leader = rest[rest.len() / 2];
        let rays: Vec<Ray> = rest.iter().map(|&sensor| Ray::between(eye(leader).into(), eye(sensor).into())).collect();
        let mut hits = stage.optics.model.tracer.cast(&rays).into_iter();
        let (seen, hidden) = rest.iter().partition(|_| hits.next().flatten().is_none());
        parts.push(seen);
        rest = hidden;
    }
    parts.extend(Some(rest).filter(|rest| !rest.is_empty()));
    parts
}

/// Some sensors' rows.
pub struct Part {
    pub sensors: Vec<u32>,
    pub rows: Rows,
    /// From the planned sun and the emitters.
    pub direct: Vec<Direct>,
    readings: Vec<Reading>,
}

pub struct Batch {
    pub parts: Vec<Part>,
}

impl Batch {
    pub(super) fn len(&self) -> usize {
        self.parts.iter().map(|part| part.sensors.len()).sum()
    }

    /// Each sensor's number, the light that its row gathers, and its direct light.
    pub fn gathered(&self, lit: &Lit) -> impl Iterator<Item = (usize, Rgb, Direct)> + use<'_> {
        let gathered: Vec<Vec<Rgb>> = self.parts.par_iter().map(|part| lit.gathered_by(&part.rows)).collect();
        let sensors = self.parts.iter().flat_map(|part| part.sensors.iter().zip(&part.direct));
        sensors
            .zip(gathered.into_iter().flatten())
            .map(|((&sensor, &direct), gathered)| (sensor as usize, gathered, direct))
    }

    /// How the sensors' values differ from what the last round expected, as shares: by the rms, and by the fourth
    /// root of the mean fourth power, which one unsettled room among many does not escape.
    pub(super) fn change(&self, lit: &Lit, dim_lux: f32, most: f32) -> [f32; 2] {
        let expected = self.parts.iter().flat_map(|part| &part.readings);
        let change = |((_, gathered, direct), expected): ((usize, Rgb, Direct), &Reading)| {
            (gathered.luminance() - expected.lux) / (gathered + direct.total()).luminance().max(dim_lux)
        };
        let changes: Vec<f32> =
            self.gathered(lit).zip(expected).map(change).map(|own| own.clamp(-most, most)).collect();
        let discount = (1.0 - COMMON_CHANGE) * changes.iter().sum::<f32>() / changes.len() as f32;
        [2, 4].map(|power| {
            let sum: f32 = changes.iter().map(|change| (change - discount).powi(power)).sum();
            (sum / changes.len() as f32).powf((power as f32).recip())
        })
    }

    pub(super) fn squared_noise(&self, dim_lux: f32) -> f64 {
        let sensors = self.parts.iter().flat_map(|part| part.readings.iter().zip(&part.direct));
        let noise = sensors
            .map(|(reading, direct)| reading.noise_lux / (reading.lux + direct.total().luminance()).max(dim_lux));
        noise.map(|noise| f64::from(LIKELY_NOISE * noise).powi(2)).sum()
    }
}

impl Transport {
    /// Draws one batch, which has sensors from all over the model, and lights the network.
    pub(super) fn gather_batch(&mut self, stage: Stage, batch: usize) -> Result<Batch> {
        stage.progress.begin("sensors")?;
        let tasks = self.groups.iter().flat_map(|group| {
            let count = group.sensors.len();
            (0..count).step_by(SENSORS_PER_TASK).map(move |first| (group, first..count.min(first + SENSORS_PER_TASK)))
        });
        let tasks: Vec<(&Group, Range<usize>)> = tasks.skip(batch).step_by(self.batch_count).collect();
        let least_tiles = self.least_tiles();
        stage.progress.expect(tasks.len());
        let series = |task: usize| Neighbours::new(self, stage.seed, tasks[task].0, tasks[task].1.clone(), least_tiles);
        let drawn =
            self.network.surroundings(stage).draw(tasks.len(), series, false, |done| stage.progress.advance(done))?;
        let mut parts = Vec::new();
        let mut discoveries = Vec::new();
        let mut sightings = Vec::new();
        for ((group, members), mut gathered) in tasks.into_iter().zip(drawn) {
            for reading in &mut gathered.readings {
                reading.noise_lux = reading.noise_lux.hypot(group.direct_noise_lux / LIKELY_NOISE);
            }
            // Each group counts alike, as its scout did, and this batch stands for all.
            let importance = self.batch_count as f32
                / (group.lux.max(self.dim_lux) * (self.groups.len() * group.sensors.len()) as f32);
            discoveries.extend(gathered.weighted_discoveries(|_| importance));
            sightings.push((gathered.sightings, importance));
            let sensors = group.sensors[members.clone()].to_vec();
            let direct = group.direct[members].to_vec();
            parts.push(Part { sensors, rows: gathered.rows, direct, readings: gathered.readings });
        }

        stage.progress.begin("solving")?;
        self.network.newcomer_tiles = 0.0;
        self.network.welcome(stage, discoveries, 0.0)?;
        if std::mem::take(&mut self.sighting_odds) > 0.0 {
            self.network.sharpen_direct_light(
                stage,
                sightings.iter().map(|(sightings, importance)| (&sightings[..], *importance)).collect(),
            );
        }
        if batch == 0 {
            // The survey's coarse patches leave traces in the first guess, even of light in a sealed room.
            self.lit = Lit::default();
        }
        self.lit.solve_planned(stage, &self.network, self.tolerance())?;
        Ok(Batch { parts })
    }

    /// The error that the iteration may leave in any patch: negligible beside that of the form factors.
    pub fn tolerance(&self) -> f32 {
        self.accuracy.patches / 5.0
    }

    /// Few tiles misjudge their own noise, and their few sightings would outweigh the many of the patches.
    fn least_tiles(&self) -> f32 {
        let sensors: usize = self.groups.iter().map(|group| group.sensors.len()).sum();
        let trusted = (LEAST_ROUGHNESS / self.accuracy.sensors).powf(NOISE_EXPONENT.recip());
        if self.accuracy.is_promised { trusted.max(LEAST_SHARE * self.network.tiles() / sensors as f32) } else { 0.0 }
            .max(LEAST_TILES)
    }
}

/// The hemicubes of some sensors of a group. Each one's tiles follow from the noise of those before it, never from
/// its own, which would bias it. If they all prove too noisy, they are drawn again.
struct Neighbours<'a> {
    transport: &'a Transport,
    seed: formfactor::Seed,
    group: &'a Group,
    members: Range<usize>,
    least_tiles: f32,
    attempt: usize,
    /// The tiles of the last hemicube.
    tiles: f32,
    /// Sums over this attempt: of the roughness, starting with a guess at it, and of the relative variance.
    roughness: f32,
    variance: f32,
    /// The largest relative noise in this attempt.
    worst: f32,
    /// What an earlier attempt found. A few quiet sensors must not talk the next one out of it.
    least_roughness: f32,
}

/// The relative variance that one tile would give.
fn roughness(noise: f32, tiles: f32) -> f32 {
    (noise * tiles.max(LEAST_TILES).powf(NOISE_EXPONENT)).powi(2)
}

impl<'a> Neighbours<'a> {
    fn new(
        transport: &'a Transport,
        seed: formfactor::Seed,
        group: &'a Group,
        members: Range<usize>,
        least_tiles: f32,
    ) -> Self {
        let roughness = roughness(group.scouted_noise_lux / group.lux.max(transport.dim_lux), group.scouted_tiles);
        Self {
            transport,
            seed,
            group,
            members,
            least_tiles,
            attempt: 0,
            tiles: 0.0,
            roughness,
            variance: 0.0,
            worst: 0.0,
            least_roughness: 0.0,
        }
    }
}

impl<'a> Series<'a> for Neighbours<'a> {
    fn plan(&mut self, drawn: &[Reading], next: &mut Vec<Hemicube<'a>>) -> Earlier {
        let &Transport { accuracy, dim_lux, sighting_odds, .. } = self.transport;
        let group = self.group;
        let goal = accuracy.sensors;
        let mut count = drawn.len();
        let mut earlier = Earlier::Kept;
        if let Some(reading) = drawn.last() {
            let noise = reading.noise_lux / (reading.lux + group.least_direct_lux).max(dim_lux);
            self.roughness += roughness(noise, self.tiles);
            self.variance += noise * noise;
            self.worst = self.worst.max(noise);
        }
        if count == self.members.len() {
            let is_quiet = self.variance <= count as f32 * (1.6 * goal).powi(2) && self.worst <= MOST_NOISE * goal;
            if is_quiet || self.attempt + 1 == MOST_ATTEMPTS || !accuracy.is_promised {
                return earlier;
            }
            self.least_roughness = (1.5 * self.roughness / (count + 1) as f32).max(self.least_roughness * 2.0);
            self.attempt = self.attempt + 1;
            self.roughness = self.least_roughness;
            self.variance = 0.0;
            self.worst = 0.0;
            count = 0;
            earlier = Earlier::Dropped;
        }
        let member = self.members.start + count;
        let most_tiles = MOST_TILES[usize::from(accuracy.is_promised)] / (goal * goal);
        let needed = ((self.roughness / (count + 1) as f32).max(self.least_roughness) / (goal * goal))
            .powf(0.5 / NOISE_EXPONENT);
        self.tiles = needed.min(most_tiles).max(self.least_tiles);
        next.push(Hemicube {
            viewpoints: &group.viewpoints[member..=member],
            guide: group.guide(),
            tiles: self.tiles,
            sighting_odds: sighting_odds * (SIGHTED * self.least_tiles / self.tiles).min(1.0),
            seed: self.seed.of([6, self.attempt, group.sensors[member] as usize]),
        });
        earlier
    }
}
