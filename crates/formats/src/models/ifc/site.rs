//! Where an IFC's building stands, and which way it faces.

use ifc_lite_core::{DecodedEntity, IfcType};
use ifc_lite_processing::Georeferencing;
use scene::Point;

use super::records::{Records, text_of};
use crate::import::Provenance;

/// From degrees, minutes, seconds and millionths. Some programs give the sign to the first that is not 0 alone.
fn degrees(site: &DecodedEntity, attribute: usize) -> Option<f64> {
    let parts: Vec<f64> = site.get_list(attribute)?.iter().map(|part| part.as_float()).collect::<Option<_>>()?;
    let size: f64 = parts.iter().zip([1.0, 60.0, 3600.0, 3.6e9]).map(|(part, steps)| part.abs() / steps).sum();
    Some(if parts.iter().any(|part| *part < 0.0) { -size } else { size })
}

pub fn locate(records: &Records, map: Option<&Georeferencing>, file: &str, provenance: &mut Provenance) {
    let sites = records.products.iter().filter(|own| own.ifc_type == IfcType::IfcSite);
    let mut places = sites.filter_map(|site| Some([degrees(site, 9)?, degrees(site, 10)?]));
    provenance.site_deg = places.find(|own| *own != [0.0; 2] && own[0].abs() <= 90.0 && own[1].abs() <= 180.0);

    let true_north = |context: &DecodedEntity| {
        let direction = records.follow(context, 5).next()?;
        let [x, y] = [0, 1].map(|axis| direction.get_list(0)?.get(axis)?.as_float());
        Some((-x?).atan2(y?))
    };
    let mut contexts: Vec<&DecodedEntity> = records.contexts.iter().collect();
    contexts.sort_by_key(|own| !text_of(own, 1).eq_ignore_ascii_case("model"));
    let map = map.filter(|own| own.source.as_deref() != Some("siteLocation"));
    provenance.map_origin = map
        .map(|own| Point::new(own.eastings, own.northings, own.orthogonal_height) * own.map_unit_scale.unwrap_or(1.0));
    let grid_north = map.map(|own| -own.x_axis_ordinate.atan2(own.x_axis_abscissa));
    for (north, what) in [(contexts.into_iter().find_map(true_north), "true north"), (grid_north, "map conversion")] {
        // Programs write +Y where nobody has set either.
        let north_deg = north.map(|north| (1e6 * north.to_degrees()).round() / 1e6).filter(|north| north.abs() > 1e-3);
        provenance.norths_deg.extend(north_deg.map(|north| (north, format!("the {what} of {file}"))));
    }
}
