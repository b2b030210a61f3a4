//! A study's sensors, and the zones that they are reported in.

use indexmap::{IndexMap, IndexSet};
use mesh::Model;
use rayon::prelude::*;
use scene::{Frame, Sensor};

use crate::room::Room;

/// Sensors that are reported together: those on a room's work plane, or the rest of a grid.
#[derive(Clone, Debug, PartialEq)]
pub struct Zone {
    pub name: String,
    /// The room that it is the work plane of.
    pub room: Option<usize>,
    pub area_m2: Option<f64>,
    pub sensors: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Sensors {
    /// In the model's own coordinates, in the order given.
    pub points: Vec<Sensor>,
    /// For each sensor, its place in `grid_names`.
    pub grids: Vec<u32>,
    pub grid_names: IndexSet<String>,
    pub zones: Vec<Zone>,
    /// The same in the scene's frame.
    pub in_scene: Vec<Sensor>,
    /// Whether each was placed by the user, and so may be anywhere.
    pub is_given: Vec<bool>,
}

impl Zone {
    /// This zone's share of values for all sensors.
    pub fn pick<'a, T: Copy>(&'a self, values: &'a [T]) -> impl Iterator<Item = T> + 'a {
        self.sensors.iter().map(|&sensor| values[sensor as usize])
    }
}

impl Sensors {
    /// Whether all of a zone's sensors face up.
    pub fn is_work_plane(&self, zone: &Zone) -> bool {
        zone.pick(&self.in_scene).all(|sensor| faces_up(&sensor))
    }

    /// The numbers, from 0, of the user's sensors that lie inside solids.
    pub fn buried(&self, model: &Model, rooms: &[Room]) -> Vec<usize> {
        let is_buried = |&sensor: &usize| {
            let point = self.in_scene[sensor].position + self.in_scene[sensor].normal * mesh::SENSOR_LIFT_M;
            self.is_given[sensor]
                && model.is_buried(&point)
                && !rooms.iter().any(|room| room.contains(&point) && room.is_bare_box())
        };
        (0..self.points.len()).into_par_iter().filter(is_buried).collect()
    }
}

fn faces_up(sensor: &Sensor) -> bool {
    sensor.normal.z > 0.95
}

/// Collects sensors, and sorts them into zones.
pub struct Placer<'a> {
    frame: &'a Frame,
    rooms: &'a [Room],
    sensors: Sensors,
    /// By grid and room.
    zones: IndexMap<(u32, Option<usize>), Zone>,
}

impl<'a> Placer<'a> {
    pub fn new(frame: &'a Frame, rooms: &'a [Room]) -> Self {
        Self { frame, rooms, sensors: Sensors::default(), zones: IndexMap::new() }
    }

    pub fn count(&self) -> usize {
        self.sensors.points.len()
    }

    /// Adds a sensor in the model's coordinates.
    fn add(&mut self, sensor: Sensor, grid: &str, room: Option<usize>, area_m2: Option<f64>, is_given: bool) {
        let sensors = &mut self.sensors;
        let number =
            sensors.grid_names.get_index_of(grid).unwrap_or_else(|| sensors.grid_names.insert_full(grid.to_owned()).0)
                as u32;
        if !self.zones.contains_key(&(number, room)) {
            let own = room.map_or(grid, |room| &self.rooms[room].name);
            let name = if self.zones.values().any(|zone| zone.name == own) {
                format!("{own} ({grid})")
            } else {
                own.to_owned()
            };
            self.zones.insert((number, room), Zone { name, room, area_m2, sensors: Vec::new() });
        }
        self.zones[&(number, room)].sensors.push(sensors.points.len() as u32);
        sensors.points.push(sensor);
        sensors.grids.push(number);
        sensors.is_given.push(is_given);
    }

    /// Adds a grid that was laid in the scene's frame.
    pub fn add_grid(&mut self, name: &str, room: Option<usize>, area_m2: f64, grid: Vec<Sensor>) {
        let frame = self.frame;
        // A tenth of a millimetre is what the table shows, so that it gives the very same sensors when read back.
        let steps_per_unit = 10_f64.powf((4.0 + frame.metres_per_unit.log10()).ceil());
        for sensor in grid.into_iter().map(|sensor| frame.sensor_to_model(sensor)) {
            let position = sensor.position.map(|coordinate| (coordinate * steps_per_unit).round() / steps_per_unit);
            self.add(
                Sensor { position, normal: sensor.normal.map(|part| (part * 1e9).round() / 1e9) },
                name,
                room,
                Some(area_m2),
                false,
            );
        }
    }

    /// Adds sensors in the model's coordinates, each with the name of its grid. Upward ones go to the room they are in.
    pub fn add_given(&mut self, given: &[(Sensor, &str)]) {
        let rooms = self.rooms;
        let room_of = |(sensor, _): &(Sensor, &str)| {
            let sensor = self.frame.sensor_to_scene(*sensor);
            rooms.iter().position(|room| faces_up(&sensor) && room.contains(&sensor.position))
        };
        for (&(sensor, grid), room) in given.iter().zip(given.par_iter().map(room_of).collect::<Vec<_>>()) {
            self.add(sensor, grid, room, room.map(|room| rooms[room].area_m2), true);
        }
    }

    pub fn finish(self) -> Sensors {
        let in_scene = self.sensors.points.par_iter().map(|&sensor| self.frame.sensor_to_scene(sensor)).collect();
        Sensors { in_scene, zones: self.zones.into_values().collect(), ..self.sensors }
    }
}
