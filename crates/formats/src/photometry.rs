//! Luminaire photometry: IES LM-63 from 1986 to 2019, and EULUMDAT.

use std::path::Path;

use scene::{Aperture, Goniometer, Photometry};

use crate::error::Error;
use crate::text::{lines, locate, number, read_text};

/// More angles than any goniometer measures.
const MOST_ANGLES: usize = 4000;
const FOOT_M: f64 = 0.3048;

/// Reads either format, whatever the file is called.
pub fn read_photometry(path: &Path) -> Result<Photometry, Error> {
    let text = read_text(path)?;
    match tilt_line(&text) {
        Some((line, tilt)) => read_ies(path, &text, line, tilt),
        None => read_eulumdat(path, &text),
    }
}

/// The file of tilt factors that an IES file names, if it does.
pub fn tilt_file(path: &Path) -> Option<std::path::PathBuf> {
    locate(path.parent()?, tilt_line(&read_text(path).ok()?)?.1)
}

fn tilt_line(text: &str) -> Option<(usize, &str)> {
    lines(text).find_map(|(line, text)| {
        text.split_once('=')
            .filter(|(keyword, _)| keyword.trim().eq_ignore_ascii_case("tilt"))
            .map(|(_, value)| (line, value.trim()))
    })
}

/// Numbers, read one after another.
struct Numbers<'a> {
    path: &'a Path,
    words: Box<dyn Iterator<Item = (usize, &'a str)> + 'a>,
    line: usize,
}

impl<'a> Numbers<'a> {
    /// Any number to a line, parted by spaces or commas.
    fn free(path: &'a Path, text: &'a str, after_line: usize) -> Self {
        let words = |(line, text): (usize, &'a str)| {
            text.split([' ', '\t', ',']).filter(|word| !word.is_empty()).map(move |word| (line, word))
        };
        Self { path, words: Box::new(lines(text).skip(after_line).flat_map(words)), line: after_line }
    }

    fn error(&self, cause: impl ToString) -> Error {
        Error::at_line(self.path, self.line, cause)
    }

    fn word(&mut self, what: &str) -> Result<&'a str, Error> {
        let (line, word) = self.words.next().ok_or_else(|| self.error(format!("the file ends before {what}")))?;
        self.line = line;
        Ok(word)
    }

    fn next(&mut self, what: &str) -> Result<f64, Error> {
        let value = number(self.word(what)?).map_err(|cause| self.error(format!("{what}: {cause}")))?;
        if value.abs() > 1e9 { Err(self.error(format!("{what}: {value:e} is out of range"))) } else { Ok(value) }
    }

    fn skip(&mut self, count: usize) -> Result<(), Error> {
        (0..count).try_for_each(|_| self.word("the end of its header").map(drop))
    }

    fn count(&mut self, what: &str, least: usize, most: usize) -> Result<usize, Error> {
        let value = self.next(what)?;
        let is_valid = value.fract() == 0.0 && (least as f64..=most as f64).contains(&value);
        is_valid
            .then_some(value as usize)
            .ok_or_else(|| self.error(format!("{what} is {value}; expected {least} to {most}")))
    }

    /// Measured values: a little below zero is noise.
    fn values(&mut self, what: &str, count: usize, factor: f64) -> Result<Vec<f64>, Error> {
        (0..count).map(|_| Ok((self.next(what)? * factor).max(0.0))).collect()
    }

    fn angles(&mut self, what: &str, count: usize) -> Result<Vec<f64>, Error> {
        let angles = (0..count).map(|_| self.next(what)).collect::<Result<Vec<_>, _>>()?;
        let is_valid = angles.is_sorted_by(|a, b| a < b) && angles.iter().all(|angle| (-180.0..=360.0).contains(angle));
        is_valid.then_some(angles).ok_or_else(|| self.error(format!("{what} must rise, between -180 and 360 degrees")))
    }

    fn tilt(&mut self) -> Result<Vec<(f64, f64)>, Error> {
        self.next("the lamp's geometry")?;
        let count = self.count("the number of tilt angles", 1, MOST_ANGLES)?;
        Ok(self
            .angles("the tilt angles", count)?
            .into_iter()
            .zip(self.values("the tilt factors", count, 1.0)?)
            .collect())
    }
}

