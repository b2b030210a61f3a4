//! The adjoint of the balance (Smits et al. 1992): what a lux on each patch adds to what is measured.

use fearless_simd::dispatch;
use visibility::simd::level;

use crate::product::add_scaled;
use crate::{Block, Matrix};

/// Importance only steers the work, so the last few per cent of it are left unshot.
const UNSHOT_SHARE: f32 = 0.04;
const MOST_PASSES: usize = 60;

/// The importance of each patch's illuminance, in `K` lanes. The first lane must not be negative.
///
/// `measured` holds rows of form factors with a weight for each row.
pub fn importance<const K: usize>(blocks: &[Block], albedo: &[f32], measured: &[(&Matrix, Vec<[f32; K]>)]) -> Vec<[f32; K]> {
    let count = albedo.len();
    let columns = measured.first().map_or(count, |(rows, _)| rows.cols());
    let (mut total, mut unshot) = (vec![[0.0; K]; count], vec![[0.0; K]; columns]);
    dispatch!(level(), simd => {
        for (rows, weights) in measured {
            for (row, weight) in rows.outer_iterator().zip(weights) {
                for (&column, &form_factor) in row.indices().iter().zip(row.data()) {
                    add_scaled(simd, &mut unshot[column as usize], weight, form_factor);
                }
            }
        }
        let mut shot_in_all = 0.0;
        for _ in 0..MOST_PASSES {
            let mut shot = 0.0;
            for block in blocks {
                for (row, &patch) in block.form_factors.outer_iterator().zip(block.patches) {
                    let mut reflected = [0.0; K];
                    for column in (patch as usize..columns).step_by(count) {
                        add_scaled(simd, &mut reflected, &std::mem::replace(&mut unshot[column], [0.0; K]), albedo[patch as usize]);
                    }
                    add_scaled(simd, &mut total[patch as usize], &reflected, 1.0);
                    shot += reflected[0];
                    for (&column, &form_factor) in row.indices().iter().zip(row.data()) {
                        add_scaled(simd, &mut unshot[column as usize], &reflected, form_factor);
                    }
                }
            }
            shot_in_all += shot;
            if shot <= UNSHOT_SHARE * shot_in_all {
                break;
            }
        }
    });
    total
}
