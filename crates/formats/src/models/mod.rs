//! The formats of models. Each is a module that defines a `FORMAT`, and a line below.

mod display_colours;
mod header;
mod modifiers;
mod planar;

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use scene::UniqueNames;

use crate::error::Error;
use crate::import::{Format, Import, MOST_COORDINATE, MOST_TRIANGLES, Reader, too_many_triangles};

macro_rules! formats {
    ($($(#[$only:meta])* $file:ident,)*) => {
        $($(#[$only])* pub(crate) mod $file;)*
        /// Commands, batches and Python all go by this list.
        static FORMATS: &[&Format] = &[$($(#[$only])* &$file::FORMAT),*];
    };
}

formats! {
    #[cfg(feature = "ifc")]
    ifc,
    hbjson,
    radiance,
    gltf,
    obj,
}

/// Files that users may well try, and what to bring in their place.
const OTHERS: [(&str, &str); 6] = [
    ("ifc ifczip", "a build with the `ifc` feature"),
    ("rvt pln ifcxml", "it as IFC"),
    ("skp 3dm blend dwg dxf fbx dae stl ply 3ds max usdz", "it as glTF or OBJ"),
    ("oct rtm rif", "the .rad and .mat files that it was made from"),
    ("dfjson hbpkl pomf", "it as HBJSON"),
    ("mtl", "the OBJ file that names it"),
];

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn format_of(path: &Path) -> Option<&'static Format> {
    let extension = extension(path);
    let named = FORMATS.iter().copied().find(|format| format.extensions.contains(&extension.as_str()));
    named.or_else(|| (extension == "json" && hbjson::is_honeybee(path)).then_some(&hbjson::FORMAT))
}

/// Whether a file is a model, by its name or, for `.json`, by what it says it is.
pub fn is_model(path: &Path) -> bool {
    extension(path) != "mat" && format_of(path).is_some()
}

/// Reads files that together form one scene. Each part is in its own coordinates.
pub fn read_models(paths: &[PathBuf]) -> Result<Vec<Import>, Error> {
    let formats: Vec<_> = paths.iter().map(|path| format_of(path)).collect();
    // Radiance's users call their files anything. Otherwise OBJ's reader says if it is not one of its own.
    let has_radiance = formats.iter().flatten().any(|&format| std::ptr::eq(format, &radiance::FORMAT));
    let usual = if has_radiance { &radiance::FORMAT } else { &obj::FORMAT };
    let mut by_format = IndexMap::<_, (&Format, Vec<&Path>)>::new();
    for (path, format) in paths.iter().zip(formats) {
        if let Some(other) = OTHERS.iter().find(|other| format.is_none() && scene::is_among(other.0, &extension(path)))
        {
            return Err(Error::in_file(path, format!("this kind of file is not read; bring {}", other.1)));
        }
        let format = format.unwrap_or(usual);
        by_format.entry(format.extensions).or_insert((format, Vec::new())).1.push(path);
    }
    let mut imports: Vec<Import> = Vec::new();
    let mut triangles = 0;
    for (format, paths) in by_format.into_values() {
        for paths in paths.chunks(if matches!(format.read, Reader::Each(_)) { 1 } else { paths.len() }) {
            let mut import = match format.read {
                Reader::Each(read) => read(paths[0]),
                Reader::Together(read) => read(paths),
            }?;
            triangles += import.scene.polygons.triangles();
            if triangles > MOST_TRIANGLES {
                return Err(too_many_triangles(paths[0]));
            } else if !import
                .scene
                .polygons
                .vertices
                .iter()
                .flat_map(|vertex| vertex.iter())
                .all(|part| part.abs() <= MOST_COORDINATE)
            {
                return Err(Error::in_file(
                    paths[0],
                    format!("a coordinate is not a number within {MOST_COORDINATE:e}"),
                ));
            }
            let nameless = import.scene.surfaces.iter_mut().filter(|surface| surface.file.is_empty());
            nameless.for_each(|surface| surface.file = crate::text::file_name(paths[0]));
            let place = |own: &Import| own.provenance.map_origin;
            if place(&import)
                .zip(imports.iter().find_map(place))
                .is_some_and(|(own, other)| (own - other).amax() > 0.01)
            {
                return Err(Error::in_file(
                    paths[0],
                    "its map conversion puts its origin elsewhere than that of a file before it; export both from one base point",
                ));
            }
            imports.push(import);
        }
    }
    if imports.iter().all(|import| import.provenance.is_frame_customary) {
        imports.iter_mut().for_each(|import| import.frame = None);
    }
    keep_rooms_apart(&mut imports);
    Ok(imports)
}

/// Spaces with one name are one room only within a file.
fn keep_rooms_apart(imports: &mut [Import]) {
    let mut taken = UniqueNames::default();
    for import in imports {
        let mut own = FxHashMap::default();
        for space in &mut import.scene.spaces {
            space.name = own.entry(space.name.clone()).or_insert_with(|| taken.take(&space.name)).clone();
        }
    }
}

/// The other files that a model would be read with, found without reading its geometry.
pub fn companions(path: &Path) -> Vec<PathBuf> {
    (format_of(path).unwrap_or(&obj::FORMAT).companions)(path)
}
