//! Which window groups a zone's light comes through, by following paths back from its sensors.

use formfactor::{Environment, Seed, Viewpoint};
use nalgebra::Vector3;
use rustc_hash::FxHashMap;
use visibility::Ray;

use crate::shading::Shading;

/// A group that gives a hundredth of a side-lit room's light is then found by some twenty.
const PATHS: usize = 8192;
const MOST_STEPS: usize = 10;

/// Cosine-weighted.
fn around(normal: Vector3<f32>, rng: &mut fastrand::Rng) -> Vector3<f32> {
    let [u, v] = scene::tangents(&normal);
    let share = rng.f32();
    let (sine, cosine) = (std::f32::consts::TAU * rng.f32()).sin_cos();
    (u * cosine + v * sine) * share.sqrt() + normal * (1.0 - share).sqrt()
}

/// The light through each group, in their order, and past all, as shares of an even exitance outside the open windows.
pub(crate) fn shares(
    environment: Environment,
    shading: &Shading,
    sensors: &[Viewpoint],
    seed: Seed,
) -> (Vec<(usize, f32)>, f32) {
    let Environment { model, optics, .. } = environment;
    let mut rng = fastrand::Rng::with_seed(seed.of([11, 0, sensors.len()]));
    let start = |path: usize| {
        let sensor = &sensors[path * sensors.len() / PATHS];
        (Ray { origin: sensor.position.into(), direction: around(sensor.normal, &mut rng), far: f32::MAX }, 1.0)
    };
    let (mut rays, mut weights): (Vec<Ray>, Vec<f32>) = (0..PATHS).map(start).unzip();
    let mut sums = FxHashMap::<usize, f32>::default();
    let mut unshaded = 0.0;
    for _ in 0..MOST_STEPS {
        let hits = model.tracer.cast(&rays).into_iter().zip(shading.crossings(&rays));
        let paths = std::mem::take(&mut rays).into_iter().zip(std::mem::take(&mut weights));
        for ((ray, weight), (hit, crossing)) in paths.zip(hits) {
            let crossing = crossing.filter(|own| hit.is_none_or(|hit| own.distance_m < hit.distance));
            let Some(hit) = hit.filter(|_| crossing.is_none()) else {
                *crossing.map_or(&mut unshaded, |own| sums.entry(own.group).or_default()) += weight / PATHS as f32;
                continue;
            };
            let side = 2 * hit.facet + usize::from(hit.on_back);
            let bsdf = &model.material_on(side).bsdf;
            let normal = optics.normal_on(side as u32);
            let cosine = normal.dot(&ray.direction);
            let [passed, mirrored] = bsdf.specular.as_ref().map_or([0.0; 2], |lobes| lobes.at(cosine));
            let [reflected, through] = bsdf.scattered_shares();
            let ways = [
                (passed, ray.direction),
                (mirrored, ray.direction - normal * 2.0 * cosine),
                (reflected, around(normal, &mut rng)),
                (through, around(-normal, &mut rng)),
            ];
            let kept = passed + mirrored + reflected + through;
            let mut pick = rng.f32() * kept;
            let chosen = ways.into_iter().find(|way| {
                pick -= way.0;
                pick < 0.0
            });
            // Faint paths go on by chance, and then count for more.
            if let Some((_, direction)) = chosen.filter(|_| rng.f32() * 0.25 < weight * kept) {
                let origin =
                    ray.origin + ray.direction * hit.distance + normal * 1e-3_f32.copysign(normal.dot(&direction));
                rays.push(Ray { origin, direction, far: f32::MAX });
                weights.push((weight * kept).max(0.25));
            }
        }
    }
    let mut shares: Vec<(usize, f32)> = sums.into_iter().collect();
    shares.sort_unstable_by_key(|own| own.0);
    (shares, unshaded)
}
