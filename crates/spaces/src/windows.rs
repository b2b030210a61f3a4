//! Finds the windows: openings in the rooms' envelopes that give on to the outdoors.

use std::sync::Arc;

use mesh::{Convex, Groups, Model, compact, nearest_on_segment};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use scene::{Opening, Point, Role, Scene, SpaceKind, Vector};
use visibility::{Bounds, Bvh, Ray};

use crate::inlets::{Inlet, Leak, Listed, audit};
use crate::locator::Locator;
use crate::pores::{DEEPEST_REVEAL_M, Pore};
use crate::room::Room;
use crate::sight::{PAST_PANE_M, distance_m, gives_on_outdoors, transmits};
use crate::window::{Blind, WIDEST_BAR_M, Window, axes, span, stated_window};
use crate::{names, pores};

/// Of glass, and of a gap. A narrower gap is a crack, which should be reported and not taken for a window.
const LEAST_AREA_M2: [f64; 2] = [0.02, 0.08];
const LEAST_GAP_M: f64 = 0.15;
const THICKEST_PARTITION_M: f64 = 0.6;
/// A pane that lies deeper in a block was not meant for its facade, and a smaller face is the rim of a pane in its frame.
const DEEPEST_SINKING_M: f64 = 0.3;
const LEAST_SUNKEN_M2: f64 = 0.2;
/// The cosine of the sharpest bend within a window.
const FLAT: f64 = 0.94;

pub struct Windows {
    /// In the order of their rooms. Those without one come last.
    pub list: Vec<Window>,
    pub leaks: Vec<Leak>,
}

/// `stated` windows replace those that they lie over. A scene that states its own has no others, unless light finds them.
pub fn windows(model: &Model, scene: &Scene, rooms: &[Room], stated: &[Opening]) -> Windows {
    let locator = Locator::new(rooms);
    let indoors = || (0..rooms.len()).into_par_iter().filter(|&room| rooms[room].kind == SpaceKind::Room);
    let gaps = || indoors().flat_map_iter(|room| pores::of_gaps(model, &locator, room)).collect();
    let (mut pores, gaps): (_, Vec<Pore>) = rayon::join(|| pores::of_glass(model, &locator), gaps);
    complete_roof_lights(model, &mut pores);
    pores.extend(gaps);
    pores.retain(|pore| pore.rooms[1].is_none());

    let mut given: Vec<Window> = Vec::new();
    for opening in stated.iter().chain(&scene.windows) {
        given.extend(claim(model, &locator, opening, &mut pores));
    }
    if !scene.windows.is_empty() {
        pores.clear();
    }
    let list_of = |pores: &[Pore]| [given.clone(), of_pores(model, scene, rooms, pores)].concat();
    let mut list = list_of(&pores);

    let listed = Listed::new(model, &list);
    let (inlets, leaks): (Vec<Vec<Inlet>>, Vec<Option<Leak>>) =
        indoors().map(|room| audit(model, &locator, &listed, room)).unzip();
    if inlets.iter().any(|own| !own.is_empty()) {
        mend(model, inlets.iter().flatten(), &mut pores);
        list = list_of(&pores);
    }
    // A room's own glass may run on past its ceiling and its partitions.
    let in_rooms: FxHashSet<u32> =
        list.iter().filter(|window| window.room.is_some()).flat_map(|window| window.facets.clone()).collect();
    let has_room_behind = |window: &Window| {
        window.narrowest_m() > THICKEST_PARTITION_M
            && locator.holding(model, &(window.centre - window.outward * DEEPEST_REVEAL_M)).is_some()
    };
    list.retain(|window| {
        window.room.is_some() || !window.facets.iter().any(|facet| in_rooms.contains(facet)) || has_room_behind(window)
    });
    for window in &mut list {
        window.is_stated = window.inner_facets.iter().any(|&facet| {
            stated_window(model, scene, facet).is_some()
                && scene.surface_of(model.facets[facet as usize].polygon).role != Role::Context
        });
        window.states =
            window.inner_facets.iter().find_map(|&facet| stated_window(model, scene, facet)?.states.clone());
        if let Some(states) = window.states.as_ref().filter(|own| !own.group.is_empty()) {
            window.blind = Blind::Group(states.group.clone());
        }
    }
    names::sort_and_name(&mut list, rooms, model, scene);
    Windows { list, leaks: leaks.into_iter().flatten().collect() }
}

