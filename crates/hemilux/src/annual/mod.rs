//! A year of daylight.
//!
//! The form factors are found once, and each quarter of a sky patch is one more right-hand side. An hour is then a sum
//! over those coefficients, plus the sun's beam, tested at each sensor where the sun really stands.

mod blinds;
mod climate;
mod coefficients;
mod hours;
mod results;
mod settings;
mod windows;

use std::sync::Arc;

use metrics::AnnualFigures;

use crate::{Building, Error, Result};
use climate::Climate;
use hours::{HourlyFile, Sums};
use settings::Settings;

/// A year at a study's sensors.
pub struct Year {
    building: Arc<Building>,
    climate: Climate,
    settings: Settings,
    sums: Sums,
    hourly: Option<HourlyFile>,
}

impl Building {
    /// Runs the study's weather file.
    pub fn annual(self: &Arc<Self>) -> Result<Year> {
        let study = &self.study;
        let file = study
            .sky
            .weather
            .as_ref()
            .ok_or_else(|| Error::study("an annual run needs a weather file", "give --weather FILE.epw"))?;
        crate::daylight::check_weather_alone(&study.sky)?;
        if study.sky.time.is_some() {
            return Err(Error::study("an annual run has no one time", "leave out --time, or run `hemilux solve`"));
        } else if self.sensors.points.is_empty() {
            return Err(Error::study(
                "no room was found, so there are no sensors",
                "give some with --sensors or --surfaces",
            ));
        }
        self.progress.begin("skies")?;
        let climate = Climate::new(formats::read_weather(file)?, study);
        let settings = Settings::new(study, &climate.weather)?;
        let blinds = study.has_blinds().then(|| blinds::Blinds::new(self, &climate, &settings)).transpose()?;
        let hourly = study
            .annual
            .export_hourly
            .unwrap_or(false)
            .then(|| HourlyFile::new(self.sensors.points.len(), climate.weather.hours.len()))
            .transpose()?;
        let sums = Sums::of(self, &climate, &settings, blinds.as_ref(), hourly.as_ref())?;
        if sums.sensors.iter().all(|sensor| sensor.daylight_factor_pct == 0.0) {
            return Err(self.darkness(true));
        }
        Ok(Year { building: self.clone(), climate, settings, sums, hourly })
    }
}

impl Year {
    pub fn building(&self) -> &Arc<Building> {
        &self.building
    }

    /// Each sensor's metrics, with the blinds open.
    pub fn figures(&self) -> Vec<AnnualFigures> {
        self.sums.sensors.iter().map(|sensor| sensor.figures).collect()
    }

    /// Lux for each sensor and each hour of the year, a sensor at a time, if the study asks for its export.
    pub fn hourly_lux(&self) -> Result<Option<Vec<f32>>> {
        self.hourly.as_ref().map(HourlyFile::read).transpose()
    }

    /// Lux per cd/m2 for each sensor and each of Tregenza's 146 patches, if the study asks for their export.
    pub fn coefficients(&self) -> Option<Vec<f32>> {
        Some(self.sums.sensors.iter().flat_map(|sensor| sensor.coefficients.iter().copied()).collect::<Vec<_>>())
            .filter(|all| !all.is_empty())
    }
}
