//! What the kernels and the code that feeds them agree on.

pub const NONE: u32 = u32::MAX;
/// Set in the number of a facet that is glass.
pub const CLEAR: u32 = 1 << 31;
/// Clear, four tints and their ten pairs.
pub const MOST_TINTS: usize = 15;
/// Linear interpolation between so many steps is within 0.02 % of the delta form factors.
pub const DENSITY_STEPS: usize = 64;
/// Set in an entry that is a texel of an importance map.
pub const TEXEL: u32 = 1 << 31;
/// A material has a bit for each kind of lobe.
pub const DIFFUSE: u32 = 1;
pub const SPECULAR_REFLECTION: u32 = 2;
pub const SPECULAR_TRANSMISSION: u32 = 4;
pub const GLOSSY: u32 = 8;
pub const MEASURED: u32 = 16;
/// In place of a patch's number, for a hit on rough lobes.
pub const ROUGH_HIT: u32 = NONE - 1;
