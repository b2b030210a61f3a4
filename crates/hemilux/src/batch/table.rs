//! summary.csv and index.html: a row for each room of each job.

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use serde::Serialize;

use super::jobs::Job;
use super::plan::Batch;
use super::record::Record;
use crate::error::Result;
use crate::output::{Files, SUMMARY, cell, csv_text, figure};
use crate::summary::{RoomFigures, Summary};

/// How a batch stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Tally {
    pub finished: usize,
    /// The name and the error of each job that failed.
    pub failed: Vec<(String, String)>,
    /// Not run yet: in another shard, or stopped.
    pub waiting: usize,
    /// What else the batch's own folder held.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Clone)]
enum Cell {
    Text(String),
    Number(f64),
}

#[derive(Serialize)]
struct PageRow {
    link: Option<String>,
    thumbnail: Option<String>,
    cells: Vec<String>,
}

type Row = IndexMap<String, Cell>;

/// What the table takes from a job that has ended.
struct Outcome {
    rooms: Vec<Row>,
    warnings: Vec<String>,
    error: Option<String>,
    files: Vec<String>,
}

fn room_cells(room: &RoomFigures) -> Row {
    let factor = room.daylight_factor_pct;
    let annual = room.annual;
    let figures = [
        ("area_m2", room.area_m2),
        ("mean_lux", Some(room.mean_lux)),
        ("median_lux", Some(room.median_lux)),
        ("minimum_lux", Some(room.minimum_lux)),
        ("uniformity", Some(room.uniformity)),
        ("mean_df_pct", factor.map(|factor| factor.mean)),
        ("median_df_pct", factor.map(|factor| factor.median)),
        ("da_pct", annual.map(|annual| annual.da_pct)),
        ("udi_pct", annual.map(|annual| annual.udi_pct)),
        ("sda_pct", room.sda_pct),
        ("ase_pct", room.ase_pct),
    ];
    let figures = figures.into_iter().filter_map(|(name, value)| Some((name.to_owned(), Cell::Number(value?))));
    let verdicts = room
        .verdicts
        .iter()
        .map(|verdict| (format!("{}: {}", verdict.standard, verdict.criterion), Cell::Text(verdict.outcome.clone())));
    [("room".to_owned(), Cell::Text(room.name.clone()))].into_iter().chain(figures).chain(verdicts).collect()
}

impl Batch {
    /// `None` if the job has not ended on its present inputs.
    fn outcome(&self, now: &Record, job: &Job) -> Option<Outcome> {
        let Record { error, notes, .. } = now.current(&self.folder, job)?;
        if error.is_some() {
            return Some(Outcome { rooms: Vec::new(), warnings: notes, error, files: Vec::new() });
        }
        let summary: Summary =
            serde_json::from_slice(&std::fs::read(self.folder.join(&job.name).join(SUMMARY)).ok()?).ok()?;
        let rooms = summary.rooms.iter().map(room_cells).collect();
        Some(Outcome { rooms, warnings: [summary.warnings, notes].concat(), error, files: summary.files })
    }

    /// Writes the table and the index for every job that has ended, in any shard.
    pub fn write_tables(&self) -> Result<Tally> {
        let outcomes = self.tasks.par_iter().flat_map_iter(|task| {
            let now = task.record();
            task.jobs.iter().map(move |job| (job, self.outcome(&now, job)))
        });
        let mut tally = Tally::default();
        let mut rows = Vec::new();
        for (job, outcome) in outcomes.collect::<Vec<_>>() {
            let Some(Outcome { rooms, warnings, error, files }) = outcome else {
                tally.waiting += 1;
                continue;
            };
            match &error {
                Some(error) => tally.failed.push((job.name.clone(), error.clone())),
                None => tally.finished += 1,
            }
            let notes = [("warnings", warnings.join("; ")), ("error", error.unwrap_or_default().replace("\n ", ";"))];
            let texts = [("job", &job.name), ("input", &job.input.display().to_string())]
                .map(|(name, text)| (name.to_owned(), Cell::Text(text.clone())));
            let variant = job
                .variant
                .iter()
                .map(|(name, value)| (name.clone(), value.parse().map_or(Cell::Text(value.clone()), Cell::Number)));
            let own: Row = texts.into_iter().chain(variant).collect();
            let file = |starts: &[&str]| {
                starts
                    .iter()
                    .find_map(|start| {
                        files
                            .iter()
                            .find(|name| name.starts_with(start) && !name.ends_with(".hdr") && !name.ends_with(".exr"))
                    })
                    .map(|name| format!("./{}/{name}", job.name))
            };
            for room in if rooms.is_empty() { vec![Row::new()] } else { rooms } {
                let row: Row = own
                    .clone()
                    .into_iter()
                    .chain(room)
                    .chain(notes.clone().map(|(column, text)| (column.to_owned(), Cell::Text(text))))
                    .collect();
                rows.push((row, file(&["report.html", "summary.json"]), file(&["view", "plan"])));
            }
        }

        let (first, last) = (["job", "input"].map(str::to_owned), ["warnings", "error"].map(str::to_owned));
        let middle = rows.iter().flat_map(|row| row.0.keys()).filter(|name| !last.contains(name)).cloned();
        let columns: Vec<String> =
            first.into_iter().chain(middle).chain(last.clone()).collect::<IndexSet<_>>().into_iter().collect();
        let cells = |row: &Row, text: fn(&str) -> String, number: fn(f64) -> String| {
            let show = |column| {
                row.get(column).map_or(String::new(), |own| match own {
                    Cell::Text(own) => text(own),
                    Cell::Number(value) => number(*value),
                })
            };
            columns.iter().map(|column: &String| show(column)).collect::<Vec<_>>()
        };
        let mut files = Files::new(
            self.tasks
                .iter()
                .flat_map(|task| task.jobs.iter().map(|job| job.input.clone()).chain(task.inputs()))
                .collect(),
        );
        files.add(
            "summary.csv",
            csv_text(
                std::iter::once(columns.iter().map(|name| cell(name)).collect())
                    .chain(rows.iter().map(|row| cells(&row.0, cell, figure))),
            ),
        );
        let page: Vec<PageRow> = rows
            .iter()
            .map(|(row, link, thumbnail)| PageRow {
                link: link.clone(),
                thumbnail: thumbnail.clone(),
                cells: cells(row, str::to_owned, display::short),
            })
            .collect();
        files.add("index.html", display::index_page(&columns, &page));
        Ok(Tally { notes: files.write_noting(&self.folder)?.notes(), ..tally })
    }
}
