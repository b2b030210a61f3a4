//! The top of the pipeline: a study, built up to its sensors.

use std::path::PathBuf;
use std::sync::Arc;

use formfactor::{Emitters, Environment, Seed, Viewpoint};
use mesh::Model;
use scene::{Frame, Scene};
use spaces::{Room, Rooms, Sensors, Window, Windows};
use transport::{Context, SensorSet, Tuning};

use super::geometry::{Geometry, Spaces, Tables, without_albedo};
use super::source::{Origin, Source};
use crate::error::Result;
use crate::key::Keyed;
use crate::progress::Progress;
use crate::resolve::sensors::{Given, Site};
use crate::resolve::{self, lights, materials, sensors};
use crate::study::Study;

/// What decides the noise, besides the study.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    pub seed: Seed,
    pub tuning: Tuning,
}

#[derive(Clone)]
pub struct Stages {
    /// With its up axis and units filled in.
    pub study: Study,
    pub sampling: Sampling,
    pub progress: Arc<Progress>,
    given: Keyed<Vec<Given>>,
    pub source: Keyed<Source>,
    /// The source with the study's materials and lights.
    pub scene: Keyed<Scene>,
    pub geometry: Keyed<Geometry>,
    /// The geometry's shape with the scene's materials.
    pub model: Model,
    /// For that model.
    pub tables: Arc<Tables>,
    emitters: Keyed<Emitters>,
    pub spaces: Keyed<Spaces>,
    pub windows: Keyed<Windows>,
    pub sensors: Keyed<Sensors>,
}

impl Stages {
    pub fn new(study: &Study, origin: Origin, progress: Arc<Progress>) -> Result<Self> {
        study.check()?;
        let given = Keyed::new(&study.sensors, sensors::read(study)?);
        let source = Source::new(origin, study, &given, &progress)?;
        Self::of_source(study, given, source, progress)
    }

    fn of_source(study: &Study, given: Keyed<Vec<Given>>, source: Source, progress: Arc<Progress>) -> Result<Self> {
        let source = Keyed::new((&study.model.files, source.framing.frame), source);
        Self::build(study, given, source, None, progress)
    }

    /// The scene as it exists, and as it is proposed. A pattern need match in only one of them.
    pub fn existing_and_proposed(study: &Study, progress: Arc<Progress>) -> Result<[Self; 2]> {
        study.check()?;
        let mut study = Study { sensors: Vec::new(), lights: Vec::new(), standard: None, ..study.clone() };
        let existing = Source::new(Origin::Files, &study, &[], &progress)?;
        let mut other = Study { rooms: Vec::new(), windows: Vec::new(), ..study.clone() };
        other.model.files.clone_from(&study.neighbours.proposed);
        other.model.up = Some(existing.framing.up());
        other.model.units = Some(existing.framing.units());
        let proposed = Source::new(Origin::Files, &other, &[], &progress)?;
        let mut of_both = existing.provenance.clone();
        of_both.append(proposed.provenance.clone());
        resolve::site::fill_in(&mut study, &of_both)?;
        other.model.north = study.model.north;
        let matches = |pattern: &String, source: &Source| resolve::patterns::surfaces(pattern, &source.scene).is_ok();
        let kept = |study: Study, [own, other]: [&Source; 2]| {
            study.with_patterns(|pattern| matches(pattern, own) || !matches(pattern, other))
        };
        let (study, other) = (kept(study, [&existing, &proposed]), kept(other, [&proposed, &existing]));
        let of = |study: &Study, source| {
            Self::of_source(study, Keyed::new(&study.sensors, Vec::new()), source, progress.clone())
        };
        Ok([of(&study, existing)?, of(&other, proposed)?])
    }

    /// With the dirt and the frames that its standard asks for, if it does, and those in words. No other study may
    /// be made from the result.
    pub fn with_glass_losses(&self) -> Result<Option<(Self, String)>> {
        let Some(losses) = self.study.rules().glass_losses else { return Ok(None) };
        let (model, words) =
            resolve::glazing::with_losses(&self.study, &self.source.scene, &self.model, self.windows(), losses.value)?;
        Ok(Some((Self { tables: Tables::new(&self.study, &model, &self.progress)?, model, ..self.clone() }, words)))
    }

    /// The same model under another study. Only the stages whose inputs differ are made again, and the study's own
    /// files, up axis and units are taken to be these.
    pub fn restudied(&self, study: &Study) -> Result<Self> {
        study.check()?;
        let given = Keyed::reusing(Some(&self.given), &study.sensors, || sensors::read(study))?;
        Self::build(study, given, self.source.clone(), Some(self), self.progress.clone())
    }

