use image::RgbImage;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};

pub(crate) fn png(image: &RgbImage) -> Vec<u8> {
    let mut bytes = Vec::new();
    image
        .write_with_encoder(PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Adaptive))
        .expect("encoding to memory cannot fail");
    bytes
}
