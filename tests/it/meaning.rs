//! What a model means: the study's last word on it, and the stop where nobody can tell.

use approx::assert_relative_eq;
use hemilux::{Building, Study, Summary};
use serde_json::{Value, json};

use crate::models::{Folder, Obj, at, epw, mean, solve, upward};

const PLAN: [[f64; 2]; 4] = [[0.0, 0.0], [4.0, 0.0], [4.0, 6.0], [0.0, 6.0]];

fn two_rooms() -> Obj {
    Obj::room().sheet("glass", [0.5, 6.0], [3.5, 6.0], [0.9, 2.5]).solid("wall", [0.0, 4.0, 0.0], [4.0, 4.1, 3.0])
}

/// The room of [`Obj::room`] with a hole in its south wall, between these heights.
fn with_hole([sill, head]: [f64; 2]) -> Obj {
    let level = |z: f64| PLAN.map(|[x, y]| [x, y, z]);
    let shell = (1..4).fold(Obj::default(), |obj, k| obj.sheet("wall", PLAN[k], PLAN[(k + 1) % 4], [0.0, 3.0]));
    let south =
        [([0.0, 0.5], [0.0, 3.0]), ([3.5, 4.0], [0.0, 3.0]), ([0.5, 3.5], [0.0, sill]), ([0.5, 3.5], [head, 3.0])];
    let shell =
        south.into_iter().fold(shell, |obj, ([x0, x1], heights)| obj.sheet("wall", [x0, 0.0], [x1, 0.0], heights));
    shell.face("floor", &level(0.0)).face("ceiling", &level(3.0))
}

fn rooms(obj: &Obj, settings: Value) -> Vec<(String, f64)> {
    let rooms = Folder::with(obj).load(settings).check().rooms;
    rooms.into_iter().map(|room| (room.name, (10.0 * room.area_m2).round() / 10.0)).collect()
}

fn year(obj: &Obj, mut settings: Value) -> hemilux::Result<Summary> {
    let folder = Folder::with(obj);
    let sunny = |_, hour| if (9..=16).contains(&hour) { [700.0, 100.0] } else { [0.0; 2] };
    settings["sky"] = json!({ "weather": folder.write("year.epw", epw([48.0, 15.0, 1.0], 365, sunny)) });
    settings["quality"] = json!("draft");
    Ok(folder.load(settings).annual()?.summary())
}

#[test]
fn a_study_renames_merges_draws_and_drops_rooms() {
    let named = |rooms: &[(&str, f64)]| rooms.iter().map(|&(name, m2)| (name.to_owned(), m2)).collect::<Vec<_>>();
    let corner = json!([[0, 0, 0], [2, 0, 0], [2, 2, 0], [0, 2, 0]]);
    for (entries, right) in [
        (json!([{ "found": "Room 2", "name": "Store" }]), named(&[("Room 1", 16.0), ("Store", 7.6)])),
        (json!([{ "found": "Room*", "name": "Flat" }]), named(&[("Flat", 23.6)])),
        (json!([{ "found": "Room 2", "outdoors": true }]), named(&[("Room 1", 16.0)])),
        (json!([{ "name": "Desk", "outline": corner }]), named(&[("Room 1", 12.0), ("Room 2", 7.6), ("Desk", 4.0)])),
    ] {
        assert_eq!(rooms(&two_rooms(), json!({ "rooms": entries })), right);
    }
    let with_solid = two_rooms().solid("Zone A", [0.0; 3], [4.0, 4.0, 2.8]);
    let settings = json!({ "rooms": [{ "surfaces": "Zone*" }], "model": { "without": ["Zone*"] } });
    assert_eq!(rooms(&with_solid, settings), named(&[("Zone A", 16.0), ("Room 2", 7.6)]));
}

#[test]
fn the_rooms_that_check_writes_out_are_the_same_rooms() {
    let plan = [[0.0, 0.0], [6.0, 0.0], [7.0, 3.0], [3.0, 3.0], [3.0, 6.0], [0.0, 6.0]];
    let obj = Obj::default().prism(&plan, [0.0, 3.0]).sheet("glass", [1.0, 0.0], [5.0, 0.0], [1.0, 2.5]);
    let folder = Folder::with(&obj.solid("pier", [1.0, 1.5, 0.0], [1.6, 2.1, 3.0]));
    folder.run("check room.obj --up z --units m --write-rooms --out out");
    let [found, stated] = [folder.study(json!({})), Study::read(folder.path("out/rooms.json")).unwrap()]
        .map(|study| Building::load(&study).unwrap().check());
    assert_eq!((stated.rooms.len(), stated.windows.len()), (1, 1));
    assert_relative_eq!([found.rooms[0].area_m2, stated.rooms[0].area_m2][..], [28.14; 2][..], max_relative = 0.01);
}

