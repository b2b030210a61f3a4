//! The text of an IFC file, zipped or not, once it is known to be whole.

use std::io::{Cursor, Read};
use std::path::Path;

use crate::error::Error;
use crate::text::{decoded, read_bytes};

const MOST_UNZIPPED_BYTES: u64 = 2 << 30;

fn unzipped(bytes: Vec<u8>) -> Result<Vec<u8>, String> {
    let broken = |error: &dyn std::fmt::Display| format!("the archive is cut short or damaged: {error}");
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| broken(&error))?;
    let is_model = |&number: &usize| {
        let name = archive.name_for_index(number).and_then(Result::ok).unwrap_or_default().to_lowercase();
        name.ends_with(".ifc") && !name.starts_with("__macosx")
    };
    let models: Vec<usize> = (0..archive.len()).filter(is_model).collect();
    let [number] = models[..] else {
        return Err(format!("the archive holds {} .ifc files, and must hold one", models.len()));
    };
    let entry = archive.by_index(number).map_err(|error| broken(&error))?;
    let size = entry.size();
    if size > MOST_UNZIPPED_BYTES {
        return Err(format!("unzipped, it is larger than the limit of {} GB", MOST_UNZIPPED_BYTES >> 30));
    }
    let mut bytes = Vec::new();
    entry.take(size + 1).read_to_end(&mut bytes).map_err(|error| broken(&error))?;
    if bytes.len() as u64 == size { Ok(bytes) } else { Err(broken(&"its model is not of the size that it states")) }
}

/// The library takes any solid for a body, also the room that a door needs to swing. It passes over kinds that it does not know.
fn as_drawings(mut text: String, identifier: &str) -> String {
    let kind_after = |end: usize| {
        let rest = text[end..].trim_start().strip_prefix(',')?.trim_start().strip_prefix('\'')?;

        let start = text.len() - rest.len();
        text[..text[..end].rfind('(')?]
            .trim_end()
            .ends_with("IFCSHAPEREPRESENTATION")
            .then_some(start..start + rest.find('\'')?)
    };
    let kinds: Vec<_> = memchr::memmem::find_iter(text.as_bytes(), identifier)
        .filter_map(|at| kind_after(at + identifier.len()))
        .collect();
    // Of the same length, so that nothing moves.
    kinds.into_iter().for_each(|kind| text.replace_range(kind.clone(), &"_".repeat(kind.len())));
    text
}

pub fn text(path: &Path) -> Result<String, Error> {
    let mut bytes = read_bytes(path)?;
    if bytes.starts_with(b"PK") {
        bytes = unzipped(bytes).map_err(|cause| Error::in_file(path, cause))?;
    }
    let text = decoded(bytes);
    let has = |word: &str| memchr::memmem::rfind(text.as_bytes(), word.as_bytes()).is_some();
    if !text.lines().take(100).any(|line| line.contains("ISO-10303-21")) {
        return Err(Error::at_line(path, 1, "this is not an IFC file, which begins with ISO-10303-21"));
    } else if !has("END-ISO-10303-21") {
        return Err(Error::at_line(
            path,
            text.lines().count(),
            "the file is cut short: it ends before END-ISO-10303-21",
        ));
    }
    // AutoCAD Architecture writes the abstract class, which the library takes for no shape.
    const ABSTRACT: &str = "IFCPRODUCTREPRESENTATION";
    let text = if has(ABSTRACT) { text.replace(ABSTRACT, "IFCPRODUCTDEFINITIONSHAPE") } else { text };
    Ok(["'Clearance'", "'Lighting'"].into_iter().fold(text, as_drawings))
}
