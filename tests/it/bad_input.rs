//! Bad input gets a clear error, and loses nothing.

use crate::models::{Folder, Obj};

const FRAME: &str = "--up z --units m --only sensors";

const RESULTS: [&str; 4] = [".results.hemilux", "sensors.csv", "study.json", "summary.json"];

#[test]
fn errors_give_the_file_the_line_and_the_cause_and_leave_earlier_results_alone() {
    let folder = Folder::with(&Obj::room());
    folder.run(&format!("solve room.obj {FRAME} --out out"));
    let before = (folder.read("out/sensors.csv"), folder.read("out/summary.json"));
    let triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
    let models = [
        (format!("{triangle}v 1 2"), "bad.obj:4: a vertex needs three coordinates"),
        (format!("{triangle}f 1 2"), "bad.obj:4: a face needs three corners"),
        (format!("{triangle}v 1 NaN 3\n"), "bad.obj:4: \"NaN\" is not a finite number"),
        (
            format!("{triangle}{}f 1 2 4\n", "# filler\n".repeat(20_000)),
            "bad.obj:20004: a face uses vertex 4, but there are 3",
        ),
        (format!("{triangle}f 1 2 -4\n"), "bad.obj:4: a face uses vertex -4"),
        (String::new(), "bad.obj has no faces"),
        (format!("{triangle}f 1 1 2\n"), "no face of bad.obj has an area"),
        (Obj::bare_room().sheet("Window 1", [1.0, 0.0], [2.0, 0.0], [1.0, 2.0]).0, "--material 'Window 1=glass:0.65'"),
    ];
    for (model, expected) in models {
        folder.write("bad.obj", model);
        let message = folder.fail(&format!("solve bad.obj {FRAME} --out out"));
        assert!(message.contains(expected), "{message}");
    }
    folder.write("short.pts", "1 1 1 0 0 1\n2 2 1 0 0");
    folder.write("far.pts", "1000 2000 850\n");
    let flags = [
        ("--sensors short.pts", "short.pts:2: found 5 values"),
        ("--sensors far.pts", "none of the sensors 'far' is near the model"),
        ("--sensors gone.pts", "gone.pts: cannot be read"),
        ("--material wals*=0.5", "the nearest name is 'wall'"),
        ("--material wall=50", "materials.wall.reflectance is 50"),
        ("--sky clear", "needs a sun"),
        ("--sky none", "there is no daylight"),
        ("--location 59,18 --time 2027-06-21T12:00", "is not a time with its offset"),
        ("--spacing 0.005 --surfaces * --rooms * --units 100", "too many sensors"),
    ];
    for (flags, expected) in flags {
        let frame = if flags.contains("--units") { "--up z" } else { FRAME };
        let message = folder.fail(&format!("solve room.obj {frame} --out out {flags}"));
        assert!(message.contains(expected), "{message}");
    }
    assert!(folder.fail(&format!("solve room.obj {FRAME} --out room.obj/out")).contains("cannot be written to"));
    assert_eq!((folder.read("out/sensors.csv"), folder.read("out/summary.json")), before);
    assert_eq!(folder.names("out"), RESULTS);
}

#[test]
fn errors_in_a_study_give_the_key_s_path() {
    let folder = Folder::with(&Obj::room());
    let studies = [
        (r#""sky": {"type": "overcast", "luks": 1}"#, "study.json:2: sky.luks: unknown field"),
        (r#""lights": [{"type": "point", "position": [1, 2]}]"#, "lights[0].position"),
        (
            r#""lights": [{"type": "point", "position": [1, 2, 2], "lumens": 1, "cones": [1, 2]}]"#,
            "lights[0].cones does not apply",
        ),
        (r#""materials": {"wall": {"dirt": 0.9}}"#, "matches no glass"),
        (r#""format": 2, "novel": 1"#, "has format 2"),
    ];
    for (keys, expected) in studies {
        folder.write(
            "study.json",
            format!("{{\"model\": {{\"files\": [\"room.obj\"], \"up\": \"z\", \"units\": \"m\"}},\n{keys}}}"),
        );
        let message = folder.fail("solve study.json");
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn an_input_is_never_written_over() {
    let folder = Folder::with(&Obj::room());
    let points = "x,y,z\n1,1,1\n";
    folder.write("sensors.csv", points);
    assert!(
        folder.fail(&format!("solve room.obj {FRAME} --sensors sensors.csv --out .")).contains("would be written over")
    );
    assert!(folder.read("sensors.csv") == points && !folder.path("summary.json").exists());
}

#[test]
fn a_run_that_is_killed_leaves_earlier_results_alone() {
    let folder = Folder::with(&Obj::room());
    folder.run(&format!("solve room.obj {FRAME} --out out"));
    let before = folder.read("out/sensors.csv");
    let mut run =
        folder.command("solve room.obj --up z --units m --quality final --spacing 0.01 --out out").spawn().unwrap();
    std::thread::sleep(std::time::Duration::from_millis(200));
    run.kill().unwrap();
    assert!(!run.wait().unwrap().success());
    assert_eq!((folder.read("out/sensors.csv"), folder.names("out")), (before, RESULTS.map(String::from).into()));
}
