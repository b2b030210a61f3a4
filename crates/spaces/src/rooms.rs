//! Finds the rooms of a model, storey by storey.
//!
//! Unless the scene states them, each building is drawn in plan on a raster, at every height where a person could
//! stand. Walls at head height part the raster into regions, and so do doorways, with or without a lintel. A room is a
//! region that has a floor, is walled, and is neither outdoors nor the inside of a block.

use mesh::Model;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scene::{Point, Scene, SpaceKind};

use crate::buildings::{Buildings, is_mass};
use crate::floor_plan::FloorPlan;
use crate::heights::{HEAD_M, HEADROOM_M};
use crate::raster::Raster;
use crate::room::Room;
use crate::{names, outdoors, regions, stated};

/// Rooms whose floors are this near in height are on one storey.
const SAME_STOREY_M: f64 = 1.5;

pub struct Rooms {
    /// From the lowest storey up.
    pub list: Vec<Room>,
    /// A point in a glazed, roofed space that has nothing under it.
    pub floorless: Option<Point>,
}

/// The rooms that the scene states, or else those of some of its buildings.
pub fn rooms(model: &Model, scene: &Scene, buildings: &Buildings, wanted: &[usize]) -> Rooms {
    let (list, floorless) = if scene.spaces.is_empty() {
        let facets = buildings.facets(model, wanted);
        let among = |places: &[usize]| {
            let of_building = |&place: &usize| enclosures(model, facets.of(place), buildings.rasters[wanted[place]]);
            outdoors::indoors(model, scene, each_once(places.par_iter().map(of_building).collect()))
        };
        // The inside of a mass, or a yard in it, is a room only in a model that has no better. A city has thousands.
        let all: Vec<usize> = (0..wanted.len()).collect();
        let likely: Vec<usize> = all.iter().copied().filter(|&place| !is_mass(model, facets.of(place))).collect();
        let found = among(&likely);
        let is_sure = found.0.iter().any(|room| !room.is_in_solid && room.roofless_share <= 0.5);
        if is_sure || likely.len() == all.len() { found } else { among(&all) }
    } else {
        let rooms = stated::with_stated(model, Vec::new(), &scene.spaces);
        (
            rooms
                .into_par_iter()
                .map(|room| if room.kind == SpaceKind::Room { room.settled(model, scene) } else { room })
                .collect(),
            None,
        )
    };
    let mut list = in_storeys(list);
    names::give(&mut list, model, scene);
    Rooms { list, floorless }
}

/// Sorts rooms into storeys, largest first. Rooms that a file puts on one storey stay there, a few steps up or down.
pub fn in_storeys(mut rooms: Vec<Room>) -> Vec<Room> {
    rooms.sort_by(|a, b| a.floor_z.total_cmp(&b.floor_z));
    let mut storey = 0;
    let mut storey_z = rooms.first().map_or(0.0, |room| room.floor_z);
    let mut named = FxHashMap::<String, (usize, f64)>::default();
    for room in &mut rooms {
        let stated = named
            .get(&room.storey_name)
            .copied()
            .filter(|own| !room.storey_name.is_empty() && room.floor_z - own.1 < HEAD_M + 0.5);
        if stated.is_none() && room.floor_z - storey_z > SAME_STOREY_M {
            storey += 1;
            storey_z = room.floor_z;
        }
        room.storey = stated.map_or(storey, |own| own.0);
        named.insert(room.storey_name.clone(), stated.unwrap_or((storey, room.floor_z)));
    }
    rooms.sort_by_key(|room| (room.storey, -(room.area_m2 * 10.0).round() as i64));
    rooms
}

/// A table top, a stage or a raised floor is inside the room that was found below it. And where a site's raster lies over
/// a building's, that has the room first.
fn each_once(by_building: Vec<Vec<Room>>) -> Vec<Vec<Room>> {
    let mut kept: Vec<Vec<Room>> = Vec::new();
    for found in by_building {
        let mut own = Vec::new();
        for room in found {
            let points = room.some_floor_points(16);
            let is_taken = |point: &&Point| {
                let holds = |lower: &Room| lower.floor_under(point).is_some_and(|z| (point.z - z).abs() < HEAD_M);
                own.iter().chain(kept.iter().flatten()).any(holds)
            };
            if 2 * points.iter().filter(is_taken).count() < points.len() {
                own.push(room);
            }
        }
        kept.push(own);
    }
    kept
}

