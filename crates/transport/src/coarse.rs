//! The last pilot pass, which is kept as a second opinion on the patches under any light.

use formfactor::Rows;
use rayon::prelude::*;
use scene::Rgb;
use solver::System;

use crate::context::{Context, Result};
use crate::matrix::{FormFactorMatrix, RowBlock};
use crate::patch_light::PatchLight;

/// The ways in which the patches' noise is drawn, to see what it does at the sensors.
const DRAWS: usize = 8;
/// Half of the finest quality's target, and well below this pass's own error.
const TOLERANCE: f32 = 0.002;

#[derive(Clone, Default)]
pub(crate) struct Coarse {
    pub blocks: Vec<RowBlock>,
    pub patch_count: usize,
    /// For each of today's patches, the one that it was part of.
    pub parents: Vec<usize>,
}

impl Coarse {
    /// The noise in lux that the patches' own leaves at one of each of some sensors. Each patch is put off by its noise, up or
    /// down by chance, and this pass spreads that, as it is the quicker.
    pub fn noise_at(
        &self,
        context: Context,
        matrix: &FormFactorMatrix,
        albedo: &[Rgb],
        noise_lux: impl Fn(usize) -> f32,
        sweeps: usize,
        sensors: &[&Rows],
    ) -> Vec<f32> {
        let mut rng = fastrand::Rng::with_seed(context.seed.of([13, matrix.passes, 0]));
        let draw = |patch: usize| {
            let signs = rng.u8(..);
            std::array::from_fn(|draw| if signs >> draw & 1 == 0 { noise_lux(patch) } else { -noise_lux(patch) })
        };
        let own: Vec<[f32; DRAWS]> = (0..self.parents.len()).map(draw).collect();
        let mut weights = vec![f32::MIN_POSITIVE; self.patch_count];
        self.parents.iter().zip(&matrix.states).for_each(|(&parent, state)| weights[parent] += state.importance);
        let mut direct = vec![[0.0; DRAWS]; self.patch_count];
        let mut grey = direct.clone();
        for (patch, &parent) in self.parents.iter().enumerate() {
            let share = matrix.states[patch].importance / weights[parent];
            direct[parent] = std::array::from_fn(|draw| direct[parent][draw] + share * own[patch][draw]);
            grey[parent] = [albedo[patch].luminance(); DRAWS];
        }
        let filters = vec![[1.0; DRAWS]; context.environment.optics.filters().len()];
        let spread = System { blocks: &RowBlock::for_solver(&self.blocks), albedo: &grey, filters: &filters }
            .spread(&direct, sweeps);
        let at_sensor = |(number, rows): (usize, &&Rows)| {
            let mut sums = [0.0; DRAWS];
            for (column, form_factor) in
                rows.patches.outer_view(number % rows.patches.rows()).iter().flat_map(|row| row.iter())
            {
                let patch = column % self.parents.len();
                let parent = self.parents[patch];
                let lux = |draw: usize| own[patch][draw] + spread[parent][draw] - direct[parent][draw];
                sums = std::array::from_fn(|draw| sums[draw] + form_factor * grey[parent][draw] * lux(draw));
            }
            (sums.iter().map(|sum| sum * sum).sum::<f32>() / DRAWS as f32).sqrt()
        };
        sensors.par_iter().enumerate().map(at_sensor).collect()
    }

    /// Today's patches with this direct light, and the rest of their light as this pass has it. Patches that it did not
    /// know keep that of `fine`.
    pub fn light(
        &self,
        context: Context,
        matrix: &FormFactorMatrix,
        fine: &PatchLight,
        sky: &[f32],
        direct: &[Rgb],
        albedo: &[Rgb],
    ) -> Result<PatchLight> {
        let mut own_albedo = vec![Rgb::BLACK; self.patch_count];
        let mut sums = vec![(Rgb::BLACK, f32::MIN_POSITIVE); self.patch_count];
        for (patch, &parent) in self.parents.iter().enumerate() {
            let weight = matrix.states[patch].importance;
            own_albedo[parent] = albedo[patch];
            sums[parent] = (sums[parent].0 + direct[patch] * weight, sums[parent].1 + weight);
        }
        let own_direct: Vec<Rgb> = sums.into_iter().map(|(sum, weight)| sum * weight.recip()).collect();
        let mut own = PatchLight::default();
        own.solve(context, &self.blocks, sky, &own_direct, &own_albedo, TOLERANCE)?;

        let mut has_row = vec![false; self.patch_count];
        self.blocks.iter().flat_map(|block| &block.patches).for_each(|&patch| has_row[patch as usize] = true);
        let lux = |(patch, &parent): (usize, &usize)| match has_row[parent] {
            true => own.on_patch(parent) + own_direct[parent] * -1.0 + direct[patch],
            false => fine.on_patch(patch),
        };
        Ok(fine.with_illuminance(context, self.parents.iter().enumerate().map(lux), albedo))
    }
}
