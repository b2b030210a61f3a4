//! One sky, and the electric light.

use std::sync::Arc;

use metrics::standards::{Basis, Rules};
use metrics::{Plane, Spread};
use sky::Daylight;
use spaces::{Sensors, Zone};
use transport::{Illuminance, Watcher};

use crate::error::Result;
use crate::output::{Files, Outputs};
use crate::progress::Progress;
use crate::resolve::assessment;
use crate::resolve::sky::Sky;
use crate::results::plans::Metric;
use crate::results::tables::sensor_table;
use crate::results::verdicts::{Trial, judge};
use crate::results::warnings::{Warning, darkness};
use crate::results::{doubts, grids, pictures, plans};
use crate::stages::{Case, Illuminant, Light, Stages, illuminate};
use crate::study::{SensorSpec, SkySpec, Study};
use crate::summary::{RoomFigures, Summary};

const ILLUMINANTS: [Illuminant; 2] = [Illuminant::Daylight, Illuminant::Electric];

/// The illuminance at a study's sensors.
#[derive(Clone)]
pub struct Solution {
    stages: Arc<Stages>,
    sky: Sky,
    /// For each illuminant that there is any of.
    lights: [Option<Light>; 2],
}

/// Solves studies that share their geometry and their sensors, with one set of form factors for each illuminant.
pub(crate) fn solve_together(solutions: &mut [&mut Solution], earlier: Option<&Solution>) -> Result<()> {
    for illuminant in ILLUMINANTS {
        let cases: Vec<Case> = solutions.iter().filter_map(|solution| solution.case(illuminant)).collect();
        let lights = illuminate(illuminant, &cases, earlier.and_then(|earlier| earlier.light(illuminant)))?;
        let lit = solutions.iter_mut().filter(|solution| solution.case(illuminant).is_some());
        lit.zip(lights).for_each(|(solution, light)| solution.lights[illuminant as usize] = Some(light));
    }
    Ok(())
}

impl Solution {
    /// With its sky, and as yet without light at its sensors.
    pub(crate) fn unsolved(stages: Arc<Stages>) -> Result<Self> {
        let sky = Sky::new(&stages.study.sky, stages.study.north_deg(), stages.site_deg())?;
        doubts::check_model(&stages)?;
        if stages.study.standard.is_some() && !stages.study.needs_year() {
            doubts::check_verdicts(&stages)?;
        }
        Self { stages, sky, lights: [None, None] }
            .unless(|own| own.sky.daylight.global_lux() == 0.0 && !own.stages.has_electric_light())
    }

    pub(crate) fn solved(mut self, earlier: Option<&Self>) -> Result<Self> {
        solve_together(&mut [&mut self], earlier).map(|()| self)
    }

    pub(crate) fn unless_dark(self) -> Result<Self> {
        self.unless(|own| {
            !own.stages.study.is_about_windows()
                && !own.sensors().points.is_empty()
                && own.lux().iter().all(|&lux| lux == 0.0)
        })
    }

    fn unless(self, is_dark: impl Fn(&Self) -> bool) -> Result<Self> {
        if is_dark(&self) { Err(darkness(&self.stages, self.sky.daylight.global_lux() > 0.0)) } else { Ok(self) }
    }

