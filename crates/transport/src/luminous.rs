//! A response without its colours, for the hundreds of skies of a year.
//!
//! Each patch reflects its direct light, and the rest, as it does those two under the planned sky, whose hues were solved
//! for. That is exact for the planned sky and for every first bounce, at a third of the work. Where strong colours leave
//! too large an error under other skies, each primary gets a response of its own.
//!
//! Direct light, and its first reflection, are followed patch by patch. What that leaves on the patches is far smoother,
//! and is solved for in [`Clusters`], each of which keeps the shape that it has under the planned sky.

use formfactor::Environment;
use rayon::prelude::*;
use scene::Rgb;
use solver::{Block, Matrix, System, multiply};

use crate::clusters::{Clusters, Columns, Term, folded};
use crate::context::{Context, Result};
use crate::estimate::means;
use crate::response::Response;

/// Of the mean light, as the least that errors are relative to.
const DIM_SHARE: f32 = 0.05;

/// Light through every filter shares one column.
pub struct LuminousResponse<'a> {
    response: &'a Response,
    /// What each source column's filter leaves of white light.
    source_factors: Vec<f32>,
    /// From the source columns to the patches that see any.
    lit: Vec<Matrix>,
    /// For the clusters and then for the sensors: from the direct light on those patches, and from the clusters' radiosity.
    from_lit: [Vec<Matrix>; 2],
    from_clusters: [Vec<Matrix>; 2],
    albedo: Vec<f32>,
}

impl<'a> LuminousResponse<'a> {
    /// Responses whose light adds up to the luminous. The trials are values of the source columns, as unlike the planned sky
    /// as any that will be used.
    pub fn parts<const K: usize>(context: Context, response: &'a Response, trials: &[[f32; K]]) -> Result<Vec<Self>> {
        let whole = Self::new(context, response, Rgb(Rgb::LUMINANCE_WEIGHTS));
        let Environment { model, optics, .. } = context.environment;
        if model.materials.iter().map(|own| own.bsdf.albedo()).chain(optics.filters().iter().copied()).all(Rgb::is_grey)
        {
            return Ok(vec![whole]);
        }
        let primary = |channel: usize| {
            Self::new(
                context,
                response,
                Rgb(std::array::from_fn(|k| if k == channel { Rgb::LUMINANCE_WEIGHTS[k] } else { 0.0 })),
            )
        };
        let target = response.transport.target;
        let tolerance = 10.0 * target.tolerance();
        let mut errors = whole.reflected(trials, tolerance)?;
        let mut lux = whole.gathered(trials);
        for channel in 0..3 {
            let reflected = primary(channel).reflected(trials, tolerance)?;
            for ((error, lux), own) in
                errors.as_flattened_mut().iter_mut().zip(lux.as_flattened_mut()).zip(reflected.as_flattened())
            {
                (*error, *lux) = (*error - own, *lux + own);
            }
        }
        // An error counts against the sensor's light under all trials, and a dim room's against the building's.
        let sums: Vec<f32> = lux.iter().map(|lux| lux.iter().sum()).collect();
        let floor_lux = DIM_SHARE * sums.iter().sum::<f32>() / sums.len() as f32 + f32::MIN_POSITIVE;
        let square = |(errors, lux): (&[f32; K], &f32)| {
            (errors.iter().map(|own| own.abs()).sum::<f32>() / lux.max(floor_lux)).powi(2)
        };
        let groups = &response.transport.groups;
        let regions =
            response.batch.blocks.iter().flat_map(|block| block.sensors.iter().map(|_| groups[block.group].region));
        let by_region = means(response.transport.floors_lux.len(), regions.zip(errors.iter().zip(&sums).map(square)));
        let is_enough = by_region.iter().all(|mean| mean.sqrt() <= target.patches);
        Ok(if is_enough { vec![whole] } else { (0..3).map(primary).collect() })
    }

