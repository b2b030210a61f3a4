//! The faces that reflect specularly, and points on them to follow light from.

use mesh::Model;
use nalgebra::Vector3;
use rustc_hash::{FxHashMap, FxHashSet};
use visibility::Bounds;

use crate::limits::SAME_WAY_RAD;
use crate::spread::GOLDEN;
use crate::viewpoint::Viewpoint;

/// Smaller pieces of glass are of tumblers and lamps.
const LEAST_PANE_M2: f32 = 0.004;
/// For a year, and for one light: the area that a point stands for, and the least and the most points.
const DENSITIES: [(f64, usize, usize); 2] = [(0.5, 64, 1024), (0.02, 512, 16_384)];
/// A low sun lights only the rim of a light pipe.
const LEAST_ON_MIRRORS: usize = 1024;
const LIFT_M: f64 = 0.001;

/// How closely the ways of a light are looked for.
#[derive(Clone, Copy)]
pub enum Search {
    /// For one of a year's thousands of suns.
    Quick,
    Thorough,
}

#[derive(Default)]
pub(crate) struct Mirrors {
    /// For each kind of search, on both sides.
    points: [Vec<Viewpoint>; 2],
    pub bounds_of_face: FxHashMap<u32, Bounds>,
    /// How many ways their large faces face.
    pub orientations: usize,
}

impl Mirrors {
    pub fn new(model: &Model, normals: &[Vector3<f32>]) -> Self {
        let reflectances: Vec<f32> = model
            .materials
            .iter()
            .map(|own| own.bsdf.specular.as_ref().map_or(0.0, |lobes| lobes.at(0.5)[1]))
            .collect();
        let mut mirrors = Self::default();
        let mut orientations = FxHashSet::default();
        let mut area_m2 = 0.0;
        // Each facet, after the sum of the weights up to its own.
        let mut facets = Vec::new();
        let mut sum = 0.0;
        for (number, facet) in model.facets.iter().enumerate() {
            let reflectance = reflectances[facet.materials[0] as usize].max(reflectances[facet.materials[1] as usize]);
            let face = model.face_of(number);
            if reflectance == 0.0 || (face.area_m2 < LEAST_PANE_M2 && model.is_glass(number)) {
                continue;
            }
            let bounds = mirrors.bounds_of_face.entry(facet.face).or_insert(Bounds::EMPTY);
            *bounds = bounds.union(facet.bounds(&model.vertices));
            orientations.extend(face.is_large().then(|| face.normal.map(|c| (c.abs() / SAME_WAY_RAD) as i16)));
            area_m2 += model.area_m2(number);
            // A light pipe must be found beside a curtain wall, so small faces and good mirrors get more than their share.
            sum += model.area_m2(number) * f64::from(reflectance / face.area_m2.sqrt());
            facets.push((sum, number));
        }
        mirrors.orientations = orientations.len();
        let has_true_mirrors = reflectances.iter().any(|&reflectance| reflectance > 0.3);
        mirrors.points = DENSITIES.map(|(each_m2, least, most)| {
            let count = if facets.is_empty() {
                0
            } else {
                ((area_m2 / each_m2) as usize).max(if has_true_mirrors { LEAST_ON_MIRRORS } else { least }).min(most)
            };
            let point = |k: usize| {
                let before = (k as f64 + 0.5) / count as f64 * sum;
                let place = facets.partition_point(|facet| facet.0 <= before).min(facets.len() - 1);
                let start = place.checked_sub(1).map_or(0.0, |earlier| facets[earlier].0);
                let (end, facet) = facets[place];
                let [a, b, c, d] = model.facets[facet].points(&model.vertices);
                let across = (0.5 + k as f64 * GOLDEN).fract();
                (a.lerp(&b, across).lerp(&d.lerp(&c, across), (before - start) / (end - start)), normals[facet])
            };
            let on_side = |sign: f32| {
                (0..count).map(point).map(move |(point, normal)| Viewpoint {
                    position: point.coords.cast() + normal * sign * LIFT_M as f32,
                    normal: normal * sign,
                    weight: 1.0,
                })
            };
            on_side(1.0).chain(on_side(-1.0)).collect()
        });
        mirrors
    }

    pub fn points(&self, search: Search) -> &[Viewpoint] {
        &self.points[search as usize]
    }
}
