//! What a study says of a material. Its keys come from the kinds of material that there are.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::str::FromStr;

use scene::bsdf::{CUSTOMARY_TRANSMITTANCE, KINDS, Kind, Parameter, Values};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::values::Colour;

const EMISSION: Parameter = Parameter {
    key: "emission",
    meaning: "The luminance of its front, in cd/m2.",
    is_colour: true,
    range: 0.0..=1e12,
    wanted: "a luminance in cd/m2",
};

fn parameters() -> impl Iterator<Item = &'static Parameter> {
    KINDS.iter().flat_map(|kind| kind.parameters).chain([&EMISSION])
}

/// Each form that `--material` takes, by example, and the parameter that it sets.
fn flags() -> impl Iterator<Item = (&'static str, &'static Parameter)> {
    KINDS.iter().map(|kind| (kind.flag, &kind.parameters[0])).chain([("emit:3000", &EMISSION)])
}

/// A parameter, by its place among all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, SerializeDisplay, DeserializeFromStr)]
struct ParameterKey(usize);

impl ParameterKey {
    fn parameter(self) -> &'static Parameter {
        parameters().nth(self.0).expect("it was found by its place")
    }
}

impl std::fmt::Display for ParameterKey {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.parameter().key)
    }
}

impl FromStr for ParameterKey {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        parameters().position(|parameter| parameter.key == text).map(Self).ok_or_else(|| {
            let known: Vec<String> = parameters().map(|parameter| format!("`{}`", parameter.key)).collect();
            format!("unknown field `{text}`, expected one of {}", known.join(", "))
        })
    }
}

/// Values by the keys of docs/study-reference.md. It also parses from the short form, such as `glass:0.65`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "BTreeMap<ParameterKey, Option<Colour>>")]
pub struct MaterialSpec(BTreeMap<ParameterKey, Colour>);

impl From<BTreeMap<ParameterKey, Option<Colour>>> for MaterialSpec {
    fn from(values: BTreeMap<ParameterKey, Option<Colour>>) -> Self {
        Self(values.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
    }
}

impl MaterialSpec {
    pub fn get(&self, key: &str) -> Option<Colour> {
        self.0.get(&key.parse().ok()?).copied()
    }

    pub(crate) fn remove(&mut self, key: &str) {
        self.0.retain(|own, _| own.parameter().key != key);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&'static Parameter, &Colour)> {
        self.0.iter().map(|(key, value)| (key.parameter(), value))
    }

    pub(crate) fn values(&self) -> Values<'_> {
        Values(self.iter().map(|(parameter, value)| (parameter.key, value.numbers())).collect())
    }

    pub(crate) fn emission(&self) -> Option<Colour> {
        self.get(EMISSION.key)
    }

    /// The keys by which it selects a kind of material. A sound one has no more than one.
    pub(crate) fn kinds(&self) -> Vec<&'static str> {
        let selected = || KINDS.iter().filter(|kind| self.get(kind.parameters[0].key).is_some());
        let keys = selected().map(|kind| kind.parameters[0].key);
        keys.filter(|key| !selected().any(|kind: &Kind| kind.borrows.contains(key))).collect()
    }

    /// A later kind of material replaces an earlier one. Its other keys add to them.
    pub(crate) fn then(mut self, later: &Self) -> Self {
        if !later.kinds().is_empty() {
            KINDS.iter().for_each(|kind| self.remove(kind.parameters[0].key));
        }
        self.0.extend(&later.0);
        self
    }

    /// The short forms, by example.
    pub(crate) fn examples() -> String {
        flags().map(|flag| flag.0).collect::<Vec<_>>().join(", ")
    }
}

/// The short form of the command line: `0.5`, `0.6,0.3,0.2`, `glass:0.65`, `emit:3000` and so on.
impl FromStr for MaterialSpec {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        if text == "glass" {
            return format!("glass:{CUSTOMARY_TRANSMITTANCE}").parse();
        }
        let split = |text| str::split_once(text, ':').unwrap_or(("", text));
        let (prefix, values) = split(text);
        let parameter = flags().find(|flag| split(flag.0).0 == prefix).map(|flag| flag.1);
        let numbers: Option<Vec<f64>> = values.split(',').map(|value| value.trim().parse().ok()).collect();
        match parameter.zip(numbers.as_deref()) {
            Some((own, &[value])) => Ok(Self([(own.key.parse()?, Colour::Grey(value))].into())),
            Some((own, &[r, g, b])) if own.is_colour => Ok(Self([(own.key.parse()?, Colour::Rgb([r, g, b]))].into())),
            _ => {
                Err(format!("{text:?} is not a reflectance such as 0.6,0.3,0.2, nor like any of {}", Self::examples()))
            }
        }
    }
}

impl JsonSchema for MaterialSpec {
    fn schema_name() -> Cow<'static, str> {
        "MaterialSpec".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let property = |parameter: &Parameter| {
            let mut schema = match parameter.is_colour {
                true => generator.subschema_for::<Option<Colour>>(),
                false => generator.subschema_for::<Option<f64>>(),
            };
            schema.insert("description".to_owned(), parameter.meaning.into());
            (parameter.key.to_owned(), schema.to_value())
        };
        let properties: serde_json::Map<_, _> = parameters().map(property).collect();
        json_schema!({ "type": "object", "properties": properties, "additionalProperties": false })
    }
}
