//! Reduces the hours of a few sensors at a time to the figures of their year.

use daylight::Hours;
use metrics::standards::Rules;
use metrics::{AnnualFigures, Reaching};

use super::tables::HourlyFile;
use crate::error::Result;
use crate::resolve::year::YearSettings;

#[derive(Clone, Default)]
pub struct SensorYear {
    pub figures: AnnualFigures,
    pub da_with_blinds_pct: f64,
    pub daylight_factor_pct: f64,
    /// On Tregenza's patches, if they are to be exported.
    pub coefficients: Vec<f32>,
}

#[derive(Clone)]
pub struct ZoneYear {
    /// The weighted sum over its sensors, for each hour of the year.
    pub lux: Vec<f32>,
    /// For each standard, and each illuminance that it counts.
    pub reaching: Vec<Vec<Reaching>>,
}

impl ZoneYear {
    pub fn add(&mut self, other: &Self) {
        self.lux.iter_mut().zip(&other.lux).for_each(|(sum, lux)| *sum += lux);
        self.reaching.iter_mut().flatten().zip(other.reaching.iter().flatten()).for_each(|(sum, more)| sum.add(more));
    }
}

pub struct HourTally<'a> {
    pub lit_hours: Vec<usize>,
    /// For each lit hour.
    pub is_occupied: Vec<bool>,
    pub is_daylight: Vec<bool>,
    pub settings: &'a YearSettings,
    pub standards: &'a [&'a Rules],
    /// Of all sensors.
    pub weights: &'a [f32],
    pub hourly: Option<&'a HourlyFile>,
    pub keeps_coefficients: bool,
}

/// Some sensors of one zone.
pub struct Tallied {
    pub zone: usize,
    pub sums: ZoneYear,
    pub sensors: Vec<(usize, SensorYear)>,
}

impl HourTally<'_> {
    pub fn dark_zone(&self) -> ZoneYear {
        self.zone(std::iter::empty())
    }

    fn zone<'a>(&self, sensors: impl Iterator<Item = (&'a [f32], f32)> + Clone) -> ZoneYear {
        let mut lit = vec![0.0; self.lit_hours.len()];
        sensors.clone().for_each(|(own, weight)| lit.iter_mut().zip(own).for_each(|(sum, lux)| *sum += weight * lux));
        let mut lux = vec![0.0; self.settings.schedule.0.len()];
        self.lit_hours.iter().zip(lit).for_each(|(&hour, sum)| lux[hour] = sum);
        let count = |&level_lux: &f32| Reaching::count(level_lux, sensors.clone(), &self.is_daylight);
        ZoneYear {
            lux,
            reaching: self.standards.iter().map(|rules| rules.counted_lux.iter().map(count).collect()).collect(),
        }
    }

    pub fn of(&self, hours: &Hours) -> Result<Tallied> {
        let occupied_hours = self.settings.schedule.count();
        let factors = hours.daylight_factors_pct();
        let coefficients = if self.keeps_coefficients { hours.tregenza_coefficients() } else { Vec::new() };
        let of_sensor = |(place, &sensor): (usize, &usize)| {
            if let Some(file) = self.hourly {
                file.put(sensor, self.lit_hours.iter().copied().zip(hours.lux(place).iter().copied()))?;
            }
            let figures_of = |lux| {
                AnnualFigures::of(
                    lux,
                    hours.sun_lux(place),
                    &self.is_occupied,
                    occupied_hours,
                    &self.settings.thresholds,
                )
            };
            let figures = figures_of(hours.lux(place));
            let year = SensorYear {
                figures,
                da_with_blinds_pct: hours.shaded_lux(place).map_or(figures, figures_of).da_pct,
                daylight_factor_pct: factors[place],
                coefficients: coefficients.get(place).map_or(Vec::new(), |own| own.to_vec()),
            };
            Ok((sensor, year))
        };
        let sensors = hours.sensors.iter().enumerate().map(of_sensor).collect::<Result<_>>()?;
        Ok(Tallied {
            zone: hours.zone,
            sums: self.zone(
                hours.sensors.iter().enumerate().map(|(place, &sensor)| (hours.lux(place), self.weights[sensor])),
            ),
            sensors,
        })
    }
}
