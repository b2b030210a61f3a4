//! EN 17037: daylight provision and exposure to sunlight, after the manuals of ClimateStudio and Honeybee.

use super::rules::{Basis, Rules};
use crate::evidence::OnPlane;
use crate::hours::{DAYLIGHT_HOURS, Reaching};
use crate::spread::share_pct;
use crate::verdict::{Figure, Verdict};

pub const RULES: Rules = Rules {
    about: "Daylight provision and exposure to sunlight",
    basis: Basis::Year,
    is_default: true,
    counted_lux: &LUX,
    on_plane,
    at_windows: |windows| (windows.sunlight)().map(|(hours, date)| sunlight(hours, date)).into_iter().collect(),
    ..Rules::NONE
};

const NAME: &str = "EN 17037";
const LEVELS: &[&str] = &["minimum", "medium", "high"];
/// Level `k` needs the illuminance `k + 1` on half of the plane, and the illuminance `k` on 95 % of it.
const LUX: [f32; 4] = [100.0, 300.0, 500.0, 750.0];
const AREAS_PCT: [f64; 2] = [50.0, 95.0];
const SUNLIGHT_HOURS: [f64; 3] = [1.5, 3.0, 4.0];

fn on_plane(plane: &OnPlane) -> Vec<Verdict> {
    let Some((year, factors)) = plane.year.as_ref().zip(plane.daylight_factors_pct) else { return Vec::new() };
    vec![
        provision(year.reaching),
        provision_by_time(year.reaching),
        provision_by_daylight_factor(factors, year.median_diffuse_lux),
    ]
}

fn graded(criterion: &str, figure: impl Fn(usize, f64) -> Figure, assumed: String) -> Verdict {
    Verdict::graded(
        NAME,
        criterion,
        LEVELS,
        |level| vec![figure(level + 1, AREAS_PCT[0]), figure(level, AREAS_PCT[1])],
        assumed,
    )
}

/// Daylight provision, by area first.
fn provision(reaching: &[Reaching]) -> Verdict {
    let figure = |lux: usize, area_pct: f64| {
        let plane: f64 = reaching[lux].hours_by_sensor.iter().map(|own| own.1).sum();
        let hours = reaching[lux]
            .weight_by_hour
            .iter()
            .filter(|&&reached| 100.0 * f64::from(reached) >= area_pct * plane)
            .count();
        Figure::at_least(
            format!("hours with {} lx on {area_pct} % of the plane", LUX[lux]),
            hours as f64,
            DAYLIGHT_HOURS as f64 / 2.0,
            "h",
        )
    };
    graded(
        "daylight provision, by illuminance",
        figure,
        "area first, over the 4,380 hours with the most diffuse light; no blinds".into(),
    )
}

/// Daylight provision, by time first.
fn provision_by_time(reaching: &[Reaching]) -> Verdict {
    let figure = |lux: usize, area_pct: f64| {
        let share = share_pct(&reaching[lux].hours_by_sensor, |hours| 2 * hours as usize >= DAYLIGHT_HOURS);
        Figure::at_least(format!("plane with {} lx for 2,190 hours", LUX[lux]), share, area_pct, "%")
    };
    graded(
        "daylight provision, by illuminance, time first",
        figure,
        "each sensor's hours are counted first, as Honeybee does; no blinds".into(),
    )
}

fn provision_by_daylight_factor(factors_pct: &[(f64, f64)], median_diffuse_lux: f64) -> Verdict {
    let figure = |lux: usize, area_pct: f64| {
        let needed_pct = 100.0 * f64::from(LUX[lux]) / median_diffuse_lux;
        Figure::at_least(
            format!("plane with a daylight factor of {needed_pct:.2} %"),
            share_pct(factors_pct, |factor| factor >= needed_pct),
            area_pct,
            "%",
        )
    };
    graded(
        "daylight provision, by daylight factor",
        figure,
        format!("overcast sky; median diffuse illuminance {median_diffuse_lux:.0} lx"),
    )
}

fn sunlight(hours: f64, date: &str) -> Verdict {
    let assumed = format!(
        "cloudless {date}; at the middle of each window's inner face, 1.2 m above the floor or 0.3 m above the sill"
    );
    Verdict::graded(
        NAME,
        "exposure to sunlight",
        LEVELS,
        |level| vec![Figure::at_least("sunlight", hours, SUNLIGHT_HOURS[level], "h")],
        assumed,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `hours` in which so many of 100 sensors reach each illuminance.
    fn by_area(hours: usize, reached: [u8; 4]) -> String {
        provision(
            &reached.map(|count| Reaching {
                hours_by_sensor: vec![(0, 1.0); 100],
                weight_by_hour: vec![count.into(); hours],
            }),
        )
        .outcome
    }

    #[test]
    fn provision_needs_both_areas_for_half_of_the_hours() {
        assert_eq!(by_area(2190, [95, 50, 0, 0]), "minimum");
        for (hours, reached) in [(2189, [95, 50, 0, 0]), (2190, [94, 50, 0, 0]), (2190, [95, 49, 0, 0])] {
            assert_eq!(by_area(hours, reached), "not met");
        }
        assert_eq!([by_area(2190, [100, 95, 50, 0]), by_area(2190, [100, 94, 50, 0])], ["medium", "minimum"]);
        assert_eq!([by_area(2190, [100, 100, 95, 50]), by_area(2190, [100, 100, 95, 49])], ["high", "medium"]);
    }

    #[test]
    fn by_time_counts_each_sensor_s_hours() {
        let room = |hours| {
            let levels =
                [[vec![2190; 19], vec![0]].concat(), [vec![hours; 10], vec![0; 10]].concat(), vec![0; 20], vec![0; 20]];
            levels.map(|hours| Reaching {
                hours_by_sensor: hours.into_iter().map(|own| (own, 1.0)).collect(),
                ..Reaching::default()
            })
        };
        assert_eq!([2190, 2189].map(|hours| provision_by_time(&room(hours)).outcome), ["minimum", "not met"]);
    }

    #[test]
    fn london_needs_daylight_factors_of_2_1_and_0_7() {
        let outcome = |half, rest| provision_by_daylight_factor(&[(half, 1.0), (rest, 1.0)], 14_100.0).outcome;
        assert_eq!([outcome(2.13, 0.71), outcome(2.12, 0.71), outcome(2.13, 0.70)], ["minimum", "not met", "not met"]);
        approx::assert_relative_eq!((RULES.coarsest_grid_m)(10.0), 2.5);
    }

    #[test]
    fn sunlight_is_graded_at_one_and_a_half_three_and_four_hours() {
        assert_eq!(
            [1.49, 1.5, 2.99, 3.0, 3.99, 4.0].map(|hours| sunlight(hours, "").outcome),
            ["not met", "minimum", "minimum", "medium", "medium", "high"]
        );
    }
}
