use std::path::PathBuf;

use indexmap::IndexMap;
use metrics::Standard;
use metrics::standards::{Basis, Rules};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::assessment::{AssessmentSpec, NeighboursSpec};
use super::lights::LightSpec;
use super::materials::MaterialSpec;
use super::shading::ShadingSpec;
use super::spaces::{RoomSpec, WindowSpec};
use super::values::{Device, Quality, SkyType, Units, Up};
use super::views::ViewSpec;

/// The version of the study format and of summary.json.
pub const FORMAT: u32 = 1;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A Hemilux study. Paths are relative to the study file, and positions are in the model's own coordinates and units.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Study {
    /// Where editors find the schema. It has no effect.
    #[serde(rename = "$schema", skip_serializing)]
    #[schemars(!skip_serializing)]
    pub schema: Option<String>,
    /// The version of this format: 1.
    pub format: Option<u32>,
    /// The geometry.
    pub model: ModelSpec,
    /// Materials by pattern. `*` and `?` are wildcards; a pattern matches the name of a material or group, or an
    /// element's class, type or name or, if none,
    /// that of an object or file, in any case. Where several match, the last one wins.
    #[serde(skip_serializing_if = "is_default")]
    pub materials: IndexMap<String, MaterialSpec>,
    /// Rooms to add, rename, merge or leave out.
    #[serde(skip_serializing_if = "is_default")]
    pub rooms: Vec<RoomSpec>,
    /// Windows to add, rename, group or leave out.
    #[serde(skip_serializing_if = "is_default")]
    pub windows: Vec<WindowSpec>,
    /// Daylight.
    pub sky: SkySpec,
    /// Electric lights.
    #[serde(skip_serializing_if = "is_default")]
    pub lights: Vec<LightSpec>,
    /// Where to measure. Without any, each room gets a grid.
    #[serde(skip_serializing_if = "is_default")]
    pub sensors: Vec<SensorSpec>,
    /// How grids are laid.
    #[serde(skip_serializing_if = "is_default")]
    pub grid: GridSpec,
    /// The error to converge to.
    pub quality: Quality,
    /// Where hemicubes are drawn.
    #[serde(skip_serializing_if = "is_default")]
    pub device: Device,
    /// The standard to compute after. It sets the grid, the hours and the thresholds that are not given.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<super::values::StandardName>")]
    pub standard: Option<Standard>,
    /// What the standards need to know besides, and what national annexes set otherwise.
    #[serde(skip_serializing_if = "is_default")]
    pub assessment: AssessmentSpec,
    /// For `hemilux neighbours`.
    #[serde(skip_serializing_if = "is_default")]
    pub neighbours: NeighboursSpec,
    /// The hours and thresholds of an annual run.
    #[serde(skip_serializing_if = "is_default")]
    pub annual: AnnualSpec,
    /// Pictures. Without any, the largest room gets a view.
    #[serde(skip_serializing_if = "is_default")]
    pub views: Vec<ViewSpec>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ModelSpec {
    /// IFC, HBJSON, Radiance, glTF and OBJ files that form one scene.
    pub files: Vec<PathBuf>,
    /// The axis that points up. Worked out from the model if not given.
    pub up: Option<Up>,
    /// `m`, `cm`, `mm`, `ft`, `in`, or metres per unit. Worked out from the model if not given.
    pub units: Option<Units>,
    /// Degrees that north is turned anticlockwise, seen from above, from +Y (up z) or -Z (up y). Default the
    /// model's own true north, or 0.
    pub north: Option<f64>,
    /// Patterns for the parts to leave out.
    #[serde(skip_serializing_if = "is_default")]
    pub without: Vec<String>,
    /// Patterns for the parts that shade and reflect, but get no rooms, grids or fine mesh.
    #[serde(skip_serializing_if = "is_default")]
    pub context: Vec<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SkySpec {
    /// `overcast`, `clear`, `uniform`, `cie:1` to `cie:15`, or `none`. Default `overcast`, or `clear` if the sun is placed.
    #[serde(rename = "type")]
    pub kind: Option<SkyType>,
    /// Diffuse illuminance on the open horizontal. Default 10,000; for `clear` and `cie:11` to `cie:15`,
    /// 800 + 15,500 sqrt(sin altitude).
    pub lux: Option<f64>,
    /// Degrees above the horizon.
    pub sun_altitude: Option<f64>,
    /// Degrees clockwise from north.
    pub sun_azimuth: Option<f64>,
    /// Direct normal illuminance. Default 0; for `clear` and `cie:11` to `cie:15`, 127,500 exp(-0.21 / sin altitude).
    pub sun_lux: Option<f64>,
    /// Latitude and longitude in degrees; north and east are positive. With `time`, it places the sun. Default an IFC's site.
    pub location: Option<[f64; 2]>,
    /// ISO 8601 with its offset, such as `2027-06-21T14:30+02:00`. With `weather`, no offset means the file's
    /// standard time.
    pub time: Option<String>,
    /// An EPW or WEA file: the year of an annual run or, with `time`, the sky of that hour.
    pub weather: Option<PathBuf>,
    /// Of the unshaded ground beyond the model. Default 0.2; 0.1 for the standards that rest on LM-83.
    pub ground_reflectance: Option<f64>,
}

/// Give one of `file`, `points`, `rooms` and `surfaces`.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SensorSpec {
    /// A Radiance `.pts` file or a CSV file.
    pub file: Option<PathBuf>,
    /// Rows of `x y z nx ny nz`.
    pub points: Option<Vec<[f64; 6]>>,
    /// A grid in each room whose name matches this pattern.
    pub rooms: Option<String>,
    /// A grid on the surfaces whose material, group, object or file name matches this pattern.
    pub surfaces: Option<String>,
    /// For `surfaces`: metres above them. Default 0.01.
    pub offset: Option<f64>,
    /// What the `grid` column calls these sensors.
    pub name: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GridSpec {
    /// Metres above the floor. Default 0.85, or the standard's.
    pub height: Option<f64>,
    /// Metres from the walls. Default 0.5, or the standard's.
    pub margin: Option<f64>,
    /// The most metres between sensors. Default 0.5, or the standard's.
    pub spacing: Option<f64>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AnnualSpec {
    /// Occupied from one o'clock to another, past midnight if the second is earlier. Default 8 to 18.
    pub hours: Option<[f64; 2]>,
    /// Occupied on Monday to Friday only, in a year that starts on a Sunday.
    pub weekdays_only: Option<bool>,
    /// A file with a row for each hour of the year, in place of `hours`. An occupancy of 0.1 or more counts.
    pub schedule: Option<PathBuf>,
    /// The first and the last day of summer time, as `MM-DD`; `hours` are then clock time. Default none, but for
    /// the standards that rest on LM-83 that of the site's time zone.
    pub summer_time: Option<Vec<String>>,
    /// An IANA name such as `America/Phoenix`, whose summer time `hours` follow. By default the site's is found.
    pub time_zone: Option<String>,
    /// For DA, cDA and sDA. Default 300.
    pub threshold_lux: Option<f64>,
    /// The range that UDI counts as useful. Default 100 to 3,000.
    pub useful_lux: Option<[f64; 2]>,
    /// The direct sun that makes a sun hour. Default 1,000.
    pub sun_lux: Option<f64>,
    /// The DA that sDA asks for, in per cent. Default 50.
    pub sda_time_pct: Option<f64>,
    /// The sun hours that ASE allows. Default 250.
    pub ase_hours: Option<f64>,
    /// Whether every window has a blind that closes under the 2 % rule. Default true for LM-83 and LEED. False turns
    /// `shading` off too.
    pub blinds: Option<bool>,
    /// The share of the glazing's light that this blind passes, diffusely. It reflects half of the rest. Default 0.05.
    pub blind_transmittance: Option<f64>,
    /// Other states than that one blind, and what moves them. The last entry that matches a window wins.
    pub shading: Option<Vec<ShadingSpec>>,
    /// Writes hourly.npy: lux, with a row for each sensor and a column for each hour.
    pub export_hourly: Option<bool>,
    /// Writes coefficients.npy: lux per cd/m2, with a row for each sensor and a column for each of Tregenza's patches.
    pub export_coefficients: Option<bool>,
}

impl SkySpec {
    /// The type of sky, unless a weather file gives it.
    pub(crate) fn effective_kind(&self) -> Option<SkyType> {
        let has_sun = self.sun_altitude.is_some() || self.location.is_some();
        self.weather.is_none().then(|| self.kind.unwrap_or(if has_sun { SkyType::Clear } else { SkyType::Overcast }))
    }
}

impl Study {
    /// The default study of one model.
    pub fn of_model(file: impl Into<PathBuf>) -> Self {
        Self { model: ModelSpec { files: vec![file.into()], ..ModelSpec::default() }, ..Self::default() }
    }

    /// Puts a pattern last, where it wins. What it said before stays unless this says otherwise.
    pub fn override_material(&mut self, pattern: &str, material: MaterialSpec) {
        let earlier = self.materials.shift_remove(pattern).unwrap_or_default();
        self.materials.insert(pattern.to_owned(), earlier.then(&material));
    }

    /// Once the model has been read, it is filled in.
    pub(crate) fn north_deg(&self) -> f64 {
        self.model.north.unwrap_or(0.0)
    }

    /// With only some of the patterns for surfaces.
    pub(crate) fn with_patterns(mut self, keeps: impl Fn(&String) -> bool) -> Self {
        self.materials.retain(|pattern, _| keeps(pattern));
        self.model.context.retain(&keeps);
        self.model.without.retain(&keeps);
        self
    }

    /// What messages call its model.
    pub(crate) fn title(&self) -> String {
        let names: Vec<_> =
            self.model.files.iter().map(|file| file.file_name().unwrap_or_default().to_string_lossy()).collect();
        if names.is_empty() { "the model".to_owned() } else { names.join(" + ") }
    }

    pub(crate) fn rules(&self) -> &'static Rules {
        self.standard.map_or(&Rules::NONE, Standard::rules)
    }

    /// Whether it is judged at the windows alone, and needs neither rooms nor light in them.
    pub(crate) fn is_about_windows(&self) -> bool {
        !self.neighbours.proposed.is_empty() || (self.standard.is_some() && self.rules().basis == Basis::Geometry)
    }

    /// Whether one overcast sky is not enough for its standard's verdict.
    pub(crate) fn needs_year(&self) -> bool {
        let basis = self.rules().basis;
        basis == Basis::Year || (basis == Basis::MedianSky && self.assessment.median_diffuse_lux.is_none())
    }

    pub(crate) fn has_blinds(&self) -> bool {
        self.annual.blinds.unwrap_or(self.rules().follows_occupants || self.annual.shading.is_some())
    }
}
