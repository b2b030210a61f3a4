//! Sky and sun at windows.

use formfactor::{Beam, Environment, Shadows, Viewpoint};
use scene::{Rgb, Sensor, Vector};
use sky::{Daylight, Weather, dome};
use spaces::{Room, Window};

/// Sunlight is tested this many times an hour.
const STEPS_PER_HOUR: usize = 30;
/// EN 17037's point is at least this far above the floor, and above the sill.
const ABOVE_FLOOR_M: f64 = 1.2;
const ABOVE_SILL_M: f64 = 0.3;

/// The direct light of an overcast sky on the outer face of each window, in per cent of that on the open horizontal.
pub fn sky_components_pct(environment: Environment, windows: &[&Window]) -> Vec<f64> {
    let viewpoints: Vec<Viewpoint> = windows
        .iter()
        .map(|window| Viewpoint::of(&Sensor { position: window.outer, normal: window.outward }))
        .collect();
    let mut shadows = Shadows::new(environment);
    let mut percent = vec![0.0; windows.len()];
    for (bin, exitance) in dome::bins().iter().zip(Daylight::overcast(100.0).exitance()).skip(1) {
        let normal_lux = f64::from(exitance) * bin.solid_angle / std::f64::consts::PI;
        shadows.beam_on(&viewpoints, &Beam::new(bin.centre.cast(), Rgb::grey(normal_lux as f32)), |window, arrival| {
            percent[window] += f64::from(arrival.lux.luminance());
        });
    }
    percent
}

/// The day of the year on which spring starts at a site, and its date.
pub fn spring_equinox(weather: &Weather) -> (usize, &'static str) {
    let (month, date) = if weather.latitude_deg >= 0.0 { (3, "21 March") } else { (9, "21 September") };
    (weather.day_of_year(month, 21).unwrap_or(0), date)
}

/// For each room, the time that the sun reaches the inner face of any of its windows on a cloudless day.
pub fn sunlight_hours(
    environment: Environment,
    rooms: &[Room],
    windows: &[Window],
    weather: &Weather,
    day: usize,
    north_deg: f64,
) -> Vec<f64> {
    let windows: Vec<(usize, &Window)> =
        windows.iter().filter(|window| window.is_scored).filter_map(|window| Some((window.room?, window))).collect();
    let point = |&(room, window): &(usize, &Window)| {
        let floor_z = rooms[room].floor_under(&(window.inner - window.outward * 0.2)).unwrap_or(rooms[room].floor_z);
        let [sill_z, head_z] = window.span_z();
        let z = (floor_z + ABOVE_FLOOR_M).max(sill_z + ABOVE_SILL_M).min(head_z - 0.01);
        let lift = if window.is_upright() { z - window.inner.z } else { 0.0 };
        Viewpoint::of(&Sensor { position: window.inner + Vector::z() * lift, normal: window.outward })
    };
    let viewpoints: Vec<Viewpoint> = windows.iter().map(point).collect();
    let mut shadows = Shadows::new(environment);
    let mut steps = vec![0; rooms.len()];
    for step in 0..24 * STEPS_PER_HOUR {
        let to_sun = weather.sun_at((24 * day) as f64 + (step as f64 + 0.5) / STEPS_PER_HOUR as f64);
        let mut is_sunlit = vec![false; rooms.len()];
        if to_sun.z > 0.0 {
            let to_sun = sky::turned(&to_sun, north_deg);
            shadows.beam_on(&viewpoints, &Beam::new(to_sun.cast(), Rgb::WHITE), |window, _| {
                is_sunlit[windows[window].0] = true
            });
        }
        steps.iter_mut().zip(is_sunlit).for_each(|(steps, is_sunlit)| *steps += u32::from(is_sunlit));
    }
    steps.into_iter().map(|steps| f64::from(steps) / STEPS_PER_HOUR as f64).collect()
}
