//! A drawing that is written as SVG and can be rasterised.

use std::fmt::Write;
use std::sync::{Arc, LazyLock};

use image::RgbImage;
use resvg::{tiny_skia, usvg};

pub(crate) const INK: &str = "#20242a";

#[derive(Clone, Copy)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Debug)]
pub struct Svg {
    size: [usize; 2],
    body: String,
}

impl Svg {
    pub(crate) fn new(size: [usize; 2]) -> Self {
        Self { size, body: String::new() }
    }

    /// Adds markup of our own. Users' text goes through [`text`](Self::text).
    pub(crate) fn add(&mut self, markup: std::fmt::Arguments) {
        self.body.write_fmt(markup).ok();
    }

    pub(crate) fn rectangle(&mut self, [x, y]: [f64; 2], [width, height]: [f64; 2], fill: &str) {
        self.add(format_args!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="{fill}"/>"#
        ));
    }

    /// Text with a white halo, so that it can be read on any colour.
    pub(crate) fn text(&mut self, [x, y]: [f64; 2], size: f64, anchor: Anchor, text: &str) {
        let anchor = ["start", "middle", "end"][anchor as usize];
        let printable: String =
            text.chars().filter(|letter| !letter.is_control() && !matches!(letter, '\u{fffe}' | '\u{ffff}')).collect();
        self.add(format_args!(
            r##"<text x="{x:.1}" y="{y:.1}" font-size="{size}" text-anchor="{anchor}" fill="{INK}" stroke="#fff" stroke-opacity=".85" stroke-width="3" stroke-linejoin="round" paint-order="stroke">{}</text>"##,
            html_escape::encode_text(&printable)
        ));
    }

    pub fn markup(&self) -> String {
        let [width, height] = self.size;
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="DejaVu Sans, Verdana, sans-serif">{}</svg>"#,
            self.body
        )
    }

    /// On white, or over a picture that stands in its top left corner.
    pub(crate) fn rasterise(&self, under: Option<&RgbImage>) -> RgbImage {
        static FONTS: LazyLock<usvg::FontdbResolver> = LazyLock::new(|| {
            let mut fonts = usvg::fontdb::Database::new();
            fonts.load_font_source(usvg::fontdb::Source::Binary(Arc::new(dejavu::sans::regular())));
            usvg::FontdbResolver::new(|| fonts)
        });
        let [width, height] = self.size.map(|side| side as u32);
        let tree = usvg::Tree::from_str(
            &self.markup(),
            &usvg::Options::default(),
            &usvg::Resolvers { font: &*FONTS, ..Default::default() },
        );
        let mut canvas = tiny_skia::Pixmap::new(width, height).expect("drawings have an area");
        canvas.fill(tiny_skia::Color::WHITE);
        for (x, y, pixel) in under.into_iter().flat_map(RgbImage::enumerate_pixels) {
            canvas.data_mut()[4 * (y * width + x) as usize..][..3].copy_from_slice(&pixel.0);
        }
        resvg::render(
            &tree.expect("our markup is valid, and users' text is escaped"),
            tiny_skia::Transform::identity(),
            &mut canvas.as_mut(),
        );
        let colours = canvas.data().as_chunks::<4>().0.iter().flat_map(|&[r, g, b, _]| [r, g, b]);
        RgbImage::from_raw(width, height, colours.collect()).expect("the sizes are the same")
    }

    pub fn png(&self) -> Vec<u8> {
        crate::png::png(&self.rasterise(None))
    }
}
