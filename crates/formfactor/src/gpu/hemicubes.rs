//! Packs series of hemicubes into launches, and unpacks the results into their records.

use rayon::prelude::*;
use scene::RoughView;
use visibility::LANES;

use super::constants::{ROUGH_HIT, TEXEL};
use super::device::Result;
use super::launch::{Drawn, Launcher, MOST_TILES, TileRecord};
use super::model::GpuModel;
use crate::gathered::{Gathered, HitSample, Record, RoughHit, Totals};
use crate::gpu_error::GpuError;
use crate::hemicube::{Basis, Hemicube, Planner, Shot};
use crate::rows::RowBuilder;
use crate::surroundings::{Series, Surroundings};
use crate::viewpoint::Viewpoint;

impl GpuModel {
    /// Draws series of hemicubes. Each thread steps enough series together to fill a launch.
    pub(crate) fn draw<'h, S: Series<'h>, E: From<GpuError> + Send>(
        &self,
        around: &Surroundings,
        count: usize,
        series: impl Fn(usize) -> S + Sync,
        wants_maps: bool,
        advance: impl Fn(usize) -> std::result::Result<(), E> + Sync,
    ) -> std::result::Result<Vec<Gathered>, E> {
        let launcher = Launcher::new(self, around)?;
        let numbers = (0..count).collect::<Vec<_>>();
        let mut tiles = 0.0;
        let mut first = Vec::new();
        let fills_launch = |&number: &usize| {
            around.plan(&mut series(number), &mut Record::default(), &mut first);
            let own: f32 = first.iter().map(|hemicube| hemicube.tiles.max(1.0)).sum();
            tiles = if tiles >= MOST_TILES as f32 { own } else { tiles + own };
            tiles >= MOST_TILES as f32
        };
        let jobs: Vec<&[usize]> = numbers.split_inclusive(fills_launch).collect();
        let run = |job: &[usize]| {
            let mut series: Vec<S> = job.iter().map(|&number| series(number)).collect();
            let mut queue = Queue {
                launcher: &launcher,
                around,
                records: job.iter().map(|_| Record::new(wants_maps)).collect(),
                tiles: Vec::new(),
                pieces: Vec::new(),
                row: RowBuilder::new(around.widths),
                totals: Totals::ZERO,
            };
            let mut open = (0..job.len()).collect::<Vec<_>>();
            let mut next = Vec::new();
            let mut planner = Planner::default();
            while !open.is_empty() {
                for member in std::mem::take(&mut open) {
                    if around.plan(&mut series[member], &mut queue.records[member], &mut next) {
                        open.push(member);
                    }
                    for hemicube in &next {
                        queue.add(member, hemicube, &mut planner)?;
                        advance(0)?;
                    }
                }
                queue.launch()?;
            }
            advance(job.len())?;
            Ok(queue.records.into_iter().map(|mut record| record.take(around.widths)).collect::<Vec<_>>())
        };
        let gathered: Vec<_> = jobs.into_par_iter().with_max_len(1).map(run).collect::<std::result::Result<_, E>>()?;
        Ok(gathered.into_iter().flatten().collect())
    }
}

/// The tiles of a hemicube that fit in one launch.
struct Piece<'h> {
    record: usize,
    hemicube: Hemicube<'h>,
    tiles: std::ops::Range<usize>,
    is_last: bool,
}

struct Queue<'a, 'h> {
    launcher: &'a Launcher<'a>,
    around: &'a Surroundings<'a>,
    records: Vec<Record>,
    tiles: Vec<TileRecord>,
    pieces: Vec<Piece<'h>>,
    /// The sums of the hemicube that is being unpacked, which may span launches.
    row: RowBuilder,
    totals: Totals,
}

impl<'h> Queue<'_, 'h> {
    fn add(&mut self, record: usize, hemicube: &Hemicube<'h>, planner: &mut Planner) -> Result<()> {
        let mut shots = planner.shots(hemicube);
        let wants_map = self.records[record].wants_map_from(hemicube);
        let mut rng = fastrand::Rng::with_seed(!hemicube.seed);
        while shots.len() > 0 {
            let first = self.tiles.len();
            let count = shots.len().min(MOST_TILES - self.tiles.len());
            self.tiles.extend(shots.by_ref().take(count).map(|Shot { tile, viewpoint, jitter, sampled }| {
                let axes = Basis::around(viewpoint.normal).axes;
                let [u, v, normal] = [0, 1, 2].map(|axis| axes.column(axis).into_owned());
                TileRecord {
                    position: viewpoint.position,
                    first_of_row: first as u32,
                    u,
                    tiles_of_row: count as u32,
                    v,
                    seed: rng.u32(..),
                    normal,
                    size: tile.size,
                    corner: tile.corner.into(),
                    jitter: jitter.into(),
                    cell: tile.cell as u32,
                    sampled: sampled.into(),
                    wants_map: wants_map.into(),
                }
            }));
            self.pieces.push(Piece {
                record,
                hemicube: *hemicube,
                tiles: first..first + count,
                is_last: shots.len() == 0,
            });
            if self.tiles.len() == MOST_TILES {
                self.launch()?;
            }
        }
        Ok(())
    }

    fn launch(&mut self) -> Result<()> {
        if self.tiles.is_empty() {
            return Ok(());
        }
        let Drawn { tallies, entries, hit_samples } = self.launcher.launch(&self.tiles)?;
        self.tiles.clear();
        let mut hit_samples = hit_samples.into_iter().peekable();
        let totals = &mut self.totals;
        let mut rough_hits = Vec::new();
        for Piece { record, hemicube, tiles, is_last } in self.pieces.drain(..) {
            let record = &mut self.records[record];
            while let Some(seen) = hit_samples.next_if(|seen| seen.pixel() / LANES < tiles.end) {
                if seen.patch == ROUGH_HIT {
                    rough_hits.push(RoughHit {
                        view: RoughView { position: seen.position, side: seen.side, direction: seen.direction },
                        share: seen.distance_m,
                        weight: seen.weight,
                        filter: seen.texel_and_filter & 0xFF,
                        pixel: seen.pixel(),
                        texel: seen.texel_and_filter >> 8,
                    });
                    continue;
                }
                let (list, factor) = match seen.is_first_hit() {
                    true => (&mut record.first_hits, 1.0),
                    false => (&mut record.hit_samples, hemicube.hit_factor()),
                };
                let position = seen.position;
                let normal = self.around.optics.normal_on(seen.side);
                let viewpoint = Viewpoint { position, normal, weight: factor * seen.weight };
                list.push(HitSample { viewpoint, patch: seen.patch, distance_m: seen.distance_m });
            }
            self.around.light(&mut rough_hits, &hemicube, &mut self.row, totals);
            for tally in &tallies[tiles] {
                totals.tiles += 1;
                totals.form_factor += tally.form_factor;
                totals.lux += tally.lux;
                totals.between_halves += tally.between_halves;
                totals.scatter += tally.scatter;
                for entry in &entries[tally.first_entry as usize..][..tally.entries as usize] {
                    match entry.column & TEXEL {
                        0 => self.row.add(&[entry.column], &[entry.value]),
                        _ => totals.squares[(entry.column ^ TEXEL) as usize] += entry.value,
                    }
                }
            }
            if is_last {
                record.finish(&hemicube, &mut self.row, &std::mem::replace(totals, Totals::ZERO));
            }
        }
        Ok(())
    }
}
