//! A study's sensors: those that it gives, and the grids that it asks for.

use std::collections::BTreeSet;

use formats::{MOST_SENSORS, SensorRow};
use mesh::Model;
use rayon::prelude::*;
use scene::{Frame, Point, Scene, Sensor, SensorGrid, SpaceKind, UpAxis, Vector};
use spaces::{Grid, GridRules, Naming, Placer, Room, Sensors, surface_grid};
use visibility::Bounds;

use super::patterns;
use crate::error::{Error, Result};
use crate::study::{SensorSpec, Study};

/// Sensors on a surface stand this far off it, unless the study says otherwise.
const SURFACE_OFFSET_M: f64 = 0.01;

/// One entry of a study's sensors, with its file read.
pub enum Given {
    Rows { name: String, naming: Naming, rows: Vec<SensorRow> },
    Rooms(String),
    Surfaces { name: String, pattern: String, offset_m: f64 },
}

fn row_of(sensor: &Sensor) -> SensorRow {
    SensorRow { position: sensor.position, normal: Some(sensor.normal), ..SensorRow::default() }
}

impl Given {
    pub fn of(name: &str, naming: Naming, sensors: &[Sensor]) -> Self {
        Self::Rows { name: name.to_owned(), naming, rows: sensors.iter().map(row_of).collect() }
    }

    pub fn rows(&self) -> &[SensorRow] {
        if let Self::Rows { rows, .. } = self { rows } else { &[] }
    }
}

