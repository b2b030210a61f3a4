//! What the user should look at before trusting a result.

use indexmap::{IndexMap, IndexSet};
use metrics::Use;
use rustc_hash::FxHashSet;
use scene::{Point, SpaceKind, Standing, Vector};
use spaces::Locator;

use super::doubts::Doubt;
use crate::error::Error;
use crate::output::some_of;
use crate::resolve::assessment::use_of;
use crate::resolve::patterns;
use crate::stages::Stages;
use crate::study::SkySpec;

/// Each list of names is a short one, from [`some_of`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Warning {
    #[error("files that the model names are missing or unreadable: {0}")]
    MissingFiles(String),
    #[error("these materials are in no library, and take 0.2, 0.5 or 0.7 by the way that they face: {0}")]
    MissingMaterials(String),
    #[error("{0}")]
    Remark(String),
    #[error("{0}")]
    Doubt(Doubt),
    #[error("no verdict can be given, as {0}")]
    NoVerdict(Doubt),
    #[error("no verdict is given where the sun comes in past every blind: {0}")]
    Unshaded(String),
    #[error(
        "there is no sDA and no verdict after LM-83 where closed blinds still let sun on over 2 % of the plane: {0}"
    )]
    OpenBlinds(String),
    #[error("this standard has no target for any of these rooms; see that their uses are right: {0}")]
    NoTargets(String),
    #[error("glass is buried in, or stuck on, a thick wall that has no opening, and lets no light in: {0}")]
    BuriedGlass(String),
    #[error("the sky at {0} is left out, and the study's stands in its place")]
    OwnSky(String),
    #[error("these windows do not take their later states, which move shades or let more light in: {0}")]
    StatesUnread(String),
    #[error("these spaces are outdoors or have nowhere to stand, and do not count: {0}")]
    LeftOut(String),
    #[error("these windows light no space, so a room may be missing from the file and from the results: {0}")]
    NoSpace(String),
    #[error("rooms are open to the sky: {0}")]
    OpenRooms(String),
    #[error("sensors lie inside solids, at these rows: {0}")]
    BuriedSensors(String),
    #[error(
        "the panes and mirrors face thousands of ways, so some of the sun and lamplight that they throw is left out"
    )]
    TooManyMirrors,
    #[error("no room was found, so there are no sensors: give some with --sensors or --surfaces")]
    NoSensors,
    #[error("no light reaches: {0}")]
    DarkRooms(String),
    #[error("the error is still above the {promise_pct} % of this quality in: {rooms}")]
    Unsettled { rooms: String, promise_pct: f64 },
    #[error("this standard's verdict needs `hemilux annual` or, if it is by daylight factor, an overcast sky")]
    WrongRun,
    #[error("in the weather file, {0}")]
    Weather(String),
    #[error("an annual run counts daylight alone, so the lamps and emitters are off")]
    LampsOff,
    #[error("there is no sDA and no verdict after LM-83, as {0}")]
    NotLm83(&'static str),
    #[error("no verdict is given on sensors that are off the standard's grid, as {cause}: {zones}")]
    OffGrid { cause: String, zones: String },
    #[error("the project gets no verdict, as these rooms count and have none: {0}")]
    NoProjectVerdict(String),
    #[error(
        "no verdict is given, as none of these rooms counts; give them \"scored\": true under `rooms` in a study: {0}"
    )]
    NoneScored(String),
    #[error(
        "these rooms count against the project, with no window and no known use; give them one under `rooms` in a study: {0}"
    )]
    UnknownUse(String),
    #[error("these windows are not in the proposed model, and are taken to be demolished: {0}")]
    Demolished(String),
    #[error("without --weather, the windows' sunlight hours are not tested")]
    NoSunlight,
}

/// A warning that names some things, if there are any.
pub fn about<T: ToString>(warning: fn(String) -> Warning, things: impl IntoIterator<Item = T>) -> Option<Warning> {
    Some(some_of(things)).filter(|list| !list.is_empty()).map(warning)
}

