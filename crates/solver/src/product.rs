use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use visibility::simd::level;

use crate::matrix::Matrix;

/// Each row of a matrix times a vector whose entries have `K` lanes.
pub fn multiply<const K: usize>(matrix: &Matrix, values: &[[f32; K]]) -> Vec<[f32; K]> {
    let mut products = Vec::with_capacity(matrix.rows());
    dispatch!(level(), simd => {
        for row in matrix.outer_iterator() {
            products.push(dot(simd, row.indices(), row.data(), values));
        }
    });
    products
}

#[inline(always)]
fn dot<S: Simd, const K: usize>(simd: S, columns: &[u32], weights: &[f32], values: &[[f32; K]]) -> [f32; K] {
    // Sums that do not wait for each other hide the adder's latency.
    let mut sums = [[0.0; K]; 4];
    let (column_fours, last_columns) = columns.as_chunks::<4>();
    let (weight_fours, last_weights) = weights.as_chunks::<4>();
    for (columns, weights) in column_fours.iter().zip(weight_fours) {
        for k in 0..4 {
            add_scaled(simd, &mut sums[if K > 16 { k % 2 } else { k }], &values[columns[k] as usize], weights[k]);
        }
    }
    for (&column, &weight) in last_columns.iter().zip(last_weights) {
        add_scaled(simd, &mut sums[0], &values[column as usize], weight);
    }
    std::array::from_fn(|k| (sums[0][k] + sums[1][k]) + (sums[2][k] + sums[3][k]))
}

/// `sum += weight * value`, in the widest vectors that `K` fills.
#[inline(always)]
fn add_scaled<S: Simd, const K: usize>(simd: S, sum: &mut [f32; K], value: &[f32; K], weight: f32) {
    #[inline(always)]
    fn in_vectors<S: Simd, V: SimdFloat<S, Element = f32>>(simd: S, sum: &mut [f32], value: &[f32], weight: f32) {
        for (sum, value) in sum.chunks_exact_mut(V::LEN).zip(value.chunks_exact(V::LEN)) {
            V::from_slice(simd, value).mul_add(weight, V::from_slice(simd, sum)).store_slice(sum);
        }
    }
    if K.is_multiple_of(16) {
        in_vectors::<S, fearless_simd::f32x16<S>>(simd, sum, value, weight);
    } else if K.is_multiple_of(4) {
        in_vectors::<S, fearless_simd::f32x4<S>>(simd, sum, value, weight);
    } else {
        sum.iter_mut().zip(value).for_each(|(sum, value)| *sum += weight * value);
    }
}
