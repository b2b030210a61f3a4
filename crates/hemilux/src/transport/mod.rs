//! The one loop of gathering, solving and refining.
//!
//! Scouts stand in for groups of sensors. Each round of the survey draws hemicubes from them and from every patch
//! that has been seen, solves for light and for importance, and halves the patches that carry most of the light that
//! reaches sensors. The last round is drawn at full density, and its difference from the one before measures the error.

mod light;
mod network;
mod sensors;
mod survey;

pub use light::{Beam, EnergyBalance, Lit, Sources};
pub use network::Network;
pub use sensors::Batch;

use formfactor::{Emitters, Optics, Viewpoint};

use crate::{Progress, Result};
use light::Direct;
use sensors::Group;

/// Each round has this many times the tiles of the one before.
const GROWTH: f32 = 5.0;
/// Rounds of the survey before the one that plans for the full density.
const EARLY_ROUNDS: i32 = 2;
/// The change between the last two rounds over the last one's error. For pure noise it is about the root of the growth.
const CHANGE_PER_ERROR: f32 = 2.7;
/// The share of the aim that the size of the patches leaves as an error, which shows in no change.
const HIDDEN_ERROR: f32 = 0.4;
/// A larger change, over the error that is aimed at, calls for another round. Sensors that are all equally
/// unsettled reach it at an rms of 4.7.
const MOST_CHANGE: f32 = 6.2;
/// Light below this share of the open sky's counts as none.
const DARK: f32 = 1e-5;
/// The share of the last round's tiles whose pixels are tested for the sun and the emitters.
const LAST_SIGHTING_ODDS: f32 = 0.4;
/// Rounds after the planned ones, at most, when the error is still too large.
const MOST_EXTRA_ROUNDS: usize = 2;
/// No sensor's change counts for more than this many times the aim, or one in a crevice would refine a whole building.
const OUTLIER: f32 = 25.0;
/// Sensors in a small room.
const SMALL_GRID: f32 = 70.0;
/// Sensors whose rows are held at one time.
const BATCH: usize = 20_000;

/// The rms errors to aim for, as shares of each sensor's illuminance.
#[derive(Clone, Copy, Debug)]
pub struct Accuracy {
    /// From the sensor's own hemicube and shadow rays.
    pub sensors: f32,
    /// From the patches.
    pub patches: f32,
    /// Whether to go on refining until they are reached. A picture is not worth that for a point in a crevice.
    pub is_promised: bool,
}

impl Accuracy {
    /// A few sensors are read one by one, with no mean to hide behind. They get the work that a small grid would.
    fn for_count(self, count: usize) -> Self {
        let tightening = (count as f32 / SMALL_GRID).clamp(0.2, 1.0);
        Self { sensors: self.sensors * tightening, patches: self.patches * tightening.max(0.7), ..self }
    }
}

/// What the transport works on.
#[derive(Clone, Copy)]
pub struct Stage<'a> {
    pub optics: &'a Optics,
    pub emitters: &'a Emitters,
    pub progress: &'a Progress,
    pub seed: formfactor::Seed,
}

impl Stage<'_> {
    /// The exitance of the emitting materials, which are off when the stage has no emitters.
    fn glow(&self) -> impl Iterator<Item = scene::Rgb> {
        self.optics.glow().map(|exitance| exitance * f32::from(u8::from(!self.emitters.is_empty())))
    }
}

/// Form factors that are good enough for some sensors, under light like that of the plan.
pub struct Transport {
    pub network: Network,
    /// The network's light under the planned sources.
    pub lit: Lit,
    /// The change of the sensors in the last round, and the error that the patches still cause there, as shares.
    change: f32,
    pub patch_error: f32,
    accuracy: Accuracy,
    /// Errors count relative to at least this illuminance.
    dim_lux: f32,
    dark_lux: f32,
    groups: Vec<Group>,
    /// Above 0 while the last round's sightings are wanted for the patches' direct light.
    sighting_odds: f32,
    batch_count: usize,
    next_batch: usize,
    gathered: Option<Batch>,
}

