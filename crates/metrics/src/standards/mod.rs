//! The standards. Each is a file that defines its `RULES`, and a line below.

mod rules;

pub use lm83::SUNLIT_SHARE as LM83_SUNLIT_SHARE;
pub use rules::{Basis, Rules};

macro_rules! standards {
    ($($name:ident: $file:ident,)*) => {
        $(mod $file;)*

        /// Studies, `--standard`, the schema and the results all go by this list.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Standard {
            $($name),*
        }

        impl Standard {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn rules(self) -> &'static Rules {
                [$(&$file::RULES),*][self as usize]
            }
        }
    };
}

standards! {
    En17037: en17037,
    Lm83: lm83,
    Leed: leed,
    Breeam: breeam,
    Vsc: vsc,
}
