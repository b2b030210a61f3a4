//! The values that a study may have.

use std::ops::RangeBounds;

use metrics::Use;

use super::lights::{LightKind, LightSpec};
use super::materials::MaterialSpec;
use super::shading::ShadingSpec;
use super::spaces::{RoomSpec, WindowSpec};
use super::spec::Study;
use crate::error::{Error, Result};

/// Room for 8K, or A3 at 450 dpi.
const MOST_MEGAPIXELS: f64 = 40.0;

impl Study {
    /// Refuses values that are out of range.
    pub(crate) fn check(&self) -> Result<()> {
        within("model.north", self.model.north, -360.0..=360.0, "degrees from -360 to 360")?;
        self.materials
            .iter()
            .try_for_each(|(pattern, material)| check_material(&format!("materials.{pattern}"), material))?;
        self.annual
            .shading
            .iter()
            .flatten()
            .enumerate()
            .try_for_each(|(number, own)| check_shading(own, &format!("annual.shading[{number}]")))?;
        for (number, light) in self.lights.iter().enumerate() {
            check_light(light, &|name| format!("lights[{number}].{name}"))?;
        }
        self.rooms.iter().enumerate().try_for_each(|(number, room)| check_room(room, &format!("rooms[{number}]")))?;
        self.windows
            .iter()
            .enumerate()
            .try_for_each(|(number, own)| check_window(own, &format!("windows[{number}]")))?;
        let sky = &self.sky;
        let grid = &self.grid;
        let annual = &self.annual;
        within("sky.lux", sky.lux, 0.0..1e9, "lux")?;
        within("sky.sun_lux", sky.sun_lux, 0.0..1e9, "lux")?;
        within("sky.sun_altitude", sky.sun_altitude, -90.0..=90.0, "degrees from -90 to 90")?;
        within("sky.sun_azimuth", sky.sun_azimuth, -360.0..=360.0, "degrees clockwise from north")?;
        within("sky.location", sky.location.map(|place| place[0]), -90.0..=90.0, "the latitude first, from -90 to 90")?;
        within("sky.location", sky.location.map(|place| place[1]), -180.0..=180.0, "a longitude from -180 to 180")?;
        within("sky.ground_reflectance", sky.ground_reflectance, 0.0..=1.0, "a share from 0 to 1")?;
        within("grid.height", grid.height, 0.0..=2.5, "metres from 0 to 2.5, whatever the model's units")?;
        within("grid.margin", grid.margin, 0.0..=10.0, "metres from 0 to 10, whatever the model's units")?;
        within("grid.spacing", grid.spacing, 0.005..=20.0, "metres from 0.005 to 20, whatever the model's units")?;
        within(
            "sensors.offset",
            self.sensors.iter().filter_map(|sensors| sensors.offset),
            0.0..=5.0,
            "metres from 0 to 5",
        )?;
        within("annual.hours", annual.hours.into_iter().flatten(), 0.0..=24.0, "hours from 0 to 24")?;
        within("annual.threshold_lux", annual.threshold_lux, 1e-3..1e6, "lux above 0")?;
        within("annual.sun_lux", annual.sun_lux, 1e-3..1e6, "lux above 0")?;
        within(
            "annual.useful_lux",
            annual.useful_lux.into_iter().flat_map(|[low, high]| [low, high - low]),
            1e-3..1e6,
            "two rising values in lux, above 0",
        )?;
        within("annual.sda_time_pct", annual.sda_time_pct, 0.0..=100.0, "a percentage")?;
        within("annual.ase_hours", annual.ase_hours, 0.0..=8784.0, "hours in a year")?;
        within("annual.blind_transmittance", annual.blind_transmittance, 0.0..=1.0, "a share from 0 to 1")?;
        let assessment = &self.assessment;
        within("assessment.latitude", assessment.latitude, -90.0..=90.0, "degrees from -90 to 90")?;
        within("assessment.median_diffuse_lux", assessment.median_diffuse_lux, 1e3..1e5, "lux from 1,000 to 100,000")?;
        within("assessment.lowest_sun", assessment.lowest_sun, 0.0..=60.0, "degrees from 0 to 60")?;
        for (key, levels) in [
            ("target_lux", assessment.target_lux),
            ("minimum_target_lux", assessment.minimum_target_lux),
            ("sunlight_hours", assessment.sunlight_hours),
        ] {
            let steps = levels.into_iter().flat_map(|[low, middle, high]| [low, middle - low, high - middle]);
            within(&format!("a step of assessment.{key}"), steps, 0.0..1e6, "three rising values")?;
        }
        for (number, view) in self.views.iter().enumerate() {
            let key = |name: &str| format!("views[{number}].{name}");
            within(
                &key("size"),
                view.size.into_iter().flatten().map(|side| side as f64),
                16.0..=12_000.0,
                "pixels from 16 to 12,000",
            )?;
            let megapixels = view.size.map(|[across, up]| across as f64 * up as f64 / 1e6);
            within(&format!("{} in megapixels", key("size")), megapixels, 0.0..=MOST_MEGAPIXELS, "at most 40")?;
            within(&key("fov"), view.fov, 1.0..=170.0, "degrees from 1 to 170; a fisheye shows 180")?;
            within(&key("zenith"), view.zenith, 0.0..=180.0, "degrees from 0 to 180")?;
            within(&key("azimuth"), view.azimuth, -360.0..=360.0, "degrees")?;
            within(&key("exposure"), view.exposure, -20.0..=20.0, "stops from -20 to 20")?;
            within(&key("span"), view.span, 1e-6..1e12, "a length")?;
            within(&key("near"), view.near, 0.0..view.far.unwrap_or(1e12), "a distance below `far`")?;
            within(&key("far"), view.far, 1e-6..1e12, "a distance")?;
            within(
                &key("eye"),
                [view.eye, view.target, view.up].into_iter().flatten().flatten(),
                -1e12..1e12,
                "coordinates",
            )?;
        }
        Ok(())
    }
}

