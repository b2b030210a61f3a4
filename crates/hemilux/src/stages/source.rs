//! The first stage: a scene as its files state it, in metres with +Z up.

use formats::{Import, Provenance};
use rayon::prelude::*;
use scene::{Point, Scene};
use spaces::Finding;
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
    Memory(Box<Import>),
    /// In metres with +Z up.
    Code(Box<Scene>),
}

pub struct Source {
    pub scene: Scene,
    pub framing: Framing,
    pub provenance: Provenance,
}

impl Source {
    /// Sensors are evidence for the up axis.
    pub fn new(origin: Origin, study: &Study, sensors: &[Given], progress: &Progress) -> Result<Self> {
        let imports = match origin {
            Origin::Code(scene) => {
                let framing = Framing::given(Up::Z, Units(1.0), Point::origin());
                return Ok(Self { scene: *scene, framing, provenance: Provenance::default() });
            }
            Origin::Memory(import) => vec![*import],
            Origin::Files if study.model.files.is_empty() => {
                return Err(Error::study("the study has no model", "list its files under model.files"));
            }
            Origin::Files => {
                progress.begin("reading")?;
                formats::read_models(&study.model.files)?
            }
        };
        if imports.iter().all(|import| import.scene.polygons.is_empty()) {
            let skipped = if imports.iter().any(|own| own.provenance.skipped > 0) {
                ", only points, lines or curves"
            } else {
                ""
            };
            return Err(Error::study(
                format!("{} has no faces{skipped}", study.title()),
                "export the model with its geometry, as polygon meshes",
            ));
        }
        let (fixed, others): (Vec<Import>, Vec<Import>) =
            imports.into_iter().partition(|import| import.frame.is_some());
        let mut whole = Import::default();
        others.into_iter().for_each(|import| whole.append(import));
        let framing = frame::find(study, &whole, &fixed, sensors)?;
        whole.scene = whole.scene.framed(&framing.frame);
        for import in fixed {
            let own = import.frame.unwrap_or(framing.frame).at_origin_of(&framing.frame);
            whole.append(Import { scene: import.scene.framed(&own), ..import });
        }
        let Import { mut scene, mut provenance, .. } = whole;
        let polygons = &scene.polygons;
        let corners = polygons.corners.par_iter().map(|&corner| &polygons.vertices[corner as usize]);
        if corners
            .chain(scene.spaces.par_iter().flat_map_iter(|space| &space.outline))
            .any(|own| own.coords.amax() > MOST_REACH_M)
        {
            return Err(Error::study(
                format!("{} is more than 1,000 km across", study.title()),
                "check --units, or delete what has strayed",
            ));
        }
        for (finding, name) in spaces::enclose(&mut scene) {
            match finding {
                Finding::Outdoors => provenance.note("spaces that are outdoors, and get no figures", &name),
                Finding::Void => {
                    provenance.note("spaces that lie over a hole in their slab, and get no figures", &name)
                }
                Finding::FloorClosed => provenance
                    .warn("these spaces have no floor in the model, and are closed with their own boundary", &name),
                Finding::CeilingClosed => provenance
                    .warn("these spaces have no ceiling in the model, and are closed with their own boundary", &name),
            }
        }
        Ok(Self { scene, framing, provenance })
    }
}
