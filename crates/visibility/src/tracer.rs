//! The hemicube rasteriser: sixteen pixels walk the BVH together, with their depth and item buffers in registers.
//!
//! Facets are tested by their plane and edge functions, after Havel and Herout 2010, with a fourth edge for quads.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use nalgebra::{Point3, Vector3};
use rayon::prelude::*;

use crate::bounds::Bounds;
use crate::bvh::{Bvh, LEAF, Node, WIDTH, slots};
use crate::simd::{Floats, Indices, LANES, Mask, Vectors, level};

/// Every facet grows by this much, and by [`GROWTH_PER_M`], so that no ray slips between two that share an edge.
const GROWTH_M: f64 = 5e-6;
/// Some ten roundings of an `f32` coordinate.
const GROWTH_PER_M: f64 = 1e-6;

/// A triangle or a convex, planar quad.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Facet {
    plane: [f32; 4],
    /// Coordinates in the plane that are 0 on the two edges at the first corner.
    u: [f32; 4],
    v: [f32; 4],
    /// The other two edges, each as `a u + b v <= 1`.
    far_edges: [[f32; 2]; 2],
}

/// The rays of a tile. Directions have unit length; a lane whose `far` is not beyond its `near` is idle.
#[derive(Clone, Copy)]
pub struct Rays<S: Simd> {
    pub origin: Vectors<S>,
    pub direction: Vectors<S>,
    pub near: Floats<S>,
    /// Clear facets count only from here, so that a ray passes a pane without also skipping the wall that it meets.
    pub near_clear: Floats<S>,
    pub far: Floats<S>,
}

/// The depth and item buffers of a tile.
#[derive(Clone, Copy)]
pub struct Hits<S: Simd> {
    pub depth: Floats<S>,
    /// The facet's number, or 0 where none was hit.
    pub facet: Indices<S>,
    /// The cosine between the ray and the facet's normal: negative on its front, and 0 where none was hit.
    pub cosine: Floats<S>,
}

impl<S: Simd> Hits<S> {
    #[inline(always)]
    pub fn found(&self) -> Mask<S> {
        self.cosine.simd_ne(0.0)
    }

    /// Twice the facet's number, plus 1 on its back.
    #[inline(always)]
    pub fn side(&self) -> Indices<S> {
        let front = self.facet + self.facet;
        self.cosine.simd_gt(0.0).select(front + 1, front)
    }
}

/// One ray, for callers without tiles of their own.
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: Point3<f32>,
    pub direction: Vector3<f32>,
    pub far: f32,
}

impl Ray {
    pub fn new(origin: Point3<f64>, direction: Vector3<f64>, far: f64) -> Self {
        Self { origin: origin.cast(), direction: direction.cast(), far: far as f32 }
    }

    pub fn between(from: Point3<f64>, to: Point3<f64>) -> Self {
        let length = (to - from).norm();
        Self::new(from, (to - from) / length.max(1e-12), length)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub facet: usize,
    pub distance: f32,
    pub on_back: bool,
}

pub struct Tracer {
    bvh: Bvh,
    /// In the order of the BVH's slots.
    facets: Vec<Facet>,
    is_clear: Vec<bool>,
}

/// A tracer's contents and tolerances, for a device that walks the BVH itself. All but the nodes are by slot.
pub struct Tables<'a> {
    pub nodes: &'a [Node],
    pub facets: &'a [Facet],
    pub items: &'a [u32],
    pub is_clear: &'a [bool],
}

impl Tables<'_> {
    pub const LEAF: u32 = LEAF;
    /// Farther than any model reaches.
    pub const ENDLESS: f32 = 1e9;
    /// The terms of [`Rays::uncertainty`], and the least cosine that it is divided by.
    pub const UNCERTAIN_M: f32 = 4.0 * GROWTH_M as f32;
    pub const UNCERTAIN_PER_M: f32 = 2.0 * GROWTH_PER_M as f32;
    pub const GRAZING: f32 = 0.002;
}

impl Tracer {
    /// Takes `count` facets by their corners. A triangle repeats its last corner.
    pub fn new(count: usize, corners: impl Fn(usize) -> [Point3<f64>; 4] + Sync) -> Self {
        let padded = |facet| {
            let corners = corners(facet);
            Bounds::around(corners).padded(3.0 * growth_m(&corners) as f32)
        };
        let bvh = Bvh::new(&(0..count).into_par_iter().map(padded).collect::<Vec<_>>());
        let facets = bvh.items.par_iter().map(|&facet| Facet::new(corners(facet as usize))).collect();
        Self { bvh, facets, is_clear: vec![false; count] }
    }

    /// Marks the facets that [`Rays::near_clear`] applies to.
    pub fn with_clear(mut self, is_clear: impl Fn(usize) -> bool + Sync) -> Self {
        self.is_clear = self.bvh.items.par_iter().map(|&facet| is_clear(facet as usize)).collect();
        self
    }

