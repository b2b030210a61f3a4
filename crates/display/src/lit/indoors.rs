//! Tells the surfaces of rooms from the rest.

use nalgebra::{Point3, Vector3};
use scene::SpaceKind;
use spaces::{Locator, Room};

/// A room's outline stops less than this short of its walls, and of the middle of a window's reveal.
const AHEAD_M: f32 = 0.3;

pub struct Indoors<'a> {
    rooms: &'a [Room],
    locator: Locator<'a>,
}

impl<'a> Indoors<'a> {
    pub fn new(rooms: &'a [Room]) -> Self {
        Self { rooms, locator: Locator::new(rooms) }
    }

    pub fn is_empty(&self) -> bool {
        self.rooms.iter().all(|room| room.kind != SpaceKind::Room)
    }

    fn holds(&self, point: Point3<f32>) -> bool {
        let is_within =
            |(room, rise_m): (usize, f64)| (0.0..self.rooms[room].height_m.unwrap_or(2.7)).contains(&rise_m);
        self.locator.below(&point.cast()).is_some_and(is_within)
    }

    /// Whether a point on a surface looks into a room.
    pub fn is_faced(&self, point: &Point3<f32>, normal: &Vector3<f32>) -> bool {
        self.holds(point + normal * AHEAD_M)
    }

    /// Or lies beside one, as a reveal does. It looks no farther than `free_m`, where something is in its way.
    pub fn is_beside(&self, point: &Point3<f32>, normal: &Vector3<f32>, free_m: f32) -> bool {
        let ([u, v], ahead) = (scene::tangents(normal), point + normal * AHEAD_M.min(free_m / 2.0));
        [Vector3::zeros(), u, v, -u, -v].iter().any(|aside| self.holds(ahead + aside * AHEAD_M))
    }
}
