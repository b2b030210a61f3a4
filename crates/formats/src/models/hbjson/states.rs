//! The states of an aperture, as far as a material in its plane can stand for each.

use scene::{Bsdf, States};

use super::geometry::points;
use super::materials::{Materials, STATE_SHADE, Slot};
use super::schema::{Object, State};
use crate::models::planar::{Figure, Plane, area_vector};

/// A sheet is a blind if it is this near its window, by the root of the window's area, and leaves this share bare.
const MOST_DISTANCE: f64 = 0.25;
const MOST_BARE: f64 = 0.02;

/// Whether a state's one shade hangs before all of an aperture.
fn is_blind(aperture: &Object, state: &State) -> Option<()> {
    let [shade] = &state.shades[..] else { return None };
    let (outline, sheet) = (points(&aperture.geometry.boundary).ok()?, points(&shade.geometry.boundary).ok()?);
    let area = area_vector(&outline);
    let is_near = sheet
        .iter()
        .all(|corner| (corner - outline[0]).dot(&area.normalize()).abs() < MOST_DISTANCE * area.norm().sqrt());
    let bare: f64 = Plane::of(&outline)?.difference(&[outline], &[sheet]).iter().map(Figure::area).sum();
    (is_near && bare < MOST_BARE * area.norm()).then_some(())
}

pub fn of(
    aperture: &Object,
    materials: &mut Materials,
    set: Option<&str>,
    slot: Slot,
) -> Result<Option<States>, String> {
    let own = &aperture.properties.radiance;
    let [first, later @ ..] = &own.states[..] else { return Ok(None) };
    let mut bsdf = |name: Option<&String>, slot: Slot| {
        materials
            .number(name.map(String::as_str), set, slot)
            .map(|number| number.map(|number| materials.list[number as usize].bsdf.clone()))
    };
    let passes = |glass: &Option<Bsdf>| glass.as_ref().filter(|own| own.is_glass())?.see_through()?.transmittance;
    let clear = bsdf(first.modifier.as_ref().or(own.modifier.as_ref()), slot)?;
    let mut list = Vec::new();
    for state in later {
        let glazing = bsdf(state.modifier.as_ref().or(own.modifier.as_ref()), slot)?;
        let sheet = state.shades.first().map(|shade| bsdf(shade.modifier.as_ref(), STATE_SHADE)).transpose()?.flatten();
        let shape = |state: &State| {
            state.shades.iter().map(|own| (own.geometry.boundary.clone(), own.modifier.clone())).collect::<Vec<_>>()
        };
        let stand_in = match (shape(state) == shape(first), passes(&clear)) {
            (true, Some(clear)) if passes(&glazing).is_some_and(|own| own <= clear) => glazing,
            // It takes the place of the glass, and here it hangs inside that.
            (true, Some(clear)) => glazing.filter(|own| !own.is_glass()).and_then(|own| own.behind_glass(clear)),
            (false, Some(_)) if first.shades.is_empty() && passes(&glazing) == passes(&clear) => {
                is_blind(aperture, state).and(sheet).filter(|own| !own.is_glass())
            }
            _ => None,
        };
        let Some(stand_in) = stand_in else { break };
        list.push(stand_in);
    }
    let unread = later.len() - list.len();
    Ok((!later.is_empty()).then(|| States { group: own.dynamic_group_identifier.clone(), list, unread }))
}
