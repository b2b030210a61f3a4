//! Honeybee's faces and meshes as figures.

use scene::Point;

use super::schema::{Geometry, Triple};
use crate::import::MOST_COORDINATE;
use crate::models::planar::{Figure, Plane};

pub fn points(ring: &[Triple]) -> Result<Vec<Point>, String> {
    let is_sound = ring.as_flattened().iter().all(|part| part.abs() <= MOST_COORDINATE);
    if is_sound {
        Ok(ring.iter().copied().map(Point::from).collect())
    } else {
        Err("a corner is too far away".to_owned())
    }
}

impl Geometry {
    /// A face without its holes and without some others, or the faces of a mesh.
    pub fn figures(&self, cut: &[&Self]) -> Result<Vec<Figure>, String> {
        if !self.faces.is_empty() {
            let vertices = points(&self.vertices)?;
            let face = |own: &Vec<usize>| {
                own.iter()
                    .map(|&corner| vertices.get(corner).copied())
                    .collect::<Option<_>>()
                    .map(|ring| Figure(vec![ring]))
            };
            return self
                .faces
                .iter()
                .map(face)
                .collect::<Option<_>>()
                .ok_or("a face names a vertex that is not there".to_owned());
        } else if self.boundary.len() < 3 {
            return Err("the boundary has fewer than three corners".to_owned());
        }
        let boundary = points(&self.boundary)?;
        let mut gaps = self.holes.iter().map(|hole| points(hole)).collect::<Result<Vec<_>, _>>()?;
        for other in cut {
            gaps.extend(other.figures(&[])?.iter().flat_map(Figure::polygons));
        }
        Ok(match Plane::of(&boundary).filter(|_| !gaps.is_empty()) {
            Some(plane) => plane.difference(&[boundary], &gaps),
            None => vec![Figure(vec![boundary])],
        })
    }
}
