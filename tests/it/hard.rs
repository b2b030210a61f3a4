//! Small studies that are hard in ways that the reference buildings are not.

use std::fmt::Write;
use std::path::Path;

use hemilux::scene::Scene;
use hemilux::{Building, Quality, Study};
use serde_json::{Value, json};

use crate::references::Case;

/// A room of 4 by 6 m with a pane between two corners of its south wall, and perhaps a dark room beside it.
fn room([x0, z0]: [f64; 2], [x1, z1]: [f64; 2], has_back_room: bool) -> String {
    let mut faces: Vec<(&str, [[f64; 3]; 4])> =
        Scene::box_faces([0.0; 3], [4.0, 6.0, 3.0]).map(|face| ("shell", face)).into();
    faces.push(("glass", [[x0, 0.0, z0], [x1, 0.0, z0], [x1, 0.0, z1], [x0, 0.0, z1]]));
    if has_back_room {
        faces.push(("shell", [[0.0, 3.0, 0.0], [3.1, 3.0, 0.0], [3.1, 3.0, 3.0], [0.0, 3.0, 3.0]]));
    }
    obj(faces)
}

/// A mirror tube of 0.6 by 0.6 by 2 m on its roof is all that lights it.
fn with_light_pipe() -> String {
    let mut faces: Vec<_> = Scene::box_faces([0.0; 3], [4.0, 6.0, 3.0]).map(|face| ("shell", face)).into();
    let tube = Scene::box_faces([1.7, 2.7, 3.0], [2.3, 3.3, 5.0]);
    faces.extend(
        tube[1..]
            .iter()
            .chain(&tube[..1])
            .zip(["glass", "tube", "tube", "tube", "tube", "glass"])
            .map(|(&face, name)| (name, face)),
    );
    obj(faces)
}

/// Two more rooms borrow the first one's light through doors on opposite sides.
fn in_a_row() -> String {
    let mut faces: Vec<_> = Scene::box_faces([0.0; 3], [4.0, 11.0, 2.7]).map(|face| ("shell", face)).into();
    let across = |y: f64, [x0, x1]: [f64; 2], [z0, z1]: [f64; 2]| [[x0, y, z0], [x1, y, z0], [x1, y, z1], [x0, y, z1]];
    faces.push(("glass", across(0.0, [0.5, 3.5], [0.9, 2.5])));
    for (y, wall, door) in [(4.0, [0.9, 4.0], [0.0, 0.9]), (7.0, [0.0, 3.1], [3.1, 4.0])] {
        faces.extend([("shell", across(y, wall, [0.0, 2.7])), ("shell", across(y, door, [2.1, 2.7]))]);
    }
    obj(faces)
}

fn obj(faces: Vec<(&str, [[f64; 3]; 4])>) -> String {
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
    let sun_alone =
        json!({ "sun_altitude": 50, "sun_azimuth": 190, "lux": 0, "sun_lux": 100_000, "ground_reflectance": 0 });
    let along_wall: Vec<[f64; 6]> =
        (0..80).map(|k| [0.02 + 0.03 * f64::from(k % 4), 0.2 + 0.07 * f64::from(k), 0.85, 0.0, 0.0, 1.0]).collect();
    let uplights = json!([{ "type": "spot", "position": [1, 1, 2.6], "direction": [0, 0, 1], "lumens": 2000, "size": [0.3], "array": [{ "count": 2, "step": [2, 0, 0] }, { "count": 3, "step": [0, 2, 0] }] }]);
    let cases: [(&str, String, Value); 15] = [
        (
            "three sensors",
            plain.clone(),
            json!({ "sensors": [{ "points": [[2, 1, 0.85, 0, 0, 1], [1, 5, 0.85, 0, 0, 1], [2, 6, 1.5, 0, -1, 0]] }] }),
        ),
        ("beside a wall", plain.clone(), json!({ "sky": sun, "sensors": [{ "points": along_wall }] })),
        ("white room", plain.clone(), json!({ "materials": { "shell": { "reflectance": 0.9 } } })),
        ("black room", plain.clone(), json!({ "materials": { "shell": { "reflectance": 0.05 } } })),
        (
            "lamp in the ceiling",
            plain.clone(),
            json!({ "sky": { "type": "none" }, "lights": [{ "type": "point", "position": [2, 3, 3], "lumens": 5000 }] }),
        ),
        (
            "gloss",
            plain.clone(),
            json!({ "sky": sun, "materials": { "shell": { "specular": 0.15, "roughness": 0.1 } } }),
        ),
        ("polish", plain.clone(), json!({ "sky": sun, "materials": { "shell": { "specular": 0.1 } } })),
        (
            "fabric",
            plain.clone(),
            json!({ "sky": sun, "materials": { "glass": { "diffuse_transmittance": 0.1, "openness": 0.05 } } }),
        ),
        ("one sunbeam", room([1.9, 2.0], [2.0, 2.1], false), json!({ "sky": sun_alone })),
        ("light pipe", with_light_pipe(), json!({ "sky": sun_alone, "materials": { "tube": { "mirror": 0.95 } } })),
        ("rooms in a row", in_a_row(), json!({})),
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

/// A case without an outside reference gets the mean of some runs at `final`.
pub fn against_itself(name: String, study: Study) -> Case {
    const RUNS: u32 = 3;
    let building = Building::load(&Study { quality: Quality::Final, ..study.clone() }).unwrap();
    let runs: Vec<Vec<f64>> = (1000..1000 + RUNS).map(|seed| building.with_seed(seed).solve().unwrap().lux()).collect();
    let lux: Vec<f64> =
        (0..runs[0].len()).map(|sensor| runs.iter().map(|run| run[sensor]).sum::<f64>() / f64::from(RUNS)).collect();
    // As the estimate has it: a hundredth of the room's own light, or a hundred-thousandth of the overcast sky's.
    let mut dim_lux = vec![0.0; lux.len()];
    for zone in &building.sensors().zones {
        let floor_lux = (0.01 * zone.pick(&lux).sum::<f64>() / zone.sensors.len() as f64).max(0.1);
        zone.sensors.iter().for_each(|&sensor| dim_lux[sensor as usize] = floor_lux);
    }
    Case { name, study, dim_lux, lux }
}

#[test]
fn a_sunbeam_that_few_samples_would_meet_lights_its_room_on_every_seed() {
    let folder = tempfile::tempdir().unwrap();
    let (_, study) = studies(folder.path()).into_iter().find(|own| own.0 == "one sunbeam").unwrap();
    let building = Building::load(&Study { quality: Quality::Draft, ..study }).unwrap();
    let means: Vec<f64> =
        (0..30).map(|seed| crate::models::mean(&building.with_seed(seed).solve().unwrap().lux())).collect();
    assert!(means.iter().all(|lux| (lux / crate::models::mean(&means) - 1.0).abs() < 0.06), "{means:?}");
}
