//! Horizontal sections.

use mesh::{Model, Plane};
use scene::{Point, Vector};
use visibility::{Hit, Ray};

use crate::heights::OVERHEAD_M;

/// Where a horizontal plane cuts a facet.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub ends: [Point; 2],
    pub facet: usize,
}

impl Segment {
    /// Whether it ends below the lowest ceiling that a partition reaches, with the same roofed air on both sides.
    pub(crate) fn is_screen(&self, model: &Model, floor_z: f64) -> bool {
        const OVER_M: f64 = 2.26;
        /// Thicker things are cupboards, which take area.
        const BESIDE_M: f64 = 0.2;
        let middle = self.ends[0].lerp(&self.ends[1], 0.5);
        let normal = model.face_of(self.facet).normal;
        let corners = model.facets[self.facet].points(&model.vertices);
        if normal.z.abs() > 0.1 || corners.iter().any(|corner| corner.z > floor_z + OVER_M) {
            return false;
        }
        let rise = Vector::z() * (floor_z + OVER_M - middle.z);
        let [a, b] = [BESIDE_M, -BESIDE_M].map(|m| middle + normal.cast() * m);
        let up = |from: Point| Ray::new(from, Vector::z(), 20.0);
        let hits = model.tracer.cast(&[Ray::between(a + rise, b + rise), up(a), up(b)]);
        let is_ceiling = |hit: &Option<Hit>| hit.is_some_and(|hit| f64::from(hit.distance) > rise.z + 0.1);
        hits[0].is_none() && hits[1..].iter().all(is_ceiling)
    }

    /// Whether it is a low beam, an eave or the edge of a balcony: no wall, as nothing under it leads to the floor.
    pub(crate) fn hangs_over(&self, model: &Model, floor_z: f64) -> bool {
        /// Glass lies this far from the face of the wall under it.
        const REACH_M: f64 = 0.35;
        let corners = model.facets[self.facet].points(&model.vertices);
        let foot = corners.into_iter().fold(self.ends[0], |foot, corner| if corner.z < foot.z { corner } else { foot });
        let normal = model.face_of(self.facet).normal.xy().cast::<f64>().push(0.0);
        let Some(across) = normal.try_normalize(1e-6).filter(|_| foot.z > floor_z + OVERHEAD_M) else { return false };
        let run_m = across.dot(&(foot - self.ends[0]));
        let rays = [0.05, 0.5, 0.95].map(|share| {
            [floor_z + 0.2, floor_z + 1.0, foot.z - 0.1].map(|z| {
                let below = Point::from(self.ends[0].lerp(&self.ends[1], share).coords.xy().push(z));
                Ray::between(below + across * (run_m.min(0.0) - REACH_M), below + across * (run_m.max(0.0) + REACH_M))
            })
        });
        model.tracer.cast(rays.as_flattened()).iter().all(Option::is_none)
    }
}

/// The horizontal section through some facets.
pub fn section(model: &Model, facets: impl Iterator<Item = usize>, z: f64) -> Vec<Segment> {
    let plane = Plane { normal: Vector::z(), offset: z };
    let spans = |&facet: &usize| {
        let heights = model.facets[facet].points(&model.vertices).map(|corner| corner.z);
        heights.iter().any(|&height| height > z) && heights.iter().any(|&height| height <= z)
    };
    facets
        .filter(spans)
        .filter_map(|facet| Some(Segment { ends: model.outline(facet).crossing(&plane)?, facet }))
        .collect()
}
