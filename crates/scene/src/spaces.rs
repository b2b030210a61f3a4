//! What a file may say about a building beyond its surfaces. Whatever it does not say is inferred.

use crate::vectors::{Point, Vector};

/// A point that measures the illuminance arriving on the side its unit normal points to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sensor {
    pub position: Point,
    pub normal: Vector,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SensorGrid {
    pub name: String,
    pub sensors: Vec<Sensor>,
    /// For each sensor, the area that it stands for, in any unit. Without any, all count alike.
    pub areas: Vec<f64>,
}

/// A room or, with others of its name, a part of one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Space {
    pub name: String,
    /// The corners of its level floor, in order.
    pub outline: Vec<Point>,
    pub holes: Vec<Vec<Point>>,
    /// Measured if not given.
    pub height_m: Option<f64>,
    /// The name of its storey, or nothing.
    pub storey: String,
    /// What else its file calls it, which may tell its use.
    pub categories: Vec<String>,
    pub kind: SpaceKind,
    /// Triangles that can stand in for its floor and its ceiling, if the model lacks them.
    pub bottom: Vec<[Point; 3]>,
    pub top: Vec<[Point; 3]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SpaceKind {
    #[default]
    Room,
    /// Nobody can stand in it: a plenum, a low loft, or the air above a room of two storeys.
    Void,
    /// A terrace or a yard. Glass that faces it is a window.
    Outdoors,
}

/// An opening between a room and the open air. The glass that lies within it is its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Opening {
    pub name: String,
    /// Its corners in order. It is flat and convex.
    pub outline: Vec<Point>,
}
