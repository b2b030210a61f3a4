//! The lit mesh with colours at its vertices, and as PLY and OBJ.

use std::io::Write;

use mesh::Model;
use mesh::tessellation::HIDDEN;
use nalgebra::Point3;
use rayon::prelude::*;
use scene::{Frame, Rgb};
use spaces::Room;

use crate::lit::{Indoors, LitMesh};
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
        let rooms = Indoors::new(rooms);
        let indoors = metered.filter(|&[a, ..]| {
            rooms.is_empty() || rooms.is_faced(&mesh.vertices[a].receiver, &mesh.vertices[a].normal)
        });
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
}
