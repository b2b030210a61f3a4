//! Sorts the sides of facets into roots: one for each side of a large face, and clusters for the small ones.

use nalgebra::{Matrix3, Vector3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scene::{Point, Vector, tangents};
use visibility::Bounds;

use super::tree::NO_PATCH;
use crate::convex::Plane;
use crate::groups::Groups;
use crate::model::Model;

/// Small faces that face the same way within a cube of this size start as one patch.
const CLUSTER_M: f32 = 2.0;

#[derive(Clone, Debug)]
pub struct Root {
    /// The rows are the axes of the root's box. For a large face, the third is the normal of this side.
    pub axes: Matrix3<f64>,
    /// The box's low corner along those axes.
    pub low: Vector,
    pub size: Vector,
    pub material: u32,
    pub is_cluster: bool,
    /// The face of the first member.
    pub face: u32,
    /// The top of its tree.
    pub top: u32,
}

impl Root {
    /// The plane across one axis, at a fraction of the box's size.
    pub fn plane_across(&self, axis: usize, fraction: f64) -> Plane {
        Plane { normal: self.axes.row(axis).transpose(), offset: self.low[axis] + fraction * self.size[axis] }
    }

    pub fn point_at(&self, fractions: Vector) -> Point {
        self.axes.tr_mul(&(self.low + self.size.component_mul(&fractions))).into()
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around((0..8).map(|bits| self.point_at(Vector::from_fn(|axis, _| f64::from(bits >> axis & 1)))))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    /// Glass and mirrors carry no diffuse light.
    Specular,
    Face {
        face: u32,
        flipped: bool,
        material: u32,
    },
    /// Fronts and backs stay apart, because the backs are mostly the insides of things.
    Cluster {
        cell: [i16; 3],
        direction: u8,
        is_back: bool,
        material: u32,
    },
}

/// The roots, and the root of each side.
pub fn find(model: &Model) -> (Vec<Root>, Vec<u32>) {
    let keys: Vec<[Key; 2]> = (0..model.facets.len()).into_par_iter().map(|facet| keys(model, facet)).collect();
    let mut numbers = FxHashMap::default();
    let mut recent = [(Key::Specular, u32::MAX); 2];
    let mut number_of = |(side, key): (usize, &Key)| {
        let recent = &mut recent[side % 2];
        if recent.0 != *key || recent.1 == u32::MAX {
            let next = numbers.len() as u32;
            *recent = (*key, *numbers.entry(*key).or_insert(next));
        }
        recent.1
    };
    let root_of_side: Vec<u32> = keys.as_flattened().iter().enumerate().map(&mut number_of).collect();
    let sides = Groups::by_label(numbers.len(), root_of_side.iter().copied());
    let roots = (0..sides.count()).into_par_iter().map(|root| {
        let members = sides.of(root);
        root_around(model, members, keys.as_flattened()[members[0] as usize])
    });
    (roots.collect(), root_of_side)
}

fn keys(model: &Model, number: usize) -> [Key; 2] {
    let facet = &model.facets[number];
    let face = model.face_of(number);
    let normal: Vector3<f32> = facet.area_vector(&model.vertices).cast();
    let [a, _, c, _] = facet.points(&model.vertices);
    [false, true].map(|is_back| {
        let material = facet.materials[usize::from(is_back)];
        if model.materials[material as usize].bsdf.diffuse.is_none() {
            Key::Specular
        } else if face.is_large() {
            Key::Face { face: facet.face, flipped: (normal.dot(&face.normal) < 0.0) != is_back, material }
        } else {
            let axis = normal.iamax();
            let cell = <[f32; 3]>::from(nalgebra::center(&a, &c).cast()).map(|c| (c / CLUSTER_M).floor() as i16);
            Key::Cluster {
                cell,
                direction: 2 * axis as u8 + u8::from((normal[axis] < 0.0) != is_back),
                is_back,
                material,
            }
        }
    })
}

fn root_around(model: &Model, sides: &[u32], key: Key) -> Root {
    let facets = || sides.iter().map(|&side| side as usize / 2);
    let area = |facet: usize| model.area_m2(facet);
    let largest = facets().take(64).max_by(|&a, &b| area(a).total_cmp(&area(b))).unwrap_or_default();
    let (material, normal) = match key {
        Key::Face { flipped, material, .. } => {
            (material, model.face_of(largest).normal * if flipped { -1.0 } else { 1.0 })
        }
        Key::Cluster { material, .. } => (material, model.face_of(largest).normal),
        Key::Specular => (0, Vector3::z()),
    };
    let normal = normal.cast::<f64>().normalize();
    let extents = |axes: &Matrix3<f64>, facets: &mut dyn Iterator<Item = usize>| {
        let corners =
            facets.flat_map(|facet| model.facets[facet].points(&model.vertices)).map(|corner| axes * corner.coords);
        let (low, high) = corners
            .fold((Vector::repeat(f64::MAX), Vector::repeat(f64::MIN)), |(low, high), c| (low.inf(&c), high.sup(&c)));
        (low, (high - low).sup(&Vector::repeat(1e-4)))
    };
    // The box runs along whichever edge of the largest facet makes it tightest, so that narrow faces lie along it.
    let outline = model.outline(largest);
    let along_edges = outline.edges().filter_map(|(from, to)| (to - from).cross(&normal).try_normalize(1e-12));
    let frames = along_edges.chain([tangents(&normal)[0]]).map(|u| {
        let axes = Matrix3::from_rows(&[u.transpose(), normal.cross(&u).transpose(), normal.transpose()]);
        (extents(&axes, &mut facets().take(64)).1.xy().product(), axes)
    });
    let axes = frames.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(Matrix3::identity(), |tightest| tightest.1);
    let (low, size) = extents(&axes, &mut facets());
    let top = if key == Key::Specular { NO_PATCH } else { 0 };
    Root {
        axes,
        low,
        size,
        material,
        is_cluster: matches!(key, Key::Cluster { .. }),
        face: model.facets[largest].face,
        top,
    }
}
