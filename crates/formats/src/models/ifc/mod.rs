//! IFC 2x3 and 4. The library makes the triangles, and never fails, so what it gives is checked against the records.

mod bodies;
mod classes;
mod container;
mod elements;
mod glazing;
mod records;
mod site;
mod solids;
mod spaces;

use std::path::Path;

use scene::Frame;

use crate::error::Error;
use crate::import::{Format, Import, Provenance, Reader};
use crate::text::file_name;
use bodies::Bodies;
use records::Records;

pub static FORMAT: Format =
    Format { extensions: &["ifc", "ifczip"], read: Reader::Each(read), companions: |_| Vec::new() };

/// In metres, whatever unit the file was written in.
fn read(path: &Path) -> Result<Import, Error> {
    let text = container::text(path)?;
    let records = Records::new(path, &text)?;
    if !records.has_project {
        return Err(records.error("the file is incomplete: it has no IfcProject, and so no units"));
    }
    let bodies = Bodies::new(&records)?;
    let mut provenance =
        Provenance { metres_per_unit: bodies.metres_per_unit.into_iter().collect(), ..Provenance::default() };
    site::locate(&records, bodies.map.as_ref(), &file_name(path), &mut provenance);
    let mut scene = elements::scene(&records, &bodies, &mut provenance);
    scene.spaces = spaces::spaces(&records, &bodies, &mut provenance);
    Ok(Import { scene, frame: Some(Frame::METRES), provenance })
}
