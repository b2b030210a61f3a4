//! The hemicube of Cohen and Greenberg 1985, drawn in tiles whose size follows the light.
//!
//! Its five faces are twelve unit squares, or cells: the top in four quadrants and each side in two halves. A tile is
//! a square part of a cell with four by four pixels. Pixels are centrally projected, and jittered so that their sum
//! is unbiased.

use std::f32::consts::FRAC_1_PI;
use std::sync::LazyLock;

use fearless_simd::prelude::*;
use nalgebra::{Matrix3, Vector3};
use visibility::LANES;
use visibility::simd::{Floats, Indices, Vectors};

use crate::viewpoint::Viewpoint;

pub(crate) const CELLS: usize = 12;
/// An importance map knows each cell in four by four texels.
pub(crate) const TEXELS: usize = 16 * CELLS;
/// The share of an importance map that is spread evenly, for the light that it has not seen.
const EVEN_SHARE: f32 = 0.1;
/// No texel is drawn with more tiles a side than this.
const MOST_TILES_ACROSS: f32 = 64.0;
const GOLDEN: f32 = crate::spread::GOLDEN as f32;

/// One hemicube to draw. Each of its tiles is seen from one of the viewpoints.
#[derive(Clone, Copy)]
pub struct Hemicube<'a> {
    pub viewpoints: &'a [Viewpoint],
    pub importance_map: &'a ImportanceMap,
    /// About how many tiles to draw. With very few, each is a single-packet sample: sixteen pixels over all five faces.
    pub tiles: f32,
    /// The chance that a tile reports half of its pixels as [`HitSample`](crate::gathered::HitSample)s.
    pub hit_odds: f32,
    pub seed: u64,
}

impl Hemicube<'_> {
    /// What a hit sample's weight is multiplied by, to stand for the pixels that report none.
    pub(crate) fn hit_factor(&self) -> f32 {
        2.0 / self.hit_odds
    }
}

/// A tile, and how it is drawn.
pub(crate) struct Shot<'a> {
    pub tile: Tile,
    pub viewpoint: &'a Viewpoint,
    pub jitter: [f32; 2],
    /// A bit for each pixel that reports a hit sample.
    pub sampled: u16,
}

/// Room to plan one hemicube after another.
#[derive(Default)]
pub(crate) struct Planner {
    tiles: Vec<Tile>,
    cumulative_weights: Vec<f32>,
}

impl Planner {
    #[inline(always)]
    pub fn shots<'a>(&'a mut self, hemicube: &'a Hemicube) -> impl ExactSizeIterator<Item = Shot<'a>> {
        hemicube.importance_map.plan(hemicube.tiles, &mut self.tiles);
        self.cumulative_weights.clear();
        let mut total_weight = 0.0;
        self.cumulative_weights.extend(hemicube.viewpoints.iter().map(|viewpoint| {
            total_weight += viewpoint.weight;
            total_weight
        }));
        self.cumulative_weights.pop();
        let mut rng = fastrand::Rng::with_seed(hemicube.seed);
        let weights = &self.cumulative_weights;
        let mut quantile = rng.f32();
        self.tiles.iter().map(move |&tile| {
            quantile += GOLDEN - if quantile + GOLDEN >= 1.0 { 1.0 } else { 0.0 };
            let viewpoint = &hemicube.viewpoints[weights.partition_point(|&below| below <= quantile * total_weight)];
            let random = rng.u64(..);
            let unit = |shift: u32| (random >> shift & 0xF_FFFF) as f32 / 1_048_576.0;
            let sampled = if unit(40) < hemicube.hit_odds { [0x5A5A, 0xA5A5][(random >> 63) as usize] } else { 0 };
            Shot { tile, viewpoint, jitter: [unit(0), unit(20)], sampled }
        })
    }
}

