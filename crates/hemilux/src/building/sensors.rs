//! A study's sensors: those that it gives, and the grids that it asks for.

use formats::{MOST_SENSORS, SensorRow};
use formfactor::Viewpoint;
use indexmap::{IndexMap, IndexSet};
use mesh::rooms::{GridRules, surface_grid};
use rayon::prelude::*;
use scene::{Frame, Point, Sensor, Vector};

use super::{Building, names};
use crate::study::{Standard, Study};
use crate::{Error, Result};

/// Sensors on a surface stand this far off it, unless the study says otherwise.
const SURFACE_OFFSET_M: f64 = 0.01;

/// One entry of a study's sensors, with its file read.
pub(super) enum Given {
    Rows { name: String, rows: Vec<SensorRow> },
    Rooms(String),
    Surfaces { name: String, pattern: String, offset_m: f64 },
}

impl Given {
    pub fn of(name: &str, sensors: &[Sensor]) -> Self {
        let rows = sensors.iter().map(|sensor| SensorRow {
            position: sensor.position,
            normal: Some(sensor.normal),
            grid: None,
        });
        Self::Rows { name: name.to_owned(), rows: rows.collect() }
    }

    pub fn rows(&self) -> &[SensorRow] {
        if let Self::Rows { rows, .. } = self { rows } else { &[] }
    }
}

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
    pub(crate) viewpoints: Vec<Viewpoint>,
    /// Whether each was placed by the user, and so may be anywhere.
    pub(crate) is_given: Vec<bool>,
}

pub(super) fn read(study: &Study) -> Result<Vec<Given>> {
    let given = |(number, spec): (usize, &crate::study::SensorSpec)| {
        let named = |default: &str| spec.name.clone().unwrap_or_else(|| default.to_owned());
        match (&spec.file, &spec.points, &spec.rooms, &spec.surfaces, spec.offset) {
            (Some(file), None, None, None, None) => Ok(Given::Rows {
                name: named(&file.file_stem().unwrap_or_default().to_string_lossy()),
                rows: formats::read_sensors(file)?,
            }),
            (None, Some(points), None, None, None) => Ok(Given::of(&named("points"), &from_rows(points)?)),
            (None, None, Some(pattern), None, None) if spec.name.is_none() => Ok(Given::Rooms(pattern.clone())),
            (None, None, None, Some(pattern), offset) => Ok(Given::Surfaces {
                name: named(pattern),
                pattern: pattern.clone(),
                offset_m: offset.unwrap_or(SURFACE_OFFSET_M),
            }),
            _ => Err(Error::study(
                format!("sensors[{number}] is not one kind of sensors"),
                "give one of file, points, rooms and surfaces; offset goes with surfaces, and rooms keep their names",
            )),
        }
    };
    study.sensors.iter().enumerate().map(given).collect()
}

/// Sensors from rows of `x y z nx ny nz`.
pub(crate) fn from_rows(rows: &[[f64; 6]]) -> Result<Vec<Sensor>> {
    let sensor = |(number, &row @ [x, y, z, nx, ny, nz]): (usize, &[f64; 6])| {
        let normal =
            Vector::new(nx, ny, nz).try_normalize(1e-30).filter(|_| row.iter().all(|value| value.abs() < 1e12));
        let wrong = || {
            Error::study(
                format!("sensor {number} is {row:?}"),
                "give a finite position, and a direction that has a length",
            )
        };
        normal.map(|normal| Sensor { position: Point::new(x, y, z), normal }).ok_or_else(wrong)
    };
    rows.iter().enumerate().map(sensor).collect()
}

/// A spread of the given points in the scene's frame, if the study has no other sensors.
pub(super) fn only_points(given: &[Given], frame: &Frame) -> Option<Vec<Point>> {
    let points = given
        .iter()
        .flat_map(|given| given.rows().iter().step_by(given.rows().len() / 5000 + 1))
        .map(|row| frame.to_scene(row.position));
    (!given.is_empty() && given.iter().all(|given| matches!(given, Given::Rows { .. }))).then(|| points.collect())
}

impl Building {
    pub(crate) fn grid_rules(&self) -> GridRules {
        let [height_m, margin_m, spacing_m] = match self.study.standard {
            Some(Standard::Lm83 | Standard::Leed) => [0.76, 0.0, 0.6],
            Some(Standard::Breeam) => [0.7, 0.5, 0.5],
            _ => [0.85, 0.5, 0.5],
        };
        let grid = &self.study.grid;
        GridRules {
            height_m: grid.height.unwrap_or(height_m),
            margin_m: grid.margin.unwrap_or(margin_m),
            spacing_m: grid.spacing.unwrap_or(spacing_m),
        }
    }

    /// Other sensors than the study's, in the model's own coordinates.
    pub(crate) fn other_sensors(&self, sensors: &[Sensor]) -> Result<Sensors> {
        self.place_sensors(vec![Given::of("points", sensors)])
    }

