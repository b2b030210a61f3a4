//! Sensor files, as Radiance and spreadsheets save them.

use std::path::Path;

use scene::{Point, Vector};

use crate::error::Error;
use crate::text::{lines, number, read_text};

/// The most sensors that a study may have.
pub const MOST_SENSORS: usize = 10_000_000;

/// A sensor in the model's own coordinates.
#[derive(Clone, Debug, PartialEq)]
pub struct SensorRow {
    pub position: Point,
    /// Of unit length. Without one, the sensor faces up.
    pub normal: Option<Vector>,
    /// From a column headed `grid` or `room`.
    pub grid: Option<Box<str>>,
}

/// Where the values stand in a row.
#[derive(Clone, Debug)]
struct Layout {
    position: [usize; 3],
    normal: Option<[usize; 3]>,
    grid: Option<usize>,
}

pub fn read_sensors(path: &Path) -> Result<Vec<SensorRow>, Error> {
    let text = read_text(path)?;
    let rows = || lines(&text).filter(|(_, row)| !is_blank(row) && !is_comment(row));
    if rows().nth(MOST_SENSORS + 1).is_some() {
        return Err(Error::in_file(path, format!("the file has more than the limit of {MOST_SENSORS} sensors")));
    }
    // The delimiter is the first that makes some row a row of numbers. A comma comes late, since it may be decimal.
    let has_point = |delimiter: u8, row: &str| {
        Splitter::new(delimiter).split(row).iter().filter(|field| number(field).is_ok()).count() >= 3
    };
    let delimiter = rows().take(200).find_map(|(_, row)| {
        b";\t| ,"
            .iter()
            .copied()
            .find(|&delimiter| has_point(delimiter, row) && (delimiter != b' ' || !row.contains(", ")))
    });
    let Some(mut splitter) = delimiter.map(Splitter::new) else {
        return Err(Error::in_file(path, "no sensors found: each row should be x y z, or x y z nx ny nz"));
    };

    let mut sensors = Vec::new();
    let mut header = None;
    for (line, row) in lines(&text).filter(|(_, row)| !is_blank(row)) {
        let fields = splitter.split(row.trim_start_matches(['#', '!']));
        let numbers = fields.iter().filter(|field| number(field).is_ok()).count();
        if numbers == 0
            && let Some(layout) = Layout::from_header(fields).filter(|_| sensors.is_empty() || !is_comment(row))
        {
            header = Some(layout);
        } else if is_comment(row) || (sensors.is_empty() && numbers < 2 && (header.is_none() || numbers == 0)) {
            // Titles and units stand above the table.
        } else {
            let layout = header.clone().map_or_else(|| Layout::by_count(fields), Ok);
            sensors.push(
                layout.and_then(|layout| layout.sensor(fields)).map_err(|cause| Error::at_line(path, line, cause))?,
            );
            if header.is_none() && sensors[0].normal.is_some() != sensors[sensors.len() - 1].normal.is_some() {
                return Err(Error::at_line(
                    path,
                    line,
                    "some rows have a direction and some do not; is the file cut short?",
                ));
            }
        }
    }
    Ok(sensors)
}

fn is_blank(row: &str) -> bool {
    row.chars().all(|letter| letter.is_whitespace() || ",;\"\u{1a}".contains(letter))
}

fn is_comment(row: &str) -> bool {
    let row = row.trim_start().trim_start_matches('"');
    ["#", "!", "//"].iter().any(|mark| row.starts_with(mark)) && !starts_with_failed_cell(row)
}

/// A spreadsheet's `#REF!` or `#N/A`, in any language, followed by numbers. Skipping it would shift every later row.
fn starts_with_failed_cell(row: &str) -> bool {
    let mut cells = row.split([',', ';', '\t', ' ', '"']).filter(|cell| !cell.is_empty());
    let code = cells.next().and_then(|cell| cell.strip_prefix('#')).unwrap_or_default();
    let is_code = code.starts_with(char::is_uppercase) && !code.contains(char::is_lowercase);
    is_code && cells.take(2).filter(|cell| cell.starts_with('#') || number(cell).is_ok()).count() == 2
}

struct Splitter {
    delimiter: u8,
    fields: Vec<String>,
}

