//! Goes through the hours for a few sensors at a time, and keeps only sums.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex};

use formfactor::{Arrival, Shadows, Viewpoint};
use metrics::AnnualFigures;
use metrics::standards::EN_LUX;
use rayon::prelude::*;
use sky::dome::{self, PATCHES};

use super::blinds::{Blinds, Shaded};
use super::coefficients::{PER_SENSOR, Solver};
use super::{Climate, Settings};
use crate::files::unwritable;
use crate::transport::{Accuracy, Transport};
use crate::{Building, Result};

/// Sensors whose hours are held at one time, by each thread.
pub(super) const CHUNK: usize = 96;

#[derive(Clone, Default)]
pub(super) struct SensorSums {
    pub figures: AnnualFigures,
    pub da_with_blinds_pct: f64,
    pub daylight_factor_pct: f64,
    /// The daylight hours in which it reaches each of EN 17037's illuminances.
    pub hours_reaching: [u32; 4],
    /// On Tregenza's patches, if they are to be exported.
    pub coefficients: Vec<f32>,
}

/// Over a zone's sensors, for each lit hour.
#[derive(Clone)]
pub(super) struct ZoneSums {
    pub lux: Vec<f32>,
    pub sensors_reaching: Vec<[u32; 4]>,
}

pub(super) struct Sums {
    pub sensors: Vec<SensorSums>,
    pub zones: Vec<ZoneSums>,
    pub error_pct: f64,
    /// For each zone, the occupied hours in which some blind is closed.
    pub closed_hours: Option<Vec<usize>>,
}

/// Calls `visit` for each way that the sun reaches a viewpoint in a lit hour: with the viewpoint, the hour and its lux.
pub(super) fn sun_on(
    shadows: &mut Shadows,
    climate: &Climate,
    viewpoints: &[Viewpoint],
    mut visit: impl FnMut(usize, usize, f32, Arrival),
) {
    for (hour, sun) in climate.lit.hours.iter().enumerate().filter_map(|(number, hour)| Some((number, hour.sun?))) {
        shadows.beam_on(viewpoints, sun.toward, |viewpoint, arrival| {
            visit(viewpoint, hour, sun.lux * arrival.lux.luminance(), arrival)
        });
    }
}

/// What all chunks of one batch share.
struct Pass<'a> {
    building: &'a Building,
    climate: &'a Climate,
    settings: &'a Settings,
    hourly: Option<&'a HourlyFile>,
    coefficients: Vec<f32>,
    shaded: Option<Shaded<'a>>,
}

impl Sums {
    pub fn of(
        building: &Building,
        climate: &Climate,
        settings: &Settings,
        blinds: Option<&Blinds>,
        hourly: Option<&HourlyFile>,
    ) -> Result<Self> {
        let stage = building.stage(false);
        let sensors = &building.sensors;
        // One hour's sky is less even than the year's, and so noisier.
        let accuracy = building.study.quality.accuracy();
        let mut transport = Transport::converge(
            stage,
            climate.typical(),
            &sensors.viewpoints,
            Accuracy { sensors: 0.8 * accuracy.sensors, patches: 0.9 * accuracy.patches, ..accuracy },
        )?;
        let mut zone_of = vec![0; sensors.points.len()];
        sensors
            .zones
            .iter()
            .enumerate()
            .for_each(|(number, zone)| zone.sensors.iter().for_each(|&sensor| zone_of[sensor as usize] = number));
        let zones = vec![ZoneSums::dark(climate); sensors.zones.len()];
        let closed_hours = blinds.map(|blinds| blinds.closed_hours());
        let mut sums =
            Self { sensors: vec![SensorSums::default(); zone_of.len()], zones, error_pct: 0.0, closed_hours };
        let mut squared_error = 0.0;

        while let Some(batch) = transport.next_batch(stage)? {
            squared_error += transport.squared_error(&batch);
            building.progress.begin("coefficients")?;
            let solver = Solver { stage, transport: &transport, batch: &batch };
            let pass = Pass {
                building,
                climate,
                settings,
                hourly,
                coefficients: solver.all()?,
                shaded: blinds.map(|blinds| blinds.shade(solver)).transpose()?,
            };

            building.progress.begin("hours")?;
            // Each sensor's number, and its row in the batch.
            let mut members: Vec<(usize, usize)> =
                batch.parts.iter().flat_map(|part| &part.sensors).map(|&sensor| sensor as usize).zip(0..).collect();
            members.sort_by_key(|(sensor, _)| zone_of[*sensor]);
            let chunks: Vec<&[(usize, usize)]> =
                members.chunk_by(|a, b| zone_of[a.0] == zone_of[b.0]).flat_map(|zone| zone.chunks(CHUNK)).collect();
            building.progress.expect(chunks.len());
            let results: Vec<_> = chunks
                .par_iter()
                .with_max_len(1)
                .map(|chunk| pass.sum(chunk, zone_of[chunk[0].0]))
                .collect::<Result<_>>()?;
            for (chunk, (sensors, zone)) in chunks.into_iter().zip(results) {
                sums.zones[zone_of[chunk[0].0]].add(&zone);
                chunk.iter().zip(sensors).for_each(|((sensor, _), own)| sums.sensors[*sensor] = own);
            }
        }
        Ok(Self { error_pct: 100.0 * (squared_error / zone_of.len() as f64).sqrt(), ..sums })
    }
}

