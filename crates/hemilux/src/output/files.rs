//! The files of a run. All are made before any is written, so a run that fails or is stopped changes nothing.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::folder::{Content, SUMMARY, Written};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::study::Study;
use crate::summary::Summary;

pub struct Files {
    contents: Vec<(String, Content)>,
    /// The study that repeats the run, and the name of its file.
    study: Option<(&'static str, Study)>,
    inputs: Vec<PathBuf>,
    pub summary: Option<Summary>,
}

impl Files {
    pub(crate) fn new(inputs: Vec<PathBuf>) -> Self {
        Self { contents: Vec::new(), study: None, inputs, summary: None }
    }

    pub(crate) fn add(&mut self, name: impl Into<String>, bytes: impl Into<Vec<u8>>) {
        self.contents.push((name.into(), Content::Bytes(bytes.into())));
    }

    pub(crate) fn add_streamed(
        &mut self,
        name: &str,
        write: impl Fn(&mut dyn Write) -> std::io::Result<()> + Send + Sync + 'static,
    ) {
        self.contents.push((name.to_owned(), Content::Streamed(Box::new(write))));
    }

    pub(crate) fn add_study(&mut self, name: &'static str, study: &Study) {
        self.study = Some((name, study.clone()));
    }

    /// Adds the summary, which comes last and so marks a finished run.
    pub(crate) fn finish(&mut self, progress: &Progress, study: &Study, mut summary: Summary) {
        self.add_study("study.json", study);
        summary.files = self.names().into_iter().chain([SUMMARY]).map(str::to_owned).collect();
        summary.seconds = progress
            .seconds()
            .into_iter()
            .map(|(stage, seconds)| (stage.to_owned(), (seconds * 1e4).round() / 1e4))
            .collect();
        self.add(SUMMARY, serde_json::to_string_pretty(&summary).expect("a summary has only text keys") + "\n");
        self.summary = Some(summary);
    }

    pub fn names(&self) -> Vec<&str> {
        self.study.iter().map(|study| study.0).chain(self.contents.iter().map(|file| file.0.as_str())).collect()
    }

    /// The bytes of one of the files that are held in memory.
    pub fn get(&self, name: &str) -> Option<&[u8]> {
        self.contents.iter().find_map(|(own, content)| {
            if let (Content::Bytes(bytes), true) = (content, own == name) { Some(&bytes[..]) } else { None }
        })
    }

    /// Protects one more file from being written over.
    pub fn with_input(mut self, input: &Path) -> Self {
        self.inputs.push(input.to_owned());
        self
    }

    /// Fails now if writing to a folder would fail later.
    pub fn check_writable(folder: &Path) -> Result<()> {
        let existing = folder.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
        tempfile::tempfile_in(existing).map(drop).map_err(|error| Error::unwritable(folder, error))
    }

    /// Writes all files into a folder, or none.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<()> {
        self.write_noting(folder).map(drop)
    }

    /// The same, and tells what else the folder held.
    pub fn write_noting(&self, folder: impl AsRef<Path>) -> Result<Written> {
        let folder = folder.as_ref();
        std::fs::create_dir_all(folder).map_err(|error| Error::unwritable(folder, error))?;
        let is_input = |name: &str| {
            self.inputs.iter().any(|input| same_file::is_same_file(input, folder.join(name)).unwrap_or(false))
        };
        let study = self.study.as_ref().map(|(name, study)| ((*name).to_owned(), study.to_json(folder)));
        // A run that repeats its own study file leaves it as it is.
        let study = study.filter(|(name, text)| {
            !is_input(name) || Study::read(folder.join(name)).is_ok_and(|own| own.to_json(folder) != *text)
        });
        let study = study.map(|(name, text)| (name, Content::Bytes(text.into())));
        let contents: Vec<&(String, Content)> = study.iter().chain(&self.contents).collect();
        if let Some((name, _)) = contents.iter().find(|(name, _)| is_input(name) || folder.join(name).is_dir()) {
            return Err(Error::study(
                format!("{} is an input or a folder, and would be written over", folder.join(name).display()),
                "choose another folder with --out",
            ));
        }

        let own = self.names();
        super::folder::replace(folder, &contents, &own).map_err(|error| Error::unwritable(folder, error))
    }
}
