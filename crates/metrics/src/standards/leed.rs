//! LEED v4.1, daylight option 1, after Honeybee's manual.

use super::lm83::{self, ase_figure, sda_figure};
use super::rules::Rules;
use crate::evidence::OnPlane;
use crate::verdict::Verdict;

pub const RULES: Rules = Rules { about: "LEED v4.1, option 1", on_plane, ..lm83::RULES };

/// For one, two and three points.
const SDA_LEVELS_PCT: [f64; 3] = [40.0, 55.0, 75.0];

fn on_plane(plane: &OnPlane) -> Vec<Verdict> {
    let points = lm83::year_of(plane).map(|year| points(year.sda_pct, year.ase_pct, year.assumed));
    points.into_iter().chain((lm83::RULES.on_plane)(plane)).collect()
}

fn points(sda_pct: f64, ase_pct: f64, assumed: &str) -> Verdict {
    let sda = |level: usize| vec![sda_figure(sda_pct, SDA_LEVELS_PCT[level])];
    let mut verdict = Verdict::graded(
        "LEED v4.1",
        "daylight, option 1",
        &["1 point", "2 points", "3 points"],
        sda,
        assumed.to_owned(),
    );
    verdict.figures.push(ase_figure(ase_pct));
    if verdict.passes && !ase_figure(ase_pct).is_met() {
        verdict.outcome += ", with a written answer on glare";
    }
    verdict
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leed_gives_points_at_40_55_and_75() {
        assert_eq!(
            [39.9, 40.0, 54.9, 55.0, 74.9, 75.0].map(|sda| points(sda, 10.0, "").outcome),
            ["not met", "1 point", "1 point", "2 points", "2 points", "3 points"]
        );
        assert_eq!(points(80.0, 10.1, "").outcome, "3 points, with a written answer on glare");
    }
}
