//! Works out a model's up axis and units from its header and its shape, or says that it cannot.

use formats::Import;
use scene::{Frame, Material, Point, UpAxis, Vector};
use visibility::{Ray, Tracer};

use super::materials::Assigned;
use super::sensors::Given;
use crate::study::{Study, Units, Up};
use crate::{Error, Result};

/// The shape is judged by this many of the largest triangles.
const MOST_TRIANGLES: usize = 20_000;
const SAMPLES: usize = 600;
/// How much the evidence for one axis must outweigh that for the other.
const CLEAR_EVIDENCE: f64 = 2.0;
/// The heights of room that mean each of [`Units::NAMED`] and no other. Feet have none: a room of 9 may be a hall.
const TELLING_HEIGHTS_M: [[f64; 2]; 5] = [[1.9, 6.5], [1.9, 4.6], [1.9, 7.0], [f64::NAN; 2], [2.0, 4.6]];

/// Why the up axis and the units are what they are.
#[derive(Clone, Debug, Default)]
pub(super) struct Reasons {
    pub up: String,
    pub units: String,
}

pub(super) fn frame(
    study: &Study,
    import: &Import,
    assigned: &Assigned,
    sensors: &[Given],
) -> Result<(Frame, Reasons)> {
    let origin = middle(import);
    let header = import.headers.join("\n").to_lowercase();
    let shape = std::cell::LazyCell::new(|| Shape::new(import, assigned, origin));
    let evidence = || shape.evidence_for_z() + header_for_z(&header) + sensors_for_z(sensors);
    let (up, up_reason, is_up_clear) = match study.model.up {
        Some(up) => (up, "given".to_owned(), true),
        None => {
            let evidence = evidence();
            (if evidence > 0.0 { Up::Z } else { Up::Y }, "from its shape".to_owned(), evidence.abs() >= CLEAR_EVIDENCE)
        }
    };
    let axis = if up == Up::Y { 1 } else { 2 };
    let from_shape = || {
        let height = shape.room.map(|room| room[axis])?;
        let telling = Units::NAMED
            .iter()
            .zip(TELLING_HEIGHTS_M)
            .find(|(unit, [low, high])| (*low..=*high).contains(&(height * unit.1)));
        telling.map(|(unit, _)| (Units(unit.1), format!("from rooms {:.2} m high", height * unit.1)))
    };
    let from_header = || {
        let is_possible = |units: &Units| {
            [shape.room, Some(shape.size)].iter().flatten().any(|size| (1.0..=40.0).contains(&(size[axis] * units.0)))
                || shape.room.is_none()
        };
        stated_units(&header).map(|units| is_possible(&units).then(|| (units, "from its header".to_owned())))
    };
    let units =
        study.model.units.map(|units| (units, "given".to_owned())).or_else(|| from_header().unwrap_or_else(from_shape));
    if let Some((units, reason)) = units.clone().filter(|_| is_up_clear) {
        let up = if up == Up::Y { UpAxis::Y } else { UpAxis::Z };
        return Ok((Frame { up, metres_per_unit: units.0, origin }, Reasons { up: up_reason, units: reason }));
    }

    // The likeliest reading goes in the hint: the unit that brings the height nearest to that of a storey.
    let height = shape.room.map_or(shape.size[axis], |room| room[axis]);
    let oddness = |unit: &&(&str, f64)| (height * unit.1 / 3.0).ln().abs();
    let likeliest =
        Units::NAMED.iter().min_by(|a, b| oddness(a).total_cmp(&oddness(b))).map_or(Units(1.0), |unit| Units(unit.1));
    let likely_units = units.as_ref().map_or(likeliest, |units| units.0);
    let size = shape.size;
    let (what, flags) = match (is_up_clear, &units) {
        (true, _) => ("units", format!("--units {likely_units}")),
        (false, Some(_)) if study.model.units.is_some() => ("up axis", format!("--up {}", ["y", "z"][axis - 1])),
        (false, _) => ("up axis and units", format!("--up {} --units {likely_units}", ["y", "z"][axis - 1])),
    };
    let [x, y, z] = <[f64; 3]>::from(size).map(display::short);
    let cause = format!(
        "the {what} of {} cannot be told from its header or its shape; it measures {x} x {y} x {z}",
        super::facts::title(import)
    );
    let hint = format!("if it is {:.1} m tall, add {flags}", size[axis] * likely_units.0);
    // A model without glass would only stop again.
    let glazing = super::names::glazing_hint(import).filter(|_| !assigned.materials.iter().any(Material::transmits));
    Err(Error::study(cause, [Some(hint), glazing].into_iter().flatten().collect::<Vec<_>>().join(", and ")))
}

