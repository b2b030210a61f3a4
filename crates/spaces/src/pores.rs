//! The places where light can cross a room's envelope: pieces of glass, and gaps. Windows are made of them.

use mesh::{Convex, Model, Plane};
use nalgebra::Vector2;
use rayon::prelude::*;
use scene::{Point, Vector, tangents};
use visibility::{Bounds, Ray};

use crate::heights::HEAD_M;
use crate::locator::Locator;
use crate::room::Room;
use crate::sight::{PAST_PANE_M, distance_m, reach_m, transmits};

/// No wall is thicker.
pub(crate) const DEEPEST_REVEAL_M: f64 = 0.8;
/// Glass is judged in pieces of at most the first size, and of the second where rooms change.
const PIECE_M: [f64; 2] = [0.6, 0.08];
/// Smaller faces are of tumblers and lamps.
const LEAST_PANE_M2: f32 = 0.004;
/// Walls are searched for gaps at heights this far apart.
const GAP_STEP_M: f64 = 0.125;
/// How far a look from a pane goes: past a light shelf, or from the eaves to where one can stand.
const LOOK_M: [f64; 6] = [0.1, 0.25, 0.5, 0.8, 1.2, 1.6];

#[derive(Clone, Debug)]
pub(crate) struct Pore {
    pub outline: Convex,
    /// From the first of its rooms to the second.
    pub normal: Vector,
    /// A gap has none.
    pub facet: Option<u32>,
    /// If it has only one, that is the first.
    pub rooms: [Option<usize>; 2],
    /// Another pane lies between it and its room.
    pub is_outer_layer: bool,
}

/// The room that one side of a pane gives on to, and whether through another pane.
fn room_beside(model: &Model, locator: &Locator, point: Point, normal: Vector) -> Option<(usize, bool)> {
    let [u, v] = tangents(&normal);
    let is_upright = normal.z.abs() < 0.5;
    let start = point + normal * PAST_PANE_M;
    let is_beside_none = is_upright && LOOK_M[..4].iter().all(|&m| locator.below(&(start + normal * m)).is_none());
    if is_beside_none || (normal.z > 0.5 && distance_m(model, start, Vector::z(), f64::MAX).is_none()) {
        return None;
    }
    let is_layer = |facet: usize| model.face_of(facet).normal.cast().dot(&normal).abs() > 0.9;
    // Straight on, and then between slats and around what stands in the way.
    [Vector::zeros(), -v, v, u, -u, -v * 3.0, v * 3.0].into_iter().find_map(|aside| {
        let way = (normal + aside).normalize();
        let (free_m, pane_m) = reach_m(model, start, way, LOOK_M[5] + 0.02, is_layer);
        let mut steps = LOOK_M.into_iter().take_while(|&m| m < free_m - 0.01);
        steps.find_map(|m| Some((locator.holding(model, &(start + way * m))?, pane_m.is_some_and(|pane_m| pane_m < m))))
    })
}

/// All glass, in pieces that each have the same rooms throughout.
pub(crate) fn of_glass(model: &Model, locator: &Locator) -> Vec<Pore> {
    let is_pane = |&facet: &usize| transmits(model, facet) && model.face_of(facet).area_m2 >= LEAST_PANE_M2;
    let panes: Vec<usize> = (0..model.facets.len()).into_par_iter().filter(is_pane).collect();
    panes.into_par_iter().flat_map_iter(|facet| of_piece(model, locator, facet, model.outline(facet))).collect()
}

fn of_piece(model: &Model, locator: &Locator, facet: usize, outline: Convex) -> Vec<Pore> {
    let normal = model.face_of(facet).normal.cast();
    let sides = |point: Point| [-normal, normal].map(|way| room_beside(model, locator, point, way));
    let middle = outline.middle();
    let spans = tangents(&normal).map(|axis| (axis, outline.heights(&Plane { normal: axis, offset: 0.0 })));
    let (axis, [low, high]) = spans[usize::from(spans[1].1[1] - spans[1].1[0] > spans[0].1[1] - spans[0].1[0])];
    let is_near = locator.has_any_near(&Bounds::around(outline.0.iter().copied()).padded(LOOK_M[5] as f32));
    let found = if !is_near { Some([None; 2]) } else { (high - low <= PIECE_M[0]).then(|| sides(middle)) };
    let is_even = |found: &[Option<(usize, bool)>; 2]| {
        !is_near
            || high - low <= PIECE_M[1]
            || outline.0.iter().all(|corner| sides(middle.lerp(corner, 0.85)) == *found)
    };
    let Some(mut found) = found.filter(is_even) else {
        let [first, second] = outline.split(&Plane { normal: axis, offset: low.midpoint(high) });
        let halves = rayon::join(|| of_piece(model, locator, facet, second), || of_piece(model, locator, facet, first));
        return [halves.0, halves.1].concat();
    };
    let is_turned = found[0].is_none();
    found.rotate_left(is_turned.into());
    vec![Pore {
        outline,
        normal: if is_turned { -normal } else { normal },
        facet: Some(facet as u32),
        rooms: found.map(|side| side.map(|side| side.0)),
        is_outer_layer: found[0].is_some_and(|side| side.1),
    }]
}

