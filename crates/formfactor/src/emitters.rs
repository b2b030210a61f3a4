//! Direct light from lamps and emitting surfaces. A surface gives the exact point-to-polygon form factor times sampled visibility
//! (Baum et al. 1989). A tree shares the shadow rays among many emitters (after Conty and Kulla 2018).

use mesh::{Convex, Model, Plane};
use nalgebra::Vector3;
use scene::{Distribution, Lamp, Light, Point, Rgb, Vector};
use visibility::Ray;

use crate::shadows::Shadows;
use crate::viewpoint::Viewpoint;

/// An emitter whose radius exceeds this share of its distance is halved, so that its parts are shaded apart.
const NEAR: f64 = 0.5;
const MOST_HALVINGS: u8 = 8;
/// Below this share, a polygon is a point to within 0.1 %.
const FAR: f64 = 0.03;
/// A lamp beside a surface is judged from this many of its points, at most, however few rays it gets.
const MOST_LAMP_POINTS: f64 = 24.0;
/// A shadow ray stops this short of its emitter.
const CLEARANCE_M: f64 = 0.001;
const GOLDEN: f64 = 0.618_033_988_75;
/// Pictures take no highlight from lights that give less than this share of the light at a place.
const FAINTEST_GLINT: f64 = 0.01;

/// How some emitters look from afar.
#[derive(Clone, Copy)]
struct LightBounds {
    centre: Point,
    radius_m: f64,
    /// How far they reach from the centre along each axis.
    reach_m: Vector,
    lumens: f64,
    /// The mean normal, and how far any emitter's normal is from it.
    axis: Vector,
    spread: f64,
    /// How far any emitter's plane passes from the centre.
    depth_m: f64,
}

#[derive(Clone, Copy)]
struct Panel {
    corners: [Point; 4],
    /// The luminous exitance.
    exitance: Rgb,
}

enum Kind {
    Pair([usize; 2]),
    Panel(Panel),
    Lamp(Box<Lamp>),
}

/// The electric light of a model.
#[derive(Default)]
pub struct Emitters {
    /// The root comes last.
    nodes: Vec<(LightBounds, Kind)>,
    /// The direction to each parallel light, and its normal illuminance.
    beams: Vec<(Vector, Rgb)>,
    has_lamps: bool,
}

/// The light that one emitter would give one viewpoint if nothing were in the way.
struct LightSample {
    receiver: usize,
    lux: Rgb,
    /// Sums over its shadow rays: of their weights, and of those times the share that got through.
    weight: f32,
    passed: Rgb,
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
    /// The plane that the point and the normal are mirror images in, if they are.
    mirror: Option<&'a Plane>,
    rng: &'a mut fastrand::Rng,
    queue: &'a mut Queue,
}

