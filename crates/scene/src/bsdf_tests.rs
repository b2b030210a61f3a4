//! What every material must obey.

use std::sync::Arc;

use approx::assert_relative_eq;
use nalgebra::{DMatrix, Vector3};

use crate::bsdf::*;
use crate::colour::Rgb;

/// Slats that pass a fifth of the light straight, throw a third of it upward, and reflect a quarter diffusely.
fn slats() -> Arc<Klems> {
    let basis = KlemsBasis::new([(9.0, 1), (27.0, 8), (46.0, 12), (66.0, 12), (90.0, 8)]);
    let upward = [12, 24];
    let inward = DMatrix::from_fn(41, 41, |outgoing, incoming| {
        let straight = if outgoing == incoming { 0.2 / basis.weight_sr(outgoing) } else { 0.0 };
        straight + if upward.contains(&outgoing) { 0.03 } else { 0.01 }
    });
    let reflection = DMatrix::repeat(41, 41, 0.25 / std::f32::consts::PI);
    let transmission = [inward.clone(), basis.reversed(&inward)];
    Arc::new(Klems::new(basis, [reflection.clone(), reflection], transmission))
}

fn materials() -> Vec<Bsdf> {
    let of_kind = |(kind, value): (&Kind, [f64; 1])| {
        let values = Values { numbers: vec![(kind.parameters[0].key, &value)], table: Some(slats()) };
        (kind.apply)(&values, &Bsdf::by_facing()).unwrap().expect("its first key selects it")
    };
    let pale = Bsdf::matte(Rgb::grey(0.9));
    let glossy =
        [0.0, 0.02, 0.15, 0.5].into_iter().flat_map(|rough| [false, true].map(|metal| pale.glossy(0.7, rough, metal)));
    let kinds = KINDS.iter().flat_map(|kind| [0.0, 0.3, 0.95, 0.99].map(|value| (kind, [value])));
    kinds.map(of_kind).chain(glossy).chain([Bsdf::fabric(0.5, 0.3, 0.2, Rgb::WHITE)]).collect()
}

/// Evenly over the unit square.
fn lattice(count: usize) -> impl Iterator<Item = [f32; 2]> + Clone {
    (0..count).map(move |k| [(k as f32 + 0.5) / count as f32, (k as f64 * 0.618_033_988_75 + 0.1).fract() as f32])
}

/// Evenly over the sphere.
fn directions(count: usize) -> impl Iterator<Item = Vector3<f32>> + Clone {
    lattice(count).map(|[a, b]| {
        let z = 2.0 * a - 1.0;
        let (y, x) = (std::f32::consts::TAU * b).sin_cos();
        Vector3::new(x * (1.0 - z * z).sqrt(), y * (1.0 - z * z).sqrt(), z)
    })
}

/// The luminance of the rough lobes under a sky that is brighter on one side, by their own samples.
fn sampled(lobes: &Rough, view: &Vector3<f32>, sky: impl Fn(&Vector3<f32>) -> f32) -> f32 {
    let samples = lattice(4000).flat_map(|random| [false, true].map(|through| lobes.sample(view, through, random)));
    samples.flatten().map(|(light, share)| share * sky(&light)).sum::<f32>() / 4000.0
}

#[test]
fn no_material_outshines_a_white_furnace() {
    for (bsdf, view) in materials().iter().flat_map(|bsdf| directions(14).map(move |view| (bsdf, view))) {
        let specular = bsdf.specular.as_ref().map_or([0.0; 2], |lobes| lobes.at(view.z));
        let rough = bsdf.rough.as_ref().map_or(0.0, |lobes| sampled(lobes, &view, |_| 1.0));
        let lobes = [bsdf.albedo().max() * bsdf.diffuse_share(view.z), specular[0], specular[1], rough];
        assert!(lobes.iter().all(|&share| share >= 0.0) && lobes.iter().sum::<f32>() <= 1.0 + 1e-4, "{bsdf:?}");
    }
}

#[test]
fn rough_lobes_are_reciprocal_and_their_samples_follow_their_values() {
    let sky = |toward: &Vector3<f32>| 2.0 + toward.y + 0.5 * toward.z;
    let glossy = |roughness| Bsdf::matte(Rgb::BLACK).glossy(0.8, roughness, false);
    for lobes in [glossy(0.1), glossy(0.3), Bsdf::measured(slats())].map(|bsdf| bsdf.rough.unwrap()) {
        for view in directions(6) {
            let lux = |light: Vector3<f32>| f64::from(lobes.value(&view, &light) * light.z.abs() * sky(&light));
            let integral = directions(200_000).map(lux).sum::<f64>() * 4.0 * std::f64::consts::PI / 200_000.0;
            assert_relative_eq!(sampled(&lobes, &view, sky), integral as f32, max_relative = 0.005);
            for light in directions(50) {
                assert_relative_eq!(
                    lobes.value(&view, &light),
                    lobes.value(&light, &view),
                    epsilon = 1e-5,
                    max_relative = 1e-3
                );
            }
        }
    }
}

#[test]
fn a_measured_window_keeps_its_view_and_sends_light_the_way_that_its_table_says() {
    let bsdf = Bsdf::measured(slats());
    assert_relative_eq!(bsdf.see_through().unwrap().at(0.95)[0], 0.2, max_relative = 1e-4);
    let from_outdoors = |y: f32| bsdf.rough.as_ref().unwrap().value(&Vector3::new(0.0, y, 0.8), &-Vector3::z());
    assert_relative_eq!([from_outdoors(0.6), from_outdoors(-0.6)][..], [0.03, 0.01][..], max_relative = 1e-3);
}
