//! Gathers what the standards ask for, and has them judge each zone.

use std::cell::LazyCell;

use metrics::standards::Rules;
use metrics::{AtWindows, Verdict};
use sky::Weather;
use spaces::{SHADING_GROUPS, Window, Zone};

use crate::stages::Stages;

/// The verdicts of each zone under some standards. `on_plane` gives those of one zone under the standard at one place.
pub fn of_zones(
    stages: &Stages,
    standards: &[&Rules],
    weather: Option<&Weather>,
    on_plane: impl Fn(usize, usize) -> Vec<Verdict>,
) -> Vec<Vec<Verdict>> {
    let sky_components = LazyCell::new(|| sky_components(stages));
    let sunlight = LazyCell::new(|| {
        let (day, date) = daylight::spring_equinox(weather?);
        let environment = stages.context().environment;
        Some((
            daylight::sunlight_hours(
                environment,
                stages.rooms(),
                stages.windows(),
                weather?,
                day,
                stages.study.model.north,
            ),
            date,
        ))
    });
    let of_zone = |(number, zone): (usize, &Zone)| {
        let mut verdicts: Vec<Verdict> = (0..standards.len()).flat_map(|place| on_plane(number, place)).collect();
        if let Some(room) = zone.room {
            let windows = AtWindows {
                sky_components: &|| sky_components[room].clone(),
                sunlight: &|| sunlight.as_ref().map(|(hours, date)| (hours[room], *date)),
            };
            verdicts.extend(standards.iter().flat_map(|rules| (rules.at_windows)(&windows)));
        }
        verdicts
    };
    stages.sensors.zones.iter().enumerate().map(of_zone).collect()
}

/// For each room, the name and the vertical sky component of each upright window.
fn sky_components(stages: &Stages) -> Vec<Vec<(String, f64)>> {
    let group = |window: &&Window| (window.room, window.shading_group(stages.study.model.north));
    let mut windows: Vec<&Window> = stages.windows().iter().filter(|window| window.is_upright()).collect();
    windows.sort_by_key(group);
    let numbered = windows.chunk_by(|a, b| group(a) == group(b)).flat_map(|alike| alike.iter().zip(1..));
    let mut rooms = vec![Vec::new(); stages.rooms().len()];
    for ((window, number), percent) in
        numbered.zip(daylight::sky_components_pct(stages.context().environment, &windows))
    {
        let name =
            window.name.clone().unwrap_or_else(|| format!("{} window {number}", SHADING_GROUPS[group(window).1]));
        rooms[window.room].push((name, percent));
    }
    rooms
}
