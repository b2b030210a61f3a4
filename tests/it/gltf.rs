//! glTF files.

use approx::assert_relative_eq;
use hemilux::scene::Scene;
use serde_json::{Value, json};

use crate::models::{Folder, Obj, survives_damage};

/// A room of one cube, scaled, and two instances of a square for its windows; and its buffer.
fn document() -> (Value, Vec<u8>) {
    let cube = Scene::box_faces([0.0; 3], [1.0; 3]).map(|[a, b, c, d]| [a, b, c, a, c, d]).concat();
    let square = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
    let places = [[0.5, 1.0, 0.0], [2.5, 1.0, 0.0]];
    let bytes: Vec<u8> = [&cube[..], &square, &places]
        .concat()
        .concat()
        .into_iter()
        .flat_map(|own| (own as f32).to_le_bytes())
        .collect();
    let accessor = |first: usize, count: usize| json!({ "bufferView": 0, "byteOffset": 12 * first, "count": count, "componentType": 5126, "type": "VEC3" });
    let half = 0.5_f64.sqrt();
    let document = json!({
        "asset": { "version": "2.0" },
        "extensionsUsed": ["EXT_mesh_gpu_instancing", "KHR_materials_transmission"],
        "scenes": [{ "nodes": [0] }],
        "nodes": [
            { "name": "House", "children": [1, 2], "rotation": [0, half, 0, half], "translation": [100, 0, 0] },
            { "mesh": 0, "scale": [4, 3, -6] },
            { "mesh": 1, "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 2 } } } },
            { "name": "In no scene", "mesh": 0 },
        ],
        "meshes": [
            { "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }, { "attributes": { "POSITION": 0 }, "mode": 1 }] },
            { "primitives": [{ "attributes": { "POSITION": 1 }, "material": 1, "mode": 5 }] },
        ],
        "materials": [
            { "name": "Paint", "pbrMetallicRoughness": { "baseColorFactor": [1, 1, 1, 0.2] } },
            { "name": "Pane", "extensions": { "KHR_materials_transmission": { "transmissionFactor": 1 } } },
        ],
        "accessors": [accessor(0, 36), accessor(36, 4), accessor(40, 2)],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [{ "uri": "the%20buffer.bin", "byteLength": bytes.len() }],
    });
    (document, bytes)
}

#[test]
fn nodes_and_instances_place_meshes_and_glass_is_known_by_transmission_or_alpha() {
    let (folder, (mut document, bytes)) = (Folder::new(), document());
    folder.write("the buffer.bin", bytes);
    for _ in 0..2 {
        let building = folder.open(&[("a.gltf", document.to_string().as_bytes())], json!({})).unwrap();
        let check = building.check();
        assert_relative_eq!(check.model.size_m[..], [6.0, 4.0, 3.0][..], epsilon = 1e-3);
        let windows: Vec<_> = check.windows.iter().map(|own| (own.azimuth_deg, own.area_m2, own.centre[0])).collect();
        assert_eq!(windows, [(90.0, 1.0, 100.0); 2]);
        let values: Vec<_> = check.materials.iter().map(|own| own.value.as_str()).collect();
        assert_eq!(values, ["floor 0.2, wall 0.5, ceiling 0.7", "glass 0.65"]);
        document["materials"][1] =
            json!({ "alphaMode": "BLEND", "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 1, 0.3] } });
    }
}

#[test]
fn our_own_mesh_comes_back_as_the_same_room() {
    let folder = Folder::with(&Obj::room());
    folder.run("solve room.obj --quality draft --only mesh -o out");
    let check = Folder::new()
        .open(&[("a.glb", &std::fs::read(folder.path("out/mesh.glb")).unwrap())], json!({}))
        .unwrap()
        .check();
    assert_relative_eq!(check.rooms[0].area_m2, 24.0, max_relative = 0.01);
}

#[test]
fn what_is_wrong_or_too_large_is_named() {
    let folder = Folder::new();
    folder.write("in/the buffer.bin", document().1);
    folder.write("outside.bin", document().1);
    for (pointer, value, cause) in [
        ("/nodes/0/children", json!([1, 0]), "its own"),
        ("/buffers/0/uri", json!("../outside.bin"), "outside"),
        ("/buffers/0/uri", json!("gone.bin"), "gone.bin"),
        ("/accessors/2/count", json!(4_000_000_000_u64), "limit"),
        ("/accessors/0/count", json!(3000), "mesh 0"),
    ] {
        let mut document = document().0;
        *document.pointer_mut(pointer).unwrap() = value;
        folder.write("in/a.gltf", document.to_string());
        let message = folder.fail("check in/a.gltf");
        assert!(message.contains("a.gltf") && message.contains(cause), "{cause}: {message}");
    }
}

#[test]
fn damage_gives_an_error_or_a_model_and_never_a_panic() {
    let (mut document, bytes) = document();
    document["buffers"][0].as_object_mut().unwrap().remove("uri");
    let header = ::gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    let glb = ::gltf::binary::Glb { header, json: document.to_string().into_bytes().into(), bin: Some(bytes.into()) };
    survives_damage("a.glb", &glb.to_vec().unwrap());
}
