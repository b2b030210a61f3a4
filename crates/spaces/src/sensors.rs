//! A study's sensors, and the zones that they are reported in.

use indexmap::IndexSet;
use mesh::Model;
use rayon::prelude::*;
use scene::Sensor;

use crate::grid::Lattice;
use crate::room::Room;

/// Sensors that are reported together: those on a room's work plane, or the rest of a grid.
#[derive(Clone, Debug, PartialEq)]
pub struct Zone {
    pub name: String,
    /// The room that it is the work plane of.
    pub room: Option<usize>,
    pub area_m2: Option<f64>,
    /// The area that a sensor of weight 1 stands for.
    pub cell_m2: Option<f64>,
    /// The cells of a room's own grid. Furniture and walls may have moved a sensor off the centre of its own.
    pub lattice: Option<Lattice>,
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
    /// The share of a whole cell that each stands for. Figures over a zone are weighted by it.
    pub weights: Vec<f32>,
}

impl Zone {
    /// This zone's share of values for all sensors.
    pub fn pick<'a, T: Copy>(&'a self, values: &'a [T]) -> impl Iterator<Item = T> + 'a {
        self.sensors.iter().map(|&sensor| values[sensor as usize])
    }
}

impl Sensors {
    /// A zone's share of values for all sensors, each with its weight.
    pub fn weighted<T: Copy>(&self, zone: &Zone, values: &[T]) -> Vec<(T, f64)> {
        zone.pick(values).zip(zone.pick(&self.weights).map(f64::from)).collect()
    }

    /// The area that each sensor stands for, where its zone has one.
    pub fn areas_m2(&self) -> Vec<Option<f64>> {
        let mut areas_m2 = vec![None; self.points.len()];
        for zone in &self.zones {
            for &sensor in &zone.sensors {
                areas_m2[sensor as usize] =
                    zone.cell_m2.map(|cell_m2| cell_m2 * f64::from(self.weights[sensor as usize]));
            }
        }
        areas_m2
    }

    /// For each sensor, the number of its zone.
    pub fn zone_numbers(&self) -> Vec<u32> {
        let mut numbers = vec![0; self.points.len()];
        for (zone, number) in self.zones.iter().zip(0..) {
            zone.sensors.iter().for_each(|&sensor| numbers[sensor as usize] = number);
        }
        numbers
    }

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

pub(crate) fn faces_up(sensor: &Sensor) -> bool {
    sensor.normal.z > 0.95
}