fn within(key: &str, values: impl IntoIterator<Item = f64>, range: impl RangeBounds<f64>, wanted: &str) -> Result<()> {
    values
        .into_iter()
        .find(|value| !range.contains(value))
        .map_or(Ok(()), |value| Err(Error::study(format!("{key} is {value}"), format!("give {wanted}"))))
}

fn check_shading(spec: &ShadingSpec, key: &str) -> Result<()> {
    within(&format!("the number of {key}.states"), [spec.states.len() as f64], 1.0..=200.0, "from 1 to 200 materials")?;
    spec.states
        .iter()
        .enumerate()
        .try_for_each(|(number, own)| check_material(&format!("{key}.states[{number}]"), own))?;
    if spec.thresholds.as_ref().is_some_and(|own| own.len() != spec.states.len() || !own.is_sorted()) {
        return Err(Error::study(format!("{key}.thresholds do not fit its states"), "give one for each state, rising"));
    } else if (spec.thresholds.is_some() && spec.schedule.is_some())
        || (spec.thresholds.is_none() && spec.sensor.is_some())
    {
        return Err(Error::study(
            format!("{key} does not say what moves it"),
            "give thresholds, with or without a sensor; or a schedule; or none of them",
        ));
    }
    within(&format!("{key}.thresholds"), spec.thresholds.iter().flatten().copied(), 0.0..1e9, "lux")?;
    within(&format!("{key}.sensor"), spec.sensor.into_iter().flatten(), -1e12..1e12, "finite numbers")?;
    within(
        &format!("the length of {key}.sensor's direction"),
        spec.sensor.map(|[.., x, y, z]| x.hypot(y).hypot(z)),
        1e-9..,
        "x y z nx ny nz",
    )
}

fn check_material(key: &str, material: &MaterialSpec) -> Result<()> {
    if let keys @ [_, _, ..] = &material.kinds()[..] {
        return Err(Error::study(
            format!("{key} is several kinds of material"),
            format!("give only one of {}", keys.join(" and ")),
        ));
    }
    material.iter().try_for_each(|(parameter, value)| {
        let key = format!("{key}.{}", parameter.key);
        if !value.fits(parameter.form) {
            return Err(Error::study(
                format!("{key} is {}", serde_json::json!(value)),
                format!("give {}", parameter.wanted),
            ));
        }
        within(&key, value.numbers().iter().copied(), parameter.range.clone(), parameter.wanted)
    })
}

fn check_outline(key: &str, corners: &[[f64; 3]]) -> Result<()> {
    if !(3..=10_000).contains(&corners.len()) {
        return Err(Error::study(
            format!("{key} has an outline of {} corners", corners.len()),
            "give from 3 to 10,000",
        ));
    }
    within(key, corners.iter().flatten().copied(), -1e12..1e12, "finite coordinates")
}

