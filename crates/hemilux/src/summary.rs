//! summary.json: the figures of a run, and everything that it assumed.

use indexmap::IndexMap;
use metrics::standards::Verdict;
use metrics::{AnnualFigures, Spread};
use serde::{Deserialize, Serialize};

use crate::study::FORMAT;
use crate::transport::EnergyBalance;
use crate::{Building, MaterialFacts, ModelFacts, Quality, Sensors, SkyFacts, Zone};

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
    pub rooms: Vec<RoomFigures>,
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

/// Over a room's sensors. In an annual run, illuminances are each sensor's mean over the occupied hours.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RoomFigures {
    pub name: String,
    /// From 1, upward.
    pub storey: Option<usize>,
    pub area_m2: Option<f64>,
    pub sensors: usize,
    pub mean_lux: f64,
    pub median_lux: f64,
    pub minimum_lux: f64,
    pub maximum_lux: f64,
    pub uniformity: f64,
    /// The two parts of the illuminance, where there are both.
    pub daylight_lux: Option<Spread>,
    pub electric_lux: Option<Spread>,
    pub daylight_factor_pct: Option<Spread>,
    pub annual: Option<AnnualFigures>,
    pub sda_pct: Option<f64>,
    pub ase_pct: Option<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub verdicts: Vec<Verdict>,
}

impl Zone {
    /// This zone's share of values for all sensors.
    pub(crate) fn pick<'a, T: Copy>(&'a self, values: &'a [T]) -> impl Iterator<Item = T> + 'a {
        self.sensors.iter().map(|&sensor| values[sensor as usize])
    }
}

impl RoomFigures {
    pub(crate) fn new(building: &Building, zone: &Zone, lux: &[f64]) -> Self {
        let Spread { mean, median, minimum, maximum, uniformity } = Spread::of(zone.pick(lux));
        Self {
            name: zone.name.clone(),
            storey: zone.room.map(|room| building.rooms[room].storey + 1),
            area_m2: zone.area_m2.map(|area| (area * 100.0).round() / 100.0),
            sensors: zone.sensors.len(),
            mean_lux: mean,
            median_lux: median,
            minimum_lux: minimum,
            maximum_lux: maximum,
            uniformity,
            ..Self::default()
        }
    }
}

impl Summary {
    pub(crate) fn new(
        building: &Building,
        sensors: &Sensors,
        rooms: Vec<RoomFigures>,
        estimated_error_pct: Option<f64>,
    ) -> Self {
        let ((model, materials), mut warnings) =
            rayon::join(|| (building.facts(), building.materials()), || building.warnings_with(sensors));
        let quality = building.study.quality;
        let dark = rooms.iter().filter(|room| room.maximum_lux == 0.0).map(|room| &room.name);
        warnings.extend(
            Some(crate::building::some_of(dark))
                .filter(|dark| !dark.is_empty())
                .map(|dark| format!("no light reaches: {dark}")),
        );
        let missed = estimated_error_pct.filter(|&error| error > quality.promise_pct());
        warnings.extend(missed.map(|error| {
            format!("the error is still about {error:.1} %, above the {} % of this quality", quality.promise_pct())
        }));
        let rules = building.grid_rules();
        Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            model,
            sky: None,
            year: None,
            grid: sensors.is_given.contains(&false).then_some([rules.height_m, rules.margin_m, rules.spacing_m]),
            quality,
            estimated_error_pct,
            rooms,
            warnings,
            materials,
            energy_balance: None,
            residual: None,
            sweeps: None,
            gpu: building.optics.gpu_name().map(str::to_owned),
            simd: visibility::simd::chosen().0.to_owned(),
            threads: rayon::current_num_threads(),
            seconds: IndexMap::new(),
            files: Vec::new(),
        }
    }
}
