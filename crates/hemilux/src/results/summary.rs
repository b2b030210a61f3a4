//! The figures of a run, and everything that it assumed.

use indexmap::IndexMap;
use metrics::Spread;
use spaces::Zone;

use super::warnings::Warning;
use super::{facts, warnings};
use crate::resolve::sensors::grid_rules;
use crate::stages::Stages;
use crate::study::FORMAT;
use crate::summary::{RoomFigures, Summary};

impl RoomFigures {
    pub(crate) fn new(stages: &Stages, zone: &Zone, lux: &[f64]) -> Self {
        let Spread { mean, median, minimum, maximum, uniformity } = Spread::of(zone.pick(lux));
        Self {
            name: zone.name.clone(),
            storey: zone.room.map(|room| stages.rooms()[room].storey + 1),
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
    /// `more` are the warnings of this kind of run.
    pub(crate) fn new(
        stages: &Stages,
        rooms: Vec<RoomFigures>,
        estimated_error_pct: Option<f64>,
        more: Vec<Warning>,
    ) -> Self {
        let ((model, materials), mut warnings) =
            rayon::join(|| (facts::model(stages), facts::materials(stages)), || warnings::of_model(stages));
        let dark = rooms.iter().filter(|room| room.maximum_lux == 0.0).map(|room| &room.name);
        warnings.extend(warnings::about(Warning::DarkRooms, dark));
        let promise_pct = stages.study.quality.promise_pct();
        let missed = estimated_error_pct.filter(|&error| error > promise_pct);
        warnings.extend(missed.map(|error_pct| Warning::Unsettled { error_pct, promise_pct }));
        let rules = grid_rules(&stages.study);
        Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            model,
            sky: None,
            year: None,
            grid: stages.sensors.is_given.contains(&false).then_some([rules.height_m, rules.margin_m, rules.spacing_m]),
            quality: stages.study.quality,
            estimated_error_pct,
            rooms,
            warnings: warnings.iter().chain(&more).map(Warning::to_string).collect(),
            materials,
            energy_balance: None,
            residual: None,
            sweeps: None,
            gpu: stages.geometry.gpu.as_ref().map(|gpu| gpu.name().to_owned()),
            simd: visibility::simd::chosen().0.to_owned(),
            threads: rayon::current_num_threads(),
            seconds: IndexMap::new(),
            files: Vec::new(),
        }
    }
}
