//! What every reader of models gives.

use std::path::{Path, PathBuf};

use scene::Scene;

use crate::error::Error;

/// The most triangles that a scene may have.
pub const MOST_TRIANGLES: usize = 30_000_000;
/// No model is this large in any unit, and squares of larger numbers would overflow.
pub(crate) const MOST_COORDINATE: f64 = 1e12;

/// A format of model files.
pub(crate) struct Format {
    /// In lower case, without the dot.
    pub extensions: &'static [&'static str],
    /// Reads one file, with the format's own rules for materials applied.
    pub read: fn(&Path) -> Result<Import, Error>,
    /// The other files that `read` would open, found cheaply.
    pub companions: fn(&Path) -> Vec<PathBuf>,
}

#[derive(Debug, Default)]
pub struct Import {
    /// In its files' own coordinates and units.
    pub scene: Scene,
    pub provenance: Provenance,
}

/// What is known about a scene's files, besides the scene.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// Each length of a unit that the files state.
    pub metres_per_unit: Vec<f64>,
    /// How strongly the files suggest that Z is up, or Y if it is negative. 2 is enough to decide.
    pub evidence_for_z: f64,
    /// Libraries and textures that were read.
    pub companions: Vec<PathBuf>,
    /// Libraries and textures that were named but could not be read.
    pub missing: Vec<String>,
    /// Points, lines, curves and free-form surfaces, which block no light.
    pub skipped: usize,
}

impl Import {
    pub(crate) fn triangles(&self) -> usize {
        self.scene.polygons.corners.len().saturating_sub(2 * self.scene.polygons.len())
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.scene.append(other.scene);
        let (own, other) = (&mut self.provenance, other.provenance);
        own.metres_per_unit.extend(other.metres_per_unit);
        if other.evidence_for_z.abs() > own.evidence_for_z.abs() {
            own.evidence_for_z = other.evidence_for_z;
        }
        own.companions.extend(other.companions);
        own.missing.extend(other.missing);
        own.skipped += other.skipped;
    }
}

impl Provenance {
    /// Metres per unit, if all that state it agree.
    pub fn stated_units(&self) -> Option<f64> {
        self.metres_per_unit.first().copied().filter(|first| self.metres_per_unit.iter().all(|other| other == first))
    }
}

pub(crate) fn too_many_triangles(path: &Path) -> Error {
    Error::in_file(path, format!("the model has more than the limit of {MOST_TRIANGLES} triangles"))
}
