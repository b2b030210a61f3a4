//! Welds vertices, and cuts polygons into triangles that have an area.

use nalgebra::Vector2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scene::{Point, Role, Scene, Vector, tangents};
use visibility::{Bounds, Bvh};

use super::draft::Draft;
use crate::groups::Groups;
use crate::model::Facet;

/// Vertices that round to the same multiple of this are one. Wider gaps are closed later, by moving them.
const WELD_M: f64 = 5e-5;
/// A triangle lower than this is a line: its neighbours' growth covers it.
const LEAST_HEIGHT_M: f64 = 2e-6;
/// Welding runs in this many independent parts.
const WELD_PARTS: u64 = 16;
/// A fan of this many triangles costs no search much.
const FEW_CORNERS: usize = 32;

pub fn triangles(scene: &Scene) -> Draft {
    let polygons = &scene.polygons;
    let vertices = polygons.vertices.clone();
    let welded = weld(&polygons.vertices);
    let chunk_triangles = |chunk: Vec<usize>| {
        let mut facets = Vec::with_capacity(chunk.len());
        let mut without_area = 0;
        let mut ring = Vec::new();
        let mut cut = Vec::new();
        for polygon in chunk.into_iter().filter(|&polygon| scene.surface_of(polygon as u32).role != Role::Omitted) {
            ring.clear();
            ring.extend(polygons.corners[polygons.span(polygon)].iter().map(|&corner| welded[corner as usize]));
            ring.dedup();
            cut_into_triangles(&vertices, &ring, &mut cut);
            let material = scene.surfaces[polygons.surfaces[polygon] as usize].material;
            let before = facets.len();
            let triangles = cut.chunks_exact(3).map(|at| [at[0], at[1], at[2], at[2]].map(|k| ring[k]));
            let all =
                triangles.map(|corners| Facet { corners, materials: [material; 2], face: 0, polygon: polygon as u32 });
            facets.extend(all.filter(|facet| has_area(facet, &vertices)));
            without_area += usize::from(facets.len() == before);
        }
        (facets, without_area)
    };
    let (facets, without_area): (Vec<_>, Vec<_>) =
        (0..polygons.len()).into_par_iter().chunks(8192).map(chunk_triangles).unzip();
    let mut draft = Draft { vertices, facets: facets.concat(), materials: scene.materials.clone(), ..Draft::default() };
    draft.repairs.faces_without_area = without_area.iter().sum();
    draft
}

pub fn has_area(facet: &Facet, vertices: &[Point]) -> bool {
    let [a, b, c, _] = facet.points(vertices);
    let longest_squared = (b - a).norm_squared().max((c - b).norm_squared()).max((a - c).norm_squared());
    (b - a).cross(&(c - a)).norm_squared() > LEAST_HEIGHT_M * LEAST_HEIGHT_M * longest_squared
}

/// For each vertex, the first one at the same place.
fn weld(vertices: &[Point]) -> Vec<u32> {
    // The odd shift keeps round coordinates, which are the common ones, away from the borders between cells.
    let cell = |vertex: u32| <[f64; 3]>::from(vertices[vertex as usize]).map(|c| (c / WELD_M + 0.437).floor() as i64);
    let part = |vertex: u32| {
        (cell(vertex).iter().fold(0, |sum: u64, &c| sum.wrapping_mul(31).wrapping_add(c as u64)) % 1009) % WELD_PARTS
    };
    let labels: Vec<u32> = (0..vertices.len() as u32).into_par_iter().map(|vertex| part(vertex) as u32).collect();
    let parts = Groups::by_label(WELD_PARTS as usize, labels.iter().copied());
    let repeats = (0..parts.count()).into_par_iter().flat_map_iter(|part| {
        let mut firsts = FxHashMap::with_capacity_and_hasher(parts.of(part).len(), Default::default());
        let pairs = parts.of(part).iter().map(move |&vertex| (vertex, *firsts.entry(cell(vertex)).or_insert(vertex)));
        pairs.filter(|(vertex, first)| vertex != first)
    });
    let mut welded: Vec<u32> = (0..vertices.len() as u32).collect();
    for (vertex, first) in repeats.collect::<Vec<_>>() {
        welded[vertex as usize] = first;
    }
    welded
}

