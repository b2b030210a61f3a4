//! Blinds that close by window group when the sun comes in.
//!
//! Light is linear, so a room's hour is the sum of what each group lets in. An open group passes the sky as glass does.
//! A closed one glows evenly with its share of the light on its outside.

use formfactor::{Arrival, Environment, Viewpoint};
use nalgebra::DMatrix;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use spaces::{SHADING_GROUPS, Sensors, Window, Zone};
use transport::{Context, ErrorTarget, Quality, Result};

use crate::climate::{Climate, LitHour, SENSORS_PER_CHUNK};
use crate::coefficients::{COEFFICIENTS_PER_SENSOR, Coefficients};

/// When blinds close, and what they then pass.
pub struct BlindRules<'a> {
    /// For each hour of the year. They stay open in the others.
    pub occupied: &'a [bool],
    /// The direct sun that counts a sensor as sunlit.
    pub sun_lux: f32,
    /// The groups to close, as bits, from the sensors that are sunlit through each and the number of all.
    pub close: fn(&[u32], usize) -> u32,
    pub transmittance: f64,
}

pub struct Blinds {
    /// For each zone and lit hour, a bit for each shading group that is closed.
    closed: Vec<Vec<u32>>,
    /// By zone and group: the exitance of a closed blind in each lit hour.
    glow: FxHashMap<(usize, usize), Vec<f32>>,
    /// For each zone: whether more sun than the rule allows comes by a way that has no blind.
    pub is_exposed: Vec<bool>,
}

/// What the blinds do to one batch of sensors.
pub(crate) struct Shaded<'a> {
    blinds: &'a Blinds,
    /// The groups that ever close, with the coefficients that each adds when it is open.
    groups: Vec<(usize, Vec<f32>)>,
    /// The coefficients with all of those closed.
    rest: Vec<f32>,
    glowing: Vec<[f32; 8]>,
}

impl Blinds {
    /// `groups` has the shading group of each window. The context's optics must tell them apart.
    pub fn new(
        context: Context,
        climate: &Climate,
        sensors: &Sensors,
        windows: &[Window],
        groups: &[u8],
        rules: &BlindRules,
    ) -> Result<Self> {
        context.watcher.begin("blinds")?;
        let close = |zone: &Zone| {
            let is_work_plane = sensors.is_work_plane(zone);
            let viewpoints: Vec<Viewpoint> =
                zone.pick(&sensors.in_scene).filter(|_| is_work_plane).map(|sensor| Viewpoint::of(&sensor)).collect();
            let none = || vec![[0; SHADING_GROUPS]; climate.lit.hours.len()];
            let count = |mut sunlit: Vec<[u32; SHADING_GROUPS]>, viewpoints: &[Viewpoint]| {
                climate.sun_on(context.environment, viewpoints, |_, hour, lux, arrival| {
                    if lux >= rules.sun_lux && !arrival.is_mirrored {
                        sunlit[hour][group_of(context.environment, &arrival)] += 1;
                    }
                });
                sunlit
            };
            let add = |a: Vec<[u32; SHADING_GROUPS]>, b: Vec<[u32; SHADING_GROUPS]>| {
                a.iter().zip(b).map(|(a, b)| std::array::from_fn(|group| a[group] + b[group])).collect()
            };
            let sunlit = viewpoints.par_chunks(SENSORS_PER_CHUNK).fold(none, count).reduce(none, add);
            let mut is_exposed = false;
            let of_hour = |(mut sunlit, hour): ([u32; SHADING_GROUPS], &LitHour)| {
                let unshaded = std::mem::take(&mut sunlit[0]);
                if !rules.occupied[hour.hour] {
                    return 0;
                }
                is_exposed |= (rules.close)(&[unshaded], viewpoints.len()) != 0;
                (rules.close)(&sunlit, viewpoints.len())
            };
            (sunlit.into_iter().zip(&climate.lit.hours).map(of_hour).collect(), is_exposed)
        };
        let (closed, is_exposed): (Vec<Vec<u32>>, _) = sensors.zones.par_iter().map(close).unzip();

        // The largest window stands for its group. Sun from a neighbour's window closes the like group that is nearest.
        let stand_in = |zone: usize, group: usize| {
            let rank = |window: &&Window| (window.room == sensors.zones[zone].room, (100.0 * window.area_m2) as u64);
            let members = windows.iter().zip(groups).filter(|own| usize::from(*own.1) == group);
            let window = members.map(|own| own.0).max_by_key(rank)?;
            Some(((zone, group), Viewpoint::of(&scene::Sensor { position: window.outer, normal: window.outward })))
        };
        let closing = closed.iter().enumerate().flat_map(|(zone, hours)| {
            groups_in(hours.iter().fold(0, |any, bits| any | bits)).map(move |group| (zone, group))
        });
        let (closing, outside): (Vec<(usize, usize)>, Vec<Viewpoint>) =
            closing.filter_map(|(zone, group)| stand_in(zone, group)).unzip();
        let glow = hourly_lux(context.without_emitters(), climate, &outside)?
            .into_iter()
            .map(|hours| hours.iter().map(|lux| lux * rules.transmittance as f32).collect());
        Ok(Self { closed, glow: closing.into_iter().zip(glow).collect(), is_exposed })
    }

