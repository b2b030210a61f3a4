//! Joins neighbouring triangles into quads, which halves what the rasteriser has to test.

use rayon::prelude::*;

use super::draft::Draft;
use crate::model::Facet;

/// How far a quad's corner may leave its plane: within the growth that seals a building's envelope...
const WARP_OF_LARGE_M: f64 = 3e-6;
/// ...and a file's rounding for details, which seal nothing.
const WARP_OF_SMALL_M: f64 = 4e-5;

pub fn pair_triangles(draft: &mut Draft) {
    let pair_chunk = |mut triangles: &[Facet]| {
        let mut facets = Vec::with_capacity(triangles.len());
        while let [first, rest @ ..] = triangles {
            let quad = rest.first().and_then(|second| quad_of(draft, first, second));
            facets.push(quad.unwrap_or(*first));
            triangles = &rest[usize::from(quad.is_some())..];
        }
        facets
    };
    draft.facets = draft.facets.par_chunks(8192).map(pair_chunk).collect::<Vec<_>>().concat();
}

fn quad_of(draft: &Draft, first: &Facet, second: &Facet) -> Option<Facet> {
    if first.face != second.face || first.materials != second.materials {
        return None;
    }
    let turned = |facet: &Facet, start: usize| [0, 1, 2].map(|k| facet.corners[(start + k) % 3]);
    let corners = (0..9).find_map(|choice| {
        let [a, b, c] = turned(first, choice / 3);
        let [d, e, f] = turned(second, choice % 3);
        (a == d && c == e).then_some([a, b, c, f])
    })?;
    let quad = Facet { corners, ..*first };
    let points = quad.points(&draft.vertices);
    let normal = quad.area_vector(&draft.vertices).try_normalize(1e-18)?;
    let is_convex = (0..4).all(|k| {
        let before = points[(k + 1) % 4] - points[k];
        let after = points[(k + 2) % 4] - points[(k + 1) % 4];
        let turn = before.cross(&after).dot(&normal);
        turn > 0.0 && turn * turn > 1e-6 * before.norm_squared() * after.norm_squared()
    });
    let allowed_m = if draft.faces[first.face as usize].is_large() { WARP_OF_LARGE_M } else { WARP_OF_SMALL_M };
    (is_convex && normal.dot(&(points[1] - points[0])).abs() < allowed_m).then_some(quad)
}
