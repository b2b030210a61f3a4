//! The kernels, each on one thread, in the furnished office.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use formfactor::{Beam, Environment, Gatherer, Hemicube, ImportanceMap, Optics, Shadows, Surroundings, Viewpoint};
use nalgebra::Vector3;
use scene::Scene;

const OFFICE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/data/office.obj");

fn office() -> Scene {
    formats::read_models(&[OFFICE.into()]).unwrap().remove(0).scene
}

fn kernels(criterion: &mut Criterion) {
    let scene = office();
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let mut group = criterion.benchmark_group("office");
    group.throughput(Throughput::Elements(scene.polygons.len() as u64));
    group.bench_function("read polygons", |bencher| bencher.iter(|| one_thread.install(office)));
    group.bench_function("repair polygons", |bencher| bencher.iter(|| one_thread.install(|| mesh::repair(&scene))));

    let model = mesh::repair(&scene);
    let optics = Optics::new(&model);
    let patches = mesh::Patches::new(&model);
    let surroundings =
        Surroundings::new(&model, &optics, &patches, &vec![1.0; optics.source_count()], |_| Some(1.0), 0.0);
    let at = |k: usize| Viewpoint {
        position: Vector3::new(0.4 + 0.1 * (k % 64) as f32, 0.4 + 0.3 * (k / 64) as f32, 0.85),
        normal: Vector3::z(),
        weight: 1.0,
    };
    let viewpoints: Vec<Viewpoint> = (0..1024).map(at).collect();
    let mut gatherer = Gatherer::new(&surroundings, false);
    let mut draw = |tiles: f32| {
        for viewpoints in viewpoints.chunks(1).step_by(16) {
            gatherer.draw(&Hemicube {
                viewpoints,
                importance_map: ImportanceMap::even(),
                tiles,
                hit_odds: 0.0,
                seed: 1,
            });
        }
        let gathered = gatherer.take();
        (gathered.readings.iter().map(|reading| reading.tiles).sum::<usize>(), gathered.rows.patches)
    };
    for tiles in [48.0, 768.0] {
        group.throughput(Throughput::Elements((visibility::LANES * draw(tiles).0) as u64));
        group.bench_function(format!("pixels at {tiles} tiles a hemicube"), |bencher| bencher.iter(|| draw(tiles)));
    }

    let mut shadows = Shadows::new(Environment { model: &model, optics: &optics, gpu: None });
    let toward = sky::direction(30.0, 200.0).cast();
    group.throughput(Throughput::Elements(viewpoints.len() as u64));
    group.bench_function("sun rays", |bencher| {
        bencher.iter(|| {
            shadows.beam_on(&viewpoints, &Beam::new(toward, hemilux::scene::Rgb::WHITE), |_, arrival| {
                _ = black_box(arrival)
            })
        })
    });

    let rows = draw(768.0).1;
    let colours = vec![[1.0; 4]; rows.cols()];
    let skies = vec![[1.0; 48]; rows.cols()];
    group.throughput(Throughput::Elements(rows.nnz() as u64));
    group.bench_function("entries times a colour", |bencher| bencher.iter(|| solver::multiply(&rows, &colours)));
    group.bench_function("entries times 48 skies", |bencher| bencher.iter(|| solver::multiply(&rows, &skies)));
}

criterion_group!(benches, kernels);
criterion_main!(benches);
