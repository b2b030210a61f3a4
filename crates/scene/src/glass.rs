use crate::Rgb;

const FLOAT_GLASS_INDEX: f64 = 1.52;

/// A thin pane that transmits and mirrors by angle, and does not bend rays.
#[derive(Clone, Debug, PartialEq)]
pub struct Pane {
    /// Luminous transmittance at normal incidence, as on a datasheet.
    pub transmittance: f64,
    /// The share of that which dirt and frames leave.
    pub upkeep: f64,
    /// The hue of the transmitted light, at a luminance of 1.
    pub tint: Rgb,
    /// Transmittance and reflectance at each step of the cosine.
    curve: Box<[[f32; 2]; Self::STEPS + 2]>,
}

impl Pane {
    /// Steps in the cosine of incidence. Linear interpolation between them is within 0.001 of the formula.
    pub const STEPS: usize = 128;

    pub fn clear(transmittance: f64) -> Self {
        Self::new(transmittance, 1.0, Rgb::WHITE)
    }

    pub fn new(transmittance: f64, upkeep: f64, tint: Rgb) -> Self {
        let (index, transmissivity) = constants(transmittance);
        let curve = std::array::from_fn(|step| {
            let [through, mirrored] =
                optics(index, transmissivity, (step as f64 / Self::STEPS as f64).clamp(1e-6, 1.0));
            [(through * upkeep) as f32, mirrored as f32]
        });
        Self { transmittance, upkeep, tint: tint.hue(), curve: Box::new(curve) }
    }

    /// The shares of light transmitted and mirrored at this cosine of incidence.
    #[inline]
    pub fn at(&self, cosine: f32) -> [f32; 2] {
        let position = cosine.abs() * Self::STEPS as f32;
        let step = (position as usize).min(Self::STEPS);
        let low = self.curve[step];
        let high = self.curve[step + 1];
        let share = position - step as f32;
        [low[0] + (high[0] - low[0]) * share, low[1] + (high[1] - low[1]) * share]
    }

    /// The table behind [`at`](Self::at): equal steps of the cosine from 0 to 1.
    pub fn curve(&self) -> &[[f32; 2]] {
        &self.curve[..=Self::STEPS]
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

    #[test]
    fn transmittance_falls_with_angle_as_fresnel_says() {
        for (normal, expected) in [(0.88, [0.860, 0.800, 0.424]), (0.64, [0.599, 0.540, 0.259])] {
            for (degrees, expected) in [45.0_f32, 60.0, 80.0].into_iter().zip(expected) {
                assert_abs_diff_eq!(Pane::clear(normal).at(degrees.to_radians().cos())[0], expected, epsilon = 1e-3);
            }
        }
    }

    #[test]
    fn every_pane_passes_its_datasheet_value_and_makes_no_light() {
        for percent in 0..=100 {
            let pane = Pane::clear(f64::from(percent) / 100.0);
            assert_abs_diff_eq!(f64::from(pane.at(1.0)[0]), pane.transmittance, epsilon = 1e-6);
            assert!(pane.curve().iter().all(|[through, mirrored]| (0.0..=1.0 + 1e-6).contains(&(through + mirrored))));
        }
    }
}
