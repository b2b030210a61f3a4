//! What hemicubes see, and the series that they are drawn in.

use std::f32::consts::PI;

use fearless_simd::Level;
use mesh::patches::Lookup;
use mesh::{Model, Patches};
use scene::{Rgb, RoughView};

use crate::gathered::{Reading, Record, RoughHit, Totals};
use crate::hemicube::Hemicube;
use crate::optics::Optics;
use crate::rows::RowBuilder;

/// Hemicubes whose rows belong together. Later ones may be planned from the readings of earlier ones.
pub trait Series<'a> {
    /// Adds the hemicubes to draw next. Adding none ends the series.
    fn plan(&mut self, drawn: &[Reading], next: &mut Vec<Hemicube<'a>>) -> Earlier;
}

/// What becomes of the hemicubes that a series has drawn so far.
#[derive(Clone, Copy, PartialEq)]
pub enum Earlier {
    Kept,
    Dropped,
}

impl<'a, I: Iterator<Item = Hemicube<'a>>> Series<'a> for I {
    fn plan(&mut self, _: &[Reading], next: &mut Vec<Hemicube<'a>>) -> Earlier {
        next.extend(self);
        Earlier::Kept
    }
}

/// The luminance that the sun and the emitters give some views, from a seed.
type Scattered<'a> = dyn Fn(&[RoughView], u64) -> Vec<Rgb> + Sync + 'a;

/// The patches, and how bright everything is expected to be.
pub struct Surroundings<'a> {
    pub(crate) model: &'a Model,
    pub(crate) optics: &'a Optics,
    /// For rough lobes, if there are any of both.
    pub(crate) lights: Option<Box<Scattered<'a>>>,
    pub(crate) lookup: Lookup<'a>,
    pub(crate) patch_count: u32,
    /// The columns of the sources and of the patches.
    pub(crate) widths: [usize; 2],
    pub(crate) first_patch: u32,
    pub(crate) nothing: u32,
    /// For each column. Negative for a patch that is not known yet.
    pub(crate) exitance: Vec<f32>,
    pub(crate) level: Level,
}

impl<'a> Surroundings<'a> {
    /// Takes the luminous exitance of each source and patch. A patch that is not known yet gets `unknown`.
    pub fn new(
        model: &'a Model,
        optics: &'a Optics,
        patches: &'a Patches,
        sources: &[f32],
        known: impl Fn(usize) -> Option<f32>,
        unknown: f32,
    ) -> Self {
        let filters = optics.filters().len();
        let widths = [filters * sources.len(), filters * patches.count()];
        let [first_patch, nothing] = RowBuilder::layout(widths);
        let mut exitance = sources.repeat(filters);
        exitance.resize(first_patch as usize, 0.0);
        let of_patch = |patch| known(patch).unwrap_or(-unknown.max(f32::MIN_POSITIVE));
        exitance.extend((0..filters).flat_map(|_| (0..patches.count()).map(of_patch)));
        exitance.resize(nothing as usize + 1, 0.0);
        let lookup = patches.lookup();
        let patch_count = patches.count() as u32;
        let level = visibility::simd::level();
        Self { model, optics, lights: None, lookup, patch_count, widths, first_patch, nothing, exitance, level }
    }

    /// Adds what the lights give the rough hits of a hemicube to its row and its totals.
    pub(crate) fn light(
        &self,
        hits: &mut Vec<RoughHit>,
        hemicube: &Hemicube,
        row: &mut RowBuilder,
        totals: &mut Totals,
    ) {
        let Some(lights) = self.lights.as_ref().filter(|_| !hits.is_empty()) else { return };

        let views: Vec<_> = hits.iter().map(|hit| hit.view).collect();
        let luminances = lights(&views, hemicube.seed.rotate_left(32));
        for (hit, &luminance) in hits.iter().zip(&luminances).filter(|own| !own.1.is_black()) {
            let first = hit.filter * self.optics.source_count() as u32 + self.optics.first_lit_column() as u32;
            row.add(&[first, first + 1, first + 2], &(luminance * (PI * hit.weight)).0);
        }
        totals.add_rough(hits, luminances.iter().map(|luminance| PI * luminance.luminance()));
        hits.clear();
    }

    /// Replaces `next` with a series' next hemicubes, and tells whether there are any.
    pub(crate) fn plan<'h>(
        &self,
        series: &mut impl Series<'h>,
        record: &mut Record,
        next: &mut Vec<Hemicube<'h>>,
    ) -> bool {
        next.clear();
        if series.plan(&record.readings, next) == Earlier::Dropped {
            record.take(self.widths);
        }
        !next.is_empty()
    }
}
