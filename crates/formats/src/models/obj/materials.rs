//! The rules by which an MTL's display values, and a model's names, become materials.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use scene::bsdf::{CUSTOMARY_TRANSMITTANCE, MOST_REFLECTANCE};
use scene::{Appearance, Bsdf, Material, Polygons, Rgb, Standing, Surface, says_glass, says_placeholder};

use super::habits::{self, Reading};
use super::mtl::MtlMaterial;

/// Makes the materials of one file's surfaces, and gives each surface the number of its own.
pub fn give_materials(
    polygons: &Polygons,
    surfaces: &mut [Surface],
    file: &str,
    stated: &FxHashMap<String, MtlMaterial>,
) -> Vec<Material> {
    let used = habits::undone(polygons, surfaces, stated);
    // A group that has several materials, such as a glazed door, is not all glass.
    let mut only_material: FxHashMap<(usize, &str), Option<&str>> = FxHashMap::default();
    for surface in surfaces.iter() {
        for container in containers(surface, file) {
            let only = only_material.entry(container).or_insert(Some(&surface.material_name));
            *only = only.filter(|only| *only == surface.material_name);
        }
    }
    let mut materials = Vec::new();
    let mut numbers = FxHashMap::default();
    let mut own = Vec::new();
    for surface in surfaces.iter() {
        let name = surface.material_name.as_str();
        let is_all_glass = |container: &(usize, &str)| {
            says_glass(container.1) && (name.is_empty() || only_material[container].is_some())
        };
        let glass_name =
            says_glass(name).then_some(name).or_else(|| Some(containers(surface, file).find(is_all_glass)?.1));
        own.push(*numbers.entry((name, glass_name)).or_insert_with(|| {
            materials.push(material(name, used.get(name), glass_name));
            materials.len() as u32 - 1
        }));
    }
    surfaces.iter_mut().zip(own).for_each(|(surface, number)| surface.material = number);
    materials
}

/// The object, the group and the file that a surface is in.
fn containers<'a>(surface: &'a Surface, file: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    [&surface.object, &surface.group, file].into_iter().enumerate()
}

fn material(name: &str, stated: Option<&Reading>, glass_name: Option<&str>) -> Material {
    let Reading { own, is_placeholder, repair } = stated.cloned().unwrap_or_default();
    let texture = own.appearance.colour_map.as_ref().map(|texture| texture.mean);
    // Glass that was hidden from view has no value of its own.
    let opacity = own.opacity.filter(|&(opacity, _)| opacity < 1.0 && (opacity > 0.0 || glass_name.is_none()));
    let brightest = own.diffuse.map_or(0.0, Rgb::max);
    let standing = match (own.opacity, glass_name) {
        (Some((opacity, keyword)), _) if opacity > 1.0 => {
            Standing::Impossible(format!("its {keyword} is not from 0 to 1"))
        }
        (_, Some(_)) => Standing::Stated,
        (Some((0.0, keyword)), _) => Standing::Impossible(format!("its {keyword} makes it wholly transparent")),
        _ if opacity.is_some() => Standing::ShownClear,
        _ if brightest > habits::BRIGHTEST_KD => Standing::Impossible(format!("its Kd is {brightest}")),
        _ if stated.is_none() && !name.is_empty() && !says_placeholder(name) => Standing::NotFound,
        _ => Standing::Stated,
    };
    let (bsdf, origin) = match (opacity, glass_name) {
        (Some((opacity, keyword)), _) => {
            (Bsdf::glass((1e6 * f64::from(1.0 - opacity.max(0.0))).round() / 1e6), keyword.to_owned())
        }
        (None, Some(name)) => (Bsdf::glass(CUSTOMARY_TRANSMITTANCE), format!("the name '{name}'")),
        (None, None) if is_placeholder => (Bsdf::by_facing(), "an exporter's placeholder".to_owned()),
        (None, None) if own.diffuse.or(texture).is_some() => {
            // Some exporters write a black Kd beside a texture, and mean the texture.
            let colour = own.diffuse.filter(|kd| !kd.is_black() || texture.is_none()).unwrap_or(Rgb::WHITE)
                * texture.unwrap_or(Rgb::WHITE);
            let origin = format!(
                "{}{}",
                if texture.is_some() { "Kd and map_Kd" } else { "Kd" },
                if colour.max() > MOST_REFLECTANCE { ", lowered to 0.9" } else { "" }
            );
            (Bsdf::matte(colour.capped(MOST_REFLECTANCE)), origin)
        }
        (None, None) if name.is_empty() => (Bsdf::by_facing(), "no material".to_owned()),
        (None, None) => (Bsdf::by_facing(), if stated.is_none() { "not in any library" } else { "no Kd" }.to_owned()),
    };
    let emission = own.emissive.filter(|_| bsdf.see_through().is_none()).unwrap_or_default()
        * own.appearance.emission_map.as_ref().map_or(Rgb::WHITE, |texture| texture.mean);
    let gloss = own.appearance.gloss_map.as_ref().map_or(Rgb::WHITE, |texture| texture.mean);
    // A lobe as wide as the hemisphere is no highlight.
    let highlight = own
        .specular
        .zip(own.exponent)
        .filter(|(ks, ns)| !ks.is_black() && *ns >= 2.0)
        .map(|(ks, ns)| ((ks * gloss).capped(1.0), ns));
    let name = if name.is_empty() { glass_name.unwrap_or("(none)") } else { name }.to_owned();
    let origin = origin + if emission.is_black() { "" } else { ", Ke" } + &repair;
    Material {
        name,
        bsdf,
        emission,
        appearance: Arc::new(Appearance { highlight, ..own.appearance }),
        origin,
        standing,
    }
}