#[test]
fn a_room_or_a_window_that_is_not_scored_gets_no_verdict() {
    let entries = json!([{ "found": "Room 2", "scored": false, "use": "store" }]);
    let summary = year(&two_rooms(), json!({ "standard": "leed", "rooms": entries })).unwrap();
    assert_eq!(summary.rooms.iter().map(|room| room.verdicts.is_empty()).collect::<Vec<_>>(), [false, true]);
    let project = summary.project.unwrap();
    assert_relative_eq!(
        [project.area_m2, project.sda_pct.unwrap()][..],
        [16.0, summary.rooms[0].sda_pct.unwrap()][..],
        epsilon = 0.05
    );

    let windows = json!([{ "found": "W1", "name": "Street" }, { "found": "W2", "scored": false }]);
    let found =
        solve(&two_rooms(), json!({ "standard": "vsc", "windows": windows, "quality": "draft" })).summary().windows;
    let facts: Vec<_> = found.iter().map(|own| (&*own.name, own.azimuth_deg, own.vsc_pct.map(f64::round))).collect();
    assert_eq!(facts, [("Street", 180.0, Some(40.0)), ("W2", 0.0, None)]);
}

#[test]
fn blinds_close_on_an_unglazed_window_and_behind_a_glass_screen_unless_the_study_says_not() {
    let closes = |obj: &Obj, windows: Value| {
        let summary = year(obj, json!({ "standard": "leed", "windows": windows })).unwrap();
        !["in 0 hours", "no blinds"].iter().any(|words| summary.rooms[0].verdicts[0].assumed.contains(words))
    };
    assert!(closes(&with_hole([0.9, 2.5]), json!([])));
    assert!(closes(&Obj::room().sheet("glass", [-9.0, -1.0], [9.0, -1.0], [0.0, 9.0]), json!([])));
    assert!(!closes(&Obj::room(), json!([{ "found": "W1", "blind": "none" }])));
}

#[test]
fn light_through_a_crack_stops_a_verdict_until_the_study_owns_it() {
    let cracked = with_hole([2.8, 2.9]).sheet("glass", [1.0, 6.0], [2.0, 6.0], [1.0, 2.0]);
    let error = year(&cracked, json!({ "standard": "en17037" })).err().unwrap().to_string();
    assert!(error.contains("Room 1 comes through no window"), "{error}");
    assert!(year(&cracked, json!({})).unwrap().rooms[0].verdicts.is_empty());
    let slot = json!([{ "outline": [[0.5, 0, 2.8], [3.5, 0, 2.8], [3.5, 0, 2.9], [0.5, 0, 2.9]] }]);
    assert_eq!(year(&cracked, json!({ "standard": "en17037", "windows": slot })).unwrap().windows.len(), 2);
}

#[test]
fn a_model_without_a_floor_or_with_an_impossible_material_stops() {
    let walls = (0..4).fold(Obj::default(), |obj, k| obj.sheet("wall", PLAN[k], PLAN[(k + 1) % 4], [0.0, 6.0]));
    let slabless =
        walls.face("ceiling", &PLAN.map(|[x, y]| [x, y, 2.6])).face("ceiling", &PLAN.map(|[x, y]| [x, y, 5.8]));
    let folder = Folder::with(&slabless.sheet("glass", [0.5, 0.0], [3.5, 0.0], [0.9, 2.4]));
    assert!(folder.fail("solve room.obj --up z --units m").contains("no floor"));

    let folder = Folder::with(&Obj::room());
    let mean_lux = |library: &str| {
        folder.write("room.mtl", library);
        folder
            .load(json!({ "quality": "draft" }))
            .solve()
            .map(|solution| mean(&solution.lux()))
            .map_err(|error| error.to_string())
    };
    let library = |kd: [u8; 3], scale: f64, more: &str| {
        let material = |(name, kd): (&str, u8)| format!("newmtl {name}\nKd {}\n{more}\n", f64::from(kd) * scale);
        ["floor", "Wall", "ceiling"].into_iter().zip(kd).map(material).collect::<String>()
    };
    let right = mean_lux(&library([60, 150, 200], 1.0 / 255.0, "")).unwrap();
    for (scale, more) in [(1.0, ""), (1.0 / 255.0, "Tr 1"), (1.0 / 255.0, "d 0")] {
        assert_relative_eq!(mean_lux(&library([60, 150, 200], scale, more)).unwrap(), right, max_relative = 0.02);
    }
    for wrong in
        ["newmtl wall\nTr 1\nnewmtl floor\nKd 0.2", "newmtl ceiling\nd 0.2", "newmtl wall\nKd 3.5", "newmtl wall\nd 35"]
    {
        assert!(mean_lux(wrong).unwrap_err().contains("like no real surface"), "{wrong}");
    }
}

