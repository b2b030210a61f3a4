//! Finds the planar faces and the connected components among a draft's triangles.

use nalgebra::Vector3;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use scene::Vector;
use smallvec::SmallVec;
use visibility::Bounds;

use super::draft::Draft;
use crate::convex::{COINCIDENT_M, Plane};
use crate::groups::{Groups, compact};
use crate::model::{Component, Face, Facet};

/// The sine of half a degree: flatter than any curve is drawn, and above what rounding does to a flat face.
const FLAT_SINE: f32 = 0.0087;
/// A triangle this narrow has no reliable normal.
const SLIVER_M: f32 = 0.003;
/// Planes at one vertex that its triangles are compared with. A cone's tip has many more, and no flat face.
const PLANES_PER_VERTEX: usize = 12;

#[derive(Clone, Copy)]
struct Shape {
    normal: Vector3<f32>,
    height_m: f32,
}

pub fn find(draft: &mut Draft) {
    let ((components, component_of_vertex), (labels, by_face)) =
        rayon::join(|| components(draft), || face_labels(draft));
    draft.faces = (0..by_face.count())
        .into_par_iter()
        .map(|face| {
            let members = by_face.of(face);
            let area = summed_area(draft, members);
            let bounds = members.iter().map(|&facet| draft.bounds(facet as usize)).fold(Bounds::EMPTY, Bounds::union);
            let component = component_of_vertex[draft.facets[members[0] as usize].corners[0] as usize];
            Face {
                normal: area.normalize().cast(),
                area_m2: area.norm() as f32,
                extent_m: bounds.size().norm(),
                component,
            }
        })
        .collect();
    draft.components = components;
    draft.facets.par_iter_mut().zip(labels).for_each(|(facet, face)| facet.face = face);
}

/// The sum of the area vectors, each turned the way of the first.
fn summed_area(draft: &Draft, facets: &[u32]) -> Vector {
    let areas = facets.iter().map(|&facet| draft.facets[facet as usize].area_vector(&draft.vertices));
    areas.fold(Vector::zeros(), |sum, area| if sum.dot(&area) < 0.0 { sum - area } else { sum + area })
}

fn face_labels(draft: &Draft) -> (Vec<u32>, Groups) {
    let shape = |facet: &Facet| {
        let [a, b, c, _] = facet.points(&draft.vertices);
        let area = facet.area_vector(&draft.vertices);
        let longest = (b - a).norm_squared().max((c - b).norm_squared()).max((a - c).norm_squared()).sqrt();
        Shape { normal: area.normalize().cast(), height_m: (2.0 * area.norm() / longest) as f32 }
    };
    let shapes: Vec<Shape> = draft.facets.par_iter().map(shape).collect();
    let corners =
        draft.facets.iter().zip(0..).flat_map(|(facet, number)| [0, 1, 2].map(|k| (facet.corners[k], number)));
    let at_vertex = Groups::new(draft.vertices.len(), corners);

    let coplanar = |a: usize, b: usize| {
        let (wide, narrow) = if shapes[a].height_m > shapes[b].height_m { (a, b) } else { (b, a) };
        let sine = if shapes[narrow].height_m < SLIVER_M { 10.0 * FLAT_SINE } else { FLAT_SINE };
        shapes[a].normal.cross(&shapes[b].normal).norm_squared() < sine * sine
            && draft.facets[a].materials == draft.facets[b].materials
            && {
                let on_wide = &draft.vertices[draft.facets[wide].corners[0] as usize];
                lies_in(draft, narrow, &Plane::through(on_wide, shapes[wide].normal.cast()), COINCIDENT_M)
            }
    };
    let joins = (0..at_vertex.count()).into_par_iter().fold(Vec::new, |mut joins, vertex| {
        let mut planes: SmallVec<[u32; PLANES_PER_VERTEX]> = SmallVec::new();
        for &facet in at_vertex.of(vertex) {
            match planes.iter().find(|&&other| coplanar(facet as usize, other as usize)) {
                Some(&other) => joins.push((facet, other)),
                None if planes.len() < PLANES_PER_VERTEX => planes.push(facet),
                None => {}
            }
        }
        joins
    });
    let mut sets = UnionFind::<u32>::new(draft.facets.len());
    for (a, b) in joins.collect::<Vec<_>>().into_iter().flatten() {
        sets.union(a, b);
    }
    let mut labels = sets.into_labeling();
    let mut count = compact(&mut labels);
    let by_face = Groups::by_label(count, labels.iter().copied());

    // Steps too small to notice can add up to a curve, whose triangles then stay apart.
    let is_curved = |&face: &usize| {
        let members = by_face.of(face);
        members.len() > 2 && {
            let first = &draft.vertices[draft.facets[members[0] as usize].corners[0] as usize];
            let plane = Plane::through(first, summed_area(draft, members).normalize());
            !members.iter().all(|&facet| lies_in(draft, facet as usize, &plane, 4.0 * COINCIDENT_M))
        }
    };
    let curved: Vec<usize> = (0..count).into_par_iter().filter(is_curved).collect();
    if curved.is_empty() {
        return (labels, by_face);
    }
    for &facet in curved.iter().flat_map(|&face| &by_face.of(face)[1..]) {
        labels[facet as usize] = count as u32;
        count += 1;
    }
    let by_face = Groups::by_label(count, labels.iter().copied());
    (labels, by_face)
}