/// Fills `triangles` with places in `ring`, three at a time, wound as the ring is.
fn cut_into_triangles(vertices: &[Point], ring: &[u32], triangles: &mut Vec<usize>) {
    triangles.clear();
    let at = |k: usize| vertices[ring[k] as usize];
    let turn = |a: usize, b: usize, c: usize| (at(b) - at(a)).cross(&(at(c) - at(a)));
    match ring.len() {
        0..=2 => {}
        3 => triangles.extend([0, 1, 2]),
        4 if turn(0, 1, 2).dot(&turn(0, 2, 3)) > 0.0 => triangles.extend([0, 1, 2, 0, 2, 3]),
        count => {
            let Some(normal) = (2..count).map(|k| turn(0, k - 1, k)).sum::<Vector>().try_normalize(1e-18) else {
                return;
            };
            let [u, v] = tangents(&normal);
            let flat: Vec<Vector2<f64>> =
                (0..count).map(|k| at(k) - at(0)).map(|own| Vector2::new(u.dot(&own), v.dot(&own))).collect();
            let (rest, ears) = without_small_ears(&flat, u.cross(&v).dot(&normal));
            earcut::Earcut::new().earcut(rest.iter().map(|&k| flat[k].into()), &[], triangles);
            triangles.iter_mut().for_each(|place| *place = rest[*place]);
            triangles.extend(ears);
            for corners in triangles.chunks_exact_mut(3) {
                if turn(corners[0], corners[1], corners[2]).dot(&normal) < 0.0 {
                    corners.swap(1, 2);
                }
            }
        }
    }
}

/// Cuts off every other corner of a long ring, again and again, and returns the corners that are left and the ears. A fan
/// of long slivers, each in the box of all the others, would make every search by place quadratic.
///
/// `sense` is positive if the ring runs anticlockwise.
fn without_small_ears(flat: &[Vector2<f64>], sense: f64) -> (Vec<usize>, Vec<usize>) {
    let (mut rest, mut ears): (Vec<usize>, Vec<usize>) = ((0..flat.len()).collect(), Vec::new());
    let turn = |a: usize, b: usize, c: usize| sense * (flat[b] - flat[a]).perp(&(flat[c] - flat[a]));
    let bounds = |corners: &[usize]| Bounds::around(corners.iter().map(|&k| Point::from(flat[k].push(0.0))));
    while rest.len() > FEW_CORNERS {
        let bvh = Bvh::new(&rest.iter().map(|&k| bounds(&[k])).collect::<Vec<_>>());
        let mut kept = vec![rest[0]];
        for pair in rest[1..].chunks(2) {
            let (a, b) = (kept[kept.len() - 1], pair[0]);
            let c = *pair.get(1).unwrap_or(&rest[0]);
            let mut is_ear = turn(a, b, c) > 0.0;
            bvh.near(&bounds(&[a, b, c]).padded(WELD_M as f32), |place| {
                let own = rest[place];
                let is_outside = [(a, b), (b, c), (c, a)].iter().any(|&(from, to)| turn(from, to, own) < -1e-12);
                is_ear &= is_outside || [a, b, c].contains(&own);
            });
            ears.extend(is_ear.then_some([a, b, c]).into_iter().flatten());
            kept.extend(&pair[usize::from(is_ear)..]);
        }
        let before = std::mem::replace(&mut rest, kept).len();
        if 8 * rest.len() > 7 * before {
            break;
        }
    }
    (rest, ears)
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn long_rings_are_covered_once_by_triangles_that_are_mostly_short() {
        let mut random = fastrand::Rng::with_seed(1);
        for (count, ragged, has_hole) in [(1000, 0.0, false), (501, 0.5, false), (200, 0.0, true), (77, 0.3, true)] {
            let mut circle = |radius: f64, sense: f64| -> Vec<Point> {
                let angles = (0..count).map(|k| sense * TAU * f64::from(k) / f64::from(count));
                angles
                    .map(|own| Point::new(own.cos(), 0.0, own.sin()) * radius * (1.0 + ragged * random.f64()))
                    .collect()
            };
            let mut vertices = circle(9.0, 1.0);
            if has_hole {
                let hole = circle(3.0, -1.0);
                vertices.extend([&[vertices[0]], &hole[..], &hole[..1]].concat());
            }
            let area = |a: usize, b: usize, c: usize| (vertices[b] - vertices[a]).cross(&(vertices[c] - vertices[a]));
            let whole = (2..vertices.len()).map(|k| area(0, k - 1, k)).sum::<Vector>().norm();
            let mut cut = Vec::new();
            cut_into_triangles(&vertices, &(0..vertices.len() as u32).collect::<Vec<_>>(), &mut cut);
            let parts: f64 = cut.chunks(3).map(|at| area(at[0], at[1], at[2]).norm()).sum();
            assert_relative_eq!(parts, whole, max_relative = 1e-9);
            let is_long = |at: &&[usize]| (0..3).any(|k| (vertices[at[k]] - vertices[at[(k + 1) % 3]]).norm() > 4.0);
            assert!(ragged > 0.0 || has_hole || cut.chunks(3).filter(is_long).count() < 40);
        }
    }
}
