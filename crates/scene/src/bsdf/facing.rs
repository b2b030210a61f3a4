//! A matte surface whose reflectance depends on the way that each side faces, as one slab is a floor and a ceiling.

use super::kind::{Form, Kind, Parameter};
use super::lobes::Bsdf;
use crate::colour::Rgb;

/// Of a floor, a wall and a ceiling.
const CUSTOMARY_REFLECTANCES: [f32; 3] = [0.2, 0.5, 0.7];

pub const KIND: Kind = Kind {
    name: "matte by facing",
    flag: "facing:0.2,0.5,0.7",
    parameters: &[Parameter {
        key: "by_facing",
        meaning: "Three grey reflectances: of the sides that face up, sideways and down.",
        form: Form::Colour,
        range: 0.0..=1.0_f64.next_down(),
        wanted: "three shares from 0 to below 1: for floors, walls and ceilings",
    }],
    apply: |values, _| Ok(values.colour("by_facing").map(|shares| Bsdf::facing(shares.0))),
    ..Kind::PLAIN
};

impl Bsdf {
    pub fn facing(reflectances @ [floor, wall, ceiling]: [f32; 3]) -> Self {
        let description = format!("floor {floor}, wall {wall}, ceiling {ceiling}");
        Self { description, by_facing: Some(reflectances), ..Self::matte(Rgb::grey(wall)) }
    }

    /// For a surface without a material.
    pub fn by_facing() -> Self {
        Self::facing(CUSTOMARY_REFLECTANCES)
    }

    /// For a surface whose colour was chosen for the screen, and gives only its hue.
    pub fn by_facing_in(colour: Rgb) -> Self {
        Self { diffuse: Self::upright_in(colour).diffuse, ..Self::by_facing() }
    }

    /// The same for what is no floor or ceiling on any side.
    pub fn upright_in(colour: Rgb) -> Self {
        Self::matte_in(colour, CUSTOMARY_REFLECTANCES[1])
    }
}
