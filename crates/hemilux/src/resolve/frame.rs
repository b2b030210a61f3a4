//! Works out a model's up axis and units from what its files state and from its shape, or says that it cannot.

use std::ops::RangeInclusive;

use formats::Import;
use scene::{Frame, Material, Point, UpAxis, Vector};
use spaces::Proportions;
use visibility::Bounds;

use super::sensors::Given;
use super::{materials, patterns};
use crate::error::{Error, Result};
use crate::study::{Study, Units, Up};

/// How much the evidence for one axis must outweigh that for the other.
const CLEAR_EVIDENCE: f64 = 2.0;
/// From a cellar to a hall.
const POSSIBLE_HEIGHT_M: RangeInclusive<f64> = 1.9..=25.0;
/// A model with no room in it: from a luminaire's test box to a city.
const POSSIBLE_SIZE_M: RangeInclusive<f64> = 1.0..=3000.0;
const LEAST_SIZE_M: f64 = 0.25;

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

/// The model's coordinates: those of the files that do not fix their own, or else those of the first that does.
pub fn find(study: &Study, loose: &Import, fixed: &[Import], sensors: &[Given]) -> Result<Framing> {
    let Some((first, frame)) =
        fixed.iter().find_map(|own| Some((own, own.frame.filter(|_| !own.scene.polygons.is_empty())?)))
    else {
        return of_loose(study, loose, sensors);
    };
    let frame = Frame { origin: spaces::middle(&first.scene.polygons), ..frame };
    let reason = |is_given: bool| if is_given { "given" } else { "from its format" };
    let own = Framing { frame, up_reason: String::new(), units_reason: String::new() };
    let mut framing = Framing::new(
        (study.model.up.unwrap_or(own.up()), reason(study.model.up.is_some())),
        (study.model.units.unwrap_or(own.units()), reason(study.model.units.is_some()).to_owned()),
        Point::origin(),
    );
    if !loose.scene.polygons.is_empty() {
        let study = study.clone().with_patterns(|pattern| patterns::surfaces(pattern, &loose.scene).is_ok());
        framing = of_loose(&study, loose, sensors).or_else(|error| {
            if can_share(&framing.frame.at_origin_of(&frame), loose, first) { Ok(framing) } else { Err(error) }
        })?;
    }
    Ok(Framing { frame: framing.frame.at_origin_of(&frame), ..framing })
}

/// Whether files that do not tell their coordinates make sense in those of another, and in no others that it was drawn in.
fn can_share(frame: &Frame, loose: &Import, other: &Import) -> bool {
    let fits = |metres_per_unit: f64| {
        let frame = Frame { metres_per_unit, ..*frame }.at_origin_of(frame);
        let bounds = Bounds::around(loose.scene.polygons.vertices.iter().map(|&vertex| frame.to_scene(vertex)));
        POSSIBLE_SIZE_M.contains(&bounds.size().max().into())
            && f64::from(bounds.centre().coords.amax()) < *POSSIBLE_SIZE_M.end()
    };
    let sign = if frame.up == UpAxis::Z { 1.0 } else { -1.0 };
    let mut rivals = [loose, other]
        .into_iter()
        .flat_map(|own| &own.provenance.metres_per_unit)
        .filter(|&&own| own != frame.metres_per_unit);
    sign * loose.provenance.evidence_for_z >= 0.0 && fits(frame.metres_per_unit) && !rivals.any(|&own| fits(own))
}

fn of_loose(study: &Study, import: &Import, sensors: &[Given]) -> Result<Framing> {
    let framing = infer(study, import, sensors)?;
    let vertices = &import.scene.polygons.vertices;
    let units = framing.units();
    let is_near = |vertex: &Point| (vertex - vertices[0]).amax() * units.0 < LEAST_SIZE_M;
    if units.0 < 1.0 && vertices.iter().all(is_near) {
        return Err(Error::study(
            format!("in units of {units}, {} is less than {} mm across", study.title(), 1e3 * LEAST_SIZE_M),
            "give the units that its coordinates are in, such as --units m",
        ));
    }
    Ok(framing)
}

/// The unit that a model's shape leaves no doubt of. Feet never are one: a room of 9 may be a hall in metres.
fn certain_units(shape: &Proportions, axis: usize) -> Option<Units> {
    let height = shape.room?[axis];
    let is_metric = || shape.is_drawn_in_steps_of(axis, 5.0);
    let metres = match height {
        1.9..6.2 => 1.0,
        // A block of 150 m and a hall of 250 inches are numbers of this size too.
        79.0..182.0 if shape.is_lit && !is_metric() && shape.is_drawn_in_steps_of(axis, 0.25) => 0.0254,
        230.0..460.0 if shape.is_lit && is_metric() => 0.01,
        2100.0..7000.0 if shape.is_lit || shape.size[axis] < 2.0 * height => 0.001,
        _ => return None,
    };
    Some(Units(metres))
}

/// Every unit that could be meant, with the one that comes nearest to a usual storey first.
fn possible_units(shape: &Proportions, axis: usize) -> Vec<Units> {
    let room = shape.room.map(|room| room[axis]).filter(|height| height.is_finite());
    let height = room.unwrap_or(shape.size[axis]);
    let is_possible = |units: &Units| {
        POSSIBLE_HEIGHT_M.contains(&(height * units.0))
            || (!(room.is_some() && shape.is_lit)
                && height * units.0 < 500.0
                && POSSIBLE_SIZE_M.contains(&(shape.size.max() * units.0)))
    };
    let mut all = Units::NAMED.map(|unit| Units(unit.1));
    let oddness = |units: &Units| (height * units.0 / 3.0).ln().abs();
    all.sort_by(|a, b| oddness(a).total_cmp(&oddness(b)));
    all[..1].iter().copied().chain(all[1..].iter().copied().filter(is_possible)).collect()
}

fn infer(study: &Study, import: &Import, sensors: &[Given]) -> Result<Framing> {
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
        let units = certain_units(&shape, axis)?;
        Some((units, format!("from rooms {:.2} m high", shape.room?[axis] * units.0)))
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

    let (what, up_flag) = match (is_up_clear, &units) {
        (true, _) => ("units", String::new()),
        (false, Some(_)) => ("up axis", format!("--up {} ", ["y", "z"][axis - 1])),
        (false, None) => ("up axis and units", format!("--up {} ", ["y", "z"][axis - 1])),
    };
    let [x, y, z] = <[f64; 3]>::from(shape.size).map(display::short);
    let cause = format!(
        "the {what} of {} cannot be told from its header or its shape; it measures {x} x {y} x {z}",
        study.title()
    );
    let reading = |own: &Units| {
        let units_flag = if study.model.units.is_some() { String::new() } else { format!("--units {own}") };
        format!("if it is {:.1} m tall, add {}", shape.size[axis] * own.0, (up_flag.clone() + &units_flag).trim_end())
    };
    let readings = units.map_or_else(|| possible_units(&shape, axis), |units| vec![units.0]);
    let hint = readings.iter().map(reading).collect::<Vec<_>>().join("; ");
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
