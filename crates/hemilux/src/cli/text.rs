//! What the commands print.

use display::short;

use metrics::{Figure, Verdict};

use crate::summary::{
    Check, MaterialFacts, ModelFacts, NeighbourRow, ProjectFigures, RoomFacts, RoomFigures, Summary, WindowFacts,
};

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
    let north = (facts.north_deg != 0.0).then(|| format!(", north turned by {:.1} degrees", facts.north_deg));
    let site: String = north
        .into_iter()
        .chain(facts.site_deg.map(|own| format!(", site {}", crate::resolve::site::in_words(own))))
        .collect();
    format!(
        "{name}: {x:.1} x {y:.1} m and {z:.1} m tall, {polygons} polygons, {glazing_m2:.1} m2 of glazing\nup {up} ({up_reason}), units {units} ({units_reason}){site}\n"
    )
}

fn warnings(warnings: &[String]) -> String {
    warnings.iter().map(|warning| format!("warning: {}\n", warning.replace(char::is_control, " "))).collect()
}

fn label(name: &str, usage: Option<&str>, is_assumed: bool, is_scored: bool) -> String {
    let usage = usage.map(|usage| if is_assumed { format!("assumed {usage}") } else { usage.to_owned() });
    let notes: Vec<String> = usage.into_iter().chain((!is_scored).then(|| "not scored".to_owned())).collect();
    if notes.is_empty() { name.to_owned() } else { format!("{name} ({})", notes.join(", ")) }
}

/// Further information gets one line. What was assumed is told only where `is_whole`.
fn verdicts(name: &str, verdicts: &[Verdict], is_whole: bool) -> String {
    let in_words = |figure: &Figure| {
        let value = format!("{} {}", display::two_decimals(figure.value, figure.target), figure.unit);
        let limit = if figure.is_upper_limit { "most" } else { "least" };
        format!("{}: {} (at {limit} {})", figure.name, value.trim_end(), figure.target)
    };
    let mut lines = vec![String::new(), name.to_owned()];
    for verdict in verdicts {
        let role = if verdict.informative { " (for information)" } else { "" };
        lines.push(format!("  {} {}: {}{role}", verdict.standard, verdict.criterion, verdict.outcome));
        for figure in verdict.figures.iter().filter(|_| !verdict.informative || verdict.figures.len() == 1) {
            lines.push(format!("      {}", in_words(figure)));
        }
        for figure in verdict.next_level.iter().filter(|_| !verdict.informative) {
            lines.push(format!("      for the next level, {}", in_words(figure)));
        }
        lines.extend(is_whole.then(|| format!("      assumed: {}", verdict.assumed)));
        lines.extend(
            verdict
                .from_memory
                .iter()
                .filter(|_| is_whole)
                .map(|rule| format!("      from memory, to be checked: {rule}")),
        );
    }
    lines.iter().filter(|_| !verdicts.is_empty()).map(|line| line.replace(char::is_control, " ") + "\n").collect()
}

fn neighbours(rows: &[NeighbourRow]) -> String {
    let header = ["test", "name", "room", "outcome", "before %", "after %", "ratio"].map(str::to_owned).into();
    let row = |NeighbourRow { name, room, title, change }: &NeighbourRow| {
        let texts = [title, name, room.as_deref().unwrap_or_default(), change.outcome()].map(str::to_owned);
        let ratio = change.ratio.map_or(String::new(), |ratio| display::two_decimals(ratio, 0.8));
        texts.into_iter().chain([format!("{:.1}", change.before), format!("{:.1}", change.after), ratio]).collect()
    };
    table(&std::iter::once(header).chain(rows.iter().map(row)).collect::<Vec<_>>(), 4)
}

/// The best options of a batch, from a header and their rows.
pub fn ranking(rows: &[Vec<String>]) -> String {
    if rows.len() > 2 { table(&rows[..rows.len().min(21)], 2) } else { String::new() }
}

pub fn summary(summary: &Summary) -> String {
    let mut text = model(&summary.model);
    if let Some(sky) = &summary.sky {
        let sun = sky.sun_deg.map_or(String::new(), |[altitude, azimuth]| {
            format!("; sun {:.0} lx, {altitude:.1} degrees high at azimuth {azimuth:.1}", sky.sun_lux)
        });
        text += &format!("sky {}, {:.0} lx{sun}\n", sky.kind, sky.sky_lux);
    }
    text.extend(summary.year.iter().flatten().take(3).map(|(key, words)| format!("{key} {words}\n")));

    type Figure = fn(&RoomFigures) -> Option<f64>;
    let columns: [(&str, Figure); 14] = [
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
        ("daylit %", |room| room.daylit_area_pct.filter(|_| room.sda_pct.is_none())),
        ("sDA %", |room| room.sda_pct),
        ("ASE %", |room| room.ase_pct),
    ];
    let columns: Vec<_> =
        columns.iter().filter(|(_, value)| summary.rooms.iter().any(|room| value(room).is_some())).collect();
    let row = |room: &RoomFigures| {
        [
            label(&room.name, room.usage.as_deref(), room.use_assumed == Some(true), room.scored != Some(false)),
            room.sensors.to_string(),
        ]
        .into_iter()
        .chain(columns.iter().map(|(_, value)| value(room).map_or(String::new(), short)))
        .collect()
    };
    let header =
        ["room", "sensors"].into_iter().chain(columns.iter().map(|column| column.0)).map(str::to_owned).collect();
    if !summary.rooms.is_empty() {
        text += &table(&std::iter::once(header).chain(summary.rooms.iter().map(row)).collect::<Vec<_>>(), 1);
    }
    let of_rooms = summary.rooms.iter().map(|room| (&room.name, &room.verdicts));
    let judged = of_rooms.chain(summary.windows.iter().map(|window| (&window.name, &window.verdicts)));
    text.extend(judged.map(|(name, own)| verdicts(name, own, false)));
    if let Some(ProjectFigures { area_m2, rooms_judged, rooms_passing, verdicts: own, .. }) = &summary.project {
        let passing = rooms_passing.zip(*rooms_judged).map(|(passing, all)| format!(", {passing} of {all} rooms pass"));
        text +=
            &verdicts(&format!("The project: {} m2 count{}", short(*area_m2), passing.unwrap_or_default()), own, true);
    }
    if let Some(figures) = &summary.neighbours {
        text += &(neighbours(&figures.rows) + &verdicts("The neighbours", &figures.verdicts, true));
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
            label(&room.name, room.usage.as_deref(), room.use_assumed, room.scored),
            if room.storey_name.is_empty() { room.storey.to_string() } else { room.storey_name.clone() },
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
