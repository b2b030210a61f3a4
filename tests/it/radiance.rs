//! Radiance's scene files. tests/python compares the generators with Radiance's own.

use std::f64::consts::PI;

use serde_json::{Value, json};

use crate::models::{Folder, at, survives_damage, upward};

const MATERIALS: &str = "void plastic grey 0 0 5 .5 .5 .5 0 0\nvoid glass pane 0 0 3 .71 .71 .71\n";
const ROOM: &str =
    "!genbox grey room 4 6 3 -i\npane polygon window\n0\n0\n12 .5 0 1  3.5 0 1 # the sill\n3.5 0 2.5  .5 0 2.5\n";

fn in_metres(mut settings: Value) -> Value {
    settings["model"] = json!({ "units": "m", "up": "z" });
    settings
}

#[test]
fn lamps_of_every_shape_give_their_closed_forms() {
    let cases = [
        ("lamp sphere s 0 0 4 0 0 2 .5", PI * 0.25 / 4.0),
        ("lamp ring r 0 0 8 0 0 2 0 0 -1 .5 1", PI * (1.0 / 5.0 - 0.25 / 4.25)),
        ("lamp bubble b 0 0 4 0 0 0 3", PI),
        ("lamp tube t 0 0 7 0 0 0 0 0 2 1", PI * 4.0 / 5.0),
        ("lamp cup c 0 0 8 0 0 0 0 0 2 3 0", PI),
        ("!genrev lamp r '2*sin(PI/2*(1-t))' '2*cos(PI/2*(1-t))' 6", PI),
        // Mirrored, it still shines away from where it was put.
        ("!xform -mz down.rad", PI / 5.0),
        ("!xform -I -t 0 0 4 down.rad", PI / 5.0),
    ];
    let folder = Folder::new();
    folder.write("down.rad", "lamp ring r 0 0 8 0 0 -2 0 0 1 0 1");
    for (scene, solid_angle) in cases {
        let text = format!("void light lamp 0 0 3 2 2 2\n{scene}");
        let settings =
            in_metres(at(&[upward(0.0, 0.0, 0.001)], json!({ "sky": { "type": "none" }, "quality": "final" })));
        let lux = folder.open(&[("a.rad", text.as_bytes())], settings).unwrap().solve().unwrap().lux()[0];
        assert!((lux / (358.0 * solid_angle) - 1.0).abs() < 0.01, "{scene}: {lux}");
    }
}

#[test]
fn modifiers_are_followed_through_aliases_patterns_and_files() {
    let folder = Folder::new();
    folder.write("parts/desk.rad", "!genbox grey top 1 1 .05");
    let scene = format!(
        "{ROOM}void brightfunc grain 2 wood wood.cal 0 0\ngrain plastic oak 0 0 5 1 1 1 0 0\nvoid alias copy grey\n\
         void plastic grey 0 0 5 .3 .3 .3 0 0\ncopy polygon seamed 0 0 30 0 0 4 4 0 4 4 4 4 0 4 4 0 0 4 1 1 4 1 2 4 2 2 4 2 1 4 1 1 4\n\
         !xform -m oak -n desk -t .5 .5 .7 -a 2 -t 1.5 0 0 \\\n -a 3 -t 0 1.5 0 parts\\desk.rad\n\
         void illum helper 0 0 3 9 9 9\nhelper polygon unseen 0 0 9 0 1 0 4 1 0 4 1 3\n"
    );
    let settings = json!({ "model": { "units": "m" }, "materials": { "desk.*": { "specular": 0 } } });
    let check = folder.open(&[("a.rad", scene.as_bytes()), ("b.mat", MATERIALS.as_bytes())], settings).unwrap().check();
    let found: Vec<_> =
        check.materials.iter().map(|own| (own.name.as_str(), &own.value[..10], (10.0 * own.area_m2).round())).collect();
    let opaque = "reflectanc";
    assert_eq!(
        found,
        [("grey", opaque, 1035.0), ("copy", opaque, 150.0), ("oak", opaque, 132.0), ("pane", "glass 0.65", 45.0)]
    );
    let values: Vec<_> = check.materials[..3].iter().map(|own| &own.value[12..16]).collect();
    assert_eq!(values, ["0.50", "0.50", "0.90"]);
}

