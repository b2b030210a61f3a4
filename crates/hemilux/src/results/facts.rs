//! What was read and assumed, for `check`, the summary and the report.

use scene::{Material, SpaceKind};
use spaces::{Room, Window};

use super::warnings::Warning;
use super::{doubts, warnings};
use crate::output::some_of;
use crate::resolve::assessment::use_of;
use crate::stages::Stages;
use crate::study::Up;
use crate::summary::{Check, MaterialFacts, ModelFacts, RoomFacts, WindowFacts};

pub fn model(stages: &Stages) -> ModelFacts {
    let repairs = &stages.model.repairs;
    let framing = &stages.source.framing;
    let counted = [
        (repairs.faces_without_area, "faces without an area dropped"),
        (stages.source.provenance.skipped, "points, lines and curves skipped"),
        (repairs.gaps_closed, "vertices moved to close hairline gaps"),
        (repairs.glass_slabs, "slabs and units of glass reduced to single panes"),
    ];
    let areas = [
        (repairs.coincident_m2, "of coincident faces counted once"),
        (repairs.opened_m2, "of wall opened by the panes lying in it"),
    ];
    let counted = counted.into_iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}"));
    let areas = areas
        .into_iter()
        .filter(|(area_m2, _)| *area_m2 >= 0.005)
        .map(|(area_m2, what)| format!("{area_m2:.2} m2 {what}"));
    let is_noted =
        |room: &Room| stages.source.scene.spaces.iter().any(|own| own.name == room.name && own.kind != SpaceKind::Room);
    let low = some_of(
        stages.rooms().iter().filter(|room| room.kind == SpaceKind::Void && !is_noted(room)).map(|room| &room.name),
    );
    let low = (!low.is_empty()).then(|| format!("spaces too low to stand in, which get no figures: {low}"));
    ModelFacts {
        name: stages.study.title(),
        up: if framing.up() == Up::Y { "y" } else { "z" }.to_owned(),
        up_reason: framing.up_reason.clone(),
        units: framing.units().to_string(),
        units_reason: framing.units_reason.clone(),
        north_deg: stages.study.north_deg(),
        site_deg: stages.site_deg(),
        size_m: stages.model.bounds().size().map(|size| (f64::from(size) * 1e3).round() / 1e3).into(),
        polygons: stages.scene.polygons.len(),
        glazing_m2: stages.model.glazing_m2(),
        lights: stages.scene.lights.len(),
        lumens: stages.context().emitters.lumens(),
        repairs: counted.chain(areas).chain(warnings::remarks(stages, false)).chain(low).collect(),
    }
}

pub fn check(stages: &Stages) -> Check {
    let room = |(number, room): (usize, &Room)| {
        let zones = stages.sensors.zones.iter().filter(|zone| zone.room == Some(number));
        let windows = stages.windows().iter().filter(|window| window.room == Some(number));
        RoomFacts {
            name: room.name.clone(),
            usage: use_of(room).map(|usage| usage.name().to_owned()),
            use_assumed: room.usage.is_none() && use_of(room).is_some(),
            scored: room.is_scored,
            storey: room.storey + 1,
            storey_name: room.storey_name.clone(),
            area_m2: room.area_m2,
            height_m: room.height_m,
            windows_m2: windows.fold(0.0, |sum, window| sum + window.area_m2),
            sensors: zones.map(|zone| zone.sensors.len()).sum(),
        }
    };
    let mut warnings = warnings::of_model(stages);
    warnings.extend(doubts::of_model(stages).into_iter().map(Warning::Doubt));
    let scored = (0..stages.rooms().len()).filter(|&room| stages.rooms()[room].is_scored);
    warnings.extend(scored.filter_map(|room| doubts::of_room(stages, room)).map(Warning::NoVerdict));
    Check {
        model: model(stages),
        rooms: stages.rooms().iter().enumerate().map(room).collect(),
        windows: windows(stages),
        materials: materials(stages),
        warnings: warnings.iter().map(Warning::to_string).collect(),
    }
}

pub fn windows(stages: &Stages) -> Vec<WindowFacts> {
    let rounded = |value: f64, steps: f64| (value * steps).round() / steps + 0.0;
    let facts = |window: &Window| {
        let tilt_deg = rounded(window.tilt_deg(), 10.0);
        let bearing_deg = window.outward.x.atan2(window.outward.y).to_degrees() + stages.study.north_deg();
        WindowFacts {
            name: window.name.clone(),
            room: window.room.map(|room| stages.rooms()[room].name.clone()),
            area_m2: rounded(window.area_m2, 1e3),
            azimuth_deg: if tilt_deg == 0.0 { 0.0 } else { rounded(bearing_deg.rem_euclid(360.0), 10.0) % 360.0 },
            tilt_deg,
            centre: stages.frame().to_model_rounded(window.centre, 3).into(),
            glazed: window.is_glazed,
            scored: window.is_scored,
            vsc_pct: None,
            verdicts: Vec::new(),
        }
    };
    stages.windows().iter().map(facts).collect()
}

/// Largest area first.
pub fn materials(stages: &Stages) -> Vec<MaterialFacts> {
    let Stages { scene, model, .. } = stages;
    let mut areas_m2 = vec![0.0; scene.materials.len()];
    let mut is_used = vec![false; scene.materials.len()];
    scene.surfaces.iter().for_each(|surface| is_used[surface.material as usize] = true);
    for (number, facet) in model.facets.iter().enumerate() {
        areas_m2[scene.surface_of(facet.polygon).material as usize] += model.area_m2(number);
    }
    let facts = |(material, area_m2): (&Material, f64)| {
        let emits = material.emits().then(|| format!(", emits {:.0} cd/m2", material.emission.luminance()));
        let value = material.bsdf.description.clone() + &emits.unwrap_or_default();
        MaterialFacts { name: material.name.clone(), value, origin: material.origin.clone(), area_m2 }
    };
    let mut facts: Vec<MaterialFacts> =
        scene.materials.iter().zip(areas_m2).zip(is_used).filter(|own| own.1).map(|own| facts(own.0)).collect();
    facts.sort_by(|a, b| b.area_m2.total_cmp(&a.area_m2));
    facts
}
