//! View factors between whole surfaces.

use mesh::{Model, Patches};
use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::gather::Gatherer;
use crate::hemicube::{Hemicube, ImportanceMap};
use crate::optics::Optics;
use crate::seed::Seed;
use crate::surroundings::Surroundings;
use crate::viewpoint::Viewpoint;

/// For each hemicube.
const TILES: usize = 768;
/// For each material: a Fibonacci number, which closes the lattice of viewpoints.
const HEMICUBES: usize = 2584;
const LIFT_M: f64 = 2e-5;

/// The view factor from each material to each other one, with everything in the way taken into account.
///
/// A row stands for the fronts of the faces of that material, and a column for both sides.
pub fn view_factors(model: &Model, optics: &Optics) -> DMatrix<f64> {
    let patches = Patches::new(model);
    let count = model.materials.len();
    let surroundings =
        Surroundings::new(model, optics, &patches, &vec![0.0; optics.source_count()], |_| Some(0.0), 0.0);
    let mut factors = DMatrix::zeros(count, count);
    for material in 0..count {
        // Faces that lay back to back are one facet, with two fronts.
        let is_front = |&side: &usize| {
            let materials = model.facets[side / 2].materials;
            materials[side % 2] as usize == material && (side % 2 == 0 || materials[0] != materials[1])
        };
        let mut triangles = Vec::new();
        let mut area_m2 = 0.0;
        for side in (0..2 * model.facets.len()).filter(is_front) {
            let [a, b, c, d] = model.facets[side / 2].points(&model.vertices);
            for corners @ [a, b, c] in [[a, b, c], [a, c, d]] {
                area_m2 += (b - a).cross(&(c - a)).norm() / 2.0;
                triangles.push((area_m2, corners, optics.normal_on(side as u32)));
            }
        }
        let draw = |number: usize| {
            // A lattice over the area, and so over each triangle.
            let before_m2 = (number as f64 + 0.5) / HEMICUBES as f64 * area_m2;
            let index = triangles.partition_point(|triangle| triangle.0 <= before_m2);
            let start_m2 = index.checked_sub(1).map_or(0.0, |before| triangles[before].0);
            let (end_m2, [a, b, c], normal) = triangles[index];
            let across = (0.5 + number as f64 * (1.25_f64.sqrt() - 0.5)).fract();
            let point = a.lerp(&b.lerp(&c, across), ((before_m2 - start_m2) / (end_m2 - start_m2)).sqrt())
                + normal.cast() * LIFT_M;
            let viewpoints = &[Viewpoint { position: point.coords.cast(), normal, weight: 1.0 }];
            let mut gatherer = Gatherer::new(&surroundings, false);
            gatherer.draw(&Hemicube {
                viewpoints,
                importance_map: ImportanceMap::even(),
                tiles: TILES as f32,
                hit_odds: 0.0,
                seed: Seed::default().of([material, number, 0]),
            });
            gatherer.take().rows.patches
        };
        let rows: Vec<_> = (0..if area_m2 > 0.0 { HEMICUBES } else { 0 }).into_par_iter().map(draw).collect();
        for (form_factor, (_, column)) in rows.iter().flatten() {
            factors[(material, patches.material(column as usize % patches.count()))] +=
                f64::from(*form_factor) / HEMICUBES as f64;
        }
    }
    factors
}
