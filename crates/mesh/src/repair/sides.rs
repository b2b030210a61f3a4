//! Gives each side of a facet its material.

use rayon::prelude::*;
use scene::{Role, Scene};

use super::draft::Draft;
use crate::model::materials_of_sides;

/// Roofs and ramps of up to 60 degrees count as ceilings and floors.
const LEAST_LEVEL_COSINE: f64 = 0.5;

/// An emitter's back is dark. A side that goes by facing is what its role says, or else what it faces like.
pub fn give_materials(draft: &mut Draft, scene: &Scene) {
    let (materials, derived) = materials_of_sides(&scene.materials);
    draft.materials = materials;
    draft.facets.par_iter_mut().for_each(|facet| {
        let front = facet.materials[0];
        let material = &scene.materials[front as usize];
        if material.emits() {
            return facet.materials[1] = derived[front as usize];
        } else if material.bsdf.by_facing.is_none() {
            return;
        }
        let floor = derived[front as usize];
        let up = facet.area_vector(&draft.vertices).normalize().z;
        facet.materials = [up, -up].map(|z| match scene.surface_of(facet.polygon).role {
            Role::Floor => floor,
            Role::Wall => floor + 1,
            Role::Ceiling => floor + 2,
            _ => floor + u32::from(z < LEAST_LEVEL_COSINE) + u32::from(z <= -LEAST_LEVEL_COSINE),
        });
    });
}
