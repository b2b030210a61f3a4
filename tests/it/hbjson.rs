//! Honeybee's models.

use approx::assert_relative_eq;
use hemilux::scene::Scene;
use serde_json::{Value, json};

use crate::models::{Folder, Obj, at, clear_epw, solve, survives_damage, upward};

/// In millimetres.
fn face(corners: &[[f64; 3]]) -> Value {
    json!({ "boundary": corners.iter().map(|corner| corner.map(|own| 1e3 * own)).collect::<Vec<_>>() })
}

/// 4 by 6 m from a height, with a window to the south.
fn room(name: &str, z: f64) -> Value {
    let types = ["Floor", "RoofCeiling", "Wall", "Wall", "Wall", "Wall"];
    let faces = Scene::box_faces([0.0, 0.0, z], [4.0, 6.0, z + 3.0]).into_iter().zip(types);
    let outdoors = json!({ "type": "Outdoors" });
    let faces = faces.map(|(corners, kind)| json!({ "identifier": kind, "face_type": kind, "geometry": face(&corners), "boundary_condition": outdoors, "doors": null }));
    let mut faces: Vec<Value> = faces.collect();
    let window = face(&[[0.5, 0.0, z + 0.9], [3.5, 0.0, z + 0.9], [3.5, 0.0, z + 2.5], [0.5, 0.0, z + 2.5]]);
    faces[2]["apertures"] =
        json!([{ "identifier": format!("{name}_glz"), "geometry": window, "boundary_condition": outdoors }]);
    json!({ "identifier": "id", "display_name": name, "faces": faces })
}

fn model() -> Value {
    let grey = |kind: &str, name: &str, key: &str, value: f64| json!({ "type": kind, "identifier": name, format!("r_{key}"): value, format!("g_{key}"): value, format!("b_{key}"): value });
    let modifiers = [grey("Plastic", "white", "reflectance", 0.7), grey("Glass", "dark", "transmissivity", 0.005)];
    let sets = [json!({ "identifier": "bright", "wall_set": { "exterior_modifier": "white" }, "floor_set": null })];
    let mut rooms = [room("Lower", 0.0), room("Upper", 3.0)];
    rooms[1]["properties"] = json!({ "radiance": { "modifier_set": "bright" } });
    json!({ "type": "Model", "units": "Millimeters", "rooms": rooms, "properties": { "radiance": { "modifiers": modifiers, "modifier_sets": sets } } })
}

#[test]
fn each_room_sees_its_own_faces_and_its_own_set() {
    let (folder, text) = (Folder::new(), model().to_string());
    let points = |unit: f64, z: f64| [1.0, 3.0, 5.0].map(|y| upward(2.0 * unit, y * unit, (z + 0.8) * unit));
    for (z, wall) in [(0.0, 0.5), (3.0, 0.7)] {
        // Honeybee's own programs often end its files so.
        let building =
            folder.open(&[("a.json", text.as_bytes())], at(&points(1e3, z), json!({ "quality": "final" }))).unwrap();
        let materials = json!({ "wall": { "reflectance": wall }, "floor": { "reflectance": 0.2 }, "ceiling": { "reflectance": 0.8 }, "glass": { "transmittance": 0.64 } });
        let alone = solve(&Obj::room(), at(&points(1.0, 0.0), json!({ "quality": "final", "materials": materials })));
        assert_relative_eq!(building.solve().unwrap().lux()[..], alone.lux()[..], max_relative = 0.02);
        let check = building.check();
        let windows: Vec<_> =
            check.windows.iter().map(|own| (own.name.as_str(), own.room.as_deref().unwrap())).collect();
        assert_eq!(windows, [("Lower_glz", "Lower"), ("Upper_glz", "Upper")]);
    }
}

#[test]
fn grids_keep_their_areas_and_views_are_drawn() {
    let (folder, mut model) = (Folder::new(), model());
    let sensors = [500.0, 3500.0].map(|y| json!({ "pos": [2000, y, 800], "dir": [0, 0, 2] }));
    let vertices = [0, 1000, 6000].map(|y| [[0, y, 0], [4000, y, 0]]).concat();
    let own = &mut model["properties"]["radiance"];
    own["sensor_grids"] = json!([{ "identifier": "desks", "sensors": sensors, "mesh": { "vertices": vertices, "faces": [[0, 1, 3, 2], [2, 3, 5, 4]] } }]);
    own["views"] = json!([{ "identifier": "Out", "position": [2000, 5000, 1200], "direction": [0, -1, 0], "up_vector": [0, 0, 1], "h_size": 90, "v_size": 10 }]);
    folder.write("a.hbjson", model.to_string());
    folder.run("solve a.hbjson --quality draft --only sensors,images -o out");
    assert_relative_eq!(folder.numbers("out/sensors.csv", "area_m2")[..], [4.0, 20.0][..], epsilon = 1e-3);
    assert_eq!(image::image_dimensions(folder.path("out/view-out.png")).unwrap(), (1600, 139));
}

#[test]
fn an_aperture_group_takes_its_states_under_the_sun() {
    let (folder, mut model) = (Folder::new(), model());
    folder.write("w.epw", clear_epw([48.0, 0.0, 0.0], 0.0, |light| light));
    let awning =
        json!({ "identifier": "awning", "geometry": face(&[[0.0, 0.0, 2.6], [4.0, 0.0, 2.6], [4.0, -1.0, 2.6]]) });
    let mut with = |states: Value| {
        model["rooms"][0]["faces"][2]["apertures"][0]["properties"] =
            json!({ "radiance": { "dynamic_group_identifier": "south", "states": states } });
        folder.write("a.hbjson", model.to_string());
    };
    let line = "annual a.hbjson --weather w.epw --standard lm83 --quality draft --only sensors -o out";
    with(json!([{}, { "modifier": "dark" }, { "shades": [awning] }]));
    assert!(folder.run(line).contains("do not take their later states"));
    assert!(folder.read("out/summary.json").contains("change to glass 0.00 under the 2 % rule"));
    with(json!([{}, { "shades": [awning] }]));
    assert!(folder.fail(line).contains("the states of the window 'Lower_glz'"));
}

#[test]
fn slips_are_named() {
    let (folder, text) = (Folder::new(), serde_json::to_string_pretty(&model()).unwrap());
    for (damaged, cause) in [
        (text.replace("Millimeters", "Yards"), "a.hbjson:3: unknown variant"),
        (text[..text.len() / 2].to_owned(), "cut short"),
        (text.replace("\"modifier_set\": \"bright", "\"modifier_set\": \"other"), "\"other\" is not in the file"),
        (text.replace("\"exterior_modifier\": \"white", "\"exterior_modifier\": \"other"), "does not define it"),
    ] {
        folder.write("a.hbjson", damaged);
        let message = folder.fail("solve a.hbjson --only sensors");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn damage_gives_an_error_or_a_model_and_never_a_panic() {
    survives_damage("a.hbjson", model().to_string().as_bytes());
}
