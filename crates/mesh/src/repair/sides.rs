//! Gives each side of a facet its material.

use rayon::prelude::*;
use scene::bsdf::CUSTOMARY_REFLECTANCES;
use scene::{Role, Scene};

use super::draft::Draft;
use crate::model::materials_of_sides;

/// Roofs and ramps of up to 60 degrees count as ceilings and floors.
const LEAST_LEVEL_COSINE: f64 = 0.5;

/// An emitter's back is dark. A side without a material is what its role says, or else what it faces like.
pub fn give_materials(draft: &mut Draft, scene: &Scene) {
    let mut backs: Vec<u32> = (0..scene.materials.len() as u32).collect();
    let emitting = backs.iter_mut().filter(|front| scene.materials[**front as usize].emits());
    emitting.zip(scene.materials.len() as u32..).for_each(|(back, dark)| *back = dark);
    draft.materials = materials_of_sides(&scene.materials);
    let floor = (draft.materials.len() - CUSTOMARY_REFLECTANCES.len()) as u32;
    draft.facets.par_iter_mut().for_each(|facet| {
        let front = facet.materials[0];
        let material = &scene.materials[front as usize];
        if !material.bsdf.is_by_facing || material.emits() {
            return facet.materials = [front, backs[front as usize]];
        }
        let up = facet.area_vector(&draft.vertices).normalize().z;
        facet.materials = [up, -up].map(|z| match scene.surface_of(facet.polygon).role {
            Role::Floor => floor,
            Role::Wall => floor + 1,
            Role::Ceiling => floor + 2,
            _ => floor + u32::from(z < LEAST_LEVEL_COSINE) + u32::from(z <= -LEAST_LEVEL_COSINE),
        });
    });
}
