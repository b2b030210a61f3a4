/// Which hours of a year are occupied, from midnight on 1 January, local standard time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule(pub Vec<bool>);

impl Schedule {
    /// From one o'clock to another, past midnight if the second is the earlier, on the days that `is_open`.
    ///
    /// The clock is an hour ahead on the days that `is_summer_time`. Days count from 0.
    pub fn daily(
        hours: usize,
        [start, end]: [f64; 2],
        is_open: impl Fn(usize) -> bool,
        is_summer_time: impl Fn(usize) -> bool,
    ) -> Self {
        let is_occupied = |hour: usize| {
            let clock = ((hour + usize::from(is_summer_time(hour / 24))) % 24) as f64 + 0.5;
            is_open(hour / 24)
                && if start <= end { (start..end).contains(&clock) } else { !(end..start).contains(&clock) }
        };
        Self((0..hours).map(is_occupied).collect())
    }

    pub fn count(&self) -> usize {
        self.0.iter().filter(|&&is_occupied| is_occupied).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn office_hours_are_3650_a_year_and_move_with_the_clock() {
        let standard = Schedule::daily(8760, [8.0, 18.0], |_| true, |_| false);
        assert_eq!(
            (standard.count(), &standard.0[7..9], &standard.0[17..19]),
            (3650, &[false, true][..], &[true, false][..])
        );
        let summer = Schedule::daily(24, [8.0, 18.0], |_| true, |_| true);
        assert!(summer.0[7] && !summer.0[17]);
        assert_eq!(Schedule::daily(48, [22.0, 4.0], |day| day == 0, |_| false).count(), 6);
    }
}
