//! BREEAM Hea 01, by daylight factor, after ClimateStudio's manual.

use super::rules::{Basis, Rules};
use crate::spread::Spread;
use crate::verdict::{Figure, Verdict};

pub const RULES: Rules = Rules {
    about: "Mean daylight factor and uniformity",
    basis: Basis::OvercastSky,
    is_default: true,
    grid_m: [0.7, 0.5, 0.5],
    on_plane: |plane| plane.daylight_factors_pct.map(verdict).into_iter().collect(),
    ..Rules::NONE
};

const LEAST_MEAN_PCT: f64 = 2.0;
const LEAST_UNIFORMITY: f64 = 0.3;

/// The best 80 % of the plane is the area that must comply.
fn verdict(factors_pct: &[(f64, f64)]) -> Verdict {
    let mut best = factors_pct.to_vec();
    best.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut left = 0.8 * best.iter().map(|own| own.1).sum::<f64>() - 1e-9;
    best.retain(|own| {
        let is_needed = left > 0.0;
        left -= own.1;
        is_needed
    });
    let area = Spread::weighted(best);
    let whole = Spread::weighted(factors_pct.to_vec());
    let figures = vec![
        Figure::at_least("mean daylight factor", whole.mean, LEAST_MEAN_PCT, "%"),
        Figure::at_least("uniformity over the best 80 % of the plane", area.uniformity, LEAST_UNIFORMITY, ""),
    ];
    Verdict::new(
        "BREEAM",
        "daylight factor",
        figures,
        "overcast sky; the mean is over the whole plane, which is the cautious reading",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn breeam_needs_two_per_cent_and_a_uniformity_of_0_3() {
        let rooms = [[2.0; 5], [1.99; 5], [3.7, 3.7, 3.7, 0.91, 0.0], [3.7, 3.7, 3.7, 0.89, 0.0]];
        assert_eq!(
            rooms.map(|factors| verdict(&factors.map(|factor| (factor, 1.0))).passes),
            [true, false, true, false]
        );
    }
}
