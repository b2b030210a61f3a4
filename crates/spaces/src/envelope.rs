//! Holds the spaces that a file states against its surfaces: which are outdoors, and which lack a floor or a ceiling.

use std::f64::consts::TAU;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scene::{Bsdf, Element, Material, Point, Role, Scene, Space, SpaceKind, Vector, is_among, words};
use visibility::{Bounds, Hit, LANES, Ray, Tracer};

use crate::heights::{FLOOR_REACH_M, HEAD_M};
use crate::stated::covers;

const POINTS: usize = 2 * LANES;
/// The shares of the level rays that meet nothing: on a terrace with no roof, and on one that is called so.
const LEAST_OPENNESS: [f64; 2] = [0.3, 0.03];
const OUTDOORS: &str = "balcon* *balkon* *terrace* *terrasse* terraza terrazz* terraco loggia patio court courtyard yard *hof \
    cour cortile garden garten jardin giardino tuin porch veranda* deck roof dach toit well exterior external outdoor* \
    outside aussen* außen* carport altan";

/// What was found of a space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    Outdoors,
    /// It lies over a hole in a slab.
    Void,
    FloorClosed,
    CeilingClosed,
}

/// Spread evenly over some triangles.
fn points_on(triangles: &[[Point; 3]]) -> Vec<Point> {
    let area = |[a, b, c]: &[Point; 3]| (b - a).cross(&(c - a)).norm();
    let sums: Vec<f64> = triangles
        .iter()
        .scan(0.0, |sum, own| {
            *sum += area(own);
            Some(*sum)
        })
        .collect();
    let point = |k: usize| {
        let wanted = sums[sums.len() - 1] * (k as f64 + 0.5) / POINTS as f64;
        let [a, b, c] = triangles[sums.partition_point(|sum| *sum < wanted).min(sums.len() - 1)];
        let [s, t] = [0.754_878, 0.569_840].map(|step| (0.5 + step * k as f64).fract());
        a.lerp(&b.lerp(&c, t), s.sqrt())
    };
    (0..POINTS).map(point).collect()
}

fn tracer_of(triangles: &[[Point; 3]]) -> Option<Tracer> {
    (!triangles.is_empty()).then(|| Tracer::new(triangles.len(), |own| [0, 1, 2, 2].map(|k| triangles[own][k])))
}

fn cast(tracer: &Tracer, points: &[Point], rise_m: f64, way: impl Fn(usize) -> Vector, far_m: f64) -> Vec<Option<Hit>> {
    tracer.cast(
        &points
            .iter()
            .enumerate()
            .map(|(k, point)| Ray::new(point + Vector::z() * rise_m, way(k), far_m))
            .collect::<Vec<_>>(),
    )
}

fn missing_share(hits: &[Option<Hit>]) -> f64 {
    hits.iter().filter(|hit| hit.is_none()).count() as f64 / hits.len() as f64
}

