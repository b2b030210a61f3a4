//! A window or a blind whose scattering was measured or simulated.

use std::sync::Arc;

use nalgebra::Vector3;

use super::kind::{Form, Kind, Parameter};
use super::klems::Klems;
use super::lobes::{Bsdf, Rough, Specular};
use crate::colour::Rgb;

pub const KIND: Kind = Kind {
    name: "measured",
    flag: "bsdf:blinds.xml",
    parameters: &[Parameter {
        form: Form::File,
        wanted: "the name of an XML file",
        ..Parameter::share("bsdf", "Makes it scatter as this Klems BSDF file from LBNL WINDOW or genBSDF says.")
    }],
    apply: |values, _| Ok(values.table.clone().map(Bsdf::measured)),
    ..Kind::PLAIN
};

impl Bsdf {
    pub fn measured(table: Arc<Klems>) -> Self {
        let straight = table.straight_at(1.0);
        let scattered = table.sample(&Vector3::z(), true, [0.5; 2]).map_or(0.0, |sample| sample.1);
        let shares = |cosine: f64| [table.straight_at(cosine as f32).into(), 0.0];
        let specular = (straight > 0.0).then(|| Specular::new(Some(straight.into()), Rgb::WHITE, shares));
        let description = format!("measured {:.2}", straight + scattered);
        Self { rough: Some(Rough::Measured(table)), ..Self::new(description, None, specular) }
    }
}
