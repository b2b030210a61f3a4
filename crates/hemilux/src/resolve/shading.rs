//! From a study's blinds to groups of windows with their states.

use daylight::{Control, ShadingGroup};
use formfactor::Viewpoint;
use indexmap::IndexMap;
use mesh::Model;
use rustc_hash::FxHashMap;
use scene::{Bsdf, Frame, Material, Rgb, Sensor, Vector};
use spaces::{Room, Window};

use super::{materials, patterns};
use crate::error::{Error, Result};
use crate::study::{ShadingSpec, Study};

/// Of the blind that LM-83 takes where none is specified.
const CUSTOMARY_TRANSMITTANCE: f64 = 0.05;

/// What some windows have in common.
struct Device {
    states: Vec<Bsdf>,
    control: Control,
    words: String,
}

pub struct Groups {
    pub list: Vec<ShadingGroup>,
    /// For each group, its blinds and what moves them.
    pub words: Vec<String>,
}

fn customary(study: &Study) -> Device {
    let passed = study.annual.blind_transmittance.unwrap_or(CUSTOMARY_TRANSMITTANCE) as f32;
    let words = format!("blinds that pass {:.0} % close by window group under the 2 % rule", 100.0 * passed);
    Device { states: vec![Bsdf::diffusing((1.0 - passed) / 2.0, passed, Rgb::WHITE)], control: Control::Sun, words }
}

fn device(spec: &ShadingSpec, key: &str, frame: &Frame, hours: usize) -> Result<Device> {
    let mut states = Vec::new();
    for (number, state) in spec.states.iter().enumerate() {
        let mut material = Material::matte(&format!("{key}.states[{number}]"), 0.5);
        materials::apply(state, &mut material)?;
        if state.kinds().is_empty() || material.emits() || material.bsdf.by_facing.is_some() {
            return Err(Error::study(
                format!("{} is no blind or tint", material.name),
                "give it a diffuse_transmittance, a bsdf, a transmittance or a reflectance",
            ));
        }
        states.push(material.bsdf);
    }
    let (control, by) = match (&spec.schedule, &spec.thresholds) {
        (Some(file), _) => {
            (Control::Schedule(formats::read_states(file, hours, states.len() as u8)?.into()), "by a schedule")
        }
        (_, Some(thresholds)) => {
            let point = spec.sensor.map(|[x, y, z, nx, ny, nz]| {
                let normal = frame.direction_to_scene(Vector::new(nx, ny, nz)).normalize();
                Viewpoint::of(&Sensor { position: frame.to_scene([x, y, z].into()), normal })
            });
            (
                Control::Sensor { point, thresholds_lux: thresholds.iter().map(|&lux| lux as f32).collect() },
                "by a sensor",
            )
        }
        _ => (Control::Sun, "under the 2 % rule"),
    };
    Ok(Device { words: format!("window groups change to {} {by}", kinds(&states)), states, control })
}

fn kinds(states: &[Bsdf]) -> String {
    states.iter().map(|state| state.description.as_str()).collect::<Vec<_>>().join(", then ")
}

/// For a year of so many hours.
pub fn groups(
    study: &Study,
    frame: &Frame,
    model: &Model,
    rooms: &[Room],
    windows: &[Window],
    hours: usize,
) -> Result<Groups> {
    let has_customary = study.annual.blinds.unwrap_or(study.rules().follows_occupants);
    let mut devices = vec![customary(study)];
    let mut device_of = vec![has_customary.then_some(0); windows.len()];
    let mut of_groups = FxHashMap::default();
    for (window, device) in windows.iter().zip(&mut device_of).filter(|_| study.has_blinds()) {
        let Some(states) = &window.states else { continue };
        let kinds = kinds(&states.list);
        *device = Some(*of_groups.entry((&states.group, kinds.clone())).or_insert_with(|| {
            devices.push(Device {
                words: format!("window groups change to {kinds} under the 2 % rule"),
                states: states.list.clone(),
                control: Control::Sun,
            });
            devices.len() - 1
        }));
    }
    let names: Vec<String> = windows.iter().map(|window| window.name.clone()).collect();
    for (number, spec) in study.annual.shading.iter().flatten().enumerate().filter(|_| study.has_blinds()) {
        let matches = patterns::windows(spec.windows.as_deref().unwrap_or("*"), &names)?;
        matches.into_iter().for_each(|window| device_of[window] = Some(devices.len()));
        devices.push(device(spec, &format!("annual.shading[{number}]"), frame, hours)?);
    }
    let mut members = IndexMap::<_, Vec<usize>>::new();
    for (number, (window, device)) in windows.iter().zip(device_of).enumerate() {
        let Some((key, device)) = window.blind_key(rooms, study.north_deg()).zip(device) else { continue };
        if devices[device].states.is_empty() {
            return Err(Error::study(
                format!(
                    "the states of the window '{}' move shades, or let more light in, and cannot be followed",
                    window.name
                ),
                "give it a blind, a tint or a BSDF under annual.shading in a study",
            ));
        }
        let clearest = window.glass(model).and_then(|lobes| lobes.transmittance).unwrap_or(1.0);
        let mut tints = devices[device]
            .states
            .iter()
            .filter(|state| state.is_glass())
            .filter_map(|state| state.see_through()?.transmittance);
        if let Some(tint) = tints.find(|&tint| tint > clearest + 1e-3) {
            return Err(Error::study(
                format!(
                    "a tint of {tint} passes more than the glass of the window '{}', which passes {clearest:.2}",
                    window.name
                ),
                "give the glass its clearest state, with --material or under `materials`",
            ));
        }
        members.entry((device, key)).or_default().push(number);
    }
    let group = |((device, _), windows): ((usize, _), Vec<usize>)| {
        let Device { states, control, words } = &devices[device];
        (ShadingGroup { windows, states: states.clone(), control: control.clone() }, words.clone())
    };
    let (list, words) = members.into_iter().map(group).unzip();
    Ok(Groups { list, words })
}
