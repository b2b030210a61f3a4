//! What a study is about: surfaces and their materials, lights, spaces, windows and sensor grids.
//!
//! Everything is in metres with +Z up, and photometric. [`Frame`] converts from and to a model's own coordinates.

pub mod bsdf;
#[cfg(test)]
mod bsdf_tests;
mod colour;
mod element;
mod frame;
mod light;
mod lighting;
mod material;
mod names;
mod photometry;
mod polygons;
mod scene;
mod spaces;
mod vectors;
mod view;

pub use bsdf::{Bsdf, Diffuse, Rough, Specular};
pub use colour::Rgb;
pub use element::{Element, States};
pub use frame::{Frame, UpAxis};
pub use light::{Distribution, Lamp, Light};
pub use lighting::{Lighting, Receiver, RoughView};
pub use material::{Appearance, Material, Standing, Texture};
pub use names::{UniqueNames, is_among, says_glass, says_placeholder, says_window, words};
pub use photometry::{Aperture, Goniometer, Photometry};
pub use polygons::{Attribute, Polygons};
pub use scene::{Role, Scene, Surface};
pub use spaces::{Opening, Sensor, SensorGrid, Space, SpaceKind};
pub use vectors::{Point, Vector, tangents};
pub use view::{Lens, View};
