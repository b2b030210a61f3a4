//! The heights at which a building is looked at.

/// Walls are found at this height: above most furniture, below every door head.
pub const HEAD_M: f64 = 1.75;
/// Floors this near in height are one level.
pub const SAME_LEVEL_M: f64 = 0.06;
/// What begins above this hangs from above: it is neither a wall nor a ramp.
pub const OVERHEAD_M: f64 = 1.5;
/// A lower space is no room.
pub const HEADROOM_M: f64 = 1.9;
/// A stated space may begin this far under its floor's finish, or over a slab that has none.
pub const FLOOR_REACH_M: f64 = 0.5;
