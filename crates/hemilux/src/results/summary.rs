//! The figures of a run, and everything that it assumed.

use indexmap::IndexMap;
use metrics::Spread;
use spaces::Zone;

use super::verdicts::{Judged, scored_areas_m2};
use super::warnings::Warning;
use super::{facts, warnings};
use crate::output::some_of;
use crate::resolve::assessment::use_of;
use crate::resolve::sensors::grid_rules;
use crate::stages::Stages;
use crate::study::FORMAT;
use crate::summary::{ProjectFigures, RoomFigures, Summary};

impl RoomFigures {
    pub(crate) fn new(stages: &Stages, zone: &Zone, lux: &[f64]) -> Self {
        let Spread { mean, median, minimum, maximum, uniformity } =
            Spread::weighted(stages.sensors.weighted(zone, lux));
        let room = zone.room.map(|room| &stages.rooms()[room]);
        let usage = room.and_then(use_of);
        Self {
            name: zone.name.clone(),
            usage: usage.map(|usage| usage.name().to_owned()),
            use_assumed: usage.and(room).map(|room| room.usage.is_none()),
            scored: room.map(|room| room.is_scored).filter(|is_scored| !is_scored),
            storey: room.map(|room| room.storey + 1),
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
    fn of(stages: &Stages, rooms: &[RoomFigures], judged: &Judged) -> Option<Self> {
        let areas_m2 = scored_areas_m2(stages, |zone| zone < rooms.len());
        let mean_by = |areas_m2: &[f64], figure: fn(&RoomFigures) -> Option<f64>| {
            let scored = || rooms.iter().zip(areas_m2).filter(|own| *own.1 > 0.0);
            let sum = scored().map(|(own, m2)| Some(figure(own)? * m2)).sum::<Option<f64>>()?;
            Some(sum / scored().map(|own| own.1).sum::<f64>()).filter(|mean| mean.is_finite())
        };
        let mean = |figure| mean_by(&areas_m2, figure);
        let passes = |room: &RoomFigures| {
            room.verdicts.iter().filter(|own| !own.informative).map(|own| own.passes).reduce(|a, b| a && b)
        };
        let passing: Vec<bool> = rooms.iter().filter_map(passes).collect();
        Some(Self {
            area_m2: (areas_m2.iter().sum::<f64>() * 100.0).round() / 100.0,
            mean_lux: mean(|own| Some(own.mean_lux))?,
            mean_daylight_factor_pct: mean(|own| Some(own.daylight_factor_pct?.mean)),
            daylit_area_pct: mean(|own| own.daylit_area_pct),
            sda_pct: mean_by(&judged.areas_m2, |own| own.sda_pct),
            ase_pct: mean(|own| own.ase_pct),
            rooms_judged: (!passing.is_empty()).then_some(passing.len()),
            rooms_passing: (!passing.is_empty()).then(|| passing.iter().filter(|&&own| own).count()),
            verdicts: judged.project.clone(),
        })
    }
}

impl Summary {
    /// `more` are the warnings of this kind of run.
    pub(crate) fn new(
        stages: &Stages,
        mut rooms: Vec<RoomFigures>,
        mut judged: Judged,
        estimated_error_pct: Option<f64>,
        more: Vec<Warning>,
    ) -> Self {
        rooms.iter_mut().zip(judged.zones.drain(..)).for_each(|(room, verdicts)| room.verdicts = verdicts);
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
            project: ProjectFigures::of(stages, &rooms, &judged),
            rooms,
            windows: judged.windows,
            mesh: None,
            neighbours: None,
            warnings: warnings.iter().chain(&more).chain(&judged.warnings).map(Warning::to_string).collect(),
            materials,
            energy_balance: None,
            residual: None,
            sweeps: None,
            gpu: stages.tables.gpu.as_ref().map(|gpu| gpu.name().to_owned()),
            simd: visibility::simd::chosen().0.to_owned(),
            threads: rayon::current_num_threads(),
            seconds: IndexMap::new(),
            files: Vec::new(),
        }
    }
}
