//! Study files: reading and writing.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::materials::MaterialSpec;
use super::spec::{FORMAT, ModelSpec, Study};
use crate::error::{Error, Result};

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
        let whole: Value = serde_json::from_str(text).map_err(|error| formats::Error::of_json(name, "", &error))?;
        if let Some(format) = whole["format"].as_u64().filter(|&format| format > FORMAT.into()) {
            return Err(Error::study(
                format!("{} has format {format}, and this version reads up to {FORMAT}", name.display()),
                "upgrade Hemilux",
            ));
        }
        let study = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text));
        Ok(study.map_err(|error| formats::Error::of_json(name, &format!("{}: ", error.path()), error.inner()))?)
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
        let shading = self
            .annual
            .shading
            .iter_mut()
            .flatten()
            .flat_map(|own| own.states.iter_mut().flat_map(MaterialSpec::files).chain(&mut own.schedule));
        self.model
            .files
            .iter_mut()
            .chain(&mut self.neighbours.proposed)
            .chain(&mut self.sky.weather)
            .chain(&mut self.annual.schedule)
            .chain(lights)
            .chain(sensors)
            .chain(self.materials.values_mut().flat_map(MaterialSpec::files))
            .chain(shading)
    }

    /// The study in one `.json` file, or else the default study of some models.
    pub fn of_inputs(inputs: &[PathBuf]) -> Result<Self> {
        match inputs.iter().find(|input| {
            input.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
                && !formats::is_model(input)
        }) {
            Some(file) if inputs.len() == 1 => Self::read(file),
            Some(file) => Err(Error::study(
                format!("{} is a study, and cannot be one of several models", file.display()),
                "run it alone, or with `hemilux batch`",
            )),
            None => Ok(Self { model: ModelSpec { files: inputs.to_vec(), ..ModelSpec::default() }, ..Self::default() }),
        }
    }
}
