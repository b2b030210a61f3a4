//! From polygons as they were exported to facets that block light once each, without gaps.

mod coincide;
mod faces;
mod gaps;
mod glass;
mod quads;
mod triangulate;

use rayon::prelude::*;
use scene::{Finish, Material, Point, Rgb, Scene};
use visibility::{Bounds, Bvh, Tracer};

use crate::{Component, Convex, Face, Facet, Groups, Model, Repairs};

pub fn repair(scene: &Scene) -> Model {
    let mut draft = triangulate::triangles(scene);
    gaps::close(&mut draft);
    faces::find(&mut draft);
    draft.give_sides_their_materials();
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
    Model { vertices, facets, faces, facets_by_face, components, materials, repairs, tracer }
}

/// A model under repair.
#[derive(Default)]
struct Draft {
    vertices: Vec<Point>,
    facets: Vec<Facet>,
    faces: Vec<Face>,
    components: Vec<Component>,
    materials: Vec<Material>,
    repairs: Repairs,
}

/// Some of a draft's facets, which can be searched by place.
struct Selection {
    facets: Vec<usize>,
    bvh: Bvh,
}

impl Selection {
    fn near(&self, bounds: Bounds, reach_m: f64) -> Vec<usize> {
        let mut found = Vec::new();
        self.bvh.near(&bounds.padded(reach_m as f32), |item| found.push(self.facets[item]));
        found.sort_unstable();
        found
    }
}

impl Draft {
    fn outline(&self, facet: usize) -> Convex {
        self.facets[facet].outline(&self.vertices)
    }

    fn bounds(&self, facet: usize) -> Bounds {
        self.facets[facet].bounds(&self.vertices)
    }

    fn face_of(&self, facet: usize) -> &Face {
        &self.faces[self.facets[facet].face as usize]
    }

    fn material_of(&self, facet: usize) -> &Material {
        &self.materials[self.facets[facet].materials[0] as usize]
    }

    fn select(&self, wanted: impl Fn(usize) -> bool + Sync) -> Selection {
        let facets: Vec<usize> = (0..self.facets.len()).into_par_iter().filter(|&facet| wanted(facet)).collect();
        let bvh = Bvh::new(&facets.iter().map(|&facet| self.bounds(facet)).collect::<Vec<_>>());
        Selection { facets, bvh }
    }

    fn remove(&mut self, unwanted: impl IntoIterator<Item = usize>) {
        let mut unwanted = unwanted.into_iter().peekable();
        if unwanted.peek().is_some() {
            unwanted.for_each(|facet| self.facets[facet].face = u32::MAX);
            self.facets.retain(|facet| facet.face != u32::MAX);
        }
    }

    /// Adds facets like `pattern` that cover a polygon.
    fn add(&mut self, polygon: &Convex, pattern: Facet) {
        let first = self.vertices.len() as u32;
        let count = polygon.0.len() as u32;
        self.vertices.extend(&polygon.0);
        for k in (1..count - 1).step_by(2) {
            let corners = [0, k, k + 1, (k + 2).min(count - 1)].map(|corner| first + corner);
            self.facets.push(Facet { corners, ..pattern });
        }
    }

    /// An emitter's back is dark, and a face without a material is floor, wall or ceiling on each side.
    fn give_sides_their_materials(&mut self) {
        let mut backs: Vec<u32> = (0..self.materials.len() as u32).collect();
        for (front, back) in backs.iter_mut().enumerate() {
            if self.materials[front].emits() {
                *back = self.materials.len() as u32;
                self.materials.push(Material { emission: Rgb::BLACK, ..self.materials[front].clone() });
            }
        }
        let by_facing = self.materials.len();
        let names = ["default floor", "default wall", "default ceiling"];
        self.materials
            .extend(names.into_iter().zip(Finish::BY_FACING).map(|(name, value)| Material::matte(name, value)));
        self.facets.par_iter_mut().for_each(|facet| {
            let front = facet.materials[0];
            let material = &self.materials[front as usize];
            facet.materials = if matches!(material.finish, Finish::ByFacing) && !material.emits() {
                let up = facet.area_vector(&self.vertices).normalize().z;
                [up, -up].map(|z| (by_facing + Finish::facing(z)) as u32)
            } else {
                [front, backs[front as usize]]
            };
        });
    }
}