impl Emitters {
    pub fn new(model: &Model, lights: &[Light]) -> Self {
        let panel = |side: usize| {
            let mut corners = model.facets[side / 2].points(&model.vertices);
            if side % 2 == 1 {
                corners.reverse();
            }
            let panel = Panel { corners, exitance: model.material_on(side).exitance() };
            (panel.bounds(), Kind::Panel(panel))
        };
        let sides = if model.materials.iter().any(scene::Material::emits) { 2 * model.facets.len() } else { 0 };
        let nodes = (0..sides).filter(|&side| model.material_on(side).emits()).map(panel).collect();
        let mut emitters =
            Self { nodes, beams: Vec::new(), has_lamps: lights.iter().any(|light| matches!(light, Light::Lamp(_))) };
        for light in lights {
            match light {
                Light::Lamp(lamp) => {
                    emitters.nodes.push((LightBounds::of_lamp(lamp), Kind::Lamp(Box::new(lamp.clone()))))
                }
                Light::Parallel { toward_source, normal_lux } => emitters.beams.push((*toward_source, *normal_lux)),
            }
        }
        if !emitters.nodes.is_empty() {
            emitters.pair_up(&mut (0..emitters.nodes.len()).collect::<Vec<_>>());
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
        self.nodes.last().map_or(0.0, |root| root.0.lumens)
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
    pub fn light(&self, shadows: &mut Shadows, viewpoints: &[Viewpoint], rays: usize, seed: u64) -> Vec<Rgb> {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut queue = Queue::default();
        let mut lux = vec![Rgb::BLACK; viewpoints.len()];
        for (toward, normal_lux) in &self.beams {
            shadows.beam_on(viewpoints, toward.cast(), |receiver, arrival| lux[receiver] += arrival.lux * *normal_lux);
        }
        let Some(root) = self.nodes.last() else { return lux };
        let mirrors = shadows.environment.optics.mirrors.iter().filter(|_| self.has_lamps).map(Some);
        for mirror in std::iter::once(None).chain(mirrors) {
            let mut phase = rng.f64();
            for (receiver, viewpoint) in viewpoints.iter().enumerate() {
                // Steps of the golden ratio make neighbours choose different emitters.
                phase = (phase + GOLDEN).fract();
                let point = viewpoint.position.cast().into();
                let normal = viewpoint.normal.cast();
                let (point, normal) =
                    mirror.map_or((point, normal), |plane| (plane.image_of(&point), plane.reflect(&normal)));
                Sampler { receiver, point, normal, mirror, rng: &mut rng, queue: &mut queue }.visit(
                    self,
                    root,
                    rays as f64,
                    phase,
                    0,
                );
                if queue.rays.len() >= shadows.environment.shadow_batch() {
                    queue.settle(shadows, mirror, &mut lux);
                }
            }
            queue.settle(shadows, mirror, &mut lux);
        }
        lux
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
            self.beams.iter().for_each(|(toward, lux)| add(Ray::new(point, *toward, f64::MAX), *lux));
            waiting.extend(self.nodes.last().map(|root| (root, 1.0)));
            while let Some(((bounds, kind), share)) = waiting.pop() {
                let ray = Ray::between(point, bounds.centre);
                let offset = point - bounds.centre;
                match kind {
                    Kind::Lamp(lamp) => add(ray, lamp.output * lamp.falloff(&offset) as f32),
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
    fn settle(&mut self, shadows: &mut Shadows, mirror: Option<&Plane>, lux: &mut [Rgb]) {
        shadows.test(&self.rays, mirror, |ray, share| {
            let (sample, weight) = self.owners[ray];
            self.samples[sample].weight += weight;
            self.samples[sample].passed += share * weight;
        });
        // The faintest fringe of a spot has a weight too small to divide by.
        for sample in self.samples.drain(..).filter(|sample| sample.weight.is_normal()) {
            lux[sample.receiver] += sample.lux * sample.passed * sample.weight.recip();
        }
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
            Kind::Panel(_) if self.mirror.is_some() => return,
            Kind::Lamp(lamp) => return self.sample_lamp(lamp, bounds, (rays - phase).ceil() as usize, rays.min(1.0)),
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
            for (child, (rays, phase)) in children.into_iter().zip(shares).filter(|(_, (rays, phase))| phase < rays) {
                self.visit(emitters, child, rays, phase, halvings);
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
        self.queue.samples.push(LightSample { receiver: self.receiver, lux, weight: 0.0, passed: Rgb::BLACK });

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

    fn sample_lamp(&mut self, lamp: &Lamp, bounds: &LightBounds, rays: usize, chance: f64) {
        let rays = if bounds.radius_m == 0.0 { 1 } else { rays };
        let nearness = bounds.radius_m.powi(2) / (bounds.centre - self.point).norm_squared().max(1e-12);
        let points_per_ray = ((16.0 * nearness).min(MOST_LAMP_POINTS) as usize).div_ceil(rays).max(1);
        let points = (rays * points_per_ray) as f64;
        let [shift, across] = [self.rng.f64(), self.rng.f64()];
        let sample = self.queue.samples.len();
        let mut sum = 0.0;
        self.queue.samples.push(LightSample {
            receiver: self.receiver,
            lux: Rgb::BLACK,
            weight: 0.0,
            passed: Rgb::BLACK,
        });
        for ray in 0..rays {
            // The ray goes to one of its points, by the light that each gives.
            let mut weight = 0.0;
            let mut chosen = lamp.position;
            for number in (ray * points_per_ray..).take(points_per_ray).map(|number| number as f64) {
                let target = lamp.point_at([(across + GOLDEN * number).fract(), (number + shift) / points]);
                let cosine = self.normal.dot(&(target - self.point)) / (target - self.point).norm();
                let lux = if cosine > 0.0 { cosine * lamp.falloff(&(self.point - target)) } else { 0.0 };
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
            self.mirror.map_or((self.point, *target), |plane| (plane.image_of(&self.point), plane.image_of(target)));
        let ray = Ray::between(from, to);
        self.queue.rays.push(Ray { far: ray.far - CLEARANCE_M as f32, ..ray });
        self.queue.owners.push((self.queue.samples.len() - 1, weight as f32));
    }
}

/// Lambert's contour integral, for a polygon wholly above the receiver's horizon.
fn polygon_form_factor(polygon: &Convex, point: &Point, normal: &Vector) -> f64 {
    let edge_term = |(from, to): (Point, Point)| {
        let across = (from - point).cross(&(to - point));
        let length = across.norm();
        if length > 0.0 { length.atan2((from - point).dot(&(to - point))) * normal.dot(&across) / length } else { 0.0 }
    };
    polygon.edges().map(edge_term).sum::<f64>().abs() / std::f64::consts::TAU
}

impl Panel {
    fn bounds(&self) -> LightBounds {
        let [a, b, c, d] = self.corners;
        let area = (c - a).cross(&(d - b)) / 2.0;
        let centre = nalgebra::center(&a.lerp(&b, 0.5), &c.lerp(&d, 0.5));
        let radius_m = self.corners.iter().map(|corner| (corner - centre).norm_squared()).fold(0.0, f64::max).sqrt();
        let axis = area.try_normalize(0.0).unwrap_or_default();
        LightBounds {
            centre,
            radius_m,
            reach_m: reach(self.corners.map(|corner| corner - centre)),
            lumens: area.norm() * f64::from(self.exitance.luminance()),
            axis,
            spread: 0.0,
            depth_m: 0.0,
        }
    }

    fn halves(&self) -> [Self; 2] {
        let mut corners = self.corners;
        let length = |k: usize| {
            (corners[k + 1] - corners[k]).norm_squared().max((corners[(k + 3) % 4] - corners[k + 2]).norm_squared())
        };
        if length(1) > length(0) {
            corners.rotate_left(1);
        }
        let [a, b, c, d] = corners;
        let e = a.lerp(&b, 0.5);
        let f = d.lerp(&c, 0.5);
        [[a, e, f, d], [e, b, c, f]].map(|corners| Self { corners, ..*self })
    }
}

impl LightBounds {
    fn of_lamp(lamp: &Lamp) -> Self {
        let radius_m = nalgebra::Vector2::from(lamp.aperture.size_m).norm() / 2.0;
        let down = lamp.orientation * -Vector::z();
        let shines_up = match &lamp.distribution {
            Distribution::Uniform => true,
            Distribution::Spot { outer_cosine, .. } => *outer_cosine < 0.0,
            Distribution::Table(table) => table.shines_up(),
        };
        let (axis, spread) = if shines_up { (Vector::zeros(), 0.4) } else { (down, 0.05) };
        let [x, y] = lamp.aperture.size_m.map(|size_m| size_m / 2.0);
        let reach_m = reach([y, -y].map(|y| lamp.orientation * Vector::new(x, y, 0.0)));
        Self { centre: lamp.position, radius_m, reach_m, lumens: lamp.lumens(), axis, spread, depth_m: 0.0 }
    }

    fn of_both(both: [Self; 2]) -> Self {
        let centre = nalgebra::center(&both[0].centre, &both[1].centre);
        let axis = (both[0].axis + both[1].axis) / 2.0;
        let most = |measure: &dyn Fn(&Self) -> f64| measure(&both[0]).max(measure(&both[1]));
        Self {
            centre,
            radius_m: most(&|one| (one.centre - centre).norm() + one.radius_m),
            reach_m: reach(both.map(|one| (one.centre - centre).abs() + one.reach_m)),
            lumens: both[0].lumens + both[1].lumens,
            axis,
            spread: most(&|one| (one.axis - axis).norm() + one.spread),
            depth_m: most(&|one| {
                let step = one.centre - centre;
                one.axis.dot(&step).abs() + one.spread * step.norm() + one.depth_m
            }),
        }
    }

    /// Roughly the illuminance at a point, up to a factor. It is 0 only where no light can arrive.
    fn bound(&self, point: &Point, normal: &Vector) -> f64 {
        let toward = self.centre - point;
        let distance_m = toward.norm().max(self.radius_m).max(1e-6);
        let received = normal.dot(&toward) + normal.abs().dot(&self.reach_m).min(self.radius_m);
        let sent = self.spread * distance_m + self.depth_m - self.axis.dot(&toward);
        // Beside a large emitter, its near edge is seen, and sees, far more squarely than its middle.
        let edge_m = (distance_m - 0.5 * self.radius_m).min(4.0 * (distance_m - 0.99 * self.radius_m));
        let near_m2 = toward.norm_squared().max((0.5 * distance_m).powi(2));
        self.lumens * (received / edge_m).clamp(0.0, 1.0) * (sent / edge_m).clamp(0.0, 1.0) / near_m2
    }
}

fn reach<const N: usize>(offsets: [Vector; N]) -> Vector {
    offsets.iter().fold(Vector::zeros(), |most, offset| most.sup(&offset.abs()))
}
