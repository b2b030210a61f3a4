//! Folders of results that other runs, and the user, have files in too.

use crate::models::{Folder, Obj, in_project, mean, rms_pct};

const SOLVE: &str = "solve room.obj --up z --units m --quality draft";

fn summary(folder: &Folder, name: &str) -> serde_json::Value {
    serde_json::from_str(&folder.read(name)).unwrap()
}

#[test]
fn a_file_that_the_user_wrote_or_changed_is_set_aside_and_our_own_is_replaced() {
    let folder = Folder::with(&Obj::room());
    let line = format!("{SOLVE} --only sensors --out out");
    folder.write("out/study.json", "my notes");
    assert!(folder.run(&line).contains("study.kept.json"));
    assert!(!folder.run(&format!("{line} --north 30")).contains("kept"));

    let edited = folder.read("out/sensors.csv") + "checked by me\n";
    folder.write("out/sensors.csv", &edited);
    folder.write("out/study.json", "other notes");
    folder.run(&line);
    let kept =
        ["study.kept.json", "study.kept-2.json", "sensors.kept.csv"].map(|name| folder.read(&format!("out/{name}")));
    assert_eq!(kept, ["my notes", "other notes", &edited]);
}

#[test]
fn what_earlier_runs_left_is_named_each_time_and_a_killed_run_s_temporary_files_go() {
    let folder = Folder::with(&Obj::room());
    folder.run(&format!("{SOLVE} --only sensors,mesh --out out"));
    folder.write("out/.hemilux-a1b2c3", "half a mesh");
    folder.write("out/letter.txt", "not a result");
    let line = format!("{SOLVE} --only sensors --out out");
    let notes = folder.run(&line);
    assert!(notes.contains("mesh.ply") && notes.contains("mesh.glb") && !notes.contains("letter"), "{notes}");
    assert!(!folder.path("out/.hemilux-a1b2c3").exists() && folder.path("out/mesh.ply").exists());

    let output = folder.command(&format!("{line} --json")).output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("mesh.ply"));
    assert!(serde_json::from_slice::<serde_json::Value>(&output.stdout).is_ok());
}

#[test]
fn runs_that_write_at_once_leave_the_files_of_one() {
    let folder = Folder::with(&Obj::room());
    let run = |lux: u32| {
        let settings = serde_json::json!({ "quality": "draft", "sky": { "lux": lux } });
        folder.load(settings).solve().unwrap().files(hemilux::Outputs::SENSORS).unwrap()
    };
    let runs = [1000, 2000, 4000, 8000].map(run);
    for _ in 0..20 {
        std::thread::scope(|scope| {
            for files in &runs {
                scope.spawn(|| files.write(folder.path("out")).unwrap());
            }
        });
        let is_on_disk =
            |files: &hemilux::Files, name| files.get(name) == Some(folder.read(&format!("out/{name}")).as_bytes());
        let sky_lux = summary(&folder, "out/study.json")["sky"]["lux"].as_f64().unwrap();
        let last = &runs[(sky_lux / 1000.0).log2() as usize];
        assert!(is_on_disk(last, "sensors.csv") && is_on_disk(last, "summary.json"));
    }
    assert_eq!(folder.names("out"), [".results.hemilux", "sensors.csv", "study.json", "summary.json"]);
}

/// Every key of a JSON value, with its path.
fn keys(value: &serde_json::Value, path: &str) -> Vec<String> {
    let items = value.as_array().into_iter().flatten().flat_map(|item| keys(item, path));
    let members = value.as_object().into_iter().flatten().flat_map(|(key, member)| {
        let path = format!("{path}.{key}");
        keys(member, &path).into_iter().chain([path])
    });
    items.chain(members).collect()
}

#[test]
fn a_folder_of_format_1_repeats_and_its_summary_loses_no_key() {
    let folder = Folder::with(&Obj::room().solid("desk", [1.0, 3.0, 0.0], [2.0, 4.0, 0.5]));
    for name in ["study.json", "summary.json", "sensors.csv"] {
        folder.write(&format!("old/{name}"), std::fs::read(in_project("tests/format-1").join(name)).unwrap());
    }
    folder.run("solve old/study.json --only sensors --out new");
    let [old, new] = ["old", "new"].map(|run| folder.numbers(&format!("{run}/sensors.csv"), "illuminance_lux"));
    assert!(rms_pct(&new, &old) < 2.0 && (mean(&new) / mean(&old) - 1.0).abs() < 0.01);
    for name in ["study.json", "summary.json"] {
        let [old, new] = ["old", "new"].map(|run| keys(&summary(&folder, &format!("{run}/{name}")), ""));
        assert_eq!(old.iter().find(|key| !new.contains(key)), None);
    }
}
