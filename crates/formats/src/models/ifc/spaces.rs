//! Rooms from an IFC's spaces.

use ifc_lite_core::{DecodedEntity, IfcType};
use scene::{Point, Space, SpaceKind, UniqueNames, Vector, is_among};

use super::bodies::{Bodies, Triangle};
use super::records::{Records, says, text_of};
use crate::import::Provenance;
use crate::models::planar::{Figure, Plane, area_vector};

/// Less is a sliver between triangles.
const LEAST_AREA_M2: f64 = 0.01;
/// The properties that programs put a space's use in.
const CATEGORIES: &str = "occupancytype category categorydescription omniclasstablecategory";

/// Its number and its long name. Programs may have put one into the other already.
fn name(space: &DecodedEntity) -> String {
    match [2, 7].map(|attribute| text_of(space, attribute)) {
        ["", ""] => format!("Space #{}", space.id),
        [number, name] if number.contains(name) => number.to_owned(),
        [number, name] if number.is_empty() || name.split(' ').any(|word| word == number) => name.to_owned(),
        [number, name] => format!("{number} {name}"),
    }
}

pub fn spaces(records: &Records, bodies: &Bodies, provenance: &mut Provenance) -> Vec<Space> {
    let (mut all, mut names) = (Vec::new(), UniqueNames::default());
    let is_space = |own: &DecodedEntity| own.ifc_type == IfcType::IfcSpace;
    let parents: rustc_hash::FxHashSet<u32> = records
        .products
        .iter()
        .filter(|own| is_space(own) && bodies.parts.contains_key(&own.id))
        .filter_map(|own| records.wholes.get(&own.id).copied())
        .collect();
    // A storey's gross area, and a flat that is made of rooms, would count those twice.
    for record in records.products.iter().filter(|own| is_space(own) && !says(own, "GFA") && !parents.contains(&own.id))
    {
        let (name, triangles) = (names.take(&name(record)), bodies.triangles(record.id));
        let z = triangles.as_flattened().iter().map(|corner| corner.z).fold(f64::MAX, f64::min);
        let plane = triangles.first().map(|own| Plane::new(Point::new(own[0].x, own[0].y, z), &Vector::z()));
        let mut figures = plane.map_or(Vec::new(), |plane| plane.difference(&triangles, &[]));
        figures.retain(|own| own.area() > LEAST_AREA_M2);
        if figures.is_empty() {
            provenance.warn("these spaces have no shape, and get no figures", &name);
            continue;
        }
        let properties = records.properties_of(record.id);
        let is_external = says(record, "EXTERNAL")
            || properties.iter().any(|own| own.0 == "isexternal" && own.1.as_enum() == Some("T"));
        let told = properties.iter().filter(|own| is_among(CATEGORIES, &own.0)).filter_map(|own| own.1.as_string());
        let of_type = records.type_of(record.id).map(|own| text_of(&own, 2).to_owned());
        let categories = told
            .chain([text_of(record, 4), text_of(record, 3)])
            .map(str::to_owned)
            .chain(of_type)
            .chain(records.classification_of(record.id));
        let storey = records.wholes_of(record.id).find(|own| own.ifc_type == IfcType::IfcBuildingStorey);
        let is_top = |own: &&Triangle| {
            let area = area_vector(*own);
            area.z.abs() > 0.05 * area.norm() && own.iter().any(|corner| corner.z > z + 1.0)
        };
        let whole = Space {
            name,
            storey: storey.map_or(String::new(), |own| text_of(&own, 2).to_owned()),
            categories: categories.collect(),
            kind: if is_external { SpaceKind::Outdoors } else { SpaceKind::Room },
            ..Space::default()
        };
        let first = all.len();
        let bottom = figures.iter().flat_map(Figure::triangles).collect();
        for Figure(mut rings) in figures {
            let outline = rings.remove(0);
            rings.retain(|hole| area_vector(hole).norm() > LEAST_AREA_M2);
            all.push(Space { outline, holes: rings, ..whole.clone() });
        }
        (all[first].bottom, all[first].top) = (bottom, triangles.iter().filter(is_top).copied().collect());
    }
    all
}
