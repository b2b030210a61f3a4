//! Packs series of hemicubes into launches, and unpacks the results into their records.

use rayon::prelude::*;

use super::device::Result;
use super::launch::{Drawn, Launcher, MOST_TILES, Tile, ZONE};
use super::{GpuError, OnGpu};
use crate::gathered::{Record, Totals};
use crate::hemicube::{Frame, Planner, Shot};
use crate::rows::RowBuilder;
use crate::{Gathered, Hemicube, Series, Sighting, Surroundings, Viewpoint};

/// [`Surroundings::draw`] on the device. Each thread steps enough series together to fill a launch.
pub(crate) fn draw<'h, S: Series<'h>, E: From<GpuError> + Send>(
    model: &OnGpu,
    around: &Surroundings,
    count: usize,
    series: impl Fn(usize) -> S + Sync,
    wants_guides: bool,
    advance: impl Fn(usize) -> std::result::Result<(), E> + Sync,
) -> std::result::Result<Vec<Gathered>, E> {
    let launcher = Launcher::new(model, around)?;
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
            records: job.iter().map(|_| Record::new(wants_guides)).collect(),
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
    tiles: Vec<Tile>,
    pieces: Vec<Piece<'h>>,
    /// The sums of the hemicube that is being unpacked, which may span launches.
    row: RowBuilder,
    totals: Totals,
}

impl<'h> Queue<'_, 'h> {
    fn add(&mut self, record: usize, hemicube: &Hemicube<'h>, planner: &mut Planner) -> Result<()> {
        let mut shots = planner.shots(hemicube);
        let wants_guide = self.records[record].wants_guide_from(hemicube);
        let mut rng = fastrand::Rng::with_seed(!hemicube.seed);
        while shots.len() > 0 {
            let first = self.tiles.len();
            let count = shots.len().min(MOST_TILES - self.tiles.len());
            self.tiles.extend(shots.by_ref().take(count).map(|Shot { tile, viewpoint, jitter, sighted }| {
                let [u, v, normal] = Frame::around(viewpoint.normal).axes.into();
                Tile {
                    position: viewpoint.position.into(),
                    first_of_row: first as u32,
                    u,
                    tiles_of_row: count as u32,
                    v,
                    seed: rng.u32(..),
                    normal,
                    size: tile.size,
                    corner: tile.corner,
                    jitter,
                    cell: tile.cell as u32,
                    sighted: sighted.into(),
                    wants_guide: wants_guide.into(),
                    padding: 0,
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
        let Drawn { tallies, entries, sightings } = self.launcher.launch(&self.tiles)?;
        self.tiles.clear();
        let mut sightings = sightings.into_iter().peekable();
        let totals = &mut self.totals;
        for Piece { record, hemicube, tiles, is_last } in self.pieces.drain(..) {
            let record = &mut self.records[record];
            while let Some(seen) = sightings.next_if(|seen| seen.tile() < tiles.end) {
                let (list, factor) = match seen.is_discovery() {
                    true => (&mut record.discoveries, 1.0),
                    false => (&mut record.sightings, hemicube.sighting_factor()),
                };
                let position = seen.position.into();
                let normal = self.around.optics.normal_on(seen.side);
                let viewpoint = Viewpoint { position, normal, weight: factor * seen.weight };
                list.push(Sighting { viewpoint, patch: seen.patch, distance_m: seen.distance_m });
            }
            for tally in &tallies[tiles] {
                totals.tiles += 1;
                totals.form_factor += tally.form_factor;
                totals.lux += tally.lux;
                totals.between_halves += tally.between_halves;
                totals.scatter += tally.scatter;
                for entry in &entries[tally.first_entry as usize..][..tally.entries as usize] {
                    match entry.column & ZONE {
                        0 => self.row.add(&[entry.column], &[entry.value]),
                        _ => totals.squares[(entry.column ^ ZONE) as usize] += entry.value,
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
