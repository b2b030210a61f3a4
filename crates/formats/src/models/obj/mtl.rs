//! MTL material libraries. obj-rs parses each material, once its statements are spelled as it expects.

use std::path::{Path, PathBuf};

use obj::raw::material::{MtlColor, parse_mtl};
use rayon::prelude::*;
use scene::{Appearance, Rgb, Texture};

use crate::error::Error;
use crate::import::Provenance;
use crate::text::{locate, number, quoted, read_text, statements, words};
use crate::textures::mean_colour;

const MAPS: [&str; 3] = ["map_kd", "map_ke", "map_ks"];
/// These carry light, so a bad one is an error.
const MEASURED: [&str; 4] = ["Kd", "Ke", "d", "Tr"];
/// These only show in pictures, so a bad one is passed over.
const COSMETIC: [&str; 4] = ["Ka", "Ks", "Ns", "Ni"];

/// A material as its library states it, before any rule of ours is applied.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MtlMaterial {
    /// `Kd`.
    pub diffuse: Option<Rgb>,
    /// `Ke`.
    pub emissive: Option<Rgb>,
    /// `d`, or else one less `Tr`, and which of the two it was.
    pub opacity: Option<(f32, &'static str)>,
    /// `Ks` and `Ns`.
    pub specular: Option<Rgb>,
    pub exponent: Option<f32>,
    /// The rest, which needs no rules.
    pub appearance: Appearance,
}

