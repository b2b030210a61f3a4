//! Names: patterns that pick parts of a model, the words that mean glass, and what rooms are called.

use formats::Import;
use mesh::Model;
use mesh::rooms::Room;
use rustc_hash::FxHashMap;
use scene::Scene;
use wildmatch::WildMatch;

use crate::{Error, Result};

fn pattern_matches(pattern: &str) -> impl Fn(&str) -> bool + use<> {
    let pattern = WildMatch::new(&pattern.to_lowercase());
    move |name| !name.is_empty() && pattern.matches(&name.to_lowercase())
}

/// For each thing, whether any of its names matches. A pattern that matches nothing is an error.
pub(crate) fn matching(pattern: &str, what: &str, things: &[Vec<&str>]) -> Result<Vec<bool>> {
    let matches = pattern_matches(pattern);
    let found: Vec<bool> =
        things.iter().map(|names| pattern == "*" || names.iter().any(|name| matches(name))).collect();
    if found.contains(&true) {
        return Ok(found);
    }
    let bare = pattern.replace(['*', '?'], "").to_lowercase();
    let likeness = |name: &&&str| {
        strsim::jaro_winkler(&bare, &name.to_lowercase()) + f64::from(u8::from(name.to_lowercase().contains(&bare)))
    };
    let nearest =
        things.iter().flatten().filter(|name| !name.is_empty()).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let hint =
        nearest.map_or("`hemilux check` lists the names".to_owned(), |name| format!("the nearest name is '{name}'"));
    Err(Error::study(format!("'{pattern}' matches no {what}"), hint))
}

/// The names of each part: its material, object, group and file, and each of several groups.
pub(super) fn of_parts(import: &Import) -> Vec<Vec<&str>> {
    let mut all = Vec::new();
    for formats::Part { file, object, group, material, .. } in &import.parts {
        let file = import
            .files
            .get(*file)
            .map_or([None; 2], |path| [path.file_stem(), path.file_name()])
            .map(|name| name.and_then(|name| name.to_str()).unwrap_or_default());
        all.push(
            [material, object, group]
                .map(String::as_str)
                .into_iter()
                .chain(file)
                .chain(group.split(' ').filter(|_| group.contains(' ')))
                .collect(),
        );
    }
    all
}

/// The words of a name, in lower case: "OfficeWindow_02" has "office" and "window".
pub(super) fn words(name: &str) -> Vec<String> {
    let mut words = Vec::<String>::new();
    let mut last = ' ';
    for letter in name.chars() {
        if letter.is_alphabetic() && (!last.is_alphabetic() || (last.is_lowercase() && letter.is_uppercase())) {
            words.push(String::new());
        }
        words
            .last_mut()
            .filter(|_| letter.is_alphabetic())
            .into_iter()
            .for_each(|word| word.extend(letter.to_lowercase()));
        last = letter;
    }
    words
}

pub(super) fn says_glass(name: &str) -> bool {
    const WORDS: [&str; 24] = [
        "glass",
        "glasses",
        "glazing",
        "glazings",
        "glaz",
        "verre",
        "vitre",
        "vitres",
        "vitrage",
        "vitrages",
        "vidrio",
        "vidrios",
        "vidro",
        "vidros",
        "vidre",
        "cristal",
        "acristalamiento",
        "vetro",
        "vetri",
        "vetrata",
        "szkło",
        "sklo",
        "lasi",
        "üveg",
    ];
    // Things that are made of glass or hold it, and let no light through.
    const OPAQUE: [&str; 22] = [
        "wool", "wolle", "laine", "lana", "fiber", "fibre", "fibra", "faser", "frame", "rahmen", "cadre", "mullion",
        "bead", "gasket", "tile", "mosaic", "opaque", "spandrel", "foam", "dougla", "glasgow", "spiegel",
    ];
    let words = words(name);
    let is_glass = |word: &String| {
        WORDS.contains(&word.as_str())
            || ["glass", "glas", "glazing", "glasung"].iter().any(|end| word.ends_with(end))
            || word.starts_with("glass")
            || word.starts_with("glassch")
    };
    words.iter().any(is_glass)
        && !words.iter().any(|word| {
            OPAQUE.iter().any(|opaque| word.starts_with(opaque) || word.ends_with(opaque)) && word != "frameless"
        })
}

/// How to make glass of the part whose name suggests a window, if there is one.
pub(super) fn glazing_hint(import: &Import) -> Option<String> {
    let window = of_parts(import).into_iter().flatten().find(|name| says_window(name))?;
    Some(format!("name the glazing, for example --material '{window}=glass:0.65'"))
}

fn says_window(name: &str) -> bool {
    words(name).iter().any(|word| {
        [
            "window", "fenster", "fenêtre", "fenetre", "ventana", "finestra", "janela", "pane", "skylight", "vindu",
            "fönster", "raam",
        ]
        .iter()
        .any(|start| word.starts_with(start) && word != "panel")
    })
}

/// A room is named after the group that its floor is in, if that is its own and says more than "floor".
pub(super) fn of_rooms(rooms: &[Room], model: &Model, scene: &Scene) -> Vec<String> {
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
            let surface = &scene.surfaces[scene.polygons.surfaces[model.facets[facet].polygon as usize] as usize];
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
    rooms.iter().enumerate().map(name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glass_is_known_by_its_name_in_several_languages() {
        for name in [
            "Translucent_Glass_Gray",
            "GLAZING-01",
            "Isolierglas",
            "Verglasung",
            "double vitrage",
            "vidrioClaro",
            "Frameless glass",
        ] {
            assert!(says_glass(name), "{name}");
        }
        for name in
            ["Window", "Douglas fir", "Fiberglass", "glass wool", "Glazed tile", "Glazing_Frame", "Glasgow brick"]
        {
            assert!(!says_glass(name), "{name}");
        }
    }
}
