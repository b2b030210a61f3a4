//! The ways by which panes and mirrors pass a light on.
//!
//! Each way shows an image of the light. Tracing from the source finds which images there are, and a shadow ray toward
//! an image then tells exactly what a point gets from it. However long the paths, a building whose faces are square to
//! each other has only eight images of the sun.

use fearless_simd::prelude::*;
use nalgebra::{Matrix3, Point3, Vector3};
use rustc_hash::FxHashMap;
use visibility::simd::{Floats, Mask, Vectors};
use visibility::{Bounds, Ray};

use crate::environment::Environment;
use crate::limits::{MOST_REFLECTIONS, MOST_WAYS, SAME_WAY_M, SAME_WAY_RAD};

/// The last mirrors of a way are held in this many boxes, which spare most points their shadow ray.
const MOST_BOXES: usize = 8;
/// For the sun's disc, and for panes between those that were hit.
const BOX_MARGIN_M: f32 = 0.3;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Way {
    /// The image of a point `x` is `turn x + shift`.
    pub turn: Matrix3<f32>,
    pub shift: Vector3<f32>,
    /// Around the faces that a receiver may see the image in.
    pub boxes: Vec<Bounds>,
    /// The most of the light that was seen to take it.
    pub share: f32,
}

/// What ways are looked for.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    /// A beam from this direction, whose images differ only in theirs.
    Beam(Vector3<f32>),
    Lamps,
}

#[derive(Clone, Copy)]
struct Photon {
    ray: Ray,
    share: f32,
    turn: Matrix3<f32>,
    shift: Vector3<f32>,
    /// Where it began.
    start: Vector3<f32>,
}

/// Follows rays of light that are about to meet mirrors, while they keep more than `faintest` of it.
pub(crate) fn find(environment: Environment, source: Source, arriving: &[Ray], faintest: f32) -> Vec<Way> {
    let Environment { model, optics, .. } = environment;
    let start = |&ray: &Ray| Photon {
        ray,
        share: 1.0,
        turn: Matrix3::identity(),
        shift: Vector3::zeros(),
        start: ray.origin.coords,
    };
    let mut photons: Vec<Photon> = arriving.iter().map(start).collect();
    let mut found = Found { source, ways: Vec::new(), cells: FxHashMap::default(), last: 0 };
    for generation in 0..MOST_REFLECTIONS {
        let hits = model.tracer.cast(&photons.iter().map(|photon| photon.ray).collect::<Vec<_>>());
        for (photon, hit) in std::mem::take(&mut photons).into_iter().zip(hits) {
            let Some(hit) = hit else { continue };
            let side = 2 * hit.facet + usize::from(hit.on_back);
            let Some(lobes) = &model.material_on(side).bsdf.specular else { continue };
            let normal = optics.normal_on(side as u32);
            let point = photon.ray.origin + photon.ray.direction * hit.distance;
            let clear = normal * crate::limits::clearance_m(&point);
            let [passed, mirrored] = lobes.at(normal.dot(&photon.ray.direction)).map(|share| share * photon.share);
            // What has only passed panes meets the next mirror among the arriving rays.
            if passed > faintest && generation > 0 {
                photons.push(Photon { ray: Ray { origin: point - clear, ..photon.ray }, share: passed, ..photon });
            }
            let bounds = optics.mirrors.bounds_of_face.get(&model.facets[hit.facet].face);
            if let Some(&bounds) = bounds.filter(|_| mirrored > faintest) {
                let mirror = Matrix3::identity() - normal * normal.transpose() * 2.0;
                let photon = Photon {
                    ray: Ray { origin: point + clear, direction: mirror * photon.ray.direction, far: f32::MAX },
                    share: mirrored,
                    turn: mirror * photon.turn,
                    shift: mirror * photon.shift + normal * (2.0 * normal.dot(&point.coords)),
                    ..photon
                };
                photons.extend(found.note(&photon, bounds).then_some(photon));
            }
        }
        if photons.is_empty() {
            break;
        }
    }
    found.ways
}

struct Found {
    source: Source,
    ways: Vec<Way>,
    /// By the image of one direction.
    cells: FxHashMap<Vector3<i32>, Vec<usize>>,
    /// Neighbouring photons mostly take the same way.
    last: usize,
}