    /// For each zone, the hours in which some blind is closed.
    pub fn closed_hours(&self) -> Vec<usize> {
        self.closed.iter().map(|hours| hours.iter().filter(|&&bits| bits != 0).count()).collect()
    }

    pub(crate) fn shade(&self, solver: Coefficients) -> Result<Shaded<'_>> {
        let closing = self.closed.iter().flatten().fold(0, |any, bits| any | bits);
        let rest = solver.through(!closing)?;
        let added_by = |group: usize| {
            Ok((
                group,
                solver
                    .through(!closing | 1 << group)?
                    .iter()
                    .zip(&rest)
                    .map(|(with, without)| (with - without).max(0.0))
                    .collect(),
            ))
        };
        let groups = groups_in(closing).map(added_by).collect::<Result<_>>()?;
        Ok(Shaded { blinds: self, groups, rest, glowing: solver.glowing_windows()? })
    }
}

/// The shading group that a sunbeam comes through.
fn group_of(environment: Environment, arrival: &Arrival) -> usize {
    arrival.pane.map_or(0, |pane| environment.optics.shading_group(pane) as usize)
}

fn groups_in(bits: u32) -> impl Iterator<Item = usize> {
    (1..SHADING_GROUPS).filter(move |group| bits >> group & 1 == 1)
}

/// All daylight at a few points, in each lit hour.
fn hourly_lux(context: Context, climate: &Climate, viewpoints: &[Viewpoint]) -> Result<Vec<Vec<f32>>> {
    let mut hours = vec![Vec::new(); viewpoints.len()];
    if viewpoints.is_empty() {
        return Ok(hours);
    }
    let response = transport::converge(context, climate.typical(), viewpoints, ErrorTarget::new(Quality::Draft))?;
    response.each_batch(context, |response| -> Result<()> {
        let coefficients = Coefficients { context, response }.through(u32::MAX)?;
        let lux = climate.lit.diffuse_lux(&coefficients.chunks(COEFFICIENTS_PER_SENSOR).collect::<Vec<_>>());
        response.sensors().zip(lux.column_iter()).for_each(|(point, lux)| hours[point] = lux.iter().copied().collect());
        Ok(())
    })?;
    climate.sun_on(context.environment, viewpoints, |point, hour, lux, _| hours[point][hour] += lux);
    Ok(hours)
}

impl Shaded<'_> {
    /// Whether a closed blind is in the way of a sunbeam.
    pub fn stops(&self, environment: Environment, zone: usize, hour: usize, arrival: &Arrival) -> bool {
        self.blinds.closed[zone][hour] >> group_of(environment, arrival) & 1 == 1
    }

    /// What is left of `open`, the diffuse light at some of a zone's sensors, with its blinds working.
    pub fn diffuse_lux(&self, climate: &Climate, zone: usize, rows: &[usize], open: &DMatrix<f32>) -> DMatrix<f32> {
        let closed = &self.blinds.closed[zone];
        let hours: Vec<usize> = (0..closed.len()).filter(|&hour| closed[hour] != 0).collect();
        let some = climate.lit.only(&hours);
        let lux_of = |coefficients: &[f32]| {
            some.diffuse_lux(
                &rows
                    .iter()
                    .map(|row| &coefficients[row * COEFFICIENTS_PER_SENSOR..][..COEFFICIENTS_PER_SENSOR])
                    .collect::<Vec<_>>(),
            )
        };
        let rest = lux_of(&self.rest);
        let parts: Vec<_> = self
            .groups
            .iter()
            .map(|(group, added)| (*group, lux_of(added), self.blinds.glow.get(&(zone, *group))))
            .collect();
        let mut lux = open.clone();
        for (sensor, &row) in rows.iter().enumerate() {
            for (place, &hour) in hours.iter().enumerate() {
                let mut all = rest[(place, sensor)];
                let mut passed = rest[(place, sensor)];
                let mut glow = 0.0;
                for (group, added, exitance) in &parts {
                    all += added[(place, sensor)];
                    match exitance.filter(|_| closed[hour] >> group & 1 == 1) {
                        Some(exitance) => glow += exitance[hour] * self.glowing[row][*group],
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
