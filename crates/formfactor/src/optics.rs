//! What pixels and shadow rays need to know about the facets that they meet.

use mesh::{COINCIDENT_M, Model, Plane};
use nalgebra::Vector3;
use rayon::prelude::*;
use scene::{Finish, Rgb};
use sky::dome;

use crate::GpuError;
use crate::gpu::OnGpu;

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
    /// The planes that hold mirrors, largest first.
    pub(crate) mirrors: Vec<Plane>,
    /// Planes of mirror beyond those, which reflect the sky and the room but throw no beam.
    pub mirrors_left_out: usize,
    filters: Vec<Rgb>,
    /// For each material, the filter that light is in after passing it, by the filter that it was in before.
    filter_after: Vec<Vec<u8>>,
    /// If not empty, the filter of each facet, in place of the tints.
    filter_of_facet: Vec<u8>,
    pub(crate) on_gpu: Option<OnGpu>,
}

/// Light keeps its hue through this many kinds of tinted glass; rarer kinds take the nearest of these.
const MOST_TINTS: usize = 4;
/// Each plane of mirror costs a shadow ray for each light at each point.
pub const MOST_MIRRORS: usize = 256;
/// A surface is part of a mirror's plane within this distance, and above this cosine.
pub(crate) const IN_PLANE_M: f64 = 2.0 * COINCIDENT_M;
pub(crate) const PARALLEL: f64 = 0.999_99;

impl Optics {
    pub fn new(model: Model) -> Self {
        let normals =
            model.facets.par_iter().map(|facet| facet.area_vector(&model.vertices).normalize().cast()).collect();
        let glowing =
            (0..).zip(&model.materials).filter(|(_, material)| material.emits()).map(|(number, _)| number).collect();
        let has_diffusing_sheets =
            model.materials.iter().any(|material| matches!(material.finish, Finish::Diffusing { .. }));
        let (filters, filter_after) = tint_filters(&model);
        let (mirrors, mirrors_left_out) = mirror_planes(&model);
        Self {
            model,
            normals,
            glowing,
            has_diffusing_sheets,
            mirrors,
            mirrors_left_out,
            filters,
            filter_after,
            filter_of_facet: Vec::new(),
            on_gpu: None,
        }
    }

    /// Sorts light by the class of the first window that it is seen through, instead of by its tint. Class 0 is none.
    pub fn with_window_classes(self, class_of_facet: Vec<u8>) -> Self {
        let classes = class_of_facet.iter().max().map_or(0, |&last| usize::from(last)) + 1;
        Self { filters: vec![Rgb::WHITE; classes], filter_of_facet: class_of_facet, ..self }
    }

    /// Sends the model to the GPU, which from then on draws its hemicubes and its large batches of shadow rays.
    pub fn moved_to_gpu(self) -> Result<Self, GpuError> {
        Ok(Self { on_gpu: Some(OnGpu::new(&self)?), ..self })
    }

    pub fn gpu_name(&self) -> Option<&str> {
        self.on_gpu.as_ref().map(OnGpu::name)
    }

    /// How many shadow rays to test at a time.
    pub fn shadow_batch(&self) -> usize {
        if self.on_gpu.is_some() { 1 << 16 } else { 1 << 10 }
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

    /// The source column of a material's mirror image, if it emits.
    #[inline(always)]
    pub(crate) fn glow_column(&self, material: u32) -> Option<u32> {
        self.glowing.binary_search(&material).ok().map(|glow| (dome::BINS + glow) as u32)
    }

    #[inline(always)]
    pub(crate) fn filter_after(&self, side: u32, before: u32) -> u32 {
        let facet = side as usize / 2;
        let side = side as usize % 2;
        match self.window_class(facet) {
            Some(class) if before == 0 => class,
            Some(_) => before,
            None => self.filter_after_tint(self.model.facets[facet].materials[side], before),
        }
    }

    #[inline(always)]
    pub(crate) fn window_class(&self, facet: usize) -> Option<u32> {
        self.filter_of_facet.get(facet).map(|&class| class.into())
    }

    #[inline(always)]
    pub(crate) fn filter_after_tint(&self, material: u32, before: u32) -> u32 {
        self.filter_after[material as usize].get(before as usize).map_or(before, |&after| after.into())
    }
}

fn mirror_planes(model: &Model) -> (Vec<Plane>, usize) {
    let is_mirror = |material: &scene::Material| matches!(material.finish, Finish::Mirror(_));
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
    let filter_after =
        model.materials.iter().map(|material| tint_of(material).map(after).unwrap_or_default()).collect();
    (filters, filter_after)
}
