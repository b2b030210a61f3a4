//! Limits on the paths of rays.

/// A branch of a path whose best pixel keeps less of its light is followed only sometimes, and counts for more.
pub const ROULETTE_BELOW: f32 = 0.15;
/// A whole tile takes that chance together, which its halves cannot show as noise. So the first few branches, which may
/// carry most of the light through a fabric or off a polish, take it only below this. Reflections off glass carry little.
pub const FAINT_BRANCH: f32 = 0.02;
pub const FIRST_BRANCHES: usize = 4;
/// Facing mirrors would go on for ever.
pub const MOST_BRANCHES: usize = 96;
/// Sensors and mirrored rays ignore a face that they start in.
pub const NEAR_M: f32 = 1e-6;
/// Past this many panes, nothing worth counting gets through.
pub const MOST_PANES: usize = 64;
/// Mirrors that reflect 99.5 % have left nothing after so many.
pub const MOST_REFLECTIONS: usize = 1500;
/// The images of one light. Each costs a test at every point.
pub const MOST_WAYS: usize = 2048;
/// Images that are nearer than these are one. The first is the width of the sun's disc.
pub const SAME_WAY_RAD: f32 = 0.01;
pub const SAME_WAY_M: f32 = 0.03;
/// Paths that keep less of the sun are dropped, which leaves three reflections off glass. Of a lamp, two.
pub const FAINTEST_BEAM: f32 = 4e-4;
pub const FAINTEST_LAMP: f32 = 4e-3;

/// A point this far off a face is clear of it, whatever the rounding.
pub fn clearance_m(point: &nalgebra::Point3<f32>) -> f32 {
    1e-4 + 1e-5 * point.coords.amax()
}
