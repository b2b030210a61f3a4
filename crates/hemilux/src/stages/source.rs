//! The first stage: a scene as its files state it, in metres with +Z up.

use formats::{Import, Provenance};
use rayon::prelude::*;
use scene::{Point, Scene};
use transport::Watcher;

use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::resolve::frame;
use crate::resolve::frame::Framing;
use crate::resolve::sensors::Given;
use crate::study::{Study, Units, Up};

/// `f32` keeps a tenth of a millimetre only within about a kilometre; much farther out, nothing can be resolved.
const MOST_REACH_M: f64 = 1e6;

/// Where a model comes from.
pub enum Origin {
    /// The study's.
    Files,
    /// In its own coordinates, as if a file had been read.
    Memory(Import),
    /// In metres with +Z up.
    Code(Scene),
}

pub struct Source {
    pub scene: Scene,
    pub framing: Framing,
    pub provenance: Provenance,
}

impl Source {
    /// Sensors are evidence for the up axis.
    pub fn new(origin: Origin, study: &Study, sensors: &[Given], progress: &Progress) -> Result<Self> {
        let import = match origin {
            Origin::Code(scene) => {
                let framing = Framing::given(Up::Z, Units(1.0), Point::origin());
                return Ok(Self { scene, framing, provenance: Provenance::default() });
            }
            Origin::Memory(import) => import,
            Origin::Files if study.model.files.is_empty() => {
                return Err(Error::study("the study has no model", "list its OBJ files under model.files"));
            }
            Origin::Files => {
                progress.begin("reading")?;
                formats::read_models(&study.model.files)?
            }
        };
        if import.scene.polygons.is_empty() {
            let skipped = if import.provenance.skipped > 0 { ", only points, lines or curves" } else { "" };
            return Err(Error::study(
                format!("{} has no faces{skipped}", study.title()),
                "export the model as polygon meshes",
            ));
        }
        let framing = frame::find(study, &import, sensors)?;
        let scene = import.scene.framed(&framing.frame);
        let polygons = &scene.polygons;
        if polygons.corners.par_iter().any(|&corner| polygons.vertices[corner as usize].coords.amax() > MOST_REACH_M) {
            return Err(Error::study(
                format!("{} is more than 1,000 km across", study.title()),
                "check --units, or delete what has strayed",
            ));
        }
        Ok(Self { scene, framing, provenance: import.provenance })
    }
}
