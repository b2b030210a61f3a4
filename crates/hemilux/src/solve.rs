//! One sky, and the electric light.
//!
//! The two are solved apart, so that each has the promised accuracy however much brighter the other is.

use std::sync::Arc;

use formfactor::Shadows;
use metrics::{Spread, standards};
use rayon::prelude::*;
use scene::{Material, Rgb};
use sky::Daylight;
use solver::Convergence;

use crate::daylight::Sky;
use crate::files::sensor_table;
use crate::plans::Metric;
use crate::study::{SkySpec, Standard};
use crate::transport::{Accuracy, Batch, EnergyBalance, Sources, Stage, Transport};
use crate::{Building, Files, Outputs, Quality, Result, RoomFigures, Sensors, Study, Summary};

/// The illuminance at a study's sensors.
#[derive(Clone)]
pub struct Solution {
    building: Arc<Building>,
    study: Study,
    sky: Sky,
    /// Where they are not the building's own.
    materials: Option<(Vec<Material>, Vec<String>)>,
    sensors: Option<Arc<Sensors>>,
    /// Daylight, then electric light.
    parts: [Option<Part>; 2],
}

/// The light of one kind.
#[derive(Clone)]
struct Part {
    lux: Vec<f64>,
    error_pct: f64,
    convergence: Convergence,
    energy: EnergyBalance,
    /// The form factors behind it, unless there are too many sensors to keep their rows.
    kept: Option<Arc<Kept>>,
}

struct Kept {
    transport: Transport,
    /// The rows of the sensors that the transport was made for.
    batch: Batch,
    sensors: Option<Arc<Sensors>>,
}

impl Quality {
    /// The estimates that the transport aims at. They are well inside the promise, so that the worst sensors and the
    /// mean keep theirs too.
    pub(crate) fn accuracy(self) -> Accuracy {
        let [sensors, patches] = [[0.035, 0.019], [0.0105, 0.01], [0.0036, 0.004]][self as usize];
        Accuracy { sensors, patches, is_promised: true }
    }
}

impl Part {
    /// Reads every batch of a transport.
    fn measure(
        stage: Stage,
        mut transport: Transport,
        count: usize,
        sensors: Option<Arc<Sensors>>,
    ) -> Result<(Self, Option<Kept>)> {
        let mut lux = vec![0.0; count];
        let mut squared_error = 0.0;
        let mut batches = (0, None);
        while let Some(batch) = transport.next_batch(stage)? {
            batch
                .gathered(&transport.lit)
                .for_each(|(sensor, gathered, direct)| lux[sensor] = (gathered + direct.total()).luminance().into());
            squared_error += transport.squared_error(&batch);
            batches = (batches.0 + 1, (batches.0 == 0).then_some(batch));
        }
        if !lux.iter().all(|lux: &f64| lux.is_finite()) {
            return Err(solver::Diverged(transport.lit.convergence).into());
        }
        let energy = transport.lit.energy_balance(
            stage.optics,
            &transport.network,
            &transport.network.albedo(&stage.optics.model.materials),
        );
        let part = Self {
            lux,
            error_pct: 100.0 * (squared_error / count as f64).sqrt(),
            convergence: transport.lit.convergence,
            energy,
            kept: None,
        };
        Ok((part, batches.1.map(|batch| Kept { transport, batch, sensors })))
    }

    fn solve(
        stage: Stage,
        sources: Sources,
        own: &Sensors,
        other: Option<Arc<Sensors>>,
        accuracy: Accuracy,
    ) -> Result<Self> {
        let viewpoints = &other.as_deref().unwrap_or(own).viewpoints;
        let transport = Transport::converge(stage, sources, viewpoints, accuracy)?;
        let (part, kept) = Self::measure(stage, transport, viewpoints.len(), other)?;
        Ok(Self { kept: kept.map(Arc::new), ..part })
    }

    /// The same form factors under each of some other reflectances, and another sky.
    fn relight(
        &self,
        stage: Stage,
        kept: &Kept,
        sensors: &Sensors,
        sources: &Sources,
        materials: &[&[Material]],
    ) -> Result<Vec<Self>> {
        let Kept { transport: Transport { network, lit, .. }, batch, .. } = kept;
        let sun_on_patches = network.sun_on_patches(stage.optics, &sources.suns);
        let sun_at = |shadows: &mut Shadows, sensor| sources.sun_at(shadows, sensor);
        let sun: Vec<Rgb> = sensors.viewpoints.par_iter().map_init(|| Shadows::new(stage.optics), sun_at).collect();
        let under = |materials: &&[Material]| {
            let mut lit = lit.clone();
            let albedo = network.albedo(materials);
            let mut lux = vec![0.0; sun.len()];
            lit.solve(stage, network, &sources.sky, &sun_on_patches, &albedo, kept.transport.tolerance())?;
            batch.gathered(&lit).for_each(|(sensor, gathered, direct)| {
                lux[sensor] = (gathered + sun[sensor] + direct.electric).luminance().into()
            });
            Ok(Self {
                lux,
                convergence: lit.convergence,
                energy: lit.energy_balance(stage.optics, network, &albedo),
                error_pct: self.error_pct,
                kept: self.kept.clone(),
            })
        };
        materials.par_iter().map(under).collect()
    }

