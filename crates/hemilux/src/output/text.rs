//! Users' text and our figures, made fit for tables, messages and names of files.

/// A user's text, such that a spreadsheet does not take it for a formula.
pub fn cell(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

/// Six significant digits, and never an exponent.
pub fn figure(value: f64) -> String {
    (format!("{value:.5e}").parse().unwrap_or(value) + 0.0).to_string()
}

/// A name that is safe in any file system.
pub fn slug(name: &str) -> String {
    let safe: String = name
        .chars()
        .take(60)
        .map(|letter| if letter.is_alphanumeric() || "._".contains(letter) { letter } else { ' ' })
        .collect();
    Some(safe.split_whitespace().collect::<Vec<_>>().join("-").trim_matches('.').to_owned())
        .filter(|slug| !slug.is_empty())
        .unwrap_or("unnamed".into())
}

pub fn csv_text(rows: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.into_iter().for_each(|row| writer.write_record(row).expect("rows are equally long, and go to memory"));
    writer.into_inner().expect("memory needs no flushing")
}

/// The first few of some names, and how many more there are.
pub fn some_of<T: ToString>(things: impl IntoIterator<Item = T>) -> String {
    let mut things = things.into_iter();
    let first: Vec<String> = things.by_ref().take(6).map(|thing| thing.to_string()).collect();
    first.join(", ")
        + &Some(things.count()).filter(|more| *more > 0).map_or(String::new(), |more| format!(" and {more} more"))
}
