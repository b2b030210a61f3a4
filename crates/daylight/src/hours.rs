//! Goes through the hours for a few sensors at a time, so that sensors by hours is never held.

use formfactor::{Environment, Viewpoint};
use nalgebra::DMatrix;
use rayon::prelude::*;
use sky::dome::{self, PATCHES};
use spaces::Sensors;
use transport::{Context, ErrorTarget, Quality, Response, Result};

use crate::blinds::{Blinds, Shaded};
use crate::climate::{Climate, SENSORS_PER_CHUNK};
use crate::coefficients::{COEFFICIENTS_PER_SENSOR, Coefficients};

/// The lit hours of some sensors of one zone.
pub struct Hours<'a> {
    pub zone: usize,
    pub sensors: Vec<usize>,
    climate: &'a Climate,
    coefficients: Vec<&'a [f32]>,
    /// Each has a row for each hour and a column for each sensor.
    lux: DMatrix<f32>,
    sun_lux: DMatrix<f32>,
    shaded_lux: Option<DMatrix<f32>>,
}

/// Each method takes a sensor's place in `sensors`.
impl Hours<'_> {
    /// With the blinds open.
    pub fn lux(&self, place: usize) -> &[f32] {
        column(&self.lux, place)
    }

    /// The part of that which is direct, unreflected sun.
    pub fn sun_lux(&self, place: usize) -> &[f32] {
        column(&self.sun_lux, place)
    }

    /// With the blinds working, if there are any.
    pub fn shaded_lux(&self, place: usize) -> Option<&[f32]> {
        self.shaded_lux.as_ref().map(|lux| column(lux, place))
    }

    /// For each sensor.
    pub fn daylight_factors_pct(&self) -> Vec<f64> {
        let overcast = self.climate.overcast.exitance_of_subpatches();
        let lux = |own: &&[f32]| {
            overcast.iter().zip(*own).map(|(exitance, coefficient)| f64::from(exitance * coefficient)).sum()
        };
        self.coefficients.iter().map(lux).collect()
    }

    /// For each sensor, its lux per cd/m2 of each of Tregenza's patches about true north.
    pub fn tregenza_coefficients(&self) -> Vec<[f32; PATCHES]> {
        let true_patch =
            |subpatch: &dome::Cell| dome::patch_toward(&sky::turned(&subpatch.centre, -self.climate.north_deg));
        let patches: Vec<usize> = dome::subpatches().iter().map(true_patch).collect();
        let summed = |own: &&[f32]| {
            let mut sums = [0.0; PATCHES];
            patches
                .iter()
                .zip(*own)
                .for_each(|(&patch, coefficient)| sums[patch] += std::f32::consts::PI * coefficient);
            sums
        };
        self.coefficients.iter().map(summed).collect()
    }
}

fn column(matrix: &DMatrix<f32>, place: usize) -> &[f32] {
    &matrix.as_slice()[place * matrix.nrows()..][..matrix.nrows()]
}

/// Solves a year at some sensors, and returns its rms error in per cent.
///
/// `reduce` is called on many threads, and `collect` with each of its results in a fixed order.
pub fn hours<T: Send, E: From<transport::Error> + Send>(
    context: Context,
    climate: &Climate,
    sensors: &Sensors,
    quality: Quality,
    blinds: Option<&Blinds>,
    reduce: impl Fn(Hours) -> Result<T, E> + Sync,
    mut collect: impl FnMut(T),
) -> Result<f64, E> {
    let context = context.without_emitters();
    let viewpoints: Vec<Viewpoint> = sensors.in_scene.iter().map(Viewpoint::of).collect();
    let mut zone_of = vec![0; viewpoints.len()];
    for (number, zone) in sensors.zones.iter().enumerate() {
        zone.sensors.iter().for_each(|&sensor| zone_of[sensor as usize] = number);
    }
    // One hour's sky is less even than the year's, and so noisier.
    let target = ErrorTarget::new(quality);
    let target = ErrorTarget { sensors: 0.8 * target.sensors, patches: 0.9 * target.patches };

    let of_batch = |response: &Response| {
        context.watcher.begin("coefficients")?;
        let solver = Coefficients { context, response };
        let coefficients = solver.all()?;
        let shaded = blinds.map(|blinds| blinds.shade(solver)).transpose()?;
        let batch =
            SolvedBatch { environment: context.environment, climate, viewpoints: &viewpoints, coefficients, shaded };

        context.watcher.begin("hours")?;
        let mut members: Vec<Member> =
            response.sensors().enumerate().map(|(row, sensor)| Member { sensor, row }).collect();
        members.sort_by_key(|member| zone_of[member.sensor]);
        let zones = members.chunk_by(|a, b| zone_of[a.sensor] == zone_of[b.sensor]);
        let chunks: Vec<&[Member]> = zones.flat_map(|zone| zone.chunks(SENSORS_PER_CHUNK)).collect();
        context.watcher.expect(chunks.len());
        let of_chunk = |chunk: &&[Member]| {
            context.watcher.advance(1)?;
            reduce(batch.hours(chunk, zone_of[chunk[0].sensor]))
        };
        let reduced: Vec<T> = chunks.par_iter().with_max_len(1).map(of_chunk).collect::<Result<_, E>>()?;
        reduced.into_iter().for_each(&mut collect);
        Ok::<_, E>(())
    };
    let response = transport::converge(context, climate.typical(), &viewpoints, target)?;
    Ok(response.each_batch(context, of_batch)?.1)
}

/// A sensor, and its row in a batch.
struct Member {
    sensor: usize,
    row: usize,
}

struct SolvedBatch<'a> {
    environment: Environment<'a>,
    climate: &'a Climate,
    viewpoints: &'a [Viewpoint],
    coefficients: Vec<f32>,
    shaded: Option<Shaded<'a>>,
}

impl SolvedBatch<'_> {
    fn hours(&self, members: &[Member], zone: usize) -> Hours<'_> {
        let climate = self.climate;
        let rows: Vec<usize> = members.iter().map(|member| member.row).collect();
        let coefficients: Vec<&[f32]> = rows
            .iter()
            .map(|row| &self.coefficients[row * COEFFICIENTS_PER_SENSOR..][..COEFFICIENTS_PER_SENSOR])
            .collect();
        let mut lux = climate.lit.diffuse_lux(&coefficients);
        let mut shaded_lux = self.shaded.as_ref().map(|shaded| shaded.diffuse_lux(climate, zone, &rows, &lux));
        let mut sun_lux = DMatrix::zeros(lux.nrows(), members.len());
        let viewpoints: Vec<Viewpoint> = members.iter().map(|member| self.viewpoints[member.sensor]).collect();
        climate.sun_on(self.environment, &viewpoints, |sensor, hour, beam, arrival| {
            lux[(hour, sensor)] += beam;
            sun_lux[(hour, sensor)] += if arrival.is_mirrored { 0.0 } else { beam };
            if let Some((lux, blinds)) = shaded_lux.as_mut().zip(self.shaded.as_ref())
                && !blinds.stops(self.environment, zone, hour, &arrival)
            {
                lux[(hour, sensor)] += beam;
            }
        });
        let sensors = members.iter().map(|member| member.sensor).collect();
        Hours { zone, sensors, climate, coefficients, lux, sun_lux, shaded_lux }
    }
}
