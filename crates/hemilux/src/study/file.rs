//! Study files: reading, checking, writing, and their schema and reference.

use std::fmt::Write;
use std::ops::RangeBounds;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Colour, FORMAT, Study};
use crate::{Error, Result};

impl Study {
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut study = Self::parse(&formats::read_text(path)?, path)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        // A study written on Windows runs anywhere.
        study.paths().for_each(|file| *file = folder.join(file.to_string_lossy().replace('\\', "/")));
        Ok(study)
    }

    fn parse(text: &str, name: &Path) -> Result<Self> {
        let at_line = |error: &serde_json::Error, key: String| {
            let cause = error.to_string();
            let cause = format!("{key}{}", cause.rsplit_once(" at line ").map_or(&cause[..], |parts| parts.0));
            formats::Error { line: Some(error.line()), ..formats::Error::in_file(name, cause) }
        };
        let whole: Value = serde_json::from_str(text).map_err(|error| at_line(&error, String::new()))?;
        if let Some(format) = whole["format"].as_u64().filter(|&format| format > FORMAT.into()) {
            return Err(Error::study(
                format!("{} has format {format}, and this version reads up to {FORMAT}", name.display()),
                "upgrade Hemilux",
            ));
        }
        let study = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text));
        Ok(study.map_err(|error| at_line(error.inner(), format!("{}: ", error.path())))?)
    }

    /// With the keys of a study's text laid over it. Objects are merged key by key, and anything else is replaced.
    pub fn overlaid(&self, text: &str) -> Result<Self> {
        fn merge(own: &mut Value, other: Value) {
            match other {
                Value::Object(keys) if own.is_object() => {
                    keys.into_iter().for_each(|(key, value)| merge(&mut own[key], value))
                }
                other => *own = other,
            }
        }
        let wrong = |error: String| Error::study(error, "docs/study-reference.md lists every key");
        let mut merged = serde_json::to_value(self).map_err(|error| wrong(error.to_string()))?;
        merge(&mut merged, serde_json::from_str(text).map_err(|error| wrong(error.to_string()))?);
        serde_path_to_error::deserialize(merged).map_err(|error| wrong(error.to_string()))
    }

    /// The text of a study file that would stand in `folder`.
    pub fn to_json(&self, folder: &Path) -> String {
        let mut study = Self { format: Some(FORMAT), ..self.clone() };
        let real = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_default();
        for file in study.paths() {
            // A link to a model keeps its name, and so the library beside it.
            let own = real(file.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new(".")))
                .join(file.file_name().unwrap_or_default());
            *file = pathdiff::diff_paths(&own, real(folder)).unwrap_or(own).to_string_lossy().replace('\\', "/").into();
        }
        serde_json::to_string_pretty(&study).expect("a study has only text keys") + "\n"
    }

    /// Every file that the study names.
    pub fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let lights = self.lights.iter_mut().filter_map(|light| light.file.as_mut());
        let sensors = self.sensors.iter_mut().filter_map(|sensors| sensors.file.as_mut());
        self.model
            .files
            .iter_mut()
            .chain(&mut self.sky.weather)
            .chain(&mut self.annual.schedule)
            .chain(lights)
            .chain(sensors)
    }

    /// Refuses values that are out of range.
    pub(crate) fn check(&self) -> Result<()> {
        within("model.north", [self.model.north], -360.0..=360.0, "degrees from -360 to 360")?;
        for (pattern, material) in &self.materials {
            let key = |name: &str| format!("materials.{pattern}.{name}");
            let channels = |colour: Option<Colour>| colour.into_iter().flat_map(Colour::channels);
            if material.kinds() > 1 {
                return Err(Error::study(
                    format!("materials.{pattern} is several kinds of material"),
                    "give only one of transmittance, mirror and reflectance",
                ));
            }
            within(
                &key("reflectance"),
                channels(material.reflectance),
                0.0..1.0,
                "a share from 0 to below 1, such as 0.5 for 50 %",
            )?;
            within(
                &key("transmittance"),
                channels(material.transmittance),
                0.0..=1.0,
                "a share from 0 to 1, such as 0.65 for 65 %",
            )?;
            within(&key("emission"), channels(material.emission), 0.0..1e12, "a luminance in cd/m2")?;
            for (name, share) in [
                ("dirt", material.dirt),
                ("frame", material.frame),
                ("mirror", material.mirror),
                ("diffuse_transmittance", material.diffuse_transmittance),
            ] {
                within(&key(name), share, 0.0..=1.0, "a share from 0 to 1")?;
            }
        }
        let sky = &self.sky;
        let grid = &self.grid;
        let annual = &self.annual;
        within("sky.lux", sky.lux, 0.0..1e9, "lux")?;
        within("sky.sun_lux", sky.sun_lux, 0.0..1e9, "lux")?;
        within("sky.sun_altitude", sky.sun_altitude, -90.0..=90.0, "degrees from -90 to 90")?;
        within("sky.sun_azimuth", sky.sun_azimuth, -360.0..=360.0, "degrees clockwise from north")?;
        within("sky.location", sky.location.map(|place| place[0]), -90.0..=90.0, "the latitude first, from -90 to 90")?;
        within("sky.location", sky.location.map(|place| place[1]), -180.0..=180.0, "a longitude from -180 to 180")?;
        within("sky.ground_reflectance", sky.ground_reflectance, 0.0..=1.0, "a share from 0 to 1")?;
        within("grid.height", grid.height, 0.0..=2.5, "metres from 0 to 2.5, whatever the model's units")?;
        within("grid.margin", grid.margin, 0.0..=10.0, "metres from 0 to 10, whatever the model's units")?;
        within("grid.spacing", grid.spacing, 0.005..=20.0, "metres from 0.005 to 20, whatever the model's units")?;
        within(
            "sensors.offset",
            self.sensors.iter().filter_map(|sensors| sensors.offset),
            0.0..=5.0,
            "metres from 0 to 5",
        )?;
        within("annual.hours", annual.hours.into_iter().flatten(), 0.0..=24.0, "hours from 0 to 24")?;
        within("annual.threshold_lux", annual.threshold_lux, 1e-3..1e6, "lux above 0")?;
        within("annual.sun_lux", annual.sun_lux, 1e-3..1e6, "lux above 0")?;
        within(
            "annual.useful_lux",
            annual.useful_lux.into_iter().flat_map(|[low, high]| [low, high - low]),
            1e-3..1e6,
            "two rising values in lux, above 0",
        )?;
        within("annual.sda_time_pct", annual.sda_time_pct, 0.0..=100.0, "a percentage")?;
        within("annual.ase_hours", annual.ase_hours, 0.0..=8784.0, "hours in a year")?;
        within("annual.blind_transmittance", annual.blind_transmittance, 0.0..=1.0, "a share from 0 to 1")?;
        for (number, view) in self.views.iter().enumerate() {
            let key = |name: &str| format!("views[{number}].{name}");
            within(
                &key("size"),
                view.size.into_iter().flatten().map(|side| side as f64),
                16.0..=12_000.0,
                "pixels from 16 to 12,000",
            )?;
            within(&key("fov"), view.fov, 1.0..=170.0, "degrees from 1 to 170; a fisheye shows 180")?;
            within(&key("zenith"), view.zenith, 0.0..=180.0, "degrees from 0 to 180")?;
            within(&key("azimuth"), view.azimuth, -360.0..=360.0, "degrees")?;
            within(&key("exposure"), view.exposure, -20.0..=20.0, "stops from -20 to 20")?;
            within(&key("span"), view.span, 1e-6..1e12, "a length")?;
            within(&key("near"), view.near, 0.0..view.far.unwrap_or(1e12), "a distance below `far`")?;
            within(&key("far"), view.far, 1e-6..1e12, "a distance")?;
            within(
                &key("eye"),
                [view.eye, view.target, view.up].into_iter().flatten().flatten(),
                -1e12..1e12,
                "coordinates",
            )?;
        }
        Ok(())
    }

    /// The JSON Schema of study files.
    pub fn json_schema() -> String {
        serde_json::to_string_pretty(&schemars::schema_for!(Self)).expect("a schema has only text keys") + "\n"
    }

    /// Every key, as tables in Markdown.
    pub fn reference() -> String {
        let schema = schemars::schema_for!(Self).to_value();
        let mut page = String::new();
        describe(&schema, &schema, "", &mut page);
        format!(
            "# Study file reference\n\n`hemilux schema --markdown` writes this page, and `hemilux schema` writes [the JSON Schema](study.schema.json).\n{page}"
        )
    }
}

