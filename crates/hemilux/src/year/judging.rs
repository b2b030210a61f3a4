//! A year's summary, with its verdicts.

use metrics::{AnnualFigures, Autonomy, Plane, Source, Spread};
use spaces::Zone;

use super::figures::Year;
use crate::resolve::site::weather_notes;
use crate::results::tally::SensorYear;
use crate::results::verdicts::{Trial, judge};
use crate::results::warnings::{Warning, about};
use crate::results::year::assumptions;
use crate::results::{doubts, grids};
use crate::summary::{RoomFigures, Summary};

impl Year {
    /// A zone's figures that LM-83 defines, however the study counts.
    fn autonomy(&self, number: usize) -> Autonomy {
        let zone = &self.sensors().zones[number];
        let weighted = |figure: fn(&SensorYear) -> f64| -> Vec<(f64, f64)> {
            let figures = zone.sensors.iter().map(|&sensor| figure(&self.sensors[sensor as usize]));
            figures.zip(zone.pick(&self.sensors().weights).map(f64::from)).collect()
        };
        Autonomy {
            sda_pct: metrics::sda_pct(&weighted(|sensor| sensor.with_blinds.da_pct), self.settings.sda_time_pct),
            second_sda_pct: metrics::sda_pct(
                &weighted(|sensor| sensor.with_blinds.second_da_pct),
                self.settings.sda_time_pct,
            ),
            ase_pct: metrics::ase_pct(&weighted(|sensor| sensor.figures.sun_hours), self.settings.ase_hours),
            blinds: self.blinds.as_ref().map_or(String::new(), |own| own[number].words.clone()),
        }
    }

    fn follows_lm83(&self, zone: usize) -> bool {
        let keeps_sun_out =
            self.blinds.as_ref().is_some_and(|own| !own[zone].is_unshaded && own[zone].leaking_hours == 0);
        self.rules.follows_occupants && self.settings.departure.is_none() && keeps_sun_out
    }

    fn measure(&self, number: usize, plane: Plane, factors_pct: &[f64]) -> Option<Plane> {
        let zone = &self.sensors().zones[number];
        let at_equinox = |&sensor: &u32| {
            let lux = self.equinox_lux.iter().map(|lux| lux[sensor as usize]).collect();
            (lux, f64::from(self.sensors().weights[sensor as usize]))
        };
        let is_fit = !self.rules.follows_occupants || self.follows_lm83(number);
        is_fit.then(|| Plane {
            daylight_factors_pct: Some(self.sensors().weighted(zone, factors_pct)),
            reaching: self.zones[number].reaching.clone(),
            hourly_mean_lux: self.hourly_mean_lux(number),
            autonomy: self.rules.follows_occupants.then(|| self.autonomy(number)),
            equinox_lux: zone.sensors.iter().filter(|_| !self.equinox_lux.is_empty()).map(at_equinox).collect(),
            ..plane
        })
    }

    fn warnings(&self) -> Vec<Warning> {
        let zones = &self.sensors().zones;
        let weather = weather_notes(&self.weather, self.stages.site_deg()).into_iter().map(Warning::Weather);
        let lamps = self.stages.has_electric_light().then_some(Warning::LampsOff);
        let departure = self.settings.departure.filter(|_| self.rules.follows_occupants).map(Warning::NotLm83);
        let blinds = || zones.iter().zip(self.blinds.iter().flatten()).filter(|_| self.rules.follows_occupants);
        let unshaded = blinds().filter(|own| own.1.is_unshaded).map(|own| &own.0.name);
        let doubts = zones.iter().filter_map(|zone| doubts::of_zone(&self.stages, zone)).map(Warning::NoVerdict);
        let leaking = blinds().filter(|own| own.1.leaking_hours > 0);
        let leaking =
            about(Warning::OpenBlinds, leaking.map(|(zone, own)| format!("{} ({} h)", zone.name, own.leaking_hours)));
        weather
            .chain(lamps)
            .chain(departure)
            .chain(leaking)
            .chain(about(Warning::Unshaded, unshaded))
            .chain(doubts)
            .collect()
    }

    pub fn summary(&self) -> Summary {
        let stages = &*self.stages;
        let figures = self.figures();
        let mean_lux = self.column(|sensor| sensor.figures.mean_lux);
        let factors = self.column(|sensor| sensor.daylight_factor_pct);
        let grid_faults = grids::faults(stages, self.rules);
        let ground = self.rules.ground_reflectance.filter(|_| stages.study.sky.ground_reflectance.is_none());
        let sources: Vec<Source> = ground.iter().map(|rule| rule.source).collect();
        let assumed = self
            .glass
            .as_ref()
            .map_or(String::new(), |glass| format!("; occupied {}; {glass}", self.settings.occupancy));
        let trial = Trial {
            rules: self.rules,
            setting: &self.setting,
            sun: Some((&self.weather, self.sunlight_day)),
            grid_faults: &grid_faults,
            assumed: &assumed,
            sources: &sources,
        };
        let judged = judge(stages, trial, |zone, plane| self.measure(zone, plane, &factors));
        let of_zone = |(number, zone): (usize, &Zone)| {
            let Autonomy { sda_pct, ase_pct, .. } = self.autonomy(number);
            RoomFigures {
                annual: Some(AnnualFigures::mean(&stages.sensors.weighted(zone, &figures))),
                daylight_factor_pct: Some(Spread::weighted(stages.sensors.weighted(zone, &factors))),
                daylit_area_pct: Some(sda_pct),
                sda_pct: (self.follows_lm83(number) && grid_faults[number].is_none()).then_some(sda_pct),
                ase_pct: Some(ase_pct),
                estimated_error_pct: Some(self.error.by_region_pct[number]),
                ..RoomFigures::new(stages, zone, &mean_lux)
            }
        };
        let rooms = stages.sensors.zones.iter().enumerate().map(of_zone).collect();
        Summary {
            year: Some(assumptions(&stages.study, &self.weather, &self.settings, self.glass.as_deref())),
            ..Summary::new(stages, rooms, judged, Some(self.error.pct), self.warnings())
        }
    }
}
