//! What the commands print.

use std::path::Path;

use display::short;
use serde_json::Value;

use crate::building::some_of;
use crate::{Building, Files, ModelFacts, RoomFigures, Summary};

/// Columns side by side. The first `text_columns` are set flush left, and the rest flush right.
fn table(rows: &[Vec<String>], text_columns: usize) -> String {
    let rows: Vec<Vec<String>> =
        rows.iter().map(|row| row.iter().map(|cell| cell.replace(char::is_control, " ")).collect()).collect();
    let widths: Vec<usize> = (0..rows[0].len())
        .map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0))
        .collect();
    let cell = |(column, cell): (usize, &String)| {
        if column < text_columns {
            format!("{cell:<0$}", widths[column])
        } else {
            format!("{cell:>0$}", widths[column])
        }
    };
    rows.iter()
        .map(|row| row.iter().enumerate().map(cell).collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n")
        .fold("\n".to_owned(), |text, line| text + &line)
}

fn model(facts: &ModelFacts) -> String {
    let ModelFacts { name, up, up_reason, units, units_reason, size_m: [x, y, z], polygons, glazing_m2, .. } = facts;
    format!(
        "{name}: {x:.1} x {y:.1} m and {z:.1} m tall, {polygons} polygons, {glazing_m2:.1} m2 of glazing\nup {up} ({up_reason}), units {units} ({units_reason})\n"
    )
}

fn warnings(warnings: &[String]) -> String {
    warnings.iter().map(|warning| format!("warning: {}\n", warning.replace(char::is_control, " "))).collect()
}

pub fn summary(summary: &Summary) -> String {
    let mut text = model(&summary.model);
    if let Some(sky) = &summary.sky {
        let sun = sky.sun_deg.map_or(String::new(), |[altitude, azimuth]| {
            format!("; sun {:.0} lx, {altitude:.1} degrees high at azimuth {azimuth:.1}", sky.sun_lux)
        });
        text += &format!("sky {}, {:.0} lx{sun}\n", sky.kind, sky.sky_lux);
    }
    text.extend(summary.year.iter().flatten().take(2).map(|(key, words)| format!("{key} {words}\n")));

    type Figure = fn(&RoomFigures) -> Option<f64>;
    let columns: [(&str, Figure); 13] = [
        ("area m2", |room| room.area_m2),
        ("mean lx", |room| Some(room.mean_lux)),
        ("median lx", |room| Some(room.median_lux)),
        ("min lx", |room| Some(room.minimum_lux)),
        ("uniformity", |room| Some((100.0 * room.uniformity).round() / 100.0)),
        ("daylight lx", |room| Some(room.daylight_lux?.mean)),
        ("electric lx", |room| Some(room.electric_lux?.mean)),
        ("mean DF %", |room| Some(room.daylight_factor_pct?.mean)),
        ("median DF %", |room| Some(room.daylight_factor_pct.filter(|_| room.annual.is_none())?.median)),
        ("DA %", |room| Some(room.annual?.da_pct)),
        ("UDI %", |room| Some(room.annual?.udi_pct)),
        ("sDA %", |room| room.sda_pct),
        ("ASE %", |room| room.ase_pct),
    ];
    let columns: Vec<_> =
        columns.iter().filter(|(_, value)| summary.rooms.iter().any(|room| value(room).is_some())).collect();
    let row = |room: &RoomFigures| {
        [room.name.clone(), room.sensors.to_string()]
            .into_iter()
            .chain(columns.iter().map(|(_, value)| value(room).map_or(String::new(), short)))
            .collect()
    };
    let header =
        ["room", "sensors"].into_iter().chain(columns.iter().map(|column| column.0)).map(str::to_owned).collect();
    if !summary.rooms.is_empty() {
        text += &table(&std::iter::once(header).chain(summary.rooms.iter().map(row)).collect::<Vec<_>>(), 1);
    }
    for room in summary.rooms.iter().filter(|room| !room.verdicts.is_empty()) {
        text += &format!("\n{}\n", room.name.replace(char::is_control, " "));
        for verdict in &room.verdicts {
            text += &format!("  {} {}: {}\n", verdict.standard, verdict.criterion, verdict.outcome);
            for figure in &verdict.figures {
                let value = (100.0 * figure.value).round() / 100.0;
                let limit = if figure.is_upper_limit { "most" } else { "least" };
                text += &format!(
                    "      {}: {} (at {limit} {})\n",
                    figure.name,
                    format!("{value} {}", figure.unit).trim_end(),
                    figure.target
                );
            }
        }
    }
    let error =
        summary.estimated_error_pct.map_or(String::new(), |error| format!("estimated error {error:.1} % rms, "));
    let seconds = summary.seconds.values().sum::<f64>();
    let device = summary.gpu.as_deref().unwrap_or("the processor");
    format!("{text}\n{}{error}{seconds:.2} s on {device}\n", warnings(&summary.warnings))
}

pub fn written(files: &Files, folder: &Path) -> String {
    let mut text = format!("wrote {} to {}\n", files.names().join(", "), folder.display());
    // Results that an earlier run left are the user's to keep, but must not pass for this run's.
    let is_left_over = |name: &String| {
        ["sensors.", "mesh.", "plan", "view", "hours-", "report."].iter().any(|start| name.starts_with(start))
            && !files.names().contains(&name.as_str())
    };
    let mut left: Vec<String> = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .filter(is_left_over)
        .collect();
    left.sort();
    if files.summary.is_some() && !left.is_empty() {
        text += &format!("note: from an earlier run, the folder also holds {}\n", some_of(left));
    }
    text
}

pub fn check(building: &Building) -> String {
    let facts = building.facts();
    let all = building.check();
    let section = |list: &str, keys: &[&str], text_columns: usize| {
        let cell = |value: &Value| {
            value
                .as_str()
                .map(str::to_owned)
                .or(value.as_u64().map(|count| count.to_string()))
                .or(value.as_f64().map(short))
                .unwrap_or("open".to_owned())
        };
        let rows =
            all[list].as_array().into_iter().flatten().map(|row| keys.iter().map(|key| cell(&row[key])).collect());
        let header =
            keys.iter().map(|&key| if key == "name" { list.to_owned() } else { key.replace('_', " ") }).collect();
        Some(std::iter::once(header).chain(rows).collect::<Vec<_>>())
            .filter(|rows| rows.len() > 1)
            .map_or(String::new(), |rows| table(&rows, text_columns))
    };
    let repairs: String = facts.repairs.iter().map(|repair| format!("repair: {repair}\n")).collect();
    let tables = section("rooms", &["name", "storey", "area_m2", "height_m", "windows_m2", "sensors"], 1)
        + &section("materials", &["name", "value", "origin", "area_m2"], 3);
    format!("{}{tables}\n{repairs}{}", model(&facts), warnings(&building.warnings()))
}
