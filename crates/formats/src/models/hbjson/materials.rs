//! Which modifier an object has, and the material that it comes to.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use scene::{Bsdf, Material, Rgb};
use serde_json::Value;

use super::schema::{Library, ModifierSet};
use crate::bsdf::parse_bsdf;
use crate::models::modifiers::{by_sheet, material, unread};
use crate::text::quoted;

/// A place in a modifier set, such as `wall_set` and `exterior`.
pub type Slot = (&'static str, &'static str);
pub const DETACHED: Slot = ("", "context");
pub const STATE_SHADE: Slot = ("", "state");

/// Honeybee's own, for what no modifier is given.
fn usual((part, key): Slot) -> Material {
    let matte = |name: &str, reflectance: f32| (name.to_owned(), Bsdf::matte(Rgb::grey(reflectance)));
    let (name, bsdf) = match (part, key) {
        ("aperture_set", "interior") | ("door_set", "interior_glass") => {
            ("generic_interior_window_vis_0.88".to_owned(), Bsdf::glass(0.88))
        }
        ("aperture_set", _) | ("door_set", "exterior_glass") => {
            ("generic_exterior_window_vis_0.64".to_owned(), Bsdf::glass(0.64))
        }
        ("door_set", _) => matte("generic_opaque_door_0.50", 0.5),
        ("wall_set", _) => matte("generic_wall_0.50", 0.5),
        ("floor_set", _) => matte("generic_floor_0.20", 0.2),
        ("roof_ceiling_set", _) => matte("generic_ceiling_0.80", 0.8),
        ("shade_set", "interior") => matte("generic_interior_shade_0.50", 0.5),
        ("shade_set", _) | STATE_SHADE => matte("generic_exterior_shade_0.35", 0.35),
        _ => matte("generic_context_0.20", 0.2),
    };
    by_sheet(&name, bsdf, "Honeybee's default")
}

pub struct Materials<'a> {
    path: &'a Path,
    library: &'a Library,
    modifiers: FxHashMap<&'a str, &'a Value>,
    sets: FxHashMap<&'a str, &'a ModifierSet>,
    /// By name. What light passes as if it were not there has none.
    numbers: FxHashMap<String, Option<u32>>,
    pub list: Vec<Material>,
}

impl<'a> Materials<'a> {
    pub fn new(path: &'a Path, library: &'a Library) -> Self {
        let all = library.global_modifier_set.modifiers.iter().chain(&library.modifiers);
        Self {
            path,
            library,
            modifiers: all.filter_map(|own| Some((own["identifier"].as_str()?, own))).collect(),
            sets: library.modifier_sets.iter().map(|set| (set.identifier.as_str(), set)).collect(),
            numbers: FxHashMap::default(),
            list: Vec::new(),
        }
    }

    /// An object's own, or else that of its room's set, or else the model's.
    pub fn number(&mut self, own: Option<&str>, set: Option<&str>, slot: Slot) -> Result<Option<u32>, String> {
        let named = |name: &str| {
            self.sets.get(name).copied().ok_or_else(|| format!("the modifier set {} is not in the file", quoted(name)))
        };
        let in_set = |set: &'a ModifierSet| set.parts.get(slot.0)?[format!("{}_modifier", slot.1)].as_str();
        let given =
            own.or(set.map(named).transpose()?.and_then(in_set)).or_else(|| in_set(&self.library.global_modifier_set));
        let name = given.map_or_else(|| usual(slot).name, str::to_owned);
        if !self.numbers.contains_key(&name) {
            let material = match self.modifiers.get(name.as_str()) {
                Some(modifier) => {
                    self.made(&name, modifier).map_err(|cause| format!("in the modifier {}, {cause}", quoted(&name)))?
                }
                None if name == usual(slot).name => Some(usual(slot)),
                None => Some(unread(&name, format!("{} names it, and does not define it", self.path.display()))),
            };
            self.numbers.insert(name.clone(), material.is_some().then_some(self.list.len() as u32));
            self.list.extend(material);
        }
        Ok(self.numbers[&name])
    }

    fn made(&self, name: &str, modifier: &Value) -> Result<Option<Material>, String> {
        let kind = modifier["type"].as_str().unwrap_or_default().to_lowercase();
        let real = |key: &str, default: f64| match &modifier[key] {
            Value::Null => Ok(default),
            value => value.as_f64().ok_or_else(|| format!("{key} is not a number")),
        };
        let not_read = |why: &str| Ok(Some(unread(name, format!("in {}, {why}", self.path.display()))));
        let (colour, others): (_, &[(&str, f64)]) = match kind.as_str() {
            "void" => return Ok(None),
            "plastic" => ("reflectance", &[("specularity", 0.0), ("roughness", 0.0)]),
            "metal" => ("reflectance", &[("specularity", 0.9), ("roughness", 0.0)]),
            "trans" => (
                "reflectance",
                &[("specularity", 0.0), ("roughness", 0.0), ("transmitted_diff", 0.0), ("transmitted_spec", 0.0)],
            ),
            "mirror" => ("reflectance", &[]),
            "glass" => ("transmissivity", &[("refraction_index", 1.52)]),
            "light" | "glow" => ("emittance", &[("max_radius", 0.0)]),
            "bsdf" if real("thickness", 0.0)? != 0.0 => {
                return not_read("its BSDF has a thickness, and stands in for geometry");
            }
            "bsdf" | "absdf" => {
                let table = parse_bsdf(self.path, modifier["bsdf_data"].as_str().unwrap_or_default())
                    .map_err(|error| error.cause)?;
                return Ok(Some(by_sheet(name, Bsdf::measured(Arc::new(table)), "BSDF")));
            }
            _ => return not_read(&format!("its type, {}, is not read", quoted(&kind))),
        };
        let channels =
            ["r", "g", "b"].map(|channel| real(&format!("{channel}_{colour}"), f64::from(u8::from(kind == "mirror"))));
        let reals =
            channels.into_iter().chain(others.iter().map(|own| real(own.0, own.1))).collect::<Result<Vec<_>, _>>()?;
        material(name, &kind, &reals, false)
    }
}
