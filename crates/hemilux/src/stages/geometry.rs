//! The repaired shape and its rooms. Scenes that differ only in albedo share them.

use std::fmt::Debug;
use std::sync::Arc;

use formfactor::{GpuModel, Optics};
use mesh::{Model, Shape};
use scene::{Material, Point, Scene, Standing};
use spaces::{Buildings, Room};
use transport::Watcher;

use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::study::{Device, Study};

pub struct Geometry {
    pub shape: Arc<Shape>,
    pub buildings: Buildings,
    pub tables: Arc<Tables>,
}

/// What hemicubes are drawn from, on either device.
pub struct Tables {
    pub optics: Optics,
    pub gpu: Option<GpuModel>,
}

impl Tables {
    pub fn new(study: &Study, model: &Model, progress: &Progress) -> Result<Arc<Self>> {
        let optics = Optics::new(model);
        if study.device == Device::Gpu {
            progress.begin("starting the GPU")?;
        }
        let gpu = (study.device == Device::Gpu).then(|| GpuModel::new(model, &optics)).transpose()?;
        Ok(Arc::new(Self { optics, gpu }))
    }
}

/// All that the geometry takes from a scene's materials.
pub fn without_albedo(scene: &Scene) -> impl Debug {
    let materials = scene.materials.iter().map(|Material { bsdf, emission, standing, .. }| {
        (
            bsdf.diffuse.map(|lobes| lobes.transmitted_share),
            &bsdf.specular,
            &bsdf.rough,
            bsdf.by_facing.is_some(),
            *standing == Standing::BySheet,
            emission,
        )
    });
    (
        scene.surfaces.iter().map(|surface| (surface.material, surface.role)).collect::<Vec<_>>(),
        materials.collect::<Vec<_>>(),
    )
}

impl Geometry {
    pub fn new(study: &Study, scene: &Scene, progress: &Progress) -> Result<Self> {
        progress.begin("repairing")?;
        let model = mesh::repair(scene);
        if model.facets.is_empty() {
            return Err(Error::study(
                format!("no face of {} has an area", study.title()),
                "check --units, and that the model is exported as polygon meshes",
            ));
        }
        let tables = Tables::new(study, &model, progress)?;
        progress.begin("finding rooms")?;
        let buildings = Buildings::find(&model, scene);
        Ok(Self { buildings, tables, shape: model.shape })
    }
}

pub struct Spaces {
    pub rooms: Vec<Room>,
    /// A point in a space that would be a room if it had a floor.
    pub floorless: Option<Point>,
}
