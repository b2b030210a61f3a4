//! A year of daylight: its figures, verdicts and files.

use std::sync::Arc;

use daylight::{BlindRules, Blinds, Climate};
use display::Report;
use formfactor::{Environment, GpuModel};
use metrics::standards::{Rules, lm83_closed_groups};
use metrics::{AnnualFigures, OnPlane, PlaneYear, Spread, Standard, Verdict};
use rayon::prelude::*;
use sky::Weather;
use spaces::{Blind, Room, Sensors, Zone};
use transport::Watcher;

use crate::error::{Error, Result};
use crate::output::{Files, Outputs, slug};
use crate::progress::Progress;
use crate::resolve::sensors::grid_rules;
use crate::resolve::sky::{check_weather_alone, ground_reflectance};
use crate::resolve::year::YearSettings;
use crate::results::plans::Metric;
use crate::results::tables::{HourlyFile, sensor_table, write_npy};
use crate::results::tally::{HourTally, SensorYear, Tallied, ZoneYear};
use crate::results::warnings::{Warning, about, darkness};
use crate::results::year::{assumptions, heat_map, metric};
use crate::results::{doubts, plans, verdicts};
use crate::stages::Stages;
use crate::summary::{RoomFigures, Summary};

/// A year at a study's sensors.
pub struct Year {
    stages: Arc<Stages>,
    weather: Weather,
    settings: YearSettings,
    /// The chosen one, or else every one that the default grid and hours are fit for.
    standards: Vec<&'static Rules>,
    sensors: Vec<SensorYear>,
    zones: Vec<ZoneYear>,
    /// For each zone, the occupied hours in which some blind is closed.
    closed_hours: Option<Vec<usize>>,
    /// For each zone: the sun comes in past every blind, and not because the study says so.
    is_unshaded: Vec<bool>,
    median_diffuse_lux: f64,
    error_pct: f64,
    hourly: Option<Arc<HourlyFile>>,
}