    fn kept(&self) -> Option<&Kept> {
        self.kept.as_deref()
    }
}

impl Building {
    /// Solves for the study's sky and lights.
    pub fn solve(self: &Arc<Self>) -> Result<Solution> {
        let mut solution = self.unsolved(&self.study)?;
        solution.parts = [solution.solve_part(false)?, solution.solve_part(true)?];
        solution.unless_dark()
    }

    /// The files of a study, without solving for its sensors if none of the outputs shows them.
    pub fn solve_to_files(self: &Arc<Self>, outputs: Outputs) -> Result<Files> {
        if outputs.sensors || outputs.images || outputs.report { self.solve() } else { self.unsolved(&self.study) }?
            .files(outputs)
    }

    fn unsolved(self: &Arc<Self>, study: &Study) -> Result<Solution> {
        let sky = Sky::new(&study.sky, study.model.north)?;
        let mut study = study.clone();
        study.model.up = self.study.model.up;
        study.model.units = self.study.model.units;
        if sky.daylight.global_lux() == 0.0 && self.emitters.is_empty() {
            return Err(self.darkness(false));
        }
        Ok(Solution { building: self.clone(), study, sky, materials: None, sensors: None, parts: [None, None] })
    }

    /// Solves studies that differ from this one only in their sky, their north and their reflectances, with one set of
    /// form factors. `None` where a study differs in more, or where there are too many sensors.
    pub(crate) fn solve_variants(self: &Arc<Self>, studies: &[Study]) -> Result<Vec<Option<Result<Solution>>>> {
        let prepare = |study: &Study| {
            self.materials_under(study)
                .transpose()
                .map(|materials| Ok(Solution { materials: Some(materials?), ..self.unsolved(study)? }))
        };
        let mut variants: Vec<Option<Result<Solution>>> = studies.iter().map(prepare).collect();
        let mut solutions: Vec<&mut Solution> = variants.iter_mut().flatten().flatten().collect();
        for is_electric in [false, true] {
            let mut skies: Vec<(Daylight, Vec<usize>)> = Vec::new();
            for (number, daylight) in solutions.iter().map(|solution| solution.daylight_of(is_electric)).enumerate() {
                match (daylight, skies.iter_mut().find(|sky| Some(sky.0) == daylight)) {
                    (Some(_), Some(sky)) => sky.1.push(number),
                    (Some(daylight), None) => skies.push((daylight, vec![number])),
                    (None, _) => {}
                }
            }
            if skies.is_empty() || self.sensors.points.is_empty() {
                continue;
            }
            // Each sun gets only its share of the patches, and other reflectances weigh them differently.
            let stage = self.stage(is_electric);
            let sources = skies.iter().map(|sky| Sources::new(&sky.0)).collect::<Vec<_>>();
            let spread =
                1.2 * (sources.iter().filter(|sources| !sources.suns.is_empty()).count().max(1) as f32).powf(0.15);
            let Accuracy { sensors, patches, is_promised } = self.study.quality.accuracy();
            let mut planned = Part::solve(
                stage,
                Sources::mean(&sources),
                &self.sensors,
                None,
                Accuracy { sensors: sensors / spread, patches: patches / spread, is_promised },
            )?;
            planned.error_pct *= f64::from(spread);
            let Some(kept) = planned.kept() else { return Ok(studies.iter().map(|_| None).collect()) };
            let shared = &solutions;
            let relight = |((_, members), sources): (&(Daylight, Vec<usize>), &Sources)| {
                planned.relight(
                    stage,
                    kept,
                    &self.sensors,
                    sources,
                    &members.iter().map(|&member| shared[member].materials()).collect::<Vec<_>>(),
                )
            };
            let parts: Vec<Vec<Part>> = skies.par_iter().zip(&sources).map(relight).collect::<Result<_>>()?;
            for (&member, part) in skies.iter().flat_map(|sky| &sky.1).zip(parts.into_iter().flatten()) {
                solutions[member].parts[usize::from(is_electric)] = Some(Part { kept: None, ..part });
            }
        }
        Ok(variants.into_iter().map(|variant| variant.map(|solution| solution?.unless_dark())).collect())
    }
}

