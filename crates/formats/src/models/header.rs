//! What the comments at the head of a text file say of its units and its up axis.

use crate::text::lines;

/// Exporters that always write one unit, in metres.
const ONE_UNIT: [(&str, f64); 3] = [("ifcopenshell", 1.0), ("sweet home 3d", 0.01), ("freecad", 0.001)];

/// In lower case.
pub fn header(text: &str) -> String {
    let comments =
        lines(text).map(|line| line.1.trim()).filter(|line| !line.is_empty()).map_while(|line| line.strip_prefix('#'));
    comments.take(20).map(str::trim).collect::<Vec<_>>().join("\n").to_lowercase()
}

/// Each length of a unit, in metres, that a header names.
pub fn stated_units(header: &str) -> Vec<f64> {
    const WORDS: [(&str, f64); 11] = [
        ("millim", 0.001),
        ("centim", 0.01),
        ("meter", 1.0),
        ("metre", 1.0),
        ("feet", 0.3048),
        ("foot", 0.3048),
        ("inch", 0.0254),
        ("mm", 0.001),
        ("cm", 0.01),
        ("m", 1.0),
        ("ft", 0.3048),
    ];
    let words = header
        .lines()
        .filter(|line| line.contains("unit"))
        .flat_map(|line| line.split(|letter: char| !letter.is_alphabetic()));
    let unit =
        |word: &str| WORDS.iter().find(|(start, _)| word == *start || (start.len() > 2 && word.starts_with(start)));
    let named: Vec<f64> = words.filter_map(unit).map(|unit| unit.1).collect();
    let usual = ONE_UNIT.iter().filter(|(exporter, _)| header.contains(exporter)).map(|exporter| exporter.1);
    if named.is_empty() { usual.collect() } else { named }
}

/// Exporters have a usual axis, but users can change it.
pub fn evidence_for_z(header: &str) -> f64 {
    [
        ("ifcopenshell", 2.0),
        ("sweet home 3d", -4.0),
        ("freecad", 1.5),
        ("blender", -1.0),
        ("sketchup", -0.5),
        ("maya", -1.5),
    ]
    .iter()
    .filter(|(name, _)| header.contains(name))
    .map(|(_, weight)| weight)
    .sum()
}
