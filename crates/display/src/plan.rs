//! False-colour plans of a storey, with walls, a legend, a scale bar and a north arrow.

use std::fmt::Write;

use mesh::Model;
use nalgebra::{Point2, Rotation2, Vector2};
use rayon::prelude::*;
use scene::{Point, Space, Vector};

use crate::scale::{Scale, short};
use crate::svg::{Anchor, INK, Svg};

/// The most that the drawing itself takes of the page, in pixels.
const DRAWING: [f64; 2] = [1150.0, 900.0];
const MARGIN: f64 = 30.0;
const GLASS: &str = "#1e9be0";
const FLOOR_TINTS: [&str; 5] = ["#fdf1d6", "#e6f2e0", "#f6e3ea", "#e4eaf7", "#efe9df"];
/// Plans cut this far above the floor: through most windows, and above desks.
const CUT_M: f64 = 1.3;

/// The sensors of one room.
pub struct PlanGrid {
    /// Written on the room, a line at a time.
    pub label: Vec<String>,
    /// The way that the grid's rows run.
    pub turn: Rotation2<f64>,
    pub points: Vec<(Point, f64)>,
}

pub struct PlanWindow {
    pub name: String,
    pub outline: Vec<Point>,
    /// Its middle, on the outside of its wall.
    pub outer: Point,
    pub outward: Vector,
}

/// How sensors are drawn.
#[derive(Clone, Copy)]
pub enum Mark<'a> {
    /// As cells, coloured by their value.
    Cells(&'a Scale),
    /// As dots: red where the value is not 0.
    Dots,
}

pub struct Plan {
    pub title: String,
    pub floor_z: f64,
    /// Points that the drawing must hold besides the sensors.
    pub outline: Vec<Point>,
    /// To be tinted.
    pub floors: Vec<Space>,
    pub windows: Vec<PlanWindow>,
    pub grids: Vec<PlanGrid>,
    /// How far north is turned anticlockwise from +Y.
    pub north_deg: f64,
}

