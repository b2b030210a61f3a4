//! What every reader of models gives.

use std::path::{Path, PathBuf};

use scene::{Frame, Point, Scene};

use crate::error::Error;

/// The most triangles that a scene may have.
pub const MOST_TRIANGLES: usize = 30_000_000;
/// No model is this large in any unit, and squares of larger numbers would overflow.
pub(crate) const MOST_COORDINATE: f64 = 1e12;

/// A format of model files.
pub(crate) struct Format {
    /// In lower case, without the dot.
    pub extensions: &'static [&'static str],
    pub read: Reader,
    /// The other files that `read` would open, found cheaply.
    pub companions: fn(&Path) -> Vec<PathBuf>,
}

/// Either applies the format's own rules for materials.
pub(crate) enum Reader {
    Each(fn(&Path) -> Result<Import, Error>),
    /// For files that use what those before them define.
    Together(fn(&[&Path]) -> Result<Import, Error>),
}

#[derive(Debug, Default)]
pub struct Import {
    /// In its files' own coordinates and units.
    pub scene: Scene,
    /// Those, if the format leaves no doubt of them.
    pub frame: Option<Frame>,
    pub provenance: Provenance,
}

/// What is known about a scene's files, besides the scene.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// Each length of a unit that the files state.
    pub metres_per_unit: Vec<f64>,
    /// How strongly the files suggest that Z is up, or Y if it is negative. 2 is enough to decide.
    pub evidence_for_z: f64,
    /// Its frame is what its format prescribes, which exporters do not always keep to.
    pub is_frame_customary: bool,
    /// Each true north that the files state, in degrees anticlockwise from +Y, and what states it.
    pub norths_deg: Vec<(f64, String)>,
    /// Latitude and longitude in degrees.
    pub site_deg: Option<[f64; 2]>,
    /// Where a file's origin lies on a map.
    pub map_origin: Option<Point>,
    /// Where the files describe a sky of their own, which is not read.
    pub sky: Option<String>,
    /// Libraries and textures that were read.
    pub companions: Vec<PathBuf>,
    /// Libraries and textures that were named but could not be read.
    pub missing: Vec<String>,
    /// Points, lines, curves and free-form surfaces, which block no light.
    pub skipped: usize,
    pub remarks: Vec<Remark>,
}

/// Something that was done with a part of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    /// In words that a list of names can follow.
    pub what: &'static str,
    pub name: String,
    /// Whether it may change a result enough to be looked at first.
    pub is_warning: bool,
}

impl Import {
    /// Adds a scene in the same coordinates.
    pub fn append(&mut self, other: Self) {
        self.scene.append(other.scene);
        self.provenance.append(other.provenance);
    }
}

impl Provenance {
    pub fn append(&mut self, other: Self) {
        self.metres_per_unit.extend(other.metres_per_unit);
        if other.evidence_for_z.abs() > self.evidence_for_z.abs() {
            self.evidence_for_z = other.evidence_for_z;
        }
        self.norths_deg.extend(other.norths_deg);
        self.site_deg = self.site_deg.or(other.site_deg);
        self.sky = self.sky.take().or(other.sky);
        self.companions.extend(other.companions);
        self.missing.extend(other.missing);
        self.skipped += other.skipped;
        self.remarks.extend(other.remarks);
    }

    /// Metres per unit, if all that state it agree.
    pub fn stated_units(&self) -> Option<f64> {
        self.metres_per_unit.first().copied().filter(|first| self.metres_per_unit.iter().all(|other| other == first))
    }

    pub fn note(&mut self, what: &'static str, name: &str) {
        self.remarks.push(Remark { what, name: name.to_owned(), is_warning: false });
    }

    pub fn warn(&mut self, what: &'static str, name: &str) {
        self.remarks.push(Remark { what, name: name.to_owned(), is_warning: true });
    }
}

pub(crate) fn too_many_triangles(path: &Path) -> Error {
    Error::in_file(path, format!("the model has more than the limit of {MOST_TRIANGLES} triangles"))
}
