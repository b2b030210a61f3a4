//! What formats share whose colours were chosen for the screen, and give only a hue or the fact of glass.

/// Programs round the opacity of solid things, and show some a little see-through.
const LEAST_SOLID_ALPHA: f32 = 0.95;

pub fn is_see_through(alpha: f32) -> bool {
    alpha < LEAST_SOLID_ALPHA
}
