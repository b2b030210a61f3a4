//! Gathers what the standards ask for, and has them judge each zone, each window and the project.

use std::cell::LazyCell;

use indexmap::IndexMap;
use metrics::standards::{Basis, Rules};
use metrics::{AtWindows, Plane, Setting, Source, Verdict};
use rustc_hash::FxHashSet;
use scene::Sensor;
use sky::Weather;
use spaces::{Window, Zone};

use super::warnings::{Warning, about};
use super::{doubts, facts};
use crate::output::some_of;
use crate::resolve::assessment::{SunlightDay, use_of};
use crate::stages::Stages;
use crate::summary::WindowFacts;

/// A window that is tilted less counts as level, as LM-83 has it for dirt.
const LEVEL_DEG: f64 = 20.0;

#[derive(Default)]
pub struct Judged {
    pub zones: Vec<Vec<Verdict>>,
    pub windows: Vec<WindowFacts>,
    pub project: Vec<Verdict>,
    /// The area that each zone counts with in those.
    pub areas_m2: Vec<f64>,
    pub warnings: Vec<Warning>,
}

/// One standard, and what a run knows for it.
pub struct Trial<'a> {
    pub rules: &'a Rules,
    pub setting: &'a Setting,
    pub sun: Option<(&'a Weather, SunlightDay)>,
    /// For each zone, why it is not on the standard's grid.
    pub grid_faults: &'a [Option<String>],
    /// What all verdicts on planes assume besides, and the rules behind that.
    pub assumed: &'a str,
    pub sources: &'a [Source],
}

/// The floor that each wanted zone of a scored room stands for. Grids on a room's surfaces may cover what its own does.
pub fn scored_areas_m2(stages: &Stages, is_wanted: impl Fn(usize) -> bool) -> Vec<f64> {
    let claim = |(number, zone): (usize, &Zone)| {
        zone.room.zip(zone.area_m2).filter(|own| stages.rooms()[own.0].is_scored && is_wanted(number))
    };
    let claims: Vec<Option<(usize, f64)>> = stages.sensors.zones.iter().enumerate().map(claim).collect();
    let mut covered_m2 = vec![0.0; stages.rooms().len()];
    claims.iter().flatten().for_each(|&(room, area_m2)| covered_m2[room] += area_m2);
    let share = |(room, area_m2): (usize, f64)| area_m2 * (stages.rooms()[room].area_m2 / covered_m2[room]).min(1.0);
    claims.into_iter().map(|claim| claim.map_or(0.0, share)).collect()
}

/// `measure` fills in the plane of a zone, unless its figures are not fit to be judged.
pub fn judge(stages: &Stages, trial: Trial, measure: impl Fn(usize, Plane) -> Option<Plane>) -> Judged {
    let mut judged = Judged { zones: vec![Vec::new(); stages.sensors.zones.len()], ..Judged::default() };
    if trial.rules.basis != Basis::Geometry {
        on_planes(stages, &trial, measure, &mut judged);
    }
    at_windows(stages, &trial, &mut judged);
    judged
}

fn on_planes(stages: &Stages, trial: &Trial, measure: impl Fn(usize, Plane) -> Option<Plane>, judged: &mut Judged) {
    let (rooms, zones) = (stages.rooms(), &stages.sensors.zones);
    // Of all windows, and of the level ones.
    let mut windows_m2 = vec![[0.0; 2]; rooms.len()];
    for (room, window) in stages.windows().iter().filter_map(|window| Some((window.room?, window))) {
        windows_m2[room][0] += window.area_m2;
        windows_m2[room][1] += if window.tilt_deg() < LEVEL_DEG { window.area_m2 } else { 0.0 };
    }
    let plane_of = |(number, zone): (usize, &Zone)| {
        let is_sound = trial.grid_faults[number].is_none() && doubts::of_zone(stages, zone).is_none();
        let room = zone.room.filter(|&room| rooms[room].is_scored && is_sound)?;
        let [all_m2, level_m2] = windows_m2[room];
        let (is_rooflit, has_both_openings) = (2.0 * level_m2 > all_m2, 0.0 < level_m2 && level_m2 < all_m2);
        measure(
            number,
            Plane { usage: use_of(&rooms[room]), is_rooflit, has_both_openings, area_m2: 1.0, ..Plane::default() },
        )
    };
    let planes: Vec<Option<Plane>> = zones.iter().enumerate().map(plane_of).collect();
    let completed = |verdicts: Vec<Verdict>, more: &str| {
        let complete = |verdict: Verdict| {
            Verdict { assumed: format!("{}{more}", verdict.assumed), ..verdict }.after(trial.sources.iter().copied())
        };
        verdicts.into_iter().map(complete).collect()
    };
    for (verdicts, plane) in judged.zones.iter_mut().zip(&planes) {
        *verdicts =
            completed(plane.iter().flat_map(|plane| (trial.rules.on_plane)(trial.setting, plane)).collect(), "");
    }

    let mut is_judged = vec![None; rooms.len()];
    for (room, plane) in zones.iter().zip(&planes).filter_map(|(zone, plane)| Some((zone.room?, plane))) {
        *is_judged[room].get_or_insert(false) |= plane.is_some();
    }
    let mut off_grid = IndexMap::<&String, Vec<&String>>::new();
    for (zone, fault) in zones.iter().zip(trial.grid_faults).filter_map(|(zone, fault)| Some((zone, fault.as_ref()?))) {
        if zone
            .room
            .map_or(!is_judged.contains(&Some(true)), |room| rooms[room].is_scored && is_judged[room] != Some(true))
        {
            off_grid.entry(fault).or_default().push(&zone.name);
        }
    }
    let warning =
        |(cause, names): (&String, Vec<&String>)| Warning::OffGrid { cause: cause.clone(), zones: some_of(names) };
    judged.warnings.extend(off_grid.into_iter().map(warning));
    let scored = |state: Option<bool>| {
        Vec::from_iter((0..rooms.len()).filter(|&room| rooms[room].is_scored && is_judged[room] == state))
    };
    let names = |numbers: Vec<usize>| numbers.into_iter().map(|room| &rooms[room].name);
    if !scored(Some(false)).is_empty() {
        let is_news = is_judged.contains(&Some(true));
        return judged
            .warnings
            .extend(about(Warning::NoProjectVerdict, names(scored(Some(false)))).filter(|_| is_news));
    } else if scored(Some(true)).is_empty() {
        judged
            .warnings
            .extend(about(Warning::NoneScored, zones.iter().filter(|zone| zone.room.is_some()).map(|zone| &zone.name)));
    }
    let mut unknown = scored(Some(true));
    unknown.retain(|&room| windows_m2[room][0] == 0.0 && use_of(&rooms[room]).is_none());

    judged.areas_m2 = scored_areas_m2(stages, |zone| planes[zone].is_some());
    let weighted =
        planes.into_iter().zip(&judged.areas_m2).filter_map(|(plane, &area_m2)| Some(Plane { area_m2, ..plane? }));
    let left_out = Some(some_of(names(scored(None)))).filter(|list| !list.is_empty());
    let left_out = left_out.map_or(String::new(), |list| format!("; without {list}, which have no sensors"));
    let verdicts = (trial.rules.on_project)(trial.setting, &weighted.collect::<Vec<_>>());
    judged.project = completed(verdicts, &format!("{}{left_out}", trial.assumed));
    judged.warnings.extend(about(Warning::NoTargets, names(scored(Some(true)))).filter(|_| judged.project.is_empty()));
    judged.warnings.extend(about(Warning::UnknownUse, names(unknown)).filter(|_| !judged.project.is_empty()));
}

