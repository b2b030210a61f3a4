//! Weather files: EnergyPlus's EPW and Radiance's WEA.

use std::path::Path;

use sky::{Irradiance, Weather};

use crate::error::Error;
use crate::text::{lines, number, read_text};

/// A year with more of its hours missing or impossible than this is refused.
const MOST_BAD_SHARE: f64 = 0.02;
/// Above the sunlight outside the atmosphere.
const MOST_DIRECT_W_M2: f64 = 1420.0;
const MOST_DIFFUSE_W_M2: f64 = 1100.0;
const MONTH_DAYS: [usize; 12] = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const LEAP_DAY: usize = 59;

/// The rows of one hour, which are several in a sub-hourly file.
#[derive(Clone, Default)]
struct Slot {
    rows: usize,
    good: Vec<Irradiance>,
}

/// Reads either format, whatever the file is called.
pub fn read_weather(path: &Path) -> Result<Weather, Error> {
    let text = read_text(path)?;
    let rows: Vec<(usize, &str)> = lines(&text).filter(|(_, row)| row.contains(char::is_alphanumeric)).collect();
    let is_epw =
        rows.iter().take(5).any(|(_, row)| row.trim_start_matches('"').to_ascii_uppercase().starts_with("LOCATION"));
    let mut slots = vec![Slot::default(); 366 * 24];
    let mut weather = if is_epw { read_epw(&rows, &mut slots) } else { read_wea(&rows, &mut slots) }
        .map_err(|(line, cause)| Error::at_line(path, line, cause))?;

    let Weather { latitude_deg, longitude_deg, utc_offset_h, .. } = weather;
    // No place keeps a time that is more than four hours off its sun.
    let off_sun_h = (utc_offset_h - longitude_deg / 15.0 + 12.0).rem_euclid(24.0) - 12.0;
    if latitude_deg.abs() > 90.0 || longitude_deg.abs() > 180.0 || utc_offset_h.abs() > 14.0 || off_sun_h.abs() > 4.0 {
        let cause = format!(
            "no place has latitude {latitude_deg}, longitude {longitude_deg} east and UTC{utc_offset_h:+}; check their signs"
        );
        return Err(Error::at_line(path, rows[0].0, cause));
    }
    if slots[24 * LEAP_DAY..][..24].iter().all(|slot| slot.rows == 0) {
        slots.drain(24 * LEAP_DAY..24 * (LEAP_DAY + 1));
    }
    // Some WEA files leave the nights out, but none leaves out a day.
    let days = slots.chunks(24).filter(|day| day.iter().any(|slot| slot.rows > 0)).count();
    if !is_epw && days + 90 * usize::from(latitude_deg.abs() > 66.0) >= slots.len() / 24 {
        slots.iter_mut().filter(|slot| slot.rows == 0).for_each(|slot| slot.good.push(Irradiance::default()));
    }
    weather.filled_hours = slots.iter().filter(|slot| slot.good.is_empty()).count();
    if weather.filled_hours as f64 > MOST_BAD_SHARE * slots.len() as f64 {
        let cause = format!(
            "{} of the year's {} hours are missing or impossible; at most 2 % may be",
            weather.filled_hours,
            slots.len()
        );
        return Err(Error::in_file(path, cause));
    }
    let filled = |hour: usize| {
        let same_hour = |days: usize| {
            [hour + 24 * days, hour + slots.len() - 24 * days]
                .map(|other| &slots[other % slots.len()].good[..])
                .concat()
        };
        mean(&(0..slots.len() / 24).map(same_hour).find(|hours| !hours.is_empty()).unwrap_or_default())
    };
    weather.hours = (0..slots.len()).map(filled).collect();
    Ok(weather)
}

