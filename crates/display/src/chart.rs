use std::fmt::Write;

use crate::scale::Scale;
use crate::svg::{Anchor, Svg};

const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
/// The size of one hour, in pixels.
const CELL: [usize; 2] = [3, 14];

/// A year of hourly values, with the days across and the hours upward.
pub fn heat_map(title: &str, hourly: &[f32], scale: &Scale) -> Svg {
    let left = 64;
    let top = 50;
    let width = CELL[0] * hourly.len() / 24;
    let height = CELL[1] * 24;
    let mut svg = Svg::new([left + width + 120, top + height + 40]);
    let mut paths = vec![String::new(); scale.limits.len() + 1];
    for (hour, &value) in hourly.iter().enumerate().filter(|(_, value)| **value > 0.0) {
        let (x, y) = (left + CELL[0] * (hour / 24), top + height - CELL[1] * (hour % 24));
        write!(paths[scale.band(value.into())], "M{x} {y}h{0}v-{1}h-{0}z", CELL[0], CELL[1]).ok();
    }
    let [left, top, width, height] = [left, top, width, height].map(|pixels| pixels as f64);
    svg.rectangle([left, top], [width, height], "#000");
    for (band, path) in paths.iter().enumerate() {
        svg.add(format_args!(r#"<path d="{path}" fill="{}" shape-rendering="crispEdges"/>"#, scale.fill(band)));
    }
    svg.text([left, 32.0], 18.0, Anchor::Start, title);
    for (month, name) in (0..).zip(MONTHS) {
        svg.text([left + width * (f64::from(month) + 0.5) / 12.0, top + height + 22.0], 14.0, Anchor::Middle, name);
    }
    for hour in (0..=24).step_by(6) {
        svg.text(
            [left - 8.0, top + height * (1.0 - f64::from(hour) / 24.0) + 5.0],
            14.0,
            Anchor::End,
            &format!("{hour:02}:00"),
        );
    }
    scale.legend(&mut svg, [left + width + 20.0, top - 24.0], height + 24.0);
    svg
}
