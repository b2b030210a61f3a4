//! The lit mesh as a result, and what pictures make of it.

use hemilux::{Files, Outputs};
use image::RgbImage;
use nalgebra::Vector3;
use ply_rs_bw::ply::{DefaultElement, Property};
use serde_json::{Value, json};

use crate::models::{Obj, at, solve, upward};

const MESH: Outputs = Outputs { mesh: true, ..Outputs::SENSORS };

/// Corners, each with its lux.
struct Triangle([(Vector3<f64>, f64); 3]);

impl Triangle {
    fn area_vector(&self) -> Vector3<f64> {
        (self.0[1].0 - self.0[0].0).cross(&(self.0[2].0 - self.0[0].0)) / 2.0
    }

    fn middle(&self) -> (Vector3<f64>, f64) {
        (self.0.iter().map(|own| own.0 / 3.0).sum(), self.0.iter().map(|own| own.1 / 3.0).sum())
    }
}

fn triangles(files: &Files) -> Vec<Triangle> {
    let parser = ply_rs_bw::parser::Parser::<DefaultElement>::new();
    let ply = parser.read_ply(&mut files.get("mesh.ply").unwrap()).unwrap().payload;
    let corner = |vertex: i32| {
        let [x, y, z, lux] = ["x", "y", "z", "lux"].map(|key| match ply["vertex"][vertex as usize][key] {
            Property::Float(value) => f64::from(value),
            _ => unreachable!(),
        });
        (Vector3::new(x, y, z), lux)
    };
    let triangle = |face: &DefaultElement| match &face["vertex_indices"] {
        Property::ListInt(corners) => Triangle([0, 1, 2].map(|k| corner(corners[k]))),
        _ => unreachable!(),
    };
    ply["face"].iter().map(triangle).collect()
}

fn view(obj: &Obj, settings: Value) -> RgbImage {
    let files = solve(obj, settings).files(Outputs { images: true, ..Outputs::SENSORS }).unwrap();
    image::load_from_memory(files.get("view.png").unwrap()).unwrap().into_rgb8()
}

#[test]
fn the_mesh_reads_what_sensors_do_and_states_its_error() {
    let room =
        Obj::room().solid("desk", [1.0, 1.0, 0.7], [2.6, 1.8, 0.74]).solid("chest", [3.0, 3.0, 0.0], [3.6, 4.5, 1.2]);
    let files = solve(&room, json!({})).files(MESH).unwrap();
    let is_inside = |own: &Triangle| {
        let ahead = own.middle().0 + own.area_vector().normalize() * 0.01;
        ahead.min() > 0.0 && ahead.x < 4.0 && ahead.y < 6.0 && ahead.z < 3.0
    };
    // One for each half of a square metre.
    let mut due_m2 = 0.0;
    let is_due = |own: &Triangle| {
        due_m2 -= own.area_vector().norm();
        let is_due = due_m2 < 0.0;
        due_m2 += if is_due { 0.5 } else { 0.0 };
        is_due
    };
    let sample: Vec<Triangle> = triangles(&files).into_iter().filter(is_inside).filter(is_due).collect();
    let sensor = |own: &Triangle| {
        let (at, normal) = (own.middle().0, own.area_vector().normalize());
        [at.x, at.y, at.z, normal.x, normal.y, normal.z]
    };
    let right = solve(&room, at(&sample.iter().map(sensor).collect::<Vec<_>>(), json!({ "quality": "final" }))).lux();
    let mut errors_pct: Vec<f64> =
        sample.iter().zip(right).map(|(own, right)| 100.0 * (own.middle().1 / right - 1.0).abs()).collect();
    errors_pct.sort_by(f64::total_cmp);
    let [median, p95] = [50, 95].map(|share| errors_pct[errors_pct.len() * share / 100]);
    assert!(errors_pct.len() > 200 && median < 2.0 && p95 < 10.0, "{median} {p95}");
    let stated = files.summary.unwrap().mesh.unwrap();
    for (stated, found) in [(stated.median_error_pct, median), (stated.p95_error_pct, p95)] {
        assert!((0.6..2.5).contains(&(stated.unwrap() / found)), "{stated:?} {found}");
    }
}