fn mean(hours: &[Irradiance]) -> Irradiance {
    let mean = |value: fn(&Irradiance) -> f64| hours.iter().map(value).sum::<f64>() / hours.len().max(1) as f64;
    Irradiance {
        direct_normal_w_m2: mean(|hour| hour.direct_normal_w_m2),
        diffuse_horizontal_w_m2: mean(|hour| hour.diffuse_horizontal_w_m2),
        dew_point_c: hours.iter().find_map(|hour| hour.dew_point_c),
    }
}

type Fault = (usize, String);

/// Books one row. `hour` counts from 0, and `light` is the direct normal and diffuse horizontal irradiance.
fn book(
    slots: &mut [Slot],
    [month, day, hour]: [f64; 3],
    light: [Option<f64>; 2],
    dew_point_c: Option<f64>,
) -> Result<(), String> {
    let days = MONTH_DAYS
        .get((month as usize).wrapping_sub(1))
        .filter(|&&days| (1.0..=days as f64).contains(&day) && (0.0..24.0).contains(&hour));
    days.ok_or_else(|| format!("month {month}, day {day} and this hour are not a time of the year"))?;
    let slot =
        &mut slots[24 * (MONTH_DAYS[..month as usize - 1].iter().sum::<usize>() + day as usize - 1) + hour as usize];
    slot.rows += 1;
    // Pyranometers read a little below zero at night.
    let possible = |value: Option<f64>, most: f64| {
        value.filter(|value| (-10.0..=most).contains(value)).map(|value| value.max(0.0))
    };
    if let (Some(direct), Some(diffuse)) = (possible(light[0], MOST_DIRECT_W_M2), possible(light[1], MOST_DIFFUSE_W_M2))
    {
        let dew_point_c = dew_point_c.filter(|celsius| (-70.0..=70.0).contains(celsius));
        slot.good.push(Irradiance { direct_normal_w_m2: direct, diffuse_horizontal_w_m2: diffuse, dew_point_c });
    }
    Ok(())
}

fn read_epw(rows: &[(usize, &str)], slots: &mut [Slot]) -> Result<Weather, Fault> {
    let start = rows.iter().position(|(_, row)| row.to_ascii_uppercase().contains("LOCATION")).unwrap_or(0);
    let (line, location) = rows[start];
    let delimiter = location.chars().find(|letter| ",;\t".contains(*letter)).unwrap_or(',');
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter as u8).has_headers(false).from_reader(location.as_bytes());
    let mut header: Vec<String> =
        reader.records().flatten().next().iter().flatten().map(|field| field.trim().to_owned()).collect();
    while header.pop_if(|field| field.is_empty()).is_some() {}
    // The place's fields are the last four numbers, even after a city with a comma or before a remark.
    let numeric = |first: &usize| {
        header.get(*first..first + 4).is_some_and(|four| four.iter().all(|field| number(field).is_ok()))
    };
    let is_possible = |first: &usize| {
        [90.0, 180.0, 14.0]
            .iter()
            .zip(&header[*first..])
            .all(|(most, field)| number(field).is_ok_and(|value| value.abs() <= *most))
    };
    let first = (6..header.len()).chain([5]).filter(numeric).find(is_possible);
    let first =
        first.ok_or((line, "LOCATION needs a latitude, a longitude, a time zone and an elevation".to_owned()))?;
    let [latitude_deg, longitude_deg, utc_offset_h] = [0, 1, 2].map(|k| number(&header[first + k]).unwrap_or_default());

    let mut in_data = false;
    for &(line, row) in &rows[start + 1..] {
        let fields: Vec<&str> = row.split(delimiter).map(|field| field.trim().trim_matches('"')).take(17).collect();
        in_data |= fields.len() > 3 && fields[..4].iter().all(|field| number(field).is_ok());
        if !in_data {
            continue;
        } else if fields.len() < 17 {
            return Err((
                line,
                format!("the row has {} fields and no irradiance; is the file cut short?", fields.len()),
            ));
        }
        let value = |field: usize| number(fields[field]);
        let time = || Ok([value(1)?, value(2)?, value(3)? - 1.0]);
        time()
            .and_then(|time| book(slots, time, [value(14).ok(), value(15).ok()], value(7).ok()))
            .map_err(|cause| (line, cause))?;
    }
    Ok(Weather {
        place: header[1].clone(),
        latitude_deg,
        longitude_deg,
        utc_offset_h,
        hours: Vec::new(),
        filled_hours: 0,
    })
}

