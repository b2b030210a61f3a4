//! Shows a solution: the lit display mesh, cameras and pictures, plans and charts, and coloured mesh files.
//!
//! It knows light only through [`scene::Lighting`].

mod camera;
mod chart;
mod elevation;
mod export;
mod glb;
mod lit;
mod picture;
mod placement;
mod plan;
mod png;
mod render;
mod report;
mod scale;
mod shading;
mod sketch;
mod studio;
mod surface;
mod svg;
mod tone;

pub use camera::{Camera, Projection};
pub use chart::heat_map;
pub use elevation::{ElevationWindow, elevation};
pub use export::ColouredMesh;
pub use lit::{LitMesh, MeshError, Station};
pub use picture::{Picture, Quantity};
pub use placement::{focus, interior_view, overview};
pub use plan::{Mark, Plan, PlanGrid, PlanWindow};
pub use report::{PageMesh, Report, index_page};
pub use scale::{Scale, short, two_decimals};
pub use sketch::sketch;
pub use studio::{Highlight, PictureSettings, Shading, Studio};
pub use surface::TextureImages;
pub use svg::Svg;