#[test]
fn each_sheet_of_glass_counts() {
    let sheet = |z: f64| format!("pane ring p 0 0 8 0 0 {z} 0 0 1 0 900\n");
    let lux = |sheets: &[f64]| {
        let text = MATERIALS.to_owned() + &sheets.iter().copied().map(sheet).collect::<String>();
        let sky =
            json!({ "type": "none", "sun_altitude": 90, "sun_azimuth": 0, "sun_lux": 1000, "ground_reflectance": 0 });
        let settings = in_metres(at(&[upward(3.0, 1.0, 0.0)], json!({ "sky": sky })));
        Folder::new().open(&[("a.rad", text.as_bytes())], settings).unwrap().solve().unwrap().lux()[0] / 1e3
    };
    approx::assert_relative_eq!(lux(&[2.0, 2.02]), lux(&[2.0]).powi(2), max_relative = 0.01);
}

#[test]
fn what_cannot_be_read_stops_the_run_at_its_line_and_no_command_is_run() {
    let folder = Folder::new();
    let cases = [
        ("!touch made", "not one of the commands"),
        ("!genbox grey b 1 1 1; touch made", "not one of the commands"),
        ("!genbox grey b 1 1 `touch made`", "needs a shell"),
        ("!genbox grey b 1 1 1 > made", "needs a shell"),
        ("grey instance tree 1 tree.oct 0 0", "compiled file"),
        ("void mesh chair 1 chair.rtm 0 0", "compiled file"),
        ("!xform a.rad", "include themselves"),
        ("!xform gone.rad", "not found"),
        ("!genbox grey b 1 1 1 | xform -a 99999 -t 1 0 0 -a 99999 -t 0 1 0", "limit"),
        ("!gensurf grey s s t 0 99999 99999", "limit"),
        ("gray sphere s 0 0 4 0 0 0 1", "not defined"),
        ("grey sphere s 0 0 4 0 0", "ends in the middle"),
        ("grey polygon p 0 0 99999999999999 0", "ends in the middle"),
        ("void dielectric d 0 0 5 1 1 1 1.5 0 d sphere s 0 0 4 1 1 1 .2", "dielectric, is not read"),
        ("!gensky 6 21 12 +s", "own sky"),
    ];
    for (line, cause) in cases {
        folder.write("a.rad", format!("{MATERIALS}{ROOM}{line}"));
        let message = folder.fail("solve a.rad --units m --only sensors");
        assert!(message.contains("a.rad:9") && message.contains(cause), "{line}: {message}");
    }
    assert!(!folder.path("made").exists());
    assert!(folder.run("solve a.rad --sky overcast --only sensors").contains("the sky at a.rad:9 is left out"));
}

#[test]
fn files_that_double_each_other_are_refused_before_they_are_made() {
    let folder = Folder::new();
    folder.write("0.rad", "");
    (1..31).for_each(|level| _ = folder.write(&format!("{level}.rad"), format!("!xform {0}.rad {0}.rad", level - 1)));
    assert!(folder.fail("check 30.rad").contains("limit of 30000000"));
}

#[test]
fn damage_gives_an_error_or_a_model_and_never_a_panic() {
    let more = "!genprism grey p 3 0 0 1 0 0 1 -l 0 0 2 | xform -rz 30 -a 2 -t 1 0 0 -i 2 -s .5\n\
        !gensurf grey s 's' 't' 'f(s)*t^2' 3 3 -e 'f(x)=if(x-.5,sin(x),1)'\n!genworm grey w t t 1 .1 2\n\
        !genblinds grey b .1 1 2 3 30 -r .2\n!genbox grey r 1 1 1 -r .1\ngrey cone c 0 0 8 1 1 0 1 1 1 .2 .1\n\
        void trans t 0 0 7 .6 .6 .6 0 0 .3 .3\nvoid alias u t\nu ring r 0 0 8 1 1 2 0 0 1 0 1\n";
    survives_damage("a.rad", format!("{MATERIALS}{ROOM}{more}").as_bytes());
}
