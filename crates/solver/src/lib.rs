//! Solves the energy balance `H = D + F R H` for the illuminance `H` of every patch.
//!
//! A value has `K` lanes: colour channels, right-hand sides, or both. Rows of `F` need not be reciprocal.

mod anderson;
mod importance;
mod matrix;
mod product;
mod system;

pub use importance::importance;
pub use matrix::{Block, Matrix};
pub use product::multiply;
pub use system::{Convergence, Diverged, System};
