//! Readers for the files that users bring, as their programs really save them.

mod mtl;
mod obj;
mod photometry;
mod sensors;
mod text;
mod weather;

use std::path::{Path, PathBuf};

pub use mtl::MtlMaterial;
pub use obj::{Import, MOST_TRIANGLES, Part, companions, read_obj};
pub use photometry::{read_photometry, tilt_file};
pub use sensors::{MOST_SENSORS, SensorRow, read_sensors};
pub use text::read_text;
pub use weather::{Hour, Weather, read_schedule, read_weather};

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

    fn at_line(path: &Path, line: usize, cause: impl ToString) -> Self {
        Self { line: Some(line), ..Self::in_file(path, cause) }
    }
}
