//! Neighbouring patches whose reflected light rises and falls together, so that one unknown serves for them all.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use solver::Matrix;
use sprs::CsVecViewI;

use crate::matrix::FormFactorMatrix;

/// For each column of a matrix: the one that it goes to, if any, and its factor.
pub(crate) type Columns = Vec<Option<(u32, f32)>>;
/// A row that is summed with others, and its weight.
pub(crate) type Term<'a> = (CsVecViewI<'a, f32, u32>, f32);

const ROWS_PER_BLOCK: usize = 64;

pub(crate) struct Clusters {
    /// For each patch that has a row: its cluster, its weight in that one's mean, and its light over that mean.
    pub of_patch: Vec<Option<Member>>,
    pub count: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub cluster: u32,
    pub weight: f32,
    pub shape: f32,
}

impl Clusters {
    /// `lux` is each patch's reflected light under the planned sky.
    pub fn new(matrix: &FormFactorMatrix, cluster_m: f32, lux: impl Fn(usize) -> f32) -> Self {
        let mut numbers = FxHashMap::default();
        let mut sums: Vec<[f64; 2]> = Vec::new();
        let weighted =
            |patch: usize| [matrix.states[patch].importance.max(1e-30), lux(patch).max(1e-30)].map(f64::from);
        let mut cluster_of = |patch: usize| {
            let viewpoint = matrix.viewpoints[matrix.states[patch].viewpoints.clone()].first()?;
            let [weight, lux] = weighted(patch);
            // Light that differs this much comes by other ways.
            let key = (
                matrix.patches.root(patch),
                viewpoint.position.map(|m| (m / cluster_m).floor() as i32),
                viewpoint.normal.map(|own| (1.4 * own).round() as i8),
                (lux.log2() / 2.0).floor() as i8,
            );
            let cluster = *numbers.entry(key).or_insert(sums.len());
            sums.resize(numbers.len(), [0.0; 2]);
            sums[cluster] = [sums[cluster][0] + weight, sums[cluster][1] + weight * lux];
            Some(cluster)
        };
        let clusters: Vec<Option<usize>> = (0..matrix.states.len()).map(&mut cluster_of).collect();
        let member = |(patch, cluster): (usize, Option<usize>)| {
            let ([weight, lux], [all, lit]) = (weighted(patch), sums[cluster?]);
            Some(Member { cluster: cluster? as u32, weight: (weight / all) as f32, shape: (lux * all / lit) as f32 })
        };
        Self { of_patch: clusters.into_iter().enumerate().map(member).collect(), count: sums.len() }
    }

    /// For each cluster, the rows whose weighted sum is its own.
    pub fn rows<'a>(&self, matrix: &'a FormFactorMatrix) -> Vec<Vec<Term<'a>>> {
        let mut rows = vec![Vec::new(); self.count];
        for (row, &patch) in
            matrix.blocks.iter().flat_map(|block| block.rows.patches.outer_iterator().zip(&block.patches))
        {
            self.of_patch[patch as usize]
                .into_iter()
                .for_each(|own| rows[own.cluster as usize].push((row, own.weight)));
        }
        rows
    }
}

/// Blocks of rows, each the sum of some terms with their columns moved and scaled.
pub(crate) fn folded(rows: &[Vec<Term>], columns: &Columns, width: usize) -> Vec<Matrix> {
    let block = |sums: &mut Vec<f32>, rows: &[Vec<Term>]| {
        let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
        for terms in rows {
            for (row, weight) in terms {
                for (&column, value) in row.indices().iter().zip(row.data()) {
                    let Some((to, factor)) = columns[column as usize] else { continue };
                    if sums[to as usize] == 0.0 {
                        indices.push(to);
                    }
                    sums[to as usize] += (weight * factor * value).max(1e-20);
                }
            }
            let own = &mut indices[values.len()..];
            own.sort_unstable();
            values.extend(own.iter().map(|&column| std::mem::take(&mut sums[column as usize])));
            starts.push(values.len());
        }
        Matrix::new((rows.len(), width), starts, indices, values)
    };
    rows.par_chunks(ROWS_PER_BLOCK).map_init(|| vec![0.0; width], block).collect()
}
