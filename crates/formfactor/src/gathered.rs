//! What hemicubes yield, wherever they are drawn.

use crate::hemicube::{Tile, ZONES};
use crate::rows::{Packed, RowBuilder};
use crate::{Guide, Hemicube, Rows, Viewpoint};

/// A pixel that saw a patch. Its weight is its share of the form factors of the row that it was drawn for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sighting {
    pub viewpoint: Viewpoint,
    pub patch: u32,
    /// From the viewpoint, or from the last mirror.
    pub distance_m: f32,
}

/// What one hemicube saw, by the expected exitance of its surroundings.
#[derive(Clone, Debug)]
pub struct Reading {
    pub lux: f32,
    /// The standard deviation of `lux`, from how the two halves of each tile differ.
    pub noise_lux: f32,
    pub tiles: usize,
    /// Where this row's sightings end.
    pub sightings_end: usize,
    discoveries_end: usize,
}

/// The results of some hemicubes, in the order in which they were drawn.
pub struct Gathered {
    pub rows: Rows,
    pub readings: Vec<Reading>,
    /// Guides for later hemicubes at the same places, if they were asked for.
    pub guides: Vec<Option<Box<Guide>>>,
    pub sightings: Vec<Sighting>,
    /// Every pixel that saw a patch that is not known yet.
    pub discoveries: Vec<Sighting>,
}

impl Gathered {
    /// The discoveries, each weighted by the importance of the row that it was drawn for.
    pub fn weighted_discoveries(&self, importance: impl Fn(usize) -> f32) -> impl Iterator<Item = Sighting> {
        let mut row = 0;
        self.discoveries.iter().enumerate().map(move |(number, &sighting)| {
            row += self.readings[row..].iter().take_while(|reading| reading.discoveries_end <= number).count();
            let weight = (sighting.viewpoint.weight * importance(row)).max(f32::MIN_POSITIVE);
            Sighting { viewpoint: Viewpoint { weight, ..sighting.viewpoint }, ..sighting }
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
    /// Light times exitance in each zone, if a guide is to be made.
    pub squares: [f32; ZONES],
}

impl Totals {
    pub const ZERO: Self =
        Self { tiles: 0, form_factor: 0.0, lux: 0.0, between_halves: 0.0, scatter: 0.0, squares: [0.0; ZONES] };

    /// Where detail is finer than pixels, `between_halves` and `scatter` are equal and are the variance. Along clean
    /// edges the halves agree far better than that, and a whole tile is better still: its variance measures 0.3 of
    /// theirs. The halves are blind to an even slope, which leaves a sixteenth of its scatter.
    fn noise(&self) -> f32 {
        let randomness = (self.between_halves / self.scatter.max(f32::MIN_POSITIVE)).min(1.0);
        (self.between_halves * (0.3 + 0.8 * randomness * randomness))
            .max(self.scatter / visibility::LANES as f32)
            .sqrt()
    }
}

/// A [`Gathered`] in the making.
#[derive(Default)]
pub(crate) struct Record {
    wants_guides: bool,
    rows: [Packed; 2],
    guides: Vec<Option<Box<Guide>>>,
    pub readings: Vec<Reading>,
    pub sightings: Vec<Sighting>,
    pub discoveries: Vec<Sighting>,
}

impl Record {
    pub fn new(wants_guides: bool) -> Self {
        Self { wants_guides, ..Self::default() }
    }

    pub fn wants_guide_from(&self, hemicube: &Hemicube) -> bool {
        self.wants_guides && !Tile::only_glances(hemicube.tiles)
    }

    /// Ends a hemicube, whose sums are in `row` and whose sightings are the latest.
    #[inline(always)]
    pub fn finish(&mut self, hemicube: &Hemicube, row: &mut RowBuilder, totals: &Totals) {
        // Jitter leaves the sum a little off 1, which reflection after reflection would magnify.
        let scale = totals.form_factor.recip();
        row.finish_row(scale, &mut self.rows);
        let (sightings, discoveries) =
            self.readings.last().map_or((0, 0), |last| (last.sightings_end, last.discoveries_end));
        for sighting in self.sightings[sightings..].iter_mut().chain(&mut self.discoveries[discoveries..]) {
            sighting.viewpoint.weight *= scale;
        }
        if self.wants_guides {
            self.guides.push(self.wants_guide_from(hemicube).then(|| Box::new(Guide::from_squares(&totals.squares))));
        }
        self.readings.push(Reading {
            lux: scale * totals.lux,
            noise_lux: scale * totals.noise(),
            tiles: totals.tiles,
            sightings_end: self.sightings.len(),
            discoveries_end: self.discoveries.len(),
        });
    }

    /// Hands everything over. The long lists are copied at their exact size, and keep their room for the next ones.
    pub fn take(&mut self, [sources, patches]: [usize; 2]) -> Gathered {
        let sightings = self.sightings.clone();
        self.sightings.clear();
        Gathered {
            rows: Rows { sources: self.rows[0].take(sources), patches: self.rows[1].take(patches) },
            readings: std::mem::take(&mut self.readings),
            guides: std::mem::take(&mut self.guides),
            sightings,
            discoveries: std::mem::take(&mut self.discoveries),
        }
    }
}
