//! What would make a result a guess.

use indexmap::IndexSet;
use scene::{Material, Point, Role, Standing, words};
use spaces::Zone;

use crate::error::{Error, Result};
use crate::output::some_of;
use crate::resolve::assessment::use_of;
use crate::resolve::patterns;
use crate::stages::Stages;
use crate::study::SkySpec;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Doubt {
    pub cause: String,
    pub hint: String,
}

impl From<Doubt> for Error {
    fn from(Doubt { cause, hint }: Doubt) -> Self {
        Self::study(cause, hint)
    }
}

impl std::fmt::Display for Doubt {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}; {}", self.cause, self.hint)
    }
}

fn place(stages: &Stages, point: Point) -> String {
    let [x, y, z] = stages.frame().to_model_rounded(point, 2).into();
    format!("{x}, {y}, {z}")
}

/// Those that leave no result worth having.
pub fn of_model(stages: &Stages) -> Vec<Doubt> {
    let Stages { scene, model, .. } = stages;
    let material_of = |polygon: u32| scene.surface_of(polygon).material as usize;
    let mut is_used = vec![false; scene.materials.len()];
    let mut is_massive = is_used.clone();
    model.repairs.massive_glass.iter().for_each(|&polygon| is_massive[material_of(polygon)] = true);
    if scene.materials.iter().any(|material| {
        matches!(material.standing, Standing::Impossible(_) | Standing::Unread(_) | Standing::ShownClear)
    }) {
        let mut has_opaque = vec![false; model.components.len()];
        let opaque = (0..model.facets.len()).filter(|&facet| !model.is_glass(facet));
        opaque.for_each(|facet| has_opaque[model.face_of(facet).component as usize] = true);
        for facet in &model.facets {
            let solid = model.components[model.faces[facet.face as usize].component as usize];
            is_used[material_of(facet.polygon)] = true;
            is_massive[material_of(facet.polygon)] |= solid.is_closed
                && !has_opaque[model.faces[facet.face as usize].component as usize]
                && solid.size_m.min() > 1.5;
        }
    }
    let of_material = |(number, Material { name, standing, .. }): (usize, &Material)| {
        let is_structure =
            || ["wall", "floor", "ceiling", "roof", "slab"].contains(&words(name).concat().trim_end_matches('s'));
        let why = match standing {
            Standing::Impossible(why) => format!("is like no real surface: {why}"),
            Standing::Unread(why) => format!("cannot be followed: {why}"),
            Standing::ShownClear if is_massive[number] || is_structure() => {
                "is like no real surface: it is transparent, but on a wall, a slab or a whole solid".to_owned()
            }
            _ => return None,
        };
        is_used[number].then(|| Doubt {
            cause: format!("the material '{name}' {why}"),
            hint: format!(
                "say what it is, as in --material '{name}=0.5' or '{name}=glass:0.65', or add --without '{name}'"
            ),
        })
    };
    let has_own_sensors = !stages.sensors.is_given.is_empty() && !stages.sensors.is_given.contains(&false);
    let floorless = stages
        .spaces
        .floorless
        .filter(|_| !has_own_sensors && stages.study.rooms.is_empty() && !stages.study.is_about_windows());
    let floorless = floorless.map(|point| Doubt {
        cause: format!("the space at {} has walls, a ceiling and a window, but no floor", place(stages, point)),
        hint: "export the model with its floor slabs".to_owned(),
    });
    let sky = stages
        .source
        .provenance
        .sky
        .as_ref()
        .filter(|_| stages.study.sky == SkySpec::default() && !stages.study.is_about_windows());
    let sky = sky.map(|place| Doubt {
        cause: format!("{place}: a scene's own sky and sun are not read"),
        hint: "say which to take in their place, as with --sky overcast or --weather".to_owned(),
    });
    scene
        .materials
        .iter()
        .enumerate()
        .filter_map(of_material)
        .chain(of_losses(stages))
        .chain(floorless)
        .chain(sky)
        .collect()
}

/// Elements that the building would not be whole without.
fn of_losses(stages: &Stages) -> Option<Doubt> {
    let kept = stages.scene.surfaces.iter().filter(|surface| surface.role != Role::Omitted);
    let lost = kept.filter_map(|surface| {
        let element = surface.element.as_ref()?;
        Some((&surface.file, &element.name, element.tags.last()?, element.loss.as_ref()?))
    });
    let lost: IndexSet<_> = lost.collect();
    let (file, _, tag, _) = lost.first()?;
    Some(Doubt {
        cause: format!(
            "{file} is incomplete, as elements lack geometry: {}",
            some_of(lost.iter().map(|(_, name, tag, why)| format!("{tag} '{name}' ({why})")))
        ),
        hint: format!(
            "export it again, as a Reference View or with tessellated shapes, or leave each out, as with --without '{tag}'"
        ),
    })
}