#[test]
fn one_slab_can_be_a_floor_and_a_ceiling() {
    let one = Obj(Obj::room().0.replace("floor", "wall").replace("ceiling", "wall"));
    let apart =
        json!({ "floor": { "reflectance": 0.4 }, "wall": { "reflectance": 0.6 }, "ceiling": { "reflectance": 0.8 } });
    assert_relative_eq!(
        mean(&solve(&one, json!({ "materials": { "wall": { "by_facing": [0.4, 0.6, 0.8] } } })).lux()),
        mean(&solve(&Obj::room(), json!({ "materials": apart })).lux()),
        max_relative = 0.01
    );
}

#[test]
fn furniture_and_screens_take_no_sensor_and_the_sensors_areas_make_up_the_floor() {
    let furnished =
        Obj::room().solid("desk", [0.2, 0.2, 0.74], [2.0, 1.2, 0.8]).solid("chest", [3.0, 2.0, 0.0], [4.0, 3.0, 0.95]);
    let folder = Folder::with(&furnished.solid("screen", [0.0, 4.0, 0.0], [4.0, 4.04, 1.9]));
    let building = folder.load(json!({ "standard": "leed" }));
    let mut heights: Vec<i64> =
        building.sensors().points.iter().map(|own| (1e3 * own.position.z).round() as i64).collect();
    assert_eq!((heights.len(), building.sensors().zones.len()), (70, 1));
    heights.sort_unstable();
    heights.dedup();
    assert_eq!(heights, [760, 805, 955]);

    let plan = [[0.0, 0.0], [6.2, 0.0], [5.0, 3.3], [2.7, 3.3], [2.7, 6.0], [0.0, 6.0]];
    let obj = Obj::default().prism(&plan, [0.0, 3.0]).sheet("glass", [1.0, 0.0], [5.0, 0.0], [1.0, 2.5]);
    let areas_m2 = Folder::with(&obj).load(json!({ "standard": "leed" })).sensors().areas_m2();
    assert_relative_eq!(areas_m2.into_iter().flatten().sum::<f64>(), 25.77, max_relative = 0.03);
}

#[test]
fn named_grids_keep_their_names_and_share_the_floor_and_a_sensor_in_a_wall_is_in_the_room() {
    let folder = Folder::with(&Obj::room());
    let row = |k: u8| {
        format!(
            "{},{},{},0.85\n",
            if k < 16 { "Living" } else { "Kitchen" },
            0.5 + f64::from(k % 4),
            0.5 + f64::from(k / 4)
        )
    };
    let file = folder.write("grids.csv", format!("grid,x,y,z\n{}", (0..24).map(row).collect::<String>()));
    let building = folder.load(json!({ "sensors": [{ "file": file }] }));
    let zones: Vec<_> =
        building.sensors().zones.iter().map(|zone| (&*zone.name, zone.area_m2.unwrap().round())).collect();
    assert_eq!(zones, [("Living", 16.0), ("Kitchen", 8.0)]);

    let lux = solve(&Obj::room(), at(&[upward(0.0, 3.0, 0.85), upward(0.005, 3.0, 0.85)], json!({}))).lux();
    assert_relative_eq!(lux[0], lux[1], max_relative = 0.02);
}

#[test]
fn glass_on_a_massing_block_is_a_window_without_a_room() {
    let street = Obj::default().solid("brick", [0.0; 3], [12.0, 8.0, 6.0]).sheet(
        "glass",
        [5.0, -0.005],
        [7.0, -0.005],
        [1.0, 2.0],
    );
    let summary = solve(&street, json!({ "standard": "vsc" })).summary();
    assert!(
        summary.rooms.is_empty() && summary.windows.len() == 1 && summary.windows[0].verdicts[0].passes,
        "{summary:?}"
    );
}

#[test]
fn units_that_two_readings_fit_are_asked_for_and_absurd_ones_refused() {
    let hall = |unit_m: f64, height_m: f64| {
        let plan = [[0.0, 0.0], [10.0, 0.0], [10.0, 16.0], [0.0, 16.0]].map(|corner| corner.map(|m| m / unit_m));
        let pane = [[1.0, 0.0], [9.0, 0.0], [0.9, 2.4]].map(|pair| pair.map(|m| m / unit_m));
        Folder::with(&Obj::default().prism(&plan, [0.0, height_m / unit_m]).sheet("glass", pane[0], pane[1], pane[2]))
    };
    let message = hall(0.0254, 7.0).fail("check room.obj --up z");
    assert!(message.contains("--units cm") && message.contains("--units in"), "{message}");
    assert!(hall(0.01, 2.7).run("check room.obj --up z").contains("units cm"));
    assert!(hall(1.0, 10.5).fail("check room.obj --up z").contains("--units m\n"));
    assert!(hall(1.0, 3.0).fail("check room.obj --up z --units mm").contains("less than 250 mm"));
}

