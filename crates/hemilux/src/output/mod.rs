//! A run's files, and how they get into a folder.

mod files;
mod folder;
mod outputs;
mod text;

pub use files::Files;
pub use folder::{SUMMARY, Written, fingerprint, holds_results, result_names};
pub use outputs::Outputs;
pub use text::{cell, csv_text, figure, slug, some_of};
