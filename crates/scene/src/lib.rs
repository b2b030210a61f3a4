//! What a study is about: surfaces, materials and their optics, lights and sensors.
//!
//! Everything is in metres with +Z up, and photometric. [`Frame`] converts from and to a model's own coordinates.

mod colour;
mod frame;
mod glass;
mod light;
mod material;
mod photometry;
mod surface;

pub use colour::Rgb;
pub use frame::{Frame, UpAxis};
pub use glass::Pane;
pub use light::{Aperture, Distribution, Lamp, Light};
pub use material::{Finish, Look, Material, Texture};
pub use photometry::{Goniometer, Photometry};
pub use surface::{Attribute, Polygons, Scene, Surface};

pub type Point = nalgebra::Point3<f64>;
pub type Vector = nalgebra::Vector3<f64>;

/// A point that measures the illuminance arriving on the side its unit normal points to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sensor {
    pub position: Point,
    pub normal: Vector,
}

/// Two unit vectors that make a right-handed frame with `normal`. The first is level, unless `normal` is steep.
pub fn tangents<T: nalgebra::RealField + Copy>(normal: &nalgebra::Vector3<T>) -> [nalgebra::Vector3<T>; 2] {
    let steep = normal.z.abs() > nalgebra::convert(0.8);
    let guide = if steep { nalgebra::Vector3::y() } else { nalgebra::Vector3::z() };
    let first = guide.cross(normal).normalize();
    [first, normal.cross(&first)]
}
