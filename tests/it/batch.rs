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
