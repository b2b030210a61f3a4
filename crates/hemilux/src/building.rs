//! The library's front door.

use std::path::PathBuf;
use std::sync::Arc;

use ::spaces::Sensors;
use display::Report;
use formfactor::Seed;
use indexmap::IndexMap;
use nalgebra::DMatrix;
use scene::{Scene, Sensor};
use transport::{Response, SENSORS_PER_BATCH, Tuning};

use crate::error::{Error, Result};
use crate::output::{Files, Outputs};
use crate::progress::Progress;
use crate::resolve::sky::Sky;
use crate::resolve::spaces;
use crate::results::{facts, pictures, plans, warnings};
use crate::solution::{Solution, solve_together};
use crate::stages::{Origin, Sampling, Stages};
use crate::study::{SensorSpec, Study};
use crate::summary::{Check, MaterialFacts, ModelFacts};
use crate::year::Year;

/// A study's model, read and repaired, with its rooms, lights and sensors.
pub struct Building(Arc<Stages>);

impl Building {
    fn new(study: &Study, origin: Origin, progress: Arc<Progress>) -> Result<Arc<Self>> {
        Ok(Self::of(Stages::new(study, origin, progress)?))
    }

    fn of(stages: Stages) -> Arc<Self> {
        Arc::new(Self(Arc::new(stages)))
    }

    /// Reads a study's files.
    pub fn load(study: &Study) -> Result<Arc<Self>> {
        Self::load_watched(study, Arc::default())
    }

    /// The same, with a [`Progress`] through which another thread can follow or cancel this and all later work.
    pub fn load_watched(study: &Study, progress: Arc<Progress>) -> Result<Arc<Self>> {
        Self::new(study, Origin::Files, progress)
    }

    /// For vertices, and faces of vertex numbers from 0. `names` is empty, or has the name of each face's material.
    /// The study's files of geometry are not read.
    pub fn from_arrays(
        study: &Study,
        vertices: &[[f64; 3]],
        faces: impl ExactSizeIterator<Item = Vec<i64>>,
        names: &[String],
        progress: Arc<Progress>,
    ) -> Result<Arc<Self>> {
        let import = formats::from_arrays(vertices, faces, names).map_err(Error::Job)?;
        Self::new(study, Origin::Memory(import.into()), progress)
    }

    /// For a scene built in code, in metres with +Z up. The study gives the rest, but not materials or lights.
    pub fn from_scene(study: &Study, scene: Scene, sensors: &[Sensor]) -> Result<Arc<Self>> {
        let mut study = Study { materials: IndexMap::new(), lights: Vec::new(), ..study.clone() };
        study.model.files.clear();
        let row = |Sensor { position: at, normal }: &Sensor| [at.x, at.y, at.z, normal.x, normal.y, normal.z];
        let points = Some(sensors.iter().map(row).collect());
        let given = SensorSpec { points, name: Some("sensors".to_owned()), ..SensorSpec::default() };
        study.sensors.extend((!sensors.is_empty()).then_some(given));
        Self::new(&study, Origin::Code(scene.into()), Arc::default())
    }

    /// The same building with other random numbers, for telling noise from bias. Seed 0 is the default.
    pub fn with_seed(&self, seed: u32) -> Arc<Self> {
        Self::of(self.0.with_sampling(Sampling { seed: Seed(seed), ..self.0.sampling }))
    }

    /// For the program that fits the transport's constants.
    #[doc(hidden)]
    pub fn with_tuning(&self, tuning: Tuning) -> Arc<Self> {
        Self::of(self.0.with_sampling(Sampling { tuning, ..self.0.sampling }))
    }

    /// Solves for the study's sky and lights.
    pub fn solve(&self) -> Result<Solution> {
        Solution::unsolved(self.0.clone())?.solved(None)?.unless_dark()
    }

    /// The files of a study, without solving for its sensors if none of the outputs shows them.
    pub fn solve_to_files(&self, outputs: Outputs) -> Result<Files> {
        let shows_sensors = outputs.sensors || outputs.images || outputs.report;
        if shows_sensors { self.solve() } else { Solution::unsolved(self.0.clone()) }?.files(outputs)
    }

    /// Solves studies that differ from this one only in their sky, their north and their reflectances, with one set of
    /// form factors. `None` where a study differs in more, has too many sensors, or has light that cannot be shared.
    pub(crate) fn solve_variants(&self, studies: &[&Study]) -> Result<Vec<Option<Result<Solution>>>> {
        let prepare = |study: &&Study| match self.0.restudied(study) {
            Ok(stages)
                if stages.sensors.key != self.0.sensors.key
                    || stages.sensors.points.len() > SENSORS_PER_BATCH
                    || !Response::can_be_shared(stages.context()) =>
            {
                None
            }
            stages => Some(stages.map(Arc::new).and_then(Solution::unsolved)),
        };
        let mut variants: Vec<Option<Result<Solution>>> = studies.iter().map(prepare).collect();
        solve_together(&mut variants.iter_mut().flatten().flatten().collect::<Vec<_>>(), None)?;
        Ok(variants.into_iter().map(|variant| variant.map(|solution| solution?.unless_dark())).collect())
    }

    /// Runs the study's weather file.
    pub fn annual(&self) -> Result<Year> {
        Year::solve(self.0.clone())
    }

    /// The pictures of the study's views, which share one solution.
    pub fn render(&self) -> Result<Files> {
        let mut files = Files::new(self.inputs());
        let outputs = Outputs { images: true, sensors: false, mesh: false, report: false };
        let sky = Sky::new(&self.study().sky, self.study().north_deg(), self.0.site_deg())?;
        pictures::add(&self.0, &sky.daylight, None, outputs, &mut files, &mut Report::default())?;
        files.add_study("render.json", self.study());
        Ok(files)
    }

    /// The view factor from the fronts of each material to each other one, and the materials' names.
    pub fn view_factors(&self) -> (Vec<String>, DMatrix<f64>) {
        let Stages { model, tables, .. } = &*self.0;
        (
            model.materials.iter().map(|material| material.name.clone()).collect(),
            formfactor::view_factors(model, &tables.optics),
        )
    }

    /// All that `hemilux check` shows.
    pub fn check(&self) -> Check {
        facts::check(&self.0)
    }

    /// Drawings of what was read: plans with the glass and the sensors marked, and a view from outside.
    pub fn check_files(&self) -> Result<Files> {
        Ok(plans::check_files(&self.0))
    }

    /// Its study with every room as an outline, to be edited.
    pub fn study_with_rooms(&self) -> Study {
        spaces::with_outlines(self.study(), self.0.frame(), self.0.rooms())
    }

    pub fn facts(&self) -> ModelFacts {
        facts::model(&self.0)
    }

    /// Largest area first.
    pub fn materials(&self) -> Vec<MaterialFacts> {
        facts::materials(&self.0)
    }

    /// What the user should look at before trusting a result.
    pub fn warnings(&self) -> Vec<String> {
        warnings::of_model(&self.0).iter().map(ToString::to_string).collect()
    }

    /// The study that repeats this one.
    pub fn study(&self) -> &Study {
        &self.0.study
    }

    pub fn sensors(&self) -> &Sensors {
        &self.0.sensors
    }

    pub fn progress(&self) -> &Progress {
        &self.0.progress
    }

    /// Every file that was read, or that a run may read.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.0.inputs()
    }
}
