//! Verdicts. Each is computed after its standard, and certifies nothing.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub standard: String,
    pub criterion: String,
    /// The level that is reached, in the standard's words.
    pub outcome: String,
    pub passes: bool,
    pub figures: Vec<Figure>,
    pub assumed: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    pub name: String,
    pub value: f64,
    pub unit: String,
    /// The least that is needed, or the most that is allowed.
    pub target: f64,
    pub is_upper_limit: bool,
}

impl Figure {
    pub(crate) fn at_least(name: impl Into<String>, value: f64, target: f64, unit: &str) -> Self {
        Self { name: name.into(), value, unit: unit.to_owned(), target, is_upper_limit: false }
    }

    pub(crate) fn at_most(name: impl Into<String>, value: f64, target: f64, unit: &str) -> Self {
        Self { is_upper_limit: true, ..Self::at_least(name, value, target, unit) }
    }

    pub fn is_met(&self) -> bool {
        if self.is_upper_limit { self.value <= self.target } else { self.value >= self.target }
    }
}

impl Verdict {
    pub(crate) fn new(standard: &str, criterion: &str, figures: Vec<Figure>, assumed: impl Into<String>) -> Self {
        let passes = figures.iter().all(Figure::is_met);
        let outcome = if passes { "met" } else { "not met" }.to_owned();
        Self {
            standard: standard.to_owned(),
            criterion: criterion.to_owned(),
            outcome,
            passes,
            figures,
            assumed: assumed.into(),
        }
    }

    /// The highest of some levels whose figures are all met. It shows those figures, or else the lowest level's.
    pub(crate) fn graded(
        standard: &str,
        criterion: &str,
        levels: &[&str],
        figures: impl Fn(usize) -> Vec<Figure>,
        assumed: String,
    ) -> Self {
        let reached = (0..levels.len()).take_while(|&level| figures(level).iter().all(Figure::is_met)).last();
        let verdict = Self::new(standard, criterion, figures(reached.unwrap_or(0)), assumed);
        Self { outcome: reached.map_or(verdict.outcome.clone(), |level| levels[level].to_owned()), ..verdict }
    }
}
