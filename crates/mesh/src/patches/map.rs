use rayon::prelude::*;

use super::lookup::{Grids, Lookup};
use super::refine::WeightedPoint;
use super::roots::Root;
use super::tree::{BRANCH, NO_PATCH, Node, Parent, Patch, Tree};
use super::{cuts, refine, roots};
use crate::convex::{Convex, Plane};
use crate::model::Model;

#[derive(Clone)]
pub struct Patches {
    root_of_side: Vec<u32>,
    roots: Vec<Root>,
    nodes: Vec<Node>,
    patches: Vec<Patch>,
    grids: Grids,
}

impl Patches {
    /// One patch for each piece into which other surfaces cut a root.
    pub fn new(model: &Model) -> Self {
        let ((roots, root_of_side), cutters) = rayon::join(|| roots::find(model), || cuts::Cutters::new(model));
        let trees: Vec<Tree> =
            roots.par_iter().enumerate().map(|(number, root)| cutters.cut(number as u32, root)).collect();
        let mut patches =
            Self { root_of_side, roots, nodes: Vec::new(), patches: Vec::new(), grids: Default::default() };
        for tree in trees {
            if patches.roots[tree.patches[0].root as usize].top == NO_PATCH {
                continue;
            }
            let patch = patches.patches.len();
            patches.patches.push(tree.patches[0]);
            patches.graft(patch, tree);
        }
        patches.grids = Grids::new(&patches.roots, &patches.nodes, &patches.patches);
        patches
    }

    /// Halves patches until the samples of each have shares that sum to 1 or less.
    ///
    /// `samples[patch]` is sorted so that each new patch's samples lie together. The result gives, for each patch
    /// after the change, the patch it came from and its range in that one's samples. A half that has none is a
    /// patch all the same: left with its sibling, it could never be parted from it by a later pass.
    pub fn refine<T: WeightedPoint>(&mut self, samples: &mut [&mut [T]]) -> Vec<(usize, std::ops::Range<usize>)> {
        let divide = |(patch, samples): (&Patch, &mut &mut [T])| {
            refine::divide(&self.roots[patch.root as usize], *patch, samples)
        };
        let trees: Vec<_> = self.patches.par_iter().zip(samples.par_iter_mut()).with_max_len(8).map(divide).collect();
        let mut origins: Vec<_> = samples.iter().map(|samples| 0..samples.len()).enumerate().collect();
        for (patch, (tree, ranges)) in trees.into_iter().enumerate().filter_map(|(patch, tree)| Some((patch, tree?))) {
            origins[patch].1 = ranges[0].clone();
            origins.extend(ranges.into_iter().skip(1).map(|range| (patch, range)));
            self.graft(patch, tree);
        }
        self.grids = Grids::new(&self.roots, &self.nodes, &self.patches);
        origins
    }

    pub fn lookup(&self) -> Lookup<'_> {
        self.grids.lookup(&self.root_of_side)
    }

    pub fn count(&self) -> usize {
        self.patches.len()
    }

    /// The same for patches that were halved from one, and so have one material and no wall between them.
    pub fn root(&self, patch: usize) -> u32 {
        self.patches[patch].root
    }

    /// The number of the material that a patch shows.
    pub fn material(&self, patch: usize) -> usize {
        self.roots[self.patches[patch].root as usize].material as usize
    }

    /// Puts a tree in the place of a patch. The tree's first patch inherits the number; the others come last.
    fn graft(&mut self, patch: usize, tree: Tree) {
        let first_node = self.nodes.len() as u32;
        let first_patch = self.patches.len() as u32;
        let relink = |link: u32| match link {
            0 => patch as u32,
            _ if link & BRANCH != 0 => link + first_node,
            _ => link + first_patch - 1,
        };
        let Patch { root, parent, .. } = self.patches[patch];
        match parent {
            Parent::Root => self.roots[root as usize].top = relink(tree.top),
            Parent::Node { index, side } => self.nodes[index as usize].links[usize::from(side)] = relink(tree.top),
        }
        self.patches[patch] = Patch { parent, ..tree.patches[0] };
        self.patches.extend(&tree.patches[1..]);
        for node in tree.nodes {
            let index = self.nodes.len() as u32;
            let links = node.links.map(relink);
            for (side, link) in (0..).zip(links).filter(|(_, link)| link & BRANCH == 0) {
                self.patches[link as usize].parent = Parent::Node { index, side };
            }
            self.nodes.push(Node { links, ..node });
        }
    }

    /// Calls `visit` with each patch on a side and the part of the facet that it covers.
    pub fn pieces(&self, model: &Model, side: usize, mut visit: impl FnMut(usize, &Convex)) {
        let mut waiting = vec![(self.roots[self.root_of_side[side] as usize].top, model.outline(side / 2))];
        while let Some((link, outline)) = waiting.pop() {
            if link == NO_PATCH || outline.is_empty() {
                continue;
            }
            if link & BRANCH == 0 {
                visit(link as usize, &outline);
            } else {
                let Node { plane: [x, y, z, w], links, .. } = self.nodes[(link ^ BRANCH) as usize];
                let plane = Plane { normal: nalgebra::Vector3::new(x, y, z).cast(), offset: f64::from(-w) };
                waiting.extend(links.into_iter().zip(outline.split(&plane)));
            }
        }
    }

    pub fn areas_m2(&self, model: &Model) -> Vec<f32> {
        let lookup = self.lookup();
        let chunk_areas = |facets: Vec<usize>| {
            let mut shares: Vec<(u32, f32)> = Vec::new();
            for facet in facets {
                if model.face_of(facet).is_large() {
                    for side in [2 * facet, 2 * facet + 1] {
                        self.pieces(model, side, |patch, piece| shares.push((patch as u32, piece.area_m2() as f32)));
                    }
                    continue;
                }
                let [a, _, c, _] = model.facets[facet].points(&model.vertices);
                let area_m2 = model.area_m2(facet) as f32;
                let middle = nalgebra::center(&a, &c).cast().into();
                shares.extend([2 * facet, 2 * facet + 1].map(|side| (lookup.patch_at(side as u32, middle), area_m2)));
            }
            shares
        };
        let shares: Vec<_> = (0..model.facets.len()).into_par_iter().chunks(256).map(chunk_areas).collect();
        let mut areas = vec![0.0; self.count()];
        for (patch, area_m2) in shares.into_iter().flatten().filter(|share| share.0 != NO_PATCH) {
            areas[patch as usize] += area_m2;
        }
        areas
    }
}
