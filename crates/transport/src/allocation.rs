//! The sampling budget: which patches are halved, and how many tiles each gets.

use mesh::Groups;
use rayon::prelude::*;

use crate::coarse::Coarse;
use crate::context::Context;
use crate::direct::{PatchSample, weighted_mean};
use crate::matrix::PatchState;
use crate::pass::Pass;
use crate::transport::Transport;

impl Transport {
    /// Halves patches, and gives each its viewpoints, its importance map and its tiles for the next pass.
    pub(crate) fn allocate(
        &mut self,
        context: Context,
        pass: Pass,
        mut samples: Vec<PatchSample>,
        of_patch: &Groups,
        importance: &[f32],
        density: f32,
    ) {
        let tuning = context.tuning;
        let albedo = self.matrix.albedo(&context.environment.model.materials);
        let variance_factor = tuning.common_error_weight * self.local_variance(tuning);
        let matrix = &mut self.matrix;
        matrix.importance_maps.clear();
        for (block, findings) in matrix.blocks.iter().zip(pass.findings) {
            for (&patch, importance_map) in block.patches.iter().zip(findings.importance_maps) {
                matrix.states[patch as usize].importance_map =
                    importance_map.is_some().then_some(matrix.importance_maps.len());
                matrix.importance_maps.extend(importance_map.map(|importance_map| *importance_map));
            }
        }
        let blocks = std::mem::take(&mut matrix.blocks);
        matrix.areas_m2.take();
        let indirect = |patch: usize| {
            (self.light.on_patch(patch).luminance() - matrix.states[patch].direct.total().luminance()).max(0.0)
        };
        let indirect_lux: Vec<f32> = (0..importance.len()).map(indirect).collect();
        // The first maps were drawn in guessed light, which is as bright in a cupboard as by a window.
        let is_guess = matrix.passes == 1;
        // Tiles that carry equal parts of this sum give the least variance for their number.
        let carried = |patch: usize| {
            importance[patch]
                * matrix.states[patch]
                    .importance_map
                    .filter(|_| !is_guess)
                    .map_or(0.0, |importance_map| matrix.importance_maps[importance_map].total())
                    .max(indirect_lux[patch])
        };
        let carried: Vec<f32> = (0..importance.len()).map(carried).collect();
        let bounces: f32 = carried.iter().sum();
        let budgeted = bounces.clamp(tuning.least_bounces, tuning.most_bounces);
        let effort = budgeted.min(tuning.rough_bounces) * (budgeted / bounces.max(1e-6));
        let tiles_per_unit = density * variance_factor * effort * (tuning.tile_noise / self.target.patches).powi(2);
        let tiles_per_unit = tiles_per_unit.min(density.min(1.0) * self.most_tiles / bounces.max(1e-6));

        let mut rest = &mut samples[..];
        let mut by_patch: Vec<&mut [PatchSample]> = (0..of_patch.count())
            .map(|patch| rest.split_off_mut(..of_patch.of(patch).len()).unwrap_or_default())
            .collect();
        let weigh = |(patch, samples): (usize, &mut &mut [PatchSample])| {
            let weight: f32 = samples.iter().map(|sample| sample.viewpoint.weight).sum();
            for sample in samples.iter_mut() {
                let lux = indirect_lux[patch] + sample.direct.total().luminance();
                sample.share =
                    sample.emphasis * sample.viewpoint.weight / weight * importance[patch] * lux * tiles_per_unit
                        / tuning.tiles_per_patch;
            }
            weight
        };
        let weights: Vec<f32> = by_patch.par_iter_mut().enumerate().map(weigh).collect();
        let origins = matrix.patches.refine(&mut by_patch);

        let next_state = |(parent, range): &(usize, std::ops::Range<usize>)| {
            let (parent, own, old) = (*parent, &by_patch[*parent][range.clone()], &matrix.states[*parent]);
            let (count, part, emphasis, direct) = if by_patch[parent].is_empty() {
                (old.viewpoints.len(), 1.0, 1.0, old.direct)
            } else if own.is_empty() {
                return PatchState::default();
            } else {
                let (weight, direct) = weighted_mean(own);
                let emphasised: f32 = own.iter().map(|sample| sample.emphasis * sample.viewpoint.weight).sum();
                (own.len(), weight / weights[parent], emphasised / weight, direct)
            };
            // Not by its hue, which overflows where a crack lets in next to nothing.
            let lux = self.light.on_patch(parent);
            let indirect = lux * (indirect_lux[parent] / lux.luminance().max(f32::MIN_POSITIVE));
            PatchState {
                viewpoints: 0..count,
                importance_map: old.importance_map,
                tiles: part * emphasis * carried[parent] * tiles_per_unit,
                importance: part * importance[parent],
                direct,
                noise_lux: 0.0,
                exitance: ((direct.total() + indirect) * albedo[parent]).luminance(),
            }
        };
        let mut states: Vec<PatchState> = origins.par_iter().map(next_state).collect();

        // The samples become the viewpoints, as they lie. A patch that was not seen again keeps its old ones.
        let mut viewpoints = Vec::with_capacity(samples.len() + samples.len() / 8);
        viewpoints.par_extend(samples.par_iter().map(|sample| sample.viewpoint));
        for (state, (parent, range)) in states.iter_mut().zip(&origins) {
            let mut first = of_patch.start(*parent) + range.start;
            if of_patch.of(*parent).is_empty() {
                first = viewpoints.len();
                viewpoints.extend_from_slice(&matrix.viewpoints[matrix.states[*parent].viewpoints.clone()]);
            }
            state.viewpoints = first..first + state.viewpoints.len();
        }
        let parents = origins.iter().map(|origin| origin.0).collect();
        self.coarse = Coarse { blocks, patch_count: matrix.states.len(), parents };
        matrix.states = states;
        matrix.viewpoints = viewpoints;
        self.light.inherit(origins.iter().map(|origin| origin.0));
    }
}
