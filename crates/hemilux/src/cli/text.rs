//! What the commands print.

use display::short;

use crate::summary::{Check, MaterialFacts, ModelFacts, ProjectFigures, RoomFacts, RoomFigures, Summary, WindowFacts};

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
        [room.name.clone() + if room.scored == Some(false) { " (not scored)" } else { "" }, room.sensors.to_string()]
            .into_iter()
            .chain(columns.iter().map(|(_, value)| value(room).map_or(String::new(), short)))
            .collect()
    };
    let header =
        ["room", "sensors"].into_iter().chain(columns.iter().map(|column| column.0)).map(str::to_owned).collect();
    if !summary.rooms.is_empty() {
        text += &table(&std::iter::once(header).chain(summary.rooms.iter().map(row)).collect::<Vec<_>>(), 1);
    }
    if let Some(ProjectFigures { area_m2, sda_pct: Some(sda), ase_pct: Some(ase), .. }) = summary.project {
        text += &format!("\nall scored rooms: {} m2, sDA {} %, ASE {} %\n", short(area_m2), short(sda), short(ase));
    }
    let of_rooms = summary.rooms.iter().map(|room| (&room.name, &room.verdicts));
    let judged = of_rooms.chain(summary.windows.iter().map(|window| (&window.name, &window.verdicts)));
    for (name, verdicts) in judged.filter(|own| !own.1.is_empty()) {
        text += &format!("\n{}\n", name.replace(char::is_control, " "));
        for verdict in verdicts {
            let criterion = verdict.criterion.replace(char::is_control, " ");
            text += &format!("  {} {criterion}: {}\n", verdict.standard, verdict.outcome);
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

pub fn notes(notes: &[String]) -> String {
    notes.iter().map(|note| format!("note: {}\n", note.replace(char::is_control, " "))).collect()
}

pub fn check(check: &Check) -> String {
    let section = |header: &[&str], rows: Vec<Vec<String>>, text_columns: usize| {
        let header = header.iter().map(|&title| title.to_owned()).collect();
        if rows.is_empty() { String::new() } else { table(&[vec![header], rows].concat(), text_columns) }
    };
    let room = |room: &RoomFacts| {
        let height = room.height_m.map_or("open".to_owned(), short);
        vec![
            room.name.clone() + if room.scored { "" } else { " (not scored)" },
            room.storey.to_string(),
            short(room.area_m2),
            height,
            short(room.windows_m2),
            room.sensors.to_string(),
        ]
    };
    let material =
        |own: &MaterialFacts| vec![own.name.clone(), own.value.clone(), own.origin.clone(), short(own.area_m2)];
    let rooms = section(
        &["rooms", "storey", "area m2", "height m", "windows m2", "sensors"],
        check.rooms.iter().map(room).collect(),
        1,
    );
    let window = |own: &WindowFacts| {
        let kind = [(!own.glazed, "unglazed"), (!own.scored, "not scored")]
            .into_iter()
            .filter(|note| note.0)
            .map(|note| note.1);
        let texts =
            [own.name.clone(), own.room.clone().unwrap_or("(none)".to_owned()), kind.collect::<Vec<_>>().join(", ")];
        texts
            .into_iter()
            .chain([short(own.area_m2), format!("{:.0}", own.azimuth_deg), format!("{:.0}", own.tilt_deg)])
            .collect()
    };
    let windows =
        section(&["windows", "room", "", "area m2", "azimuth", "tilt"], check.windows.iter().map(window).collect(), 3);
    let materials =
        section(&["materials", "value", "origin", "area m2"], check.materials.iter().map(material).collect(), 3);
    let repairs: String = check.model.repairs.iter().map(|repair| format!("repair: {repair}\n")).collect();
    format!("{}{rooms}{windows}{materials}\n{repairs}{}", model(&check.model), warnings(&check.warnings))
}
