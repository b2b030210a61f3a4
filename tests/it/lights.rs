//! Electric lights, and photometric files.

use std::f64::consts::PI;

use approx::assert_relative_eq;
use serde_json::{Value, json};

use crate::models::{Folder, Obj, at, lining, lumens, upward};

/// A quadrant of type C: 1,000 cd down, and level 200 cd in C0 and 100 cd in C90. `{version}` and `{tilt}` are to fill.
const IES: &str =
    "{version}\n[TEST] ours\nTILT={tilt}\n1 -1 2 3 2 1 2 0 0 0\n1 0.5 20\n0 45 90\n0 90\n500 300 100\n500,200,50\n";

fn black_box() -> Folder {
    Folder::with(&Obj::default().solid("wall", [0.0; 3], [4.0; 3]))
}

fn lux(folder: &Folder, light: Value, sensors: &[[f64; 6]]) -> Vec<f64> {
    folder
        .load(at(
            sensors,
            json!({ "sky": { "type": "none" }, "materials": { "*": { "reflectance": 0 } }, "lights": [light] }),
        ))
        .solve()
        .unwrap()
        .lux()
}

#[test]
fn every_lamp_puts_its_whole_flux_into_a_black_box() {
    let folder = black_box();
    let (cells, areas) = lining([4.0; 3], 24);
    let file = folder.write("lamp.ies", IES.replace("{version}", "IES:LM-63-2019").replace("{tilt}", "NONE"));
    let lights = [
        json!({ "type": "point", "kelvin": 2700, "size": [0.3] }),
        json!({ "type": "spot", "exponent": 8, "direction": [1, 1, -1] }),
        json!({ "type": "spot", "cones": [25, 50], "target": [0, 0, 4] }),
        json!({ "type": "photometric", "file": file, "size": [1.2, 0.3], "rotation": 30 }),
    ];
    for mut light in lights {
        light["position"] = json!([2.0, 1.8, 2.2]);
        light["lumens"] = json!(1000);
        light["dimming"] = json!(0.5);
        light["maintenance"] = json!(0.8);
        assert_relative_eq!(lumens(&lux(&folder, light, &cells), &areas), 400.0, max_relative = 0.01);
    }
}

#[test]
fn a_narrow_spot_fades_to_nothing_without_an_overflow() {
    let spot =
        json!({ "type": "spot", "position": [2, 2, 2], "exponent": 100, "candela": 400, "direction": [0, 0, -1] });
    let sensors: Vec<_> = (0..100).map(|step| upward(2.0 + 0.019 * f64::from(step), 2.0, 1.5)).collect();
    for (lux, sensor) in lux(&black_box(), spot, &sensors).into_iter().zip(&sensors) {
        // A sensor measures 0.6 mm above its place.
        let drop_m = 0.4994;
        let aside_m = sensor[0] - 2.0;
        let cosine = drop_m / aside_m.hypot(drop_m);
        assert_relative_eq!(lux, 400.0 * cosine.powi(103) / drop_m.powi(2), max_relative = 0.002, epsilon = 1e-6);
    }
}

#[test]
fn attenuation_arrays_and_parallel_light_follow_their_formulae() {
    let folder = black_box();
    let floor = [upward(2.0, 2.0, 0.0)];
    let point = json!({ "type": "point", "position": [2, 2, 3], "candela": 100, "attenuation": [1, 0.5, 0.25] });
    assert_relative_eq!(lux(&folder, point, &floor)[0], 100.0 / (1.0 + 1.5 + 2.25), max_relative = 1e-3);
    let four = json!({ "type": "point", "position": [1, 1, 2], "lumens": 400.0 * PI, "array": [{ "count": 2, "step": [2, 0, 0] }, { "count": 2, "step": [0, 2, 0] }] });
    assert_relative_eq!(lux(&folder, four, &floor)[0], 4.0 * 100.0 * 2.0 / 6_f64.powf(1.5), max_relative = 1e-3);
    let beam = json!({ "type": "parallel", "direction": [0, 3, -4], "lux": 500 });
    assert_relative_eq!(
        &lux(&folder, beam, &[upward(2.0, 2.0, 4.0), floor[0]])[..],
        &[400.0, 0.0][..],
        max_relative = 1e-3
    );
}

