//! Draws pictures: one sample for each pixel, then eight for those on an edge.

use nalgebra::Point2;
use rayon::prelude::*;
use scene::Rgb;

use crate::camera::Camera;
use crate::picture::Picture;
use crate::shading::Seen;
use crate::studio::{PictureSettings, Studio};
use crate::tone::{Exposure, srgb_bytes};

/// Rows of pixels that are drawn together, in tiles of four by four.
const BAND: usize = 4;
const EDGE_SAMPLES: usize = 8;
/// Neighbours that differ by more than this on the screen have an edge between them.
const EDGE_STEP: f32 = 0.035;
/// Rooms set the exposure of a picture in which they have this share of the surfaces.
const LEAST_INDOORS: f32 = 0.05;

/// For what is seen before any glass. In a cut-away that is the rooms, not the far brighter ground around them.
fn exposure(pixels: &[Seen]) -> Exposure {
    let mut metered: Vec<&Seen> =
        pixels.iter().step_by((pixels.len() / 5003 + 1) | 1).filter(|seen| seen.is_bare).collect();
    if metered.iter().filter(|seen| seen.is_indoors).count() as f32 > LEAST_INDOORS * metered.len() as f32 {
        metered.retain(|seen| seen.is_indoors);
    }
    Exposure::of(metered.into_iter().map(|seen| (seen.luminance.luminance(), 1.0)))
}

impl Studio<'_> {
    pub fn render(&self, camera: &Camera, settings: &PictureSettings) -> Picture {
        let [width, height] = settings.size;
        let per_pixel = (width as f64).recip();
        let ray_at = |x: f32, y: f32| {
            camera.ray(Point2::new(2.0 * f64::from(x) - width as f64, height as f64 - 2.0 * f64::from(y)) * per_pixel)
        };
        let mut first = vec![Seen::default(); width * height];
        first.par_chunks_mut(BAND * width).enumerate().for_each(|(band, seen)| {
            let rows = seen.len() / width;
            // Column by column, so that sixteen rays in a row make a square.
            let mut rays = Vec::with_capacity(seen.len());
            for x in 0..width {
                rays.extend((0..rows).map(|y| ray_at(x as f32 + 0.5, (band * BAND + y) as f32 + 0.5)));
            }
            for (x, column) in self.shade(&rays, settings).chunks(rows).enumerate() {
                column.iter().enumerate().for_each(|(y, &pixel)| seen[y * width + x] = pixel);
            }
        });
        let exposure = Exposure(exposure(&first).0 * settings.stops.exp2());
        let screen: Vec<[u8; 3]> = first.par_iter().map(|seen| srgb_bytes(exposure.apply(seen.on_screen()))).collect();

        let mut picture = Picture {
            camera: *camera,
            size: settings.size,
            luminance: vec![Rgb::BLACK; first.len()],
            lux: vec![0.0; first.len()],
            screen: screen.clone(),
        };
        let rows = picture
            .luminance
            .par_chunks_mut(width)
            .zip(picture.lux.par_chunks_mut(width))
            .zip(picture.screen.par_chunks_mut(width));
        rows.enumerate().for_each(|(y, ((luminance, lux), colours))| {
            let own = &first[y * width..][..width];
            let neighbours = |x: usize| {
                [
                    y * width + x.saturating_sub(1),
                    y * width + (x + 1).min(width - 1),
                    y.saturating_sub(1) * width + x,
                    (y + 1).min(height - 1) * width + x,
                ]
            };
            let is_on_edge = |&x: &usize| {
                // The sun's disc is white against white on the screen, but must be measured rightly.
                let differs = |other: usize| {
                    (0..3).any(|c| colours[x][c].abs_diff(screen[other][c]) > (255.0 * EDGE_STEP) as u8)
                        || own[x].luminance.0[1] > 8.0 * first[other].luminance.0[1]
                        || first[other].luminance.0[1] > 8.0 * own[x].luminance.0[1]
                };
                neighbours(x).into_iter().any(differs)
            };
            let edges: Vec<usize> = (0..width).filter(is_on_edge).collect();
            (0..width).for_each(|x| (luminance[x], lux[x]) = (own[x].luminance, own[x].lux));
            let within = |k: usize| [k, 3 * k % EDGE_SAMPLES].map(|step| (step as f32 + 0.5) / EDGE_SAMPLES as f32);
            let mut rays = Vec::with_capacity(EDGE_SAMPLES * edges.len());
            for &x in &edges {
                rays.extend((0..EDGE_SAMPLES).map(within).map(|[dx, dy]| ray_at(x as f32 + dx, y as f32 + dy)));
            }
            for (&x, samples) in edges.iter().zip(self.shade(&rays, settings).chunks(EDGE_SAMPLES)) {
                let mean = |value: &dyn Fn(&Seen) -> Rgb| {
                    samples.iter().map(value).sum::<Rgb>() * (EDGE_SAMPLES as f32).recip()
                };
                // Averaging after the shoulder keeps the edges of windows smooth.
                (luminance[x], colours[x]) =
                    (mean(&|seen| seen.luminance), srgb_bytes(mean(&|seen| exposure.apply(seen.on_screen()))));
            }
            for x in (0..width).filter(|&x| {
                settings.edges && neighbours(x)[1..].iter().step_by(2).any(|&other| first[other].patch != own[x].patch)
            }) {
                colours[x] = colours[x].map(|c| c / 3);
            }
        });
        picture
    }
}
