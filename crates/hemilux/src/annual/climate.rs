//! The skies of a year's lit hours, on the quarters of the dome.

use formats::Weather;
use metrics::standards;
use nalgebra::{DMatrix, DMatrixView, Dyn};
use rayon::prelude::*;
use sky::dome::{self, QUARTERS};
use sky::{Daylight, Direction};

use crate::Study;
use crate::daylight::{ground_reflectance, of_hour};
use crate::transport::{Beam, Sources};

/// For its reflections, the sun is shared among the quarters whose centres are within this angle.
const SUN_SPREAD_RAD: f64 = 0.11;

#[derive(Clone)]
pub(super) struct LitHour {
    /// From the start of the year.
    pub hour: usize,
    pub sun: Option<Beam>,
    /// The exitance of the quarters that stand for the sun.
    pub sun_quarters: Vec<(usize, f32)>,
}

/// Some hours that have light.
pub(super) struct Skies {
    pub hours: Vec<LitHour>,
    /// The exitance of each quarter, without the sun, hour after hour.
    skies: Vec<f32>,
}

pub(super) struct Climate {
    pub weather: Weather,
    pub lit: Skies,
    pub overcast: Daylight,
    /// For each hour of the year: whether EN 17037 counts it as a daylight hour.
    pub is_daylight_hour: Vec<bool>,
    pub median_diffuse_lux: f64,
}

impl Climate {
    pub fn new(weather: Weather, study: &Study) -> Self {
        let ground_reflectance = ground_reflectance(&study.sky);
        let is_lit =
            |&hour: &usize| weather.hours[hour].diffuse_horizontal_w_m2 + weather.hours[hour].direct_normal_w_m2 > 0.0;
        let lit: Vec<usize> = (0..weather.hours.len()).filter(is_lit).collect();
        let mut skies = vec![0.0; QUARTERS * lit.len()];
        let fill = |(sky, &hour): (&mut [f32], &usize)| {
            let day = Daylight { ground_reflectance, ..of_hour(&weather, hour) }.turned(study.model.north);
            sky.copy_from_slice(&day.exitance_of_quarters());
            let sun = (day.beam_lux() > 0.0).then(|| Beam { toward: day.to_sun.cast(), lux: day.beam_lux() as f32 });
            (
                LitHour { hour, sun, sun_quarters: sun.map_or(Vec::new(), |_| spread(&day.to_sun, day.beam_lux())) },
                day.sky_lux,
            )
        };
        let (hours, lit_lux): (Vec<LitHour>, Vec<f64>) = skies.par_chunks_mut(QUARTERS).zip(&lit).map(fill).unzip();
        let mut diffuse_lux = vec![0.0; weather.hours.len()];
        lit.iter().zip(lit_lux).for_each(|(&hour, lux)| diffuse_lux[hour] = lux);
        let (is_daylight_hour, median_diffuse_lux) = standards::en_daylight_hours(&diffuse_lux);
        Self {
            weather,
            lit: Skies { hours, skies },
            overcast: Daylight { ground_reflectance, ..Daylight::overcast(100.0) },
            is_daylight_hour,
            median_diffuse_lux,
        }
    }

    /// The light to plan the form factors for: the year's mean sky with some of its sun, and an overcast one.
    pub fn typical(&self) -> Sources {
        const SUN_SHARE: f32 = 0.5;
        let mut sums = self.lit.skies.chunks(QUARTERS).step_by(7).fold(vec![0.0; QUARTERS], |sums, sky| {
            sums.iter().zip(sky).map(|(sum, exitance)| sum + exitance).collect()
        });
        self.lit
            .hours
            .iter()
            .step_by(7)
            .flat_map(|hour| &hour.sun_quarters)
            .for_each(|(quarter, exitance)| sums[*quarter] += SUN_SHARE * exitance);
        let global_lux =
            sums.iter().zip(dome::quarters()).map(|(exitance, quarter)| exitance * quarter.form_factor as f32).sum();
        let year = Sources {
            sky: dome::quarter_of_bins().into_iter().map(|quarter| sums[quarter]).collect(),
            suns: Vec::new(),
            global_lux,
        };
        Sources::mean(&[Sources::new(&self.overcast), year.clone(), year])
    }
}

impl Skies {
    /// The hours at these places.
    pub fn only(&self, places: &[usize]) -> Self {
        let skies = places.iter().flat_map(|place| &self.skies[place * QUARTERS..][..QUARTERS]).copied().collect();
        Self { hours: places.iter().map(|&place| self.hours[place].clone()).collect(), skies }
    }

    /// Skylight and reflected sun: a row for each lit hour, and a column for each of some sensors.
    ///
    /// Each sensor has its coefficients for all light, and then those for reflected light alone.
    pub fn diffuse_lux(&self, coefficients: &[&[f32]]) -> DMatrix<f32> {
        let skies =
            DMatrixView::<f32, Dyn, Dyn>::from_slice_with_strides(&self.skies, self.hours.len(), QUARTERS, QUARTERS, 1);
        // nalgebra multiplies quickly only when every side is longer than 5.
        let all = DMatrix::from_fn(QUARTERS, coefficients.len().max(6), |quarter, sensor| {
            coefficients.get(sensor).map_or(0.0, |own| own[quarter])
        });
        let mut lux = skies * all;
        for (mut lux, own) in lux.column_iter_mut().zip(coefficients) {
            for (lux, hour) in lux.iter_mut().zip(&self.hours) {
                *lux +=
                    hour.sun_quarters.iter().map(|(quarter, exitance)| exitance * own[QUARTERS + quarter]).sum::<f32>();
            }
        }
        lux
    }
}

fn spread(to_sun: &Direction, beam_lux: f64) -> Vec<(usize, f32)> {
    let quarters = dome::quarters();
    let least_cosine = SUN_SPREAD_RAD.cos();
    let near = (1..QUARTERS).filter(|&quarter| quarters[quarter].centre.dot(to_sun) > least_cosine);
    let weights: Vec<(usize, f64)> =
        near.map(|quarter| (quarter, SUN_SPREAD_RAD - quarters[quarter].centre.angle(to_sun) + 1e-9)).collect();
    let solid_angle: f64 = weights.iter().map(|(quarter, weight)| weight * quarters[*quarter].solid_angle).sum();
    weights
        .into_iter()
        .map(|(quarter, weight)| (quarter, (std::f64::consts::PI * beam_lux * weight / solid_angle) as f32))
        .collect()
}
