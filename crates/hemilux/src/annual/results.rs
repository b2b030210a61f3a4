//! A year's figures, verdicts and files.

use display::{Report, Scale};
use indexmap::IndexMap;
use metrics::standards::{self, Verdict};
use metrics::{AnnualFigures, Spread};
use rayon::prelude::*;

use super::Year;
use super::hours::{SensorSums, npy_header};
use crate::files::{sensor_table, slug};
use crate::plans::Metric;
use crate::study::Standard;
use crate::{Files, Outputs, Result, RoomFigures, Summary, Zone};

impl Year {
    fn column(&self, value: impl Fn(&SensorSums) -> f64) -> Vec<f64> {
        self.sums.sensors.iter().map(value).collect()
    }

    /// The columns of sensors.csv after each sensor's own.
    pub fn columns(&self) -> Vec<(&'static str, Vec<f64>)> {
        let with_blinds =
            self.sums.closed_hours.as_ref().map(|_| ("da_blinds_pct", self.column(|sensor| sensor.da_with_blinds_pct)));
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

    /// With no standard chosen, a run gives every verdict that its default grid and hours are fit for.
    fn wants(&self, standard: Standard) -> bool {
        self.building
            .study
            .standard
            .map_or(matches!(standard, Standard::En17037 | Standard::Breeam), |chosen| chosen == standard)
    }

    fn verdicts(&self, number: usize, zone: &Zone, [sda_pct, ase_pct]: [f64; 2]) -> Vec<Verdict> {
        let own = || zone.sensors.iter().map(|&sensor| &self.sums.sensors[sensor as usize]);
        let factors: Vec<f64> = own().map(|sensor| sensor.daylight_factor_pct).collect();
        let mut verdicts = Vec::new();
        if self.wants(Standard::En17037) {
            verdicts.push(standards::en_provision(&self.sums.zones[number].sensors_reaching, zone.sensors.len()));
            verdicts
                .push(standards::en_provision_by_time(&own().map(|sensor| sensor.hours_reaching).collect::<Vec<_>>()));
            verdicts.push(standards::en_provision_by_daylight_factor(&factors, self.climate.median_diffuse_lux));
        }
        let blinds =
            self.sums.closed_hours.as_ref().map_or("without blinds, which the standard asks for".to_owned(), |hours| {
                format!(
                    "blinds that pass {:.0} % close by window group under the 2 % rule, in {} hours",
                    100.0 * self.settings.blind_transmittance,
                    hours[number]
                )
            });
        let assumed = format!("{blinds}; occupied {}", self.settings.occupancy);
        if self.building.study.follows_lm83() && self.settings.has_lm83_thresholds() {
            verdicts.extend(self.wants(Standard::Leed).then(|| standards::leed(sda_pct, ase_pct, &assumed)));
            verdicts.extend(standards::lm83(sda_pct, ase_pct, &assumed));
        }
        verdicts.extend(self.wants(Standard::Breeam).then(|| standards::breeam(&factors)));
        verdicts
    }

    pub fn summary(&self) -> Summary {
        let building = &*self.building;
        let settings = &self.settings;
        let weather = &self.climate.weather;
        let figures = self.figures();
        let mean_lux = self.column(|sensor| sensor.figures.mean_lux);
        let da_pct = self.column(|sensor| sensor.da_with_blinds_pct);
        let factors = self.column(|sensor| sensor.daylight_factor_pct);
        let sunlight = if self.wants(Standard::En17037) { building.sunlight(weather) } else { Vec::new() };
        let skylit = if self.wants(Standard::Vsc) { building.sky_components() } else { Vec::new() };
        let of_zone = |(number, zone): (usize, &Zone)| {
            let own: Vec<AnnualFigures> = zone.pick(&figures).collect();
            let shares = [
                standards::sda_pct(zone.pick(&da_pct), settings.sda_time_pct),
                standards::ase_pct(own.iter().map(|own| own.sun_hours), settings.ase_hours),
            ];
            let is_work_plane = zone.pick(&building.sensors.viewpoints).all(|viewpoint| viewpoint.normal.z > 0.95);
            let mut verdicts = if is_work_plane { self.verdicts(number, zone, shares) } else { Vec::new() };
            verdicts.extend(zone.room.and_then(|room| sunlight.get(room)).cloned());
            verdicts.extend(skylit.iter().filter(|(room, _)| Some(*room) == zone.room).map(|own| own.1.clone()));
            let annual = Some(AnnualFigures::mean(&own));
            let daylight_factor_pct = Some(Spread::of(zone.pick(&factors)));
            RoomFigures {
                annual,
                daylight_factor_pct,
                sda_pct: Some(shares[0]),
                ase_pct: Some(shares[1]),
                verdicts,
                ..RoomFigures::new(building, zone, &mean_lux)
            }
        };
        let mut summary = Summary::new(
            building,
            &building.sensors,
            building.sensors.zones.iter().enumerate().map(of_zone).collect(),
            Some(self.sums.error_pct),
        );

        let thresholds = &settings.thresholds;
        let [low, high] = settings.thresholds.useful_lux;
        let assumed = [
            (
                "weather",
                format!(
                    "{}, {:.2}, {:.2}, UTC{:+}; {} hours of Perez skies",
                    weather.place,
                    weather.latitude_deg,
                    weather.longitude_deg,
                    weather.utc_offset_h,
                    weather.hours.len()
                ),
            ),
            ("occupied", settings.occupancy.clone()),
            (
                "metrics",
                format!(
                    "DA at {} lx; UDI from {low} to {high} lx; sun hours at {} lx",
                    thresholds.autonomy_lux, thresholds.sun_lux
                ),
            ),
            (
                "sDA",
                format!(
                    "DA of {} % or more, {} blinds",
                    settings.sda_time_pct,
                    if self.sums.closed_hours.is_some() { "with working" } else { "without" }
                ),
            ),
            ("ASE", format!("more than {} sun hours", settings.ase_hours)),
            ("ground", format!("reflectance {}", self.climate.overcast.ground_reflectance)),
        ];
        summary.year =
            Some(assumed.into_iter().map(|(key, words)| (key.to_owned(), words)).collect::<IndexMap<_, _>>());
        let rules = building.grid_rules();
        let coarse = building.rooms.iter().any(|room| {
            rules.spacing_m
                > if building.study.follows_lm83() { 0.61 } else { standards::en_grid_spacing_m(room.size_m().max()) }
        });
        let warnings = [
            (
                weather.filled_hours > 0,
                format!(
                    "{} hours of weather were missing or impossible, and were filled from the nearest days",
                    weather.filled_hours
                ),
            ),
            (
                !building.emitters.is_empty(),
                "an annual run counts daylight alone, so the lamps and emitters are off".to_owned(),
            ),
            (
                building.study.follows_lm83() && !settings.has_lm83_thresholds(),
                "the thresholds are not those of LM-83, so it gives no verdict".to_owned(),
            ),
            (coarse && summary.grid.is_some(), "the grid is coarser than the standard allows".to_owned()),
        ];
        summary.warnings.extend(warnings.into_iter().filter(|warning| warning.0).map(|warning| warning.1));
        summary
    }

    /// Makes the result files. A year has no meshes or views.
    pub fn files(&self, outputs: Outputs) -> Result<Files> {
        let building = &*self.building;
        let sensors = &self.building.sensors;
        building.progress.begin("tables")?;
        let mut files = Files::new(building.inputs());
        let summary = self.summary();
        let mut report = Report::default();
        if outputs.sensors {
            files.add(
                "sensors.csv",
                sensor_table(
                    sensors,
                    &self.columns().into_iter().map(|(name, values)| (name, Some(values))).collect::<Vec<_>>(),
                ),
            );
        }
        self.hourly.iter().for_each(|hourly| files.add_spooled("hourly.npy", hourly.file.clone()));
        if let Some(coefficients) = self.coefficients() {
            let header = npy_header(sensors.points.len(), sky::dome::PATCHES);
            files.add(
                "coefficients.npy",
                header
                    .into_iter()
                    .chain(coefficients.iter().flat_map(|value| value.to_le_bytes()))
                    .collect::<Vec<u8>>(),
            );
        }
        if outputs.images || outputs.report {
            let metrics: Vec<Metric> =
                self.columns().into_iter().filter_map(|(column, values)| self.metric(column, values)).collect();
            report.plans =
                building.plans(sensors, building.study.model.north, &metrics, outputs.images.then_some(&mut files))?;
            report.charts = (0..sensors.zones.len()).into_par_iter().map(|zone| self.heat_map(zone)).collect();
            for (number, png) in report.charts.iter().enumerate().filter(|_| outputs.images) {
                files.add(format!("hours-{}-{}.png", number + 1, slug(&sensors.zones[number].name)), png.clone());
            }
        }
        if outputs.report {
            building.progress.begin("report")?;
            files.add("report.html", report.html(&summary));
        }
        files.finish(building, &building.study, summary);
        Ok(files)
    }

    fn metric(&self, column: &str, values: Vec<f64>) -> Option<Metric> {
        let lux = self.settings.thresholds.autonomy_lux;
        let share = Scale::linear(100.0, "%");
        let (key, title, scale) = match column {
            "mean_lux" => {
                return Some(Metric::logarithmic("mean-lux", "Mean illuminance in occupied hours", "lx", values));
            }
            "daylight_factor_pct" => return Some(Metric::logarithmic("df", "Daylight factor", "%", values)),
            "da_pct" => ("da", format!("Daylight autonomy at {lux} lx"), share),
            "da_blinds_pct" => ("da-blinds", format!("Daylight autonomy at {lux} lx, blinds working"), share),
            "cda_pct" => ("cda", format!("Continuous daylight autonomy at {lux} lx"), share),
            "udi_pct" => ("udi", "Useful daylight illuminance".to_owned(), share),
            "sun_hours" => (
                "sun-hours",
                "Occupied hours of direct sun".to_owned(),
                Scale { limits: vec![1.0, 50.0, 100.0, 250.0, 500.0, 750.0, 1000.0, 1500.0], unit: "h".to_owned() },
            ),
            _ => return None,
        };
        Some(Metric { key, title, scale, values })
    }

    fn heat_map(&self, number: usize) -> Vec<u8> {
        let zone = &self.building.sensors.zones[number];
        let mut year = vec![0.0; self.climate.weather.hours.len()];
        self.climate
            .lit
            .hours
            .iter()
            .zip(&self.sums.zones[number].lux)
            .for_each(|(hour, sum)| year[hour.hour] = sum / zone.sensors.len() as f32);
        let scale = Scale {
            limits: vec![25.0, 50.0, 100.0, 200.0, 300.0, 500.0, 750.0, 1000.0, 2000.0, 3000.0, 5000.0],
            unit: "lx".to_owned(),
        };
        display::heat_map(&format!("{}: mean illuminance, in standard time", zone.name), &year, &scale).png()
    }
}
