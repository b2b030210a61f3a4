//! The patches as they have been refined for some sensors.

use formfactor::Viewpoint;
use scene::Rgb;

use crate::context::Context;
use crate::groups::SensorGroup;
use crate::matrix::FormFactorMatrix;
use crate::patch_light::PatchLight;
use crate::sources::Sources;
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
    /// Errors count relative to at least this illuminance.
    pub(crate) dim_lux: f32,
    pub(crate) dark_lux: f32,
    /// What the patches' hemicubes leave in the sensors' mean relative value.
    pub(crate) variance_of_mean: f32,
}

impl Transport {
    pub(crate) fn new(context: Context, sources: Sources, sensors: &[Viewpoint], target: ErrorTarget) -> Self {
        let target = target.for_count(sensors.len());
        Self {
            groups: crate::groups::group(context, &sources, sensors, target),
            dark_lux: (DARK * (sources.global_lux + context.emitters.lumens() as f32 / 1e4)).max(1e-9),
            matrix: FormFactorMatrix::new(context, sources),
            light: PatchLight::default(),
            target,
            dim_lux: 0.0,
            variance_of_mean: 0.0,
        }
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
    pub(crate) fn regions(&self, tuning: &Tuning) -> f32 {
        1.0 + self.groups.len() as f32 / tuning.groups_per_region
    }

    pub(crate) fn sensor_count(&self) -> usize {
        self.groups.iter().map(|group| group.sensors.len()).sum()
    }
}
