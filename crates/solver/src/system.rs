//! The iteration.

use rayon::prelude::*;

use crate::anderson::Accelerator;
use crate::matrix::Block;
use crate::product::multiply;

/// Sweeps go through the rows in this many stages. Each stage runs in parallel and sees the results of those before
/// it, so the answer does not depend on the number of threads.
const STAGES: usize = 4;
const MOST_SWEEPS: usize = 2000;
/// Sums of `f32` cannot settle much more finely than this.
const ROUNDING: f32 = 3e-6;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Convergence {
    pub sweeps: usize,
    /// The largest relative change of any patch in the last sweep.
    pub residual: f32,
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the light does not settle: after {} sweeps it still changes by {:.2} %", .0.sweeps, 100.0 * .0.residual)]
pub struct Diverged(pub Convergence);

/// `F` and `R`.
///
/// The columns of `F` may hold the patches several times over, once for each filter that light can pass on its way.
pub struct System<'a, const K: usize> {
    pub blocks: &'a [Block<'a>],
    pub albedo: &'a [[f32; K]],
    pub filters: &'a [[f32; K]],
}

impl<const K: usize> System<'_, K> {
    /// Improves `illuminance` until the error that remains in any patch is below `tolerance`, as a share.
    pub fn balance(
        &self,
        direct: &[[f32; K]],
        illuminance: &mut [[f32; K]],
        tolerance: f32,
    ) -> Result<Convergence, Diverged> {
        // A sweep shrinks the error by the highest albedo or better, which bounds the error by the last change.
        let contraction = self.albedo.as_flattened().iter().fold(0.5, |most: f32, &albedo| most.max(albedo));
        let enough = (tolerance * (1.0 - contraction) / contraction).max(ROUNDING);
        let mut accelerator = Accelerator::new(illuminance.len());
        let mut convergence = Convergence::default();
        while convergence.sweeps < MOST_SWEEPS && convergence.residual.is_finite() {
            accelerator.note_start(illuminance);
            self.sweep(direct, illuminance);
            convergence = Convergence { sweeps: convergence.sweeps + 1, residual: accelerator.note_end(illuminance) };
            if convergence.residual <= enough {
                return Ok(convergence);
            }
            accelerator.extrapolate(illuminance);
        }
        Err(Diverged(convergence))
    }

    /// What some light, which may be negative, comes to after so many sweeps.
    pub fn spread(&self, direct: &[[f32; K]], sweeps: usize) -> Vec<[f32; K]> {
        let mut illuminance = direct.to_vec();
        (0..sweeps).for_each(|_| self.sweep(direct, &mut illuminance));
        illuminance
    }

    /// The radiosity `R H` of each patch through each filter: what the columns of `F` multiply.
    pub fn radiosity(&self, illuminance: &[[f32; K]]) -> Vec<[f32; K]> {
        let through =
            |filter| illuminance.iter().zip(self.albedo).map(move |(lux, albedo)| times(&times(lux, albedo), filter));
        self.filters.iter().flat_map(through).collect()
    }

    fn sweep(&self, direct: &[[f32; K]], illuminance: &mut [[f32; K]]) {
        let mut radiosity = self.radiosity(illuminance);
        for stage in 0..STAGES {
            let blocks: Vec<&Block> = self.blocks.iter().skip(stage).step_by(STAGES).collect();
            let gathered: Vec<_> = blocks.par_iter().map(|block| multiply(block.form_factors, &radiosity)).collect();
            for (&patch, reflected) in blocks.iter().flat_map(|block| block.patches).zip(gathered.iter().flatten()) {
                let patch = patch as usize;
                illuminance[patch] = std::array::from_fn(|k| direct[patch][k] + reflected[k]);
                let leaving = times(&illuminance[patch], &self.albedo[patch]);
                for (number, filter) in self.filters.iter().enumerate() {
                    radiosity[number * illuminance.len() + patch] = times(&leaving, filter);
                }
            }
        }
    }
}

#[inline(always)]
fn times<const K: usize>(a: &[f32; K], b: &[f32; K]) -> [f32; K] {
    std::array::from_fn(|k| a[k] * b[k])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::Matrix;
    use approx::assert_relative_eq;
    use nalgebra::{DMatrix, DVector};

    const PATCHES: usize = 200;

    /// Rows that sum to `total` and reach only their neighbours, so that light spreads slowly.
    fn corridor(total: f32) -> Matrix {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut entries = sprs::TriMatI::<f32, u32>::new((PATCHES, PATCHES));
        for row in 0..PATCHES {
            let weights: [f32; 7] = std::array::from_fn(|_| rng.f32());
            for (step, weight) in weights.iter().enumerate() {
                entries.add_triplet(
                    row,
                    (row + 2 * step).saturating_sub(6).min(PATCHES - 1),
                    total * weight / weights.iter().sum::<f32>(),
                );
            }
        }
        entries.to_csr()
    }

    fn solve(form_factors: &Matrix, albedo: [f32; 2], direct: &[[f32; 2]]) -> Result<Vec<[f32; 2]>, Diverged> {
        let patches: Vec<u32> = (0..PATCHES as u32).collect();
        let parts: Vec<Matrix> =
            (0..PATCHES).step_by(10).map(|row| form_factors.slice_outer(row..row + 10).to_owned()).collect();
        let blocks: Vec<_> = parts
            .iter()
            .zip(patches.chunks(10))
            .map(|(form_factors, patches)| Block { form_factors, patches })
            .collect();
        let mut lux = vec![[0.0; 2]; PATCHES];
        System { blocks: &blocks, albedo: &[albedo; PATCHES], filters: &[[1.0; 2]] }
            .balance(direct, &mut lux, 1e-4)
            .map(|_| lux)
    }

    #[test]
    fn the_iteration_agrees_with_a_dense_solve_up_to_reflectance_0_95() {
        let form_factors = corridor(1.0);
        let albedo = [0.5, 0.95];
        let direct: Vec<[f32; 2]> = (0..PATCHES).map(|patch| [if patch % 40 == 0 { 1000.0 } else { 0.1 }; 2]).collect();
        let lux = solve(&form_factors, albedo, &direct).unwrap();
        for lane in 0..2 {
            let reflected = |row, column| f64::from(albedo[lane] * form_factors.get(row, column).unwrap_or(&0.0));
            let system = DMatrix::identity(PATCHES, PATCHES) - DMatrix::from_fn(PATCHES, PATCHES, reflected);
            let exact =
                system.lu().solve(&DVector::from_fn(PATCHES, |patch, _| f64::from(direct[patch][lane]))).unwrap();
            for (lux, exact) in lux.iter().zip(&exact) {
                assert_relative_eq!(f64::from(lux[lane]), exact, max_relative = 2e-4);
            }
        }
    }

    #[test]
    fn a_room_that_makes_light_is_an_error() {
        assert!(solve(&corridor(1.2), [0.95; 2], &[[1.0; 2]; PATCHES]).is_err());
    }

    #[test]
    fn the_product_is_that_of_sprs() {
        let matrix = corridor(1.0);
        let values = (0..PATCHES).map(|k| [k as f32]).collect::<Vec<_>>();
        let mut expected = vec![0.0; PATCHES];
        sprs::prod::mul_acc_mat_vec_csr(matrix.view(), values.as_flattened(), &mut expected[..]);
        assert_relative_eq!(multiply(&matrix, &values).as_flattened(), &expected[..], max_relative = 1e-6);
    }
}
