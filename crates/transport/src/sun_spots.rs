//! Small spots of sun that light a room. Few pixels would meet one, so it is measured on its own and becomes emitters.

use formfactor::{Emitters, Environment, Glow, Shadows, Viewpoint};
use nalgebra::{Vector2, Vector3};
use scene::Rgb;
use visibility::Ray;

use crate::context::Context;
use crate::sources::Sources;

/// A spot is looked for this far to each side of a hit sample, in so many steps, and measured in so many.
const REACH_M: f32 = 0.45;
const STEPS: [usize; 2] = [48, 128];
/// Its glows along each side.
const GLOWS: usize = 8;
/// Sun on more of what was searched is a patch of sun, which hemicubes find well enough.
const MOST_LIT_SHARE: f32 = 0.25;
const MOST_SPOTS: usize = 48;
const MOST_FAILURES: usize = 4;
/// A surface this near its plane belongs to it.
const DEPTH_M: f32 = 0.002;

/// A rectangle on a surface.
#[derive(Clone, Copy)]
struct Spot {
    origin: Viewpoint,
    low: Vector2<f32>,
    high: Vector2<f32>,
}

/// The patches get no sun within these.
#[derive(Default)]
pub(crate) struct SunSpots {
    spots: Vec<Spot>,
    glows: Vec<Glow>,
    pub emitters: Emitters,
}

/// A sunlit point of a spot.
struct Lit {
    step: [usize; 2],
    side: usize,
    viewpoint: Viewpoint,
    lux: Rgb,
}

impl Spot {
    fn holds(&self, viewpoint: &Viewpoint) -> bool {
        let offset = viewpoint.position - self.origin.position;
        let is_in_plane =
            viewpoint.normal.dot(&self.origin.normal) > 0.999 && offset.dot(&self.origin.normal).abs() < DEPTH_M;
        is_in_plane && {
            let flat = Vector2::from(scene::tangents(&self.origin.normal).map(|axis| axis.dot(&offset)));
            flat >= self.low && flat <= self.high
        }
    }

    fn flat(&self, steps: usize, place: [f32; 2]) -> Vector2<f32> {
        self.low + (self.high - self.low).component_mul(&Vector2::from(place)) / steps as f32
    }
}

/// Where the sun lands that comes through the middle of each small pane.
pub(crate) fn behind_small_panes(context: Context, sources: &Sources) -> Vec<Viewpoint> {
    const SMALL_M2: f32 = 0.25;
    const MOST_PANES: usize = 4;
    const STEP_M: f32 = 0.001;
    let model = context.environment.model;
    let landing = |facet: usize, toward: Vector3<f32>| {
        let mut origin = model.outline(facet).middle().cast();
        for _ in 0..MOST_PANES {
            origin -= toward * STEP_M;
            let hit = model.tracer.cast(&[Ray { origin, direction: -toward, far: f32::MAX }])[0]?;
            origin -= toward * hit.distance;
            if !model.is_glass(hit.facet) {
                let normal = model.face_of(hit.facet).normal;
                let normal = normal * normal.dot(&toward).signum();
                return Some(Viewpoint { position: origin.coords + normal * STEP_M / 4.0, normal, weight: 1.0 });
            }
        }
        None
    };
    let panes =
        (0..model.facets.len()).filter(|&facet| model.is_glass(facet) && model.face_of(facet).area_m2 < SMALL_M2);
    let landings = panes.flat_map(|facet| sources.suns.iter().filter_map(move |sun| landing(facet, sun.toward)));
    let mut shadows = Shadows::new(context.environment);
    landings.filter(|own| !sources.sun_at(&mut shadows, own).is_black()).collect()
}

impl SunSpots {
    pub fn is_empty(&self) -> bool {
        self.spots.is_empty()
    }

    pub fn hold(&self, viewpoint: &Viewpoint) -> bool {
        self.spots.iter().any(|spot| spot.holds(viewpoint))
    }

    /// With the spots that some sunlit hit samples lie in, if there are any. The weightiest must come first.
    pub fn with_more(&self, context: Context, sources: &Sources, seen: &[Viewpoint]) -> Option<Self> {
        let mut more = Self { spots: self.spots.clone(), glows: self.glows.clone(), ..Self::default() };
        let mut failures = 0;
        for &origin in seen {
            if more.spots.len() == MOST_SPOTS || failures == MOST_FAILURES {
                break;
            } else if !more.hold(&origin) && !more.add(context, sources, origin) {
                failures += 1;
            }
        }
        (more.spots.len() > self.spots.len())
            .then(|| Self { emitters: Emitters::of_glows(context.environment, &more.glows), ..more })
    }