    pub fn bvh(&self) -> &Bvh {
        &self.bvh
    }

    pub fn tables(&self) -> Tables<'_> {
        Tables { nodes: &self.bvh.nodes, facets: &self.facets, items: &self.bvh.items, is_clear: &self.is_clear }
    }

    /// Draws one tile: the nearest facet along each ray.
    #[inline(always)]
    pub fn draw<S: Simd>(&self, rays: &Rays<S>, stack: &mut Stack) -> Hits<S> {
        let simd = rays.near.token();
        let Rays { origin, direction, near, near_clear, far } = *rays;
        let nears = [near, near_clear];
        let mut hits = Hits { depth: far, facet: Indices::splat(simd, 0), cosine: Floats::splat(simd, 0.0) };
        let inverse = Vectors { x: reciprocal(direction.x), y: reciprocal(direction.y), z: reciprocal(direction.z) };
        let start = Vectors { x: origin.x * inverse.x, y: origin.y * inverse.y, z: origin.z * inverse.z };
        let octant =
            mostly_negative(direction.x) | mostly_negative(direction.y) << 1 | mostly_negative(direction.z) << 2;

        let stack = &mut stack.0[..];
        stack[0] = Waiting { entry: near.to_array(), link: 0 };
        let mut waiting = 1;
        while waiting > 0 {
            waiting -= 1;
            let link = stack[waiting].link;
            if !Floats::load_array(simd, stack[waiting].entry).simd_lt(hits.depth).any_true() {
                continue;
            }
            if link & LEAF != 0 {
                for slot in slots(link) {
                    let near = nears[usize::from(self.is_clear[slot])];
                    self.facets[slot].rasterise(self.bvh.items[slot], rays, near, &mut hits);
                }
                continue;
            }
            let node = &self.bvh.nodes[link as usize];
            let order = usize::from(node.orders[octant]);
            for place in 0..WIDTH {
                let child = order >> (2 * place) & 3;
                let [x0, y0, z0, x1, y1, z1] = node.boxes[child];
                let x0 = inverse.x.mul_sub(x0, start.x);
                let x1 = inverse.x.mul_sub(x1, start.x);
                let y0 = inverse.y.mul_sub(y0, start.y);
                let y1 = inverse.y.mul_sub(y1, start.y);
                let z0 = inverse.z.mul_sub(z0, start.z);
                let z1 = inverse.z.mul_sub(z1, start.z);
                let entry = x0.min(x1).max(y0.min(y1)).max(z0.min(z1).max(near));
                let exit = x0.max(x1).min(y0.max(y1)).min(z0.max(z1).min(hits.depth));
                let crosses = entry.simd_le(exit);
                // Always written and only sometimes kept, which spares a branch that cannot be predicted.
                let entry = crosses.select(entry, Floats::splat(simd, f32::INFINITY));
                stack[waiting] = Waiting { entry: entry.to_array(), link: node.links[child] };
                waiting += usize::from(crosses.any_true());
            }
        }
        hits
    }

    /// Room for [`draw`](Self::draw) to keep its place in the BVH.
    pub fn stack(&self) -> Stack {
        Stack(vec![Waiting { entry: [0.0; LANES], link: 0 }; self.bvh.deepest_stack + 1])
    }

    /// The nearest facet along each ray. Neighbouring rays share tiles, so it pays to keep them alike.
    pub fn cast(&self, rays: &[Ray]) -> Vec<Option<Hit>> {
        let mut found = Vec::with_capacity(rays.len());
        let mut stack = self.stack();
        dispatch!(level(), simd => {
            for tile in rays.chunks(LANES) {
                let hits = self.draw(&Rays::gather(simd, tile), &mut stack);
                found.extend((0..tile.len()).map(|lane| {
                    let facet = hits.facet[lane] as usize;
                    let cosine = hits.cosine[lane];
                    (cosine != 0.0).then_some(Hit { facet, distance: hits.depth[lane], on_back: cosine > 0.0 })
                }));
            }
        });
        found
    }

    /// [`cast`](Self::cast) on all cores.
    pub fn cast_many(&self, rays: &[Ray]) -> Vec<Option<Hit>> {
        rays.par_chunks(256 * LANES).flat_map_iter(|rays| self.cast(rays)).collect()
    }
}

impl<S: Simd> Rays<S> {
    /// A tile of up to sixteen single rays.
    #[inline(always)]
    pub fn gather(simd: S, rays: &[Ray]) -> Self {
        let ray = |lane: usize| &rays[lane.min(rays.len() - 1)];
        let origin = Vectors::from_fn(simd, |lane| ray(lane).origin.coords);
        let rays = Self::new(origin, Vectors::from_fn(simd, |lane| ray(lane).direction));
        Self { far: Floats::from_fn(simd, |lane| ray(lane).far.min(Tables::ENDLESS)), ..rays }
    }

