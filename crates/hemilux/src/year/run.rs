//! Runs a year of weather through a study.

use std::sync::Arc;

use daylight::{Climate, Part};
use metrics::Standard;
use metrics::standards::EQUINOX_REACH_DAYS;
use sky::{Daylight, Weather};
use transport::Watcher;

use super::blinds;
use super::figures::Year;
use crate::error::{Error, Result};
use crate::resolve::assessment;
use crate::resolve::sky::check_weather_alone;
use crate::resolve::year::YearSettings;
use crate::results::doubts;
use crate::results::tables::HourlyFile;
use crate::results::tally::{HourTally, SensorYear, Tallied, WithBlinds};
use crate::results::warnings::darkness;
use crate::stages::{Case, Illuminant, Stages, illuminate};

impl Year {
    pub(crate) fn solve(stages: Arc<Stages>) -> Result<Self> {
        doubts::check_model(&stages)?;
        let (stages, glass) = match stages.with_glass_losses()? {
            Some((dimmed, words)) => (Arc::new(dimmed), Some(words)),
            None => (stages, None),
        };

        let study = &stages.study;
        let file = study.sky.weather.as_ref();
        let file = file.ok_or_else(|| Error::study("an annual run needs a weather file", "give --weather FILE.epw"))?;
        check_weather_alone(&study.sky)?;
        if study.sky.time.is_some() {
            return Err(Error::study("an annual run has no one time", "leave out --time, or run `hemilux solve`"));
        } else if stages.sensors.points.is_empty() {
            return Err(Error::study(
                "no room was found, so there are no sensors",
                "give some with --sensors or --surfaces",
            ));
        }
        doubts::check_verdicts(&stages)?;
        stages.progress.begin("skies")?;
        let weather = formats::read_weather(file)?;
        let context = stages.context();
        let settings = YearSettings::new(study, &weather)?;
        let sunlight_day = assessment::sunlight_day(study, &weather)?;
        let climate = Climate::new(context.environment, &weather, study.north_deg(), settings.ground_reflectance);
        let rules = study.standard.unwrap_or(Standard::En17037).rules();
        let count = stages.sensors.points.len();
        let hourly = (study.annual.export_hourly == Some(true))
            .then(|| HourlyFile::new(count, weather.hours.len()))
            .transpose()?;

        let is_occupied: Vec<bool> = climate.lit_hours().map(|hour| settings.schedule.0[hour]).collect();
        let (blinds, of_zones) = blinds::work(&stages, &climate, &settings, &is_occupied)?.unzip();

        let (is_daylight, median_diffuse_lux) = metrics::daylight_hours(&climate.diffuse_lux);
        let setting = assessment::setting(study, stages.rooms(), Some((&weather, median_diffuse_lux)));
        let tally = HourTally {
            lit_hours: climate.lit_hours().collect(),
            is_occupied,
            occupied_hours: settings.schedule.count(),
            is_open: blinds.as_ref().map(|own| &own.is_open[..]),
            is_counted: climate.lit_hours().map(|hour| is_daylight[hour] || rules.counts_all_hours).collect(),
            settings: &settings,
            counted_lux: (rules.counted_lux)(&setting),
            second_autonomy_lux: rules.second_autonomy_lux,
            weights: &stages.sensors.weights,
            hourly: hourly.as_ref(),
            keeps_coefficients: study.annual.export_coefficients == Some(true),
        };
        let mut sensors = vec![SensorYear::default(); count];
        let mut zones = vec![tally.dark_zone(); stages.sensors.zones.len()];
        let collect = |own: Tallied| {
            zones[own.zone].add(&own.sums);
            own.sensors.into_iter().for_each(|(sensor, year)| sensors[sensor] = year);
        };
        let quality = study.quality.into();
        let whole: Vec<Part> = (0..stages.sensors.zones.len()).map(|zone| Part { zone, hours: None }).collect();
        let mut error =
            daylight::hours(context, &climate, &stages.sensors, &whole, quality, |hours| tally.of(&hours), collect)?;
        if sensors.iter().all(|sensor| sensor.daylight_factor_pct == 0.0) {
            return Err(darkness(&stages, true));
        }
        if let Some(blinds) = &blinds {
            let collect = |own: Vec<(usize, WithBlinds)>| {
                own.into_iter().for_each(|(sensor, more)| sensors[sensor].with_blinds.add(more))
            };
            blinds.hours(
                context,
                &climate,
                &stages.sensors,
                quality,
                &mut error,
                |hours| Ok::<_, Error>(tally.of_closed(&hours)),
                collect,
            )?;
        }

        let at_equinox = |&hour: &usize| equinox_lux(&stages, &weather, &settings, hour);
        let equinox_lux = rules.equinox_hours.iter().map(at_equinox).collect::<Result<_>>()?;
        drop(blinds);
        let hourly = hourly.map(Arc::new);
        Ok(Self {
            stages,
            weather,
            settings,
            rules,
            setting,
            sunlight_day,
            glass,
            equinox_lux,
            sensors,
            zones,
            blinds: of_zones,
            error,
            hourly,
        })
    }
}

/// At each sensor, at some o'clock of a clear equinox.
fn equinox_lux(stages: &Stages, weather: &Weather, settings: &YearSettings, hour: usize) -> Result<Vec<f64>> {
    let sky = weather.clear_equinox(hour, EQUINOX_REACH_DAYS.value);
    let daylight = Daylight { ground_reflectance: settings.ground_reflectance, ..sky }.turned(stages.study.north_deg());
    let case = (daylight.global_lux() > 0.0).then_some(Case { stages, daylight });
    let light = illuminate(Illuminant::Daylight, case.as_slice(), None)?.pop();
    Ok(light.map_or(vec![0.0; stages.sensors.points.len()], |own| own.illuminance.lux))
}
