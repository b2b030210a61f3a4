//! One launch of the hemicube kernels. The structs here match those of `trace.wgsl` and `reduce.wgsl`.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use encase::ShaderType;
use nalgebra::{Vector2, Vector3};
use visibility::LANES;
use wgpu::Buffer;

use super::device::Result;
use super::model::GpuModel;
use crate::surroundings::Surroundings;

/// Tiles in a launch: a tenth of a second on a slow laptop, far inside any driver's watchdog, and about 100 MB.
pub(super) const MOST_TILES: usize = 1 << 15;
/// Room in the hash tables for each pixel to see a few things. It grows where panes show more.
const FIRST_SLOTS_PER_TILE: usize = 3 * LANES;

#[derive(ShaderType)]
pub(super) struct TileRecord {
    pub position: Vector3<f32>,
    pub first_of_row: u32,
    pub u: Vector3<f32>,
    pub tiles_of_row: u32,
    pub v: Vector3<f32>,
    pub seed: u32,
    pub normal: Vector3<f32>,
    pub size: f32,
    pub corner: Vector2<f32>,
    pub jitter: Vector2<f32>,
    pub cell: u32,
    pub sampled: u32,
    pub wants_map: u32,
}

#[derive(ShaderType)]
pub(super) struct TileSums {
    pub form_factor: f32,
    pub lux: f32,
    pub between_halves: f32,
    pub scatter: f32,
    pub first_entry: u32,
    pub entries: u32,
}

#[derive(ShaderType)]
pub(super) struct Entry {
    pub column: u32,
    pub value: f32,
}

#[derive(ShaderType)]
pub(super) struct HitRecord {
    pub position: Vector3<f32>,
    pub side: u32,
    pub patch: u32,
    pub weight: f32,
    pub distance_m: f32,
    order: u32,
    pub direction: Vector3<f32>,
    pub texel_and_filter: u32,
}

impl HitRecord {
    pub fn pixel(&self) -> usize {
        (self.order >> 10) as usize
    }

    pub fn is_first_hit(&self) -> bool {
        self.order & 1 == 1
    }
}

#[derive(ShaderType)]
struct Columns {
    /// For one filter.
    source_count: u32,
    patch_count: u32,
    first_patch: u32,
    slots_per_tile: u32,
    first_scattered_bin: u32,
    wants_rough_hits: u32,
    has_mixed_lobes: u32,
}

/// The head of the buffer that holds the hash tables.
#[derive(ShaderType)]
struct Counts {
    hit_samples: u32,
    entries: u32,
    is_full: u32,
    finished_tiles: u32,
}

pub(super) struct Drawn {
    /// For each tile.
    pub tallies: Vec<TileSums>,
    pub entries: Vec<Entry>,
    /// In the order of their pixels.
    pub hit_samples: Vec<HitRecord>,
}

/// Surroundings on the device.
pub(super) struct Launcher<'a> {
    model: &'a GpuModel,
    around: &'a Surroundings<'a>,
    patches: [Buffer; 5],
    slots_per_tile: AtomicUsize,
}

impl<'a> Launcher<'a> {
    pub fn new(model: &'a GpuModel, around: &'a Surroundings) -> Result<Self> {
        model.check()?;
        let gpu = &model.gpu;
        let lookup = &around.lookup;
        let patches = [
            gpu.upload_plain(lookup.root_of_side)?,
            gpu.upload_plain(lookup.grids)?,
            gpu.upload_plain(lookup.cells)?,
            gpu.upload_plain(&lookup.packed_nodes())?,
            gpu.upload_plain(&around.exitance)?,
        ];
        Ok(Self { model, around, patches, slots_per_tile: FIRST_SLOTS_PER_TILE.into() })
    }

    /// A launch that finds its buffers too small is repeated with larger ones, and gives the same results.
    pub fn launch(&self, tiles: &[TileRecord]) -> Result<Drawn> {
        let gpu = &self.model.gpu;
        let pixel_count = tiles.len() * LANES;
        let _turn = gpu.turn();
        let on_device = gpu.upload(tiles)?;
        let pixels = gpu.zeroed::<[u32; 3]>(pixel_count)?;
        let mut most_hit_samples = pixel_count;
        loop {
            let slots = self.slots_per_tile.load(Relaxed);
            let settings = gpu.uniform(&Columns {
                source_count: self.around.optics.source_count() as u32,
                patch_count: self.around.patch_count,
                first_patch: self.around.first_patch,
                slots_per_tile: slots as u32,
                first_scattered_bin: self.around.optics.first_scattered_bin() as u32,
                has_mixed_lobes: self.around.optics.has_mixed_lobes.into(),
                wants_rough_hits: self.around.lights.is_some().into(),
            })?;
            let rows = gpu
                .zeroed::<Entry>((Counts::min_size().get() / Entry::min_size().get()) as usize + tiles.len() * slots)?;
            let hit_samples = gpu.zeroed::<HitRecord>(most_hit_samples)?;
            let tallies = gpu.zeroed::<TileSums>(tiles.len())?;
            let entries = gpu.zeroed::<Entry>(tiles.len() * (slots + LANES))?;
            let shared = [&settings, &on_device, &pixels, &rows];
            let around =
                [&[&self.model.tables][..], &self.patches.each_ref(), &[&hit_samples, &self.model.klems]].concat();
            gpu.run(&gpu.trace, pixel_count, &[&self.model.geometry.each_ref(), &shared, &around])?;
            gpu.run(&gpu.reduce, tiles.len(), &[&[&tallies, &entries], &shared])?;

            let counts = gpu.download::<Counts>(&rows, 1)?.remove(0);
            if counts.finished_tiles as usize != tiles.len() {
                return Err(self.model.unfinished());
            }
            if counts.is_full == 0 && counts.hit_samples as usize <= most_hit_samples {
                let mut hit_samples: Vec<HitRecord> = gpu.download(&hit_samples, counts.hit_samples as usize)?;
                let tallies = gpu.download(&tallies, tiles.len())?;
                let entries = gpu.download(&entries, counts.entries as usize)?;
                drop(_turn);
                hit_samples.sort_unstable_by_key(|hit_sample| hit_sample.order);
                return Ok(Drawn { tallies, entries, hit_samples });
            }
            self.slots_per_tile.fetch_max(slots << counts.is_full, Relaxed);
            most_hit_samples = most_hit_samples.max(counts.hit_samples as usize);
        }
    }
}
