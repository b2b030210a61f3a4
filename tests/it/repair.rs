//! However a room is modelled, it gets the same light.

use approx::assert_relative_eq;
use hemilux::scene::Scene;
use proptest::prelude::*;
use serde_json::json;

use crate::models::{Corner, Folder, Obj, at, mean, solve, upward};

const PLAN: [[f64; 2]; 4] = [[0.0, 0.0], [4.0, 0.0], [4.0, 6.0], [0.0, 6.0]];

/// The share of a vertical beam that gets through some glass of 0.85 at a height of 1 m.
fn passed(glass: Obj) -> f64 {
    let sky = json!({ "type": "none", "sun_altitude": 90, "sun_azimuth": 0, "sun_lux": 1, "ground_reflectance": 0 });
    solve(
        &glass,
        at(
            &[upward(0.3, 0.2, 0.0), upward(5.0, 0.0, 0.0)],
            json!({ "sky": sky, "materials": { "glass": { "transmittance": 0.85 } } }),
        ),
    )
    .lux()[0]
}

#[test]
fn a_pane_counts_once_whether_it_is_a_sheet_two_faces_or_a_slab() {
    let faces = |thickness: f64| Scene::box_faces([-1.0, -1.0, 1.0], [1.0, 1.0, 1.0 + thickness]);
    let none = Obj::default;
    let both = |thickness: f64| none().face("glass", &faces(thickness)[0]).face("glass", &faces(thickness)[1]);
    let slab = |obj: Obj, z: f64, thickness: f64| obj.solid("glass", [-1.0, -1.0, z], [1.0, 1.0, z + thickness]);
    for glass in [
        none().face("glass", &faces(0.0)[0]),
        both(0.0),
        both(0.0003),
        both(0.024),
        slab(none(), 1.0, 0.006),
        slab(none(), 1.0, 0.2),
    ] {
        assert_relative_eq!(passed(glass), 0.85, epsilon = 1e-4);
    }
    let unit =
        |gap: f64, count: u8| (0..count).fold(none(), |obj, k| slab(obj, 1.0 + f64::from(k) * (gap + 0.004), 0.004));
    // Light goes to and fro between two units.
    let mirrored = f64::from(hemilux::scene::Bsdf::glass(0.85).specular.unwrap().at(1.0)[1]);
    assert_relative_eq!(
        &[unit(0.016, 2), unit(0.05, 3), unit(0.06, 2)].map(passed)[..],
        &[0.85, 0.85, 0.85 * 0.85 / (1.0 - mirrored * mirrored)][..],
        epsilon = 1e-4
    );
    // Nothing opaque is lost in a unit, or in the plane of its pane.
    let blind = |half: f64, z: f64| [[-half, -half, z], [half, -half, z], [half, half, z], [-half, half, z]];
    for glass in [both(0.04).face("blind", &blind(1.0, 1.02)), both(0.0).face("bar", &blind(0.5, 1.0))] {
        assert_eq!(passed(glass), 0.0);
    }
}

#[test]
fn a_window_drawn_on_an_uncut_wall_is_one_cut_into_it() {
    let level = |z: f64| PLAN.map(|[x, y]| [x, y, z]);
    let walls = (1..4).fold(Obj::default(), |obj, k| obj.sheet("wall", PLAN[k], PLAN[(k + 1) % 4], [0.0, 3.0]));
    let south =
        [([0.0, 0.5], [0.0, 3.0]), ([3.5, 4.0], [0.0, 3.0]), ([0.5, 3.5], [0.0, 0.9]), ([0.5, 3.5], [2.5, 3.0])];
    let cut =
        south.into_iter().fold(walls, |obj, ([x0, x1], heights)| obj.sheet("wall", [x0, 0.0], [x1, 0.0], heights));
    let cut =
        cut.face("floor", &level(0.0)).face("ceiling", &level(3.0)).sheet("glass", [0.5, 0.0], [3.5, 0.0], [0.9, 2.5]);
    let exact = mean(&solve(&cut, json!({ "quality": "final" })).lux());
    let slab = Obj::bare_room().solid("glass", [0.5, -0.012, 0.9], [3.5, 0.0, 2.5]);
    let stray = Obj::room().solid("shed", [1000.0, 300.0, 0.0], [1003.0, 303.0, 3.0]);
    for obj in [Obj::room(), slab, Obj(Obj::room().0.repeat(2)), stray] {
        assert_relative_eq!(mean(&solve(&obj, json!({})).lux()), exact, max_relative = 0.01);
    }
}

