//! What rough lobes make of the sun and the emitters, which no pixel that goes on from them would find.

use nalgebra::Vector3;
use scene::{Rgb, RoughView};

use crate::beam::Beam;
use crate::emitters::{Emitters, Receivers};
use crate::environment::Environment;
use crate::limits::clearance_m;
use crate::shadows::Shadows;
use crate::surroundings::Surroundings;
use crate::viewpoint::Viewpoint;

/// The lights that shadow rays go to.
#[derive(Clone, Copy)]
pub struct Lights<'a> {
    pub environment: Environment<'a>,
    pub suns: &'a [Beam],
    pub emitters: &'a Emitters,
}

impl<'a> Lights<'a> {
    /// The surroundings with these lights on their rough lobes.
    pub fn on(self, around: Surroundings<'a>) -> Surroundings<'a> {
        if !self.environment.optics.has_rough_lobes || (self.suns.is_empty() && self.emitters.is_empty()) {
            return around;
        }
        // The hits of one hemicube are too few for a GPU.
        let lights = Self { environment: Environment { gpu: None, ..self.environment }, ..self };
        Surroundings { lights: Some(Box::new(move |views, seed| lights.scattered(views, 1, seed))), ..around }
    }

    /// The luminance of each view, without its lobes' tint, from about `rays` shadow rays to the emitters.
    pub fn scattered(&self, views: &[RoughView], rays: usize, seed: u64) -> Vec<Rgb> {
        let Environment { model, optics, .. } = self.environment;
        let shadows = &mut Shadows::new(self.environment);
        let lobes_of = |view: &RoughView| model.material_on(view.side as usize).bsdf.rough.as_ref();
        let mut owners = Vec::new();
        let mut viewpoints = Vec::new();
        for is_behind in [false, true] {
            for (number, view) in views
                .iter()
                .enumerate()
                .filter(|(_, view)| lobes_of(view).is_some_and(|lobes| !is_behind || lobes.transmits()))
            {
                let normal = optics.normal_on(view.side ^ u32::from(is_behind));
                let step_m = if is_behind { 2.0 * clearance_m(&view.position.into()) } else { 0.0 };
                viewpoints.push(Viewpoint { position: view.position + normal * step_m, normal, weight: 1.0 });
                owners.push(number);
            }
        }
        let mut luminance = vec![Rgb::BLACK; views.len()];
        let mut arrive = |viewpoint: usize, toward: Vector3<f32>, lux: Rgb| {
            if lux.is_black() {
                return;
            }
            let view = &views[owners[viewpoint]];
            let frame = optics.frame(view.side / 2);
            let value = lobes_of(view)
                .map_or(0.0, |lobes| lobes.value(&frame.tr_mul(&-view.direction), &frame.tr_mul(&toward)));
            luminance[owners[viewpoint]] += lux * value;
        };
        for sun in self.suns {
            shadows.beam_on(&viewpoints, sun, |viewpoint, arrival| arrive(viewpoint, arrival.toward, arrival.lux));
        }
        self.emitters.sample(shadows, &viewpoints, Receivers::Points, rays, seed, arrive);
        luminance
    }
}