impl Solution {
    pub fn sensors(&self) -> &Sensors {
        self.sensors.as_deref().unwrap_or(&self.building.sensors)
    }

    pub fn building(&self) -> &Arc<Building> {
        &self.building
    }

    fn part_lux(&self, is_electric: bool) -> Vec<f64> {
        self.parts[usize::from(is_electric)]
            .as_ref()
            .map_or_else(|| vec![0.0; self.sensors().points.len()], |part| part.lux.clone())
    }

    pub fn daylight_lux(&self) -> Vec<f64> {
        self.part_lux(false)
    }

    pub fn electric_lux(&self) -> Vec<f64> {
        self.part_lux(true)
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
        self.parts.iter().flatten().map(|part| part.error_pct).reduce(f64::max)
    }

    /// The same sensors under another sky. The repaired model is reused, and so are the form factors where they are
    /// as good for the new sky: where it has no sun, and is as bright on all sides.
    pub fn with_sky(&self, sky: &SkySpec) -> Result<Self> {
        let study = Study { sky: sky.clone(), ..self.study.clone() };
        study.check()?;
        let mut next = Self {
            sensors: self.sensors.clone(),
            parts: [None, self.parts[1].clone()],
            ..self.building.unsolved(&study)?
        };
        let is_even = |daylight: &Daylight| {
            daylight.beam_lux() == 0.0 && !daylight.pattern.follows_sun() && daylight.sky_lux > 0.0
        };
        let reusable = self.parts[0].as_ref().filter(|_| is_even(&self.sky.daylight) && is_even(&next.sky.daylight));
        let is_own = |kept: &Kept| kept.sensors.as_ref().map(Arc::as_ptr) == self.sensors.as_ref().map(Arc::as_ptr);
        next.parts[0] = match reusable.and_then(|part| Some((part, part.kept().filter(|kept| is_own(kept))?))) {
            Some((part, kept)) => part
                .relight(
                    self.building.stage(false),
                    kept,
                    self.sensors(),
                    &Sources::new(&next.sky.daylight),
                    &[self.materials()],
                )?
                .pop(),
            None => next.solve_part(false)?,
        };
        next.unless_dark()
    }

    /// The same light at other sensors: rows of `x y z nx ny nz` in the model's own coordinates. The solved patches
    /// are reused if they prove fine enough there.
    pub fn with_sensors(&self, rows: &[[f64; 6]]) -> Result<Self> {
        let sensors = Arc::new(self.building.other_sensors(&crate::building::from_rows(rows)?)?);
        let study = Study {
            sensors: vec![crate::study::SensorSpec { points: Some(rows.to_vec()), ..Default::default() }],
            ..self.study.clone()
        };
        let mut next = Self { study, sensors: Some(sensors.clone()), ..self.clone() };
        for is_electric in [false, true] {
            let stage = self.building.stage(is_electric);
            let sky = self.daylight_of(is_electric).map(|daylight| daylight.exitance());
            let kept = self.parts[usize::from(is_electric)]
                .as_ref()
                .and_then(Part::kept)
                .filter(|kept| Some(&kept.transport.network.sources.sky) == sky.as_ref());
            let moved = kept.map(|kept| kept.transport.moved_to(stage, &sensors.viewpoints)).transpose()?.flatten();
            next.parts[usize::from(is_electric)] = match moved {
                Some(transport) => Some(Part::measure(stage, transport, rows.len(), None)?.0),
                None => next.solve_part(is_electric)?,
            };
        }
        Ok(next)
    }

    /// With a building that has this solution's own materials, for its pictures.
    pub(crate) fn rehoused(self, building: Arc<Building>) -> Self {
        Self { building, materials: None, ..self }
    }

    fn materials(&self) -> &[Material] {
        self.materials.as_ref().map_or(&self.building.model().materials, |materials| &materials.0)
    }

    /// The daylight that goes with one kind of light, if there is any of that kind.
    fn daylight_of(&self, is_electric: bool) -> Option<Daylight> {
        let daylight = self.sky.daylight;
        // Turning a sky that is the same all round changes nothing.
        let to_sun = if daylight.pattern.follows_sun() || daylight.beam_lux() > 0.0 {
            daylight.to_sun
        } else {
            Daylight::NIGHT.to_sun
        };
        if is_electric {
            (!self.building.emitters.is_empty()).then_some(Daylight::NIGHT)
        } else {
            (daylight.global_lux() > 0.0).then_some(Daylight { to_sun, sun_lux: daylight.beam_lux(), ..daylight })
        }
    }

