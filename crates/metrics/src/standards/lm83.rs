//! IES LM-83-12: sDA and ASE, after third parties' summaries.

use super::rules::{Basis, Rules};
use crate::evidence::{OnPlane, PlaneYear};
use crate::verdict::{Figure, Verdict};

pub const RULES: Rules = Rules {
    about: "sDA with working blinds, and ASE",
    basis: Basis::Year,
    grid_m: [0.76, 0.0, 0.6],
    coarsest_grid_m: |_| 0.61,
    follows_occupants: true,
    needs_customary_thresholds: true,
    on_plane: |plane| {
        year_of(plane).map_or(Vec::new(), |year| verdicts(year.sda_pct, year.ase_pct, year.assumed).into())
    },
    ..Rules::NONE
};

const SDA_LEVELS_PCT: [f64; 2] = [55.0, 75.0];
const MOST_ASE_PCT: f64 = 10.0;
/// No more than this share of a room's sensors may have direct sun.
pub const SUNLIT_SHARE: f64 = 0.02;

/// The year, if it was counted as LM-83 counts.
pub(super) fn year_of<'a>(plane: &'a OnPlane) -> Option<&'a PlaneYear<'a>> {
    plane.year.as_ref().filter(|year| year.has_customary_thresholds)
}

pub(super) fn sda_figure(sda_pct: f64, target_pct: f64) -> Figure {
    Figure::at_least("sDA 300/50%", sda_pct, target_pct, "%")
}

pub(super) fn ase_figure(ase_pct: f64) -> Figure {
    Figure::at_most("ASE 1000,250", ase_pct, MOST_ASE_PCT, "%")
}

fn verdicts(sda_pct: f64, ase_pct: f64, assumed: &str) -> [Verdict; 2] {
    let sda = |level: usize| vec![sda_figure(sda_pct, SDA_LEVELS_PCT[level])];
    [
        Verdict::graded(
            "LM-83",
            "spatial daylight autonomy",
            &["nominally acceptable", "preferred"],
            sda,
            assumed.to_owned(),
        ),
        Verdict::new("LM-83", "annual sunlight exposure", vec![ase_figure(ase_pct)], "blinds open"),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sda_passes_from_55_and_ase_up_to_10() {
        let passes = |sda_pct, ase_pct| verdicts(sda_pct, ase_pct, "").map(|verdict| verdict.passes);
        assert_eq!([passes(54.9, 10.1), passes(55.0, 10.0)], [[false; 2], [true; 2]]);
    }
}
