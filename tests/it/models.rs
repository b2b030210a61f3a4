//! Small models of our own, and ways to run them.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;

use hemilux::scene::{Scene, Sensor};
use hemilux::study::Device;
use hemilux::{Building, Solution, Study};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

/// `HEMILUX_TEST_DEVICE=gpu` runs the same suite on the other back end.
pub fn device() -> Device {
    std::env::var("HEMILUX_TEST_DEVICE").map_or(Device::Auto, |name| serde_json::from_value(name.into()).unwrap())
}

pub type Corner = [f64; 3];

/// An OBJ file being written. Each material is also its faces' group.
#[derive(Clone, Default)]
pub struct Obj(pub String);

impl Obj {
    pub fn face(mut self, material: &str, corners: &[Corner]) -> Self {
        writeln!(self.0, "g {material}\nusemtl {material}").unwrap();
        corners.iter().for_each(|[x, y, z]| writeln!(self.0, "v {x} {y} {z}").unwrap());
        let indices: Vec<String> = (1..=corners.len()).rev().map(|back| format!("-{back}")).collect();
        writeln!(self.0, "f {}", indices.join(" ")).unwrap();
        self
    }

    pub fn solid(self, material: &str, low: Corner, high: Corner) -> Self {
        Scene::box_faces(low, high).iter().fold(self, |obj, face| obj.face(material, face))
    }

    /// An upright sheet between two points in plan, and two heights.
    pub fn sheet(self, material: &str, [x0, y0]: [f64; 2], [x1, y1]: [f64; 2], [z0, z1]: [f64; 2]) -> Self {
        self.face(material, &[[x0, y0, z0], [x1, y1, z0], [x1, y1, z1], [x0, y0, z1]])
    }

    /// A floor, a ceiling and walls of no thickness, around a plan.
    pub fn prism(self, plan: &[[f64; 2]], heights: [f64; 2]) -> Self {
        let level = |z: f64| plan.iter().map(|&[x, y]| [x, y, z]).collect::<Vec<_>>();
        let obj = self.face("floor", &level(heights[0])).face("ceiling", &level(heights[1]));
        (0..plan.len()).fold(obj, |obj, k| obj.sheet("wall", plan[k], plan[(k + 1) % plan.len()], heights))
    }

    /// 4 by 6 m and 3 m high, without a window.
    pub fn bare_room() -> Self {
        Self::default().prism(&[[0.0, 0.0], [4.0, 0.0], [4.0, 6.0], [0.0, 6.0]], [0.0, 3.0])
    }

    /// The same, with a window drawn on its south wall.
    pub fn room() -> Self {
        Self::bare_room().sheet("glass", [0.5, 0.0], [3.5, 0.0], [0.9, 2.5])
    }
}

