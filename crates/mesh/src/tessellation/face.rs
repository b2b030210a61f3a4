//! Covers one planar face with triangles that follow its outline and the lines where other surfaces meet it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use nalgebra::{Point2, Vector2};
use rustc_hash::{FxHashMap, FxHashSet};
use scene::{Point, Vector};
use spade::handles::FixedVertexHandle;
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
/// Triangles that cover less of their face have left a hole in it.
const LEAST_COVERED: f64 = 0.98;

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
    let is_detail = !face.is_large() && f64::from(face.extent_m) < 2.0 * edge_m(&model.outline(first as usize).0[0]);
    // No face may take a run down, whatever the triangulator makes of it.
    let fitted = || catch_unwind(AssertUnwindSafe(|| fitted(model, facets, edge_m))).ok().flatten();
    (!is_detail)
        .then(fitted)
        .flatten()
        .filter(|triangles| fills(model, facets, triangles))
        .unwrap_or_else(|| plain(model, facets))
}

/// The facets as they are.
fn plain(model: &Model, facets: &[u32]) -> Vec<([Point; 3], u32)> {
    let halves = |&facet: &u32| {
        let [a, b, c, d] = model.facets[facet as usize].points(&model.vertices);
        [([a, b, c], facet), ([a, c, d], facet)].into_iter().take(if c == d { 1 } else { 2 })
    };
    facets.iter().flat_map(halves).collect()
}

/// Whether some triangles leave no hole in the facets.
fn fills(model: &Model, facets: &[u32], triangles: &[([Point; 3], u32)]) -> bool {
    let covered_m2: f64 = triangles.iter().map(|([a, b, c], _)| (b - a).cross(&(c - a)).norm() / 2.0).sum();
    covered_m2 >= LEAST_COVERED * facets.iter().map(|&facet| model.area_m2(facet as usize)).sum::<f64>()
}

fn fitted(model: &Model, facets: &[u32], edge_m: &impl Fn(&Point) -> f64) -> Option<Vec<([Point; 3], u32)>> {
    let face = model.face_of(facets[0] as usize);
    let mut lines = outline(model, facets);
    let &[origin, end] = lines.iter().max_by(|a, b| (a[1] - a[0]).norm().total_cmp(&(b[1] - b[0]).norm()))?;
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
        constrain(&mut triangulation, &chart, [from, to])?;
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
    Some(triangulation.inner_faces().filter_map(within).collect())
}

/// Makes a line an edge. Where it crosses another, both are bent through the nearest point of the grain. spade's own
/// splitting takes the crossing as it is, and panics on lines that nearly coincide.
fn constrain(
    triangulation: &mut ConstrainedDelaunayTriangulation<Site>,
    chart: &Chart,
    ends: [FixedVertexHandle; 2],
) -> Option<()> {
    let mut waiting = vec![ends];
    let mut tried = FxHashSet::default();
    while let Some([from, to]) = waiting.pop() {
        // Lines that run along each other would be bent back and forth for ever. One of them is enough.
        if from == to || !triangulation.try_add_constraint(from, to).is_empty() || !tried.insert([from, to]) {
            continue;
        }
        let crossed = triangulation.get_conflicting_edges_between_vertices(from, to).next()?;
        let [left, right] = crossed.vertices().map(|vertex| vertex.fix());
        let crossed = crossed.as_undirected().fix();
        let [a, b, c, d] = [from, to, left, right]
            .map(|vertex| Point2::from(<[f64; 2]>::from(triangulation.vertex(vertex).position())));
        let at = a.lerp(&b, ((c - a).perp(&(d - c)) / (b - a).perp(&(d - c))).clamp(0.0, 1.0));
        let site = chart.site(chart.raise(at.x, at.y));
        triangulation.remove_constraint_edge(crossed);
        let known = triangulation.locate_vertex(site.flat).map(|vertex| vertex.fix());
        let bend = known.or_else(|| triangulation.insert(site).ok())?;
        waiting.extend([from, to, left, right].map(|end| [end, bend]));
    }
    Some(())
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use scene::{Material, Scene};

    use super::*;

    /// A floor of 16 m2 with upright sheets that stand on it.
    fn floor_under(sheets: &[[f64; 4]]) -> Model {
        let mut scene = Scene::default();
        let surface = scene.add_surface(Material::matte("all", 0.5));
        scene.add_polygon(surface, &[[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [4.0, 4.0, 0.0], [0.0, 4.0, 0.0]]);
        for (&[x0, y0, x1, y1], number) in sheets.iter().zip(0..) {
            // Each leans its own way, so that repair does not make them one.
            let lean = 0.05 * f64::from(number);
            scene.add_polygon(
                surface,
                &[[x0, y0, -0.2], [x1, y1, -0.2], [x1, y1, 0.2], [x0, y0, 0.2]].map(|[x, y, z]| [x, y + lean * z, z]),
            );
        }
        crate::repair(&scene)
    }

    fn floor_of(model: &Model) -> &[u32] {
        model.facets_by_face.of((0..model.faces.len()).find(|&face| model.faces[face].normal.z.abs() > 0.99).unwrap())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 200, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn lines_that_nearly_coincide_leave_a_whole_fine_floor(offsets in prop::collection::vec([-3e-4..3e-4, -3e-4..3e-4, 0.0..0.4, 0.0..0.4], 2..12)) {
            let model = floor_under(&offsets.iter().map(|[a, b, c, d]: &[f64; 4]| [0.3 + c, 1.0 + a + 0.5 * c, 3.3 + d, 2.5 + b + 0.5 * d]).collect::<Vec<_>>());
            let triangles = fitted(&model, floor_of(&model), &|_| 0.3).unwrap();
            let area_m2: f64 = triangles.iter().map(|([a, b, c], _)| (b - a).cross(&(c - a)).z / 2.0).sum();
            prop_assert!((area_m2 - 16.0).abs() < 1e-3 && triangles.len() > 200, "{area_m2}");
        }
    }

    #[test]
    fn a_face_whose_triangulation_fails_gets_plain_triangles() {
        let model = floor_under(&[]);
        assert_eq!(cover(&model, floor_of(&model), &|_| panic!("a fault within the triangulation")).len(), 2);
    }
}