/// Gives spaces their kinds, and closes those that need it with their own boundaries. Returns what it found, by name.
pub fn enclose(scene: &mut Scene) -> Vec<(Finding, String)> {
    let spaces: Vec<(&Space, Vec<Point>)> =
        scene.spaces.iter().filter(|own| !own.bottom.is_empty()).map(|own| (own, points_on(&own.bottom))).collect();
    if spaces.is_empty() {
        return Vec::new();
    }
    let (vertices, facets) = mesh::triangles(scene);
    let mut slabs = FxHashMap::<u32, Bounds>::default();
    let (mut fabric, mut is_glass) = (Vec::new(), Vec::new());
    for facet in &facets {
        let role = scene.surface_of(facet.polygon).role;
        fabric.extend((role != Role::Furniture).then(|| [0, 1, 2].map(|k| vertices[facet.corners[k] as usize])));
        is_glass.extend((role != Role::Furniture).then(|| scene.materials[facet.materials[0] as usize].is_glass()));
        if role == Role::Slab {
            let slab = slabs.entry(scene.polygons.surfaces[facet.polygon as usize]).or_insert(Bounds::EMPTY);
            *slab = slab.union(facet.bounds(&vertices));
        }
    }
    let Some(fabric) = tracer_of(&fabric) else { return Vec::new() };
    let upward = |tracer: &Tracer, points: &[Point]| cast(tracer, points, FLOOR_REACH_M, |_| Vector::z(), f64::MAX);

    let is_outdoors = |space: &Space, points: &[Point]| {
        let around =
            |k: usize| Vector::new((TAU * 0.618_034 * k as f64).cos(), (TAU * 0.618_034 * k as f64).sin(), 0.0);
        let level = std::cell::LazyCell::new(|| cast(&fabric, &points.repeat(4), HEAD_M, around, f64::MAX));
        let openness = || missing_share(&level);
        // A yard's windows are all those of other spaces.
        let is_yard = || {
            let panes =
                level.iter().enumerate().filter_map(|(k, hit)| Some((k, hit.filter(|own| is_glass[own.facet])?)));
            let behind = panes.map(|(k, hit)| points[k % POINTS] + around(k) * (f64::from(hit.distance) + 1.0));
            let is_in_room = |at: &Point| {
                scene
                    .spaces
                    .iter()
                    .any(|own| own.name != space.name && (own.outline[0].z - at.z).abs() < HEAD_M && covers(own, at))
            };
            let (inner, outer): (Vec<Point>, Vec<Point>) = behind.partition(is_in_room);
            inner.len() > outer.len()
        };
        let is_roofless = missing_share(&upward(&fabric, points)) > 0.5;
        let is_called_so =
            space.kind == SpaceKind::Outdoors || words(&space.name).iter().any(|word| is_among(OUTDOORS, word));
        // The eaves of an attic are lower than the rays.
        let is_low = || {
            space.kind != SpaceKind::Outdoors
                && missing_share(&cast(&fabric, points, HEAD_M, |_| Vector::z(), f64::MAX)) > 0.0
        };
        match (is_called_so, is_roofless) {
            (true, false) => !is_low() && openness() > LEAST_OPENNESS[1],
            (false, true) => openness() > LEAST_OPENNESS[0] || is_yard(),
            _ => is_roofless,
        }
    };
    let is_over_hole = |point: &Point| {
        let around = Bounds::around([-1.0, 1.0].map(|sign| point + Vector::z() * sign * FLOOR_REACH_M));
        slabs.values().any(|slab| slab.overlaps(&around))
            && scene.spaces.iter().any(|own| own.outline[0].z < point.z - HEAD_M && covers(own, point))
    };
    let of_floor = |(space, points): &(&Space, Vec<Point>)| {
        if is_outdoors(space, points) {
            return Some(Finding::Outdoors);
        }
        let has_floor =
            missing_share(&cast(&fabric, points, FLOOR_REACH_M, |_| -Vector::z(), 2.0 * FLOOR_REACH_M)) <= 0.5;
        (!has_floor).then(|| if is_over_hole(&points[POINTS / 2]) { Finding::Void } else { Finding::FloorClosed })
    };
    let floors: Vec<Option<Finding>> = spaces.par_iter().map(of_floor).collect();
    let closed = spaces.iter().zip(&floors).filter(|own| *own.1 == Some(Finding::FloorClosed));
    let mut closures: Vec<[Point; 3]> = closed.flat_map(|(own, _)| own.0.bottom.clone()).collect();

    // A space's own top is often lower than its ceiling, so it is taken only where nothing comes before the next floor.
    let new_floors = tracer_of(&closures);
    let mut findings = Vec::new();
    for ((space, points), floor) in spaces.iter().zip(floors) {
        let mut hits = upward(&fabric, points);
        for (hit, floor) in hits.iter_mut().zip(new_floors.iter().flat_map(|own| upward(own, points))) {
            *hit = hit.filter(|hit| floor.is_none_or(|floor| hit.distance < floor.distance));
        }
        let lacks_ceiling = floor != Some(Finding::Outdoors) && missing_share(&hits) > 0.5 && !space.top.is_empty();
        closures.extend(space.top.iter().filter(|_| lacks_ceiling));
        findings.extend(
            [floor, lacks_ceiling.then_some(Finding::CeilingClosed)]
                .into_iter()
                .flatten()
                .map(|own| (own, space.name.clone())),
        );
    }

    let mut kinds: FxHashMap<String, SpaceKind> =
        spaces.iter().map(|own| (own.0.name.clone(), SpaceKind::Room)).collect();
    for (finding, name) in &findings {
        match finding {
            Finding::Outdoors => _ = kinds.insert(name.clone(), SpaceKind::Outdoors),
            Finding::Void => _ = kinds.insert(name.clone(), SpaceKind::Void),
            _ => {}
        }
    }
    scene.spaces.iter_mut().for_each(|space| space.kind = kinds.get(&space.name).copied().unwrap_or(space.kind));
    if !closures.is_empty() {
        let name = "space boundary";
        let surface = scene.add_surface(Material {
            origin: "missing floors and ceilings".to_owned(),
            ..Material::new(name, Bsdf::by_facing())
        });
        scene.surfaces[surface as usize].element =
            Some(Arc::new(Element { name: name.to_owned(), ..Element::default() }));
        scene.add_triangles(surface, &closures);
    }
    findings
}
