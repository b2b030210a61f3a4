//! Closed forms and conservation.

use std::f64::consts::PI;

use approx::assert_relative_eq;
use hemilux::scene::{Material, Scene};
use hemilux::{Building, Study};
use serde_json::json;

use crate::models::{Corner, Folder, Obj, at, lining, lumens, mean, rms_pct, solve, upward};

/// View factors between polygons, each with a material of its own.
fn view_factors(polygons: &[&[Corner]]) -> nalgebra::DMatrix<f64> {
    let mut scene = Scene::default();
    for polygon in polygons {
        let surface = scene.add_surface(Material::matte("", 0.5));
        scene.add_polygon(surface, polygon);
    }
    Building::from_scene(&Study::default(), scene, &[]).unwrap().view_factors().1
}

fn level([x0, y0]: [f64; 2], [x1, y1]: [f64; 2], z: f64) -> [Corner; 4] {
    [[x0, y0, z], [x1, y0, z], [x1, y1, z], [x0, y1, z]]
}

#[test]
fn parallel_and_perpendicular_rectangles_have_their_view_factors() {
    for (x, y, exact) in
        [(1.0, 1.0, 0.199_825), (2.0, 1.0, 0.285_875), (0.1, 0.1, 0.003_162_06), (10.0, 10.0, 0.826_995)]
    {
        assert_relative_eq!(
            view_factors(&[&level([0.0; 2], [x, y], 0.0), &level([0.0; 2], [x, y], 1.0)])[(0, 1)],
            exact,
            max_relative = 0.005
        );
    }
    for (width, height, exact) in
        [(1.0, 1.0, 0.200_044), (1.0, 1.0 / 3.0, 0.113_154), (0.1, 1.0, 0.432_514), (2.0, 2.0, 0.149_300)]
    {
        let wall = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 0.0, height], [0.0, 0.0, height]];
        assert_relative_eq!(
            view_factors(&[&level([0.0; 2], [1.0, width], 0.0), &wall])[(0, 1)],
            exact,
            max_relative = 0.005
        );
    }
}

#[test]
fn shapiro_s_obstructed_squares_have_their_view_factors() {
    let facing_down = |low: f64, high: f64, z: f64| level([high, low], [low, high], z);
    let factors = view_factors(&[
        &level([0.0; 2], [1.0; 2], 0.0),
        &facing_down(0.0, 1.0, 1.0),
        &facing_down(0.25, 0.75, 0.75),
        &level([0.25; 2], [0.75; 2], 0.75),
    ]);
    for (from, to, exact) in
        [(0, 1, 0.115_621), (0, 2, 0.084_204), (2, 0, 0.336_817), (1, 3, 0.198_613), (3, 1, 0.794_453)]
    {
        assert_relative_eq!(factors[(from, to)], exact, max_relative = 0.005);
    }
}

