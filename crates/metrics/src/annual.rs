use serde::{Deserialize, Serialize};

use crate::spread::share_pct;

/// The illuminances that annual metrics count hours against.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Thresholds {
    pub autonomy_lux: f32,
    /// Both ends count as useful.
    pub useful_lux: [f32; 2],
    pub sun_lux: f32,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self { autonomy_lux: 300.0, useful_lux: [100.0, 3000.0], sun_lux: 1000.0 }
    }
}

/// One sensor's year, over its occupied hours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AnnualFigures {
    pub mean_lux: f64,
    pub da_pct: f64,
    pub cda_pct: f64,
    pub udi_pct: f64,
    pub sun_hours: f64,
    pub udi_low_pct: f64,
    pub udi_high_pct: f64,
}

impl AnnualFigures {
    /// From the illuminance, and its direct, unreflected sun, in some hours that are `occupied` or not. The rest of
    /// the `occupied_hours` are dark.
    pub fn of(lux: &[f32], sun_lux: &[f32], occupied: &[bool], occupied_hours: usize, thresholds: &Thresholds) -> Self {
        let Thresholds { autonomy_lux, useful_lux: [low, high], sun_lux: sunny } = *thresholds;
        let mut sum = 0.0;
        let mut credit = 0.0;
        let mut counts = [0_u32; 4];
        for ((&lux, &sun), _) in lux.iter().zip(sun_lux).zip(occupied).filter(|hour| *hour.1) {
            sum += f64::from(lux);
            credit += f64::from(lux.min(autonomy_lux));
            let passes = [lux >= autonomy_lux, lux >= low, lux > high, sun >= sunny];
            counts = std::array::from_fn(|k| counts[k] + u32::from(passes[k]));
        }
        let hours = occupied_hours.max(1) as f64;
        let [autonomous, enough, too_much, sun_hours] = counts.map(f64::from);
        Self {
            mean_lux: sum / hours,
            da_pct: 100.0 * autonomous / hours,
            cda_pct: 100.0 * credit / f64::from(autonomy_lux) / hours,
            udi_pct: 100.0 * (enough - too_much) / hours,
            sun_hours,
            udi_low_pct: 100.0 * (hours - enough) / hours,
            udi_high_pct: 100.0 * too_much / hours,
        }
    }

    /// The mean of each figure over a room, by area.
    pub fn mean(sensors: &[(Self, f64)]) -> Self {
        let area = sensors.iter().map(|own| own.1).sum::<f64>().max(f64::MIN_POSITIVE);
        let mean =
            |figure: fn(&Self) -> f64| sensors.iter().map(|(own, weight)| figure(own) * weight).sum::<f64>() / area;
        Self {
            mean_lux: mean(|sensor| sensor.mean_lux),
            da_pct: mean(|sensor| sensor.da_pct),
            cda_pct: mean(|sensor| sensor.cda_pct),
            udi_pct: mean(|sensor| sensor.udi_pct),
            sun_hours: mean(|sensor| sensor.sun_hours),
            udi_low_pct: mean(|sensor| sensor.udi_low_pct),
            udi_high_pct: mean(|sensor| sensor.udi_high_pct),
        }
    }
}

/// Spatial daylight autonomy: the share of the area whose autonomy reaches `time_pct`.
pub fn sda_pct(da_pct: &[(f64, f64)], time_pct: f64) -> f64 {
    share_pct(da_pct, |da| da >= time_pct)
}

/// Annual sunlight exposure: the share of the area with more sun hours than these.
pub fn ase_pct(sun_hours: &[(f64, f64)], most_hours: f64) -> f64 {
    share_pct(sun_hours, |hours| hours > most_hours)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_by_hand_keeps_its_dark_hours_in_the_denominator() {
        let lux = [75.0, 100.0, 300.0, 3000.0, 3025.0, 9999.0];
        let sun = [0.0, 0.0, 0.0, 999.0, 1000.0, 9000.0];
        let figures = AnnualFigures::of(&lux, &sun, &[true, true, true, true, true, false], 10, &Thresholds::default());
        let expected = AnnualFigures {
            mean_lux: 650.0,
            da_pct: 30.0,
            cda_pct: figures.cda_pct,
            udi_pct: 30.0,
            sun_hours: 1.0,
            udi_low_pct: 60.0,
            udi_high_pct: 10.0,
        };
        assert_eq!(figures, expected);
        approx::assert_relative_eq!(figures.cda_pct, 10.0 * (0.25 + 1.0 / 3.0 + 3.0));
        assert_eq!(
            (sda_pct(&[(49.9, 1.0), (50.0, 1.0)], 50.0), ase_pct(&[(250.0, 3.0), (251.0, 1.0)], 250.0)),
            (50.0, 25.0)
        );
    }
}
