//! Collects a study's sensors, and sorts them into zones.

use indexmap::IndexMap;
use mesh::{COINCIDENT_M, Model};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use scene::{Frame, Point, Sensor, Vector};
use visibility::{Bounds, Ray};

use crate::grid::{Grid, Lattice};
use crate::locator::Locator;
use crate::room::Room;
use crate::sensors::{Sensors, Zone, faces_up};

/// A grid has floor outside its main room only this near its sensors.
const STRAY_REACH_M: f64 = 1.0;

/// How far a grid's name is the user's word on what is reported together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// It is only a file's name. Its sensors are reported by room.
    Incidental,
    /// It is kept if the grid lies in one room.
    Given,
    /// It is one of several in a list, and is kept whole if most of it lies in one room.
    Listed,
}

struct Placed {
    /// That it lies in, if it faces up.
    room: Option<usize>,
    naming: Naming,
    /// Unless it shares its room's floor with the other sensors there.
    cell_m2: Option<f64>,
    /// It is on a work plane, and so has a claim to the floor.
    claims_floor: bool,
}

pub struct Placer<'a> {
    frame: &'a Frame,
    model: &'a Model,
    locator: Locator<'a>,
    sensors: Sensors,
    placed: Vec<Placed>,
    /// By room.
    lattices: Vec<Lattice>,
}

impl<'a> Placer<'a> {
    pub fn new(frame: &'a Frame, model: &'a Model, rooms: &'a [Room]) -> Self {
        Self {
            frame,
            model,
            locator: Locator::new(rooms),
            sensors: Sensors::default(),
            placed: Vec::new(),
            lattices: vec![Lattice::default(); rooms.len()],
        }
    }

    pub fn count(&self) -> usize {
        self.sensors.points.len()
    }

    fn add(&mut self, [in_model, in_scene]: [Sensor; 2], grid: &str, weight: f32, placed: Placed) {
        let sensors = &mut self.sensors;
        let number =
            sensors.grid_names.get_index_of(grid).unwrap_or_else(|| sensors.grid_names.insert_full(grid.to_owned()).0);
        sensors.points.push(in_model);
        sensors.in_scene.push(in_scene);
        sensors.grids.push(number as u32);
        sensors.is_given.push(placed.cell_m2.is_none());
        sensors.weights.push(weight);
        self.placed.push(placed);
    }

    /// A tenth of a millimetre is what the table shows, so that it gives the very same sensors when read back.
    fn rounded(&self, in_scene: Sensor) -> [Sensor; 2] {
        let position = self.frame.to_model_rounded(in_scene.position, 4);
        let normal = self.frame.direction_to_model(in_scene.normal);
        let in_model = Sensor { position, normal: normal.map(|part| (part * 1e9).round() / 1e9) };
        [in_model, self.frame.sensor_to_scene(in_model)]
    }

    /// The room that an upward sensor is in. The raster's outermost cells may end short of the walls.
    fn room_of(&self, sensor: &Sensor) -> Option<usize> {
        let holding = |point: Point| {
            self.locator.below(&point).map(|own| own.0).filter(|&room| self.locator.rooms[room].contains(&point))
        };
        let around = [Vector::x(), -Vector::x(), Vector::y(), -Vector::y()].map(|way| sensor.position + way * 0.1);
        let is_in_sight = |point: &Point| {
            self.model.tracer.cast(&[Ray::between(sensor.position + Vector::z() * 0.001, point + Vector::z() * 0.001)])
                [0]
            .is_none()
        };
        let beside =
            || around.into_iter().filter(|point| holding(*point).is_some() && is_in_sight(point)).find_map(holding);
        faces_up(sensor).then(|| holding(sensor.position).or_else(beside))?
    }

    pub fn add_room_grid(&mut self, room: usize, grid: Grid) {
        self.lattices[room] = grid.lattice;
        for (sensor, weight) in grid.sensors.into_iter().zip(grid.weights) {
            let placed = Placed {
                room: Some(room),
                naming: Naming::Incidental,
                cell_m2: Some(grid.lattice.cell_m.product()),
                claims_floor: true,
            };
            self.add(self.rounded(sensor), &self.locator.rooms[room].name, weight, placed);
        }
    }

