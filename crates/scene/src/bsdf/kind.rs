//! How a study asks for a material.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::klems::Klems;
use super::lobes::Bsdf;
use crate::colour::Rgb;

/// A kind of material.
pub struct Kind {
    pub name: &'static str,
    /// How `--material` sets its first parameter, by example. The prefix before the value selects the kind.
    pub flag: &'static str,
    /// Its keys in a study. The first selects the kind, and the others adjust a material that is of it.
    pub parameters: &'static [Parameter],
    /// Keys that select an earlier kind, but that this one takes as its own.
    pub borrows: &'static [&'static str],
    /// Whether it lies over the material that the kinds before have made, instead of replacing it.
    pub is_finish: bool,
    /// What the values make of a material: nothing if they do not concern this kind, or why they are impossible.
    pub apply: fn(&Values, &Bsdf) -> Result<Option<Bsdf>, String>,
}

impl Kind {
    pub const PLAIN: Self =
        Self { name: "", flag: "", parameters: &[], borrows: &[], is_finish: false, apply: |_, _| Ok(None) };
}

/// What a parameter's value may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Number,
    /// One number, or three for red, green and blue.
    Colour,
    /// It reaches the kind as 0 or 1.
    Switch,
    /// It reaches the kind as [`Values::table`].
    File,
}

pub struct Parameter {
    pub key: &'static str,
    /// For the reference page.
    pub meaning: &'static str,
    pub form: Form,
    pub range: RangeInclusive<f64>,
    /// The range in words.
    pub wanted: &'static str,
}

impl Parameter {
    pub const fn share(key: &'static str, meaning: &'static str) -> Self {
        Self { key, meaning, form: Form::Number, range: 0.0..=1.0, wanted: "a share from 0 to 1" }
    }
}

/// What a study gives for one material.
pub struct Values<'a> {
    /// One or three for each key, all within their range.
    pub numbers: Vec<(&'a str, &'a [f64])>,
    pub table: Option<Arc<Klems>>,
}

impl Values<'_> {
    fn get(&self, key: &str) -> Option<&[f64]> {
        self.numbers.iter().find(|value| value.0 == key).map(|value| value.1)
    }

    /// The value, if it is one number.
    pub fn number(&self, key: &str) -> Option<f64> {
        self.get(key).filter(|numbers| numbers.len() == 1).map(|numbers| numbers[0])
    }

    /// The value as a colour. One number is a grey.
    pub fn colour(&self, key: &str) -> Option<Rgb> {
        self.get(key).map(|numbers| Rgb(std::array::from_fn(|channel| numbers[channel % numbers.len()] as f32)))
    }
}