/// A pixel, in shares of its tile. It is sampled at the fraction of `phase` plus the tile's jitter.
#[derive(Clone, Copy)]
pub(crate) struct PixelSample {
    pub corner: [f32; 2],
    pub size: [f32; 2],
    pub phase: [f32; 2],
    /// Times the jitter along the other axis, its fraction moves the sample on by up to [`STRATUM`]. Samples at even
    /// steps would beat with the slats of a blind: all on a slat or all between, and with no sign of noise.
    pub scramble: f32,
    /// In a single-packet sample.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "the processor has these cells as vectors"))]
    pub cell: usize,
}

/// A sixteenth of a tile, in pixels.
pub(crate) const STRATUM: f32 = 0.25;

/// The pixels of a tile and of a single-packet sample. No two samples share a row or a column of sixteenths.
pub(crate) const PATTERNS: [[PixelSample; LANES]; 2] = {
    const SHEAR: [f32; 4] = [0.0, 0.5, 0.25, 0.75];
    const PRIMES: [u8; LANES] = [101, 173, 43, 227, 139, 67, 251, 29, 197, 83, 157, 53, 239, 113, 211, 71];
    let mut patterns =
        [[PixelSample { corner: [0.0; 2], size: [1.0; 2], phase: [0.0; 2], scramble: 0.0, cell: 0 }; LANES]; 2];
    let mut lane = 0;
    while lane < LANES {
        let (column, row) = (lane % 4, lane / 4);
        let corner = [column as f32 / 4.0, row as f32 / 4.0];
        let phase = [SHEAR[row], SHEAR[column]];
        patterns[0][lane] = PixelSample { corner, size: [0.25; 2], phase, scramble: PRIMES[lane] as f32, cell: 0 };
        // Each cell of the top has two pixels, and each of the sides one.
        let phase = [lane as f32 * 0.4375, lane as f32 * 0.3125];
        patterns[1][lane] = match row {
            0 | 1 => {
                PixelSample { corner: [row as f32 / 2.0, 0.0], size: [0.5, 1.0], phase, scramble: 0.0, cell: column }
            }
            _ => PixelSample { corner: [0.0; 2], size: [1.0; 2], phase, scramble: 0.0, cell: lane - 4 },
        };
        lane += 1;
    }
    patterns
};

