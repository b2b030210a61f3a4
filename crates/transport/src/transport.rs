//! The patches as they have been refined for some sensors.

use std::sync::Arc;

use scene::Rgb;

use crate::coarse::Coarse;
use crate::context::{Context, Result};
use crate::groups::{SensorGroup, SensorSet};
use crate::matrix::FormFactorMatrix;
use crate::patch_light::PatchLight;
use crate::sources::Sources;
use crate::sun_spots::SunSpots;
use crate::target::ErrorTarget;
use crate::tuning::Tuning;

/// Light below this share of the open sky's counts as none.
const DARK: f32 = 1e-5;

/// Form factors that are fit for some sensors, under light like that which they were planned for.
#[derive(Clone)]
pub struct Transport {
    pub(crate) matrix: FormFactorMatrix,
    /// Under the planned sources.
    pub(crate) light: PatchLight,
    pub(crate) groups: Vec<SensorGroup>,
    pub(crate) target: ErrorTarget,
    pub(crate) coarse: Coarse,
    /// For each region. Work is planned by errors relative to at least this illuminance.
    pub(crate) floors_lux: Vec<f32>,
    /// Whether those come from each region's own light, or all from that of the whole.
    pub(crate) has_own_floors: bool,
    pub(crate) dark_lux: f32,
    /// For the patches in one pass.
    pub(crate) most_tiles: f32,
}

impl Transport {
    /// Without sensors as yet.
    pub(crate) fn new(context: Context, sources: Sources, spots: Arc<SunSpots>, target: ErrorTarget) -> Self {
        Self {
            groups: Vec::new(),
            dark_lux: (DARK * (sources.global_lux + context.emitters.lumens() as f32 / 1e4)).max(1e-9),
            matrix: FormFactorMatrix::new(context, sources, spots),
            light: PatchLight::default(),
            target,
            coarse: Coarse::default(),
            floors_lux: Vec::new(),
            has_own_floors: false,
            most_tiles: f32::INFINITY,
        }
    }

    /// A new one for the same light and target.
    pub(crate) fn blank(&self, context: Context, spots: Arc<SunSpots>) -> Self {
        Self {
            has_own_floors: self.has_own_floors,
            most_tiles: self.most_tiles,
            ..Self::new(context, self.matrix.sources.clone(), spots, self.target)
        }
    }

    /// With those of the wanted regions, or else with all.
    pub(crate) fn with_sensors(mut self, context: Context, sensors: &SensorSet, is_wanted: Option<&[bool]>) -> Self {
        let context = Context { emitters: self.matrix.emitters(context), ..context };
        self.groups =
            crate::groups::group(context, &self.matrix.sources, sensors, sensors.among(is_wanted), self.target);
        self.floors_lux = vec![self.dark_lux; sensors.region_count()];
        // A small room needs nearly the patches of a large one.
        let mut counts = vec![0.0_f32; sensors.region_count()];
        self.groups.iter().for_each(|group| counts[group.region] += 1.0);
        let least = context.tuning.least_groups;
        let need = |count: f32| count + least.min(least * count);
        let all: f32 = counts.iter().copied().map(need).sum();
        for group in &mut self.groups {
            group.share_of_region = counts[group.region].recip();
            group.share = need(counts[group.region]) / all * group.share_of_region;
        }
        self
    }

    /// The pilot passes' coarse patches would leave traces in a first guess, even of light in a sealed room.
    pub(crate) fn solve_afresh(&mut self, context: Context) -> Result<()> {
        self.light = PatchLight::default();
        self.light.solve_planned(context, &self.matrix, self.target.tolerance())
    }

    /// A group's illuminance, as errors are relative to it.
    pub(crate) fn scale_lux(&self, group: &SensorGroup) -> f32 {
        group.lux.max(self.floors_lux[group.region])
    }

    /// What a lux at each of a group's sensors adds to the mean of all sensors' relative values.
    pub(crate) fn weight(&self, group: &SensorGroup) -> f32 {
        group.share / self.scale_lux(group)
    }

    pub fn matrix(&self) -> &FormFactorMatrix {
        &self.matrix
    }

    pub fn target(&self) -> ErrorTarget {
        self.target
    }

    /// The number and the illuminance of the patch at a point on a side, if it has been solved for.
    pub fn patch_at(&self, side: u32, point: [f32; 3]) -> Option<(u32, Rgb)> {
        let patch = self.matrix.patches.lookup().patch_at(side, point);
        self.matrix.knows(patch as usize).then(|| (patch, self.light.on_patch(patch as usize)))
    }

    /// The variance of one region's mean over that of all sensors' mean.
    pub(crate) fn local_variance(&self, tuning: &Tuning) -> f32 {
        let regions = self.groups.iter().map(|group| group.share_of_region).sum::<f32>();
        (1.0 + self.groups.len() as f32 / tuning.groups_per_region).max(tuning.region_variance * regions)
    }

    pub(crate) fn sensor_count(&self) -> usize {
        self.groups.iter().map(|group| group.sensors.len()).sum()
    }
}