    pub(super) fn place_sensors(&self, mut given: Vec<Given>) -> Result<Sensors> {
        if given.is_empty() && !self.rooms.is_empty() {
            given.push(Given::Rooms("*".to_owned()));
        }
        let rules = self.grid_rules();
        let mut placed = Placed { building: self, sensors: Sensors::default(), zones: IndexMap::new() };
        let too_many = |more: f64, placed: &Placed| {
            let hint = format!("widen the spacing or split the study; the limit is {MOST_SENSORS}");
            if placed.sensors.points.len() as f64 + more > MOST_SENSORS as f64 {
                Err(Error::study("the study has too many sensors", hint))
            } else {
                Ok(())
            }
        };
        for given in given {
            match given {
                Given::Rows { name, rows } => {
                    too_many(rows.len() as f64, &placed)?;
                    placed.add_rows(&name, rows)?;
                }
                Given::Rooms(pattern) => {
                    let wanted = names::matching(
                        &pattern,
                        "room",
                        &self.room_names.iter().map(|name| vec![name.as_str()]).collect::<Vec<_>>(),
                    )?;
                    let rooms: Vec<usize> = (0..self.rooms.len()).filter(|&room| wanted[room]).collect();
                    too_many(
                        rooms.iter().map(|&room| self.rooms[room].area_m2).sum::<f64>() / rules.spacing_m.powi(2),
                        &placed,
                    )?;
                    let grids: Vec<Vec<Sensor>> =
                        rooms.par_iter().map(|&room| self.rooms[room].grid(self.model(), &rules)).collect();
                    for (room, grid) in rooms.into_iter().zip(grids) {
                        placed.add_grid(&self.room_names[room], Some(room), self.rooms[room].area_m2, grid);
                    }
                }
                Given::Surfaces { name, pattern, offset_m } => {
                    let wanted =
                        names::matching(&pattern, "material, group, object or file", &names::of_parts(&self.import))?;
                    let is_wanted = |&facet: &usize| {
                        wanted[self.scene.polygons.surfaces[self.model().facets[facet].polygon as usize] as usize]
                    };
                    let facets: Vec<usize> = (0..self.model().facets.len()).filter(is_wanted).collect();
                    too_many(
                        facets.iter().map(|&facet| self.model().area_m2(facet)).sum::<f64>() / rules.spacing_m.powi(2),
                        &placed,
                    )?;
                    let (grid, area_m2) = surface_grid(self.model(), &facets, rules.spacing_m, offset_m);
                    if grid.is_empty() {
                        return Err(Error::study(
                            format!("the surfaces '{pattern}' have no room for a sensor"),
                            "lower --spacing, or name wider surfaces",
                        ));
                    }
                    placed.add_grid(&name, None, area_m2, grid);
                }
            }
        }
        let mut sensors = placed.sensors;
        sensors.viewpoints =
            sensors.points.par_iter().map(|&sensor| Viewpoint::of(&self.frame.sensor_to_scene(sensor))).collect();
        sensors.zones = placed.zones.into_values().collect();
        Ok(sensors)
    }
}

struct Placed<'a> {
    building: &'a Building,
    sensors: Sensors,
    /// By grid and room.
    zones: IndexMap<(u32, Option<usize>), Zone>,
}

impl Placed<'_> {
    /// Adds a sensor in the model's coordinates.
    fn add(&mut self, sensor: Sensor, grid: &str, room: Option<usize>, area_m2: Option<f64>, is_given: bool) {
        let sensors = &mut self.sensors;
        let number =
            sensors.grid_names.get_index_of(grid).unwrap_or_else(|| sensors.grid_names.insert_full(grid.to_owned()).0)
                as u32;
        if !self.zones.contains_key(&(number, room)) {
            let own = room.map_or(grid, |room| &self.building.room_names[room]);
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

    fn add_grid(&mut self, name: &str, room: Option<usize>, area_m2: f64, grid: Vec<Sensor>) {
        let frame = self.building.frame;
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

    fn add_rows(&mut self, name: &str, rows: Vec<SensorRow>) -> Result<()> {
        let Building { frame, rooms, .. } = self.building;
        let bounds = self.building.model().bounds();
        let sensor = |row: &SensorRow| Sensor {
            position: row.position,
            normal: row.normal.unwrap_or(frame.direction_to_model(Vector::z())),
        };
        let reach = bounds.padded(bounds.size().max().max(10.0));
        if rows.is_empty()
            || !rows.iter().any(|row| reach.overlaps(&visibility::Bounds::around([frame.to_scene(row.position)])))
        {
            return Err(Error::study(
                format!("none of the sensors '{name}' is near the model"),
                "give them in the model's own coordinates and units",
            ));
        }
        let room_of = |row: &SensorRow| {
            let Sensor { position, normal } = frame.sensor_to_scene(sensor(row));
            rooms.iter().position(|room| normal.z > 0.95 && room.contains(&position))
        };
        for (row, room) in rows.iter().zip(rows.par_iter().map(room_of).collect::<Vec<_>>()) {
            self.add(
                sensor(row),
                row.grid.as_deref().unwrap_or(name),
                room,
                room.map(|room| rooms[room].area_m2),
                true,
            );
        }
        Ok(())
    }
}
