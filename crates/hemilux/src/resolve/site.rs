//! True north and the site's position, where a model's files state them.

use formats::Provenance;
use sky::Weather;

use crate::error::{Error, Result};
use crate::study::Study;

/// A map's grid north is off true north by up to this.
const MOST_NORTH_GAP_DEG: f64 = 3.5;
/// The nearest weather station is seldom farther, and the sun's path is then within about two degrees.
const MOST_STATION_KM: f64 = 200.0;
const EARTH_RADIUS_KM: f64 = 6371.0;

/// Gives a study what it leaves to the files.
pub fn fill_in(study: &mut Study, provenance: &Provenance) -> Result<()> {
    if let (None, [first, others @ ..]) = (study.model.north, &provenance.norths_deg[..]) {
        let differs =
            |other: &&(f64, String)| ((other.0 - first.0 + 180.0).rem_euclid(360.0) - 180.0).abs() > MOST_NORTH_GAP_DEG;
        if let Some(other) = others.iter().find(differs) {
            return Err(Error::study(
                format!(
                    "north is turned by {:.1} degrees in {}, and by {:.1} in {}",
                    first.0, first.1, other.0, other.1
                ),
                "give the right one with --north",
            ));
        }
        study.model.north = Some(first.0);
    }
    study.model.north.get_or_insert(0.0);
    let sky = &mut study.sky;
    if sky.time.is_some() && sky.weather.is_none() && sky.sun_altitude.or(sky.sun_azimuth).is_none() {
        sky.location = sky.location.or(provenance.site_deg);
    }
    Ok(())
}

pub fn in_words([latitude_deg, longitude_deg]: [f64; 2]) -> String {
    let side = |degrees: f64, sides: [&str; 2]| format!("{:.2} {}", degrees.abs(), sides[usize::from(degrees < 0.0)]);
    format!("{} {}", side(latitude_deg, ["N", "S"]), side(longitude_deg, ["E", "W"]))
}

/// What was mended in a weather file, and whether it is from somewhere else than the model.
pub fn weather_notes(weather: &Weather, site_deg: Option<[f64; 2]>) -> Vec<String> {
    let station_deg = [weather.latitude_deg, weather.longitude_deg];
    let elsewhere = site_deg.and_then(|site_deg| {
        let [site, station] = [site_deg, station_deg].map(|[latitude, longitude]| sky::direction(latitude, longitude));
        let distance_km = Some(EARTH_RADIUS_KM * site.angle(&station)).filter(|km| *km > MOST_STATION_KM)?;
        Some(format!(
            "the location, {} ({}), is {distance_km:.0} km from the model's site at {}; the sun is that of the weather file",
            weather.place, in_words(station_deg), in_words(site_deg)
        ))
    });
    weather.notes.iter().cloned().chain(elsewhere).collect()
}
