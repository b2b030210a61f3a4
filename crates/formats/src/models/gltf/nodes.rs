//! Where a glTF's nodes put its meshes.

use draco_gltf::{ComponentType, Import};
use nalgebra::{Matrix4, Quaternion, UnitQuaternion};
use scene::Vector;

use super::meshes::numbers;
use super::schema::{Node, Root};

/// A node that has a mesh.
pub struct Placed<'a> {
    pub node: &'a Node,
    pub mesh: usize,
    pub matrix: Matrix4<f64>,
    /// The names of the nearest nodes above it.
    pub parents: Vec<&'a str>,
}

/// Patterns reach a mesh through this many groups.
const MOST_PARENTS: usize = 8;

fn matrix_of(translation: Option<[f64; 3]>, rotation: Option<[f64; 4]>, scale: Option<[f64; 3]>) -> Matrix4<f64> {
    let turn = rotation.and_then(|own| UnitQuaternion::try_new(Quaternion::from(own), 1e-9)).unwrap_or_default();
    let scale = Matrix4::new_nonuniform_scaling(&Vector::from(scale.unwrap_or([1.0; 3])));
    (turn.to_homogeneous() * scale).append_translation(&Vector::from(translation.unwrap_or_default()))
}

/// Those of the scene that the file would show.
pub fn placed(root: &Root) -> Result<Vec<Placed<'_>>, String> {
    let mut is_met = vec![false; root.nodes.len()];
    let roots = match root.scenes.get(root.scene) {
        Some(scene) => scene.nodes.clone(),
        None if root.scenes.is_empty() => {
            let children: rustc_hash::FxHashSet<&usize> = root.nodes.iter().flat_map(|node| &node.children).collect();
            (0..root.nodes.len()).filter(|node| !children.contains(node)).collect()
        }
        None => return Err(format!("scene {} is not there", root.scene)),
    };
    let mut waiting: Vec<_> = roots.into_iter().rev().map(|node| (node, Matrix4::identity(), Vec::new())).collect();
    let mut all = Vec::new();
    while let Some((number, above, mut parents)) = waiting.pop() {
        let node = root.nodes.get(number).ok_or_else(|| format!("node {number} is not there"))?;
        if std::mem::replace(&mut is_met[number], true) {
            return Err(format!("node {number} has two parents, or is its own"));
        } else if node.extensions["KHR_node_visibility"]["visible"] == false {
            continue;
        }
        let own = node.matrix.map(|own| Matrix4::from_column_slice(&own));
        let matrix = above * own.unwrap_or_else(|| matrix_of(node.translation, node.rotation, node.scale));
        all.extend(node.mesh.map(|mesh| Placed { node, mesh, matrix, parents: parents.clone() }));
        parents.splice(..0, Some(node.name.as_str()).filter(|name| !name.is_empty()));
        parents.truncate(MOST_PARENTS);
        waiting.extend(node.children.iter().rev().map(|&child| (child, matrix, parents.clone())));
    }
    Ok(all)
}

impl Placed<'_> {
    /// Of its instances' translations, rotations and scales.
    fn accessors(&self) -> [Option<usize>; 3] {
        let attributes = &self.node.extensions["EXT_mesh_gpu_instancing"]["attributes"];
        ["TRANSLATION", "ROTATION", "SCALE"].map(|key| attributes[key].as_u64().map(|number| number as usize))
    }

    pub fn copies(&self, root: &Root) -> usize {
        self.accessors()
            .iter()
            .flatten()
            .filter_map(|&own| root.accessors.get(own))
            .map(|own| own.count)
            .max()
            .unwrap_or(1)
    }

    pub fn matrices(&self, root: &Root, file: &Import) -> Result<Vec<Matrix4<f64>>, String> {
        let read = |accessor: usize| {
            let own = file.accessor_source().read_accessor(accessor).map_err(|error| error.to_string())?;
            numbers(&own.bytes, ComponentType::from_gltf(own.component_type.into()), own.normalized)
        };
        let [translations, rotations, scales] = self.accessors().map(|own| own.map_or(Ok(Vec::new()), read));
        let (translations, rotations, scales) = (translations?, rotations?, scales?);
        fn nth<const N: usize>(all: &[f64], copy: usize) -> Option<[f64; N]> {
            all.as_chunks().0.get(copy).copied()
        }
        let of_copy =
            |copy| self.matrix * matrix_of(nth(&translations, copy), nth(&rotations, copy), nth(&scales, copy));
        Ok((0..self.copies(root)).map(of_copy).collect())
    }
}
