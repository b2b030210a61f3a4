//! Planes and the clipping of convex polygons.

use scene::{Point, Vector};
use smallvec::SmallVec;

/// Faces closer than this are one face: above CAD export rounding, below the thinnest pane.
pub const COINCIDENT_M: f64 = 0.0005;
/// A sensor measures from this far ahead, clear of any face that it lies on.
pub const SENSOR_LIFT_M: f64 = 1.2 * COINCIDENT_M;

/// A corner this near a plane lies in it. Far above `f64` rounding, and below the growth that seals facets.
const ON_PLANE_M: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    pub normal: Vector,
    pub offset: f64,
}

impl Plane {
    pub fn through(point: &Point, normal: Vector) -> Self {
        Self { normal, offset: normal.dot(&point.coords) }
    }

    #[inline]
    pub fn height(&self, point: &Point) -> f64 {
        self.normal.dot(&point.coords) - self.offset
    }

    pub fn project(&self, point: &Point) -> Point {
        point - self.normal * self.height(point)
    }

    /// The mirror image of a direction.
    pub fn reflect(&self, direction: &Vector) -> Vector {
        direction - self.normal * (2.0 * self.normal.dot(direction))
    }

    /// The mirror image of a point.
    pub fn image_of(&self, point: &Point) -> Point {
        point - self.normal * (2.0 * self.height(point))
    }

    /// The coefficients of [`height`](Self::height).
    pub fn packed(&self) -> [f32; 4] {
        [self.normal.x, self.normal.y, self.normal.z, -self.offset].map(|c| c as f32)
    }
}

/// A convex polygon in space. It may be empty.
#[derive(Clone, Debug, Default)]
pub struct Convex(pub SmallVec<[Point; 6]>);

impl Convex {
    pub fn is_empty(&self) -> bool {
        self.0.len() < 3
    }

    pub fn edges(&self) -> impl Iterator<Item = (Point, Point)> + '_ {
        (0..self.0.len()).map(|k| (self.0[k], self.0[(k + 1) % self.0.len()]))
    }

    /// The normal times the area.
    pub fn area_vector(&self) -> Vector {
        self.edges().map(|(from, to)| (from - self.0[0]).cross(&(to - self.0[0]))).sum::<Vector>() / 2.0
    }

    pub fn area_m2(&self) -> f64 {
        self.area_vector().norm()
    }

    /// The mean of the corners.
    pub fn middle(&self) -> Point {
        (self.0.iter().map(|corner| corner.coords).sum::<Vector>() / self.0.len() as f64).into()
    }

    pub fn plane(&self) -> Plane {
        Plane::through(&self.0[0], self.area_vector().normalize())
    }

    /// The lowest and highest corner's height above a plane.
    pub fn heights(&self, plane: &Plane) -> [f64; 2] {
        let heights = self.0.iter().map(|corner| plane.height(corner));
        heights.fold([f64::MAX, f64::MIN], |[low, high], height| [low.min(height), high.max(height)])
    }

    /// The parts below and above a plane.
    pub fn split(&self, plane: &Plane) -> [Self; 2] {
        let [low, high] = self.heights(plane);
        if high <= ON_PLANE_M {
            return [self.clone(), Self::default()];
        } else if low >= -ON_PLANE_M {
            return [Self::default(), self.clone()];
        }
        let mut below = Self::default();
        let mut above = Self::default();
        for (from, to) in self.edges() {
            let start = plane.height(&from);
            let end = plane.height(&to);
            if start <= ON_PLANE_M {
                below.0.push(from);
            }
            if start >= -ON_PLANE_M {
                above.0.push(from);
            }
            if start.min(end) < -ON_PLANE_M && start.max(end) > ON_PLANE_M {
                let crossing = from.lerp(&to, start / (start - end));
                below.0.push(crossing);
                above.0.push(crossing);
            }
        }
        [below, above]
    }

    /// The segment in which a plane cuts it.
    pub fn crossing(&self, plane: &Plane) -> Option<[Point; 2]> {
        let heights = self.edges().map(|(from, to)| (from, to, plane.height(&from), plane.height(&to)));
        let mut points = heights
            .filter(|(.., start, end)| (*start > 0.0) != (*end > 0.0))
            .map(|(from, to, start, end)| from.lerp(&to, start / (start - end)));
        Some([points.next()?, points.next()?])
    }

    /// The part that lies below every plane.
    pub fn below(&self, planes: impl IntoIterator<Item = Plane>) -> Self {
        planes.into_iter().fold(self.clone(), |rest, plane| {
            let [below, _] = rest.split(&plane);
            below
        })
    }

    /// The planes that stand on the edges, facing outward.
    pub fn fences(&self) -> impl Iterator<Item = Plane> + '_ {
        let normal = self.area_vector();
        self.edges()
            .filter_map(move |(from, to)| Some(Plane::through(&from, (to - from).cross(&normal).try_normalize(1e-18)?)))
    }

    /// The part that `other` covers, seen along its normal.
    pub fn covered_by(&self, other: &Self) -> Self {
        self.below(other.fences())
    }

    /// The parts that `other` leaves uncovered, seen along its normal.
    pub fn uncovered_by(&self, other: &Self) -> Vec<Self> {
        let mut rest = self.clone();
        let outside = other.fences().map(|fence| {
            let [inside, outside] = rest.split(&fence);
            rest = inside;
            outside
        });
        outside.filter(|part| !part.is_empty()).collect()
    }

    pub fn nearest_to(&self, point: &Point) -> Point {
        if self.fences().all(|fence| fence.height(point) <= 0.0) {
            return self.plane().project(point);
        }
        let on_edges = self.edges().map(|(from, to)| nearest_on_segment(&from, &to, point));
        on_edges.min_by(|a, b| (a - point).norm_squared().total_cmp(&(b - point).norm_squared())).unwrap_or(*point)
    }
}

pub fn nearest_on_segment(from: &Point, to: &Point, point: &Point) -> Point {
    let along = to - from;
    from + along * (along.dot(&(point - from)) / along.norm_squared().max(1e-30)).clamp(0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn triangle() -> impl Strategy<Value = Convex> {
        let corners = prop::array::uniform3((-3.0..3.0, -3.0..3.0));
        corners.prop_map(|corners| Convex(corners.into_iter().map(|(x, y)| Point::new(x, y, 1.0)).collect()))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn covered_and_uncovered_parts_make_the_whole(a in triangle(), b in triangle()) {
            let covered = a.covered_by(&b).area_m2();
            let uncovered = a.uncovered_by(&b);
            prop_assert!((covered + uncovered.iter().map(Convex::area_m2).sum::<f64>() - a.area_m2()).abs() < 1e-5);
            prop_assert!((covered - b.covered_by(&a).area_m2()).abs() < 1e-5);
        }
    }
}