impl Splitter {
    fn new(delimiter: u8) -> Self {
        Self { delimiter, fields: Vec::new() }
    }

    /// The fields of a row, less any comment and empty fields at its end.
    fn split(&mut self, row: &str) -> &[String] {
        self.fields.clear();
        let plain = row.split(" #").next().unwrap_or(row);
        if self.delimiter == b' '
            || (self.delimiter == b'\t'
                && plain.split_whitespace().all(|word| number(word).is_ok())
                && !plain.trim().contains("\t\t"))
        {
            self.fields.extend(plain.split_whitespace().map(str::to_owned));
        } else if row.contains('"') {
            let mut reader = csv::ReaderBuilder::new()
                .delimiter(self.delimiter)
                .has_headers(false)
                .buffer_capacity(256)
                .from_reader(row.as_bytes());
            self.fields.extend(reader.records().flatten().next().iter().flatten().map(|field| field.trim().to_owned()));
        } else {
            self.fields.extend(plain.split(char::from(self.delimiter)).map(|field| field.trim().to_owned()));
        }
        while self.fields.pop_if(|field| field.is_empty()).is_some() {}
        &self.fields
    }
}

impl Layout {
    fn from_header(fields: &[String]) -> Option<Self> {
        // "Normal X" and "x (m)" become "normalx" and "x".
        let plain = |field: &String| {
            field
                .split(['(', '['])
                .next()
                .unwrap_or_default()
                .to_lowercase()
                .replace(|letter: char| !letter.is_alphanumeric(), "")
        };
        let names: Vec<String> = fields.iter().map(plain).collect();
        let axes = |affixes: &[&str]| {
            let column = |axis: &str| {
                names.iter().position(|name| {
                    affixes.iter().any(|affix| *name == format!("{affix}{axis}") || *name == format!("{axis}{affix}"))
                })
            };
            Some([column("x")?, column("y")?, column("z")?])
        };
        let position = axes(&["", "p", "pos", "position", "point", "coord", "m", "mm"])?;
        let normal = axes(&["n", "d", "v", "dir", "direction", "normal", "norm", "vec", "vector"]);
        // Three more columns under other names may well be a direction, so the header cannot be trusted without it.
        let after = position[2] + 1;
        let by_place = || {
            names
                .get(after..after + 3)
                .filter(|next| [["i", "j", "k"], ["u", "v", "w"], ["x", "y", "z"]].iter().any(|known| known == next))
        };
        let normal = normal.or_else(|| by_place().map(|_| [after, after + 1, after + 2]));
        let grid = names.iter().position(|name| ["grid", "room"].contains(&name.as_str()));
        (normal.is_some() || names.len() < after + 3).then_some(Self { position, normal, grid })
    }

    /// Without a header, a row is three or six numbers, perhaps after a label.
    fn by_count(fields: &[String]) -> Result<Self, String> {
        let is_label = |field: &String| field.parse::<f64>().is_err() && number(field).is_err();
        let first = usize::from(fields.len() % 3 == 1 && is_label(&fields[0]));
        let three = |first: usize| [first, first + 1, first + 2];
        match fields.len() - first {
            3 | 6 => {
                Ok(Self { position: three(first), normal: (fields.len() >= 6).then(|| three(first + 3)), grid: None })
            }
            count => Err(format!(
                "found {count} values; expected x y z, or x y z nx ny nz, or a header that names those columns"
            )),
        }
    }

    fn sensor(&self, fields: &[String]) -> Result<SensorRow, String> {
        let value = |column: usize| number(fields.get(column).ok_or("the row is shorter than the header")?);
        let vector = |[x, y, z]: [usize; 3]| Ok::<_, String>(Vector::new(value(x)?, value(y)?, value(z)?));
        let unit = |normal: Vector| {
            (normal / normal.amax())
                .try_normalize(0.0)
                .filter(|unit| unit.x.is_finite())
                .ok_or("the direction has no length")
        };
        let normal = match self.normal {
            Some(columns) => Some(unit(vector(columns)?)?),
            None => None,
        };
        let grid = self.grid.and_then(|column| fields.get(column)).filter(|name| !name.is_empty());
        Ok(SensorRow { position: vector(self.position)?.into(), normal, grid: grid.map(|name| name.as_str().into()) })
    }
}
