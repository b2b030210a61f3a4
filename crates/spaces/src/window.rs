//! One window: its outline, its middle and the faces of its wall.

use std::sync::Arc;

use mesh::{Convex, Model, Plane};
use nalgebra::Vector2;
use scene::{Element, Point, Scene, Specular, States, Vector, tangents};
use visibility::Ray;

use crate::pores::{DEEPEST_REVEAL_M, Pore};
use crate::room::Room;
use crate::sight::{distance_m, reach_m};

/// Points of reference stand this far off glass and walls.
const CLEAR_M: f64 = 0.003;
/// No frame is wider, and no pier narrower.
pub(crate) const WIDEST_BAR_M: f64 = 0.22;

/// How a window's blind moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Blind {
    /// With the room's other windows on that side.
    BySide,
    /// With the room's other windows that have this label.
    Group(String),
    None,
}

/// An opening to the outdoors, glazed or not.
#[derive(Clone, Debug)]
pub struct Window {
    pub name: String,
    /// Glass that is stuck on a massing block has none.
    pub room: Option<usize>,
    /// Its glass, which other rooms' windows may share.
    pub facets: Vec<u32>,
    /// Those of its innermost layer, which all of its light passes once.
    pub inner_facets: Vec<u32>,
    pub is_glazed: bool,
    /// Of its glass, or of the gap.
    pub area_m2: f64,
    pub outward: Vector,
    /// Of the wall that it is in, clockwise from +Y. A roof light has none.
    pub bearing_deg: Option<f64>,
    /// The rectangle around it.
    pub outline: Convex,
    /// The rectangles around its innermost glass, one for each plane of that, or around the gap.
    pub(crate) sheets: Vec<Convex>,
    /// Its middle: in its own plane, and on the wall's inner and outer face.
    pub centre: Point,
    pub inner: Point,
    pub outer: Point,
    pub blind: Blind,
    /// What its file says it can change to.
    pub states: Option<States>,
    /// Whether its file says that it is a window, in a building that is studied.
    pub is_stated: bool,
    /// Whether it counts in verdicts.
    pub is_scored: bool,
}

/// The window that a file says a facet is a part of.
pub(crate) fn stated_window<'a>(model: &Model, scene: &'a Scene, facet: u32) -> Option<&'a Arc<Element>> {
    scene.surface_of(model.facets[facet as usize].polygon).element.as_ref().filter(|own| own.is_window)
}

/// Across a window, and up it.
pub(crate) fn axes(normal: &Vector, room: Option<&Room>) -> [Vector; 2] {
    match room.filter(|_| normal.z.abs() > 0.99) {
        Some(room) => {
            let across = room.way(Vector2::y()).cross(normal).normalize();
            [across, normal.cross(&across)]
        }
        None => {
            let across = Vector::z().cross(normal).try_normalize(0.1).unwrap_or(tangents(normal)[0]);
            [across, normal.cross(&across)]
        }
    }
}

/// The least and the most of some outlines along an axis.
pub(crate) fn span<'a>(outlines: impl IntoIterator<Item = &'a Convex>, axis: Vector) -> [f64; 2] {
    let spans = outlines.into_iter().map(|outline| outline.heights(&Plane { normal: axis, offset: 0.0 }));
    spans.fold([f64::MAX, f64::MIN], |all, own| [all[0].min(own[0]), all[1].max(own[1])])
}

fn rectangle(axes: [Vector; 2], spans: [[f64; 2]; 2], offset: Vector) -> Convex {
    let corner = |[across, up]: [usize; 2]| Point::from(axes[0] * spans[0][across] + axes[1] * spans[1][up] + offset);
    Convex([[0, 0], [1, 0], [1, 1], [0, 1]].into_iter().map(corner).collect())
}

/// A rectangle, grown on every side.
pub(crate) fn grown(Convex(corners): &Convex, margin_m: f64) -> Convex {
    let away = |k: usize, other: usize| (corners[k] - corners[other % 4]).try_normalize(1e-9).unwrap_or_default();
    Convex((0..4).map(|k| corners[k] + (away(k, k + 1) + away(k, k + 3)) * margin_m).collect())
}

fn sheets_of<'a>(pores: impl Iterator<Item = &'a Pore>, room: Option<&Room>) -> Vec<Convex> {
    /// Sashes that slide past each other share a blind.
    const SAME_SHEET_M: f64 = 0.1;
    let mut planes: Vec<(Plane, Vec<&Convex>)> = Vec::new();
    for pore in pores {
        let holds = |plane: &Plane| {
            plane.normal.dot(&pore.normal) > 0.9995 && plane.height(&pore.outline.middle()).abs() < SAME_SHEET_M
        };
        match planes.iter_mut().find(|own| holds(&own.0)) {
            Some(own) => own.1.push(&pore.outline),
            None => planes.push((Plane::through(&pore.outline.middle(), pore.normal), vec![&pore.outline])),
        }
    }
    let around = |(Plane { normal, .. }, outlines): (Plane, Vec<&Convex>)| {
        let axes = axes(&normal, room);
        let along = |axis: Vector| span(outlines.iter().copied(), axis);
        rectangle(axes, axes.map(along), normal * along(normal)[0])
    };
    planes.into_iter().map(around).collect()
}

