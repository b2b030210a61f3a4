use rayon::prelude::*;
use scene::{Material, Point};
use visibility::{Bounds, Bvh};

use crate::convex::Convex;
use crate::model::{Component, Face, Facet, Repairs};

/// A model under repair.
#[derive(Default)]
pub struct Draft {
    pub vertices: Vec<Point>,
    pub facets: Vec<Facet>,
    pub faces: Vec<Face>,
    pub components: Vec<Component>,
    pub materials: Vec<Material>,
    pub repairs: Repairs,
}

/// Some of a draft's facets, which can be searched by place.
pub struct Selection {
    pub facets: Vec<usize>,
    pub bvh: Bvh,
}

impl Selection {
    pub fn near(&self, bounds: Bounds, reach_m: f64) -> Vec<usize> {
        let mut found = Vec::new();
        self.bvh.near(&bounds.padded(reach_m as f32), |item| found.push(self.facets[item]));
        found.sort_unstable();
        found
    }
}

impl Draft {
    pub fn outline(&self, facet: usize) -> Convex {
        self.facets[facet].outline(&self.vertices)
    }

    pub fn bounds(&self, facet: usize) -> Bounds {
        self.facets[facet].bounds(&self.vertices)
    }

    pub fn face_of(&self, facet: usize) -> &Face {
        &self.faces[self.facets[facet].face as usize]
    }

    pub fn material_of(&self, facet: usize) -> &Material {
        &self.materials[self.facets[facet].materials[0] as usize]
    }

    pub fn select(&self, wanted: impl Fn(usize) -> bool + Sync) -> Selection {
        let facets: Vec<usize> = (0..self.facets.len()).into_par_iter().filter(|&facet| wanted(facet)).collect();
        let bvh = Bvh::new(&facets.iter().map(|&facet| self.bounds(facet)).collect::<Vec<_>>());
        Selection { facets, bvh }
    }

    pub fn remove(&mut self, unwanted: impl IntoIterator<Item = usize>) {
        let mut unwanted = unwanted.into_iter().peekable();
        if unwanted.peek().is_some() {
            unwanted.for_each(|facet| self.facets[facet].face = u32::MAX);
            self.facets.retain(|facet| facet.face != u32::MAX);
        }
    }

    /// Adds facets like `pattern` that cover a polygon.
    pub fn add(&mut self, polygon: &Convex, pattern: Facet) {
        let first = self.vertices.len() as u32;
        let count = polygon.0.len() as u32;
        self.vertices.extend(&polygon.0);
        for k in (1..count - 1).step_by(2) {
            let corners = [0, k, k + 1, (k + 2).min(count - 1)].map(|corner| first + corner);
            self.facets.push(Facet { corners, ..pattern });
        }
    }
}
