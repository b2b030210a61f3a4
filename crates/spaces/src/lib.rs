//! Rooms, windows and sensor grids: as the scene states them, or else inferred from its surfaces.

mod buildings;
mod doorways;
mod floor_plan;
mod framing;
mod grid;
mod heights;
mod names;
mod raster;
mod regions;
mod room;
mod rooms;
mod section;
mod sensors;
mod windows;

pub use buildings::Buildings;
pub use framing::{Proportions, middle};
pub use grid::{GridRules, surface_grid};
pub use raster::Raster;
pub use room::Room;
pub use rooms::rooms;
pub use section::{Segment, section};
pub use sensors::{Placer, Sensors, Zone};
pub use windows::{SHADING_GROUPS, Window, shading_groups, windows};
