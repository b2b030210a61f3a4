//! A binary tree over boxes, split from the top by the binned surface area heuristic (Wald 2007).
//!
//! Buildings mix walls with door handles. So boxes are parted by their size too, wherever that is cheaper than by place.

use crate::bounds::Bounds;

/// The fourth way to part items, after x, y and z.
pub(crate) const BY_SIZE: usize = 3;
const MOST_PER_LEAF: usize = 4;
/// The cost of visiting a node, in tests of one item.
const NODE_COST: f32 = 2.0;
/// Fewer items are not worth a task of their own.
const LEAST_SHARED: usize = 2048;

/// The low corner and the negative of the high one, so that a union is one minimum.
#[derive(Clone, Copy)]
pub(crate) struct Corners([f32; 8]);

impl Corners {
    const EMPTY: Self = Self([f32::INFINITY; 8]);

    #[inline(always)]
    fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|k| if other.0[k] < self.0[k] { other.0[k] } else { self.0[k] }))
    }

    #[inline(always)]
    pub fn half_area(&self) -> f32 {
        let [x, y, z] = [0, 1, 2].map(|axis| -self.0[axis + 4] - self.0[axis]);
        x * y + y * z + z * x
    }

    pub fn low_and_high(&self) -> [f32; 6] {
        let [x0, y0, z0, _, x1, y1, z1, _] = self.0;
        [x0, y0, z0, -x1, -y1, -z1]
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Item {
    corners: Corners,
    /// What it is sorted by for each way of parting.
    keys: [f32; 4],
    pub number: u32,
}

impl Item {
    pub fn new(Bounds { low, high }: &Bounds, number: usize) -> Self {
        let corners = Corners([low.x, low.y, low.z, 0.0, -high.x, -high.y, -high.z, 0.0]);
        let smallness = -(corners.half_area() + 1e-6).ln();
        Self { corners, keys: (low.coords + high.coords).push(smallness).into(), number: number as u32 }
    }
}

/// A subtree of `n` items takes `2 n - 1` places: its root, its first part, and its second.
#[derive(Clone, Copy)]
pub(crate) struct Subtree {
    pub corners: Corners,
    pub first_item: u32,
    pub items: u32,
    /// Along which axis its first part comes before its second, or [`BY_SIZE`] if that has the larger items.
    pub axis: u8,
    pub is_leaf: bool,
}

/// The places of a subtree's two parts.
pub(crate) fn parts(tree: &[Subtree], place: usize) -> [usize; 2] {
    [place + 1, place + 2 * tree[place + 1].items as usize]
}

/// Reorders at least one item so that those of each subtree are together.
pub(crate) fn partition(items: &mut [Item]) -> Vec<Subtree> {
    let unset = Subtree { corners: Corners::EMPTY, first_item: 0, items: 0, axis: 0, is_leaf: true };
    let mut tree = vec![unset; 2 * items.len() - 1];
    build(items, 0, &mut tree);
    tree
}

/// Returns the subtree's cost.
fn build(items: &mut [Item], first_item: u32, tree: &mut [Subtree]) -> f32 {
    let count = items.len();
    if let [item] = items {
        tree[0] = Subtree { corners: item.corners, first_item, items: 1, axis: 0, is_leaf: true };
        return item.corners.half_area();
    }
    let (axis, firsts) = match count {
        ..=8 => split::<4>(items),
        9..=64 => split::<8>(items),
        _ => split::<32>(items),
    };
    let (own, others) = items.split_at_mut(firsts);
    let (own_tree, others_tree) = tree[1..].split_at_mut(2 * firsts - 1);
    let mut first = || build(own, first_item, own_tree);
    let mut second = || build(others, first_item + firsts as u32, others_tree);
    let costs = if count < LEAST_SHARED { (first(), second()) } else { rayon::join(first, second) };
    let corners = own_tree[0].corners.union(others_tree[0].corners);
    let (apart, together) = (NODE_COST * corners.half_area() + costs.0 + costs.1, count as f32 * corners.half_area());
    let is_leaf = count <= MOST_PER_LEAF && together <= apart;
    tree[0] = Subtree { corners, first_item, items: count as u32, axis: axis as u8, is_leaf };
    if is_leaf { together } else { apart }
}

/// Moves the first part of the cheapest split to the front, and returns its axis and its length.
fn split<const BINS: usize>(items: &mut [Item]) -> (usize, usize) {
    let range = |Item { keys, .. }: &Item| Corners(std::array::from_fn(|k| if k < 4 { keys[k] } else { -keys[k - 4] }));
    let range = items.iter().map(range).fold(Corners::EMPTY, Corners::union).0;
    let scales: [f32; 4] = std::array::from_fn(|axis| BINS as f32 / (-range[axis + 4] - range[axis] + 1e-20));
    let bin =
        |item: &Item, axis: usize| (((item.keys[axis] - range[axis]) * scales[axis]) as u32 as usize).min(BINS - 1);
    let mut bins = [[(Corners::EMPTY, 0_u32); BINS]; 4];
    for item in &*items {
        for (axis, bins) in bins.iter_mut().enumerate() {
            let own = &mut bins[bin(item, axis)];
            *own = (own.0.union(item.corners), own.1 + 1);
        }
    }
    let mut best = (f32::INFINITY, 0, 0);
    for (axis, bins) in bins.iter().enumerate() {
        let mut costs = [0.0; BINS];
        let [mut below, mut above] = [(Corners::EMPTY, 0); 2];
        for step in 0..BINS - 1 {
            for (side, own, border) in [(&mut below, step, step + 1), (&mut above, BINS - 1 - step, BINS - 1 - step)] {
                *side = (side.0.union(bins[own].0), side.1 + bins[own].1);
                costs[border] += if side.1 == 0 { f32::INFINITY } else { side.0.half_area() * side.1 as f32 };
            }
        }
        for (border, &cost) in costs.iter().enumerate().skip(1) {
            best = if cost < best.0 { (cost, axis, border) } else { best };
        }
    }
    let (_, axis, border) = best;
    let mut firsts = 0;
    for place in 0..items.len() {
        let is_first = bin(&items[place], axis) < border;
        items.swap(firsts, place);
        firsts += usize::from(is_first);
    }
    // Boxes that are all alike have no cheapest split.
    (axis, if firsts == 0 { items.len() / 2 } else { firsts })
}

#[cfg(test)]
mod tests {
    use nalgebra::Point3;

    use super::*;

    fn tree(boxes: impl Iterator<Item = [[f32; 3]; 2]>) -> Vec<Subtree> {
        let item = |(number, corners): (usize, [[f32; 3]; 2])| {
            let [low, high] = corners.map(Point3::from);
            Item::new(&Bounds { low, high }, number)
        };
        partition(&mut boxes.enumerate().map(item).collect::<Vec<_>>())
    }

    #[test]
    fn boxes_that_are_all_alike_are_halved() {
        let tree = tree(std::iter::repeat_n([[0.0; 3], [1.0; 3]], 1000));
        assert_eq!(parts(&tree, 0).map(|part| tree[part].items), [500; 2]);
    }

    #[test]
    fn large_boxes_are_parted_from_the_small_ones_among_them_and_come_first() {
        let around = |k: u16, reach: f32| [-reach, reach].map(|off| [k % 5, k % 7, k % 9].map(|c| f32::from(c) + off));
        let (small, large) = ((0..400).map(|k| around(k, 0.1)), (0..20).map(|k| around(k, 30.0)));
        let tree = tree(small.chain(large));
        assert_eq!((usize::from(tree[0].axis), tree[1].items), (BY_SIZE, 20));
    }
}
