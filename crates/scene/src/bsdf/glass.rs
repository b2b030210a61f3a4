//! A thin pane, which transmits and reflects by Fresnel's equations.

use super::kind::{Form, Kind, Parameter, Values};
use super::lobes::{Bsdf, Specular};
use crate::colour::Rgb;

const FLOAT_GLASS_INDEX: f64 = 1.52;
/// Of glass that is known only by its name.
pub const CUSTOMARY_TRANSMITTANCE: f64 = 0.65;

pub const KIND: Kind = Kind {
    name: "glass",
    flag: "glass:0.65",
    parameters: &[
        Parameter {
            key: "transmittance",
            meaning: "Makes it glass, with this datasheet transmittance at normal incidence. Three numbers tint it.",
            form: Form::Colour,
            range: 0.0..=1.0,
            wanted: "a share from 0 to 1, such as 0.65 for 65 %",
        },
        Parameter::share("dirt", "For glass: the share of its light that dirt leaves. Default 1."),
        Parameter::share(
            "frame",
            "For glass: the share of its area that frames which are not modelled leave. Default 1.",
        ),
    ],
    apply,
    ..Kind::PLAIN
};

fn apply(values: &Values, stated: &Bsdf) -> Result<Option<Bsdf>, String> {
    let given = values
        .colour("transmittance")
        .map(|tint| (values.number("transmittance").unwrap_or(tint.luminance().into()).min(1.0), tint));
    let own =
        stated.see_through().filter(|_| stated.is_glass()).and_then(|lobes| Some((lobes.transmittance?, lobes.tint)));
    let maintenance_factor = values.number("dirt").unwrap_or(1.0) * values.number("frame").unwrap_or(1.0);
    Ok(given.or(own).map(|(transmittance, tint)| Bsdf::tinted_glass(transmittance, maintenance_factor, tint)))
}

impl Bsdf {
    /// Clear and clean, with this datasheet transmittance.
    pub fn glass(transmittance: f64) -> Self {
        Self::tinted_glass(transmittance, 1.0, Rgb::WHITE)
    }

    /// The maintenance factor is the share of the transmitted light that dirt and frames leave.
    pub fn tinted_glass(transmittance: f64, maintenance_factor: f64, tint: Rgb) -> Self {
        let (index, transmissivity) = constants(transmittance);
        let specular = Specular::new(Some(transmittance), tint, |cosine| {
            let [through, mirrored] = optics(index, transmissivity, cosine);
            [through * maintenance_factor, mirrored]
        });
        let mut description = format!("glass {transmittance:.2}");
        if maintenance_factor < 1.0 {
            description += &format!(" x {maintenance_factor:.2} for dirt and frames");
        }
        Self::new(description, None, Some(specular))
    }

    /// Glass that passes this share of the light within it, on one way through.
    pub fn of_transmissivity(transmissivity: Rgb, index: Option<f64>) -> Self {
        let [through, _] = optics(index.unwrap_or(FLOAT_GLASS_INDEX), transmissivity.luminance().into(), 1.0);
        Self::tinted_glass((1e4 * through).round() / 1e4, 1.0, transmissivity)
    }

    /// The same glass, passing only this share of what it did.
    pub fn dimmed(&self, share: f64) -> Self {
        let dim = |lobes: &Specular| {
            Specular::new(lobes.transmittance, lobes.tint, |cosine| {
                let [through, mirrored] = lobes.at(cosine as f32).map(f64::from);
                [through * share, mirrored]
            })
        };
        Self { specular: self.specular.as_ref().map(dim), ..self.clone() }
    }
}

/// The refractive index and internal transmissivity that give this transmittance at normal incidence.
fn constants(transmittance: f64) -> (f64, f64) {
    let r = ((FLOAT_GLASS_INDEX - 1.0) / (FLOAT_GLASS_INDEX + 1.0)).powi(2);
    if transmittance > (1.0 - r) / (1.0 + r) {
        // Clearer than uncoated glass can be: it absorbs nothing, and a lower index mirrors less.
        let amplitude = ((1.0 - transmittance) / (1.0 + transmittance)).sqrt();
        return ((1.0 + amplitude) / (1.0 - amplitude), 1.0);
    }
    let passed = (1.0 - r).powi(2);
    (FLOAT_GLASS_INDEX, 2.0 * transmittance / (passed + (passed * passed + 4.0 * (r * transmittance).powi(2)).sqrt()))
}

/// Fresnel's equations summed over the reflections inside the pane, averaged over both polarisations.
fn optics(index: f64, transmissivity: f64, cosine: f64) -> [f64; 2] {
    let inside = (1.0 - (1.0 - cosine * cosine) / (index * index)).sqrt();
    let d = transmissivity.powf(inside.recip());
    let amplitudes =
        [(cosine - index * inside) / (cosine + index * inside), (index * cosine - inside) / (index * cosine + inside)];
    amplitudes.map(|a| a * a).into_iter().fold([0.0; 2], |[through, mirrored], r| {
        let echoes = 2.0 * (1.0 - (r * d).powi(2));
        [through + (1.0 - r).powi(2) * d / echoes, mirrored + r * (1.0 + (1.0 - 2.0 * r) * d * d) / echoes]
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_abs_diff_eq;

    fn pane(transmittance: f64) -> Specular {
        Bsdf::glass(transmittance).specular.unwrap()
    }

    #[test]
    fn transmittance_falls_with_angle_as_fresnel_says() {
        for (normal, expected) in [(0.88, [0.860, 0.800, 0.424]), (0.64, [0.599, 0.540, 0.259])] {
            for (degrees, expected) in [45.0_f32, 60.0, 80.0].into_iter().zip(expected) {
                assert_abs_diff_eq!(pane(normal).at(degrees.to_radians().cos())[0], expected, epsilon = 1e-3);
            }
        }
    }

    #[test]
    fn every_pane_passes_its_datasheet_value_and_makes_no_light() {
        for percent in 0..=100 {
            let pane = pane(f64::from(percent) / 100.0);
            assert_abs_diff_eq!(f64::from(pane.at(1.0)[0]), f64::from(percent) / 100.0, epsilon = 1e-6);
            assert!(pane.curve().iter().all(|[through, mirrored]| (0.0..=1.0 + 1e-6).contains(&(through + mirrored))));
        }
    }
}