#[test]
fn a_lamp_s_size_softens_its_shadow() {
    let folder = Folder::with(&Obj::default().solid("wall", [0.0; 3], [4.0; 3]).solid(
        "board",
        [0.0, 0.0, 2.0],
        [2.0, 4.0, 2.001],
    ));
    let share = |size: f64| {
        lux(
            &folder,
            json!({ "type": "point", "position": [2, 2, 3.9], "candela": 15.21, "size": [size, size] }),
            &[upward(2.1, 2.0, 0.0)],
        )[0]
    };
    assert_relative_eq!(share(0.0), 1.0, max_relative = 0.005);
    // The board hides all of the lamp that lies more than 0.095 m to its side.
    assert_relative_eq!(share(0.38), 0.75, max_relative = 0.02);
}

#[test]
fn photometric_files_give_their_candela_in_every_version_and_format() {
    let folder = black_box();
    let walls = [upward(2.0, 2.0, 0.0), [4.0, 2.0, 2.0, -1.0, 0.0, 0.0], [2.0, 0.0, 2.0, 0.0, 1.0, 0.0]];
    let candela = |text: String, direction: [f64; 3]| {
        let light = json!({ "type": "photometric", "file": folder.write("lamp", text), "position": [2, 2, 2], "direction": direction });
        lux(&folder, light, &walls).iter().map(|lux| 4.0 * lux).collect::<Vec<_>>()
    };
    let ies = |version: &str, tilt: &str| IES.replace("{version}", version).replace("{tilt}", tilt);
    let down = [0.0, 0.0, -1.0];
    assert_relative_eq!(
        &candela(ies("IES:LM-63-2019", "NONE"), down)[..],
        &[1000.0, 200.0, 100.0][..],
        max_relative = 0.002
    );
    // Before 1995 the field after the ballast factor was a factor too.
    assert_relative_eq!(candela(ies("IESNA91", "NONE"), down)[0], 500.0, max_relative = 0.002);
    assert_relative_eq!(
        candela(ies("IESNA:LM-63-2002", "INCLUDE\n1 2 0 180 1 0.5"), [1.0, 0.0, 0.0])[1],
        750.0,
        max_relative = 0.002
    );

    let header = "Ours|1|4|4|90|3|45|report|name|number|file|date|100|0|10|0|0|0|0|0|0|100|100|1|0|1|2|LED|2000|3000|80|20|0|0|0|0|0|0|0|0|0|0";
    let eulumdat = format!("{header}|0|90|180|270|0|45|90|500|300|100|500,0|200|50").replace('|', "\r\n");
    assert_relative_eq!(&candela(eulumdat, down)[..], &[1000.0, 200.0, 100.0][..], max_relative = 0.002);
}

#[test]
fn daylight_and_electric_light_are_given_apart_and_together() {
    let folder = Folder::with(&Obj::room());
    let lamp = json!([{ "type": "point", "position": [2, 3, 2.5], "lumens": 50_000 }]);
    let both = folder.load(json!({ "lights": lamp })).solve().unwrap();
    let day = folder.load(json!({})).solve().unwrap();
    let night = folder.load(json!({ "lights": lamp, "sky": { "type": "none" } })).solve().unwrap();
    assert_eq!(
        (both.daylight_lux(), both.electric_lux(), both.daylight_factor_pct()),
        (day.lux(), night.lux(), day.daylight_factor_pct())
    );
    assert_eq!((both.lux()[0], night.daylight_factor_pct()), (day.lux()[0] + night.lux()[0], None));
}
