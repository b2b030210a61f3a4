//! Sensor files, as Radiance, Grasshopper and spreadsheets save them.

use std::borrow::Cow;
use std::path::Path;

use scene::{Point, Vector, is_among, words};

use super::cells::{Notation, is_blank, is_number, split, starts_as_comment};
use super::columns::{Layout, unit_m};
use crate::error::Error;
use crate::text::{lines, number, quoted, read_text};

/// The most sensors that a study may have.
pub const MOST_SENSORS: usize = 10_000_000;

/// What a spreadsheet calls the rows under a table.
const SUMMARIES: &str = "total totals totale totaal sum summe somme suma somma summa gesamt subtotal mean average avg \
    mittel mittelwert durchschnitt moyenne media gemiddelde median min minimum max maximum count anzahl \
    stdev stddev standarddeviation standardabweichung";

/// A sensor along the model's own axes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SensorRow {
    pub position: Point,
    /// The metres in a unit of the position, if its header says. Otherwise it is in the model's units.
    pub unit_m: Option<f64>,
    /// Whether its header calls the third coordinate a height.
    pub is_z_up: bool,
    /// Of unit length. Without one, the sensor faces up.
    pub normal: Option<Vector>,
    /// From a column headed `grid` or `room`.
    pub grid: Option<Box<str>>,
    /// Its area over the mean of its grid's, if they differ.
    pub weight: Option<f32>,
}

/// Grasshopper's `0. {1, 2, 3}` as plain numbers, and its `{0;0}` as nothing.
fn without_braces(row: &str) -> Cow<'_, str> {
    let is_index =
        |before: &str| before.trim().trim_matches('"').bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    match row.split_once('{').filter(|(before, _)| is_index(before)) {
        Some((_, rest)) => {
            let groups = rest.split('{').map(|group| group.split('}').next().unwrap_or_default());
            groups.filter(|group| group.contains(',')).collect::<Vec<_>>().join(",").into()
        }
        None => row.into(),
    }
}

/// A spreadsheet's `#REF!` or `#N/A`, in any language, followed by numbers. Skipping it would shift every later row.
fn starts_with_failed_cell(row: &str) -> bool {
    let mut cells = row.split([',', ';', '\t', ' ', '"']).filter(|cell| !cell.is_empty());
    let code = cells.next().and_then(|cell| cell.strip_prefix('#')).unwrap_or_default();
    let is_code = code.starts_with(char::is_uppercase)
        && !code.contains(|own: char| own.is_lowercase() || own.is_ascii_digit() && !code.ends_with('!'));
    is_code && cells.take(2).filter(|cell| cell.starts_with('#') || number(cell).is_ok()).count() == 2
}

/// Whether a row starts with a label such as `#1`, and not with a comment's mark before its x.
fn is_numbered(cells: &[String], header: Option<&Layout>) -> bool {
    let digits = cells.first().and_then(|cell| cell.strip_prefix('#')).unwrap_or_default();
    let has_label = header.map_or([4, 7].contains(&cells.len()), |own| !own.position.contains(&0));
    digits.parse::<u32>().is_ok() && has_label && cells.iter().filter(|cell| is_number(cell)).count() >= 3
}

/// The rows of a table that hold sensors.
struct Table<'a> {
    delimiter: u8,
    layouts: Vec<Layout>,
    /// Each with its line and the place of its layout.
    rows: Vec<(usize, Cow<'a, str>, usize)>,
    notation: Notation,
}

