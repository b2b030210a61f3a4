//! The patches as they have been refined for some sensors.

use std::sync::Arc;

use scene::Rgb;

use crate::coarse::Coarse;
use crate::context::Context;
use crate::estimate::{Evidence, PatchError};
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
    /// For each region. Errors count relative to at least this illuminance.
    pub(crate) floors_lux: Vec<f32>,
    /// For each region: how much more it counts, for having missed its target.
    pub(crate) urgency: Vec<f32>,
    pub(crate) dark_lux: f32,
    /// What the patches' hemicubes leave in the sensors' mean relative value.
    pub(crate) variance_of_mean: f32,
}

impl Transport {
    pub(crate) fn new(
        context: Context,
        sources: Sources,
        spots: Arc<SunSpots>,
        sensors: &SensorSet,
        target: ErrorTarget,
    ) -> Self {
        let mut transport = Self {
            groups: Vec::new(),
            dark_lux: (DARK * (sources.global_lux + context.emitters.lumens() as f32 / 1e4)).max(1e-9),
            matrix: FormFactorMatrix::new(context, sources, spots),
            light: PatchLight::default(),
            target: target.for_count(sensors.viewpoints.len()),
            coarse: Coarse::default(),
            floors_lux: Vec::new(),
            urgency: Vec::new(),
            variance_of_mean: 0.0,
        };
        transport.take_on(context, sensors);
        transport
    }

    pub(crate) fn take_on(&mut self, context: Context, sensors: &SensorSet) {
        let context = Context { emitters: self.matrix.emitters(context), ..context };
        self.groups = crate::groups::group(context, &self.matrix.sources, sensors, self.target);
        self.floors_lux = vec![self.dark_lux; sensors.region_count()];
        self.urgency = vec![1.0; sensors.region_count()];
    }

    /// A group's illuminance, as errors are relative to it.
    pub(crate) fn scale_lux(&self, group: &SensorGroup) -> f32 {
        group.lux.max(self.floors_lux[group.region])
    }

    /// What a lux at each of a group's sensors adds to the mean of all sensors' relative values.
    pub(crate) fn weight(&self, group: &SensorGroup) -> f32 {
        self.urgency[group.region] / (self.groups.len() as f32 * self.scale_lux(group))
    }

    pub(crate) fn patch_error(&self, tuning: &Tuning, evidence: &[Evidence]) -> PatchError {
        let urgency =
            self.groups.iter().map(|group| self.urgency[group.region]).sum::<f32>() / self.groups.len() as f32;
        let common_noise = (self.variance_of_mean * self.local_variance(tuning)).sqrt() / urgency;
        PatchError::of(tuning, self.target, common_noise, self.urgency.len(), evidence)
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
        1.0 + self.groups.len() as f32 / tuning.groups_per_region
    }

    pub(crate) fn sensor_count(&self) -> usize {
        self.groups.iter().map(|group| group.sensors.len()).sum()
    }
}
