//! The light that enters a model.

use formfactor::{Beam, Environment, Search, Shadows, Viewpoint};
use scene::Rgb;
use sky::Daylight;

/// Daylight, in the model's basis.
#[derive(Clone, Debug)]
pub struct Sources {
    /// The luminous exitance of each bin of the dome.
    pub sky: Vec<f32>,
    /// One at most, except in the mean of several skies.
    pub suns: Vec<Beam>,
    /// On the open horizontal.
    pub global_lux: f32,
    /// Whether the response to it will be applied to other suns or albedos.
    pub is_shared: bool,
}

impl Sources {
    /// On the open level, without the suns.
    pub(crate) fn sky_lux(&self) -> f32 {
        sky::dome::bins().iter().zip(&self.sky).skip(1).map(|(bin, exitance)| bin.form_factor as f32 * exitance).sum()
    }

    pub fn new(environment: Environment, day: &Daylight) -> Self {
        let sun = Self::sun_of(day).map(|sun| Shadows::new(environment).reflected(sun, Search::Thorough));
        Self {
            sky: day.exitance(),
            suns: sun.into_iter().collect(),
            global_lux: day.global_lux() as f32,
            is_shared: false,
        }
    }

    /// Without its reflections.
    pub fn sun_of(day: &Daylight) -> Option<Beam> {
        (day.beam_lux() > 0.0).then(|| Beam::new(day.to_sun.cast(), Rgb::grey(day.beam_lux() as f32)))
    }

    /// To plan for all of some skies at once, each as if it were as bright as the first.
    pub fn mean(skies: &[Self]) -> Self {
        let mut mean = Self { sky: vec![0.0; sky::dome::BINS], suns: Vec::new(), ..skies[0] };
        for sources in skies {
            let weight = mean.global_lux / sources.global_lux.max(1e-9) / skies.len() as f32;
            mean.sky.iter_mut().zip(&sources.sky).for_each(|(sum, exitance)| *sum += weight * exitance);
            mean.suns.extend(sources.suns.iter().map(|sun| sun.dimmed(weight)));
        }
        mean
    }

    /// The sun's illuminance at a sensor, from its whole disc.
    pub fn sun_at(&self, shadows: &mut Shadows, sensor: &Viewpoint) -> Rgb {
        self.suns.iter().map(|sun| shadows.disc_on(sensor, sun, sky::SUN_RADIUS_RAD as f32)).sum()
    }
}

/// The illuminance that hemicubes do not find, because it is tested with shadow rays.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Direct {
    pub sun: Rgb,
    /// With the glow of halos and sun spots.
    pub electric: Rgb,
}

impl Direct {
    pub fn total(self) -> Rgb {
        self.sun + self.electric
    }

    #[inline]
    pub(crate) fn plus(self, other: Self, weight: f32) -> Self {
        Self { sun: self.sun + other.sun * weight, electric: self.electric + other.electric * weight }
    }
}
