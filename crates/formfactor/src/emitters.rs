//! Direct light from lamps and emitting surfaces. A surface gives the exact point-to-polygon form factor times sampled visibility
//! (Baum et al. 1989). A tree shares the shadow rays among many emitters (after Conty and Kulla 2018).

use mesh::{Convex, Plane};
use nalgebra::Vector3;
use rayon::prelude::*;
use scene::{Lamp, Light, Point, Rgb, Vector};
use visibility::Ray;

use crate::beam::Beam;
use crate::environment::Environment;
use crate::glow::Glow;
use crate::halos;
use crate::light_bounds::LightBounds;
use crate::limits::FAINTEST_LAMP;
use crate::mirrors::Search;
use crate::panel::{Panel, polygon_form_factor};
use crate::shadows::Shadows;
use crate::spread::GOLDEN;
use crate::viewpoint::Viewpoint;
use crate::ways::{self, Source, Way};

/// An emitter whose radius exceeds this share of its distance is halved, so that its parts are shaded apart.
const NEAR: f64 = 0.5;
const MOST_HALVINGS: u8 = 8;
/// Below this share, a polygon is a point to within 0.1 %.
const FAR: f64 = 0.03;
/// A lamp beside a surface is judged from this many of its points, at most, however few rays it gets.
const MOST_LAMP_POINTS: f64 = 24.0;
/// A shadow ray stops this short of its emitter.
const CLEARANCE_M: f64 = 0.001;
/// An image gets this many times the share of the shadow rays that its share of the light would earn it, as most miss.
const IMAGE_RAYS: f32 = 4.0;
/// Pictures take no highlight from lights that give less than this share of the light at a place.
const FAINTEST_GLINT: f64 = 0.01;

enum Kind {
    Pair([usize; 2]),
    Panel(Panel),
    Lamp { lamp: Box<Lamp>, has_halo: bool },
    Glow(Glow),
}

/// What light is wanted for.
#[derive(Clone, Copy, PartialEq)]
pub enum Receivers {
    Points,
    /// They leave to the halos what those give off for them.
    Patches,
}

/// The electric light of a model.
#[derive(Default)]
pub struct Emitters {
    /// The root comes last.
    nodes: Vec<(LightBounds, Kind)>,
    beams: Vec<Beam>,
    /// Of the lamps and the glows. Hemicubes see the mirror images of surfaces.
    ways: Vec<Way>,
    lumens: f64,
    has_glows: bool,
}

/// The light that one emitter would give one viewpoint if nothing were in the way.
struct LightSample {
    receiver: usize,
    lux: Rgb,
    /// The sum of its shadow rays' weights.
    weight: f32,
}

#[derive(Default)]
struct Queue {
    samples: Vec<LightSample>,
    rays: Vec<Ray>,
    /// The light sample and the weight of each ray.
    owners: Vec<(usize, f32)>,
}

/// The light at one viewpoint, being sampled.
struct Sampler<'a> {
    receiver: usize,
    point: Point,
    normal: Vector,
    /// With a way, the point and the normal lie to the emitters as the receiver does to their images.
    way: Option<&'a Way>,
    receivers: Receivers,
    rng: &'a mut fastrand::Rng,
    queue: &'a mut Queue,
}

impl Emitters {
    pub fn new(environment: Environment, lights: &[Light]) -> Self {
        let model = environment.model;
        let panel = |side: usize| {
            let mut corners = model.facets[side / 2].points(&model.vertices);
            if side % 2 == 1 {
                corners.reverse();
            }
            let panel = Panel { corners, exitance: model.material_on(side).exitance() };
            (panel.bounds(), Kind::Panel(panel))
        };
        let sides = if model.materials.iter().any(scene::Material::emits) { 2 * model.facets.len() } else { 0 };
        let mut nodes: Vec<_> = (0..sides).filter(|&side| model.material_on(side).emits()).map(panel).collect();
        let mut shadows = Shadows::new(environment);
        let mut beams = Vec::new();
        let mut lamps = Vec::new();
        for light in lights {
            match light {
                Light::Lamp(lamp) => lamps.push(lamp),
                Light::Parallel { toward_source, normal_lux } => {
                    beams.push(shadows.reflected(Beam::new(toward_source.cast(), *normal_lux), Search::Thorough));
                }
            }
        }
        let with_halo = |lamp: &&Lamp| {
            let lamp = halos::lifted(model, lamp);
            let halo = halos::of(model, &lamp, lamps.len());
            ((LightBounds::of_lamp(&lamp), Kind::Lamp { lamp: Box::new(lamp), has_halo: !halo.is_empty() }), halo)
        };
        let (lamps, halos): (Vec<_>, Vec<_>) = lamps.par_iter().map(with_halo).unzip();
        nodes.extend(lamps);
        let lumens = nodes.iter().map(|node| node.0.lumens).sum();
        Self { beams, lumens, ..Self::of_leaves(environment, nodes, &halos.concat()) }
    }

