//! The luminance along rays, in each shading model.

use std::f32::consts::{FRAC_1_PI, PI};

use mesh::tessellation::HIDDEN;
use nalgebra::{Point3, Vector3};
use scene::{Material, Receiver, Rgb, Rough, RoughView, Specular};
use visibility::{Hit, Ray};

use crate::studio::{Highlight, LitScene, PictureSettings, Shading, Studio};

/// Rays that carry less than this are dropped.
const FAINTEST: f32 = 0.004;
/// Rays that go on from the first rough lobe that a sample meets.
const ROUGH_RAYS: usize = 16;
const MOST_BOUNCES: usize = 12;
/// The index of solid glass whose library gives none.
const GLASS_INDEX: f32 = 1.52;

/// What a ray sees.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Seen {
    pub luminance: Rgb,
    /// What `Ks` adds. It shows on the screen, and is no part of any measurement.
    pub highlight: Rgb,
    /// On the first diffuse surface straight ahead. NaN where there is none.
    pub lux: f32,
    pub patch: u32,
    /// Whether it meets a surface before any glass, and whether that is a room's. The exposure goes by these.
    pub is_bare: bool,
    pub is_indoors: bool,
}

/// A ray on its way from a sample.
#[derive(Clone, Copy)]
struct Path {
    sample: usize,
    ray: Ray,
    weight: Rgb,
    is_straight: bool,
    /// Past rough lobes, shadow rays have found the sun for it, and until the next mirror the emitters too.
    is_scattered: bool,
    sees_emitters: bool,
}

/// Where a path meets a diffuse surface.
struct Spot<'a> {
    path: Path,
    facet: usize,
    material: &'a Material,
    receiver: Receiver,
    /// Interpolated from vertices: light from the sun, from lamps, and all the rest.
    lux: [Rgb; 3],
    /// The luminance that goes with those.
    scattered: Rgb,
}