impl ZoneSums {
    fn dark(climate: &Climate) -> Self {
        Self { lux: vec![0.0; climate.lit.hours.len()], sensors_reaching: vec![[0; 4]; climate.lit.hours.len()] }
    }

    fn add(&mut self, other: &Self) {
        self.lux.iter_mut().zip(&other.lux).for_each(|(sum, lux)| *sum += lux);
        self.sensors_reaching
            .as_flattened_mut()
            .iter_mut()
            .zip(other.sensors_reaching.as_flattened())
            .for_each(|(sum, count)| *sum += count);
    }
}

impl Pass<'_> {
    fn sum(&self, members: &[(usize, usize)], zone: usize) -> Result<(Vec<SensorSums>, ZoneSums)> {
        let Self { building, climate, settings, .. } = *self;
        let count = climate.lit.hours.len();
        let rows = members.iter().map(|member| member.1).collect::<Vec<_>>();
        let coefficients: Vec<&[f32]> =
            rows.iter().map(|row| &self.coefficients[row * PER_SENSOR..][..PER_SENSOR]).collect();
        let mut lux = climate.lit.diffuse_lux(&coefficients);
        let mut shaded = self.shaded.as_ref().map(|shaded| shaded.diffuse_lux(climate, zone, &rows, &lux));
        let mut sun = vec![0.0; count * members.len()];
        let viewpoints = members.iter().map(|member| building.sensors.viewpoints[member.0]).collect::<Vec<_>>();
        sun_on(&mut Shadows::new(&building.optics), climate, &viewpoints, |sensor, hour, beam, arrival| {
            lux[(hour, sensor)] += beam;
            sun[sensor * count + hour] += if arrival.is_mirrored { 0.0 } else { beam };
            if let Some((shaded, _)) =
                shaded.as_mut().zip(self.shaded.as_ref()).filter(|(_, blinds)| !blinds.stops(zone, hour, &arrival))
            {
                shaded[(hour, sensor)] += beam;
            }
        });

        let flags = |year: &[bool]| climate.lit.hours.iter().map(|hour| year[hour.hour]).collect::<Vec<_>>();
        let occupied = flags(&settings.schedule.0);
        let is_daylight = flags(&climate.is_daylight_hour);
        let occupied_hours = settings.schedule.count();
        let overcast = climate.overcast.exitance_of_quarters();
        let mut zone_sums = ZoneSums::dark(climate);
        let true_patch =
            |quarter: &dome::Cell| dome::patch_toward(&sky::turned(&quarter.centre, -building.study.model.north));
        let patch_of_quarter: Vec<usize> = dome::quarters()
            .iter()
            .filter(|_| building.study.annual.export_coefficients == Some(true))
            .map(true_patch)
            .collect();
        let mut of_sensor = |place: usize| {
            let hours = place * count..(place + 1) * count;
            let figures = |lux: &[f32]| {
                AnnualFigures::of(
                    &lux[hours.clone()],
                    &sun[hours.clone()],
                    &occupied,
                    occupied_hours,
                    &settings.thresholds,
                )
            };
            let mut sums = SensorSums { figures: figures(lux.as_slice()), ..SensorSums::default() };
            sums.da_with_blinds_pct =
                shaded.as_ref().map_or(sums.figures.da_pct, |shaded| figures(shaded.as_slice()).da_pct);
            sums.daylight_factor_pct = overcast
                .iter()
                .zip(coefficients[place])
                .map(|(exitance, coefficient)| f64::from(exitance * coefficient))
                .sum();
            for (hour, &lux) in lux.as_slice()[hours.clone()].iter().enumerate() {
                let reached = EN_LUX.map(|level| u32::from(lux >= level && is_daylight[hour]));
                zone_sums.lux[hour] += lux;
                zone_sums.sensors_reaching[hour] =
                    std::array::from_fn(|k| zone_sums.sensors_reaching[hour][k] + reached[k]);
                sums.hours_reaching = std::array::from_fn(|k| sums.hours_reaching[k] + reached[k]);
            }
            sums.coefficients = vec![0.0; if patch_of_quarter.is_empty() { 0 } else { PATCHES }];
            patch_of_quarter
                .iter()
                .zip(coefficients[place])
                .for_each(|(&patch, coefficient)| sums.coefficients[patch] += std::f32::consts::PI * coefficient);
            self.hourly
                .map_or(Ok(()), |file| file.write(members[place].0, climate, &lux.as_slice()[hours]))
                .map(|()| sums)
        };
        let sensors = (0..members.len()).map(&mut of_sensor).collect::<Result<_>>()?;
        building.progress.advance(1).map(|()| (sensors, zone_sums))
    }
}

