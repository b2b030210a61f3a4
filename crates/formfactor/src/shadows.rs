//! Shadow tests, and the sun's beam.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use mesh::Plane;
use nalgebra::Vector3;
use scene::Rgb;
use visibility::simd::{Floats, Indices, Mask, Vectors, lanes_of, level};
use visibility::{LANES, Ray, Rays, Stack};

use crate::environment::Environment;
use crate::gpu::GpuModel;
use crate::limits::MOST_PANES;
use crate::optics::lies_in;
use crate::viewpoint::Viewpoint;

/// Fewer rays are done on the spot sooner than they get to a GPU and back.
const LEAST_RAYS_FOR_GPU: usize = 2048;

/// How a beam reaches a viewpoint.
#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    /// The illuminance, for each lux of the beam.
    pub lux: Rgb,
    pub is_mirrored: bool,
    /// The facet of the outermost pane on its way that has a shading group, or else of the first.
    pub pane: Option<usize>,
}

/// Tests shadows for one thread.
pub struct Shadows<'a> {
    pub(crate) environment: Environment<'a>,
    stack: Stack,
}

impl<'a> Shadows<'a> {
    pub fn new(environment: Environment<'a>) -> Self {
        Self { environment, stack: environment.model.tracer.stack() }
    }

    /// Calls `visit` with the number of each ray and the share of light that gets along it.
    ///
    /// With a `mirror`, a ray must be reflected once in that plane, and its length is that of its whole way.
    pub fn test(&mut self, rays: &[Ray], mirror: Option<&Plane>, mut visit: impl FnMut(usize, Rgb)) {
        if let Some(answers) = self.gpu_for(rays.len()).and_then(|gpu| gpu.passing(rays, mirror)) {
            return answers.into_iter().enumerate().for_each(|(number, (share, _))| visit(number, share));
        }
        dispatch!(level(), simd => {
            for (number, tile) in rays.chunks(LANES).enumerate() {
                let (shares, _) = self.passing(Rays::gather(simd, tile), mirror);
                (0..tile.len()).for_each(|lane| visit(number * LANES + lane, Rgb(shares.get(lane).into())));
            }
        });
    }

    fn gpu_for(&self, rays: usize) -> Option<&GpuModel> {
        self.environment.gpu.filter(|_| rays >= LEAST_RAYS_FOR_GPU)
    }

