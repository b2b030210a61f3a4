//! The error estimate.

use formfactor::Reading;
use scene::Rgb;

use crate::sensor_rows::{LIKELY_NOISE, SensorBatch};
use crate::sources::Direct;
use crate::transport::Transport;

/// The change between the last two passes over the last one's error. For pure noise it is about the root of the growth.
const CHANGE_PER_ERROR: f32 = 2.7;
/// The share of the target that the size of the patches leaves as an error, which shows in no change.
const HIDDEN_ERROR: f32 = 0.4;
/// A larger change, over the error target, calls for another pass. Sensors that are all equally unsettled reach it at
/// an rms of 4.7.
const MOST_CHANGE: f32 = 6.2;
/// No sensor's change counts for more than this many times the target, or one in a crevice would refine a whole building.
const OUTLIER: f32 = 25.0;
/// A change that all sensors share counts by this factor. It comes mostly from the few samples of direct light in
/// the pass before, and says half as much about the error as a change from one sensor to the next.
const COMMON_CHANGE: f32 = 0.45;

/// What the change of the sensors since the last pilot pass says of the patches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PatchError {
    /// The rms error that they cause at the sensors, as a share.
    pub rms: f32,
    /// The change over the most that is allowed.
    pub excess: f32,
}

impl PatchError {
    pub fn of(transport: &Transport, batch: &SensorBatch) -> Self {
        let target = transport.target.patches;
        let expected = batch.blocks.iter().flat_map(|block| &block.readings);
        let change = |((_, gathered, direct), expected): ((usize, Rgb, Direct), &Reading)| {
            let share =
                (gathered.luminance() - expected.lux) / (gathered + direct.total()).luminance().max(transport.dim_lux);
            share.clamp(-OUTLIER * target, OUTLIER * target)
        };
        let changes: Vec<f32> = batch.gathered(&transport.light).zip(expected).map(change).collect();
        let discount = (1.0 - COMMON_CHANGE) * changes.iter().sum::<f32>() / changes.len() as f32;
        // One unsettled room among many does not escape the fourth power.
        let [rms, fourth] = [2, 4].map(|power| {
            let sum: f32 = changes.iter().map(|change| (change - discount).powi(power)).sum();
            (sum / changes.len() as f32).powf((power as f32).recip())
        });
        Self { rms: (rms / CHANGE_PER_ERROR).hypot(HIDDEN_ERROR * target), excess: fourth / (MOST_CHANGE * target) }
    }

    pub fn is_settled(self) -> bool {
        self.excess <= 1.0
    }

    /// The relative errors of a batch's sensors, squared and summed.
    pub fn squared_sum(self, batch: &SensorBatch, dim_lux: f32) -> f64 {
        let sensors = || batch.blocks.iter().flat_map(|block| block.readings.iter().zip(&block.direct));
        let noise = sensors()
            .map(|(reading, direct)| reading.noise_lux / (reading.lux + direct.total().luminance()).max(dim_lux));
        noise.map(|noise| f64::from(LIKELY_NOISE * noise).powi(2)).sum::<f64>()
            + sensors().count() as f64 * f64::from(self.rms).powi(2)
    }
}
