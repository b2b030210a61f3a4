//! Rooms that a file or a study states, and what they do to those that were inferred.

use indexmap::IndexMap;
use mesh::Model;
use nalgebra::{Point2, Rotation2, Vector2};
use rayon::prelude::*;
use scene::{Point, Scene, Space, Vector};

use visibility::Bounds;

use crate::heights::{HEAD_M, SAME_LEVEL_M};
use crate::raster::Raster;
use crate::room::{LEAST_AREA_M2, Room};

fn sides(ring: &[Point]) -> impl Iterator<Item = [Point; 2]> + Clone {
    (0..ring.len()).map(|k| [ring[k], ring[(k + 1) % ring.len()]])
}

/// Positive if it runs anticlockwise.
pub(crate) fn signed_area_m2(ring: &[Point]) -> f64 {
    sides(ring).map(|[a, b]| (a - ring[0]).xy().perp(&(b - ring[0]).xy())).sum::<f64>() / 2.0
}

pub(crate) fn encloses(ring: &[Point], at: &Point) -> bool {
    let passing = sides(ring).filter(|[a, b]| (a.y <= at.y) != (b.y <= at.y));
    passing.filter(|[a, b]| a.x + (b.x - a.x) * (at.y - a.y) / (b.y - a.y) > at.x).count() % 2 == 1
}

pub(crate) fn covers(space: &Space, at: &Point) -> bool {
    encloses(&space.outline, at) && !space.holes.iter().any(|hole| encloses(hole, at))
}

impl Room {
    /// The floor that a function gives, on a raster that holds some corners. `None` if no cell has any.
    fn sampled(
        turn: Rotation2<f64>,
        corners: impl Iterator<Item = Point> + Clone,
        floor_under: impl Fn(&Point) -> Option<f64> + Sync,
        walls: Vec<[Point; 2]>,
        area_m2: f64,
    ) -> Option<Self> {
        let floor_z = corners.clone().map(|corner| corner.z).reduce(f64::min)?;
        let flat = corners.map(|corner| turn.inverse_transform_point(&corner.xy()));
        let extent = [flat.clone().reduce(|a, b| a.inf(&b))?, flat.reduce(|a, b| a.sup(&b))?];
        let raster = Raster::around(turn, extent[0], extent[1]);
        let of_cell =
            |cell: usize| floor_under(&raster.raise(&raster.centre(cell), floor_z)).map_or(f32::NAN, |z| z as f32);
        let mut room = Self::new(
            raster,
            (0..raster.len()).into_par_iter().map(of_cell).collect(),
            floor_z,
            extent,
            area_m2,
            [].into(),
        );
        // Where its parts meet there is no wall to keep away from.
        let is_seam = |[from, to]: &[Point; 2]| {
            let aside = Vector::z().cross(&(to - from)).try_normalize(1e-9).unwrap_or_default() * 0.01;
            [aside, -aside].iter().all(|aside| floor_under(&(from.lerp(to, 0.5) + aside)).is_some())
        };
        room.walls = walls.into_iter().filter(|wall| !is_seam(wall)).collect();
        room.cells().next()?;
        Some(room)
    }

    /// With its height, of which a stated room has all or none.
    pub(crate) fn measured(self, model: &Model) -> Self {
        let room = self.inspected(model);
        Self { roofless_share: if room.height_m.is_none() { 1.0 } else { 0.0 }, ..room }
    }

    /// Where a room was found at about the stated level, the floor follows that one's steps.
    fn of(parts: &[&Space], found: &[Room], model: &Model) -> Option<Self> {
        let rings = || parts.iter().flat_map(|space| space.holes.iter().chain([&space.outline]));
        let walls: Vec<[Point; 2]> = rings().flat_map(|ring| sides(ring)).collect();
        let area_of = |space: &&Space| {
            signed_area_m2(&space.outline).abs()
                - space.holes.iter().map(|hole| signed_area_m2(hole).abs()).sum::<f64>()
        };
        let floor_under = |at: &Point| {
            let z = parts.iter().find(|space| covers(space, at))?.outline[0].z;
            let alike = found.iter().filter(|room| (room.floor_z - z).abs() < SAME_LEVEL_M);
            Some(alike.filter_map(|room| room.floor_under(at)).next().unwrap_or(z))
        };
        // Along the way that most of its outline runs.
        let quadrupled = |[from, to]: &[Point; 2]| {
            let (sine, cosine) = (4.0 * (to.y - from.y).atan2(to.x - from.x)).sin_cos();
            (Vector2::new(cosine, sine), (to - from).xy().norm())
        };
        let support = |way: Vector2<f64>| {
            walls.iter().map(quadrupled).filter(|other| other.0.dot(&way) > 0.999).map(|other| other.1).sum::<f64>()
        };
        let ways = walls.iter().step_by(walls.len() / 200 + 1).map(|wall| quadrupled(wall).0);
        let way = ways.max_by(|&a, &b| support(a).total_cmp(&support(b)))?;
        let turn = Rotation2::new(way.y.atan2(way.x) / 4.0);
        let corners = parts.iter().flat_map(|space| space.outline.iter().copied());
        let room = Self::sampled(turn, corners, floor_under, walls, parts.iter().map(area_of).sum())?.measured(model);
        Some(Self {
            name: parts[0].name.clone(),
            is_stated: true,
            storey_name: parts[0].storey.clone(),
            categories: parts[0].categories.clone(),
            kind: parts[0].kind,

            height_m: parts.iter().find_map(|space| space.height_m).or(room.height_m),
            ..room
        })
    }

    fn floor_bounds(&self) -> Bounds {
        Bounds::around(self.cells().map(|cell| self.floor_point(cell)))
    }

