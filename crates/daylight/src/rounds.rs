//! A year with the blinds working.
//!
//! A *setting* is a state for each group that lights a zone. Each setting that occurs is solved as a building with those
//! blinds really in it, for the zone's sensors and the setting's hours. Settings of different zones that agree on the
//! groups that they share are solved together, in one *round*.

use formfactor::{Environment, GpuModel, Optics, Viewpoint};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scene::Bsdf;
use spaces::{Sensors, Zone};
use transport::{Context, Estimate, Quality, Result, Tuning};

use crate::borrowed;
use crate::climate::Climate;
use crate::control::{self, SunRule};
use crate::hours::{Hours, Part, hours};
use crate::shading::Shading;

/// A corridor behind twenty offices has hundreds of settings. The hours of the rare ones go to the nearest that is solved,
/// as long as the error that this leaves in the year's mean hour stays below this share.
const MOST_MISMATCH: f32 = 0.01;
/// For a room's own groups, and for borrowed light besides.
const MOST_SETTINGS: [usize; 2] = [64, 4];
/// As shares of the light outside: some 300 lx in sun, which a mismatch is relative to at the least, and the least that a
/// group must give to count.
const DIM_SHARE: f32 = 0.01;
const LEAST_SHARE: f32 = 2e-4;
/// Settings with less than this share of the lit hours are solved one quality lower and, at a draft, with no extra pass.
const RARE: f32 = 0.05;

pub struct Blinds<'a> {
    shading: Shading<'a>,
    rounds: Vec<Round>,
    /// For each zone and lit hour: whether it is lit as with all blinds open.
    pub is_open: Vec<Vec<bool>>,
    /// For each zone, the hours in which one of its room's own groups, or without a room any that lights it, is closed.
    pub closed_hours: Vec<usize>,
    /// For each zone: whether more sun than the rule allows comes by a way that has no blind.
    pub is_exposed: Vec<bool>,
    /// For each zone, the hours in which it does so through closed blinds.
    pub leaking_hours: Vec<usize>,
    /// For each zone, the error that is left by settings that were not solved.
    mismatch: Vec<f32>,
}

struct Round {
    /// For each group, if any zone cares.
    states: Vec<Option<u8>>,
    parts: Vec<Part>,
}

/// A group that lights a zone.
struct Influence {
    group: usize,
    is_own: bool,
    /// In each state, as a share of the light outside.
    light: Vec<f32>,
}

/// The states of a zone's influences, and the lit hours that have them.
type Setting = (Vec<u8>, Vec<usize>);

impl<'a> Blinds<'a> {
    /// `is_occupied` is for each lit hour. Blinds stay open in the others.
    pub fn new(
        context: Context,
        climate: &Climate,
        sensors: &Sensors,
        shading: Shading<'a>,
        is_occupied: &[bool],
        rule: SunRule,
    ) -> Result<Self> {
        context.watcher.begin("blinds")?;
        let states = control::states(context, climate, sensors, &shading, is_occupied, rule)?;
        let of_zone = |zone: &Zone| {
            let (influences, unshaded) = influences(context, &shading, sensors, zone);
            let mut by_states = FxHashMap::<Vec<u8>, Vec<usize>>::default();
            by_states.insert(vec![0; influences.len()], Vec::new());
            let mut closed_hours = 0;
            for (hour, states) in states.by_hour.iter().enumerate() {
                let counts = |own: &&Influence| own.is_own || zone.room.is_none();
                closed_hours += usize::from(influences.iter().filter(counts).any(|own| states[own.group] > 0));
                by_states.entry(influences.iter().map(|own| states[own.group]).collect()).or_default().push(hour);
            }
            let mut settings: Vec<Setting> = by_states.into_iter().collect();
            settings.sort_unstable();
            let mismatch =
                thin_out(&mut settings, &influences, unshaded, is_occupied.iter().filter(|&&own| own).count());
            (influences, settings, closed_hours, mismatch)
        };
        let zones: Vec<_> = sensors.zones.par_iter().map(of_zone).collect();

        let mut blinds = Self {
            shading,
            rounds: Vec::new(),
            is_open: Vec::new(),
            closed_hours: Vec::new(),
            is_exposed: states.is_exposed,
            leaking_hours: states.leaking_hours,
            mismatch: Vec::new(),
        };
        let mut wanted = Vec::new();
        let mut all_influences = Vec::new();
        for (zone, (influences, settings, closed_hours, mismatch)) in zones.into_iter().enumerate() {
            let mut is_open = vec![false; is_occupied.len()];
            settings[0].1.iter().for_each(|&hour| is_open[hour] = true);
            wanted.extend(settings.into_iter().skip(1).map(|setting| (zone, setting)));
            all_influences.push(influences);
            blinds.is_open.push(is_open);
            blinds.closed_hours.push(closed_hours);
            blinds.mismatch.push(mismatch);
        }
        // The commonest first, so that the rare ones end up together.
        wanted.sort_by_key(|(_, setting): &(usize, Setting)| std::cmp::Reverse(setting.1.len()));
        wanted.into_iter().for_each(|(zone, setting)| blinds.book(zone, &all_influences[zone], setting));
        Ok(blinds)
    }