#[test]
fn a_sun_s_shadow_ends_on_a_straight_line() {
    let ground = [[-3.0, -3.0, 0.0], [3.0, -3.0, 0.0], [3.0, 3.0, 0.0], [-3.0, 3.0, 0.0]];
    let roof = [[-9.0, -3.0, 0.3], [9.0, 3.0, 0.3], [0.0, 9.0, 0.3]];
    let sky = json!({ "sun_altitude": 90, "sun_azimuth": 180, "type": "uniform", "lux": 100, "sun_lux": 50_000 });
    let obj = Obj::default().face("ground", &ground).face("roof", &roof);
    let files = solve(&obj, at(&[upward(2.0, -2.0, 0.1)], json!({ "sky": sky }))).files(MESH).unwrap();
    let crosses = |own: &Triangle| {
        let is_lit = own.0.map(|corner| corner.1 > 25_000.0);
        own.middle().0.z < 0.1 && own.middle().0.x.abs() < 2.5 && is_lit.contains(&true) && is_lit.contains(&false)
    };
    let rim: Vec<Triangle> = triangles(&files).into_iter().filter(crosses).collect();
    let off_m = |at: Vector3<f64>| (3.0 * at.y - at.x).abs() / 10_f64.sqrt();
    let widest_m = rim.iter().flat_map(|own| own.0).map(|corner| off_m(corner.0)).fold(0.0, f64::max);
    assert!(rim.len() > 100 && widest_m < 0.015, "{widest_m}");
}

#[test]
fn the_insides_of_walls_between_rooms_are_left_out() {
    let room = Obj::room().solid("partition", [2.0, 0.0, 0.0], [2.1, 6.0, 3.0]);
    let is_inside = |own: &Triangle| {
        let ahead = own.middle().0 + own.area_vector().normalize() * 0.01;
        (2.001..2.099).contains(&ahead.x) && (0.1..5.9).contains(&ahead.y) && (0.1..2.9).contains(&ahead.z)
    };
    assert!(!triangles(&solve(&room, json!({})).files(MESH).unwrap()).iter().any(is_inside));
}

#[test]
fn the_default_view_shows_a_room_that_was_studied() {
    let obj = Obj::room().prism(&[[5.0, 0.0], [15.0, 0.0], [15.0, 6.0], [5.0, 6.0]], [0.0, 3.0]).sheet(
        "glass",
        [6.0, 0.0],
        [14.0, 0.0],
        [0.9, 2.5],
    );
    let eye_x = |sensor_x: f64| {
        let views = json!({ "views": [{ "size": [32, 32], "shading": "preview", "formats": ["hdr"] }] });
        let files =
            solve(&obj, at(&[upward(sensor_x, 3.0, 0.8)], views)).files(Outputs { images: true, ..Outputs::SENSORS });
        let header = String::from_utf8_lossy(files.unwrap().get("view.hdr").unwrap()).into_owned();
        header.split_whitespace().skip_while(|word| *word != "-vp").nth(1).unwrap().parse::<f64>().unwrap()
    };
    assert!(eye_x(2.0) < 4.0 && eye_x(9.0) > 5.0);
}

#[test]
fn a_cut_away_is_exposed_for_its_rooms() {
    let obj = Obj::room().solid("ground", [-30.0, -30.0, -0.5], [30.0, 30.0, -0.1]);
    let plan = view(&obj, json!({ "views": [{ "projection": "plan", "size": [200, 100] }] }));
    assert!((90..230).contains(&plan.get_pixel(100, 50).0[1]), "{:?}", plan.get_pixel(100, 50));
}

#[test]
fn flat_shading_lights_a_roof_that_nothing_sees() {
    let from_above = json!({ "eye": [2, 2.9, 6], "target": [2, 3, 3], "fov": 40, "shading": "flat", "size": [32, 32] });
    assert!(view(&Obj::room(), json!({ "views": [from_above] })).pixels().all(|pixel| pixel.0[1] > 60));
}
