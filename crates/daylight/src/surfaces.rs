//! The light on every surface, for meshes and pictures.

use formfactor::{Lights, Receivers, Shadows, Viewpoint};
use nalgebra::{Matrix3, Point3, Vector3};
use scene::{Lighting, Receiver, Rgb, RoughView, Vector};
use sky::Daylight;
use transport::{Context, ErrorTarget, Quality, Result, Sources, Survey, Tuning};

/// One sky and the lamps, at any point.
pub struct SurfaceLight<'a> {
    context: Context<'a>,
    daylight: Daylight,
    sources: Sources,
    /// The factor on the sky's pattern that gives its luminance.
    sky_scale: f64,
    quality: Quality,
    survey: Option<Survey>,
}

fn viewpoint(receiver: &Receiver) -> Viewpoint {
    Viewpoint { position: receiver.position.coords, normal: receiver.normal, weight: 1.0 }
}

fn viewpoints(receivers: &[Receiver]) -> Vec<Viewpoint> {
    receivers.iter().map(viewpoint).collect()
}

impl<'a> SurfaceLight<'a> {
    pub fn new(context: Context<'a>, daylight: Daylight, quality: Quality) -> Self {
        let on_horizontal =
            |bin: &sky::dome::Cell| bin.form_factor * daylight.pattern.luminance(&bin.centre, &daylight.to_sun);
        let sky_scale = daylight.sky_lux
            / (std::f64::consts::PI * sky::dome::bins()[1..].iter().map(on_horizontal).sum::<f64>()).max(1e-30);
        let context = Context { tuning: &Tuning::SURFACES, ..context };
        Self {
            context,
            daylight,
            sources: Sources::new(context.environment, &daylight),
            sky_scale,
            quality,
            survey: None,
        }
    }

    /// At a point of weight 1, and from the patches.
    pub fn target(&self) -> ErrorTarget {
        let [sensors, patches] = [[0.05, 0.02], [0.026, 0.01], [0.016, 0.005]][self.quality as usize];
        ErrorTarget { sensors, patches }
    }

    /// Skylight and reflected light, and its relative noise, at receivers whose errors have some weights. The first call's
    /// must cover the surfaces: it solves for them, and later ones use that solution.
    pub fn gather(&mut self, receivers: impl Iterator<Item = (Receiver, f32)>) -> Result<Vec<(Rgb, f32)>> {
        let points: Vec<Viewpoint> = receivers.map(|(own, weight)| Viewpoint { weight, ..viewpoint(&own) }).collect();
        if points.is_empty() {
            return Ok(Vec::new());
        }
        let survey = match self.survey.take() {
            Some(survey) => survey,
            None => Survey::new(self.context, self.sources.clone(), &points, self.target())?,
        };
        self.survey.insert(survey).gather(self.context, &points)
    }

    /// What a preview takes for reflected light in a box of this size: a typical share of the daylight and the lamps.
    pub fn ambient_lux(&self, size_m: Vector) -> f64 {
        let lining_m2 = size_m.xy().product() + size_m.z * size_m.xy().sum();
        (0.02 * self.daylight.global_lux() + 0.15 * self.context.emitters.lumens() / lining_m2.max(1e-6)).max(1.0)
    }
}

impl Lighting for SurfaceLight<'_> {
    fn sun(&self, receivers: &[Receiver], is_soft: bool) -> Vec<Rgb> {
        let mut lux = vec![Rgb::BLACK; receivers.len()];
        for sun in &self.sources.suns {
            let mut shadows = Shadows::new(self.context.environment);
            let viewpoints = viewpoints(receivers);
            if is_soft {
                return viewpoints.iter().map(|viewpoint| self.sources.sun_at(&mut shadows, viewpoint)).collect();
            }
            shadows.beam_on(&viewpoints, sun, |receiver, arrival| lux[receiver] += arrival.lux);
        }
        lux
    }

    fn electric(&self, receivers: &[Receiver]) -> Vec<Rgb> {
        if self.context.emitters.is_empty() {
            return vec![Rgb::BLACK; receivers.len()];
        }
        let name = receivers.first().map_or(0, |receiver| receiver.position.coords.sum().to_bits() as usize);
        self.context.emitters.light(
            &mut Shadows::new(self.context.environment),
            &viewpoints(receivers),
            Receivers::Points,
            [48, 128, 512][self.quality as usize],
            self.context.seed.of([7, 0, name]),
        )
    }

    fn is_sharp(&self) -> bool {
        self.context.emitters.is_sharp()
    }

    fn glints(&self, receivers: &[Receiver], visit: &mut dyn FnMut(usize, Vector3<f32>, Rgb)) {
        let mut shadows = Shadows::new(self.context.environment);
        let viewpoints = viewpoints(receivers);
        for sun in &self.sources.suns {
            shadows.beam_on(&viewpoints, sun, |receiver, arrival| {
                if !arrival.is_mirrored {
                    visit(receiver, sun.toward, arrival.lux * receivers[receiver].normal.dot(&sun.toward).recip());
                }
            });
        }
        self.context.emitters.glints(&mut shadows, &viewpoints, visit);
    }

    fn scattered(&self, views: &[RoughView]) -> Vec<Rgb> {
        let Context { environment, emitters, seed, .. } = self.context;
        let name = views.first().map_or(0, |view| view.position.sum().to_bits() as usize);
        Lights { environment, suns: &self.sources.suns, emitters }.scattered(
            views,
            [8, 24, 96][self.quality as usize],
            seed.of([12, 0, name]),
        )
    }

    fn frame(&self, facet: usize) -> Matrix3<f32> {
        self.context.environment.optics.frame(facet as u32)
    }

    fn sky(&self, toward: &Vector3<f32>, with_sun: bool) -> f32 {
        let day = &self.daylight;
        let toward = toward.cast::<f64>();
        if toward.z <= 0.0 {
            return self.sources.sky[sky::dome::GROUND] * std::f32::consts::FRAC_1_PI;
        }
        let is_on_disc = with_sun && (toward.normalize() - day.to_sun).norm() < sky::SUN_RADIUS_RAD;
        let sun = if is_on_disc { day.beam_lux() / (std::f64::consts::PI * sky::SUN_RADIUS_RAD.powi(2)) } else { 0.0 };
        (self.sky_scale * day.pattern.luminance(&toward, &day.to_sun) + sun) as f32
    }

    fn patch(&self, side: usize, point: &Point3<f32>) -> Option<(u32, Rgb)> {
        self.survey.as_ref()?.transport().patch_at(side as u32, (*point).into())
    }
}
