//! Readers for the files that users bring, as their programs really save them.

mod arrays;
mod bsdf;
mod error;
mod import;
mod models;
mod photometry;
mod tables;
mod text;
mod textures;
mod weather;

pub use arrays::from_arrays;
pub use bsdf::read_bsdf;
pub use error::Error;
pub use import::{Import, MOST_TRIANGLES, Provenance, Remark};
pub use models::{companions, is_model, read_models};
pub use photometry::{read_photometry, tilt_file};
pub use tables::{MOST_SENSORS, SensorRow, read_schedule, read_sensors, read_states};
pub use text::read_text;
pub use textures::read_textures;
pub use weather::{read_weather, read_weather_as_it_is};
