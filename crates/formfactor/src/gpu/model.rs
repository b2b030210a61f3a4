//! A model and the tables of its optics, on the device. The structs here match those of `model.wgsl`.

use std::sync::{Arc, OnceLock};

use encase::ShaderType;
use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use mesh::Model;
use nalgebra::{Matrix3, Vector2, Vector3};
use scene::{Rgb, Specular};
use sky::dome;
use visibility::LANES;
use visibility::simd::{Floats, level};
use wgpu::Buffer;

use super::constants::{CLEAR, DENSITY_STEPS, DIFFUSE, MOST_TINTS, NONE, SPECULAR_REFLECTION, SPECULAR_TRANSMISSION};
use super::device::{Gpu, Result};
use crate::gpu_error::GpuError;
use crate::hemicube::{CELLS, PATTERNS, PixelSample, cell_axes, form_factor_density};
use crate::optics::Optics;

/// What belongs to the facet in a slot of the BVH.
#[derive(ShaderType)]
struct Label {
    facet: u32,
    materials: [u32; 2],
    shading_group: u32,
}

#[derive(ShaderType)]
struct Scattering {
    tint: Vector3<f32>,
    lobes: u32,
    /// The share of its diffuse light that leaves the other side.
    transmitted_share: f32,
    /// The source column of its mirror image, if it emits.
    emitter_column: u32,
    curve: [Vector2<f32>; Specular::STEPS + 1],
    tint_after: [u32; MOST_TINTS],
}

/// The same for every model.
#[derive(ShaderType)]
struct Tables {
    cell_axes: [Matrix3<f32>; CELLS],
    /// The first bin, the sectors and the lead of each ring of the sky.
    rings: [Vector3<u32>; dome::RINGS],
    patterns: [[PatternEntry; LANES]; 2],
    /// On the top of the hemicube, and on its sides.
    densities: [[Vector2<f32>; DENSITY_STEPS + 1]; DENSITY_STEPS + 1],
}

#[derive(ShaderType)]
struct PatternEntry {
    corner: Vector2<f32>,
    size: Vector2<f32>,
    phase: Vector2<f32>,
    scramble: f32,
    cell: u32,
}

/// A model and its optics on the GPU.
pub struct GpuModel {
    pub(crate) gpu: Arc<Gpu>,
    /// Group 0 of the kernels that trace.
    pub(super) geometry: [Buffer; 4],
    pub(super) tables: Buffer,
    /// Shadow tests cannot fail: the processor stands in for them, and the cause waits here.
    pub(super) fault: OnceLock<GpuError>,
}

impl GpuModel {
    pub fn new(model: &Model, optics: &Optics) -> Result<Self> {
        Self::on(Gpu::shared()?, model, optics)
    }

    pub(crate) fn on(gpu: Arc<Gpu>, model: &Model, optics: &Optics) -> Result<Self> {
        let bvh = model.tracer.tables();
        let label = |(&facet, &is_clear): (&u32, &bool)| Label {
            facet: facet | if is_clear { CLEAR } else { 0 },
            materials: model.facets[facet as usize].materials,
            shading_group: optics.shading_group(facet as usize),
        };
        let labels: Vec<Label> = bvh.items.iter().zip(bvh.is_clear).map(label).collect();
        let materials: Vec<Scattering> =
            (0..model.materials.len() as u32).map(|number| material(model, optics, number)).collect();
        let geometry = [
            gpu.upload_plain(bvh.nodes)?,
            gpu.upload_plain(bvh.facets)?,
            gpu.upload(&labels)?,
            gpu.upload(&materials)?,
        ];
        Ok(Self { geometry, tables: gpu.upload(&[tables()])?, gpu, fault: OnceLock::new() })
    }

    pub fn name(&self) -> &str {
        &self.gpu.name
    }

    pub(super) fn check(&self) -> Result<()> {
        self.fault.get().cloned().map_or_else(|| self.gpu.check(), Err)
    }

    /// A walk outgrew its stack, or the driver cut a kernel short. Not every driver says so, hence each invocation
    /// leaves a mark when it ends.
    pub(super) fn unfinished(&self) -> GpuError {
        self.gpu.failure("it did not follow every ray to its end")
    }
}

fn material(model: &Model, optics: &Optics, number: u32) -> Scattering {
    let bsdf = &model.materials[number as usize].bsdf;
    let specular = bsdf.specular.as_ref();
    let lobes = [
        (DIFFUSE, bsdf.diffuse.is_some()),
        (SPECULAR_REFLECTION, specular.is_some()),
        (SPECULAR_TRANSMISSION, bsdf.see_through().is_some()),
    ];
    Scattering {
        tint: specular.map_or(Rgb::WHITE, |lobes| lobes.tint).0.into(),
        lobes: lobes.into_iter().filter(|lobe| lobe.1).map(|lobe| lobe.0).sum(),
        transmitted_share: bsdf.transmitted_share(),
        emitter_column: optics.emitter_column(number).unwrap_or(NONE),
        curve: std::array::from_fn(|step| specular.map_or([0.0; 2], |lobes| lobes.curve()[step]).into()),
        tint_after: std::array::from_fn(|before| optics.tint_after(number, before as u32)),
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
    let sample = |sample: PixelSample| PatternEntry {
        corner: sample.corner.into(),
        size: sample.size.into(),
        phase: sample.phase.into(),
        scramble: sample.scramble,
        cell: sample.cell as u32,
    };
    Tables {
        cell_axes: std::array::from_fn(cell_axes),
        rings: dome::RING_TABLE.map(|ring| Vector3::new(ring.first_bin, ring.sectors, ring.lead)),
        patterns: PATTERNS.map(|pattern| pattern.map(sample)),
        densities: std::array::from_fn(|row| std::array::from_fn(|column| densities(row, column).into())),
    }
}