fn at_windows(stages: &Stages, trial: &Trial, judged: &mut Judged) {
    let environment = stages.context().environment;
    let windows = stages.windows();
    let sky_components = LazyCell::new(|| {
        let is_wanted = |window: &&Window| window.is_upright() && window.is_scored;
        let points =
            windows.iter().filter(is_wanted).map(|window| Sensor { position: window.outer, normal: window.outward });
        let mut found = daylight::sky_components_pct(environment, &points.collect::<Vec<_>>()).into_iter();
        windows.iter().map(|window| is_wanted(&window).then(|| found.next())?).collect::<Vec<_>>()
    });
    let was_asked = std::cell::Cell::new(false);
    let named = |is_wanted: &dyn Fn(usize) -> bool| {
        was_asked.set(true);
        let wanted = (0..windows.len()).filter(|&window| is_wanted(window));
        wanted.filter_map(|window| Some((windows[window].name.clone(), sky_components[window]?))).collect()
    };
    let sunlight = LazyCell::new(|| {
        let (weather, SunlightDay { day, lowest_deg }) = trial.sun?;
        let hours = daylight::sunlight_hours(
            environment,
            stages.rooms(),
            windows,
            weather,
            day,
            lowest_deg,
            stages.study.north_deg(),
        );
        Some((hours, format!("{}, with the sun above {lowest_deg} degrees", weather.date(day))))
    });
    let verdicts = |evidence: AtWindows| (trial.rules.at_windows)(trial.setting, &evidence);

    // A window is judged once, with the first zone of its room.
    let mut judged_rooms = FxHashSet::default();
    for (zone, own) in stages.sensors.zones.iter().zip(&mut judged.zones) {
        let is_sound = doubts::of_zone(stages, zone).is_none() || stages.study.is_about_windows();
        let Some(room) = zone.room.filter(|&room| stages.rooms()[room].is_scored && is_sound) else { continue };
        let is_first = judged_rooms.insert(room);
        own.extend(verdicts(AtWindows {
            usage: use_of(&stages.rooms()[room]),
            sky_components: &|| named(&|window| is_first && windows[window].room == Some(room)),
            sunlight: &|| sunlight.as_ref().map(|(hours, when)| (hours[room], when.clone())),
        }));
    }
    let mut facts = facts::windows(stages);
    // Where windows are all that is asked about, those of rooms that do not count are given for information.
    let is_left = |window: usize| {
        windows[window].room.is_none_or(|room| stages.study.is_about_windows() && !judged_rooms.contains(&room))
    };
    for (number, own) in facts.iter_mut().enumerate().filter(|(number, _)| is_left(*number)) {
        own.verdicts = verdicts(AtWindows {
            usage: None,
            sky_components: &|| named(&|window| window == number),
            sunlight: &|| None,
        });
        let counts = windows[number].room.is_none_or(|room| stages.rooms()[room].is_scored);
        own.verdicts.iter_mut().for_each(|verdict| verdict.informative |= !counts);
    }
    if was_asked.get() {
        facts.iter_mut().zip(sky_components.iter()).for_each(|(own, percent)| own.vsc_pct = *percent);
    }
    judged.windows = facts;
}