/// The start of a `.npy` file of `f32` with this many rows and columns.
pub(super) fn npy_header(rows: usize, columns: usize) -> Vec<u8> {
    let dictionary = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({rows}, {columns}), }}");
    [&b"\x93NUMPY\x01\x00\x76\x00"[..], format!("{dictionary:117}\n").as_bytes()].concat()
}

/// hourly.npy, filled a sensor at a time in a file without a name.
pub(super) struct HourlyFile {
    pub file: Arc<Mutex<File>>,
    start: u64,
    hours: usize,
}

impl HourlyFile {
    pub fn new(sensors: usize, hours: usize) -> Result<Self> {
        let header = npy_header(sensors, hours);
        let file =
            tempfile::tempfile().and_then(|mut file| file.write_all(&header).map(|()| file)).map_err(spool_error)?;
        Ok(Self { file: Arc::new(Mutex::new(file)), start: header.len() as u64, hours })
    }

    fn at<T>(&self, sensor: usize, work: impl FnOnce(&mut File) -> std::io::Result<T>) -> Result<T> {
        let mut file = self.file.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.start + 4 * (sensor * self.hours) as u64))
            .and_then(|_| work(&mut file))
            .map_err(spool_error)
    }

    fn write(&self, sensor: usize, climate: &Climate, lux: &[f32]) -> Result<()> {
        let mut year = vec![[0; 4]; self.hours];
        climate.lit.hours.iter().zip(lux).for_each(|(hour, lux)| year[hour.hour] = lux.to_le_bytes());
        self.at(sensor, |file| file.write_all(year.as_flattened()))
    }

    pub fn read(&self) -> Result<Vec<f32>> {
        let mut bytes = Vec::new();
        self.at(0, |file| file.read_to_end(&mut bytes))?;
        Ok(bytes.as_chunks::<4>().0.iter().copied().map(f32::from_le_bytes).collect())
    }
}

fn spool_error(error: std::io::Error) -> crate::Error {
    unwritable(&std::env::temp_dir(), error)
}