#[test]
fn a_loggia_with_a_glass_balustrade_is_outdoors_and_a_hood_is_no_reveal() {
    let level = |z: f64| [[0.0, -3.0, z], [4.0, -3.0, z], [4.0, 0.0, z], [0.0, 0.0, z]];
    let cheeks = |obj: Obj, [left, right]: [f64; 2], y: f64, heights: [f64; 2]| {
        obj.sheet("wall", [left, y], [left, 0.0], heights).sheet("wall", [right, y], [right, 0.0], heights)
    };
    let loggia =
        cheeks(Obj::room().face("floor", &level(0.0)).face("ceiling", &level(3.0)), [0.0, 4.0], -3.0, [0.0, 3.0]);
    let check = Folder::with(&loggia.sheet("glass", [0.0, -3.0], [4.0, -3.0], [0.0, 1.1])).load(json!({})).check();
    assert_eq!((check.rooms.len(), check.windows.len(), check.windows[0].centre[1]), (1, 1, 0.0));

    let vsc =
        |obj: &Obj| solve(obj, json!({ "standard": "vsc", "quality": "draft" })).summary().windows[0].vsc_pct.unwrap();
    let overhang = Obj::room().face("hood", &[[0.5, -0.6, 2.5], [3.5, -0.6, 2.5], [3.5, 0.0, 2.5], [0.5, 0.0, 2.5]]);
    assert!(vsc(&cheeks(overhang.clone(), [0.5, 3.5], -0.6, [0.9, 2.5])) < vsc(&overhang));
}

#[test]
fn a_light_shelf_parts_two_panes_and_a_transom_does_not() {
    let with_shelf = |depth_m: f64| {
        let panes = Obj::bare_room().sheet("glass", [0.5, 0.0], [3.5, 0.0], [0.9, 1.9]).sheet(
            "glass",
            [0.5, 0.0],
            [3.5, 0.0],
            [2.0, 2.8],
        );
        let obj = panes.solid("shelf", [0.4, -depth_m, 1.92], [3.6, 0.0, 1.98]);
        let windows = solve(&obj, json!({ "standard": "vsc", "quality": "draft" })).summary().windows;
        windows.iter().map(|window| window.vsc_pct.unwrap()).collect::<Vec<_>>()
    };
    let parted = with_shelf(0.8);
    assert!(
        parted.len() == 2 && parted.iter().any(|&vsc| vsc > 39.0) && parted.iter().all(|&vsc| vsc > 10.0),
        "{parted:?}"
    );
    assert_eq!(with_shelf(0.15).len(), 1);
}

#[test]
fn a_roof_light_that_runs_down_to_the_eaves_is_one_window() {
    let slope = |[x0, x1]: [f64; 2], [y0, y1]: [f64; 2]| {
        [[x0, y0], [x1, y0], [x1, y1], [x0, y1]].map(|[x, y]| [x, y, 0.5 + 0.7 * y])
    };
    let gable = |x: f64| [[x, 0.0, 0.0], [x, 6.0, 0.0], [x, 6.0, 4.7], [x, 0.0, 0.5]];
    let attic =
        Obj::default().face("floor", &PLAN.map(|[x, y]| [x, y, 0.0])).face("roof", &slope([0.0, 4.0], [0.0, 6.0]));
    let attic = attic.face("wall", &gable(0.0)).face("wall", &gable(4.0)).sheet("wall", PLAN[0], PLAN[1], [0.0, 0.5]);
    let attic = attic.sheet("wall", PLAN[2], PLAN[3], [0.0, 4.7]).face("glass", &slope([1.0, 2.0], [0.2, 3.0]));
    let windows = Folder::with(&attic).load(json!({})).check().windows;
    assert_eq!(windows.len(), 1);
    assert_relative_eq!(windows[0].area_m2, 2.8 * 0.7_f64.hypot(1.0), max_relative = 0.01);
}

#[test]
fn context_reflects_as_before_on_a_coarse_mesh() {
    let folder = Folder::with(&Obj::room().solid("neighbour", [-6.0, -9.0, 0.0], [10.0, -3.0, 9.0]));
    let run = |flags: &str, out: &str| {
        folder.run(&format!(
            "solve room.obj --up z --units m --sun-altitude 40 --sun-azimuth 20 --only sensors,mesh --out {out}{flags}"
        ));
        (
            mean(&folder.numbers(&format!("{out}/sensors.csv"), "illuminance_lux")),
            folder.read(&format!("{out}/mesh.obj")).lines().count(),
        )
    };
    let [whole, coarse] = [run("", "whole"), run(" --context neighbour", "coarse")];
    assert_relative_eq!(whole.0, coarse.0, max_relative = 0.02);
    assert!(coarse.1 < whole.1, "{whole:?} {coarse:?}");
}
