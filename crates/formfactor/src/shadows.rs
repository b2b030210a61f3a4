//! Shadow tests: straight through panes, and by way of mirrors.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use nalgebra::Vector3;
use scene::Rgb;
use visibility::simd::{Floats, Mask, Vectors, lanes_of, level};
use visibility::{LANES, Ray, Rays, Stack, Tables};

use crate::beam::{Arrival, Beam};
use crate::environment::Environment;
use crate::gpu::GpuModel;
use crate::limits::{FAINTEST_BEAM, MOST_PANES, MOST_REFLECTIONS, SAME_WAY_M, SAME_WAY_RAD};
use crate::mirrors::Search;
use crate::viewpoint::Viewpoint;
use crate::ways::{self, Source, Way};

/// Fewer rays are done on the spot sooner than they get to a GPU and back.
const LEAST_RAYS_FOR_GPU: usize = 2048;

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
    /// With a `way`, a ray runs toward an image, and its length is that of its whole path.
    pub(crate) fn test(&mut self, rays: &[Ray], way: Option<&Way>, mut visit: impl FnMut(usize, Rgb)) {
        if let Some(shares) = self.gpu_for(rays.len()).filter(|_| way.is_none()).and_then(|gpu| gpu.passing(rays)) {
            return shares.into_iter().enumerate().for_each(|(number, share)| visit(number, share));
        }
        dispatch!(level(), simd => {
            for (number, tile) in rays.chunks(LANES).enumerate() {
                let shares = self.along(Rays::gather(simd, tile), way);
                (0..tile.len()).for_each(|lane| visit(number * LANES + lane, Rgb(shares.get(lane).into())));
            }
        });
    }

    fn gpu_for(&self, rays: usize) -> Option<&GpuModel> {
        self.environment.gpu.filter(|_| rays >= LEAST_RAYS_FOR_GPU)
    }

    /// A beam with its reflections in panes and mirrors.
    pub fn reflected(&mut self, beam: Beam, search: Search) -> Beam {
        let points = self.environment.optics.mirrors.points(search);
        let mut arriving = Vec::new();
        self.straight_on(points, &beam, |point, _| {
            arriving.push(Ray { origin: points[point].position.into(), direction: -beam.toward, far: f32::MAX });
        });
        Beam { ways: ways::find(self.environment, Source::Beam(beam.toward), &arriving, FAINTEST_BEAM), ..beam }
    }

    /// Calls `visit` for each way that a beam reaches a viewpoint: with the viewpoint's number and how it gets there.
    pub fn beam_on(&mut self, viewpoints: &[Viewpoint], beam: &Beam, mut visit: impl FnMut(usize, Arrival)) {
        self.straight_on(viewpoints, beam, &mut visit);
        let mut ahead = vec![Vec::new(); beam.ways.len()];
        let images: Vec<Vector3<f32>> = beam.ways.iter().map(|way| way.turn * beam.toward).collect();
        dispatch!(level(), simd => {
            for (number, tile) in viewpoints.chunks(LANES).enumerate().filter(|_| !images.is_empty()) {
                let origins = Vectors::from_fn(simd, |lane| tile[lane.min(tile.len() - 1)].position);
                let normals = Vectors::from_fn(simd, |lane| tile.get(lane).map_or(Vector3::zeros(), |own| own.normal));
                for ((way, &image), ahead) in beam.ways.iter().zip(&images).zip(&mut ahead) {
                    let may_see = normals.dot(Vectors::splat(simd, image)).simd_gt(0.0) & way.is_ahead_of(origins, image);
                    ahead.extend(lanes_of(may_see).map(|lane| number * LANES + lane));
                }
            }
        });
        for ((way, image), ahead) in beam.ways.iter().zip(images).zip(ahead).filter(|own| !own.1.is_empty()) {
            self.image_on(viewpoints, &ahead, beam.lux, image, Some(way), &mut visit);
        }
    }

    fn straight_on(&mut self, viewpoints: &[Viewpoint], beam: &Beam, visit: impl FnMut(usize, Arrival)) {
        let facing: Vec<usize> =
            (0..viewpoints.len()).filter(|&number| viewpoints[number].normal.dot(&beam.toward) > 0.0).collect();
        self.image_on(viewpoints, &facing, beam.lux, beam.toward, None, visit);
    }

    fn image_on(
        &mut self,
        viewpoints: &[Viewpoint],
        numbers: &[usize],
        lux: Rgb,
        toward: Vector3<f32>,
        way: Option<&Way>,
        mut visit: impl FnMut(usize, Arrival),
    ) {
        let mut arrive = |number: usize, share: Rgb| {
            let lux = lux * share * viewpoints[number].normal.dot(&toward);
            visit(number, Arrival { lux, toward, is_mirrored: way.is_some() });
        };
        let ray =
            |&number: &usize| Ray { origin: viewpoints[number].position.into(), direction: toward, far: f32::MAX };
        let on_gpu = |gpu: &GpuModel| gpu.passing(&numbers.iter().map(ray).collect::<Vec<_>>());
        if let Some(shares) = self.gpu_for(numbers.len()).filter(|_| way.is_none()).and_then(on_gpu) {
            let lit = numbers.iter().zip(shares).filter(|(_, share)| !share.is_black());
            return lit.for_each(|(&number, share)| arrive(number, share));
        }
        dispatch!(level(), simd => {
            for tile in numbers.chunks(LANES) {
                let origins = Vectors::from_fn(simd, |lane| viewpoints[tile[lane.min(tile.len() - 1)]].position);
                let shares = self.along(Rays::new(origins, Vectors::splat(simd, toward)), way);
                for lane in lanes_of((shares.x + shares.y + shares.z).simd_gt(0.0)).filter(|&lane| lane < tile.len()) {
                                        arrive(tile[lane], Rgb(shares.get(lane).into()));
                }
            }
        });
    }

    /// The illuminance of a beam from a disc, such as the sun's, whose shadows have soft edges.
    pub fn disc_on(&mut self, viewpoint: &Viewpoint, beam: &Beam, radius_rad: f32) -> Rgb {
        let mut sum = Rgb::BLACK;
        dispatch!(level(), simd => {
            let origins = Vectors::splat(simd, viewpoint.position);
            for way in std::iter::once(None).chain(beam.ways.iter().map(Some)) {
                let toward = way.map_or(beam.toward, |way| way.turn * beam.toward);
                if viewpoint.normal.dot(&toward) <= -radius_rad || way.is_some_and(|way| !way.is_ahead_of(origins, toward).any_true()) {
                    continue;
                }
                let [u, v] = scene::tangents(&toward).map(|tangent| Vectors::splat(simd, tangent * radius_rad));
                let (a, b) = (Floats::load_array(simd, DISC[0]), Floats::load_array(simd, DISC[1]));
                let directions = Vectors::splat(simd, toward).advanced(u, a).advanced(v, b).normalized();
                let cosines = directions.dot(Vectors::splat(simd, viewpoint.normal)).max(0.0);
                let lux = self.along(Rays::new(origins, directions), way) * cosines;
                sum += Rgb([lux.x.reduce_sum(), lux.y.reduce_sum(), lux.z.reduce_sum()]);
            }
        });
        sum * beam.lux * (LANES as f32).recip()
    }

    /// The share of red, green and blue light that gets along each ray.
    #[inline(always)]
    fn along<S: Simd>(&mut self, rays: Rays<S>, way: Option<&Way>) -> Vectors<S> {
        match way {
            Some(way) => self.mirrored(rays, way),
            None => self.passing(rays),
        }
    }

    #[inline(always)]
    fn passing<S: Simd>(&mut self, mut rays: Rays<S>) -> Vectors<S> {
        let model = self.environment.model;
        let simd = rays.near.token();
        let mut shares = Vectors::splat(simd, Vector3::repeat(1.0));
        let zero = Floats::splat(simd, 0.0);

        for _ in 0..MOST_PANES {
            let hits = model.tracer.draw(&rays, &mut self.stack);
            let mut left = hits.found();
            let mut goes_on = hits.found();
            let sides = hits.side();
            while let Some(first) = lanes_of(left).next() {
                let same = left & sides.simd_eq(sides[first]);
                left &= !same;
                let Some(lobes) = model.material_on(sides[first] as usize).bsdf.see_through() else {
                    goes_on &= !same;
                    shares = shares * same.select(zero, zero + 1.0);
                    continue;
                };
                for lane in lanes_of(same) {
                    shares.set(
                        lane,
                        shares.get(lane).component_mul(&Vector3::from(lobes.colours_at(hits.cosine[lane])[0].0)),
                    );
                }
            }
            rays = rays.beyond(&hits);
            rays.keep(goes_on);
            if !goes_on.any_true() {
                break;
            }
        }
        shares * rays.far.simd_gt(0.0).select(zero, zero + 1.0)
    }

    /// Follows rays through and off every pane and mirror, and sums the paths that end at the light whose image they
    /// set out for.
    #[inline(always)]
    fn mirrored<S: Simd>(&mut self, first: Rays<S>, way: &Way) -> Vectors<S> {
        let Environment { model, optics, .. } = self.environment;
        let simd = first.near.token();
        let zero = Floats::splat(simd, 0.0);
        let nothing = Vectors { x: zero, y: zero, z: zero };
        let is_endless = first.far.simd_ge(Tables::ENDLESS);
        let last_direction = way.originals_of(first.direction);
        let image = first.origin.advanced(first.direction, first.far);
        let end = way.originals_of(image.advanced(Vectors::splat(simd, way.shift), zero - 1.0));
        let mut sum = nothing;
        let mut waiting = Vec::new();
        let mut branch = (first, Vectors::splat(simd, Vector3::repeat(1.0)), false);
        for _ in 0..MOST_REFLECTIONS {
            let (rays, shares, is_mirrored) = branch;
            let hits = model.tracer.draw(&rays, &mut self.stack);
            if is_mirrored {
                let is_in_place = are_within(rays.origin.advanced(rays.direction, rays.far), end, SAME_WAY_M);
                let arrives = !hits.found()
                    & rays.far.simd_gt(0.0)
                    & are_within(rays.direction, last_direction, SAME_WAY_RAD)
                    & (is_endless | is_in_place);
                sum = sum.advanced(shares, arrives.select(zero + 1.0, zero));
            }
            let sides = hits.side();
            let mut next = [nothing; 2];
            let mut normals = nothing;
            for lane in lanes_of(hits.found()) {
                let Some(lobes) = &model.material_on(sides[lane] as usize).bsdf.specular else { continue };
                for (next, colour) in next.iter_mut().zip(lobes.colours_at(hits.cosine[lane])) {
                    next.set(lane, shares.get(lane).component_mul(&Vector3::from(colour.0)));
                }
                normals.set(lane, optics.normal_on(sides[lane]));
            }
            let points = rays.origin.advanced(rays.direction, hits.depth - rays.uncertainty(&hits));
            let turned = Rays {
                far: rays.far - hits.depth,
                ..Rays::new(points, rays.direction.advanced(normals, hits.cosine.abs() * 2.0))
            };
            for (mut rays, shares, is_mirrored) in [(turned, next[1], true), (rays.beyond(&hits), next[0], is_mirrored)]
            {
                let is_bright = shares.x.max(shares.y).max(shares.z).simd_gt(FAINTEST_BEAM);
                if is_bright.any_true() {
                    rays.keep(is_bright);
                    waiting.push((rays, shares, is_mirrored));
                }
            }
            let Some(next) = waiting.pop() else { break };
            branch = next;
        }
        sum
    }
}

#[inline(always)]
fn are_within<S: Simd>(a: Vectors<S>, b: Vectors<S>, distance: f32) -> Mask<S> {
    let apart = a.advanced(b, Floats::splat(a.x.token(), -1.0));
    apart.dot(apart).simd_lt(distance * distance)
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
