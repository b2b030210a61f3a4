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

    pub(crate) fn at_line(path: &Path, line: usize, cause: impl ToString) -> Self {
        Self { line: Some(line), ..Self::in_file(path, cause) }
    }
}
