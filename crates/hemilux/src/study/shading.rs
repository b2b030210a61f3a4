//! Blinds and switchable glass.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::materials::MaterialSpec;

/// The states of some windows. Without `thresholds` or a `schedule`, they follow the 2 % rule.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ShadingSpec {
    /// A pattern for the windows' names. Default all.
    pub windows: Option<String>,
    /// Materials, from the lightest to the darkest. Glass is the window itself, tinted; anything else hangs inside it.
    pub states: Vec<MaterialSpec>,
    /// For each state, the lux at the sensor above which it is taken, as measured with all blinds open.
    pub thresholds: Option<Vec<f64>>,
    /// `x y z nx ny nz`. Default the outside of each group's largest window.
    pub sensor: Option<[f64; 6]>,
    /// A file with the number of the state for each hour of the year, 0 for open.
    pub schedule: Option<PathBuf>,
}