impl Studio<'_> {
    pub(crate) fn shade(&self, rays: &[Option<Ray>], settings: &PictureSettings) -> Vec<Seen> {
        let mut seen = vec![Seen { lux: f32::NAN, patch: u32::MAX, ..Seen::default() }; rays.len()];
        let start = |(sample, ray): (usize, &Option<Ray>)| {
            ray.map(|ray| Path {
                sample,
                ray,
                weight: Rgb::WHITE,
                is_straight: true,
                is_scattered: false,
                sees_emitters: true,
            })
        };
        let mut paths = Vec::with_capacity(rays.len());
        let mut spots = Vec::new();
        let mut rough = Vec::new();
        paths.extend(rays.iter().enumerate().filter_map(start));
        let lit = self.lit.as_ref().filter(|_| settings.shading != Shading::Preview);
        let tracer = lit.map_or(&self.model.tracer, |lit| &lit.tracer);
        for bounce in 0..MOST_BOUNCES {
            let hits = tracer.cast(&paths.iter().map(|path| path.ray).collect::<Vec<_>>());
            for (path, hit) in std::mem::take(&mut paths).into_iter().zip(hits) {
                let seen = &mut seen[path.sample];
                let Some(hit) = hit else {
                    seen.luminance += path.weight * self.lighting.sky(&path.ray.direction, !path.is_scattered);
                    continue;
                };
                let facet = lit.map_or(hit.facet, |lit| lit.facet_of(hit.facet));
                let side = 2 * facet + usize::from(hit.on_back);
                let point = path.ray.origin + path.ray.direction * hit.distance;
                let material = self.model.material_on(side);
                if let Some(lobes) = &material.bsdf.specular {
                    self.bounce(&path, &hit, facet, lobes, settings, &mut paths);
                }
                if let Some(lobes) = &material.bsdf.rough {
                    rough.push(self.scatter(&path, &hit, side, lobes, &mut paths));
                }
                if material.bsdf.diffuse.is_none() {
                    continue;
                }
                let cosine = self.model.face_of(facet).normal.dot(&path.ray.direction);
                let mut spot = Spot {
                    path: Path { weight: path.weight * material.bsdf.diffuse_share(cosine), ..path },
                    facet,
                    material,
                    receiver: Receiver { position: point, normal: Vector3::zeros() },
                    lux: [Rgb::BLACK; 3],
                    scattered: Rgb::BLACK,
                };
                match lit {
                    Some(lit) => lit.interpolate(&hit, &mut spot, settings.shading != Shading::Gouraud),
                    None => spot.receiver.normal = self.normal_on(side),
                }
                seen.is_bare |= bounce == 0;
                seen.is_indoors |= bounce == 0 && lit.is_some_and(|lit| lit.is_indoors(&hit));
                // Where no hemicube saw a patch, the light of the display mesh stands in for it.
                let patch = || self.lighting.patch(side, &(point - path.ray.direction * 1e-3));
                if let Some((patch, lux)) = (settings.shading == Shading::Flat).then(patch).flatten() {
                    let behind = self
                        .lighting
                        .patch(side ^ 1, &(point + path.ray.direction * 1e-3))
                        .filter(|_| material.transmits());
                    seen.patch = patch;
                    spot.lux = [Rgb::BLACK, Rgb::BLACK, lux];
                    spot.scattered = material.bsdf.diffuse_luminance(lux, behind.map_or(Rgb::BLACK, |patch| patch.1));
                }
                match settings.shading {
                    Shading::Flat | Shading::Gouraud => spot.show(spot.scattered + spot.emission(), seen),
                    _ => spots.push(spot),
                }
            }
            if paths.is_empty() {
                break;
            }
        }
        self.shade_per_pixel(spots, settings, &mut seen);
        let views: Vec<RoughView> = rough.iter().map(|own| own.0).collect();
        for ((_, sample, weight), luminance) in rough.into_iter().zip(self.lighting.scattered(&views)) {
            seen[sample].luminance += weight * luminance;
        }
        seen
    }

    fn normal_on(&self, side: usize) -> Vector3<f32> {
        self.model.facets[side / 2].area_vector(&self.model.vertices).normalize().cast()
            * if side % 2 == 1 { -1.0 } else { 1.0 }
    }

    /// Sends paths on from rough lobes. Returns their view, with its sample and its weight, for the sun and the lamps.
    fn scatter(
        &self,
        path: &Path,
        hit: &Hit,
        side: usize,
        lobes: &Rough,
        paths: &mut Vec<Path>,
    ) -> (RoughView, usize, Rgb) {
        let point = path.ray.origin + path.ray.direction * hit.distance;
        let clear = self.normal_on(side) * clearance_m(&point);
        let frame = self.lighting.frame(side / 2);
        let weight = path.weight * lobes.tint();
        let count = if path.is_scattered { 1 } else { ROUGH_RAYS };
        let mut rng = fastrand::Rng::with_seed(point.iter().fold(0, |seed, c| seed << 21 ^ u64::from(c.to_bits())));
        let shifts = [rng.f32(), rng.f32()];
        for (ray, is_transmitted) in (0..count).flat_map(|ray| [(ray as f32, false), (ray as f32, true)]) {
            let random = [(ray + shifts[0]) / count as f32, (shifts[1] + ray * 0.618_034).fract()];
            let Some((toward, share)) = lobes.sample(&frame.tr_mul(&-path.ray.direction), is_transmitted, random)
            else {
                continue;
            };
            let ray = Ray {
                origin: if is_transmitted { point - clear } else { point + clear },
                direction: frame * toward,
                far: f32::MAX,
            };
            let next = Path {
                ray,
                weight: weight * (share / count as f32),
                is_straight: false,
                is_scattered: true,
                sees_emitters: false,
                ..*path
            };
            paths.extend(Some(next).filter(Path::counts));
        }
        (
            RoughView { position: (point + clear).coords, side: side as u32, direction: path.ray.direction },
            path.sample,
            weight,
        )
    }

    /// Sends a path on from glass or a mirror. Only ray tracing bends it, and only that or a measurement follows it back
    /// from a window.
    fn bounce(
        &self,
        path: &Path,
        hit: &Hit,
        facet: usize,
        lobes: &Specular,
        settings: &PictureSettings,
        paths: &mut Vec<Path>,
    ) {
        let is_traced = settings.shading == Shading::RayTraced;
        let side = 2 * facet + usize::from(hit.on_back);
        let Ray { origin, direction, far } = path.ray;
        let material = self.model.material_on(side);
        let point = origin + direction * hit.distance;
        let flat = self.normal_on(side);
        let normal =
            self.surfaces.normal(facet, &point, &flat).filter(|normal| normal.dot(&direction) < 0.0).unwrap_or(flat);
        let cosine = -normal.dot(&direction);

        let mut send = |direction: Vector3<f32>, weight: Rgb, is_straight: bool| {
            let ray = Ray {
                origin: point + flat * clearance_m(&point).copysign(flat.dot(&direction)),
                direction,
                far: if is_straight { far - hit.distance } else { f32::MAX },
            };
            let next = Path {
                ray,
                weight: path.weight * weight,
                is_straight: path.is_straight && is_straight,
                sees_emitters: path.sees_emitters || !is_straight,
                ..*path
            };
            paths.extend(Some(next).filter(Path::counts));
        };
        let mirrored = direction + normal * 2.0 * cosine;
        let [passed, reflected] = lobes.colours_at(cosine);
        match lobes.transmittance {
            Some(transmittance)
                if is_traced
                    && material.is_glass()
                    && self.model.components[self.model.face_of(facet).component as usize].is_closed =>
            {
                let index = material.appearance.refractive_index.filter(|index| *index > 1.01).unwrap_or(GLASS_INDEX);
                let (bent, reflectance) = refract(&direction, &normal, if hit.on_back { index } else { index.recip() });
                bent.into_iter().for_each(|bent| {
                    send(bent, half_way_through(lobes.tint, transmittance) * (1.0 - reflectance), false)
                });
                send(mirrored, Rgb::grey(reflectance), false);
            }
            Some(_) => {
                send(direction, passed, true);
                send(mirrored, if is_traced || settings.is_measured { reflected } else { Rgb::BLACK }, false);
            }
            None => send(mirrored, reflected, false),
        }
    }

    fn shade_per_pixel(&self, mut spots: Vec<Spot>, settings: &PictureSettings, seen: &mut [Seen]) {
        for spot in &mut spots {
            let Receiver { position, normal } = spot.receiver;
            let is_curved = self.surfaces.may_be_curved(spot.facet) || settings.shading == Shading::Preview;
            let stated = is_curved.then(|| self.surfaces.normal(spot.facet, &position, &normal)).flatten();
            let lift = normal * (4e-4 + 4e-6 * position.coords.amax()) - spot.path.ray.direction * 2e-4;
            spot.receiver = Receiver { position: position + lift, normal: stated.unwrap_or(normal) };
        }
        let receivers: Vec<Receiver> = spots.iter().map(|spot| spot.receiver).collect();
        let mut direct = vec![Rgb::BLACK; spots.len()];
        let mut highlights = vec![Rgb::BLACK; spots.len()];
        let is_preview = settings.shading == Shading::Preview;
        if !is_preview {
            let electric = if self.lighting.is_sharp() {
                self.lighting.electric(&receivers)
            } else {
                spots.iter().map(|spot| spot.lux[1]).collect()
            };
            direct = self
                .lighting
                .sun(&receivers, false)
                .into_iter()
                .zip(electric)
                .map(|(sun, electric)| sun + electric)
                .collect();
        }
        let glinting: Vec<usize> =
            (0..spots.len()).filter(|&spot| is_preview || spots[spot].highlight(settings).is_some()).collect();
        self.lighting.glints(
            &glinting.iter().map(|&spot| receivers[spot]).collect::<Vec<_>>(),
            &mut |place, to_light, lux| {
                let number = glinting[place];
                let spot = &spots[glinting[place]];
                let arriving = lux * spot.receiver.normal.dot(&to_light).max(0.0);
                direct[number] += if is_preview { arriving } else { Rgb::BLACK };
                if let Some((model, (colour, exponent))) = spot.highlight(settings) {
                    highlights[number] += arriving
                        * colour
                        * lobe(model, exponent, &spot.receiver.normal, &to_light, &-spot.path.ray.direction);
                }
            },
        );

        for ((mut spot, direct), highlight) in spots.into_iter().zip(direct).zip(highlights) {
            let appearance = &spot.material.appearance;
            let bsdf = &spot.material.bsdf;
            let ambient = if is_preview {
                appearance.ambient.filter(|ka| !ka.is_black()).unwrap_or(Rgb::WHITE) * settings.ambient_lux
            } else {
                Rgb::BLACK
            };
            // What the vertices say, with their direct light replaced by this pixel's.
            let diffuse = spot.scattered
                + bsdf.diffuse_luminance(direct + ambient + (spot.lux[0] + spot.lux[1]) * -1.0, Rgb::BLACK);
            let pattern = |texture| self.surfaces.pattern(texture, spot.facet, &spot.receiver.position);
            let luminance = Rgb(diffuse.0.map(|c| c.max(0.0))) * pattern(&appearance.colour_map)
                + spot.emission() * pattern(&appearance.emission_map);
            seen[spot.path.sample].highlight += spot.path.weight * highlight * pattern(&appearance.gloss_map);
            spot.lux = [direct, Rgb::BLACK, spot.lux[2]];
            spot.show(luminance, &mut seen[spot.path.sample]);
        }
    }
}

