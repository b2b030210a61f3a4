//! A model and the tables of its optics, on the device. The structs here are laid out as in `model.wgsl`.

use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};
use fearless_simd::{dispatch, prelude::*};
use scene::{Finish, Pane};
use sky::dome;
use visibility::LANES;
use visibility::simd::{Floats, level};
use wgpu::Buffer;

use super::device::{Gpu, GpuError, Result};
use crate::Optics;
use crate::hemicube::{CELLS, PATTERNS, cell_axes, form_factor_density};

pub(super) const NONE: u32 = u32::MAX;
/// Set in the number of a facet that is glass.
pub(super) const CLEAR: u32 = 1 << 31;
pub(super) const GLASS: u32 = 1;
pub(super) const MIRROR: u32 = 2;
/// Clear, four tints and their ten pairs.
pub(super) const MOST_FILTERS: usize = 15;
/// Linear interpolation between so many steps is within 0.02 % of the delta form factors.
pub(super) const DENSITY_STEPS: usize = 64;

/// What belongs to the facet in a slot of the BVH.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Label {
    facet: u32,
    materials: [u32; 2],
    window_class: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Material {
    tint: [f32; 3],
    kind: u32,
    /// A mirror's reflectance, or what a diffusing sheet passes.
    share: f32,
    /// The source column of its mirror image, if it emits.
    glow: u32,
    curve: [[f32; 2]; Pane::STEPS + 1],
    filter_after: [u32; MOST_FILTERS],
    padding: u32,
}

/// The same for every model.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Tables {
    cell_axes: [[[f32; 4]; 3]; CELLS],
    /// The first bin, the sectors and the lead of each ring of the sky.
    rings: [[u32; 4]; dome::RINGS],
    patterns: [[Sample; LANES]; 2],
    /// On the top of the hemicube, and on its sides.
    densities: [[[f32; 2]; DENSITY_STEPS + 1]; DENSITY_STEPS + 1],
    padding: [u32; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Sample {
    corner: [f32; 2],
    size: [f32; 2],
    phase: [f32; 2],
    scramble: f32,
    cell: u32,
}

pub(crate) struct OnGpu {
    pub(super) gpu: Arc<Gpu>,
    /// Group 0 of the kernels that trace.
    pub(super) geometry: [Buffer; 4],
    pub(super) tables: Buffer,
    /// Shadow tests cannot fail: the processor stands in for them, and the cause waits here.
    pub(super) fault: OnceLock<GpuError>,
}

impl OnGpu {
    pub fn new(optics: &Optics) -> Result<Self> {
        Self::on(Gpu::shared()?, optics)
    }

    pub(super) fn on(gpu: Arc<Gpu>, optics: &Optics) -> Result<Self> {
        let model = &optics.model;
        let bvh = optics.model.tracer.tables();
        let label = |(&facet, &is_clear): (&u32, &bool)| Label {
            facet: facet | if is_clear { CLEAR } else { 0 },
            materials: model.facets[facet as usize].materials,
            window_class: optics.window_class(facet as usize).unwrap_or(NONE),
        };
        let labels: Vec<Label> = bvh.items.iter().zip(bvh.is_clear).map(label).collect();
        let materials: Vec<Material> =
            (0..model.materials.len() as u32).map(|number| material(optics, number)).collect();
        let geometry = [gpu.upload(bvh.nodes)?, gpu.upload(bvh.facets)?, gpu.upload(&labels)?, gpu.upload(&materials)?];
        Ok(Self { geometry, tables: gpu.upload(&[tables()])?, gpu, fault: OnceLock::new() })
    }

    pub fn name(&self) -> &str {
        &self.gpu.name
    }

    pub fn check(&self) -> Result<()> {
        self.fault.get().cloned().map_or_else(|| self.gpu.check(), Err)
    }

    /// A walk outgrew its stack, or the driver cut a kernel short. Not every driver says so, hence each invocation
    /// leaves a mark when it ends.
    pub(super) fn unfinished(&self) -> GpuError {
        self.gpu.failure("it did not follow every ray to its end")
    }
}

fn material(optics: &Optics, number: u32) -> Material {
    let finish = &optics.model.materials[number as usize].finish;
    let plain = Material {
        share: finish.passed_share(),
        glow: optics.glow_column(number).unwrap_or(NONE),
        filter_after: std::array::from_fn(|before| optics.filter_after_tint(number, before as u32)),
        ..Material::zeroed()
    };
    match finish {
        Finish::Glass(pane) => {
            Material { kind: GLASS, tint: pane.tint.0, curve: std::array::from_fn(|step| pane.curve()[step]), ..plain }
        }
        Finish::Mirror(reflectance) => Material { kind: MIRROR, share: *reflectance, ..plain },
        _ => plain,
    }
}

fn tables() -> Tables {
    let densities = |row: usize, column: usize| {
        let [a, b] = [column, row].map(|step| step as f32 / DENSITY_STEPS as f32);
        [1.0, b].map(|height| {
            dispatch!(level(), simd => {
                form_factor_density(Floats::splat(simd, a), Floats::splat(simd, b), Floats::splat(simd, height)).1[0]
            })
        })
    };
    let sample = |sample: crate::hemicube::Sample| Sample {
        corner: sample.corner,
        size: sample.size,
        phase: sample.phase,
        scramble: sample.scramble,
        cell: sample.cell as u32,
    };
    Tables {
        cell_axes: std::array::from_fn(|cell| cell_axes(cell).insert_row(3, 0.0).into()),
        rings: dome::RING_TABLE.map(|ring| [ring.first_bin, ring.sectors, ring.lead, 0]),
        patterns: PATTERNS.map(|pattern| pattern.map(sample)),
        densities: std::array::from_fn(|row| std::array::from_fn(|column| densities(row, column))),
        padding: [0; 2],
    }
}