#[test]
fn the_l_shaped_room_has_its_view_factors_and_its_rows_sum_to_one() {
    let plan = [[0.0, 0.0], [3.0, 0.0], [3.0, 1.0], [1.0, 1.0], [1.0, 3.0], [0.0, 3.0]];
    let wall = |k: usize| {
        [(k, 0.0), (k, 3.0), (k + 1, 3.0), (k + 1, 0.0)].map(|(k, z)| [plan[k % 6][0], plan[k % 6][1], z]).to_vec()
    };
    let polygons: Vec<Vec<Corner>> = (0..6)
        .map(wall)
        .chain([plan.iter().rev().map(|&[x, y]| [x, y, 3.0]).collect(), plan.map(|[x, y]| [x, y, 0.0]).to_vec()])
        .collect();
    let factors = view_factors(&polygons.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let published = [
        (0, [0.0, 0.113_154, 0.378_093, 0.027_473, 0.032_89, 0.182_357, 0.133_018, 0.133_018]),
        (1, [0.339_463, 0.0, 0.318_996, 0.0, 0.0, 0.098_671, 0.121_396, 0.121_396]),
        (2, [0.567_14, 0.159_498, 0.0, 0.0, 0.0, 0.041_21, 0.116_076, 0.116_076]),
        (7, [0.239_432, 0.072_838, 0.139_291, 0.139_291, 0.072_838, 0.239_432, 0.096_826, 0.0]),
    ];
    for (from, row) in published {
        (0..8).for_each(|to| assert_relative_eq!(factors[(from, to)], row[to], max_relative = 0.005, epsilon = 1e-5));
    }
    (0..8).for_each(|from| assert_relative_eq!(factors.row(from).sum(), 1.0, epsilon = 1e-5));
}

fn inward_box(size: Corner) -> Obj {
    Scene::box_faces([0.0; 3], size)
        .into_iter()
        .fold(Obj::default(), |obj, [a, b, c, d]| obj.face("wall", &[d, c, b, a]))
}

#[test]
fn a_closed_glowing_box_multiplies_its_light_by_its_reflectance_series() {
    // At half reflectance, the noise of standard quality is 0.3 %.
    for (reflectance, quality) in [(0.0, "standard"), (0.5, "final"), (0.95, "standard")] {
        let settings = json!({ "quality": quality, "sky": { "type": "none" }, "materials": { "*": { "reflectance": reflectance, "emission": 100.0 / PI } } });
        for lux in
            solve(&inward_box([4.0, 3.0, 2.5]), at(&[upward(1.0, 1.0, 0.5), [3.0, 2.0, 1.0, 0.6, 0.0, -0.8]], settings))
                .lux()
        {
            assert_relative_eq!(lux, 100.0 / (1.0 - reflectance), max_relative = 0.005);
        }
    }
}

#[test]
fn the_flux_that_enters_is_absorbed_or_escapes() {
    let settings = json!({ "sky": { "type": "none" }, "quality": "final", "materials": { "panel": { "emission": 1000, "reflectance": 0 }, "glass": { "transmittance": 1 } } });
    let solution = solve(
        &Obj::room().face("panel", &level([2.5, 2.0], [1.5, 3.0], 3.0)),
        at(&lining([4.0, 6.0, 3.0], 4).0, settings),
    );
    let balance = solution.summary().energy_balance.unwrap();
    assert_relative_eq!(balance.absorbed_lm + balance.escaped_lm, balance.entering_lm, max_relative = 0.01);
    // The window takes about 6 % of the panel's light straight out.
    assert!(
        (0.93..0.95).contains(&(balance.entering_lm / (1000.0 * PI)))
            && balance.escaped_lm > 0.01 * balance.entering_lm,
        "{balance:?}"
    );
}

#[test]
fn an_open_field_gets_the_sky_and_the_sun_and_a_wall_half_of_the_ground() {
    let sky = json!({ "type": "uniform", "lux": 10_000, "sun_altitude": 30, "sun_azimuth": 90, "sun_lux": 50_000 });
    let pebble = Obj::default().solid("stone", [0.0; 3], [0.01; 3]);
    let sensors = [upward(1.0, 1.0, 3.0), [1.0, 1.0, 3.0, 1.0, 0.0, 0.0], [1.0, 1.0, 3.0, 0.0, 1.0, 0.0]];
    let diffuse = 5000.0 + 0.1 * 35_000.0;
    let beam = 50_000.0 * 0.75_f64.sqrt();
    assert_relative_eq!(
        &solve(&pebble, at(&sensors, json!({ "sky": sky }))).lux()[..],
        &[35_000.0, diffuse + beam, diffuse][..],
        max_relative = 0.01
    );
    // With north turned to -X, the east is where +Y is.
    assert_relative_eq!(
        solve(&pebble, at(&sensors, json!({ "sky": sky, "model": { "north": 90 } }))).lux()[2],
        diffuse + beam,
        max_relative = 0.01
    );
}

#[test]
fn a_diffusing_roof_passes_its_share_and_tinted_glass_its_hue() {
    let roof = Obj::default().face("roof", &level([-200.0; 2], [200.0; 2], 1.0));
    let uniform = json!({ "type": "uniform", "lux": 1000, "ground_reflectance": 0.5 });
    let settings =
        json!({ "sky": uniform, "materials": { "roof": { "diffuse_transmittance": 0.4, "reflectance": 0.2 } } });
    assert_relative_eq!(
        solve(&roof, at(&[upward(0.0, 0.0, 0.0)], settings)).lux()[0],
        0.4 * 1000.0 + 0.2 * 500.0,
        max_relative = 0.01
    );

    // Red glass lights a green floor with nothing that it can reflect.
    let floor_lux = |tint: [f64; 3]| {
        let materials = json!({ "*": { "reflectance": 0 }, "floor": { "reflectance": [0, 0.9, 0] }, "glass": { "transmittance": tint } });
        let sensors = [[2.0, 1.0, 0.3, 0.0, 0.0, -1.0], upward(2.0, 1.0, 0.3)];
        solve(&Obj::room(), at(&sensors, json!({ "materials": materials, "sky": { "ground_reflectance": 0 } }))).lux()
    };
    let red = floor_lux([0.9, 0.0, 0.0]);
    let grey = floor_lux([0.2126 * 0.9; 3]);
    assert!(red[0] == 0.0 && grey[0] > 10.0, "{red:?} {grey:?}");
    assert_relative_eq!(red[1], grey[1], max_relative = 0.04);
}

#[test]
fn a_mirror_throws_the_sun_and_doubles_a_lamp() {
    let mirror = Obj::default().face("mirror", &level([-1.0; 2], [1.0; 2], 0.0));
    let down = |y: f64| [0.0, y, 1.0, 0.0, 0.0, -1.0];
    let materials = json!({ "mirror": { "mirror": 0.8 } });
    let sun =
        json!({ "type": "none", "sun_altitude": 45, "sun_azimuth": 180, "sun_lux": 1000, "ground_reflectance": 0 });
    let lux = solve(&mirror, at(&[down(1.0), down(-1.0)], json!({ "materials": materials, "sky": sun }))).lux();
    assert_relative_eq!(&lux[..], &[800.0 * 0.5_f64.sqrt(), 0.0][..], max_relative = 0.002);
    let lamp = json!({ "materials": materials, "sky": { "type": "none" }, "lights": [{ "type": "point", "position": [0, 0, 2], "candela": 900 }] });
    assert_relative_eq!(solve(&mirror, at(&[down(0.0)], lamp)).lux()[0], 0.8 * 900.0 / 9.0, max_relative = 0.002);
}

#[test]
fn sunlight_is_conserved_through_its_bounces() {
    let (cells, areas) = lining([4.0, 6.0, 3.0], 10);
    let roofed = Obj::bare_room().face("glass", &level([1.6, 2.4], [2.4, 3.6], 3.0));
    let materials = json!({ "*": { "reflectance": 0.6 }, "glass": { "transmittance": 1 } });
    let sky = json!({ "type": "none", "sun_altitude": 90, "sun_azimuth": 0, "sun_lux": 1000 });
    // The roof light's cells count what escapes through it; every other cell absorbs 0.4.
    let absorbed = |(cell, area): (&[f64; 6], f64)| {
        if cell[2] == 3.0 && (cell[0] - 2.0).abs() < 0.4 && (cell[1] - 3.0).abs() < 0.6 { area } else { 0.4 * area }
    };
    let sinks: Vec<f64> = cells.iter().zip(areas).map(absorbed).collect();
    assert_relative_eq!(
        lumens(&solve(&roofed, at(&cells, json!({ "materials": materials, "sky": sky }))).lux(), &sinks),
        960.0,
        max_relative = 0.01
    );
}

#[test]
fn each_quality_keeps_its_promise_and_knows_its_error() {
    let slats = (0..16).fold(Obj::room(), |obj, k| {
        let z = 0.95 + 0.1 * f64::from(k);
        obj.face("slat", &[[0.5, 0.05, z], [3.5, 0.05, z], [3.5, 0.15, z + 0.04], [0.5, 0.15, z + 0.04]])
    });
    let folder = Folder::with(&slats);
    let [draft, standard, best] = ["draft", "standard", "final"].map(|quality| {
        folder.load(json!({ "quality": quality, "sky": { "sun_altitude": 35, "sun_azimuth": 200 } })).solve().unwrap()
    });
    for (solution, promise) in [(draft, 6.0), (standard, 2.0)] {
        let error = rms_pct(&solution.lux(), &best.lux());
        let estimate = solution.estimated_error_pct().unwrap();
        assert!(error < promise && (0.5..2.0).contains(&(estimate / error)), "{error} estimated as {estimate}");
    }
}

#[test]
fn a_solution_answers_for_other_skies_and_sensors() {
    let folder = Folder::with(&Obj::room());
    let sunny = json!({ "sun_altitude": 40, "sun_azimuth": 150 });
    let first = folder.load(json!({})).solve().unwrap();
    for sky in [json!({ "type": "uniform", "lux": 5000 }), sunny] {
        let fresh = folder.load(json!({ "sky": sky, "quality": "final" })).solve().unwrap();
        assert!(rms_pct(&first.with_sky(&serde_json::from_value(sky).unwrap()).unwrap().lux(), &fresh.lux()) < 2.0);
    }
    let walls = lining([4.0, 6.0, 3.0], 4).0;
    let moved = first.with_sensors(&walls).unwrap().lux();
    let fresh = folder.load(at(&walls, json!({ "quality": "final" }))).solve().unwrap().lux();
    assert!(rms_pct(&moved, &fresh) < 2.0);
    assert_relative_eq!(mean(&moved), mean(&fresh), max_relative = 0.01);
}

#[test]
fn threads_and_outputs_change_no_byte_and_every_simd_level_agrees() {
    let folder = Folder::with(&Obj::room().solid("desk", [1.0, 1.0, 0.7], [2.0, 2.0, 0.74]));
    let line = |rest: &str| format!("solve room.obj --up z --units m --sun-altitude 30 --sun-azimuth 170 {rest}");
    folder.run(&line("--only sensors --threads 1 --out one"));
    folder.run(&line("--only sensors,mesh --threads 3 --out many"));
    assert_eq!(folder.read("one/sensors.csv"), folder.read("many/sensors.csv"));
    for (level, _) in visibility::simd::levels() {
        assert!(
            folder
                .command(&line("--only sensors --out level"))
                .env("HEMILUX_SIMD", level)
                .output()
                .unwrap()
                .status
                .success()
        );
        assert!(folder.read("level/summary.json").contains(level));
        // Rounding moves a pixel now and then, and the random numbers with it.
        let [own, best] = ["level", "one"].map(|run| folder.numbers(&format!("{run}/sensors.csv"), "illuminance_lux"));
        assert!(rms_pct(&own, &best) < 2.0 && (mean(&own) / mean(&best) - 1.0).abs() < 0.005, "{level}");
    }
}

#[test]
fn a_black_room_and_one_with_a_small_window_keep_the_promise_whatever_the_seed() {
    let peephole = Obj::bare_room().sheet("glass", [1.8, 0.0], [2.1, 0.0], [1.8, 2.1]);
    let black = json!({ "*": { "reflectance": 0.05 }, "glass": { "transmittance": 0.65 } });
    for (room, materials) in [(peephole, json!({})), (Obj::room(), black)] {
        let building = Folder::with(&room).load(json!({ "materials": materials, "grid": { "spacing": 0.4 } }));
        let runs: Vec<Vec<f64>> = (0..6).map(|seed| building.with_seed(seed).solve().unwrap().lux()).collect();
        let of_sensor = |sensor: usize| mean(&runs.iter().map(|run| run[sensor]).collect::<Vec<_>>());
        let centre: Vec<f64> = (0..runs[0].len()).map(of_sensor).collect();
        // A run is a sixth of the centre, which hides a twelfth of its error.
        let worst_pct = runs.iter().map(|run| rms_pct(run, &centre) * 1.2_f64.sqrt()).fold(0.0, f64::max);
        assert!(worst_pct < 2.0, "{worst_pct}");
    }
}
