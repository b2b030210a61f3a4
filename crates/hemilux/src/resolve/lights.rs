//! From a study's lights to the scene's.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use scene::{Aperture, Distribution, Frame, Lamp, Light, Photometry, Point, Rgb, Vector};

use crate::error::{Error, Result};
use crate::study::{LightKind, LightSpec, Study};

pub const MOST_LIGHTS: usize = 100_000;

pub fn build(study: &Study, frame: &Frame) -> Result<Vec<Light>> {
    let mut lights = Vec::new();
    let mut tables = FxHashMap::default();
    for (number, spec) in study.lights.iter().enumerate() {
        let key = |name: &str| format!("lights[{number}].{name}");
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
    let orientation = Lamp::aimed(&aim, spec.rotation.unwrap_or(0.0));
    let attenuation = spec.attenuation.unwrap_or(Lamp::INVERSE_SQUARE);
    Ok(Light::Lamp(Lamp { position, orientation, distribution, output: output * scale as f32, attenuation, aperture }))
}
