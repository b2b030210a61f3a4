//! Daylight coefficients: the illuminance at each sensor for each unit of exitance in each subpatch of the dome.

use rayon::prelude::*;
use scene::Rgb;
use sky::dome::{self, SUBPATCHES};
use solver::{System, multiply};
use spaces::SHADING_GROUPS;
use transport::{Context, Response, Result};

/// Right-hand sides that are solved together: subpatches, or subpatches times colours.
const LANES: usize = 48;
/// The tolerance binds the worst patch under one subpatch. A sensor sums hundreds of each, so it may be this much looser.
const LOOSER: f32 = 15.0;
/// Each sensor has a coefficient for all light from each subpatch, and then one for the reflected light alone.
pub(crate) const COEFFICIENTS_PER_SENSOR: usize = 2 * SUBPATCHES;

/// Applies a response to each subpatch.
#[derive(Clone, Copy)]
pub(crate) struct Coefficients<'a> {
    pub context: Context<'a>,
    pub response: &'a Response,
}

impl Coefficients<'_> {
    fn albedo(&self) -> Vec<Rgb> {
        self.response.transport().matrix().albedo(&self.context.environment.model.materials)
    }

    /// In colour, if anything has any.
    pub fn all(&self) -> Result<Vec<f32>> {
        self.solve(&self.albedo(), self.context.environment.optics.filters(), LOOSER)
    }

    /// In grey, with light passing only the shading groups whose bits are set.
    pub fn through(&self, open: u32) -> Result<Vec<f32>> {
        let grey: Vec<Rgb> = self.albedo().into_iter().map(|albedo| Rgb::grey(albedo.luminance())).collect();
        let passed = |group: usize| Rgb::grey((open >> group & 1) as f32);
        // Each group gives only a part of the light, and so of the error.
        self.solve(
            &grey,
            &self.context.environment.optics.filter_groups().map(passed).collect::<Vec<_>>(),
            3.0 * LOOSER,
        )
    }

    fn solve(&self, albedo: &[Rgb], filters: &[Rgb], looser: f32) -> Result<Vec<f32>> {
        let matrix = self.response.transport().matrix();
        let optics = self.context.environment.optics;
        let subpatch_of_bins = dome::subpatch_of_bins();
        let weights: &[f32] =
            if albedo.iter().chain(filters).all(|colour| colour.is_grey()) { &[1.0] } else { &Rgb::LUMINANCE_WEIGHTS };
        let width = LANES / weights.len();
        let lanes = |colour: &Rgb| -> [f32; LANES] { std::array::from_fn(|lane| colour.0[lane / width]) };
        let albedo: Vec<_> = albedo.iter().map(lanes).collect();
        let filters: Vec<_> = filters.iter().map(lanes).collect();
        let system = System { blocks: &matrix.solver_blocks(), albedo: &albedo, filters: &filters };

        self.context.watcher.expect(SUBPATCHES.div_ceil(width));
        let solve_some = |first: usize| {
            let mut sources = vec![[0.0; LANES]; filters.len() * optics.source_count()];
            for (bin, subpatch) in
                subpatch_of_bins.iter().enumerate().filter(|(_, subpatch)| (first..first + width).contains(subpatch))
            {
                for (number, filter) in filters.iter().enumerate() {
                    (subpatch - first..LANES)
                        .step_by(width)
                        .for_each(|lane| sources[number * optics.source_count() + bin][lane] = filter[lane]);
                }
            }
            let mut direct = vec![[0.0; LANES]; albedo.len()];
            matrix.add_from_sources(&sources, &mut direct);
            let mut illuminance = direct.clone();
            system.balance(&direct, &mut illuminance, looser * self.response.transport().target().tolerance())?;
            let radiosity = system.radiosity(&illuminance);
            let luminous = |lux: &[f32; LANES], subpatch: usize| {
                weights.iter().enumerate().map(|(colour, weight)| weight * lux[colour * width + subpatch]).sum::<f32>()
            };
            let mut pairs = Vec::new();
            for rows in self.response.rows() {
                for (direct, reflected) in
                    multiply(&rows.sources, &sources).iter().zip(&multiply(&rows.patches, &radiosity))
                {
                    pairs
                        .extend((0..width).map(|subpatch| [luminous(direct, subpatch), luminous(reflected, subpatch)]));
                }
            }
            self.context.watcher.advance(1).map(|()| pairs)
        };
        let solved: Vec<Vec<[f32; 2]>> =
            (0..SUBPATCHES).into_par_iter().step_by(width).with_max_len(1).map(solve_some).collect::<Result<_>>()?;

        let mut coefficients = vec![0.0; COEFFICIENTS_PER_SENSOR * solved[0].len() / width];
        coefficients.par_chunks_mut(COEFFICIENTS_PER_SENSOR).enumerate().for_each(|(sensor, own)| {
            for (subpatch, [direct, reflected]) in
                solved.iter().flat_map(|pairs| &pairs[sensor * width..][..width]).take(SUBPATCHES).enumerate()
            {
                own[subpatch] = direct + reflected;
                own[SUBPATCHES + subpatch] = *reflected;
            }
        });
        Ok(coefficients)
    }

    /// The illuminance at each sensor when each shading group in turn has an even exitance of 1 behind its glass.
    pub fn glowing_windows(&self) -> Result<Vec<[f32; 8]>> {
        const _: () = assert!(SHADING_GROUPS <= 8);
        let matrix = self.response.transport().matrix();
        let groups = self.context.environment.optics.filter_groups();
        let behind = |columns: usize| {
            groups
                .clone()
                .flat_map(|group| {
                    vec![std::array::from_fn(|lane| f32::from(u8::from(lane == group && group > 0))); columns]
                })
                .collect::<Vec<[f32; 8]>>()
        };
        let sources = behind(self.context.environment.optics.source_count());
        let patches = behind(matrix.patches.count());
        let mut direct = vec![[0.0; 8]; matrix.patches.count()];
        matrix.add_from_sources(&sources, &mut direct);
        for block in &matrix.blocks {
            for (&patch, seen) in block.patches.iter().zip(multiply(&block.rows.patches, &patches)) {
                direct[patch as usize] = sum(direct[patch as usize], seen);
            }
        }
        let albedo: Vec<[f32; 8]> = self.albedo().iter().map(|albedo| [albedo.luminance(); 8]).collect();
        let filters: Vec<[f32; 8]> = groups.clone().map(|group| [f32::from(u8::from(group == 0)); 8]).collect();
        let system = System { blocks: &matrix.solver_blocks(), albedo: &albedo, filters: &filters };
        let mut illuminance = direct.clone();
        system.balance(&direct, &mut illuminance, self.response.transport().target().tolerance())?;
        let exitance: Vec<[f32; 8]> =
            system.radiosity(&illuminance).into_iter().zip(patches).map(|(a, b)| sum(a, b)).collect();
        let gathered = self
            .response
            .rows()
            .flat_map(|rows| multiply(&rows.sources, &sources).into_iter().zip(multiply(&rows.patches, &exitance)));
        Ok(gathered.map(|(a, b)| sum(a, b)).collect())
    }
}

fn sum(a: [f32; 8], b: [f32; 8]) -> [f32; 8] {
    std::array::from_fn(|lane| a[lane] + b[lane])
}
