use std::ops::Range;

use crate::vectors::{Point, Vector};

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

    fn append(&mut self, other: &Self, first_corner: usize) {
        if !other.of_corner.is_empty() {
            self.of_corner.resize(first_corner, u32::MAX);
            self.of_corner.extend(other.of_corner.iter().map(|place| place.saturating_add(self.values.len() as u32)));
            self.values.extend(&other.values);
        }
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

    /// How many triangles they make.
    pub fn triangles(&self) -> usize {
        self.corners.len().saturating_sub(2 * self.len())
    }

    /// The places in `corners` of one polygon.
    pub fn span(&self, polygon: usize) -> Range<usize> {
        polygon.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[polygon] as usize
    }

    pub fn points(&self, polygon: usize) -> impl Iterator<Item = Point> + Clone {
        self.corners[self.span(polygon)].iter().map(|&corner| self.vertices[corner as usize])
    }

    /// The normal times the area.
    pub fn area_vector(&self, polygon: usize) -> Vector {
        let points = self.points(polygon);
        let first = points.clone().next().unwrap_or_default();
        points.clone().zip(points.skip(1)).map(|(from, to)| (from - first).cross(&(to - first))).sum::<Vector>() / 2.0
    }

    /// Adds other polygons, whose surfaces are then numbered from `first_surface`.
    pub fn append(&mut self, other: &Self, first_surface: u32) {
        let first_corner = self.corners.len();
        self.normals.append(&other.normals, first_corner);
        self.texture_coordinates.append(&other.texture_coordinates, first_corner);
        self.corners.extend(other.corners.iter().map(|corner| corner + self.vertices.len() as u32));
        self.vertices.extend(&other.vertices);
        self.ends.extend(other.ends.iter().map(|end| end + first_corner as u32));
        self.surfaces.extend(other.surfaces.iter().map(|surface| surface + first_surface));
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
