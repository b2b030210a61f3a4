//! Radiance's modifiers by name, and the materials that they come to.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use nalgebra::Matrix4;
use rustc_hash::FxHashMap;
use scene::{Bsdf, Material, Rgb, Vector, is_among};

use super::calc::{Definitions, Expression};
use super::files::find;
use super::primitives::{Place, Primitive};
use crate::bsdf::read_bsdf;
use crate::error::Error;
use crate::import::Provenance;
use crate::models::modifiers::{by_sheet, least_reals, material, unread};
use crate::text::{number, quoted};

const PATTERNS: &str = "brightfunc brightdata brighttext colorfunc colordata colorpict colortext spectrum specfile \
    specfunc specdata specpict";
const TEXTURES: &str = "texfunc texdata";
const MIXTURES: &str = "mixfunc mixdata mixpict mixtext";
const OTHER_MATERIALS: &str = "illum spotlight prism1 prism2 mist dielectric interface transfunc transdata BRTDfunc \
    BSDF aBSDF WGMDfunc ashik2 antimatter";

/// What a name stands for.
#[derive(Clone)]
pub struct Modifier {
    name: Rc<str>,
    /// The nearest material in its chain. Patterns, textures and `void` have none.
    material: Option<Rc<Primitive>>,
    /// The nearest pattern in its chain.
    pattern: Option<Rc<Primitive>>,
    /// Of a measured material, where it stands.
    pub up: Option<Vector>,
}

impl Modifier {
    /// The same for modifiers that come to one material.
    pub fn key(&self) -> (Rc<str>, [Option<*const Primitive>; 2]) {
        (self.name.clone(), [&self.material, &self.pattern].map(|own| own.as_ref().map(Rc::as_ptr)))
    }

    /// A stand-in for it, as it cannot be followed.
    pub fn unread(&self, why: &str) -> Material {
        let place = self.material.as_ref().map_or(String::new(), |own| own.place.to_string());
        unread(&self.name, format!("at {place}, {why}"))
    }

    /// `None` if surfaces with it are not seen.
    pub fn material(&self, root: &Path, provenance: &mut Provenance) -> Result<Option<Material>, Error> {
        let Some(own) = &self.material else { return Ok(None) };
        let Primitive { kind, strings, reals, place, .. } = &**own;
        // A sky or a luminaire's photometry is all in its pattern. A plain colour would be no likeness of it.
        let distribution = self.pattern.as_ref().filter(|_| is_among("light glow illum spotlight", kind));
        let is_distribution = |pattern: &&Rc<Primitive>| {
            pattern.strings.iter().any(|word| is_among("*source.cal *skybright.cal *perezlum.cal", word))
        };
        let plain = |bsdf: Bsdf| Ok(Some(by_sheet(&self.name, bsdf, kind)));
        let why = match (kind.as_str(), &strings[..]) {
            _ if distribution.filter(is_distribution).is_some() => {
                "its light follows a sky or a photometric file; give a luminaire's IES file under `lights`".to_owned()
            }
            _ if least_reals(kind).is_some() => {
                if self.pattern.is_some() {
                    provenance.warn("these materials take their plain colours, without their patterns", &self.name);
                }
                return material(&self.name, kind, reals, self.pattern.is_some()).map_err(|cause| place.error(cause));
            }
            ("BSDF", [thickness, ..]) if number(thickness) != Ok(0.0) => {
                "its BSDF has a thickness, and so stands in for geometry that may be in the scene too".to_owned()
            }
            ("BSDF" | "aBSDF", _) if reals.iter().any(|real| *real != 0.0) => {
                "diffuse light is added to its BSDF".to_owned()
            }
            ("BSDF", [_, file, ..]) | ("aBSDF", [file, ..]) => {
                let folders: Vec<&Path> = [&*place.file, root].iter().filter_map(|own| own.parent()).collect();
                let path = find(file, &folders).map_err(|cause| place.error(cause))?;
                provenance.companions.push(path.clone());
                return plain(Bsdf::measured(Arc::new(read_bsdf(&path)?)));
            }
            ("BRTDfunc", _) => match normal_transmittance(strings, reals) {
                Some(through) => return plain(Bsdf::tinted_glass(through.luminance().into(), 1.0, through)),
                None => "its BRTDfunc is no glazing of a kind that is read".to_owned(),
            },
            _ => format!("its type, {kind}, is not read"),
        };
        Ok(Some(self.unread(&why)))
    }
}