    pub fn of_glows(environment: Environment, glows: &[Glow]) -> Self {
        Self::of_leaves(environment, Vec::new(), glows)
    }

    fn of_leaves(environment: Environment, mut nodes: Vec<(LightBounds, Kind)>, glows: &[Glow]) -> Self {
        nodes.extend(glows.iter().map(|glow| (LightBounds::of_glow(glow), Kind::Glow(*glow))));
        let has_images = nodes.iter().any(|node| !matches!(node.1, Kind::Panel(_)));
        let mut emitters = Self { nodes, has_glows: !glows.is_empty(), ..Self::default() };
        if !emitters.nodes.is_empty() {
            emitters.pair_up(&mut (0..emitters.nodes.len()).collect::<Vec<_>>());
        }
        if has_images {
            let points = environment.optics.mirrors.points(Search::Thorough);
            let mut arriving = Vec::new();
            emitters.sample(&mut Shadows::new(environment), points, Receivers::Points, 2, 0, |point, toward, lux| {
                let ray = Ray { origin: points[point].position.into(), direction: -toward, far: f32::MAX };
                arriving.extend((!lux.is_black()).then_some(ray));
            });
            emitters.ways = ways::find(environment, Source::Lamps, &arriving, FAINTEST_LAMP);
        }
        emitters
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty() && self.beams.is_empty()
    }

    /// Whether all of it comes from a few points and beams, which a few rays find without noise.
    pub fn is_sharp(&self) -> bool {
        self.nodes.len() < 16
            && self.nodes.iter().all(|(bounds, kind)| matches!(kind, Kind::Pair(_)) || bounds.radius_m == 0.0)
    }

    /// The flux of all lamps and emitting surfaces.
    pub fn lumens(&self) -> f64 {
        self.lumens
    }

    /// Whether some of it is light that surfaces give off, and so depends on their albedo.
    pub fn has_glows(&self) -> bool {
        self.has_glows
    }

    /// Builds the tree over some leaves by halving them along their longest extent, and returns its root.
    fn pair_up(&mut self, leaves: &mut [usize]) -> usize {
        if let [only] = leaves {
            return *only;
        }
        let centre = |leaf: &usize| self.nodes[*leaf].0.centre;
        let axis = visibility::Bounds::around(leaves.iter().map(centre)).size().imax();
        leaves.sort_by(|a, b| centre(a)[axis].total_cmp(&centre(b)[axis]));
        let (low, high) = leaves.split_at_mut(leaves.len() / 2);
        let pair = [self.pair_up(low), self.pair_up(high)];
        self.nodes.push((LightBounds::of_both(pair.map(|node| self.nodes[node].0)), Kind::Pair(pair)));
        self.nodes.len() - 1
    }

    /// The direct illuminance at each viewpoint, from about `rays` shadow rays each.
    pub fn light(
        &self,
        shadows: &mut Shadows,
        viewpoints: &[Viewpoint],
        receivers: Receivers,
        rays: usize,
        seed: u64,
    ) -> Vec<Rgb> {
        let mut sums = vec![Rgb::BLACK; viewpoints.len()];
        self.sample(shadows, viewpoints, receivers, rays, seed, |receiver, _, lux| sums[receiver] += lux);
        sums
    }