fn clearance_m(point: &Point3<f32>) -> f32 {
    1e-4 + 4e-6 * point.coords.amax()
}

impl Path {
    fn counts(&self) -> bool {
        self.weight.max() * if self.is_scattered { ROUGH_RAYS as f32 } else { 1.0 } > FAINTEST
    }
}

impl Seen {
    pub fn on_screen(&self) -> Rgb {
        self.luminance + self.highlight
    }
}

impl Spot<'_> {
    fn emission(&self) -> Rgb {
        if self.path.sees_emitters { self.material.emission } else { Rgb::BLACK }
    }

    /// Real gloss takes its place.
    fn highlight(&self, settings: &PictureSettings) -> Option<(Highlight, (Rgb, f32))> {
        settings.highlight.zip(self.material.appearance.highlight).filter(|_| self.material.bsdf.rough.is_none())
    }

    #[inline]
    fn show(&self, luminance: Rgb, seen: &mut Seen) {
        seen.luminance += self.path.weight * luminance;
        if self.path.is_straight && seen.lux.is_nan() {
            seen.lux = (self.lux[0] + self.lux[1] + self.lux[2]).luminance();
        }
    }
}

impl LitScene<'_> {
    #[inline]
    fn facet_of(&self, item: usize) -> usize {
        let triangles = &self.lit.mesh.triangles;
        triangles.get(item).map_or_else(|| self.specular[item - triangles.len()], |triangle| triangle.facet as usize)
    }

    #[inline]
    fn is_indoors(&self, hit: &Hit) -> bool {
        let vertices = self.lit.mesh.triangles[hit.facet].sides[usize::from(hit.on_back)];
        vertices != HIDDEN && self.lit.is_in_room(vertices[0] as usize)
    }

    /// Gouraud's interpolation. The weights come from the point in space, so they are right in any projection.
    #[inline]
    fn interpolate(&self, hit: &Hit, spot: &mut Spot, with_normal: bool) {
        let lit = self.lit;
        let triangle = &self.lit.mesh.triangles[hit.facet];
        let vertices = triangle.sides[usize::from(hit.on_back)];
        if vertices == HIDDEN {
            return;
        }
        for (vertex, weight) in vertices
            .map(|vertex| vertex as usize)
            .into_iter()
            .zip(barycentric(lit.mesh.points(triangle), &spot.receiver.position))
        {
            spot.scattered += self.scattered[vertex] * weight;
            for (sum, values) in spot.lux.iter_mut().zip([&lit.sun, &lit.electric, &lit.gathered]) {
                *sum += values[vertex] * weight;
            }
            if with_normal {
                spot.receiver.normal += lit.mesh.vertices[vertex].normal * weight;
            }
        }
        if with_normal {
            spot.receiver.normal.try_normalize_mut(0.0);
        }
    }
}