/// The first facet of each upright pane that is in no window, and that lies just behind a face which is in the open air.
pub fn sunken_panes(model: &Model, windows: &[Window]) -> Vec<usize> {
    let facets = windows.iter().flat_map(|window| &window.facets);
    let in_windows: FxHashSet<usize> = facets.map(|&facet| model.facets[facet as usize].face as usize).collect();
    let is_sunken = |facet: usize| {
        let (middle, normal) = (model.outline(facet).middle(), model.face_of(facet).normal.cast::<f64>());
        let is_covered = |way: Vector| {
            let from = middle + way * PAST_PANE_M;
            let cover = model.tracer.cast(&[Ray::new(from, way, DEEPEST_SINKING_M)])[0];
            cover.filter(|hit| !transmits(model, hit.facet)).is_some_and(|hit| {
                gives_on_outdoors(model, from + way * (f64::from(hit.distance) + PAST_PANE_M), way, false)
            })
        };
        let is_open = |way: Vector| gives_on_outdoors(model, middle + way * PAST_PANE_M, way, true);
        normal.z.abs() <= 0.5
            && [normal, -normal].into_iter().any(is_covered)
            && ![normal, -normal].into_iter().any(is_open)
    };
    let of_face = |face: usize| {
        let facets = || model.facets_by_face.of(face).iter().map(|&facet| facet as usize);
        let is_pane = facets().all(|facet| transmits(model, facet))
            && facets().map(|facet| model.area_m2(facet)).sum::<f64>() >= LEAST_SUNKEN_M2;
        facets().next().filter(|_| is_pane && !in_windows.contains(&face) && facets().all(is_sunken))
    };
    (0..model.faces.len()).into_par_iter().filter_map(of_face).collect()
}

/// The foot of a roof light in a slope lies over the eaves, where nobody can stand. It belongs with the rest of its pane.
fn complete_roof_lights(model: &Model, pores: &mut [Pore]) {
    let face_of =
        |pore: &Pore| pore.facet.filter(|_| pore.normal.z.abs() > 0.1).map(|facet| model.facets[facet as usize].face);
    let owned = pores.iter().filter(|pore| pore.rooms[0].is_some() && pore.rooms[1].is_none());
    let mut owners = FxHashMap::default();
    for (face, pore) in owned.filter_map(|pore| Some((face_of(pore)?, pore))) {
        let owner = owners.entry(face).or_insert(Some((pore.rooms, pore.normal)));
        *owner = owner.filter(|owner| owner.0 == pore.rooms);
    }
    for pore in pores.iter_mut().filter(|pore| pore.rooms[0] == pore.rooms[1]) {
        if let Some((rooms, normal)) = face_of(pore).and_then(|face| *owners.get(&face)?) {
            pore.rooms = rooms;
            pore.normal = normal;
        }
    }
}

/// Gives a room each face of glass that light was seen to come through.
fn mend<'a>(model: &Model, inlets: impl Iterator<Item = &'a Inlet>, pores: &mut Vec<Pore>) {
    let mut by_face = FxHashMap::default();
    inlets.for_each(|inlet| _ = by_face.entry(model.facets[inlet.facet].face).or_insert(inlet));
    pores.retain(|pore| {
        pore.rooms[0].is_some()
            || pore.facet.is_none_or(|facet| !by_face.contains_key(&model.facets[facet as usize].face))
    });
    let owned: FxHashSet<u32> = pores.iter().filter_map(|pore| pore.facet).collect();
    for (&face, inlet) in &by_face {
        pores.extend(model.facets_by_face.of(face as usize).iter().filter(|facet| !owned.contains(facet)).map(
            |&facet| Pore {
                outline: model.outline(facet as usize),
                normal: inlet.outward,
                facet: Some(facet),
                rooms: [Some(inlet.room), None],
                is_outer_layer: false,
            },
        ));
    }
}

