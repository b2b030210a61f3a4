//! What hemicubes yield, wherever they are drawn.

use scene::RoughView;
use visibility::LANES;

use crate::hemicube::{Hemicube, ImportanceMap, TEXELS, Tile};
use crate::rows::{Packed, RowBuilder, Rows};
use crate::viewpoint::Viewpoint;

/// A pixel that saw a patch. Its weight is its share of the form factors of the row that it was drawn for.
#[derive(Clone, Copy, Debug, Default)]
pub struct HitSample {
    pub viewpoint: Viewpoint,
    pub patch: u32,
    /// From the viewpoint, or from the last mirror.
    pub distance_m: f32,
}

/// A pixel that met rough lobes. Its shadow rays wait until its hemicube is drawn.
pub(crate) struct RoughHit {
    pub view: RoughView,
    /// The share of the pixel that got there, and that times its delta form factor.
    pub share: f32,
    pub weight: f32,
    /// With the lobes' own tint.
    pub filter: u32,
    /// Its tile's number times the pixels of a tile, plus its own.
    pub pixel: usize,
    pub texel: u32,
}

/// The sign of the chequered half of its tile that a pixel is in.
#[inline(always)]
pub(crate) fn chequer(pixel: usize) -> f32 {
    if (pixel ^ pixel >> 2) & 1 == 0 { 1.0 } else { -1.0 }
}

/// What one hemicube saw, by the expected exitance of its surroundings.
#[derive(Clone, Debug)]
pub struct Reading {
    pub lux: f32,
    /// The standard deviation of `lux`, from how the two halves of each tile differ.
    pub noise_lux: f32,
    pub tiles: usize,
    /// Where this row's hit samples end.
    pub hit_samples_end: usize,
    first_hits_end: usize,
}

/// The results of some hemicubes, in the order in which they were drawn.
pub struct Gathered {
    pub rows: Rows,
    pub readings: Vec<Reading>,
    /// Importance maps for later hemicubes at the same places, if they were asked for.
    pub importance_maps: Vec<Option<Box<ImportanceMap>>>,
    pub hit_samples: Vec<HitSample>,
    /// Every pixel that saw a patch that is not known yet.
    pub first_hits: Vec<HitSample>,
}

impl Gathered {
    /// The first hits, each weighted by the importance of the row that it was drawn for.
    pub fn weighted_first_hits(&self, importance: impl Fn(usize) -> f32) -> impl Iterator<Item = HitSample> {
        let mut row = 0;
        self.first_hits.iter().enumerate().map(move |(number, &hit_sample)| {
            row += self.readings[row..].iter().take_while(|reading| reading.first_hits_end <= number).count();
            let weight = (hit_sample.viewpoint.weight * importance(row)).max(f32::MIN_POSITIVE);
            HitSample { viewpoint: Viewpoint { weight, ..hit_sample.viewpoint }, ..hit_sample }
        })
    }
}

/// Sums over the tiles of one hemicube. A pixel's light is its delta form factor times the exitance that it sees.
pub(crate) struct Totals {
    pub tiles: usize,
    pub form_factor: f32,
    pub lux: f32,
    /// The squared difference between the light of each tile's chequered halves.
    pub between_halves: f32,
    /// The squared difference between the light of each pixel and its tile's mean.
    pub scatter: f32,
    /// Light times exitance in each texel, if an importance map is to be made.
    pub squares: [f32; TEXELS],
}

impl Totals {
    pub const ZERO: Self =
        Self { tiles: 0, form_factor: 0.0, lux: 0.0, between_halves: 0.0, scatter: 0.0, squares: [0.0; TEXELS] };

    /// Adds the exitance that each of some hits sees. They are in the order of their tiles.
    pub fn add_rough(&mut self, hits: &[RoughHit], exitances: impl Iterator<Item = f32>) {
        let hits: Vec<(&RoughHit, f32)> = hits.iter().zip(exitances).collect();
        for tile in hits.chunk_by(|a, b| a.0.pixel / LANES == b.0.pixel / LANES) {
            let lights = || tile.iter().map(|(hit, exitance)| (hit, hit.weight * exitance));
            let sum: f32 = lights().map(|own| own.1).sum();
            self.lux += sum;
            self.between_halves += lights().map(|(hit, light)| chequer(hit.pixel) * light).sum::<f32>().powi(2);
            self.scatter += (lights().map(|own| own.1 * own.1).sum::<f32>() - sum * sum / LANES as f32).max(0.0);
            for (hit, exitance) in tile {
                self.squares[hit.texel as usize] += hit.weight * hit.share * exitance * exitance;
            }
        }
    }

    /// Where detail is finer than pixels, `between_halves` and `scatter` are equal and are the variance. Along clean
    /// edges the halves agree far better than that, and a whole tile is better still: its variance measures 0.3 of
    /// theirs. The halves are blind to an even slope, which leaves a sixteenth of its scatter.
    fn noise(&self) -> f32 {
        let randomness = (self.between_halves / self.scatter.max(f32::MIN_POSITIVE)).min(1.0);
        (self.between_halves * (0.3 + 0.8 * randomness * randomness)).max(self.scatter / LANES as f32).sqrt()
    }
}

/// A [`Gathered`] in the making.
#[derive(Default)]
pub(crate) struct Record {
    wants_maps: bool,
    rows: [Packed; 2],
    importance_maps: Vec<Option<Box<ImportanceMap>>>,
    pub readings: Vec<Reading>,
    pub hit_samples: Vec<HitSample>,
    pub first_hits: Vec<HitSample>,
}

impl Record {
    pub fn new(wants_maps: bool) -> Self {
        Self { wants_maps, ..Self::default() }
    }

    pub fn wants_map_from(&self, hemicube: &Hemicube) -> bool {
        self.wants_maps && !Tile::is_single_packet(hemicube.tiles)
    }

    /// Ends a hemicube, whose sums are in `row` and whose hit samples are the latest.
    #[inline(always)]
    pub fn finish(&mut self, hemicube: &Hemicube, row: &mut RowBuilder, totals: &Totals) {
        // Jitter leaves the sum a little off 1, which reflection after reflection would magnify.
        let scale = totals.form_factor.recip();
        row.finish_row(scale, &mut self.rows);
        let (hit_samples, first_hits) =
            self.readings.last().map_or((0, 0), |last| (last.hit_samples_end, last.first_hits_end));
        for hit_sample in self.hit_samples[hit_samples..].iter_mut().chain(&mut self.first_hits[first_hits..]) {
            hit_sample.viewpoint.weight *= scale;
        }
        if self.wants_maps {
            self.importance_maps
                .push(self.wants_map_from(hemicube).then(|| Box::new(ImportanceMap::from_squares(&totals.squares))));
        }
        self.readings.push(Reading {
            lux: scale * totals.lux,
            noise_lux: scale * totals.noise(),
            tiles: totals.tiles,
            hit_samples_end: self.hit_samples.len(),
            first_hits_end: self.first_hits.len(),
        });
    }

    /// Hands everything over. The long lists are copied at their exact size, and keep their room for the next ones.
    pub fn take(&mut self, [sources, patches]: [usize; 2]) -> Gathered {
        let hit_samples = self.hit_samples.clone();
        self.hit_samples.clear();
        Gathered {
            rows: Rows { sources: self.rows[0].take(sources), patches: self.rows[1].take(patches) },
            readings: std::mem::take(&mut self.readings),
            importance_maps: std::mem::take(&mut self.importance_maps),
            hit_samples,
            first_hits: std::mem::take(&mut self.first_hits),
        }
    }
}
