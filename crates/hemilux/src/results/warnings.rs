//! What the user should look at before trusting a result.

use formfactor::MOST_MIRRORS;
use indexmap::IndexSet;

use crate::error::Error;
use crate::output::some_of;
use crate::resolve::patterns;
use crate::stages::Stages;

/// Each list of names is a short one, from [`some_of`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Warning {
    #[error("files that the model names are missing or unreadable: {0}")]
    MissingFiles(String),
    #[error("glass is buried in, or stuck on, a thick wall that has no opening, and lets no light in: {0}")]
    BuriedGlass(String),
    #[error("rooms are open to the sky: {0}")]
    OpenRooms(String),
    #[error("sensors lie inside solids, at these rows: {0}")]
    BuriedSensors(String),
    #[error("mirrors beyond the {MOST_MIRRORS} largest planes throw no sun or lamplight: {0} facets")]
    TooManyMirrors(usize),
    #[error("no room was found, so there are no sensors: give some with --sensors or --surfaces")]
    NoSensors,
    #[error("no light reaches: {0}")]
    DarkRooms(String),
    #[error("the error is still about {error_pct:.1} %, above the {promise_pct} % of this quality")]
    Unsettled { error_pct: f64, promise_pct: f64 },
    #[error("this standard's verdict needs `hemilux annual`, or for BREEAM an overcast sky")]
    WrongRun,
    #[error("{0} hours of weather were missing or impossible, and were filled from the nearest days")]
    FilledWeather(usize),
    #[error("an annual run counts daylight alone, so the lamps and emitters are off")]
    LampsOff,
    #[error("the thresholds are not those of LM-83, so it gives no verdict")]
    OtherThresholds,
    #[error("the grid is coarser than the standard allows")]
    CoarseGrid,
}

/// A warning that names some things, if there are any.
pub fn about<T: ToString>(warning: fn(String) -> Warning, things: impl IntoIterator<Item = T>) -> Option<Warning> {
    Some(some_of(things)).filter(|list| !list.is_empty()).map(warning)
}

pub fn of_model(stages: &Stages) -> Vec<Warning> {
    let name_of = |&polygon: &u32| {
        let surface = stages.scene.surface_of(polygon);
        let own = [&surface.group, &surface.object].into_iter().find(|name| !name.is_empty());
        own.unwrap_or(&stages.scene.materials[surface.material as usize].name)
    };
    let roofless = stages.rooms().iter().filter(|room| room.roofless_share > 0.01);
    let buried = stages.sensors.buried(&stages.model, stages.rooms());
    let mirrors = stages.geometry.optics.mirrors_left_out;
    let warnings = [
        about(Warning::MissingFiles, &stages.source.provenance.missing),
        about(Warning::BuriedGlass, stages.model.repairs.blind_panes.iter().map(name_of).collect::<IndexSet<_>>()),
        about(Warning::OpenRooms, roofless.map(|room| format!("{} ({:.0} %)", room.name, 100.0 * room.roofless_share))),
        about(Warning::BuriedSensors, buried.iter().map(|sensor| sensor + 1)),
        (mirrors > 0).then_some(Warning::TooManyMirrors(mirrors)),
        stages.sensors.points.is_empty().then_some(Warning::NoSensors),
    ];
    warnings.into_iter().flatten().collect()
}

/// The error for a study in which no light reaches any sensor.
pub fn darkness(stages: &Stages, has_daylight: bool) -> Error {
    let cause = |why: String| format!("no light reaches any sensor in {}: {why}", stages.study.title());
    if !has_daylight {
        let why = if !stages.has_electric_light() {
            "there is no daylight, and no lamp or emitter"
        } else {
            "there is no daylight, and the lamps are hidden or face away"
        };
        return Error::study(
            cause(why.to_owned()),
            "choose a sky with its sun above the horizon, or add lights; an emitter shines from its front",
        );
    } else if let Some(warning) = of_model(stages)
        .into_iter()
        .find(|warning| matches!(warning, Warning::BuriedGlass(_) | Warning::BuriedSensors(_)))
    {
        return Error::study(cause(warning.to_string()), "`hemilux check` draws the glass and the sensors");
    } else if stages.model.glazing_m2() > 0.0 {
        return Error::study(
            cause("its glass lets none in to them".to_owned()),
            "`hemilux check` draws the glass and the sensors; check --up too",
        );
    }
    let hint = patterns::glazing_hint(&stages.scene).unwrap_or_else(|| {
        let mut names = patterns::names_of_surfaces(&stages.scene).into_iter().flatten();
        let ceiling = names.find(|name| name.to_lowercase().contains("ceil")).unwrap_or("NAME");
        format!(
            "name the glazing with --material 'NAME=glass:0.65'; `hemilux check` lists the names. \
                 Without windows, add light, for example --material '{ceiling}=emit:3000'"
        )
    });
    Error::study(cause(format!("none of its {} materials is glass", stages.scene.materials.len())), hint)
}