    /// `weights` are those of red, green and blue in its light.
    fn new(context: Context, response: &'a Response, weights: Rgb) -> Self {
        let weighted = |colour: Rgb| (colour * weights).0.iter().sum::<f32>();
        // The share of some light that a colour leaves. No light is taken as white.
        let left = |colour: Rgb, light: Rgb| {
            let light = if weighted(light) > 0.0 { light } else { Rgb::WHITE };
            weighted(colour * light) / weighted(light)
        };
        let (matrix, light) = (&response.transport.matrix, &response.transport.light);
        let colours = matrix.albedo(&context.environment.model.materials);
        let optics = context.environment.optics;
        let rest =
            |patch: usize| Rgb((light.on_patch(patch) + light.direct_on_patch(patch) * -1.0).0.map(|lux| lux.max(0.0)));
        let clusters = Clusters::new(matrix, context.tuning.cluster_m, |patch| weighted(rest(patch)));
        let mut albedo = vec![f32::MIN_POSITIVE; clusters.count];
        for (patch, member) in clusters.of_patch.iter().enumerate().filter_map(|(patch, own)| Some((patch, (*own)?))) {
            albedo[member.cluster as usize] = albedo[member.cluster as usize].max(left(colours[patch], rest(patch)));
        }
        let of_sources = matrix.blocks.iter().flat_map(|block| block.rows.sources.outer_iterator().zip(&block.patches));
        let (mut lit, mut places) = (Vec::new(), vec![None; colours.len()]);
        for (row, &patch) in of_sources.filter(|own| own.0.nnz() > 0) {
            places[patch as usize] = Some(lit.len() as u32);
            lit.push(vec![(row, 1.0)]);
        }
        let columns = |to: &(dyn Fn(usize) -> Option<(u32, f32)> + Sync)| -> Columns {
            let of_column = |column: usize| {
                let (hue, patch) = (optics.filters()[column / colours.len()], column % colours.len());
                to(patch).map(|(number, factor)| (number, factor * left(hue, light.on_patch(patch) * colours[patch])))
            };
            (0..optics.filters().len() * colours.len()).into_par_iter().map(of_column).collect()
        };
        let to_lit = columns(&|patch| Some((places[patch]?, left(colours[patch], light.direct_on_patch(patch)))));
        let to_clusters = columns(&|patch| {
            let own = clusters.of_patch[patch]?;
            Some((own.cluster, own.shape * left(colours[patch], rest(patch)) / albedo[own.cluster as usize]))
        });
        let sensors: Vec<Vec<Term>> =
            response.rows().flat_map(|rows| rows.patches.outer_iterator()).map(|row| vec![(row, 1.0)]).collect();
        let rows = [clusters.rows(matrix), sensors];
        let of_filter = |&hue: &Rgb| std::iter::repeat_n(weighted(hue), optics.source_count());
        let source_factors: Vec<f32> = optics.filters().iter().flat_map(of_filter).collect();
        let same: Columns = (0..source_factors.len() as u32).map(|column| Some((column, 1.0))).collect();
        Self {
            response,
            from_lit: rows.each_ref().map(|rows| folded(rows, &to_lit, lit.len())),
            from_clusters: rows.each_ref().map(|rows| folded(rows, &to_clusters, clusters.count)),
            lit: folded(&lit, &same, same.len()),
            source_factors,
            albedo,
        }
    }

    fn filtered<const K: usize>(&self, sources: &[[f32; K]]) -> Vec<[f32; K]> {
        sources.iter().zip(&self.source_factors).map(|(lanes, factor)| lanes.map(|own| own * factor)).collect()
    }

    /// What each row of the sensors gathers straight from `K` sets of white values of the source columns.
    pub fn gathered<const K: usize>(&self, sources: &[[f32; K]]) -> Vec<[f32; K]> {
        let sources = self.filtered(sources);
        self.response.rows().flat_map(|rows| multiply(&rows.sources, &sources)).collect()
    }

    /// And what it gets of them by reflection.
    pub fn reflected<const K: usize>(&self, sources: &[[f32; K]], tolerance: f32) -> Result<Vec<[f32; K]>> {
        let times = |blocks: &[Matrix], values: &[[f32; K]]| -> Vec<[f32; K]> {
            blocks.iter().flat_map(|block| multiply(block, values)).collect()
        };
        let direct = times(&self.lit, &self.filtered(sources));
        let [first, mut at_sensors] = self.from_lit.each_ref().map(|blocks| times(blocks, &direct));
        drop(direct);
        let numbers: Vec<u32> = (0..self.albedo.len() as u32).collect();
        let mut rest = &numbers[..];
        let block = |form_factors| Block {
            form_factors,
            patches: rest.split_off(..Matrix::rows(form_factors)).unwrap_or_default(),
        };
        let blocks: Vec<Block> = self.from_clusters[0].iter().map(block).collect();
        let albedo: Vec<[f32; K]> = self.albedo.iter().map(|&albedo| [albedo; K]).collect();
        let system = System { blocks: &blocks, albedo: &albedo, filters: &[[1.0; K]] };
        let mut illuminance = first.clone();
        system.balance(&first, &mut illuminance, tolerance)?;
        let later = times(&self.from_clusters[1], &system.radiosity(&illuminance));
        at_sensors.as_flattened_mut().iter_mut().zip(later.as_flattened()).for_each(|(lux, later)| *lux += later);
        Ok(at_sensors)
    }
}
