//! Shadow tests, and the sun's beam.

use fearless_simd::{dispatch, prelude::*};
use nalgebra::Vector3;
use scene::Rgb;
use visibility::simd::{Floats, Vectors, lanes_of, level};
use visibility::{LANES, Ray, Rays, Stack};

use crate::{Optics, Viewpoint};

/// Past this many panes, nothing worth counting gets through.
const MOST_PANES: usize = 64;

/// Tests shadows for one thread.
pub struct Shadows<'a> {
    pub(crate) optics: &'a Optics,
    stack: Stack,
}

impl<'a> Shadows<'a> {
    pub fn new(optics: &'a Optics) -> Self {
        Self { optics, stack: optics.model.tracer.stack() }
    }

    /// Calls `visit` with the number of each ray and the share of light that gets along it.
    pub fn test(&mut self, rays: &[Ray], mut visit: impl FnMut(usize, Rgb)) {
        dispatch!(level(), simd => {
            for (number, tile) in rays.chunks(LANES).enumerate() {
                let shares = self.passing(Rays::gather(simd, tile));
                (0..tile.len()).for_each(|lane| visit(number * LANES + lane, Rgb(shares.get(lane).into())));
            }
        });
    }

    /// Calls `visit` with the number of each viewpoint that a beam reaches, and its illuminance per lux of the beam.
    pub fn beam_on<T>(&mut self, receivers: &[T], viewpoint: impl Fn(&T) -> &Viewpoint, toward: Vector3<f32>, mut visit: impl FnMut(usize, Rgb)) {
        let cosine = |number: usize| viewpoint(&receivers[number]).normal.dot(&toward);
        let facing: Vec<usize> = (0..receivers.len()).filter(|&number| cosine(number) > 0.0).collect();
        dispatch!(level(), simd => {
            for tile in facing.chunks(LANES) {
                let origins = Vectors::from_fn(simd, |lane| viewpoint(&receivers[tile[lane.min(tile.len() - 1)]]).position);
                let shares = self.passing(Rays::new(origins, Vectors::splat(simd, toward)));
                for lane in lanes_of((shares.x + shares.y + shares.z).simd_gt(0.0)).filter(|&lane| lane < tile.len()) {
                    visit(tile[lane], Rgb(shares.get(lane).into()) * cosine(tile[lane]));
                }
            }
        });
    }

    /// The illuminance per lux of a beam from a disc, such as the sun's, whose shadows have soft edges.
    pub fn disc_on(&mut self, viewpoint: &Viewpoint, toward: Vector3<f32>, radius_rad: f32) -> Rgb {
        if viewpoint.normal.dot(&toward) <= -radius_rad {
            return Rgb::BLACK;
        }
        let [u, v] = scene::tangents(&toward).map(|tangent| tangent * radius_rad);
        dispatch!(level(), simd => {
            let (a, b) = (Floats::load_array(simd, DISC[0]), Floats::load_array(simd, DISC[1]));
            let splat = |vector| Vectors::splat(simd, vector);
            let directions = splat(toward).advanced(splat(u), a).advanced(splat(v), b).normalized();
            let lux = self.passing(Rays::new(splat(viewpoint.position), directions)) * directions.dot(splat(viewpoint.normal)).max(0.0);
            Rgb([lux.x.reduce_sum(), lux.y.reduce_sum(), lux.z.reduce_sum()]) * (LANES as f32).recip()
        })
    }

    /// The share of red, green and blue light that gets along each ray.
    #[inline(always)]
    fn passing<S: Simd>(&mut self, mut rays: Rays<S>) -> Vectors<S> {
        let (model, simd) = (&self.optics.model, rays.near.token());
        let mut shares = Vectors::splat(simd, Vector3::repeat(1.0));
        for _ in 0..MOST_PANES {
            let hits = model.tracer.draw(&rays, &mut self.stack);
            let (mut left, mut on_glass) = (hits.found(), hits.found());
            while let Some(first) = lanes_of(left).next() {
                let same = left & hits.facet.simd_eq(hits.facet[first]);
                left &= !same;
                if let Some(pane) = model.material_on(2 * hits.facet[first] as usize).pane() {
                    for lane in lanes_of(same) {
                        let passed = Vector3::from((pane.tint * pane.at(hits.cosine[lane])[0]).0);
                        shares.set(lane, shares.get(lane).component_mul(&passed));
                    }
                } else {
                    on_glass &= !same;
                    shares = shares * same.select(Floats::splat(simd, 0.0), Floats::splat(simd, 1.0));
                }
            }
            if !on_glass.any_true() {
                return shares;
            }
            rays = rays.beyond(&hits);
            rays.keep(on_glass);
        }
        shares * rays.far.simd_gt(0.0).select(Floats::splat(simd, 0.0), Floats::splat(simd, 1.0))
    }
}

/// Sixteen points that cover the unit disc evenly, in opposite pairs: a ring of four and a ring of twelve.
const DISC: [[f32; LANES]; 2] = [
    [0.327, -0.135, -0.327, 0.135, 0.784, 0.627, 0.303, -0.103, -0.481, -0.730, -0.784, -0.627, -0.303, 0.103, 0.481, 0.730],
    [0.135, 0.327, -0.135, -0.327, 0.103, 0.481, 0.730, 0.784, 0.627, 0.303, -0.103, -0.481, -0.730, -0.784, -0.627, -0.303],
];
