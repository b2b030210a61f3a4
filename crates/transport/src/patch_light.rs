//! The light on the patches under one sky.

use formfactor::Rows;
use rayon::prelude::*;
use scene::Rgb;
use solver::{Convergence, System, multiply};

use crate::context::{Context, Result};
use crate::matrix::{FormFactorMatrix, RowBlock};

/// Red, green and blue, and a fourth lane that fills the vector.
type Lanes = [f32; 4];

fn lanes(Rgb([r, g, b]): Rgb) -> Lanes {
    [r, g, b, 0.0]
}

fn rgb([r, g, b, _]: Lanes) -> Rgb {
    Rgb([r, g, b])
}

/// The light on every patch.
#[derive(Clone, Default)]
pub struct PatchLight {
    /// What the source columns multiply.
    sources: Vec<Lanes>,
    direct: Vec<Lanes>,
    illuminance: Vec<Lanes>,
    /// What the patch columns multiply.
    radiosity: Vec<Lanes>,
    pub convergence: Convergence,
}

/// Where the light that enters the model ends, in lumens.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EnergyBalance {
    /// Arrives on opaque surfaces straight from the sky, the sun and emitters.
    pub entering_lm: f64,
    /// Ends in surfaces and in glass.
    pub absorbed_lm: f64,
    /// Leaves for the sky or the ground beyond the model.
    pub escaped_lm: f64,
}

impl std::ops::Add for EnergyBalance {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self {
            entering_lm: self.entering_lm + other.entering_lm,
            absorbed_lm: self.absorbed_lm + other.absorbed_lm,
            escaped_lm: self.escaped_lm + other.escaped_lm,
        }
    }
}

impl PatchLight {
    /// Solves for a sky and the direct light on each patch. Light held already is the first guess.
    pub(crate) fn solve(
        &mut self,
        context: Context,
        blocks: &[RowBlock],
        sky: &[f32],
        direct: &[Rgb],
        albedo: &[Rgb],
        tolerance: f32,
    ) -> Result<()> {
        let optics = context.environment.optics;
        let filters: Vec<Lanes> = optics.filters().iter().copied().map(lanes).collect();
        let exitance = optics.sources(sky, !context.emitters.is_empty());
        self.sources =
            filters.iter().flat_map(|&filter| exitance.iter().map(move |&value| lanes(value * rgb(filter)))).collect();
        self.direct = direct.iter().copied().map(lanes).collect();
        RowBlock::add_from_sources(blocks, &self.sources, &mut self.direct);

        let albedo: Vec<Lanes> = albedo.iter().copied().map(lanes).collect();
        let system = System { blocks: &RowBlock::for_solver(blocks), albedo: &albedo, filters: &filters };
        self.illuminance.resize(albedo.len(), [0.0; 4]);
        self.convergence = system.balance(&self.direct, &mut self.illuminance, tolerance)?;
        self.radiosity = system.radiosity(&self.illuminance);
        Ok(())
    }

    /// Solves for the light that the matrix is planned for.
    pub(crate) fn solve_planned(&mut self, context: Context, matrix: &FormFactorMatrix, tolerance: f32) -> Result<()> {
        self.solve_newcomers(context, matrix, 0, tolerance)
    }

    /// Solves for the patches of the blocks from `first` on. No earlier row sees them, so the rest keep their light.
    pub(crate) fn solve_newcomers(
        &mut self,
        context: Context,
        matrix: &FormFactorMatrix,
        first: usize,
        tolerance: f32,
    ) -> Result<()> {
        let direct: Vec<Rgb> = matrix.states.iter().map(|state| state.direct.total()).collect();
        let albedo = matrix.albedo(&context.environment.model.materials);
        self.solve(context, &matrix.blocks[first..], &matrix.sources.sky, &direct, &albedo, tolerance)
    }

    /// The same sources, with other light on the patches.
    pub(crate) fn with_illuminance(&self, context: Context, lux: impl Iterator<Item = Rgb>, albedo: &[Rgb]) -> Self {
        let filters: Vec<Lanes> = context.environment.optics.filters().iter().copied().map(lanes).collect();
        let albedo: Vec<Lanes> = albedo.iter().copied().map(lanes).collect();
        let illuminance: Vec<Lanes> = lux.map(lanes).collect();
        let radiosity = System { blocks: &[], albedo: &albedo, filters: &filters }.radiosity(&illuminance);
        Self { sources: self.sources.clone(), illuminance, radiosity, ..Self::default() }
    }

    /// Gives each new patch the light of the patch that it came from.
    pub(crate) fn inherit(&mut self, parents: impl Iterator<Item = usize>) {
        self.illuminance = parents.map(|parent| self.illuminance[parent]).collect();
    }

    pub fn on_patch(&self, patch: usize) -> Rgb {
        rgb(self.illuminance[patch])
    }

    /// The part of that which comes straight from the sources.
    pub(crate) fn direct_on_patch(&self, patch: usize) -> Rgb {
        rgb(self.direct[patch])
    }

    /// The illuminance that each row gathers.
    pub fn gathered_by(&self, rows: &Rows) -> Vec<Rgb> {
        let from_sources = multiply(&rows.sources, &self.sources);
        let reflected = multiply(&rows.patches, &self.radiosity);
        from_sources.into_iter().zip(reflected).map(|(direct, reflected)| rgb(direct) + rgb(reflected)).collect()
    }

    /// Over the patches that the sensors depend on. Reflected light is booked by the rows of the patches that send
    /// it and again by those that receive it, so the sums agree only as far as the form factors are right.
    pub fn energy_balance(&self, context: Context, matrix: &FormFactorMatrix, albedo: &[Rgb]) -> EnergyBalance {
        let areas_m2 = matrix.areas_m2(context.environment.model);
        let mut balance = EnergyBalance::default();
        let is_sky = |column: &u32| context.environment.optics.sky_bin(*column as usize).is_some();
        let shares = |block: &RowBlock| {
            let rows = block.rows.sources.outer_iterator().zip(block.rows.patches.outer_iterator());
            let of_row = |(sources, patches): (sprs::CsVecViewI<f32, u32>, sprs::CsVecViewI<f32, u32>)| {
                let to_sky =
                    sources.indices().iter().zip(sources.data()).filter(|entry| is_sky(entry.0)).map(|entry| entry.1);
                [to_sky.sum::<f32>(), patches.data().iter().sum()]
            };
            rows.map(of_row).collect::<Vec<_>>()
        };
        let shares: Vec<Vec<[f32; 2]>> = matrix.blocks.par_iter().map(shares).collect();
        for (&patch, [to_sky, to_patches]) in matrix.blocks.iter().flat_map(|block| &block.patches).zip(shares.concat())
        {
            let (patch, lumens) = (patch as usize, |lux: Rgb| f64::from(lux.luminance() * areas_m2[patch as usize]));
            let arriving = lumens(self.on_patch(patch));
            let leaving = lumens(self.on_patch(patch) * albedo[patch]);
            balance.entering_lm += lumens(rgb(self.direct[patch]));
            balance.absorbed_lm += arriving - leaving * f64::from(to_sky + to_patches);
            balance.escaped_lm += leaving * f64::from(to_sky);
        }
        balance
    }
}
