//! The display mesh: small triangles without cracks, whose vertices are shared only across smooth, open surface.

mod face;
mod shade;
mod split;
mod stitch;
mod triangles;

use rayon::prelude::*;
use scene::{Point, Scene};

use crate::model::Model;

pub use triangles::{HIDDEN, Tessellation, Triangle, Vertex};

impl Tessellation {
    /// Covers everything but glass and mirrors with triangles whose edges are about `edge_m` at each point
    /// of each facet's face.
    pub fn new(model: &Model, scene: &Scene, edge_m: impl Fn(u32, &Point) -> f64 + Sync) -> Self {
        let is_diffuse = |side: usize| model.material_on(side).bsdf.diffuse.is_some();
        let cover = |face: usize| {
            let mut facets = model.facets_by_face.of(face).to_vec();
            facets.retain(|&facet| is_diffuse(2 * facet as usize) || is_diffuse(2 * facet as usize + 1));
            face::cover(model, &facets, &|point| edge_m(facets[0], point))
        };
        let loose: Vec<([Point; 3], u32)> = (0..model.faces.len()).into_par_iter().flat_map_iter(cover).collect();
        let mut mesh = stitch::join(&loose);
        for triangle in &mut mesh.triangles {
            triangle.sides =
                [0, 1].map(|side| if is_diffuse(2 * triangle.facet as usize + side) { [0; 3] } else { HIDDEN });
        }
        mesh.find_vertices(model, scene);
        mesh
    }
}
