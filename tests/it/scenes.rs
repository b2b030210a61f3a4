//! What a scene can say that no OBJ file does.

use approx::assert_relative_eq;
use hemilux::scene::{Bsdf, Diffuse, Material, Opening, Point, Rgb, Role, Scene, SensorGrid, Space, Specular};
use hemilux::{Building, Study};
use serde_json::{Value, json};

use crate::models::{device, sensor, upward};

fn study(settings: Value) -> Study {
    Study { device: device(), ..Study::default() }.overlaid(&settings.to_string()).unwrap()
}

/// Two boxes side by side, each with a pane on its south wall. Each box is a surface, and the panes are the third.
fn neighbours() -> Scene {
    let mut scene = Scene::default();
    for x in [0.0, 6.0] {
        let shell = scene.add_surface(Material::matte("shell", 0.5));
        scene.add_box(shell, [x, 0.0, 0.0], [x + 4.0, 6.0, 3.0]);
    }
    let glass = scene.add_surface(Material { bsdf: Bsdf::glass(0.65), ..Material::matte("pane", 0.0) });
    for x in [0.5, 6.5] {
        scene.add_polygon(glass, &[[x, 0.0, 0.9], [x + 3.0, 0.0, 0.9], [x + 3.0, 0.0, 2.5], [x, 0.0, 2.5]]);
    }
    scene
}

#[test]
fn a_material_with_all_four_lobes_passes_and_reflects_the_share_of_each() {
    let diffuse = Diffuse { albedo: Rgb::grey(0.4), transmitted_share: 0.25 };
    let specular = Specular::new(Some(0.35), Rgb::WHITE, |_| [0.35, 0.15]);
    let mut scene = Scene::default();
    let frit = scene.add_surface(Material {
        bsdf: Bsdf::new("frit", Some(diffuse), Some(specular)),
        ..Material::matte("frit", 0.0)
    });
    scene.add_polygon(frit, &[[-200.0, -200.0, 1.0], [200.0, -200.0, 1.0], [200.0, 200.0, 1.0], [-200.0, 200.0, 1.0]]);
    let sky = json!({ "type": "uniform", "lux": 1000, "sun_altitude": 30, "sun_azimuth": 90, "sun_lux": 2000, "ground_reflectance": 0.25 });
    let building =
        Building::from_scene(&study(json!({ "sky": sky })), scene, &[sensor(upward(0.0, 0.0, 0.0))]).unwrap();
    // 2,000 lx arrive from above, and 500 lx from the ground.
    assert_relative_eq!(
        building.solve().unwrap().lux()[0],
        (0.35 + 0.1) * 2000.0 + (0.15 + 0.3) * 500.0,
        max_relative = 0.01
    );
}

#[test]
fn context_holds_no_rooms() {
    let rooms = |scene| Building::from_scene(&study(json!({})), scene, &[]).unwrap().check().rooms.len();
    let mut scene = neighbours();
    scene.surfaces[1].role = Role::Context;
    assert_eq!([rooms(neighbours()), rooms(scene)], [2, 1]);
}

#[test]
fn a_scene_s_spaces_and_windows_replace_the_inferred_ones() {
    let points = |corners: [[f64; 3]; 4]| corners.map(Point::from).to_vec();
    let mut scene = neighbours();
    let outline = points([[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [4.0, 3.0, 0.0], [0.0, 3.0, 0.0]]);
    scene.spaces.push(Space { name: "Front desk".to_owned(), outline, ..Space::default() });
    let outline = points([[0.5, 0.0, 0.9], [3.5, 0.0, 0.9], [3.5, 0.0, 2.5], [0.5, 0.0, 2.5]]);
    scene.windows.push(Opening { name: "W-01".to_owned(), outline });
    let building = Building::from_scene(&study(json!({ "standard": "vsc" })), scene, &[]).unwrap();
    assert!(building.sensors().points.iter().all(|sensor| sensor.position.x < 4.0 && sensor.position.y < 3.0));
    let rooms = building.solve().unwrap().summary().rooms;
    assert_eq!((rooms.len(), &*rooms[0].name), (1, "Front desk"));
    assert!(serde_json::to_string(&rooms[0].verdicts).unwrap().contains("W-01"));
}

#[test]
fn a_scene_s_grids_are_measured_unless_the_study_has_sensors() {
    let mut scene = neighbours();
    scene.grids.push(SensorGrid {
        name: "desks".to_owned(),
        sensors: [1.0, 2.0].map(|y| sensor(upward(2.0, y, 0.8))).into(),
        areas: Vec::new(),
    });
    let count = |own: &[_]| Building::from_scene(&study(json!({})), scene.clone(), own).unwrap().sensors().points.len();
    assert_eq!([count(&[]), count(&[sensor(upward(1.0, 1.0, 0.8))])], [2, 1]);
}
