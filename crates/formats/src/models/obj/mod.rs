//! Wavefront OBJ, with its MTL libraries.

mod geometry;
mod habits;
mod libraries;
mod materials;
mod mtl;

use std::path::Path;
use std::sync::Arc;

use scene::Scene;

use crate::error::Error;
use crate::import::{Format, Import, Provenance, Reader};
use crate::models::header;
use crate::text::read_text;
use geometry::Geometry;

pub(crate) use materials::give_materials;

pub static FORMAT: Format =
    Format { extensions: &["obj"], read: Reader::Each(read), companions: libraries::companions };

fn read(path: &Path) -> Result<Import, Error> {
    let text = read_text(path)?;
    let Geometry { polygons, mut surfaces, libraries, skipped } = Geometry::read(path, &text)?;
    let header = header::header(&text);
    let mut provenance = Provenance {
        metres_per_unit: header::stated_units(&header),
        evidence_for_z: header::evidence_for_z(&header),
        skipped,
        ..Provenance::default()
    };
    let stated = libraries::read(path, &libraries, &mut provenance)?;
    let stem = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
    let materials = give_materials(&polygons, &mut surfaces, stem, &stated);
    Ok(Import {
        scene: Scene { polygons: Arc::new(polygons), surfaces, materials, ..Scene::default() },
        frame: None,
        provenance,
    })
}
