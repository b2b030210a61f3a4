//! Flat figures in space: their unions and differences, and triangles that fill them.

use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::single::SingleFloatOverlay;
use scene::{Point, Vector, tangents};

/// The normal times the area.
pub fn area_vector(ring: &[Point]) -> Vector {
    (2..ring.len()).map(|k| (ring[k - 1] - ring[0]).cross(&(ring[k] - ring[0]))).sum::<Vector>() / 2.0
}

/// An outline that runs anticlockwise about its plane's normal, and then its holes.
pub struct Figure(pub Vec<Vec<Point>>);

/// A plane that rings are projected on to.
pub struct Plane {
    origin: Point,
    axes: [Vector; 2],
}

impl Plane {
    pub fn new(origin: Point, unit_normal: &Vector) -> Self {
        Self { origin, axes: tangents(unit_normal) }
    }

    /// `None` if the ring has no area.
    pub fn of(ring: &[Point]) -> Option<Self> {
        area_vector(ring).try_normalize(1e-12).map(|normal| Self::new(ring[0], &normal))
    }

    pub fn normal(&self) -> Vector {
        self.axes[0].cross(&self.axes[1])
    }

    fn flat(&self, point: &Point) -> [f64; 2] {
        self.axes.map(|axis| axis.dot(&(point - self.origin)))
    }

    /// What some rings cover, however they are wound, less what some others do.
    pub fn difference<R: AsRef<[Point]>>(&self, covering: &[R], cut: &[R]) -> Vec<Figure> {
        let normal = self.normal();
        let contour = |ring: &R| {
            let mut flat: Vec<[f64; 2]> = ring.as_ref().iter().map(|corner| self.flat(corner)).collect();
            if area_vector(ring.as_ref()).dot(&normal) < 0.0 {
                flat.reverse();
            }
            flat
        };
        let [covering, cut]: [Vec<_>; 2] = [covering, cut].map(|rings| rings.iter().map(contour).collect());
        let raised = |ring: Vec<[f64; 2]>| {
            ring.into_iter().map(|[u, v]| self.origin + self.axes[0] * u + self.axes[1] * v).collect()
        };
        let shapes = covering.overlay(&cut, OverlayRule::Difference, FillRule::NonZero);
        shapes.into_iter().map(|rings| Figure(rings.into_iter().map(raised).collect())).collect()
    }
}

impl Figure {
    pub fn area(&self) -> f64 {
        self.0.iter().map(|ring| area_vector(ring)).sum::<Vector>().norm()
    }

    /// Its outline, or triangles if it has holes.
    pub fn polygons(&self) -> Vec<Vec<Point>> {
        if self.0.len() == 1 { self.0.clone() } else { self.triangles().into_iter().map(Vec::from).collect() }
    }

    /// Wound as its outline is.
    pub fn triangles(&self) -> Vec<[Point; 3]> {
        let Some(plane) = Plane::of(&self.0[0]) else { return Vec::new() };
        let corners = self.0.concat();
        let starts = self.0.iter().scan(0, |end, ring| Some(std::mem::replace(end, *end + ring.len())));
        let mut numbers = Vec::<usize>::new();
        let holes: Vec<usize> = starts.skip(1).collect();
        earcut::Earcut::new().earcut(corners.iter().map(|corner| plane.flat(corner)), &holes, &mut numbers);
        let normal = area_vector(&self.0[0]);
        let triangle = |at: &[usize]| {
            let [a, b, c] = [0, 1, 2].map(|k| corners[at[k]]);
            if area_vector(&[a, b, c]).dot(&normal) < 0.0 { [a, c, b] } else { [a, b, c] }
        };
        numbers.chunks_exact(3).map(triangle).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn a_wall_loses_just_what_its_window_covers(left in -1.0..4.0, width in 0.1..3.0, turn in 0.0..6.0_f64) {
            let at = |x: f64, z: f64| Point::new(500.0 + x * turn.cos(), x * turn.sin(), z);
            let wall = [at(0.0, 0.0), at(4.0, 0.0), at(4.0, 3.0), at(0.0, 3.0)];
            let window = [at(left, 1.0), at(left, 2.0), at(left + width, 2.0), at(left + width, 1.0)];
            let figures = Plane::of(&wall).unwrap().difference(&[wall], &[window]);
            let area: Vector = figures.iter().flat_map(Figure::triangles).map(|own| area_vector(&own)).sum();
            let covered = (f64::min(left + width, 4.0) - f64::max(left, 0.0)).max(0.0);
            prop_assert!((area - area_vector(&wall) * (1.0 - covered / 12.0)).norm() < 1e-6);
        }
    }
}
