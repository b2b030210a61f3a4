//! Goes through trees in order, and makes the scene.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use nalgebra::Matrix4;
use rustc_hash::FxHashMap;
use scene::{Polygons, Scene, Surface, Vector};

use super::materials::{Modifier, Modifiers};
use super::primitives::{Node, Primitive, Tree};
use super::shapes::Shape;
use crate::error::Error;
use crate::import::{Import, MOST_TRIANGLES, Provenance, too_many_triangles};
use crate::models::planar::area_vector;
use crate::text::file_name;

/// Radiance's skies have +Z up, so only a very clear shape says otherwise.
const EVIDENCE_FOR_Z: f64 = 6.0;

/// What the `xform`s around a primitive do to it.
#[derive(Clone)]
struct Placing<'a> {
    matrix: Matrix4<f64>,
    modifier: Option<&'a str>,
    prefix: String,
    inverts: bool,
}

type MaterialKey = ((Rc<str>, [Option<*const Primitive>; 2]), bool);

#[derive(Default)]
struct Expansion {
    scene: Scene,
    polygons: Polygons,
    provenance: Provenance,
    modifiers: Modifiers,
    materials: FxHashMap<MaterialKey, Option<u32>>,
    surfaces: FxHashMap<(u32, String), u32>,
}

pub fn expand(paths: &[&Path], trees: &[Rc<Tree>], provenance: Provenance) -> Result<Import, Error> {
    if trees.iter().map(|tree| tree.size).sum::<usize>() > MOST_TRIANGLES {
        return Err(too_many_triangles(paths[0]));
    }
    let mut own =
        Expansion { provenance: Provenance { evidence_for_z: EVIDENCE_FOR_Z, ..provenance }, ..Expansion::default() };
    let placing = Placing { matrix: Matrix4::identity(), modifier: None, prefix: String::new(), inverts: false };
    for (path, tree) in paths.iter().zip(trees) {
        own.surfaces.clear();
        own.walk(path, tree, &placing)?;
    }
    Ok(Import {
        scene: Scene { polygons: Arc::new(own.polygons), ..own.scene },
        frame: None,
        provenance: own.provenance,
    })
}

/// Whether a measured window is turned about its normal, as ours cannot be.
fn is_turned(modifier: &Modifier, shapes: &[Shape], matrix: &Matrix4<f64>) -> bool {
    let (Some(up), Some(Shape::Polygon(corners))) = (modifier.up, shapes.first()) else { return false };
    let normal = matrix.transform_vector(&area_vector(corners)).normalize();
    normal.z.abs() < 0.99 && normal.cross(&up).angle(&normal.cross(&Vector::z())) > 10_f64.to_radians()
}

impl Expansion {
    fn walk<'a>(&mut self, root: &Path, tree: &'a Tree, placing: &Placing<'a>) -> Result<(), Error> {
        for node in &tree.nodes {
            match node {
                Node::Modifier(primitive) => self.modifiers.define(primitive, &placing.matrix)?,
                Node::Surface(primitive, shapes) => self.add(root, primitive, shapes, placing)?,
                Node::Placed(xform, trees) => {
                    let mut inner = Placing {
                        modifier: placing.modifier.or(xform.modifier.as_deref()),
                        prefix: xform.prefix.iter().fold(placing.prefix.clone(), |all, own| all + own + "."),
                        inverts: placing.inverts != xform.inverts,
                        ..*placing
                    };
                    for copy in 0..xform.copies() {
                        inner.matrix = placing.matrix * xform.matrix(copy);
                        trees.iter().try_for_each(|tree| self.walk(root, tree, &inner))?;
                    }
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, root: &Path, primitive: &Primitive, shapes: &[Shape], placing: &Placing) -> Result<(), Error> {
        let modifier = self.modifiers.named(placing.modifier.unwrap_or(&primitive.modifier), &primitive.place)?;
        let key = (modifier.key(), is_turned(&modifier, shapes, &placing.matrix));
        if !self.materials.contains_key(&key) {
            let material = match key.1 {
                true => Some(modifier.unread("the up of its BSDF is not the scene's")),
                false => modifier.material(root, &mut self.provenance)?,
            };
            self.materials.insert(key.clone(), material.is_some().then_some(self.scene.materials.len() as u32));
            self.scene.materials.extend(material);
        }
        let Some(material) = self.materials[&key] else { return Ok(()) };
        // Converters number the faces of an object.
        let whole = primitive.name.rsplit_once('.').filter(|parts| parts.1.parse::<u64>().is_ok());
        let group = placing.prefix.clone() + whole.map_or(&primitive.name, |parts| parts.0);
        let surface = *self.surfaces.entry((material, group)).or_insert_with_key(|(_, group)| {
            let object = primitive.place.file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let (material_name, group) = (key.0.0.to_string(), group.clone());
            self.scene.surfaces.push(Surface {
                material,
                material_name,
                group,
                object,
                file: file_name(root),
                ..Surface::default()
            });
            self.scene.surfaces.len() as u32 - 1
        });
        // A mirror image keeps its front outward.
        let is_reversed = placing.inverts != (placing.matrix.determinant() < 0.0);
        for shape in shapes {
            shape.polygons(|corners| {
                let at = |k: usize| {
                    placing.matrix.transform_point(&corners[if is_reversed { corners.len() - 1 - k } else { k }])
                };
                self.polygons.push(surface, (0..corners.len()).map(at));
            });
        }
        Ok(())
    }
}
