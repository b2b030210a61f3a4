//! Finds the libraries that an OBJ file names.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::mtl::{MtlMaterial, read_mtl, textures_of};
use crate::error::Error;
use crate::import::Provenance;
use crate::text::{locate, read_text, statements};

/// The materials of the libraries that some `mtllib` statements name. The first of a name counts.
pub fn read(
    path: &Path,
    named: &[String],
    provenance: &mut Provenance,
) -> Result<FxHashMap<String, MtlMaterial>, Error> {
    let mut materials = FxHashMap::default();
    for library in locate_libraries(path, named, &mut provenance.missing) {
        for (name, material) in read_mtl(&library, provenance)? {
            materials.entry(name).or_insert(material);
        }
        provenance.companions.push(library);
    }
    Ok(materials)
}

pub fn companions(path: &Path) -> Vec<PathBuf> {
    let text = read_text(path).unwrap_or_default();
    let at_line_start = memchr::memmem::find_iter(text.as_bytes(), "mtllib").filter(|&at| {
        text[..at].trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|last| "\r\n".contains(last))
    });
    let named: Vec<String> =
        at_line_start.filter_map(|at| Some(statements(&text[at..]).next()?.parts().1.to_owned())).collect();
    let libraries = locate_libraries(path, &named, &mut Vec::new());
    libraries.iter().flat_map(|library| textures_of(library)).chain(libraries.clone()).collect()
}

fn locate_libraries(path: &Path, statements: &[String], missing: &mut Vec<String>) -> Vec<PathBuf> {
    let folder = path.parent().unwrap_or(Path::new(""));
    // Some exporters do not name the library beside a model, and a model that was renamed with it names the old one.
    let twin = || locate(folder, &path.with_extension("mtl").file_name()?.to_string_lossy());
    let mut found = Vec::from_iter(statements.is_empty().then(twin).flatten());
    for names in statements {
        // One name with spaces in it, or several names, each of which ends in ".mtl".
        let escaped = names.replace("\\ ", " ");
        let words: Vec<&str> = escaped.split(' ').collect();
        let several = words
            .split_inclusive(|word| word.trim_matches('"').to_lowercase().ends_with(".mtl"))
            .map(|name| name.join(" "));
        let names: Vec<String> =
            if locate(folder, &escaped).is_some() { vec![escaped.clone()] } else { several.collect() };
        for name in names.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
            match locate(folder, name).or_else(twin) {
                Some(library) if !found.contains(&library) => found.push(library),
                Some(_) => {}
                None => missing.push(name.to_owned()),
            }
        }
    }
    found
}