/// The gaps in a room's walls and roof.
pub(crate) fn of_gaps(model: &Model, locator: &Locator, number: usize) -> Vec<Pore> {
    let room = &locator.rooms[number];
    let cell_m = room.raster.cell_m;
    let gap = |middle: Point, normal: Vector, [u, v]: [Vector; 2], beyond: Option<usize>| Pore {
        outline: Convex([-u - v, u - v, u + v, v - u].map(|corner| middle + corner / 2.0).into_iter().collect()),
        normal,
        facet: None,
        rooms: [Some(number), beyond],
        is_outer_layer: false,
    };
    let upward = |foot: &Point| Ray::new(foot + Vector::z() * HEAD_M, Vector::z(), f64::MAX);
    let reach = DEEPEST_REVEAL_M + 0.2;

    let back_m = if room.is_stated { 0.5 } else { 0.0 };
    let edges: Vec<(Point, Vector)> = room.edges().map(|(cell, way)| (room.floor_point(cell), room.way(way))).collect();
    let ceilings =
        model.tracer.cast(&edges.iter().map(|(foot, outward)| upward(&(foot - outward * back_m))).collect::<Vec<_>>());
    let of_edge = |(&(foot, outward), ceiling): (&(Point, Vector), &Option<visibility::Hit>)| {
        let top_m =
            ceiling.map_or(HEAD_M, |hit| HEAD_M + f64::from(hit.distance)).min(room.height_m.unwrap_or(0.0) + 3.0);
        let starts = (0..(top_m / GAP_STEP_M) as u32).map(|k| foot + Vector::z() * (f64::from(k) + 0.5) * GAP_STEP_M);
        let hits = model.tracer.cast(
            &starts
                .clone()
                .map(|start| Ray::new(start - outward * back_m, outward, reach + back_m))
                .collect::<Vec<_>>(),
        );
        let sides = [Vector::z().cross(&outward) * cell_m, Vector::z() * GAP_STEP_M];
        let beyond = |start: Point| {
            [0.3, 0.6, 1.0].iter().find_map(|&share| locator.holding(model, &(start + outward * share * reach)))
        };
        let open = starts.zip(hits).filter(|(_, hit)| hit.is_none());
        open.map(|(start, _)| gap(start + outward * cell_m / 2.0, outward, sides, beyond(start))).collect::<Vec<_>>()
    };
    let mut gaps: Vec<Pore> = edges.par_iter().zip(&ceilings).with_min_len(64).flat_map_iter(of_edge).collect();

    if room.roofless_share > 0.0 && room.has_ceiling() {
        let feet: Vec<Point> = room.cells().map(|cell| room.floor_point(cell)).collect();
        let hits = model.tracer.cast_many(&feet.iter().map(upward).collect::<Vec<_>>());
        let sides = [0, 1].map(|axis| room.way(Vector2::ith(axis, 1)) * cell_m);
        let roof = Vector::z() * roof_height_m(model, room, &feet, &hits);
        let open = feet.iter().zip(&hits).filter(|(_, hit)| hit.is_none());
        gaps.extend(open.map(|(foot, _)| gap(foot + roof, Vector::z(), sides, None)));
    }
    gaps
}

/// That of the roof beside the holes in it.
fn roof_height_m(model: &Model, room: &Room, feet: &[Point], hits: &[Option<visibility::Hit>]) -> f64 {
    let is_rim = |k: &usize| {
        (feet[k + 1] - feet[*k]).norm() < 1.5 * room.raster.cell_m && hits[*k].is_some() != hits[k + 1].is_some()
    };
    let rims = (0..feet.len().saturating_sub(1)).filter(is_rim).filter_map(|k| hits[k].or(hits[k + 1]));
    let lowest = rims.filter(|hit| model.is_structure(hit.facet)).map(|hit| f64::from(hit.distance)).reduce(f64::min);
    HEAD_M + lowest.unwrap_or(0.5)
}