/// A folder that goes when the test ends.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With a model as room.obj.
    pub fn with(obj: &Obj) -> Self {
        let folder = Self::new();
        folder.write("room.obj", &obj.0);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.path(name)).unwrap()).into_owned()
    }

    /// What a folder holds, in order.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = self.path(folder).read_dir().unwrap();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// A study of room.obj, in metres with Z up, with these settings laid over it.
    pub fn study(&self, settings: Value) -> Study {
        let plain = Study::of_model(self.path("room.obj"))
            .overlaid(&json!({ "model": { "up": "z", "units": "m" }, "device": device() }).to_string());
        plain.unwrap().overlaid(&settings.to_string()).unwrap()
    }

    pub fn load(&self, settings: Value) -> Arc<Building> {
        Building::load(&self.study(settings)).unwrap()
    }

    /// Writes some files, and loads them as one model.
    pub fn open(&self, files: &[(&str, &[u8])], settings: Value) -> hemilux::Result<Arc<Building>> {
        let paths: Vec<PathBuf> = files.iter().map(|(name, content)| self.write(name, content)).collect();
        let study = Study::of_inputs(&paths)?.overlaid(&json!({ "device": device() }).to_string())?;
        Building::load(&study.overlaid(&settings.to_string())?)
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hemilux"));
        command.args(line.split(' ')).current_dir(self.path(""));
        let solves = ["solve ", "annual ", "render ", "batch "].iter().any(|word| line.starts_with(word));
        if device() == Device::Gpu && solves && !line.contains("--device") {
            command.args(["--device", "gpu"]);
        }
        command
    }

    /// Runs the program, which must succeed, and returns what it printed.
    pub fn run(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        assert!(status.success(), "{line}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    /// Runs the program, which must fail without a panic, and returns its message.
    pub fn fail(&self, line: &str) -> String {
        let Output { status, stderr, .. } = self.command(line).output().unwrap();
        assert_eq!(status.code(), Some(1), "{line}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stderr).unwrap()
    }

    pub fn column(&self, table: &str, name: &str) -> Vec<String> {
        let mut reader = csv::Reader::from_path(self.path(table)).unwrap();
        let place = reader.headers().unwrap().iter().position(|header| header == name).unwrap();
        reader.records().map(|row| row.unwrap()[place].to_owned()).collect()
    }

    pub fn numbers(&self, table: &str, name: &str) -> Vec<f64> {
        self.column(table, name).iter().map(|cell| cell.parse().unwrap()).collect()
    }
}

/// Checks a sound file with a few of its digits, words and spans changed. `PROPTEST_CASES` makes a fuzzer of it.
pub fn survives_damage(name: &str, sound: &[u8]) {
    const WORDS: [&str; 12] = ["", "0", "-", "1e30", "1e300", "4294967296", "$", "#1", "(", "\"", "null", "é"];
    let folder = Folder::new();
    let open =
        |bytes: &[u8]| folder.open(&[(name, bytes)], json!({ "model": { "units": "m" } })).map(|own| own.check());
    assert!(open(sound).is_ok_and(|check| !check.rooms.is_empty()));
    let cases = std::env::var("PROPTEST_CASES").map_or(100, |own| own.parse().unwrap());
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 20,
        ..Config::default()
    };
    let digits: Vec<usize> = (0..sound.len()).filter(|&place| sound[place].is_ascii_digit()).collect();
    let edits = proptest::collection::vec((0..sound.len(), 0..40_usize, 0..3 * WORDS.len()), 1..4);
    let outcome = TestRunner::new(config).run(&edits, |edits| {
        let mut bytes = sound.to_vec();
        for (place, length, word) in edits {
            let (start, length, new) = match WORDS.get(word) {
                Some(word) if length < 10 => (place, length, word.as_bytes().to_vec()),
                Some(word) => (digits[place % digits.len()], 1, word.as_bytes().to_vec()),
                None => (digits[place % digits.len()], 1, vec![b'0' + length as u8 % 10]),
            };
            bytes.splice(start.min(bytes.len())..(start + length).min(bytes.len()), new);
        }
        assert!(open(&bytes).err().is_none_or(|error| !error.to_string().is_empty()));
        Ok(())
    });
    outcome.unwrap();
}

pub fn solve(obj: &Obj, settings: Value) -> Solution {
    Folder::with(obj).load(settings).solve().unwrap()
}

/// Settings with these sensors.
pub fn at(points: &[[f64; 6]], mut settings: Value) -> Value {
    settings["sensors"] = json!([{ "points": points }]);
    settings
}

pub fn upward(x: f64, y: f64, z: f64) -> [f64; 6] {
    [x, y, z, 0.0, 0.0, 1.0]
}

pub fn sensor([x, y, z, nx, ny, nz]: [f64; 6]) -> Sensor {
    Sensor { position: [x, y, z].into(), normal: [nx, ny, nz].into() }
}

/// Sensors for `count` by `count` cells on each inner face of a box, and the area of each cell.
///
/// Each pair of cells has its sensors at Gauss's two points.
pub fn lining(size: Corner, count: usize) -> (Vec<[f64; 6]>, Vec<f64>) {
    let cell = |k: usize| {
        let axis = k % 3;
        let is_far = k / 3 % 2 == 1;
        let places = [k / 6 % count, k / 6 / count];
        let mut row = [0.0; 6];
        (row[axis], row[3 + axis]) = if is_far { (size[axis], -1.0) } else { (0.0, 1.0) };
        for (step, place) in (1..).zip(places) {
            row[(axis + step) % 3] = size[(axis + step) % 3]
                * (place as f64 + 0.5 + [-1.0, 1.0][place % 2] * (3.0_f64.sqrt().recip() - 0.5))
                / count as f64;
        }
        (row, size[(axis + 1) % 3] * size[(axis + 2) % 3] / (count * count) as f64)
    };
    (0..6 * count * count).map(cell).unzip()
}

pub fn lumens(lux: &[f64], areas_m2: &[f64]) -> f64 {
    lux.iter().zip(areas_m2).map(|(lux, area)| lux * area).sum()
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The rms of the relative differences, in per cent.
pub fn rms_pct(values: &[f64], exact: &[f64]) -> f64 {
    assert_eq!(values.len(), exact.len());
    100.0
        * mean(&values.iter().zip(exact).map(|(value, exact)| (value / exact - 1.0).powi(2)).collect::<Vec<_>>()).sqrt()
}

pub fn in_project(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

/// An EPW file whose direct and diffuse irradiance follow the day of the year and the hour's number, from 1.
pub fn epw(place: [f64; 3], days: usize, light: impl Fn(usize, usize) -> [f64; 2]) -> String {
    whole_epw(place, days, |day, hour| [0.0, light(day, hour)[0], light(day, hour)[1]])
}

/// A cloudless year that was measured so much after half past. `edit` gets the global, the direct and the diffuse light.
pub fn clear_epw(place: [f64; 3], lag_h: f64, edit: impl Fn([f64; 3]) -> [f64; 3]) -> String {
    let [latitude_deg, longitude_deg, utc_offset_h] = place;
    let site = sky::Weather { latitude_deg, longitude_deg, utc_offset_h, ..Default::default() };
    whole_epw(place, 365, |day, hour| {
        let sine = site.sun_at((24 * day + hour) as f64 - 0.5 + lag_h).z.max(0.0);
        let [direct, diffuse] = if sine > 0.0 { [900.0 * (-0.15 / sine).exp(), 20.0 + 100.0 * sine] } else { [0.0; 2] };
        edit([diffuse + direct * sine, direct, diffuse].map(f64::round))
    })
}

fn whole_epw([latitude, longitude, zone]: [f64; 3], days: usize, light: impl Fn(usize, usize) -> [f64; 3]) -> String {
    let mut text = format!(
        "LOCATION,Testville,-,-,-,0,{latitude},{longitude},{zone},10\nDATA PERIODS,1,1,Data,Sunday,1/1,12/31\n"
    );
    let months = [31, if days == 366 { 29 } else { 28 }, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    for (number, (month, day)) in
        (1..).zip(months).flat_map(|(month, days)| (1..=days).map(move |day| (month, day))).enumerate()
    {
        for hour in 1..=24 {
            let [global, direct, diffuse] = light(number, hour);
            writeln!(text, "1999,{month},{day},{hour},60,?,10,5,70,101000,0,0,300,{global},{direct},{diffuse},0,0,0")
                .unwrap();
        }
    }
    text
}
