//! What a proposal takes from its neighbours, after BRE 209.

mod elevations;
mod subjects;

use std::sync::Arc;

use indexmap::IndexMap;
use mesh::Convex;
use metrics::neighbours::{Change, GARDEN_SUN, plane_m};
use rayon::prelude::*;
use scene::{Point, Sensor};
use sky::Weather;
use spaces::GridRules;
use transport::Watcher;

use crate::error::{Error, Result};
use crate::output::{Files, Outputs, cell, csv_text};
use crate::progress::Progress;
use crate::resolve::assessment::use_of;
use crate::resolve::patterns;
use crate::resolve::site::weather_notes;
use crate::results::verdicts::Judged;
use crate::results::warnings::{Warning, about};
use crate::results::{doubts, facts};
use crate::stages::Stages;
use crate::study::{ModelSpec, Study};
use crate::summary::{NeighbourFigures, NeighbourRow, Summary};
use subjects::carried;

/// About so many points in a room give the area within its no-sky line to a per cent.
const ROOM_POINTS: f64 = 1600.0;

/// The neighbours' windows, rooms and gardens, before and after.
pub struct Neighbours {
    study: Study,
    /// As it exists, and as it is proposed.
    scenes: [Stages; 2],
    /// Those of the first that are tested.
    windows: Vec<usize>,
    rows: Vec<NeighbourRow>,
    site: Option<Weather>,
    warnings: Vec<Warning>,
}

/// The year of the weather file, or else a place without weather.
fn site(study: &Study, site_deg: Option<[f64; 2]>) -> Result<Option<Weather>> {
    let of_place = |[latitude_deg, longitude_deg]: [f64; 2]| Weather {
        latitude_deg,
        longitude_deg,
        utc_offset_h: longitude_deg / 15.0,
        ..Weather::default()
    };
    Ok(study.sky.weather.as_deref().map(formats::read_weather).transpose()?.or(study
        .sky
        .location
        .or(site_deg)
        .map(of_place)))
}

impl Neighbours {
    /// Compares a study's `model.files` with its `neighbours.proposed`.
    pub fn assess(study: &Study) -> Result<Self> {
        Self::assess_watched(study, Arc::default())
    }

    /// The same, with a [`Progress`] through which another thread can follow or cancel it.
    pub fn assess_watched(study: &Study, progress: Arc<Progress>) -> Result<Self> {
        if study.neighbours.proposed.is_empty() {
            return Err(Error::study(
                "there is no proposed model",
                "give the existing and the proposed one, or --proposed",
            ));
        }
        let scenes = Stages::existing_and_proposed(study, progress.clone())?;
        scenes.iter().try_for_each(doubts::check_model)?;
        let site = site(study, scenes[0].site_deg())?;
        let existing = &scenes[0];
        if let Some(doubt) = doubts::of_sunken_panes(existing) {
            return Err(doubt.into());
        }
        let counts = |&window: &usize| {
            let window = &existing.windows()[window];
            window.is_scored
                && !subjects::is_context(existing, window)
                && window.room.is_none_or(|room| existing.rooms()[room].is_scored)
        };
        let (windows, gone): (Vec<usize>, Vec<usize>) = (0..existing.windows().len())
            .filter(counts)
            .partition(|&own| subjects::is_kept(&scenes, &existing.windows()[own]));
        let gardens = subjects::gardens(existing, &study.neighbours.gardens)?;
        if windows.is_empty() && !gone.is_empty() {
            return Err(Error::study(
                format!("no window of {} is in {}", existing.study.title(), scenes[1].study.title()),
                "export both with the neighbours, in the same coordinates, or give the neighbours' file for both",
            ));
        } else if windows.is_empty() && gardens.is_empty() {
            let hint = patterns::glazing_hint(&existing.scene)
                .unwrap_or("name the glazing with --material 'NAME=glass'".to_owned());
            return Err(Error::study(
                format!("no window or garden was found in {}", existing.study.title()),
                format!("{hint}, or draw the windows under `windows` in a study"),
            ));
        } else if site.is_none() && !gardens.is_empty() {
            return Err(Error::study("the sun on gardens needs a place", "give --weather or --location"));
        }
        let mut warnings =
            Vec::from_iter(about(Warning::Demolished, gone.iter().map(|&own| &existing.windows()[own].name)));
        warnings.extend(
            site.iter()
                .filter(|_| study.sky.weather.is_some())
                .flat_map(|site| weather_notes(site, existing.site_deg()))
                .map(Warning::Weather),
        );
        warnings.extend(study.sky.weather.is_none().then_some(Warning::NoSunlight));
        let mut study = study.clone();
        ModelSpec { up: study.model.up, units: study.model.units, north: study.model.north, .. } = existing.study.model;

        progress.begin("neighbours")?;
        let mut own = Self { study, scenes, windows, rows: Vec::new(), site, warnings };
        own.rows = [own.at_windows(), own.in_rooms(), own.in_gardens(&gardens)].concat();
        own.rows.sort_by_key(|row| row.change.test);
        Ok(own)
    }

