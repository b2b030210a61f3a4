/// The root of all random numbers. Each piece of work draws its own seed from it, so threads change nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seed(pub u32);

impl Seed {
    /// The seed of the piece of work that these numbers name.
    pub fn of(self, names: [usize; 3]) -> u64 {
        let mix = |seed: u64, name: usize| fastrand::Rng::with_seed(seed ^ name as u64).u64(..);
        names.into_iter().fold(u64::from(self.0) << 32 | 0x4845_4D49, mix)
    }
}
