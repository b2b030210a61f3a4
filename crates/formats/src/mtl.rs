//! MTL material libraries. obj-rs parses the values; a filter keeps from it the statements that it cannot take.

use std::path::{Path, PathBuf};

use obj::raw::material::{Material, MtlColor, parse_mtl};
use rayon::prelude::*;
use scene::Rgb;

use crate::Error;
use crate::text::{locate, number, read_text, statements, words};

/// A material as its library states it, before any rule of ours is applied.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MtlMaterial {
    /// `Kd`.
    pub diffuse: Option<Rgb>,
    /// `Ke`.
    pub emissive: Option<Rgb>,
    /// `d`.
    pub dissolve: Option<f32>,
    /// One less `Tr`.
    pub opacity: Option<f32>,
    /// The image of `map_Kd`, and its mean in linear colour.
    pub diffuse_map: Option<(PathBuf, Rgb)>,
}

/// Reads a library, and notes the textures that it found and missed.
pub fn read_mtl(path: &Path, found: &mut Vec<PathBuf>, missing: &mut Vec<String>) -> Result<Vec<(String, MtlMaterial)>, Error> {
    let (mut materials, mut textures) = (Vec::<(String, MtlMaterial)>::new(), Vec::new());
    for statement in statements(&read_text(path)?) {
        let (keyword, rest) = statement.parts();
        let keyword = keyword.to_ascii_lowercase();
        if keyword == "newmtl" {
            materials.push((rest.to_owned(), MtlMaterial::default()));
        }
        let Some((_, material)) = materials.last_mut() else { continue };
        let parse = |key| parse_statement(key, rest).map_err(|cause| Error::at_line(path, statement.line, format!("{key}: {cause}")));
        match keyword.as_str() {
            "kd" => material.diffuse = colour(parse("Kd")?.diffuse),
            "ke" => material.emissive = colour(parse("Ke")?.emissive),
            "d" => material.dissolve = parse("d")?.dissolve,
            "tr" => material.opacity = parse("Tr")?.dissolve,
            "map_kd" if !rest.is_empty() => textures.push((materials.len() - 1, texture_name(rest).to_owned())),
            _ => {}
        }
    }

    let mut names: Vec<&String> = textures.iter().map(|(_, name)| name).collect();
    names.sort_unstable();
    names.dedup();
    let read = |name: &&String| {
        let file = locate(path.parent()?, name)?;
        mean_colour(&file).map(|mean| (file, mean))
    };
    let images: Vec<Option<(PathBuf, Rgb)>> = names.par_iter().map(read).collect();
    for (name, image) in names.iter().zip(&images) {
        match image {
            Some((file, _)) => found.push(file.clone()),
            None => missing.push((*name).clone()),
        }
    }
    for (material, name) in &textures {
        materials[*material].1.diffuse_map = names.binary_search(&name).ok().and_then(|place| images[place].clone());
    }
    Ok(materials)
}

/// One statement at a time, so that an error has its line and names stay as they were written.
fn parse_statement(key: &str, values: &str) -> Result<Material, String> {
    let mut clean = format!("newmtl one\n{key}");
    let most = if key.starts_with('K') { 3 } else { 1 };
    let mut words = words(values).filter(|word| *word != "-halo").peekable();
    match words.next_if(|word| ["xyz", "spectral"].contains(word)) {
        Some("xyz") => clean += " xyz",
        Some(_) => return Ok(Material::default()),
        None => {}
    }
    for word in words.take(most) {
        let value = number(word)?;
        if !(0.0..1e15).contains(&value) {
            return Err(format!("{value} is out of range"));
        }
        clean += &format!(" {value}");
    }
    let parsed = parse_mtl(clean.as_bytes()).map_err(|_| format!("expected {}", if most == 3 { "one or three numbers" } else { "a number" }))?;
    Ok(parsed.materials.into_values().next().unwrap_or_default())
}

fn colour(stated: Option<MtlColor>) -> Option<Rgb> {
    const XYZ_TO_RGB: [[f32; 3]; 3] = [[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]];
    match stated? {
        MtlColor::Rgb(r, g, b) => Some(Rgb([r, g, b])),
        MtlColor::Xyz(x, y, z) => Some(Rgb(XYZ_TO_RGB.map(|[a, b, c]| (a * x + b * y + c * z).max(0.0)))),
        MtlColor::Spectral(..) => None,
    }
}

/// What is left of a texture statement after its options.
fn texture_name(mut rest: &str) -> &str {
    let split = |text: &'_ str| text.find(char::is_whitespace).map(|end| (end, text.len() - text[end..].trim_start().len()));
    while let Some((end, next)) = split(rest).filter(|_| rest.starts_with('-')) {
        let takes_numbers = ["-o", "-s", "-t", "-mm"].contains(&&rest[..end]);
        rest = &rest[next..];
        for argument in 0..if takes_numbers { 3 } else { 1 } {
            if let Some((_, next)) = split(rest).filter(|(end, _)| argument == 0 || number(&rest[..*end]).is_ok()) {
                rest = &rest[next..];
            }
        }
    }
    rest
}

fn mean_colour(file: &Path) -> Option<Rgb> {
    let image = image::ImageReader::open(file).ok()?.with_guessed_format().ok()?.decode().ok()?.into_rgb8();
    let mut counts = [[0_u32; 256]; 3];
    for pixel in image.pixels() {
        (0..3).for_each(|channel| counts[channel][usize::from(pixel[channel])] += 1);
    }
    let pixels = image.pixels().len().max(1) as f32;
    let of_level = |level: usize| Rgb::from_srgb([level as f32 / 255.0; 3]) * Rgb(counts.each_ref().map(|counts| counts[level] as f32 / pixels));
    Some((0..256).map(of_level).sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texture_options_are_not_part_of_the_name() {
        assert_eq!(texture_name("-s 1 2 -clamp on -mm 0.1 0.3 -o 1 oak floor 2.png"), "oak floor 2.png");
        assert_eq!(texture_name("-bm 2 1.png"), "1.png");
        assert_eq!(texture_name("-odd.png"), "-odd.png");
    }
}
