//! Lays a study's materials over those of its files.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use scene::bsdf::{KINDS, Values};
use scene::{Bsdf, Material, Rgb, Role, Scene, Standing, Surface};

use super::patterns;
use crate::error::{Error, Result};
use crate::study::{Colour, MaterialSpec, Study};

/// The scene with its surfaces' materials and roles as the study sets them.
pub fn assign(study: &Study, stated: &Scene) -> Result<Scene> {
    let mut scene = with_materials(study, stated)?;
    for (patterns, role) in [(&study.model.context, Role::Context), (&study.model.without, Role::Omitted)] {
        for pattern in patterns {
            let matches = patterns::surfaces(pattern, stated)?;
            scene.surfaces.iter_mut().zip(matches).filter(|own| own.1).for_each(|(surface, _)| surface.role = role);
        }
    }
    Ok(scene)
}

/// Where a pattern matches both the panes and the frame of an element, glass is for the one and the rest for the other.
fn reached(pattern: &str, spec: &MaterialSpec, scene: &Scene) -> Result<Vec<bool>> {
    let matches = patterns::surfaces(pattern, scene)?;
    if pattern == "*" || (spec.kinds().is_empty() && spec.emission().is_none()) {
        return Ok(matches);
    }
    let transmits = ["transmittance", "diffuse_transmittance", "bsdf"].iter().any(|key| spec.has(key));
    let is_alike = |surface: &Surface| scene.materials[surface.material as usize].transmits() == transmits;
    let element = |surface: &Surface| {
        surface.element.as_ref().map(|own| own.whole.map(|whole| (surface.file.clone(), whole)).ok_or(Arc::as_ptr(own)))
    };
    let matched = || scene.surfaces.iter().zip(&matches);
    let served: FxHashSet<_> =
        matched().filter(|own| *own.1 && is_alike(own.0)).filter_map(|own| element(own.0)).collect();
    Ok(matched()
        .map(|(surface, &matches)| {
            matches && (is_alike(surface) || element(surface).is_none_or(|own| !served.contains(&own)))
        })
        .collect())
}

fn with_materials(study: &Study, stated: &Scene) -> Result<Scene> {
    if study.materials.is_empty() {
        return Ok(stated.clone());
    }
    let matches =
        study.materials.iter().map(|(pattern, spec)| reached(pattern, spec, stated)).collect::<Result<Vec<_>>>()?;
    let mut scene = Scene { materials: Vec::new(), ..stated.clone() };
    let mut numbers = FxHashMap::default();
    // Each pattern, with each kind of material that it came to be part of.
    let mut used = FxHashSet::default();
    for (number, surface) in scene.surfaces.iter_mut().enumerate() {
        let patterns: Vec<usize> = (0..matches.len()).filter(|&pattern| matches[pattern][number]).collect();
        let key = (surface.material, patterns);
        if !numbers.contains_key(&key) {
            let mut material = stated.materials[surface.material as usize].clone();
            let mut merged = MaterialSpec::default();
            for (pattern, spec) in key.1.iter().filter_map(|&pattern| study.materials.get_index(pattern)) {
                merged = merged.then(spec);
                material.origin = format!("'{pattern}'");
                if surface.material_name.is_empty() {
                    material.name.clone_from(pattern);
                }
            }
            let kinds = apply(&merged, &mut material)?;
            used.extend(key.1.iter().flat_map(|&pattern| kinds.iter().map(move |&kind| (pattern, kind))));
            numbers.insert(key.clone(), scene.materials.len() as u32);
            scene.materials.push(material);
        }
        surface.material = numbers[&key];
    }
    for (number, (pattern, spec)) in study.materials.iter().enumerate() {
        for kind in KINDS.iter().filter(|kind| !used.contains(&(number, kind.name))) {
            if let Some(idle) =
                kind.parameters[usize::from(!kind.is_finish)..].iter().find(|parameter| spec.has(parameter.key))
            {
                return Err(Error::study(
                    format!("materials.{pattern} has a value for {}, but matches no {}", idle.key, kind.name),
                    format!("give it a {}", kind.parameters[0].key),
                ));
            }
        }
    }
    Ok(scene)
}

/// Returns the kinds of material that had a part in it.
pub fn apply(spec: &MaterialSpec, material: &mut Material) -> Result<Vec<&'static str>> {
    // A luminaire's opal cover is often called glass.
    if spec.emission().is_some_and(|luminance| !luminance.rgb().is_black()) && material.is_glass() {
        material.bsdf = Bsdf::by_facing();
    }
    let table = spec.file().map(|file| formats::read_bsdf(file)).transpose()?.map(Arc::new);
    let values =
        Values { numbers: spec.iter().map(|(parameter, value)| (parameter.key, value.numbers())).collect(), table };
    let mut kinds = Vec::new();
    for kind in KINDS {
        let impossible =
            |cause| Error::study(format!("{}'s {cause}", material.name), "give shares that sum to 1 or less");
        if let Some(bsdf) = (kind.apply)(&values, &material.bsdf).map_err(impossible)? {
            material.bsdf = bsdf;
            kinds.push(kind.name);
        }
    }
    if !spec.kinds().is_empty() {
        material.standing = Standing::Stated;
    }
    material.emission = spec.emission().map_or(material.emission, Colour::rgb);
    if material.bsdf.diffuse.is_none() {
        if spec.emission().is_some() && material.emits() {
            return Err(Error::study(
                format!("{} is glass, a mirror or measured, and cannot emit", material.name),
                "give it a reflectance instead",
            ));
        }
        material.emission = Rgb::BLACK;
    }
    Ok(kinds)
}
