//! The figures of a run, and everything that it assumed.

use indexmap::IndexMap;
use metrics::Spread;
use spaces::Zone;

use super::warnings::Warning;
use super::{facts, warnings};
use crate::output::some_of;
use crate::resolve::sensors::grid_rules;
use crate::stages::Stages;
use crate::study::FORMAT;
use crate::summary::{ProjectFigures, RoomFigures, Summary, WindowFacts};

impl RoomFigures {
    pub(crate) fn new(stages: &Stages, zone: &Zone, lux: &[f64]) -> Self {
        let Spread { mean, median, minimum, maximum, uniformity } =
            Spread::weighted(stages.sensors.weighted(zone, lux));
        Self {
            name: zone.name.clone(),
            usage: zone.room.and_then(|room| stages.rooms()[room].usage.clone()),
            scored: zone.room.map(|room| stages.rooms()[room].is_scored).filter(|is_scored| !is_scored),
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

impl ProjectFigures {
    fn of(stages: &Stages, rooms: &[RoomFigures]) -> Option<Self> {
        let zones = || {
            stages
                .sensors
                .zones
                .iter()
                .zip(rooms)
                .filter_map(|(zone, figures)| Some((zone.room?, zone.area_m2?, figures)))
        };
        // Grids on a room's surfaces may cover the floor that its own grid does.
        let mut covered_m2 = vec![0.0; stages.rooms().len()];
        zones().for_each(|(room, area_m2, _)| covered_m2[room] += area_m2);
        let weighted = |(room, area_m2, figures): (usize, f64, _)| {
            let own = &stages.rooms()[room];
            own.is_scored.then(|| (figures, area_m2 * (own.area_m2 / covered_m2[room]).min(1.0)))
        };
        let scored: Vec<(&RoomFigures, f64)> = zones().filter_map(weighted).collect();
        let area_m2: f64 = scored.iter().map(|own| own.1).sum();
        let mean = |figure: fn(&RoomFigures) -> Option<f64>| {
            scored.iter().map(|(own, m2)| Some(figure(own)? * m2 / area_m2)).sum::<Option<f64>>()
        };
        (area_m2 > 0.0).then(|| Self {
            area_m2: (area_m2 * 100.0).round() / 100.0,
            mean_lux: mean(|own| Some(own.mean_lux)).unwrap_or(0.0),
            mean_daylight_factor_pct: mean(|own| Some(own.daylight_factor_pct?.mean)),
            sda_pct: mean(|own| own.sda_pct),
            ase_pct: mean(|own| own.ase_pct),
        })
    }
}

impl Summary {
    /// `more` are the warnings of this kind of run.
    pub(crate) fn new(
        stages: &Stages,
        rooms: Vec<RoomFigures>,
        windows: Vec<WindowFacts>,
        estimated_error_pct: Option<f64>,
        more: Vec<Warning>,
    ) -> Self {
        let ((model, materials), mut warnings) =
            rayon::join(|| (facts::model(stages), facts::materials(stages)), || warnings::of_model(stages));
        let dark = rooms.iter().filter(|room| room.maximum_lux == 0.0).map(|room| &room.name);
        warnings.extend(warnings::about(Warning::DarkRooms, dark));
        let promise_pct = stages.study.quality.promise_pct();
        let missed = |room: &RoomFigures| {
            Some(format!("{} ({:.1} %)", room.name, room.estimated_error_pct.filter(|&pct| pct > promise_pct)?))
        };
        let missed = Some(some_of(rooms.iter().filter_map(missed))).filter(|rooms| !rooms.is_empty());
        warnings.extend(missed.map(|rooms| Warning::Unsettled { rooms, promise_pct }));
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
            project: ProjectFigures::of(stages, &rooms),
            rooms,
            windows,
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
