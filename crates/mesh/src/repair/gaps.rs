//! Closes hairline gaps: outdoors is so bright that a slit of half a millimetre lights a room.

use rayon::prelude::*;
use visibility::Bounds;

use super::draft::Draft;
use super::triangulate::has_area;

/// Gaps narrower than this are slips of the modeller or the exporter. A whole millimetre may be meant.
const HAIRLINE_M: f64 = 0.00095;
/// A vertex this near a facet touches it.
const TOUCHING_M: f64 = 3e-6;
/// Smaller triangles are details, whose gaps let nothing through that matters.
const LEAST_SIZE_M: f32 = 0.3;

/// Moves each vertex of a large triangle onto the large triangles that it just misses.
pub fn close(draft: &mut Draft) {
    let large = draft.select(|facet| draft.bounds(facet).size().max() >= LEAST_SIZE_M);
    let mut corners: Vec<u32> = large.facets.iter().flat_map(|&facet| draft.facets[facet].corners).collect();
    corners.par_sort_unstable();
    corners.dedup();

    let just_missed = |draft: &Draft, vertex: u32, facet: usize| {
        let point = draft.vertices[vertex as usize];
        let outline = draft.outline(facet);
        if draft.facets[facet].corners.contains(&vertex) || outline.plane().height(&point).abs() > HAIRLINE_M {
            return None;
        }
        Some(outline.nearest_to(&point)).filter(|nearest| (TOUCHING_M..HAIRLINE_M).contains(&(nearest - point).norm()))
    };
    let misses = corners.par_iter().flat_map_iter(|&vertex| {
        let mut near = large.near(Bounds::around([draft.vertices[vertex as usize]]), HAIRLINE_M);
        near.retain(|&facet| just_missed(draft, vertex, facet).is_some());
        near.into_iter().map(move |facet| (vertex, facet))
    });
    let mut moved = Vec::new();
    // One at a time, or two vertices that miss each other would change places.
    for (vertex, facet) in misses.collect::<Vec<_>>() {
        if let Some(nearest) = just_missed(draft, vertex, facet) {
            // Rounding in the file's last digit is mended too, but is not worth a report.
            moved.extend(((nearest - draft.vertices[vertex as usize]).norm() > 2e-5).then_some(vertex));
            draft.vertices[vertex as usize] = nearest;
        }
    }
    moved.dedup();
    draft.repairs.gaps_closed = moved.len();
    if !moved.is_empty() {
        draft.facets.retain(|facet| has_area(facet, &draft.vertices));
    }
}
