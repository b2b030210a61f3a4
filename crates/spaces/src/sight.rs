//! Lines of sight.

use mesh::Model;
use scene::{Point, Vector, tangents};
use visibility::{LANES, Ray};

/// A ray starts again this far beyond a pane.
pub(crate) const PAST_PANE_M: f64 = 0.002;
pub(crate) const MOST_PANES: usize = 8;

pub(crate) fn transmits(model: &Model, facet: usize) -> bool {
    model.material_on(2 * facet).transmits()
}

/// The distance to the first surface along a ray.
pub(crate) fn distance_m(model: &Model, from: Point, toward: Vector, most_m: f64) -> Option<f64> {
    model.tracer.cast(&[Ray::new(from, toward, most_m)])[0].map(|hit| hit.distance.into())
}

/// How far a ray gets, and the distance to the first of the panes that `passes` lets it through.
pub(crate) fn reach_m(
    model: &Model,
    from: Point,
    toward: Vector,
    most_m: f64,
    passes: impl Fn(usize) -> bool,
) -> (f64, Option<f64>) {
    let mut gone_m = 0.0;
    let mut first_pane_m = None;
    for _ in 0..MOST_PANES {
        let Some(hit) = model.tracer.cast(&[Ray::new(from + toward * gone_m, toward, most_m - gone_m)])[0] else {
            return (most_m, first_pane_m);
        };
        gone_m += f64::from(hit.distance);
        if !transmits(model, hit.facet) || !passes(hit.facet) {
            break;
        }
        first_pane_m.get_or_insert(gone_m);
        gone_m += PAST_PANE_M;
    }
    (gone_m, first_pane_m)
}

/// Directions around a normal, each of which stands for the same share of an even sky's light.
pub(crate) fn around(normal: Vector, count: usize) -> impl Iterator<Item = Vector> + Clone {
    const GOLDEN_ANGLE_RAD: f64 = 2.399_963;
    let [u, v] = tangents(&normal);
    (0..count).map(move |k| {
        let share = (k as f64 + 0.5) / count as f64;
        let (sine, cosine) = (GOLDEN_ANGLE_RAD * k as f64).sin_cos();
        (u * cosine + v * sine) * share.sqrt() + normal * (1.0 - share).sqrt()
    })
}

/// Whether the side that a normal points to is in the open air, which the sky or the horizon shows.
pub(crate) fn gives_on_outdoors(model: &Model, point: Point, normal: Vector, through_glass: bool) -> bool {
    // From the foot of a light well, the sky is nearly straight up.
    let steep = [0.03, 0.1, 0.25].map(|lean| (Vector::z() + normal * lean).normalize());
    let mut ways = steep.into_iter().filter(|way| way.dot(&normal) > 0.0).chain(around(normal, 48));
    ways.any(|way| reach_m(model, point, way, 1e5, |_| through_glass).0 >= 1e5)
}

/// The same in one packet of rays, without looking through glass.
pub(crate) fn is_near_open_air(model: &Model, point: Point, normal: Vector) -> bool {
    let rays: Vec<Ray> = around(normal, LANES).map(|way| Ray::new(point, way, f64::MAX)).collect();
    model.tracer.cast(&rays).iter().any(Option::is_none)
}