    /// What `measure` gives before and after, at some points of the existing scene.
    fn both<T>(&self, points: &[Sensor], measure: impl Fn(&Stages, &[Sensor]) -> T) -> [T; 2] {
        let moved: Vec<Sensor> =
            points.iter().map(|own| Sensor { position: carried(&self.scenes, own.position), ..*own }).collect();
        [measure(&self.scenes[0], points), measure(&self.scenes[1], &moved)]
    }

    fn at_windows(&self) -> Vec<NeighbourRow> {
        let existing = &self.scenes[0];
        let north_deg = self.study.north_deg();
        let windows: Vec<_> =
            self.windows.iter().map(|&own| &existing.windows()[own]).filter(|own| own.is_upright()).collect();
        let points: Vec<Sensor> = windows.iter().map(|window| subjects::reference_point(existing, window)).collect();
        let sky = self.both(&points, |stages, points| daylight::open_sky_pct(&stages.model, points));
        let year = self.site.as_ref().filter(|site| !site.hours.is_empty());
        let sun = year.map(|year| {
            self.both(&points, |stages, points| daylight::probable_sunlight_pct(&stages.model, points, year, north_deg))
        });
        let noonward = sky::turned(
            &sky::direction(0.0, if year.is_some_and(|own| own.latitude_deg < 0.0) { 0.0 } else { 180.0 }),
            north_deg,
        );
        let mut rows = Vec::new();
        for (number, window) in windows.into_iter().enumerate() {
            let sunlight = sun.as_ref().filter(|_| window.outward.dot(&noonward) > -1e-3).map(|sun| {
                let [annual, winter] = [0, 1].map(|part| sun.each_ref().map(|own| own[number][part]));
                Change::of_sunlight(annual, winter)
            });
            let changes = std::iter::once(Change::of_sky_component(sky.each_ref().map(|own| own[number])))
                .chain(sunlight.into_iter().flatten());
            let room = window.room.map(|room| &existing.rooms()[room].name);
            rows.extend(changes.map(|change| NeighbourRow::new(&window.name, room, change)));
        }
        rows
    }

    fn in_rooms(&self) -> Vec<NeighbourRow> {
        let existing = &self.scenes[0];
        let mut by_room = IndexMap::<usize, Vec<Convex>>::new();
        for window in self.windows.iter().map(|&own| &existing.windows()[own]) {
            window.room.into_iter().for_each(|room| by_room.entry(room).or_default().push(window.outline.clone()));
        }
        let of_room = |(&room, outlines): (&usize, &Vec<Convex>)| {
            let room = &existing.rooms()[room];
            let rules = GridRules {
                height_m: plane_m(use_of(room)),
                margin_m: 0.0,
                spacing_m: (room.area_m2 / ROOM_POINTS).sqrt(),
            };
            let grid = room.grid(&existing.model, &rules);
            let share_pct = |stages: &Stages, into: &(dyn Fn(Point) -> Point + Sync)| {
                let outlines: Vec<Convex> =
                    outlines.iter().map(|own| Convex(own.0.iter().copied().map(into).collect())).collect();
                let sees = |sensor: &Sensor| daylight::sees_sky(&stages.model, into(sensor.position), &outlines);
                let seeing: Vec<bool> = grid.sensors.par_iter().map(sees).collect();
                let weights = || grid.weights.iter().map(|&weight| f64::from(weight));
                100.0 * weights().zip(seeing).filter(|own| own.1).fold(0.0, |sum, own| sum + own.0)
                    / weights().sum::<f64>().max(1e-9)
            };
            let pct = [
                share_pct(existing, &|point| point),
                share_pct(&self.scenes[1], &|point| carried(&self.scenes, point)),
            ];
            NeighbourRow::new(&room.name, None, Change::of_no_sky_line(pct))
        };
        by_room.iter().map(of_room).collect()
    }

