//! A study's model, read and repaired, with its rooms, lights and sensors.

mod facts;
mod framing;
mod lights;
mod materials;
mod names;
mod sensors;
mod windows;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use formats::Import;
use formfactor::{Emitters, Optics};
use mesh::Model;
use mesh::rooms::Room;
use rayon::prelude::*;
use scene::{Frame, Point, Scene, Sensor, Surface, UpAxis};

pub(crate) use facts::some_of;
pub use facts::{MaterialFacts, ModelFacts};
pub(crate) use names::matching;
pub(crate) use sensors::from_rows;
pub use sensors::{Sensors, Zone};
pub(crate) use windows::{CLASSES, Window};

use crate::study::{Device, Study, Units, Up};
use crate::transport::Stage;
use crate::{Error, Progress, Result};

/// `f32` keeps a tenth of a millimetre only within about a kilometre; much farther out, nothing can be resolved.
const MOST_REACH_M: f64 = 1e6;

pub struct Building {
    /// With its up axis and units filled in.
    pub(crate) study: Study,
    pub(crate) frame: Frame,
    pub(crate) scene: Scene,
    pub(crate) optics: Optics,
    pub(crate) emitters: Emitters,
    pub(crate) rooms: Vec<Room>,
    pub(crate) room_names: Vec<String>,
    pub(crate) sensors: Sensors,
    pub(crate) progress: Arc<Progress>,
    seed: formfactor::Seed,
    /// What was read, less its polygons.
    import: Import,
    /// Where each of the scene's materials came from.
    origins: Vec<String>,
    framing: framing::Reasons,
    windows: OnceLock<Vec<Window>>,
}

impl Building {
    /// Reads a study's files.
    pub fn load(study: &Study) -> Result<Arc<Self>> {
        Self::load_watched(study, Arc::default())
    }

    /// The same, with a [`Progress`] through which another thread can follow or cancel this and all later work.
    pub fn load_watched(study: &Study, progress: Arc<Progress>) -> Result<Arc<Self>> {
        study.check()?;
        if study.model.files.is_empty() {
            return Err(Error::study("the study has no model", "list its OBJ files under model.files"));
        }
        progress.begin("reading")?;
        let import = formats::read_obj(&study.model.files)?;
        Self::from_import(study, import, progress)
    }

    /// For polygons that come from memory. The study's files of geometry are not read.
    pub fn from_import(study: &Study, mut import: Import, progress: Arc<Progress>) -> Result<Arc<Self>> {
        study.check()?;
        if import.polygons.is_empty() {
            let skipped = if import.skipped > 0 { ", only points, lines or curves" } else { "" };
            return Err(Error::study(
                format!("{} has no faces{skipped}", facts::title(&import)),
                "export the model as polygon meshes",
            ));
        }
        let given = sensors::read(study)?;
        let assigned = materials::assign(study, &import)?;
        let (frame, framing) = framing::frame(study, &import, &assigned, &given)?;
        let mut polygons = std::mem::take(&mut import.polygons);
        polygons.vertices.par_iter_mut().for_each(|vertex| *vertex = frame.to_scene(*vertex));
        polygons.normals.values.par_iter_mut().for_each(|normal| {
            *normal = frame.direction_to_scene(nalgebra::Vector3::from(*normal).cast()).cast().into()
        });
        if polygons.corners.par_iter().any(|&corner| polygons.vertices[corner as usize].coords.amax() > MOST_REACH_M) {
            return Err(Error::study(
                format!("{} is more than 1,000 km across", facts::title(&import)),
                "check --units, or delete what has strayed",
            ));
        }
        let surface = |(part, &material): (&formats::Part, &u32)| Surface {
            material,
            group: part.group.clone(),
            object: part.object.clone(),
            smoothing: part.smoothing,
        };
        let surfaces = import.parts.iter().zip(&assigned.of_part).map(surface).collect();
        let scene = Scene { polygons, surfaces, materials: assigned.materials, lights: lights::build(study, &frame)? };
        let mut study = study.clone();
        study.model.up = Some(if frame.up == UpAxis::Y { Up::Y } else { Up::Z });
        study.model.units = Some(Units(frame.metres_per_unit));
        Self::assemble(study, frame, scene, given, (import, assigned.origins, framing), progress)
    }