/// Makes a window of a stated opening, and takes the pores that lie in it.
fn claim(model: &Model, locator: &Locator, opening: &Opening, pores: &mut Vec<Pore>) -> Option<Window> {
    let outline =
        Some(Convex(opening.outline.iter().copied().collect())).filter(|own| !own.is_empty() && own.area_m2() > 0.0)?;
    let plane = outline.plane();
    let covers = |other: &Convex, margin_m: f64| {
        let middle = other.middle();
        plane.height(&middle).abs() < DEEPEST_REVEAL_M
            && outline.fences().all(|fence| fence.height(&middle) <= margin_m)
    };
    pores.retain(|pore| !covers(&pore.outline, 0.1));
    let mut facets = Vec::new();
    model.tracer.bvh().near(&Bounds::around(outline.0.iter().copied()).padded(DEEPEST_REVEAL_M as f32), |facet| {
        let shared =
            || Some(model.outline(facet).covered_by(&outline)).filter(|own| !own.is_empty() && own.area_m2() > 1e-3);
        facets
            .extend((transmits(model, facet) && shared().is_some_and(|own| covers(&own, 0.1))).then_some(facet as u32));
    });
    let room_toward = |way: Vector| {
        [0.1, 0.4, DEEPEST_REVEAL_M].iter().find_map(|&m| locator.holding(model, &(outline.middle() + way * m)))
    };
    let rank = |way: &Vector| {
        (room_toward(-way).is_some(), gives_on_outdoors(model, outline.middle() + way * 0.01, *way, true))
    };
    let outward = [plane.normal, -plane.normal].into_iter().max_by_key(rank)?;
    let whole = Pore {
        rooms: [room_toward(-outward), None],
        outline,
        normal: outward,
        facet: facets.first().copied(),
        is_outer_layer: false,
    };
    let mut window = Window::new(model, locator.rooms, &[&whole], outward);
    // The outline may be drawn on the wall's outer face, and the blind must hang inside the glass.
    let glass_m = facets
        .iter()
        .map(|&facet| span([&model.outline(facet as usize).covered_by(&whole.outline)], outward)[0])
        .reduce(f64::min);
    for corner in window.sheets.iter_mut().flat_map(|sheet| &mut sheet.0) {
        *corner += outward * glass_m.map_or(0.0, |m| m - outward.dot(&corner.coords));
    }
    Some(Window { name: opening.name.clone(), facets, ..window })
}

/// Pores that only bars and frames part.
fn clusters<'a>(
    rooms: &[Room],
    pores: &[&'a Pore],
    may_join: impl Fn(&Pore, &Pore) -> bool + Sync,
) -> Vec<Vec<&'a Pore>> {
    if pores.is_empty() {
        return Vec::new();
    }
    let boxes: Vec<Bounds> = pores.iter().map(|pore| Bounds::around(pore.outline.0.iter().copied())).collect();
    let bvh = Bvh::new(&boxes);
    let neighbours = |number: usize| {
        let own = pores[number];
        let [u, v] = axes(&own.normal, own.rooms[0].map(|room| &rooms[room]));
        let spans = [u, v, own.normal].map(|axis| (axis, span([&own.outline], axis)));
        // The layers of a box window lie behind each other.
        let reach_m = if own.is_outer_layer { DEEPEST_REVEAL_M } else { WIDEST_BAR_M };
        let mut found = Vec::new();
        bvh.near(&boxes[number].padded(reach_m as f32), |other| {
            let is_near = || {
                let gaps_m = spans.map(|(axis, [low, high])| {
                    let [other_low, other_high] = span([&pores[other].outline], axis);
                    (other_low - high).max(low - other_high)
                });
                gaps_m[0].max(gaps_m[1]) <= WIDEST_BAR_M && gaps_m[2] <= reach_m
            };
            if other != number && own.rooms == pores[other].rooms && is_near() && may_join(own, pores[other]) {
                found.push((number as u32, other as u32));
            }
        });
        found
    };
    let mut sets = UnionFind::<u32>::new(pores.len());
    for (a, b) in (0..pores.len()).into_par_iter().flat_map_iter(neighbours).collect::<Vec<_>>() {
        sets.union(a, b);
    }
    let mut labels = sets.into_labeling();
    let groups = Groups::by_label(compact(&mut labels), labels.iter().copied());
    (0..groups.count()).map(|group| groups.of(group).iter().map(|&pore| pores[pore as usize]).collect()).collect()
}

/// The mean of the normals. Those without a room are first turned the way of the first.
fn mean_normal(pores: &[&Pore]) -> Option<Vector> {
    let turned = |pore: &&Pore| {
        pore.normal
            * pore.outline.area_m2()
            * if (pore.rooms[0].is_none() || pore.facet.is_none()) && pore.normal.dot(&pores[0].normal) < -0.5 {
                -1.0
            } else {
                1.0
            }
    };
    pores.iter().map(turned).sum::<Vector>().try_normalize(1e-9)
}

