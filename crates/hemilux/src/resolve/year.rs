//! The hours and thresholds of an annual run, with the standard's defaults filled in.

use metrics::{Schedule, Thresholds};
use sky::Weather;

use crate::error::{Error, Result};
use crate::study::Study;

/// Nearer the equator than this, clocks are not put forward.
const TROPICS_DEG: f64 = 23.5;

pub struct YearSettings {
    pub schedule: Schedule,
    /// The schedule in words.
    pub occupancy: String,
    pub thresholds: Thresholds,
    pub sda_time_pct: f64,
    pub ase_hours: f64,
}

impl YearSettings {
    pub fn new(study: &Study, weather: &Weather) -> Result<Self> {
        let spec = &study.annual;
        let default = Thresholds::default();
        let (schedule, occupancy) = schedule(study, weather)?;
        if schedule.count() == 0 {
            return Err(Error::study("no hour of the year is occupied", "give hours such as --hours 8-18"));
        }
        Ok(Self {
            occupancy: format!("{occupancy}: {} hours", schedule.count()),
            schedule,
            thresholds: Thresholds {
                autonomy_lux: spec.threshold_lux.map_or(default.autonomy_lux, |lux| lux as f32),
                useful_lux: spec.useful_lux.map_or(default.useful_lux, |range| range.map(|lux| lux as f32)),
                sun_lux: spec.sun_lux.map_or(default.sun_lux, |lux| lux as f32),
            },
            sda_time_pct: spec.sda_time_pct.unwrap_or(50.0),
            ase_hours: spec.ase_hours.unwrap_or(250.0),
        })
    }

    /// Whether sDA and ASE are those of LM-83.
    pub fn has_customary_thresholds(&self) -> bool {
        (self.thresholds.autonomy_lux, self.thresholds.sun_lux, self.sda_time_pct, self.ase_hours)
            == (300.0, 1000.0, 50.0, 250.0)
    }
}

fn schedule(study: &Study, weather: &Weather) -> Result<(Schedule, String)> {
    let spec = &study.annual;
    let hours = weather.hours.len();
    if let Some(file) = &spec.schedule {
        if spec.hours.is_some() || spec.weekdays_only.is_some() || spec.summer_time.is_some() {
            return Err(Error::study(
                "a schedule file gives every hour, yet hours or days are given too",
                "leave out one or the other",
            ));
        }
        return Ok((
            Schedule(formats::read_schedule(file, hours)?),
            format!("from {}", file.file_name().unwrap_or_default().to_string_lossy()),
        ));
    }
    let customary = match weather.latitude_deg {
        latitude if !study.rules().follows_occupants || latitude.abs() < TROPICS_DEG => &[][..],
        latitude if latitude > 0.0 => &["03-12", "11-04"],
        _ => &["10-01", "04-01"],
    };
    let dates: Vec<&str> =
        spec.summer_time.as_ref().map_or(customary.to_vec(), |dates| dates.iter().map(String::as_str).collect());
    let day = |date: &&str| {
        date.split_once('-').and_then(|(month, day)| weather.day_of_year(month.parse().ok()?, day.parse().ok()?))
    };
    let (summer, clock) = match dates.iter().map(day).collect::<Option<Vec<usize>>>().as_deref() {
        Some([]) => (None, "standard time".to_owned()),
        Some(&[first, last]) => {
            (Some((first, last)), format!("clock time, with summer time from {} to {}", dates[0], dates[1]))
        }
        _ => {
            return Err(Error::study(
                format!("annual.summer_time is {dates:?}"),
                "give its first and last day, such as [\"03-26\", \"10-28\"], or [] for none",
            ));
        }
    };
    let is_summer = |day: usize| {
        summer.is_some_and(
            |(first, last)| if first <= last { (first..=last).contains(&day) } else { day >= first || day <= last },
        )
    };
    let [start, end] = spec.hours.unwrap_or([8.0, 18.0]);
    let weekdays_only = spec.weekdays_only.unwrap_or(false);
    let schedule =
        Schedule::daily(hours, [start, end], |day| !weekdays_only || (1..=5).contains(&(day % 7)), is_summer);
    Ok((
        schedule,
        format!("{start} to {end} o'clock {clock}, {}", if weekdays_only { "on weekdays" } else { "every day" }),
    ))
}
