//! Covers one planar face with triangles that follow its outline and the lines where other surfaces meet it.

use nalgebra::{Point2, Vector2};
use rustc_hash::FxHashMap;
use scene::{Point, Vector};
use spade::{ConstrainedDelaunayTriangulation, HasPosition, Triangulation};
use visibility::{Bounds, Bvh};

use super::triangles::edge;
use crate::convex::{Plane, nearest_on_segment};
use crate::model::Model;

/// A surface that ends this near the face touches it.
const TOUCHING_M: f64 = 3e-4;
/// A cut this near the outline is the outline.
const ALONG_OUTLINE_M: f64 = 1.5e-3;
/// Coordinates in the plane are rounded to this, so that lines which are meant to coincide do.
const GRAIN_M: f64 = 1.0 / 16384.0;

struct Site {
    flat: spade::Point2<f64>,
    point: Point,
}

impl HasPosition for Site {
    type Scalar = f64;
    fn position(&self) -> spade::Point2<f64> {
        self.flat
    }
}

struct Chart {
    origin: Point,
    axes: [Vector; 2],
}

impl Chart {
    fn flatten(&self, point: &Point) -> Point2<f64> {
        self.axes.map(|axis| axis.dot(&(point - self.origin))).into()
    }

    fn raise(&self, x: f64, y: f64) -> Point {
        self.origin + self.axes[0] * x + self.axes[1] * y
    }

    fn site(&self, point: Point) -> Site {
        let flat = self.flatten(&point).map(|c| (c / GRAIN_M).round() * GRAIN_M);
        Site { flat: spade::Point2::new(flat.x, flat.y), point }
    }
}

/// Triangles over some facets of one face, each with the facet that it lies in and wound as that one is.
pub fn cover(model: &Model, facets: &[u32], edge_m: &impl Fn(&Point) -> f64) -> Vec<([Point; 3], u32)> {
    let Some(&first) = facets.first() else { return Vec::new() };
    let face = model.face_of(first as usize);
    if !face.is_large() && f64::from(face.extent_m) < 2.0 * edge_m(&model.outline(first as usize).0[0]) {
        let halves = |&facet: &u32| {
            let [a, b, c, d] = model.facets[facet as usize].points(&model.vertices);
            [([a, b, c], facet), ([a, c, d], facet)].into_iter().take(if c == d { 1 } else { 2 })
        };
        return facets.iter().flat_map(halves).collect();
    }

    let mut lines = outline(model, facets);
    let Some(&[origin, end]) = lines.iter().max_by(|a, b| (a[1] - a[0]).norm().total_cmp(&(b[1] - b[0]).norm())) else {
        return Vec::new();
    };
    let plane = Plane::through(&origin, face.normal.cast().normalize());
    let across = plane.normal.cross(&(end - origin)).normalize();
    let chart = Chart { origin, axes: [across.cross(&plane.normal), across] };
    let far = Point2::new(f64::MAX, f64::MAX);
    let (low, high) = lines
        .iter()
        .flatten()
        .map(|end| chart.flatten(end))
        .fold((far, -far), |(low, high), end| (low.inf(&end), high.sup(&end)));
    let cuts = cuts(model, facets, &plane, &chart, [low, high], &Lines::new(&lines));
    lines.extend(cuts);

    let mut triangulation = ConstrainedDelaunayTriangulation::<Site>::new();
    let mut pieces = Vec::new();
    lines.iter().for_each(|&[from, to]| divide(from, to, edge_m, &mut pieces));
    let ends: Vec<_> = pieces.iter().map(|piece| piece.map(|end| triangulation.insert(chart.site(end)).ok())).collect();
    for (from, to) in ends.into_iter().filter_map(|[from, to]| from.zip(to)).filter(|(from, to)| from != to) {
        triangulation.add_constraint_and_split(from, to, |flat| Site { flat, point: chart.raise(flat.x, flat.y) });
    }
    let lines = Lines::new(&pieces);
    let outlines: Vec<_> = facets.iter().map(|&facet| model.outline(facet as usize)).collect();
    let by_place =
        Bvh::new(&outlines.iter().map(|outline| Bounds::around(outline.0.iter().copied())).collect::<Vec<_>>());
    let facet_at = |point: &Point| {
        let mut found = None;
        by_place.near(&Bounds::around([*point]).padded(0.003), |place| {
            found =
                found.or_else(|| outlines[place].fences().all(|fence| fence.height(point) <= 1e-7).then_some(place));
        });
        found
    };
    let mut cells = vec![(low, high - low)];
    while let Some((corner, size)) = cells.pop() {
        let centre = chart.raise(corner.x + size.x / 2.0, corner.y + size.y / 2.0);
        let wanted_m = edge_m(&centre);
        let axis = size.imax();
        if size[axis] > 1.4 * wanted_m {
            let half = Vector2::ith(axis, size[axis] / 2.0);
            cells.extend([(corner, size - half), (corner + half, size - half)]);
        } else if !lines.is_near(&centre, 0.3 * size[axis].min(wanted_m)) && facet_at(&centre).is_some() {
            triangulation.insert(chart.site(centre)).ok();
        }
    }

    let within = |face: spade::handles::FaceHandle<spade::handles::InnerTag, Site, _, _, _>| {
        let [a, b, c] = face.vertices().map(|vertex| vertex.data().point);
        let place = facet_at(&Point::from((a.coords + b.coords + c.coords) / 3.0))?;
        Some((
            if outlines[place].area_vector().dot(&plane.normal) > 0.0 { [a, b, c] } else { [a, c, b] },
            facets[place],
        ))
    };
    triangulation.inner_faces().filter_map(within).collect()
}

