//! A four-wide bounding volume hierarchy, collapsed from a binary one.

use rayon::prelude::*;

use crate::bounds::Bounds;
use crate::partition::{BY_SIZE, Item, Subtree, partition, parts};

pub(crate) const WIDTH: usize = 4;
/// Set in a link to a leaf, whose other bits hold its first slot and, in the lowest three, its length.
pub(crate) const LEAF: u32 = 1 << 31;
/// An unused child is a point beyond every model.
const NOWHERE: [f32; 6] = [1e20; 6];
const EMPTY: Node = Node { boxes: [NOWHERE; WIDTH], links: [LEAF; WIDTH], orders: [0b0001_1011; 8], padding: [0; 8] };

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Node {
    /// The low and the high corner of each child.
    pub boxes: [[f32; 6]; WIDTH],
    pub links: [u32; WIDTH],
    /// For rays into each octant, the children from the farthest to the nearest, in two bits each.
    pub orders: [u8; 8],
    padding: [u8; 8],
}

pub struct Bvh {
    pub(crate) nodes: Vec<Node>,
    /// The item in each slot.
    pub(crate) items: Vec<u32>,
    /// The most links that a walk can have waiting.
    pub(crate) deepest_stack: usize,
}

impl Bvh {
    /// Builds over items numbered as their boxes are.
    pub fn new(boxes: &[Bounds]) -> Self {
        let item = |(number, bounds)| Item::new(bounds, number);
        let mut items: Vec<Item> = boxes.par_iter().with_min_len(4096).enumerate().map(item).collect();
        let mut bvh = Self { nodes: vec![EMPTY], items: Vec::new(), deepest_stack: WIDTH };
        if !items.is_empty() {
            bvh.collapse(&partition(&mut items));
        }
        Self { items: items.iter().map(|item| item.number).collect(), ..bvh }
    }

    fn collapse(&mut self, tree: &[Subtree]) {
        let mut waiting = vec![(0, 0, 1)];
        while let Some((source, target, depth)) = waiting.pop() {
            self.deepest_stack = self.deepest_stack.max(depth * WIDTH);
            let (children, count) = widest_children(tree, source);
            let mut node = Node { orders: far_to_near(tree, source, &children[..count]), ..EMPTY };
            for (place, &child) in children[..count].iter().enumerate() {
                let Subtree { corners, first_item, items, is_leaf, .. } = tree[child];
                node.boxes[place] = corners.low_and_high();
                node.links[place] = if is_leaf {
                    LEAF | first_item << 3 | items
                } else {
                    waiting.push((child, self.nodes.len(), depth + 1));
                    self.nodes.push(EMPTY);
                    self.nodes.len() as u32 - 1
                };
            }
            self.nodes[target] = node;
        }
    }

    /// Calls `visit` with every item whose box overlaps `bounds`, and with a few that lie beside those.
    pub fn near(&self, bounds: &Bounds, mut visit: impl FnMut(usize)) {
        self.near_below(0, bounds, &mut visit);
    }

    fn near_below(&self, link: u32, bounds: &Bounds, visit: &mut impl FnMut(usize)) {
        if link & LEAF != 0 {
            return self.items[slots(link)].iter().for_each(|&item| visit(item as usize));
        }
        let node = &self.nodes[link as usize];
        for (&[x0, y0, z0, x1, y1, z1], &child) in node.boxes.iter().zip(&node.links) {
            if bounds.overlaps(&Bounds { low: [x0, y0, z0].into(), high: [x1, y1, z1].into() }) {
                self.near_below(child, bounds, visit);
            }
        }
    }
}

#[inline(always)]
pub(crate) fn slots(leaf_link: u32) -> std::ops::Range<usize> {
    let first = ((leaf_link & !LEAF) >> 3) as usize;
    first..first + (leaf_link & 7) as usize
}

/// Opens the largest subtree again and again, until a wide node is full.
fn widest_children(tree: &[Subtree], source: usize) -> ([usize; WIDTH], usize) {
    let mut children = [source; WIDTH];
    let mut count = 1;
    while count < WIDTH {
        let area = |place: &usize| tree[children[*place]].corners.half_area();
        let inner = (0..count).filter(|&place| !tree[children[place]].is_leaf);
        let Some(largest) = inner.max_by(|a, b| area(a).total_cmp(&area(b))) else { break };
        [children[largest], children[count]] = parts(tree, children[largest]);
        count += 1;
    }
    (children, count)
}

/// Each split's nearer part is walked first. Large items come before small ones, as walls end a ray before it has
/// searched the furniture of other rooms.
fn far_to_near(tree: &[Subtree], source: usize, children: &[usize]) -> [u8; 8] {
    fn add(tree: &[Subtree], place: usize, children: &[usize], octant: usize, order: u8) -> u8 {
        if let Some(child) = children.iter().position(|&child| child == place) {
            return order << 2 | child as u8;
        }
        let (mut parts, axis) = (parts(tree, place), usize::from(tree[place].axis));
        if axis != BY_SIZE && octant >> axis & 1 == 1 {
            parts.reverse();
        }
        parts.into_iter().fold(order, |order, part| add(tree, part, children, octant, order))
    }
    let unused = (children.len()..WIDTH).fold(0, |order, child| order << 2 | child as u8);
    std::array::from_fn(|octant| add(tree, source, children, octant, unused))
}
