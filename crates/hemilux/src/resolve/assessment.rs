//! What the standards are told of the rooms and of the project.

use metrics::{Annex, BuildingType, Setting, Use};
use scene::SpaceKind;
use sky::Weather;
use spaces::Room;

use crate::error::{Error, Result};
use crate::study::{Method, Study};

/// The study's word, or else what its name says, or else its file's categories.
pub fn use_of(room: &Room) -> Option<Use> {
    let told = || std::iter::once(&room.name).chain(&room.categories).find_map(|name| Use::of_name(name, room.area_m2));
    room.usage.as_ref().map_or_else(told, |usage| Use::of_name(usage, 0.0))
}

/// Whether it counts unless the study says otherwise. One of unknown use does.
pub fn is_occupied(room: &Room) -> bool {
    room.kind == SpaceKind::Room && use_of(room).is_none_or(Use::is_occupied)
}

/// `median_diffuse_lux` is that of the year's skies.
pub fn setting(study: &Study, rooms: &[Room], year: Option<(&Weather, f64)>) -> Setting {
    let spec = &study.assessment;
    let uses: Vec<(Use, f64)> = rooms.iter().filter_map(|room| Some((use_of(room)?, room.area_m2))).collect();
    let of_year = |(weather, median_diffuse_lux): (&Weather, f64)| match &weather.diffuse_lux {
        Some(lux) => (metrics::daylight_hours(lux).1, "from the weather file's lux"),
        None => (median_diffuse_lux, "from the weather file's irradiance"),
    };
    Setting {
        building: spec.building.unwrap_or_else(|| BuildingType::of_uses(&uses)),
        is_building_assumed: spec.building.is_none(),
        latitude_deg: spec.latitude.or(year.map(|own| own.0.latitude_deg)),
        has_automatic_shades: spec.automatic_shades == Some(true),
        median_diffuse_lux: spec.median_diffuse_lux.map(|lux| (lux, "as given")).or(year.map(of_year)),
        annex: Annex {
            decides_by_daylight_factor: spec.method == Some(Method::DaylightFactor),
            target_lux: spec.target_lux,
            minimum_target_lux: spec.minimum_target_lux,
            sunlight_hours: spec.sunlight_hours,
        },
    }
}

/// When the sun counts for EN 17037.
#[derive(Clone, Copy)]
pub struct SunlightDay {
    pub day: usize,
    pub lowest_deg: f64,
}

pub fn sunlight_day(study: &Study, weather: &Weather) -> Result<SunlightDay> {
    let given = study.assessment.sunlight_day.as_ref().map(|date| {
        weather.day_of(date).ok_or_else(|| {
            Error::study(
                format!("assessment.sunlight_day is {date:?}"),
                "give its month and its day, such as \"02-01\"",
            )
        })
    });
    Ok(SunlightDay {
        day: given.transpose()?.unwrap_or(weather.equinoxes()[0]),
        lowest_deg: study.assessment.lowest_sun.unwrap_or(metrics::standards::EN17037_LOWEST_SUN_DEG.value),
    })
}
