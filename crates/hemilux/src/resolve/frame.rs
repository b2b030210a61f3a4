//! Works out a model's up axis and units from what its files state and from its shape, or says that it cannot.

use formats::Import;
use scene::{Frame, Material, Point, UpAxis, Vector};
use spaces::Proportions;

use super::sensors::Given;
use super::{materials, patterns};
use crate::error::{Error, Result};
use crate::study::{Study, Units, Up};

/// How much the evidence for one axis must outweigh that for the other.
const CLEAR_EVIDENCE: f64 = 2.0;
/// The heights of room that mean each of [`Units::NAMED`] and no other. Feet have none: a room of 9 may be a hall.
const TELLING_HEIGHTS_M: [[f64; 2]; 5] = [[1.9, 6.5], [1.9, 4.6], [1.9, 7.0], [f64::NAN; 2], [2.0, 4.6]];

/// A frame, and why its up axis and its units are what they are.
#[derive(Clone, Debug)]
pub struct Framing {
    pub frame: Frame,
    pub up_reason: String,
    pub units_reason: String,
}

impl Framing {
    fn new(up: (Up, &str), units: (Units, String), origin: Point) -> Self {
        let frame = Frame { up: if up.0 == Up::Y { UpAxis::Y } else { UpAxis::Z }, metres_per_unit: units.0.0, origin };
        Self { frame, up_reason: up.1.to_owned(), units_reason: units.1 }
    }

    pub fn given(up: Up, units: Units, origin: Point) -> Self {
        Self::new((up, "given"), (units, "given".to_owned()), origin)
    }

    pub fn up(&self) -> Up {
        if self.frame.up == UpAxis::Y { Up::Y } else { Up::Z }
    }

    pub fn units(&self) -> Units {
        Units(self.frame.metres_per_unit)
    }
}

pub fn find(study: &Study, import: &Import, sensors: &[Given]) -> Result<Framing> {
    let origin = spaces::middle(&import.scene.polygons);
    if let Some((up, units)) = study.model.up.zip(study.model.units) {
        return Ok(Framing::given(up, units, origin));
    }
    let scene = materials::assign(study, &import.scene)?;
    let shape = Proportions::new(&scene, origin);
    let (up, up_reason, is_up_clear) = match study.model.up {
        Some(up) => (up, "given", true),
        None => {
            let evidence = shape.evidence_for_z() + import.provenance.evidence_for_z + sensors_for_z(sensors);
            (if evidence > 0.0 { Up::Z } else { Up::Y }, "from its shape", evidence.abs() >= CLEAR_EVIDENCE)
        }
    };
    let axis = if up == Up::Y { 1 } else { 2 };
    let from_shape = || {
        let height = shape.room.map(|room| room[axis])?;
        let telling = Units::NAMED
            .iter()
            .zip(TELLING_HEIGHTS_M)
            .find(|(unit, [low, high])| (*low..=*high).contains(&(height * unit.1)));
        telling.map(|(unit, _)| (Units(unit.1), format!("from rooms {:.2} m high", height * unit.1)))
    };
    let from_header = |metres: f64| {
        let is_possible = shape
            .room
            .is_none_or(|room| [room, shape.size].iter().any(|size| (1.0..=40.0).contains(&(size[axis] * metres))));
        is_possible.then(|| (Units(metres), "from its header".to_owned()))
    };
    let given = study.model.units.map(|units| (units, "given".to_owned()));
    let units = given.or_else(|| import.provenance.stated_units().map_or_else(from_shape, from_header));
    if let Some(units) = units.clone().filter(|_| is_up_clear) {
        return Ok(Framing::new((up, up_reason), units, origin));
    }

    // The likeliest reading goes in the hint: the unit that brings the height nearest to that of a storey.
    let height = shape.room.map_or(shape.size[axis], |room| room[axis]);
    let oddness = |unit: &&(&str, f64)| (height * unit.1 / 3.0).ln().abs();
    let likeliest =
        Units::NAMED.iter().min_by(|a, b| oddness(a).total_cmp(&oddness(b))).map_or(Units(1.0), |unit| Units(unit.1));
    let likely_units = units.as_ref().map_or(likeliest, |units| units.0);
    let size = shape.size;
    let (what, flags) = match (is_up_clear, &units) {
        (true, _) => ("units", format!("--units {likely_units}")),
        (false, Some(_)) if study.model.units.is_some() => ("up axis", format!("--up {}", ["y", "z"][axis - 1])),
        (false, _) => ("up axis and units", format!("--up {} --units {likely_units}", ["y", "z"][axis - 1])),
    };
    let [x, y, z] = <[f64; 3]>::from(size).map(display::short);
    let cause = format!(
        "the {what} of {} cannot be told from its header or its shape; it measures {x} x {y} x {z}",
        study.title()
    );
    let hint = format!("if it is {:.1} m tall, add {flags}", size[axis] * likely_units.0);
    // A model without glass would only stop again.
    let glazing = patterns::glazing_hint(&scene).filter(|_| !scene.materials.iter().any(Material::transmits));
    Err(Error::study(cause, [Some(hint), glazing].into_iter().flatten().collect::<Vec<_>>().join(", and ")))
}

/// Most sensors face up.
fn sensors_for_z(sensors: &[Given]) -> f64 {
    let normals: Vec<Vector> = sensors.iter().flat_map(Given::rows).filter_map(|row| row.normal).collect();
    2.0 * normals
        .iter()
        .map(|normal| f64::from(u8::from(normal.z > 0.99)) - f64::from(u8::from(normal.y > 0.99)))
        .sum::<f64>()
        / normals.len().max(1) as f64
}
