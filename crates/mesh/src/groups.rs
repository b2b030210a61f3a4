/// Numbers sorted into groups, in one allocation.
#[derive(Clone, Debug, Default)]
pub struct Groups {
    starts: Vec<u32>,
    members: Vec<u32>,
}

impl Groups {
    /// Takes `(group, member)` pairs. Members keep their order within a group.
    pub fn new(count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; count + 2];
        pairs.clone().for_each(|(group, _)| starts[group as usize + 2] += 1);
        for group in 2..starts.len() {
            starts[group] += starts[group - 1];
        }
        let mut members = vec![0; starts[count + 1] as usize];
        pairs.for_each(|(group, member)| {
            let next = &mut starts[group as usize + 1];
            members[*next as usize] = member;
            *next += 1;
        });
        starts.pop();
        Self { starts, members }
    }

    /// Groups the numbers from 0 by the group that `labels` gives each.
    pub fn by_label(count: usize, labels: impl Iterator<Item = u32> + Clone) -> Self {
        Self::new(count, labels.zip(0..))
    }

    pub fn count(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    /// Of all groups, one after another.
    pub fn members(&self) -> &[u32] {
        &self.members
    }

    /// Where a group begins among the [`members`](Self::members).
    pub fn start(&self, group: usize) -> usize {
        self.starts[group] as usize
    }

    pub fn of(&self, group: usize) -> &[u32] {
        &self.members[self.starts[group] as usize..self.starts[group + 1] as usize]
    }
}

/// Renumbers labels below `labels.len()` from 0, in order of appearance, and returns how many there are.
pub fn compact(labels: &mut [u32]) -> usize {
    let mut numbers = vec![u32::MAX; labels.len()];
    let mut count = 0;
    for label in labels {
        let number = &mut numbers[*label as usize];
        if *number == u32::MAX {
            *number = count;
            count += 1;
        }
        *label = *number;
    }
    count as usize
}
