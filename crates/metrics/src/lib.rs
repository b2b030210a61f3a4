//! Daylight metrics, and the verdicts of the standards that use them.
//!
//! The standards' own texts were not available: definitions follow the manuals of Radiance, Honeybee and ClimateStudio.

mod annual;
mod evidence;
mod hours;
mod schedule;
mod spread;
pub mod standards;
mod verdict;

pub use annual::{AnnualFigures, Thresholds, ase_pct, sda_pct};
pub use evidence::{AtWindows, OnPlane, PlaneYear};
pub use hours::{DAYLIGHT_HOURS, Reaching, daylight_hours};
pub use schedule::Schedule;
pub use spread::Spread;
pub use standards::Standard;
pub use verdict::{Figure, Verdict};
