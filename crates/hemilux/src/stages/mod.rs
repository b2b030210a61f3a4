//! files -> scene -> geometry -> transport -> response
//!
//! Each stage is an immutable value, keyed by a hash of the stage before and of its own part of the study. So sweeps,
//! `with_sky` and `with_sensors` all reuse work in one way: they edit the study, and build again from earlier stages.

mod geometry;
mod pipeline;
mod response;
mod source;

pub use pipeline::{Sampling, Stages};
pub use response::{Case, Illuminant, Light, illuminate};
pub use source::Origin;
