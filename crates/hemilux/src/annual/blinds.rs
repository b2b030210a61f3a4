//! Blinds that close by window group under LM-83's 2 % rule.
//!
//! Light is linear, so a room's hour is the sum of what each group lets in. An open group passes the sky as glass does.
//! A closed one glows evenly with its share of the light on its outside.

use formfactor::{Arrival, Shadows, Viewpoint};
use metrics::standards::lm83_closed_groups;
use nalgebra::DMatrix;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::coefficients::{PER_SENSOR, Solver};
use super::hours::{CHUNK, sun_on};
use super::{Climate, Settings};
use crate::building::{CLASSES, Window};
use crate::transport::Transport;
use crate::{Building, Quality, Result};

pub(super) struct Blinds {
    /// For each zone and lit hour, a bit for each class of window that is closed.
    closed: Vec<Vec<u32>>,
    /// By zone and class: the exitance of a closed blind in each lit hour.
    glow: FxHashMap<(usize, usize), Vec<f32>>,
    class_of_facet: FxHashMap<usize, usize>,
}

/// What the blinds do to one batch of sensors.
pub(super) struct Shaded<'a> {
    blinds: &'a Blinds,
    /// The classes that ever close, with the coefficients that each adds when it is open.
    classes: Vec<(usize, Vec<f32>)>,
    /// The coefficients with all of those closed.
    rest: Vec<f32>,
    glowing: Vec<[f32; 8]>,
}

impl Blinds {
    pub fn new(building: &Building, climate: &Climate, settings: &Settings) -> Result<Self> {
        building.progress.begin("blinds")?;
        let sensors = &building.sensors;
        let windows = building.windows();
        let model = building.model();
        let class_of_facet: FxHashMap<usize, usize> = windows
            .iter()
            .flat_map(|window| model.facets_by_face.of(window.face).iter().map(|&facet| (facet as usize, window.class)))
            .collect();
        let close = |zone: &crate::Zone| {
            let viewpoints: Vec<Viewpoint> = zone.pick(&sensors.viewpoints).filter(|_| zone.room.is_some()).collect();
            let none = || vec![[0; CLASSES.len()]; climate.lit.hours.len()];
            let count = |mut sunlit: Vec<[u32; 6]>, viewpoints: &[Viewpoint]| {
                sun_on(&mut Shadows::new(&building.optics), climate, viewpoints, |_, hour, lux, arrival| {
                    if let Some(&class) = arrival
                        .pane
                        .and_then(|pane| class_of_facet.get(&pane))
                        .filter(|_| lux >= settings.thresholds.sun_lux && !arrival.is_mirrored)
                    {
                        sunlit[hour][class] += 1;
                    }
                });
                sunlit
            };
            let add = |a: Vec<[u32; 6]>, b: Vec<[u32; 6]>| {
                a.iter().zip(b).map(|(a, b)| std::array::from_fn(|class| a[class] + b[class])).collect()
            };
            let sunlit = viewpoints.par_chunks(CHUNK).fold(none, count).reduce(none, add);
            sunlit
                .iter()
                .zip(&climate.lit.hours)
                .map(
                    |(sunlit, hour)| {
                        if settings.schedule.0[hour.hour] { lm83_closed_groups(sunlit, viewpoints.len()) } else { 0 }
                    },
                )
                .collect()
        };
        let closed: Vec<Vec<u32>> = sensors.zones.par_iter().map(close).collect();

        // The largest window stands for its group. Sun from a neighbour's window closes the nearest group of that class.
        let stand_in = |zone: usize, class: usize| {
            let rank =
                |window: &&Window| (Some(window.room) == sensors.zones[zone].room, (100.0 * window.area_m2) as u64);
            let window = windows.iter().filter(|window| window.class == class).max_by_key(rank)?;
            Some(((zone, class), Viewpoint::of(&scene::Sensor { position: window.outer, normal: window.outward })))
        };
        let closing = closed.iter().enumerate().flat_map(|(zone, hours)| {
            classes_in(hours.iter().fold(0, |any, bits| any | bits)).map(move |class| (zone, class))
        });
        let (groups, outside): (Vec<(usize, usize)>, Vec<Viewpoint>) =
            closing.filter_map(|(zone, class)| stand_in(zone, class)).unzip();
        let glow = hourly_lux(building, climate, &outside)?
            .into_iter()
            .map(|hours| hours.iter().map(|lux| lux * settings.blind_transmittance as f32).collect());
        Ok(Self { closed, glow: groups.into_iter().zip(glow).collect(), class_of_facet })
    }