    fn book(&mut self, zone: usize, influences: &[Influence], (states, hours): Setting) {
        let wanted = || influences.iter().map(|own| own.group).zip(&states);
        let fits = |round: &Round| wanted().all(|(group, &state)| round.states[group].is_none_or(|own| own == state));
        let place = self.rounds.iter().position(fits).unwrap_or(self.rounds.len());
        if place == self.rounds.len() {
            self.rounds.push(Round { states: vec![None; self.shading.groups.len()], parts: Vec::new() });
        }
        wanted().for_each(|(group, &state)| self.rounds[place].states[group] = Some(state));
        self.rounds[place].parts.push(Part { zone, hours: Some(hours) });
    }

    /// As [`hours`], for those in which a zone is not [open](Self::is_open). Raises the errors of `open` to their own.
    #[expect(clippy::too_many_arguments, reason = "those of `hours`")]
    pub fn hours<T: Send, E: From<transport::Error> + Send>(
        &self,
        context: Context,
        climate: &Climate,
        sensors: &Sensors,
        quality: Quality,
        open: &mut Estimate,
        reduce: impl Fn(Hours) -> Result<T, E> + Sync,
        mut collect: impl FnMut(T),
    ) -> Result<(), E> {
        let mut squares: Vec<f64> = (0..sensors.zones.len())
            .map(|zone| self.share(zone, open, self.is_open[zone].iter().filter(|&&own| own).count()))
            .collect();
        // A room that is dim behind closed blinds meets no threshold, and is not worth a solve of its own.
        let common = Tuning { retry_tiles: 0.0, ..*context.tuning };
        let rare = Tuning { most_change: f32::INFINITY, most_noise: f32::INFINITY, ..common };
        for round in &self.rounds {
            let model = self.shading.model_in(&round.states.iter().map(|state| state.unwrap_or(0)).collect::<Vec<_>>());
            let optics = Optics::new(&model);
            let gpu = context
                .environment
                .gpu
                .map(|_| GpuModel::new(&model, &optics))
                .transpose()
                .map_err(transport::Error::from)?;
            let is_rare = round.parts.iter().all(|part| {
                part.hours.as_ref().is_some_and(|own| (own.len() as f32) < RARE * climate.lit_hours().len() as f32)
            });
            let (quality, tuning) = match quality {
                _ if !is_rare => (quality, &common),
                Quality::Final => (Quality::Standard, &common),
                _ => (Quality::Draft, &rare),
            };
            let context = Context {
                environment: Environment { model: &model, optics: &optics, gpu: gpu.as_ref() },
                tuning,
                ..context
            };
            let own = hours(context, climate, sensors, &round.parts, quality, &reduce, &mut collect)?;
            for part in &round.parts {
                squares[part.zone] += self.share(part.zone, &own, part.hours.as_ref().map_or(0, Vec::len));
            }
        }
        let mut all = 0.0;
        for (zone, (pct, square)) in open.by_region_pct.iter_mut().zip(squares).enumerate() {
            *pct = pct.max(square.sqrt().hypot(100.0 * f64::from(self.mismatch[zone])));
            all += pct.powi(2) * sensors.zones[zone].sensors.len() as f64;
        }
        open.pct = (all / sensors.points.len() as f64).sqrt();
        Ok(())
    }

