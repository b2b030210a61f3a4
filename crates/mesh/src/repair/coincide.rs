//! Makes coincident faces count once.
//!
//! Of two that overlap, the stronger keeps its geometry: an opaque face that lies in a larger pane, then a pane, then an
//! emitter, then the larger. Each side of it shows the face that fronts that side, else the smaller one.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use visibility::Bounds;

use super::draft::{Draft, Selection};
use crate::convex::{COINCIDENT_M, Convex};
use crate::model::Facet;

/// Overlaps narrower than this are neighbours that share an edge.
const LEAST_OVERLAP_M: f64 = 2e-5;
/// Opaque faces smaller than both of these are only dropped when another repeats them exactly.
const LEAST_EXTENT_M: f32 = 0.3;
const LEAST_AREA_M2: f32 = 0.02;

/// How strongly a facet claims one side of its plane. The greater wins.
type Claim = (Class, bool, Reverse<u32>, Reverse<usize>);

#[derive(Clone)]
struct Piece {
    outline: Convex,
    /// The best claim so far on the front and the back, and its material.
    sides: [(Claim, u32); 2],
}

/// What becomes of a facet that others overlap.
struct Outcome {
    facet: usize,
    pieces: Vec<Piece>,
    repeated_m2: f64,
    opened_m2: f64,
}

pub fn count_once(draft: &mut Draft) {
    drop_repeated_details(draft);
    let candidates = draft.select(|facet| !is_detail(draft, facet));
    let panes = candidates.facets.par_iter().filter(|&&facet| draft.material_of(facet).transmits());
    let bars: FxHashSet<u32> = panes.flat_map_iter(|&pane| bars_in(draft, &candidates, pane)).collect();
    let outcomes: Vec<Outcome> =
        candidates.facets.par_iter().filter_map(|&facet| resolve(draft, &candidates, &bars, facet)).collect();
    for outcome in &outcomes {
        draft.repairs.coincident_m2 += outcome.repeated_m2;
        draft.repairs.opened_m2 += outcome.opened_m2;
        if outcome.opened_m2 > 0.0 {
            let component = draft.face_of(outcome.facet).component;
            draft.components[component as usize].is_solid = false;
        }
        for piece in &outcome.pieces {
            draft.add(
                &piece.outline,
                Facet { materials: piece.sides.map(|side| side.1), ..draft.facets[outcome.facet] },
            );
        }
    }
    draft.remove(outcomes.iter().map(|outcome| outcome.facet));
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Plain,
    Emitter,
    Pane,
    Bar,
}

fn class(draft: &Draft, facet: usize) -> Class {
    match draft.material_of(facet) {
        material if material.transmits() => Class::Pane,
        material if material.emits() => Class::Emitter,
        _ => Class::Plain,
    }
}

/// The other facets that are near it, and parallel.
fn beside(draft: &Draft, candidates: &Selection, facet: usize) -> Vec<usize> {
    let normal = draft.face_of(facet).normal;
    let mut others = candidates.near(draft.bounds(facet), COINCIDENT_M);
    others.retain(|&other| other != facet && draft.face_of(other).normal.dot(&normal).abs() > 0.9995);
    others
}

/// The faces in a pane's plane that are smaller than it, and not clear: mullions, spandrels, the edges of slabs.
fn bars_in(draft: &Draft, candidates: &Selection, pane: usize) -> impl Iterator<Item = u32> {
    // A window that repeats a face of the wall is meant to replace it.
    let is_bar = move |&other: &usize| {
        !draft.material_of(other).is_glass() && draft.face_of(other).area_m2 < 0.99 * draft.face_of(pane).area_m2
    };
    beside(draft, candidates, pane)
        .into_iter()
        .filter(move |other| is_bar(other) && overlap(draft, pane, *other))
        .map(|bar| draft.facets[bar].face)
}

fn is_detail(draft: &Draft, facet: usize) -> bool {
    let face = draft.face_of(facet);
    face.extent_m < LEAST_EXTENT_M && face.area_m2 < LEAST_AREA_M2 && class(draft, facet) == Class::Plain
}

fn has_width(polygon: &Convex) -> bool {
    !polygon.is_empty()
        && 2.0 * polygon.area_m2() > LEAST_OVERLAP_M * polygon.edges().map(|(a, b)| (b - a).norm()).sum::<f64>()
}

