//! Patterns that pick surfaces and rooms by name.

use scene::{Scene, Surface};
use spaces::Room;
use wildmatch::WildMatch;

use crate::error::{Error, Result};

fn pattern_matches(pattern: &str) -> impl Fn(&str) -> bool + use<> {
    let pattern = WildMatch::new(&pattern.to_lowercase());
    move |name| !name.is_empty() && pattern.matches(&name.to_lowercase())
}

/// For each thing, whether any of its names matches. A pattern that matches nothing is an error.
fn matching(pattern: &str, what: &str, things: &[Vec<&str>]) -> Result<Vec<bool>> {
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

/// A surface's first names are those of its object and its file.
const WIDER_NAMES: usize = 3;

/// The names of each surface: its object, file, material and group, each of several groups, and its element's tags.
pub fn names_of_surfaces(scene: &Scene) -> Vec<Vec<&str>> {
    let mut all = Vec::new();
    for Surface { material_name, object, group, file, element, .. } in &scene.surfaces {
        let stem = file.rsplit_once('.').map_or(&file[..], |parts| parts.0);
        let groups = group.split(' ').filter(|_| group.contains(' ') && element.is_none());
        let tags = element.iter().flat_map(|own| &own.tags).map(String::as_str);
        all.push([object, stem, file, material_name, group].into_iter().chain(groups).chain(tags).collect());
    }
    all
}

/// For each surface, whether a pattern matches it: by its material or group or, if none matches, by any name.
pub fn surfaces(pattern: &str, scene: &Scene) -> Result<Vec<bool>> {
    let names = names_of_surfaces(scene);
    // Otherwise `glass*` would turn all of glass-option.obj into glass.
    let own: Vec<Vec<&str>> = names.iter().map(|names| names[WIDER_NAMES..].to_vec()).collect();
    matching(pattern, "", &own).or_else(|_| matching(pattern, "material, group, object or file", &names))
}

/// The numbers of the rooms that a pattern matches.
pub fn rooms(pattern: &str, rooms: &[Room]) -> Result<Vec<usize>> {
    let wanted = matching(pattern, "room", &rooms.iter().map(|room| vec![room.name.as_str()]).collect::<Vec<_>>())?;
    Ok((0..rooms.len()).filter(|&room| wanted[room]).collect())
}

/// The numbers of the windows that a pattern matches.
pub fn windows(pattern: &str, names: &[String]) -> Result<Vec<usize>> {
    let wanted = matching(pattern, "window", &names.iter().map(|name| vec![name.as_str()]).collect::<Vec<_>>())?;
    Ok((0..names.len()).filter(|&window| wanted[window]).collect())
}

/// How to make glass of the surface whose name suggests a window, if there is one.
pub fn glazing_hint(scene: &Scene) -> Option<String> {
    let window = names_of_surfaces(scene)
        .into_iter()
        .flat_map(|names| [&names[WIDER_NAMES..], &names[..WIDER_NAMES]].concat())
        .find(|name| scene::says_window(name))?;
    Some(format!("name the glazing, for example --material '{window}=glass:0.65'"))
}
