//! The error estimate, for each region and for all sensors.

use crate::target::ErrorTarget;
use crate::tuning::Tuning;

/// Rms errors.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Estimate {
    pub pct: f64,
    pub by_region_pct: Vec<f64>,
}

/// What was measured at one sensor, in lux.
#[derive(Clone, Copy)]
pub(crate) struct Evidence {
    pub region: usize,
    pub lux: f32,
    /// Between the halves of its own hemicube and of its shadow rays.
    pub own_noise: f32,
    /// What the halves of the patches' hemicubes, and the samples of their direct light, come to here.
    pub patch_noise: f32,
    /// Between its light from the patches' last pass and from the one before, which shares no sample with that.
    pub change: f32,
}

impl Evidence {
    /// As shares of its light, or of its region's floor if that is more. One in a crevice counts only up to `most`.
    fn relative(&self, floors_lux: &[f32], most: f32) -> Self {
        let share = |lux: f32| lux / self.lux.max(floors_lux[self.region]);
        let bounded = |lux: f32| share(lux).clamp(-most, most);
        Self {
            own_noise: share(self.own_noise),
            patch_noise: bounded(self.patch_noise),
            change: bounded(self.change),
            ..*self
        }
    }
}

/// Relative evidence, without the part of the change that a region's sensors share and that does not count.
fn discounted(tuning: &Tuning, evidence: &[Evidence], floors_lux: &[f32], most: f32) -> Vec<Evidence> {
    let mut all: Vec<Evidence> = evidence.iter().map(|own| own.relative(floors_lux, most)).collect();
    let shared = means(floors_lux.len(), all.iter().map(|own| (own.region, own.change)));
    all.iter_mut().for_each(|own| own.change -= (1.0 - tuning.common_change) * shared[own.region]);
    all
}

/// For each region.
pub(crate) fn means(regions: usize, values: impl Iterator<Item = (usize, f32)>) -> Vec<f32> {
    let mut sums = vec![(0.0, 0.0_f32); regions];
    values.for_each(|(region, value)| sums[region] = (sums[region].0 + value, sums[region].1 + 1.0));
    sums.into_iter().map(|(sum, count)| sum / count.max(1.0)).collect()
}

/// The patches' change or noise over all sensors, over the most that is allowed. A share of the regions, the worst, is left out.
pub(crate) fn excess(
    tuning: &Tuning,
    target: ErrorTarget,
    evidence: &[Evidence],
    floors_lux: &[f32],
    left_out: f32,
) -> f32 {
    // One unsettled corner does not escape the fourth power.
    let mut sums = vec![[0.0; 3]; floors_lux.len()];
    for own in discounted(tuning, evidence, floors_lux, tuning.outlier * target.patches) {
        let [count, change, noise] = sums[own.region];
        sums[own.region] = [count + 1.0, change + own.change.powi(4), noise + own.patch_noise];
    }
    let of = |[count, change, noise]: [f32; 3]| {
        ((change / count).powf(0.25) / tuning.most_change).max(noise / count / tuning.most_noise) / target.patches
    };
    sums.retain(|own| own[0] > 0.0);
    sums.sort_by(|a, b| of(*b).total_cmp(&of(*a)));
    let kept = &sums[(left_out * sums.len() as f32) as usize..];
    of(std::array::from_fn(|k| kept.iter().map(|own| own[k]).sum()))
}

/// For each region: its sensors, and the sums of the squares of their three relative figures.
#[derive(Clone)]
pub(crate) struct Squares {
    sums: Vec<[f64; 4]>,
    floors_lux: Vec<f32>,
}

impl Squares {
    /// Errors are relative to each region's own light.
    pub fn new(regions: usize, evidence: &[Evidence], global_lux: f32, dark_lux: f32) -> Self {
        let floors_lux = floors_lux(regions, evidence.iter().map(|own| (own.region, own.lux)), global_lux, dark_lux);
        Self { sums: vec![[0.0; 4]; regions], floors_lux }
    }

    pub fn add(&mut self, tuning: &Tuning, evidence: &[Evidence]) {
        for own in discounted(tuning, evidence, &self.floors_lux, 1.0) {
            let figures = [1.0, own.own_noise, own.patch_noise, own.change];
            self.sums[own.region].iter_mut().zip(figures).for_each(|(sum, figure)| *sum += f64::from(figure).powi(2));
        }
    }

    /// The rms error of each region, in per cent.
    pub fn by_region_pct(&self, tuning: &Tuning, target: ErrorTarget) -> Vec<f64> {
        let of_region = |sums: &[f64; 4]| {
            let [_, own_noise, patch_noise, change] = sums.map(|sum| (sum / sums[0].max(1.0)).sqrt() as f32);
            let patches = (tuning.likely_noise * patch_noise).max(change / tuning.change_per_error);
            100.0
                * f64::from(
                    (tuning.likely_noise * own_noise).hypot(patches).hypot(tuning.hidden_error * target.patches),
                )
        };
        self.sums.iter().map(of_region).collect()
    }

    pub fn counts(&self) -> impl Iterator<Item = f64> {
        self.sums.iter().map(|sums| sums[0])
    }
}

impl Estimate {
    pub(crate) fn new(by_region_pct: Vec<f64>, counts: impl Iterator<Item = f64>) -> Self {
        let (sum, count) = by_region_pct
            .iter()
            .zip(counts)
            .fold((0.0, 0.0), |all, (pct, count)| (all.0 + count * pct * pct, all.1 + count));
        Self { pct: (sum / count.max(1.0)).sqrt(), by_region_pct }
    }
}

/// For each region, the illuminance that errors are relative to at the least. It comes from the region's own light.
pub(crate) fn floors_lux(
    regions: usize,
    lux: impl Iterator<Item = (usize, f32)>,
    global_lux: f32,
    dark_lux: f32,
) -> Vec<f32> {
    // What a crack lets into a dark room is judged as a dark corner of a bright one is.
    let reference = |mean_lux: f32| if mean_lux < dark_lux { global_lux } else { global_lux.min(20.0 * mean_lux) };
    let floor = |mean_lux: f32| (0.005 * mean_lux).max(5e-4 * reference(mean_lux)).max(dark_lux);
    means(regions, lux).into_iter().map(floor).collect()
}
