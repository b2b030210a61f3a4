//! Lamps beside surfaces. Their light there is too concentrated for hemicubes to find, so it is traced from the lamp,
//! and the bright place becomes small emitters.

use std::f64::consts::PI;

use mesh::{COINCIDENT_M, Model};
use rustc_hash::FxHashMap;
use scene::{Distribution, Lamp, Point, Rgb, Vector};
use visibility::{Bounds, LANES, Ray};

use crate::glow::Glow;
use crate::spread::directions;

/// A halo has all of a lamp's light up to half of this distance, and none beyond it.
const HALO_M: f64 = 0.4;
/// A lamp that puts less of its flux there has none.
const LEAST_SHARE: f64 = 0.01;
/// The rays that look for a halo, and the least and the most that then measure it.
const FIRST_RAYS: usize = 128;
const RAYS: [usize; 2] = [256, 16_384];
const RAYS_OF_ALL_LAMPS: usize = 1 << 20;
/// A lamp in the plane of a face is moved this far off it.
const LIFT_M: f64 = 4.0 * COINCIDENT_M;

/// The share of a lamp's light at some distance that its halo carries.
pub(crate) fn share_at(distance_m: f64) -> f64 {
    let inward = (2.0 - 2.0 * distance_m / HALO_M).clamp(0.0, 1.0);
    inward * inward * (3.0 - 2.0 * inward)
}

/// A lamp that is given in the plane of a face, on the side that it is aimed at, or else on that of the room.
pub(crate) fn lifted(model: &Model, lamp: &Lamp) -> Lamp {
    let mut position = lamp.position;
    let aim = lamp.orientation * -Vector::z();
    model.tracer.bvh().near(&Bounds::around([position]).padded(LIFT_M as f32), |facet| {
        let outline = model.outline(facet);
        if model.is_glass(facet) || (outline.nearest_to(&position) - position).norm() > COINCIDENT_M {
            return;
        }
        let plane = outline.plane();
        let rank = |way: &Vector| {
            let point = plane.project(&position) + way * LIFT_M;
            let rays = directions(LANES).map(|toward| Ray::new(point, toward * toward.dot(way).signum(), f64::MAX));
            let is_indoors = model.tracer.cast(&rays.collect::<Vec<_>>()).iter().flatten().count() >= 3 * LANES / 4;
            let is_aimed = !matches!(lamp.distribution, Distribution::Uniform) && aim.dot(way) > 0.1;
            (is_aimed, !model.is_buried(&point), is_indoors, (way.z < 0.0) == is_indoors)
        };
        position = plane.project(&position)
            + [plane.normal, -plane.normal].into_iter().max_by_key(rank).unwrap_or(aim) * LIFT_M;
    });
    Lamp { position, ..lamp.clone() }
}

/// The halo of one of so many lamps, which may be empty.
pub(crate) fn of(model: &Model, lamp: &Lamp, lamps: usize) -> Vec<Glow> {
    let mut near_lumens = 0.0;
    trace(model, lamp, FIRST_RAYS, |_, _, _, lumens| near_lumens += f64::from(lumens.luminance()));
    if near_lumens == 0.0 || near_lumens < LEAST_SHARE * lamp.lumens() {
        return Vec::new();
    }
    let mut glows = FxHashMap::<_, Glow>::default();
    trace(model, lamp, (RAYS_OF_ALL_LAMPS / lamps).clamp(RAYS[0], RAYS[1]), |side, point, distance_m, lumens| {
        // Cells are finer near the lamp, where the light is.
        let level = (distance_m / 2.0).max(0.015).log2().round();
        let cell = point.map(|c| (c / level.exp2()).floor() as i64);
        let normal = model.facets[side / 2].area_vector(&model.vertices).normalize() * [1.0, -1.0][side % 2];
        for glow in Glow::of(&model.material_on(side).bsdf, point, normal, lumens, level.exp2().powi(2)) {
            let key = (
                model.facets[side / 2].face,
                glow.normal.dot(&model.face_of(side / 2).normal.cast()) > 0.0,
                level as i8,
                cell,
            );
            glows.entry(key).and_modify(|sum| sum.join(&glow)).or_insert(glow);
        }
    });
    glows.into_values().collect()
}

/// Calls `visit` with the side, the point, the distance and the flux of each ray that lands within the halo.
fn trace(model: &Model, lamp: &Lamp, count: usize, mut visit: impl FnMut(usize, Point, f64, Rgb)) {
    const MOST_PANES: usize = 4;
    // The steps of Roberts's sequence, which keep the points of the opening out of step with the directions.
    let start = |k: usize| lamp.point_at([0.754_877_666, 0.569_840_291].map(|step| (0.5 + step * k as f64).fract()));
    let each = lamp.output * (4.0 * PI / count as f64) as f32;
    let mut going: Vec<_> = directions(count).enumerate().map(|(k, toward)| (start(k), toward, 0.0, each)).collect();
    for _ in 0..MOST_PANES {
        let rays: Vec<Ray> = going
            .iter()
            .map(|&(from, toward, gone_m, _)| Ray::new(from + toward * gone_m, toward, HALO_M - gone_m))
            .collect();
        for ((from, toward, gone_m, output), hit) in
            std::mem::take(&mut going).into_iter().zip(model.tracer.cast(&rays))
        {
            let Some(hit) = hit else { continue };
            let side = 2 * hit.facet + usize::from(hit.on_back);
            let bsdf = &model.material_on(side).bsdf;
            let distance_m = gone_m + f64::from(hit.distance);
            let reach_m = distance_m.max(LIFT_M);
            let intensity = lamp.falloff(&(toward * reach_m)) * reach_m * reach_m * share_at(distance_m);
            if bsdf.diffuse.is_some() && intensity > 0.0 {
                visit(side, from + toward * distance_m, distance_m, output * intensity as f32);
            }
            if let Some(lobes) = bsdf.see_through() {
                let passed = lobes.colours_at(model.face_of(hit.facet).normal.dot(&toward.cast()))[0];
                going.push((from, toward, distance_m + COINCIDENT_M, output * passed));
            }
        }
    }
}