/// At a point of a cell: the inverse square of its distance, and the delta form factor for each unit of area.
#[inline(always)]
pub(crate) fn form_factor_density<S: Simd>(a: Floats<S>, b: Floats<S>, height: Floats<S>) -> (Floats<S>, Floats<S>) {
    let inverse_square = a.mul_add(a, b.mul_add(b, 1.0)).recip();
    (inverse_square, height * inverse_square * inverse_square * FRAC_1_PI)
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tile {
    /// One past the last cell for a single-packet sample.
    pub cell: usize,
    pub corner: [f32; 2],
    pub size: f32,
}

/// A cell's corner and its two edges, as columns. The third row is the height above the receiver.
pub(crate) fn cell_axes(cell: usize) -> Matrix3<f32> {
    let (x, y) = (Vector3::x() * [1.0, -1.0][cell & 1], Vector3::y() * [1.0, -1.0][cell >> 1 & 1]);
    Matrix3::from_columns(&[[Vector3::z(), x, y], [x, y, Vector3::z()], [y, x, Vector3::z()]][cell / 4])
}

/// The cells' axes around one normal.
pub(crate) struct Basis {
    pub normal: Vector3<f32>,
    pub axes: Matrix3<f32>,
}

impl Basis {
    #[inline(always)]
    pub fn around(normal: Vector3<f32>) -> Self {
        let [u, v] = scene::tangents(&normal);
        Self { normal, axes: Matrix3::from_columns(&[u, v, normal]) }
    }
}

/// The pixels of one tile.
pub(crate) struct Pixels<S: Simd> {
    pub directions: Vectors<S>,
    pub delta_form_factors: Floats<S>,
    pub texels: Indices<S>,
}

impl Tile {
    /// Whether so few tiles are drawn as single-packet samples, which are too coarse to make an importance map from.
    pub fn is_single_packet(count: f32) -> bool {
        count < 4.0
    }

    /// `jitter` shifts the samples within their pixels.
    #[inline(always)]
    pub fn pixels<S: Simd>(&self, simd: S, basis: &Basis, jitter: [f32; 2]) -> Pixels<S> {
        let column = |k: usize| basis.axes.column(k).into_owned();
        let (a, b, height, on_face, area);
        if self.cell == CELLS {
            let lanes = Floats::from_fn(simd, |lane| lane as f32);
            let is_top = lanes.simd_lt(8.0);
            (a, b) = (self.along(simd, 1, 0, jitter), self.along(simd, 1, 1, jitter));
            let one = Floats::splat(simd, 1.0);
            let faces_x = !is_top & lanes.simd_lt(12.0);
            let x = faces_x.select(one, a) * Floats::from_fn(simd, |lane| [1.0, -1.0][lane & 1]);
            let y = is_top.select(b, faces_x.select(a, one)) * Floats::from_fn(simd, |lane| [1.0, -1.0][lane >> 1 & 1]);
            height = is_top.select(one, b);
            area = is_top.select(one * 0.5, one);
            on_face = (Vectors::splat(simd, column(0)) * x)
                .advanced(Vectors::splat(simd, column(1)), y)
                .advanced(Vectors::splat(simd, column(2)), height);
        } else {
            (a, b) = (self.along(simd, 0, 0, jitter), self.along(simd, 0, 1, jitter));
            let (x, y) = (column(0) * [1.0, -1.0][self.cell & 1], column(1) * [1.0, -1.0][self.cell >> 1 & 1]);
            let [corner, across, up] = [[column(2), x, y], [x, y, column(2)], [y, x, column(2)]][self.cell / 4];
            on_face = Vectors::splat(simd, corner)
                .advanced(Vectors::splat(simd, across), a)
                .advanced(Vectors::splat(simd, up), b);
            height = if self.cell < 4 { Floats::splat(simd, 1.0) } else { b };
            area = Floats::splat(simd, self.size * self.size / LANES as f32);
        }

        let (inverse_square, density) = form_factor_density(a, b, height);
        let texel_column = (a * 4.0).min(3.5).floor();
        let texel_row = (b * 4.0).min(3.5).floor();
        Pixels {
            directions: on_face * inverse_square.sqrt(),
            delta_form_factors: density * area,
            texels: (texel_row.mul_add(4.0, texel_column) + (16 * self.cell) as f32).to_int(),
        }
    }

    /// Where the samples lie along one axis of the cell.
    #[inline(always)]
    fn along<S: Simd>(&self, simd: S, pattern: usize, axis: usize, jitter: [f32; 2]) -> Floats<S> {
        let samples = &PATTERNS[pattern];
        let scrambled = (Floats::from_fn(simd, |lane| samples[lane].scramble) * jitter[1 - axis]).fract();
        let phases = Floats::from_fn(simd, |lane| samples[lane].phase[axis]) + jitter[axis];
        let within = scrambled.mul_add(STRATUM, phases).fract();
        let corners = Floats::from_fn(simd, |lane| samples[lane].corner[axis]);
        within
            .mul_add(Floats::from_fn(simd, |lane| samples[lane].size[axis]), corners)
            .mul_add(self.size, self.corner[axis])
    }

    /// Whether all of its pixels lie in one texel.
    pub fn is_within_texel(&self) -> bool {
        self.size <= 0.25
    }
}

struct Texel {
    form_factor: f32,
    neighbours: [u8; 4],
}

static TEXEL_TABLE: LazyLock<[Texel; TEXELS]> = LazyLock::new(|| {
    let on_face = |texel: usize, step: [f32; 2]| {
        let [a, b] = [0, 1].map(|axis| ((texel >> (2 * axis) & 3) as f32 + 0.5 + step[axis]) / 4.0);
        cell_axes(texel / 16) * Vector3::new(1.0, a, b)
    };
    let centres: [_; TEXELS] = std::array::from_fn(|texel| on_face(texel, [0.0; 2]).normalize());
    let nearest =
        |toward: Vector3<f32>| (0..TEXELS).max_by(|&a, &b| centres[a].dot(&toward).total_cmp(&centres[b].dot(&toward)));
    std::array::from_fn(|texel| {
        let centre = on_face(texel, [0.0; 2]);
        let steps = [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]];
        Texel {
            form_factor: centre.z * FRAC_1_PI / (16.0 * centre.norm_squared().powi(2)),
            neighbours: steps.map(|step| nearest(on_face(texel, step)).unwrap_or(texel) as u8),
        }
    })
});