    pub fn add_surface_grid(&mut self, name: &str, area_m2: f64, sensors: &[Sensor]) {
        let cell_m2 = Some(area_m2 / sensors.len() as f64);
        for sensor in sensors {
            let placed = Placed { room: self.room_of(sensor), naming: Naming::Given, cell_m2, claims_floor: false };
            self.add(self.rounded(*sensor), name, 1.0, placed);
        }
    }

    /// Adds sensors in the model's coordinates, each with the name of its grid and its weight.
    pub fn add_given(&mut self, given: &[(Sensor, &str, Naming, f32)]) {
        let place = |number: usize| {
            let sensor = self.frame.sensor_to_scene(given[number].0);
            let neighbours = [number + 1, number.wrapping_sub(1)].into_iter().filter_map(|other| given.get(other));
            let sensor = self.off_walls(sensor, neighbours.map(|other| self.frame.to_scene(other.0.position)));
            (sensor, self.room_of(&sensor))
        };
        let places: Vec<_> = (0..given.len()).into_par_iter().map(place).collect();
        for (&(in_model, grid, naming, weight), (in_scene, room)) in given.iter().zip(places) {
            self.add([in_model, in_scene], grid, weight, Placed { room, naming, cell_m2: None, claims_floor: true });
        }
    }

    /// A sensor that lies edge-on in a wall is moved just off it: into a room, on the side of its nearest neighbour.
    fn off_walls(&self, mut sensor: Sensor, neighbours: impl Iterator<Item = Point> + Clone) -> Sensor {
        let model = self.model;
        let ahead = sensor.position + sensor.normal * 4.0 * COINCIDENT_M;
        let mut normals: Vec<Vector> = Vec::new();
        model.tracer.bvh().near(&Bounds::around([ahead]).padded(COINCIDENT_M as f32), |facet| {
            let normal = model.face_of(facet).normal.cast();
            let is_new = || normals.iter().all(|other| other.dot(&normal).abs() < 0.9);
            if normal.dot(&sensor.normal).abs() < 0.1
                && (model.outline(facet).nearest_to(&ahead) - ahead).norm() < COINCIDENT_M
                && is_new()
            {
                normals.push(normal);
            }
        });
        // In a corner, only one of four ways leads into the room.
        let ways = (0..1_usize << normals.len().min(2)).map(|signs| {
            normals
                .iter()
                .take(2)
                .enumerate()
                .map(|(k, normal)| if signs >> k & 1 == 0 { *normal } else { -normal })
                .sum::<Vector>()
        });
        let rank = |way: &Vector| {
            let is_in_room = self.locator.holding(model, &(ahead + way * 0.15)).is_some();
            let nearest_m = neighbours.clone().map(|other| (other - ahead - way * 0.1).norm()).fold(1e6, f64::min);
            (!model.is_buried(&(ahead + way * 0.004)), is_in_room, -(1e3 * nearest_m) as i64)
        };
        if !normals.is_empty() {
            sensor.position += ways.max_by_key(rank).unwrap_or_default() * 4.0 * COINCIDENT_M;
        }
        sensor
    }

    /// For each grid that is reported whole, its room.
    fn whole_grids(&self) -> Vec<Option<Option<usize>>> {
        let mut counts = vec![IndexMap::<usize, usize>::new(); self.sensors.grid_names.len()];
        let mut namings = vec![Naming::Incidental; counts.len()];
        for (placed, &grid) in self.placed.iter().zip(&self.sensors.grids) {
            namings[grid as usize] = placed.naming;
            placed.room.into_iter().for_each(|room| *counts[grid as usize].entry(room).or_default() += 1);
        }
        let whole = |(counts, naming): (IndexMap<usize, usize>, Naming)| {
            let main = counts.iter().max_by_key(|own| own.1);
            let is_whole = match naming {
                Naming::Incidental => false,
                Naming::Given => counts.len() <= 1,
                Naming::Listed => main.is_none_or(|main| 2 * main.1 > counts.values().sum()),
            };
            is_whole.then(|| main.map(|main| *main.0))
        };
        counts.into_iter().zip(namings).map(whole).collect()
    }

