//! What rooms and windows are called.

use mesh::Model;
use rustc_hash::{FxHashMap, FxHashSet};
use scene::{Scene, UniqueNames, Vector, is_among, words};

use crate::room::Room;
use crate::window::{Window, stated_window};

/// Words that say nothing of which thing it is.
const EMPTY: &str = "floor floors flooring boden sol slab ground object obj mesh group grp default material cube plane box \
    product body model layer component building base surface face ifc ceiling roof terrain";

/// The name of the group or object that a facet is in.
fn part_of<'a>(model: &Model, scene: &'a Scene, facet: usize) -> &'a String {
    let surface = scene.surface_of(model.facets[facet].polygon);
    if surface.group.is_empty() { &surface.object } else { &surface.group }
}

/// What a person meant by a name, if a person gave it.
fn meaning(name: &str, scene: &Scene) -> Option<String> {
    let is_empty = |word: &String| is_among(EMPTY, word);
    let says_something =
        |piece: &&str| !piece.is_empty() && (words(piece).is_empty() || !words(piece).iter().all(is_empty));
    let kept = name.split(['_', ' ']).filter(says_something).collect::<Vec<_>>().join(" ");
    // Exporters make names from numbers, identifiers and materials.
    let is_made_up = name.len() > 32
        || name.chars().filter(char::is_ascii_digit).count() > 4
        || name.starts_with("Ifc")
        || name.contains([':', '#'])
        || scene
            .materials
            .iter()
            .any(|material| material.name == name || name.ends_with(&format!("-{}", material.name)));
    Some(kept)
        .filter(|kept| !is_made_up && kept.contains(|letter: char| !letter.is_ascii_digit() && !" .-".contains(letter)))
}

/// Puts windows in the order of their rooms, and clockwise within each. One without a name is named after the group
/// that is all its own, or else numbered.
pub fn sort_and_name(windows: &mut [Window], rooms: &[Room], model: &Model, scene: &Scene) {
    windows.sort_by_cached_key(|window| {
        let along = window.outward.cross(&Vector::z()).dot(&window.centre.coords);
        let bearing_deg = window.bearing_deg.map_or(400.0, |bearing| (bearing + 45.1).rem_euclid(360.0));
        let place =
            [bearing_deg / 10.0, 10.0 * along, 10.0 * window.centre.z, 10.0 * window.centre.x, 10.0 * window.centre.y];
        (window.room.unwrap_or(usize::MAX), place.map(|value| (value + 0.137).round() as i64))
    });
    let parts_of = |window: &Window| window.facets.iter().map(|&facet| part_of(model, scene, facet as usize)).collect();
    let parts: Vec<FxHashSet<&String>> = windows.iter().map(parts_of).collect();
    let mut uses = FxHashMap::default();
    parts.iter().flatten().for_each(|&part| *uses.entry(part).or_insert(0) += 1);
    let mut taken = UniqueNames::default();
    windows.iter().filter(|window| !window.name.is_empty()).for_each(|window| _ = taken.take(&window.name));
    for (window, parts) in windows.iter_mut().zip(&parts).filter(|(window, _)| window.name.is_empty()) {
        let stated = window.inner_facets.iter().find_map(|&facet| stated_window(model, scene, facet));
        let own = parts.iter().next().filter(|part| parts.len() == 1 && uses[**part] == 1);
        // "Glazing" names a kind, and "W3" or "Kitchen window" a window.
        let is_particular =
            |name: &String| words(name).len() > 1 || name.contains(|letter: char| letter.is_ascii_digit());
        let own = || own.and_then(|part| meaning(part, scene)).filter(|name| is_particular(name) && !taken.has(name));
        window.name = stated.map(|own| own.name.clone()).or_else(own).map_or(String::new(), |name| taken.take(&name));
    }
    let has_storeys = rooms.iter().any(|room| room.storey > 0);
    let mut counts = FxHashMap::default();
    for window in windows.iter_mut() {
        let storey = window.room.filter(|_| has_storeys).map(|room| rooms[room].storey + 1);
        while window.name.is_empty() {
            let count = counts.entry(storey).and_modify(|count| *count += 1).or_insert(1);
            let name = storey.map_or(format!("W{count}"), |storey| format!("W{storey}.{count:02}"));
            window.name = if taken.has(&name) { String::new() } else { taken.take(&name) };
        }
    }
}

/// A room without a name is named after the group that its floor is in, if that is its own and says more than "floor".
pub fn give(rooms: &mut [Room], model: &Model, scene: &Scene) {
    if rooms.iter().all(|room| !room.name.is_empty()) {
        return;
    }
    let of_floor = |room: &Room| {
        let mut counts = FxHashMap::default();
        for &facet in &room.floor_facets {
            *counts.entry(part_of(model, scene, facet)).or_insert(0) += 1;
        }
        counts.into_iter().find(|(_, count)| 2 * count > room.floor_facets.len()).map(|(name, _)| name)
    };
    let floors: Vec<Option<&String>> = rooms.iter().map(of_floor).collect();
    let meanings: Vec<Option<String>> =
        floors.iter().map(|floor| floor.and_then(|name| meaning(name, scene))).collect();
    let name = |(number, room): (usize, &Room)| {
        let own = meanings[number]
            .clone()
            .filter(|_| meanings.iter().filter(|other| **other == meanings[number]).count() == 1);
        let on_storey = rooms[..=number].iter().filter(|other| other.storey == room.storey).count();
        own.unwrap_or_else(|| {
            if rooms.iter().all(|other| other.storey == 0) {
                format!("Room {on_storey}")
            } else {
                format!("Room {}.{on_storey:02}", room.storey + 1)
            }
        })
    };
    let names: Vec<String> = rooms.iter().enumerate().map(name).collect();
    rooms.iter_mut().zip(names).filter(|(room, _)| room.name.is_empty()).for_each(|(room, name)| room.name = name);
}
