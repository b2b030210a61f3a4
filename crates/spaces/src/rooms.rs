//! Finds the rooms of a model, storey by storey.
//!
//! Unless the scene states them, each building is drawn in plan on a raster, at every height where a person could stand. Walls
//! at head height part the raster into regions, and so do doorways, with or without a lintel.
//! A room is a region that has a floor and is walled.

use mesh::Model;
use nalgebra::{Point2, Rotation2};
use rayon::prelude::*;
use scene::{Point, Scene, Space, Vector};
use visibility::Ray;

use crate::buildings::Buildings;
use crate::floor_plan::FloorPlan;
use crate::heights::HEAD_M;
use crate::raster::Raster;
use crate::room::Room;
use crate::{names, regions};

/// Rooms whose floors are this near in height are on one storey.
const SAME_STOREY_M: f64 = 1.5;

/// The rooms that the scene states, or else those of some of its buildings, from the lowest storey up.
pub fn rooms(model: &Model, scene: &Scene, buildings: &Buildings, wanted: &[usize]) -> Vec<Room> {
    let mut rooms = if scene.spaces.is_empty() {
        infer(model, buildings, wanted)
    } else {
        scene.spaces.par_iter().filter_map(|space| Some(Room::of(space)?.inspected(model))).collect()
    };
    rooms.sort_by(|a, b| a.floor_z.total_cmp(&b.floor_z));
    let mut storey = 0;
    let mut storey_z = rooms.first().map_or(0.0, |room| room.floor_z);
    for room in &mut rooms {
        if room.floor_z - storey_z > SAME_STOREY_M {
            storey += 1;
            storey_z = room.floor_z;
        }
        room.storey = storey;
    }
    rooms.sort_by_key(|room| (room.storey, -(room.area_m2 * 10.0).round() as i64));
    names::give(&mut rooms, model, scene);
    rooms
}

fn infer(model: &Model, buildings: &Buildings, wanted: &[usize]) -> Vec<Room> {
    let mut rooms: Vec<Room> = Vec::new();
    for raster in wanted.iter().map(|&building| buildings.rasters[building]) {
        let plan = FloorPlan::new(model, &buildings.structure, raster);
        let at_level = |&level: &f64| {
            let mut rooms: Vec<Room> = regions::rooms(&plan.at(level))
                .into_iter()
                .map(|room| room.inspected(model))
                .filter(has_headroom)
                .collect();
            // Beside roofed rooms, a walled space without a roof is a yard or a light well.
            if rooms.iter().any(|room| room.height_m.is_some() && !room.is_in_solid) {
                rooms.retain(|room| room.roofless_share < 0.9);
            }
            rooms
        };
        for room in plan.levels().par_iter().flat_map_iter(at_level).collect::<Vec<_>>() {
            // A table top, a stage or a raised floor is inside the room that was found below it.
            let points = room.some_floor_points(16);
            let is_taken = |point: &&Point| {
                rooms.iter().any(|lower| lower.floor_under(point).is_some_and(|z| (point.z - z).abs() < HEAD_M))
            };
            if 2 * points.iter().filter(is_taken).count() < points.len() {
                rooms.push(room);
            }
        }
    }
    if rooms.iter().any(|room| !room.is_in_solid) {
        rooms.retain(|room| !room.is_in_solid);
    }

    // In a model without glass, open sides are windows. And alone, such a space is what the model is about.
    if model.materials.iter().any(scene::Material::transmits) && rooms.iter().any(|room| !room.is_balcony(model)) {
        rooms.retain(|room| !room.is_balcony(model));
    }

    rooms
}

fn has_headroom(room: &Room) -> bool {
    room.height_m.is_none_or(|height| height >= 1.9)
}