fn lies_in(draft: &Draft, facet: usize, plane: &Plane, tolerance_m: f64) -> bool {
    draft.facets[facet].points(&draft.vertices)[..3].iter().all(|corner| plane.height(corner).abs() < tolerance_m)
}

/// The components, and the one that each vertex belongs to.
fn components(draft: &Draft) -> (Vec<Component>, Vec<u32>) {
    let mut sets = UnionFind::<u32>::new(draft.vertices.len());
    for facet in &draft.facets {
        sets.union(facet.corners[0], facet.corners[1]);
        sets.union(facet.corners[0], facet.corners[2]);
    }
    let labels = sets.into_labeling();

    struct Tally {
        bounds: Bounds,
        /// A hash of each edge, added one way and subtracted the other: zero when every edge is paired.
        open_edges: u64,
        volume_m3: f64,
        is_plain: bool,
    }
    let mut numbers = vec![u32::MAX; labels.len()];
    let mut tallies = Vec::new();
    let hash = |from: u32, to: u32| {
        (u64::from(from) << 32 | u64::from(to)).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29).wrapping_pow(3)
    };
    for facet in &draft.facets {
        let number = &mut numbers[labels[facet.corners[0] as usize] as usize];
        if *number == u32::MAX {
            *number = tallies.len() as u32;
            tallies.push(Tally { bounds: Bounds::EMPTY, open_edges: 0, volume_m3: 0.0, is_plain: true });
        }
        let tally = &mut tallies[*number as usize];
        let [a, b, c, _] = facet.corners;
        for (from, to) in [(a, b), (b, c), (c, a)] {
            tally.open_edges = tally.open_edges.wrapping_add(hash(from, to)).wrapping_sub(hash(to, from));
        }
        let [a, b, c, _] = facet.points(&draft.vertices);
        let material = &draft.materials[facet.materials[0] as usize];
        tally.bounds = tally.bounds.union(facet.bounds(&draft.vertices));
        tally.volume_m3 += a.coords.dot(&b.coords.cross(&c.coords)) / 6.0;
        tally.is_plain &= !material.transmits() && !material.emits();
    }
    let component = |tally: Tally| {
        let is_closed = tally.open_edges == 0 && tally.volume_m3 > 1e-9;
        Component { size_m: tally.bounds.size(), is_closed, is_solid: is_closed && tally.is_plain }
    };
    (tallies.into_iter().map(component).collect(), labels.iter().map(|&label| numbers[label as usize]).collect())
}
