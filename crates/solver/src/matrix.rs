pub type Matrix = sprs::CsMatI<f32, u32, usize>;

/// Some rows of `F`, and the patch that each belongs to.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub form_factors: &'a Matrix,
    pub patches: &'a [u32],
}