impl Window {
    pub(crate) fn new(model: &Model, rooms: &[Room], pores: &[&Pore], outward: Vector) -> Self {
        let number = pores[0].rooms[0];
        let room = number.map(|room| &rooms[room]);
        let axes = axes(&outward, room);
        let has_layers = pores.iter().any(|pore| !pore.is_outer_layer);
        let inmost = || pores.iter().filter(|pore| !(has_layers && pore.is_outer_layer));
        let seen_m2 = |pore: &&Pore| {
            pore.outline.area_m2() * if pore.facet.is_some() { 1.0 } else { pore.normal.dot(&outward).powi(2).sqrt() }
        };
        let mut area_m2: f64 = inmost().map(seen_m2).sum();
        let mut spans = axes.map(|axis| span(pores.iter().map(|pore| &pore.outline), axis));
        let at = |spans: [[f64; 2]; 2], shares: [f64; 2], depth_m: f64| {
            let along = |k: usize| axes[k] * (spans[k][0] + shares[k] * (spans[k][1] - spans[k][0]));
            Point::from(along(0) + along(1) + outward * depth_m)
        };
        // Curved glass has its middle on the glass, not on its chord.
        let middle = at(spans, [0.5; 2], 0.0);
        let off_middle = |pore: &Pore| (pore.outline.middle() - middle).cross(&outward).norm();
        let mut nearest: Vec<&Pore> = inmost().copied().collect();
        nearest.sort_by(|a, b| off_middle(a).total_cmp(&off_middle(b)));
        let mut depth_m = outward.dot(&nearest[0].outline.middle().coords);

        if pores[0].facet.is_none() {
            let rough_m2 = (spans[0][1] - spans[0][0]) * (spans[1][1] - spans[1][0]);
            let gap = Gap { model, outward, axes, middle: at(spans, [0.5; 2], depth_m) };
            depth_m += gap.wall_depth_m(spans) + CLEAR_M;
            spans = Gap { middle: at(spans, [0.5; 2], depth_m), ..gap }.sharpened(spans);
            area_m2 *= (spans[0][1] - spans[0][0]) * (spans[1][1] - spans[1][0]) / rough_m2;
        }

        // A mullion often stands right in the middle, and a door beside a window leaves wall there.
        let is_clear = |point: &Point| {
            [outward, -outward].iter().all(|&way| reach_m(model, point - way * 0.001, way, 0.15, |_| true).0 >= 0.15)
        };
        let middle = at(spans, [0.5; 2], depth_m);
        let beside = [0.0, 0.07, -0.07, 0.15, -0.15]
            .into_iter()
            .flat_map(|step| [axes[0], axes[0] + axes[1]].map(|way| middle + way * step));
        let is_within = |point: &Point| {
            nearest.iter().take(32).any(|pore| (pore.outline.nearest_to(point) - point).cross(&outward).norm() < 0.06)
        };
        let on_glass =
            beside.clone().filter(is_within).chain(nearest.iter().take(32).map(|pore| pore.outline.middle()));
        let fallback = on_glass.clone().next().unwrap_or(middle);
        let centre = on_glass.into_iter().find(is_clear).unwrap_or(fallback);

        let reaches_m = [0, 1].map(|k| (spans[k][1] - spans[k][0]) / 2.0 + WIDEST_BAR_M + 0.15);
        let face = |way: Vector| centre + way * reveal_m(model, centre, way, axes, reaches_m);
        // A hood or a pair of fins goes on where the wall beside it has ended.
        let mut walls_m: Vec<f64> = (0..4)
            .filter_map(|k| {
                let beside = centre + axes[k / 2] * [reaches_m[k / 2], -reaches_m[k / 2]][k % 2];
                Some(
                    DEEPEST_REVEAL_M
                        - distance_m(model, beside + outward * DEEPEST_REVEAL_M, -outward, DEEPEST_REVEAL_M + 0.05)?,
                )
            })
            .collect();
        walls_m.sort_by(f64::total_cmp);
        let wall_m = walls_m.get(walls_m.len() / 2).map_or(f64::MAX, |m| m.max(0.0) + CLEAR_M);
        let beyond_frame_m = reach_m(model, centre + outward * wall_m.min(1.0), outward, 0.1, |_| true).0;
        let mut outer_m = reveal_m(model, centre, outward, axes, reaches_m);
        if outer_m > wall_m + 0.1 && beyond_frame_m >= 0.1 {
            outer_m = wall_m;
        }
        let mut facets: Vec<u32> = pores.iter().filter_map(|pore| pore.facet).collect();
        facets.sort_unstable();
        facets.dedup();
        let outline = rectangle(axes, spans, outward * depth_m);
        Self {
            name: String::new(),
            room: number,
            is_glazed: !facets.is_empty(),
            facets,
            inner_facets: inmost().filter_map(|pore| pore.facet).collect(),
            area_m2,
            outward,
            bearing_deg: (outward.z.abs() <= 0.5).then(|| outward.x.atan2(outward.y).to_degrees()),
            sheets: if pores[0].facet.is_some() { sheets_of(inmost().copied(), room) } else { vec![outline.clone()] },
            outline,
            centre,
            inner: face(-outward) - outward * if pores[0].facet.is_none() { CLEAR_M } else { 0.0 },
            outer: centre + outward * outer_m,
            blind: Blind::BySide,
            states: None,
            is_stated: false,
            is_scored: true,
        }
    }

