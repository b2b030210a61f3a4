//! MTL material libraries. obj-rs parses the values; a filter keeps from it the statements that it cannot take.

use std::path::{Path, PathBuf};

use obj::raw::material::{Material, MtlColor, parse_mtl};
use rayon::prelude::*;
use scene::{Look, Rgb, Texture};

use crate::Error;
use crate::text::{locate, number, read_text, statements, words};

const MAPS: [&str; 3] = ["map_kd", "map_ke", "map_ks"];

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
    /// `Ks` and `Ns`.
    pub specular: Option<Rgb>,
    pub exponent: Option<f32>,
    /// The rest, which needs no rules.
    pub look: Look,
}

/// Reads a library, and notes the textures that it found and missed.
pub fn read_mtl(
    path: &Path,
    found: &mut Vec<PathBuf>,
    missing: &mut Vec<String>,
) -> Result<Vec<(String, MtlMaterial)>, Error> {
    let mut materials = Vec::<(String, MtlMaterial)>::new();
    let mut textures = Vec::new();
    for statement in statements(&read_text(path)?) {
        let (keyword, rest) = statement.parts();
        let keyword = keyword.to_ascii_lowercase();
        if keyword == "newmtl" {
            materials.push((rest.to_owned(), MtlMaterial::default()));
        }
        let Some((_, material)) = materials.last_mut() else { continue };
        let parse = |key| {
            parse_statement(key, rest).map_err(|cause| Error::at_line(path, statement.line, format!("{key}: {cause}")))
        };
        match keyword.as_str() {
            "kd" => material.diffuse = colour(parse("Kd")?.diffuse),
            "ke" => material.emissive = colour(parse("Ke")?.emissive),
            "d" => material.dissolve = parse("d")?.dissolve,
            "tr" => material.opacity = parse("Tr")?.dissolve,
            // These only show in pictures, so a bad one is passed over.
            "ka" => material.look.ambient = parse("Ka").ok().and_then(|parsed| colour(parsed.ambient)),
            "ks" => material.specular = parse("Ks").ok().and_then(|parsed| colour(parsed.specular)),
            "ns" => material.exponent = parse("Ns").ok().and_then(|parsed| parsed.specular_exponent),
            "ni" => material.look.refractive_index = parse("Ni").ok().and_then(|parsed| parsed.optical_density),
            map if MAPS.contains(&map) && !rest.is_empty() => {
                textures.push((materials.len() - 1, keyword, texture(rest)))
            }
            _ => {}
        }
    }

    let mut names: Vec<&String> = textures.iter().map(|(.., (name, _))| name).collect();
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
    for (material, keyword, (name, [scale, offset])) in &textures {
        let image = names.binary_search(&name).ok().and_then(|place| images[place].clone());
        let look = &mut materials[*material].1.look;
        let map = match keyword.as_str() {
            "map_kd" => &mut look.colour_map,
            "map_ke" => &mut look.emission_map,
            _ => &mut look.gloss_map,
        };
        *map = image.map(|(file, mean)| Texture { file, mean, scale: *scale, offset: *offset });
    }
    Ok(materials)
}

/// The textures that a library would be read with.
pub fn textures_of(library: &Path) -> Vec<PathBuf> {
    let text = read_text(library).unwrap_or_default();
    let maps = statements(&text).filter(|statement| MAPS.contains(&statement.parts().0.to_ascii_lowercase().as_str()));
    maps.filter_map(|statement| locate(library.parent()?, &texture(statement.parts().1).0)).collect()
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
    let parsed = parse_mtl(clean.as_bytes())
        .map_err(|_| format!("expected {}", if most == 3 { "one or three numbers" } else { "a number" }))?;
    Ok(parsed.materials.into_values().next().unwrap_or_default())
}

fn colour(stated: Option<MtlColor>) -> Option<Rgb> {
    match stated? {
        MtlColor::Rgb(r, g, b) => Some(Rgb([r, g, b])),
        MtlColor::Xyz(x, y, z) => Some(Rgb::from_xyz([x, y, z])),
        MtlColor::Spectral(..) => None,
    }
}

/// The file that a texture statement names after its options, and its scale and offset.
fn texture(mut rest: &str) -> (String, [[f32; 2]; 2]) {
    let mut placement = [[1.0; 2], [0.0; 2]];
    while let Some((option, after)) = rest.split_once(char::is_whitespace).filter(|_| rest.starts_with('-')) {
        rest = after.trim_start();
        for argument in 0..if ["-o", "-s", "-t", "-mm"].contains(&option) { 3 } else { 1 } {
            let Some((word, after)) =
                rest.split_once(char::is_whitespace).filter(|(word, _)| argument == 0 || number(word).is_ok())
            else {
                break;
            };
            rest = after.trim_start();
            let which = ["-s", "-o"].iter().position(|known| *known == option);
            if let (Some(place), Ok(value)) = (which.and_then(|which| placement[which].get_mut(argument)), number(word))
            {
                *place = value as f32;
            }
        }
    }
    (rest.to_owned(), placement)
}

fn mean_colour(file: &Path) -> Option<Rgb> {
    let image = image::ImageReader::open(file).ok()?.with_guessed_format().ok()?.decode().ok()?.into_rgb8();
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texture_options_are_not_part_of_the_name() {
        let placed = ("oak floor 2.png".to_owned(), [[3.0, 2.0], [0.5, 0.0]]);
        assert_eq!(texture("-s 3 2 -clamp on -mm 0.1 0.3 -o 0.5 oak floor 2.png"), placed);
        assert_eq!(texture("-bm 2 1.png").0, "1.png");
        assert_eq!(texture("-odd.png").0, "-odd.png");
    }
}
