//! Anderson acceleration (Walker and Ni 2011): the next guess is the mix of recent sweeps whose changes cancel best.
//!
//! Changes are weighed relative to each patch's own light, or the bright outdoors would hide the rooms.

use std::collections::VecDeque;

use nalgebra::{DMatrix, DVector};

const DEPTH: usize = 4;
/// Patches darker than this share of the mean converge to it instead of to their own value.
const DARK_SHARE: f32 = 1e-6;

struct Sweep<const K: usize> {
    end: Vec<[f32; K]>,
    /// The start, until the sweep has ended.
    change: Vec<[f32; K]>,
}

pub struct Accelerator<const K: usize> {
    sweeps: VecDeque<Sweep<K>>,
    weights: Vec<f32>,
}

impl<const K: usize> Accelerator<K> {
    pub fn new(patches: usize) -> Self {
        Self { sweeps: VecDeque::new(), weights: vec![0.0; patches] }
    }

    pub fn note_start(&mut self, values: &[[f32; K]]) {
        let reused = if self.sweeps.len() == DEPTH { self.sweeps.pop_back() } else { None };
        let mut sweep = reused.unwrap_or(Sweep { end: Vec::new(), change: Vec::new() });
        values.clone_into(&mut sweep.change);
        self.sweeps.push_front(sweep);
    }

    /// Returns the largest relative change.
    pub fn note_end(&mut self, values: &[[f32; K]]) -> f32 {
        let sweep = &mut self.sweeps[0];
        values.clone_into(&mut sweep.end);
        self.weights.iter_mut().zip(values).for_each(|(weight, value)| *weight = lane_sum(value));
        let dark = DARK_SHARE * self.weights.iter().sum::<f32>() / values.len().max(1) as f32 + 1e-15;
        let mut largest: f32 = 0.0;
        for ((change, value), weight) in sweep.change.iter_mut().zip(values).zip(&mut self.weights) {
            *change = std::array::from_fn(|k| value[k] - change[k]);
            *weight = (*weight + dark).recip();
            largest = largest.max(*weight * lane_sum(&change.map(f32::abs)));
        }
        if dark.is_finite() { largest } else { f32::INFINITY }
    }

    pub fn extrapolate(&self, values: &mut [[f32; K]]) {
        let count = self.sweeps.len();
        if count == 1 {
            return;
        }
        let product = |a: usize, b: usize| {
            let pairs = self.sweeps[a].change.iter().zip(&self.sweeps[b].change).zip(&self.weights);
            let weighted =
                pairs.map(|((a, b), weight)| lane_sum::<K>(&std::array::from_fn(|k| a[k] * b[k])) * weight * weight);
            weighted.map(f64::from).sum::<f64>()
        };
        let mut gram = DMatrix::from_fn(count, count, |a, b| if a >= b { product(a, b) } else { 0.0 });
        // A little more on the diagonal keeps nearly parallel changes from amplifying rounding.
        gram.set_diagonal(&(gram.diagonal() * (1.0 + 1e-6)));
        let Some(shares) = gram.cholesky().map(|gram| gram.solve(&DVector::repeat(count, 1.0))) else { return };
        let newest = self.sweeps[0].end.as_flattened();
        let total = shares.sum();
        for (sweep, share) in self.sweeps.iter().zip(&shares).skip(1) {
            let steps = sweep.end.as_flattened().iter().zip(newest).map(|(older, newest)| older - newest);
            values
                .as_flattened_mut()
                .iter_mut()
                .zip(steps)
                .for_each(|(value, step)| *value += (share / total) as f32 * step);
        }
        values.as_flattened_mut().iter_mut().for_each(|value| *value = value.max(0.0));
    }
}

/// Sums in an order that vectorises.
#[inline(always)]
fn lane_sum<const K: usize>(lanes: &[f32; K]) -> f32 {
    let (fours, rest) = lanes.as_chunks::<4>();
    let [a, b, c, d] = fours.iter().fold([0.0; 4], |sums, four| std::array::from_fn(|k| sums[k] + four[k]));
    (a + b) + (c + d) + rest.iter().sum::<f32>()
}
