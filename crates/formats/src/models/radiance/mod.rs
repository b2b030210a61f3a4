//! Radiance's scene descriptions. Their commands are interpreted here, and no shell is ever started.

mod calc;
mod commands;
mod expansion;
mod files;
mod generators;
mod materials;
mod primitives;
mod shapes;
mod xform;

use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::import::{Format, Import, Reader};
use files::Files;

pub static FORMAT: Format = Format { extensions: &["rad", "mat"], read: Reader::Together(read), companions };

fn read(paths: &[&Path]) -> Result<Import, Error> {
    let library = if let [only] = paths { library_beside(only) } else { None };
    let mut paths: Vec<&Path> = paths.iter().copied().chain(library.as_deref()).collect();
    // As a pattern such as `*` lists them, materials may come after what uses them.
    paths.sort_by_key(|path| !path.extension().is_some_and(|own| own.eq_ignore_ascii_case("mat")));
    let mut files = Files::default();
    files.provenance.companions.extend(library.clone());
    let trees = paths.iter().map(|path| files.read(path)).collect::<Result<Vec<_>, _>>()?;
    expansion::expand(&paths, &trees, files.provenance)
}

fn companions(path: &Path) -> Vec<PathBuf> {
    let mut files = Files::default();
    // A file that cannot be read fails when its job is run.
    _ = files.read(path);
    files.provenance.companions.into_iter().chain(library_beside(path)).collect()
}

/// A scene that is given alone is read after the materials that have its name.
fn library_beside(path: &Path) -> Option<PathBuf> {
    Some(path.with_extension("mat")).filter(|own| own != path && own.is_file())
}