/// Whether a light shelf, a fin or a pier stands out between two panes. A mullion is not so deep.
fn are_parted(model: &Model, a: &Pore, b: &Pore) -> bool {
    const OUT_M: [f64; 2] = [0.1, 0.35];
    let face_of = |pore: &Pore| pore.facet.map(|facet| model.facets[facet as usize].face);
    let is_blocked = |out: Vector| {
        let [from, to] = [(a, b), (b, a)].map(|(own, other)| {
            let edge = own.outline.nearest_to(&other.outline.middle());
            edge + (own.outline.middle() - edge).cap_magnitude(0.02) + out
        });
        model.tracer.cast(&[Ray::between(from, to)])[0].is_some()
    };
    let stands_out = |way: Vector| OUT_M.iter().all(|&m| is_blocked(way * m));
    let lie_abreast = || (b.outline.middle() - a.outline.middle()).dot(&a.normal).abs() < OUT_M[0];
    face_of(a) != face_of(b)
        && a.normal.z.abs() <= 0.5
        && lie_abreast()
        && (stands_out(a.normal) || (a.rooms[0].is_none() && stands_out(-a.normal)))
}

fn of_pores(model: &Model, scene: &Scene, rooms: &[Room], pores: &[Pore]) -> Vec<Window> {
    let (glass, gaps): (Vec<&Pore>, Vec<&Pore>) = pores.iter().partition(|pore| pore.facet.is_some());
    // Curved glass is cut where it turns to another side of its room.
    let side = |pore: &Pore| {
        pore.rooms[0].filter(|_| pore.normal.z.abs() <= 0.5).map(|room| {
            let flat = rooms[room].raster.turn.inverse() * pore.normal.xy();
            flat.x.abs() > 1.01 * flat.y.abs()
        })
    };
    let is_alike = |a: &Pore, b: &Pore| {
        let cosine = a.normal.dot(&b.normal);
        let is_flat = (if a.rooms[0].is_some() { cosine } else { cosine.abs() }) > FLAT && side(a) == side(b);
        // A lantern's sides belong with its top.
        let has_top = a.normal.z.max(b.normal.z) > 0.5;
        match [a, b].map(|pore| stated_window(model, scene, pore.facet?)) {
            [Some(a), Some(b)] if Arc::ptr_eq(a, b) => is_flat || has_top,
            [None, None] => is_flat && !are_parted(model, a, b),
            _ => is_flat && (a.is_outer_layer || b.is_outer_layer),
        }
    };
    let mut all = clusters(rooms, &glass, is_alike);
    // The gaps in a slanting wall face two ways by turns. Those that go round a corner are parted there.
    for cluster in clusters(rooms, &gaps, |a, b| a.normal.z == b.normal.z && a.normal.dot(&b.normal) > -0.5) {
        part_at_corners(cluster, &mut all);
    }
    all.par_iter().filter_map(|cluster| outer_window(model, rooms, cluster)).collect()
}

fn part_at_corners<'a>(gaps: Vec<&'a Pore>, parts: &mut Vec<Vec<&'a Pore>>) {
    let place = |gap: &Pore| Point::from(gap.outline.middle().coords.xy().push(0.0));
    let farthest = |distance_m: &dyn Fn(Point) -> f64| {
        gaps.iter().map(|gap| place(gap)).max_by(|&a, &b| distance_m(a).total_cmp(&distance_m(b))).unwrap_or_default()
    };
    let off_m = |from: Point, to: Point, point: Point| (nearest_on_segment(&from, &to, &point) - point).norm();
    let first = farthest(&|point| (point - place(gaps[0])).norm());
    let last = farthest(&|point| (point - first).norm());
    let corner = farthest(&|point| off_m(first, last, point));
    if gaps[0].normal.z != 0.0 || off_m(first, last, corner) < WIDEST_BAR_M {
        return parts.push(gaps);
    }
    let (before, after) =
        gaps.into_iter().partition(|gap| off_m(first, corner, place(gap)) < off_m(corner, last, place(gap)));
    part_at_corners(before, parts);
    part_at_corners(after, parts);
}

