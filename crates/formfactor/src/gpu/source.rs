//! The kernels' text, after the constants that they share with the processor.

use mesh::patches::{BRANCH, NO_PATCH};
use sky::dome;
use visibility::{LANES, Tables};

use super::constants;
use crate::{hemicube, limits};

/// Invocations in a workgroup: four tiles.
pub(super) const WORKGROUP: usize = 64;

pub(super) fn kernels() -> String {
    let whole = [
        ("WORKGROUP", WORKGROUP as u32),
        ("LANES", LANES as u32),
        ("LEAF", Tables::LEAF),
        ("BRANCH", BRANCH),
        ("NO_PATCH", NO_PATCH),
        ("RINGS", dome::RINGS as u32),
        ("GROUND", dome::GROUND as u32),
        ("CELLS", hemicube::CELLS as u32),
        ("MOST_BRANCHES", limits::MOST_BRANCHES as u32),
        ("FIRST_BRANCHES", limits::FIRST_BRANCHES as u32),
        ("MOST_PANES", limits::MOST_PANES as u32),
        ("MOST_TINTS", constants::MOST_TINTS as u32),
        ("CURVE_STEPS", scene::Specular::STEPS as u32),
        ("DENSITY_STEPS", constants::DENSITY_STEPS as u32),
        ("NONE", constants::NONE),
        ("CLEAR", constants::CLEAR),
        ("DIFFUSE", constants::DIFFUSE),
        ("SPECULAR_REFLECTION", constants::SPECULAR_REFLECTION),
        ("SPECULAR_TRANSMISSION", constants::SPECULAR_TRANSMISSION),
        ("GLOSSY", constants::GLOSSY),
        ("MEASURED", constants::MEASURED),
        ("ROUGH_HIT", constants::ROUGH_HIT),
        ("TEXEL", constants::TEXEL),
    ];
    let real = [
        ("ENDLESS", Tables::ENDLESS),
        ("UNCERTAIN_M", Tables::UNCERTAIN_M),
        ("UNCERTAIN_PER_M", Tables::UNCERTAIN_PER_M),
        ("GRAZING", Tables::GRAZING),
        ("STRATUM", hemicube::STRATUM),
        ("NEAR_M", limits::NEAR_M),
        ("FAINT_BRANCH", limits::FAINT_BRANCH),
        ("ROULETTE_BELOW", limits::ROULETTE_BELOW),
    ];
    let whole = whole.map(|(name, value)| format!("const {name}: u32 = {value};\n"));
    let real = real.map(|(name, value)| format!("const {name}: f32 = {value:e};\n"));
    let kernels = [
        include_str!("model.wgsl"),
        include_str!("rough.wgsl"),
        include_str!("trace.wgsl"),
        include_str!("reduce.wgsl"),
        include_str!("shade.wgsl"),
    ];
    whole.concat() + &real.concat() + &kernels.concat()
}
