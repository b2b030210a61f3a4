//! From polygons as they were exported to facets that block light once each, without gaps.

mod coincide;
mod draft;
mod faces;
mod gaps;
mod glass;
mod quads;
mod sides;
mod triangulate;

use std::sync::Arc;

use scene::Scene;
use visibility::Tracer;

use crate::groups::Groups;
use crate::model::{Model, Shape};
use draft::Draft;

pub fn repair(scene: &Scene) -> Model {
    let mut draft = triangulate::triangles(scene);
    gaps::close(&mut draft);
    faces::find(&mut draft);
    sides::give_materials(&mut draft, scene);
    quads::pair_triangles(&mut draft);
    glass::reduce_slabs(&mut draft);
    glass::find_blind_panes(&mut draft);
    coincide::count_once(&mut draft);

    let Draft { vertices, facets, faces, components, materials, repairs } = draft;
    let is_glass = |facet: usize| materials[facets[facet].materials[0] as usize].is_glass();
    let (tracer, facets_by_face) = rayon::join(
        || Tracer::new(facets.len(), |facet| facets[facet].points(&vertices)).with_clear(is_glass),
        || Groups::by_label(faces.len(), facets.iter().map(|facet| facet.face)),
    );
    Model { shape: Arc::new(Shape { vertices, facets, faces, facets_by_face, components, repairs, tracer }), materials }
}
