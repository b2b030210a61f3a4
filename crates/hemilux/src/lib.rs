//! Daylight and electric light in buildings, by radiosity.
//!
//! A [`Study`] names the model and the sky. A [`Building`] is that model, read and repaired, with its rooms and
//! sensors. Solving it gives a [`Solution`], and running a weather file through it gives a [`Year`].
//!
//! ```
//! use hemilux::{Building, Outputs, Study};
//!
//! let study = Study::of_model("data/office.obj");
//! let solution = Building::load(&study)?.solve()?;
//! for room in solution.summary().rooms {
//!     println!("{}: {:.0} lx on {} sensors", room.name, room.mean_lux, room.sensors);
//!     assert!(room.mean_lux > 100.0);
//! }
//! let folder = std::env::temp_dir().join("hemilux-example");
//! solution.files(Outputs::ALL)?.write(&folder)?;
//! # assert!(folder.join("plan.png").exists() && folder.join("mesh.glb").exists());
//! # std::fs::remove_dir_all(folder).ok();
//! # Ok::<(), hemilux::Error>(())
//! ```

mod annual;
pub mod batch;
mod building;
pub mod cli;
mod daylight;
mod error;
mod files;
mod lighting;
mod plans;
mod progress;
mod solve;
pub mod study;
mod summary;
mod transport;
mod views;

pub use annual::Year;
pub use building::{Building, MaterialFacts, ModelFacts, Sensors, Zone};
pub use daylight::SkyFacts;
pub use error::{Error, Result};
pub use files::{Files, Outputs};
pub use progress::Progress;
pub use solve::Solution;
pub use study::{Quality, Study};
pub use summary::{RoomFigures, Summary};
pub use transport::EnergyBalance;
pub use {display, formats, metrics, scene};
