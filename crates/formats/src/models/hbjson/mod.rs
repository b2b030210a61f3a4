//! Honeybee's models.

mod geometry;
mod materials;
mod schema;
mod states;

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use scene::{
    Element, Frame, Lens, Point, Role, Scene, Sensor, SensorGrid, Space, SpaceKind, Surface, UniqueNames, Vector, View,
};

use super::planar::{Figure, area_vector};
use crate::error::Error;
use crate::import::{Format, Import, Provenance, Reader};
use crate::text::{quoted, read_text};
use materials::{DETACHED, Materials, STATE_SHADE, Slot};
use schema::{FaceType, Geometry, Model, Object, Typed, Units};

pub static FORMAT: Format = Format { extensions: &["hbjson"], read: Reader::Each(read), companions: |_| Vec::new() };

pub fn is_honeybee(path: &Path) -> bool {
    read_text(path).is_ok_and(|text| serde_json::from_str(&text).is_ok_and(|own: Typed| own.r#type == "Model"))
}

fn read(path: &Path) -> Result<Import, Error> {
    let model: Model = serde_json::from_str(&read_text(path)?)
        .map_err(|error| Error::of_json(path, if error.is_eof() { "the file is cut short: " } else { "" }, &error))?;
    if model.r#type != "Model" {
        return Err(Error::in_file(path, format!("its type is {}, and not a Honeybee Model", quoted(&model.r#type))));
    }
    let materials = Materials::new(path, &model.properties.radiance);
    let mut builder = Builder {
        scene: Scene::default(),
        provenance: Provenance::default(),
        materials,
        room: None,
        twins: FxHashSet::default(),
    };
    builder.add_model(&model).map_err(|cause| Error::in_file(path, cause))?;
    let metres_per_unit = match model.units.unwrap_or(Units::Meters) {
        Units::Meters => 1.0,
        Units::Millimeters => 0.001,
        Units::Centimeters => 0.01,
        Units::Feet => 0.3048,
        Units::Inches => 0.0254,
    };
    let Builder { scene, provenance, materials, .. } = builder;
    Ok(Import {
        scene: Scene { materials: materials.list, ..scene },
        frame: Some(Frame { metres_per_unit, ..Frame::METRES }),
        provenance,
    })
}

struct Builder<'a> {
    scene: Scene,
    provenance: Provenance,
    materials: Materials<'a>,
    /// That is being added.
    room: Option<&'a Object>,
    /// Apertures and doors between rooms that have been added from the other side.
    twins: FxHashSet<String>,
}

fn within(object: &Object) -> impl Fn(String) -> String {
    |cause| format!("in {}, {cause}", quoted(&object.identifier))
}

impl<'a> Builder<'a> {
    fn add_model(&mut self, model: &'a Model) -> Result<(), String> {
        let mut names = UniqueNames::default();
        for room in &model.rooms {
            self.room = Some(room);
            room.faces.iter().try_for_each(|face| self.add_face(face))?;
            self.add_shades(room)?;
            self.add_space(room, &names.take(room.name()))?;
        }
        self.room = None;
        model.orphaned_faces.iter().try_for_each(|face| self.add_face(face))?;
        model.orphaned_apertures.iter().try_for_each(|own| self.add_opening(own, false, true))?;
        model.orphaned_doors.iter().try_for_each(|own| self.add_opening(own, true, true))?;
        for (shades, is_usually_detached) in [(&model.orphaned_shades, false), (&model.shade_meshes, true)] {
            for shade in shades {
                let is_detached = shade.is_detached.unwrap_or(is_usually_detached);
                self.add_shade(shade, if is_detached { DETACHED } else { ("shade_set", "exterior") })?;
            }
        }
        let (library, mut names) = (&model.properties.radiance, UniqueNames::default());
        self.scene.grids = library.sensor_grids.iter().map(|own| grid(own, &mut names)).collect::<Result<_, _>>()?;
        self.scene.grids.retain(|grid| !grid.sensors.is_empty());
        self.scene.views = library.views.iter().map(view).collect();
        Ok(())
    }

    fn set(&self) -> Option<&'a str> {
        self.room?.properties.radiance.modifier_set.as_deref()
    }

    /// An object that has states is drawn in the first.
    fn add(
        &mut self,
        object: &Object,
        cut: &[&Geometry],
        slot: Slot,
        role: Role,
        element: Element,
    ) -> Result<(), String> {
        let own = &object.properties.radiance;
        let modifier = own.states.first().and_then(|state| state.modifier.as_deref()).or(own.modifier.as_deref());
        let figures = object.geometry.figures(cut).map_err(within(object))?;
        let material = self.materials.number(modifier, self.set(), slot)?;
        let tags = element.tags.into_iter().chain([object.identifier.clone()]).collect();
        self.add_figures(&figures, material, role, Element { name: object.name().to_owned(), tags, ..element });
        for shade in own.states.first().iter().flat_map(|state| &state.shades) {
            let material = self.materials.number(shade.modifier.as_deref(), None, STATE_SHADE)?;
            let element = Element { name: shade.identifier.clone(), ..tagged("Shade") };
            self.add_figures(&shade.geometry.figures(&[]).map_err(within(object))?, material, Role::Unknown, element);
        }
        self.add_shades(object)
    }

    fn add_figures(&mut self, figures: &[Figure], material: Option<u32>, role: Role, element: Element) {
        let Some(material) = material else { return };
        // A room's faces point out of it. Where two rooms meet, each must see its own.
        let is_turned = self.room.is_some() && element.tags[0] != "Shade";
        for mut corners in figures.iter().flat_map(Figure::polygons) {
            if is_turned {
                corners.reverse();
            }
            Arc::make_mut(&mut self.scene.polygons).push(self.scene.surfaces.len() as u32, corners);
        }
        self.scene.surfaces.push(Surface {
            material,
            role,
            material_name: self.materials.list[material as usize].name.clone(),
            group: element.name.clone(),
            object: self.room.map_or("", Object::name).to_owned(),
            element: Some(Arc::new(element)),
            ..Surface::default()
        });
    }

    fn add_face(&mut self, face: &Object) -> Result<(), String> {
        let kind = face.face_type.ok_or_else(|| within(face)("there is no face_type".to_owned()))?;
        let (part, role) = match kind {
            FaceType::AirBoundary if face.properties.radiance.modifier.is_none() => return self.add_shades(face),
            FaceType::Wall | FaceType::AirBoundary => ("wall_set", Role::Unknown),
            FaceType::Floor => ("floor_set", Role::Slab),
            FaceType::RoofCeiling => ("roof_ceiling_set", Role::Roof),
        };
        let cut: Vec<&Geometry> = face.apertures.iter().chain(&face.doors).map(|own| &own.geometry).collect();
        let side = if face.is_outdoors() { "exterior" } else { "interior" };
        self.add(face, &cut, (part, side), role, tagged(&format!("{kind:?}")))?;
        face.apertures.iter().try_for_each(|own| self.add_opening(own, false, kind == FaceType::Wall))?;
        face.doors.iter().try_for_each(|own| self.add_opening(own, true, kind == FaceType::Wall))
    }

    fn add_opening(&mut self, own: &Object, is_door: bool, is_in_wall: bool) -> Result<(), String> {
        if self.twins.contains(&own.identifier) {
            return self.add_shades(own);
        }
        self.twins.extend(own.boundary_condition.boundary_condition_objects.first().cloned());
        let key = match (is_door, own.boundary_condition.r#type != "Surface") {
            (true, true) if own.is_glass => "exterior_glass",
            (true, false) if own.is_glass => "interior_glass",
            (_, false) => "interior",
            (true, true) => {
                if is_in_wall {
                    "exterior"
                } else {
                    "overhead"
                }
            }
            (false, true) if own.is_operable => "operable",
            (false, true) => {
                if is_in_wall {
                    "window"
                } else {
                    "skylight"
                }
            }
        };
        let slot = (if is_door { "door_set" } else { "aperture_set" }, key);
        let set = self.set();
        let states = states::of(own, &mut self.materials, set, slot)?;
        self.add(
            own,
            &[],
            slot,
            Role::Unknown,
            Element { is_window: true, states, ..tagged(if is_door { "Door" } else { "Aperture" }) },
        )
    }

    fn add_shades(&mut self, parent: &Object) -> Result<(), String> {
        parent.indoor_shades.iter().try_for_each(|own| self.add_shade(own, ("shade_set", "interior")))?;
        parent.outdoor_shades.iter().try_for_each(|own| self.add_shade(own, ("shade_set", "exterior")))
    }

    fn add_shade(&mut self, shade: &Object, slot: Slot) -> Result<(), String> {
        if shade.properties.radiance.states.len() > 1 {
            self.provenance.note("shades that stay in the first of their states", shade.name());
        }
        self.add(shade, &[], slot, if slot == DETACHED { Role::Context } else { Role::Furniture }, tagged("Shade"))
    }

    fn add_space(&mut self, room: &Object, name: &str) -> Result<(), String> {
        if room.multiplier > 1.0 {
            self.provenance.warn("these rooms count once in the project's figures, whatever their multipliers", name);
        }
        let program = room.properties.energy.program_type.as_str().and_then(|own| own.rsplit("::").next());
        let lying = |face: &&Object| {
            let area = area_vector(&geometry::points(&face.geometry.boundary).unwrap_or_default());
            face.face_type == Some(FaceType::AirBoundary) && area.z < -0.9 * area.norm()
        };
        let has_floor = room.faces.iter().any(|face| face.face_type == Some(FaceType::Floor));
        let floors = room
            .faces
            .iter()
            .filter(|face| if has_floor { face.face_type == Some(FaceType::Floor) } else { lying(face) });
        let count = self.scene.spaces.len();
        for face in floors {
            for Figure(mut rings) in face.geometry.figures(&[]).map_err(within(face))? {
                let z = rings[0].iter().map(|corner| corner.z).fold(f64::MAX, f64::min);
                rings.iter_mut().flatten().for_each(|corner| corner.z = z);
                self.scene.spaces.push(Space {
                    name: name.to_owned(),
                    outline: rings.remove(0),
                    holes: rings,
                    storey: room.story.clone(),
                    categories: program.into_iter().map(str::to_owned).collect(),
                    kind: if room.exclude_floor_area || !has_floor { SpaceKind::Void } else { SpaceKind::Room },
                    ..Space::default()
                });
            }
        }
        if self.scene.spaces.len() == count {
            self.provenance.warn("these rooms have no floor, and get no figures", name);
        }
        Ok(())
    }
}

fn tagged(class: &str) -> Element {
    Element { tags: vec![class.to_owned()], ..Element::default() }
}

fn grid(own: &schema::Grid, names: &mut UniqueNames) -> Result<SensorGrid, String> {
    let name = names.take(if own.display_name.is_empty() { &own.identifier } else { &own.display_name });
    let sensor = |sensor: &schema::Sensor| {
        let normal = Vector::from(sensor.dir).try_normalize(1e-30).ok_or("a sensor has no direction")?;
        Ok(Sensor { position: geometry::points(&[sensor.pos])?[0], normal })
    };
    let within = |cause: String| format!("in the grid {}, {cause}", quoted(&name));
    let sensors = own.sensors.iter().map(sensor).collect::<Result<Vec<_>, _>>().map_err(within)?;
    let cells = (own.mesh.faces.len() == sensors.len() && !sensors.is_empty())
        .then(|| own.mesh.figures(&[]))
        .transpose()
        .map_err(within)?;
    Ok(SensorGrid { areas: cells.iter().flatten().map(Figure::area).collect(), name, sensors })
}

fn view(own: &schema::View) -> View {
    let size = [own.h_size, own.v_size].map(|size| size.filter(|size| *size > 0.0).unwrap_or(60.0));
    let lens = match own.view_type.unwrap_or('v') {
        'l' => Lens::Parallel { size },
        'v' if size.iter().all(|angle| *angle < 170.0) => Lens::Perspective { angles_deg: size },
        _ => Lens::Fisheye,
    };
    View {
        name: own.identifier.clone(),
        eye: Point::from(own.position),
        forward: own.direction.into(),
        up: own.up_vector.into(),
        lens,
    }
}
