use std::ops::Range;

use crate::{Light, Material, Point};

/// Values that a file gives the corners of its polygons.
#[derive(Clone, Debug, Default)]
pub struct Attribute {
    pub values: Vec<[f32; 3]>,
    /// For each corner, its place in `values`. Corners without a value are past the end of either.
    pub of_corner: Vec<u32>,
}

impl Attribute {
    pub fn at(&self, corner: usize) -> Option<[f32; 3]> {
        self.values.get(*self.of_corner.get(corner)? as usize).copied()
    }
}

/// Polygons of any number of corners, which may be concave or warped.
#[derive(Clone, Debug, Default)]
pub struct Polygons {
    pub vertices: Vec<Point>,
    /// Indices into `vertices`, polygon after polygon.
    pub corners: Vec<u32>,
    /// Where each polygon's corners end.
    pub ends: Vec<u32>,
    /// The surface that each polygon belongs to.
    pub surfaces: Vec<u32>,
    pub normals: Attribute,
    pub texture_coordinates: Attribute,
}

impl Polygons {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The places in `corners` of one polygon.
    pub fn span(&self, polygon: usize) -> Range<usize> {
        polygon.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[polygon] as usize
    }

    pub fn push(&mut self, surface: u32, corners: impl IntoIterator<Item = Point>) {
        for corner in corners {
            self.corners.push(self.vertices.len() as u32);
            self.vertices.push(corner);
        }
        self.ends.push(self.corners.len() as u32);
        self.surfaces.push(surface);
    }
}

/// Polygons that share a material and the names their file gave them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Surface {
    pub material: u32,
    pub group: String,
    pub object: String,
    /// Its smoothing group, if its file has them. Group 0 is flat.
    pub smoothing: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub polygons: Polygons,
    pub surfaces: Vec<Surface>,
    pub materials: Vec<Material>,
    pub lights: Vec<Light>,
}

impl Scene {
    /// Adds a surface with a material of its own, and returns its number.
    pub fn add_surface(&mut self, material: Material) -> u32 {
        self.surfaces.push(Surface { material: self.materials.len() as u32, ..Surface::default() });
        self.materials.push(material);
        self.surfaces.len() as u32 - 1
    }

    /// Adds a polygon to a surface.
    pub fn add_polygon(&mut self, surface: u32, corners: &[[f64; 3]]) {
        self.polygons.push(surface, corners.iter().copied().map(Point::from));
    }

    /// The six faces of a box, wound to face outward: bottom, top, south, north, west and east.
    pub fn box_faces(low: [f64; 3], high: [f64; 3]) -> [[[f64; 3]; 4]; 6] {
        let corner =
            |bits: usize| std::array::from_fn(|axis| if bits >> axis & 1 == 0 { low[axis] } else { high[axis] });
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]]
            .map(|face| face.map(corner))
    }

    /// Adds a closed box to a surface.
    pub fn add_box(&mut self, surface: u32, low: [f64; 3], high: [f64; 3]) {
        Self::box_faces(low, high).iter().for_each(|face| self.add_polygon(surface, face));
    }
}