/// `None` unless some pores give on to the outdoors.
fn outer_window(model: &Model, rooms: &[Room], pores: &[&Pore]) -> Option<Window> {
    let is_gap = pores[0].facet.is_none();
    if pores.iter().map(|pore| pore.outline.area_m2()).sum::<f64>() < LEAST_AREA_M2[usize::from(is_gap)] {
        return None;
    }
    let normal = mean_normal(pores)?;
    let is_outdoors = |way: Vector, through_glass: bool| {
        let mut some = pores.iter().step_by(pores.len() / 4 + 1);
        some.any(|pore| gives_on_outdoors(model, pore.outline.middle() + way * PAST_PANE_M, way, through_glass))
    };
    if pores[0].rooms[0].is_some() {
        let window = is_outdoors(normal, !is_gap).then(|| Window::new(model, rooms, pores, normal))?;
        return (!is_gap || window.narrowest_m() >= LEAST_GAP_M).then_some(window);
    }
    // Glass without a room is a window where it is in or on a wall. A balustrade or a canopy has air around it.
    let outward = match [normal, -normal].map(|way| normal.z.abs() <= 0.5 && is_outdoors(way, false)) {
        [true, false] => normal,
        [false, true] => -normal,
        _ => return None,
    };
    let window = Window::new(model, rooms, pores, outward);
    let above = window.centre + Vector::z() * (window.span_z()[1] + WIDEST_BAR_M - window.centre.z);
    let is_backed = distance_m(model, window.centre - outward * PAST_PANE_M, -outward, 0.1).is_some();
    let has_wall_above =
        distance_m(model, above + outward * DEEPEST_REVEAL_M, -outward, DEEPEST_REVEAL_M + 0.2).is_some();
    let is_in_sight = distance_m(model, window.outer, outward, 0.05).is_none();
    ((is_backed || has_wall_above) && is_in_sight && window.area_m2 >= 4.0 * LEAST_AREA_M2[0]).then_some(window)
}

#[cfg(test)]
mod tests {
    use scene::{Bsdf, Material};

    use super::*;
    use crate::buildings::Buildings;
    use crate::shading::BlindKey;

    fn in_south_wall([left, right]: [f64; 2]) -> [[f64; 3]; 4] {
        [[left, 0.0, 1.0], [right, 0.0, 1.0], [right, 0.0, 2.5], [left, 0.0, 2.5]]
    }

    fn windows_of(panes: &[[f64; 2]], stated: Vec<Opening>) -> (Vec<Room>, Vec<Window>) {
        let mut scene = Scene { windows: stated, ..Scene::default() };
        let shell = scene.add_surface(Material::matte("shell", 0.5));
        scene.add_box(shell, [0.0; 3], [4.0, 6.0, 3.0]);
        let glass = scene.add_surface(Material::new("glass", Bsdf::glass(0.7)));
        panes.iter().for_each(|&span| scene.add_polygon(glass, &in_south_wall(span)));
        let model = mesh::repair(&scene);
        let buildings = Buildings::find(&model, &scene);
        let rooms = crate::rooms::rooms(&model, &scene, &buildings, &buildings.holding(None)).list;
        let found = windows(&model, &scene, &rooms, &[]).list;
        (rooms, found)
    }

    #[test]
    fn a_pier_parts_windows_and_a_bar_does_not() {
        let (_, found) = windows_of(&[[0.5, 1.0], [1.1, 1.6], [2.5, 3.5]], Vec::new());
        let is_right = |window: &Window| window.outward.y < -0.99 && (window.area_m2 - 1.5).abs() < 1e-6;
        assert!(found.len() == 2 && found.iter().all(is_right), "{found:?}");
    }

    #[test]
    fn sides_turn_with_north_and_a_label_overrules_them() {
        let (rooms, mut found) = windows_of(&[[0.5, 1.5], [2.5, 3.5]], Vec::new());
        let sides = [0.0, 90.0, -90.0].map(|north| found[0].blind_key(&rooms, north).unwrap().1);
        assert_eq!(sides, [2, 3, 1].map(BlindKey::Side));
        found[0].blind = Blind::Group("desk".to_owned());
        assert_eq!(found[0].blind_key(&rooms, 0.0), Some((0, BlindKey::Label("desk"))));
    }

    #[test]
    fn a_stated_window_owns_the_glass_in_it_and_light_finds_what_the_scene_left_out() {
        let stated = Opening { name: "Bay".to_owned(), outline: in_south_wall([0.2, 2.0]).map(Point::from).into() };
        let (_, found) = windows_of(&[[0.2, 0.8], [1.4, 2.0], [2.5, 3.5]], vec![stated]);
        let own = found.iter().find(|window| window.name == "Bay").unwrap();
        assert_eq!((found.len(), own.facets.len(), own.room), (2, 2, Some(0)));
    }
}
