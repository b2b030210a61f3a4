//! The error estimate.

use formfactor::Reading;
use scene::Rgb;

use crate::sensor_rows::SensorBatch;
use crate::sources::Direct;
use crate::transport::Transport;
use crate::tuning::Tuning;

/// What their own noise, and the change of the sensors since the last pilot pass, say of the patches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PatchError {
    /// The rms error that they cause at the sensors, as a share.
    pub rms: f32,
    /// The change or the noise, over the most that is allowed.
    pub excess: f32,
}

impl PatchError {
    pub fn of(tuning: &Tuning, transport: &Transport, batch: &SensorBatch) -> Self {
        let target = transport.target.patches;
        let expected = batch.blocks.iter().flat_map(|block| &block.readings);
        let change = |((_, gathered, direct), expected): ((usize, Rgb, Direct), &Reading)| {
            let share =
                (gathered.luminance() - expected.lux) / (gathered + direct.total()).luminance().max(transport.dim_lux);
            share.clamp(-tuning.outlier * target, tuning.outlier * target)
        };
        let changes: Vec<f32> = batch.gathered(&transport.light).zip(expected).map(change).collect();
        let discount = (1.0 - tuning.common_change) * changes.iter().sum::<f32>() / changes.len() as f32;
        // One unsettled room among many does not escape the fourth power.
        let [rms, fourth] = [2, 4].map(|power| {
            let sum: f32 = changes.iter().map(|change| (change - discount).powi(power)).sum();
            (sum / changes.len() as f32).powf((power as f32).recip())
        });
        let common_noise = (transport.variance_of_mean * transport.regions(tuning)).sqrt();
        Self {
            rms: (rms / tuning.change_per_error).max(common_noise).hypot(tuning.hidden_error * target),
            excess: (fourth / tuning.most_change).max(common_noise / tuning.most_common_noise) / target,
        }
    }

    pub fn is_settled(self) -> bool {
        self.excess <= 1.0
    }

    /// The relative errors of a batch's sensors, squared and summed.
    pub fn squared_sum(self, tuning: &Tuning, batch: &SensorBatch, dim_lux: f32) -> f64 {
        let sensors = || batch.blocks.iter().flat_map(|block| block.readings.iter().zip(&block.direct));
        let noise = sensors()
            .map(|(reading, direct)| reading.noise_lux / (reading.lux + direct.total().luminance()).max(dim_lux));
        noise.map(|noise| f64::from(tuning.likely_noise * noise).powi(2)).sum::<f64>()
            + sensors().count() as f64 * f64::from(self.rms).powi(2)
    }
}
