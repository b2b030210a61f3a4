//! Lays a study's rooms and windows over those that were found.

use indexmap::IndexMap;
use mesh::{Convex, Model};
use metrics::Use;
use rustc_hash::FxHashSet;
use scene::{Frame, Opening, Point, Scene, Space, SpaceKind};
use spaces::{Blind, Room, Windows};
use visibility::Bounds;

use super::assessment::{is_occupied, use_of};
use super::patterns;
use crate::error::{Error, Result};
use crate::study::{RoomSpec, Study};

/// A drawn outline is level, or flat, to within this.
const FLAT_M: f64 = 0.05;

fn in_scene(frame: &Frame, model: &Model, corners: &[[f64; 3]], key: &str) -> Result<Vec<Point>> {
    let points: Vec<Point> = corners.iter().map(|&corner| frame.to_scene(corner.into())).collect();
    let reach = model.bounds().padded(10.0);
    if points.iter().all(|point| reach.overlaps(&Bounds::around([*point]))) {
        return Ok(points);
    }
    Err(Error::study(
        format!("{key} reaches far outside the model"),
        "give its corners in the model's own coordinates and units",
    ))
}

/// The spaces that an entry states, unless it is about rooms that were found.
fn stated(spec: &RoomSpec, key: &str, frame: &Frame, scene: &Scene, model: &Model) -> Result<Vec<Space>> {
    if let Some((corners, name)) = spec.outline.as_ref().zip(spec.name.clone()) {
        let outline = in_scene(frame, model, corners, key)?;
        if outline.iter().any(|corner| (corner.z - outline[0].z).abs() > FLAT_M) {
            return Err(Error::study(
                format!("the outline of {key} is not level"),
                "give each level an entry, all with one name",
            ));
        }
        let holes = spec.holes.iter().flatten().map(|hole| in_scene(frame, model, hole, key)).collect::<Result<_>>()?;
        return Ok(vec![Space { name, outline, holes, ..Space::default() }]);
    }
    let Some(pattern) = &spec.surfaces else { return Ok(Vec::new()) };
    let wanted = patterns::surfaces(pattern, scene)?;
    let mut by_name = IndexMap::<&str, Vec<usize>>::new();
    for polygon in (0..scene.polygons.len()).filter(|&polygon| wanted[scene.polygons.surfaces[polygon] as usize]) {
        let surface = scene.surface_of(polygon as u32);
        let own = [&surface.group, &surface.object, &surface.material_name].into_iter().find(|name| !name.is_empty());
        by_name.entry(own.unwrap_or(pattern)).or_default().push(polygon);
    }
    let floors =
        |(own, polygons): (&&str, &Vec<usize>)| spaces::floors_of(scene, polygons, spec.name.as_deref().unwrap_or(own));
    let spaces: Vec<Space> = by_name.iter().flat_map(floors).collect();
    if spaces.is_empty() {
        return Err(Error::study(
            format!("the surfaces '{pattern}' of {key} have no level face"),
            "name floors, or solids that fill rooms",
        ));
    }
    Ok(spaces)
}

pub fn rooms(study: &Study, frame: &Frame, scene: &Scene, model: &Model, mut found: Vec<Room>) -> Result<Vec<Room>> {
    if study.rooms.is_empty() {
        found.iter_mut().for_each(|room| room.is_scored = is_occupied(room));
        return Ok(found);
    }
    let matches =
        |spec: &RoomSpec| spec.found.as_ref().map_or(Ok(Vec::new()), |pattern| patterns::rooms(pattern, &found));
    let matches: Vec<Vec<usize>> = study.rooms.iter().map(matches).collect::<Result<_>>()?;
    let mut spaces = Vec::new();
    // The names that each entry's rooms end up with.
    let mut names: Vec<FxHashSet<String>> = Vec::new();
    for (number, (spec, rooms)) in study.rooms.iter().zip(&matches).enumerate() {
        spec.name.iter().for_each(|name| rooms.iter().for_each(|&room| found[room].name.clone_from(name)));
        let own = stated(spec, &format!("rooms[{number}]"), frame, scene, model)?;
        names.push(own.iter().map(|space| space.name.clone()).collect());
        spaces.extend(own);
    }
    names
        .iter_mut()
        .zip(&matches)
        .for_each(|(names, rooms)| names.extend(rooms.iter().map(|&room| found[room].name.clone())));

    let mut by_name = IndexMap::<String, Vec<Room>>::new();
    spaces::with_stated(model, found, &spaces)
        .into_iter()
        .for_each(|room| by_name.entry(room.name.clone()).or_default().push(room));
    if let Some(lost) = spaces.iter().find(|space| !by_name.contains_key(&space.name)) {
        return Err(Error::study(
            format!("the room '{}' has no floor of its own", lost.name),
            "give it an area that no smaller room covers",
        ));
    }
    let mut rooms = Vec::new();
    for (name, parts) in by_name {
        if parts.iter().any(|part| (part.floor_z - parts[0].floor_z).abs() > 1.9) {
            return Err(Error::study(
                format!("the parts of the room '{name}' are on different storeys"),
                "give them different names",
            ));
        }
        let Some(mut room) = spaces::joined(&parts) else { continue };
        let mut is_outdoors = false;
        let mut is_scored = None;
        for (spec, _) in study.rooms.iter().zip(&names).filter(|(_, names)| names.contains(&name)) {
            room.usage = spec.usage.clone().or(room.usage);
            room.height_m = spec.height.or(room.height_m);
            is_scored = spec.scored.or(is_scored);
            is_outdoors = spec.outdoors.unwrap_or(is_outdoors);
            room.kind = if spec.outdoors == Some(false) { SpaceKind::Room } else { room.kind };
        }
        room.is_scored = is_scored.unwrap_or_else(|| is_occupied(&room));
        rooms.extend((!is_outdoors).then_some(room));
    }
    Ok(spaces::in_storeys(rooms))
}

