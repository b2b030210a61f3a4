//! The numbers in a glTF's buffers.

use draco_gltf::{ComponentType, Import, MeshIndex, PrimitiveIndex, PrimitiveMode};
use scene::Point;

pub struct Triangles {
    pub vertices: Vec<Point>,
    pub corners: Vec<[u32; 3]>,
}

pub fn numbers(bytes: &[u8], kind: Option<ComponentType>, is_normalised: bool) -> Result<Vec<f64>, String> {
    fn each<const N: usize>(bytes: &[u8], parse: impl Fn([u8; N]) -> f64) -> Vec<f64> {
        bytes.as_chunks().0.iter().copied().map(parse).collect()
    }
    let scaled = |value: f64, most: f64| if is_normalised { (value / most).max(-1.0) } else { value };
    Ok(match kind {
        Some(ComponentType::I8) => each(bytes, |own| scaled(i8::from_le_bytes(own).into(), 127.0)),
        Some(ComponentType::U8) => each(bytes, |own| scaled(u8::from_le_bytes(own).into(), 255.0)),
        Some(ComponentType::I16) => each(bytes, |own| scaled(i16::from_le_bytes(own).into(), 32767.0)),
        Some(ComponentType::U16) => each(bytes, |own| scaled(u16::from_le_bytes(own).into(), 65535.0)),
        Some(ComponentType::U32) => each(bytes, |own| u32::from_le_bytes(own).into()),
        Some(ComponentType::F32) => each(bytes, |own| f32::from_le_bytes(own).into()),
        _ => return Err("an accessor has a type of number that glTF 2.0 does not".to_owned()),
    })
}

/// `None` for points and lines.
pub fn triangles(file: &Import, mesh: usize, primitive: usize) -> Result<Option<Triangles>, String> {
    let own =
        file.read_primitive(PrimitiveIndex::new(MeshIndex(mesh), primitive)).map_err(|error| error.to_string())?;
    let positions = own.attributes().iter().find(|own| own.semantic() == "POSITION" && own.components() == 3);
    let positions = positions.ok_or("a primitive has no positions")?;
    let flat = numbers(positions.bytes(), Some(positions.component_type()), positions.normalized())?;
    let vertices: Vec<Point> = flat.as_chunks::<3>().0.iter().copied().map(Point::from).collect();
    let order: Vec<u32> = match own.indices() {
        Some(own) => {
            numbers(own.bytes(), Some(own.component_type()), false)?.into_iter().map(|index| index as u32).collect()
        }
        None => (0..vertices.len() as u32).collect(),
    };
    if order.iter().any(|&index| index as usize >= vertices.len()) {
        return Err("a triangle names a vertex that is not there".to_owned());
    }
    let corners = match own.mode() {
        PrimitiveMode::Triangles => order.as_chunks().0.to_vec(),
        PrimitiveMode::TriangleStrip => {
            (2..order.len()).map(|k| [order[k - 2 + k % 2], order[k - 1 - k % 2], order[k]]).collect()
        }
        PrimitiveMode::TriangleFan => (2..order.len()).map(|k| [order[0], order[k - 1], order[k]]).collect(),
        _ => return Ok(None),
    };
    Ok(Some(Triangles { vertices, corners }))
}