    /// What so many hours with this error add to the mean square over a zone's year.
    fn share(&self, zone: usize, error: &Estimate, hours: usize) -> f64 {
        error.by_region_pct[zone].powi(2) * hours as f64 / self.is_open[zone].len() as f64
    }
}

/// And the light that passes no group.
fn influences(context: Context, shading: &Shading, sensors: &Sensors, zone: &Zone) -> (Vec<Influence>, f32) {
    let viewpoints: Vec<Viewpoint> = zone.pick(&sensors.in_scene).map(|sensor| Viewpoint::of(&sensor)).collect();
    let (shares, unshaded) = borrowed::shares(context.environment, shading, &viewpoints, context.seed);
    let influence = |group: usize| {
        let is_own = zone.room.is_some() && shading.room_of(group) == zone.room;
        let share = shares.binary_search_by_key(&group, |own| own.0).ok().map_or(0.0, |place| shares[place].1);
        if !is_own && share < LEAST_SHARE {
            return None;
        }
        let passed =
            |sheet: &Bsdf| sheet.see_through().map_or(0.0, |lobes| lobes.at(0.7)[0]) + sheet.scattered_shares()[1];
        let sheets = shading.sheets(group, shading.groups[group].windows[0]);
        Some(Influence {
            group,
            is_own,
            light: std::iter::once(1.0).chain(sheets.iter().map(passed)).map(|passed| share * passed).collect(),
        })
    };
    ((0..shading.groups.len()).filter_map(influence).collect(), unshaded)
}

/// Leaves the settings that must be solved, the open one first, and returns the error of that. A room's own groups are
/// never stood in for while there is room.
fn thin_out(settings: &mut Vec<Setting>, influences: &[Influence], unshaded: f32, occupied_hours: usize) -> f32 {
    /// Counts for more than all else in a year.
    const OWN_MISMATCH: f32 = 1e4;

    let distance = |wanted: &[u8], solved: &[u8]| {
        let mut light = unshaded;
        let mut wrong = 0.0;
        let mut is_own_wrong = false;
        for ((own, &wanted), &solved) in influences.iter().zip(wanted).zip(solved) {
            light += own.light[usize::from(wanted)];
            wrong += (own.light[usize::from(wanted)] - own.light[usize::from(solved)]).abs();
            is_own_wrong |= own.is_own && wanted != solved;
        }
        wrong / light.max(DIM_SHARE) + if is_own_wrong { OWN_MISMATCH } else { 0.0 }
    };
    let mut nearest: Vec<(usize, f32)> = settings.iter().map(|own| (0, distance(&own.0, &settings[0].0))).collect();
    let cost = |nearest: &[(usize, f32)], setting: usize| {
        nearest[setting].1 * settings[setting].1.len() as f32 / occupied_hours.max(1) as f32
    };
    let mut left = MOST_SETTINGS;
    loop {
        if (0..settings.len()).map(|setting| cost(&nearest, setting)).sum::<f32>() <= MOST_MISMATCH {
            break;
        }
        let worst = (0..settings.len()).max_by(|&a, &b| cost(&nearest, a).total_cmp(&cost(&nearest, b))).unwrap_or(0);
        let left = &mut left[usize::from(nearest[worst].1 < OWN_MISMATCH)];
        if *left == 0 {
            break;
        }
        *left -= 1;
        for (setting, nearest) in settings.iter().zip(&mut nearest) {
            let own = distance(&setting.0, &settings[worst].0);
            *nearest = if own < nearest.1 { (worst, own) } else { *nearest };
        }
    }
    nearest.iter_mut().for_each(|own| own.1 = own.1.min(1.0));
    let mismatch = (0..settings.len()).map(|setting| cost(&nearest, setting)).sum();
    for (setting, &(solved, _)) in nearest.iter().enumerate().filter(|(setting, own)| own.0 != *setting) {
        let hours = std::mem::take(&mut settings[setting].1);
        settings[solved].1.extend(hours);
    }
    let solved = settings.split_off(1).into_iter().filter(|setting| !setting.1.is_empty());
    settings.extend(solved);
    mismatch
}