    /// Calls `visit` for each of those rays: with its viewpoint, its direction and its illuminance.
    pub fn sample(
        &self,
        shadows: &mut Shadows,
        viewpoints: &[Viewpoint],
        receivers: Receivers,
        rays: usize,
        seed: u64,
        mut visit: impl FnMut(usize, Vector3<f32>, Rgb),
    ) {
        for beam in &self.beams {
            shadows.beam_on(viewpoints, beam, |receiver, arrival| visit(receiver, arrival.toward, arrival.lux));
        }
        let Some(root) = self.nodes.last() else { return };
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut queue = Queue::default();
        for way in std::iter::once(None).chain(self.ways.iter().map(Some)) {
            let mut phase = rng.f64();
            let most_rays = rays as f64 * way.map_or(1.0, |way| f64::from(IMAGE_RAYS * way.share).min(1.0));
            for (receiver, viewpoint) in viewpoints.iter().enumerate() {
                // Steps of the golden ratio make neighbours choose different emitters.
                phase = (phase + GOLDEN).fract();
                if phase >= most_rays {
                    continue;
                }
                let rays = most_rays * way.map_or(1.0, |way| way.share_of_view(&viewpoint.position.into()).into());
                if phase >= rays {
                    continue;
                }
                let point = viewpoint.position.cast().into();
                let point = way.map_or(point, |way| way.original_of(&point));
                let normal = way.map_or(viewpoint.normal, |way| way.turn.tr_mul(&viewpoint.normal)).cast();
                let mut sampler = Sampler { receiver, point, normal, way, receivers, rng: &mut rng, queue: &mut queue };
                sampler.visit(self, root, rays, phase, 0);
                if queue.rays.len() >= shadows.environment.shadow_batch() {
                    queue.settle(shadows, way, &mut visit);
                }
            }
            queue.settle(shadows, way, &mut visit);
        }
    }

    /// The brightest lights at some neighbouring viewpoints, each taken as a point, for highlights and previews.
    ///
    /// Calls `visit` with a viewpoint's number, the direction to a light, and the normal illuminance that gets there.
    pub fn glints(
        &self,
        shadows: &mut Shadows,
        viewpoints: &[Viewpoint],
        mut visit: impl FnMut(usize, Vector3<f32>, Rgb),
    ) {
        let mut rays = Vec::new();
        let mut unshaded = Vec::new();
        let mut waiting = Vec::new();
        for (number, viewpoint) in viewpoints.iter().enumerate() {
            let point = Point::from(viewpoint.position.cast());
            let normal = viewpoint.normal.cast();
            let mut add = |ray: Ray, lux: Rgb| {
                if ray.direction.dot(&viewpoint.normal) > 0.0 && !lux.is_black() {
                    rays.push(Ray { far: ray.far - CLEARANCE_M as f32, ..ray });
                    unshaded.push((number, lux));
                }
            };
            self.beams.iter().for_each(|beam| add(Ray::new(point, beam.toward.cast(), f64::MAX), beam.lux));
            waiting.extend(self.nodes.last().map(|root| (root, 1.0)));
            while let Some(((bounds, kind), share)) = waiting.pop() {
                let ray = Ray::between(point, bounds.centre);
                let offset = point - bounds.centre;
                match kind {
                    Kind::Glow(_) => {}
                    Kind::Lamp { lamp, .. } => add(ray, lamp.output * lamp.falloff(&offset) as f32),
                    Kind::Panel(panel) => {
                        let spread_m2 = std::f64::consts::PI * offset.norm_squared() + bounds.radius_m.powi(2);
                        add(
                            ray,
                            panel.exitance.hue()
                                * (bounds.lumens * bounds.axis.dot(&offset.normalize()).max(0.0) / spread_m2) as f32,
                        );
                    }
                    Kind::Pair(pair) => {
                        let children = pair.map(|node| (&self.nodes[node], self.nodes[node].0.bound(&point, &normal)));
                        let shares =
                            children.map(|(child, bound)| (child, share * bound / (children[0].1 + children[1].1)));
                        waiting.extend(shares.into_iter().filter(|child| child.1 > FAINTEST_GLINT));
                    }
                }
            }
        }
        shadows.test(&rays, None, |ray, share| visit(unshaded[ray].0, rays[ray].direction, unshaded[ray].1 * share));
    }
}

