//! View factors between whole surfaces.

use mesh::Patches;
use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::{Guide, Hemicube, Optics, Surroundings, Viewpoint};

/// Each hemicube has about this many tiles, each seen from a point of its own.
const TILES: usize = 4096;
/// Enough for 0.1 % of a view factor of 0.1.
const HEMICUBES: usize = 48;
const LIFT_M: f64 = 2e-5;

/// The view factor from each material to each other one, with everything in the way taken into account.
///
/// A row stands for the fronts of the faces of that material, and a column for both sides.
pub fn view_factors(optics: &Optics) -> DMatrix<f64> {
    let (model, patches) = (&optics.model, Patches::new(&optics.model));
    let count = model.materials.len();
    let surroundings = Surroundings::new(optics, &patches, &vec![0.0; optics.source_count()], |_| Some(0.0), 0.0);
    let mut factors = DMatrix::zeros(count, count);
    for material in 0..count {
        let fronts = (0..model.facets.len()).filter(|&facet| model.facets[facet].materials[0] as usize == material);
        let mut triangles = Vec::new();
        let mut area_m2 = 0.0;
        for facet in fronts {
            let [a, b, c, d] = model.facets[facet].points(&model.vertices);
            for corners @ [a, b, c] in [[a, b, c], [a, c, d]] {
                area_m2 += (b - a).cross(&(c - a)).norm() / 2.0;
                triangles.push((area_m2, corners, optics.normal_on(2 * facet as u32)));
            }
        }
        let draw = |number: usize| {
            let mut rng = fastrand::Rng::with_seed(crate::seed([material, number, 0]));
            let viewpoint = |_| {
                let before_m2 = rng.f64() * area_m2;
                let (_, [a, b, c], normal) = triangles[triangles.partition_point(|triangle| triangle.0 <= before_m2)];
                let point = a.lerp(&b.lerp(&c, rng.f64()), rng.f64().sqrt()) + normal.cast() * LIFT_M;
                Viewpoint { position: point.coords.cast(), normal, weight: 1.0 }
            };
            let viewpoints: Vec<_> = (0..2 * TILES).map(viewpoint).collect();
            let mut gatherer = surroundings.gatherer(false);
            gatherer.draw(&Hemicube { viewpoints: &viewpoints, guide: Guide::even(), tiles: TILES as f32, sighting_odds: 0.0, seed: rng.u64(..) });
            gatherer.take().rows.patches
        };
        let rows: Vec<_> = (0..if area_m2 > 0.0 { HEMICUBES } else { 0 }).into_par_iter().map(draw).collect();
        for (form_factor, (_, column)) in rows.iter().flatten() {
            factors[(material, patches.material(column as usize % patches.count()))] += f64::from(*form_factor) / HEMICUBES as f64;
        }
    }
    factors
}
