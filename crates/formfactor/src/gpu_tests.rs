//! The device against the processor, and its failures. These need an adapter, so they run only on request.

use std::sync::Arc;

use approx::assert_relative_eq;
use mesh::{Model, Patches};
use nalgebra::Vector3;
use scene::{Bsdf, Material, Rgb, Scene};
use visibility::Ray;

use crate::environment::Environment;
use crate::gathered::{Gathered, HitSample};
use crate::gpu::GpuModel;
use crate::gpu::device::Gpu;
use crate::gpu_error::GpuError;
use crate::hemicube::{Hemicube, ImportanceMap};
use crate::optics::Optics;
use crate::shadows::Shadows;
use crate::surroundings::Surroundings;
use crate::viewpoint::Viewpoint;

/// A box with one face of every kind, and panes across it.
fn showcase(panes: usize) -> Showcase {
    let mut scene = Scene::default();
    let tinted = Bsdf::tinted_glass(0.6, 0.9, Rgb([0.4, 0.7, 0.9]));
    let faces = [
        Material::new("polished floor", Bsdf { specular: Bsdf::mirror(0.2).specular, ..Bsdf::matte(Rgb::grey(0.3)) }),
        Material::new("skylight", Bsdf::glass(0.8)),
        Material::new("mirror", Bsdf::mirror(0.9)),
        Material::new("tinted", tinted),
        Material::new("opal", Bsdf::diffusing(0.3, 0.4, Rgb::WHITE)),
        Material { emission: Rgb::grey(100.0), ..Material::matte("panel", 0.5) },
    ];
    for (material, mut corners) in faces.into_iter().zip(Scene::box_faces([0.0; 3], [3.0; 3])) {
        corners.reverse();
        let surface = scene.add_surface(material);
        scene.add_polygon(surface, &corners);
    }
    for y in (0..panes).map(|pane| 1.5 + 0.15 * pane as f64) {
        let corners = [[0.0, y, 0.0], [3.0, y, 0.0], [3.0, y, 3.0], [0.0, y, 3.0]];
        let surface = scene.add_surface(Material::new("pane", Bsdf::glass(0.9)));
        scene.add_polygon(surface, &corners);
    }
    let model = mesh::repair(&scene);

    Showcase { optics: Optics::new(&model), model, gpu: None }
}

struct Showcase {
    model: Model,
    optics: Optics,
    gpu: Option<GpuModel>,
}

impl Showcase {
    fn on_gpu(self) -> Self {
        Self { gpu: Some(GpuModel::new(&self.model, &self.optics).unwrap()), ..self }
    }

    fn environment(&self) -> Environment<'_> {
        Environment { model: &self.model, optics: &self.optics, gpu: self.gpu.as_ref() }
    }
}

/// Every other patch is unknown, and each sky bin has its own exitance.
fn draw(showcase: &Showcase, tiles: &[f32]) -> Result<Gathered, GpuError> {
    let Showcase { model, optics, .. } = showcase;
    let patches = Patches::new(model);
    let sky = (0..optics.source_count()).map(|bin| (bin % 97) as f32);
    let known = |patch: usize| patch.is_multiple_of(2).then_some(patch as f32);
    let around = Surroundings::new(model, optics, &patches, &sky.collect::<Vec<_>>(), known, 5.0);
    let at = |x: f32| Viewpoint { position: Vector3::new(x, 1.0, 0.7), normal: Vector3::new(0.0, 0.6, 0.8), weight: x };
    let viewpoints = &[at(0.5), at(2.0)];
    let hemicube =
        |&tiles: &f32| Hemicube { viewpoints, importance_map: ImportanceMap::even(), tiles, hit_odds: 0.5, seed: 7 };
    Ok(showcase
        .environment()
        .draw(&around, 1, |_| tiles.iter().map(hemicube), true, |_| Ok::<_, GpuError>(()))?
        .remove(0))
}