    pub fn closed_hours(&self) -> Vec<usize> {
        self.closed.iter().map(|hours| hours.iter().filter(|&&bits| bits != 0).count()).collect()
    }

    pub fn shade(&self, solver: Solver) -> Result<Shaded<'_>> {
        let closing = self.closed.iter().flatten().fold(0, |any, bits| any | bits);
        let rest = solver.through(!closing)?;
        let added_by = |class: usize| {
            Ok((
                class,
                solver
                    .through(!closing | 1 << class)?
                    .iter()
                    .zip(&rest)
                    .map(|(with, without)| (with - without).max(0.0))
                    .collect(),
            ))
        };
        let classes = classes_in(closing).map(added_by).collect::<Result<_>>()?;
        Ok(Shaded { blinds: self, classes, rest, glowing: solver.glowing_windows()? })
    }
}

fn classes_in(bits: u32) -> impl Iterator<Item = usize> {
    (1..CLASSES.len()).filter(move |class| bits >> class & 1 == 1)
}

/// All daylight at a few points, in each lit hour.
fn hourly_lux(building: &Building, climate: &Climate, viewpoints: &[Viewpoint]) -> Result<Vec<Vec<f32>>> {
    let stage = building.stage(false);
    let mut hours = vec![Vec::new(); viewpoints.len()];
    if viewpoints.is_empty() {
        return Ok(hours);
    }
    let mut transport = Transport::converge(stage, climate.typical(), viewpoints, Quality::Draft.accuracy())?;
    while let Some(batch) = transport.next_batch(stage)? {
        let coefficients = Solver { stage, transport: &transport, batch: &batch }.through(u32::MAX)?;
        let lux = climate.lit.diffuse_lux(&coefficients.chunks(PER_SENSOR).collect::<Vec<_>>());
        batch
            .parts
            .iter()
            .flat_map(|part| &part.sensors)
            .zip(lux.column_iter())
            .for_each(|(&point, lux)| hours[point as usize] = lux.iter().copied().collect());
    }
    sun_on(&mut Shadows::new(&building.optics), climate, viewpoints, |point, hour, lux, _| hours[point][hour] += lux);
    Ok(hours)
}

impl Shaded<'_> {
    /// Whether a closed blind is in the way of a sunbeam.
    pub fn stops(&self, zone: usize, hour: usize, arrival: &Arrival) -> bool {
        arrival
            .pane
            .and_then(|pane| self.blinds.class_of_facet.get(&pane))
            .is_some_and(|class| self.blinds.closed[zone][hour] >> class & 1 == 1)
    }

    /// What is left of `open`, the diffuse light at some of a zone's sensors, with its blinds working.
    pub fn diffuse_lux(&self, climate: &Climate, zone: usize, rows: &[usize], open: &DMatrix<f32>) -> DMatrix<f32> {
        let closed = &self.blinds.closed[zone];
        let hours: Vec<usize> = (0..closed.len()).filter(|&hour| closed[hour] != 0).collect();
        let some = climate.lit.only(&hours);
        let lux_of = |coefficients: &[f32]| {
            some.diffuse_lux(
                &rows.iter().map(|row| &coefficients[row * PER_SENSOR..][..PER_SENSOR]).collect::<Vec<_>>(),
            )
        };
        let rest = lux_of(&self.rest);
        let parts: Vec<_> = self
            .classes
            .iter()
            .map(|(class, added)| (*class, lux_of(added), self.blinds.glow.get(&(zone, *class))))
            .collect();
        let mut lux = open.clone();
        for (sensor, &row) in rows.iter().enumerate() {
            for (place, &hour) in hours.iter().enumerate() {
                let mut all = rest[(place, sensor)];
                let mut passed = rest[(place, sensor)];
                let mut glow = 0.0;
                for (class, added, exitance) in &parts {
                    all += added[(place, sensor)];
                    match exitance.filter(|_| closed[hour] >> class & 1 == 1) {
                        Some(exitance) => glow += exitance[hour] * self.glowing[row][*class],
                        None => passed += added[(place, sensor)],
                    }
                }
                // The groups' shares come from grey solutions, and the whole from the one in colour.
                lux[(hour, sensor)] = lux[(hour, sensor)] * passed / all.max(f32::MIN_POSITIVE) + glow;
            }
        }
        lux
    }
}
