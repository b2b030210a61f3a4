use std::path::{Path, PathBuf};

/// What is wrong with a file, and where.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {cause}", .path.display(), .line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct Error {
    pub path: PathBuf,
    pub line: Option<usize>,
    pub cause: String,
}

impl Error {
    pub fn in_file(path: &Path, cause: impl ToString) -> Self {
        Self { path: path.to_owned(), line: None, cause: cause.to_string() }
    }

    /// `key` is put before the cause.
    pub fn of_json(path: &Path, key: &str, error: &serde_json::Error) -> Self {
        let cause = error.to_string();
        let cause = cause.rsplit_once(" at line ").map_or(&cause[..], |parts| parts.0);
        Self::at_line(path, error.line(), format!("{key}{cause}"))
    }

    pub(crate) fn at_line(path: &Path, line: usize, cause: impl ToString) -> Self {
        Self { line: Some(line), ..Self::in_file(path, cause) }
    }
}