impl Year {
    pub(crate) fn solve(stages: Arc<Stages>) -> Result<Self> {
        doubts::check_model(&stages)?;
        let stages = if stages.study.has_blinds() { Arc::new(stages.with_all_glazed()?) } else { stages };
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
        let climate = Climate::new(&weather, study.model.north, ground_reflectance(&study.sky));
        let settings = YearSettings::new(study, &weather)?;
        let is_wanted = |own: &&Standard| study.standard.map_or(own.rules().is_default, |chosen| chosen == **own);
        let standards: Vec<&Rules> = Standard::ALL.iter().filter(is_wanted).map(|own| own.rules()).collect();
        let count = stages.sensors.points.len();
        let hourly = (study.annual.export_hourly == Some(true))
            .then(|| HourlyFile::new(count, weather.hours.len()))
            .transpose()?;

        // With blinds, light is told apart by the window that it comes through.
        let mut context = stages.context();
        let (groups, optics) = study.has_blinds().then(|| stages.shading_groups()).transpose()?.unzip();
        let gpu = context
            .environment
            .gpu
            .and(optics.as_ref())
            .map(|optics| GpuModel::new(&stages.model, optics))
            .transpose()?;
        if let Some(optics) = &optics {
            context.environment = Environment { model: &stages.model, optics, gpu: gpu.as_ref() };
        }
        let rules = BlindRules {
            occupied: &settings.schedule.0,
            sun_lux: settings.thresholds.sun_lux,
            close: lm83_closed_groups,
            transmittance: settings.blind_transmittance,
        };
        let blinds = groups
            .map(|groups| Blinds::new(context, &climate, &stages.sensors, stages.windows(), &groups, &rules))
            .transpose()?;

        let (is_daylight, median_diffuse_lux) = metrics::daylight_hours(&climate.diffuse_lux);
        let tally = HourTally {
            lit_hours: climate.lit_hours().collect(),
            is_occupied: climate.lit_hours().map(|hour| settings.schedule.0[hour]).collect(),
            is_daylight: climate.lit_hours().map(|hour| is_daylight[hour]).collect(),
            settings: &settings,
            standards: &standards,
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
        let error_pct = daylight::hours(
            context,
            &climate,
            &stages.sensors,
            quality,
            blinds.as_ref(),
            |hours| tally.of(&hours),
            collect,
        )?;
        if sensors.iter().all(|sensor| sensor.daylight_factor_pct == 0.0) {
            return Err(darkness(&stages, true));
        }
        let is_bare = |room: Option<usize>| {
            stages.windows().iter().any(|own| own.blind == Blind::None && (room.is_none() || own.room == room))
        };
        let is_exposed = |(number, zone): (usize, &Zone)| {
            blinds.as_ref().is_some_and(|own| own.is_exposed[number]) && !is_bare(zone.room)
        };
        let is_unshaded = stages.sensors.zones.iter().enumerate().map(is_exposed).collect();
        let closed_hours = blinds.map(|blinds| blinds.closed_hours());
        let hourly = hourly.map(Arc::new);
        Ok(Self {
            stages,
            weather,
            settings,
            standards,
            sensors,
            zones,
            closed_hours,
            is_unshaded,
            median_diffuse_lux,
            error_pct,
            hourly,
        })
    }

    pub fn sensors(&self) -> &Sensors {
        &self.stages.sensors
    }

    pub fn progress(&self) -> &Progress {
        &self.stages.progress
    }

    /// Each sensor's metrics, with the blinds open.
    pub fn figures(&self) -> Vec<AnnualFigures> {
        self.sensors.iter().map(|sensor| sensor.figures).collect()
    }

    /// Lux for each sensor and each hour of the year, a sensor at a time, if the study asks for its export.
    pub fn hourly_lux(&self) -> Result<Option<Vec<f32>>> {
        self.hourly.as_deref().map(HourlyFile::read).transpose()
    }

    /// Lux per cd/m2 for each sensor and each of Tregenza's 146 patches, if the study asks for their export.
    pub fn coefficients(&self) -> Option<Vec<f32>> {
        Some(self.sensors.iter().flat_map(|sensor| sensor.coefficients.iter().copied()).collect::<Vec<_>>())
            .filter(|all| !all.is_empty())
    }

    fn column(&self, value: impl Fn(&SensorYear) -> f64) -> Vec<f64> {
        self.sensors.iter().map(value).collect()
    }

    /// The columns of sensors.csv after each sensor's own.
    pub fn columns(&self) -> Vec<(&'static str, Vec<f64>)> {
        let with_blinds =
            self.closed_hours.as_ref().map(|_| ("da_blinds_pct", self.column(|sensor| sensor.da_with_blinds_pct)));
        let always = [
            ("mean_lux", self.column(|sensor| sensor.figures.mean_lux)),
            ("da_pct", self.column(|sensor| sensor.figures.da_pct)),
            ("cda_pct", self.column(|sensor| sensor.figures.cda_pct)),
            ("udi_pct", self.column(|sensor| sensor.figures.udi_pct)),
            ("sun_hours", self.column(|sensor| sensor.figures.sun_hours)),
            ("udi_low_pct", self.column(|sensor| sensor.figures.udi_low_pct)),
            ("udi_high_pct", self.column(|sensor| sensor.figures.udi_high_pct)),
            ("daylight_factor_pct", self.column(|sensor| sensor.daylight_factor_pct)),
        ];
        always.into_iter().chain(with_blinds).collect()
    }

    /// A zone's sDA and ASE.
    fn shares_pct(&self, zone: &Zone) -> [f64; 2] {
        let weighted = |figure: fn(&SensorYear) -> f64| -> Vec<(f64, f64)> {
            let figures = zone.sensors.iter().map(|&sensor| figure(&self.sensors[sensor as usize]));
            figures.zip(zone.pick(&self.sensors().weights).map(f64::from)).collect()
        };
        [
            metrics::sda_pct(&weighted(|sensor| sensor.da_with_blinds_pct), self.settings.sda_time_pct),
            metrics::ase_pct(&weighted(|sensor| sensor.figures.sun_hours), self.settings.ase_hours),
        ]
    }

    /// The verdicts of a zone under the standard at one place.
    fn on_plane(&self, number: usize, place: usize, factors_pct: &[f64]) -> Vec<Verdict> {
        let zone = &self.sensors().zones[number];
        if !self.sensors().is_work_plane(zone) || self.is_unshaded[number] {
            return Vec::new();
        }
        let blinds =
            self.closed_hours.as_ref().map_or("without blinds, which the standard asks for".to_owned(), |hours| {
                format!(
                    "blinds that pass {:.0} % close by window group under the 2 % rule, in {} hours",
                    100.0 * self.settings.blind_transmittance,
                    hours[number]
                )
            });
        let [sda_pct, ase_pct] = self.shares_pct(zone);
        let year = PlaneYear {
            reaching: &self.zones[number].reaching[place],
            median_diffuse_lux: self.median_diffuse_lux,
            sda_pct,
            ase_pct,
            has_customary_thresholds: self.settings.has_customary_thresholds(),
            assumed: &format!("{blinds}; occupied {}", self.settings.occupancy),
        };
        let factors_pct = self.sensors().weighted(zone, factors_pct);
        (self.standards[place].on_plane)(&OnPlane { daylight_factors_pct: Some(&factors_pct), year: Some(year) })
    }

    fn warnings(&self) -> Vec<Warning> {
        let Stages { study, sensors, .. } = &*self.stages;
        let rules = study.rules();
        let is_coarse = |room: &Room| grid_rules(study).spacing_m > (rules.coarsest_grid_m)(room.size_m().max());
        let warnings = [
            (self.weather.filled_hours > 0, Warning::FilledWeather(self.weather.filled_hours)),
            (self.stages.has_electric_light(), Warning::LampsOff),
            (rules.needs_customary_thresholds && !self.settings.has_customary_thresholds(), Warning::OtherThresholds),
            (sensors.is_given.contains(&false) && self.stages.rooms().iter().any(is_coarse), Warning::CoarseGrid),
        ];
        let unshaded = sensors.zones.iter().zip(&self.is_unshaded).filter(|own| *own.1).map(|own| &own.0.name);
        let doubts =
            sensors.zones.iter().filter_map(|zone| doubts::of_zone(&self.stages, zone)).map(Warning::NoVerdict);
        let warnings = warnings.into_iter().filter(|warning| warning.0).map(|warning| warning.1);
        warnings.chain(about(Warning::Unshaded, unshaded)).chain(doubts).collect()
    }

    pub fn summary(&self) -> Summary {
        let stages = &*self.stages;
        let figures = self.figures();
        let mean_lux = self.column(|sensor| sensor.figures.mean_lux);
        let factors = self.column(|sensor| sensor.daylight_factor_pct);
        let judged = verdicts::judge(stages, &self.standards, Some(&self.weather), |zone, place| {
            self.on_plane(zone, place, &factors)
        });
        let of_zone = |(zone, verdicts): (&Zone, Vec<Verdict>)| {
            let [sda_pct, ase_pct] = self.shares_pct(zone).map(Some);
            RoomFigures {
                annual: Some(AnnualFigures::mean(&stages.sensors.weighted(zone, &figures))),
                daylight_factor_pct: Some(Spread::weighted(stages.sensors.weighted(zone, &factors))),
                sda_pct,
                ase_pct,
                verdicts,
                ..RoomFigures::new(stages, zone, &mean_lux)
            }
        };
        let rooms = stages.sensors.zones.iter().zip(judged.zones).map(of_zone).collect();
        Summary {
            year: Some(assumptions(&stages.study, &self.weather, &self.settings)),
            ..Summary::new(stages, rooms, judged.windows, Some(self.error_pct), self.warnings())
        }
    }

    /// Makes the result files. A year has no meshes or views.
    pub fn files(&self, outputs: Outputs) -> Result<Files> {
        let stages = &*self.stages;
        let zones = &stages.sensors.zones;
        stages.progress.begin("tables")?;
        let mut files = Files::new(stages.inputs());
        let summary = self.summary();
        let mut report = Report::default();
        if outputs.sensors {
            let columns: Vec<_> = self.columns().into_iter().map(|(name, values)| (name, Some(values))).collect();
            files.add("sensors.csv", sensor_table(&stages.sensors, &columns));
        }
        if let Some(hourly) = self.hourly.clone() {
            files.add_streamed("hourly.npy", move |to| hourly.write_npy(to));
        }
        if let Some(coefficients) = self.coefficients() {
            let mut bytes = Vec::new();
            write_npy(&mut bytes, [self.sensors.len(), sky::dome::PATCHES], coefficients.into_iter().map(Ok))
                .expect("writing to memory cannot fail");
            files.add("coefficients.npy", bytes);
        }
        if outputs.images || outputs.report {
            let metrics: Vec<Metric> = self
                .columns()
                .into_iter()
                .filter_map(|(column, values)| metric(&self.settings, column, values))
                .collect();
            report.plans = plans::of_metrics(stages, &metrics, outputs.images.then_some(&mut files))?;
            let chart = |(zone, year): (&Zone, &ZoneYear)| {
                let weight: f32 = zone.pick(&stages.sensors.weights).sum();
                heat_map(zone, &year.lux.iter().map(|sum| sum / weight).collect::<Vec<_>>())
            };
            report.charts = zones.par_iter().zip(&self.zones).map(chart).collect();
            for (number, png) in report.charts.iter().enumerate().filter(|_| outputs.images) {
                files.add(format!("hours-{}-{}.png", number + 1, slug(&zones[number].name)), png.clone());
            }
        }
        if outputs.report {
            stages.progress.begin("report")?;
            files.add("report.html", report.html(&summary));
        }
        files.finish(&stages.progress, &stages.study, summary);
        Ok(files)
    }
}
