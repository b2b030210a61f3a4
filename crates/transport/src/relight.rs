//! A response under other light than it was planned for. Its error is then measured anew.

use formfactor::{Hemicube, Shadows};
use rayon::prelude::*;
use scene::{Material, Rgb};

use crate::context::{Context, Result};
use crate::estimate::{Estimate, Evidence, Squares};
use crate::groups::SensorGroup;
use crate::patch_light::PatchLight;
use crate::refinement::GROWTH;
use crate::response::{Illuminance, Response};
use crate::sources::Sources;
use crate::transport::Transport;

impl Response {
    /// Whether the form factors of a model hold apart from its albedos and its suns. Rough lobes and halos take those in.
    pub fn can_be_shared(context: Context) -> bool {
        !context.environment.optics.has_rough_lobes && !context.emitters.has_glows()
    }

    /// The light under other sources, with each of some sets of materials that differ from the planned in albedo alone.
    ///
    /// The sensors must be one batch. Only the sky may differ unless the planned sources [were shared](Sources::is_shared).
    pub fn apply(&self, context: Context, sources: &Sources, materials: &[&[Material]]) -> Result<Vec<Illuminance>> {
        let Transport { matrix, groups, target, coarse, .. } = &self.transport;
        assert_eq!(self.transport.batch_count(), 1, "the rows of other batches are not held");
        // The coarse pass gets its share of the samples of the sun, so that their noise shows in the change.
        let sun_on_patches = matrix.sun_on_patches(context.environment, &sources.suns, GROWTH as usize);
        let [direct, coarse_direct] = [0, 1].map(|which| {
            sun_on_patches
                .iter()
                .zip(&matrix.states)
                .map(|(sun, state)| sun[which] + state.direct.electric)
                .collect::<Vec<_>>()
        });
        let sun_on_group = |shadows: &mut Shadows, group: &SensorGroup| -> Vec<Rgb> {
            group.viewpoints.iter().map(|sensor| sources.sun_at(shadows, sensor)).collect()
        };
        // Rows are in the order of the groups.
        let sun: Vec<Rgb> =
            groups.par_iter().map_init(|| Shadows::new(context.environment), sun_on_group).flatten_iter().collect();
        let with = |materials: &&[Material]| {
            let albedo = matrix.albedo(materials);
            let mut light = self.transport.light.clone();
            light.solve(context, &matrix.blocks, &sources.sky, &direct, &albedo, target.tolerance())?;
            let earlier = coarse.light(context, matrix, &light, &sources.sky, &coarse_direct, &albedo)?;
            let noise = self.noise_under(context, sources, &light, &albedo)?;
            // A patch's noise keeps its share of the patch's light.
            let brightening = |patch: usize| {
                light.on_patch(patch).luminance() / self.transport.light.on_patch(patch).luminance().max(1e-20)
            };
            let patch_noise = self.transport.patch_noise(context, &self.batch, &light, &albedo, |patch| {
                matrix.states[patch].noise_lux * brightening(patch).min(1e6)
            });
            let blocks = self.batch.blocks.iter().zip(noise.into_iter().zip(patch_noise));
            let owners =
                blocks.flat_map(|(block, noise)| block.sensors.iter().map(move |_| (&groups[block.group], noise)));

            let mut lux = vec![0.0; sun.len()];
            let mut evidence = Vec::new();
            let both = self.batch.gathered(&light).zip(self.batch.gathered(&earlier));
            for ((((sensor, gathered, direct), earlier), &sun), (group, (noise, patch_noise))) in
                both.zip(&sun).zip(owners)
            {
                let total_lux = (gathered + sun + direct.electric).luminance();
                let noise_lux =
                    (noise * gathered.luminance()).hypot(group.direct_noise_lux / context.tuning.likely_noise);
                lux[sensor] = total_lux.into();
                let change = gathered.luminance() - earlier.1.luminance();
                evidence.push(Evidence {
                    region: group.region,
                    lux: total_lux,
                    own_noise: noise_lux,
                    patch_noise,
                    change,
                });
            }
            let dark_lux = self.transport.dark_lux * (sources.global_lux + 1e-9) / (matrix.sources.global_lux + 1e-9);
            let mut squares = Squares::new(self.transport.floors_lux.len(), &evidence, sources.global_lux, dark_lux);
            squares.add(context.tuning, &evidence);
            let error = Estimate::new(squares.by_region_pct(context.tuning, *target), squares.counts());
            self.illuminance(context, &light, &albedo, lux, error)
        };
        materials.par_iter().map(with).collect()
    }

    /// The relative noise of each block's hemicubes, from one of them that is drawn again in this light.
    fn noise_under(&self, context: Context, sources: &Sources, light: &PatchLight, albedo: &[Rgb]) -> Result<Vec<f32>> {
        let exitance = |patch: usize| (light.on_patch(patch) * albedo[patch]).luminance();
        let around = self.transport.matrix.surroundings_under(context, sources, exitance);
        let blocks = &self.batch.blocks;
        let series = |number: usize| {
            let block = &blocks[number];
            let group = &self.transport.groups[block.group];
            let place = number % block.sensors.len();
            std::iter::once(Hemicube {
                viewpoints: &group.viewpoints[block.members.start + place..][..1],
                importance_map: group.importance_map(),
                tiles: block.readings[place].tiles as f32,
                hit_odds: 0.0,
                seed: context.seed.of([10, 0, number]),
            })
        };
        let drawn = context.environment.draw(&around, blocks.len(), series, false, |_| context.watcher.advance(0))?;
        Ok(drawn.iter().map(|own| own.readings[0].noise_lux / own.readings[0].lux.max(f32::MIN_POSITIVE)).collect())
    }
}