    #[inline(always)]
    pub fn new(origin: Vectors<S>, direction: Vectors<S>) -> Self {
        let near = Floats::splat(origin.x.token(), 0.0);
        let far = Floats::splat(origin.x.token(), Tables::ENDLESS);
        Self { origin, direction, near, near_clear: near, far }
    }

    /// How far along each ray its hit is uncertain, through rounding and the growth of facets.
    #[inline(always)]
    pub fn uncertainty(&self, hits: &Hits<S>) -> Floats<S> {
        let reach = self.origin.x.abs().max(self.origin.y.abs()).max(self.origin.z.abs()) + hits.depth;
        reach.mul_add(Tables::UNCERTAIN_PER_M, Tables::UNCERTAIN_M) / hits.cosine.abs().max(Tables::GRAZING)
    }

    /// The same rays, going on beyond the clear facets that they hit.
    #[inline(always)]
    pub fn beyond(&self, hits: &Hits<S>) -> Self {
        let uncertainty = self.uncertainty(hits);
        Self { near: (hits.depth - uncertainty).max(self.near), near_clear: hits.depth + uncertainty, ..*self }
    }

    /// Makes every lane outside `active` idle.
    #[inline(always)]
    pub fn keep(&mut self, active: Mask<S>) {
        self.far = active.select(self.far, Floats::splat(self.far.token(), -1.0));
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Waiting {
    /// Where each ray enters the subtree's box.
    entry: [f32; LANES],
    link: u32,
}

pub struct Stack(Vec<Waiting>);

/// Finite even along an axis, so that the box test meets no NaN.
#[inline(always)]
fn reciprocal<S: Simd>(values: Floats<S>) -> Floats<S> {
    values.abs().max(1e-9).copysign(values).recip()
}

#[inline(always)]
fn mostly_negative<S: Simd>(values: Floats<S>) -> usize {
    usize::from(values.simd_lt(0.0).to_bitmask().count_ones() as usize > LANES / 2)
}

fn growth_m(corners: &[Point3<f64>; 4]) -> f64 {
    GROWTH_M + GROWTH_PER_M * corners.iter().map(|corner| corner.coords.amax()).fold(0.0, f64::max)
}

/// The same facet, starting where the edges are most nearly square. A needle's far edge is unsteady from its tip.
fn from_squarest_corner(corners: [Point3<f64>; 4]) -> [Point3<f64>; 4] {
    let count = if corners[2] == corners[3] { 3 } else { 4 };
    let sine_squared = |k: usize| {
        let ahead = corners[(k + 1) % count] - corners[k];
        let behind = corners[(k + count - 1) % count] - corners[k];
        ahead.cross(&behind).norm_squared() / (ahead.norm_squared() * behind.norm_squared() + 1e-60)
    };
    let first = (0..count).map(|k| (sine_squared(k), k)).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |best| best.1);
    std::array::from_fn(|k| corners[(first + k.min(count - 1)) % count])
}

impl Facet {
    fn new(corners: [Point3<f64>; 4]) -> Self {
        let [a, b, c, d] = from_squarest_corner(corners);
        let Some(normal) = (c - a).cross(&(d - b)).try_normalize(1e-30) else { return Self::default() };
        let growth = growth_m(&corners);
        // The distance inside an edge that has been moved outward, as a gradient and its value at the origin.
        let inside = |from: Point3<f64>, to: Point3<f64>| {
            let inward = normal.cross(&(to - from)).normalize();
            (inward, growth - inward.dot(&from.coords))
        };
        let (u, v) = (inside(d, a), inside(a, b));
        let spread = u.0.cross(&v.0).dot(&normal);
        let far_edge = |(inward, offset): (Vector3<f64>, f64)| {
            let along_u = inward.cross(&v.0).dot(&normal) / spread;
            let along_v = u.0.cross(&inward).dot(&normal) / spread;
            let at_corner = offset - along_u * u.1 - along_v * v.1;
            [(-along_u / at_corner) as f32, (-along_v / at_corner) as f32]
        };
        let packed =
            |(gradient, offset): (Vector3<f64>, f64)| [gradient.x, gradient.y, gradient.z, offset].map(|c| c as f32);
        let last_edge = if c == d { inside(b, c) } else { inside(c, d) };
        Self {
            plane: packed((normal, -normal.dot(&a.coords))),
            u: packed(u),
            v: packed(v),
            far_edges: [far_edge(inside(b, c)), far_edge(last_edge)],
        }
    }