#[test]
#[ignore = "needs a GPU or a software driver"]
fn rows_readings_importance_maps_and_hit_samples_are_those_of_the_processor() {
    // The second hemicube spans launches.
    let [cpu, gpu] = [showcase(1), showcase(1).on_gpu()].map(|own| draw(&own, &[3.0, 4e4]).unwrap());
    for (cpu, gpu) in [(&cpu.rows.sources, &gpu.rows.sources), (&cpu.rows.patches, &gpu.rows.patches)] {
        let [cpu, gpu] = [cpu, gpu].map(|rows| rows.outer_view(1).unwrap().to_dense());
        // Both see through the same pixels. Only the roulette of faint reflections differs.
        cpu.iter().zip(&gpu).for_each(|(cpu, gpu)| assert_relative_eq!(cpu, gpu, epsilon = 1e-4, max_relative = 0.01));
    }
    assert_eq!((gpu.readings[0].tiles, gpu.readings[1].tiles), (3, cpu.readings[1].tiles));
    assert_relative_eq!(cpu.readings[0].lux, gpu.readings[0].lux, max_relative = 0.2);
    assert_relative_eq!(cpu.readings[1].lux, gpu.readings[1].lux, max_relative = 0.003);
    let figures = |gathered: &Gathered| {
        let moment = |seen: &[HitSample]| {
            seen.iter()
                .map(|seen| f64::from(seen.viewpoint.weight * (seen.viewpoint.position.x + seen.distance_m)))
                .sum::<f64>()
        };
        assert!(gathered.importance_maps[0].is_none());
        let first = &gathered.readings[0];
        let importance_map = gathered.importance_maps[1].as_ref().unwrap();
        [moment(&gathered.hit_samples[first.hit_samples_end..]), importance_map.total().into()]
    };
    assert_relative_eq!(figures(&cpu)[..], figures(&gpu)[..], max_relative = 0.01);
    let discovered = |gathered: &Gathered| {
        gathered.weighted_first_hits(|row| row as f32).map(|seen| f64::from(seen.viewpoint.weight)).sum::<f64>()
    };
    assert_relative_eq!(discovered(&cpu), discovered(&gpu), max_relative = 0.01);
}

#[test]
#[ignore = "needs a GPU or a software driver"]
fn a_stack_of_panes_loses_no_light_and_gives_the_same_bytes_each_time() {
    let cpu = draw(&showcase(9), &[3e3]).unwrap();
    let gpu = showcase(9).on_gpu();
    let [first, second] = [0, 1].map(|_| draw(&gpu, &[3e3]).unwrap());
    assert_relative_eq!(cpu.readings[0].lux, first.readings[0].lux, max_relative = 0.02);
    assert!(first.rows.patches == second.rows.patches && first.rows.sources == second.rows.sources);
    assert!(first.hit_samples.iter().zip(&second.hit_samples).all(|(a, b)| a.viewpoint == b.viewpoint));
}

#[test]
#[ignore = "needs a GPU or a software driver"]
fn shadow_rays_get_as_far_as_on_the_processor() {
    let cpu = showcase(2);
    let gpu = showcase(2).on_gpu();
    let mut rng = fastrand::Rng::with_seed(3);
    let mut point = |reach: f64| Vector3::from_fn(|_, _| 1.5 + reach * (2.0 * rng.f64() - 1.0)).into();
    let rays: Vec<Ray> = (0..5000).map(|_| Ray::between(point(1.4), point(5.0))).collect();
    let shares = gpu.gpu.as_ref().unwrap().passing(&rays).unwrap();
    assert!(shares.iter().filter(|share| (0.01..0.99).contains(&share.luminance())).count() > 100);
    Shadows::new(cpu.environment())
        .test(&rays, None, |ray, share| assert_relative_eq!(share.0[..], shares[ray].0[..], epsilon = 1e-4));
}

fn on_own_device(limits: impl Fn(wgpu::Limits) -> wgpu::Limits) -> Showcase {
    let own = showcase(0);
    Showcase { gpu: Some(GpuModel::on(Arc::new(Gpu::open(limits).unwrap()), &own.model, &own.optics).unwrap()), ..own }
}

#[test]
#[ignore = "needs a GPU or a software driver"]
fn too_little_memory_and_a_lost_device_are_errors() {
    let small = on_own_device(|best| wgpu::Limits { max_storage_buffer_binding_size: 1 << 20, ..best });
    assert!(draw(&small, &[100.0]).is_ok() && matches!(draw(&small, &[1e4]), Err(GpuError::Memory { .. })));

    let lost = on_own_device(|best| best);
    lost.gpu.as_ref().unwrap().gpu.device.destroy();
    let rays = vec![Ray::between([1.0; 3].into(), [2.0; 3].into()); 4096];
    let mut passed = 0.0;
    Shadows::new(lost.environment()).test(&rays, None, |_, share| passed += share.0[0]);
    assert_eq!(passed, 4096.0);
    assert!(matches!(draw(&lost, &[100.0]), Err(GpuError::Failed { .. })));
}
