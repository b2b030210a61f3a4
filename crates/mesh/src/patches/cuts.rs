//! Cuts roots where other surfaces touch or cross them, so that light cannot leak under a wall (Baum et al. 1991).

use rayon::prelude::*;
use visibility::Bvh;

use super::roots::Root;
use super::tree::{BRANCH, NO_PATCH, Node, Parent, Patch, Tree};
use crate::convex::{Convex, Plane};
use crate::model::Model;

/// A surface that comes this near a face shades it as if it touched.
const NEARLY_TOUCHING_M: f64 = 0.03;
/// A surface this near a root's border only frames it.
const BORDER_M: f64 = 0.001;
/// Cutters this near one plane are served by one cut. Points are looked up farther than this from a surface.
const SAME_CUT_M: f64 = 1e-5;
/// Objects this long can part rooms. Shorter ones, such as desks, do not cut the clusters around them.
const PARTITION_M: f32 = 2.0;

/// The facets that can keep light from one side of them.
pub struct Cutters<'a> {
    model: &'a Model,
    facets: Vec<usize>,
    bvh: Bvh,
}

struct Cut {
    plane: Plane,
    outline: Convex,
}

impl<'a> Cutters<'a> {
    pub fn new(model: &'a Model) -> Self {
        let facets: Vec<usize> =
            (0..model.facets.len()).into_par_iter().filter(|&facet| model.is_structure(facet)).collect();
        let bvh =
            Bvh::new(&facets.iter().map(|&facet| model.facets[facet].bounds(&model.vertices)).collect::<Vec<_>>());
        Self { model, facets, bvh }
    }

    pub fn cut(&self, number: u32, root: &Root) -> Tree {
        let whole = Patch { root: number, parent: Parent::Root, low: [0.0; 3], halvings: [0; 3] };
        let mut tree = Tree { top: 0, nodes: Vec::new(), patches: Vec::new() };
        let mut waiting = vec![(self.meeting(root), None)];
        while let Some((cuts, parent)) = waiting.pop() {
            let link = if let Some(plane) = best_plane(&cuts) {
                let index = tree.nodes.len();
                tree.nodes.push(Node { plane: plane.packed(), links: [0; 2], is_cut: true });
                waiting.extend(
                    partition(cuts, &plane).into_iter().enumerate().map(|(side, cuts)| (cuts, Some((index, side)))),
                );
                BRANCH | index as u32
            } else {
                tree.patches.push(whole);
                tree.patches.len() as u32 - 1
            };
            *parent.map_or(&mut tree.top, |(index, side)| &mut tree.nodes[index].links[side]) = link;
        }
        tree
    }

    /// The parts of other surfaces within a root's box.
    fn meeting(&self, root: &Root) -> Vec<Cut> {
        let model = self.model;
        let mut region = root.clone();
        for axis in 0..3 {
            let margin_m = BORDER_M.min(root.size[axis] / 4.0);
            region.low[axis] = root.low[axis] + margin_m;
            region.size[axis] = root.size[axis] - 2.0 * margin_m;
        }
        if !root.is_cluster {
            region.low.z = root.low.z + root.size.z + BORDER_M;
            region.size.z = NEARLY_TOUCHING_M;
        }
        let fences: [Plane; 6] = std::array::from_fn(|k| {
            let plane = region.plane_across(k / 2, (k % 2) as f64);
            if k % 2 == 0 { Plane { normal: -plane.normal, offset: -plane.offset } } else { plane }
        });
        let own_component = model.faces[root.face as usize].component;
        let matters = |facet: usize| {
            let face = model.face_of(facet);
            if !root.is_cluster {
                return face.normal.cast().dot(&root.axes.row(2).transpose()).abs() < 0.98;
            } else if face.is_large() {
                return model.material_on(2 * facet).transmits()
                    || model.components[face.component as usize].size_m.max() >= PARTITION_M;
            }
            face.component != own_component
        };
        let mut cuts = Vec::new();
        if root.top != NO_PATCH {
            self.bvh.near(&region.bounds(), |item| {
                let whole = matters(self.facets[item]).then(|| model.outline(self.facets[item]));
                let cut = whole.map(|whole| Cut { outline: whole.below(fences), plane: whole.plane() });
                cuts.extend(cut.filter(|cut| !cut.outline.is_empty() && cut.plane.offset.is_finite()));
            });
        }
        cuts
    }
}

/// Of the largest few cutters, the plane that parts the others most evenly and splits the fewest.
fn best_plane(cuts: &[Cut]) -> Option<Plane> {
    let step = cuts.len().div_ceil(8).max(1);
    let largest_of_each = cuts
        .chunks(step)
        .filter_map(|some| some.iter().max_by(|a, b| a.outline.area_m2().total_cmp(&b.outline.area_m2())));
    let cost = |plane: &Plane| {
        let mut below = 0_usize;
        let mut above = 0;
        let mut split = 0;
        for [low, high] in cuts.iter().map(|cut| cut.outline.heights(plane)) {
            let is_below = low < -SAME_CUT_M;
            let is_above = high > SAME_CUT_M;
            (below, above, split) = (
                below + usize::from(is_below),
                above + usize::from(is_above),
                split + usize::from(is_below && is_above),
            );
        }
        below.max(above) + 2 * split
    };
    largest_of_each.map(|cut| cut.plane).min_by_key(cost)
}

fn partition(cuts: Vec<Cut>, plane: &Plane) -> [Vec<Cut>; 2] {
    let mut sides = [Vec::new(), Vec::new()];
    for cut in cuts.into_iter().filter(|cut| cut.plane != *plane) {
        let [low, high] = cut.outline.heights(plane);
        match (low < -SAME_CUT_M, high > SAME_CUT_M) {
            (true, true) => {
                for (side, outline) in sides.iter_mut().zip(cut.outline.split(plane)) {
                    side.push(Cut { outline, plane: cut.plane });
                }
            }
            (true, false) => sides[0].push(cut),
            (false, true) => sides[1].push(cut),
            (false, false) => {}
        }
    }
    sides
}
