//! Finds doorways that have no lintel: gaps of a door's width at the free end of a wall that reaches the ceiling.

use mesh::Model;
use scene::{Point, Vector};
use visibility::{Bounds, Bvh, Ray};

use crate::heights::HEAD_M;
use crate::section::Segment;

const WIDTH_M: std::ops::Range<f64> = 0.55..1.25;
/// Casings and door stops stand this far off a wall's faces and its end.
const TRIM_M: f64 = 0.06;
/// A wall stands free for this length behind a doorway. A column or a pilaster does not.
const FREE_M: f64 = 0.7;
/// Thicker than any partition.
const THICKEST_M: f64 = 0.4;
/// Where there is no ceiling, a wall is at least this high.
const ROOFLESS_WALL_M: f64 = 2.3;

/// The line across each doorway, from the section of a level's walls at head height.
pub(crate) fn find(model: &Model, walls: &[Segment]) -> Vec<[Point; 2]> {
    let bvh = Bvh::new(&walls.iter().map(|wall| Bounds::around(wall.ends)).collect::<Vec<_>>());
    // How far a strip of this half width runs before it meets a wall.
    let clear_m = |from: Point, ahead: Vector, half_width_m: f64, most_m: f64| {
        let mut nearest_m = most_m;
        let aside = Vector::z().cross(&ahead);
        bvh.near(&Bounds::around([from, from + ahead * most_m]).padded(half_width_m as f32), |wall| {
            let ends = walls[wall].ends.map(|end| [ahead.dot(&(end - from)), aside.dot(&(end - from))]);
            nearest_m = nearest_m.min(reach_into_strip(ends, half_width_m));
        });
        nearest_m
    };
    let doorway = |[start, end]: [Point; 2]| {
        let ahead = (end - start).try_normalize(1e-4)?;
        let jamb = end + ahead * TRIM_M;
        let back = end - ahead * FREE_M;
        let is_wall_at = |point: Point| clear_m(point, ahead, TRIM_M, TRIM_M) < TRIM_M;
        // Most ends only meet the next piece of wall, which a short look tells.
        if is_wall_at(jamb) || !is_wall_at(back) || !is_wall_at(end.lerp(&back, 0.5)) {
            return None;
        }
        let width_m = TRIM_M + clear_m(jamb, ahead, TRIM_M, WIDTH_M.end);
        let aside = Vector::z().cross(&ahead) * THICKEST_M;
        let is_doorway = WIDTH_M.contains(&width_m)
            && is_free_wall(
                model,
                end + ahead * width_m / 2.0,
                [aside, -aside].map(|aside| [jamb + aside, back + aside]),
            );
        is_doorway.then(|| [end - ahead * TRIM_M, end + ahead * (width_m + TRIM_M)])
    };
    walls.iter().flat_map(|wall| [wall.ends, [wall.ends[1], wall.ends[0]]]).filter_map(doorway).collect()
}

/// How far along a strip a segment first lies in it. Its ends are given along the strip and across it.
fn reach_into_strip([[along_0, across_0], [along_1, across_1]]: [[f64; 2]; 2], half_width_m: f64) -> f64 {
    let slant = if across_1 == across_0 { f64::MIN_POSITIVE } else { across_1 - across_0 };
    let [a, b] = [-half_width_m, half_width_m].map(|border| (border - across_0) / slant);
    let (first, last) = (a.min(b).max(0.0), a.max(b).min(1.0));
    let [a, b] = [first, last].map(|share| along_0 + (along_1 - along_0) * share);
    if first > last || a.max(b) < 0.0 { f64::INFINITY } else { a.min(b).max(0.0) }
}

/// Whether one can walk through a gap, and along both sides of a wall behind it that goes from floor to ceiling.
fn is_free_wall(model: &Model, gap: Point, sides: [[Point; 2]; 2]) -> bool {
    const SKIRTING_M: f64 = 0.2;
    let hits = model.tracer.cast(&[Ray::new(gap, -Vector::z(), HEAD_M - SKIRTING_M), Ray::new(gap, Vector::z(), 1e3)]);
    let top_m = hits[1].map_or(ROOFLESS_WALL_M - HEAD_M, |ceiling| f64::from(ceiling.distance) - TRIM_M);
    let is_blocked = |ends: [Point; 2], rise_m: f64| {
        let [from, to] = ends.map(|point| point + Vector::z() * rise_m);
        model.tracer.cast(&[Ray::between(from, to)])[0].is_some()
    };
    hits[0].is_none()
        && [SKIRTING_M - HEAD_M, top_m].iter().all(|&rise_m| is_blocked(sides.map(|side| side[1]), rise_m))
        && sides.iter().all(|&side| !is_blocked(side, 0.0))
        // A wall between two doors on a corridor has their lintels on both sides.
        && sides.iter().any(|&side| !is_blocked(side, top_m))
}
