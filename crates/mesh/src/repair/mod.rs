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

use scene::{Point, Scene};

use crate::model::{Facet, Model, Shape};
use draft::Draft;

/// A scene's polygons as triangles, with nothing mended: the vertices, and the facets.
pub fn triangles(scene: &Scene) -> (Vec<Point>, Vec<Facet>) {
    let Draft { vertices, facets, .. } = triangulate::triangles(scene);
    (vertices, facets)
}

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
    Model { shape: Arc::new(Shape::new(vertices, facets, faces, components, repairs, &materials)), materials }
}