/// A round point among most of the faces, whatever terrain and stray objects there are.
fn middle(import: &Import) -> Point {
    let polygons = &import.polygons;
    let mut corners: Vec<Point> = polygons
        .corners
        .iter()
        .step_by(polygons.corners.len() / 2000 + 1)
        .map(|&corner| polygons.vertices[corner as usize])
        .collect();
    let mut quantile = |axis: usize, share: f64| {
        let place = (share * corners.len() as f64) as usize;
        if corners.is_empty() {
            0.0
        } else {
            corners.select_nth_unstable_by(place, |a, b| a[axis].total_cmp(&b[axis])).1[axis]
        }
    };
    let [low, median, high] = [0.2, 0.5, 0.8].map(|share| Vector::from_fn(|axis, _| quantile(axis, share)));
    let step = 10_f64.powf((high - low).max().max(1e-9).log10().floor());
    median.map(|coordinate| (coordinate / step).round() * step).into()
}

fn stated_units(header: &str) -> Option<Units> {
    const WORDS: [(&str, &str); 11] = [
        ("millim", "mm"),
        ("centim", "cm"),
        ("meter", "m"),
        ("metre", "m"),
        ("feet", "ft"),
        ("foot", "ft"),
        ("inch", "in"),
        ("mm", "mm"),
        ("cm", "cm"),
        ("m", "m"),
        ("ft", "ft"),
    ];
    let words = header
        .lines()
        .filter(|line| line.contains("unit"))
        .flat_map(|line| line.split(|letter: char| !letter.is_alphabetic()));
    let mut named = words
        .filter_map(|word| {
            WORDS.iter().find(|(start, _)| word == *start || (start.len() > 2 && word.starts_with(start)))
        })
        .map(|unit| unit.1);
    let first = named.next().or(header.contains("ifcopenshell").then_some("m"))?;
    named.all(|other| other == first).then(|| first.parse().ok())?
}

/// Exporters have a usual axis, but users can change it.
fn header_for_z(header: &str) -> f64 {
    [("ifcopenshell", 2.0), ("blender", -1.0), ("sketchup", -0.5), ("maya", -1.5)]
        .iter()
        .filter(|(name, _)| header.contains(name))
        .map(|(_, weight)| weight)
        .sum()
}

/// Most sensors face up.
fn sensors_for_z(sensors: &[Given]) -> f64 {
    let normals: Vec<Vector> = sensors.iter().flat_map(Given::rows).filter_map(|row| row.normal).collect();
    2.0 * normals
        .iter()
        .map(|normal| f64::from(u8::from(normal.z > 0.99)) - f64::from(u8::from(normal.y > 0.99)))
        .sum::<f64>()
        / normals.len().max(1) as f64
}

struct Triangle {
    corners: [Point; 4],
    /// The normal times the area.
    area: Vector,
    is_glass: bool,
    emits: bool,
}

struct Shape {
    triangles: Vec<Triangle>,
    low: Point,
    /// The model's own origin.
    zero: Point,
    size: Vector,
    /// The typical free distance along each axis inside the model.
    room: Option<Vector>,
}

impl Shape {
    fn new(import: &Import, assigned: &Assigned, origin: Point) -> Self {
        let polygons = &import.polygons;
        let at = |corner: usize| Point::from(polygons.vertices[polygons.corners[corner] as usize] - origin);
        let fan = |polygon: usize| {
            let span = polygons.span(polygon);
            let material = assigned.of_part[polygons.surfaces[polygon] as usize];
            (span.start + 2..span.end).map(move |k| {
                let corners @ [a, b, c, _] = [span.start, k - 1, k, k].map(at);
                let material = &assigned.materials[material as usize];
                Triangle {
                    corners,
                    area: (b - a).cross(&(c - a)) / 2.0,
                    is_glass: material.transmits(),
                    emits: material.emits(),
                }
            })
        };
        let mut triangles = Vec::new();
        let largest_first = |a: &Triangle, b: &Triangle| b.area.norm_squared().total_cmp(&a.area.norm_squared());
        for polygon in 0..polygons.len() {
            triangles.extend(fan(polygon).filter(|triangle| triangle.area != Vector::zeros()));
            if triangles.len() > 4 * MOST_TRIANGLES
                || (polygon + 1 == polygons.len() && triangles.len() > MOST_TRIANGLES)
            {
                triangles.select_nth_unstable_by(MOST_TRIANGLES, largest_first);
                triangles.truncate(MOST_TRIANGLES);
            }
        }
        let far = Point::new(f64::MAX, f64::MAX, f64::MAX);
        let (low, high) = (0..polygons.corners.len())
            .map(at)
            .fold((far, -far), |(low, high), corner| (low.inf(&corner), high.sup(&corner)));
        let mut shape = Self { triangles, low, zero: -origin, size: high - low, room: None };
        shape.room = shape.measure_room();
        shape
    }

