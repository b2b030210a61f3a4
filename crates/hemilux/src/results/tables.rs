//! sensors.csv and the `.npy` files.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use npyz::WriterBuilder;
use rayon::prelude::*;
use spaces::Sensors;

use crate::error::{Error, Result};
use crate::output::{cell, csv_text, figure};

/// sensors.csv, with these columns after each sensor's own. A column without values is left empty.
pub fn sensor_table(sensors: &Sensors, columns: &[(&str, Option<Vec<f64>>)]) -> Vec<u8> {
    let header = ["grid", "x", "y", "z", "nx", "ny", "nz"]
        .into_iter()
        .chain(columns.iter().map(|column| column.0))
        .chain(["area_m2"])
        .map(str::to_owned)
        .collect();
    let areas_m2 = sensors.areas_m2();
    let row = |sensor: usize| {
        let scene::Sensor { position, normal } = sensors.points[sensor];
        let place = position
            .iter()
            .map(|&part| part + 0.0)
            .chain(normal.iter().map(|part| (part * 1e9).round() / 1e9 + 0.0))
            .map(|part| part.to_string());
        let values =
            columns.iter().map(|(_, values)| values.as_ref().map_or(String::new(), |values| figure(values[sensor])));
        let area = areas_m2[sensor].map_or(String::new(), figure);
        std::iter::once(cell(&sensors.grid_names[sensors.grids[sensor] as usize]))
            .chain(place)
            .chain(values)
            .chain([area])
            .collect()
    };
    let chunks =
        (0..sensors.points.len()).into_par_iter().chunks(512).map(|chunk| csv_text(chunk.into_iter().map(row)));
    rayon::iter::once(csv_text([header])).chain(chunks).collect::<Vec<_>>().concat()
}

/// Writes a `.npy` file of so many rows and columns, a row at a time.
pub fn write_npy(
    to: &mut dyn Write,
    shape: [usize; 2],
    values: impl Iterator<Item = io::Result<f32>>,
) -> io::Result<()> {
    let mut writer =
        npyz::WriteOptions::new().default_dtype().shape(&shape.map(|side| side as u64)).writer(to).begin_nd()?;
    for value in values {
        writer.push(&value?)?;
    }
    writer.finish()
}

/// Lux by sensor and hour, too large to hold. It is filled in any order, in a file without a name.
pub struct HourlyFile {
    file: Mutex<File>,
    shape: [usize; 2],
}

impl HourlyFile {
    pub fn new(sensors: usize, hours: usize) -> Result<Self> {
        Ok(Self { file: Mutex::new(tempfile::tempfile().map_err(spool_error)?), shape: [sensors, hours] })
    }

    fn at<T>(&self, sensor: usize, work: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start((size_of::<f32>() * sensor * self.shape[1]) as u64))?;
        work(&mut file)
    }

    /// Takes each hour that has light, with its lux.
    pub fn put(&self, sensor: usize, lit: impl Iterator<Item = (usize, f32)>) -> Result<()> {
        let mut year = vec![[0; 4]; self.shape[1]];
        lit.for_each(|(hour, lux)| year[hour] = lux.to_le_bytes());
        self.at(sensor, |file| file.write_all(year.as_flattened())).map_err(spool_error)
    }

    fn values(&self, file: &mut File) -> impl Iterator<Item = io::Result<f32>> {
        let mut file = BufReader::with_capacity(1 << 16, file);
        (0..self.shape[0] * self.shape[1]).map(move |_| {
            let mut bytes = [0; 4];
            file.read_exact(&mut bytes).map(|()| f32::from_le_bytes(bytes))
        })
    }

    pub fn read(&self) -> Result<Vec<f32>> {
        self.at(0, |file| self.values(file).collect()).map_err(spool_error)
    }

    pub fn write_npy(&self, to: &mut dyn Write) -> io::Result<()> {
        self.at(0, |file| write_npy(to, self.shape, self.values(file)))
    }
}

fn spool_error(error: io::Error) -> Error {
    Error::unwritable(&std::env::temp_dir(), error)
}