    fn solve_part(&self, is_electric: bool) -> Result<Option<Part>> {
        let building = &self.building;
        let daylight = self.daylight_of(is_electric).filter(|_| !self.sensors().points.is_empty());
        let solve = |daylight| {
            Part::solve(
                building.stage(is_electric),
                Sources::new(&daylight),
                &building.sensors,
                self.sensors.clone(),
                self.study.quality.accuracy(),
            )
        };
        daylight.map(solve).transpose()
    }

    fn unless_dark(self) -> Result<Self> {
        let lux = self.lux();
        if !lux.is_empty() && lux.iter().all(|&lux| lux == 0.0) {
            Err(self.building.darkness(self.sky.daylight.global_lux() > 0.0))
        } else {
            Ok(self)
        }
    }

    pub fn summary(&self) -> Summary {
        let lux = self.lux();
        let factors = self.daylight_factor_pct();
        let parts = [self.daylight_lux(), self.electric_lux()];
        let has_both = self.parts.iter().all(Option::is_some);
        let standard = self.study.standard;
        let skylit = if standard == Some(Standard::Vsc) { self.building.sky_components() } else { Vec::new() };
        let figures = |zone: &crate::Zone| {
            let [daylight_lux, electric_lux] = parts.each_ref().map(|lux| has_both.then(|| Spread::of(zone.pick(lux))));
            let factors: Option<Vec<f64>> = factors.as_ref().map(|factors| zone.pick(factors).collect());
            let breeam = factors.as_deref().filter(|_| standard == Some(Standard::Breeam)).map(standards::breeam);
            let verdicts = breeam
                .into_iter()
                .chain(skylit.iter().filter(|(room, _)| Some(*room) == zone.room).map(|own| own.1.clone()))
                .collect();
            RoomFigures {
                daylight_lux,
                electric_lux,
                daylight_factor_pct: factors.map(Spread::of),
                verdicts,
                ..RoomFigures::new(&self.building, zone, &lux)
            }
        };
        let rooms =
            self.sensors().zones.iter().filter(|_| self.parts.iter().any(Option::is_some)).map(figures).collect();
        let mut summary = Summary::new(&self.building, self.sensors(), rooms, self.estimated_error_pct());
        if matches!(standard, Some(Standard::En17037 | Standard::Lm83 | Standard::Leed))
            || (standard == Some(Standard::Breeam) && factors.is_none())
        {
            summary
                .warnings
                .push("this standard's verdict needs `hemilux annual`, or for BREEAM an overcast sky".to_owned());
        }
        if let Some((materials, origins)) = &self.materials {
            summary.materials = self.building.material_facts(materials, origins);
        }
        let parts = || self.parts.iter().flatten();
        summary.model.north_deg = self.study.model.north;
        Summary {
            sky: Some(self.sky.facts.clone()),
            energy_balance: parts().map(|part| part.energy).reduce(std::ops::Add::add),
            residual: parts().map(|part| part.convergence.residual.into()).reduce(f64::max),
            sweeps: parts().map(|part| part.convergence.sweeps).max(),
            ..summary
        }
    }

    /// Makes the result files. The meshes and pictures get a solution of their own, for every surface.
    pub fn files(&self, outputs: Outputs) -> Result<Files> {
        let building = &*self.building;
        building.progress.begin("tables")?;
        let mut files = Files::new(building.inputs());
        let summary = self.summary();
        let factors = self.daylight_factor_pct();
        if outputs.sensors {
            let parts = [("daylight_lux", Some(self.daylight_lux())), ("electric_lux", Some(self.electric_lux()))]
                .into_iter()
                .filter(|_| !building.emitters.is_empty());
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
                Some(factors) if building.emitters.is_empty() => {
                    vec![Metric::logarithmic("", "Daylight factor", "%", factors)]
                }
                factors => std::iter::once(lux)
                    .chain(factors.map(|factors| Metric::logarithmic("df", "Daylight factor", "%", factors)))
                    .collect(),
            };
            report.plans = building.plans(
                self.sensors(),
                self.study.model.north,
                &metrics,
                outputs.images.then_some(&mut files),
            )?;
        }
        if outputs.needs_surfaces() {
            building.show_surfaces(&self.study, &self.sky.daylight, outputs, &mut files, &mut report)?;
        }
        if outputs.report {
            building.progress.begin("report")?;
            files.add("report.html", report.html(&summary));
        }
        files.finish(building, &self.study, summary);
        Ok(files)
    }
}
