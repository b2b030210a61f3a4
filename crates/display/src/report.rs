//! The report and a batch's index: single pages that work offline.

use std::io::Write;

use base64::prelude::*;
use minijinja::{Environment, Value, context};
use rustc_hash::FxHashMap;
use serde::Serialize;
use visibility::Bounds;

use crate::export::ColouredMesh;
use crate::lit::LitMesh;
use crate::scale::{Scale, short, two_decimals};
use crate::svg::Svg;
use crate::tone::srgb_bytes;

/// Browsers grow slow beyond this.
const MOST_TRIANGLES: usize = 200_000;

/// The pictures of a report.
#[derive(Default)]
pub struct Report {
    pub plans: Vec<Svg>,
    /// As PNG.
    pub charts: Vec<Vec<u8>>,
    /// By name, as JPEG.
    pub views: Vec<(String, Vec<u8>)>,
    pub mesh: Option<PageMesh>,
}

/// The mesh of the 3D view.
#[derive(Serialize)]
pub struct PageMesh {
    vertices: usize,
    triangles: usize,
    /// Gzipped: x, y, z and lux as `f32`, the corners as `u32`, and sRGB bytes, each for all vertices or triangles in turn.
    data: String,
    /// The false-colour scale, as JSON.
    scale: String,
}

impl ColouredMesh {
    /// The part within `focus`, with vertices merged until a browser can turn it smoothly.
    pub fn for_page(&self, lit: &LitMesh, focus: Bounds) -> PageMesh {
        let focus = focus.padded(0.6);
        let is_within = |corners: &&[u32; 3]| {
            corners.iter().all(|&corner| focus.overlaps(&Bounds::EMPTY.with(self.positions[corner as usize])))
        };
        let mut triangles: Vec<[u32; 3]> = self.triangles.iter().filter(is_within).copied().collect();
        let mut cell_m = 0.04;
        while triangles.len() > MOST_TRIANGLES {
            let mut firsts = FxHashMap::default();
            let mut first_in_cell = |vertex: u32| {
                *firsts
                    .entry((
                        lit.mesh.vertices[vertex as usize].island,
                        self.positions[vertex as usize].map(|c| (c / cell_m).floor() as i32),
                    ))
                    .or_insert(vertex)
            };
            triangles = triangles
                .iter()
                .map(|corners| corners.map(&mut first_in_cell))
                .filter(|[a, b, c]| a != b && b != c && c != a)
                .collect();
            cell_m *= 1.5;
        }
        let mut numbers = vec![None; self.positions.len()];
        let mut used = Vec::new();
        for corner in triangles.as_flattened_mut() {
            *corner = *numbers[*corner as usize].get_or_insert_with(|| {
                used.push(*corner as usize);
                used.len() as u32 - 1
            });
        }
        let vertices = || used.iter().copied();
        let mut bytes: Vec<u8> = (0..3)
            .flat_map(|axis| vertices().map(move |vertex| self.positions[vertex][axis]))
            .chain(vertices().map(|vertex| self.lux[vertex]))
            .flat_map(f32::to_le_bytes)
            .collect();
        bytes.extend((0..3).flat_map(|k| triangles.iter().map(move |corners| corners[k])).flat_map(u32::to_le_bytes));
        bytes.extend(vertices().flat_map(|vertex| srgb_bytes(self.colours[vertex])));
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        let packed = packer.write_all(&bytes).and_then(|()| packer.finish()).expect("packing to memory cannot fail");

        let scale = Scale::logarithmic(vertices().map(|vertex| self.lux[vertex].into()), "lx");
        let scale = serde_json::json!({ "limits": scale.limits, "colours": (0..=scale.limits.len()).map(|band| scale.fill(band)).collect::<Vec<_>>() });
        PageMesh {
            vertices: used.len(),
            triangles: triangles.len(),
            data: BASE64_STANDARD.encode(packed),
            scale: scale.to_string(),
        }
    }
}

/// Fills a template. Everything but our own drawings and scripts is escaped.
fn page(template: &str, values: Value) -> String {
    let mut pages = Environment::new();
    pages.add_filter("short", short);
    pages.add_filter("figure", |value: f64, target: Option<f64>| two_decimals(value, target.unwrap_or(value)));
    for (name, source) in [
        ("base.html", include_str!("../page/base.html")),
        ("report.html", include_str!("../page/report.html")),
        ("index.html", include_str!("../page/index.html")),
    ] {
        pages.add_template(name, source).expect("the templates are valid");
    }
    pages.get_template(template).and_then(|template| template.render(values)).expect("the templates fit their values")
}

impl Report {
    pub fn html(&self, summary: &impl Serialize) -> String {
        let plans: Vec<Value> = self.plans.iter().map(|plan| Value::from_safe_string(plan.markup())).collect();
        let charts: Vec<String> = self.charts.iter().map(|png| BASE64_STANDARD.encode(png)).collect();
        let views: Vec<_> = self.views.iter().map(|(name, jpeg)| (name, BASE64_STANDARD.encode(jpeg))).collect();
        let mesh = self.mesh.as_ref().filter(|mesh| mesh.triangles > 0);
        let library = mesh.map(|_| BASE64_STANDARD.encode(include_bytes!(concat!(env!("OUT_DIR"), "/plotly.js.gz"))));
        page(
            "report.html",
            context! { summary, plans, charts, views, mesh, library, script => include_str!("../page/viewer.js") },
        )
    }
}

/// Tables that sort by any column. Each has a `title`, `columns` and `rows`, and a row a `link`, a `thumbnail` and `cells`.
pub fn index_page(tables: &impl Serialize) -> String {
    page("index.html", context! { tables, script => include_str!("../page/sort.js") })
}
