//! Gathers what the standards ask for, and has them judge each zone and window.

use std::cell::LazyCell;

use metrics::standards::Rules;
use metrics::{AtWindows, Verdict};
use rustc_hash::FxHashSet;
use sky::Weather;
use spaces::Window;

use super::{doubts, facts};
use crate::stages::Stages;
use crate::summary::WindowFacts;

pub struct Judged {
    pub zones: Vec<Vec<Verdict>>,
    pub windows: Vec<WindowFacts>,
}

/// Under some standards. `on_plane` gives the verdicts of one zone under the standard at one place.
pub fn judge(
    stages: &Stages,
    standards: &[&Rules],
    weather: Option<&Weather>,
    on_plane: impl Fn(usize, usize) -> Vec<Verdict>,
) -> Judged {
    let environment = stages.context().environment;
    let windows = stages.windows();
    let sky_components = LazyCell::new(|| {
        let is_wanted = |window: &&Window| window.is_upright() && window.is_scored;
        let mut found =
            daylight::sky_components_pct(environment, &windows.iter().filter(is_wanted).collect::<Vec<_>>())
                .into_iter();
        windows.iter().map(|window| is_wanted(&window).then(|| found.next())?).collect::<Vec<_>>()
    });
    let was_asked = std::cell::Cell::new(false);
    let named = |is_wanted: &dyn Fn(usize) -> bool| {
        was_asked.set(true);
        let wanted = (0..windows.len()).filter(|&window| is_wanted(window));
        wanted.filter_map(|window| Some((windows[window].name.clone(), sky_components[window]?))).collect()
    };
    let sunlight = LazyCell::new(|| {
        let (day, date) = daylight::spring_equinox(weather?);
        Some((
            daylight::sunlight_hours(environment, stages.rooms(), windows, weather?, day, stages.study.model.north),
            date,
        ))
    });
    let at_windows =
        |evidence: AtWindows| standards.iter().flat_map(|rules| (rules.at_windows)(&evidence)).collect::<Vec<_>>();

    // A window is judged once, with the first zone of its room.
    let mut judged_rooms = FxHashSet::default();
    let mut zones = Vec::new();
    for (number, zone) in stages.sensors.zones.iter().enumerate() {
        let is_scored = zone.room.is_none_or(|room| stages.rooms()[room].is_scored);
        if !is_scored || (doubts::of_zone(stages, zone).is_some() && !stages.study.is_about_windows()) {
            zones.push(Vec::new());
            continue;
        }
        let mut verdicts: Vec<Verdict> = (0..standards.len()).flat_map(|place| on_plane(number, place)).collect();
        if let Some(room) = zone.room {
            let is_first = judged_rooms.insert(room);
            verdicts.extend(at_windows(AtWindows {
                sky_components: &|| named(&|window| is_first && windows[window].room == Some(room)),
                sunlight: &|| sunlight.as_ref().map(|(hours, date)| (hours[room], *date)),
            }));
        }
        zones.push(verdicts);
    }
    let mut facts = facts::windows(stages);
    for (number, own) in facts.iter_mut().enumerate().filter(|(number, _)| windows[*number].room.is_none()) {
        own.verdicts =
            at_windows(AtWindows { sky_components: &|| named(&|window| window == number), sunlight: &|| None });
    }
    if was_asked.get() {
        facts.iter_mut().zip(sky_components.iter()).for_each(|(own, percent)| own.vsc_pct = *percent);
    }
    Judged { zones, windows: facts }
}