pub(crate) fn within(
    key: &str,
    values: impl IntoIterator<Item = f64>,
    range: impl RangeBounds<f64>,
    wanted: &str,
) -> Result<()> {
    values
        .into_iter()
        .find(|value| !range.contains(value))
        .map_or(Ok(()), |value| Err(Error::study(format!("{key} is {value}"), format!("give {wanted}"))))
}

/// Adds the table of an object's keys, and then those of the objects within it.
fn describe(root: &Value, object: &Value, path: &str, page: &mut String) {
    let text = |schema: &Value| schema["description"].as_str().unwrap_or_default().replace('\n', " ");
    let heading =
        if path.is_empty() { "The top level".to_owned() } else { format!("`{}`", path.trim_end_matches('.')) };
    write!(
        page,
        "\n## {heading}\n\n{}| Key | Value | Meaning |\n|---|---|---|\n",
        Some(text(object)).filter(|text| !text.is_empty()).map_or(String::new(), |text| text + "\n\n")
    )
    .ok();
    let mut inner = Vec::new();
    for (key, schema) in object["properties"].as_object().into_iter().flatten() {
        writeln!(page, "| `{key}` | {} | {} |", kind(root, schema, format!("{path}{key}"), &mut inner), text(schema))
            .ok();
    }
    inner.into_iter().for_each(|(path, object)| describe(root, object, &(path + "."), page));
}

/// A few words for what a schema allows. Objects are noted in `inner`.
fn kind<'a>(root: &'a Value, schema: &'a Value, path: String, inner: &mut Vec<(String, &'a Value)>) -> String {
    if let Some(target) = schema["$ref"].as_str().and_then(|pointer| root.pointer(&pointer[1..])) {
        return kind(root, target, path, inner);
    } else if let Some(choices) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        return choices
            .iter()
            .filter(|choice| choice["type"] != "null")
            .map(|choice| kind(root, choice, path.clone(), inner))
            .collect::<Vec<_>>()
            .join(", ");
    } else if let Some(word) = schema["const"].as_str() {
        return format!("`{word}`");
    } else if let Some(words) = schema["enum"].as_array().filter(|words| words.len() < 12) {
        return words.iter().filter_map(Value::as_str).map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ");
    }
    match schema["type"].as_str().or(schema["type"][0].as_str()).unwrap_or_default() {
        "array" => format!(
            "list of {}{}",
            schema["maxItems"].as_u64().map_or(String::new(), |count| format!("{count} x ")),
            kind(root, &schema["items"], path + "[]", inner)
        ),
        "object" if schema["properties"].is_null() => {
            kind(root, &schema["additionalProperties"], path + ".PATTERN", inner)
        }
        "object" => {
            inner.push((path, schema));
            "object".to_owned()
        }
        "string" => "text".to_owned(),
        other => other.to_owned(),
    }
}
