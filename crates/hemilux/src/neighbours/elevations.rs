//! The neighbours' windows, facade by facade.

use display::{ElevationWindow, Svg};
use metrics::neighbours::Test;
use rustc_hash::{FxHashMap, FxHashSet};
use scene::Vector;
use spaces::Window;

use crate::stages::Stages;
use crate::summary::NeighbourRow;

/// Windows of one facade face within 15 degrees of each other, and lie this near its plane.
const LEAST_COSINE: f64 = 0.966;
const SAME_PLANE_M: f64 = 1.5;
/// On a longer one, the names could not be read.
const LONGEST_M: f64 = 36.0;

pub fn draw(stages: &Stages, windows: &[usize], rows: &[NeighbourRow]) -> Vec<Svg> {
    let mut facades: Vec<(Vector, Vec<&Window>)> = Vec::new();
    for window in windows.iter().map(|&window| &stages.windows()[window]).filter(|window| window.is_upright()) {
        let fits = |(outward, own): &(Vector, Vec<&Window>)| {
            let is_near = |other: &&Window| (other.centre - window.centre).xy().norm() < LONGEST_M;
            outward.dot(&window.outward) > LEAST_COSINE
                && outward.dot(&(own[0].centre - window.centre)).abs() < SAME_PLANE_M
                && own.iter().all(is_near)
        };
        match facades.iter().position(fits) {
            Some(place) => facades[place].1.push(window),
            None => facades.push((window.outward.xy().normalize().push(0.0), vec![window])),
        }
    }
    let failed = |is_room: bool| -> FxHashSet<&String> {
        let is_wanted = |row: &&NeighbourRow| !row.change.passes && (row.change.test == Test::NoSkyLine) == is_room;
        rows.iter().filter(is_wanted).map(|row| &row.name).collect()
    };
    let (failed_windows, failed_rooms) = (failed(false), failed(true));
    let sky: FxHashMap<_, _> =
        rows.iter().filter(|row| row.change.test == Test::Vsc).map(|row| (&row.name, &row.change)).collect();
    let drawn = |window: &&Window| ElevationWindow {
        corners: window.outline.0.to_vec(),
        label: std::iter::once(window.name.clone())
            .chain(sky.get(&window.name).map(|own| format!("{:.1} → {:.1}", own.before, own.after)))
            .collect(),
        passes: !failed_windows.contains(&window.name)
            && !window.room.is_some_and(|room| failed_rooms.contains(&stages.rooms()[room].name)),
    };
    let draw = |(number, (outward, windows)): (usize, &(Vector, Vec<&Window>))| {
        let azimuth_deg =
            (outward.x.atan2(outward.y).to_degrees() + stages.study.north_deg()).round().rem_euclid(360.0);
        let title = format!("Elevation {}, facing {azimuth_deg}° from north", number + 1);
        display::elevation(&stages.model, &title, *outward, &windows.iter().map(drawn).collect::<Vec<_>>())
    };
    facades.iter().enumerate().map(draw).collect()
}
