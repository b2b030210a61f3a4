//! The last pilot pass, which is kept as a second opinion on the patches under any light.

use scene::Rgb;

use crate::context::{Context, Result};
use crate::matrix::{FormFactorMatrix, RowBlock};
use crate::patch_light::PatchLight;

#[derive(Clone, Default)]
pub(crate) struct Coarse {
    pub blocks: Vec<RowBlock>,
    pub patch_count: usize,
    /// For each of today's patches, the one that it was part of.
    pub parents: Vec<usize>,
}

impl Coarse {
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
        tolerance: f32,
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
        own.solve(context, &self.blocks, sky, &own_direct, &own_albedo, tolerance)?;

        let mut has_row = vec![false; self.patch_count];
        self.blocks.iter().flat_map(|block| &block.patches).for_each(|&patch| has_row[patch as usize] = true);
        let lux = |(patch, &parent): (usize, &usize)| match has_row[parent] {
            true => own.on_patch(parent) + own_direct[parent] * -1.0 + direct[patch],
            false => fine.on_patch(patch),
        };
        Ok(fine.with_illuminance(context, self.parents.iter().enumerate().map(lux), albedo))
    }
}
