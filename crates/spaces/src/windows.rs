//! Finds the windows of each room, and the way that each faces.

use mesh::{Convex, Model};
use rayon::prelude::*;
use scene::{Opening, Point, Scene, Vector, tangents};
use visibility::{Bounds, Ray};

use crate::room::Room;

/// A room's windows form groups by the way that they face. Group 0 is for other glass.
pub const SHADING_GROUPS: [&str; 6] = ["", "north", "east", "south", "west", "roof"];
const LEAST_AREA_M2: f32 = 0.08;
/// No wall is thicker than twice this.
const DEEPEST_REVEAL_M: f64 = 0.7;

/// An opening between a room and the open air.
#[derive(Clone, Debug)]
pub struct Window {
    /// If the scene states one.
    pub name: Option<String>,
    pub room: usize,
    /// Its glass.
    pub facets: Vec<u32>,
    /// Of the wall that it is in, clockwise from +Y. A roof light has none.
    bearing_deg: Option<f64>,
    pub area_m2: f64,
    pub outward: Vector,
    pub sill_z: f64,
    pub head_z: f64,
    /// The middle of the opening, on the wall's inner and outer face.
    pub inner: Point,
    pub outer: Point,
}

impl Window {
    pub fn is_upright(&self) -> bool {
        self.bearing_deg.is_some()
    }

    /// Its place in [`SHADING_GROUPS`]: the nearest point of the compass to its wall.
    pub fn shading_group(&self, north_deg: f64) -> usize {
        self.bearing_deg
            .map_or(5, |bearing| 1 + (((bearing + north_deg) / 90.0 + 0.501).floor() as i64).rem_euclid(4) as usize)
    }
}

/// The windows that the scene states, or else each pane that has a room behind it, room by room.
pub fn windows(model: &Model, scene: &Scene, rooms: &[Room]) -> Vec<Window> {
    let of_face = |face: usize| {
        let facets = model.facets_by_face.of(face);
        if model.faces[face].area_m2 < LEAST_AREA_M2 || !model.is_glass(*facets.first()? as usize) {
            return None;
        }
        let outlines: Vec<Convex> = facets.iter().map(|&facet| model.outline(facet as usize)).collect();
        window(model, rooms, &outlines, model.faces[face].normal.cast(), facets.to_vec())
    };
    let of_opening = |opening: &Opening| {
        let outline = Some(Convex(opening.outline.iter().copied().collect()))
            .filter(|own| !own.is_empty() && own.area_m2() > 0.0)?;
        let found = window(
            model,
            rooms,
            std::slice::from_ref(&outline),
            outline.plane().normal,
            glass_within(model, &outline),
        )?;
        Some(Window { name: Some(opening.name.clone()), ..found })
    };
    let mut windows: Vec<Window> = if scene.windows.is_empty() {
        (0..model.faces.len()).into_par_iter().filter_map(of_face).collect()
    } else {
        scene.windows.par_iter().filter_map(of_opening).collect()
    };
    windows.sort_by_key(|window| window.room);
    windows
}

/// The shading group of each facet.
pub fn shading_groups(model: &Model, windows: &[Window], north_deg: f64) -> Vec<u8> {
    let mut groups = vec![0; model.facets.len()];
    for window in windows {
        window.facets.iter().for_each(|&facet| groups[facet as usize] = window.shading_group(north_deg) as u8);
    }
    groups
}

/// The glass that lies in an opening, at any depth of its reveal.
fn glass_within(model: &Model, opening: &Convex) -> Vec<u32> {
    let mut facets = Vec::new();
    model.tracer.bvh().near(&Bounds::around(opening.0.iter().copied()).padded(DEEPEST_REVEAL_M as f32), |facet| {
        let middle = model.outline(facet).middle();
        let is_within = opening.plane().height(&middle).abs() < DEEPEST_REVEAL_M
            && opening.fences().all(|fence| fence.height(&middle) <= 0.0);
        facets.extend((model.is_glass(facet) && is_within).then_some(facet as u32));
    });
    facets
}

/// `None` unless some flat outlines have a room on one side and the open air on the other.
fn window(model: &Model, rooms: &[Room], outlines: &[Convex], normal: Vector, facets: Vec<u32>) -> Option<Window> {
    let area_m2: f64 = outlines.iter().map(|outline| outline.area_m2()).sum();
    let centre = Point::from(
        outlines.iter().map(|outline| outline.middle().coords * outline.area_m2()).sum::<Vector>() / area_m2,
    );
    let corners = || outlines.iter().flat_map(|outline| &outline.0);
    let (sill_z, head_z) =
        corners().fold((f64::MAX, f64::MIN), |(low, high), corner| (low.min(corner.z), high.max(corner.z)));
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
    let turn = rooms[room].raster.turn;
    let square_on = turn * nalgebra::Vector2::ith((turn.inverse() * outward.xy()).iamax(), 1.0);
    let square_on = square_on * square_on.dot(&outward.xy()).signum();
    let bearing_deg = (!is_roof).then(|| square_on.x.atan2(square_on.y).to_degrees());
    Some(Window {
        name: None,
        room,
        facets,
        bearing_deg,
        area_m2,
        outward,
        sill_z,
        head_z,
        inner: leave(-outward),
        outer: leave(outward),
    })
}

#[cfg(test)]
mod tests {
    use scene::{Bsdf, Material};

    use super::*;
    use crate::buildings::Buildings;

    fn in_south_wall([left, right]: [f64; 2]) -> [[f64; 3]; 4] {
        [[left, 0.0, 1.0], [right, 0.0, 1.0], [right, 0.0, 2.5], [left, 0.0, 2.5]]
    }

    fn windows_of(stated: Vec<Opening>) -> Vec<Window> {
        let mut scene = Scene { windows: stated, ..Scene::default() };
        let shell = scene.add_surface(Material::matte("shell", 0.5));
        scene.add_box(shell, [0.0; 3], [4.0, 6.0, 3.0]);
        let glass = scene.add_surface(Material::new("glass", Bsdf::glass(0.7)));
        [[0.5, 1.5], [2.5, 3.5]].into_iter().for_each(|span| scene.add_polygon(glass, &in_south_wall(span)));
        let model = mesh::repair(&scene);
        let buildings = Buildings::find(&model, &scene);
        windows(&model, &scene, &crate::rooms::rooms(&model, &scene, &buildings, &buildings.holding(None)))
    }

    #[test]
    fn each_pane_is_a_window_whose_group_turns_with_north() {
        let found = windows_of(Vec::new());
        assert!(
            found.len() == 2
                && found.iter().all(|window| window.outward.y < -0.99 && (window.area_m2 - 1.5).abs() < 1e-6)
        );
        assert_eq!(
            [0.0, 90.0, -90.0].map(|north| SHADING_GROUPS[found[0].shading_group(north)]),
            ["south", "west", "east"]
        );
    }

    #[test]
    fn a_stated_window_owns_all_the_glass_in_it() {
        let found = windows_of(vec![Opening {
            name: "W1".to_owned(),
            outline: in_south_wall([0.5, 3.5]).map(Point::from).into(),
        }]);
        assert_eq!((found.len(), found[0].name.as_deref(), found[0].facets.len()), (1, Some("W1"), 2));
    }
}
