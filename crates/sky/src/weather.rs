//! A year of measured weather, and its sun and skies.

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, TimeDelta, Timelike};

use crate::daylight::Daylight;
use crate::perez::Irradiance;
use crate::sun::{Direction, Place};

#[derive(Clone, Debug, PartialEq)]
pub struct Weather {
    pub place: String,
    pub latitude_deg: f64,
    /// East is positive.
    pub longitude_deg: f64,
    pub utc_offset_h: f64,
    /// The means over each hour of local standard time, from midnight on 1 January: 8,760, or 8,784 with a leap day.
    pub hours: Vec<Irradiance>,
    /// Hours with missing or impossible values, which were filled from the nearest days.
    pub filled_hours: usize,
}

impl Weather {
    pub fn zone(&self) -> FixedOffset {
        FixedOffset::east_opt((self.utc_offset_h * 3600.0).round() as i32).expect("the reader checks the zone")
    }

    /// Typical years are made of several real ones, so the sun follows a fixed year that starts on a Sunday.
    fn year(&self) -> i32 {
        if self.hours.len() > 8760 { 2012 } else { 2017 }
    }

    /// From 0. `None` for a date that the year lacks.
    pub fn day_of_year(&self, month: u32, day: u32) -> Option<usize> {
        NaiveDate::from_ymd_opt(self.year(), month, day).map(|date| date.ordinal0() as usize)
    }

    /// The hour that holds a time of any year.
    pub fn hour_at(&self, time: &DateTime<FixedOffset>) -> Option<usize> {
        let time = time.with_timezone(&self.zone());
        Some(24 * self.day_of_year(time.month(), time.day())? + time.hour() as usize)
    }

    /// The direction to the sun, so many hours into the year.
    pub fn sun_at(&self, hours: f64) -> Direction {
        let start = NaiveDate::from_yo_opt(self.year(), 1)
            .and_then(|date| date.and_hms_opt(0, 0, 0)?.and_local_timezone(self.zone()).single());
        let place = Place { latitude_deg: self.latitude_deg, longitude_deg: self.longitude_deg };
        start
            .and_then(|start| place.to_sun(&(start + TimeDelta::seconds((3600.0 * hours) as i64))))
            .expect("the reader checks the place")
    }

    /// The sky of one hour, with the sun where it stands at half past.
    pub fn daylight(&self, hour: usize) -> Daylight {
        Daylight::perez(self.hours[hour], self.sun_at(hour as f64 + 0.5), hour / 24)
    }
}
