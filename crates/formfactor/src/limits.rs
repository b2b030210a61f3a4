//! Limits on the paths of rays, which the processor and the GPU share.

/// A branch of a path whose best pixel keeps less of its light is followed only sometimes, and counts for more.
pub const ROULETTE_BELOW: f32 = 0.15;
/// Facing mirrors would go on for ever.
pub const MOST_BRANCHES: usize = 96;
/// Sensors and mirrored rays ignore a face that they start in.
pub const NEAR_M: f32 = 1e-6;
/// Past this many panes, nothing worth counting gets through.
pub const MOST_PANES: usize = 64;