impl Queue {
    fn settle(&mut self, shadows: &mut Shadows, way: Option<&Way>, visit: &mut impl FnMut(usize, Vector3<f32>, Rgb)) {
        // The faintest fringe of a spot has a weight too small to divide by.
        self.samples
            .iter_mut()
            .for_each(|own| own.lux = own.lux * if own.weight.is_normal() { own.weight.recip() } else { 0.0 });
        shadows.test(&self.rays, way, |ray, share| {
            let (sample, weight) = self.owners[ray];
            let LightSample { receiver, lux, .. } = self.samples[sample];
            visit(receiver, self.rays[ray].direction, lux * weight * share);
        });
        self.samples.clear();
        self.rays.clear();
        self.owners.clear();
    }
}

impl Sampler<'_> {
    /// Gives a node the rays at `phase`, `phase + 1` and so on below `rays`, which need not be a whole number.
    fn visit(
        &mut self,
        emitters: &Emitters,
        (bounds, kind): &(LightBounds, Kind),
        rays: f64,
        phase: f64,
        halvings: u8,
    ) {
        let halves;
        let children = match kind {
            Kind::Pair(pair) => pair.map(|node| &emitters.nodes[node]),
            // Surfaces are seen in mirrors by the hemicubes.
            Kind::Panel(_) if self.way.is_some() => return,
            Kind::Glow(glow) => return self.sample_glow(glow, rays.min(1.0)),
            Kind::Lamp { lamp, has_halo } => {
                let has_halo = *has_halo && self.way.is_none() && self.receivers == Receivers::Patches;
                return self.sample_lamp(lamp, has_halo, bounds, (rays - phase).ceil() as usize, rays.min(1.0));
            }
            Kind::Panel(panel)
                if bounds.radius_m > NEAR * (bounds.centre - self.point).norm() && halvings < MOST_HALVINGS =>
            {
                halves = panel.halves().map(|half| (half.bounds(), Kind::Panel(half)));
                halves.each_ref()
            }
            Kind::Panel(panel) => {
                return self.sample_panel(panel, bounds, (rays - phase).ceil() as usize, rays.min(1.0));
            }
        };
        let [first, second] = children.map(|(bounds, _)| bounds.bound(&self.point, &self.normal));
        if first + second > 0.0 {
            let first_rays = rays * first / (first + second);
            let halvings = halvings + u8::from(matches!(kind, Kind::Panel(_)));
            let shares = [(first_rays, phase), (rays - first_rays, (phase - first_rays).rem_euclid(1.0))];
            for (child, (own_rays, phase)) in children.into_iter().zip(shares) {
                // Left to chance, a lamp beside a surface would be found by few of its samples.
                let is_certain = rays >= 1.0 && own_rays > 0.0 && self.way.is_none() && child.0.may_dazzle(&self.point);
                let own_rays = if is_certain { own_rays.max(1.0) } else { own_rays };
                if phase < own_rays {
                    self.visit(emitters, child, own_rays, phase, halvings);
                }
            }
        }
    }

    /// Queues shadow rays to a panel that was picked with this chance.
    fn sample_panel(&mut self, panel: &Panel, bounds: &LightBounds, rays: usize, chance: f64) {
        let [_, outline] = Convex(panel.corners.into_iter().collect()).split(&Plane::through(&self.point, self.normal));
        if outline.is_empty() || bounds.axis.dot(&(self.point - bounds.centre)) <= 0.0 {
            return;
        }
        let point = self.point;
        let normal = self.normal;
        let kernel = |target: &Point| {
            let toward = target - point;
            (normal.dot(&toward) * bounds.axis.dot(&toward)).abs() / toward.norm_squared().powi(2)
        };
        let corners = &outline.0;
        let fan: [f64; 3] = std::array::from_fn(|k| {
            corners.get(k + 2).map_or(0.0, |far| (corners[k + 1] - corners[0]).cross(&(far - corners[0])).norm() / 2.0)
        });
        let area_m2: f64 = fan.iter().sum();
        let form_factor = if bounds.radius_m < FAR * (bounds.centre - self.point).norm() {
            area_m2 * kernel(&outline.middle()) * std::f64::consts::FRAC_1_PI
        } else {
            polygon_form_factor(&outline, &self.point, &self.normal)
        };
        let lux = panel.exitance * (form_factor / chance) as f32;
        self.queue.samples.push(LightSample { receiver: self.receiver, lux, weight: 0.0 });

        let [shift, mut across] = [self.rng.f64(), self.rng.f64()];
        for ray in 0..rays {
            // A lattice over the fan: which triangle and where along its far edge, then how far out.
            let mut along_m2 = (ray as f64 + shift) / rays as f64 * area_m2;
            let mut triangle = 0;
            while triangle + 3 < corners.len() && along_m2 >= fan[triangle] {
                along_m2 -= fan[triangle];
                triangle += 1;
            }
            across += GOLDEN - if across + GOLDEN >= 1.0 { 1.0 } else { 0.0 };
            let on_edge = corners[triangle + 1].lerp(&corners[triangle + 2], along_m2 / fan[triangle].max(1e-30));
            let target = corners[0].lerp(&on_edge, across.sqrt());
            self.queue_ray(&target, kernel(&target));
        }
    }

    fn sample_glow(&mut self, glow: &Glow, chance: f64) {
        let lux = glow.lux_on(&self.point, &self.normal) * chance.recip() as f32;
        if !lux.is_black() {
            self.queue.samples.push(LightSample { receiver: self.receiver, lux, weight: 0.0 });
            self.queue_ray(&glow.position, 1.0);
        }
    }

    fn sample_lamp(&mut self, lamp: &Lamp, has_halo: bool, bounds: &LightBounds, rays: usize, chance: f64) {
        let rays = if bounds.radius_m == 0.0 { 1 } else { rays };
        let nearness = bounds.radius_m.powi(2) / (bounds.centre - self.point).norm_squared().max(1e-12);
        let points_per_ray = ((16.0 * nearness).min(MOST_LAMP_POINTS) as usize).div_ceil(rays).max(1);
        let points = (rays * points_per_ray) as f64;
        let [shift, across] = [self.rng.f64(), self.rng.f64()];
        let sample = self.queue.samples.len();
        let mut sum = 0.0;
        self.queue.samples.push(LightSample { receiver: self.receiver, lux: Rgb::BLACK, weight: 0.0 });
        for ray in 0..rays {
            // The ray goes to one of its points, by the light that each gives.
            let mut weight = 0.0;
            let mut chosen = lamp.position;
            for number in (ray * points_per_ray..).take(points_per_ray).map(|number| number as f64) {
                let target = lamp.point_at([(across + GOLDEN * number).fract(), (number + shift) / points]);
                let cosine = self.normal.dot(&(target - self.point)) / (target - self.point).norm();
                let lux = if cosine > 0.0 { cosine * lamp.falloff(&(self.point - target)) } else { 0.0 };
                let lux = if has_halo { lux * (1.0 - halos::share_at((target - self.point).norm())) } else { lux };
                weight += lux;
                chosen = if self.rng.f64() * weight < lux { target } else { chosen };
            }
            if weight > 0.0 {
                sum += weight;
                self.queue_ray(&chosen, weight);
            }
        }
        self.queue.samples[sample].lux = lamp.output * (sum / points / chance) as f32;
    }

    /// Queues a shadow ray for the last light sample.
    fn queue_ray(&mut self, target: &Point, weight: f64) {
        let (from, to) =
            self.way.map_or((self.point, *target), |way| (way.image_of(&self.point), way.image_of(target)));
        let ray = Ray::between(from, to);
        self.queue.rays.push(Ray { far: ray.far - CLEARANCE_M as f32, ..ray });
        let sample = self.queue.samples.len() - 1;
        self.queue.samples[sample].weight += weight as f32;
        self.queue.owners.push((sample, weight as f32));
    }
}
