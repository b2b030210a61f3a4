//! Light that takes an unusual way: off panes and mirrors, from a lamp beside a surface, or in one small beam.

use std::f64::consts::PI;

use approx::assert_relative_eq;
use hemilux::scene::Bsdf;
use serde_json::{Value, json};

use crate::models::{Folder, Obj, at, epw, lining, lumens, mean, rms_pct, solve, upward};

fn sun_alone(altitude_deg: f64, azimuth_deg: f64) -> Value {
    json!({ "lux": 0, "sun_lux": 1e5, "ground_reflectance": 0, "sun_altitude": altitude_deg, "sun_azimuth": azimuth_deg })
}

fn mirrored(cosine: f64) -> f64 {
    Bsdf::glass(0.65).specular.unwrap().at(cosine as f32)[1].into()
}

/// A glass facade 12 m to the north, with a black wall behind it.
fn street() -> Obj {
    Obj::default().sheet("glass", [-200.0, 12.0], [200.0, 12.0], [0.0, 90.0]).sheet(
        "black",
        [-200.0, 13.0],
        [200.0, 13.0],
        [0.0, 90.0],
    )
}

/// 0.6 m square and 2.4 m long, in a black roof.
fn pipe() -> Obj {
    let plan = [[0.0, 0.0], [0.6, 0.0], [0.6, 0.6], [0.0, 0.6]];
    (0..4).fold(Obj::default(), |obj, k| obj.sheet("tube", plan[k], plan[(k + 1) % 4], [0.0, 2.4]))
}

fn outlet() -> Vec<[f64; 6]> {
    (0..400)
        .map(|k| upward(0.6 * (0.5 + f64::from(k) * 0.618_034).fract(), 0.6 * (f64::from(k) + 0.5) / 400.0, 0.0))
        .collect()
}

const NORTH: [f64; 6] = [0.0, 0.0, 2.0, 0.0, 1.0, 0.0];

#[test]
fn a_glass_facade_mirrors_the_sun_and_a_lamp() {
    let black = json!({ "black": { "reflectance": 0 } });
    for azimuth_deg in [180.0, 240.0_f64] {
        let cosine = 35_f64.to_radians().cos() * -azimuth_deg.to_radians().cos();
        let lux =
            solve(&street(), at(&[NORTH], json!({ "sky": sun_alone(35.0, azimuth_deg), "materials": black }))).lux();
        assert_relative_eq!(lux[0], 1e5 * cosine * mirrored(cosine), max_relative = 0.002);
    }
    let lights = json!([{ "type": "point", "position": [0, -1, 2], "candela": 1e4 }]);
    let lux =
        solve(&street(), at(&[NORTH], json!({ "sky": { "type": "none" }, "lights": lights, "materials": black })))
            .lux();
    assert_relative_eq!(lux[0], 1e4 * mirrored(1.0) / 25_f64.powi(2), max_relative = 0.002);
}

#[test]
fn a_perfect_light_pipe_passes_all_the_sun_from_any_side_and_a_real_one_its_closed_form() {
    let passed = |reflectance: f64, sky: Value| {
        mean(
            &solve(
                &pipe(),
                at(
                    &outlet(),
                    json!({ "sky": sky, "quality": "draft", "materials": { "tube": { "mirror": reflectance } } }),
                ),
            )
            .lux(),
        )
    };
    for (altitude_deg, azimuth_deg) in [(70.0, 180.0), (40.0, 215.0), (10.0, 100.0_f64)] {
        assert_relative_eq!(
            passed(1.0, sun_alone(altitude_deg, azimuth_deg)),
            1e5 * f64::to_radians(altitude_deg).sin(),
            max_relative = 0.01
        );
    }
    let bounces = 4.0 / 40_f64.to_radians().tan();
    let kept = 0.95_f64.powf(bounces.floor()) * (1.0 - 0.05 * bounces.fract());
    assert_relative_eq!(
        passed(0.95, sun_alone(40.0, 180.0)),
        1e5 * 40_f64.to_radians().sin() * kept,
        max_relative = 0.01
    );
}

#[test]
fn a_lamp_s_flux_comes_out_of_a_perfect_light_pipe() {
    let lights = json!([{ "type": "spot", "position": [0.2, 0.35, 2.3], "lumens": 1000, "exponent": 6 }]);
    let settings = json!({ "sky": { "type": "none" }, "lights": lights, "materials": { "tube": { "mirror": 1 } } });
    assert_relative_eq!(0.36 * mean(&solve(&pipe(), at(&outlet(), settings)).lux()), 1000.0, max_relative = 0.02);
}

