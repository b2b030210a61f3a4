//! A four-wide bounding volume hierarchy, collapsed from the binary one that obvhs builds by PLOC.

use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};
use rayon::prelude::*;

use crate::bounds::Bounds;

pub(crate) const WIDTH: usize = 4;
/// Set in a link to a leaf, whose other bits hold its first slot and, in the lowest three, its length.
pub(crate) const LEAF: u32 = 1 << 31;
const MOST_PER_LEAF: u32 = 4;
/// The cost of visiting a node, in tests of one item.
const NODE_COST: f32 = 2.0;
/// An unused child is a point beyond every model.
const NOWHERE: [f32; 6] = [1e20; 6];
/// Its first child is walked first, whichever way a ray goes.
const EMPTY: Node = Node { boxes: [NOWHERE; WIDTH], links: [LEAF; WIDTH], orders: [0b0001_1011; 8], padding: [0; 8] };
/// Half the surface of an item's box, from which it is as large as a floor plate. Parting smaller ones costs time.
const LARGE_M2: f32 = 100.0;
/// Fewer items are not worth two trees.
const LEAST_PARTED: usize = 2000;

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
        let corner = |point: nalgebra::Point3<f32>| <[f32; 3]>::from(point).into();
        let boxes: Vec<Aabb> = boxes.iter().map(|bounds| Aabb::new(corner(bounds.low), corner(bounds.high))).collect();
        let mut bvh = Self { nodes: vec![EMPTY], items: Vec::with_capacity(boxes.len()), deepest_stack: WIDTH };
        // Floor plates get a tree of their own, which is walked first. They then end a ray before it has searched
        // the furniture of other storeys.
        let is_large = |&item: &u32| boxes.len() >= LEAST_PARTED && boxes[item as usize].half_area() >= LARGE_M2;
        let (large, small): (Vec<u32>, Vec<u32>) = (0..boxes.len() as u32).partition(is_large);
        let is_parted = !large.is_empty() && !small.is_empty();
        for (place, items) in [large, small].into_iter().enumerate().filter(|(_, items)| !items.is_empty()) {
            let mut builder = PlocBuilder::with_capacity(items.len());
            let own: Vec<Aabb> = items.iter().map(|&item| boxes[item as usize]).collect();
            let binary = builder.build(PlocSearchDistance::Low, &own, items, SortPrecision::U64, 2);
            if is_parted {
                (bvh.nodes[0].boxes[place], bvh.nodes[0].links[place]) = (corners(&binary, 0), bvh.nodes.len() as u32);
                bvh.nodes.push(EMPTY);
            }
            bvh.collapse(&binary);
        }
        let order = |node: &mut Node| node.orders = std::array::from_fn(|octant| far_to_near(&node.boxes, octant));
        bvh.nodes[usize::from(is_parted)..].par_iter_mut().with_min_len(1024).for_each(order);
        bvh
    }

    /// Copies a binary tree, with its root in the last node.
    fn collapse(&mut self, binary: &Bvh2) {
        let is_leaf = cheapest_leaves(binary);
        let mut waiting = vec![(0, self.nodes.len() - 1, 2)];
        while let Some((source, target, depth)) = waiting.pop() {
            self.deepest_stack = self.deepest_stack.max(depth * WIDTH);
            let (children, count) = widest_children(binary, &is_leaf, source);
            let mut node = EMPTY;
            for (place, &child) in children[..count].iter().enumerate() {
                node.boxes[place] = corners(binary, child);
                node.links[place] = if is_leaf[child] {
                    let first = self.items.len();
                    collect_items(binary, child, &mut self.items);
                    LEAF | (first << 3 | (self.items.len() - first)) as u32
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

fn corners(binary: &Bvh2, index: usize) -> [f32; 6] {
    let Aabb { min, max } = *binary.nodes[index].aabb();
    [min.x, min.y, min.z, max.x, max.y, max.z]
}

/// Which subtrees are cheaper, by the surface area heuristic, as one leaf.
fn cheapest_leaves(binary: &Bvh2) -> Vec<bool> {
    let mut is_leaf = vec![true; binary.nodes.len()];
    let mut count_and_cost = vec![(1, 0.0); binary.nodes.len()];
    // PLOC stores children after their parents.
    for (index, node) in binary.nodes.iter().enumerate().rev() {
        let area = node.aabb().half_area();
        count_and_cost[index].1 = area;
        if !node.is_leaf() {
            let [left, right] = [0, 1].map(|side| count_and_cost[node.first_index as usize + side]);
            let count = left.0 + right.0;
            let apart = NODE_COST * area + left.1 + right.1;
            is_leaf[index] = count <= MOST_PER_LEAF && count as f32 * area <= apart;
            count_and_cost[index] = (count, if is_leaf[index] { count as f32 * area } else { apart });
        }
    }
    is_leaf
}

/// Opens the largest subtree again and again, until a wide node is full.
fn widest_children(binary: &Bvh2, is_leaf: &[bool], source: usize) -> ([usize; WIDTH], usize) {
    let mut children = [source; WIDTH];
    let mut count = 1;
    while count < WIDTH {
        let area = |place: &usize| binary.nodes[children[*place]].aabb().half_area();
        let inner = (0..count).filter(|&place| !is_leaf[children[place]]);
        let Some(largest) = inner.max_by(|a, b| area(a).total_cmp(&area(b))) else { break };
        children[largest] = binary.nodes[children[largest]].first_index as usize;
        children[count] = children[largest] + 1;
        count += 1;
    }
    (children, count)
}

fn collect_items(binary: &Bvh2, index: usize, items: &mut Vec<u32>) {
    let first = binary.nodes[index].first_index as usize;
    if binary.nodes[index].is_leaf() {
        items.push(first as u32);
    } else {
        collect_items(binary, first, items);
        collect_items(binary, first + 1, items);
    }
}

fn far_to_near(boxes: &[[f32; 6]; WIDTH], octant: usize) -> u8 {
    let sign = |axis: usize| if octant >> axis & 1 == 0 { 1.0 } else { -1.0 };
    let distances =
        boxes.map(|corners| (0..3).map(|axis| sign(axis) * (corners[axis] + corners[axis + 3])).sum::<f32>());
    (0..WIDTH).fold(0, |order, child| {
        let is_farther = |&other: &usize| (distances[other], other) > (distances[child], child);
        order | (child as u8) << (2 * (0..WIDTH).filter(is_farther).count())
    })
}