    fn case(&self, illuminant: Illuminant) -> Option<Case<'_>> {
        let daylight = match illuminant {
            Illuminant::Daylight => (self.sky.daylight.global_lux() > 0.0).then(|| self.sky.daylight.canonical()),
            Illuminant::Electric => self.stages.has_electric_light().then_some(Daylight::NIGHT),
        };
        daylight.filter(|_| !self.sensors().points.is_empty()).map(|daylight| Case { stages: &self.stages, daylight })
    }

    fn light(&self, illuminant: Illuminant) -> Option<&Light> {
        self.lights[illuminant as usize].as_ref()
    }

    fn illuminances(&self) -> impl Iterator<Item = &Illuminance> {
        self.lights.iter().flatten().map(|light| &light.illuminance)
    }

    pub fn sensors(&self) -> &Sensors {
        &self.stages.sensors
    }

    pub fn progress(&self) -> &Progress {
        &self.stages.progress
    }

    fn lux_of(&self, illuminant: Illuminant) -> Vec<f64> {
        self.light(illuminant)
            .map_or_else(|| vec![0.0; self.sensors().points.len()], |light| light.illuminance.lux.clone())
    }

    pub fn daylight_lux(&self) -> Vec<f64> {
        self.lux_of(Illuminant::Daylight)
    }

    pub fn electric_lux(&self) -> Vec<f64> {
        self.lux_of(Illuminant::Electric)
    }

    /// Daylight and electric light together.
    pub fn lux(&self) -> Vec<f64> {
        self.daylight_lux()
            .into_iter()
            .zip(self.electric_lux())
            .map(|(daylight, electric)| daylight + electric)
            .collect()
    }

    /// Only under an overcast sky.
    pub fn daylight_factor_pct(&self) -> Option<Vec<f64>> {
        self.sky
            .gives_daylight_factor
            .then(|| self.daylight_lux().iter().map(|lux| 100.0 * lux / self.sky.daylight.sky_lux).collect())
    }

    /// The rms error of [`lux`](Self::lux), and of each of its parts.
    pub fn estimated_error_pct(&self) -> Option<f64> {
        self.illuminances().map(|own| own.error.pct).reduce(f64::max)
    }

    /// The same sensors under another sky. The repaired model is reused, and so are the form factors where they are
    /// as good for the new sky: where it has no sun, and is as bright on all sides.
    pub fn with_sky(&self, sky: &SkySpec) -> Result<Self> {
        let stages = self.stages.restudied(&Study { sky: sky.clone(), ..self.stages.study.clone() })?;
        Self::unsolved(Arc::new(stages))?.solved(Some(self))?.unless_dark()
    }

    /// The same light at other sensors: rows of `x y z nx ny nz` in the model's own coordinates. The solved patches
    /// are reused if they prove fine enough there.
    pub fn with_sensors(&self, rows: &[[f64; 6]]) -> Result<Self> {
        let sensors = vec![SensorSpec { points: Some(rows.to_vec()), ..SensorSpec::default() }];
        let stages = self.stages.restudied(&Study { sensors, ..self.stages.study.clone() })?;
        Self { stages: Arc::new(stages), sky: self.sky.clone(), lights: [None, None] }.solved(Some(self))
    }

    pub fn summary(&self) -> Summary {
        let stages = &*self.stages;
        let zones = &stages.sensors.zones;
        let rules = stages.study.rules();
        let factors = self.daylight_factor_pct();
        let factors_of = |zone: &Zone| factors.as_ref().map(|factors| stages.sensors.weighted(zone, factors));
        let is_wrong_run = stages.study.needs_year() || (rules.basis != Basis::Geometry && factors.is_none());
        let rules = if is_wrong_run { &Rules::NONE } else { rules };
        let grid_faults = if rules.basis == Basis::Geometry { Vec::new() } else { grids::faults(stages, rules) };
        let setting = &assessment::setting(&stages.study, stages.rooms(), None);
        let trial = Trial { rules, setting, sun: None, grid_faults: &grid_faults, assumed: "", sources: &[] };
        let judged =
            judge(stages, trial, |zone, plane| Some(Plane { daylight_factors_pct: factors_of(&zones[zone]), ..plane }));
        let lux = self.lux();
        let apart = (self.illuminances().count() > 1).then(|| ILLUMINANTS.map(|illuminant| self.lux_of(illuminant)));
        let figures = |(number, zone): (usize, &Zone)| {
            let [daylight_lux, electric_lux] = [0, 1]
                .map(|which| apart.as_ref().map(|lux| Spread::weighted(stages.sensors.weighted(zone, &lux[which]))));
            let daylight_factor_pct = factors_of(zone).map(Spread::weighted);
            RoomFigures {
                daylight_lux,
                electric_lux,
                daylight_factor_pct,
                estimated_error_pct: self.illuminances().map(|own| own.error.by_region_pct[number]).reduce(f64::max),
                ..RoomFigures::new(stages, zone, &lux)
            }
        };
        let rooms = zones.iter().enumerate().filter(|_| self.illuminances().count() > 0).map(figures).collect();
        let weather = self.sky.notes.iter().cloned().map(Warning::Weather);
        let warnings = weather.chain(is_wrong_run.then_some(Warning::WrongRun)).collect();
        Summary {
            sky: Some(self.sky.facts.clone()),
            energy_balance: self.illuminances().map(|own| own.energy).reduce(std::ops::Add::add).map(Into::into),
            residual: self.illuminances().map(|own| own.convergence.residual.into()).reduce(f64::max),
            sweeps: self.illuminances().map(|own| own.convergence.sweeps).max(),
            ..Summary::new(stages, rooms, judged, self.estimated_error_pct(), warnings)
        }
    }

    /// Makes the result files. The meshes and pictures get a solution of their own, for every surface.
    pub fn files(&self, outputs: Outputs) -> Result<Files> {
        let stages = &*self.stages;
        stages.progress.begin("tables")?;
        let mut files = Files::new(stages.inputs());
        let mut summary = self.summary();
        let factors = self.daylight_factor_pct();
        if outputs.sensors {
            let parts = [("daylight_lux", Some(self.daylight_lux())), ("electric_lux", Some(self.electric_lux()))]
                .into_iter()
                .filter(|_| stages.has_electric_light());
            let columns: Vec<_> = [("illuminance_lux", Some(self.lux())), ("daylight_factor_pct", factors.clone())]
                .into_iter()
                .chain(parts)
                .collect();
            files.add("sensors.csv", sensor_table(self.sensors(), &columns));
        }
        let mut report = display::Report::default();
        if outputs.images || outputs.report {
            let lux = Metric::logarithmic("", "Illuminance", "lx", self.lux());
            let factors = factors.filter(|factors| factors.iter().any(|&factor| factor > 0.0));
            let metrics = match factors {
                Some(factors) if !stages.has_electric_light() => {
                    vec![Metric::logarithmic("", "Daylight factor", "%", factors)]
                }
                factors => std::iter::once(lux)
                    .chain(factors.map(|factors| Metric::logarithmic("df", "Daylight factor", "%", factors)))
                    .collect(),
            };
            report.plans = plans::of_metrics(stages, &metrics, outputs.images.then_some(&mut files))?;
        }
        if outputs.needs_surfaces() {
            summary.mesh =
                pictures::add(stages, &self.sky.daylight, Some(&self.lux()), outputs, &mut files, &mut report)?;
        }
        if outputs.report {
            stages.progress.begin("report")?;
            files.add("report.html", report.html(&summary));
        }
        files.finish(&stages.progress, &stages.study, summary);
        Ok(files)
    }
}
