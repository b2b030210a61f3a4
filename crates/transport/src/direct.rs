//! The sun and the emitters on the patches, found at the points where those were seen.

use formfactor::{HitSample, Receivers, Shadows, Viewpoint};
use rayon::prelude::*;
use scene::Rgb;

use crate::context::Context;
use crate::matrix::FormFactorMatrix;
use crate::sources::Direct;

/// A point where a patch was seen, weighted by how much the sensors depend on it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PatchSample {
    pub viewpoint: Viewpoint,
    pub direct: Direct,
    /// How much more than its weight an error here counts.
    pub emphasis: f32,
    pub share: f32,
}

impl mesh::patches::WeightedPoint for PatchSample {
    fn point(&self) -> [f32; 3] {
        self.viewpoint.position.into()
    }

    fn share(&self) -> f32 {
        self.share
    }
}

/// Over the hit samples of one patch.
#[derive(Clone, Copy, Default)]
struct Sums {
    count: f32,
    weight: f32,
    light: Direct,
    /// The squares of their weighted differences from the light that it was known to have.
    scatter: f32,
}

impl Sums {
    fn plus(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            weight: self.weight + other.weight,
            light: self.light.plus(other.light, 1.0),
            scatter: self.scatter + other.scatter,
        }
    }
}

impl FormFactorMatrix {
    /// Finds the patches' direct light anew, at the hit samples of the last pass and of some sensors. There are more of
    /// them, and the patches were not shaped by them, which would leave the light at shadows' edges a little low.
    pub(crate) fn sharpen_direct_light(&mut self, context: Context, runs: Vec<(&[HitSample], f32)>) {
        const PARTS: usize = 8;
        let sum_part = |part: usize| {
            let mut sums = vec![Sums::default(); self.states.len()];
            let mut shadows = Shadows::new(context.environment);
            for (number, runs) in
                runs.chunks(context.environment.shadow_batch() / 64).enumerate().skip(part).step_by(PARTS)
            {
                let seen = || {
                    runs.iter().flat_map(|(hit_samples, importance)| {
                        hit_samples.iter().map(move |hit_sample| (hit_sample, importance))
                    })
                };
                let viewpoints: Vec<Viewpoint> = seen().map(|(hit_sample, _)| hit_sample.viewpoint).collect();
                for ((hit_sample, importance), direct) in seen().zip(self.direct_light(
                    context,
                    &mut shadows,
                    &viewpoints,
                    context.seed.of([8, self.passes, number]),
                )) {
                    let patch = hit_sample.patch as usize;
                    let weight = hit_sample.viewpoint.weight * importance;
                    let scatter =
                        (weight * (direct.total().luminance() - self.states[patch].direct.total().luminance())).powi(2);
                    sums[patch] = sums[patch].plus(Sums {
                        count: 1.0,
                        weight,
                        light: Direct::default().plus(direct, weight),
                        scatter,
                    });
                }
            }
            sums
        };
        let parts: Vec<_> = (0..PARTS).into_par_iter().with_max_len(1).map(sum_part).collect();
        for (patch, state) in self.states.iter_mut().enumerate() {
            let Sums { count, weight, light, scatter } =
                parts.iter().map(|sums| sums[patch]).fold(Sums::default(), Sums::plus);
            // What was known counts as one more hit sample, which steadies the patches that have few.
            let known = 1.0 / (count + 1.0);
            let each = (1.0 - known) / weight.max(f32::MIN_POSITIVE);
            state.direct = Direct::default().plus(state.direct, known).plus(light, each);
            state.noise_lux = state.noise_lux.hypot(context.tuning.direct_noise * scatter.sqrt() * each);
        }
    }

    pub(crate) fn has_direct_light(&self, context: Context) -> bool {
        !self.sources.suns.is_empty() || !context.emitters.is_empty()
    }

    /// From one ray to each sun and one to the emitters.
    fn direct_light(
        &self,
        context: Context,
        shadows: &mut Shadows,
        viewpoints: &[Viewpoint],
        seed: u64,
    ) -> Vec<Direct> {
        let mut direct: Vec<Direct> = self
            .emitters(context)
            .light(shadows, viewpoints, Receivers::Patches, 1, seed)
            .into_iter()
            .map(|electric| Direct { sun: Rgb::BLACK, electric })
            .collect();
        for sun in &self.sources.suns {
            shadows.beam_on(viewpoints, sun, |viewpoint, arrival| {
                if !self.spots.hold(&viewpoints[viewpoint]) {
                    direct[viewpoint].sun += arrival.lux;
                }
            });
        }
        direct
    }

    /// Finds the direct light at each sample.
    pub(crate) fn light_samples(&self, context: Context, samples: &mut [PatchSample]) {
        if !self.has_direct_light(context) {
            return;
        }
        let light = |shadows: &mut Shadows, (number, samples): (usize, &mut [PatchSample])| {
            let viewpoints: Vec<Viewpoint> = samples.iter().map(|sample| sample.viewpoint).collect();
            let direct = self.direct_light(
                context,
                shadows,
                &viewpoints,
                context.seed.of([2, self.passes, self.viewpoints.len() + number]),
            );
            samples.iter_mut().zip(direct).for_each(|(sample, direct)| sample.direct = direct);
        };
        samples
            .par_chunks_mut(context.environment.shadow_batch())
            .enumerate()
            .for_each_init(|| Shadows::new(context.environment), light);
    }
}

/// The sum of the samples' weights, and the mean of their direct light.
pub(crate) fn weighted_mean(samples: &[PatchSample]) -> (f32, Direct) {
    let weight: f32 = samples.iter().map(|sample| sample.viewpoint.weight).sum();
    (
        weight,
        samples
            .iter()
            .fold(Direct::default(), |mean, sample| mean.plus(sample.direct, sample.viewpoint.weight / weight)),
    )
}