    pub fn finish(self) -> Sensors {
        let whole = self.whole_grids();
        let Self { mut sensors, placed, lattices, locator: Locator { rooms, .. }, .. } = self;
        let mut zones = IndexMap::<(u32, Option<usize>), Zone>::new();
        let mut names = FxHashSet::default();
        let mut zone_of = Vec::with_capacity(placed.len());
        for (number, (own, &grid)) in placed.iter().zip(&sensors.grids).enumerate() {
            let room = whole[grid as usize].filter(|_| faces_up(&sensors.in_scene[number])).unwrap_or(own.room);
            let entry = zones.entry((grid, room));
            zone_of.push(entry.index());
            let zone = entry.or_insert_with(|| {
                let grid_name = &sensors.grid_names[grid as usize];
                let name = match room.filter(|_| whole[grid as usize].is_none()).map(|room| &rooms[room].name) {
                    Some(room) if own.naming == Naming::Listed => format!("{grid_name}: {room}"),
                    room => room.unwrap_or(grid_name).clone(),
                };
                let other = || format!("{name} ({})", if name == *grid_name { "other sensors" } else { grid_name });
                let name = if names.insert(name.clone()) { name.clone() } else { other() };
                let lattice = room.filter(|_| own.claims_floor && own.cell_m2.is_some()).map(|room| lattices[room]);
                Zone { name, room, area_m2: None, cell_m2: own.cell_m2, lattice, sensors: Vec::new() }
            });
            zone.sensors.push(number as u32);
        }
        sensors.zones = zones.into_values().collect();

        let mut claims = vec![Vec::new(); rooms.len()];
        for (number, own) in placed.iter().enumerate().filter(|(_, own)| own.claims_floor) {
            own.room
                .into_iter()
                .for_each(|room| claims[room].push((sensors.in_scene[number].position, zone_of[number])));
        }
        let shares = |(room, claims): (usize, &Vec<(Point, usize)>)| {
            floor_shares(&rooms[room], claims, |zone| sensors.zones[zone].room == Some(room))
        };
        for (zone, area_m2) in claims.par_iter().enumerate().flat_map_iter(shares).collect::<Vec<_>>() {
            *sensors.zones[zone].area_m2.get_or_insert(0.0) += area_m2;
        }
        for zone in &mut sensors.zones {
            let count = zone.sensors.len() as f64;
            zone.area_m2 = zone.area_m2.or(zone.cell_m2.map(|cell_m2| cell_m2 * count));
            zone.cell_m2 = zone.cell_m2.or(zone.area_m2.map(|area_m2| area_m2 / count));
        }
        sensors
    }
}

/// Each part of a room's floor goes to the zone of the nearest sensor, so that it counts once.
fn floor_shares(room: &Room, claims: &[(Point, usize)], is_at_home: impl Fn(usize) -> bool) -> IndexMap<usize, f64> {
    const MOST: usize = 3000;
    let Some(first) = claims.first() else { return IndexMap::new() };
    if is_at_home(first.1) && claims.iter().all(|claim| claim.1 == first.1) {
        return [(first.1, room.area_m2)].into();
    }
    let cells: Vec<usize> = room.cells().collect();
    let points = if cells.len() > MOST {
        room.some_floor_points(MOST)
    } else {
        cells.iter().map(|&cell| room.floor_point(cell)).collect()
    };
    let mut shares: IndexMap<usize, f64> = claims.iter().map(|claim| (claim.1, 0.0)).collect();
    for point in &points {
        let distances = || {
            let all =
                claims.iter().step_by(claims.len() / MOST + 1).map(|claim| ((claim.0 - point).xy().norm(), claim.1));
            all.filter(|&(m, zone)| m < STRAY_REACH_M || is_at_home(zone))
        };
        // Grids that lie over each other share alike.
        let least_m = distances().map(|own| own.0).fold(f64::MAX, f64::min);
        let nearest: FxHashSet<usize> = distances().filter(|own| own.0 < least_m + 1e-3).map(|own| own.1).collect();
        nearest.iter().for_each(|zone| shares[zone] += room.area_m2 / (points.len() * nearest.len()) as f64);
    }
    shares
}
