//! Daylight coefficients: the illuminance at each sensor for each unit of exitance in each quarter of the dome.

use rayon::prelude::*;
use scene::Rgb;
use sky::dome::{self, QUARTERS};
use solver::{System, multiply};

use crate::Result;
use crate::building::CLASSES;
use crate::transport::{Batch, Stage, Transport};

/// Right-hand sides that are solved together: quarters, or quarters times colours.
const LANES: usize = 48;
/// The tolerance binds the worst patch under one quarter. A sensor sums hundreds of each, so it may be this much looser.
const LOOSER: f32 = 15.0;
/// Each sensor has a coefficient for all light from each quarter, and then one for the reflected light alone.
pub(super) const PER_SENSOR: usize = 2 * QUARTERS;

/// One batch of sensors in a solved network.
#[derive(Clone, Copy)]
pub(super) struct Solver<'a> {
    pub stage: Stage<'a>,
    pub transport: &'a Transport,
    pub batch: &'a Batch,
}

impl Solver<'_> {
    fn albedo(&self) -> Vec<Rgb> {
        self.transport.network.albedo(&self.stage.optics.model.materials)
    }

    /// In colour, if anything has any.
    pub fn all(&self) -> Result<Vec<f32>> {
        self.solve(&self.albedo(), self.stage.optics.filters(), LOOSER)
    }

    /// In grey, with light passing only the window classes whose bits are set.
    pub fn through(&self, open: u32) -> Result<Vec<f32>> {
        let grey: Vec<Rgb> = self.albedo().into_iter().map(|albedo| Rgb::grey(albedo.luminance())).collect();
        let passed = |class: usize| Rgb::grey((open >> class & 1) as f32);
        // Each class gives only a part of the light, and so of the error.
        self.solve(&grey, &(0..self.stage.optics.filters().len()).map(passed).collect::<Vec<_>>(), 3.0 * LOOSER)
    }

    fn solve(&self, albedo: &[Rgb], filters: &[Rgb], looser: f32) -> Result<Vec<f32>> {
        let network = &self.transport.network;
        let optics = self.stage.optics;
        let quarter_of_bins = dome::quarter_of_bins();
        let weights: &[f32] =
            if albedo.iter().chain(filters).all(|colour| colour.is_grey()) { &[1.0] } else { &Rgb::LUMINANCE_WEIGHTS };
        let width = LANES / weights.len();
        let lanes = |colour: &Rgb| -> [f32; LANES] { std::array::from_fn(|lane| colour.0[lane / width]) };
        let albedo: Vec<_> = albedo.iter().map(lanes).collect();
        let filters: Vec<_> = filters.iter().map(lanes).collect();
        let system = System { blocks: &network.solver_blocks(), albedo: &albedo, filters: &filters };

        self.stage.progress.expect(QUARTERS.div_ceil(width));
        let solve_some = |first: usize| {
            let mut sources = vec![[0.0; LANES]; filters.len() * optics.source_count()];
            for (bin, quarter) in
                quarter_of_bins.iter().enumerate().filter(|(_, quarter)| (first..first + width).contains(quarter))
            {
                for (number, filter) in filters.iter().enumerate() {
                    (quarter - first..LANES)
                        .step_by(width)
                        .for_each(|lane| sources[number * optics.source_count() + bin][lane] = filter[lane]);
                }
            }
            let mut direct = vec![[0.0; LANES]; albedo.len()];
            network.add_from_sources(&sources, &mut direct);
            let mut illuminance = direct.clone();
            system.balance(&direct, &mut illuminance, looser * self.transport.tolerance())?;
            let radiosity = system.radiosity(&illuminance);
            let luminous = |lux: &[f32; LANES], quarter: usize| {
                weights.iter().enumerate().map(|(colour, weight)| weight * lux[colour * width + quarter]).sum::<f32>()
            };
            let mut pairs = Vec::new();
            for part in &self.batch.parts {
                for (direct, reflected) in
                    multiply(&part.rows.sources, &sources).iter().zip(&multiply(&part.rows.patches, &radiosity))
                {
                    pairs.extend((0..width).map(|quarter| [luminous(direct, quarter), luminous(reflected, quarter)]));
                }
            }
            self.stage.progress.advance(1).map(|()| pairs)
        };
        let solved: Vec<Vec<[f32; 2]>> =
            (0..QUARTERS).into_par_iter().step_by(width).with_max_len(1).map(solve_some).collect::<Result<_>>()?;

        let mut coefficients = vec![0.0; PER_SENSOR * solved[0].len() / width];
        coefficients.par_chunks_mut(PER_SENSOR).enumerate().for_each(|(sensor, own)| {
            for (quarter, [direct, reflected]) in
                solved.iter().flat_map(|pairs| &pairs[sensor * width..][..width]).take(QUARTERS).enumerate()
            {
                own[quarter] = direct + reflected;
                own[QUARTERS + quarter] = *reflected;
            }
        });
        Ok(coefficients)
    }

    /// The illuminance at each sensor when each class of window in turn has an even exitance of 1 behind its glass.
    pub fn glowing_windows(&self) -> Result<Vec<[f32; 8]>> {
        const _: () = assert!(CLASSES.len() <= 8);
        let network = &self.transport.network;
        let classes = self.stage.optics.filters().len();
        let behind = |columns: usize| {
            (0..classes)
                .flat_map(|class| {
                    vec![std::array::from_fn(|lane| f32::from(u8::from(lane == class && class > 0))); columns]
                })
                .collect::<Vec<[f32; 8]>>()
        };
        let sources = behind(self.stage.optics.source_count());
        let patches = behind(network.patches.count());
        let mut direct = vec![[0.0; 8]; network.patches.count()];
        network.add_from_sources(&sources, &mut direct);
        for block in &network.blocks {
            for (&patch, seen) in block.patches.iter().zip(multiply(&block.rows.patches, &patches)) {
                direct[patch as usize] = sum(direct[patch as usize], seen);
            }
        }
        let albedo: Vec<[f32; 8]> = self.albedo().iter().map(|albedo| [albedo.luminance(); 8]).collect();
        let filters: Vec<[f32; 8]> = (0..classes).map(|class| [f32::from(u8::from(class == 0)); 8]).collect();
        let system = System { blocks: &network.solver_blocks(), albedo: &albedo, filters: &filters };
        let mut illuminance = direct.clone();
        system.balance(&direct, &mut illuminance, self.transport.tolerance())?;
        let exitance: Vec<[f32; 8]> =
            system.radiosity(&illuminance).into_iter().zip(patches).map(|(a, b)| sum(a, b)).collect();
        let rows = self.batch.parts.iter().flat_map(|part| {
            multiply(&part.rows.sources, &sources).into_iter().zip(multiply(&part.rows.patches, &exitance))
        });
        Ok(rows.map(|(a, b)| sum(a, b)).collect())
    }
}

fn sum(a: [f32; 8], b: [f32; 8]) -> [f32; 8] {
    std::array::from_fn(|lane| a[lane] + b[lane])
}