/// The study with every room as an outline.
pub fn with_outlines(study: &Study, frame: &Frame, rooms: &[Room]) -> Study {
    let in_model = |ring: &Vec<Point>| -> Vec<[f64; 3]> {
        ring.iter().map(|&corner| frame.to_model_rounded(corner, 3).into()).collect()
    };
    let specs = |room: &Room| {
        let spec = |space: &Space| RoomSpec {
            name: Some(room.name.clone()),
            outline: Some(in_model(&space.outline)),
            holes: Some(space.holes.iter().map(in_model).collect()).filter(|holes: &Vec<_>| !holes.is_empty()),
            // An outline has no categories to tell its use.
            usage: room
                .usage
                .clone()
                .or(use_of(room).filter(|_| !room.categories.is_empty()).map(|own| own.name().to_owned())),
            outdoors: (room.kind != SpaceKind::Room).then_some(true),
            scored: Some(room.is_scored).filter(|&own| own != use_of(room).is_none_or(Use::is_occupied)),
            ..RoomSpec::default()
        };
        room.spaces().iter().map(spec).collect::<Vec<_>>()
    };
    let outdoors = study.rooms.iter().filter(|spec| spec.outdoors == Some(true)).cloned();
    Study { rooms: outdoors.chain(rooms.iter().flat_map(specs)).collect(), ..study.clone() }
}

pub fn windows(study: &Study, frame: &Frame, scene: &Scene, model: &Model, rooms: &[Room]) -> Result<Windows> {
    let mut stated = Vec::new();
    let mut names = Vec::new();
    for (number, spec) in study.windows.iter().enumerate() {
        let key = format!("windows[{number}]");
        names.push(spec.name.clone().unwrap_or(format!("Added {}", stated.len() + 1)));
        let Some(corners) = &spec.outline else { continue };
        let outline = Convex(in_scene(frame, model, corners, &key)?.into_iter().collect());
        let is_convex = || outline.fences().all(|fence| outline.heights(&fence)[1] < FLAT_M);
        if !(outline.area_m2() > 1e-4
            && outline.heights(&outline.plane()).iter().all(|m| m.abs() < FLAT_M)
            && is_convex())
        {
            return Err(Error::study(
                format!("the outline of {key} is not flat and convex"),
                "give the corners in order, around the opening",
            ));
        }
        stated.push(Opening { name: names[number].clone(), outline: outline.0.to_vec() });
    }
    let mut windows = spaces::windows(model, scene, rooms, &stated);
    let found: Vec<String> = windows.list.iter().map(|window| window.name.clone()).collect();
    for (spec, name) in study.windows.iter().zip(&names) {
        let numbers = match &spec.found {
            Some(pattern) => patterns::windows(pattern, &found)?,
            None => (0..found.len()).filter(|&number| found[number] == *name).collect(),
        };
        for number in numbers {
            let window = &mut windows.list[number];
            spec.name.iter().for_each(|name| window.name.clone_from(name));
            window.is_scored = spec.scored.unwrap_or(window.is_scored);
            match spec.blind.as_deref() {
                Some("none") => window.blind = Blind::None,
                Some(label) => window.blind = Blind::Group(label.to_owned()),
                None => {}
            }
        }
    }
    let mut seen = FxHashSet::default();
    if let Some(twin) = windows.list.iter().find(|window| !seen.insert(&window.name)) {
        return Err(Error::study(
            format!("two windows are called '{}'", twin.name),
            "give each a name of its own, or one outline around both",
        ));
    }
    Ok(windows)
}