fn read_wea(rows: &[(usize, &str)], slots: &mut [Slot]) -> Result<Weather, Fault> {
    let keyed =
        |key: &str| rows.iter().take(12).find_map(|&(line, row)| Some((line, row.trim().strip_prefix(key)?.trim())));
    let stated = |key: &str| {
        let (line, value) = keyed(key).ok_or((
            1,
            format!("this is neither an EPW file, which starts with LOCATION, nor a WEA file, which states its {key}"),
        ))?;
        number(value).map_err(|cause| (line, cause))
    };
    let latitude_deg = stated("latitude")?;
    let west_deg = stated("longitude")?;
    let zone_deg = stated("time_zone")?;
    if let Some((line, units)) = keyed("weather_data_file_units").filter(|(_, units)| *units != "1") {
        return Err((
            line,
            format!("units {units} are not supported; use 1, direct normal and diffuse horizontal irradiance"),
        ));
    }
    for &(line, row) in
        rows.iter().filter(|(_, row)| row.trim_start().starts_with(|letter: char| letter.is_ascii_digit()))
    {
        let fields: Vec<&str> = row.split_whitespace().collect();
        let [month, day, hour, direct, diffuse, ..] = fields[..] else {
            return Err((line, "expected month, day, hour, direct and diffuse irradiance".into()));
        };
        let time = || Ok([number(month)?, number(day)?, number(hour)?]);
        time()
            .and_then(|time| book(slots, time, [number(direct).ok(), number(diffuse).ok()], None))
            .map_err(|cause| (line, cause))?;
    }
    let place = keyed("place").map_or("", |place| place.1).to_owned();
    Ok(Weather {
        place,
        latitude_deg,
        longitude_deg: -west_deg,
        utc_offset_h: -zone_deg / 15.0,
        hours: Vec::new(),
        filled_hours: 0,
    })
}

/// A file with a line for each of a year's hours that ends in its occupancy, from 0 to 1. Half counts as occupied.
pub fn read_schedule(path: &Path, hours: usize) -> Result<Vec<bool>, Error> {
    read_hourly(path, hours, "an occupancy from 0 to 1", |share| (0.0..=1.0).contains(&share).then_some(share >= 0.5))
}

/// The same with the number of a state, from 0 to the last.
pub fn read_states(path: &Path, hours: usize, last: u8) -> Result<Vec<u8>, Error> {
    read_hourly(path, hours, &format!("a whole state from 0 to {last}"), |state| {
        (0..=last).find(|&own| f64::from(own) == state)
    })
}

fn read_hourly<T>(path: &Path, hours: usize, wanted: &str, value: impl Fn(f64) -> Option<T>) -> Result<Vec<T>, Error> {
    let text = read_text(path)?;
    let mut values = Vec::new();
    for (line, row) in lines(&text).filter(|(_, row)| row.contains(char::is_alphanumeric) && !row.starts_with('#')) {
        let separators: &[char] = if row.contains([';', '\t']) { &[';', '\t'] } else { &[',', ' '] };
        let last = row
            .split(separators)
            .map(|field| field.trim().trim_matches('"'))
            .rfind(|field| !field.is_empty())
            .unwrap_or_default();
        match number(last).map(&value) {
            Ok(Some(own)) => values.push(own),
            Err(_) if values.is_empty() => {}
            _ => return Err(Error::at_line(path, line, format!("expected {wanted}"))),
        }
    }
    let cause = format!("the schedule has {} hours, and the weather file {hours}", values.len());
    if values.len() == hours { Ok(values) } else { Err(Error::in_file(path, cause)) }
}