impl Plan {
    pub fn draw(&self, model: &Model, mark: Mark) -> Svg {
        let far = Point2::new(f64::MAX, f64::MAX);
        let points = self.grids.iter().flat_map(|grid| grid.points.iter().map(|point| &point.0)).chain(&self.outline);
        let (low, high) = points.fold((far, -far), |(low, high), point| (low.inf(&point.xy()), high.sup(&point.xy())));
        // Room for the outer walls, and for the windows' names.
        let border = Vector2::repeat(0.7 + 0.035 * (high - low).max());
        let (low, high) = (low - border, high + border);
        let pixels_per_m = Vector2::from(DRAWING).component_div(&(high - low)).min().min(130.0);
        let drawing = (high - low) * pixels_per_m;
        let page = Vector2::new(
            (drawing.x + 2.0 * MARGIN + 130.0).max(40.0 + 10.5 * self.title.chars().count().min(100) as f64),
            (drawing.y + 130.0).max(560.0),
        );
        let place = |point: Point2<f64>| {
            Point2::new(MARGIN + (point.x - low.x) * pixels_per_m, 60.0 + (high.y - point.y) * pixels_per_m)
        };
        let mut svg = Svg::new([page.x as usize, page.y as usize]);

        svg.add(format_args!(
            r#"<svg x="{MARGIN}" y="60" width="{0:.1}" height="{1:.1}" viewBox="{MARGIN} 60 {0:.1} {1:.1}">"#,
            drawing.x, drawing.y
        ));
        let ring = |corners: &Vec<Point>| {
            let places = corners.iter().map(|corner| place(corner.xy()));
            format!("M{}Z", places.map(|at| format!("{:.1} {:.1}", at.x, at.y)).collect::<Vec<_>>().join(" "))
        };
        for (floor, tint) in self.floors.iter().zip(FLOOR_TINTS.iter().cycle()) {
            let path: String = floor.holes.iter().chain([&floor.outline]).map(ring).collect();
            svg.add(format_args!(
                r##"<path d="{path}" fill="{tint}" fill-rule="evenodd" stroke="#999" stroke-width=".6"/>"##
            ));
        }
        self.grids.iter().for_each(|grid| grid.draw(&mut svg, mark, &place, pixels_per_m));
        let is_drawn =
            |&facet: &usize| model.facets[facet].bounds(&model.vertices).low.z < (self.floor_z + CUT_M) as f32;
        let facets: Vec<usize> = (0..model.facets.len()).into_par_iter().filter(is_drawn).collect();
        let mut lines = [String::new(), String::new()];
        for segment in spaces::section(model, facets.into_iter(), self.floor_z + CUT_M) {
            let [a, b] = segment.ends.map(|end| end.xy());
            let glazed = model.material_on(2 * segment.facet).transmits();
            if a.sup(&b) > low && a.inf(&b) < high {
                let [a, b] = [a, b].map(place);
                write!(lines[usize::from(glazed)], "M{:.1} {:.1}L{:.1} {:.1}", a.x, a.y, b.x, b.y).ok();
            }
        }
        for (lines, (colour, width)) in lines.iter().zip([(INK, 1.6), (GLASS, 3.5)]) {
            svg.add(format_args!(
                r#"<path d="{lines}" fill="none" stroke="{colour}" stroke-width="{width}" stroke-linecap="round"/>"#
            ));
        }
        let outlines: String = self.windows.iter().map(|window| ring(&window.outline)).collect();
        svg.add(format_args!(r#"<path d="{outlines}" fill="none" stroke="{GLASS}" stroke-width="2.5"/>"#));
        svg.add(format_args!("</svg>"));
        let mut written: Vec<Point2<f64>> = Vec::new();
        for window in &self.windows {
            let name: String = window.name.chars().take(16).collect();
            let half = Vector2::new(3.0 * name.chars().count() as f64 + 3.0, 7.0);
            let step = Vector2::new(window.outward.x, -window.outward.y).component_mul(&half);
            // Windows above or close beside each other have their names in a row.
            let places = [1.2, 3.0, 4.8].map(|steps| place(window.outer.xy()) + step * steps);
            let is_free = |at: &Point2<f64>| written.iter().all(|other| (other - at).component_div(&half).amax() > 1.7);
            if let Some(at) = places.into_iter().find(is_free) {
                svg.text([at.x, at.y + 3.5], 10.0, Anchor::Middle, &name);
                written.push(at);
            }
        }
        self.grids.iter().for_each(|grid| grid.write_label(&mut svg, &place, pixels_per_m));

        svg.text([MARGIN, 34.0], 18.0, Anchor::Start, &self.title);
        let right = MARGIN + drawing.x + 30.0;
        if let Mark::Cells(scale) = mark {
            scale.legend(&mut svg, [right, 60.0], 380.0);
        }
        let bar_m = [5.0, 2.0, 1.0].map(|step| step * 10_f64.powf((drawing.x / 3.0 / pixels_per_m).log10().floor()));
        let bar_m = bar_m.into_iter().find(|bar_m| bar_m * pixels_per_m <= drawing.x / 3.0).unwrap_or(1.0);
        svg.add(format_args!(
            r#"<path d="M{MARGIN} {:.1}v8h{:.1}v-8" fill="none" stroke="{INK}" stroke-width="2"/>"#,
            page.y - 42.0,
            bar_m * pixels_per_m
        ));
        svg.text(
            [MARGIN + bar_m * pixels_per_m + 10.0, page.y - 32.0],
            14.0,
            Anchor::Start,
            &format!("{} m", short(bar_m)),
        );
        let centre = [right + 26.0, 505.0];
        let (east, north) = (-self.north_deg).to_radians().sin_cos();
        svg.add(format_args!(
            r#"<path d="M0-18L9 16L0 9L-9 16Z" fill="{INK}" transform="translate({} {}) rotate({})"/>"#,
            centre[0], centre[1], -self.north_deg
        ));
        svg.text([centre[0] + 30.0 * east, centre[1] + 5.0 - 30.0 * north], 15.0, Anchor::Middle, "N");
        svg
    }
}

impl PlanGrid {
    fn draw(&self, svg: &mut Svg, mark: Mark, place: &impl Fn(Point2<f64>) -> Point2<f64>, pixels_per_m: f64) {
        let (cell, fills) = match mark {
            Mark::Cells(scale) => (self.cell_m(), (0..=scale.limits.len()).map(|band| scale.fill(band)).collect()),
            Mark::Dots => (
                self.cell_m().inf(&Vector2::repeat(10.0 / pixels_per_m)) / 2.0,
                vec!["#2e9e5b".to_owned(), "#e02424".to_owned()],
            ),
        };
        let [across, along] = [0, 1].map(|axis| self.turn * Vector2::ith(axis, cell[axis]));
        let mut paths = vec![String::new(); fills.len()];
        for (point, value) in &self.points {
            let band = if let Mark::Cells(scale) = mark { scale.band(*value) } else { usize::from(*value != 0.0) };
            let corner = point.xy() - (across + along) / 2.0;
            let [a, b, c, d] = [corner, corner + across, corner + across + along, corner + along].map(place);
            write!(
                paths[band],
                "M{:.1} {:.1} {:.1} {:.1} {:.1} {:.1} {:.1} {:.1}Z",
                a.x, a.y, b.x, b.y, c.x, c.y, d.x, d.y
            )
            .ok();
        }
        for (path, fill) in paths.iter().zip(fills).filter(|(path, _)| !path.is_empty()) {
            svg.add(format_args!(r#"<path d="{path}" fill="{fill}" stroke="{fill}" stroke-width=".7"/>"#));
        }
    }

    /// The grid's spacing along its two axes, or that of an even spread if it has no rows.
    fn cell_m(&self) -> Vector2<f64> {
        let lines = [0, 1].map(|axis| {
            let mut places: Vec<f64> =
                self.points.iter().map(|(point, _)| self.turn.inverse_transform_point(&point.xy())[axis]).collect();
            places.sort_unstable_by(f64::total_cmp);
            places.dedup_by(|a, b| *a - *b < 0.002);
            let mut steps: Vec<f64> = places.windows(2).map(|pair| pair[1] - pair[0]).collect();
            steps.sort_unstable_by(f64::total_cmp);
            (places.len(), steps.get(steps.len() / 2).copied(), steps.iter().sum::<f64>())
        });
        let spread = (lines[0].0 * lines[1].0 > 5 * self.points.len())
            .then(|| (lines[0].2 * lines[1].2 / self.points.len() as f64).sqrt());
        Vector2::from_fn(|axis, _| spread.or(lines[axis].1).or(lines[1 - axis].1).unwrap_or(0.5).min(2.0))
    }

    /// The middle of the grid or, where it is bent or hollow, of a broad part of it.
    fn heart(&self) -> Option<Point2<f64>> {
        let points = || self.points.iter().map(|(point, _)| point.xy());
        let mean_within = |centre: Point2<f64>, radius_m: f64| {
            let near = points().filter(|point| (point - centre).norm() <= radius_m);
            let (sum, count) =
                near.fold((Vector2::zeros(), 0.0), |(sum, count), point| (sum + point.coords, count + 1.0));
            Point2::from(sum / count)
        };
        let mean = mean_within(Point2::origin(), f64::MAX);
        let nearest = points().min_by(|a, b| (a - mean).norm().total_cmp(&(b - mean).norm()))?;
        // Moving to the mean of what is near leads away from edges.
        let radius_m = (0.3 * (self.points.len() as f64 * self.cell_m().product()).sqrt()).max(self.cell_m().max());
        Some((0..8).fold(nearest, |centre, _| mean_within(centre, radius_m)))
    }

    /// In lines and a size that keep it within its room.
    fn write_label(&self, svg: &mut Svg, place: &impl Fn(Point2<f64>) -> Point2<f64>, pixels_per_m: f64) {
        let Some(at) = self.heart().map(place) else { return };
        /// Of a letter, as a share of its size.
        const WIDTH: f64 = 0.58;
        let across = || {
            self.points.iter().map(|own| place(own.0.xy())).filter(|own| (own.y - at.y).abs() < 20.0).map(|own| own.x)
        };
        let width = across().fold(at.x, f64::max) - across().fold(at.x, f64::min) + pixels_per_m;
        let longest =
            self.label.iter().flat_map(|text| text.split(' ')).map(|word| word.chars().count()).max().unwrap_or(1);
        let size = (width / (WIDTH * longest as f64)).clamp(7.0, 13.0).floor();
        let options = textwrap::Options::new(((width / (WIDTH * size)) as usize).clamp(12, 32));
        let lines: Vec<_> =
            self.label.iter().flat_map(|text| textwrap::wrap(text, &options).into_iter().take(3)).collect();
        for (line, text) in lines.iter().enumerate() {
            svg.text(
                [at.x, at.y + 1.15 * size * (line as f64 + 0.8 - lines.len() as f64 / 2.0)],
                size,
                Anchor::Middle,
                text,
            );
        }
    }
}
