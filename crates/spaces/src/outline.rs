//! Traces a room's floor as outlines.

use nalgebra::{Point2, Vector2};
use rustc_hash::FxHashMap;
use scene::{Point, Space};

use crate::room::Room;
use crate::stated::{encloses, signed_area_m2};

impl Room {
    /// The spaces that would state it: one for each separate part of its floor.
    pub fn spaces(&self) -> Vec<Space> {
        let (outlines, holes): (Vec<_>, Vec<_>) = self.rings().into_iter().partition(|ring| signed_area_m2(ring) > 0.0);
        let space = |outline: Vec<Point>| Space {
            name: self.name.clone(),
            holes: holes.iter().filter(|hole| encloses(&outline, &hole[0])).cloned().collect(),
            outline,
            height_m: None,
            ..Space::default()
        };
        outlines.into_iter().map(space).collect()
    }

    /// Each has the floor on its left.
    fn rings(&self) -> Vec<Vec<Point>> {
        let walls = self.walls_within(0.1);
        let cell_m = self.raster.cell_m;
        // Where the way out of a cell meets a wall, or else the cell's border.
        let border = |cell: usize, step: Vector2<isize>| {
            let from = self.raster.centre(cell);
            let way = step.cast::<f64>();
            let crossing = |[a, b]: &[Point2<f64>; 2]| {
                let [distance_m, share] = [b - a, way].map(|other| (a - from).perp(&other) / way.perp(&(b - a)));
                ((0.0..=1.0).contains(&share) && (0.0..=cell_m).contains(&distance_m)).then_some(distance_m)
            };
            from + way * walls.iter().filter_map(crossing).reduce(f64::min).unwrap_or(cell_m / 2.0)
        };
        let edges: Vec<(usize, Vector2<isize>)> = self.edges().collect();
        let mut left: FxHashMap<_, usize> =
            edges.iter().map(|&(cell, step)| ((self.place_of(cell), step), cell)).collect();
        let mut rings = Vec::new();
        for (first, mut step) in edges {
            let mut place = self.place_of(first);
            let mut points: Vec<(Point2<f64>, Vector2<isize>)> = Vec::new();
            while let Some(cell) = left.remove(&(place, step)) {
                points.push((border(cell, step), step));
                let ahead = Vector2::new(-step.y, step.x);
                (place, step) = match [place + ahead, place + ahead + step].map(|next| self.has_cell_at(next)) {
                    [false, _] => (place, ahead),
                    [true, false] => (place + ahead, step),
                    [true, true] => (place + ahead + step, -ahead),
                };
            }
            let corner = |k: usize| {
                let [(a, way), (b, next)] = [points[k], points[(k + 1) % points.len()]];
                (way != next).then(|| if way.x != 0 { Point2::new(a.x, b.y) } else { Point2::new(b.x, a.y) })
            };
            let ring = straightened((0..points.len()).filter_map(corner).collect(), cell_m);
            if ring.len() >= 3 {
                rings.push(ring.iter().map(|flat| self.raster.raise(flat, self.floor_z)).collect());
            }
        }
        rings
    }
}

/// Without the corners that only the raster made along slanting walls, by Douglas and Peucker's rule.
fn straightened(mut ring: Vec<Point2<f64>>, tolerance_m: f64) -> Vec<Point2<f64>> {
    let Some(start) =
        (0..ring.len()).max_by(|&a, &b| (ring[a] - ring[0]).norm().total_cmp(&(ring[b] - ring[0]).norm()))
    else {
        return ring;
    };
    ring.rotate_left(start);
    ring.push(ring[0]);
    let mut kept = vec![0];
    let mut ends = vec![ring.len() - 1];
    while let Some(&last) = ends.last() {
        let first = kept[kept.len() - 1];
        let chord = (ring[last] - ring[first]).try_normalize(1e-9);
        let off_m =
            |k: usize| chord.map_or((ring[k] - ring[first]).norm(), |chord| chord.perp(&(ring[k] - ring[first])).abs());
        match (first + 1..last).max_by(|&a, &b| off_m(a).total_cmp(&off_m(b))).filter(|&k| off_m(k) > tolerance_m) {
            Some(farthest) => ends.push(farthest),
            None => kept.extend(ends.pop()),
        }
    }
    kept[1..].iter().map(|&k| ring[k]).collect()
}
