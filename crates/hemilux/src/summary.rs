//! What summary.json and `check --json` hold.

use indexmap::IndexMap;
use metrics::neighbours::Change;
use metrics::{AnnualFigures, Spread, Verdict};
use serde::{Deserialize, Serialize};

use crate::study::Quality;

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub format: u32,
    pub version: String,
    pub model: ModelFacts,
    pub sky: Option<SkyFacts>,
    /// What an annual run assumed, in words.
    pub year: Option<IndexMap<String, String>>,
    /// In metres: the height, margin and spacing of the grids that were laid.
    pub grid: Option<[f64; 3]>,
    pub quality: Quality,
    /// The rms error of the sensors' values.
    pub estimated_error_pct: Option<f64>,
    pub mesh: Option<MeshFigures>,
    pub project: Option<ProjectFigures>,
    pub rooms: Vec<RoomFigures>,
    #[serde(default)]
    pub windows: Vec<WindowFacts>,
    pub neighbours: Option<NeighbourFigures>,
    pub warnings: Vec<String>,
    pub materials: Vec<MaterialFacts>,
    pub energy_balance: Option<EnergyBalance>,
    /// The largest relative change of any patch in the last sweep.
    pub residual: Option<f64>,
    pub sweeps: Option<usize>,
    /// The adapter that drew the hemicubes, if the processor did not.
    pub gpu: Option<String>,
    pub simd: String,
    pub threads: usize,
    pub seconds: IndexMap<String, f64>,
    /// The files that the run wrote.
    pub files: Vec<String>,
}

/// The lit mesh, and the error of its interpolated illuminance over the rooms' surfaces.
#[serde_with::skip_serializing_none]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeshFigures {
    pub vertices: usize,
    pub median_error_pct: Option<f64>,
    pub p95_error_pct: Option<f64>,
}

/// Where the light that enters the model ends, in lumens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EnergyBalance {
    pub entering_lm: f64,
    pub absorbed_lm: f64,
    pub escaped_lm: f64,
}

impl From<transport::EnergyBalance> for EnergyBalance {
    fn from(transport::EnergyBalance { entering_lm, absorbed_lm, escaped_lm }: transport::EnergyBalance) -> Self {
        Self { entering_lm, absorbed_lm, escaped_lm }
    }
}

/// Over a room's sensors. In an annual run, illuminances are each sensor's mean over the occupied hours.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RoomFigures {
    pub name: String,
    #[serde(rename = "use")]
    pub usage: Option<String>,
    /// True if only its name says so.
    pub use_assumed: Option<bool>,
    /// False if its use or the study leaves it out of the score.
    pub scored: Option<bool>,
    /// From 1, upward.
    pub storey: Option<usize>,
    pub area_m2: Option<f64>,
    pub sensors: usize,
    pub mean_lux: f64,
    pub median_lux: f64,
    pub minimum_lux: f64,
    pub maximum_lux: f64,
    pub uniformity: f64,
    /// The rms error of its sensors' values.
    pub estimated_error_pct: Option<f64>,
    /// The two parts of the illuminance, where there are both.
    pub daylight_lux: Option<Spread>,
    pub electric_lux: Option<Spread>,
    pub daylight_factor_pct: Option<Spread>,
    pub annual: Option<AnnualFigures>,
    /// The share of its plane whose DA is 50 % or more, under the study's own hours, grid and blinds.
    pub daylit_area_pct: Option<f64>,
    /// The same, only where all of those are LM-83's.
    pub sda_pct: Option<f64>,
    pub ase_pct: Option<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub verdicts: Vec<Verdict>,
}

/// Over the work planes of the rooms that are scored, weighted by their areas.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProjectFigures {
    pub area_m2: f64,
    pub mean_lux: f64,
    pub mean_daylight_factor_pct: Option<f64>,
    pub daylit_area_pct: Option<f64>,
    pub sda_pct: Option<f64>,
    pub ase_pct: Option<f64>,
    /// Those that have a verdict which decides, and those of them that pass all such.
    pub rooms_judged: Option<usize>,
    pub rooms_passing: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub verdicts: Vec<Verdict>,
}

/// What a proposal takes from its neighbours.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NeighbourFigures {
    /// One for each test that was made.
    pub verdicts: Vec<Verdict>,
    pub rows: Vec<NeighbourRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NeighbourRow {
    /// Of the window, the room or the garden.
    pub name: String,
    /// Behind a window.
    pub room: Option<String>,
    /// The test in words.
    pub title: String,
    #[serde(flatten)]
    pub change: Change,
}

/// An opening to the outdoors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WindowFacts {
    pub name: String,
    pub room: Option<String>,
    /// Of its glass, or of the gap.
    pub area_m2: f64,
    /// The way that it faces, clockwise from north.
    pub azimuth_deg: f64,
    /// 90 in a wall, and 0 in a flat roof.
    pub tilt_deg: f64,
    /// In the model's own coordinates.
    pub centre: [f64; 3],
    pub glazed: bool,
    pub scored: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vsc_pct: Option<f64>,
    /// Those of a window whose room is judged stand with the room's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub verdicts: Vec<Verdict>,
}

/// The sky that was used, with every default filled in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkyFacts {
    #[serde(rename = "type")]
    pub kind: String,
    pub sky_lux: f64,
    pub sun_lux: f64,
    /// Its altitude and azimuth in degrees, if it was placed.
    pub sun_deg: Option<[f64; 2]>,
    pub ground_reflectance: f64,
}

/// All that `hemilux check` shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub model: ModelFacts,
    pub rooms: Vec<RoomFacts>,
    pub windows: Vec<WindowFacts>,
    pub materials: Vec<MaterialFacts>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoomFacts {
    pub name: String,
    #[serde(rename = "use")]
    pub usage: Option<String>,
    /// Whether only its name says so.
    pub use_assumed: bool,
    pub scored: bool,
    /// From 1, upward.
    pub storey: usize,
    /// As its file has it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub storey_name: String,
    pub area_m2: f64,
    /// None if it is open to the sky.
    pub height_m: Option<f64>,
    pub windows_m2: f64,
    pub sensors: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelFacts {
    pub name: String,
    pub up: String,
    pub up_reason: String,
    pub units: String,
    pub units_reason: String,
    pub north_deg: f64,
    /// Latitude and longitude, if its file states them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub site_deg: Option<[f64; 2]>,
    /// East to west, north to south and upward, before north is turned.
    pub size_m: [f64; 3],
    pub polygons: usize,
    pub glazing_m2: f64,
    pub lights: usize,
    /// The flux of lamps and emitting surfaces.
    pub lumens: f64,
    pub repairs: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MaterialFacts {
    pub name: String,
    pub value: String,
    pub origin: String,
    pub area_m2: f64,
}
