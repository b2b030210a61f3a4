//! Daylight coefficients: the illuminance at each sensor for each unit of exitance in each subpatch of the dome.

use rayon::prelude::*;
use scene::Rgb;
use sky::dome::{self, SUBPATCHES};
use solver::{System, multiply};
use transport::{Context, Response, Result, RowBlock};

/// Right-hand sides that are solved together: subpatches, or subpatches times colours.
const LANES: usize = 48;
/// The tolerance binds the worst patch under one subpatch. A sensor sums hundreds of each, so it may be this much looser.
const LOOSER: f32 = 15.0;
/// Each sensor has a coefficient for all light from each subpatch, and then one for that which no sunbeam is traced for.
pub(crate) const COEFFICIENTS_PER_SENSOR: usize = 2 * SUBPATCHES;

/// Applies a response to each subpatch: in colour, if anything has any.
pub(crate) fn solve(context: Context, response: &Response) -> Result<Vec<f32>> {
    let matrix = response.transport().matrix();
    let optics = context.environment.optics;
    let albedo = matrix.albedo(&context.environment.model.materials);
    let filters = optics.filters();
    let subpatch_of_bins = dome::subpatch_of_bins();
    let weights: &[f32] =
        if albedo.iter().chain(filters).all(|colour| colour.is_grey()) { &[1.0] } else { &Rgb::LUMINANCE_WEIGHTS };
    let width = LANES / weights.len();
    let lanes = |colour: &Rgb| -> [f32; LANES] { std::array::from_fn(|lane| colour.0[lane / width]) };
    let albedo: Vec<_> = albedo.iter().map(lanes).collect();
    let filters: Vec<_> = filters.iter().map(lanes).collect();
    let system = System { blocks: &RowBlock::for_solver(&matrix.blocks), albedo: &albedo, filters: &filters };

    context.watcher.expect(SUBPATCHES.div_ceil(width));
    let solve_some = |first: usize| {
        // The bins as they are seen straight or in mirrors, and as by way of rough lobes.
        let columns = |is_wanted: &dyn Fn(bool) -> bool| {
            let mut sources = vec![[0.0; LANES]; filters.len() * optics.source_count()];
            for (column, source) in sources.iter_mut().enumerate() {
                let subpatch = optics.sky_bin(column).filter(|bin| is_wanted(bin.1)).map(|bin| subpatch_of_bins[bin.0]);
                let Some(subpatch) = subpatch.filter(|subpatch| (first..first + width).contains(subpatch)) else {
                    continue;
                };
                (subpatch - first..LANES)
                    .step_by(width)
                    .for_each(|lane| source[lane] = filters[column / optics.source_count()][lane]);
            }
            sources
        };
        let sources = columns(&|_| true);
        let scattered = optics.has_rough_lobes.then(|| columns(&|is_scattered| is_scattered));
        let mut direct = vec![[0.0; LANES]; albedo.len()];
        RowBlock::add_from_sources(&matrix.blocks, &sources, &mut direct);
        let mut illuminance = direct.clone();
        system.balance(&direct, &mut illuminance, LOOSER * response.transport().target().tolerance())?;
        let radiosity = system.radiosity(&illuminance);
        let luminous = |lux: &[f32; LANES], subpatch: usize| {
            weights.iter().enumerate().map(|(colour, weight)| weight * lux[colour * width + subpatch]).sum::<f32>()
        };
        let mut pairs = Vec::new();
        for rows in response.rows() {
            let scattered = scattered.as_ref().map(|columns| multiply(&rows.sources, columns));
            for (row, (sky, reflected)) in
                multiply(&rows.sources, &sources).iter().zip(&multiply(&rows.patches, &radiosity)).enumerate()
            {
                pairs.extend((0..width).map(|subpatch| {
                    let reflected = luminous(reflected, subpatch);
                    [
                        luminous(sky, subpatch) + reflected,
                        scattered.as_ref().map_or(0.0, |own| luminous(&own[row], subpatch)) + reflected,
                    ]
                }));
            }
        }
        context.watcher.advance(1).map(|()| pairs)
    };
    let solved: Vec<Vec<[f32; 2]>> =
        (0..SUBPATCHES).into_par_iter().step_by(width).with_max_len(1).map(solve_some).collect::<Result<_>>()?;

    let mut coefficients = vec![0.0; COEFFICIENTS_PER_SENSOR * solved[0].len() / width];
    coefficients.par_chunks_mut(COEFFICIENTS_PER_SENSOR).enumerate().for_each(|(sensor, own)| {
        for (subpatch, [all, reflected]) in
            solved.iter().flat_map(|pairs| &pairs[sensor * width..][..width]).take(SUBPATCHES).enumerate()
        {
            own[subpatch] = *all;
            own[SUBPATCHES + subpatch] = *reflected;
        }
    });
    Ok(coefficients)
}
