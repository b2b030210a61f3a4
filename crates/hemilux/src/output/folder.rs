//! Puts files into a folder that other runs, and the user, may have files in too.
//!
//! The folder's ledger holds a fingerprint of each file that Hemilux wrote there. It is also the lock that makes runs
//! take turns.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::Path;

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde_json::Value;

use super::text::some_of;
use crate::key::Key;

/// It is written last, and so marks a finished run.
pub const SUMMARY: &str = "summary.json";
const LEDGER: &str = ".results.hemilux";
const TEMPORARY: &str = ".hemilux-";
/// Goes into the name of a file that is set aside.
const KEPT: &str = "kept";

type Ledger = BTreeMap<String, String>;
type Stream = dyn Fn(&mut dyn Write) -> io::Result<()> + Send + Sync;

pub enum Content {
    Bytes(Vec<u8>),
    /// Too large to hold.
    Streamed(Box<Stream>),
}

/// What came of writing to a folder.
#[derive(Clone, Debug, Default)]
pub struct Written {
    /// Files of earlier runs that this one did not replace.
    pub left_over: Vec<String>,
    /// Files that were in the way and are not as Hemilux wrote them, each with its new name.
    pub set_aside: Vec<(String, String)>,
    pub(crate) fingerprints: BTreeMap<String, String>,
}

impl Written {
    /// What the user should be told.
    pub fn notes(&self) -> Vec<String> {
        let kept = self
            .set_aside
            .iter()
            .map(|(name, new)| format!("{name} was not as Hemilux wrote it, and is kept as {new}"));
        // Of many like files, such as plans, a few must not crowd out the rest.
        let mut kinds = IndexMap::<_, Vec<&String>>::new();
        self.left_over.iter().for_each(|name| kinds.entry(Path::new(name).extension()).or_default().push(name));
        let left: Vec<String> = kinds.into_values().map(some_of).collect();
        kept.chain(
            (!left.is_empty()).then(|| format!("from an earlier run, the folder also holds {}", left.join(", "))),
        )
        .collect()
    }
}

/// A hash of what a file says. `name` is what it is, or will be, called.
pub fn fingerprint(file: &Path, name: &str) -> Option<String> {
    let figures = || {
        let mut summary: serde_json::Map<String, Value> = serde_json::from_slice(&std::fs::read(file).ok()?).ok()?;
        // So that the same run gives the same ledger.
        summary.retain(|key, _| key != "seconds" && key != "threads");
        Some(Key::of(summary))
    };
    (name == SUMMARY).then(figures).flatten().or_else(|| Key::of_file(file)).map(Key::hex)
}

/// The files that a folder's summary lists. They are all that is known where the ledger was not copied along.
fn listed_in_summary(folder: &Path) -> Vec<String> {
    #[derive(Deserialize)]
    struct Listing {
        #[serde(rename = "format")]
        _format: u32,
        files: Vec<String>,
    }
    let listing =
        std::fs::read(folder.join(SUMMARY)).ok().and_then(|bytes| serde_json::from_slice::<Listing>(&bytes).ok());
    listing.map_or(Vec::new(), |listing| listing.files)
}

/// Whether any run has written to a folder.
pub fn holds_results(folder: &Path) -> bool {
    folder.join(LEDGER).exists() || !listed_in_summary(folder).is_empty()
}

/// Tells, by its name, whether a file in a folder is a result or was set aside from among them.
pub fn result_names(folder: &Path) -> impl Fn(&str) -> bool + use<> {
    let ledger: Ledger = std::fs::read(folder.join(LEDGER))
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default();
    let names: FxHashSet<String> = ledger.into_keys().chain(listed_in_summary(folder)).collect();
    move |name| names.contains(name) || (!names.is_empty() && name.contains(&format!(".{KEPT}")))
}

/// Writes each file beside its place, and then moves them all in. `own` names all files that belong to this run.
pub fn replace(folder: &Path, contents: &[&(String, Content)], own: &[&str]) -> io::Result<Written> {
    let mut lock = File::options().read(true).write(true).create(true).truncate(false).open(folder.join(LEDGER))?;
    // Some network drives have no locks.
    lock.lock().or_else(|error| if error.kind() == io::ErrorKind::Unsupported { Ok(()) } else { Err(error) })?;
    let mut text = Vec::new();
    lock.read_to_end(&mut text)?;
    let mut ledger: Ledger = serde_json::from_slice(&text).unwrap_or_default();
    let mut present = FxHashSet::default();
    for entry in folder.read_dir()? {
        match entry?.file_name().to_string_lossy() {
            // Whoever makes one holds the lock, so this is from a run that was killed.
            name if name.starts_with(TEMPORARY) => _ = std::fs::remove_file(folder.join(&*name)),
            name => _ = present.insert(name.into_owned()),
        }
    }
    if !ledger.contains_key(SUMMARY) {
        // A study is there to be edited, so only a fingerprint can tell that it is ours.
        let listed =
            listed_in_summary(folder).into_iter().filter(|name| name != "study.json" && present.contains(name));
        ledger.extend(listed.filter_map(|name| Some((name.clone(), fingerprint(&folder.join(&name), &name)?))));
    }
    ledger.retain(|name, _| present.contains(name));

    let stage = |(name, content): &&(String, Content)| {
        let mut file = tempfile::Builder::new().prefix(TEMPORARY).make_in(folder, |path| File::create_new(path))?;
        match content {
            Content::Bytes(bytes) => file.write_all(bytes)?,
            Content::Streamed(write) => {
                let mut buffered = BufWriter::new(&mut file);
                write(&mut buffered).and_then(|()| buffered.flush())?;
            }
        }
        let new = fingerprint(file.path(), name).ok_or(io::ErrorKind::PermissionDenied)?;
        let place = folder.join(name);
        let holds_something = place.metadata().is_ok_and(|old| old.len() > 0);
        let is_users =
            holds_something && fingerprint(&place, name).is_none_or(|old| old != new && ledger.get(name) != Some(&old));
        Ok((file.into_temp_path(), new, is_users))
    };
    let staged: Vec<_> = contents.par_iter().map(stage).collect::<io::Result<_>>()?;

    let left_over = ledger.keys().filter(|name| !own.contains(&name.as_str())).cloned().collect();
    let mut written = Written { left_over, ..Written::default() };
    for ((name, _), (_, new, is_users)) in contents.iter().zip(&staged) {
        if *is_users {
            let kept = free_name(folder, name);
            std::fs::rename(folder.join(name), folder.join(&kept))?;
            written.set_aside.push((name.clone(), kept));
        } else if name == SUMMARY && present.contains(name) {
            // If this run is killed half way, the folder must not pass for a finished one.
            std::fs::remove_file(folder.join(name))?;
        }
        written.fingerprints.insert(name.clone(), new.clone());
    }
    ledger.extend(written.fingerprints.clone());
    let text = serde_json::to_vec_pretty(&ledger)?;
    lock.rewind().and_then(|()| lock.write_all(&text)).and_then(|()| lock.set_len(text.len() as u64))?;
    for ((name, _), (file, ..)) in contents.iter().zip(staged) {
        file.persist(folder.join(name))?;
    }
    Ok(written)
}

/// study.kept.json, or study.kept-2.json and so on.
fn free_name(folder: &Path, name: &str) -> String {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let marks = (1..).map(|copy| if copy == 1 { KEPT.to_owned() } else { format!("{KEPT}-{copy}") });
    let mut names = marks.map(|mark| format!("{stem}.{mark}.{extension}"));
    names.find(|name| folder.join(name).symlink_metadata().is_err()).unwrap_or_default()
}