impl<'a> Table<'a> {
    fn new(rows: impl Iterator<Item = (usize, Cow<'a, str>)>, delimiter: u8) -> Result<Self, (usize, String)> {
        let mut table = Self { delimiter, layouts: Vec::new(), rows: Vec::new(), notation: Notation::new(delimiter) };
        let mut has_header = false;
        let mut unknown_header = None;
        let mut summaries = 0;
        for (line, row) in rows {
            let cells = split(&row, delimiter);
            let header = table.layouts.last().filter(|_| has_header);
            let is_comment = starts_as_comment(&row) && !starts_with_failed_cell(&row) && !is_numbered(&cells, header);
            let numbers = cells.iter().filter(|cell| is_number(cell)).count();
            let is_above = table.rows.is_empty();
            let as_header = || {
                let row = row.trim_start_matches(['#', '!']);
                if !delimiter.is_ascii_whitespace() || row.contains('\t') {
                    return Layout::from_header(&split(row, delimiter));
                }
                // Between spaces, a unit in brackets is no column of its own.
                Layout::from_header(&split(&row.replace(" (", "(").replace(" [", "["), b' '))
            };
            if let Some(layout) = (numbers == 0 && (is_above || !is_comment)).then(as_header).flatten() {
                table.layouts.push(layout);
                has_header = true;
                continue;
            } else if is_comment {
                continue;
            } else if is_above && (numbers == 0 || (numbers < 2 && !has_header)) {
                // Titles and units stand above the table.
                if let Some(header) = table.layouts.last_mut() {
                    let below = header.position.map(|column| unit_m(cells.get(column)?));
                    header.units_m = std::array::from_fn(|k| header.units_m[k].or(below[k]));
                }
                unknown_header = Some((line, cells.len())).filter(|_| delimiter != b' ' && !has_header);
                continue;
            }
            let is_summary = |cell: &String| {
                let words = words(cell);
                let is_known = |word: &str| is_among(SUMMARIES, word);
                !cell.contains(|letter: char| letter.is_ascii_digit())
                    && (1..=2).contains(&words.len())
                    && (is_known(&words.concat()) || words.iter().all(|word| word == "grand" || is_known(word)))
            };
            let is_summary = !is_above && cells.iter().find(|cell| !cell.is_empty()).is_some_and(is_summary);
            // Within a table, "Max" or "Media" may well be a desk.
            let may_be_name = |cell: &String| ["max", "min", "media", "count"].contains(&&*cell.to_lowercase());
            if is_summary && !cells.iter().any(may_be_name) {
                continue;
            }
            summaries = if is_summary { summaries + 1 } else { 0 };
            if let Some((line, _)) = unknown_header.take().filter(|own| own.1 == cells.len()) {
                return Err((line, "the header does not say which columns are x, y and z; call them so".to_owned()));
            } else if !has_header && !is_summary {
                let own = Layout::by_count(&cells).map_err(|cause| (line, cause))?;
                match table.layouts.last() {
                    Some(last) if last.normal.is_some() != own.normal.is_some() => {
                        return Err((
                            line,
                            "some rows have a direction and some do not; is the file cut short?".into(),
                        ));
                    }
                    Some(last) if last.width == own.width => {}
                    _ => table.layouts.push(own),
                }
            }
            let place = table.layouts.len() - 1;
            let Layout { position, normal, .. } = table.layouts[place];
            let columns = position.into_iter().chain(normal.into_iter().flatten());
            columns.filter_map(|column| cells.get(column)).for_each(|cell| table.notation.learn(cell));
            table.rows.push((line, row, place));
        }
        table.drop_summaries(summaries);
        Ok(table)
    }

    fn vector(&self, cells: &[String], [x, y, z]: [usize; 3]) -> Result<Vector, String> {
        let value =
            |column: usize| self.notation.number(cells.get(column).ok_or("the row is shorter than the header")?);
        Ok(Vector::new(value(x)?, value(y)?, value(z)?))
    }

    /// Of so many last rows, those go whose numbers are the least, the greatest, the mean or the count of the others'.
    fn drop_summaries(&mut self, count: usize) {
        let last = self.rows.split_off(self.rows.len() - count);
        let position = |row: &(usize, Cow<str>, usize)| {
            self.vector(&split(&row.1, self.delimiter), self.layouts[row.2].position).ok()
        };
        let above: Vec<Vector> = self.rows.iter().filter(|_| count > 0).filter_map(position).collect();
        let Some(&first) = above.first() else { return };
        let (low, high) = above.iter().fold((first, first), |(low, high), own| (low.inf(own), high.sup(own)));
        let rows = above.len() as f64;
        let summaries = [low, high, above.iter().sum::<Vector>() / rows, Vector::repeat(rows)];
        let rounding = 0.006 + 0.01 * (high - low).max();
        let is_sensor = |own: Vector| summaries.iter().all(|summary| (summary - own).amax() > rounding);
        let kept: Vec<_> = last.into_iter().filter(|row| position(row).is_some_and(is_sensor)).collect();
        self.rows.extend(kept);
    }

    fn find_unnamed_directions(&mut self) {
        for place in 0..self.layouts.len() {
            let has_unit_length = |columns: &[usize; 3]| {
                self.rows.iter().filter(|row| row.2 == place).all(|row| {
                    self.vector(&split(&row.1, self.delimiter), *columns)
                        .is_ok_and(|own| (own.norm() - 1.0).abs() < 0.02)
                })
            };
            self.layouts[place].normal =
                self.layouts[place].normal.or(self.layouts[place].unnamed.filter(has_unit_length));
        }
    }

    fn sensor(&self, row: &str, layout: &Layout) -> Result<SensorRow, String> {
        let cells = split(row, self.delimiter);
        if let Some(extra) = cells.get(layout.width).filter(|cell| self.delimiter != b' ' && is_number(cell)) {
            return Err(format!("{} has no column in the header; are there commas within numbers?", quoted(extra)));
        }
        if layout.has_angles && layout.normal.is_none() {
            return Err("directions are not read as angles; give them in columns nx, ny and nz".to_owned());
        }
        let own_unit_m = layout.unit.and_then(|column| cells.get(column)).filter(|cell| words(cell).len() == 1);
        let unit = |normal: Vector| {
            (normal / normal.amax())
                .try_normalize(0.0)
                .filter(|unit| unit.x.is_finite())
                .ok_or("the direction has no length".to_owned())
        };
        let grid = layout.grid.and_then(|column| cells.get(column)).filter(|name| !name.is_empty());
        Ok(SensorRow {
            weight: None,
            position: self.vector(&cells, layout.position)?.into(),
            unit_m: layout.unit_m()?.or(own_unit_m.and_then(|cell| unit_m(cell))),
            is_z_up: layout.names_height,
            normal: layout.normal.map(|columns| unit(self.vector(&cells, columns)?)).transpose()?,
            grid: grid.map(|name| name.as_str().into()),
        })
    }
}

pub fn read_sensors(path: &Path) -> Result<Vec<SensorRow>, Error> {
    let text = read_text(path)?;
    let rows = || lines(&text).map(|(line, row)| (line, without_braces(row))).filter(|(_, row)| !is_blank(row));
    if rows().nth(MOST_SENSORS + 1000).is_some() {
        return Err(Error::in_file(path, format!("the file has more than the limit of {MOST_SENSORS} sensors")));
    }
    // The delimiter is the first that makes some row a row of numbers. A comma comes late, since it may be decimal.
    let fits = |delimiter: u8, row: &str| {
        let cells = split(row, delimiter);
        cells.iter().filter(|cell| is_number(cell)).count() >= 3
            && (delimiter != b' ' || !row.contains(", "))
            && (!starts_as_comment(row) || is_numbered(&cells, None) || row.starts_with("#1"))
    };
    let delimiter = rows().take(1000).find_map(|(_, row)| b";\t| ,".iter().copied().find(|&own| fits(own, &row)));
    let none = || {
        Error::in_file(
            path,
            "no sensors found: each row should be x y z, or x y z nx ny nz, as plain numbers without units",
        )
    };
    let mut table =
        Table::new(rows(), delimiter.ok_or_else(none)?).map_err(|(line, cause)| Error::at_line(path, line, cause))?;
    table.find_unnamed_directions();
    let sensor = |(line, row, place): &(usize, Cow<str>, usize)| {
        table.sensor(row, &table.layouts[*place]).map_err(|cause| Error::at_line(path, *line, cause))
    };
    let sensors: Vec<SensorRow> = table.rows.iter().map(sensor).collect::<Result<_, _>>()?;
    let (last, rest) = sensors.split_last().ok_or_else(none)?;
    let sum: Vector = rest.iter().map(|own| own.position.coords).sum();
    if rest.len() > 1 && sum.iter().all(|&part| part != 0.0) && (sum - last.position.coords).norm() < 1e-4 * sum.norm()
    {
        return Err(Error::at_line(path, table.rows[rest.len()].0, "this row is the total of the others; take it out"));
    }
    Ok(sensors)
}
