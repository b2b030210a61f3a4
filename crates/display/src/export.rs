//! The lit mesh as PLY, OBJ and GLB, with colours at its vertices.

use std::io::Write;

use mesh::Model;
use mesh::rooms::Room;
use mesh::tessellation::HIDDEN;
use nalgebra::Point3;
use rayon::prelude::*;
use scene::{Frame, Rgb, UpAxis};
use serde_json::json;

use crate::LitMesh;
use crate::lit::is_in_room;
use crate::tone::{Exposure, srgb_bytes};

/// The brighter side of a sheet is moved out this far, for viewers that draw the backs of triangles too.
const SHEET_M: f32 = 0.002;

/// Triangles wound anticlockwise as seen from their lit side.
pub struct ColouredMesh {
    /// In the scene's frame.
    pub positions: Vec<Point3<f32>>,
    /// Tone-mapped, in linear colour from 0 to 1.
    pub colours: Vec<Rgb>,
    pub lux: Vec<f32>,
    pub triangles: Vec<[u32; 3]>,
}

impl ColouredMesh {
    /// Exposed for the rooms, if there are any.
    pub fn new(lit: &LitMesh, model: &Model, rooms: &[Room]) -> Self {
        let mesh = &lit.mesh;
        let scattered = lit.scattered(model);
        let lux: Vec<f32> = (0..mesh.vertices.len()).map(|vertex| lit.lux(vertex).luminance()).collect();
        // How much brighter each island is than what is behind it.
        let mut excess = vec![0.0; mesh.island_count];
        for [front, back] in mesh
            .triangles
            .iter()
            .filter(|triangle| !triangle.sides.contains(&HIDDEN))
            .map(|triangle| triangle.sides.map(|side| side[0] as usize))
        {
            let step = if lux[front] >= lux[back] { 1.0 } else { -1.0 };
            excess[mesh.vertices[front].island as usize] += step;
            excess[mesh.vertices[back].island as usize] -= step;
        }
        let position = |vertex: &mesh::tessellation::Vertex| {
            mesh.positions[vertex.position as usize]
                + vertex.normal * if excess[vertex.island as usize] > 0.0 { SHEET_M } else { 0.0 }
        };
        let positions: Vec<Point3<f32>> = mesh.vertices.iter().map(position).collect();
        let triangles: Vec<[u32; 3]> = mesh.faces().collect();

        let metered =
            triangles.iter().step_by(triangles.len() / 20_000 + 1).map(|corners| corners.map(|vertex| vertex as usize));
        let indoors = metered.filter(|&[a, ..]| rooms.is_empty() || is_in_room(rooms, &mesh.vertices[a]));
        let exposure = Exposure::of(indoors.map(|[a, b, c]| {
            (scattered[a].luminance(), (positions[b] - positions[a]).cross(&(positions[c] - positions[a])).norm())
        }));
        let colour = |(vertex, scattered): (&mesh::tessellation::Vertex, Rgb)| {
            exposure.apply(scattered + model.materials[vertex.material as usize].emission)
        };
        Self { colours: mesh.vertices.iter().zip(scattered).map(colour).collect(), positions, lux, triangles }
    }

    /// Binary PLY in the model's own coordinates, with sRGB colours and a `lux` property.
    pub fn ply(&self, frame: &Frame) -> Vec<u8> {
        // Single precision is what most readers expect, but it cannot hold survey coordinates.
        let is_far = frame.origin.coords.amax() * frame.metres_per_unit > 1000.0;
        let real = if is_far { "double" } else { "float" };
        let vertices = self.positions.len();
        let faces = self.triangles.len();
        let mut bytes = format!(
            "ply\nformat binary_little_endian 1.0\ncomment Hemilux\nelement vertex {vertices}\nproperty {real} x\nproperty {real} y\nproperty {real} z\n\
             property uchar red\nproperty uchar green\nproperty uchar blue\nproperty float lux\n\
             element face {faces}\nproperty list uchar int vertex_indices\nend_header\n"
        )
        .into_bytes();
        for ((position, &colour), lux) in self.positions.iter().zip(&self.colours).zip(&self.lux) {
            for &coordinate in frame.to_model(position.cast()).iter() {
                if is_far {
                    bytes.extend(coordinate.to_le_bytes())
                } else {
                    bytes.extend((coordinate as f32).to_le_bytes())
                }
            }
            bytes.extend(srgb_bytes(colour));
            bytes.extend(lux.to_le_bytes());
        }
        for triangle in &self.triangles {
            bytes.push(3);
            bytes.extend(triangle.map(u32::to_le_bytes).as_flattened());
        }
        bytes
    }