/// Reads a library, and notes the textures that it found and missed.
pub fn read_mtl(path: &Path, provenance: &mut Provenance) -> Result<Vec<(String, MtlMaterial)>, Error> {
    let mut blocks = Vec::<(String, Vec<Line>)>::new();
    let mut textures = Vec::new();
    for statement in statements(&read_text(path)?) {
        let (keyword, rest) = statement.parts();
        let keyword = keyword.to_ascii_lowercase();
        if keyword == "newmtl" {
            blocks.push((rest.to_owned(), Vec::new()));
        }
        let Some((_, lines)) = blocks.last_mut() else { continue };
        if let Some(keyword) = MEASURED.into_iter().chain(COSMETIC).find(|known| known.eq_ignore_ascii_case(&keyword)) {
            lines.retain(|earlier| earlier.keyword != keyword);
            lines.push(Line::new(statement.line, keyword, rest));
        } else if MAPS.contains(&keyword.as_str()) && !rest.is_empty() {
            textures.push((blocks.len() - 1, keyword, texture(rest)));
        }
    }
    let parsed = blocks.into_iter().map(|(name, lines)| Ok((name, parse(path, lines)?)));
    let mut materials = parsed.collect::<Result<Vec<_>, Error>>()?;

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
            Some((file, _)) => provenance.companions.push(file.clone()),
            None => provenance.missing.push((*name).clone()),
        }
    }
    for (material, keyword, (name, [scale, offset])) in &textures {
        let image = names.binary_search(&name).ok().and_then(|place| images[place].clone());
        let appearance = &mut materials[*material].1.appearance;
        let map = match keyword.as_str() {
            "map_kd" => &mut appearance.colour_map,
            "map_ke" => &mut appearance.emission_map,
            _ => &mut appearance.gloss_map,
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

/// A statement as obj-rs takes it: in the standard's capitals, with decimal points, and without options or extra values.
struct Line {
    number: usize,
    keyword: &'static str,
    values: String,
}

impl Line {
    fn new(number: usize, keyword: &'static str, rest: &str) -> Self {
        let mut values: Vec<&str> = words(rest).filter(|word| *word != "-halo").collect();
        values.truncate(match values.first() {
            Some(&"xyz") => 4,
            Some(&"spectral") => 1,
            _ if keyword.starts_with('K') => 3,
            _ => 1,
        });
        // A spectrum's file is not read, so it need not be named well.
        values.extend((values == ["spectral"]).then_some("file"));
        Self { number, keyword, values: values.join(" ").replace(',', ".").replace('\u{2212}', "-") }
    }

    fn error(&self, path: &Path, cause: &str) -> Error {
        Error::at_line(path, self.number, format!("{}: {} {cause}", self.keyword, quoted(&self.values)))
    }
}

fn parse(path: &Path, mut lines: Vec<Line>) -> Result<MtlMaterial, Error> {
    // obj-rs keeps one value for `d` and `Tr`: the last.
    lines.sort_by_key(|line| line.keyword == "d");
    let parsed = loop {
        let text: String = lines.iter().map(|line| format!("{} {} \n", line.keyword, line.values)).collect();
        let text = format!("newmtl one\n{text}");
        let mut unread = text.as_bytes();
        if let Ok(library) = parse_mtl(&mut unread) {
            break library.materials.into_values().next().unwrap_or_default();
        }
        let bad = lines.remove(lines.len() - 1 - memchr::memchr_iter(b'\n', unread).count());
        if MEASURED.contains(&bad.keyword) {
            return Err(bad.error(
                path,
                if bad.keyword.starts_with('K') { "is not one or three numbers" } else { "is not a number" },
            ));
        }
    };
    let is_sound = |value: &f32| (0.0..1e15).contains(value);
    let is_sound_colour = |colour: &Rgb| colour.0.iter().all(is_sound);
    let last_of = |keywords: &[&str]| lines.iter().rfind(|line| keywords.contains(&line.keyword));
    let opacity = parsed.dissolve.zip(last_of(&["d", "Tr"])).map(|(opacity, line)| (opacity, line.keyword));
    let [diffuse, emissive, specular, ambient] =
        [parsed.diffuse, parsed.emissive, parsed.specular, parsed.ambient].map(colour);
    let checks = [
        (&["Kd"][..], diffuse.iter().all(is_sound_colour)),
        (&["Ke"], emissive.iter().all(is_sound_colour)),
        (
            &["d", "Tr"],
            opacity.iter().all(|&(value, keyword)| is_sound(&if keyword == "d" { value } else { 1.0 - value })),
        ),
    ];
    if let Some(line) = checks.into_iter().find(|check| !check.1).and_then(|check| last_of(check.0)) {
        return Err(line.error(path, "is out of range"));
    }
    let appearance = Appearance {
        ambient: ambient.filter(is_sound_colour),
        refractive_index: parsed.optical_density.filter(is_sound),
        ..Appearance::default()
    };
    let specular = specular.filter(is_sound_colour);
    Ok(MtlMaterial {
        diffuse,
        emissive,
        opacity,
        specular,
        exponent: parsed.specular_exponent.filter(is_sound),
        appearance,
    })
}

fn colour(stated: Option<MtlColor>) -> Option<Rgb> {
    match stated? {
        MtlColor::Rgb(r, g, b) => Some(Rgb([r, g, b])),
        MtlColor::Xyz(x, y, z) => Some(if (x + y + z).is_finite() { Rgb::from_xyz([x, y, z]) } else { Rgb([x, y, z]) }),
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

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<(String, MtlMaterial)>, Error> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        read_mtl(file.path(), &mut Provenance::default())
    }

    #[test]
    fn statements_that_obj_rs_would_refuse_are_read() {
        let text =
            "Kd 1\nnewmtl a b #1\nkd 0,5 0,25 0 1\nD -halo 0.5\nTr 0.9\nKm 1\nNs high\nKs 1 2\nNi 1.5\nKe spectral\n";
        let (name, material) = read(text).unwrap().remove(0);
        assert_eq!((name.as_str(), material.diffuse), ("a b #1", Some(Rgb([0.5, 0.25, 0.0]))));
        assert_eq!((material.opacity, material.appearance.refractive_index), (Some((0.5, "d")), Some(1.5)));
        assert_eq!((material.exponent, material.specular, material.emissive), (None, None, None));
    }

    #[test]
    fn a_bad_value_that_carries_light_is_an_error_at_its_line() {
        for bad in [
            "Kd 0.5 0.5",
            "Kd grey",
            "Kd",
            "Kd -1",
            "Ke nan",
            "Kd xyz nan",
            "d",
            "d -1",
            "Tr -0.5",
            "Tr inf",
            "d 1\\ 2",
        ] {
            let error = read(&format!("newmtl a\nKd 1\n\nnewmtl b\nNs x\n{bad}\nKs 1\n")).map(drop).expect_err(bad);
            assert_eq!(error.line, Some(6), "{error}");
        }
    }

    #[test]
    fn texture_options_are_not_part_of_the_name() {
        let placed = ("oak floor 2.png".to_owned(), [[3.0, 2.0], [0.5, 0.0]]);
        assert_eq!(texture("-s 3 2 -clamp on -mm 0.1 0.3 -o 0.5 oak floor 2.png"), placed);
        assert_eq!(texture("-bm 2 1.png").0, "1.png");
        assert_eq!(texture("-odd.png").0, "-odd.png");
    }
}
