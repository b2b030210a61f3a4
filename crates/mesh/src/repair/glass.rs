//! Reduces glass that was modelled with a thickness to single panes, and finds panes that open nothing.

use rustc_hash::FxHashMap;
use scene::Vector;
use visibility::Bounds;

use super::draft::{Draft, Selection};
use crate::convex::{COINCIDENT_M, Convex, Plane};

/// Loose sheets this close are the two faces of one glazing unit.
const THICKEST_UNIT_M: f64 = 0.05;
/// The faces of one connected slab may be this far apart, since some models fill the whole wall with glass.
const THICKEST_SLAB_M: f64 = 0.5;
/// Two faces of one object that are farther apart than this enclose a room, not a wall.
const THICKEST_WALL_M: f64 = 0.9;
/// The cosine of two degrees.
const PARALLEL: f32 = 0.9994;

/// The facets of one face that transmits light.
struct Sheet {
    facets: Vec<usize>,
    plane: Plane,
    area_m2: f64,
    /// Roughly its smaller dimension.
    width_m: f64,
    component: u32,
    bounds: Bounds,
}

/// A face that lies parallel to a sheet, over some of it.
struct Facing {
    face: u32,
    component: u32,
    /// Along the sheet's normal.
    height_m: f64,
    shared_m2: f64,
}

/// Every face that transmits light, largest first.
fn sheets(draft: &Draft) -> Vec<(u32, Sheet)> {
    let mut facets: Vec<usize> =
        (0..draft.facets.len()).filter(|&facet| draft.material_of(facet).transmits()).collect();
    facets.sort_by_key(|&facet| draft.facets[facet].face);
    let sheet = |facets: &[usize]| {
        let face = draft.face_of(facets[0]);
        let sheet = Sheet {
            facets: facets.to_vec(),
            plane: Plane::through(&draft.outline(facets[0]).0[0], face.normal.cast()),
            area_m2: face.area_m2.into(),
            width_m: (face.area_m2 / face.extent_m).into(),
            component: face.component,
            bounds: facets.iter().map(|&facet| draft.bounds(facet)).fold(Bounds::EMPTY, Bounds::union),
        };
        (draft.facets[facets[0]].face, sheet)
    };
    let mut sheets: Vec<_> =
        facets.chunk_by(|&a, &b| draft.facets[a].face == draft.facets[b].face).map(sheet).collect();
    sheets.sort_by(|a, b| b.1.area_m2.total_cmp(&a.1.area_m2));
    sheets
}

impl Sheet {
    /// The faces in `among` that lie parallel within `reach_m`, nearest first.
    fn facing(&self, draft: &Draft, among: &Selection, reach_m: f64) -> Vec<Facing> {
        let mut found: Vec<Facing> = Vec::new();
        let reach: Vector = self.plane.normal * reach_m;
        for &own in &self.facets {
            let outline = draft.outline(own);
            let swept = Bounds::around(outline.0.iter().flat_map(|corner| [corner + reach, corner - reach]));
            for other in among.near(swept, 0.0) {
                let face = draft.face_of(other);
                let number = draft.facets[other].face;
                if number == draft.facets[own].face || face.normal.dot(&self.plane.normal.cast()).abs() < PARALLEL {
                    continue;
                }
                let shared: Convex = draft.outline(other).covered_by(&outline);
                if shared.is_empty() || self.plane.height(&shared.middle()).abs() > reach_m {
                    continue;
                }
                let height_m = self.plane.height(&shared.middle());
                let shared_m2 = shared.area_m2();
                match found.iter_mut().find(|facing| facing.face == number) {
                    Some(facing) => facing.shared_m2 += shared_m2,
                    None => found.push(Facing { face: number, component: face.component, height_m, shared_m2 }),
                }
            }
        }
        found.sort_by(|a, b| a.height_m.abs().total_cmp(&b.height_m.abs()));
        found
    }

    /// The opaque faces that cover most of the sheet.
    fn walls(&self, draft: &Draft, opaque: &Selection, reach_m: f64) -> Vec<Facing> {
        let mut walls = self.facing(draft, opaque, reach_m);
        walls.retain(|wall| wall.shared_m2 > 0.6 * self.area_m2);
        walls
    }
}

fn large_opaque(draft: &Draft) -> Selection {
    draft.select(|facet| draft.face_of(facet).is_large() && !draft.material_of(facet).transmits())
}

