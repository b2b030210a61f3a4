//! The display mesh: small triangles without cracks, whose vertices are shared only across smooth, open surface.

mod face;
mod shade;
mod split;
mod stitch;

use nalgebra::{Point3, Vector3};
use rayon::prelude::*;
use scene::{Finish, Point, Scene};

use crate::Model;

/// Stands for the vertices of a side that is not shown.
pub const HIDDEN: [u32; 3] = [u32::MAX; 3];

#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    /// Places in [`Tessellation::positions`], wound as its facet is.
    pub corners: [u32; 3],
    /// The vertices at those corners on the front and on the back, or [`HIDDEN`].
    pub sides: [[u32; 3]; 2],
    pub facet: u32,
}

/// A corner of the triangles on one side of a smooth stretch of surface.
#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    pub position: u32,
    pub normal: Vector3<f32>,
    /// Where its light is measured: just off the surface, and a little way in from any wall.
    pub probe: Point3<f32>,
    pub material: u32,
    /// The smooth stretch that it belongs to.
    pub island: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Tessellation {
    pub positions: Vec<Point3<f32>>,
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<Triangle>,
    pub island_count: usize,
}

impl Tessellation {
    /// Covers everything but glass and mirrors with triangles whose edges are about `edge_m` at each point.
    pub fn new(model: &Model, scene: &Scene, edge_m: impl Fn(&Point) -> f64 + Sync) -> Self {
        let is_diffuse = |side: usize| !matches!(model.material_on(side).finish, Finish::Glass(_) | Finish::Mirror(_));
        let cover = |face: usize| {
            let mut facets = model.facets_by_face.of(face).to_vec();
            facets.retain(|&facet| is_diffuse(2 * facet as usize) || is_diffuse(2 * facet as usize + 1));
            face::cover(model, &facets, &edge_m)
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

    pub fn points(&self, triangle: &Triangle) -> [Point3<f32>; 3] {
        triangle.corners.map(|corner| self.positions[corner as usize])
    }

    /// The sides that are shown, each with its vertices wound to face the way that it is seen from.
    pub fn faces(&self) -> impl Iterator<Item = [u32; 3]> + '_ {
        let wound = |&Triangle { sides: [front, [a, b, c]], .. }: &Triangle| [front, [a, c, b]];
        self.triangles.iter().flat_map(wound).filter(|&side| side != HIDDEN)
    }

    /// Hides the islands that are not wanted. Returns, for each vertex that is left, the number that it had.
    pub fn keep_islands(&mut self, wanted: &[bool]) -> Vec<usize> {
        let kept: Vec<usize> =
            (0..self.vertices.len()).filter(|&vertex| wanted[self.vertices[vertex].island as usize]).collect();
        let mut numbers = vec![u32::MAX; self.vertices.len()];
        kept.iter().zip(0..).for_each(|(&old, new)| numbers[old] = new);
        self.vertices = kept.iter().map(|&vertex| self.vertices[vertex]).collect();
        self.triangles.retain_mut(|triangle| {
            triangle.sides = triangle
                .sides
                .map(|side| if side == HIDDEN { side } else { side.map(|vertex| numbers[vertex as usize]) });
            triangle.sides != [HIDDEN; 2]
        });
        kept
    }
}

/// The two ends of an edge, in an order that does not depend on its direction.
fn edge(a: u32, b: u32) -> [u32; 2] {
    [a.min(b), a.max(b)]
}