fn resolve(draft: &Draft, candidates: &Selection, bars: &FxHashSet<u32>, facet: usize) -> Option<Outcome> {
    let class = |facet: usize| if bars.contains(&draft.facets[facet].face) { Class::Bar } else { class(draft, facet) };
    // The bits of a positive float order as it does.
    let size = |facet: usize| draft.face_of(facet).area_m2.to_bits();
    let strength = |facet: usize| (class(facet), size(facet), Reverse(facet));
    let side = |facet: usize, side: usize| {
        ((class(facet), side == 0, Reverse(size(facet)), Reverse(facet)), draft.facets[facet].materials[side])
    };
    let outline = draft.outline(facet);
    let mut others = beside(draft, candidates, facet);
    let (own_strength, middle) = (strength(facet), draft.bounds(facet).centre());
    // Of those that take its place, the nearest covers most, and leaves the rest little to cut.
    others.sort_by_cached_key(|&other| {
        let theirs = strength(other);
        let apart = if theirs > own_strength { (draft.bounds(other).centre() - middle).norm() } else { f32::MAX };
        (Reverse(theirs.0), apart.to_bits(), Reverse(theirs))
    });

    let mut outcome = Outcome { facet, pieces: Vec::new(), repeated_m2: 0.0, opened_m2: 0.0 };
    outcome.pieces.push(Piece { outline: outline.clone(), sides: [side(facet, 0), side(facet, 1)] });
    let mut changed = false;
    let area = outline.area_vector();
    for other in others {
        let opposed = usize::from(draft.facets[other].area_vector(&draft.vertices).dot(&area) < 0.0);
        let rivals = [side(other, opposed), side(other, 1 - opposed)];
        let yields = strength(other) > own_strength;
        let sides_of = |piece: &Piece| -> [(Claim, u32); 2] { std::array::from_fn(|k| piece.sides[k].max(rivals[k])) };
        let reach = draft.bounds(other).padded(2.0 * COINCIDENT_M as f32);
        let matters = |piece: &Piece| {
            (yields || sides_of(piece).map(|side| side.1) != piece.sides.map(|side| side.1))
                && Bounds::around(piece.outline.0.iter().copied()).overlaps(&reach)
        };
        if !outcome.pieces.iter().any(matters) || !overlap(draft, facet, other) {
            continue;
        }
        let cover = draft.outline(other);
        for piece in std::mem::take(&mut outcome.pieces) {
            let sides = sides_of(&piece);
            let Some(covered) = matters(&piece).then(|| piece.outline.covered_by(&cover)).filter(has_width) else {
                outcome.pieces.push(piece);
                continue;
            };
            changed = true;
            let uncovered = piece.outline.uncovered_by(&cover).into_iter().filter(has_width);
            outcome.pieces.extend(uncovered.map(|outline| Piece { outline, sides: piece.sides }));
            match (yields, class(other) > class(facet)) {
                (false, _) => outcome.pieces.push(Piece { outline: covered, sides }),
                (true, true) if class(other) == Class::Pane => outcome.opened_m2 += covered.area_m2(),
                (true, _) => outcome.repeated_m2 += covered.area_m2(),
            }
        }
    }
    changed.then_some(outcome)
}

/// Whether two facets share some area, in the same plane there.
fn overlap(draft: &Draft, one: usize, other: usize) -> bool {
    // So that both get the same answer.
    let (first, second) = (one.min(other), one.max(other));
    let cover = draft.outline(second);
    let shared = draft.outline(first).covered_by(&cover);
    has_width(&shared) && shared.heights(&cover.plane()).iter().all(|height| height.abs() <= COINCIDENT_M)
}

/// Details with the same corners as an earlier one give it their front, if it is their back, and go.
fn drop_repeated_details(draft: &mut Draft) {
    let sorted_corners = |facet: &Facet| {
        let mut corners = [u32::MAX; 4];
        corners[..facet.vertices().len()].copy_from_slice(facet.vertices());
        corners.sort_unstable();
        corners
    };
    let details = (0..draft.facets.len()).into_par_iter().filter(|&facet| is_detail(draft, facet));
    let mut keyed: Vec<([u32; 4], usize)> =
        details.map(|facet| (sorted_corners(&draft.facets[facet]), facet)).collect();
    keyed.par_sort_unstable();
    let mut repeats = Vec::new();
    for alike in keyed.chunk_by(|a, b| a.0 == b.0) {
        for &(_, repeat) in &alike[1..] {
            let first = alike[0].1;
            let area = draft.facets[repeat].area_vector(&draft.vertices);
            if area.dot(&draft.facets[first].area_vector(&draft.vertices)) < 0.0 {
                draft.facets[first].materials[1] = draft.facets[repeat].materials[0];
            }
            draft.repairs.coincident_m2 += area.norm();
            repeats.push(repeat);
        }
    }
    draft.remove(repeats);
}
