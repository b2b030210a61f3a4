//! Parts a level into regions, joins those that only a beam parts, and keeps the ones that are rooms.

use std::collections::BTreeMap;
use std::sync::Arc;

use mesh::{Groups, compact};
use nalgebra::{Point2, Vector2};
use petgraph::unionfind::UnionFind;
use scene::Point;

use crate::floor_plan::Level;
use crate::heights::SAME_LEVEL_M;
use crate::raster::Raster;
use crate::room::{LEAST_AREA_M2, LEAST_WIDTH_M, Room};

/// A wider opening joins two spaces into one room.
const WIDEST_DOORWAY_M: f64 = 2.0;
/// The share of its outline that must be wall or window, with a roof and without.
const LEAST_WALLED: [f64; 2] = [0.6, 0.85];
/// The share of its floor that must be at the level or on steps from it; furniture covers the rest.
const LEAST_LEVEL_SHARE: f64 = 0.25;

pub(crate) fn rooms(level: &Level) -> Vec<Room> {
    let labels = labels(level);
    let count = labels.iter().max().map_or(0, |last| *last as usize + 1);
    let cells =
        Groups::new(count, labels.iter().copied().zip(0..).filter(|&(_, cell)| has_floor(level, cell as usize)));
    let walls: Arc<[[Point; 2]]> = level.walls.iter().map(|wall| wall.ends).collect();
    let outdoors = outdoors(level, &labels, count);
    let indoors = (0..count).filter(|&region| {
        !outdoors[region] && cells.of(region).len() as f64 * level.raster.cell_m.powi(2) >= LEAST_AREA_M2
    });
    indoors.filter_map(|region| room(level, &labels, &outdoors, cells.of(region), &walls)).collect()
}

fn has_floor(level: &Level, cell: usize) -> bool {
    !level.ground[cell].top_z.is_nan()
}

fn is_level(level: &Level, cell: usize) -> bool {
    (f64::from(level.ground[cell].top_z) - level.z).abs() < SAME_LEVEL_M
}

/// Every pair of neighbouring cells, and the axis that they lie along.
fn neighbours(raster: &Raster) -> impl Iterator<Item = (usize, usize, usize)> {
    let [columns, rows] = raster.counts;
    let cells = (0..rows - 1).flat_map(move |row| (0..columns - 1).map(move |column| row * columns + column));
    cells.flat_map(move |cell| [(cell, cell + 1, 0), (cell, cell + columns, 1)])
}

/// Which regions reach the raster's border.
fn outdoors(level: &Level, labels: &[u32], count: usize) -> Vec<bool> {
    let [columns, rows] = level.raster.counts;
    let mut outdoors = vec![false; count];
    let border = (0..columns).flat_map(|column| [column, (rows - 1) * columns + column]);
    for cell in border.chain((0..rows).flat_map(|row| [row * columns, row * columns + columns - 1])) {
        outdoors[labels[cell] as usize] = true;
    }
    outdoors
}

/// The region of each cell.
fn labels(level: &Level) -> Vec<u32> {
    let raster = &level.raster;
    let mut sets = UnionFind::<u32>::new(level.raster.len());
    let mut openings = Vec::new();
    let mut walls = Vec::new();
    for (a, b, axis) in neighbours(raster) {
        let link = level.links[a][axis];
        walls.extend(link.is_wall.then_some([a, b]));
        if link.is_wall || has_floor(level, a) != has_floor(level, b) {
            continue;
        }
        if link.is_lintel || (has_floor(level, a) && level.is_covered(a) != level.is_covered(b)) {
            openings.extend(has_floor(level, a).then_some((a, b)));
        } else {
            sets.union(a as u32, b as u32);
        }
    }
    let mut labels = sets.into_labeling();
    let mut count = compact(&mut labels);

    // Joining two regions can widen their opening to a third, so this repeats.
    for _ in 0..4 {
        let outdoors = outdoors(level, &labels, count);
        let mut sizes = vec![0_usize; count];
        let mut on_level = sizes.clone();
        let mut walled = sizes.clone();
        for (cell, &label) in labels.iter().enumerate() {
            sizes[label as usize] += 1;
            on_level[label as usize] += usize::from(is_level(level, cell));
        }
        walls.iter().flatten().for_each(|&cell| walled[labels[cell] as usize] += 1);
        // The reveal of a window is narrow, and has its sill for a floor.
        let is_reveal = |region: usize| {
            4 * on_level[region] < sizes[region]
                && sizes[region] as f64 * raster.cell_m < LEAST_WIDTH_M * walled[region] as f64
        };
        let mut borders: BTreeMap<[u32; 2], Vec<Point2<f64>>> = BTreeMap::new();
        for &(a, b) in openings.iter().filter(|(a, b)| labels[*a] != labels[*b]) {
            borders.entry([labels[a].min(labels[b]), labels[a].max(labels[b])]).or_default().push(raster.centre(a));
        }
        let mut neighbour_counts = vec![0; count];
        borders.keys().flatten().for_each(|&region| neighbour_counts[region as usize] += 1);
        // A patch of floor under a lamp or a cupboard belongs to the one room around it. One under a lintel has two.
        let is_small = |region: u32| sizes[region as usize] as f64 * raster.cell_m.powi(2) < LEAST_AREA_M2;
        let is_nook = |region: u32| neighbour_counts[region as usize] == 1 && is_small(region);
        let mut sets = UnionFind::<u32>::new(count);
        let mut joined = false;
        for ([a, b], points) in borders {
            let are_rooms = [a as usize, b as usize].iter().all(|&region| !outdoors[region] && !is_reveal(region));
            // The members of a truss chop the strip below it into pieces, each as narrow as a doorway.
            let are_pieces = is_small(a) && is_small(b);
            if are_rooms
                && (are_pieces || is_nook(a) || is_nook(b) || longest_run_m(points, raster.cell_m) > WIDEST_DOORWAY_M)
            {
                joined |= sets.union(a, b);
            }
        }
        if !joined {
            break;
        }
        let mut merged = sets.into_labeling();
        count = compact(&mut merged);
        labels.iter_mut().for_each(|label| *label = merged[*label as usize]);
    }
    labels
}

