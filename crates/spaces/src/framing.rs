//! What a model's shape says of its up axis and its units. Here a scene is still in its files' own coordinates.

use std::collections::BTreeSet;

use scene::{Point, Polygons, Scene, Vector};
use visibility::{Ray, Tracer};

/// The shape is judged by this many of the largest triangles.
const MOST_TRIANGLES: usize = 20_000;
const SAMPLES: usize = 600;

/// A round point among most of the faces, whatever terrain and stray objects there are.
pub fn middle(polygons: &Polygons) -> Point {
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

struct Triangle {
    corners: [Point; 4],
    /// The normal times the area.
    area: Vector,
    is_glass: bool,
    emits: bool,
}

pub struct Proportions {
    triangles: Vec<Triangle>,
    low: Point,
    /// The model's own origin.
    zero: Point,
    pub size: Vector,
    /// The typical free distance along each axis inside the model.
    pub room: Option<Vector>,
    /// Whether that space has glass, an opening or a lamp, and so is no massing block.
    pub is_lit: bool,
}

impl Proportions {
    pub fn new(scene: &Scene, origin: Point) -> Self {
        let polygons = &scene.polygons;
        let at = |corner: usize| Point::from(polygons.vertices[polygons.corners[corner] as usize] - origin);
        let fan = |polygon: usize| {
            let span = polygons.span(polygon);
            let material = scene.surface_of(polygon as u32).material;
            (span.start + 2..span.end).map(move |k| {
                let corners @ [a, b, c, _] = [span.start, k - 1, k, k].map(at);
                let material = &scene.materials[material as usize];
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
        let mut shape = Self { triangles, low, zero: -origin, size: high - low, room: None, is_lit: false };
        if let Some((room, is_lit)) = shape.measure_room() {
            shape.room = Some(room);
            shape.is_lit = is_lit;
        }
        shape
    }

    /// Stands in the air in front of many faces, and measures along each axis. Spaces with glass count first.
    fn measure_room(&self) -> Option<(Vector, bool)> {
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
        let is_lit = spaces.iter().any(|space| space.1 || space.0.max().is_infinite())
            || self.triangles.iter().any(|triangle| triangle.emits || triangle.is_glass);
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
        Some(Vector::from_fn(median)).filter(|room| !room.x.is_nan()).map(|room| (room, is_lit))
    }

    /// Whether most of its upright faces' heights are multiples of a step, as those of a drawing are.
    pub fn is_drawn_in_steps_of(&self, axis: usize, step: f64) -> bool {
        /// By chance, a fifth of whole numbers are multiples of 5.
        const LEAST_SHARE: f64 = 0.7;
        const LARGEST: usize = 400;
        let mut upright: Vec<&Triangle> =
            self.triangles.iter().filter(|own| own.area[axis].abs() < 1e-3 * own.area.norm()).collect();
        upright.sort_by(|a, b| b.area.norm().total_cmp(&a.area.norm()));
        let rise = |own: &&Triangle| {
            let heights = own.corners.iter().map(|corner| corner[axis]);
            (100.0 * (heights.clone().fold(f64::MIN, f64::max) - heights.fold(f64::MAX, f64::min)) / step).round()
                as i64
        };
        let rises: BTreeSet<i64> = upright.iter().take(LARGEST).map(rise).collect();
        rises.len() >= 2
            && rises.iter().filter(|rise| *rise % 100 == 0).count() as f64 >= LEAST_SHARE * rises.len() as f64
    }

    /// Positive for Z, negative for Y.
    pub fn evidence_for_z(&self) -> f64 {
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

#[cfg(test)]
mod tests {
    use scene::{Bsdf, Material};

    use super::*;

    #[test]
    fn a_room_in_millimetres_shows_its_height_and_its_up_axis() {
        let mut scene = Scene::default();
        let shell = scene.add_surface(Material::matte("shell", 0.5));
        let glass = scene.add_surface(Material::new("glass", Bsdf::glass(0.7)));
        for (number, face) in Scene::box_faces([0.0; 3], [9000.0, 2700.0, 7000.0]).iter().enumerate() {
            scene.add_polygon(if number == 0 { glass } else { shell }, face);
        }
        let proportions = Proportions::new(&scene, middle(&scene.polygons));
        approx::assert_relative_eq!(proportions.room.unwrap().y, 2700.0, max_relative = 1e-3);
        assert!(proportions.evidence_for_z() < -2.0);
    }
}