    /// Stands in the air in front of many faces, and measures along each axis. Spaces with glass count first.
    fn measure_room(&self) -> Option<Vector> {
        let mut roots: Vec<f64> = self.triangles.iter().map(|triangle| triangle.area.norm().sqrt()).collect();
        let weights =
            roots.iter().zip(&self.triangles).map(|(root, triangle)| root * if triangle.is_glass { 8.0 } else { 1.0 });
        let cumulative: Vec<f64> =
            weights.scan(0.0, |sum, weight| Some(*sum + weight).inspect(|next| *sum = *next)).collect();
        let total = *cumulative.last()?;
        // The tracer's tolerances are in metres, so a large face is scaled to about one.
        roots.sort_by(f64::total_cmp);
        let scale = roots[roots.len() * 9 / 10].recip();
        let tracer =
            Tracer::new(self.triangles.len(), |triangle| self.triangles[triangle].corners.map(|corner| corner * scale));
        let measure = |sample: usize| {
            let triangle = &self.triangles
                [cumulative.partition_point(|sum| *sum < (sample as f64 + 0.5) / SAMPLES as f64 * total)];
            let [a, b, c, _] = triangle.corners;
            let start = a
                .lerp(&b.lerp(&c, (sample as f64 * 0.618).fract()), 0.3 + 0.6 * (sample as f64 * 0.755).fract())
                * scale;
            let normal = triangle.area.normalize();
            let normal = normal * [1.0, -1.0][sample % 2];
            let middle = start
                + normal
                    * f64::from(tracer.cast(&[Ray::new(start + normal * 1e-3, normal, f64::MAX)])[0]?.distance)
                    * (0.2 + 0.6 * (sample as f64 * 0.57).fract());
            let hits = tracer
                .cast(&[0, 1, 2, 3, 4, 5].map(|k| Ray::new(middle, Vector::ith(k / 2, [1.0, -1.0][k % 2]), f64::MAX)));
            let free = Vector::from_fn(|axis, _| {
                hits[2 * axis..][..2]
                    .iter()
                    .map(|hit| hit.map_or(f64::INFINITY, |hit| hit.distance.into()))
                    .sum::<f64>()
                    / scale
            });
            let sees_glass = triangle.is_glass || hits.iter().flatten().any(|hit| self.triangles[hit.facet].is_glass);
            (hits.iter().flatten().count() >= 5).then_some((free, sees_glass))
        };
        let mut spaces: Vec<(Vector, bool)> = (0..SAMPLES).filter_map(measure).collect();
        if spaces.iter().filter(|space| space.1 && space.0.max().is_finite()).count() >= 12 {
            spaces.retain(|space| space.1 && space.0.max().is_finite());
        }
        // Hollows in walls and furniture are many, but narrow.
        let median = |axis: usize, _| {
            spaces.sort_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
            let mut half = spaces.iter().map(|space| space.0.min().powi(2)).sum::<f64>() / 2.0;
            let past_half = |space: &&(Vector, bool)| {
                half -= space.0.min().powi(2);
                half <= 0.0
            };
            spaces.iter().find(past_half).map_or(f64::NAN, |space| space.0[axis])
        };
        Some(Vector::from_fn(median)).filter(|room| !room.x.is_nan())
    }

    /// Positive for Z, negative for Y.
    fn evidence_for_z(&self) -> f64 {
        let for_axis = |axis: usize| {
            let is_across = |triangle: &&Triangle| triangle.area[axis].abs() > 0.999 * triangle.area.norm();
            let area = |triangles: &mut dyn Iterator<Item = &Triangle>| {
                triangles.map(|triangle| triangle.area.norm()).sum::<f64>()
            };
            let share = |of: &dyn Fn(&&Triangle) -> bool, among: &dyn Fn(&&Triangle) -> bool| {
                area(&mut self.triangles.iter().filter(among).filter(of))
                    / area(&mut self.triangles.iter().filter(among)).max(1e-300)
            };
            // Windows stand upright; things are turned about the up axis; and the ground is wide and low.
            let glass = -1.5 * share(&is_across, &|triangle| triangle.is_glass);
            let is_oblique =
                |triangle: &&Triangle| (0.02..0.999).contains(&(triangle.area[axis].abs() / triangle.area.norm()));
            let turned = -(8.0 * share(&is_oblique, &|_| true)).min(1.2);
            let at_end = |end: f64| {
                share(
                    &|triangle| {
                        is_across(triangle)
                            && ((triangle.corners[0][axis] - self.low[axis]) / self.size[axis] - end).abs() < 0.15
                    },
                    &|_| true,
                )
            };
            let ground = (8.0 * (at_end(0.0) - at_end(1.0))).clamp(0.0, 2.5);
            // Rooms and buildings are mostly lower than they are wide.
            let height = self.room.map_or(0.0, |room| -1.5 * (room[axis] / room[3 - axis]).ln().clamp(-1.0, 1.0) / 2.0);
            let flat = -0.5 * (self.size[axis] / self.size[3 - axis]).ln().clamp(-1.0, 1.0);
            // Luminaires shine down, and floors are often at 0.
            let lamps =
                2.5 * share(&|triangle| is_across(triangle) && triangle.area[axis] < 0.0, &|triangle| triangle.emits);
            let grounded = if (self.low - self.zero)[axis].abs() < 0.002 * self.size[axis] { 0.7 } else { 0.0 };
            [glass, turned, ground, height, flat, lamps, grounded]
                .into_iter()
                .filter(|weight| !weight.is_nan())
                .sum::<f64>()
        };
        for_axis(2) - for_axis(1)
    }
}
