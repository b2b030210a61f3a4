//! Tells rooms from the other walled places: yards, balconies and the insides of massing blocks.

use mesh::Model;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use scene::{Light, Material, Point, Scene, Vector};
use visibility::Ray;

use crate::locator::Locator;
use crate::pores::{self, Pore};
use crate::room::Room;
use crate::sight::{around, is_near_open_air};

/// A sealed space that is higher than this is no storeroom.
const HIGHEST_DARK_ROOM_M: f64 = 5.0;
/// A balcony or a porch is no deeper.
const SHALLOW_M: f64 = 2.5;
const BALUSTRADE_M: f64 = 1.3;
const LARGEST_LANDING_M2: f64 = 15.0;
/// Less is an open door or a missing pane, whatever the size of the room.
const LEAST_OPEN_M2: f64 = 2.0;

/// What light can do at the envelope of a walled place, in m2.
#[derive(Clone, Copy, Default)]
struct Envelope {
    /// Glass with no other place beyond it, above the height of a balustrade.
    glazed: f64,
    has_low_glass: bool,
    /// Glass toward another place.
    shared: f64,
    /// Gaps in its walls with no other place beyond them, and those that have one.
    open: f64,
    doorways: f64,
    /// Gaps toward neither, such as a stair's well.
    voids: f64,
    has_lamp: bool,
}

impl Envelope {
    fn is_dark(&self, room: &Room) -> bool {
        self.glazed + self.shared + self.open + room.roofless_share == 0.0 && !self.has_lamp && !self.has_low_glass
    }

    /// In a model that has glass, what stands open to the weather is meant to.
    fn is_weathered(&self, room: &Room) -> bool {
        let sky_m2 = room.roofless_share * room.area_m2;
        let open_m2 = self.open + sky_m2;
        let is_outside_another = self.shared > 0.0 || room.size_m().min() <= SHALLOW_M;
        open_m2 >= LEAST_OPEN_M2
            && open_m2 > self.glazed
            && open_m2 > room.area_m2 * if is_outside_another { 0.15 } else { 0.5 }
    }
}

fn envelopes(model: &Model, scene: &Scene, locator: &Locator, glass: &[Pore]) -> Vec<Envelope> {
    let mut all = vec![Envelope::default(); locator.rooms.len()];
    for pore in glass {
        match pore.rooms {
            [Some(room), None] if pore.outline.middle().z < locator.rooms[room].floor_z + BALUSTRADE_M => {
                all[room].has_low_glass = true
            }
            [Some(room), None] => all[room].glazed += pore.outline.area_m2(),
            [Some(a), Some(b)] if a != b => {
                [a, b].into_iter().for_each(|room| all[room].shared += pore.outline.area_m2())
            }
            _ => {}
        }
    }
    let lamps =
        scene.lights.iter().filter_map(|light| if let Light::Lamp(lamp) = light { Some(lamp.position) } else { None });
    let sides = if model.materials.iter().any(Material::emits) { 2 * model.facets.len() } else { 0 };
    let panels =
        (0..sides).filter(|&side| model.material_on(side).emits()).map(|side| model.outline(side / 2).middle());
    lamps.chain(panels).filter_map(|point| locator.below(&point)).for_each(|(room, _)| all[room].has_lamp = true);
    // A place with windows of its own is a room whatever else it has, which spares most of the search.
    let unglazed = all
        .par_iter_mut()
        .enumerate()
        .filter(|(room, own)| own.glazed < own.shared.max(0.05 * locator.rooms[*room].area_m2));
    unglazed.for_each(|(room, own)| {
        for gap in pores::of_gaps(model, locator, room).iter().filter(|gap| gap.normal.z == 0.0) {
            let is_outdoors = || is_near_open_air(model, gap.outline.middle(), gap.normal);
            let sum = match gap.rooms[1] {
                Some(other) if locator.rooms[other].roofless_share < 0.5 => &mut own.doorways,
                None if is_outdoors() => &mut own.open,
                _ => &mut own.voids,
            };
            *sum += gap.outline.area_m2();
        }
    });
    all
}

/// The surfaces that make up most of a place's walls and ceiling.
fn skin(model: &Model, scene: &Scene, place: &Room) -> Vec<u32> {
    let starts = place.some_floor_points(4);
    let ways = around(Vector::z(), 32).map(|way| Vector::new(way.x, way.y, way.z.powi(3)).normalize());
    let rays: Vec<Ray> =
        starts.iter().cycle().zip(ways).map(|(foot, way)| Ray::new(foot + Vector::z(), way, f64::MAX)).collect();
    let hits = model.tracer.cast(&rays).into_iter().flatten();
    let mut surfaces: Vec<u32> =
        hits.map(|hit| scene.polygons.surfaces[model.facets[hit.facet].polygon as usize]).collect();
    surfaces.sort_unstable();
    let is_on_floor = |surface: u32| {
        place.floor_facets.iter().any(|&facet| scene.polygons.surfaces[model.facets[facet].polygon as usize] == surface)
    };
    // The earth round a cellar also shows the outside of the cellar's wall.
    let main = surfaces
        .chunk_by(|a, b| a == b)
        .find(|run| 2 * run.len() > rays.len() && (is_on_floor(run[0]) || run.len() + 2 > rays.len()));
    main.map_or_else(|| surfaces.chunk_by(|a, b| a == b).map(|run| run[0]).collect(), |run| vec![run[0]])
}

