use std::path::Path;

/// Why a study could not be run: the cause and, where one is known, the way out.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file that cannot be read or written, or that holds something wrong.
    #[error(transparent)]
    File(#[from] formats::Error),
    /// A study that is incomplete, ambiguous or impossible.
    #[error("{cause}\n  hint: {hint}")]
    Study { cause: String, hint: String },
    #[error("{0}\n  hint: lower the highest reflectances")]
    Diverged(#[from] transport::Diverged),
    #[error("{0}\n  hint: use --device cpu")]
    Gpu(#[from] formfactor::GpuError),
    /// An error that has been put into words already, as those of a batch's jobs are.
    #[error("{0}")]
    Job(String),
    #[error("cancelled")]
    Cancelled,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl From<transport::Error> for Error {
    fn from(error: transport::Error) -> Self {
        match error {
            transport::Error::Diverged(cause) => cause.into(),
            transport::Error::Gpu(cause) => cause.into(),
            transport::Error::Cancelled => Self::Cancelled,
        }
    }
}

impl Error {
    pub(crate) fn unwritable(folder: &Path, error: std::io::Error) -> Self {
        formats::Error::in_file(folder, format!("cannot be written to: {}", error.kind())).into()
    }

    pub(crate) fn study(cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Study { cause: cause.into(), hint: hint.into() }
    }
}
