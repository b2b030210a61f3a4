//! Halves patches until none carries more than its share of the light that matters.

use std::ops::Range;

use super::roots::Root;
use super::tree::{BRANCH, Node, Patch, Tree};

/// Light changes across the whole width of a slat or a reveal, however narrow. So patches are shaped as if every
/// root measured at least this much each way...
const LEAST_SCALE_M: f64 = 2.5;
/// ...unless it is as good as flat that way.
const FLAT_M: f64 = 0.004;
/// Faces narrower than this get patches with a smaller share, since each sensor sees another strip of them.
const NARROW_M: f64 = 0.15;
const NARROW_SHARE: f32 = 0.15;
const MOST_HALVINGS: u8 = 20;
/// Fewer samples cannot tell where a patch needs to be finer.
const LEAST_SAMPLES: usize = 6;

/// A point on a patch, and how much of the light that matters leaves from there.
pub trait WeightedPoint: Copy + Send {
    fn point(&self) -> [f32; 3];
    fn share(&self) -> f32;
}

/// The tree that halves a patch as its samples ask, and each new patch's range in them. `None` if it stays whole.
pub fn divide<T: WeightedPoint>(root: &Root, patch: Patch, samples: &mut [T]) -> Option<(Tree, Vec<Range<usize>>)> {
    let tree = Tree { top: 0, nodes: Vec::new(), patches: Vec::new() };
    let mut halver = Halver { root, tree, ranges: Vec::new() };
    let share = samples.iter().map(T::share).sum();
    (share > halver.most_share()).then(|| {
        halver.tree.top = halver.halve(patch, samples, 0, share);
        (halver.tree, halver.ranges)
    })
}

struct Halver<'a> {
    root: &'a Root,
    tree: Tree,
    ranges: Vec<std::ops::Range<usize>>,
}

impl Halver<'_> {
    /// Returns the link to what `patch` became. `first` is where `samples` begins among the original patch's.
    fn halve<T: WeightedPoint>(&mut self, mut patch: Patch, samples: &mut [T], first: usize, share: f32) -> u32 {
        if let Some(axis) =
            self.longest_axis(&patch).filter(|_| share > self.most_share() && samples.len() >= LEAST_SAMPLES)
        {
            patch.halvings[axis] += 1;
            let mut halves = [patch; 2];
            halves[1].low[axis] += 0.5_f32.powi(patch.halvings[axis].into());
            let plane @ [a, b, c, d] = self.root.plane_across(axis, halves[1].low[axis].into()).packed();
            let mut below = 0;
            let mut share_below = 0.0;
            for next in 0..samples.len() {
                let [x, y, z] = samples[next].point();
                let is_below = a * x + b * y + (c * z + d) <= 0.0;
                share_below += if is_below { samples[next].share() } else { 0.0 };
                samples.swap(below, next);
                below += usize::from(is_below);
            }
            let node = self.tree.nodes.len();
            self.tree.nodes.push(Node { plane, links: [0; 2], is_cut: false });
            let (low, high) = samples.split_at_mut(below);
            self.tree.nodes[node].links = [
                self.halve(halves[0], low, first, share_below),
                self.halve(halves[1], high, first + below, share - share_below),
            ];
            return BRANCH | node as u32;
        }
        self.tree.patches.push(patch);
        self.ranges.push(first..first + samples.len());
        self.tree.patches.len() as u32 - 1
    }

    fn most_share(&self) -> f32 {
        let is_narrow = self.root.size.xy().min() < NARROW_M;
        if is_narrow { NARROW_SHARE } else { 1.0 }
    }

    fn longest_axis(&self, patch: &Patch) -> Option<usize> {
        let length = |axis: usize| self.root.size[axis].max(LEAST_SCALE_M) / f64::from(1 << patch.halvings[axis]);
        let divisible = (0..3).filter(|&axis| self.root.size[axis] > FLAT_M && patch.halvings[axis] < MOST_HALVINGS);
        divisible.max_by(|&a, &b| {
            (length(a), self.root.size[a]).partial_cmp(&(length(b), self.root.size[b])).unwrap_or(a.cmp(&b))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Patches;
    use scene::{Material, Scene};

    impl WeightedPoint for [f32; 3] {
        fn point(&self) -> [f32; 3] {
            *self
        }

        fn share(&self) -> f32 {
            0.5
        }
    }

    #[test]
    fn samples_in_one_corner_leave_the_rest_of_a_face_divisible() {
        let mut scene = Scene::default();
        let floor = scene.add_surface(Material::matte("floor", 0.5));
        scene.add_polygon(floor, &[[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [4.0, 4.0, 0.0], [0.0, 4.0, 0.0]]);
        let mut patches = Patches::new(&crate::repair(&scene));
        let spread: Vec<[f32; 3]> =
            (0..1024).map(|k| [(k % 32) as f32 / 8.0 + 0.06, (k / 32) as f32 / 8.0 + 0.06, 0.0]).collect();
        let by_patch = |patches: &Patches, points: &[[f32; 3]]| {
            let mut samples = vec![Vec::new(); patches.count()];
            points.iter().for_each(|&point| samples[patches.lookup().patch_at(0, point) as usize].push(point));
            samples
        };
        for points in [&[[0.1, 0.1, 0.0]; 8][..], &spread] {
            let mut samples = by_patch(&patches, points);
            patches.refine(&mut samples.iter_mut().map(Vec::as_mut_slice).collect::<Vec<_>>());
        }
        assert!(by_patch(&patches, &spread).iter().all(|samples| samples.len() < LEAST_SAMPLES));
    }
}
