//! A finished picture, and the files that it can become.

use std::io::Cursor;

use image::codecs::hdr::HdrEncoder;
use image::{Rgb32FImage, RgbImage};
use scene::{Frame, Rgb, Vector};

use crate::camera::{Camera, Projection};
use crate::png::png;
use crate::scale::Scale;
use crate::svg::Svg;

/// Radiance's pictures hold radiance, at this luminous efficacy.
const RADIANCE_LM_PER_W: f32 = 179.0;
/// Its tools weigh the channels by these, whatever primaries a file states.
const RADIANCE_WEIGHTS: Rgb = Rgb([0.265_106, 0.670_106, 0.064_788]);
const LEGEND_WIDTH: usize = 120;
const ENCODES: &str = "encoding to memory cannot fail";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Illuminance,
    Luminance,
}

/// Rows from the top.
pub struct Picture {
    pub camera: Camera,
    pub size: [usize; 2],
    /// In cd/m2.
    pub luminance: Vec<Rgb>,
    /// On the surface at each pixel's centre. NaN where there is none.
    pub lux: Vec<f32>,
    /// Tone-mapped sRGB.
    pub screen: Vec<[u8; 3]>,
}

/// The same hue, at the value that Radiance reads as this luminance.
fn in_radiance(luminance: Rgb) -> Rgb {
    let read: f32 = (luminance * RADIANCE_WEIGHTS).0.iter().sum();
    luminance * (luminance.luminance() / (RADIANCE_LM_PER_W * read).max(f32::MIN_POSITIVE))
}

impl Picture {
    fn image(&self, pixels: &[[u8; 3]]) -> RgbImage {
        RgbImage::from_raw(self.size[0] as u32, self.size[1] as u32, pixels.as_flattened().to_vec())
            .expect("there is a value for each pixel")
    }

    pub fn png(&self) -> Vec<u8> {
        png(&self.image(&self.screen))
    }

    /// A small file, for pages. It is at most `width` wide.
    pub fn jpeg(&self, width: u32) -> Vec<u8> {
        let image = self.image(&self.screen);
        let mut bytes = Vec::new();
        let smaller = (width < image.width())
            .then(|| image::imageops::thumbnail(&image, width, (width * image.height() / image.width()).max(1)));
        image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, 88)
            .encode_image(&smaller.unwrap_or(image))
            .expect(ENCODES);
        bytes
    }

    /// In bands of colour, with contours between them and a legend.
    pub fn false_colour_png(&self, quantity: Quantity) -> Vec<u8> {
        let [width, height] = self.size;
        let (values, unit) = match quantity {
            Quantity::Illuminance => (self.lux.clone(), "lx"),
            Quantity::Luminance => (self.luminance.iter().map(|luminance| luminance.luminance()).collect(), "cd/m²"),
        };
        let scale = Scale::logarithmic(values.iter().step_by(7).map(|&value| value.into()), unit);
        let bands: Vec<Option<usize>> =
            values.iter().map(|&value| (!value.is_nan()).then(|| scale.band(value.into()))).collect();
        let colours: Vec<[u8; 3]> = (0..=scale.limits.len()).map(|band| scale.colour(band)).collect();
        let colour = |pixel: usize| {
            let next = [
                pixel + usize::from(pixel % width + 1 < width),
                pixel + if pixel / width + 1 < height { width } else { 0 },
            ];
            let colour = bands[pixel].map_or([235; 3], |band| colours[band]);
            if next.iter().any(|&next| bands[next] != bands[pixel]) { colour.map(|c| c / 2) } else { colour }
        };
        let mut svg = Svg::new([width + LEGEND_WIDTH, height.max(260)]);
        scale.legend(&mut svg, [width as f64 + 18.0, 16.0], (height as f64 - 32.0).clamp(228.0, 480.0));
        png(&svg.rasterise(Some(&self.image(&(0..bands.len()).map(colour).collect::<Vec<_>>()))))
    }

    /// OpenEXR, in cd/m2.
    pub fn exr(&self) -> Vec<u8> {
        let image = Rgb32FImage::from_fn(self.size[0] as u32, self.size[1] as u32, |x, y| {
            self.luminance[y as usize * self.size[0] + x as usize].0.into()
        });
        let mut bytes = Cursor::new(Vec::new());
        image.write_to(&mut bytes, image::ImageFormat::OpenExr).expect(ENCODES);
        bytes.into_inner()
    }

    /// Radiance HDR, with the view in the model's own coordinates.
    pub fn hdr(&self, frame: &Frame) -> Vec<u8> {
        // The encoder rounds down, and Radiance reads the middle of each step.
        let pixels: Vec<image::Rgb<f32>> =
            self.luminance.iter().map(|&luminance| in_radiance(luminance).0.into()).collect();
        let mut encoded = Vec::new();
        HdrEncoder::new(&mut encoded).encode(&pixels, self.size[0], self.size[1]).expect(ENCODES);
        let body = encoded.windows(2).position(|pair| pair == b"\n\n").map_or(0, |end| end + 2);
        let header = format!(
            "#?RADIANCE\nSOFTWARE= Hemilux {}\nVIEW= {}\nEXPOSURE=1\nFORMAT=32-bit_rle_rgbe\n\n",
            env!("CARGO_PKG_VERSION"),
            self.view_options(frame)
        );
        [header.as_bytes(), &encoded[body..]].concat()
    }

    fn view_options(&self, frame: &Frame) -> String {
        let camera = &self.camera;
        let aspect = self.size[1] as f64 / self.size[0] as f64;
        let (kind, across, shift) = match camera.projection {
            Projection::Central { half_width, shift } => (
                'v',
                [1.0, aspect].map(|side| 2.0 * (half_width * side).atan().to_degrees()),
                shift / (2.0 * half_width),
            ),
            Projection::Parallel { half_width_m, .. } => {
                ('l', [1.0, aspect].map(|side| 2.0 * half_width_m * side / frame.metres_per_unit), Default::default())
            }
            Projection::Fisheye => ('a', [180.0, 180.0 * aspect], Default::default()),
        };
        let words = |v: Vector| format!("{:.6} {:.6} {:.6}", v.x, v.y, v.z);
        let [forward, up] = [camera.forward, camera.up].map(|direction| words(frame.direction_to_model(direction)));
        let eye = words(frame.to_model(camera.eye).coords);
        format!(
            "-vt{kind} -vp {eye} -vd {forward} -vu {up} -vh {:.4} -vv {:.4} -vo 0 -va 0 -vs {:.6} -vl {:.6}",
            across[0],
            across[1],
            shift.x,
            shift.y / aspect
        )
    }
}
