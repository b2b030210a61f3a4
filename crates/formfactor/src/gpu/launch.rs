//! One launch of the hemicube kernels. The structs here are laid out as in `trace.wgsl` and `reduce.wgsl`.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytemuck::{Pod, Zeroable};
use visibility::LANES;
use wgpu::Buffer;

use super::OnGpu;
use super::device::Result;
use crate::Surroundings;

/// Tiles in a launch: a tenth of a second on a slow laptop, far inside any driver's watchdog, and about 100 MB.
pub(super) const MOST_TILES: usize = 1 << 15;
/// Set in an entry that is a zone of a guide.
pub(super) const ZONE: u32 = 1 << 31;
/// Room in the hash tables for each pixel to see a few things. It grows where panes show more.
const FIRST_SLOTS_PER_TILE: usize = 3 * LANES;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Tile {
    pub position: [f32; 3],
    pub first_of_row: u32,
    pub u: [f32; 3],
    pub tiles_of_row: u32,
    pub v: [f32; 3],
    pub seed: u32,
    pub normal: [f32; 3],
    pub size: f32,
    pub corner: [f32; 2],
    pub jitter: [f32; 2],
    pub cell: u32,
    pub sighted: u32,
    pub wants_guide: u32,
    pub padding: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Tally {
    pub form_factor: f32,
    pub lux: f32,
    pub between_halves: f32,
    pub scatter: f32,
    pub first_entry: u32,
    pub entries: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    pub column: u32,
    pub value: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Sighting {
    pub position: [f32; 3],
    pub side: u32,
    pub patch: u32,
    pub weight: f32,
    pub distance_m: f32,
    order: u32,
}

impl Sighting {
    pub fn tile(&self) -> usize {
        (self.order >> 10) as usize / LANES
    }

    pub fn is_discovery(&self) -> bool {
        self.order & 1 == 1
    }
}

/// The head of the buffer that holds the hash tables.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Counts {
    sightings: u32,
    entries: u32,
    is_full: u32,
    finished_tiles: u32,
}

pub(super) struct Drawn {
    /// For each tile.
    pub tallies: Vec<Tally>,
    pub entries: Vec<Entry>,
    /// In the order of their pixels.
    pub sightings: Vec<Sighting>,
}

/// Surroundings on the device.
pub(super) struct Launcher<'a> {
    model: &'a OnGpu,
    /// The source columns and the patches of one filter, and the first column of a patch.
    layout: [u32; 3],
    patches: [Buffer; 5],
    slots_per_tile: AtomicUsize,
}

impl<'a> Launcher<'a> {
    pub fn new(model: &'a OnGpu, around: &Surroundings) -> Result<Self> {
        model.check()?;
        let gpu = &model.gpu;
        let lookup = &around.lookup;
        let patches = [
            gpu.upload(lookup.root_of_side)?,
            gpu.upload(lookup.grids)?,
            gpu.upload(lookup.cells)?,
            gpu.upload(&lookup.packed_nodes())?,
            gpu.upload(&around.exitance)?,
        ];
        let layout = [around.optics.source_count() as u32, around.patch_count, around.first_patch];
        Ok(Self { model, layout, patches, slots_per_tile: FIRST_SLOTS_PER_TILE.into() })
    }

    /// A launch that finds its buffers too small is repeated with larger ones, and gives the same results.
    pub fn launch(&self, tiles: &[Tile]) -> Result<Drawn> {
        let gpu = &self.model.gpu;
        let pixel_count = tiles.len() * LANES;
        let _turn = gpu.turn();
        let on_device = gpu.upload(tiles)?;
        let pixels = gpu.zeroed::<[u32; 3]>(pixel_count)?;
        let mut most_sightings = pixel_count;
        loop {
            let [sources, patches, first_patch] = self.layout;
            let slots = self.slots_per_tile.load(Relaxed);
            let settings = gpu.uniform(&[sources, patches, first_patch, slots as u32])?;
            let rows = gpu.zeroed::<Entry>(size_of::<Counts>() / size_of::<Entry>() + tiles.len() * slots)?;
            let sightings = gpu.zeroed::<Sighting>(most_sightings)?;
            let tallies = gpu.zeroed::<Tally>(tiles.len())?;
            let entries = gpu.zeroed::<Entry>(tiles.len() * (slots + LANES))?;
            let shared = [&settings, &on_device, &pixels, &rows];
            let around = [&[&self.model.tables][..], &self.patches.each_ref(), &[&sightings]].concat();
            gpu.run(&gpu.trace, pixel_count, &[&self.model.geometry.each_ref(), &shared, &around])?;
            gpu.run(&gpu.reduce, tiles.len(), &[&[&tallies, &entries], &shared])?;

            let counts = gpu.download::<Counts>(&rows, 1)?[0];
            if counts.finished_tiles as usize != tiles.len() {
                return Err(self.model.unfinished());
            }
            if counts.is_full == 0 && counts.sightings as usize <= most_sightings {
                let mut sightings: Vec<Sighting> = gpu.download(&sightings, counts.sightings as usize)?;
                let tallies = gpu.download(&tallies, tiles.len())?;
                let entries = gpu.download(&entries, counts.entries as usize)?;
                drop(_turn);
                sightings.sort_unstable_by_key(|sighting| sighting.order);
                return Ok(Drawn { tallies, entries, sightings });
            }
            self.slots_per_tile.fetch_max(slots << counts.is_full, Relaxed);
            most_sightings = most_sightings.max(counts.sightings as usize);
        }
    }
}
