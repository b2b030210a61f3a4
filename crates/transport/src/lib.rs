//! Light transport to a stated error: refinement, the sampling budget and the error estimate. docs/method.md has the
//! equations.
//!
//! Pilot passes draw hemicubes from probes, which stand in for groups of sensors, and from every patch that has been
//! seen. Each solves for light and for importance, halves the patches that carry most of the light that reaches the
//! sensors, and allocates the next pass's tiles. The last pass is drawn at full density, and gives a [`Response`].

mod allocation;
mod clusters;
mod coarse;
mod context;
mod direct;
mod estimate;
mod groups;
mod luminous;
mod matrix;
mod panes;
mod pass;
mod patch_light;
mod pilot;
mod refinement;
mod relight;
mod response;
mod sensor_rows;
mod sources;
mod sun_spots;
mod survey;
mod target;
mod transport;
mod tuning;

pub use context::{Context, Error, Result, Unwatched, Watcher};
pub use estimate::Estimate;
pub use groups::SensorSet;
pub use luminous::LuminousResponse;
pub use matrix::FormFactorMatrix;
pub use patch_light::EnergyBalance;
pub use refinement::{Refinement, Step, converge};
pub use response::{Illuminance, Response};
pub use sensor_rows::SENSORS_PER_BATCH;
pub use solver::Diverged;
pub use sources::Sources;
pub use survey::Survey;
pub use target::{ErrorTarget, Quality};
pub use transport::Transport;
pub use tuning::Tuning;