    /// The ways by which a beam can arrive: straight, and off each plane of mirror.
    fn ways(&self, toward: Vector3<f32>) -> impl Iterator<Item = (Vector3<f32>, Option<&'a Plane>)> + use<'a> {
        let mirrored = self
            .environment
            .optics
            .mirrors
            .iter()
            .map(move |plane| (plane.reflect(&toward.cast()).cast(), Some(plane)));
        std::iter::once((toward, None)).chain(mirrored)
    }

    /// Calls `visit` for each way that a beam reaches a viewpoint: with the viewpoint's number and how it gets there.
    pub fn beam_on(&mut self, viewpoints: &[Viewpoint], toward: Vector3<f32>, mut visit: impl FnMut(usize, Arrival)) {
        for (toward, mirror) in self.ways(toward) {
            let cosine = |number: usize| viewpoints[number].normal.dot(&toward);
            let facing: Vec<usize> = (0..viewpoints.len()).filter(|&number| cosine(number) > 0.0).collect();
            let mut arrive = |number: usize, share: Rgb, pane: Option<usize>| {
                visit(number, Arrival { lux: share * cosine(number), is_mirrored: mirror.is_some(), pane });
            };
            let ray =
                |&number: &usize| Ray { origin: viewpoints[number].position.into(), direction: toward, far: f32::MAX };
            let on_gpu = |gpu: &GpuModel| gpu.passing(&facing.iter().map(ray).collect::<Vec<_>>(), mirror);
            if let Some(answers) = self.gpu_for(facing.len()).and_then(on_gpu) {
                let lit = facing.iter().zip(answers).filter(|(_, (share, _))| *share != Rgb::BLACK);
                lit.for_each(|(&number, (share, pane))| arrive(number, share, pane));
                continue;
            }
            dispatch!(level(), simd => {
                for tile in facing.chunks(LANES) {
                    let origins = Vectors::from_fn(simd, |lane| viewpoints[tile[lane.min(tile.len() - 1)]].position);
                    let (shares, panes) = self.passing(Rays::new(origins, Vectors::splat(simd, toward)), mirror);
                    for lane in lanes_of((shares.x + shares.y + shares.z).simd_gt(0.0)).filter(|&lane| lane < tile.len()) {
                        let pane = (panes[lane] != u32::MAX).then_some(panes[lane] as usize);
                        arrive(tile[lane], Rgb(shares.get(lane).into()), pane);
                    }
                }
            });
        }
    }

    /// The illuminance per lux of a beam from a disc, such as the sun's, whose shadows have soft edges.
    pub fn disc_on(&mut self, viewpoint: &Viewpoint, toward: Vector3<f32>, radius_rad: f32) -> Rgb {
        let mut sum = Rgb::BLACK;
        for (toward, mirror) in self.ways(toward).filter(|way| viewpoint.normal.dot(&way.0) > -radius_rad) {
            let [u, v] = scene::tangents(&toward).map(|tangent| tangent * radius_rad);
            sum += dispatch!(level(), simd => {
                let (a, b) = (Floats::load_array(simd, DISC[0]), Floats::load_array(simd, DISC[1]));
                let splat = |vector| Vectors::splat(simd, vector);
                let directions = splat(toward).advanced(splat(u), a).advanced(splat(v), b).normalized();
                let cosines = directions.dot(splat(viewpoint.normal)).max(0.0);
                let lux = self.passing(Rays::new(splat(viewpoint.position), directions), mirror).0 * cosines;
                Rgb([lux.x.reduce_sum(), lux.y.reduce_sum(), lux.z.reduce_sum()]) * (LANES as f32).recip()
            });
        }
        sum
    }

    /// The share of red, green and blue light that gets along each ray, and its pane as in [`Arrival`].
    #[inline(always)]
    fn passing<S: Simd>(&mut self, mut rays: Rays<S>, mirror: Option<&Plane>) -> (Vectors<S>, Indices<S>) {
        let model = self.environment.model;
        let simd = rays.near.token();
        let mut shares = Vectors::splat(simd, Vector3::repeat(1.0));
        let zero = Floats::splat(simd, 0.0);
        let mut needs_mirror = Mask::splat(simd, mirror.is_some());
        let mut panes = Indices::splat(simd, u32::MAX);
        for _ in 0..MOST_PANES {
            let hits = model.tracer.draw(&rays, &mut self.stack);
            let mut left = hits.found();
            let mut goes_on = hits.found();
            let sides = hits.side();
            let mut next = rays.beyond(&hits);
            while let Some(first) = lanes_of(left).next() {
                let mut same = left & sides.simd_eq(sides[first]);
                left &= !same;
                let bsdf = &model.material_on(sides[first] as usize).bsdf;
                match (bsdf.see_through(), bsdf.opaque_mirror().zip(mirror)) {
                    (Some(lobes), _) => {
                        for lane in lanes_of(same) {
                            let passed = Vector3::from((lobes.tint * lobes.at(hits.cosine[lane])[0]).0);
                            shares.set(lane, shares.get(lane).component_mul(&passed));
                        }
                        let group = self.environment.optics.shading_group(sides[first] as usize / 2);
                        panes =
                            (same & (panes.simd_eq(u32::MAX) | Mask::splat(simd, group > 0))).select(hits.facet, panes);
                        continue;
                    }
                    (_, Some((lobes, plane))) => {
                        let normal = self.environment.optics.normal_on(sides[first]).cast();
                        let short = hits.depth - rays.uncertainty(&hits);
                        let points = rays.origin.advanced(rays.direction, short);
                        for lane in lanes_of(same & needs_mirror)
                            .filter(|&lane| lies_in(plane, &normal, &points.get(lane).cast().into()))
                        {
                            next.origin.set(lane, points.get(lane));
                            next.direction.set(lane, plane.reflect(&rays.direction.get(lane).cast()).cast());
                            next.near[lane] = 0.0;
                            next.near_clear[lane] = 0.0;
                            next.far[lane] = rays.far[lane] - hits.depth[lane];
                            shares.set(lane, shares.get(lane) * lobes.at(hits.cosine[lane])[1]);
                            needs_mirror.set(lane, false);
                            same.set(lane, false);
                        }
                    }
                    _ => {}
                }
                goes_on &= !same;
                shares = shares * same.select(zero, zero + 1.0);
            }
            rays = next;
            rays.keep(goes_on);
            if !goes_on.any_true() {
                break;
            }
        }
        (shares * (needs_mirror | rays.far.simd_gt(0.0)).select(zero, zero + 1.0), panes)
    }
}

/// Sixteen points that cover the unit disc evenly, in opposite pairs: a ring of four and a ring of twelve.
const DISC: [[f32; LANES]; 2] = [
    [
        0.327, -0.135, -0.327, 0.135, 0.784, 0.627, 0.303, -0.103, -0.481, -0.730, -0.784, -0.627, -0.303, 0.103,
        0.481, 0.730,
    ],
    [
        0.135, 0.327, -0.135, -0.327, 0.103, 0.481, 0.730, 0.784, 0.627, 0.303, -0.103, -0.481, -0.730, -0.784, -0.627,
        -0.303,
    ],
];
