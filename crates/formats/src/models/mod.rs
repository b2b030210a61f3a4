//! The formats of models. Each is a file that defines a `FORMAT`, and a line below.

use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::import::{Format, Import, MOST_TRIANGLES, too_many_triangles};

macro_rules! formats {
    ($($file:ident,)*) => {
        $(pub(crate) mod $file;)*
        /// Commands, batches and Python all go by this list.
        const FORMATS: &[Format] = &[$($file::FORMAT),*];
    };
}

formats! {
    obj,
}

fn by_extension(path: &Path) -> Option<&'static Format> {
    let extension = path.extension()?.to_str()?.to_lowercase();
    FORMATS.iter().find(|format| format.extensions.contains(&extension.as_str()))
}

/// A file that is called anything else is taken for OBJ, whose reader says so if it is not.
fn format_of(path: &Path) -> &'static Format {
    by_extension(path).unwrap_or(&obj::FORMAT)
}

/// Whether a file is named as a model is.
pub fn is_model(path: &Path) -> bool {
    by_extension(path).is_some()
}

/// Reads files that together form one scene.
pub fn read_models(paths: &[PathBuf]) -> Result<Import, Error> {
    let mut whole = Import::default();
    for path in paths {
        let mut import = (format_of(path).read)(path)?;
        if whole.triangles() + import.triangles() > MOST_TRIANGLES {
            return Err(too_many_triangles(path));
        }
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        import.scene.surfaces.iter_mut().for_each(|surface| name.clone_into(&mut surface.file));
        whole.append(import);
    }
    Ok(whole)
}

/// The libraries and textures that a model would be read with, found without reading its geometry.
pub fn companions(path: &Path) -> Vec<PathBuf> {
    (format_of(path).companions)(path)
}