impl Room {
    /// A stated space, on a raster along its longest side. `None` if its outline has no area.
    fn of(space: &Space) -> Option<Self> {
        let corners = &space.outline;
        let sides: Vec<[Point; 2]> =
            (0..corners.len()).map(|k| [corners[k], corners[(k + 1) % corners.len()]]).collect();
        let longest = sides.iter().map(|[from, to]| (to - from).xy()).max_by(|a, b| a.norm().total_cmp(&b.norm()))?;
        let turn = Rotation2::new(longest.y.atan2(longest.x).rem_euclid(std::f64::consts::FRAC_PI_2));
        let flat = |point: &Point| turn.inverse_transform_point(&point.xy());
        let extent =
            [corners.iter().map(flat).reduce(|a, b| a.inf(&b))?, corners.iter().map(flat).reduce(|a, b| a.sup(&b))?];
        let raster = Raster::around(turn, extent[0], extent[1]);
        let flat_sides: Vec<_> = sides.iter().map(|ends| ends.each_ref().map(flat)).collect();
        let is_inside = |at: Point2<f64>| {
            let passing = flat_sides.iter().filter(|[a, b]| (a.y <= at.y) != (b.y <= at.y));
            passing.filter(|[a, b]| a.x + (b.x - a.x) * (at.y - a.y) / (b.y - a.y) > at.x).count() % 2 == 1
        };
        let floor_z = corners[0].z;
        let floor: Vec<f32> = (0..raster.len())
            .map(|cell| if is_inside(raster.centre(cell)) { floor_z as f32 } else { f32::NAN })
            .collect();
        floor.iter().any(|z| !z.is_nan()).then(|| Self {
            name: space.name.clone(),
            storey: 0,
            floor_z,
            height_m: None,
            area_m2: flat_sides.iter().map(|[a, b]| a.coords.perp(&b.coords)).sum::<f64>().abs() / 2.0,
            roofless_share: 0.0,
            floor_facets: Vec::new(),
            raster,
            floor,
            extent,
            walls: sides.into(),
            is_in_solid: false,
        })
    }

    /// Whether it is roofed, but shallow and open to the weather: a balcony, a porch or the space under one.
    fn is_balcony(&self, model: &Model) -> bool {
        const DEEPEST_M: f64 = 2.5;
        /// Of the upward directions, from above its parapet. An unglazed window shows less of the sky.
        const LEAST_SKY: f64 = 0.12;
        const RAYS: usize = 512;
        let Some(height_m) = self.height_m.filter(|_| self.size_m().min() <= DEEPEST_M) else { return false };
        let upward = |(point, k): (&Point, usize)| {
            let z = (k as f64 + 0.5) / RAYS as f64;
            let (sine, cosine) = (2.399_963 * k as f64).sin_cos();
            let level = (1.0 - z * z).sqrt();
            Ray::new(point + Vector::z() * 0.6 * height_m, Vector::new(level * cosine, level * sine, z), f64::MAX)
        };
        let rays: Vec<Ray> = self.some_floor_points(16).iter().cycle().zip(0..RAYS).map(upward).collect();
        model.tracer.cast(&rays).iter().filter(|hit| hit.is_none()).count() as f64 > LEAST_SKY * RAYS as f64
    }

    /// Looks up, down and around from some points.
    fn inspected(mut self, model: &Model) -> Self {
        let points = self.some_floor_points(32);
        let from = |height_m: f64, toward: Vector| {
            points.iter().map(|point| Ray::new(point + Vector::z() * height_m, toward, f64::MAX)).collect::<Vec<_>>()
        };
        let above = model.tracer.cast(&from(HEAD_M, Vector::z()));
        let mut heights: Vec<f64> =
            above.iter().map(|hit| hit.map_or(f64::INFINITY, |hit| HEAD_M + f64::from(hit.distance))).collect();
        heights.sort_by(f64::total_cmp);
        self.height_m = Some(heights[heights.len() / 2]).filter(|height| height.is_finite());
        self.floor_facets = model.tracer.cast(&from(0.1, -Vector::z())).iter().flatten().map(|hit| hit.facet).collect();
        let buried = points.iter().take(7).filter(|point| model.is_buried(&(*point + Vector::z() * HEAD_M))).count();
        self.is_in_solid = 2 * buried > points.len().min(7);
        self
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use scene::{Material, Role};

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
        let rooms = rooms(&model, scene, &buildings, &buildings.holding(None));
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
    fn context_holds_no_rooms() {
        let mut scene = hall(Role::Context);
        scene.surfaces[0].role = Role::Context;
        assert!(rooms_of(&scene).1.is_empty());
    }

    #[test]
    fn a_stated_space_keeps_its_name_and_its_outline() {
        let mut scene = hall(Role::Wall);
        let corners = [[4.0, 0.0], [8.0, 0.0], [8.0, 5.0], [6.0, 5.0], [6.0, 2.0], [4.0, 2.0]];
        scene
            .spaces
            .push(Space { name: "Nook".to_owned(), outline: corners.map(|[x, y]| Point::new(x, y, 0.0)).into() });
        let (model, rooms) = rooms_of(&scene);
        assert_eq!((rooms.len(), rooms[0].name.as_str()), (1, "Nook"));
        assert_relative_eq!([rooms[0].area_m2, rooms[0].height_m.unwrap()][..], [14.0, 3.0][..], epsilon = 1e-3);
        let grid = rooms[0].grid(&model, &GridRules { height_m: 0.8, margin_m: 0.0, spacing_m: 1.0 });
        assert!(grid.len() == 14 && grid.iter().all(|sensor| sensor.position.x > 6.0 || sensor.position.y < 2.0));
    }
}