/// The span of the largest connected run of points, which are in the order of their rows.
fn longest_run_m(points: Vec<Point2<f64>>, cell_m: f64) -> f64 {
    let mut runs: Vec<[Point2<f64>; 2]> = Vec::new();
    for point in points {
        let is_near = |[low, high]: &mut [Point2<f64>; 2]| (point.sup(low).inf(high) - point).amax() < 2.5 * cell_m;
        let joined =
            runs.extract_if(.., is_near).fold([point; 2], |[low, high], run| [low.inf(&run[0]), high.sup(&run[1])]);
        runs.push(joined);
    }
    runs.iter().map(|[low, high]| (high - low).norm() + cell_m).fold(0.0, f64::max)
}

fn room(level: &Level, labels: &[u32], outdoors: &[bool], cells: &[u32], walls: &Arc<[[Point; 2]]>) -> Option<Room> {
    let whole = &level.raster;
    let label = labels[cells[0] as usize];
    let cells = || cells.iter().map(|&cell| cell as usize);
    let mut heights: Vec<f32> =
        cells().filter(|&cell| is_level(level, cell)).map(|cell| level.ground[cell].top_z).collect();
    let stepped = cells().filter(|&cell| level.ground[cell].other_floor().is_some()).count();
    let level_m2 = heights.len() as f64 * whole.cell_m.powi(2);
    if level_m2 < LEAST_LEVEL_SHARE * LEAST_AREA_M2
        || ((heights.len() + stepped) as f64) < LEAST_LEVEL_SHARE * cells().count() as f64
    {
        return None;
    }
    let middle = heights.len() / 2;
    let floor_z = *heights.select_nth_unstable_by(middle, f32::total_cmp).1;

    // Along the outline: the room's true extent and area, and how much of it is walled.
    let mut walled = 0.0;
    let mut open = 0.0;
    let mut area_cells = cells().count() as f64;
    let mut extent = [Point2::new(f64::MAX, f64::MAX), Point2::new(f64::MIN, f64::MIN)];
    for cell in cells() {
        for (axis, step) in [(0, 1), (1, whole.counts[0])] {
            for (other, link, end, sign) in
                [(cell + step, level.links[cell][axis], 0, 1.0), (cell - step, level.links[cell - step][axis], 1, -1.0)]
            {
                if labels[other] == label {
                    continue;
                }
                let clear = if link.is_wall || link.is_lintel { f64::from(link.clear[end]) / 255.0 } else { 0.5 };
                let edge = whole.centre(cell) + Vector2::ith(axis, sign * clear * whole.cell_m);
                extent = [extent[0].inf(&edge), extent[1].sup(&edge)];
                area_cells = area_cells + clear - 0.5;
                let is_unglazed_window =
                    link.is_sill && (link.is_lintel || level.is_covered(cell)) && !level.is_covered(other);
                if link.is_wall || is_unglazed_window {
                    walled += 1.0;
                } else if outdoors[labels[other] as usize] || !(link.is_lintel || level.is_covered(other)) {
                    open += 1.0;
                }
            }
        }
    }
    let roofless_share = cells().filter(|&cell| !level.is_covered(cell)).count() as f64 / cells().count() as f64;
    if walled <= LEAST_WALLED[usize::from(roofless_share > 0.5)] * (walled + open) {
        return None;
    }

    let place = |cell: usize| Vector2::new(cell % whole.counts[0], cell / whole.counts[0]);
    let (low, high) = cells()
        .map(place)
        .fold((Vector2::repeat(usize::MAX), Vector2::zeros()), |(low, high), at| (low.inf(&at), high.sup(&at)));
    let raster = Raster {
        first: whole.centre(low.y * whole.counts[0] + low.x),
        counts: (high - low).add_scalar(1).into(),
        ..*whole
    };
    let mut floor = vec![f32::NAN; raster.len()];
    for cell in cells() {
        let at = place(cell) - low;
        floor[at.y * raster.counts[0] + at.x] = level.ground[cell].other_floor().unwrap_or(floor_z);
    }
    let room = Room::new(raster, floor, floor_z.into(), extent, area_cells * whole.cell_m.powi(2), walls.clone());
    room.is_wide_enough().then_some(Room { roofless_share, ..room })
}
