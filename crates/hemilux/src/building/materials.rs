//! Gives each part of a model its material: from its library, from its names, and last from the study.

use std::sync::Arc;

use formats::{Import, MtlMaterial};
use rustc_hash::FxHashMap;
use scene::{Finish, Look, Material, Pane, Rgb};

use super::names;
use crate::study::{Colour, MaterialSpec, Study};
use crate::{Error, Result};

/// No real finish reflects more, whatever a library says.
const MOST_REFLECTANCE: f32 = 0.9;
const NAMED_GLASS: f64 = 0.65;

pub(super) struct Assigned {
    pub materials: Vec<Material>,
    /// Where each material's values came from.
    pub origins: Vec<String>,
    pub of_part: Vec<u32>,
}

pub(super) fn assign(study: &Study, import: &Import) -> Result<Assigned> {
    let names = names::of_parts(import);
    let matches = study
        .materials
        .keys()
        .map(|pattern| names::matching(pattern, "material, group, object or file", &names))
        .collect::<Result<Vec<_>>>()?;
    // A group that has several materials, such as a glazed door, is not all glass.
    let mut materials_in: FxHashMap<(usize, usize, &str), Option<&str>> = FxHashMap::default();
    for (part, names) in import.parts.iter().zip(&names) {
        for (kind, &name) in names.iter().enumerate().skip(1) {
            materials_in
                .entry((part.file, kind, name))
                .and_modify(|only| *only = only.filter(|only| *only == part.material))
                .or_insert(Some(&part.material));
        }
    }

    let mut assigned = Assigned { materials: Vec::new(), origins: Vec::new(), of_part: Vec::new() };
    let mut numbers = FxHashMap::default();
    let mut is_used = vec![false; study.materials.len()];
    for (number, (part, names)) in import.parts.iter().zip(&names).enumerate() {
        let is_all_glass = |&kind: &usize| {
            names::says_glass(names[kind])
                && (part.material.is_empty() || materials_in[&(part.file, kind, names[kind])].is_some())
        };
        let glass_name = names::says_glass(&part.material)
            .then_some(0)
            .or_else(|| (1..4).find(is_all_glass))
            .map(|kind| names[kind]);
        let patterns: Vec<usize> = (0..matches.len()).filter(|&pattern| matches[pattern][number]).collect();
        let key = (part.file, &part.material, glass_name, patterns.clone());
        if !numbers.contains_key(&key) {
            let stated = import.materials.get(part.file).and_then(|library| library.get(&part.material));
            let (mut material, mut origin) = from_library(&part.material, stated, glass_name);
            let mut merged = MaterialSpec::default();
            let library_hue = material.finish.albedo().hue();
            for (pattern, spec) in patterns.iter().filter_map(|&pattern| study.materials.get_index(pattern)) {
                merged = merged.then(spec);
                origin = format!("'{pattern}'");
                if part.material.is_empty() {
                    material.name.clone_from(pattern);
                }
            }
            apply(&merged, library_hue, &mut material)?;
            for &pattern in &patterns {
                is_used[pattern] |=
                    material.is_glass() || study.materials[pattern].dirt.or(study.materials[pattern].frame).is_none();
            }
            numbers.insert(key.clone(), assigned.materials.len() as u32);
            assigned.materials.push(material);
            assigned.origins.push(origin);
        }
        assigned.of_part.push(numbers[&key]);
    }
    match is_used.iter().position(|used| !used).and_then(|pattern| study.materials.get_index(pattern)) {
        Some((pattern, _)) => Err(Error::study(
            format!("materials.{pattern} has a dirt or frame factor, but matches no glass"),
            "give it a transmittance",
        )),
        None => Ok(assigned),
    }
}

