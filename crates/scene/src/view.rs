use crate::vectors::{Point, Vector};

/// A camera that a file brings.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub name: String,
    pub eye: Point,
    pub forward: Vector,
    pub up: Vector,
    pub lens: Lens,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    /// With the angles across the picture and up it.
    Perspective {
        angles_deg: [f64; 2],
    },
    /// With the width and the height that the picture covers.
    Parallel {
        size: [f64; 2],
    },
    Fisheye,
}
