//! The analytical cases of CIE 171:2006, at final quality. `--nocapture` shows the table of docs/accuracy.md.

use std::f64::consts::PI;

use hemilux::Building;
use hemilux::scene::{Bsdf, Material, Rgb, Scene};
use rayon::prelude::*;
use serde_json::{Value, from_value, json};

use crate::models::{Corner, Obj, at, device, in_project, lining, lumens, sensor, solve, upward};

const ROOM: Corner = [4.0, 4.0, 3.0];
const SKY_LUX: f64 = 100.0;

/// Our values beside the exact ones, and the share that they may be off by.
struct Outcome(Vec<(f64, f64)>, f64);

fn emitter(exitance: f64) -> Material {
    Material { emission: Rgb::grey((exitance / PI) as f32), ..Material::matte("emitter", 0.0) }
}

fn lux(scene: Scene, sensors: &[[f64; 6]], sky: Value) -> Vec<f64> {
    let study = from_value(json!({ "sky": sky, "quality": "final", "device": device() })).unwrap();
    Building::from_scene(&study, scene, &sensors.iter().copied().map(sensor).collect::<Vec<_>>())
        .unwrap()
        .solve()
        .unwrap()
        .lux()
}

/// The black room, less a rectangle of its roof or its south wall.
fn black_room(opening: &[Corner]) -> Scene {
    let mut scene = Scene::default();
    let extreme = |pick: fn(f64, f64) -> f64| {
        [0, 1, 2].map(|axis| opening.iter().map(|corner| corner[axis]).reduce(pick).unwrap())
    };
    let black = scene.add_surface(Material::matte("black", 0.0));
    let low = extreme(f64::min);
    let high = extreme(f64::max);
    let (across, along) = if low[2] == high[2] { (2, 1) } else { (1, 2) };
    for face in Scene::box_faces([0.0; 3], ROOM) {
        if face.iter().any(|corner| corner[across] != low[across]) {
            scene.add_polygon(black, &face);
            continue;
        }
        let strips = [
            [0.0, low[0], 0.0, ROOM[along]],
            [high[0], ROOM[0], 0.0, ROOM[along]],
            [low[0], high[0], 0.0, low[along]],
            [low[0], high[0], high[along], ROOM[along]],
        ];
        for [x0, x1, a0, a1] in strips {
            let corner = |[x, a]: [f64; 2]| {
                std::array::from_fn(|axis| {
                    if axis == 0 {
                        x
                    } else if axis == along {
                        a
                    } else {
                        low[across]
                    }
                })
            };
            scene.add_polygon(black, &[[x0, a0], [x1, a0], [x1, a1], [x0, a1]].map(corner));
        }
    }
    scene
}

fn daylit(name: &str, case: &Value, sensors: &[[f64; 6]]) -> Vec<(f64, f64)> {
    let opening: Vec<Corner> = from_value(case["opening"].clone()).unwrap();
    let exact: Vec<Vec<f64>> = from_value(case["exact"].clone()).unwrap();
    let under = |(sky, exact): (usize, &Vec<f64>)| {
        let mut scene = black_room(&opening);
        let mask = &case["mask"];
        if name.starts_with("5.10") || name.starts_with("5.12") {
            let glass = scene.add_surface(Material::new("glass", Bsdf::glass(0.88)));
            scene.add_polygon(glass, &opening);
        } else if let Some(depth) = mask["y"][0].as_f64() {
            let underside = scene.add_surface(emitter(0.05 * SKY_LUX));
            scene.add_polygon(
                underside,
                &[[-300.0, depth, 3.0], [-300.0, 0.0, 3.0], [300.0, 0.0, 3.0], [300.0, depth, 3.0]],
            );
        } else if let Some(height) = mask["z"][1].as_f64() {
            let facing = scene.add_surface(emitter(case["mask_exitance"][sky].as_f64().unwrap() * SKY_LUX));
            scene.add_polygon(
                facing,
                &[[-300.0, -6.0, 0.0], [-300.0, -6.0, height], [300.0, -6.0, height], [300.0, -6.0, 0.0]],
            );
        }
        let kind = if sky == 15 { "overcast".to_owned() } else { format!("cie:{}", sky + 1) };
        let sky = json!({ "type": kind, "lux": SKY_LUX, "sun_altitude": 60, "sun_azimuth": 180, "sun_lux": 0, "ground_reflectance": 0.3 });
        lux(scene, sensors, sky).into_iter().zip(exact.clone()).collect::<Vec<_>>()
    };
    exact.par_iter().enumerate().flat_map_iter(under).collect()
}