    /// OBJ in the model's own coordinates, with sRGB colours after each vertex.
    pub fn obj(&self, frame: &Frame) -> Vec<u8> {
        let decimals = (5.0 + frame.metres_per_unit.log10()).ceil().max(0.0) as usize;
        let vertex = |mut text: Vec<u8>, (position, colour): (&Point3<f32>, &Rgb)| {
            let at = frame.to_model(position.cast());
            let [r, g, b] = colour.to_srgb();
            writeln!(text, "v {:.decimals$} {:.decimals$} {:.decimals$} {r:.3} {g:.3} {b:.3}", at.x, at.y, at.z).ok();
            text
        };
        let face = |mut text: Vec<u8>, [a, b, c]: &[u32; 3]| {
            writeln!(text, "f {} {} {}", a + 1, b + 1, c + 1).ok();
            text
        };
        let vertices = self.positions.par_iter().zip(&self.colours).fold(Vec::new, vertex);
        let parts: Vec<Vec<u8>> = rayon::iter::once(b"# Hemilux\n".to_vec())
            .chain(vertices)
            .chain(self.triangles.par_iter().fold(Vec::new, face))
            .collect();
        parts.concat()
    }

    /// Binary glTF in metres with +Y up, unlit, with linear colours and a `_LUX` attribute.
    pub fn glb(&self, frame: &Frame) -> Vec<u8> {
        const FLOAT: u32 = 5126;
        let gltf = Frame { up: UpAxis::Y, metres_per_unit: 1.0, origin: Point3::origin() };
        let positions: Vec<Point3<f32>> =
            self.positions.iter().map(|position| gltf.to_model(position.cast()).cast()).collect();
        let bounds = positions.iter().fold(visibility::Bounds::EMPTY, |bounds, &position| bounds.with(position));
        let translation =
            gltf.direction_to_model(frame.direction_to_scene(frame.origin.coords) * frame.metres_per_unit);
        let floats = |values: &mut dyn Iterator<Item = f32>| values.flat_map(f32::to_le_bytes).collect::<Vec<u8>>();
        let buffers = [
            floats(&mut positions.iter().flat_map(|position| <[f32; 3]>::from(*position))),
            floats(&mut self.colours.iter().flat_map(|colour| colour.0)),
            floats(&mut self.lux.iter().copied()),
            self.triangles.as_flattened().iter().flat_map(|index| index.to_le_bytes()).collect(),
        ];
        let mut length = 0;
        let view = |(number, buffer): (usize, &Vec<u8>)| {
            length += buffer.len();
            json!({ "buffer": 0, "byteOffset": length - buffer.len(), "byteLength": buffer.len(), "target": if number == 3 { 34963 } else { 34962 } })
        };
        let views: Vec<_> = buffers.iter().enumerate().map(view).collect();
        let count = positions.len();
        let document = json!({
            "asset": { "version": "2.0", "generator": "Hemilux" },
            "extensionsUsed": ["KHR_materials_unlit"],
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0, "translation": translation.as_slice() }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "COLOR_0": 1, "_LUX": 2 }, "indices": 3, "material": 0 }] }],
            "materials": [{ "pbrMetallicRoughness": { "metallicFactor": 0 }, "extensions": { "KHR_materials_unlit": {} } }],
            "accessors": [
                { "bufferView": 0, "componentType": FLOAT, "count": count, "type": "VEC3", "min": bounds.low.coords.as_slice(), "max": bounds.high.coords.as_slice() },
                { "bufferView": 1, "componentType": FLOAT, "count": count, "type": "VEC3" },
                { "bufferView": 2, "componentType": FLOAT, "count": count, "type": "SCALAR" },
                { "bufferView": 3, "componentType": 5125, "count": 3 * self.triangles.len(), "type": "SCALAR" },
            ],
            "bufferViews": views,
            "buffers": [{ "byteLength": length }],
        });
        let mut text = document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let [a, b, c, d] = &buffers;
        [
            b"glTF",
            &word(2)[..],
            &word(28 + text.len() + length),
            &word(text.len()),
            b"JSON",
            &text,
            &word(length),
            b"BIN\0",
            a,
            b,
            c,
            d,
        ]
        .concat()
    }
}
