//! What pixels and shadow rays need to know about the facets that they meet.

use mesh::Model;
use nalgebra::Vector3;
use rayon::prelude::*;
use scene::{Finish, Rgb};
use sky::dome;

/// A model, with the tables that form factors are found from.
///
/// A row has two parts. Its *sources* are the bins of the sky, then one column for each emitting material as seen in
/// a mirror. Its other columns are the patches. Both repeat for each filter, the first of which is clear.
pub struct Optics {
    pub model: Model,
    normals: Vec<Vector3<f32>>,
    /// The emitting materials, in the order of their columns.
    pub(crate) glowing: Vec<u32>,
    pub(crate) has_diffusing_sheets: bool,
    filters: Vec<Rgb>,
    /// For each material, the filter that light is in after passing it, by the filter that it was in before.
    filter_after: Vec<Vec<u8>>,
}

/// Light keeps its hue through this many kinds of tinted glass; rarer kinds take the nearest of these.
const MOST_TINTS: usize = 4;

impl Optics {
    pub fn new(model: Model) -> Self {
        let normals = model.facets.par_iter().map(|facet| facet.area_vector(&model.vertices).normalize().cast()).collect();
        let glowing = (0..).zip(&model.materials).filter(|(_, material)| material.emits()).map(|(number, _)| number).collect();
        let has_diffusing_sheets = model.materials.iter().any(|material| matches!(material.finish, Finish::Diffusing { .. }));
        let (filters, filter_after) = tint_filters(&model);
        Self { model, normals, glowing, has_diffusing_sheets, filters, filter_after }
    }

    /// The hue of each filter.
    pub fn filters(&self) -> &[Rgb] {
        &self.filters
    }

    /// Source columns for each filter.
    pub fn source_count(&self) -> usize {
        dome::BINS + self.glowing.len()
    }

    /// The luminous exitance of the emitting materials, which follow the sky's bins among the sources.
    pub fn glow(&self) -> impl Iterator<Item = Rgb> + '_ {
        self.glowing.iter().map(|&material| self.model.materials[material as usize].emission * std::f32::consts::PI)
    }

    /// The unit normal that points away from a side.
    #[inline(always)]
    pub fn normal_on(&self, side: u32) -> Vector3<f32> {
        self.normals[side as usize / 2] * if side.is_multiple_of(2) { 1.0 } else { -1.0 }
    }

    #[inline(always)]
    pub(crate) fn filter_after(&self, side: u32, before: u32) -> u32 {
        let material = self.model.facets[side as usize / 2].materials[side as usize % 2];
        self.filter_after[material as usize].get(before as usize).map_or(before, |&after| after.into())
    }
}

/// Clear, each tint, and each pair of tints. Further panes on one path dim the light but leave its hue.
fn tint_filters(model: &Model) -> (Vec<Rgb>, Vec<Vec<u8>>) {
    let tint_of = |material: &scene::Material| material.pane().map(|pane| pane.tint).filter(|tint| !tint.is_grey());
    let mut filters = vec![Rgb::WHITE];
    for tint in model.materials.iter().filter_map(tint_of) {
        if filters.len() <= MOST_TINTS && !filters.contains(&tint) {
            filters.push(tint);
        }
    }
    let singles = filters.len();
    for (first, second) in (1..singles).flat_map(|first| (first..singles).map(move |second| (first, second))) {
        filters.push(filters[first] * filters[second]);
    }
    let nearest = |wanted: Rgb| {
        let distance = |filter: usize| (Vector3::from(filters[filter].0) - Vector3::from(wanted.0)).norm();
        (0..filters.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(0) as u8
    };
    let after = |tint: Rgb| filters[..singles].iter().map(|&before| nearest(before * tint)).collect();
    let filter_after = model.materials.iter().map(|material| tint_of(material).map(after).unwrap_or_default()).collect();
    (filters, filter_after)
}
