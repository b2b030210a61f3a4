//! Verdicts that are reached at the windows.

use formats::Weather;
use formfactor::{Shadows, Viewpoint};
use metrics::standards::{self, Verdict};
use scene::{Sensor, Vector};
use sky::{Daylight, dome};

use crate::Building;
use crate::building::CLASSES;
use crate::daylight::{day_of_year, sun_at};

/// Sunlight is tested this many times an hour.
const STEPS_PER_HOUR: usize = 30;

impl Building {
    /// The vertical sky component of each upright window, with its room.
    pub(crate) fn sky_components(&self) -> Vec<(usize, Verdict)> {
        let windows: Vec<_> = self.windows().iter().filter(|window| window.outward.z.abs() <= 0.5).collect();
        let viewpoints: Vec<Viewpoint> = windows
            .iter()
            .map(|window| Viewpoint::of(&Sensor { position: window.outer, normal: window.outward }))
            .collect();
        let mut shadows = Shadows::new(&self.optics);
        let mut percent = vec![0.0; windows.len()];
        for (bin, exitance) in dome::bins().iter().zip(Daylight::overcast(100.0).exitance()).skip(1) {
            let normal_lux = f64::from(exitance) * bin.solid_angle / std::f64::consts::PI;
            shadows.beam_on(&viewpoints, bin.centre.cast(), |window, arrival| {
                percent[window] +=
                    if arrival.is_mirrored { 0.0 } else { normal_lux * f64::from(arrival.lux.luminance()) };
            });
        }
        let verdict = |(number, vsc_pct): (usize, f64)| {
            let own = windows[number];
            let in_group =
                windows[..=number].iter().filter(|other| (other.room, other.class) == (own.room, own.class)).count();
            (own.room, standards::vertical_sky_component(&format!("{} window {in_group}", CLASSES[own.class]), vsc_pct))
        };
        percent.into_iter().enumerate().map(verdict).collect()
    }

    /// EN 17037's exposure to sunlight for each room: the time that the sun reaches any of its windows at the equinox.
    pub(super) fn sunlight(&self, weather: &Weather) -> Vec<Verdict> {
        let ((month, day), date) =
            if weather.latitude_deg >= 0.0 { ((3, 21), "21 March") } else { ((9, 21), "21 September") };
        let point = |window: &crate::building::Window| {
            let z = (self.rooms[window.room].floor_z + 1.2).max(window.sill_z + 0.3).min(window.head_z - 0.01);
            let lift = if window.outward.z.abs() > 0.5 { 0.0 } else { z - window.inner.z };
            Viewpoint::of(&Sensor { position: window.inner + Vector::z() * lift, normal: window.outward })
        };
        let viewpoints: Vec<Viewpoint> = self.windows().iter().map(point).collect();
        let mut shadows = Shadows::new(&self.optics);
        let midnight = 24 * day_of_year(weather, month, day).unwrap_or(0);
        let mut steps = vec![0; self.rooms.len()];
        for step in 0..24 * STEPS_PER_HOUR {
            let to_sun = sun_at(weather, midnight as f64 + (step as f64 + 0.5) / STEPS_PER_HOUR as f64);
            let mut is_sunlit = vec![false; self.rooms.len()];
            if to_sun.z > 0.0 {
                let to_sun = sky::turned(&to_sun, self.study.model.north);
                shadows.beam_on(&viewpoints, to_sun.cast(), |window, arrival| {
                    is_sunlit[self.windows()[window].room] |= !arrival.is_mirrored
                });
            }
            steps.iter_mut().zip(is_sunlit).for_each(|(steps, is_sunlit)| *steps += u32::from(is_sunlit));
        }
        steps.into_iter().map(|steps| standards::en_sunlight(f64::from(steps) / STEPS_PER_HOUR as f64, date)).collect()
    }
}