    /// The lobes of its glass, if it has any that is clear.
    pub fn glass<'a>(&self, model: &'a Model) -> Option<&'a Specular> {
        self.facets
            .iter()
            .map(|&facet| &model.material_on(2 * facet as usize).bsdf)
            .find(|bsdf| bsdf.is_glass())?
            .see_through()
    }

    pub fn is_upright(&self) -> bool {
        self.bearing_deg.is_some()
    }

    /// 90 in a wall, and 0 in a flat roof.
    pub fn tilt_deg(&self) -> f64 {
        self.outward.z.clamp(-1.0, 1.0).acos().to_degrees()
    }

    pub(crate) fn narrowest_m(&self) -> f64 {
        self.outline.edges().map(|(from, to)| (to - from).norm()).fold(f64::MAX, f64::min)
    }

    /// The heights of its sill and its head.
    pub fn span_z(&self) -> [f64; 2] {
        span([&self.outline], Vector::z())
    }
}

/// An unglazed opening, of which the raster gives only a rough outline.
#[derive(Clone, Copy)]
struct Gap<'a> {
    model: &'a Model,
    outward: Vector,
    axes: [Vector; 2],
    middle: Point,
}

impl Gap<'_> {
    const BEFORE_M: f64 = 0.15;

    /// How far the wall is, at a place along one of the axes.
    fn wall_at(&self, axis: usize, place_m: f64) -> Option<f64> {
        let point = self.middle + self.axes[axis] * (place_m - self.axes[axis].dot(&self.middle.coords));
        let from = point - self.outward * Self::BEFORE_M;
        distance_m(self.model, from, self.outward, 2.5 * Self::BEFORE_M).map(|m| m - Self::BEFORE_M)
    }

    fn wall_depth_m(&self, spans: [[f64; 2]; 2]) -> f64 {
        let beside = [0, 1]
            .map(|axis| [spans[axis][0] - 0.08, spans[axis][1] + 0.08].map(|place_m| self.wall_at(axis, place_m)));
        let mut found: Vec<f64> = beside.into_iter().flatten().flatten().collect();
        found.sort_by(f64::total_cmp);
        found.get(found.len() / 2).copied().unwrap_or(0.0)
    }

    fn sharpened(&self, spans: [[f64; 2]; 2]) -> [[f64; 2]; 2] {
        let border = |axis: usize, rough_m: f64, sign: f64| {
            let mut places = (-8..=8).map(|step| rough_m + sign * 0.01 * f64::from(step));
            places
                .find(|&place_m| self.wall_at(axis, place_m).is_some())
                .map_or(rough_m, |place_m| place_m - sign * 0.005)
        };
        [0, 1].map(|axis| {
            let sharp = [border(axis, spans[axis][0], -1.0), border(axis, spans[axis][1], 1.0)];
            if sharp[1] > sharp[0] { sharp } else { spans[axis] }
        })
    }
}

/// How far the opening goes on from its centre. Its jambs tell, or else its head and sill, which may be balconies.
fn reveal_m(model: &Model, centre: Point, way: Vector, axes: [Vector; 2], reaches_m: [f64; 2]) -> f64 {
    const STEP_M: f64 = 0.01;
    /// Less is a glazing bar.
    const LEAST_JAMB_M: f64 = 0.06;
    let depth_m = |step: usize| CLEAR_M + STEP_M * step as f64;
    let between = |axis: usize| {
        let rays = |step: usize| {
            [1.0, -1.0].map(|sign| Ray::new(centre + way * depth_m(step), axes[axis] * sign, reaches_m[axis]))
        };
        let ends_from = |first: usize| {
            let hits = model.tracer.cast(&(first..first + 8).flat_map(rays).collect::<Vec<_>>());
            hits.iter().position(Option::is_none).map(|ray| depth_m(first + ray / 2))
        };
        (0..(DEEPEST_REVEAL_M / STEP_M) as usize).step_by(8).find_map(ends_from)
    };
    let jambs_m = between(0);
    let head_and_sill = || between(1).into_iter().chain(jambs_m).reduce(f64::max);
    jambs_m.filter(|&m| m >= LEAST_JAMB_M).or_else(head_and_sill).unwrap_or(CLEAR_M)
}
