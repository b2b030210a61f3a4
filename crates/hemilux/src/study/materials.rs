//! What a study says of a material. Its keys come from the kinds of material that there are.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;

use scene::bsdf::{CUSTOMARY_TRANSMITTANCE, Form, KINDS, Kind, Parameter};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::values::Colour;

const EMISSION: Parameter = Parameter {
    key: "emission",
    meaning: "The luminance of its front, in cd/m2.",
    form: Form::Colour,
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number, three for red, green and blue, true, false or the name of a file")]
pub(crate) enum Setting {
    Numbers(Colour),
    Switch(bool),
    File(PathBuf),
}

impl Setting {
    pub fn numbers(&self) -> &[f64] {
        match self {
            Self::Numbers(colour) => colour.numbers(),
            Self::Switch(true) => &[1.0],
            Self::Switch(false) => &[0.0],
            Self::File(_) => &[],
        }
    }

    pub fn fits(&self, form: Form) -> bool {
        matches!(
            (self, form),
            (Self::Numbers(Colour::Grey(_)), Form::Number)
                | (Self::Numbers(_), Form::Colour)
                | (Self::Switch(_), Form::Switch)
                | (Self::File(_), Form::File)
        )
    }
}

/// Values by the keys of docs/study-reference.md. It also parses from the short form, such as `glass:0.65`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "BTreeMap<ParameterKey, Option<Setting>>")]
pub struct MaterialSpec(BTreeMap<ParameterKey, Setting>);

impl From<BTreeMap<ParameterKey, Option<Setting>>> for MaterialSpec {
    fn from(values: BTreeMap<ParameterKey, Option<Setting>>) -> Self {
        Self(values.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
    }
}

impl MaterialSpec {
    pub fn get(&self, key: &str) -> Option<Colour> {
        match self.0.get(&key.parse().ok()?)? {
            Setting::Numbers(colour) => Some(*colour),
            _ => None,
        }
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.iter().any(|own| own.0.key == key)
    }

    pub(crate) fn file(&self) -> Option<&PathBuf> {
        self.0.values().find_map(|own| if let Setting::File(file) = own { Some(file) } else { None })
    }

    pub(crate) fn files(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.0.values_mut().filter_map(|own| if let Setting::File(file) = own { Some(file) } else { None })
    }

    pub(crate) fn remove(&mut self, key: &str) {
        self.0.retain(|own, _| own.parameter().key != key);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&'static Parameter, &Setting)> {
        self.0.iter().map(|(key, value)| (key.parameter(), value))
    }

    pub(crate) fn emission(&self) -> Option<Colour> {
        self.get(EMISSION.key)
    }

    /// The keys by which it selects a kind of material. A sound one has no more than one.
    pub(crate) fn kinds(&self) -> Vec<&'static str> {
        let selected = || KINDS.iter().filter(|kind| !kind.is_finish && self.has(kind.parameters[0].key));
        let keys = selected().map(|kind| kind.parameters[0].key);
        keys.filter(|key| !selected().any(|kind: &Kind| kind.borrows.contains(key))).collect()
    }

    /// A later kind of material replaces an earlier one. Its other keys add to them.
    pub(crate) fn then(mut self, later: &Self) -> Self {
        if !later.kinds().is_empty() {
            KINDS.iter().filter(|kind| !kind.is_finish).for_each(|kind| self.remove(kind.parameters[0].key));
        }
        self.0.extend(later.0.clone());
        self
    }

    /// The short forms, by example.
    pub(crate) fn examples() -> String {
        flags().map(|flag| flag.0).collect::<Vec<_>>().join(", ")
    }
}

/// The short form of the command line: `0.5`, `0.6,0.3,0.2`, `glass:0.65`, any `KEY:VALUE`, or several joined by `+`.
impl FromStr for MaterialSpec {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let split = |text| str::split_once(text, ':').unwrap_or(("", text));
        let named = |name: &str| {
            flags().find(|flag| split(flag.0).0 == name).map(|flag| flag.1).or(parameters().find(|own| own.key == name))
        };
        let setting = |part: &str| {
            let (name, value) =
                part.split_once(':').unwrap_or(if named(part).is_some() { (part, "") } else { ("", part) });
            let parameter = named(name)?;
            let setting = match (parameter.form, value) {
                (Form::File, _) => Setting::File(value.into()),
                (Form::Switch, "") => Setting::Switch(true),
                (_, "") if name == "glass" => Setting::Numbers(Colour::Grey(CUSTOMARY_TRANSMITTANCE)),
                _ => match value.split(',').map(|value| value.trim().parse().ok()).collect::<Option<Vec<f64>>>()?[..] {
                    [value] => Setting::Numbers(Colour::Grey(value)),
                    [r, g, b] => Setting::Numbers(Colour::Rgb([r, g, b])),
                    _ => return None,
                },
            };
            Some((parameter.key.parse().ok()?, setting)).filter(|own| own.1.fits(parameter.form))
        };
        // A file's name or an exponent may hold a plus sign of its own.
        let whole = setting(text).map(|own| [own].into());
        whole.or_else(|| text.split('+').map(|part| setting(part.trim())).collect()).map(Self).ok_or_else(|| {
            format!("{text:?} is not a reflectance such as 0.6,0.3,0.2, nor like any of {}", Self::examples())
        })
    }
}

impl JsonSchema for MaterialSpec {
    fn schema_name() -> Cow<'static, str> {
        "MaterialSpec".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let property = |parameter: &Parameter| {
            let mut schema = match parameter.form {
                Form::Colour => generator.subschema_for::<Option<Colour>>(),
                Form::Number => generator.subschema_for::<Option<f64>>(),
                Form::Switch => generator.subschema_for::<Option<bool>>(),
                Form::File => generator.subschema_for::<Option<PathBuf>>(),
            };
            schema.insert("description".to_owned(), parameter.meaning.into());
            (parameter.key.to_owned(), schema.to_value())
        };
        let properties: serde_json::Map<_, _> = parameters().map(property).collect();
        json_schema!({ "type": "object", "properties": properties, "additionalProperties": false })
    }
}
