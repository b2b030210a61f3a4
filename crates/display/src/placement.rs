//! Places cameras without the user's help.

use mesh::Model;
use nalgebra::{Point2, Vector2};
use rayon::prelude::*;
use scene::SpaceKind;
use scene::{Point, Vector};
use spaces::Room;
use visibility::{Bounds, Ray};

use crate::camera::{Camera, Projection};

const EYE_M: f64 = 1.5;
const WIDTH_DEG: f64 = 80.0;
const HEADINGS: usize = 24;

/// The part of a model that is worth looking at: its rooms, or else its detail, without terrain or stray objects.
pub fn focus(model: &Model, rooms: &[Room]) -> Bounds {
    let indoors = || rooms.iter().filter(|room| room.kind == SpaceKind::Room);
    if indoors().next().is_none() {
        let step = model.facets.len().div_ceil(20_000).max(1);
        let mut boxes: Vec<Bounds> =
            model.facets.iter().step_by(step).map(|facet| facet.bounds(&model.vertices)).collect();
        let middle = nalgebra::Point3::from([0, 1, 2].map(|axis| {
            boxes.sort_by(|a, b| a.centre()[axis].total_cmp(&b.centre()[axis]));
            boxes.get(boxes.len() / 2).map_or(0.0, |bounds| bounds.centre()[axis])
        }));
        let reach = |bounds: &Bounds| (bounds.low - middle).abs().sup(&(bounds.high - middle).abs()).max();
        boxes.sort_by(|a, b| reach(a).total_cmp(&reach(b)));
        let most_m = 3.0 * boxes.get(boxes.len() * 3 / 4).map_or(0.0, reach);
        return boxes.into_iter().filter(|bounds| reach(bounds) <= most_m).fold(Bounds::EMPTY, Bounds::union);
    }
    let of_room = |room: &Room| {
        Bounds::around(
            room.corners().into_iter().flat_map(|corner| [corner, corner + Vector::z() * room.height_m.unwrap_or(2.7)]),
        )
    };
    indoors().map(of_room).fold(Bounds::EMPTY, Bounds::union)
}

/// The two-point perspective that shows the most of a room, with its windows and its furniture.
pub fn interior_view(model: &Model, room: &Room, aspect: f64) -> Camera {
    let eye_m = room.height_m.map_or(EYE_M, |height| EYE_M.min(0.55 * height));
    let size_m = room.size_m().norm();
    let camera = |eye: Point, heading: usize| {
        let level = (room.raster.turn
            * nalgebra::Rotation2::new(std::f64::consts::TAU * heading as f64 / HEADINGS as f64)
            * Vector2::x())
        .push(0.0);
        Camera::perspective(eye, level - Vector::z() * 0.08, level, Vector::z(), WIDTH_DEG)
    };
    let rays = |camera: &Camera| {
        (0..48)
            .filter_map(|k| {
                camera.ray(Point2::new((k % 12) as f64 / 5.5 - 1.0, ((k / 12) as f64 / 1.5 - 1.0) * 0.7 * aspect))
            })
            .collect::<Vec<_>>()
    };
    let score = |camera: &Camera| {
        let hits = model.tracer.cast(&rays(camera));
        let mut depth = 0.0;
        let mut glass = 0.0_f64;
        for hit in hits.iter().flatten() {
            // The square root prefers an open view all across to one long vista beside a wall.
            depth += f64::from(hit.distance).min(size_m).sqrt() - if hit.distance < 0.7 { 1.0 } else { 0.0 };
            glass += f64::from(u8::from(model.material_on(2 * hit.facet).transmits())) / hits.len() as f64;
        }
        depth * (1.0 + 3.0 * glass.min(0.08))
    };
    let eyes = room.some_floor_points(160).into_iter().map(|point| point + Vector::z() * eye_m);
    let is_free = |eye: &Point| room.floor_under(eye).is_some() && (room.is_bare_box() || !model.is_buried(eye));
    let cameras: Vec<Camera> = eyes
        .filter(is_free)
        .flat_map(|eye| (0..HEADINGS).map(move |heading| (eye, heading)))
        .map(|(eye, heading)| camera(eye, heading))
        .collect();
    let scores: Vec<f64> = cameras.par_iter().map(score).collect();
    let best = (0..cameras.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
    let best = best.map_or_else(|| camera(room.some_floor_points(1)[0] + Vector::z() * eye_m, 0), |best| cameras[best]);
    from_open_side(model, room, aspect).unwrap_or(best)
}

/// A box that lacks a whole wall, like a stage, is meant to be seen from there.
fn from_open_side(model: &Model, room: &Room, aspect: f64) -> Option<Camera> {
    let corners = room.corners();
    let height_m = room.height_m?;
    (0..4).find_map(|side| {
        let (from, to) = (corners[side], corners[(side + 1) % 4]);
        let inward = Vector::z().cross(&(to - from)).normalize();
        let outward = |k: usize| {
            Ray::new(
                from.lerp(&to, 0.15 + 0.1 * (k % 8) as f64)
                    + inward * 0.1
                    + Vector::z() * height_m * (0.1 + 0.8 * (k / 8) as f64),
                -inward,
                f64::MAX,
            )
        };
        let is_open = model.tracer.cast(&(0..16).map(outward).collect::<Vec<_>>()).iter().all(Option::is_none);
        let half_width_m = 0.52 * (to - from).norm().max(height_m / aspect);
        let eye = from.lerp(&to, 0.5) + Vector::z() * height_m / 2.0 - inward * 2.0 * half_width_m;
        is_open.then(|| Camera::perspective(eye, inward, inward, Vector::z(), 2.0 * 0.5_f64.atan().to_degrees()))
    })
}

/// A parallel view along `forward` that holds the rooms, or the whole model if it has none.
pub fn overview(model: &Model, rooms: &[Room], forward: Vector, recede: Vector2<f64>, aspect: f64) -> Camera {
    let bounds = focus(model, rooms);
    let bounds = bounds.padded(if rooms.is_empty() { 0.0 } else { 0.5 });
    let corner = |bits: usize| {
        Point::from(Vector::from_fn(|axis, _| f64::from([bounds.low, bounds.high][bits >> axis & 1][axis])))
    };
    let eye = bounds.centre().cast() - forward.normalize() * f64::from(bounds.size().norm()) * 0.51;
    Camera::new(eye, forward, Vector::z(), Projection::Parallel { half_width_m: 1.0, recede })
        .fitted(&(0..8).map(corner).collect::<Vec<_>>(), aspect)
}
