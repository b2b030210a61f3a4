//! A model and the tables of its optics, on the device. The structs here match those of `model.wgsl`.

use std::sync::{Arc, OnceLock};

use encase::ShaderType;
use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use mesh::Model;
use nalgebra::{Matrix3, Vector2, Vector3};
use scene::{Rough, Specular};
use sky::dome;
use visibility::LANES;
use visibility::simd::{Floats, level};
use wgpu::Buffer;

use super::constants::{
    CLEAR, DENSITY_STEPS, DIFFUSE, GLOSSY, MEASURED, MOST_TINTS, NONE, SPECULAR_REFLECTION, SPECULAR_TRANSMISSION,
};
use super::device::{Gpu, Result};
use crate::gpu_error::GpuError;
use crate::hemicube::{CELLS, PATTERNS, PixelSample, cell_axes, form_factor_density};
use crate::optics::Optics;

/// What belongs to the facet in a slot of the BVH.
#[derive(ShaderType)]
struct Label {
    facet: u32,
    materials: [u32; 2],
    fronts_outdoors: u32,
}

#[derive(ShaderType)]
struct Scattering {
    tint: Vector3<f32>,
    lobes: u32,
    /// The share of its diffuse light that leaves the other side.
    transmitted_share: f32,
    /// The source column of its mirror image, if it emits.
    emitter_column: u32,
    /// Its reflectance and its roughness.
    gloss: Vector2<f32>,
    /// Where its measured table starts, and its number of patches.
    table: Vector2<u32>,
    curve: [Vector2<f32>; Specular::STEPS + 1],
    filter_after: [u32; MOST_TINTS],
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
    pub(super) klems: Buffer,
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
            fronts_outdoors: optics.fronts_outdoors(facet).into(),
        };
        let labels: Vec<Label> = bvh.items.iter().zip(bvh.is_clear).map(label).collect();
        let mut klems = vec![0.0];
        let materials: Vec<Scattering> =
            (0..model.materials.len() as u32).map(|number| material(model, optics, number, &mut klems)).collect();
        let geometry = [
            gpu.upload_plain(bvh.nodes)?,
            gpu.upload_plain(bvh.facets)?,
            gpu.upload(&labels)?,
            gpu.upload(&materials)?,
        ];
        Ok(Self {
            geometry,
            tables: gpu.upload(&[tables()])?,
            klems: gpu.upload_plain(&klems)?,
            gpu,
            fault: OnceLock::new(),
        })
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

/// Adds its measured table to `klems`.
fn material(model: &Model, optics: &Optics, number: u32, klems: &mut Vec<f32>) -> Scattering {
    let bsdf = &model.materials[number as usize].bsdf;
    let specular = bsdf.specular.as_ref();
    let mut gloss = Vector2::zeros();
    let mut table = Vector2::zeros();
    match &bsdf.rough {
        Some(Rough::Glossy(lobe)) => gloss = Vector2::new(lobe.reflectance, lobe.roughness),
        Some(Rough::Measured(own)) => {
            table = Vector2::new(klems.len() as u32, own.basis.count() as u32);
            for ring in &own.basis.0 {
                klems.extend(
                    [ring.sines_squared[1], ring.patches.start as f32, ring.patches.len() as f32]
                        .repeat(ring.patches.len()),
                );
            }
            klems.extend(&own.sums);
        }
        None => {}
    }
    let lobes = [
        (GLOSSY, gloss.x > 0.0),
        (MEASURED, table.y > 0),
        (DIFFUSE, bsdf.diffuse.is_some()),
        (SPECULAR_REFLECTION, specular.is_some()),
        (SPECULAR_TRANSMISSION, bsdf.see_through().is_some()),
    ];
    Scattering {
        tint: bsdf.tint().0.into(),
        gloss,
        table,
        lobes: lobes.into_iter().filter(|lobe| lobe.1).map(|lobe| lobe.0).sum(),
        transmitted_share: bsdf.transmitted_share(),
        emitter_column: optics.emitter_column(number).unwrap_or(NONE),
        curve: std::array::from_fn(|step| specular.map_or([0.0; 2], |lobes| lobes.curve()[step]).into()),
        filter_after: std::array::from_fn(|before| optics.filter_after(number, before as u32)),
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
