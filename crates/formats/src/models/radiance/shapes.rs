//! Surfaces, and the polygons that stand for the curved ones.

use std::f64::consts::{PI, TAU};

use scene::{Point, Vector, tangents};

/// Around cones and rings, which may be a room's walls, and around spheres, which are many and small. Both divide by 4,
/// so that shapes on one axis meet corner to corner whichever way they point.
const SEGMENTS: usize = 48;
const SPHERE_SEGMENTS: usize = 24;

pub enum Shape {
    Polygon(Vec<Point>),
    /// A line turned about an axis. Each end is a height and a radius, and the front is on the line's right.
    Band {
        origin: Point,
        axis: Vector,
        ends: [[f64; 2]; 2],
    },
    /// It faces inward if its radius is negative.
    Sphere {
        centre: Point,
        radius: f64,
    },
}

impl Shape {
    /// A cone that faces outward. `None` if it has no length.
    pub fn cone([from, to]: [Point; 2], radii: [f64; 2]) -> Option<Self> {
        let axis = (to - from).try_normalize(0.0)?;
        Some(Self::Band { origin: from, axis, ends: [[0.0, radii[0]], [(to - from).norm(), radii[1]]] })
    }

    pub fn inverted(mut self) -> Self {
        match &mut self {
            Self::Polygon(corners) => corners.reverse(),
            Self::Band { ends, .. } => ends.reverse(),
            Self::Sphere { radius, .. } => *radius = -*radius,
        }
        self
    }

    /// Of a primitive's type and its reals. `None` if it is no surface, and `Ok(None)` if it has no size.
    pub fn of(kind: &str, reals: &[f64]) -> Option<Result<Option<Self>, String>> {
        let (fits, wanted) = match kind {
            "polygon" => (reals.len() >= 9 && reals.len().is_multiple_of(3), "three for each of three or more corners"),
            "sphere" | "bubble" => (reals.len() == 4, "4"),
            "cylinder" | "tube" => (reals.len() == 7, "7"),
            "cone" | "cup" | "ring" => (reals.len() == 8, "8"),
            _ => return None,
        };
        if !fits {
            return Some(Err(format!("a {kind} has {} reals, and needs {wanted}", reals.len())));
        }
        let point = |number: usize| Point::from_slice(&reals[3 * number..][..3]);
        let radii = || [reals[6], reals[reals.len() - 1]];
        let shape = match kind {
            "polygon" => Some(Self::Polygon((0..reals.len() / 3).map(point).collect())),
            "sphere" | "bubble" => Some(Self::Sphere { centre: point(0), radius: reals[3] }),
            "ring" => point(1).coords.try_normalize(0.0).map(|axis| {
                let [a, b] = radii().map(f64::abs);
                Self::Band { origin: point(0), axis, ends: [[0.0, a.max(b)], [0.0, a.min(b)]] }
            }),
            _ => Self::cone([point(0), point(1)], radii().map(f64::abs))
                .map(|cone| if radii().iter().sum::<f64>() < 0.0 { cone.inverted() } else { cone }),
        };
        Some(Ok(if matches!(kind, "bubble" | "tube" | "cup") { shape.map(Self::inverted) } else { shape }))
    }

    pub fn triangles(&self) -> usize {
        match self {
            Self::Polygon(corners) => corners.len().max(3) - 2,
            Self::Band { .. } => 2 * SEGMENTS,
            Self::Sphere { .. } => SPHERE_SEGMENTS * SPHERE_SEGMENTS,
        }
    }

    /// Curved shapes are drawn a little larger, so that they keep their areas and lamps their flux.
    pub fn polygons(&self, mut add: impl FnMut(&[Point])) {
        match *self {
            Self::Polygon(ref corners) => add(corners),
            Self::Band { origin, axis, ends } => {
                let step = TAU / SEGMENTS as f64;
                band(origin, axis, ends.map(|[z, r]| [z, r * (step / step.sin()).sqrt()]), SEGMENTS, &mut add);
            }
            Self::Sphere { centre, radius } => {
                // Chords lose 5/24 of the step's square of the area.
                let size = radius.abs() * (1.0 + 5.0 / 48.0 * (TAU / SPHERE_SEGMENTS as f64).powi(2));
                let rows = SPHERE_SEGMENTS / 2;
                let end = |row: usize| {
                    let (sine, cosine) = (PI * row as f64 / rows as f64).sin_cos();
                    [-size * cosine, if row == rows { 0.0 } else { size * sine }]
                };
                for row in 0..rows {
                    let ends = if radius < 0.0 { [row + 1, row] } else { [row, row + 1] };
                    band(centre, Vector::z(), ends.map(end), SPHERE_SEGMENTS, &mut add);
                }
            }
        }
    }
}

fn band(origin: Point, axis: Vector, ends: [[f64; 2]; 2], segments: usize, add: &mut impl FnMut(&[Point])) {
    let [u, v] = tangents(&axis);
    let at = |[z, r]: [f64; 2], step: usize| {
        let (sine, cosine) = (TAU * (step % segments) as f64 / segments as f64).sin_cos();
        origin + axis * z + (u * cosine + v * sine) * r
    };
    for step in 0..segments {
        let corners = [at(ends[0], step), at(ends[0], step + 1), at(ends[1], step + 1), at(ends[1], step)];
        add(&corners[usize::from(ends[0][1] == 0.0)..4 - usize::from(ends[1][1] == 0.0)]);
    }
}
