//! From what a study says of its sky to one state of sky and sun.

use chrono::{DateTime, FixedOffset, NaiveDateTime};
use sky::{Daylight, Direction, Pattern, Place, Weather};

use super::site::weather_notes;
use crate::error::{Error, Result};
use crate::study::{SkySpec, SkyType};
use crate::summary::SkyFacts;

const GROUND_REFLECTANCE: f64 = 0.2;
const OVERCAST_LUX: f64 = 10_000.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Sky {
    /// In the model's frame.
    pub daylight: Daylight,
    pub facts: SkyFacts,
    pub gives_daylight_factor: bool,
    /// What was mended in its weather file.
    pub notes: Vec<String>,
}

impl Sky {
    /// `site_deg` is the model's own.
    pub fn new(spec: &SkySpec, north_deg: f64, site_deg: Option<[f64; 2]>) -> Result<Self> {
        let ((kind, daylight, has_sun), notes) = match &spec.weather {
            Some(file) => {
                let weather = formats::read_weather_as_it_is(file)?;
                (("perez".to_owned(), measured(spec, &weather)?, true), weather_notes(&weather, site_deg))
            }
            None => (standard(spec)?, Vec::new()),
        };
        let daylight = Daylight { ground_reflectance: ground_reflectance(spec), ..daylight };
        let sun_deg = has_sun.then(|| sky::altitude_azimuth_deg(&daylight.to_sun));
        let gives_daylight_factor = matches!(spec.effective_kind(), Some(SkyType::Overcast | SkyType::Cie(1)))
            && daylight.beam_lux() == 0.0
            && daylight.sky_lux > 0.0;
        let facts = SkyFacts {
            kind,
            sky_lux: daylight.sky_lux,
            sun_lux: daylight.beam_lux(),
            sun_deg,
            ground_reflectance: daylight.ground_reflectance,
        };
        Ok(Self { daylight: daylight.turned(north_deg), facts, gives_daylight_factor, notes })
    }
}

pub fn ground_reflectance(spec: &SkySpec) -> f64 {
    spec.ground_reflectance.unwrap_or(GROUND_REFLECTANCE)
}

fn standard(spec: &SkySpec) -> Result<(String, Daylight, bool)> {
    let to_sun = match (spec.sun_altitude.zip(spec.sun_azimuth), spec.location, &spec.time) {
        (None, None, None) if spec.sun_altitude.or(spec.sun_azimuth).is_none() => None,
        (Some((altitude, azimuth)), None, None) => Some(sky::direction(altitude, azimuth)),
        (None, Some([latitude_deg, longitude_deg]), Some(time)) if spec.sun_altitude.or(spec.sun_azimuth).is_none() => {
            let to_sun = Place { latitude_deg, longitude_deg }.to_sun(&parse_time(time, None)?);
            Some(to_sun.ok_or_else(|| {
                Error::study(format!("the sun cannot be placed at {time}"), "give a year from 0 to 6000")
            })?)
        }
        _ => {
            return Err(Error::study(
                "the sun is placed by halves, or twice",
                "give --sun-altitude with --sun-azimuth, or else --location with --time",
            ));
        }
    };
    let kind = spec.effective_kind().unwrap_or(SkyType::Overcast);
    let number = match kind {
        SkyType::Clear => 12,
        SkyType::Uniform => 5,
        SkyType::Cie(number) => number,
        SkyType::Overcast | SkyType::None => 0,
    };
    let pattern = Pattern::cie(number).unwrap_or(Pattern::OVERCAST);
    if to_sun.is_none() && (pattern.follows_sun() || spec.sun_lux.is_some_and(|lux| lux > 0.0)) {
        return Err(Error::study(
            format!("this {kind} sky needs a sun"),
            "give --sun-altitude and --sun-azimuth, or --location and --time",
        ));
    } else if kind == SkyType::None && spec.lux.is_some_and(|lux| lux > 0.0) {
        return Err(Error::study(
            "there is no sky, yet it is given an illuminance",
            "leave out --sky-lux, or choose a sky",
        ));
    }
    let sine = to_sun.map_or(1.0, |toward| toward.z);
    let is_clear = number >= 11;
    let (sky_lux, sun_lux) = match (kind, is_clear) {
        (SkyType::None, _) => (0.0, 0.0),
        _ if sine <= 0.0 => (0.0, 0.0),
        (_, true) => Daylight::clear_sky_lux(sine).into(),
        (_, false) => (OVERCAST_LUX, 0.0),
    };
    let sky_lux = spec.lux.unwrap_or(sky_lux);
    let sun_lux = spec.sun_lux.unwrap_or(sun_lux);
    Ok((
        kind.to_string(),
        Daylight { pattern, sky_lux, sun_lux, to_sun: to_sun.unwrap_or(Direction::z()), ..Daylight::NIGHT },
        to_sun.is_some(),
    ))
}

/// Refuses what a weather file would overrule.
pub fn check_weather_alone(spec: &SkySpec) -> Result<()> {
    let alone = SkySpec {
        weather: spec.weather.clone(),
        time: spec.time.clone(),
        ground_reflectance: spec.ground_reflectance,
        ..SkySpec::default()
    };
    if *spec == alone {
        Ok(())
    } else {
        Err(Error::study(
            "a weather file gives the sky, the sun and the place, yet one of them is given too",
            "leave out the other sky settings",
        ))
    }
}

/// The sky of the weather file's hour that holds the study's time.
fn measured(spec: &SkySpec, weather: &Weather) -> Result<Daylight> {
    check_weather_alone(spec)?;
    let text = spec.time.as_ref().ok_or_else(|| {
        Error::study(
            "one sky from a weather file needs a time",
            "give --time 2027-06-21T14:30, or run `hemilux annual`",
        )
    })?;
    let hour = weather.hour_at(&parse_time(text, Some(weather.zone()))?);
    let lacks = || Error::study(format!("the weather file has no light for {text}"), "choose another hour");
    Ok(weather.daylight(hour.filter(|&hour| !weather.missing[hour]).ok_or_else(lacks)?))
}

fn parse_time(text: &str, default_zone: Option<FixedOffset>) -> Result<DateTime<FixedOffset>> {
    let text = text.trim().replacen(' ', "T", 1);
    let forms = ["%FT%T%.f", "%FT%R"];
    let zoned = forms.iter().find_map(|form| DateTime::parse_from_str(&text, &format!("{form}%#z")).ok());
    let local = || {
        forms
            .iter()
            .find_map(|form| NaiveDateTime::parse_from_str(&text, form).ok())?
            .and_local_timezone(default_zone?)
            .single()
    };
    zoned.or_else(local).ok_or_else(|| {
        Error::study(format!("{text:?} is not a time with its offset from UTC"), "write it as 2027-06-21T14:30+02:00")
    })
}