/// Moves both faces of each slab into one plane, where they will count once, and drops its rim.
pub fn reduce_slabs(draft: &mut Draft) {
    let sheets = sheets(draft);
    if sheets.len() < 2 {
        return;
    }
    let glass = draft.select(|facet| draft.material_of(facet).transmits());
    let opaque = std::cell::LazyCell::new(|| large_opaque(draft));
    let mut unsettled: FxHashMap<u32, &Sheet> = sheets.iter().map(|(face, sheet)| (*face, sheet)).collect();
    let mut flattened = Vec::new();
    let mut rims = Vec::new();
    let mut slabs = 0;

    for (face, sheet) in &sheets {
        if !unsettled.contains_key(face) {
            continue;
        }
        let slab_reach_m = (sheet.width_m / 2.0).clamp(THICKEST_UNIT_M, THICKEST_SLAB_M);
        let mut partners = sheet.facing(draft, &glass, slab_reach_m);
        partners.retain(|other| {
            unsettled.get(&other.face).is_some_and(|own| other.shared_m2 > 0.4 * own.area_m2.min(sheet.area_m2))
        });
        let apart = || partners.iter().filter(|other| other.height_m.abs() > COINCIDENT_M);
        let connected = apart().find(|other| other.component == sheet.component);
        let Some(opposite) = connected.or_else(|| apart().find(|other| other.height_m.abs() <= THICKEST_UNIT_M)) else {
            continue;
        };
        let thickness_m = opposite.height_m.abs();
        let middle_m = opposite.height_m / 2.0;
        let tolerance_m = COINCIDENT_M + 0.1 * thickness_m;
        let within = |height_m: f64| (height_m - middle_m).abs() <= thickness_m / 2.0 + tolerance_m;

        // A slab that holds a wall of no thickness is that wall's window.
        let mut walls = sheet.walls(draft, &opaque, thickness_m + tolerance_m);
        walls.retain(|wall| (wall.height_m - middle_m).abs() <= thickness_m / 2.0 + COINCIDENT_M);
        let one_wall = walls
            .first()
            .filter(|first| walls.iter().all(|wall| (wall.height_m - first.height_m).abs() < COINCIDENT_M));
        let plane =
            Plane { offset: sheet.plane.offset + one_wall.map_or(middle_m, |wall| wall.height_m), ..sheet.plane };
        let members = partners.iter().filter(|other| within(other.height_m)).map(|other| other.face).chain([*face]);
        for member in members.filter_map(|face| unsettled.remove(&face)) {
            flattened.extend(member.facets.iter().map(|&facet| (facet, plane)));
        }

        for other in glass.near(sheet.bounds, thickness_m + tolerance_m) {
            let is_rim = |rim: &&Sheet| {
                let in_slab = |&facet: &usize| draft.outline(facet).heights(&sheet.plane).into_iter().all(within);
                rim.plane.normal.dot(&plane.normal).abs() < 0.8 && rim.facets.iter().all(in_slab)
            };
            if unsettled.get(&draft.facets[other].face).is_some_and(is_rim) {
                rims.extend(unsettled.remove(&draft.facets[other].face).into_iter().flat_map(|rim| &rim.facets));
            }
        }
        slabs += 1;
    }

    drop(opaque);
    draft.repairs.glass_slabs = slabs;
    for &(facet, plane) in &flattened {
        let moved = Convex(draft.outline(facet).0.iter().map(|corner| plane.project(corner)).collect());
        draft.add(&moved, draft.facets[facet]);
        let component = draft.face_of(facet).component;
        draft.components[component as usize].is_closed = false;
    }
    draft.remove(flattened.into_iter().map(|(facet, _)| facet).chain(rims));
}

/// Reports panes buried in a thick uncut wall, and drops those stuck on one, which would lay its hollow open.
pub fn find_blind_panes(draft: &mut Draft) {
    let sheets = sheets(draft);
    if sheets.is_empty() {
        return;
    }
    let glass = draft.select(|facet| draft.material_of(facet).transmits());
    let opaque = large_opaque(draft);
    let mut stuck = Vec::new();
    for (_, sheet) in &sheets {
        let walls = sheet.walls(draft, &opaque, THICKEST_WALL_M);
        if walls.len() < 2 {
            continue;
        }
        let panes = sheet.facing(draft, &glass, THICKEST_WALL_M);
        let touches = |wall: &Facing| wall.height_m.abs() <= COINCIDENT_M;
        let is_glazed = |wall: &Facing| panes.iter().any(|pane| (pane.height_m - wall.height_m).abs() <= COINCIDENT_M);
        let mut pairs =
            walls.iter().enumerate().flat_map(|(k, near)| walls[k + 1..].iter().map(move |far| (near, far)));
        let blocking = pairs.find(|(near, far)| {
            let is_one_wall = near.component == far.component
                && (COINCIDENT_M..THICKEST_WALL_M).contains(&(near.height_m - far.height_m).abs());
            let holds_pane = near.height_m * far.height_m < 0.0 || near.height_m.abs() < THICKEST_UNIT_M;
            is_one_wall && holds_pane && !is_glazed(far)
        });
        if let Some((near, _)) = blocking {
            draft.repairs.blind_panes.push(draft.facets[sheet.facets[0]].polygon);
            stuck.extend(sheet.facets.iter().filter(|_| touches(near)));
        }
    }
    draft.remove(stuck);
}
