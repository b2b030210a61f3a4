//! From what a study says to what the crates below take. Every default is filled in here, and every hint worded.

pub mod assessment;
pub mod frame;
pub mod glazing;
pub mod lights;
pub mod materials;
pub mod patterns;
pub mod sensors;
pub mod shading;
pub mod site;
pub mod sky;
pub mod spaces;
pub mod views;
pub mod year;
