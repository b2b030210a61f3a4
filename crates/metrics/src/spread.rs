use serde::{Deserialize, Serialize};

/// Figures over the sensors of a room, each of which stands for the same area.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub mean: f64,
    pub median: f64,
    pub minimum: f64,
    pub maximum: f64,
    /// The minimum over the mean; 0 in the dark.
    pub uniformity: f64,
}

impl Spread {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.into_iter().collect();
        values.sort_unstable_by(f64::total_cmp);
        let [minimum, .., maximum] = values[..] else {
            return values.first().map_or(Self::default(), |&only| Self::of([only; 2]));
        };
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let count = values.len();
        let median = (values[(count - 1) / 2] + values[count / 2]) / 2.0;
        Self { mean, median, minimum, maximum, uniformity: if mean > 0.0 { minimum / mean } else { 0.0 } }
    }
}

/// The percentage of some things that pass a test; 0 if there are none.
pub fn share_pct<T>(things: impl IntoIterator<Item = T>, passes: impl Fn(T) -> bool) -> f64 {
    let (passed, all) =
        things.into_iter().fold((0_u32, 0_u32), |(passed, all), thing| (passed + u32::from(passes(thing)), all + 1));
    100.0 * f64::from(passed) / f64::from(all.max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spread_by_hand() {
        assert_eq!(
            Spread::of([8.0, 1.0, 3.0, 4.0]),
            Spread { mean: 4.0, median: 3.5, minimum: 1.0, maximum: 8.0, uniformity: 0.25 }
        );
        assert_eq!(Spread::of([2.0]).median, 2.0);
        assert_eq!(Spread::of([0.0, 0.0]), Spread::default());
    }
}
