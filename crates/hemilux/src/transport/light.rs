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
    pub sun: Option<Beam>,
    /// On the open horizontal.
    pub global_lux: f32,
}

impl Sources {
    pub fn new(day: &Daylight) -> Self {
        let sun = (day.beam_lux() > 0.0).then(|| Beam { toward: day.to_sun.cast(), lux: day.beam_lux() as f32 });
        Self { sky: day.exitance(), sun, global_lux: day.global_lux() as f32 }
    }

    /// The sun's illuminance at a sensor, from its whole disc.
    pub fn sun_at(&self, shadows: &mut Shadows, sensor: &Viewpoint) -> Rgb {
        self.sun.map_or(Rgb::BLACK, |sun| shadows.disc_on(sensor, sun.toward, sky::SUN_RADIUS_RAD as f32) * sun.lux)
    }
}

/// Illuminance, by where the light began.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lux {
    pub daylight: Rgb,
    pub electric: Rgb,
}

impl Lux {
    pub fn total(self) -> Rgb {
        self.daylight + self.electric
    }
}

impl std::ops::Add for Lux {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { daylight: self.daylight + other.daylight, electric: self.electric + other.electric }
    }
}

impl std::ops::Mul<f32> for Lux {
    type Output = Self;
    fn mul(self, factor: f32) -> Self {
        Self { daylight: self.daylight * factor, electric: self.electric * factor }
    }
}

/// The solution for daylight or for electric light. It is empty where there is none of that.
#[derive(Clone, Default)]
struct Field {
    /// What the source columns multiply.
    sources: Vec<Lanes>,
    direct: Vec<Lanes>,
    illuminance: Vec<Lanes>,
    /// What the patch columns multiply.
    radiosity: Vec<Lanes>,
}

/// The light on every patch.
#[derive(Clone, Default)]
pub struct Lit {
    daylight: Field,
    electric: Field,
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

impl Lit {
    /// Solves for a sky and the model's own emitters. Any light that `self` holds is the first guess.
    pub fn solve(&mut self, stage: Stage, network: &Network, sources: &Sources, albedo: &[Rgb], tolerance: f32) -> Result<()> {
        let optics = stage.optics;
        let through_filters = |exitance: Vec<Rgb>| {
            optics.filters().iter().flat_map(|&filter| exitance.iter().map(move |&value| lanes(value * filter))).collect()
        };
        self.convergence = Convergence::default();
        if sources.global_lux > 0.0 {
            let sky = sources.sky.iter().map(|&exitance| Rgb::grey(exitance)).chain(optics.glow().map(|_| Rgb::BLACK));
            self.daylight.sources = through_filters(sky.collect());
            self.daylight.direct = network.sun_on_patches(optics, sources.sun).into_iter().map(lanes).collect();
            self.convergence = self.daylight.solve(optics, network, albedo, tolerance)?;
        } else {
            self.daylight = Field::default();
        }
        if !stage.emitters.is_empty() {
            self.electric.sources = through_filters(sources.sky.iter().map(|_| Rgb::BLACK).chain(optics.glow()).collect());
            self.electric.direct = network.states.iter().map(|state| lanes(state.direct.electric)).collect();
            let Convergence { sweeps, residual } = self.electric.solve(optics, network, albedo, tolerance)?;
            self.convergence = Convergence { sweeps: sweeps.max(self.convergence.sweeps), residual: residual.max(self.convergence.residual) };
        }
        Ok(())
    }

    /// Gives each new patch the light of the patch that it came from.
    pub fn inherit(&mut self, parents: impl Iterator<Item = usize> + Clone) {
        for field in [&mut self.daylight, &mut self.electric].into_iter().filter(|field| !field.illuminance.is_empty()) {
            field.illuminance = parents.clone().map(|parent| field.illuminance[parent]).collect();
        }
    }

    pub fn on_patch(&self, patch: usize) -> Rgb {
        [&self.daylight, &self.electric].iter().filter_map(|field| field.illuminance.get(patch).copied().map(rgb)).sum()
    }

    /// The illuminance that each row gathers.
    pub fn gathered_by(&self, rows: &Rows) -> Vec<Lux> {
        let gather = |field: &Field| {
            if field.radiosity.is_empty() && field.sources.is_empty() {
                return vec![Rgb::BLACK; rows.patches.rows()];
            }
            let (from_sources, reflected) = (multiply(&rows.sources, &field.sources), multiply(&rows.patches, &field.radiosity));
            from_sources.into_iter().zip(reflected).map(|(direct, reflected)| rgb(direct) + rgb(reflected)).collect()
        };
        let both = gather(&self.daylight).into_iter().zip(gather(&self.electric));
        both.map(|(daylight, electric)| Lux { daylight, electric }).collect()
    }

    /// Over the patches that the sensors depend on. Reflected light is booked by the rows of the patches that send
    /// it and again by those that receive it, so the sums agree only as far as the form factors are right.
    pub fn energy_balance(&self, optics: &Optics, network: &Network, albedo: &[Rgb]) -> EnergyBalance {
        let (areas_m2, mut balance) = (network.patches.areas_m2(&optics.model), EnergyBalance::default());
        let is_sky = |column: &u32| (*column as usize % optics.source_count()) < sky::dome::BINS;
        let shares = |block: &super::network::Block| {
            let rows = block.rows.sources.outer_iterator().zip(block.rows.patches.outer_iterator());
            let of_row = |(sources, patches): (sprs::CsVecViewI<f32, u32>, sprs::CsVecViewI<f32, u32>)| {
                let to_sky = sources.indices().iter().zip(sources.data()).filter(|entry| is_sky(entry.0)).map(|entry| entry.1);
                [to_sky.sum::<f32>(), patches.data().iter().sum()]
            };
            rows.map(of_row).collect::<Vec<_>>()
        };
        let shares: Vec<Vec<[f32; 2]>> = network.blocks.par_iter().map(shares).collect();
        for (&patch, [to_sky, to_patches]) in network.blocks.iter().flat_map(|block| &block.patches).zip(shares.concat()) {
            let (patch, lumens) = (patch as usize, |lux: Rgb| f64::from(lux.luminance() * areas_m2[patch as usize]));
            let direct = [&self.daylight, &self.electric].iter().filter_map(|field| field.direct.get(patch).copied().map(rgb)).sum();
            let (arriving, leaving) = (lumens(self.on_patch(patch)), lumens(self.on_patch(patch) * albedo[patch]));
            balance.entering_lm += lumens(direct);
            balance.absorbed_lm += arriving - leaving * f64::from(to_sky + to_patches);
            balance.escaped_lm += leaving * f64::from(to_sky);
        }
        balance
    }
}

impl Field {
    /// Adds what the rows gather from the sources to `direct`, and solves.
    fn solve(&mut self, optics: &Optics, network: &Network, albedo: &[Rgb], tolerance: f32) -> Result<Convergence> {
        network.add_from_sources(&self.sources, &mut self.direct);
        let albedo: Vec<Lanes> = albedo.iter().copied().map(lanes).collect();
        let filters: Vec<Lanes> = optics.filters().iter().copied().map(lanes).collect();
        let system = System { blocks: &network.solver_blocks(), albedo: &albedo, filters: &filters };
        self.illuminance.resize(albedo.len(), [0.0; 4]);
        let convergence = system.balance(&self.direct, &mut self.illuminance, tolerance)?;
        self.radiosity = system.radiosity(&self.illuminance);
        Ok(convergence)
    }
}
