//! An emitting facet, or a part of one.

use mesh::Convex;
use scene::{Point, Rgb, Vector};

use crate::light_bounds::{LightBounds, reach};

#[derive(Clone, Copy)]
pub(crate) struct Panel {
    pub corners: [Point; 4],
    /// The luminous exitance.
    pub exitance: Rgb,
}

/// Lambert's contour integral, for a polygon wholly above the receiver's horizon.
pub(crate) fn polygon_form_factor(polygon: &Convex, point: &Point, normal: &Vector) -> f64 {
    let edge_term = |(from, to): (Point, Point)| {
        let across = (from - point).cross(&(to - point));
        let length = across.norm();
        if length > 0.0 { length.atan2((from - point).dot(&(to - point))) * normal.dot(&across) / length } else { 0.0 }
    };
    polygon.edges().map(edge_term).sum::<f64>().abs() / std::f64::consts::TAU
}

impl Panel {
    pub fn bounds(&self) -> LightBounds {
        let [a, b, c, d] = self.corners;
        let area = (c - a).cross(&(d - b)) / 2.0;
        let centre = nalgebra::center(&a.lerp(&b, 0.5), &c.lerp(&d, 0.5));
        let radius_m = self.corners.iter().map(|corner| (corner - centre).norm_squared()).fold(0.0, f64::max).sqrt();
        let axis = area.try_normalize(0.0).unwrap_or_default();
        LightBounds {
            centre,
            radius_m,
            reach_m: reach(self.corners.map(|corner| corner - centre)),
            lumens: area.norm() * f64::from(self.exitance.luminance()),
            axis,
            spread: 0.0,
            depth_m: 0.0,
            has_lamp: false,
        }
    }

    pub fn halves(&self) -> [Self; 2] {
        let mut corners = self.corners;
        let length = |k: usize| {
            (corners[k + 1] - corners[k]).norm_squared().max((corners[(k + 3) % 4] - corners[k + 2]).norm_squared())
        };
        if length(1) > length(0) {
            corners.rotate_left(1);
        }
        let [a, b, c, d] = corners;
        let e = a.lerp(&b, 0.5);
        let f = d.lerp(&c, 0.5);
        [[a, e, f, d], [e, b, c, f]].map(|corners| Self { corners, ..*self })
    }
}
