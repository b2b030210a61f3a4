//! Images that materials name.

use std::path::{Path, PathBuf};

use image::RgbImage;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use scene::{Material, Rgb};

fn read_image(file: &Path) -> Option<RgbImage> {
    Some(image::ImageReader::open(file).ok()?.with_guessed_format().ok()?.decode().ok()?.into_rgb8())
}

/// The pixels of some materials' textures, by file. Only pictures need them, so a scene holds just their means.
pub fn read_textures(materials: &[Material]) -> FxHashMap<PathBuf, RgbImage> {
    let looks = materials.iter().map(|material| &material.appearance);
    let maps = looks.flat_map(|own| [&own.colour_map, &own.emission_map, &own.gloss_map]).flatten();
    let files: FxHashSet<&PathBuf> = maps.map(|texture| &texture.file).collect();
    files.into_par_iter().filter_map(|file| Some((file.clone(), read_image(file)?))).collect()
}

pub(crate) fn mean_colour(file: &Path) -> Option<Rgb> {
    let image = read_image(file)?;
    let mut counts = [[0_u32; 256]; 3];
    for pixel in image.pixels() {
        (0..3).for_each(|channel| counts[channel][usize::from(pixel[channel])] += 1);
    }
    let pixels = image.pixels().len().max(1) as f32;
    let of_level = |level: usize| {
        Rgb::from_srgb([level as f32 / 255.0; 3]) * Rgb(counts.each_ref().map(|counts| counts[level] as f32 / pixels))
    };
    Some((0..256).map(of_level).sum())
}
