//! Small studies that are hard in ways that the reference buildings are not.

use std::fmt::Write;
use std::path::Path;

use hemilux::Study;
use hemilux::scene::Scene;
use serde_json::{Value, json};

/// A room of 4 by 6 m with a pane between two corners of its south wall, and perhaps a dark room beside it.
fn room([x0, z0]: [f64; 2], [x1, z1]: [f64; 2], has_back_room: bool) -> String {
    let mut faces: Vec<(&str, [[f64; 3]; 4])> =
        Scene::box_faces([0.0; 3], [4.0, 6.0, 3.0]).map(|face| ("shell", face)).into();
    faces.push(("glass", [[x0, 0.0, z0], [x1, 0.0, z0], [x1, 0.0, z1], [x0, 0.0, z1]]));
    if has_back_room {
        faces.push(("shell", [[0.0, 3.0, 0.0], [3.1, 3.0, 0.0], [3.1, 3.0, 3.0], [0.0, 3.0, 3.0]]));
    }
    let mut text = String::new();
    for (material, corners) in faces {
        corners.iter().for_each(|[x, y, z]| writeln!(text, "v {x} {y} {z}").unwrap());
        writeln!(text, "usemtl {material}\nf -4 -3 -2 -1").unwrap();
    }
    text
}

pub fn studies(folder: &Path) -> Vec<(String, Study)> {
    let plain = room([0.5, 0.9], [3.5, 2.5], false);
    let sun = json!({ "sun_altitude": 35, "sun_azimuth": 190 });
    let along_wall: Vec<[f64; 6]> =
        (0..80).map(|k| [0.02 + 0.03 * f64::from(k % 4), 0.2 + 0.07 * f64::from(k), 0.85, 0.0, 0.0, 1.0]).collect();
    let uplights = json!([{ "type": "spot", "position": [1, 1, 2.6], "direction": [0, 0, 1], "lumens": 2000, "size": [0.3], "array": [{ "count": 2, "step": [2, 0, 0] }, { "count": 3, "step": [0, 2, 0] }] }]);
    let cases: [(&str, String, Value); 8] = [
        (
            "three sensors",
            plain.clone(),
            json!({ "sensors": [{ "points": [[2, 1, 0.85, 0, 0, 1], [1, 5, 0.85, 0, 0, 1], [2, 6, 1.5, 0, -1, 0]] }] }),
        ),
        ("beside a wall", plain.clone(), json!({ "sky": sun, "sensors": [{ "points": along_wall }] })),
        ("white room", plain.clone(), json!({ "materials": { "shell": { "reflectance": 0.9 } } })),
        ("black room", plain.clone(), json!({ "materials": { "shell": { "reflectance": 0.05 } } })),
        ("uplights", plain, json!({ "sky": { "type": "none" }, "lights": uplights })),
        ("small window", room([1.8, 1.8], [2.1, 2.1], false), json!({})),
        ("sunbeam", room([1.6, 1.5], [2.4, 2.3], false), json!({ "sky": sun })),
        ("back room", room([0.5, 0.9], [2.5, 2.5], true), json!({})),
    ];
    let study = |(name, obj, settings): (&str, String, Value)| {
        let file = folder.join(name).with_extension("obj");
        std::fs::write(&file, obj).unwrap();
        let study =
            Study::of_model(file).overlaid(r#"{ "model": { "up": "z", "units": "m" }, "grid": { "spacing": 0.4 } }"#);
        (name.to_owned(), study.unwrap().overlaid(&settings.to_string()).unwrap())
    };
    cases.map(study).into()
}