    /// Takes away the floor that other rooms have, which lies within those bounds. `None` if what is left is no room.
    fn without(mut self, others: &[Room], bounds: &[Bounds]) -> Option<Self> {
        let reach = self.floor_bounds().padded(HEAD_M as f32);
        let others: Vec<&Room> =
            others.iter().zip(bounds).filter(|own| own.1.overlaps(&reach)).map(|own| own.0).collect();
        let is_taken = |point: Point| {
            others.iter().any(|other| other.floor_under(&point).is_some_and(|z| (z - point.z).abs() < HEAD_M))
        };
        let (taken, left): (Vec<usize>, Vec<usize>) = self.cells().partition(|&cell| is_taken(self.floor_point(cell)));
        let taken_m2 = taken.len() as f64 * self.raster.cell_m.powi(2);
        // Neighbours' rasters overlap a little along the line that they share.
        if taken_m2 < 0.06 * self.size_m().sum() {
            return Some(self);
        }
        taken.iter().for_each(|&cell| self.floor[cell] = f32::NAN);
        self.area_m2 *= left.len() as f64 / (left.len() + taken.len()) as f64;
        let centres = || left.iter().map(|&cell| self.raster.centre(cell));
        let half = Vector2::repeat(self.raster.cell_m / 2.0);
        let near = |edge: Point2<f64>, old: Point2<f64>| {
            edge.coords
                .zip_map(&old.coords, |edge, old| if (edge - old).abs() < 2.0 * half.x { old } else { edge })
                .into()
        };
        self.extent = [
            near(centres().reduce(|a, b| a.inf(&b))? - half, self.extent[0]),
            near(centres().reduce(|a, b| a.sup(&b))? + half, self.extent[1]),
        ];
        (self.area_m2 >= LEAST_AREA_M2 && self.is_wide_enough()).then_some(self)
    }
}

/// Stated rooms, and what they leave of the found ones. Where stated ones overlap, the smaller has the floor.
pub fn with_stated(model: &Model, found: Vec<Room>, spaces: &[Space]) -> Vec<Room> {
    let mut by_name = IndexMap::<&str, Vec<&Space>>::new();
    spaces.iter().for_each(|space| by_name.entry(&space.name).or_default().push(space));
    let parts: Vec<Vec<&Space>> = by_name.into_values().collect();
    let mut stated: Vec<Room> = parts.par_iter().filter_map(|parts| Room::of(parts, &found, model)).collect();
    stated.sort_by(|a, b| a.area_m2.total_cmp(&b.area_m2));
    let bounds: Vec<Bounds> = stated.par_iter().map(Room::floor_bounds).collect();
    let cut = |(smaller, room): (usize, &Room)| room.clone().without(&stated[..smaller], &bounds);
    let mut rooms: Vec<Room> = stated.par_iter().enumerate().filter_map(cut).collect();
    rooms.par_extend(found.into_par_iter().filter_map(|room| room.without(&stated, &bounds)));
    rooms
}

/// Several rooms as one, which takes after the first.
pub fn joined(parts: &[Room]) -> Option<Room> {
    let [first, _, ..] = parts else { return parts.first().cloned() };
    let walls_of = |room: &Room| {
        room.walls_within(0.5)
            .into_iter()
            .map(|wall| wall.map(|end| room.raster.raise(&end, room.floor_z)))
            .collect::<Vec<_>>()
    };
    let floor_under = |at: &Point| parts.iter().find_map(|room| room.floor_under(at));
    let area_m2 = parts.iter().map(|room| room.area_m2).sum();
    let whole =
        Room::sampled(first.raster.turn, parts.iter().flat_map(Room::corners), floor_under, Vec::new(), area_m2)?;
    Some(Room {
        area_m2,
        roofless_share: parts.iter().map(|room| room.roofless_share * room.area_m2).sum::<f64>() / area_m2,
        height_m: parts.iter().filter_map(|room| room.height_m).reduce(f64::max),
        walls: parts.iter().flat_map(walls_of).collect(),
        floor_z: whole.floor_z,
        raster: whole.raster,
        floor: whole.floor,
        extent: whole.extent,
        ..first.clone()
    })
}

/// The floor that some polygons stand for: the bottom of a solid that is as high as a room, or else their top.
pub fn floors_of(scene: &Scene, polygons: &[usize], name: &str) -> Vec<Space> {
    let heights = || polygons.iter().flat_map(|&polygon| scene.polygons.points(polygon)).map(|corner| corner.z);
    let [low, high] = [heights().fold(f64::MAX, f64::min), heights().fold(f64::MIN, f64::max)];
    let is_solid = high - low >= HEAD_M;
    let level = polygons.iter().filter(|&&polygon| {
        let area = scene.polygons.area_vector(polygon);
        area.z.abs() > 0.9 * area.norm()
    });
    let outlines: Vec<Vec<Point>> = level.map(|&polygon| scene.polygons.points(polygon).collect()).collect();
    let is_floor = |own: &&Vec<Point>| {
        let inside = Point::from(own.iter().map(|corner| corner.coords).sum::<Vector>() / own.len() as f64);
        let is_better =
            |other: &Vec<Point>| if is_solid { other[0].z < own[0].z - 1e-3 } else { other[0].z > own[0].z + 1e-3 };
        (!is_solid || own[0].z < high - HEAD_M + 1e-3)
            && !outlines.iter().any(|other| is_better(other) && encloses(other, &inside))
    };
    let height_m = is_solid.then_some(high - low);
    let space =
        |outline: &Vec<Point>| Space { name: name.to_owned(), outline: outline.clone(), height_m, ..Space::default() };
    outlines.iter().filter(is_floor).map(space).collect()
}