#[inline]
fn barycentric([a, b, c]: [Point3<f32>; 3], point: &Point3<f32>) -> [f32; 3] {
    let normal = (b - a).cross(&(c - a));
    let area = |from: Point3<f32>, to: Point3<f32>| (to - from).cross(&(point - from)).dot(&normal).max(1e-30);
    let areas = [area(b, c), area(c, a), area(a, b)];
    let scale = (areas[0] + areas[1] + areas[2]).recip();
    [areas[0] * scale, areas[1] * scale, areas[2] * scale]
}

/// The share that gets from one face of a glass solid to its middle: its transmittance, less the two reflections.
fn half_way_through(tint: Rgb, transmittance: f64) -> Rgb {
    Rgb((tint * (transmittance / 0.918).min(1.0) as f32).0.map(f32::sqrt))
}

/// Snell's law, and Fresnel's reflectance. There is no refracted ray where the reflection is total.
fn refract(direction: &Vector3<f32>, normal: &Vector3<f32>, index_ratio: f32) -> (Option<Vector3<f32>>, f32) {
    let cosine = -normal.dot(direction);
    let inside_squared = 1.0 - index_ratio * index_ratio * (1.0 - cosine * cosine);
    if inside_squared <= 0.0 {
        return (None, 1.0);
    }
    let inside = inside_squared.sqrt();
    let amplitude = |a: f32, b: f32| ((index_ratio * a - b) / (index_ratio * a + b)).powi(2);
    (
        Some(direction * index_ratio + normal * (index_ratio * cosine - inside)),
        (amplitude(cosine, inside) + amplitude(inside, cosine)) / 2.0,
    )
}

