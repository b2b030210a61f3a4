//! Joins loose triangles at their corners, and splits those that have another's corner on an edge.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scene::Point;
use visibility::{Bounds, Bvh};

use super::triangles::{HIDDEN, Tessellation, Triangle, edge};
use crate::convex::nearest_on_segment;

/// Corners this near each other, or an edge, are on it.
const SAME_PLACE_M: f64 = 1.5e-4;

pub fn join(loose: &[([Point; 3], u32)]) -> Tessellation {
    let mut numbers = FxHashMap::default();
    let mut points = Vec::new();
    let mut number_of = |point: &Point| {
        *numbers.entry(<[f64; 3]>::from(*point).map(|c| (c / SAME_PLACE_M + 0.437).floor() as i64)).or_insert_with(
            || {
                points.push(*point);
                points.len() as u32 - 1
            },
        )
    };
    let welded = loose.iter().map(|(corners, facet)| Triangle {
        corners: corners.each_ref().map(&mut number_of),
        sides: [HIDDEN; 2],
        facet: *facet,
    });
    let mut waiting: Vec<Triangle> =
        welded.filter(|Triangle { corners: [a, b, c], .. }| a != b && b != c && c != a).collect();

    let junctions = junctions(&waiting, &points);
    let mut triangles = Vec::with_capacity(waiting.len());
    waiting.reverse();
    let mut halves: FxHashMap<[u32; 2], Vec<u32>> = junctions.into_iter().collect();
    while let Some(triangle) = waiting.pop() {
        let turned = |k: usize| [0, 1, 2].map(|step| triangle.corners[(k + step) % 3]);
        let on_edge = |[a, b, c]: [u32; 3]| {
            Some(([a, b, c], halves.get(&edge(a, b)).filter(|between| !between.contains(&c))?.clone()))
        };
        let Some(([a, b, c], mut between)) = (0..3).map(turned).find_map(on_edge) else {
            triangles.push(triangle);
            continue;
        };
        if a > b {
            between.reverse();
        }
        let chain = [&[a], &between[..], &[b]].concat();
        // An edge made here is whole, even where a sliver gives it the ends of one that is not.
        for (pair, inner) in chain.windows(2).zip(between.iter().map(Some).chain([None])) {
            halves.remove(&edge(pair[0], pair[1]));
            inner.map(|&inner| halves.remove(&edge(inner, c)));
            waiting.push(Triangle { corners: [pair[0], pair[1], c], ..triangle });
        }
    }
    Tessellation { positions: points.iter().map(|point| point.cast()).collect(), triangles, ..Tessellation::default() }
}

/// The corners that lie within each edge, in order from its lower-numbered end.
fn junctions(triangles: &[Triangle], points: &[Point]) -> Vec<([u32; 2], Vec<u32>)> {
    let mut edges: Vec<[u32; 2]> = triangles
        .par_iter()
        .flat_map_iter(|Triangle { corners: [a, b, c], .. }| [edge(*a, *b), edge(*b, *c), edge(*c, *a)])
        .collect();
    edges.par_sort_unstable();
    let open: Vec<[u32; 2]> =
        edges.chunk_by(|a, b| a == b).filter(|uses| uses.len() % 2 == 1).map(|uses| uses[0]).collect();
    let mut ends: Vec<u32> = open.as_flattened().to_vec();
    ends.sort_unstable();
    ends.dedup();
    let point = |number: u32| points[number as usize];
    let bvh =
        Bvh::new(&ends.iter().map(|&end| Bounds::around([point(end)]).padded(SAME_PLACE_M as f32)).collect::<Vec<_>>());
    let within = |&[a, b]: &[u32; 2]| {
        let mut between = Vec::new();
        let distance = |end: &u32, from: u32| (point(*end) - point(from)).norm();
        bvh.near(&Bounds::around([point(a), point(b)]), |place| {
            let end = ends[place];
            let nearest = nearest_on_segment(&point(a), &point(b), &point(ends[place]));
            let is_inner = distance(&end, a).min(distance(&end, b)) > 2.0 * SAME_PLACE_M;
            between.extend((is_inner && (nearest - point(end)).norm() < SAME_PLACE_M).then_some(end));
        });
        between.sort_by(|x, y| distance(x, a).total_cmp(&distance(y, a)));
        (!between.is_empty()).then_some(([a, b], between))
    };
    open.par_iter().filter_map(within).collect()
}
