//! The errors that a solution is refined to.

use crate::sources::Sources;
use crate::tuning::Tuning;

/// Sensors in a small room.
const SMALL_GRID: f32 = 70.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    Draft,
    Standard,
    Final,
}

/// The rms errors to reach, as shares of each sensor's illuminance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ErrorTarget {
    /// From the sensor's own hemicube and shadow rays.
    pub sensors: f32,
    /// From the patches.
    pub patches: f32,
}

impl ErrorTarget {
    /// Together the two come to 0.7 to 0.8 of the quality's promise, so that the worst sensors and the mean keep theirs.
    pub fn new(quality: Quality) -> Self {
        let [sensors, patches] = [[0.035, 0.019], [0.0105, 0.01], [0.0036, 0.004]][quality as usize];
        Self { sensors, patches }
    }

    /// How much finer one set of form factors must be to serve several skies and reflectances. Each sun gets only its
    /// share of the patches, and other reflectances weigh them differently.
    pub fn sharing_factor(skies: &[Sources]) -> f32 {
        1.2 * (skies.iter().filter(|sources| !sources.suns.is_empty()).count().max(1) as f32).powf(0.15)
    }

    pub fn finer_by(self, factor: f32) -> Self {
        Self { sensors: self.sensors / factor, patches: self.patches / factor }
    }

    /// A few sensors are read one by one, with no mean to hide behind. They get the work that a small grid would.
    pub(crate) fn for_count(self, count: usize) -> Self {
        let tightening = (count as f32 / SMALL_GRID).clamp(0.2, 1.0);
        Self { sensors: self.sensors * tightening, patches: self.patches * tightening.max(0.7) }
    }

    pub(crate) fn most_region_error_pct(self, tuning: &Tuning) -> f64 {
        f64::from(100.0 * tuning.most_region_error * self.sensors.hypot(self.patches))
    }

    /// The error that the iteration may leave in any patch. It adds 2 % to that of the form factors, in quadrature.
    pub fn tolerance(self) -> f32 {
        self.patches / 5.0
    }
}
