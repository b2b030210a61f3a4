//! The light on a network's patches under one sky.

use formfactor::{Optics, Rows, Shadows, Viewpoint};
use nalgebra::Vector3;
use rayon::prelude::*;
use scene::Rgb;
use sky::Daylight;
use solver::{Convergence, System, multiply};

use super::{Network, Stage};
use crate::Result;

/// Red, green and blue, and a fourth lane that fills the vector.
type Lanes = [f32; 4];

fn lanes(Rgb([r, g, b]): Rgb) -> Lanes {
    [r, g, b, 0.0]
}

fn rgb([r, g, b, _]: Lanes) -> Rgb {
    Rgb([r, g, b])
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Beam {
    pub toward: Vector3<f32>,
    pub lux: f32,
}

/// Daylight, in the model's frame.
#[derive(Clone, Debug)]
pub struct Sources {
    /// The luminous exitance of each bin of the dome.
    pub sky: Vec<f32>,
    /// One at most, except in the mean of several skies.
    pub suns: Vec<Beam>,
    /// On the open horizontal.
    pub global_lux: f32,
}

impl Sources {
    pub fn new(day: &Daylight) -> Self {
        let sun = (day.beam_lux() > 0.0).then(|| Beam { toward: day.to_sun.cast(), lux: day.beam_lux() as f32 });
        Self { sky: day.exitance(), suns: sun.into_iter().collect(), global_lux: day.global_lux() as f32 }
    }

    /// To plan for all of some skies at once, each as if it were as bright as the first.
    pub fn mean(skies: &[Self]) -> Self {
        let mut mean = Self { sky: vec![0.0; sky::dome::BINS], suns: Vec::new(), global_lux: skies[0].global_lux };
        for sources in skies {
            let weight = mean.global_lux / sources.global_lux.max(1e-9) / skies.len() as f32;
            mean.sky.iter_mut().zip(&sources.sky).for_each(|(sum, exitance)| *sum += weight * exitance);
            mean.suns.extend(sources.suns.iter().map(|sun| Beam { lux: weight * sun.lux, ..*sun }));
        }
        mean
    }

    /// The sun's illuminance at a sensor, from its whole disc.
    pub fn sun_at(&self, shadows: &mut Shadows, sensor: &Viewpoint) -> Rgb {
        self.suns.iter().map(|sun| shadows.disc_on(sensor, sun.toward, sky::SUN_RADIUS_RAD as f32) * sun.lux).sum()
    }
}

/// The illuminance that hemicubes do not find, because it is tested with shadow rays.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Direct {
    pub sun: Rgb,
    pub electric: Rgb,
}

impl Direct {
    pub fn total(self) -> Rgb {
        self.sun + self.electric
    }

    #[inline]
    pub(super) fn plus(self, other: Self, weight: f32) -> Self {
        Self { sun: self.sun + other.sun * weight, electric: self.electric + other.electric * weight }
    }
}

/// The light on every patch.
#[derive(Clone, Default)]
pub struct Lit {
    /// What the source columns multiply.
    sources: Vec<Lanes>,
    direct: Vec<Lanes>,
    illuminance: Vec<Lanes>,
    /// What the patch columns multiply.
    radiosity: Vec<Lanes>,
    pub convergence: Convergence,
}

/// Where the light that enters the model ends, in lumens.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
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

impl Lit {
    /// Solves for a sky and the stage's emitters, given the sun on each patch. Light held already is the first guess.
    pub fn solve(
        &mut self,
        stage: Stage,
        network: &Network,
        sky: &[f32],
        sun: &[Rgb],
        albedo: &[Rgb],
        tolerance: f32,
    ) -> Result<()> {
        let filters: Vec<Lanes> = stage.optics.filters().iter().copied().map(lanes).collect();
        let exitance: Vec<Rgb> = sky.iter().map(|&exitance| Rgb::grey(exitance)).chain(stage.glow()).collect();
        self.sources =
            filters.iter().flat_map(|&filter| exitance.iter().map(move |&value| lanes(value * rgb(filter)))).collect();
        self.direct = network.states.iter().zip(sun).map(|(state, &sun)| lanes(sun + state.direct.electric)).collect();
        network.add_from_sources(&self.sources, &mut self.direct);

        let albedo: Vec<Lanes> = albedo.iter().copied().map(lanes).collect();
        let system = System { blocks: &network.solver_blocks(), albedo: &albedo, filters: &filters };
        self.illuminance.resize(albedo.len(), [0.0; 4]);
        self.convergence = system.balance(&self.direct, &mut self.illuminance, tolerance)?;
        self.radiosity = system.radiosity(&self.illuminance);
        Ok(())
    }

    /// Solves for the light that the network is planned for.
    pub(super) fn solve_planned(&mut self, stage: Stage, network: &Network, tolerance: f32) -> Result<()> {
        let sun: Vec<Rgb> = network.states.iter().map(|state| state.direct.sun).collect();
        self.solve(
            stage,
            network,
            &network.sources.sky,
            &sun,
            &network.albedo(&stage.optics.model.materials),
            tolerance,
        )
    }

    /// Gives each new patch the light of the patch that it came from.
    pub(super) fn inherit(&mut self, parents: impl Iterator<Item = usize>) {
        self.illuminance = parents.map(|parent| self.illuminance[parent]).collect();
    }

    pub fn on_patch(&self, patch: usize) -> Rgb {
        rgb(self.illuminance[patch])
    }

    /// The illuminance that each row gathers.
    pub fn gathered_by(&self, rows: &Rows) -> Vec<Rgb> {
        let from_sources = multiply(&rows.sources, &self.sources);
        let reflected = multiply(&rows.patches, &self.radiosity);
        from_sources.into_iter().zip(reflected).map(|(direct, reflected)| rgb(direct) + rgb(reflected)).collect()
    }

    /// Over the patches that the sensors depend on. Reflected light is booked by the rows of the patches that send
    /// it and again by those that receive it, so the sums agree only as far as the form factors are right.
    pub fn energy_balance(&self, optics: &Optics, network: &Network, albedo: &[Rgb]) -> EnergyBalance {
        let areas_m2 = network.areas_m2(optics);
        let mut balance = EnergyBalance::default();
        let is_sky = |column: &u32| (*column as usize % optics.source_count()) < sky::dome::BINS;
        let shares = |block: &super::network::Block| {
            let rows = block.rows.sources.outer_iterator().zip(block.rows.patches.outer_iterator());
            let of_row = |(sources, patches): (sprs::CsVecViewI<f32, u32>, sprs::CsVecViewI<f32, u32>)| {
                let to_sky =
                    sources.indices().iter().zip(sources.data()).filter(|entry| is_sky(entry.0)).map(|entry| entry.1);
                [to_sky.sum::<f32>(), patches.data().iter().sum()]
            };
            rows.map(of_row).collect::<Vec<_>>()
        };
        let shares: Vec<Vec<[f32; 2]>> = network.blocks.par_iter().map(shares).collect();
        for (&patch, [to_sky, to_patches]) in
            network.blocks.iter().flat_map(|block| &block.patches).zip(shares.concat())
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
