//! Finds the room at a point.

use mesh::Model;
use scene::{Point, SpaceKind, Vector};
use visibility::{Bounds, Bvh};

use crate::heights::{HEAD_M, SAME_LEVEL_M};
use crate::room::Room;
use crate::sight::distance_m;

/// Ridges and the shafts of roof lights rise this far above a room's usual ceiling.
const LOFT_M: f64 = 8.0;

pub struct Locator<'a> {
    pub(crate) rooms: &'a [Room],
    boxes: Vec<Bounds>,
    bvh: Bvh,
}

impl<'a> Locator<'a> {
    /// Voids and outdoor spaces are never found.
    pub fn new(rooms: &'a [Room]) -> Self {
        let bounds = |room: &Room| {
            let rises_m = [-HEAD_M, room.height_m.unwrap_or(0.0) + LOFT_M];
            Bounds::around(room.corners().into_iter().flat_map(|corner| rises_m.map(|m| corner + Vector::z() * m)))
        };
        let boxes: Vec<Bounds> = rooms.iter().map(|room| bounds(room).padded(0.1)).collect();
        Self { rooms, bvh: Bvh::new(&boxes), boxes }
    }

    fn near(&self, bounds: &Bounds, mut visit: impl FnMut(usize)) {
        if !self.rooms.is_empty() {
            self.bvh.near(bounds, |room| {
                if self.boxes[room].overlaps(bounds) && self.rooms[room].kind == SpaceKind::Room {
                    visit(room);
                }
            });
        }
    }

    pub(crate) fn has_any_near(&self, bounds: &Bounds) -> bool {
        let mut found = false;
        self.near(bounds, |_| found = true);
        found
    }

    /// The room with the highest floor below a point, and the point's height above that.
    pub fn below(&self, point: &Point) -> Option<(usize, f64)> {
        let mut best: Option<(usize, f64)> = None;
        self.near(&Bounds::around([*point]), |room| {
            let rise_m =
                self.rooms[room].floor_under(point).map(|z| point.z - z).filter(|rise_m| *rise_m > -SAME_LEVEL_M);
            if let Some(rise_m) = rise_m.filter(|rise_m| best.is_none_or(|best| (*rise_m, room) < (best.1, best.0))) {
                best = Some((room, rise_m));
            }
        });
        best
    }

    /// The room whose air a point is in: not in a slab, a loft or the open above it.
    pub(crate) fn holding(&self, model: &Model, point: &Point) -> Option<usize> {
        let (room, rise_m) = self.below(point)?;
        (rise_m <= HEAD_M || distance_m(model, *point, -Vector::z(), rise_m - HEAD_M).is_none()).then_some(room)
    }
}