fn check_room(room: &RoomSpec, key: &str) -> Result<()> {
    let ways = [room.found.is_some(), room.outline.is_some(), room.surfaces.is_some()];
    if ways.iter().filter(|&&is_given| is_given).count() != 1
        || (room.outline.is_some() && room.name.is_none())
        || (room.outline.is_none() && room.holes.is_some())
        || room.name.as_deref() == Some("")
    {
        return Err(Error::study(
            format!("{key} does not say which room it is"),
            "give one of found, surfaces and outline; an outline needs a name, and may have holes",
        ));
    }
    if let Some(usage) = room.usage.as_ref().filter(|usage| Use::of_name(usage, 0.0).is_none()) {
        return Err(Error::study(
            format!("{key}.use is {usage:?}, which is no known use"),
            format!("give one of {}", Use::names().collect::<Vec<_>>().join(", ")),
        ));
    }
    room.outline.iter().chain(room.holes.iter().flatten()).try_for_each(|corners| check_outline(key, corners))?;
    within(&format!("{key}.height"), room.height, 1.0..=100.0, "metres from 1 to 100, whatever the model's units")
}

fn check_window(window: &WindowSpec, key: &str) -> Result<()> {
    if window.found.is_some() == window.outline.is_some() || window.name.as_deref() == Some("") {
        return Err(Error::study(format!("{key} does not say which window it is"), "give one of found and outline"));
    }
    window.outline.iter().try_for_each(|corners| check_outline(key, corners))
}

fn check_light(spec: &LightSpec, key: &dyn Fn(&str) -> String) -> Result<()> {
    let (needed, allowed): (&[&[&str]], &[&str]) = match spec.kind {
        LightKind::Point => (&[&["position"], &["lumens", "candela"]], &["attenuation", "size", "array"]),
        LightKind::Spot => (
            &[&["position"], &["lumens", "candela"]],
            &["direction", "target", "rotation", "exponent", "cones", "attenuation", "size", "array"],
        ),
        LightKind::Parallel => (&[&["direction"], &["lux"]], &[]),
        LightKind::Photometric => {
            (&[&["position"], &["file"]], &["direction", "target", "rotation", "lumens", "size", "array"])
        }
    };
    let given = serde_json::to_value(spec).unwrap_or_default();
    let kind = &given["type"];
    let count = |names: &[&str]| names.iter().filter(|name| given.get(name).is_some()).count();
    let is_known = |name: &str| {
        [&needed.concat()[..], allowed, &["type", "kelvin", "colour", "dimming", "maintenance"]]
            .concat()
            .contains(&name)
    };
    if let Some(stray) = given.as_object().into_iter().flat_map(|keys| keys.keys()).find(|name| !is_known(name)) {
        return Err(Error::study(format!("{} does not apply to a {kind} light", key(stray)), "leave it out"));
    }
    let exclusive: [&[&str]; 2] = [&["direction", "target"], &["kelvin", "colour"]];
    if let Some(names) =
        needed.iter().find(|names| count(names) != 1).or(exclusive.iter().find(|names| count(names) > 1))
    {
        return Err(Error::study(
            format!("{} is missing or given twice over", key(names[0])),
            format!("give {}", names.join(" or ")),
        ));
    }
    within(
        &key("lumens"),
        [spec.lumens, spec.candela, spec.lux].into_iter().flatten(),
        0.0..1e12,
        "a value of 0 or more",
    )?;
    within(&key("exponent"), spec.exponent, 0.0..=1e4, "a power from 0 to 10,000")?;
    within(
        &key("cones"),
        spec.cones.into_iter().flat_map(|[inner, outer]| [inner, outer - inner, outer - 0.1, 90.0 - outer]),
        0.0..=90.0,
        "two rising half-angles up to 90 degrees",
    )?;
    within(
        &key("attenuation"),
        spec.attenuation.into_iter().flat_map(|[a, b, c]| [a, b, c, a + b + c - 1e-9]),
        0.0..1e9,
        "three factors of 0 or more, not all 0",
    )?;
    within(
        &key("size"),
        spec.size.iter().flatten().copied().chain(spec.size.iter().map(|size| 50.0 * size.len() as f64 - 50.0)),
        0.0..=50.0,
        "one or two lengths in metres",
    )?;
    within(&key("kelvin"), spec.kelvin, 1000.0..=15_000.0, "1,000 to 15,000 K")?;
    within(
        &key("colour"),
        spec.colour.into_iter().flat_map(|colour| colour.channels()),
        0.0..1e6,
        "channels of 0 or more",
    )?;
    within(&key("dimming"), spec.dimming, 0.0..=1.0, "a share from 0 to 1")?;
    within(&key("maintenance"), spec.maintenance, 0.0..=1.0, "a share from 0 to 1")?;
    within(
        &key("position"),
        [spec.position, spec.target, spec.direction].into_iter().flatten().flatten().chain(spec.rotation),
        -1e12..1e12,
        "finite numbers",
    )
}