#[test]
fn every_hour_of_a_year_has_its_mirrored_sun_and_no_sun_hour_counts_it() {
    let folder = Folder::with(&pipe());
    let sunny = |day, hour| if day % 5 == 0 && (10..=15).contains(&hour) { [800.0, 0.0] } else { [0.0; 2] };
    let sky =
        json!({ "weather": folder.write("year.epw", epw([48.0, 15.0, 1.0], 365, sunny)), "ground_reflectance": 0 });
    let sensors = [vec![upward(3.0, 3.0, 3.0)], outlet()].concat();
    let settings = json!({ "sky": sky, "quality": "draft", "materials": { "tube": { "mirror": 1 } }, "annual": { "export_hourly": true } });
    let year = folder.load(at(&sensors, settings)).annual().unwrap();
    let hourly = year.hourly_lux().unwrap().unwrap();
    let (open, piped) = hourly.split_at(8760);
    // The pipe folds the beam, so that each point has none of it, or up to four times as much.
    for (hour, open) in open.iter().enumerate() {
        assert_relative_eq!(piped.iter().skip(hour).step_by(8760).sum::<f32>() / 400.0, open, max_relative = 0.04);
    }
    assert!(year.figures()[0].sun_hours > 400.0 && year.figures()[1..].iter().all(|sensor| sensor.sun_hours == 0.0));
}

#[test]
fn a_lamp_in_or_under_the_ceiling_loses_no_flux() {
    let (cells, areas) = lining([4.0, 6.0, 3.0], 24);
    let below: Vec<usize> = (0..cells.len()).filter(|&cell| cells[cell][5] > -0.5).collect();
    let materials = json!({ "*": { "reflectance": 0 }, "ceiling": { "reflectance": 0.7 } });
    for (z, share) in [(3.0, 0.85), (2.998, 0.85), (2.98, 0.853)] {
        let lights = json!([{ "type": "point", "position": [2, 3, z], "lumens": 1000 }]);
        let lux = solve(
            &Obj::bare_room(),
            at(&cells, json!({ "sky": { "type": "none" }, "lights": lights, "materials": materials })),
        )
        .lux();
        let pick = |values: &[f64]| below.iter().map(|&cell| values[cell]).collect::<Vec<_>>();
        assert_relative_eq!(lumens(&pick(&lux), &pick(&areas)), 1000.0 * share, max_relative = 0.01);
    }
}

#[test]
fn a_room_that_one_sunbeam_lights_is_as_with_an_emitter_in_its_place() {
    let level = |y: f64, z: f64| [[1.9, y, z], [2.0, y, z], [2.0, y + 0.1, z], [1.9, y + 0.1, z]];
    let sensors: Vec<_> =
        (0..96).map(|k| upward(0.3 + 0.49 * f64::from(k % 8), 0.25 + 0.5 * f64::from(k / 8), 0.85)).collect();
    let hole = json!({ "glass": { "transmittance": 1 } });
    let sunlit = solve(
        &Obj::bare_room().face("glass", &level(0.5, 3.0)),
        at(&sensors, json!({ "sky": sun_alone(60.0, 180.0), "materials": hole })),
    );
    let spot = json!({ "spot": { "reflectance": 0.2, "emission": 0.2 * 1e5 * 60_f64.to_radians().sin() / PI } });
    let control = Obj::bare_room().face("spot", &level(0.5 + 3.0 / 60_f64.to_radians().tan(), 0.001));
    let right = solve(&control, at(&sensors, json!({ "sky": { "type": "none" }, "materials": spot })));
    assert_relative_eq!(rms_pct(&sunlit.lux(), &right.lux()), 0.0, epsilon = 2.0);
    assert!(sunlit.estimated_error_pct().unwrap() < 2.0);
}

#[test]
fn a_floodlight_stays_level_however_it_is_aimed() {
    let folder =
        Folder::with(&Obj::default().face("black", &[[-3.0, -3.0, -2.0], [3.0, -3.0, -2.0], [3.0, 3.0, -2.0]]));
    let fan = format!(
        "IESNA:LM-63-2002\nTILT=NONE\n1 -1 1 3 3 2 2 0 0 0\n1 1 10\n-10 0 10\n-60 0 60\n{}",
        "0 1000 0\n".repeat(3)
    );
    let file = folder.write("fan.ies", fan);
    let beside = |swing_rad: f64| {
        let toward = |aside: f64| [(swing_rad + aside).cos(), (swing_rad + aside).sin(), 0.0];
        let [x, y, z] = toward(0.5);
        let lights = json!([{ "type": "photometric", "file": file, "position": [0, 0, 0], "direction": toward(0.0) }]);
        let settings =
            json!({ "sky": { "type": "none" }, "lights": lights, "materials": { "black": { "reflectance": 0 } } });
        folder.load(at(&[[x, y, z, -x, -y, -z]], settings)).solve().unwrap().lux()[0]
    };
    assert_relative_eq!([0.0, 0.8, PI / 2.0, 4.0].map(beside)[..], [1000.0; 4][..], max_relative = 0.002);
}
