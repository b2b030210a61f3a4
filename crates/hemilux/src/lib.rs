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

pub mod batch;
mod building;
pub mod cli;
mod error;
mod key;
mod neighbours;
mod output;
mod progress;
mod resolve;
mod results;
mod solution;
mod stages;
pub mod study;
mod summary;
mod year;

pub use building::Building;
pub use error::{Error, Result};
pub use formats::Error as FileError;
pub use metrics::neighbours::{Change, Test};
pub use metrics::{AnnualFigures, Figure, Spread, Verdict};
pub use neighbours::Neighbours;
pub use output::{Files, Outputs, Written};
pub use progress::Progress;
pub use solution::Solution;
pub use spaces::{Sensors, Zone};
pub use study::{Quality, Study};
pub use summary::{
    Check, EnergyBalance, MaterialFacts, MeshFigures, ModelFacts, NeighbourFigures, NeighbourRow, ProjectFigures,
    RoomFacts, RoomFigures, SkyFacts, Summary, WindowFacts,
};
pub use year::Year;

/// What [`Building::from_scene`] takes.
pub mod scene {
    pub use ::scene::{
        Aperture, Bsdf, Diffuse, Distribution, Element, Lamp, Lens, Light, Material, Opening, Point, Rgb, Role, Scene,
        Sensor, SensorGrid, Space, SpaceKind, Specular, States, Surface, Vector, View,
    };
}
