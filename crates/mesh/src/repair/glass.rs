//! Reduces each glazing unit to a single pane, and finds panes that open nothing.

use rustc_hash::FxHashMap;
use scene::{Standing, Vector};
use visibility::Bounds;

use super::draft::{Draft, Selection};
use crate::convex::{COINCIDENT_M, Convex, Plane};
use crate::model::BlindPane;

/// Sheets and slabs with no wider gaps between them are one glazing unit.
const WIDEST_GAP_M: f64 = 0.05;
/// No real unit is thicker.
const THICKEST_UNIT_M: f64 = 0.12;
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

    /// Whether both are clear, or both one diffusing material. A fabric is never part of the pane beside it.
    fn is_of_a_kind(&self, other: &Self, draft: &Draft) -> bool {
        let [own, others] = [self, other].map(|sheet| draft.material_of(sheet.facets[0]));
        (own.is_glass() && others.is_glass()) || std::ptr::eq(own, others)
    }

    /// The heights between which its unit lies: all that gaps, or the insides of slabs, join to it.
    fn unit_among(&self, partners: &[Facing]) -> [f64; 2] {
        let mut span = [0.0_f64; 2];
        // The faces so far of each component. A slab has two, and any more belong to other panes of one frame.
        let mut faces = vec![(self.component, 0.0_f64)];
        for other in partners {
            let gap_m = (span[0] - other.height_m).max(other.height_m - span[1]);
            let alike = || faces.iter().filter(|face| face.0 == other.component);
            let is_far_face = alike().count() == 1 && gap_m <= self.width_m / 2.0;
            if gap_m <= WIDEST_GAP_M + COINCIDENT_M || is_far_face {
                span = [span[0].min(other.height_m), span[1].max(other.height_m)];
                if alike().all(|face| (face.1 - other.height_m).abs() > COINCIDENT_M) {
                    faces.push((other.component, other.height_m));
                }
            }
        }
        span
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

/// Moves all faces of each glazing unit into one plane, where they will count once, and drops its rims.
pub fn reduce_slabs(draft: &mut Draft) {
    let mut sheets = sheets(draft);
    sheets.retain(|own| draft.material_of(own.1.facets[0]).standing != Standing::BySheet);
    if sheets.len() < 2 {
        return;
    }
    let glass = draft.select(|facet| draft.material_of(facet).transmits());
    let others = std::cell::LazyCell::new(|| {
        draft.select(|facet| draft.face_of(facet).is_large() && !draft.material_of(facet).is_glass())
    });
    let mut unsettled: FxHashMap<u32, &Sheet> = sheets.iter().map(|(face, sheet)| (*face, sheet)).collect();
    let mut flattened = Vec::new();
    let mut rims = Vec::new();
    let mut slabs = 0;
    let mut massive = Vec::new();

    for (face, sheet) in &sheets {
        if !unsettled.contains_key(face) {
            continue;
        }
        let slab_reach_m = (sheet.width_m / 2.0).clamp(4.0 * WIDEST_GAP_M, THICKEST_SLAB_M);
        let mut partners = sheet.facing(draft, &glass, slab_reach_m);
        partners.retain(|other| {
            let shares = |own: &Sheet| other.shared_m2 > 0.4 * own.area_m2.min(sheet.area_m2);
            unsettled.get(&other.face).is_some_and(|own| shares(own) && sheet.is_of_a_kind(own, draft))
        });
        let [low_m, high_m] = sheet.unit_among(&partners);
        let thickness_m = high_m - low_m;
        if thickness_m <= COINCIDENT_M {
            continue;
        }
        let middle_m = low_m.midpoint(high_m);
        let tolerance_m = COINCIDENT_M + 0.1 * thickness_m.min(WIDEST_GAP_M);
        let within = |height_m: f64| (height_m - middle_m).abs() <= thickness_m / 2.0 + tolerance_m;
        let is_massive = sheet.area_m2 > if sheet.plane.normal.z.abs() > 0.9 { 2.0 } else { 8.0 };
        massive.extend((thickness_m > THICKEST_UNIT_M && is_massive).then_some(draft.facets[sheet.facets[0]].polygon));

        // A slab that holds a wall of no thickness is that wall's window. Anything else in it must not meet the pane.
        let mut inside = sheet.facing(draft, &others, thickness_m + tolerance_m);
        inside.retain(|other| {
            (other.height_m - middle_m).abs() <= thickness_m / 2.0 + COINCIDENT_M
                && partners.iter().all(|partner| partner.face != other.face)
        });
        let is_wall = |other: &&Facing| {
            other.shared_m2 > 0.6 * sheet.area_m2
                && f64::from(draft.faces[other.face as usize].area_m2) > 1.3 * sheet.area_m2
        };
        let walls: Vec<f64> = inside.iter().filter(is_wall).map(|wall| wall.height_m).collect();
        let one_wall = walls.first().filter(|first| walls.iter().all(|wall| (wall - *first).abs() < COINCIDENT_M));
        let is_clear =
            |height_m: &f64| inside.iter().all(|other| (other.height_m - height_m).abs() > 2.0 * COINCIDENT_M);
        let clear = || [0.5, 0.25, 0.75].map(|share| low_m + share * thickness_m).into_iter().find(is_clear);
        let plane =
            Plane { offset: sheet.plane.offset + one_wall.copied().or_else(clear).unwrap_or(middle_m), ..sheet.plane };
        let members = partners.iter().filter(|other| within(other.height_m)).map(|other| other.face).chain([*face]);
        for member in members.filter_map(|face| unsettled.remove(&face)) {
            flattened.extend(member.facets.iter().map(|&facet| (facet, plane)));
        }

        for other in glass.near(sheet.bounds, thickness_m + tolerance_m) {
            let is_rim = |rim: &&Sheet| {
                let in_slab = |&facet: &usize| draft.outline(facet).heights(&sheet.plane).into_iter().all(within);
                rim.plane.normal.dot(&plane.normal).abs() < 0.8
                    && sheet.is_of_a_kind(rim, draft)
                    && rim.facets.iter().all(in_slab)
            };
            if unsettled.get(&draft.facets[other].face).is_some_and(is_rim) {
                rims.extend(unsettled.remove(&draft.facets[other].face).into_iter().flat_map(|rim| &rim.facets));
            }
        }
        slabs += 1;
    }

    drop(others);
    draft.repairs.massive_glass = massive;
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
            let holds_pane = near.height_m * far.height_m < 0.0 || near.height_m.abs() < WIDEST_GAP_M;
            is_one_wall && holds_pane && !is_glazed(far)
        });
        if let Some((near, _)) = blocking {
            let polygon = draft.facets[sheet.facets[0]].polygon;
            let middle = sheet.bounds.centre().cast();
            draft.repairs.blind_panes.push(BlindPane { polygon, middle, normal: sheet.plane.normal });
            stuck.extend(sheet.facets.iter().filter(|_| touches(near)));
        }
    }
    draft.remove(stuck);
}