#[test]
fn glass_in_or_on_a_thick_uncut_wall_opens_nothing_and_is_named() {
    for y in [0.0, -0.15, -0.3] {
        let obj = Obj::bare_room().solid("masonry", [-0.1, -0.3, -0.1], [4.1, 0.0, 3.1]).sheet(
            "west_glass",
            [0.5, y],
            [3.5, y],
            [0.9, 2.5],
        );
        let error = Folder::with(&obj).load(json!({})).solve().err().unwrap().to_string();
        assert!(error.contains("thick wall") && error.contains("west_glass"), "{error}");
    }
}

#[test]
fn each_side_shows_the_face_that_fronts_it_or_else_the_smaller_one() {
    let up = |half: f64| Scene::box_faces([-half, -half, -1.0], [half, half, 0.0])[1];
    let down = |half: f64| Scene::box_faces([-half, -half, 0.0], [half, half, 1.0])[0];
    let reflectance_seen = |obj: Obj| {
        let settings = json!({ "sky": { "type": "uniform", "lux": 1 }, "materials": { "dark": { "reflectance": 0.1 }, "pale": { "reflectance": 0.8 } } });
        solve(&obj, at(&[[0.0, 0.0, 0.01, 0.0, 0.0, -1.0]], settings)).lux()[0]
    };
    assert_relative_eq!(
        reflectance_seen(Obj::default().face("dark", &up(5.0)).face("pale", &up(1.0))),
        0.8,
        max_relative = 0.01
    );
    assert_relative_eq!(
        reflectance_seen(Obj::default().face("dark", &up(5.0)).face("pale", &down(1.0))),
        0.1,
        max_relative = 0.01
    );
    assert_relative_eq!(
        reflectance_seen(Obj::default().face("dark", &down(5.0)).face("pale", &up(5.0))),
        0.8,
        max_relative = 0.01
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: prop::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    /// Turned, far from the origin, wound at random, with slivers and hairline gaps, and standing through sunlit ground.
    #[test]
    fn no_light_leaks_into_a_sealed_room(turn in 0.0..6.3_f64, far in 0.0..1e6_f64, gap in 0.0..0.0004_f64, flips: [bool; 6], sliver in 1e-4..0.5_f64) {
        let place = |[x, y, z]: Corner| [far + x * turn.cos() - y * turn.sin(), far + x * turn.sin() + y * turn.cos(), z];
        let mut obj = Obj::default().face("ground", &Scene::box_faces([-40.0; 3], [40.0, 40.0, 0.0])[1].map(place));
        for (number, (mut face, flip)) in Scene::box_faces([0.0, 0.0, -1.0], [5.0, 4.0, 2.6]).into_iter().zip(flips).enumerate() {
            face.iter_mut().for_each(|corner| corner[2] += if number == 1 { gap } else { 0.0 });
            if flip {
                face.reverse();
            }
            let [a, b, c, d] = face.map(place);
            let between: Corner = std::array::from_fn(|axis| b[axis] + sliver * (c[axis] - b[axis]));
            obj = [[a, b, between], [a, between, c], [a, c, d], [a, a, b]].iter().fold(obj, |obj, triangle| obj.face("wall", triangle));
        }
        let sensors = [[0.1, 0.1, 0.05], [2.5, 2.0, 1.0], [4.9, 3.0, 2.5], [2.0, 2.0, 2.7]].map(place).map(|[x, y, z]| [x, y, z, 0.0, 0.6, if z < 2.0 { -0.8 } else { 0.8 }]);
        let lux = solve(&obj, at(&sensors, json!({ "sky": { "sun_altitude": 40, "sun_azimuth": 200 } }))).lux();
        prop_assert!(lux[..3] == [0.0; 3] && lux[3] > 5000.0, "{lux:?}");
    }

    /// Boxes on a coarse lattice touch, overlap and coincide in every way. Their tops must be covered exactly once.
    #[test]
    fn coincident_faces_count_once(boxes in prop::collection::vec((0..4_u8, 0..4_u8, 1..4_u8, 1..4_u8, 0..3_u32), 1..8)) {
        let mut scene = Scene::default();
        let mut covered = std::collections::BTreeSet::new();
        (0..3).for_each(|_| _ = scene.add_surface(hemilux::scene::Material::matte("", 0.5)));
        for (x, y, width, depth, surface) in boxes {
            scene.add_box(surface, [x, y, 0].map(f64::from), [x + width, y + depth, 1].map(f64::from));
            covered.extend((x..x + width).flat_map(|x| (y..y + depth).map(move |y| (x, y))));
        }
        let model = mesh::repair(&scene);
        let tops = (0..model.facets.len()).filter(|&facet| model.outline(facet).0.iter().all(|corner| corner.z == 1.0));
        prop_assert!((tops.map(|facet| model.area_m2(facet)).sum::<f64>() - covered.len() as f64).abs() < 1e-6);
    }
}
