//! Finds a batch's inputs.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::{Error, Result};
use crate::output::{holds_results, result_names};
use crate::study::Study;

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case("json"))
}

pub fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// The models and studies at some files, folders and patterns, each once.
///
/// A folder gives its study files, and the models that none of those names. Results of earlier runs are passed over,
/// unless they are named outright.
pub fn find_inputs(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut inputs = IndexMap::new();
    for path in paths {
        let found = if path.is_dir() {
            in_folder(path)
        } else if path.exists() {
            vec![path.clone()]
        } else {
            let matches = without_results(glob::glob(&path.to_string_lossy()).into_iter().flatten().flatten());
            let wanted = matches.filter(|path| path.is_dir() || formats::is_model(path) || is_json(path));
            wanted.flat_map(|path| if path.is_dir() { in_folder(&path) } else { vec![path] }).collect()
        };
        if found.is_empty() && !(paths.len() > 1 && holds_results(path)) {
            return Err(nothing_at(path));
        }
        for file in found {
            inputs.entry(real(&file)).or_insert(file);
        }
    }
    match paths.first() {
        Some(path) if inputs.is_empty() => Err(nothing_at(path)),
        _ => Ok(inputs.into_values().collect()),
    }
}

fn nothing_at(path: &Path) -> Error {
    Error::study(
        format!("there is no model or study at {}", path.display()),
        "give models, study files, folders, or patterns such as 'options/*.ifc'",
    )
}

fn without_results(files: impl Iterator<Item = PathBuf>) -> impl Iterator<Item = PathBuf> {
    let mut by_folder = FxHashMap::default();
    files.filter(move |file| {
        let folder = file.parent().unwrap_or(Path::new(""));
        let is_result = by_folder.entry(folder.to_owned()).or_insert_with(|| result_names(folder));
        !is_result(&file.file_name().unwrap_or_default().to_string_lossy())
    })
}

fn in_folder(folder: &Path) -> Vec<PathBuf> {
    let is_shown =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown).flatten();
    let files: Vec<PathBuf> =
        without_results(entries.map(walkdir::DirEntry::into_path).filter(|path| path.is_file())).collect();
    // By its text, so that a study with a slip in it is a job that fails, and is not passed over.
    let is_study = |file: &Path| {
        is_json(file)
            && !formats::is_model(file)
            && formats::read_text(file).is_ok_and(|text| {
                text.contains("\"model\"") && text.contains("\"files\"") && !text.contains("\"warnings\": [")
            })
    };
    let studies = files.iter().filter(|file| is_study(file)).flat_map(Study::read);
    let named: FxHashSet<PathBuf> = studies.flat_map(|study| study.model.files).map(|file| real(&file)).collect();
    files
        .into_iter()
        .filter(|file| is_study(file) || (formats::is_model(file) && !named.contains(&real(file))))
        .collect()
}
