use image::RgbImage;
use mesh::Model;
use nalgebra::{Point2, Vector3};
use rayon::prelude::*;
use scene::Rgb;
use visibility::Ray;

use crate::camera::Camera;
use crate::tone::srgb_bytes;

const GLASS: Rgb = Rgb([0.01, 0.33, 0.75]);
const EMITTER: Rgb = Rgb([1.0, 0.75, 0.0]);

/// A model without any light, as PNG: its own colours paled, with glass in blue and emitters in yellow.
pub fn sketch(model: &Model, camera: &Camera, [width, height]: [usize; 2]) -> Vec<u8> {
    let key = Vector3::new(-0.35, -0.55, 0.76);
    let row = |y: usize| {
        let at = |sample: usize| {
            Point2::new((sample / 2) as f64 + 0.5 - width as f64, height as f64 - (2 * y + sample % 2) as f64 - 0.5)
                / width as f64
        };
        let rays: Vec<Ray> = (0..4 * width).filter_map(|sample| camera.ray(at(sample))).collect();
        let colour = |hit: &Option<visibility::Hit>| {
            let Some(hit) = hit else { return Rgb::WHITE };
            let material = model.material_on(2 * hit.facet + usize::from(hit.on_back));
            let facing = model.face_of(hit.facet).normal.dot(&key).abs();
            let own = if material.transmits() {
                GLASS
            } else if material.emits() {
                EMITTER
            } else {
                material.bsdf.albedo() * 0.5 + Rgb::grey(0.4)
            };
            own * (0.2 + 0.8 * facing)
        };
        model
            .tracer
            .cast(&rays)
            .chunks(4)
            .flat_map(|samples| srgb_bytes(samples.iter().map(colour).sum::<Rgb>() * 0.25))
            .collect::<Vec<u8>>()
    };
    let pixels: Vec<u8> = (0..height).into_par_iter().flat_map_iter(row).collect();
    crate::png::png(
        &RgbImage::from_raw(width as u32, height as u32, pixels).expect("a parallel camera has a ray for each pixel"),
    )
}
