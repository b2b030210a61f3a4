//! The tree of planes that divides a root into patches.

/// Marks a link to a node of the tree.
pub const BRANCH: u32 = 1 << 31;
/// What glass and mirrors have for a patch, and so does the rim by which the tracer grows a face. At a corner, that
/// rim stands out of the next face, and would show the room a wall's sunlit side.
pub const NO_PATCH: u32 = BRANCH - 1;

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub plane: [f32; 4],
    /// What lies below and above the plane: a patch, or a node marked with [`BRANCH`].
    pub links: [u32; 2],
    pub is_cut: bool,
}

/// Where the link to a patch is kept.
#[derive(Clone, Copy, Debug)]
pub enum Parent {
    Root,
    Node { index: u32, side: u8 },
}

#[derive(Clone, Copy, Debug)]
pub struct Patch {
    pub root: u32,
    pub parent: Parent,
    /// The part of the root's box that is halved next: a low corner and, per axis, how often it has been halved.
    pub low: [f32; 3],
    pub halvings: [u8; 3],
}

/// A tree whose links count from its own first node and patch.
pub struct Tree {
    pub top: u32,
    pub nodes: Vec<Node>,
    pub patches: Vec<Patch>,
}
