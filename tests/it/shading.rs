//! Blinds and switchable glass, through a year.

use approx::assert_relative_eq;
use serde_json::{Value, json};

use crate::materials::opal;
use crate::models::{Folder, Obj, epw, mean};

/// Each column by its name, as the mean over each room.
type Columns = Box<dyn Fn(&str) -> Vec<f64>>;

/// With one sunny day a week.
fn year(obj: &Obj, settings: impl Fn(&Folder) -> Value) -> Columns {
    let folder = Folder::with(obj);
    let sunny = |day, hour| if day % 7 == 0 && (10..=15).contains(&hour) { [700.0, 100.0] } else { [0.0; 2] };
    let mut settings = settings(&folder);
    settings["sky"] = json!({ "weather": folder.write("year.epw", epw([48.0, 15.0, 1.0], 365, sunny)) });
    settings["grid"] = json!({ "spacing": 0.8, "margin": 0.1 });
    let year = folder.load(settings).annual().unwrap();
    Box::new(move |name| {
        let (_, values) = year.columns().into_iter().find(|column| column.0 == name).unwrap();
        year.sensors().zones.iter().map(|zone| mean(&zone.pick(&values).collect::<Vec<_>>())).collect()
    })
}

fn always(folder: &Folder, state: u8) -> Value {
    json!(folder.write("states.csv", format!("{state}\n").repeat(8760)))
}

fn fabric(reflectance: f64) -> Value {
    json!({ "diffuse_transmittance": 0.1, "reflectance": reflectance })
}

#[test]
fn a_closed_blind_is_as_one_in_the_model_and_reflects_another_window_s_light() {
    let two_sided = Obj::room().sheet("glass", [0.5, 6.0], [2.5, 6.0], [0.9, 2.5]);
    let shaded = |state: &dyn Fn(&Folder) -> Value| {
        let shading = |folder: &Folder| json!([{ "windows": "W2", "states": [fabric(0.0), state(folder)], "schedule": always(folder, 2) }]);
        year(&two_sided, |folder| json!({ "annual": { "shading": shading(folder) } }))("mean_blinds_lux")[0]
    };
    let hung = two_sided.clone().sheet("blind", [0.47, 0.003], [3.53, 0.003], [0.87, 2.53]);
    let right = year(&hung, |_| json!({ "materials": { "blind": fabric(0.8) } }))("mean_lux")[0];
    assert_relative_eq!(shaded(&|_| fabric(0.8)), right, max_relative = 0.015);
    assert_relative_eq!(
        shaded(&|folder| json!({ "bsdf": folder.write("opal.xml", opal(0.1, 0.8)) })),
        right,
        max_relative = 0.02
    );
    assert!(shaded(&|_| fabric(0.0)) < 0.95 * right);
}

#[test]
fn a_room_that_borrows_its_light_follows_the_blind_that_it_comes_through() {
    // The back room has a glass door to the west one of two south rooms, and no window.
    let plan = [[0.0, 0.0], [8.0, 0.0], [8.0, 6.0], [0.0, 6.0]];
    let walls = Obj::default().prism(&plan, [0.0, 3.0]).sheet("wall", [0.0, 4.0], [8.0, 4.0], [0.0, 3.0]).sheet(
        "wall",
        [4.4, 0.0],
        [4.4, 4.0],
        [0.0, 3.0],
    );
    let glazed =
        walls.sheet("glass", [0.5, 0.0], [3.5, 0.0], [0.9, 2.5]).sheet("glass", [5.0, 0.0], [7.5, 0.0], [0.9, 2.5]);
    let obj = glazed.sheet("glass", [1.0, 4.0], [3.0, 4.0], [0.0, 2.2]);
    let kept = |window: &str| {
        let shading = |folder: &Folder| json!([{ "windows": window, "states": [{ "reflectance": 0 }], "schedule": always(folder, 1) }]);
        let column = year(&obj, |folder| json!({ "quality": "draft", "annual": { "shading": shading(folder) } }));
        column("mean_blinds_lux")
            .iter()
            .zip(column("mean_lux"))
            .map(|(shaded, open)| (100.0 * shaded / open).round())
            .collect::<Vec<_>>()
    };
    // By area: the west room, the back room, the east room.
    assert_eq!([kept("W1"), kept("W2")], [[0.0, 0.0, 100.0], [100.0, 100.0, 0.0]]);
}

#[test]
fn the_sun_and_a_sensor_pick_among_tints() {
    let tinted = |more: Value| {
        let mut entry = json!({ "states": [{ "transmittance": 0.2 }, { "transmittance": 0.005 }] });
        entry.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let column = year(&Obj::room(), |_| json!({ "annual": { "shading": [entry] } }));
        column("mean_blinds_lux")[0] / column("mean_lux")[0]
    };
    // A fifth of the sun is still too much, and high in summer it reaches too few sensors to matter.
    assert!(tinted(json!({})) < 0.15);
    assert!((0.26..0.31).contains(&tinted(json!({ "thresholds": [1000, 1e6] }))));
    assert_eq!(tinted(json!({ "thresholds": [1e6, 2e6] })), 1.0);
    assert_eq!(tinted(json!({ "thresholds": [3e4, 4e4], "sensor": [2, 6.1, 1.5, 0, 1, 0] })), 1.0);
}

#[test]
fn states_that_make_no_sense_are_refused() {
    let folder = Folder::with(&Obj::room());
    folder.write("year.epw", epw([48.0, 15.0, 1.0], 365, |_, _| [0.0, 100.0]));
    assert!(
        folder
            .fail("annual room.obj --weather year.epw --blind glass:0.8")
            .contains("passes more than the glass of the window 'W1'")
    );
    assert!(folder.fail("annual room.obj --weather year.epw --blind dirt:0.8").contains("is no blind or tint"));
}
