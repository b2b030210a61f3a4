use crate::cie::Pattern;
use crate::dome;
use crate::sun::{Direction, turned};

/// One state of the sky, the sun and the ground beyond the model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Daylight {
    pub pattern: Pattern,
    /// Diffuse illuminance on the open horizontal.
    pub sky_lux: f64,
    pub to_sun: Direction,
    /// Direct normal illuminance.
    pub sun_lux: f64,
    pub ground_reflectance: f64,
}

impl Daylight {
    /// No daylight at all.
    pub const NIGHT: Self = Self::overcast(0.0);

    pub const fn overcast(sky_lux: f64) -> Self {
        let to_sun = Direction::new(0.0, 0.0, 1.0);
        Self { pattern: Pattern::OVERCAST, sky_lux, to_sun, sun_lux: 0.0, ground_reflectance: 0.2 }
    }

    /// The diffuse horizontal and the direct normal illuminance of a clear sky, by the sine of the sun's altitude, after
    /// the IES Recommended Practice for daylight availability.
    pub fn clear_sky_lux(sine: f64) -> [f64; 2] {
        [800.0 + 15_500.0 * sine.sqrt(), 127_500.0 * (-0.21 / sine).exp()]
    }

    /// Whether it has light, no sun, and is as bright on all sides.
    pub fn is_even(&self) -> bool {
        self.beam_lux() == 0.0 && !self.pattern.follows_sun() && self.sky_lux > 0.0
    }

    /// Without what makes no difference to the light, so that like skies are equal.
    pub fn canonical(self) -> Self {
        let is_placed = self.pattern.follows_sun() || self.beam_lux() > 0.0;
        Self { to_sun: if is_placed { self.to_sun } else { Self::NIGHT.to_sun }, sun_lux: self.beam_lux(), ..self }
    }

    /// Direct normal illuminance: none from below the horizon.
    pub fn beam_lux(&self) -> f64 {
        if self.to_sun.z > 0.0 { self.sun_lux } else { 0.0 }
    }

    /// Sky and sun together on the open horizontal.
    pub fn global_lux(&self) -> f64 {
        self.sky_lux + self.beam_lux() * self.to_sun.z
    }

    /// Luminous exitance (pi times luminance) of each bin of the [`dome`], the ground included, without the sun.
    pub fn exitance(&self) -> Vec<f32> {
        let mean =
            |bin: &dome::Cell| bin.samples.iter().map(|toward| self.pattern.luminance(toward, &self.to_sun)).sum();
        self.scaled(dome::bins(), mean)
    }

    /// The same for the dome's subpatches, from tables that make a year of skies quick.
    pub fn exitance_of_subpatches(&self) -> Vec<f32> {
        // Steps in the sine of half the angle to the sun, which is smooth at the sun itself.
        const STEPS: usize = 64;
        let table: [f64; STEPS + 2] =
            std::array::from_fn(|step| self.pattern.indicatrix(1.0 - 2.0 * (step as f64 / STEPS as f64).powi(2)));
        let mut ring = (f64::NAN, 0.0);
        self.scaled(dome::subpatches(), |subpatch| {
            if ring.0 != subpatch.centre.z {
                ring = (
                    subpatch.centre.z,
                    subpatch.samples[..2].iter().map(|toward| self.pattern.gradation(toward.z)).sum(),
                );
            }
            let place = STEPS as f64 * (0.5 - 0.5 * subpatch.centre.dot(&self.to_sun)).abs().sqrt();
            let step = (place as usize).min(STEPS);
            (ring.1 * (table[step] + (table[step + 1] - table[step]) * (place - step as f64))).max(0.0)
        })
    }

    /// Scales the luminances of some cells, the first of which is the ground, to this daylight.
    fn scaled(&self, cells: &[dome::Cell], luminance: impl FnMut(&dome::Cell) -> f64) -> Vec<f32> {
        let mut relative: Vec<f64> = cells[1..].iter().map(luminance).collect();
        if !relative.iter().any(|&luminance| luminance > 0.0) {
            relative.fill(1.0);
        }
        let factor = self.sky_lux
            / relative.iter().zip(&cells[1..]).map(|(luminance, cell)| luminance * cell.form_factor).sum::<f64>();
        let ground = self.ground_reflectance * self.global_lux();
        std::iter::once(ground)
            .chain(relative.into_iter().map(|luminance| luminance * factor))
            .map(|exitance| exitance as f32)
            .collect()
    }

    /// The same daylight as seen from a model whose north is turned anticlockwise by this angle.
    pub fn turned(self, north_deg: f64) -> Self {
        Self { to_sun: turned(&self.to_sun, north_deg), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sun::direction;
    use approx::assert_relative_eq;

    /// Illuminance on an open south wall over that on the horizontal, for CIE types 1 to 15 and Moon-Spencer.
    const SOUTH_WALL: [f64; 16] = [
        0.37918, 0.41971, 0.44665, 0.48228, 0.5, 0.53436, 0.54677, 0.55711, 0.67109, 0.67466, 0.6772, 0.74194, 0.74154,
        0.83954, 0.84228, 0.39618,
    ];

    #[test]
    fn every_sky_lights_an_open_wall_as_quadrature_says() {
        let patterns = (1..=15).filter_map(Pattern::cie).chain([Pattern::OVERCAST]);
        for (pattern, expected) in patterns.zip(SOUTH_WALL) {
            let day = Daylight { pattern, to_sun: direction(60.0, 180.0), ..Daylight::overcast(1.0) };
            let on_wall = |(bin, exitance): (&dome::Cell, f32)| {
                f64::from(exitance) * (-bin.centre.y).max(0.0) * bin.solid_angle / std::f64::consts::PI
            };
            let lux: f64 = dome::bins().iter().zip(day.exitance()).skip(1).map(on_wall).sum();
            assert_relative_eq!(lux, expected, max_relative = 2e-3);
        }
    }

    #[test]
    fn a_sun_below_the_horizon_casts_no_beam() {
        let day = Daylight { to_sun: direction(-2.0, 90.0), sun_lux: 1000.0, ..Daylight::overcast(10.0) };
        assert_eq!((day.beam_lux(), day.global_lux()), (0.0, 10.0));
    }
}