/// The rooms among the walled places of each building, and a point in a space that would be one if it had a floor.
pub(crate) fn indoors(model: &Model, scene: &Scene, by_building: Vec<Vec<Room>>) -> (Vec<Room>, Option<Point>) {
    let buildings: Vec<usize> =
        by_building.iter().enumerate().flat_map(|(building, own)| vec![building; own.len()]).collect();
    let places = by_building.concat();
    let locator = Locator::new(&places);
    let glass = pores::of_glass(model, &locator);
    let envelopes = envelopes(model, scene, &locator, &glass);
    let has_glass = model.materials.iter().any(Material::transmits);
    let is_dark = |place: usize| envelopes[place].is_dark(&places[place]);
    let mut is_lit = vec![false; by_building.len()];
    (0..places.len()).filter(|&place| !is_dark(place)).for_each(|place| is_lit[buildings[place]] = true);

    let mut kept: Vec<usize> = (0..places.len()).collect();
    let skins: Vec<Vec<u32>> = places.par_iter().map(|place| skin(model, scene, place)).collect();
    let in_lit_rooms: FxHashSet<u32> = (0..places.len())
        .filter(|&place| !is_dark(place) && places[place].roofless_share < 0.1)
        .flat_map(|place| skins[place].clone())
        .collect();
    let is_block = |place: usize| {
        // Terrain and context are often not closed, but each is all of one thing that no room is made of.
        let is_foreign =
            !in_lit_rooms.is_empty() && matches!(skins[place][..], [only] if !in_lit_rooms.contains(&only));
        let is_high = places[place].height_m.is_some_and(|height| height > HIGHEST_DARK_ROOM_M);
        is_dark(place)
            && envelopes[place].doorways < 1.0
            && (is_high || is_foreign || (places[place].is_in_solid && has_glass))
    };
    kept.retain(|&place| !is_block(place));
    // A landing is small, open to its stair, and at a height where there is nothing else.
    let is_open_nook = |place: usize| {
        places[place].area_m2 < LARGEST_LANDING_M2 && envelopes[place].doorways + envelopes[place].voids > 3.0
    };
    let is_beside = |place: usize, other: usize| {
        buildings[place] == buildings[other] && (places[place].floor_z - places[other].floor_z).abs() < 0.25
    };
    let rest = kept.clone();
    let is_landing =
        |place: usize| is_open_nook(place) && rest.iter().all(|&other| is_open_nook(other) || !is_beside(place, other));
    // Alone, any of these is what the model is about.
    let mut unless_all = |is_no_room: &dyn Fn(usize) -> bool| {
        if !kept.iter().all(|&place| is_no_room(place)) {
            kept.retain(|&place| !is_no_room(place));
        }
    };
    unless_all(&|place| places[place].is_in_solid);
    // A top storey whose roof was hidden for the export still has its windows.
    unless_all(&|place| {
        places[place].roofless_share > 0.5
            && envelopes[place].glazed < envelopes[place].shared.max(0.02 * places[place].area_m2)
    });
    unless_all(&|place| {
        has_glass && places[place].roofless_share <= 0.5 && envelopes[place].is_weathered(&places[place])
    });
    unless_all(&is_landing);
    unless_all(&|place| !is_lit[buildings[place]]);

    // What is walled above such a space is the top of its ceiling.
    let floorless = floorless(model, &glass);
    kept.retain(|&place| !floorless.iter().any(|point| places[place].floor_under(point).is_some_and(|z| z > point.z)));
    (kept.into_iter().map(|place| places[place].clone()).collect(), floorless.first().copied())
}

/// Points behind glass that have a roof and walls, and nothing below.
fn floorless(model: &Model, glass: &[Pore]) -> Vec<Point> {
    let roomless = glass
        .par_iter()
        .filter(|pore| pore.rooms[0].is_none() && pore.normal.z.abs() < 0.5 && pore.outline.area_m2() > 0.05);
    let is_floorless = |point: &Point| {
        let level = (0..8).map(|k| 0.785 * f64::from(k) + 0.2).map(|turn| Vector::new(turn.cos(), turn.sin(), 0.0));
        let rays: Vec<Ray> =
            [-Vector::z(), Vector::z()].into_iter().chain(level).map(|way| Ray::new(*point, way, 1e3)).collect();
        let hits = model.tracer.cast(&rays);
        hits[0].is_none() && hits[1].is_some_and(|roof| roof.distance < 6.0) && hits[2..].iter().all(Option::is_some)
    };
    roomless
        .flat_map_iter(|pore| [0.9, -0.9].map(|m| pore.outline.middle() + pore.normal * m))
        .filter(is_floorless)
        .collect()
}
