//! What a glTF material tells: a hue, or that it is glass.

use scene::bsdf::CUSTOMARY_TRANSMITTANCE;
use scene::{Bsdf, Material, Rgb, Standing, says_glass};
use serde_json::Value;

use crate::models::display_colours::is_see_through;

/// Skin, wax and leaves are given a little.
const LEAST_TRANSMISSION: f64 = 0.3;

pub fn material(own: &Value) -> Material {
    let name = own["name"].as_str().unwrap_or_default();
    let older = &own["extensions"]["KHR_materials_pbrSpecularGlossiness"]["diffuseFactor"];
    let factor = if older.is_array() { older } else { &own["pbrMetallicRoughness"]["baseColorFactor"] };
    let [r, g, b, alpha] = [0, 1, 2, 3].map(|channel| factor[channel].as_f64().unwrap_or(1.0).clamp(0.0, 1.0) as f32);
    let transmission = own["extensions"]["KHR_materials_transmission"]["transmissionFactor"].as_f64().unwrap_or(0.0);
    let is_blended = own["alphaMode"] == "BLEND" && is_see_through(alpha);
    let (origin, standing) = match () {
        () if says_glass(name) => (format!("the name '{name}'"), Standing::Stated),
        () if transmission >= LEAST_TRANSMISSION => ("its transmission".to_owned(), Standing::ShownClear),
        () if is_blended && alpha == 0.0 => {
            ("its alpha".to_owned(), Standing::Impossible("its alpha makes it wholly transparent".to_owned()))
        }
        () if is_blended => ("its alpha".to_owned(), Standing::ShownClear),
        () => {
            return Material {
                origin: "a display colour".to_owned(),
                ..Material::new(name, Bsdf::by_facing_in(Rgb([r, g, b])))
            };
        }
    };
    Material { origin, standing, ..Material::new(name, Bsdf::glass(CUSTOMARY_TRANSMITTANCE)) }
}
