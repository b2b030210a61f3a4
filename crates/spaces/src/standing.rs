//! Where people can stand within an outline that a file states. It may lie under a floor's finish or under tiers, and
//! run on over a gallery's edge and under the eaves.

use mesh::Model;
use scene::{Point, Role, Scene, SpaceKind, Vector};
use visibility::Ray;

use crate::heights::{FLOOR_REACH_M, HEAD_M, HEADROOM_M, SAME_LEVEL_M};
use crate::room::Room;

/// Of things that a ray passes on its way to a slab.
const MOST_LAYERS: usize = 6;
/// A room is first tried at one in so many of its cells.
const STRIDE: usize = 13;
/// A slab that lies higher over all of a space is the floor of the next storey.
const HIGHEST_RAISED_M: f64 = 0.9;
const CLEAR_M: f64 = 1e-3;

/// For each ray, how far it goes to a surface that has one of some roles, and whether it meets anything.
fn reaches(model: &Model, scene: &Scene, rays: Vec<Ray>, roles: &[Role]) -> Vec<(Option<f64>, bool)> {
    let mut found = vec![(None, false); rays.len()];
    let mut going: Vec<(usize, f32)> = (0..rays.len()).map(|ray| (ray, 0.0)).collect();
    for _ in 0..MOST_LAYERS {
        let onward = |&(ray, gone): &(usize, f32)| {
            let Ray { origin, direction, far } = rays[ray];
            Ray { origin: origin + direction * gone, direction, far: far - gone }
        };
        let hits = model.tracer.cast_many(&going.iter().map(onward).collect::<Vec<_>>());
        for ((ray, gone), hit) in std::mem::take(&mut going).into_iter().zip(hits) {
            let Some(hit) = hit else { continue };
            let is_wanted = roles.contains(&scene.surface_of(model.facets[hit.facet].polygon).role);
            found[ray] = (is_wanted.then_some((gone + hit.distance).into()), true);
            going.extend((!is_wanted).then_some((ray, gone + hit.distance + CLEAR_M as f32)));
        }
    }
    found
}

/// How far the floor is above each point, if there is one with room over it.
fn rises_m(model: &Model, scene: &Scene, points: &[Point]) -> Vec<Option<f64>> {
    let down = |point: &Point| Ray::new(point + Vector::z() * HEAD_M, -Vector::z(), HEAD_M + FLOOR_REACH_M);
    let below = reaches(model, scene, points.iter().map(down).collect(), &[Role::Slab]);
    let rises: Vec<f64> = below.iter().map(|own| own.0.map_or(0.0, |m| HEAD_M - m)).collect();
    // What is well above the outline is a tier only if it has a roof, and is not the roof itself.
    let is_raised = |rise_m: f64| rise_m > FLOOR_REACH_M;
    let up = |(point, &rise_m): (&Point, &f64)| {
        Ray::new(
            point + Vector::z() * (rise_m + SAME_LEVEL_M),
            Vector::z(),
            if is_raised(rise_m) { 100.0 } else { HEADROOM_M - SAME_LEVEL_M },
        )
    };
    let above = reaches(model, scene, points.iter().zip(&rises).map(up).collect(), &[Role::Slab, Role::Roof]);
    // Whatever the eaves are made of, there is only sky above a head that is over them.
    let over_head =
        |(point, rise_m): (&Point, &f64)| Ray::new(point + Vector::z() * (rise_m + HEADROOM_M), Vector::z(), f64::MAX);
    let is_low = |number: usize| above[number].0.is_none() && above[number].1;
    let low: Vec<Ray> =
        points.iter().zip(&rises).enumerate().filter(|own| is_low(own.0)).map(|own| over_head(own.1)).collect();
    let mut is_roofed = model.tracer.cast_many(&low).into_iter().map(|hit| hit.is_some());
    let has_room = |number: usize| {
        if is_low(number) && is_roofed.next() == Some(false) {
            return false;
        }
        let (roof_m, is_covered) = above[number];
        below[number].1
            && roof_m.is_none_or(|m| m + SAME_LEVEL_M >= HEADROOM_M)
            && (is_covered || !is_raised(rises[number]))
    };
    (0..points.len()).map(has_room).zip(&rises).map(|(has_room, &rise_m)| has_room.then_some(rise_m)).collect()
}

impl Room {
    /// With its floor on the model's slabs, and only where people can stand. Its area stays as it is stated.
    pub(crate) fn settled(mut self, model: &Model, scene: &Scene) -> Self {
        let cells: Vec<usize> = self.cells().collect();
        let at = |stride: usize| cells.iter().step_by(stride).map(|&cell| self.floor_point(cell)).collect::<Vec<_>>();
        let tried = rises_m(model, scene, &at(STRIDE));
        let mut sorted: Vec<f64> = tried.iter().flatten().copied().collect();
        sorted.sort_by(f64::total_cmp);
        let tenth = |tenths: usize| sorted[sorted.len() * tenths / 10];
        if sorted.is_empty() || tenth(1) > HIGHEST_RAISED_M {
            return Self { kind: SpaceKind::Void, ..self };
        }
        let is_level = tenth(9) - tenth(1) < SAME_LEVEL_M;
        let of_cells = if is_level && sorted.len() == tried.len() {
            vec![Some(0.0); cells.len()]
        } else {
            rises_m(model, scene, &at(1))
        };
        for (cell, rise_m) in cells.into_iter().zip(of_cells) {
            self.floor[cell] += rise_m.map_or(f64::NAN, |own| if is_level { tenth(5) } else { own }) as f32;
        }
        self.floor_z += tenth(if is_level { 5 } else { 1 });
        self.measured(model)
    }
}
