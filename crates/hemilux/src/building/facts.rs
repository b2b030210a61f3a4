//! What was read and assumed, for `check`, the summary and the report.

use formats::Import;
use rayon::prelude::*;
use scene::{Finish, Material};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Building, Sensors, names};
use crate::Error;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelFacts {
    pub name: String,
    pub up: String,
    pub up_reason: String,
    pub units: String,
    pub units_reason: String,
    pub north_deg: f64,
    /// East to west, north to south and upward, before north is turned.
    pub size_m: [f64; 3],
    pub polygons: usize,
    pub glazing_m2: f64,
    pub lights: usize,
    /// The flux of lamps and emitting surfaces.
    pub lumens: f64,
    pub repairs: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MaterialFacts {
    pub name: String,
    pub value: String,
    pub origin: String,
    pub area_m2: f64,
}

pub(super) fn title(import: &Import) -> String {
    let names: Vec<_> =
        import.files.iter().map(|file| file.file_name().unwrap_or_default().to_string_lossy()).collect();
    if names.is_empty() { "the model".to_owned() } else { names.join(" + ") }
}

/// The first few of some names, and how many more there are.
pub(crate) fn some_of<T: ToString>(things: impl IntoIterator<Item = T>) -> String {
    let mut things = things.into_iter();
    let first: Vec<String> = things.by_ref().take(6).map(|thing| thing.to_string()).collect();
    first.join(", ")
        + &Some(things.count()).filter(|more| *more > 0).map_or(String::new(), |more| format!(" and {more} more"))
}

fn describe(material: &Material) -> String {
    let finish = match &material.finish {
        Finish::Matte(colour) => format!("reflectance {:.2}", colour.luminance()),
        Finish::ByFacing => "floor 0.2, wall 0.5, ceiling 0.7".to_owned(),
        Finish::Glass(pane) if pane.upkeep < 1.0 => {
            format!("glass {:.2} x {:.2} for dirt and frames", pane.transmittance, pane.upkeep)
        }
        Finish::Glass(pane) => format!("glass {:.2}", pane.transmittance),
        Finish::Diffusing { reflectance, transmittance, .. } => {
            format!("diffusing {transmittance:.2}, reflectance {reflectance:.2}")
        }
        Finish::Mirror(reflectance) => format!("mirror {reflectance:.2}"),
    };
    if material.emits() { format!("{finish}, emits {:.0} cd/m2", material.emission.luminance()) } else { finish }
}

impl Building {
    pub fn facts(&self) -> ModelFacts {
        let repairs = &self.model().repairs;
        let model = &self.study.model;
        let counted = [
            (repairs.faces_without_area, "faces without an area dropped"),
            (self.import.skipped, "points, lines and curves skipped"),
            (repairs.gaps_closed, "vertices moved to close hairline gaps"),
            (repairs.glass_slabs, "slabs of glass reduced to single panes"),
        ];
        let areas = [
            (repairs.coincident_m2, "of coincident faces counted once"),
            (repairs.opened_m2, "of wall opened by the panes lying in it"),
        ];
        let counted =
            counted.into_iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}"));
        let areas = areas
            .into_iter()
            .filter(|(area_m2, _)| *area_m2 >= 0.005)
            .map(|(area_m2, what)| format!("{area_m2:.2} m2 {what}"));
        ModelFacts {
            name: title(&self.import),
            up: if self.frame.up == scene::UpAxis::Y { "y" } else { "z" }.to_owned(),
            up_reason: self.framing.up.clone(),
            units: crate::study::Units(self.frame.metres_per_unit).to_string(),
            units_reason: self.framing.units.clone(),
            north_deg: model.north,
            size_m: self.model().bounds().size().map(|size| (f64::from(size) * 1e3).round() / 1e3).into(),
            polygons: self.scene.polygons.len(),
            glazing_m2: self.model().glazing_m2(),
            lights: self.scene.lights.len(),
            lumens: self.emitters.lumens(),
            repairs: counted.chain(areas).collect(),
        }
    }

    /// All that `hemilux check` shows.
    pub fn check(&self) -> serde_json::Value {
        let room = |(number, (room, name)): (usize, (&mesh::rooms::Room, &String))| {
            let sensors: usize =
                self.sensors.zones.iter().filter(|zone| zone.room == Some(number)).map(|zone| zone.sensors.len()).sum();
            let windows_m2 = self
                .windows()
                .iter()
                .filter(|window| window.room == number)
                .fold(0.0, |sum, window| sum + window.area_m2);
            json!({ "name": name, "storey": room.storey + 1, "area_m2": room.area_m2, "height_m": room.height_m, "windows_m2": windows_m2, "sensors": sensors })
        };
        let rooms: Vec<_> = self.rooms.iter().zip(&self.room_names).enumerate().map(room).collect();
        json!({ "model": self.facts(), "rooms": rooms, "materials": self.materials(), "warnings": self.warnings() })
    }

    /// The materials, largest area first.
    pub fn materials(&self) -> Vec<MaterialFacts> {
        self.material_facts(&self.scene.materials, &self.origins)
    }

    pub(crate) fn material_facts(&self, materials: &[Material], origins: &[String]) -> Vec<MaterialFacts> {
        let mut areas_m2 = vec![0.0; origins.len()];
        (0..self.model().facets.len()).for_each(|facet| {
            areas_m2[self.surface_of(self.model().facets[facet].polygon).material as usize] +=
                self.model().area_m2(facet)
        });
        let facts = |((material, origin), area_m2): ((&Material, &String), f64)| MaterialFacts {
            name: material.name.clone(),
            value: describe(material),
            origin: origin.clone(),
            area_m2,
        };
        let mut facts: Vec<MaterialFacts> = materials.iter().zip(origins).zip(areas_m2).map(facts).collect();
        facts.sort_by(|a, b| b.area_m2.total_cmp(&a.area_m2));
        facts
    }

    fn surface_of(&self, polygon: u32) -> &scene::Surface {
        &self.scene.surfaces[self.scene.polygons.surfaces[polygon as usize] as usize]
    }

    /// The numbers, from 0, of the user's sensors that lie inside solids.
    pub(crate) fn buried(&self, sensors: &Sensors) -> Vec<usize> {
        let is_buried = |&sensor: &usize| {
            let point = sensors.viewpoints[sensor].position.cast().into();
            sensors.is_given[sensor]
                && self.model().is_buried(&point)
                && !self.rooms.iter().any(|room| room.contains(&point) && room.is_bare_box())
        };
        (0..sensors.points.len()).into_par_iter().filter(is_buried).collect()
    }

    /// What the user should look at before trusting a result.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings_with(&self.sensors)
    }

    pub(crate) fn warnings_with(&self, sensors: &Sensors) -> Vec<String> {
        let name_of = |&polygon: &u32| {
            let surface = self.surface_of(polygon);
            [&surface.group, &surface.object]
                .into_iter()
                .find(|name| !name.is_empty())
                .unwrap_or(&self.scene.materials[surface.material as usize].name)
                .clone()
        };
        let blind: indexmap::IndexSet<String> = self.model().repairs.blind_panes.iter().map(name_of).collect();
        let roofless = self.rooms.iter().zip(&self.room_names).filter(|(room, _)| room.roofless_share > 0.01);
        let buried = self.buried(sensors);
        let mirrors = self.optics.mirrors_left_out;
        let lists = [
            ("files that the model names are missing or unreadable", some_of(&self.import.missing)),
            ("glass is buried in, or stuck on, a thick wall that has no opening, and lets no light in", some_of(blind)),
            (
                "rooms are open to the sky",
                some_of(roofless.map(|(room, name)| format!("{name} ({:.0} %)", 100.0 * room.roofless_share))),
            ),
            ("sensors lie inside solids, at these rows", some_of(buried.iter().map(|sensor| sensor + 1))),
            (
                "mirrors beyond the 256 largest planes throw no sun or lamplight",
                some_of((mirrors > 0).then(|| format!("{mirrors} facets"))),
            ),
            (
                "no room was found, so there are no sensors",
                some_of(sensors.points.is_empty().then_some("give some with --sensors or --surfaces")),
            ),
        ];
        lists.into_iter().filter(|(_, list)| !list.is_empty()).map(|(what, list)| format!("{what}: {list}")).collect()
    }

    /// The error for a study in which no light reaches any sensor.
    pub(crate) fn darkness(&self, has_daylight: bool) -> Error {
        let cause = |why: String| format!("no light reaches any sensor in {}: {why}", title(&self.import));
        if !has_daylight {
            let why = if self.emitters.is_empty() {
                "there is no daylight, and no lamp or emitter"
            } else {
                "there is no daylight, and the lamps are hidden or face away"
            };
            return Error::study(
                cause(why.to_owned()),
                "choose a sky with its sun above the horizon, or add lights; an emitter shines from its front",
            );
        } else if let Some(warning) =
            self.warnings().into_iter().find(|warning| warning.starts_with("glass") || warning.starts_with("sensors"))
        {
            return Error::study(cause(warning), "`hemilux check` draws the glass and the sensors");
        } else if self.model().glazing_m2() > 0.0 {
            return Error::study(
                cause("its glass lets none in to them".to_owned()),
                "`hemilux check` draws the glass and the sensors; check --up too",
            );
        }
        let hint = names::glazing_hint(&self.import).unwrap_or_else(|| {
            let mut names = names::of_parts(&self.import).into_iter().flatten();
            let ceiling = names.find(|name| name.to_lowercase().contains("ceil")).unwrap_or("NAME");
            format!(
                "name the glazing with --material 'NAME=glass:0.65'; `hemilux check` lists the names. \
                 Without windows, add light, for example --material '{ceiling}=emit:3000'"
            )
        });
        Error::study(cause(format!("none of its {} materials is glass", self.scene.materials.len())), hint)
    }
}