    /// For a scene built in code, in metres with +Z up. The study gives the rest, but not materials or lights.
    pub fn from_scene(study: &Study, scene: Scene, sensors: &[Sensor]) -> Result<Arc<Self>> {
        study.check()?;
        let frame = Frame { up: UpAxis::Z, metres_per_unit: 1.0, origin: Point::origin() };
        let mut given = sensors::read(study)?;
        given.extend((!sensors.is_empty()).then(|| sensors::Given::of("sensors", sensors)));
        let origins = vec!["code".to_owned(); scene.materials.len()];
        Self::assemble(
            study.clone(),
            frame,
            scene,
            given,
            (Import::default(), origins, framing::Reasons::default()),
            Arc::default(),
        )
    }

    fn assemble(
        study: Study,
        frame: Frame,
        scene: Scene,
        given: Vec<sensors::Given>,
        (import, origins, framing): (Import, Vec<String>, framing::Reasons),
        progress: Arc<Progress>,
    ) -> Result<Arc<Self>> {
        progress.begin("repairing")?;
        let model = mesh::repair(&scene);
        if model.facets.is_empty() {
            return Err(Error::study(
                format!("no face of {} has an area", facts::title(&import)),
                "check --units, and that the model is exported as polygon meshes",
            ));
        }
        progress.begin("finding rooms")?;
        let near = sensors::only_points(&given, &frame);
        let rooms = mesh::rooms::find(&model, near.as_deref());
        let room_names = names::of_rooms(&rooms, &model, &scene);
        let emitters = Emitters::new(&model, &scene.lights);
        let optics = Optics::new(model);
        let sensors = Sensors::default();
        let windows = OnceLock::new();
        let mut building = Self {
            study,
            frame,
            scene,
            optics,
            emitters,
            rooms,
            room_names,
            sensors,
            progress,
            seed: Default::default(),
            import,
            origins,
            framing,
            windows,
        };
        building.sensors = building.place_sensors(given)?;
        if building.study.has_blinds() {
            let classes = windows::class_of_facets(building.model(), building.windows());
            building.optics = building.optics.with_window_classes(classes);
        }
        if building.study.device == Device::Gpu {
            building.progress.begin("starting the GPU")?;
            building.optics = building.optics.moved_to_gpu()?;
        }
        Ok(Arc::new(building))
    }

    /// The same building with other random numbers, for telling noise from bias. Seed 0 is the default.
    pub fn with_seed(mut self: Arc<Self>, seed: u32) -> Arc<Self> {
        Arc::get_mut(&mut self).expect("nothing has been solved yet").seed = formfactor::Seed(seed);
        self
    }

    /// The study that repeats this one.
    pub fn study(&self) -> &Study {
        &self.study
    }

    pub fn sensors(&self) -> &Sensors {
        &self.sensors
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// The view factor from the fronts of each material to each other one, and the materials' names.
    pub fn view_factors(&self) -> (Vec<String>, nalgebra::DMatrix<f64>) {
        (
            self.model().materials.iter().map(|material| material.name.clone()).collect(),
            formfactor::view_factors(&self.optics),
        )
    }

    /// Every file that was read, or that a run may read.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.study.clone().paths().map(|path| path.clone()).chain(self.import.companions.iter().cloned()).collect()
    }

    pub(crate) fn model(&self) -> &Model {
        &self.optics.model
    }

    pub(crate) fn windows(&self) -> &[Window] {
        self.windows.get_or_init(|| windows::find(self.model(), &self.rooms, self.study.model.north))
    }

    /// The stage with the electric light on or off.
    pub(crate) fn stage(&self, is_electric: bool) -> Stage<'_> {
        static OFF: OnceLock<Emitters> = OnceLock::new();
        Stage {
            optics: &self.optics,
            emitters: if is_electric { &self.emitters } else { OFF.get_or_init(Emitters::default) },
            progress: &self.progress,
            seed: self.seed,
        }
    }

    /// The model's materials as another study sets them, if it changes nothing about them but reflectance.
    pub(crate) fn materials_under(&self, study: &Study) -> Result<Option<(Vec<scene::Material>, Vec<String>)>> {
        study.check()?;
        let assigned = materials::assign(study, &self.import)?;
        let own = &self.scene.materials;
        let is_matte =
            |material: &scene::Material| matches!(material.finish, scene::Finish::Matte(_)) && !material.emits();
        let is_same_part = assigned.of_part.iter().eq(self.scene.surfaces.iter().map(|surface| &surface.material));
        let is_alike = is_same_part
            && own.iter().zip(&assigned.materials).all(|(own, new)| own == new || (is_matte(own) && is_matte(new)));
        Ok(is_alike
            .then(|| ([&assigned.materials[..], &self.model().materials[own.len()..]].concat(), assigned.origins)))
    }
}