/// The edges that no two facets of the same materials share.
fn outline(model: &Model, facets: &[u32]) -> Vec<[Point; 2]> {
    let mut edges = Vec::new();
    for facet in facets.iter().map(|&facet| &model.facets[facet as usize]) {
        let corners = facet.vertices();
        let [front, back] = facet.materials;
        edges.extend(
            (0..corners.len()).map(|k| (edge(corners[k], corners[(k + 1) % corners.len()]), edge(front, back))),
        );
    }
    let mut uses = FxHashMap::default();
    edges.iter().for_each(|key| *uses.entry(*key).or_insert(0) += 1);
    edges.iter().filter(|key| uses[key] != 2).map(|(ends, _)| ends.map(|end| model.vertices[end as usize])).collect()
}

/// Where other surfaces touch or cross the face, within its rectangle.
fn cuts(
    model: &Model,
    facets: &[u32],
    plane: &Plane,
    chart: &Chart,
    [low, high]: [Point2<f64>; 2],
    outline: &Lines,
) -> Vec<[Point; 2]> {
    let own = model.facets[facets[0] as usize].face;
    let mut others = Vec::new();
    for &facet in facets {
        let bounds = model.facets[facet as usize].bounds(&model.vertices).padded(TOUCHING_M as f32);
        model.tracer.bvh().near(&bounds, |other| others.extend((model.facets[other].face != own).then_some(other)));
    }
    others.sort_unstable();
    others.dedup();
    let fences: [Plane; 4] = std::array::from_fn(|k| {
        let (corner, sign) = [(low, -1.0), (high, 1.0)][k % 2];
        Plane::through(&chart.raise(corner.x, corner.y), chart.axes[k / 2] * sign)
    });
    let cut = |other: usize| {
        let polygon = model.outline(other).below(fences);
        let [lowest, highest] = polygon.heights(plane);
        let height_m = match (lowest < -TOUCHING_M, highest > TOUCHING_M) {
            (true, true) => 0.0,
            (false, true) => TOUCHING_M,
            (true, false) => -TOUCHING_M,
            (false, false) => return None,
        };
        let ends =
            polygon.crossing(&Plane { offset: plane.offset + height_m, ..*plane })?.map(|end| plane.project(&end));
        let frames_it =
            [0.0, 0.5, 1.0].iter().all(|&share| outline.is_near(&ends[0].lerp(&ends[1], share), ALONG_OUTLINE_M));
        ((ends[1] - ends[0]).norm() > ALONG_OUTLINE_M && !frames_it).then_some(ends)
    };
    others.into_iter().filter_map(cut).collect()
}

/// Halves a line until its pieces are short enough. The faces on both sides of it get the same pieces.
fn divide(from: Point, to: Point, edge_m: &impl Fn(&Point) -> f64, pieces: &mut Vec<[Point; 2]>) {
    let middle = nalgebra::center(&from, &to);
    if (to - from).norm() <= 1.4 * edge_m(&middle) {
        return pieces.push([from, to]);
    }
    divide(from, middle, edge_m, pieces);
    divide(middle, to, edge_m, pieces);
}

struct Lines<'a> {
    lines: &'a [[Point; 2]],
    bvh: Bvh,
}

impl<'a> Lines<'a> {
    fn new(lines: &'a [[Point; 2]]) -> Self {
        Self { lines, bvh: Bvh::new(&lines.iter().map(|&ends| Bounds::around(ends).padded(1e-4)).collect::<Vec<_>>()) }
    }

    fn is_near(&self, point: &Point, reach_m: f64) -> bool {
        let mut is_near = false;
        self.bvh.near(&Bounds::around([*point]).padded(reach_m as f32), |line| {
            let [from, to] = &self.lines[line];
            is_near |= (nearest_on_segment(from, to, point) - point).norm() < reach_m;
        });
        is_near
    }
}
