//! Verdicts. Each is computed after its standard, and certifies nothing.

use serde::{Deserialize, Serialize};

use crate::{Spread, share_pct};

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
    fn at_least(name: impl Into<String>, value: f64, target: f64, unit: &str) -> Self {
        Self { name: name.into(), value, unit: unit.to_owned(), target, is_upper_limit: false }
    }

    pub fn is_met(&self) -> bool {
        if self.is_upper_limit { self.value <= self.target } else { self.value >= self.target }
    }
}

impl Verdict {
    fn new(standard: &str, criterion: &str, figures: Vec<Figure>, assumed: impl Into<String>) -> Self {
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

    /// The highest of three levels whose figures are all met. It shows those figures, or else the lowest level's.
    fn graded(
        standard: &str,
        criterion: &str,
        levels: [&str; 3],
        figures: impl Fn(usize) -> Vec<Figure>,
        assumed: String,
    ) -> Self {
        let reached = (0..3).take_while(|&level| figures(level).iter().all(Figure::is_met)).last();
        let verdict = Self::new(standard, criterion, figures(reached.unwrap_or(0)), assumed);
        Self { outcome: reached.map_or(verdict.outcome.clone(), |level| levels[level].to_owned()), ..verdict }
    }
}

pub const EN_17037: &str = "EN 17037";
const EN_LEVELS: [&str; 3] = ["minimum", "medium", "high"];
/// Level `k` needs the illuminance `k + 1` on half of the plane, and the illuminance `k` on 95 % of it.
pub const EN_LUX: [f32; 4] = [100.0, 300.0, 500.0, 750.0];
const EN_AREAS_PCT: [f64; 2] = [50.0, 95.0];
pub const EN_DAYLIGHT_HOURS: usize = 4380;

/// The half of the year with the most diffuse light, as a flag for each hour, and its median illuminance.
pub fn en_daylight_hours(diffuse_lux: &[f64]) -> (Vec<bool>, f64) {
    let mut order: Vec<usize> = (0..diffuse_lux.len()).collect();
    order.sort_by(|&a, &b| diffuse_lux[b].total_cmp(&diffuse_lux[a]));
    order.truncate(EN_DAYLIGHT_HOURS);
    let mut flags = vec![false; diffuse_lux.len()];
    order.iter().for_each(|&hour| flags[hour] = true);
    (flags, Spread::of(order.iter().map(|&hour| diffuse_lux[hour])).median)
}

fn en_levels(criterion: &str, figure: impl Fn(usize, f64) -> Figure, assumed: String) -> Verdict {
    Verdict::graded(
        EN_17037,
        criterion,
        EN_LEVELS,
        |level| vec![figure(level + 1, EN_AREAS_PCT[0]), figure(level, EN_AREAS_PCT[1])],
        assumed,
    )
}

/// Daylight provision, by area first: for each daylight hour, how many of the sensors reach each of [`EN_LUX`].
pub fn en_provision(reached_by_hour: &[[u32; 4]], sensors: usize) -> Verdict {
    let figure = |lux: usize, area_pct: f64| {
        let hours = reached_by_hour
            .iter()
            .filter(|reached| 100.0 * f64::from(reached[lux]) >= area_pct * sensors as f64)
            .count();
        Figure::at_least(
            format!("hours with {} lx on {area_pct} % of the plane", EN_LUX[lux]),
            hours as f64,
            EN_DAYLIGHT_HOURS as f64 / 2.0,
            "h",
        )
    };
    en_levels(
        "daylight provision, by illuminance",
        figure,
        "area first, over the 4,380 hours with the most diffuse light; no blinds".into(),
    )
}

/// Daylight provision, by time first: for each sensor, in how many daylight hours it reaches each of [`EN_LUX`].
pub fn en_provision_by_time(hours_by_sensor: &[[u32; 4]]) -> Verdict {
    let figure = |lux: usize, area_pct: f64| {
        let share = share_pct(hours_by_sensor, |hours| 2 * hours[lux] as usize >= EN_DAYLIGHT_HOURS);
        Figure::at_least(format!("plane with {} lx for 2,190 hours", EN_LUX[lux]), share, area_pct, "%")
    };
    en_levels(
        "daylight provision, by illuminance, time first",
        figure,
        "each sensor's hours are counted first, as Honeybee does; no blinds".into(),
    )
}

pub fn en_provision_by_daylight_factor(factors_pct: &[f64], median_diffuse_lux: f64) -> Verdict {
    let figure = |lux: usize, area_pct: f64| {
        let needed_pct = 100.0 * f64::from(EN_LUX[lux]) / median_diffuse_lux;
        Figure::at_least(
            format!("plane with a daylight factor of {needed_pct:.2} %"),
            share_pct(factors_pct, |&factor| factor >= needed_pct),
            area_pct,
            "%",
        )
    };
    en_levels(
        "daylight provision, by daylight factor",
        figure,
        format!("overcast sky; median diffuse illuminance {median_diffuse_lux:.0} lx"),
    )
}

/// The largest cell of an EN 17037 grid for a plane whose longer side is this long.
pub fn en_grid_spacing_m(side_m: f64) -> f64 {
    (0.5 * 5_f64.powf(side_m.log10())).min(10.0)
}

pub fn en_sunlight(hours: f64, date: &str) -> Verdict {
    let assumed = format!(
        "cloudless {date}; at the middle of each window's inner face, 1.2 m above the floor or 0.3 m above the sill"
    );
    Verdict::graded(
        EN_17037,
        "exposure to sunlight",
        EN_LEVELS,
        |level| vec![Figure::at_least("sunlight", hours, [1.5, 3.0, 4.0][level], "h")],
        assumed,
    )
}

/// Spatial daylight autonomy: the share of the area whose autonomy reaches `time_pct`.
pub fn sda_pct(da_pct: impl IntoIterator<Item = f64>, time_pct: f64) -> f64 {
    share_pct(da_pct, |da| da >= time_pct)
}

/// Annual sunlight exposure: the share of the area with more sun hours than these.
pub fn ase_pct(sun_hours: impl IntoIterator<Item = f64>, most_hours: f64) -> f64 {
    share_pct(sun_hours, |hours| hours > most_hours)
}

/// LM-83 lets no more than this share of a room's sensors have direct sun.
pub const LM83_SUNLIT_SHARE: f64 = 0.02;

/// The window groups to close, as bits, so that at most 2 % of a room's sensors get direct sun.
///
/// `sunlit[group]` counts the sensors that the sun reaches through that group. The worst are closed first.
pub fn lm83_closed_groups(sunlit: &[u32], sensors: usize) -> u32 {
    let mut closed = 0;
    let mut left = sunlit.iter().sum::<u32>();
    while f64::from(left) > LM83_SUNLIT_SHARE * sensors as f64 {
        let Some(worst) = (0..sunlit.len()).filter(|group| closed >> group & 1 == 0).max_by_key(|&group| sunlit[group])
        else {
            break;
        };
        closed = closed | 1 << worst;
        left = left - sunlit[worst];
    }
    closed
}

fn ase_figure(ase_pct: f64) -> Figure {
    Figure { is_upper_limit: true, ..Figure::at_least("ASE 1000,250", ase_pct, 10.0, "%") }
}

pub fn lm83(sda_pct: f64, ase_pct: f64, assumed: &str) -> [Verdict; 2] {
    let sda = |level: usize| vec![Figure::at_least("sDA 300/50%", sda_pct, [55.0, 75.0, f64::MAX][level], "%")];
    [
        Verdict::graded(
            "LM-83",
            "spatial daylight autonomy",
            ["nominally acceptable", "preferred", ""],
            sda,
            assumed.to_owned(),
        ),
        Verdict::new("LM-83", "annual sunlight exposure", vec![ase_figure(ase_pct)], "blinds open"),
    ]
}

pub fn leed(sda_pct: f64, ase_pct: f64, assumed: &str) -> Verdict {
    let sda = |level: usize| vec![Figure::at_least("sDA 300/50%", sda_pct, [40.0, 55.0, 75.0][level], "%")];
    let mut verdict = Verdict::graded(
        "LEED v4.1",
        "daylight, option 1",
        ["1 point", "2 points", "3 points"],
        sda,
        assumed.to_owned(),
    );
    verdict.figures.push(ase_figure(ase_pct));
    if verdict.passes && !ase_figure(ase_pct).is_met() {
        verdict.outcome += ", with a written answer on glare";
    }
    verdict
}

/// The best 80 % of the plane is the area that must comply.
pub fn breeam(factors_pct: &[f64]) -> Verdict {
    let mut best = factors_pct.to_vec();
    best.sort_by(|a, b| b.total_cmp(a));
    best.truncate((4 * best.len()).div_ceil(5));
    let area = Spread::of(best);
    let whole = Spread::of(factors_pct.iter().copied());
    let figures = vec![
        Figure::at_least("mean daylight factor", whole.mean, 2.0, "%"),
        Figure::at_least("uniformity over the best 80 % of the plane", area.uniformity, 0.3, ""),
    ];
    Verdict::new(
        "BREEAM",
        "daylight factor",
        figures,
        "overcast sky; the mean is over the whole plane, which is the cautious reading",
    )
}

pub fn vertical_sky_component(window: &str, vsc_pct: f64) -> Verdict {
    let figures = vec![Figure::at_least("vertical sky component", vsc_pct, 27.0, "%")];
    Verdict::new(
        "BRE",
        &format!("vertical sky component, {window}"),
        figures,
        "overcast sky, no reflections, at the centre of the opening's outer face",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `hours` in which so many of 100 sensors reach each illuminance, and the other daylight hours dark.
    fn provision(hours: usize, reached: [u32; 4]) -> String {
        en_provision(&[vec![reached; hours], vec![[0; 4]; EN_DAYLIGHT_HOURS - hours]].concat(), 100).outcome
    }

    #[test]
    fn en_17037_provision_needs_both_areas_for_half_of_the_hours() {
        assert_eq!(provision(2190, [95, 50, 0, 0]), "minimum");
        for (hours, reached) in [(2189, [95, 50, 0, 0]), (2190, [94, 50, 0, 0]), (2190, [95, 49, 0, 0])] {
            assert_eq!(provision(hours, reached), "not met");
        }
        assert_eq!([provision(2190, [100, 95, 50, 0]), provision(2190, [100, 94, 50, 0])], ["medium", "minimum"]);
        assert_eq!([provision(2190, [100, 100, 95, 50]), provision(2190, [100, 100, 95, 49])], ["high", "medium"]);
    }

    #[test]
    fn en_17037_by_time_counts_each_sensor_s_hours() {
        let room = |hours| [vec![[2190, hours, 0, 0]; 10], vec![[2190, 0, 0, 0]; 9], vec![[0; 4]]].concat();
        assert_eq!([2190, 2189].map(|hours| en_provision_by_time(&room(hours)).outcome), ["minimum", "not met"]);
    }

    #[test]
    fn london_needs_daylight_factors_of_2_1_and_0_7() {
        let outcome =
            |half, rest| en_provision_by_daylight_factor(&[[half; 10], [rest; 10]].concat(), 14_100.0).outcome;
        assert_eq!([outcome(2.13, 0.71), outcome(2.12, 0.71), outcome(2.13, 0.70)], ["minimum", "not met", "not met"]);
        let (flags, median) = en_daylight_hours(&(0..8760).map(f64::from).collect::<Vec<_>>());
        assert_eq!((flags[4379], flags[4380], median), (false, true, 6569.5));
        approx::assert_relative_eq!(en_grid_spacing_m(10.0), 2.5);
    }

    #[test]
    fn sunlight_is_graded_at_one_and_a_half_three_and_four_hours() {
        assert_eq!(
            [1.49, 1.5, 2.99, 3.0, 3.99, 4.0].map(|hours| en_sunlight(hours, "").outcome),
            ["not met", "minimum", "minimum", "medium", "medium", "high"]
        );
    }

    #[test]
    fn leed_gives_points_at_40_55_and_75() {
        assert_eq!(
            [39.9, 40.0, 54.9, 55.0, 74.9, 75.0].map(|sda| leed(sda, 10.0, "").outcome),
            ["not met", "1 point", "1 point", "2 points", "2 points", "3 points"]
        );
        assert_eq!(leed(80.0, 10.1, "").outcome, "3 points, with a written answer on glare");
        assert_eq!((sda_pct([49.9, 50.0], 50.0), ase_pct([250.0, 251.0], 250.0)), (50.0, 50.0));
        assert_eq!(
            [lm83(54.9, 10.1, ""), lm83(55.0, 10.0, "")].map(|both| both.map(|verdict| verdict.passes)),
            [[false; 2], [true; 2]]
        );
    }

    #[test]
    fn blinds_close_only_until_two_per_cent_are_left_in_the_sun() {
        assert_eq!(
            [[2, 0], [1, 2], [30, 2], [3, 30]].map(|sunlit| lm83_closed_groups(&sunlit, 100)),
            [0b00, 0b10, 0b01, 0b11]
        );
    }

    #[test]
    fn breeam_needs_two_per_cent_and_a_uniformity_of_0_3() {
        let rooms = [[2.0; 5], [1.99; 5], [3.7, 3.7, 3.7, 0.91, 0.0], [3.7, 3.7, 3.7, 0.89, 0.0]];
        assert_eq!(rooms.map(|factors| breeam(&factors).passes), [true, false, true, false]);
        assert_eq!([27.0, 26.9].map(|vsc| vertical_sky_component("", vsc).passes), [true, false]);
    }
}
