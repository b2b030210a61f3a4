//! Which windows' blinds move together.

use mesh::Model;
use nalgebra::Vector2;

use crate::room::Room;
use crate::window::{Blind, Window};

/// Group 0 has no blind. By default, groups 1 to 4 face north, east, south and west, and 5 is in the roof.
pub const SHADING_GROUPS: usize = 8;

impl Window {
    /// The nearest point of the compass to the side of its room that it is on.
    fn side(&self, room: Option<&Room>, north_deg: f64) -> u8 {
        let Some(own_deg) = self.bearing_deg else { return 5 };
        let square_on = |room: &Room| {
            let flat = room.raster.turn.inverse() * self.outward.xy();
            let way = room.raster.turn * Vector2::ith(flat.iamax(), flat[flat.iamax()].signum());
            way.x.atan2(way.y).to_degrees()
        };
        1 + (((room.map_or(own_deg, square_on) + north_deg) / 90.0 + 0.501).floor() as i64).rem_euclid(4) as u8
    }
}

/// The group of each window, or else one that there is no group left for. Windows must be in the order of their rooms.
pub fn shading_groups<'a>(windows: &'a [Window], rooms: &[Room], north_deg: f64) -> Result<Vec<u8>, &'a Window> {
    let mut groups = Vec::new();
    for own in windows.chunk_by(|a, b| a.room == b.room) {
        let side = |window: &Window| window.side(window.room.map(|room| &rooms[room]), north_deg);
        let sides: Vec<u8> = own.iter().filter(|window| window.blind == Blind::BySide).map(side).collect();
        let mut labelled: Vec<(&str, u8)> = Vec::new();
        for window in own {
            groups.push(match &window.blind {
                Blind::None => 0,
                Blind::BySide => side(window),
                Blind::Group(label) => {
                    let is_free = |group: &u8| !sides.contains(group) && labelled.iter().all(|other| other.1 != *group);
                    let known = labelled.iter().find(|other| other.0 == label).map(|other| other.1);
                    let mut choices = std::iter::once(side(window)).chain(1..SHADING_GROUPS as u8);
                    let group = known.or_else(|| choices.find(is_free)).ok_or(window)?;
                    labelled.push((label, group));
                    group
                }
            });
        }
    }
    Ok(groups)
}

/// The group of each facet, or else a window that shares its glass with one of another group.
pub fn groups_of_facets<'a>(model: &Model, windows: &'a [Window], groups: &[u8]) -> Result<Vec<u8>, &'a Window> {
    let mut of_facet: Vec<Option<(u8, &Window)>> = vec![None; model.facets.len()];
    for (window, &group) in windows.iter().zip(groups) {
        for &facet in &window.facets {
            let (first, other) = *of_facet[facet as usize].get_or_insert((group, window));
            // Rooms that are turned against each other may take one sheet for different sides, which does no harm.
            if first != group && (window.blind != Blind::BySide || other.blind != Blind::BySide) {
                return Err(window);
            }
        }
    }
    Ok(of_facet.into_iter().map(|own| own.map_or(0, |own| own.0)).collect())
}
