//! Readers for the files that users bring, as their programs really save them.

mod arrays;
mod bsdf;
mod error;
mod import;
mod models;
mod photometry;
mod sensors;
mod text;
mod textures;
mod weather;

pub use arrays::from_arrays;
pub use bsdf::read_bsdf;
pub use error::Error;
pub use import::{Import, MOST_TRIANGLES, Provenance};
pub use models::{companions, is_model, read_models};
pub use photometry::{read_photometry, tilt_file};
pub use sensors::{MOST_SENSORS, SensorRow, read_sensors};
pub use text::read_text;
pub use textures::read_textures;
pub use weather::{read_schedule, read_states, read_weather};
