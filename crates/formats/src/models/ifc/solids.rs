//! What the shape of a window, a door or a wall tells.

use nalgebra::Matrix3;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;
use scene::{Point, Vector};

use super::bodies::{Part, Triangle};
use crate::models::planar::{Figure, Plane, area_vector};

/// A figure's area over its perimeter is half the width of a frame, and a quarter of that of a square pane.
const LEAST_PANE_M: f64 = 0.06;

/// The plane in the middle of something flat.
pub fn plane_of(triangles: &[Triangle]) -> Option<Plane> {
    let areas = triangles.iter().map(|own| area_vector(own)).filter(|area| area.norm() > 1e-12);
    let spread =
        areas.map(|area| area * area.transpose() / area.norm()).reduce(|a: Matrix3<f64>, b| a + b)?.symmetric_eigen();
    let normal: Vector = spread.eigenvectors.column(spread.eigenvalues.imax()).into();
    let first = triangles[0][0];
    let heights = || triangles.as_flattened().iter().map(|corner| (corner - first).dot(&normal));
    Some(Plane::new(first + normal * heights().fold(0.0, f64::min).midpoint(heights().fold(0.0, f64::max)), &normal))
}

/// What some triangles cover of a plane.
pub fn shadow(plane: &Plane, triangles: &[Triangle]) -> Vec<Figure> {
    plane.difference(triangles, &[])
}

fn width_m(figure: &Figure) -> f64 {
    let perimeter =
        |ring: &Vec<Point>| (0..ring.len()).map(|k| (ring[k] - ring[(k + 1) % ring.len()]).norm()).sum::<f64>();
    figure.area() / figure.0.iter().map(perimeter).sum::<f64>()
}

pub fn is_pane(figure: &Figure) -> bool {
    width_m(figure) > LEAST_PANE_M
}

/// Whether a piece is a pane in its own plane, where a deep mullion too is wide.
pub fn is_sheet(triangles: &[Triangle]) -> bool {
    plane_of(triangles)
        .is_some_and(|plane| shadow(&plane, triangles).iter().any(|own| width_m(own) > 2.0 * LEAST_PANE_M))
}

/// The pieces of a part that do not touch at a corner.
pub fn pieces(part: &Part) -> Vec<Part> {
    let mut sets = UnionFind::new(part.triangles.len());
    let mut firsts = FxHashMap::default();
    for (number, triangle) in part.triangles.iter().enumerate() {
        for corner in triangle {
            sets.union(number, *firsts.entry(corner.map(|own| (own * 1e5).round() as i64)).or_insert(number));
        }
    }
    let mut pieces = indexmap::IndexMap::<usize, Vec<Triangle>>::new();
    sets.into_labeling()
        .into_iter()
        .zip(&part.triangles)
        .for_each(|(label, own)| pieces.entry(label).or_default().push(*own));
    pieces
        .into_values()
        .map(|triangles| Part { triangles, style: part.style.clone(), layer: part.layer.clone(), ..*part })
        .collect()
}

/// Whether a convex opening has some of its host across it.
pub fn is_uncut(host: &[Triangle], opening: &[Triangle]) -> bool {
    let corners = opening.as_flattened();
    let middle = Point::from(corners.iter().map(|corner| corner.coords).sum::<Vector>() / corners.len() as f64);
    let is_bound = |face: &Triangle| {
        let Some(normal) = area_vector(face).try_normalize(1e-9) else { return true };
        let side = normal.dot(&(middle - face[0])).signum();
        corners.iter().all(|corner| side * normal.dot(&(corner - face[0])) > -1e-3)
    };
    let crosses = |end: Point, [a, b, c]: &Triangle| {
        let normal = area_vector(&[*a, *b, *c]);
        let share = normal.dot(&(a - middle)) / normal.dot(&(end - middle));
        let at = middle.lerp(&end, share);
        (0.0..=1.0).contains(&share)
            && [(a, b), (b, c), (c, a)].iter().all(|(from, to)| (*to - *from).cross(&(at - *from)).dot(&normal) >= 0.0)
    };
    // An uncut wall may lie flush with the opening's ends, so the lines go a little past them.
    let axis = plane_of(host).map(|plane| plane.normal()).unwrap_or_default();
    let reach = corners.iter().map(|corner| (corner - middle).dot(&axis).abs()).fold(0.0, f64::max) + 1e-3;
    (1..=100).contains(&opening.len())
        && [reach, -reach].iter().all(|&m| host.iter().any(|own| crosses(middle + axis * m, own)))
        && opening.iter().all(is_bound)
}
