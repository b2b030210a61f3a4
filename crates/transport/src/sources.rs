//! The light that enters a model.

use formfactor::{Shadows, Viewpoint};
use nalgebra::Vector3;
use scene::Rgb;
use sky::Daylight;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Beam {
    pub toward: Vector3<f32>,
    pub lux: f32,
}

impl Beam {
    pub fn of(day: &Daylight) -> Option<Self> {
        (day.beam_lux() > 0.0).then(|| Self { toward: day.to_sun.cast(), lux: day.beam_lux() as f32 })
    }
}

/// Daylight, in the model's basis.
#[derive(Clone, Debug)]
pub struct Sources {
    /// The luminous exitance of each bin of the dome.
    pub sky: Vec<f32>,
    /// One at most, except in the mean of several skies.
    pub suns: Vec<Beam>,
    /// On the open horizontal.
    pub global_lux: f32,
}

impl Sources {
    pub fn new(day: &Daylight) -> Self {
        let sun = Beam::of(day);
        Self { sky: day.exitance(), suns: sun.into_iter().collect(), global_lux: day.global_lux() as f32 }
    }

    /// To plan for all of some skies at once, each as if it were as bright as the first.
    pub fn mean(skies: &[Self]) -> Self {
        let mut mean = Self { sky: vec![0.0; sky::dome::BINS], suns: Vec::new(), global_lux: skies[0].global_lux };
        for sources in skies {
            let weight = mean.global_lux / sources.global_lux.max(1e-9) / skies.len() as f32;
            mean.sky.iter_mut().zip(&sources.sky).for_each(|(sum, exitance)| *sum += weight * exitance);
            mean.suns.extend(sources.suns.iter().map(|sun| Beam { lux: weight * sun.lux, ..*sun }));
        }
        mean
    }

    /// The sun's illuminance at a sensor, from its whole disc.
    pub fn sun_at(&self, shadows: &mut Shadows, sensor: &Viewpoint) -> Rgb {
        self.suns.iter().map(|sun| shadows.disc_on(sensor, sun.toward, sky::SUN_RADIUS_RAD as f32) * sun.lux).sum()
    }
}

/// The illuminance that hemicubes do not find, because it is tested with shadow rays.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Direct {
    pub sun: Rgb,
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