/// Of a `BRTDfunc` that is a glazing, as `glaze` and Optics write them.
fn normal_transmittance(strings: &[String], reals: &[f64]) -> Option<Rgb> {
    let by_formula = |text: &String| {
        let variables = [("RdotP", 1.0), ("Rdot", 1.0), ("tR", 1.0), ("tG", 1.0), ("tB", 1.0)];
        let known = if strings[9].ends_with("window.cal") { &variables[..] } else { &variables[..2] };
        Definitions::default().value(&Expression::parse(text).ok()?, known).ok()
    };
    let through: Vec<f64> = match strings.get(9)? {
        file if file.ends_with("glaze1.cal") => reals.get(16..19)?.to_vec(),
        _ => strings[3..6].iter().map(by_formula).collect::<Option<_>>()?,
    };
    let is_clear = reals.get(6..9)? == [0.0; 3] && through.iter().all(|share| *share > 0.0 && *share <= 1.0);
    is_clear.then(|| Rgb([0, 1, 2].map(|channel| through[channel] as f32)))
}

/// The latest definition of each name.
#[derive(Default)]
pub struct Modifiers(FxHashMap<Rc<str>, Modifier>);

impl Modifiers {
    pub fn named(&self, name: &str, place: &Place) -> Result<Modifier, Error> {
        let void = || (name == "void").then(|| Modifier { name: name.into(), material: None, pattern: None, up: None });
        self.0.get(name).cloned().or_else(void).ok_or_else(|| {
            place.error(format!("the modifier {} is not defined; name the file that defines it first", quoted(name)))
        })
    }

    /// `matrix` places the primitive in the scene.
    pub fn define(&mut self, own: &Rc<Primitive>, matrix: &Matrix4<f64>) -> Result<(), Error> {
        let Primitive { modifier, kind, strings, place, .. } = &**own;
        let named = |name: &str| self.named(name, place);
        let is_material = |name: &String| named(name).is_ok_and(|own| own.material.is_some());
        let under = || named(if modifier == "inherit" { "void" } else { modifier });
        let mut defined = match kind.as_str() {
            "alias" if modifier == "inherit" => named(&strings[0])?,
            "alias" => Modifier { pattern: under()?.pattern, ..named(&strings[0])? },
            // It only helps Radiance to find light that comes through it.
            "illum"
                if under()?.pattern.is_none_or(|own| !own.strings.iter().any(|word| word.ends_with("source.cal"))) =>
            {
                named(strings.first().map_or("void", String::as_str))?
            }
            _ if is_among(TEXTURES, kind) => under()?,
            _ if is_among(PATTERNS, kind) || (is_among(MIXTURES, kind) && !strings.iter().take(2).any(is_material)) => {
                Modifier { pattern: Some(own.clone()), ..under()? }
            }
            _ if least_reals(kind).is_some() || is_among(OTHER_MATERIALS, kind) || is_among(MIXTURES, kind) => {
                let first = ["aBSDF", "BSDF"].iter().position(|own| own == kind).map(|thickness| thickness + 1);
                let up = first
                    .and_then(|first| strings.get(first..first + 3)?.iter().map(|word| number(word).ok()).collect());
                let up = up.map(|up: Vec<f64>| matrix.transform_vector(&Vector::from_vec(up)));
                Modifier { material: Some(own.clone()), up, ..under()? }
            }
            _ => return Err(place.error(format!("{} is not a type of Radiance primitive", quoted(kind)))),
        };
        defined.name = own.name.as_str().into();
        self.0.insert(defined.name.clone(), defined);
        Ok(())
    }
}
