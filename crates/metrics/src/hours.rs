//! Counts of the daylight hours in which sensors reach an illuminance.

use crate::spread::Spread;

/// Half of a year.
pub const DAYLIGHT_HOURS: usize = 4380;

/// The half of the year with the most diffuse light, as a flag for each hour, and its median illuminance.
pub fn daylight_hours(diffuse_lux: &[f64]) -> (Vec<bool>, f64) {
    let mut order: Vec<usize> = (0..diffuse_lux.len()).collect();
    order.sort_by(|&a, &b| diffuse_lux[b].total_cmp(&diffuse_lux[a]));
    order.truncate(DAYLIGHT_HOURS);
    let mut flags = vec![false; diffuse_lux.len()];
    order.iter().for_each(|&hour| flags[hour] = true);
    (flags, Spread::of(order.iter().map(|&hour| diffuse_lux[hour])).median)
}

/// How often the sensors of a plane reach one illuminance.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reaching {
    /// For each sensor, in no order: in how many daylight hours.
    pub hours_by_sensor: Vec<u32>,
    /// For each hour: how many sensors, if it is a daylight hour.
    pub sensors_by_hour: Vec<u32>,
}

impl Reaching {
    /// From each sensor's illuminance in some hours.
    pub fn count<'a>(level_lux: f32, sensors: impl Iterator<Item = &'a [f32]>, is_daylight: &[bool]) -> Self {
        let mut sensors_by_hour = vec![0; is_daylight.len()];
        let count = |lux: &[f32]| {
            let mut hours = 0;
            for ((sensors, &lux), &is_daylight) in sensors_by_hour.iter_mut().zip(lux).zip(is_daylight) {
                let reached = u32::from((lux >= level_lux) & is_daylight);
                *sensors += reached;
                hours += reached;
            }
            hours
        };
        Self { hours_by_sensor: sensors.map(count).collect(), sensors_by_hour }
    }

    /// Takes in more sensors.
    pub fn add(&mut self, other: &Self) {
        self.hours_by_sensor.extend(&other.hours_by_sensor);
        self.sensors_by_hour.resize(other.sensors_by_hour.len(), 0);
        self.sensors_by_hour.iter_mut().zip(&other.sensors_by_hour).for_each(|(sum, count)| *sum += count);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_brighter_half_of_the_year_counts() {
        let (flags, median) = daylight_hours(&(0..8760).map(f64::from).collect::<Vec<_>>());
        assert_eq!((flags[4379], flags[4380], median), (false, true, 6569.5));
        let count = |lux: &[f32]| Reaching::count(300.0, std::iter::once(lux), &[true, true, false]);
        let mut both = count(&[300.0, 299.0, 900.0]);
        both.add(&count(&[400.0; 3]));
        assert_eq!(both, Reaching { hours_by_sensor: vec![1, 2], sensors_by_hour: vec![2, 1, 0] });
    }
}