fn read_ies(path: &Path, text: &str, tilt_line: usize, tilt: &str) -> Result<Photometry, Error> {
    let mut numbers = Numbers::free(path, text, tilt_line);
    let tilt = match tilt.to_ascii_uppercase().as_str() {
        "NONE" => Vec::new(),
        "INCLUDE" => numbers.tilt()?,
        _ => {
            let file = tilt_file(path).ok_or_else(|| numbers.error(format!("the tilt file {tilt:?} is missing")))?;
            Numbers::free(&file, &read_text(&file)?, 0).tilt()?
        }
    };
    numbers.skip(2)?;
    let multiplier = numbers.next("the candela multiplier")?;
    let vertical = numbers.count("the number of vertical angles", 2, MOST_ANGLES)?;
    let horizontal = numbers.count("the number of horizontal angles", 1, MOST_ANGLES)?;
    let goniometer = [Goniometer::C, Goniometer::B, Goniometer::A][numbers.count("the photometric type", 1, 3)? - 1];
    let unit_m = [FOOT_M, 1.0][numbers.count("the type of units", 1, 2)? - 1];
    let width = numbers.next("the width")? * unit_m;
    let length = numbers.next("the length")? * unit_m;
    numbers.skip(1)?;
    let (ballast, lamp_ballast) = (numbers.next("the ballast factor")?, numbers.next("the ballast-lamp factor")?);
    numbers.skip(1)?;
    // That field was a factor until 1995, unused after, and is a code from 2019.
    let version = lines(text).map(|line| line.1).find(|line| !line.trim().is_empty()).unwrap_or_default();
    let is_factor = !version.to_ascii_uppercase().contains("LM-63-") && lamp_ballast > 0.0;
    let factor = multiplier * if ballast > 0.0 { ballast } else { 1.0 } * if is_factor { lamp_ballast } else { 1.0 };

    let vertical_deg = numbers.angles("the vertical angles", vertical)?;
    let horizontal_deg = numbers.angles("the horizontal angles", horizontal)?;
    let planes = horizontal_deg
        .into_iter()
        .map(|angle| Ok((angle, numbers.values("the last candela value", vertical, factor)?)));
    let mut photometry = Photometry::new(goniometer, vertical_deg, planes.collect::<Result<_, Error>>()?);
    // A negative size is a diameter.
    let along = if length == 0.0 && width < 0.0 { width } else { length };
    photometry.aperture = Aperture { size_m: [along.abs(), width.abs()], is_round: width < 0.0 };
    photometry.tilt = tilt;
    Ok(photometry)
}

fn read_eulumdat(path: &Path, text: &str) -> Result<Photometry, Error> {
    let mut numbers = Numbers { path, words: Box::new(lines(text).map(|(line, text)| (line, text.trim()))), line: 1 };
    numbers.skip(2)?;
    let symmetry = numbers.count("EULUMDAT's symmetry (an IES file has a TILT= line)", 0, 4)?;
    let planes = numbers.count("the number of C-planes", 1, MOST_ANGLES)?;
    numbers.skip(1)?;
    let vertical = numbers.count("the number of gamma angles", 2, MOST_ANGLES)?;
    numbers.skip(9)?;
    let length = numbers.next("the luminous length")? / 1000.0;
    let width = numbers.next("the luminous width")? / 1000.0;
    numbers.skip(6)?;
    let conversion = numbers.next("the conversion factor")?;
    numbers.skip(1)?;
    // Further sets of lamps are alternatives to the first.
    let sets = numbers.count("the number of lamp sets", 1, 100)?;
    numbers.skip(2)?;
    let lamp_lumens = numbers.next("the flux of the lamps")?;
    numbers.skip(6 * sets - 3 + 10)?;

    let (angles, vertical_deg) =
        (numbers.angles("the C angles", planes)?, numbers.angles("the gamma angles", vertical)?);
    let (first, count) =
        [(0, planes), (0, 1), (0, planes / 2 + 1), (3 * planes / 4, planes / 2 + 1), (0, planes / 4 + 1)][symmetry];
    let factor = lamp_lumens.abs() / 1000.0 * if conversion > 0.0 { conversion } else { 1.0 };
    // The half from C270 to C90 passes through C0.
    let angle = |k: usize| angles[k % planes] - if symmetry == 3 && k < planes { 360.0 } else { 0.0 };
    let measured =
        (first..first + count).map(|k| Ok((angle(k), numbers.values("the last intensity", vertical, factor)?)));
    let mut photometry = Photometry::new(Goniometer::C, vertical_deg, measured.collect::<Result<_, Error>>()?);
    photometry.aperture =
        Aperture { size_m: [if width == 0.0 { length } else { width }.abs(), length.abs()], is_round: width == 0.0 };
    Ok(photometry)
}
