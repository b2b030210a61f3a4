//! What rooms are called.

use mesh::Model;
use rustc_hash::FxHashMap;
use scene::{Scene, words};

use crate::room::Room;

/// A room without a name is named after the group that its floor is in, if that is its own and says more than "floor".
pub fn give(rooms: &mut [Room], model: &Model, scene: &Scene) {
    const EMPTY: [&str; 26] = [
        "floor",
        "floors",
        "flooring",
        "boden",
        "sol",
        "slab",
        "ground",
        "object",
        "obj",
        "mesh",
        "group",
        "grp",
        "default",
        "material",
        "cube",
        "plane",
        "box",
        "product",
        "body",
        "model",
        "layer",
        "component",
        "building",
        "base",
        "surface",
        "face",
    ];
    let of_floor = |room: &Room| {
        let mut counts = FxHashMap::default();
        for &facet in &room.floor_facets {
            let surface = scene.surface_of(model.facets[facet].polygon);
            *counts.entry(if surface.group.is_empty() { &surface.object } else { &surface.group }).or_insert(0) += 1;
        }
        counts.into_iter().find(|(_, count)| 2 * count > room.floor_facets.len()).map(|(name, _)| name)
    };
    let floors: Vec<Option<&String>> = rooms.iter().map(of_floor).collect();
    let meaning = |name: &String| {
        let kept: Vec<&str> = name
            .split(['_', ' '])
            .filter(|piece| {
                !piece.is_empty()
                    && (words(piece).is_empty() || !words(piece).iter().all(|word| EMPTY.contains(&word.as_str())))
            })
            .collect();
        // Exporters make names from numbers, identifiers and materials.
        let is_made_up = name.len() > 32
            || name.chars().filter(char::is_ascii_digit).count() > 4
            || scene
                .materials
                .iter()
                .any(|material| material.name == *name || name.ends_with(&format!("-{}", material.name)));
        Some(kept.join(" ")).filter(|kept| {
            !is_made_up && kept.contains(|letter: char| !letter.is_ascii_digit() && !" .-".contains(letter))
        })
    };
    let meanings: Vec<Option<String>> = floors.iter().map(|floor| floor.and_then(meaning)).collect();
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