fn tabulated(name: &str, case: &Value) -> Outcome {
    let sensors: Vec<[f64; 6]> = from_value(case["sensors"].clone()).unwrap_or_default();
    let night = json!({ "type": "none" });
    let mut scene = Scene::default();
    let values = match name.split('/').next().unwrap() {
        "5.2" => {
            let floor = Obj::default().face("floor", &Scene::box_faces([0.0; 3], ROOM)[0]);
            let lights = json!([{ "type": "spot", "position": [2, 2, 3], "candela": 1000, "exponent": 1 }]);
            solve(&floor, at(&sensors, json!({ "sky": night, "lights": lights, "quality": "final" }))).lux()
        }
        "5.3" => {
            let black = scene.add_surface(Material::matte("black", 0.0));
            let panel = scene.add_surface(emitter(1000.0 * PI));
            scene.add_box(black, [0.0; 3], ROOM);
            scene.add_polygon(panel, &[[1.5, 1.5, 3.0], [1.5, 2.5, 3.0], [2.5, 2.5, 3.0], [2.5, 1.5, 3.0]]);
            lux(scene, &sensors, night)
        }
        "5.6" | "5.7" => {
            let black = scene.add_surface(Material::matte("black", 0.0));
            let lit = scene.add_surface(emitter(100.0));
            scene.add_polygon(lit, &from_value::<Vec<Corner>>(case["emitter"].clone()).unwrap());
            from_value(case["obstruction"].clone())
                .into_iter()
                .for_each(|[low, high]: [Corner; 2]| scene.add_box(black, low, high));
            lux(scene, &sensors, night)
        }
        "5.8" => {
            let (cells, areas) = lining([4.0; 3], 8);
            let mean_lux = |reflectance: f64| {
                let settings = json!({ "sky": night, "quality": "final", "materials": { "*": { "reflectance": reflectance } }, "lights": [{ "type": "point", "position": [2, 2, 2], "lumens": 10_000 }] });
                lumens(&solve(&Obj::default().solid("wall", [0.0; 3], [4.0; 3]), at(&cells, settings)).lux(), &areas)
                    / 96.0
            };
            let totals = [0.0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95].map(mean_lux);
            let exact = from_value::<Vec<f64>>(case["exact"].clone()).unwrap();
            return Outcome(totals.iter().map(|total| total - totals[0]).zip(exact).collect(), 0.005);
        }
        _ => return Outcome(daylit(name, case, &sensors), 0.01),
    };
    Outcome(values.into_iter().zip(from_value::<Vec<f64>>(case["exact"].clone()).unwrap()).collect(), 0.01)
}

/// 5.4: the flux on the room's faces, over that which its opening admits.
fn conservation() -> Outcome {
    let roofs = [1.0, 2.0, 3.0, 4.0].map(|side| {
        ([[2.0 - side / 2.0, 2.0 - side / 2.0, 3.0], [2.0 + side / 2.0, 2.0 + side / 2.0, 3.0]], side * side)
    });
    let walls = [2.0, 3.0, 4.0].map(|width| {
        (
            [[2.0 - width / 2.0, 0.0, 2.0 - width / 2.0], [2.0 + width / 2.0, 0.0, 1.0 + width / 2.0]],
            width * (width - 1.0) / 2.0,
        )
    });
    let (cells, areas) = lining(ROOM, 14);
    let ratio = |(opening, admitted_m2): ([Corner; 2], f64)| {
        let received =
            lux(black_room(&opening), &cells, json!({ "type": "uniform", "lux": SKY_LUX, "ground_reflectance": 0 }));
        (lumens(&received, &areas) / (SKY_LUX * admitted_m2), 1.0)
    };
    Outcome(roofs.into_iter().chain(walls).map(ratio).collect(), 0.01)
}

/// 5.5: a beam through a roof light, against Fresnel's equations for a pane of index 1.52 that absorbs nothing.
fn directional_transmittance() -> Outcome {
    let fresnel = |angle: f64| {
        let bent = (angle.sin() / 1.52).asin();
        [(angle - bent).sin() / (angle + bent).sin(), (angle - bent).tan() / (angle + bent).tan()]
            .map(|a| (1.0 - a * a) / (1.0 + a * a) / 2.0)
            .iter()
            .sum::<f64>()
    };
    let roof =
        Obj::default().face("pane", &[[-50.0, -50.0, 1.0], [50.0, -50.0, 1.0], [50.0, 50.0, 1.0], [-50.0, 50.0, 1.0]]);
    let through = |degrees: f64| {
        let sky = json!({ "type": "none", "sun_altitude": 90.0 - degrees, "sun_azimuth": 180, "sun_lux": 1000, "ground_reflectance": 0 });
        let lux = solve(
            &roof,
            at(
                &[upward(0.0, 0.0, 0.0), upward(0.0, 0.0, 2.0)],
                json!({ "sky": sky, "materials": { "pane": { "transmittance": fresnel(1e-6) } } }),
            ),
        )
        .lux();
        (lux[0] / lux[1], fresnel(degrees.to_radians().max(1e-6)))
    };
    Outcome((0..9).map(|step| through(10.0 * f64::from(step))).collect(), 0.01)
}

#[test]
fn every_case_is_within_one_per_cent_or_a_hundredth_of_its_unit() {
    let cases: serde_json::Map<String, Value> =
        serde_json::from_slice(&std::fs::read(in_project("data/cie171.json")).unwrap()).unwrap();
    let mut outcomes: Vec<_> = cases
        .iter()
        .filter(|case| case.0 != "about")
        .map(|(name, case)| (name.as_str(), tabulated(name, case)))
        .collect();
    outcomes.splice(2..2, [("5.4", conservation()), ("5.5", directional_transmittance())]);
    println!("| Case | Values | Largest error, % | Largest share of the tolerance |\n|---|--:|--:|--:|");
    let worst = |(name, Outcome(pairs, share)): &(&str, Outcome)| {
        let largest = |error: &dyn Fn(f64, f64) -> f64| {
            pairs.iter().map(|&(ours, exact)| error((ours - exact).abs(), exact)).fold(0.0, f64::max)
        };
        let used = largest(&|error, exact| error / (share * exact).max(0.01));
        println!(
            "| {name} | {} | {:.2} | {used:.2} |",
            pairs.len(),
            largest(&|error, exact| if exact > 0.0 { 100.0 * error / exact } else { 0.0 })
        );
        used
    };
    assert_eq!(outcomes.iter().map(worst).filter(|&used| used > 1.0).count(), 0);
}