/// The walled floors of one building, from the lowest up.
fn enclosures(model: &Model, facets: &[u32], raster: Raster) -> Vec<Room> {
    let plan = FloorPlan::new(model, facets, raster);
    let at_level = |&level: &f64| {
        let has_headroom = |room: &Room| room.height_m.is_none_or(|height| height >= HEADROOM_M);
        let found = regions::rooms(&plan.at(level)).into_iter().map(|room| room.inspected(model));
        let mut rooms: Vec<Room> = found.filter(has_headroom).collect();
        // Beside roofed rooms, a walled space without a roof is a yard or a light well.
        if rooms.iter().any(|room| room.height_m.is_some() && !room.is_in_solid) {
            rooms.retain(Room::has_ceiling);
        }
        rooms
    };
    plan.levels().par_iter().flat_map_iter(at_level).collect()
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use scene::{Material, Role, Space};

    use super::*;
    use crate::grid::GridRules;

    /// A hall of 8 by 5 m, with something 0.2 m thick across it that reaches the ceiling.
    fn hall(across: Role) -> Scene {
        let mut scene = Scene::default();
        let shell = scene.add_surface(Material::matte("shell", 0.5));
        for mut face in Scene::box_faces([0.0; 3], [8.0, 5.0, 3.0]) {
            face.reverse();
            scene.add_polygon(shell, &face);
        }
        let divider = scene.add_surface(Material::matte("divider", 0.5));
        scene.add_box(divider, [3.0, 0.0, 0.0], [3.2, 5.0, 3.0]);
        scene.surfaces[divider as usize].role = across;
        scene
    }

    fn rooms_of(scene: &Scene) -> (Model, Vec<Room>) {
        let model = mesh::repair(scene);
        let buildings = Buildings::find(&model, scene);
        let rooms = rooms(&model, scene, &buildings, &buildings.holding(None)).list;
        (model, rooms)
    }

    #[test]
    fn a_wall_parts_rooms_and_furniture_does_not() {
        let parted = rooms_of(&hall(Role::Unknown)).1;
        assert_eq!(parted.iter().map(|room| &room.name).collect::<Vec<_>>(), ["Room 1", "Room 2"]);
        assert_relative_eq!([parted[0].area_m2, parted[1].area_m2][..], [24.0, 15.0][..], max_relative = 0.01);
        assert_eq!(rooms_of(&hall(Role::Furniture)).1.len(), 1);
    }

    #[test]
    fn a_block_is_a_mass_and_a_hall_is_none() {
        let mut scene = hall(Role::Furniture);
        let brick = scene.add_surface(Material::matte("brick", 0.3));
        scene.add_box(brick, [20.0, 0.0, 0.0], [30.0, 10.0, 3.0]);
        let (model, rooms) = rooms_of(&scene);
        let facets = Buildings::find(&model, &scene).facets(&model, &[0, 1]);
        assert_eq!(([0, 1].map(|place| is_mass(&model, facets.of(place))), rooms.len()), ([false, true], 1));
    }

    #[test]
    fn context_holds_no_rooms() {
        let mut scene = hall(Role::Context);
        scene.surfaces[0].role = Role::Context;
        assert!(rooms_of(&scene).1.is_empty());
    }

    #[test]
    fn a_stated_space_keeps_its_name_and_its_outline() {
        let mut scene = hall(Role::Wall);
        let corners = [[4.0, 0.0], [8.0, 0.0], [8.0, 5.0], [6.0, 5.0], [6.0, 2.0], [4.0, 2.0]];
        scene.spaces.push(Space {
            name: "Nook".to_owned(),
            outline: corners.map(|[x, y]| Point::new(x, y, 0.0)).into(),
            ..Space::default()
        });
        let (model, rooms) = rooms_of(&scene);
        assert_eq!((rooms.len(), rooms[0].name.as_str()), (1, "Nook"));
        assert_relative_eq!([rooms[0].area_m2, rooms[0].height_m.unwrap()][..], [14.0, 3.0][..], epsilon = 1e-3);
        let grid = rooms[0].grid(&model, &GridRules { height_m: 0.8, margin_m: 0.0, spacing_m: 1.0 }).sensors;
        assert!(grid.len() == 14 && grid.iter().all(|sensor| sensor.position.x > 6.0 || sensor.position.y < 2.0));
    }
}