/// Panes that have a wall between them and their room, each with that room.
fn buried_glass(stages: &Stages) -> IndexSet<String> {
    let Stages { scene, model, .. } = stages;
    let polygon_of = |&facet: &u32| model.facets[facet as usize].polygon;
    let (inner, outer): (Vec<_>, Vec<_>) = stages.windows().iter().partition(|window| window.room.is_some());
    let faces = inner.iter().flat_map(|window| &window.facets).map(|&facet| model.facets[facet as usize].face);
    let lit: FxHashSet<u32> = faces.flat_map(|face| model.facets_by_face.of(face as usize)).map(polygon_of).collect();
    let locator = Locator::new(stages.rooms());
    let room_behind = |middle: Point, ways: &[Vector]| {
        let points = [0.1, 0.4, 0.8].into_iter().flat_map(|m| ways.iter().map(move |way| middle + way * m));
        let mut rooms = points.filter_map(|point| Some((&stages.rooms()[locator.below(&point)?.0], point)));
        rooms.find(|(room, point)| room.height_m.is_some_and(|height| point.z < room.floor_z + height)).map(|own| own.0)
    };
    let in_walls =
        model.repairs.blind_panes.iter().filter(|pane| !lit.contains(&pane.polygon) && !pane.lets_light_through(model));
    let in_walls = in_walls.map(|pane| (pane.polygon, room_behind(pane.middle, &[pane.normal, -pane.normal])));
    let on_walls = outer.iter().filter_map(|window| {
        let polygon = polygon_of(window.facets.first()?);
        Some((polygon, Some(room_behind(window.centre, &[-window.outward])?)))
    });
    let words = |(polygon, room): (u32, Option<&spaces::Room>)| {
        let surface = scene.surface_of(polygon);
        let own = [&surface.group, &surface.object].into_iter().find(|name| !name.is_empty());
        let name = own.unwrap_or(&scene.materials[surface.material as usize].name);
        room.map_or(name.clone(), |room| format!("{name} (in {})", room.name))
    };
    in_walls.chain(on_walls).map(words).collect()
}

/// What was done with parts of the files, by kind.
pub fn remarks(stages: &Stages, are_warnings: bool) -> impl Iterator<Item = String> {
    let mut names = IndexMap::<&str, IndexSet<&String>>::new();
    for remark in stages.source.provenance.remarks.iter().filter(|own| own.is_warning == are_warnings) {
        names.entry(remark.what).or_default().insert(&remark.name);
    }
    names.into_iter().map(|(what, names)| format!("{what}: {}", some_of(names)))
}

pub fn of_model(stages: &Stages) -> Vec<Warning> {
    let not_found = stages.scene.materials.iter().filter(|material| material.standing == Standing::NotFound);
    let roofless = stages.rooms().iter().filter(|room| room.roofless_share > 0.01 && room.kind == SpaceKind::Room);
    let buried = stages.sensors.buried(&stages.model, stages.rooms());

    let warnings = [
        about(Warning::MissingFiles, &stages.source.provenance.missing),
        about(Warning::MissingMaterials, not_found.map(|material| &material.name).collect::<IndexSet<_>>()),
        stages.source.provenance.sky.clone().filter(|_| stages.study.sky != SkySpec::default()).map(Warning::OwnSky),
        about(
            Warning::StatesUnread,
            stages
                .windows()
                .iter()
                .filter(|own| stages.study.has_blinds() && own.states.as_ref().is_some_and(|own| own.unread > 0))
                .map(|own| &own.name),
        ),
        about(
            Warning::LeftOut,
            stages
                .rooms()
                .iter()
                .filter(|room| {
                    room.kind != SpaceKind::Room && use_of(room).map_or(room.kind == SpaceKind::Void, Use::is_occupied)
                })
                .map(|room| &room.name),
        ),
        about(
            Warning::NoSpace,
            stages
                .windows()
                .iter()
                .filter(|own| own.room.is_none() && !stages.scene.spaces.is_empty() && own.is_stated)
                .map(|own| &own.name),
        ),
        about(Warning::BuriedGlass, buried_glass(stages)),
        about(Warning::OpenRooms, roofless.map(|room| format!("{} ({:.0} %)", room.name, 100.0 * room.roofless_share))),
        about(Warning::BuriedSensors, buried.iter().map(|sensor| sensor + 1)),
        stages.tables.optics.has_too_many_mirrors().then_some(Warning::TooManyMirrors),
        (stages.sensors.points.is_empty() && !stages.study.is_about_windows()).then_some(Warning::NoSensors),
    ];
    warnings.into_iter().flatten().chain(remarks(stages, true).map(Warning::Remark)).collect()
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
