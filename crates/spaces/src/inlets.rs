//! Light checks the list of windows: all direct sky on a room's plane must come through one of them.

use mesh::{Convex, Model};
use rustc_hash::FxHashSet;
use scene::{Point, Vector};
use visibility::{LANES, Ray};

use crate::locator::Locator;
use crate::sight::{MOST_PANES, PAST_PANE_M, around, transmits};
use crate::window::{Window, grown};

const DIRECTIONS: usize = 256;
const PLANE_M: f64 = 0.85;
/// The share of a room's direct sky that may come by other ways.
const MOST_UNACCOUNTED: f64 = 0.01;

/// Sky that reaches a room by no window.
#[derive(Clone, Copy, Debug)]
pub struct Leak {
    pub room: usize,
    /// Of all its direct sky.
    pub share: f64,
    pub place: Point,
}

/// Glass that lets light into a room, and is in no window.
pub(crate) struct Inlet {
    pub facet: usize,
    pub room: usize,
    pub outward: Vector,
}

/// What rays can be accounted to.
pub(crate) struct Listed {
    is_in_window: Vec<bool>,
    gaps: Vec<Convex>,
}

impl Listed {
    pub fn new(model: &Model, windows: &[Window]) -> Self {
        let mut is_in_window = vec![false; model.facets.len()];
        let facets = windows.iter().filter(|window| window.room.is_some()).flat_map(|window| &window.facets);
        facets.for_each(|&facet| is_in_window[facet as usize] = true);
        let gaps =
            windows.iter().filter(|window| !window.is_glazed).map(|window| grown(&window.outline, 0.15)).collect();
        Self { is_in_window, gaps }
    }

    fn has(&self, path: &Path) -> bool {
        let crosses = |gap: &Convex| {
            let plane = gap.plane();
            let distance_m = -plane.height(&path.from) / plane.normal.dot(&path.way);
            distance_m > 0.0 && gap.fences().all(|fence| fence.height(&(path.from + path.way * distance_m)) <= 0.0)
        };
        path.panes.iter().any(|pane| self.is_in_window[pane.0]) || self.gaps.iter().any(crosses)
    }
}

/// A ray that reaches the sky.
struct Path {
    from: Point,
    way: Vector,
    /// Each with its distance.
    panes: Vec<(usize, f64)>,
}

impl Path {
    /// The last room that it passes through, and how far it has gone by then.
    fn last_room(&self, model: &Model, locator: &Locator, first: usize) -> (usize, f64) {
        const STEP_M: f64 = 0.1;
        /// It has left once it has been in no room for this many steps.
        const LOST: u32 = 12;
        let mut last = (first, 0);
        for step in 1.. {
            match locator.holding(model, &(self.from + self.way * STEP_M * f64::from(step))) {
                Some(room) => last = (room, step),
                None if step > last.1 + LOST => break,
                None => {}
            }
        }
        (last.0, STEP_M * f64::from(last.1))
    }
}

fn paths_to_sky(model: &Model, starts: &[Point]) -> Vec<Path> {
    // Each packet starts at one point, and each point has directions of its own.
    let ways: Vec<Vector> = around(Vector::z(), DIRECTIONS * starts.len()).collect();
    let of_start = |(k, &from): (usize, &Point)| {
        ways.iter().skip(k).step_by(starts.len()).map(move |&way| Path { from, way, panes: Vec::new() })
    };
    let mut going: Vec<Path> = starts.iter().enumerate().flat_map(of_start).collect();
    let mut arrived = Vec::new();
    for _ in 0..MOST_PANES {
        let gone_m = |path: &Path| path.panes.last().map_or(0.0, |pane| pane.1 + PAST_PANE_M);
        let rays: Vec<Ray> =
            going.iter().map(|path| Ray::new(path.from + path.way * gone_m(path), path.way, f64::MAX)).collect();
        for (mut path, hit) in std::mem::take(&mut going).into_iter().zip(model.tracer.cast(&rays)) {
            match hit {
                None => arrived.push(path),
                Some(hit) if transmits(model, hit.facet) => {
                    path.panes.push((hit.facet, gone_m(&path) + f64::from(hit.distance)));
                    going.push(path);
                }
                Some(_) => {}
            }
        }
    }
    arrived
}

/// The glass that a room's list lacks, and the light that comes through no glass either.
pub(crate) fn audit(model: &Model, locator: &Locator, listed: &Listed, room: usize) -> (Vec<Inlet>, Option<Leak>) {
    let starts: Vec<Point> =
        locator.rooms[room].some_floor_points(LANES - 3).iter().map(|foot| foot + Vector::z() * PLANE_M).collect();
    let paths = paths_to_sky(model, &starts);
    let (by_glass, by_gaps): (Vec<&Path>, Vec<&Path>) =
        paths.iter().filter(|path| !listed.has(path)).partition(|path| !path.panes.is_empty());
    let inlet = |path: &&Path| {
        let (room, left_m) = path.last_room(model, locator, room);
        let facet = path.panes.iter().find(|pane| pane.1 >= left_m).or(path.panes.last())?.0;
        let normal = model.face_of(facet).normal.cast();
        Some(Inlet { facet, room, outward: normal * normal.dot(&path.way).signum() })
    };
    let share = by_gaps.len() as f64 / paths.len().max(1) as f64;
    // One ray may have found a hairline, and tells nothing of its share.
    let leak = (share > MOST_UNACCOUNTED && by_gaps.len() > 1).then(|| {
        let path = by_gaps[by_gaps.len() / 2];
        Leak { room, share, place: path.from + path.way * path.last_room(model, locator, room).1 }
    });
    // One path speaks for all that pass the same panes.
    let mut seen = FxHashSet::default();
    let is_new = |path: &&&Path| seen.insert(path.panes.iter().map(|pane| pane.0).collect::<Vec<_>>());
    (by_glass.iter().filter(is_new).filter_map(inlet).collect(), leak)
}
