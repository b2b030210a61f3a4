//! What pixels and shadow rays need to know about the facets that they meet.

use mesh::{COINCIDENT_M, Model, Plane};
use nalgebra::Vector3;
use rayon::prelude::*;
use scene::{Material, Rgb};
use sky::dome;

/// The tables that form factors are found from. They hold for every model of one shape.
///
/// A row has two parts. Its *sources* are the bins of the sky, then one column for each emitting material as seen in
/// a mirror. Its other columns are the patches. Both repeat for each filter, the first of which is clear. A filter is
/// a tint and a shading group: that of the first window which the light is seen through, or 0.
pub struct Optics {
    normals: Vec<Vector3<f32>>,
    /// The emitting materials, in the order of their columns.
    pub(crate) emitting: Vec<u32>,
    emitted_exitance: Vec<Rgb>,
    pub(crate) has_diffusing_sheets: bool,
    /// Whether any material is both diffuse and specular.
    pub(crate) has_mixed_lobes: bool,
    /// The planes that hold mirrors, largest first.
    pub(crate) mirrors: Vec<Plane>,
    /// Planes of mirror beyond those, which reflect the sky and the room but throw no beam.
    pub mirrors_left_out: usize,
    /// The tints, once for each shading group.
    filters: Vec<Rgb>,
    pub(crate) tints: u32,
    /// For each material, the tint that light has after passing it, by the tint that it had before.
    tint_after: Vec<Vec<u8>>,
    /// Empty where shading groups are not told apart.
    group_of_facet: Vec<u8>,
}

/// Light keeps its hue through this many kinds of tinted glass; rarer kinds take the nearest of these.
const MOST_TINTS: usize = 4;
/// Each plane of mirror costs a shadow ray for each light at each point.
pub const MOST_MIRRORS: usize = 256;
/// A surface is part of a mirror's plane within this distance, and above this cosine.
pub(crate) const IN_PLANE_M: f64 = 2.0 * COINCIDENT_M;
pub(crate) const PARALLEL: f64 = 0.999_99;

impl Optics {
    pub fn new(model: &Model) -> Self {
        let normals =
            model.facets.par_iter().map(|facet| facet.area_vector(&model.vertices).normalize().cast()).collect();
        let emitting =
            (0..).zip(&model.materials).filter(|(_, material)| material.emits()).map(|(number, _)| number).collect();
        let has_diffusing_sheets = model.materials.iter().any(|material| material.bsdf.transmitted_share() > 0.0);
        let has_mixed_lobes =
            model.materials.iter().any(|material| material.bsdf.diffuse.is_some() && material.bsdf.specular.is_some());
        let (filters, tint_after) = tint_filters(model);
        let (mirrors, mirrors_left_out) = mirror_planes(model);
        Self {
            normals,
            emitting,
            emitted_exitance: model
                .materials
                .iter()
                .filter(|material| material.emits())
                .map(Material::exitance)
                .collect(),
            has_diffusing_sheets,
            has_mixed_lobes,
            mirrors,
            mirrors_left_out,
            tints: filters.len() as u32,
            filters,
            tint_after,
            group_of_facet: Vec::new(),
        }
    }

    /// Sorts light by the shading group of the first window that it is seen through. Group 0 is for other glass.
    pub fn with_shading_groups(self, group_of_facet: Vec<u8>) -> Self {
        let groups = group_of_facet.iter().max().map_or(0, |&last| usize::from(last)) + 1;
        Self { filters: self.filters[..self.tints as usize].repeat(groups), group_of_facet, ..self }
    }

    /// The shading group of each filter.
    pub fn filter_groups(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        let tints = self.tints as usize;
        (0..self.filters.len()).map(move |filter| filter / tints)
    }

    /// The hue of each filter.
    pub fn filters(&self) -> &[Rgb] {
        &self.filters
    }

    /// Source columns for each filter.
    pub fn source_count(&self) -> usize {
        dome::BINS + self.emitting.len()
    }

    /// The luminous exitance of the emitting materials, which follow the sky's bins among the sources.
    pub fn emitted_exitance(&self) -> &[Rgb] {
        &self.emitted_exitance
    }

    /// The unit normal that points away from a side.
    #[inline(always)]
    pub fn normal_on(&self, side: u32) -> Vector3<f32> {
        self.normals[side as usize / 2] * if side.is_multiple_of(2) { 1.0 } else { -1.0 }
    }

    /// The source column of a material's mirror image, if it emits.
    #[inline(always)]
    pub(crate) fn emitter_column(&self, material: u32) -> Option<u32> {
        self.emitting.binary_search(&material).ok().map(|place| (dome::BINS + place) as u32)
    }

    /// The filter that light is in once it has passed a facet of some material.
    #[inline(always)]
    pub(crate) fn filter_after(&self, facet: usize, material: u32, before: u32) -> u32 {
        let group = if before < self.tints { self.shading_group(facet) } else { before / self.tints };
        group * self.tints + self.tint_after(material, before % self.tints)
    }

    #[inline(always)]
    pub fn shading_group(&self, facet: usize) -> u32 {
        self.group_of_facet.get(facet).map_or(0, |&group| group.into())
    }

    #[inline(always)]
    pub(crate) fn tint_after(&self, material: u32, before: u32) -> u32 {
        self.tint_after[material as usize].get(before as usize).map_or(before, |&after| after.into())
    }
}

fn mirror_planes(model: &Model) -> (Vec<Plane>, usize) {
    let is_mirror = |material: &scene::Material| material.bsdf.opaque_mirror().is_some();
    let sides = if model.materials.iter().any(is_mirror) { 2 * model.facets.len() } else { 0 };
    let mut facets: Vec<usize> =
        (0..sides).filter(|&side| is_mirror(model.material_on(side))).map(|side| side / 2).collect();
    facets.dedup();
    facets.sort_by(|&a, &b| model.face_of(b).area_m2.total_cmp(&model.face_of(a).area_m2));
    let mut planes = Vec::<Plane>::new();
    let mut left_out = 0;
    for outline in facets.into_iter().map(|facet| model.outline(facet)) {
        let holds = |plane: &Plane| lies_in(plane, &outline.plane().normal, &outline.middle());
        match planes.iter().any(holds) {
            true => {}
            false if planes.len() < MOST_MIRRORS => planes.push(outline.plane()),
            false => left_out += 1,
        }
    }
    (planes, left_out)
}

/// Whether a surface with this normal at this point is part of a mirror's plane.
pub(crate) fn lies_in(plane: &Plane, normal: &scene::Vector, point: &scene::Point) -> bool {
    plane.normal.dot(normal).abs() > PARALLEL && plane.height(point).abs() < IN_PLANE_M
}

/// Clear, each tint, and each pair of tints. Further panes on one path dim the light but leave its hue.
fn tint_filters(model: &Model) -> (Vec<Rgb>, Vec<Vec<u8>>) {
    let tint_of =
        |material: &scene::Material| material.bsdf.see_through().map(|lobes| lobes.tint).filter(|tint| !tint.is_grey());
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
    let tint_after = model.materials.iter().map(|material| tint_of(material).map(after).unwrap_or_default()).collect();
    (filters, tint_after)
}
