//! The reference buildings of `data/benchmark.tar.xz`, and how far a solution is from their illuminances.

use std::path::Path;

use hemilux::Study;
use serde_json::json;

/// Each building, and the light that it has a reference for.
pub const CASES: [(&str, &str); 11] = [
    ("office", "overcast"),
    ("office", "sunny"),
    ("blinds", "overcast"),
    ("blinds", "sunny"),
    ("classroom", "overcast"),
    ("classroom", "sunny"),
    ("panels", "night"),
    ("atrium", "overcast"),
    ("atrium", "sunny"),
    ("openplan", "overcast"),
    ("openplan", "sunny"),
];

/// Twice the noise of the references. Below it, a true error is not known well enough to judge an estimate by.
pub const MEASURABLE_PCT: f64 = 0.4;

/// The buildings, unpacked.
pub struct References(tempfile::TempDir);

pub struct Case {
    pub name: String,
    pub study: Study,
    /// NaN on the edge of a sunbeam.
    pub lux: Vec<f64>,
    /// Errors are relative to the reference, or to this if it is more.
    pub dim_lux: Vec<f64>,
}

/// Relative errors over some sensors.
#[derive(Clone, Copy, Debug)]
pub struct Errors {
    pub rms_pct: f64,
    pub p99_pct: f64,
    pub bias_pct: f64,
}

impl References {
    pub fn unpack() -> Self {
        let packed = std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("data/benchmark.tar.xz")).unwrap();
        let mut archive = Vec::new();
        lzma_rs::xz_decompress(&mut &packed[..], &mut archive).unwrap();
        let folder = tempfile::tempdir().unwrap();
        tar::Archive::new(&archive[..]).unpack(&folder).unwrap();
        Self(folder)
    }

    pub fn case(&self, (building, light): (&str, &str)) -> Case {
        let file = |ending: &str| self.0.path().join(building).with_extension(ending);
        let sunny = json!({ "type": "cie:12", "lux": 15000, "sun_lux": 70000, "sun_altitude": 38, "sun_azimuth": 207 });
        let (sky, dim_lux) = match light {
            "overcast" => (json!({ "type": "overcast", "lux": 10000 }), 10.0),
            "sunny" => (sunny, 50.0),
            _ => (json!({ "type": "none" }), 5.0),
        };
        let settings =
            json!({ "model": { "up": "z", "units": "m" }, "sky": sky, "sensors": [{ "file": file("pts") }] });
        let mut table = csv::Reader::from_path(file("csv")).unwrap();
        let column = table.headers().unwrap().iter().position(|header| header == light).unwrap();
        let lux: Vec<f64> = table.records().map(|row| row.unwrap()[column].parse().unwrap()).collect();
        Case {
            name: format!("{building}, {light}"),
            study: Study::of_model(file("obj")).overlaid(&settings.to_string()).unwrap(),
            dim_lux: vec![dim_lux; lux.len()],
            lux,
        }
    }
}

impl Case {
    pub fn errors(&self, lux: &[f64]) -> Errors {
        assert_eq!(lux.len(), self.lux.len());
        let known = lux.iter().zip(&self.lux).zip(&self.dim_lux).filter(|((_, reference), _)| !reference.is_nan());
        let mut errors: Vec<f64> =
            known.map(|((lux, reference), dim_lux)| 100.0 * (lux - reference) / reference.max(*dim_lux)).collect();
        errors.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
        let count = errors.len() as f64;
        Errors {
            rms_pct: (errors.iter().map(|error| error * error).sum::<f64>() / count).sqrt(),
            p99_pct: errors[(0.99 * (count - 1.0)).round() as usize].abs(),
            bias_pct: errors.iter().sum::<f64>() / count,
        }
    }
}