pub fn read(study: &Study) -> Result<Vec<Given>> {
    let given = |(number, spec): (usize, &SensorSpec)| {
        let named = |default: &str| spec.name.clone().unwrap_or_else(|| default.to_owned());
        let naming = if spec.name.is_some() { Naming::Given } else { Naming::Incidental };
        match (&spec.file, &spec.points, &spec.rooms, &spec.surfaces, spec.offset) {
            (Some(file), None, None, None, None) => Ok(Given::Rows {
                name: named(&file.file_stem().unwrap_or_default().to_string_lossy()),
                naming,
                rows: formats::read_sensors(file)?,
            }),
            (None, Some(points), None, None, None) => Ok(Given::of(&named("points"), naming, &from_rows(points)?)),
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
fn from_rows(rows: &[[f64; 6]]) -> Result<Vec<Sensor>> {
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

fn in_model(row: &SensorRow, frame: &Frame) -> Point {
    row.unit_m.map_or(row.position, |unit_m| row.position * (unit_m / frame.metres_per_unit))
}

/// A spread of the given points in the scene's frame, if the study has no other sensors.
pub fn only_points(given: &[Given], frame: &Frame) -> Option<Vec<Point>> {
    let points = given
        .iter()
        .flat_map(|given| given.rows().iter().step_by(given.rows().len() / 5000 + 1))
        .map(|row| frame.to_scene(in_model(row, frame)));
    (!given.is_empty() && given.iter().all(|given| matches!(given, Given::Rows { .. }))).then(|| points.collect())
}

pub fn grid_rules(study: &Study) -> GridRules {
    let [height_m, margin_m, spacing_m] = study.rules().grid_m;
    GridRules {
        height_m: study.grid.height.unwrap_or(height_m),
        margin_m: study.grid.margin.unwrap_or(margin_m),
        spacing_m: study.grid.spacing.unwrap_or(spacing_m),
    }
}

/// What sensors are placed in.
pub struct Site<'a> {
    pub frame: &'a Frame,
    pub scene: &'a Scene,
    pub model: &'a Model,
    pub rooms: &'a [Room],
}

impl Site<'_> {
    /// The study's sensors, or else the scene's, or else a grid in each room.
    pub fn place(&self, given: &[Given], rules: &GridRules) -> Result<Sensors> {
        let own = if given.is_empty() { self.own_sensors() } else { Vec::new() };
        let mut placer = Placer::new(self.frame, self.model, self.rooms);
        for given in given.iter().chain(&own) {
            match given {
                Given::Rows { name, naming, rows } => self.add_rows(&mut placer, name, *naming, rows)?,
                Given::Rooms(pattern) => self.add_rooms(&mut placer, pattern, rules)?,
                Given::Surfaces { name, pattern, offset_m } => {
                    let (grid, area_m2) = self.on_surfaces(&placer, pattern, rules.spacing_m, *offset_m)?;
                    placer.add_surface_grid(name, area_m2, &grid);
                }
            }
        }
        Ok(placer.finish())
    }

    /// The grids of those of some rooms that have no work plane among the sensors.
    pub fn planes_without(
        &self,
        sensors: &Sensors,
        rooms: impl Iterator<Item = usize>,
        rules: &GridRules,
    ) -> Vec<Vec<Sensor>> {
        let mut rooms: BTreeSet<usize> = rooms.collect();
        sensors.zones.iter().filter_map(|zone| zone.room).for_each(|room| _ = rooms.remove(&room));
        rooms.into_par_iter().map(|room| self.rooms[room].grid(self.model, rules).sensors).collect()
    }

    fn own_sensors(&self) -> Vec<Given> {
        let in_model = |grid: &SensorGrid| {
            let mean = grid.areas.iter().sum::<f64>() / grid.areas.len() as f64;
            let row = |(number, &sensor): (usize, &Sensor)| SensorRow {
                weight: grid.areas.get(number).filter(|_| mean > 0.0).map(|area| (area / mean) as f32),
                ..row_of(&self.frame.sensor_to_model(sensor))
            };
            Given::Rows {
                name: grid.name.clone(),
                naming: Naming::Listed,
                rows: grid.sensors.iter().enumerate().map(row).collect(),
            }
        };
        let everywhere = (self.scene.grids.is_empty() && !self.rooms.is_empty()).then(|| Given::Rooms("*".to_owned()));
        self.scene.grids.iter().map(in_model).chain(everywhere).collect()
    }

    fn add_rows(&self, placer: &mut Placer, name: &str, naming: Naming, rows: &[SensorRow]) -> Result<()> {
        check_count(placer, rows.len() as f64)?;
        if self.frame.up == UpAxis::Y && rows.iter().any(|row| row.is_z_up) {
            return Err(Error::study(
                format!("the sensors '{name}' have a column of heights, and the model's y is up"),
                "head the columns x, y and z, after the model's own axes",
            ));
        }
        let bounds = self.model.bounds();
        let reach = bounds.padded(bounds.size().max().max(10.0));
        if !rows.iter().any(|row| reach.overlaps(&Bounds::around([self.frame.to_scene(in_model(row, self.frame))]))) {
            return Err(Error::study(
                format!("none of the sensors '{name}' is near the model"),
                "give them in the model's own coordinates and units",
            ));
        }
        let up = self.frame.direction_to_model(Vector::z());
        let named = rows.iter().map(|row| {
            let (name, naming) = row.grid.as_deref().map_or((name, naming), |own| (own, Naming::Listed));
            (
                Sensor { position: in_model(row, self.frame), normal: row.normal.unwrap_or(up) },
                name,
                naming,
                row.weight.unwrap_or(1.0),
            )
        });
        placer.add_given(&named.collect::<Vec<_>>());
        Ok(())
    }

    fn add_rooms(&self, placer: &mut Placer, pattern: &str, rules: &GridRules) -> Result<()> {
        let mut wanted = patterns::rooms(pattern, self.rooms)?;
        wanted.retain(|&room| pattern != "*" || self.rooms[room].kind == SpaceKind::Room);
        check_count(
            placer,
            wanted.iter().map(|&room| self.rooms[room].area_m2).sum::<f64>() / rules.spacing_m.powi(2),
        )?;
        let grids: Vec<Grid> = wanted.par_iter().map(|&room| self.rooms[room].grid(self.model, rules)).collect();
        for (room, grid) in wanted.into_iter().zip(grids) {
            placer.add_room_grid(room, grid);
        }
        Ok(())
    }

    fn on_surfaces(&self, placer: &Placer, pattern: &str, spacing_m: f64, offset_m: f64) -> Result<(Vec<Sensor>, f64)> {
        let wanted = patterns::surfaces(pattern, self.scene)?;
        let is_wanted =
            |&facet: &usize| wanted[self.scene.polygons.surfaces[self.model.facets[facet].polygon as usize] as usize];
        let facets: Vec<usize> = (0..self.model.facets.len()).filter(is_wanted).collect();
        check_count(placer, facets.iter().map(|&facet| self.model.area_m2(facet)).sum::<f64>() / spacing_m.powi(2))?;
        Some(surface_grid(self.model, &facets, spacing_m, offset_m)).filter(|(grid, _)| !grid.is_empty()).ok_or_else(
            || {
                Error::study(
                    format!("the surfaces '{pattern}' have no room for a sensor"),
                    "lower --spacing, or name wider surfaces",
                )
            },
        )
    }
}

fn check_count(placer: &Placer, more: f64) -> Result<()> {
    if placer.count() as f64 + more <= MOST_SENSORS as f64 {
        return Ok(());
    }
    Err(Error::study(
        "the study has too many sensors",
        format!("widen the spacing or split the study; the limit is {MOST_SENSORS}"),
    ))
}
