//! The values of a study that are more than a number.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::str::FromStr;

use metrics::Standard;
use scene::Rgb;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Up {
    Y,
    Z,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Quality {
    /// Within 6 % rms
    Draft,
    /// Within 2 % rms
    #[default]
    Standard,
    /// Within 0.7 % rms
    Final,
}

impl From<Quality> for transport::Quality {
    fn from(quality: Quality) -> Self {
        [Self::Draft, Self::Standard, Self::Final][quality as usize]
    }
}

impl Quality {
    /// The rms error that it promises.
    pub fn promise_pct(self) -> f64 {
        [6.0, 2.0, 0.7][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Device {
    /// The one that is known to be quickest: at present the processor
    #[default]
    Auto,
    /// The processor
    Cpu,
    /// The most powerful Vulkan, Metal or DirectX 12 adapter, even a software one
    Gpu,
}

/// The schema of a [`Standard`].
pub(crate) struct StandardName;

impl JsonSchema for StandardName {
    fn schema_name() -> Cow<'static, str> {
        "Standard".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let choice = |standard: &Standard| json_schema!({ "description": standard.rules().about, "type": "string", "const": standard });
        json_schema!({ "oneOf": Standard::ALL.iter().map(choice).collect::<Vec<_>>() })
    }
}

/// Metres per unit of the model.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "serde_json::Value", into = "serde_json::Value")]
pub struct Units(pub f64);

impl Units {
    pub(crate) const NAMED: [(&str, f64); 5] =
        [("m", 1.0), ("cm", 0.01), ("mm", 0.001), ("ft", 0.3048), ("in", 0.0254)];

    fn name(self) -> Option<&'static str> {
        Self::NAMED.iter().find(|named| named.1 == self.0).map(|named| named.0)
    }
}

impl FromStr for Units {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let named = Self::NAMED.iter().find(|named| named.0.eq_ignore_ascii_case(text)).map(|named| named.1);
        let metres = named.or_else(|| text.parse().ok()).filter(|metres| (1e-9..=1e6).contains(metres));
        metres.map(Self).ok_or_else(|| format!("{text:?} is not m, cm, mm, ft, in, or a number of metres"))
    }
}

impl Display for Units {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.name() {
            Some(name) => f.write_str(name),
            None => self.0.fmt(f),
        }
    }
}

impl TryFrom<serde_json::Value> for Units {
    type Error = String;
    fn try_from(value: serde_json::Value) -> Result<Self, String> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
    }
}

impl From<Units> for serde_json::Value {
    fn from(units: Units) -> Self {
        units.name().map_or(units.0.into(), Self::from)
    }
}

impl JsonSchema for Units {
    fn schema_name() -> Cow<'static, str> {
        "Units".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "enum": Self::NAMED.map(|named| named.0) }, { "type": "number", "exclusiveMinimum": 0 }] })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub enum SkyType {
    /// Moon and Spencer's.
    Overcast,
    /// CIE type 12.
    Clear,
    Uniform,
    Cie(u8),
    None,
}

impl SkyType {
    fn all() -> impl Iterator<Item = Self> {
        [Self::Overcast, Self::Clear, Self::Uniform, Self::None].into_iter().chain((1..=15).map(Self::Cie))
    }
}

impl Display for SkyType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Cie(number) => write!(f, "cie:{number}"),
            named => f.write_str(&format!("{named:?}").to_lowercase()),
        }
    }
}

impl FromStr for SkyType {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::all().find(|kind| kind.to_string().eq_ignore_ascii_case(text));
        found.ok_or_else(|| format!("{text:?} is not overcast, clear, uniform, cie:1 to cie:15, or none"))
    }
}

impl JsonSchema for SkyType {
    fn schema_name() -> Cow<'static, str> {
        "SkyType".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "enum": Self::all().map(|kind| kind.to_string()).collect::<Vec<_>>() })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number, or three for red, green and blue")]
pub enum Colour {
    Grey(f64),
    Rgb([f64; 3]),
}

impl Colour {
    pub(crate) fn numbers(&self) -> &[f64] {
        match self {
            Self::Grey(value) => std::slice::from_ref(value),
            Self::Rgb(channels) => channels,
        }
    }

    pub(crate) fn channels(self) -> [f64; 3] {
        std::array::from_fn(|channel| self.numbers()[channel % self.numbers().len()])
    }

    pub(crate) fn rgb(self) -> Rgb {
        Rgb(self.channels().map(|channel| channel as f32))
    }
}
