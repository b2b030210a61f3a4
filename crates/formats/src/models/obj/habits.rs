//! Exporters' known habits in MTL files, which show only in a library as a whole.

use rustc_hash::FxHashMap;
use scene::{Polygons, Rgb, Surface, Vector, says_glass, says_placeholder};

use super::mtl::MtlMaterial;

/// Some programs let a colour run a little over 1.
pub const BRIGHTEST_KD: f32 = 2.0;

/// A material as its exporter meant it.
#[derive(Clone, Default)]
pub struct Reading {
    pub own: MtlMaterial,
    /// It only stands in for the finishes of floors, walls and ceilings.
    pub is_placeholder: bool,
    /// What was changed, to follow the material's origin.
    pub repair: String,
}

/// The materials that some surfaces name, by those names.
pub fn undone(
    polygons: &Polygons,
    surfaces: &[Surface],
    stated: &FxHashMap<String, MtlMaterial>,
) -> FxHashMap<String, Reading> {
    // The OBJ and its library may have been saved by programs that differ on case.
    let mut by_lower_case: FxHashMap<String, Option<&MtlMaterial>> = FxHashMap::default();
    for (name, own) in stated {
        by_lower_case.entry(name.to_lowercase()).and_modify(|only| *only = None).or_insert(Some(own));
    }
    let mut used = FxHashMap::<String, Reading>::default();
    for name in surfaces.iter().map(|surface| &surface.material_name) {
        if !used.contains_key(name)
            && let Some(own) = stated.get(name).or_else(|| *by_lower_case.get(&name.to_lowercase())?)
        {
            used.insert(name.clone(), Reading { own: own.clone(), ..Reading::default() });
        }
    }
    undo_bytes(&mut used);
    undo_inverted_opacity(&mut used);
    find_placeholders(polygons, surfaces, &mut used);
    used
}

/// Colours from 0 to 255.
fn undo_bytes(used: &mut FxHashMap<String, Reading>) {
    let channels = || used.values().filter_map(|reading| reading.own.diffuse).flat_map(|colour| colour.0);
    if channels().any(|channel| channel > BRIGHTEST_KD)
        && channels().all(|channel| channel.fract() == 0.0 && channel <= 255.0)
    {
        for reading in used.values_mut() {
            reading.own.diffuse = reading.own.diffuse.map(|colour| colour * 255_f32.recip());
            reading.repair += ", out of 255";
        }
    }
}

/// `Tr 1` or `d 0` on every solid thing, which MeshLab and others wrote for "opaque".
fn undo_inverted_opacity(used: &mut FxHashMap<String, Reading>) {
    let opacities = |of_glass: bool| {
        used.iter().filter(move |(name, _)| says_glass(name) == of_glass).filter_map(|(_, reading)| reading.own.opacity)
    };
    let Some(habit @ (0.0, keyword)) = opacities(false).next() else { return };
    // If the program has it backward, there is no telling what it means by a value in between.
    let is_doubtful = |(opacity, own): (f32, &str)| own == keyword && opacity > 0.0 && opacity < 1.0;
    let solid = used.keys().filter(|name| !says_glass(name)).count();
    if opacities(false).filter(|own| *own == habit).count() == solid && !opacities(true).any(is_doubtful) {
        for reading in used.values_mut().filter(|reading| reading.own.opacity.is_some_and(|own| own.1 == keyword)) {
            reading.own.opacity = None;
            reading.repair += &format!(", without its {keyword}");
        }
    }
}

fn find_placeholders(polygons: &Polygons, surfaces: &[Surface], used: &mut FxHashMap<String, Reading>) {
    let is_white = |colour: Rgb| colour.is_grey() && colour.max() >= 0.99;
    let is_suspect = |name: &str, own: &MtlMaterial| {
        own.appearance.colour_map.is_none()
            && own.emissive.is_none_or(Rgb::is_black)
            && own.diffuse.is_some_and(|colour| is_white(colour) || (says_placeholder(name) && colour.max() > 0.3))
    };
    if !used.iter().any(|(name, reading)| is_suspect(name, &reading.own)) {
        return;
    }
    // For each surface: the area that it shows along each axis.
    let mut of_surface = vec![Vector::zeros(); surfaces.len()];
    for polygon in 0..polygons.len() {
        of_surface[polygons.surfaces[polygon] as usize] += polygons.area_vector(polygon).abs();
    }
    let mut areas = FxHashMap::<&str, Vector>::default();
    for (surface, area) in surfaces.iter().zip(&of_surface) {
        *areas.entry(&surface.material_name).or_default() += area;
    }
    let whole = of_surface.iter().sum::<Vector>().sum();
    for (name, reading) in used.iter_mut().filter(|(name, reading)| is_suspect(name, &reading.own)) {
        let area = areas[name.as_str()];
        // White paint is a finish too, but not of nearly everything.
        let least_share = if says_placeholder(name) { 0.2 } else { 0.8 };
        reading.is_placeholder = area.min() > 0.03 * area.sum() && area.sum() > least_share * whole;
    }
}