/// A highlight's luminance for each lux, normalised so that it reflects about as much at any exponent.
fn lobe(model: Highlight, exponent: f32, normal: &Vector3<f32>, to_light: &Vector3<f32>, to_eye: &Vector3<f32>) -> f32 {
    match model {
        Highlight::Phong => {
            (normal * 2.0 * normal.dot(to_light) - to_light).dot(to_eye).max(0.0).powf(exponent) * (exponent + 2.0)
                / (2.0 * PI)
        }
        Highlight::Blinn => {
            (to_light + to_eye).normalize().dot(normal).max(0.0).powf(exponent) * (exponent + 8.0) * FRAC_1_PI / 8.0
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_relative_eq;

    #[test]
    fn glass_bends_by_snell_s_law_and_reflects_totally_past_the_critical_angle() {
        let from = |degrees: f32| Vector3::new(degrees.to_radians().sin(), 0.0, -degrees.to_radians().cos());
        assert_relative_eq!(refract(&from(45.0), &Vector3::z(), 1.0 / 1.5).0.unwrap(), from(28.1255), epsilon = 1e-5);
        assert_relative_eq!(refract(&from(0.0), &Vector3::z(), 1.0 / 1.5).1, 0.04, epsilon = 1e-6);
        assert!(refract(&from(41.0), &Vector3::z(), 1.5).0.is_some());
        assert_eq!(refract(&from(42.0), &Vector3::z(), 1.5), (None, 1.0));
    }

    #[test]
    fn both_highlights_peak_in_the_mirror_direction() {
        let toward = |degrees: f32| Vector3::new(degrees.to_radians().sin(), 0.0, degrees.to_radians().cos());
        let relative = |model| [10.0, 30.0].map(|eye| lobe(model, 20.0, &Vector3::z(), &toward(-30.0), &toward(eye)));
        let [phong, phong_peak] = relative(Highlight::Phong);
        let [blinn, blinn_peak] = relative(Highlight::Blinn);
        assert_relative_eq!(phong / phong_peak, 20_f32.to_radians().cos().powi(20), max_relative = 1e-4);
        assert_relative_eq!(blinn / blinn_peak, 10_f32.to_radians().cos().powi(20), max_relative = 1e-4);
    }
}