/// Where a receiver's light comes from: for each texel, its form factor times the rms exitance seen there.
#[derive(Clone, Debug)]
pub struct ImportanceMap {
    texels: [f32; TEXELS],
    /// The same for two by two texels, and for whole cells.
    quadrants: [f32; 4 * CELLS],
    cells: [f32; CELLS],
    total: f32,
}

impl ImportanceMap {
    /// For surroundings that are equally bright all round, at an exitance of 1.
    pub fn even() -> &'static Self {
        static EVEN: LazyLock<ImportanceMap> =
            LazyLock::new(|| ImportanceMap::from_squares(&TEXEL_TABLE.each_ref().map(|texel| texel.form_factor)));
        &EVEN
    }

    /// From each texel's sum of delta form factor times exitance squared.
    pub(crate) fn from_squares(squares: &[f32; TEXELS]) -> Self {
        let table = &*TEXEL_TABLE;
        let mean_squares: [f32; TEXELS] = std::array::from_fn(|texel| squares[texel] / table[texel].form_factor);
        // Other viewpoints see things a little to one side.
        let blurred = |texel: usize| {
            let around: f32 = table[texel].neighbours.iter().map(|&other| mean_squares[usize::from(other)]).sum();
            (0.8 * mean_squares[texel] + 0.05 * around).sqrt()
        };
        let rms: [f32; TEXELS] = std::array::from_fn(blurred);
        let floor = EVEN_SHARE * rms.iter().zip(table).map(|(rms, texel)| rms * texel.form_factor).sum::<f32>();
        let texels: [f32; TEXELS] = std::array::from_fn(|texel| (rms[texel] + floor) * table[texel].form_factor);
        Self::of_texels(texels)
    }

    /// With some small, bright things that pixels may have missed: each one's direction, form factor and exitance.
    pub fn with_spots(&self, normal: Vector3<f32>, spots: impl Iterator<Item = (Vector3<f32>, f32, f32)>) -> Self {
        let (axes, mut squares) = (Basis::around(normal).axes, [0.0; TEXELS]);
        spots.for_each(|(toward, form_factor, exitance)| {
            squares[texel_toward(axes.tr_mul(&toward))] += form_factor * exitance * exitance
        });
        Self::of_texels(std::array::from_fn(|texel| {
            self.texels[texel].max((squares[texel] * TEXEL_TABLE[texel].form_factor).sqrt())
        }))
    }

    fn of_texels(texels: [f32; TEXELS]) -> Self {
        let of_four = |parts: [f32; 4]| 2.0 * parts.iter().map(|part| part * part).sum::<f32>().sqrt();
        let quadrants: [f32; 4 * CELLS] =
            std::array::from_fn(|quadrant| of_four(texels_of(quadrant).map(|texel| texels[texel])));
        let cells = std::array::from_fn(|cell| of_four(std::array::from_fn(|k| quadrants[4 * cell + k])));
        Self { texels, quadrants, cells, total: texels.iter().sum() }
    }

    /// The light of all texels together, which is at least the illuminance.
    pub fn total(&self) -> f32 {
        self.total
    }

    /// Covers the hemicube with about `count` tiles that carry equal shares of the light.
    pub(crate) fn plan(&self, count: f32, tiles: &mut Vec<Tile>) {
        let share = self.total / count.max(1.0);
        // Four tiles in place of one are worth it where the one would carry twice its share.
        let too_much = 2.0 * share;
        tiles.clear();
        if Tile::is_single_packet(count) {
            return tiles.resize(count.max(1.0) as usize, Tile { cell: CELLS, corner: [0.0; 2], size: 1.0 });
        }
        for cell in 0..CELLS {
            if self.cells[cell] <= too_much {
                tiles.push(Tile { cell, corner: [0.0; 2], size: 1.0 });
                continue;
            }
            let corner_of = |texel: usize| [0, 1].map(|axis| (texel >> (2 * axis) & 3) as f32 / 4.0);
            for quadrant in 4 * cell..4 * cell + 4 {
                if self.quadrants[quadrant] <= too_much {
                    tiles.push(Tile { cell, corner: corner_of(texels_of(quadrant)[0]), size: 0.5 });
                    continue;
                }
                for texel in texels_of(quadrant) {
                    let across = ((self.texels[texel] / share).sqrt() + 0.55).clamp(1.0, MOST_TILES_ACROSS) as u16;
                    let [a, b] = corner_of(texel);
                    let size = 0.25 / f32::from(across);
                    for row in 0..across {
                        let corners =
                            (0..across).map(|column| [a + size * f32::from(column), b + size * f32::from(row)]);
                        tiles.extend(corners.map(|corner| Tile { cell, corner, size }));
                    }
                }
            }
        }
    }
}

