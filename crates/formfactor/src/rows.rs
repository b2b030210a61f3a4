//! Sums the delta form factors of one hemicube by column, and packs finished rows into sparse matrices.

pub type Matrix = sprs::CsMatI<f32, u32, usize>;

/// The form factors of some receivers, a row for each. [`Optics`](crate::Optics) describes the columns.
#[derive(Clone, Debug)]
pub struct Rows {
    pub sources: Matrix,
    pub patches: Matrix,
}

#[derive(Default)]
pub(crate) struct Packed {
    ends: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f32>,
}

impl Packed {
    /// Copies the rows out at their exact size, and keeps the room for the next ones.
    pub fn take(&mut self, width: usize) -> Matrix {
        let starts = std::iter::once(0).chain(self.ends.drain(..)).collect::<Vec<_>>();
        let matrix = Matrix::new((starts.len() - 1, width), starts, self.columns.clone(), self.values.clone());
        self.columns.clear();
        self.values.clear();
        matrix
    }
}

/// One dense row: the sources, then the patches, then a column for pixels that see nothing.
pub(crate) struct RowBuilder {
    sums: Vec<f32>,
    /// A bit for each column that has a sum, which gives the columns back in order without sorting.
    touched: Vec<u64>,
    widths: [usize; 2],
}

impl RowBuilder {
    pub fn new([sources, patches]: [usize; 2]) -> Self {
        let words = sources.div_ceil(64) + patches.div_ceil(64) + 1;
        Self { sums: vec![0.0; 64 * words], touched: vec![0; words], widths: [sources, patches] }
    }

    /// Where the patches begin, and the column for nothing.
    pub fn layout([sources, patches]: [usize; 2]) -> [u32; 2] {
        let first_patch = sources.next_multiple_of(64);
        [first_patch as u32, (first_patch + patches.next_multiple_of(64)) as u32]
    }

    #[inline(always)]
    pub fn add<const N: usize>(&mut self, columns: &[u32; N], weights: &[f32; N]) {
        let sums = &mut self.sums[..];
        let touched = &mut self.touched[..];
        for (&column, &weight) in columns.iter().zip(weights) {
            sums[column as usize] += weight;
            touched[column as usize / 64] |= 1 << (column % 64);
        }
    }

    /// Ends the row, with every sum multiplied by `scale`.
    #[inline(always)]
    pub fn finish_row(&mut self, scale: f32, rows: &mut [Packed; 2]) {
        let mut first_word = 0;
        for (packed, width) in rows.iter_mut().zip(self.widths) {
            let words = &mut self.touched[first_word..][..width.div_ceil(64)];
            let sums = &mut self.sums[64 * first_word..];
            first_word += words.len();
            let first = packed.columns.len();
            for (eight, words) in (0..).zip(words.chunks_mut(8)) {
                if words.iter().fold(0, |any, word| any | word) == 0 {
                    continue;
                }
                for (word, bits) in (8 * eight..).zip(words) {
                    let mut bits = std::mem::take(bits);
                    packed.columns.extend((0..bits.count_ones()).map(|_| {
                        let bit = bits.trailing_zeros();
                        bits &= bits - 1;
                        64 * word + bit
                    }));
                }
            }
            packed.values.extend(
                packed.columns[first..].iter().map(|&column| scale * std::mem::take(&mut sums[column as usize])),
            );
            packed.ends.push(packed.columns.len());
        }
    }
}
