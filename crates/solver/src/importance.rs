//! The adjoint of the balance (Smits et al. 1992): what a lux on each patch adds to what is measured.

use crate::matrix::{Block, Matrix};

/// Importance only steers the work, so the last few per cent of it are left unshot.
const UNSHOT_SHARE: f32 = 0.04;
const MOST_PASSES: usize = 60;

/// The importance of each patch's illuminance to a weighted sum over the rows of `measured`.
pub fn importance(blocks: &[Block], albedo: &[f32], measured: &[(&Matrix, f32)]) -> Vec<f32> {
    let count = albedo.len();
    let columns = measured.first().map_or(count, |(rows, _)| rows.cols());
    let mut total = vec![0.0; count];
    let mut unshot = vec![0.0; columns];
    let shoot = |unshot: &mut [f32], row: sprs::CsVecViewI<f32, u32>, weight: f32| {
        row.indices()
            .iter()
            .zip(row.data())
            .for_each(|(&column, form_factor)| unshot[column as usize] += weight * form_factor);
    };
    for (rows, weight) in measured {
        rows.outer_iterator().for_each(|row| shoot(&mut unshot, row, *weight));
    }
    let mut shot_in_all = 0.0;
    for _ in 0..MOST_PASSES {
        let mut shot = 0.0;
        for block in blocks {
            for (row, &patch) in block.form_factors.outer_iterator().zip(block.patches) {
                let arrived: f32 = unshot[patch as usize..].iter_mut().step_by(count).map(std::mem::take).sum();
                let reflected = albedo[patch as usize] * arrived;
                total[patch as usize] += reflected;
                shot += reflected;
                shoot(&mut unshot, row, reflected);
            }
        }
        shot_in_all += shot;
        if shot <= UNSHOT_SHARE * shot_in_all {
            break;
        }
    }
    total
}
