//! Models that come from memory.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use scene::{Point, Polygons, Scene, Surface};

use crate::import::{Import, MOST_COORDINATE, MOST_TRIANGLES};
use crate::models::obj::give_materials;

/// A model from vertices, and faces of vertex numbers from 0. `names` is empty or has each face's material.
pub fn from_arrays(
    vertices: &[[f64; 3]],
    faces: impl ExactSizeIterator<Item = Vec<i64>>,
    names: &[String],
) -> Result<Import, String> {
    if faces.len() > MOST_TRIANGLES || (!names.is_empty() && names.len() != faces.len()) {
        return Err(format!(
            "there are {} faces and {} names; give a name for each face or none, and at most {MOST_TRIANGLES}",
            faces.len(),
            names.len()
        ));
    } else if let Some(vertex) =
        vertices.iter().position(|vertex| !vertex.iter().all(|coordinate| coordinate.abs() <= MOST_COORDINATE))
    {
        return Err(format!("vertex {vertex} is not finite"));
    }
    let mut polygons =
        Polygons { vertices: vertices.iter().copied().map(Point::from).collect(), ..Polygons::default() };
    let mut surfaces = Vec::new();
    let mut numbers = FxHashMap::default();
    for (number, face) in faces.enumerate() {
        if let Some(index) = face.iter().find(|index| !(0..vertices.len() as i64).contains(index)) {
            return Err(format!(
                "face {number} uses vertex {index}, but there are {} vertices, numbered from 0",
                vertices.len()
            ));
        }
        let name = names.get(number).map_or("", String::as_str);
        polygons.corners.extend(face.iter().map(|&index| index as u32));
        polygons.ends.push(polygons.corners.len() as u32);
        polygons.surfaces.push(*numbers.entry(name).or_insert_with(|| {
            surfaces.push(Surface { material_name: name.to_owned(), ..Surface::default() });
            surfaces.len() as u32 - 1
        }));
    }
    let materials = give_materials(&polygons, &mut surfaces, "", &FxHashMap::default());
    let scene = Scene { polygons: Arc::new(polygons), surfaces, materials, ..Scene::default() };
    Ok(Import { scene, ..Import::default() })
}