    fn in_gardens(&self, gardens: &[(String, Vec<Sensor>)]) -> Vec<NeighbourRow> {
        let [least_hours, lowest_deg, _] = GARDEN_SUN.value;
        let of_garden = |(site, (name, points)): (&Weather, &(String, Vec<Sensor>))| {
            let pct = self.both(points, |stages, points| {
                let hours = daylight::cloudless_sun_hours(
                    &stages.model,
                    points,
                    site,
                    site.equinoxes()[0],
                    lowest_deg,
                    self.study.north_deg(),
                );
                100.0 * hours.iter().filter(|&&own| own >= least_hours).count() as f64 / hours.len() as f64
            });
            NeighbourRow::new(name, None, Change::of_garden(pct))
        };
        self.site.iter().cycle().zip(gardens).map(of_garden).collect()
    }

    pub fn progress(&self) -> &Progress {
        &self.scenes[0].progress
    }

    pub fn summary(&self) -> Summary {
        let existing = &self.scenes[0];
        let of_test = |rows: &[NeighbourRow]| {
            metrics::neighbours::verdict(&rows.iter().map(|row| &row.change).collect::<Vec<_>>())
        };
        let verdicts = self.rows.chunk_by(|a, b| a.change.test == b.change.test).map(of_test).collect();
        let judged = Judged { windows: facts::windows(existing), warnings: self.warnings.clone(), ..Judged::default() };
        let place = |site: &Weather| {
            (
                "site".to_owned(),
                format!("{} {:.2}, {:.2}", site.place, site.latitude_deg, site.longitude_deg).trim().to_owned(),
            )
        };
        let proposed = ("proposed".to_owned(), self.scenes[1].study.title());
        Summary {
            year: Some(std::iter::once(proposed).chain(self.site.iter().map(place)).collect()),
            grid: None,
            neighbours: Some(NeighbourFigures { verdicts, rows: self.rows.clone() }),
            ..Summary::new(existing, Vec::new(), judged, None, Vec::new())
        }
    }

    /// Makes the result files: the table, the elevations and the report.
    pub fn files(&self, outputs: Outputs) -> Result<Files> {
        let existing = &self.scenes[0];
        self.progress().begin("tables")?;
        let mut files = Files::new(self.scenes.iter().flat_map(Stages::inputs).collect());
        let summary = self.summary();
        let header = ["test", "name", "room", "before_pct", "after_pct", "ratio", "outcome"].map(str::to_owned).into();
        let row = |NeighbourRow { name, room, title, change }: &NeighbourRow| {
            let figures = [Some(change.before), Some(change.after), change.ratio]
                .map(|own| own.map_or(String::new(), |own| format!("{own:.3}")));
            let names = [title.clone(), cell(name), cell(room.as_deref().unwrap_or_default())];
            names.into_iter().chain(figures).chain([change.outcome().to_owned()]).collect()
        };
        files.add("neighbours.csv", csv_text(std::iter::once(header).chain(self.rows.iter().map(row))));
        let mut report = display::Report::default();
        if outputs.images || outputs.report {
            report.plans = elevations::draw(existing, &self.windows, &self.rows);
        }
        let pictures: Vec<Vec<u8>> =
            report.plans.par_iter().filter(|_| outputs.images).map(display::Svg::png).collect();
        pictures
            .into_iter()
            .enumerate()
            .for_each(|(number, png)| files.add(format!("elevation-{}.png", number + 1), png));
        if outputs.report {
            files.add("report.html", report.html(&summary));
        }
        files.finish(self.progress(), &self.study, summary);
        Ok(files)
    }
}

impl NeighbourRow {
    fn new(name: &str, room: Option<&String>, change: Change) -> Self {
        Self { name: name.to_owned(), room: room.cloned(), title: change.test.title().to_owned(), change }
    }
}
