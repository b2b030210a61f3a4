//! Meshes, pictures and study files, read back by other people's readers.

use std::collections::HashMap;

use approx::assert_relative_eq;
use hemilux::{Outputs, Study};
use serde_json::json;

use crate::models::{Folder, Obj, at, in_project, solve, upward};

const MESH: Outputs = Outputs { mesh: true, ..Outputs::SENSORS };

fn cornell() -> Folder {
    let folder = Folder::new();
    folder.write("room.obj", std::fs::read(in_project("data/cornell.obj")).unwrap());
    folder.write("cornell.mtl", std::fs::read(in_project("data/cornell.mtl")).unwrap());
    folder
}

#[test]
fn the_three_meshes_load_with_the_same_colours_and_their_lit_sides_face_the_light() {
    let files = cornell().load(json!({ "sky": { "type": "none" } })).solve().unwrap().files(MESH).unwrap();
    let (document, buffers, _) = gltf::import_slice(files.get("mesh.glb").unwrap()).unwrap();
    let primitive = document.meshes().next().unwrap().primitives().next().unwrap();
    let reader = primitive.reader(|buffer| Some(&buffers[buffer.index()]));
    let linear: Vec<[f32; 3]> = reader.read_colors(0).unwrap().into_rgb_f32().collect();
    assert!(primitive.material().unlit());

    let obj =
        tobj::load_obj_buf(&mut files.get("mesh.obj").unwrap(), &tobj::LoadOptions::default(), |_| unreachable!())
            .unwrap()
            .0
            .remove(0)
            .mesh;
    let ply = ply_rs_bw::parser::Parser::<ply_rs_bw::ply::DefaultElement>::new()
        .read_ply(&mut files.get("mesh.ply").unwrap())
        .unwrap()
        .payload;
    let corners: Vec<u32> = reader.read_indices().unwrap().into_u32().collect();
    assert_eq!((3 * ply["face"].len(), obj.indices.len()), (corners.len(), corners.len()));
    for (&ours, &theirs) in corners.iter().zip(&obj.indices) {
        let srgb = hemilux::scene::Rgb(linear[ours as usize]).to_srgb();
        let at = 3 * theirs as usize;
        assert_relative_eq!(&obj.vertex_color[at..at + 3], &srgb[..], epsilon = 1e-3);
        assert!(
            matches!(ply["vertex"][ours as usize]["red"], ply_rs_bw::ply::Property::UChar(red) if (f32::from(red) / 255.0 - srgb[0]).abs() < 0.01)
        );
    }

    // Every triangle of the floor looks up, and those by the red wall are redder than those by the green one.
    let point = |index: &u32| nalgebra::Vector3::from_column_slice(&obj.positions[3 * *index as usize..][..3]);
    let floor: Vec<&[u32]> =
        obj.indices.chunks(3).filter(|triangle| triangle.iter().all(|index| point(index).z.abs() < 1e-4)).collect();
    assert!(
        floor.len() > 500
            && floor.iter().all(|triangle| (point(&triangle[1]) - point(&triangle[0]))
                .cross(&(point(&triangle[2]) - point(&triangle[0])))
                .z
                >= 0.0)
    );
    let redness = |x: f32| {
        floor
            .iter()
            .map(|triangle| triangle[0])
            .filter(|index| (point(index).x - x).abs() < 0.2)
            .map(|index| obj.vertex_color[3 * index as usize] - obj.vertex_color[3 * index as usize + 1])
            .sum::<f32>()
    };
    assert!(redness(0.0) > 0.0 && redness(2.4) < 0.0);
}

#[test]
fn the_display_mesh_has_no_cracks_and_follows_the_sun_s_edge() {
    let solid = Obj::default().solid("ground", [-3.0, -3.0, -0.5], [3.0, 3.0, 0.0]).solid(
        "block",
        [-0.7, -0.4, 1.0],
        [0.6, 0.9, 1.5],
    );
    let sky = json!({ "sun_altitude": 60, "sun_azimuth": 160, "type": "uniform", "sun_lux": 50_000 });
    let files = solve(&solid, at(&[upward(2.0, 2.0, 0.0)], json!({ "sky": sky }))).files(MESH).unwrap();
    let mesh =
        tobj::load_obj_buf(&mut files.get("mesh.obj").unwrap(), &tobj::LoadOptions::default(), |_| unreachable!())
            .unwrap()
            .0
            .remove(0)
            .mesh;
    let place = |index: u32| [0, 1, 2].map(|axis| (1e5 * mesh.positions[3 * index as usize + axis]).round() as i64);
    let mut balance = HashMap::new();
    let mut shortest = f64::MAX;
    for (from, to) in mesh
        .indices
        .chunks(3)
        .flat_map(|triangle| [0, 1, 2].map(|k| (place(triangle[k]), place(triangle[(k + 1) % 3]))))
    {
        *balance.entry((from.min(to), from.max(to))).or_insert(0) += if from < to { 1 } else { -1 };
        if from[2] == 0 && to[2] == 0 {
            shortest = shortest.min(((from[0] - to[0]) as f64).hypot((from[1] - to[1]) as f64) / 1e5);
        }
    }
    assert!(balance.values().all(|&uses| uses == 0) && shortest < 0.03, "{shortest}");
}