    fn build(
        study: &Study,
        given: Keyed<Vec<Given>>,
        source: Keyed<Source>,
        earlier: Option<&Self>,
        progress: Arc<Progress>,
    ) -> Result<Self> {
        let frame = &source.framing.frame;

        let inputs = (source.key, &study.materials, &study.lights, &study.model.context, &study.model.without);
        let scene = Keyed::reusing(earlier.map(|stages| &stages.scene), inputs, || {
            let mut scene = materials::assign(study, &source.scene)?;
            scene.lights.extend(lights::build(study, frame)?);
            Ok(scene)
        })?;

        let inputs = (source.key, without_albedo(&scene), study.device);
        let geometry =
            Keyed::reusing(earlier.map(|stages| &stages.geometry), inputs, || Geometry::new(study, &scene, &progress))?;
        let model = Model::new(geometry.shape.clone(), &scene.materials);

        let emitters = Keyed::reusing(earlier.map(|stages| &stages.emitters), (scene.key, geometry.key), || {
            Ok(Emitters::new(Environment { model: &model, optics: &geometry.tables.optics, gpu: None }, &scene.lights))
        })?;

        let points = sensors::only_points(&given, frame).filter(|_| study.rooms.is_empty() && study.windows.is_empty());
        let buildings = geometry.buildings.holding(points.as_deref());
        let inputs = (geometry.key, &buildings, &study.rooms);
        let spaces = Keyed::reusing(earlier.map(|stages| &stages.spaces), inputs, || {
            let Rooms { list, floorless } = spaces::rooms(&model, &scene, &geometry.buildings, &buildings);
            Ok(Spaces { rooms: resolve::spaces::rooms(study, frame, &scene, &model, list)?, floorless })
        })?;

        let windows = Keyed::reusing(earlier.map(|stages| &stages.windows), (spaces.key, &study.windows), || {
            resolve::spaces::windows(study, frame, &scene, &model, &spaces.rooms)
        })?;

        let rules = sensors::grid_rules(study);
        let sensors = Keyed::reusing(earlier.map(|stages| &stages.sensors), (spaces.key, given.key, rules), || {
            Site { frame, scene: &scene, model: &model, rooms: &spaces.rooms }.place(&given, &rules)
        })?;

        let mut study = study.clone();
        study.model.up = Some(source.framing.up());
        study.model.units = Some(source.framing.units());
        resolve::site::fill_in(&mut study, &source.provenance)?;
        let sampling =
            earlier.map_or(Sampling { seed: Seed::default(), tuning: Tuning::SENSORS }, |stages| stages.sampling);
        Ok(Self {
            study,
            sampling,
            progress,
            given,
            source,
            scene,
            tables: geometry.tables.clone(),
            geometry,
            model,
            emitters,
            spaces,
            windows,
            sensors,
        })
    }

    pub fn with_sampling(&self, sampling: Sampling) -> Self {
        Self { sampling, ..self.clone() }
    }

    pub fn frame(&self) -> &Frame {
        &self.source.framing.frame
    }

    pub fn site_deg(&self) -> Option<[f64; 2]> {
        self.source.provenance.site_deg
    }

    pub fn rooms(&self) -> &[Room] {
        &self.spaces.rooms
    }

    pub fn windows(&self) -> &[Window] {
        &self.windows.list
    }

    pub fn site(&self) -> Site<'_> {
        Site { frame: self.frame(), scene: &self.scene, model: &self.model, rooms: self.rooms() }
    }

    pub fn viewpoints(&self) -> Vec<Viewpoint> {
        self.sensors.in_scene.iter().map(Viewpoint::of).collect()
    }

    /// Each zone is a region.
    pub fn sensor_set(&self) -> SensorSet {
        SensorSet { viewpoints: self.viewpoints(), regions: self.sensors.zone_numbers() }
    }

    pub fn has_electric_light(&self) -> bool {
        !self.emitters.is_empty()
    }

    pub fn context(&self) -> Context<'_> {
        let Tables { optics, gpu } = &*self.tables;
        let environment = Environment { model: &self.model, optics, gpu: gpu.as_ref() };
        Context {
            environment,
            emitters: &self.emitters,
            seed: self.sampling.seed,
            tuning: &self.sampling.tuning,
            watcher: &*self.progress,
        }
    }

    /// Every file that was read, or that a run may read.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.study
            .clone()
            .paths()
            .map(|path| path.clone())
            .chain(self.source.provenance.companions.iter().cloned())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_makes_again_only_the_stages_that_depend_on_it() {
        let study = Study::of_model(concat!(env!("CARGO_MANIFEST_DIR"), "/data/office.obj"));
        let first = Stages::new(&study, Origin::Files, Arc::default()).unwrap();
        let reused = |edit: &str| {
            let next = first.restudied(&study.overlaid(edit).unwrap()).unwrap();
            [
                std::ptr::eq(&*next.scene, &*first.scene),
                std::ptr::eq(&*next.geometry, &*first.geometry),
                std::ptr::eq(&*next.spaces, &*first.spaces),
                std::ptr::eq(&*next.sensors, &*first.sensors),
            ]
        };
        assert_eq!(reused(r#"{ "sky": { "type": "uniform" }, "model": { "north": 30 } }"#), [true; 4]);
        assert_eq!(reused(r#"{ "grid": { "spacing": 1 } }"#), [true, true, true, false]);
        assert_eq!(reused(r#"{ "materials": { "wall_sage": { "reflectance": 0.1 } } }"#), [false, true, true, true]);
        assert_eq!(reused(r#"{ "materials": { "glazing": { "dirt": 0.999 } } }"#), [false; 4]);
    }
}
