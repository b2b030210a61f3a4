//! Textures and normals at a point, from the polygons of the user's file.

use std::path::PathBuf;

use image::RgbImage;
use mesh::Model;
use nalgebra::{Point3, Vector3};
use rustc_hash::FxHashMap;
use scene::{Attribute, Point, Rgb, Scene, Texture};

/// The pixels of each texture, by the name of its file.
pub type TextureImages = FxHashMap<PathBuf, RgbImage>;

pub struct Surfaces<'a> {
    model: &'a Model,
    scene: &'a Scene,
    images: &'a TextureImages,
    linear: [f32; 256],
}

impl<'a> Surfaces<'a> {
    pub fn new(model: &'a Model, scene: &'a Scene, images: &'a TextureImages) -> Self {
        let linear = std::array::from_fn(|level| Rgb::from_srgb([level as f32 / 255.0; 3]).0[0]);
        Self { model, scene, images, linear }
    }

    /// A large face is a flat wall, whatever its normals say, unless it is in a smoothing group.
    pub fn may_be_curved(&self, facet: usize) -> bool {
        let surface = self.scene.polygons.surfaces[self.model.facets[facet].polygon as usize];
        let is_smoothed = self.scene.surfaces[surface as usize].smoothing.is_some_and(|group| group != 0);
        is_smoothed || !self.model.face_of(facet).is_large()
    }

    /// The file's own normal, turned to agree with `facing`.
    pub fn normal(&self, facet: usize, point: &Point3<f32>, facing: &Vector3<f32>) -> Option<Vector3<f32>> {
        let normal = self.interpolate(&self.scene.polygons.normals, facet, point)?.try_normalize(1e-6)?;
        Some(normal * normal.dot(facing).signum()).filter(|normal| normal.dot(facing) > 0.3)
    }

    /// A texture's colour over its mean, so that the surface keeps the brightness that it was solved with.
    pub fn pattern(&self, texture: &Option<Texture>, facet: usize, point: &Point3<f32>) -> Rgb {
        let texel = |texture: &Texture| {
            let image = self.images.get(&texture.file)?;
            let at = self.interpolate(&self.scene.polygons.texture_coordinates, facet, point)?;
            let x = (at.x * texture.scale[0] + texture.offset[0]) * image.width() as f32 - 0.5;
            let y = (1.0 - at.y * texture.scale[1] - texture.offset[1]) * image.height() as f32 - 0.5;
            let corner = |k: usize| {
                let (column, row) = (x.floor() + (k & 1) as f32, y.floor() + (k >> 1) as f32);
                let wrapped = |place: f32, size: u32| (place as i64).rem_euclid(size.into()) as u32;
                let pixel = image.get_pixel(wrapped(column, image.width()), wrapped(row, image.height()));
                Rgb(pixel.0.map(|level| self.linear[usize::from(level)]))
                    * ((1.0 - (x - column).abs()) * (1.0 - (y - row).abs()))
            };
            Some((0..4).map(corner).sum::<Rgb>() * Rgb(texture.mean.0.map(|mean| mean.max(1e-4).recip())))
        };
        texture.as_ref().and_then(texel).unwrap_or(Rgb::WHITE)
    }

    /// From the triangle that holds the point best, among those of the one or two polygons that the facet came from.
    fn interpolate(&self, attribute: &Attribute, facet: usize, point: &Point3<f32>) -> Option<Vector3<f32>> {
        let polygons = &self.scene.polygons;
        let first = self.model.facets[facet].polygon as usize;
        let point = point.cast::<f64>();
        attribute.at(polygons.span(first).start)?;
        let at = |corner: usize| -> Point { polygons.vertices[polygons.corners[corner] as usize] };
        let is_pair = self.model.facets[facet].vertices().len() == 4 && polygons.span(first).len() == 3;
        let spans = (first..polygons.len().min(first + 1 + usize::from(is_pair))).map(|polygon| polygons.span(polygon));
        let weigh = |corners: [usize; 3]| {
            let [a, b, c] = corners.map(at);
            let normal = (b - a).cross(&(c - a));
            let weights = [(b, c), (c, a), (a, b)]
                .map(|(from, to)| (to - from).cross(&(point - from)).dot(&normal) / normal.norm_squared());
            (corners, Vector3::from(weights))
        };
        let fans = spans.flat_map(|span| (span.start + 2..span.end).map(move |k| [span.start, k - 1, k])).map(weigh);
        let (corners, weights) =
            fans.filter(|fan| fan.1.x.is_finite()).max_by(|a, b| a.1.min().total_cmp(&b.1.min()))?;
        (0..3).map(|k| Some(Vector3::from(attribute.at(corners[k])?) * weights[k] as f32)).sum()
    }
}
