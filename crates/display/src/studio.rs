//! What the pictures of one solution share, and how each may be drawn.

use mesh::Model;
use scene::{Lighting, Rgb, Scene};
use visibility::Tracer;

use crate::lit::LitMesh;
use crate::surface::{Surfaces, TextureImages};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shading {
    /// The patches as they are.
    Flat,
    /// Light interpolated between vertices.
    Gouraud,
    /// Per pixel: interpolated normals, direct light, highlights and textures.
    Phong,
    /// Phong, with mirrors, reflecting windows and refracting solid glass.
    RayTraced,
    /// Needs no solution: ambient colour, Lambert's law and highlights, with cast shadows.
    Preview,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Highlight {
    Phong,
    Blinn,
}

#[derive(Clone, Copy, Debug)]
pub struct PictureSettings {
    pub size: [usize; 2],
    pub shading: Shading,
    pub highlight: Option<Highlight>,
    /// Whether figures are read from it.
    pub is_measured: bool,
    /// Outlines the patches of flat shading.
    pub edges: bool,
    /// Stops brighter than the automatic exposure.
    pub stops: f32,
    /// The ambient illuminance of a preview.
    pub ambient_lux: f32,
}

/// Everything that pictures of one solution share.
pub struct Studio<'a> {
    pub(crate) model: &'a Model,
    pub(crate) lighting: &'a dyn Lighting,
    pub(crate) surfaces: Surfaces<'a>,
    /// Without it, only previews can be drawn.
    pub(crate) lit: Option<LitScene<'a>>,
}

pub(crate) struct LitScene<'a> {
    pub lit: &'a LitMesh,
    pub scattered: Vec<Rgb>,
    /// The display triangles, and then these facets of glass and mirror.
    pub tracer: Tracer,
    pub specular: Vec<usize>,
}

impl<'a> Studio<'a> {
    pub fn new(
        model: &'a Model,
        scene: &'a Scene,
        images: &'a TextureImages,
        lighting: &'a dyn Lighting,
        lit: Option<&'a LitMesh>,
    ) -> Self {
        let with_tracer = |lit: &'a LitMesh| {
            let is_specular = |side: usize| model.material_on(side).bsdf.diffuse.is_none();
            let specular: Vec<usize> =
                (0..model.facets.len()).filter(|facet| is_specular(2 * facet) && is_specular(2 * facet + 1)).collect();
            let triangles = &lit.mesh.triangles;
            let corners = |item: usize| match triangles.get(item) {
                Some(triangle) => [0, 1, 2, 2].map(|k| lit.mesh.points(triangle)[k].cast()),
                None => model.facets[specular[item - triangles.len()]].points(&model.vertices),
            };
            let is_clear = |item: usize| {
                item >= triangles.len()
                    && model.material_on(2 * specular[item - triangles.len()]).bsdf.see_through().is_some()
            };
            LitScene {
                lit,
                scattered: lit.scattered(model),
                tracer: Tracer::new(triangles.len() + specular.len(), corners).with_clear(is_clear),
                specular,
            }
        };
        Self { model, lighting, surfaces: Surfaces::new(model, scene, images), lit: lit.map(with_tracer) }
    }
}