impl Found {
    /// False if there is no room for its way.
    fn note(&mut self, photon: &Photon, bounds: Bounds) -> bool {
        let probe = match self.source {
            Source::Beam(toward) => toward,
            Source::Lamps => Vector3::new(0.36, 0.48, 0.8),
        };
        let is_same = |&number: &usize| {
            let turn = self.ways[number].turn - photon.turn;
            let is_in_place = || {
                turn.amax() < SAME_WAY_RAD
                    && (turn * photon.start + self.ways[number].shift - photon.shift).norm() < SAME_WAY_M
            };
            (turn * probe).norm() < SAME_WAY_RAD && (matches!(self.source, Source::Beam(_)) || is_in_place())
        };
        let place = photon.turn * probe / (2.0 * SAME_WAY_RAD);
        let around = (0..8).map(|k| Vector3::from_fn(|axis, _| (place[axis] - 0.5).floor() as i32 + (k >> axis & 1)));
        let near = around.filter_map(|cell| self.cells.get(&cell)).flatten().copied();
        self.last = match (self.last..self.ways.len()).take(1).chain(near).find(is_same) {
            Some(number) => number,
            None if self.ways.len() == MOST_WAYS => return false,
            None => {
                self.cells.entry(place.map(|c| c.floor() as i32)).or_default().push(self.ways.len());
                self.ways.push(Way { turn: photon.turn, shift: photon.shift, boxes: Vec::new(), share: 0.0 });
                self.ways.len() - 1
            }
        };
        let way = &mut self.ways[self.last];
        way.share = way.share.max(photon.share);
        way.cover(bounds.padded(BOX_MARGIN_M));
        true
    }
}

/// A mean over all directions of the area that a box shows, but for a factor.
fn shown_m2(bounds: &Bounds) -> f32 {
    let size = bounds.size();
    size.x * size.y + size.y * size.z + size.z * size.x
}

impl Way {
    fn cover(&mut self, bounds: Bounds) {
        let growth = |own: &Bounds| shown_m2(&own.union(bounds)) - shown_m2(own);
        let is_full = self.boxes.len() == MOST_BOXES;
        match self.boxes.iter_mut().min_by(|a, b| growth(a).total_cmp(&growth(b))) {
            Some(nearest) if is_full || growth(nearest) < 4.0 * shown_m2(&bounds) => *nearest = nearest.union(bounds),
            _ => self.boxes.push(bounds),
        }
    }

    pub fn image_of(&self, point: &scene::Point) -> scene::Point {
        (self.turn.cast() * point.coords + self.shift.cast()).into()
    }

    /// The point that has this image.
    pub fn original_of(&self, image: &scene::Point) -> scene::Point {
        self.turn.cast().tr_mul(&(image.coords - self.shift.cast())).into()
    }

    /// The same for directions.
    #[inline(always)]
    pub fn originals_of<S: Simd>(&self, images: Vectors<S>) -> Vectors<S> {
        let along = |axis: usize| images.dot(Vectors::splat(images.x.token(), self.turn.column(axis).into_owned()));
        Vectors { x: along(0), y: along(1), z: along(2) }
    }

    /// Whether rays in one direction from some points meet any of its boxes.
    #[inline(always)]
    pub fn is_ahead_of<S: Simd>(&self, origins: Vectors<S>, toward: Vector3<f32>) -> Mask<S> {
        let simd = origins.x.token();
        let inverse = toward.map(|c| c.abs().max(1e-9).copysign(c).recip());
        let mut meets = Mask::splat(simd, false);
        for bounds in &self.boxes {
            let mut enters = Floats::splat(simd, 0.0);
            let mut leaves = Floats::splat(simd, f32::MAX);
            for (axis, origin) in [origins.x, origins.y, origins.z].into_iter().enumerate() {
                let low = (origin - bounds.low[axis]) * -inverse[axis];
                let high = (origin - bounds.high[axis]) * -inverse[axis];
                enters = enters.max(low.min(high));
                leaves = leaves.min(low.max(high));
            }
            meets |= enters.simd_le(leaves);
        }
        meets
    }

    /// Roughly the share of a point's view that its boxes take.
    pub fn share_of_view(&self, point: &Point3<f32>) -> f32 {
        let of_box = |own: &Bounds| {
            shown_m2(own) / (shown_m2(own) + 6.0 * (point.sup(&own.low).inf(&own.high) - point).norm_squared())
        };
        self.boxes.iter().map(of_box).sum::<f32>().min(1.0)
    }
}