fn from_library(name: &str, stated: Option<&MtlMaterial>, glass_name: Option<&str>) -> (Material, String) {
    let own = stated.cloned().unwrap_or_default();
    let texture = own.look.colour_map.as_ref().map(|texture| texture.mean);
    let (finish, origin) = match (own.dissolve.or(own.opacity).filter(|opacity| *opacity < 1.0), glass_name) {
        (Some(opacity), _) => (
            Finish::Glass(Pane::clear((1e6 * f64::from(1.0 - opacity.max(0.0))).round() / 1e6)),
            if own.dissolve.is_some() { "d" } else { "Tr" }.to_owned(),
        ),
        (None, Some(name)) => (Finish::Glass(Pane::clear(NAMED_GLASS)), format!("the name '{name}'")),
        (None, None) if own.diffuse.or(texture).is_some() => {
            // Some exporters write a black Kd beside a texture, and mean the texture.
            let colour = own.diffuse.filter(|kd| !kd.is_black() || texture.is_none()).unwrap_or(Rgb::WHITE)
                * texture.unwrap_or(Rgb::WHITE);
            let origin = format!(
                "{}{}",
                if texture.is_some() { "Kd and map_Kd" } else { "Kd" },
                if colour.max() > MOST_REFLECTANCE { ", lowered to 0.9" } else { "" }
            );
            (Finish::Matte(colour.capped(MOST_REFLECTANCE)), origin)
        }
        (None, None) => (
            Finish::ByFacing,
            if name.is_empty() {
                "no material"
            } else if stated.is_none() {
                "not in any library"
            } else {
                "no Kd"
            }
            .to_owned(),
        ),
    };
    let emission = own.emissive.filter(|_| !matches!(finish, Finish::Glass(_))).unwrap_or_default()
        * own.look.emission_map.as_ref().map_or(Rgb::WHITE, |texture| texture.mean);
    let gloss = own.look.gloss_map.as_ref().map_or(Rgb::WHITE, |texture| texture.mean);
    // A lobe as wide as the hemisphere is no highlight.
    let highlight = own
        .specular
        .zip(own.exponent)
        .filter(|(ks, ns)| !ks.is_black() && *ns >= 2.0)
        .map(|(ks, ns)| ((ks * gloss).capped(1.0), ns));
    let name = if name.is_empty() { glass_name.unwrap_or("(none)") } else { name }.to_owned();
    (
        Material { name, finish, emission, look: Arc::new(Look { highlight, ..own.look }) },
        origin + if emission.is_black() { "" } else { ", Ke" },
    )
}

fn apply(spec: &MaterialSpec, library_hue: Rgb, material: &mut Material) -> Result<()> {
    let reflectance = spec.reflectance.map(|colour| match colour {
        Colour::Grey(value) => with_luminance(library_hue, value as f32),
        Colour::Rgb(_) => colour.rgb(),
    });
    if let Some(passed) = spec.diffuse_transmittance {
        let reflected = reflectance.unwrap_or(Rgb::grey((1.0 - passed as f32) / 2.0));
        crate::study::within(
            &format!("{}'s reflectance plus its diffuse transmittance", material.name),
            [f64::from(reflected.luminance()) + passed],
            0.0..=1.0 + 1e-6,
            "shares that sum to 1 or less",
        )?;
        let hue = if matches!(spec.reflectance, Some(Colour::Rgb(_))) { reflected.hue() } else { Rgb::WHITE };
        material.finish = Finish::Diffusing { reflectance: reflected.luminance(), transmittance: passed as f32, hue };
    } else if let Some(colour) = spec.transmittance {
        let transmittance = if let Colour::Grey(value) = colour { value } else { colour.rgb().luminance().into() };
        material.finish = Finish::Glass(Pane::new(transmittance.min(1.0), 1.0, colour.rgb()));
    } else if let Some(finish) =
        reflectance.map(Finish::Matte).or(spec.mirror.map(|share| Finish::Mirror(share as f32)))
    {
        material.finish = finish;
    }
    if let Some(luminance) = spec.emission {
        material.emission = luminance.rgb();
        // A luminaire's opal cover is often called glass.
        if material.emits() && material.is_glass() && spec.transmittance.is_none() {
            material.finish = Finish::ByFacing;
        }
    }
    if let Finish::Glass(pane) = &material.finish {
        material.finish = Finish::Glass(Pane::new(
            pane.transmittance,
            spec.dirt.unwrap_or(1.0) * spec.frame.unwrap_or(1.0),
            pane.tint,
        ));
    }
    if matches!(material.finish, Finish::Glass(_) | Finish::Mirror(_)) {
        if spec.emission.is_some() && material.emits() {
            return Err(Error::study(
                format!("{} is glass or a mirror, and cannot emit", material.name),
                "give it a reflectance instead",
            ));
        }
        material.emission = Rgb::BLACK;
    }
    Ok(())
}

/// A hue at this luminance, made paler where a channel would reflect too much.
fn with_luminance(hue: Rgb, luminance: f32) -> Rgb {
    let room = (luminance.max(MOST_REFLECTANCE) / luminance - 1.0) / (hue.max() - 1.0);
    let saturation = if hue.is_grey() { 0.0 } else { room.min(1.0) };
    (hue * saturation + Rgb::grey(1.0 - saturation)) * luminance
}
