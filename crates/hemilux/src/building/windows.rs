//! Finds the windows of each room, and the way that each faces.

use mesh::Model;
use mesh::rooms::Room;
use rayon::prelude::*;
use scene::{Point, Vector, tangents};
use visibility::Ray;

/// A room's windows form groups by the way that they face. Class 0 is for other glass.
pub(crate) const CLASSES: [&str; 6] = ["", "north", "east", "south", "west", "roof"];
const LEAST_AREA_M2: f32 = 0.08;
/// No wall is thicker than twice this.
const DEEPEST_REVEAL_M: f64 = 0.7;

/// A pane between a room and the open air.
#[derive(Clone, Debug)]
pub(crate) struct Window {
    pub room: usize,
    pub class: usize,
    pub face: usize,
    pub area_m2: f64,
    pub outward: Vector,
    pub sill_z: f64,
    pub head_z: f64,
    /// The middle of the opening, on the wall's inner and outer face.
    pub inner: Point,
    pub outer: Point,
}

pub(super) fn find(model: &Model, rooms: &[Room], north_deg: f64) -> Vec<Window> {
    let is_pane = |&face: &usize| {
        model.faces[face].area_m2 >= LEAST_AREA_M2
            && model.facets_by_face.of(face).first().is_some_and(|&facet| model.is_glass(facet as usize))
    };
    let mut windows: Vec<Window> = (0..model.faces.len())
        .into_par_iter()
        .filter(is_pane)
        .filter_map(|face| window(model, rooms, face, north_deg))
        .collect();
    windows.sort_by_key(|window| (window.room, window.class));
    windows
}

pub(super) fn class_of_facets(model: &Model, windows: &[Window]) -> Vec<u8> {
    let mut classes = vec![0; model.facets.len()];
    for window in windows {
        model.facets_by_face.of(window.face).iter().for_each(|&facet| classes[facet as usize] = window.class as u8);
    }
    classes
}

fn window(model: &Model, rooms: &[Room], face: usize, north_deg: f64) -> Option<Window> {
    let outlines: Vec<_> = model.facets_by_face.of(face).iter().map(|&facet| model.outline(facet as usize)).collect();
    let area_m2: f64 = outlines.iter().map(|outline| outline.area_m2()).sum();
    let centre = Point::from(
        outlines.iter().map(|outline| outline.middle().coords * outline.area_m2()).sum::<Vector>() / area_m2,
    );
    let corners = || outlines.iter().flat_map(|outline| &outline.0);
    let (sill_z, head_z) =
        corners().fold((f64::MAX, f64::MIN), |(low, high), corner| (low.min(corner.z), high.max(corner.z)));
    let normal = model.faces[face].normal.cast::<f64>();
    // A mullion often stands right in the middle.
    let is_clear = |point: &Point| {
        model
            .tracer
            .cast(&[normal, -normal].map(|way| Ray::new(point + way * 0.002, way, 0.15)))
            .iter()
            .all(Option::is_none)
    };
    let across = tangents(&normal);
    let beside = [0.0, 0.07, -0.07, 0.15, -0.15]
        .into_iter()
        .flat_map(|step| [across[0], across[0] + across[1]].map(|way| centre + way * step));
    let centre = beside.into_iter().find(is_clear).unwrap_or(centre);
    let is_roof = normal.z.abs() > 0.5;

    // The highest room below a point beside the pane, if nothing but air or furniture lies between.
    let room_on = |toward: Vector| {
        let points = [0.25, 0.5, DEEPEST_REVEAL_M + 0.1].map(|distance| centre + toward * distance);
        points.iter().find_map(|point| {
            let floor = model.tracer.cast(&[Ray::new(*point, -Vector::z(), f64::MAX)])[0]
                .map(|hit| point.z - f64::from(hit.distance))?;
            rooms.iter().rposition(|room| {
                room.floor_under(point).is_some_and(|z| z < point.z && floor - z < room.height_m.unwrap_or(2.5) - 0.1)
            })
        })
    };
    let sees_sky = |toward: Vector| {
        let [u, v] = tangents(&toward);
        let ray = |k: usize| {
            Ray::new(
                centre + toward * 0.01,
                (toward + u * ((k % 5) as f64 - 2.0) + v * ((k / 5) as f64 - 2.0) * 1.5).normalize(),
                f64::MAX,
            )
        };
        model.tracer.cast(&(0..25).map(ray).collect::<Vec<_>>()).iter().filter(|hit| hit.is_none()).count()
    };
    let outward = if is_roof {
        normal * normal.z.signum()
    } else if sees_sky(normal) >= sees_sky(-normal) {
        normal
    } else {
        -normal
    };
    let room = room_on(-outward).filter(|_| sees_sky(outward) > 0 && (is_roof || room_on(outward).is_none()))?;

    // The reveal goes on for as long as both its head and its sill do.
    let upward = tangents(&outward)[1];
    let reach_m = corners().map(|corner| upward.dot(&(corner - centre)).abs()).fold(0.0, f64::max) + 0.2;
    let leave = |toward: Vector| {
        let is_within = |point: &Point| {
            model.tracer.cast(&[upward, -upward].map(|way| Ray::new(*point, way, reach_m))).iter().all(Option::is_some)
        };
        let steps =
            (0..=(DEEPEST_REVEAL_M / 0.01) as u32).map(|step| centre + toward * (0.003 + 0.01 * f64::from(step)));
        steps.clone().find(|point| !is_within(point)).unwrap_or(centre + toward * 0.003)
    };
    // Classes follow the building's walls, and are named for the nearest point of the compass.
    let turn = rooms[room].raster.turn;
    let square_on = turn * nalgebra::Vector2::ith((turn.inverse() * outward.xy()).iamax(), 1.0);
    let square_on = square_on * square_on.dot(&outward.xy()).signum();
    let bearing_deg = square_on.x.atan2(square_on.y).to_degrees() + north_deg;
    let class = if is_roof { 5 } else { 1 + ((bearing_deg / 90.0 + 0.501).floor() as i64).rem_euclid(4) as usize };
    Some(Window { room, class, face, area_m2, outward, sill_z, head_z, inner: leave(-outward), outer: leave(outward) })
}
