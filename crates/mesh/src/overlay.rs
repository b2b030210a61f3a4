//! Sheets that are laid into a repaired model as they are, such as closed blinds.

use std::sync::Arc;

use scene::Material;
use visibility::Bounds;

use crate::convex::Convex;
use crate::model::{Component, Face, Facet, Model, Shape};

impl Model {
    /// Each outline has four corners. They come from no polygon of the scene.
    pub fn with_sheets(&self, sheets: impl IntoIterator<Item = (Convex, Material)>) -> Self {
        let mut materials = self.materials.clone();
        let mut vertices = self.vertices.clone();
        let mut facets = self.facets.clone();
        let mut faces = self.faces.clone();
        let mut components = self.components.clone();
        for (outline, material) in sheets {
            let number = materials.iter().position(|own| *own == material).unwrap_or(materials.len());
            materials.extend((number == materials.len()).then_some(material));
            let size_m = Bounds::around(outline.0.iter().copied()).size();
            let corners = [0, 1, 2, 3].map(|corner| vertices.len() as u32 + corner);
            facets.push(Facet { corners, materials: [number as u32; 2], face: faces.len() as u32, polygon: u32::MAX });
            faces.push(Face {
                normal: outline.plane().normal.cast(),
                area_m2: outline.area_m2() as f32,
                extent_m: size_m.norm(),
                component: components.len() as u32,
            });
            components.push(Component { size_m, is_closed: false, is_solid: false });
            vertices.extend(outline.0);
        }
        Self {
            shape: Arc::new(Shape::new(vertices, facets, faces, components, self.repairs.clone(), &materials)),
            materials,
        }
    }
}