/// For a direction along a hemicube's own axes.
fn texel_toward(toward: Vector3<f32>) -> usize {
    let size = toward.abs();
    let (face, a, b) = [(1, size.y, size.z), (2, size.x, size.z), (0, size.x, size.y)][size.imax()];
    let step = |along: f32| ((4.0 * along / size.max()) as usize).min(3);
    16 * (4 * face + usize::from(toward.x < 0.0) + 2 * usize::from(toward.y < 0.0)) + 4 * step(b) + step(a)
}

fn texels_of(quadrant: usize) -> [usize; 4] {
    let first = 16 * (quadrant / 4) + 2 * (quadrant & 1) + 8 * (quadrant >> 1 & 1);
    [first, first + 1, first + 4, first + 5]
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_relative_eq;

    #[test]
    fn a_direction_finds_its_texel() {
        for texel in 0..TEXELS {
            let [a, b] = [0, 1].map(|axis| ((texel >> (2 * axis) & 3) as f32 + 0.5) / 4.0);
            assert_eq!(texel_toward(cell_axes(texel / 16) * Vector3::new(1.0, a, b)), texel);
        }
    }

    #[test]
    fn delta_form_factors_sum_to_one_at_every_simd_level() {
        let mut tiles = Vec::new();
        let basis = Basis::around(Vector3::new(0.6, 0.0, 0.8));
        ImportanceMap::even().plan(1e3, &mut tiles);
        for (_, level) in visibility::simd::levels() {
            let mut sum = 0.0;
            let mut mean_cosine = 0.0;
            fearless_simd::dispatch!(level, simd => for tile in &tiles {
                let pixels = tile.pixels(simd, &basis, [0.125; 2]);
                sum += pixels.delta_form_factors.reduce_sum();
                mean_cosine += (pixels.directions.dot(Vectors::splat(simd, basis.normal)) * pixels.delta_form_factors).reduce_sum();
            });
            assert_relative_eq!(sum, 1.0, max_relative = 1e-3);
            assert_relative_eq!(mean_cosine, 2.0 / 3.0, max_relative = 1e-3);
        }
    }
}