    fn add(&mut self, context: Context, sources: &Sources, origin: Viewpoint) -> bool {
        let around = Spot { origin, low: Vector2::repeat(-REACH_M), high: Vector2::repeat(REACH_M) };
        let lit = self.sun_on(context, sources, &around, STEPS[0]);
        let brightest = lit.iter().map(|own| own.lux.luminance()).fold(0.0, f32::max);
        // Faint reflections around it stay with the patches.
        let bright: Vec<&Lit> = lit.iter().filter(|own| own.lux.luminance() > 0.02 * brightest).collect();
        if bright.len() as f32 > MOST_LIT_SHARE * STEPS[0].pow(2) as f32 {
            return false;
        }
        let places = bright.iter().map(|own| around.flat(STEPS[0], own.step.map(|step| step as f32 + 0.5)));
        let (low, high) =
            places.fold((Vector2::zeros(), Vector2::zeros()), |(low, high), place| (place.inf(&low), place.sup(&high)));
        let margin_m = 3.0 * REACH_M / STEPS[0] as f32;
        let spot = Spot { origin, low: low.add_scalar(-margin_m), high: high.add_scalar(margin_m) };

        let area_m2 = (spot.high - spot.low).product();
        let mut glows = vec![[None::<Glow>; 2]; GLOWS * GLOWS];
        for Lit { step, side, viewpoint, lux } in self.sun_on(context, sources, &spot, STEPS[1]) {
            let bsdf = &context.environment.model.material_on(side).bsdf;
            let lumens = lux * (area_m2 / STEPS[1].pow(2) as f32);
            let [column, row] = step.map(|step| step * GLOWS / STEPS[1]);
            let each_m2 = f64::from(area_m2) / GLOWS.pow(2) as f64;
            for glow in Glow::of(bsdf, viewpoint.position.cast().into(), viewpoint.normal.cast(), lumens, each_m2) {
                match &mut glows[row * GLOWS + column][usize::from(glow.normal.dot(&origin.normal.cast()) < 0.0)] {
                    Some(sum) => sum.join(&glow),
                    free => *free = Some(glow),
                }
            }
        }
        self.glows.extend(glows.into_iter().flatten().flatten());
        self.spots.push(spot);
        true
    }

    /// The sunlit ones among some points of a spot, which are on a surface and in no other spot.
    fn sun_on(&self, context: Context, sources: &Sources, spot: &Spot, steps: usize) -> Vec<Lit> {
        let Environment { model, optics, .. } = context.environment;
        let Viewpoint { position, normal, .. } = spot.origin;
        let [u, v] = scene::tangents(&normal);
        let mut rng = fastrand::Rng::with_seed(context.seed.of([9, steps, self.spots.len()]));
        let step = |number: usize| [number % steps, number / steps];
        let ray = |number: usize| {
            let flat = spot.flat(steps, step(number).map(|step| step as f32 + rng.f32()));
            let origin: Vector3<f32> = position + u * flat.x + v * flat.y + normal * DEPTH_M;
            Ray { origin: origin.into(), direction: -normal, far: 2.0 * DEPTH_M }
        };
        let rays: Vec<Ray> = (0..steps * steps).map(ray).collect();
        let on_surface = |(number, hit): (usize, Option<visibility::Hit>)| {
            let side = 2 * hit?.facet + usize::from(hit?.on_back);
            let position = rays[number].origin.coords - normal * (hit?.distance - 0.1 * DEPTH_M);
            let viewpoint = Viewpoint { position, normal: optics.normal_on(side as u32), weight: 1.0 };
            (spot.holds(&viewpoint) && !self.hold(&viewpoint)).then_some(Lit {
                step: step(number),
                side,
                viewpoint,
                lux: Rgb::BLACK,
            })
        };
        let mut points: Vec<Lit> = model.tracer.cast(&rays).into_iter().enumerate().filter_map(on_surface).collect();
        let viewpoints: Vec<Viewpoint> = points.iter().map(|point| point.viewpoint).collect();
        for sun in &sources.suns {
            Shadows::new(context.environment)
                .beam_on(&viewpoints, sun, |point, arrival| points[point].lux += arrival.lux);
        }
        points.retain(|point| !point.lux.is_black());
        points
    }
}