pub fn check_model(stages: &Stages) -> Result<()> {
    of_model(stages).into_iter().next().map_or(Ok(()), |doubt| Err(doubt.into()))
}

/// Why the list of the windows that a proposal may harm would be short of some.
pub fn of_sunken_panes(stages: &Stages) -> Option<Doubt> {
    let Stages { scene, model, .. } = stages;
    let is_tested = |&facet: &usize| scene.surface_of(model.facets[facet].polygon).role != Role::Context;
    let panes = spaces::sunken_panes(model, stages.windows()).into_iter().filter(is_tested);
    let places = some_of(panes.map(|facet| format!("({})", place(stages, model.outline(facet).middle()))));
    (!places.is_empty()).then(|| Doubt {
        cause: format!("in {}, glass lies just inside a wall that has no opening, near {places}", stages.study.title()),
        hint: "move it on to the wall, draw the window under `windows` in a study, or name it with --context"
            .to_owned(),
    })
}

/// Why no verdict can be given on a room.
pub fn of_room(stages: &Stages, number: usize) -> Option<Doubt> {
    let room = &stages.rooms()[number];
    let name = &room.name;
    let leave_out = format!("or give it {{\"found\": \"{name}\", \"scored\": false}} under `rooms` in a study");
    if !room.has_ceiling() {
        return Some(Doubt {
            cause: format!("{name} has no ceiling"),
            hint: format!("export the model with its roof, {leave_out}"),
        });
    }
    let leak = stages.windows.leaks.iter().find(|leak| leak.room == number)?;
    Some(Doubt {
        cause: format!(
            "{:.0} % of the direct sky in {name} comes through no window, but near {}",
            100.0 * leak.share,
            place(stages, leak.place)
        ),
        hint: format!("close the gap, add it under `windows`, {leave_out}"),
    })
}

/// Why no verdict can be given on any room.
fn of_glazing(stages: &Stages) -> Option<Doubt> {
    let rooms = stages.rooms();
    let roofless = (0..rooms.len()).filter(|&room| !rooms[room].has_ceiling());
    let with_windows: IndexSet<usize> =
        stages.windows().iter().filter_map(|window| window.room).chain(roofless).collect();
    let lit_m2: f64 = with_windows.iter().map(|&room| rooms[room].area_m2).sum();
    let has_glass = stages.model.materials.iter().any(Material::transmits);
    let cause = if !has_glass && 2.0 * lit_m2 < rooms.iter().map(|room| room.area_m2).sum() {
        let windowless = (0..rooms.len()).filter(|room| !with_windows.contains(room)).map(|room| &rooms[room].name);
        format!(
            "no material of {} is glass, and these rooms have no opening: {}",
            stages.study.title(),
            some_of(windowless)
        )
    } else if stages.windows().is_empty() && stages.study.is_about_windows() {
        format!("no window or glass was found in {}", stages.study.title())
    } else {
        return None;
    };
    let hint = patterns::glazing_hint(&stages.scene)
        .unwrap_or("name the glazing with --material 'NAME=glass:0.65'".to_owned());
    Some(Doubt { cause, hint: format!("{hint}; `hemilux check` lists the names") })
}

/// Why a zone gets no verdict. It is nothing against a room that the study leaves out of the score.
pub fn of_zone(stages: &Stages, zone: &Zone) -> Option<Doubt> {
    of_room(stages, zone.room.filter(|&room| stages.rooms()[room].is_scored)?)
}

/// Before a run that gives verdicts. Those that were not asked for by name are only withheld where they are in doubt.
pub fn check_verdicts(stages: &Stages) -> Result<()> {
    let is_asked = stages.study.standard.is_some() && !stages.study.is_about_windows();
    let of_zones = || stages.sensors.zones.iter().filter(|_| is_asked).find_map(|zone| of_zone(stages, zone));
    let of_uses = || {
        let rooms = stages.sensors.zones.iter().filter_map(|zone| Some(&stages.rooms()[zone.room?]));
        let unknown: IndexSet<&String> =
            rooms.filter(|room| room.is_scored && use_of(room).is_none()).map(|room| &room.name).collect();
        Some(Doubt {
            hint: format!(
                "give each one under `rooms` in a study, as in {{\"found\": \"{}\", \"use\": \"bedroom\"}}",
                unknown.first()?
            ),
            cause: format!("this standard's targets go by use, and these rooms' names tell none: {}", some_of(unknown)),
        })
    };
    let of_uses = || stages.study.rules().needs_uses.then(of_uses)?;
    of_glazing(stages).or_else(of_zones).or_else(of_uses).map_or(Ok(()), |doubt| Err(doubt.into()))
}