#[test]
fn a_fisheye_holds_the_illuminance_at_its_eye() {
    let folder = Folder::with(&Obj::room());
    let eye = [2.0, 3.0, 1.2, 0.0, -1.0, 0.0];
    let view = json!({ "projection": "fisheye", "eye": eye[..3], "target": [2, 0, 1.2], "size": [300, 300], "formats": ["hdr", "exr", "luminance", "illuminance"] });
    let building =
        folder.load(at(&[eye], json!({ "views": [view], "sky": { "sun_altitude": 50, "sun_azimuth": 200 } })));
    let files = building.render().unwrap();
    assert!(
        String::from_utf8_lossy(files.get("view.hdr").unwrap())
            .contains("VIEW= -vta -vp 2.000000 3.000000 1.200000 -vd 0.000000 -1.000000 0.000000")
    );
    for (name, to_cd_m2) in [("view.hdr", 179.0), ("view.exr", 1.0)] {
        let picture = image::load_from_memory(files.get(name).unwrap()).unwrap().into_rgb32f();
        let lux = |(x, y, pixel): (u32, u32, &image::Rgb<f32>)| {
            let step = std::f32::consts::PI / 300.0;
            let angle = (x as f32 - 149.5).hypot(y as f32 - 149.5) * std::f32::consts::PI / 300.0;
            hemilux::scene::Rgb(pixel.0).luminance() * to_cd_m2 * angle.cos().max(0.0) * angle.sin() / angle
                * step
                * step
        };
        assert_relative_eq!(
            f64::from(picture.enumerate_pixels().map(lux).sum::<f32>()),
            building.solve().unwrap().lux()[0],
            max_relative = 0.03
        );
    }
}

#[test]
fn every_camera_and_shading_draws_the_room_and_changes_no_sensor() {
    let projections = [
        "one-point",
        "two-point",
        "three-point",
        "orthographic",
        "plan",
        "elevation",
        "section",
        "isometric",
        "oblique",
        "fisheye",
    ];
    let shadings = ["flat", "gouraud", "phong", "ray-traced", "preview"].iter().cycle();
    let views: Vec<_> = projections
        .iter()
        .zip(shadings)
        .map(|(name, shading)| json!({ "name": name, "projection": name, "shading": shading, "size": [96, 64] }))
        .collect();
    let folder = cornell();
    let sky = json!({ "type": "none" });
    let solution = folder.load(json!({ "sky": sky, "views": views })).solve().unwrap();
    assert_eq!(solution.lux(), folder.load(json!({ "sky": sky })).solve().unwrap().lux());
    let files = solution.files(Outputs::ALL).unwrap();
    for name in projections {
        let picture = image::load_from_memory(files.get(&format!("view-{name}.png")).unwrap()).unwrap().into_rgb8();
        assert!(picture.pixels().filter(|pixel| pixel.0.iter().any(|&level| level > 40)).count() > 300, "{name}");
    }
}

#[test]
fn the_study_that_a_run_writes_repeats_it() {
    let folder = Folder::with(&Obj::room());
    folder.write("=desks.pts", "1 1 0.8\n2 4 0.8\n");
    folder.run("solve room.obj --up z --units m --north 20 --material wall=0.6 --sensors =desks.pts --location 59.3,18 --time 2027-03-21T10:15+01:00 --only sensors --out a/b");
    folder.run("solve a/b/study.json --only sensors --out again");
    assert_eq!(folder.read("a/b/sensors.csv"), folder.read("again/sensors.csv"));
    assert_eq!(folder.column("again/sensors.csv", "grid"), ["'=desks"; 2]);
    folder.run("solve a/b/study.json --only sensors --out a/b");
    assert!(folder.fail("solve a/b/study.json --only sensors --north 30 --out a/b").contains("would be written over"));
}

#[test]
fn the_schema_and_the_reference_in_the_docs_are_those_of_the_code() {
    let stored = |name: &str| std::fs::read_to_string(in_project(name)).unwrap().replace("\r\n", "\n");
    assert!(
        stored("docs/study.schema.json") == Study::json_schema()
            && stored("docs/study-reference.md") == Study::reference(),
        "run `hemilux schema > docs/study.schema.json` and `hemilux schema --markdown > docs/study-reference.md`"
    );
    let folder = Folder::new();
    assert!(folder.run("man").contains("sun\\-altitude") && folder.run("completions bash").contains("--sun-altitude"));
}
