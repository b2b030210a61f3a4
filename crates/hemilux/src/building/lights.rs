//! From a study's lights to the scene's.

use std::sync::Arc;

use nalgebra::Rotation3;
use rustc_hash::FxHashMap;
use scene::{Aperture, Distribution, Frame, Lamp, Light, Photometry, Point, Rgb, Vector};

use crate::study::{LightKind, LightSpec, Study, within};
use crate::{Error, Result};

pub const MOST_LIGHTS: usize = 100_000;

pub(super) fn build(study: &Study, frame: &Frame) -> Result<Vec<Light>> {
    let mut lights = Vec::new();
    let mut tables = FxHashMap::default();
    for (number, spec) in study.lights.iter().enumerate() {
        let key = |name: &str| format!("lights[{number}].{name}");
        check(spec, &key)?;
        let table = match &spec.file {
            Some(file) if !tables.contains_key(file) => {
                Some(tables.entry(file).insert_entry(Arc::new(formats::read_photometry(file)?)).get().clone())
            }
            file => file.as_ref().map(|file| tables[file].clone()),
        };
        let mut offsets = vec![Vector::zeros()];
        for repeat in spec.array.iter().flatten() {
            if repeat.count == 0
                || lights.len() + offsets.len().saturating_mul(repeat.count).min(MOST_LIGHTS + 1) > MOST_LIGHTS
            {
                return Err(Error::study(
                    format!("{} has a count of {}", key("array"), repeat.count),
                    format!("a study may have from 1 to {MOST_LIGHTS} lights"),
                ));
            }
            let step = frame.direction_to_scene(repeat.step.into()) * frame.metres_per_unit;
            offsets =
                (0..repeat.count).flat_map(|k| offsets.iter().map(move |offset| offset + step * k as f64)).collect();
        }
        let first = light(spec, frame, table, &key)?;
        lights.extend(offsets.into_iter().map(|offset| match &first {
            Light::Lamp(lamp) => Light::Lamp(Lamp { position: lamp.position + offset, ..lamp.clone() }),
            parallel => parallel.clone(),
        }));
    }
    Ok(lights)
}

fn check(spec: &LightSpec, key: &dyn Fn(&str) -> String) -> Result<()> {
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

fn light(
    spec: &LightSpec,
    frame: &Frame,
    table: Option<Arc<Photometry>>,
    key: &dyn Fn(&str) -> String,
) -> Result<Light> {
    let position = frame.to_scene(Point::from(spec.position.unwrap_or_default()));
    let aim = spec
        .target
        .map(|target| frame.to_scene(target.into()) - position)
        .or(spec.direction.map(|direction| frame.direction_to_scene(direction.into())));
    let aim = aim
        .unwrap_or(-Vector::z())
        .try_normalize(1e-12)
        .ok_or_else(|| Error::study(format!("{} has no length", key("direction")), "aim the light somewhere"))?;
    let hue =
        spec.kelvin.map(Rgb::of_temperature).or(spec.colour.map(|colour| colour.rgb().hue())).unwrap_or(Rgb::WHITE);
    let output = hue * (spec.dimming.unwrap_or(1.0) * spec.maintenance.unwrap_or(1.0)) as f32;
    if let Some(lux) = spec.lux {
        return Ok(Light::Parallel { toward_source: -aim, normal_lux: output * lux as f32 });
    }

    let (aperture, tilt) = table.as_ref().map_or((Aperture::default(), 1.0), |table| {
        (table.aperture, table.tilt_factor(aim.angle(&-Vector::z()).to_degrees()))
    });
    let aperture = spec
        .size
        .as_ref()
        .map_or(aperture, |size| Aperture { size_m: [size[0], size[size.len() - 1]], is_round: size.len() == 1 });
    let [inner_cosine, outer_cosine] =
        spec.cones.map_or([0.0; 2], |cones| cones.map(|degrees| degrees.to_radians().cos()));
    let distribution = match (spec.kind, table) {
        (_, Some(table)) => Distribution::Table(table),
        (LightKind::Spot, _) => Distribution::Spot {
            exponent: spec.exponent.unwrap_or(if spec.cones.is_some() { 0.0 } else { 1.0 }),
            inner_cosine,
            outer_cosine,
        },
        _ => Distribution::Uniform,
    };
    let scale =
        spec.candela.or(spec.lumens.map(|lumens| lumens / distribution.flux().max(1e-30))).unwrap_or(1.0) * tilt;
    let tipped = Rotation3::rotation_between(&-Vector::z(), &aim)
        .unwrap_or(Rotation3::from_axis_angle(&Vector::x_axis(), std::f64::consts::PI));
    let orientation = tipped * Rotation3::from_axis_angle(&Vector::z_axis(), spec.rotation.unwrap_or(0.0).to_radians());
    let attenuation = spec.attenuation.unwrap_or(Lamp::INVERSE_SQUARE);
    Ok(Light::Lamp(Lamp { position, orientation, distribution, output: output * scale as f32, attenuation, aperture }))
}
