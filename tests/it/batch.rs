//! Batches.

use serde_json::json;

use crate::models::{Folder, Obj, rms_pct};

const FLAGS: &str = "--up z --units m --only sensors --out out";

#[test]
fn a_batch_finishes_past_a_bad_model_and_redoes_only_what_changed() {
    let folder = Folder::new();
    for place in ["a", "b"] {
        folder.write(&format!("in/{place}/room.obj"), format!("mtllib room.mtl\n{}", Obj::room().0));
        folder.write(&format!("in/{place}/room.mtl"), "newmtl wall\nKd 0.5 0.5 0.5\n");
    }
    folder.write("in/=bad.obj", "f 1 2 3\n");
    assert!(folder.fail(&format!("batch in {FLAGS}")).contains("=bad.obj:1"));
    assert_eq!(folder.column("out/summary.csv", "job"), ["bad", "a-room", "b-room"]);
    assert!(folder.column("out/summary.csv", "error")[0].contains("a face uses vertex 1"));
    let before = folder.column("out/summary.csv", "mean_lux");

    std::fs::remove_file(folder.path("in/=bad.obj")).unwrap();
    assert!(folder.run(&format!("batch in {FLAGS}")).starts_with("Ran 0 jobs: 2 are finished"));
    folder.write("in/b/room.mtl", "newmtl wall\nKd 0.8 0.8 0.8\n");
    assert!(folder.run(&format!("batch in/*/*.obj {FLAGS}")).starts_with("Ran 1 jobs"));
    let after = folder.numbers("out/summary.csv", "mean_lux");
    assert!(after[0].to_string() == before[1] && after[1] > 1.1 * after[0]);
    // A job that was killed has no record.
    std::fs::remove_file(folder.path("out/a-room/job.json")).unwrap();
    assert!(folder.run(&format!("batch in {FLAGS}")).starts_with("Ran 1 jobs"));
    assert_eq!(folder.numbers("out/summary.csv", "mean_lux"), after);
}

#[test]
fn shards_add_up_to_the_whole_batch() {
    let folder = Folder::new();
    (0..3).for_each(|number| drop(folder.write(&format!("in/{number}.obj"), Obj::room().0)));
    assert!(folder.run(&format!("batch in {FLAGS} --shard 2/2")).contains("1 are finished, 0 failed, 2 wait"));
    assert!(folder.run(&format!("batch in {FLAGS} --shard 1/2")).starts_with("Ran 2 jobs: 3 are finished"));
}

#[test]
fn variants_that_share_their_form_factors_keep_their_accuracy() {
    let folder = Folder::with(&Obj::room());
    folder.run(&format!("batch room.obj {FLAGS} --sun-altitude 30 --sun-azimuth 180 --sweep north=0,45,90,135,180,225,270,315 --sweep material:wall=0.2,0.5,0.8"));
    assert_eq!(folder.column("out/summary.csv", "north").len(), 24);
    for (north, wall) in [(0, 0.8), (45, 0.2), (180, 0.8), (270, 0.5)] {
        let settings = json!({ "model": { "north": north }, "materials": { "wall": { "reflectance": wall } }, "sky": { "sun_altitude": 30, "sun_azimuth": 180 }, "quality": "final" });
        let shared = folder.numbers(&format!("out/room_north-{north}_wall-{wall}/sensors.csv"), "illuminance_lux");
        assert!(rms_pct(&shared, &folder.load(settings).solve().unwrap().lux()) < 2.0);
    }
}

#[test]
fn results_that_another_run_replaced_or_that_are_damaged_are_made_again() {
    let folder = Folder::with(&Obj::room());
    let line = format!("batch room.obj {FLAGS}");
    folder.run(&line);
    let table = folder.read("out/summary.csv");
    let sensors = folder.read("out/room/sensors.csv");
    let mishaps: [&dyn Fn(); 4] = [
        &|| drop(folder.run("solve room.obj --up z --units m --sky-lux 100 --only sensors --out out/room")),
        &|| drop(folder.write("out/room/sensors.csv", "")),
        &|| drop(folder.write("out/room/summary.json", "")),
        &|| std::fs::remove_file(folder.path("out/room/sensors.csv")).unwrap(),
    ];
    for mishap in mishaps {
        mishap();
        assert!(folder.run(&line).starts_with("Ran 1 jobs"));
        assert_eq!([&folder.read("out/summary.csv"), &folder.read("out/room/sensors.csv")], [&table, &sensors]);
    }
    assert!(folder.run(&line).starts_with("Ran 0 jobs"));
}

#[test]
fn the_results_of_earlier_runs_are_not_jobs() {
    let folder = Folder::new();
    folder.write("in/room.obj", Obj::room().0);
    folder.run("solve in/room.obj --up z --units m --quality draft --only mesh --out in/solved");
    folder.run("render in/room.obj --up z --units m --quality draft --size 32x32 --out in/drawn");
    for inputs in ["in", "in/**/*", "in/room.obj in/solved in/drawn"] {
        folder.run(&format!("batch {inputs} {FLAGS}"));
        assert_eq!(folder.column("out/summary.csv", "job"), ["room"], "{inputs}");
    }
}

#[test]
fn a_flag_and_a_sweep_change_a_study_alike() {
    let folder = Folder::with(&Obj::room());
    let study = json!({
        "model": { "files": ["room.obj"] },
        "materials": { "glass": { "transmittance": 0.7, "dirt": 0.8 }, "wall": { "reflectance": 0.3 }, "*l*r": { "reflectance": 0.4 } },
        "sky": { "lux": 3000 },
    });
    folder.write("a.json", study.to_string());
    for (flag, sweep, job) in [
        ("--sky uniform", "sky=uniform", "a_sky-uniform"),
        ("--material glass=glass:0.5", "material:glass=glass:0.5", "a_glass-glass-0.5"),
        ("--material wall=0.6", "material:wall=0.6", "a_wall-0.6"),
    ] {
        folder.run(&format!("solve a.json {FLAGS}/flag {flag}"));
        folder.run(&format!("batch a.json {FLAGS} --sweep {sweep}"));
        for name in ["study.json", "sensors.csv"] {
            assert_eq!(folder.read(&format!("out/flag/{name}")), folder.read(&format!("out/{job}/{name}")), "{flag}");
        }
    }
}
