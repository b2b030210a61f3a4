//! The error estimate, for each region and for all sensors.

use crate::target::ErrorTarget;
use crate::tuning::Tuning;

/// Rms errors.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Estimate {
    pub pct: f64,
    pub by_region_pct: Vec<f64>,
}

/// What was measured at one sensor, as shares of its light, or of its region's floor if that is more.
#[derive(Clone, Copy)]
pub(crate) struct Evidence {
    pub region: usize,
    /// Between the halves of its own hemicube and of its shadow rays.
    pub noise: f32,
    /// Between its light from the patches' last pass and from the one before, which shares no sample with that.
    pub change: f32,
}

/// What their own noise, and the change of the sensors since the last pilot pass, say of the patches.
#[derive(Clone, Debug)]
pub(crate) struct PatchError {
    /// The rms error that they cause in each region, as a share.
    pub rms: Vec<f32>,
    /// The change or the noise over the whole, over the most that is allowed.
    pub excess: f32,
}

impl PatchError {
    /// `common_noise` is what the patches' hemicubes leave in a region's mean.
    pub fn of(tuning: &Tuning, target: ErrorTarget, common_noise: f32, regions: usize, evidence: &[Evidence]) -> Self {
        let target = target.patches;
        let change = |own: &Evidence| own.change.clamp(-tuning.outlier * target, tuning.outlier * target);
        let count = evidence.len() as f32;
        let discount = (1.0 - tuning.common_change) * evidence.iter().map(change).sum::<f32>() / count;
        let square = |own: &Evidence| (change(own) - discount).powi(2);
        // The mean of all counts as one more sensor of each region, which may have few or none in this batch.
        let mut sums = vec![(evidence.iter().map(square).sum::<f32>() / count, 1.0); regions];
        evidence.iter().for_each(|own| sums[own.region] = (sums[own.region].0 + square(own), sums[own.region].1 + 1.0));
        let rms = |(sum, count): (f32, f32)| {
            ((sum / count).sqrt() / tuning.change_per_error).max(common_noise).hypot(tuning.hidden_error * target)
        };
        // One unsettled corner does not escape the fourth power.
        let fourth = (evidence.iter().map(|own| square(own).powi(2)).sum::<f32>() / count).powf(0.25);
        Self {
            rms: sums.into_iter().map(rms).collect(),
            excess: (fourth / tuning.most_change).max(common_noise / tuning.most_common_noise) / target,
        }
    }

    /// Each region's error over the most that is allowed.
    pub fn excesses(&self, tuning: &Tuning, target: ErrorTarget) -> impl Iterator<Item = f32> {
        self.rms.iter().map(move |rms| rms / (tuning.most_region_error * target.patches))
    }
}

/// For each region: the sum of its sensors' squared errors, and their number.
pub(crate) struct SquaredErrors(Vec<(f64, f64)>);

impl SquaredErrors {
    pub fn new(patches: &PatchError) -> Self {
        Self(vec![(0.0, 0.0); patches.rms.len()])
    }

    pub fn add(&mut self, tuning: &Tuning, patches: &PatchError, evidence: &[Evidence]) {
        for own in evidence {
            let (sum, count) = &mut self.0[own.region];
            *sum += f64::from((tuning.likely_noise * own.noise).hypot(patches.rms[own.region])).powi(2);
            *count += 1.0;
        }
    }

    pub fn estimate(self) -> Estimate {
        let pct = |(sum, count): (f64, f64)| 100.0 * (sum / count.max(1.0)).sqrt();
        let all = self.0.iter().fold((0.0, 0.0), |all, own| (all.0 + own.0, all.1 + own.1));
        Estimate { pct: pct(all), by_region_pct: self.0.into_iter().map(pct).collect() }
    }
}

/// For each region, the illuminance that errors are relative to at the least. It comes from the region's own light.
pub(crate) fn floors_lux(
    regions: usize,
    lux: impl Iterator<Item = (usize, f32)>,
    global_lux: f32,
    dark_lux: f32,
) -> Vec<f32> {
    let mut sums = vec![(0.0, 0.0_f32); regions];
    lux.for_each(|(region, lux)| sums[region] = (sums[region].0 + lux, sums[region].1 + 1.0));
    let floor = |mean_lux: f32| (0.005 * mean_lux).max(5e-4 * global_lux.min(20.0 * mean_lux)).max(dark_lux);
    sums.into_iter().map(|(sum, count)| floor(sum / count.max(1.0))).collect()
}
