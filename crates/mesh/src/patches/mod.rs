//! The patches that carry light: a map from a point on a facet's side to a number.
//!
//! Each side belongs to a root, which is one large face or a cluster of small ones. A root holds a tree of planes:
//! first the cuts where other surfaces meet it, so that no patch passes under a wall, then the halvings that
//! [`Patches::refine`] asks for. A grid over each root skips most of the tree.

mod cuts;
mod lookup;
mod map;
mod refine;
mod roots;
mod tree;

pub use lookup::Lookup;
pub use map::Patches;
pub use refine::WeightedPoint;
pub use tree::{BRANCH, NO_PATCH};
