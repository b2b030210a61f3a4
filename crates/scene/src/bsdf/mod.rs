//! How materials scatter light. A kind of material is a file that fills in the lobes of a [`Bsdf`], and a line below.

mod kind;
mod klems;
mod lobes;
mod ward;

pub use glass::CUSTOMARY_TRANSMITTANCE;
pub use kind::{Form, Kind, Parameter, Values};
pub use klems::{Klems, KlemsBasis};
pub use lobes::{Bsdf, Diffuse, Rough, Specular};
pub use matte::MOST_REFLECTANCE;

macro_rules! kinds {
    ($($file:ident,)*) => {
        $(mod $file;)*
        /// A study's keys, `--material` and the schema all come from this list. Each kind sees the work of those before.
        pub const KINDS: &[Kind] = &[$($file::KIND),*];
    };
}

kinds! {
    matte,
    facing,
    glass,
    diffusing,
    mirror,
    measured,
    gloss,
}
