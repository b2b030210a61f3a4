//! How materials scatter light. A kind of material is a file that fills in the lobes of a [`Bsdf`], and a line below.

mod kind;
mod lobes;

pub use glass::CUSTOMARY_TRANSMITTANCE;
pub use kind::{Kind, Parameter, Values};
pub use lobes::{Bsdf, Diffuse, Specular};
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
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_kind_of_material_makes_light() {
        for (kind, value) in KINDS.iter().flat_map(|kind| [0.0, 0.3, 0.95, 0.99].map(|value| (kind, [value]))) {
            let values = Values(vec![(kind.parameters[0].key, &value)]);
            let bsdf = (kind.apply)(&values, &Bsdf::by_facing()).unwrap().expect("its first key selects it");
            for cosine in (0..=20).map(|step| step as f32 / 20.0) {
                let specular = bsdf.specular.as_ref().map_or([0.0; 2], |lobes| lobes.at(cosine));
                let lobes = [bsdf.albedo().max(), specular[0], specular[1]];
                assert!(lobes.iter().all(|&share| share >= 0.0) && lobes.iter().sum::<f32>() <= 1.0 + 1e-6, "{bsdf:?}");
            }
        }
    }
}