    #[inline(always)]
    fn rasterise<S: Simd>(&self, number: u32, rays: &Rays<S>, near: Floats<S>, hits: &mut Hits<S>) {
        let [nx, ny, nz, _] = self.plane;
        let direction = rays.direction;
        let cosine = direction.x.mul_add(nx, direction.y.mul_add(ny, direction.z * nz));
        let depth = -rays.origin.affine(self.plane) / cosine;
        let point = rays.origin.advanced(direction, depth);
        let (u, v) = (point.affine(self.u), point.affine(self.v));
        let [[a0, b0], [a1, b1]] = self.far_edges;
        let outward = u.mul_add(a0, v * b0).max(u.mul_add(a1, v * b1));
        let covers = u.min(v).simd_ge(0.0) & outward.simd_le(1.0) & depth.simd_gt(near) & depth.simd_lt(hits.depth);
        hits.depth = covers.select(depth, hits.depth);
        hits.cosine = covers.select(cosine, hits.cosine);
        hits.facet = covers.select(Indices::splat(depth.token(), number), hits.facet);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_point(rng: &mut fastrand::Rng, reach: f64) -> Point3<f64> {
        Point3::from(Vector3::from_fn(|_, _| reach * (2.0 * rng.f64() - 1.0)))
    }

    #[test]
    fn no_ray_aimed_at_an_edge_escapes_a_closed_solid() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let centre = random_point(&mut rng, 60.0);
            let turn = nalgebra::Rotation3::new(random_point(&mut rng, 3.0).coords);
            let corners = [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]]
                .map(|corner| centre + turn * Vector3::from(corner).component_mul(&Vector3::new(4.0, 2.0, 1.0)));
            let tracer = Tracer::new(4, |face| [0, 1, 2, 2].map(|k| corners[(face + k) % 4]));
            let at_edge = |_| {
                let from = rng.usize(0..4);
                let step = rng.usize(1..4);
                let target = corners[from].lerp(&corners[(from + step) % 4], (1.2 * rng.f64()).min(1.0));
                Ray { far: f32::MAX, ..Ray::between(centre + random_point(&mut rng, 0.2).coords, target) }
            };
            assert!(tracer.cast(&(0..1000).map(at_edge).collect::<Vec<_>>()).iter().all(Option::is_some));
        }
    }

    #[test]
    fn the_walk_finds_what_testing_every_facet_finds() {
        let mut rng = fastrand::Rng::with_seed(2);
        let mut trapezium = |number: usize| {
            let size = if number.is_multiple_of(200) { 15.0 } else { 0.5 };
            let a = random_point(&mut rng, 5.0);
            let u = random_point(&mut rng, size);
            let v = random_point(&mut rng, size);
            [a, a + u.coords, a + 0.6 * u.coords + v.coords, a + v.coords]
        };
        let quads: Vec<_> = (0..2200).map(&mut trapezium).collect();
        let rays: Vec<_> =
            (0..999).map(|_| Ray::between(random_point(&mut rng, 5.0), random_point(&mut rng, 5.0))).collect();
        let crossing = |ray: &Ray, quad: &[Point3<f64>; 4]| {
            let normal = (quad[1] - quad[0]).cross(&(quad[3] - quad[0]));
            let distance = normal.dot(&(quad[0] - ray.origin.cast())) / normal.dot(&ray.direction.cast());
            let point = ray.origin.cast() + ray.direction.cast() * distance;
            let inside = (0..4).all(|k| (quad[(k + 1) % 4] - quad[k]).cross(&(point - quad[k])).dot(&normal) > 0.0);
            (inside && distance > 0.0 && distance < f64::from(ray.far)).then_some(distance)
        };
        let hits = Tracer::new(quads.len(), |quad| quads[quad]).cast(&rays);
        assert!(hits.iter().flatten().count() > 200);
        for (ray, hit) in rays.iter().zip(hits) {
            let crossings = quads.iter().enumerate().filter_map(|(number, quad)| Some((crossing(ray, quad)?, number)));
            assert_eq!(hit.map(|hit| hit.facet), crossings.min_by(|a, b| a.0.total_cmp(&b.0)).map(|nearest| nearest.1));
        }
    }

    #[test]
    fn nothing_is_hit_in_an_empty_scene_or_by_a_nan() {
        let ray = Ray::between(Point3::origin(), Point3::new(0.1, 0.1, 2.0));
        assert!(Tracer::new(0, |_| unreachable!()).cast(&[ray])[0].is_none());
        let roof =
            Tracer::new(1, |_| [[-1.0, -1.0], [2.0, 0.0], [0.0, 2.0], [0.0, 2.0]].map(|[x, y]| Point3::new(x, y, 1.0)));
        let hits = roof.cast(&[ray, Ray { direction: Vector3::repeat(f32::NAN), ..ray }]);
        assert!(hits[0].is_some_and(|hit| hit.on_back) && hits[1].is_none());
    }
}