impl Transport {
    pub fn converge(stage: Stage, sources: Sources, sensors: &[Viewpoint], accuracy: Accuracy) -> Result<Self> {
        let accuracy = accuracy.for_count(sensors.len());
        let groups = sensors::group(stage, &sources, sensors, accuracy);
        let dark_lux = (DARK * (sources.global_lux + stage.emitters.lumens() as f32 / 1e4)).max(1e-9);
        let network = Network::new(stage, sources);
        let lit = Lit::default();
        let batch_count = sensors.len().div_ceil(BATCH);
        let mut transport = Self {
            network,
            lit,
            change: 0.0,
            patch_error: 0.0,
            accuracy,
            dim_lux: 0.0,
            dark_lux,
            groups,
            sighting_odds: 0.0,
            batch_count,
            next_batch: 0,
            gathered: None,
        };

        let mut density = GROWTH.powi(-EARLY_ROUNDS);
        while density < 0.99 {
            transport.survey(stage, density)?;
            density *= GROWTH;
        }
        for extra in 0..=MOST_EXTRA_ROUNDS {
            transport.survey(stage, density)?;
            transport.network.is_surveying = false;
            transport.sighting_odds = if accuracy.is_promised && transport.network.has_direct_light(stage) {
                LAST_SIGHTING_ODDS
            } else {
                0.0
            };
            transport.network.draw_patches(stage, transport.sighting_odds)?;
            transport.gather_first_batch(stage)?;
            if transport.is_good_enough() || !accuracy.is_promised || extra == MOST_EXTRA_ROUNDS {
                break;
            }
            density *= (2.0 * (transport.change / (MOST_CHANGE * accuracy.patches)).powi(2)).min(GROWTH);
        }
        Ok(transport)
    }

    /// Turns to other sensors, whose rows then come from [`next_batch`](Self::next_batch). The patches stay as they are.
    pub fn move_to(&mut self, stage: Stage, sensors: &[Viewpoint]) -> Result<()> {
        self.groups = sensors::group(stage, &self.network.sources, sensors, self.accuracy);
        self.batch_count = sensors.len().div_ceil(BATCH);
        self.next_batch = 0;
        self.scout_again(stage)?;
        self.gather_first_batch(stage)
    }

    /// A copy for other sensors, if the patches prove good enough for them.
    pub fn moved_to(&self, stage: Stage, sensors: &[Viewpoint]) -> Result<Option<Self>> {
        let mut moved =
            Self { network: self.network.clone(), lit: self.lit.clone(), groups: Vec::new(), gathered: None, ..*self };
        moved.move_to(stage, sensors)?;
        Ok(moved.is_good_enough().then_some(moved))
    }

    /// How much the sensors differ from what the last round expected tells how good the patches are.
    fn gather_first_batch(&mut self, stage: Stage) -> Result<()> {
        let batch = self.gather_batch(stage, 0)?;
        let rms;
        [rms, self.change] = batch.change(&self.lit, self.dim_lux, OUTLIER * self.accuracy.patches);
        self.patch_error = (rms / CHANGE_PER_ERROR).hypot(HIDDEN_ERROR * self.accuracy.patches);
        self.gathered = Some(batch);
        Ok(())
    }

    fn is_good_enough(&self) -> bool {
        self.change <= MOST_CHANGE * self.accuracy.patches
    }

    /// The rows of some more of the sensors. They may reveal patches, which are then added to the network and lit.
    pub fn next_batch(&mut self, stage: Stage) -> Result<Option<Batch>> {
        self.next_batch += 1;
        match self.gathered.take() {
            None if self.next_batch <= self.batch_count => self.gather_batch(stage, self.next_batch - 1).map(Some),
            first => Ok(first),
        }
    }

    /// The rms error at the sensors of a batch, squared and summed.
    pub fn squared_error(&self, batch: &Batch) -> f64 {
        batch.squared_noise(self.dim_lux) + batch.len() as f64 * f64::from(self.patch_error).powi(2)
    }
}
