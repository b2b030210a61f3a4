//! Radiance's materials, which Honeybee's models hold too.

use scene::bsdf::MOST_REFLECTANCE;
use scene::{Bsdf, Material, Rgb, Standing};

/// Radiance's lumens for a watt, and its weights of red, green and blue.
const EFFICACY_LM_W: f32 = 179.0;
const WEIGHTS: [f64; 3] = [0.265, 0.670, 0.065];
/// A closed room of perfect white would never settle.
const MOST_ALBEDO: f32 = 0.99;
/// Light that passes a rougher sheet is no beam.
const MOST_CLEAR_ROUGHNESS: f64 = 0.1;

/// The colour that has the luminance which Radiance would give it.
fn colour(reals: &[f64]) -> Rgb {
    let own = Rgb([0, 1, 2].map(|channel| reals[channel] as f32));
    if own.is_grey() { own } else { own.hue() * (0..3).map(|k| WEIGHTS[k] * reals[k]).sum::<f64>() as f32 }
}

/// In Radiance, each surface counts for itself.
pub fn by_sheet(name: &str, bsdf: Bsdf, origin: &str) -> Material {
    Material { origin: origin.to_owned(), standing: Standing::BySheet, ..Material::new(name, bsdf) }
}

/// What stands in for a material until a study says what it is.
pub fn unread(name: &str, why: String) -> Material {
    Material { origin: "unread".to_owned(), standing: Standing::Unread(why), ..Material::new(name, Bsdf::by_facing()) }
}

/// How many reals a type of material has at least, if it is one that [`material`] makes.
pub fn least_reals(kind: &str) -> Option<usize> {
    Some(match kind {
        "light" | "glass" | "mirror" => 3,
        "glow" | "plasfunc" | "plasdata" | "metfunc" | "metdata" => 4,
        "plastic" | "metal" => 5,
        "plastic2" | "metal2" => 6,
        "trans" => 7,
        "trans2" => 8,
        _ => return None,
    })
}

/// From its type and its reals; `None` if light passes it as if it were not there. One that `has_pattern` is often
/// pure white or brighter, and meant to be darkened by that.
pub fn material(name: &str, kind: &str, reals: &[f64], has_pattern: bool) -> Result<Option<Material>, String> {
    let least = least_reals(kind).ok_or_else(|| format!("{kind} is a type of material that is not read"))?;
    if reals.len() < least {
        return Err(format!("{kind} needs {least} reals, and has {}", reals.len()));
    }
    let emits = matches!(kind, "light" | "glow");
    let most = if emits {
        1e9
    } else if has_pattern {
        100.0
    } else {
        1.0
    };
    // The clearest glass has a transmissivity above 1 in Radiance's own formula.
    let most = if kind == "glass" { 1.1 } else { most };
    let shares = if matches!(kind, "glass" | "glow" | "mirror") { &[] } else { &reals[3..least] };
    if !reals[..3].iter().all(|real| (0.0..=most).contains(real))
        || !shares.iter().all(|real| (0.0..=1.0).contains(real))
    {
        let standing = Standing::Impossible(format!("the values of its {kind} are {:?}", &reals[..least]));
        return Ok(Some(Material { origin: kind.to_owned(), standing, ..Material::new(name, Bsdf::by_facing()) }));
    }
    let own = colour(reals);
    let albedo = own.capped(if has_pattern { MOST_REFLECTANCE } else { MOST_ALBEDO });
    let (roughness, rest) = match kind {
        "plastic2" | "metal2" | "trans2" => ((reals[4] * reals[5]).sqrt(), &reals[6..]),
        "plastic" | "metal" | "trans" => (reals[4], &reals[5..]),
        _ => (0.2, &[][..]),
    };
    let bsdf = match kind {
        "light" | "glow" => Bsdf::matte(Rgb::BLACK),
        "glass" => Bsdf::of_transmissivity(own, reals.get(3).copied().filter(|index| (1.0..=3.0).contains(index))),
        "mirror" => Bsdf::mirror(albedo.luminance().into()),
        "trans" | "trans2" => {
            let [specular, passing, straight] = [reals[3], rest[0], rest[1]];
            let kept = f64::from(own.luminance().min(1.0)) * (1.0 - specular);
            let openness = if roughness > MOST_CLEAR_ROUGHNESS { 0.0 } else { kept * passing * straight };
            if openness > 0.999 {
                return Ok(None);
            }
            let reflectance = kept * (1.0 - passing) + specular;
            Bsdf::fabric(reflectance as f32, (kept * passing - openness) as f32, openness, own.hue())
        }
        _ if reals[3] == 0.0 => Bsdf::matte(albedo),
        _ => Bsdf::matte(albedo).glossy(reals[3] as f32, roughness.min(0.5) as f32, kind.starts_with("met")),
    };
    let shines = emits && (kind == "light" || reals[3] >= 0.0);
    Ok(Some(Material { emission: if shines { own * EFFICACY_LM_W } else { Rgb::BLACK }, ..by_sheet(name, bsdf, kind) }))
}
