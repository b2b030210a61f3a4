//! Surfaces and materials from an IFC's elements.

use std::sync::Arc;

use ifc_lite_core::{DecodedEntity, IfcType};
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use scene::{Bsdf, Element, Material, Rgb, Scene, Standing, Surface};

use super::bodies::{Bodies, Part};
use super::classes::{Class, is};
use super::glazing::{Evidence, Glass};
use super::records::{Records, text_of};
use super::solids::{is_uncut, plane_of, shadow};
use crate::import::Provenance;

/// An element, with the products that are its parts if it is a window or a door.
struct Assembly<'a> {
    product: &'a DecodedEntity,
    class: Class,
    wholes: Vec<DecodedEntity>,
    members: Vec<&'a DecodedEntity>,
}

/// What comes of one.
struct Built {
    element: Element,
    class: Class,
    parts: Vec<(Part, Material)>,
    provenance: Provenance,
}

pub fn scene(records: &Records, bodies: &Bodies, provenance: &mut Provenance) -> Scene {
    let by_id: FxHashMap<u32, &DecodedEntity> = records.products.iter().map(|own| (own.id, own)).collect();
    let mut assemblies = IndexMap::<u32, Assembly>::new();
    let wholes_of = |id: u32| records.wholes_of(id).filter(|own| is(own, &[IfcType::IfcElement])).collect::<Vec<_>>();
    for member in &records.products {
        let wholes = wholes_of(member.id);
        if Class::of(member, &wholes).is_none() {
            continue;
        }
        let owner = wholes.iter().find(|own| is(own, &[IfcType::IfcWindow, IfcType::IfcDoor]));
        let product = owner.and_then(|own| by_id.get(&own.id).copied()).unwrap_or(member);
        let wholes = wholes_of(product.id);
        let class = Class::of(product, &wholes).unwrap_or(Class::Other);
        assemblies
            .entry(product.id)
            .or_insert(Assembly { product, class, wholes, members: Vec::new() })
            .members
            .push(member);
    }
    let has_parts: FxHashSet<u32> = records.wholes.values().copied().collect();
    let assemblies: Vec<Assembly> = assemblies.into_values().collect();
    let all: Vec<Built> =
        assemblies.par_iter().map(|own| own.build(records, bodies, has_parts.contains(&own.product.id))).collect();

    let (mut scene, mut numbers) = (Scene::default(), FxHashMap::default());
    for Built { element, class, mut parts, provenance: own } in all {
        provenance.append(own);
        if parts.is_empty() && element.loss.is_some() {
            // Patterns must still find it.
            parts.push((Part::default(), Material::new(&element.tags[0], Bsdf::by_facing())));
        }
        let element = Arc::new(element);
        let mut surfaces = FxHashMap::default();
        for (part, material) in parts {
            let key = (
                material.name.clone(),
                material.bsdf.description.clone(),
                material.origin.clone(),
                material.bsdf.albedo().0.map(f32::to_bits),
            );
            let material = *numbers.entry(key).or_insert_with(|| {
                scene.materials.push(material);
                scene.materials.len() as u32 - 1
            });
            let surface = *surfaces.entry(material).or_insert_with(|| {
                scene.surfaces.push(Surface {
                    material,
                    role: class.role(),
                    material_name: scene.materials[material as usize].name.clone(),
                    group: element.name.clone(),
                    object: part.layer,
                    element: Some(element.clone()),
                    ..Surface::default()
                });
                scene.surfaces.len() as u32 - 1
            });
            scene.add_triangles(surface, &part.triangles);
        }
    }
    scene
}

/// A product's class, and those that it is a kind of.
fn classes(product: &DecodedEntity) -> impl Iterator<Item = String> {
    let all = std::iter::successors(Some(product.ifc_type.clone()), IfcType::parent);
    all.take_while(|own| !matches!(own, IfcType::IfcElement | IfcType::IfcProduct)).map(|own| own.name().to_owned())
}

impl Assembly<'_> {
    /// Revit's names are a family, a type and a number, and say less than the mark on the drawings.
    fn name(&self, mark: Option<&str>) -> String {
        let (own, class) = (text_of(self.product, 2), self.product.ifc_type.name().trim_start_matches("Ifc"));
        match own.rsplit_once(':') {
            Some((_, number)) if matches!(self.class, Class::Window | Class::Door) => {
                format!("{class} {}", mark.unwrap_or(number))
            }
            _ if own.is_empty() => format!("{class} #{}", self.product.id),
            _ => own.to_owned(),
        }
    }

    /// For a window or a door without a shape: its opening, in the middle of its wall.
    fn stand_in(&self, records: &Records, bodies: &Bodies) -> Option<Part> {
        let opening = *records.filled.get(&self.product.id)?;
        let plane = plane_of(&bodies.triangles(*records.hosts.get(&opening)?))?;
        let triangles: Vec<_> =
            shadow(&plane, &bodies.triangles(opening)).iter().flat_map(|own| own.triangles()).collect();
        (!triangles.is_empty()).then(|| Part { triangles, ..Part::default() })
    }

    /// Why a room that it encloses might be open, or dark.
    fn loss(&self, records: &Records, bodies: &Bodies, is_empty: bool) -> Option<&'static str> {
        let id = self.product.id;
        let openings = records.openings.get(&id).map_or(&[][..], Vec::as_slice);
        if self.members.iter().any(|own| bodies.is_partial(own.id)) {
            return Some(if is_empty { "its shape cannot be read" } else { "some of its shape cannot be read" });
        } else if is_empty {
            // An opening may take all of a wall.
            return (openings.is_empty() && self.members.iter().any(|own| records.has_body(own)))
                .then_some("its shape cannot be read");
        }
        let host = if openings.is_empty() { Vec::new() } else { bodies.triangles(id) };
        let is_lost = |&opening: &u32| match bodies.triangles(opening) {
            own if own.is_empty() => bodies.is_partial(opening),
            own => is_uncut(&host, &own),
        };
        openings.iter().any(is_lost).then_some("an opening could not be cut in it")
    }

    fn build(&self, records: &Records, bodies: &Bodies, has_parts: bool) -> Built {
        let (id, class) = (self.product.id, self.class);
        let properties: Vec<_> = match class.is_glazing() || matches!(class, Class::Overhead | Class::Slab) {
            true => self
                .wholes
                .iter()
                .map(|own| own.id)
                .chain([id])
                .rev()
                .flat_map(|own| records.properties_of(own))
                .collect(),
            false => Vec::new(),
        };
        let mark = properties
            .iter()
            .filter(|own| own.0 == "mark")
            .find_map(|own| own.1.as_string())
            .filter(|own| !own.is_empty());
        let name = self.name(mark);
        let of_type = records.type_of(id).map(|own| text_of(&own, 2).to_owned());
        let names: Vec<String> =
            [2, 4].map(|own| text_of(self.product, own).to_owned()).into_iter().chain(of_type).collect();
        let materials: Vec<String> = self.members.iter().flat_map(|own| records.materials_of(own.id)).collect();

        let mut provenance = Provenance::default();
        let mut parts: Vec<Part> =
            self.members.iter().filter_map(|own| bodies.parts.get(&own.id)).flatten().cloned().collect();
        let mut loss = self.loss(records, bodies, parts.is_empty());
        if parts.is_empty()
            && let Some(part) = self.stand_in(records, bodies)
        {
            provenance.warn("these windows and doors have no shape, and fill their openings as plain sheets", &name);
            (parts, loss) = (vec![part], None);
        }
        // A window does without its handle.
        let is_vital = class.encloses() && (parts.is_empty() || !class.is_glazing());
        if loss.is_some() && !is_vital {
            provenance.warn("some or all of the shape of these elements cannot be read", &name);
        } else if loss.is_none() && parts.is_empty() && class.encloses() && !has_parts {
            provenance.warn("these elements have no shape in the file", &name);
        }

        let evidence = Evidence { class, names: &names, materials: &materials, properties: &properties };
        let (parts, unframed) = evidence.sort(parts);
        let is_called_glass = |name: &String| scene::says_glass(name);
        let may_be_glass = parts.iter().any(|own| is_called_glass(&own.0.style))
            || (!materials.is_empty() && materials.iter().all(is_called_glass));
        if may_be_glass && class.encloses() && parts.iter().all(|own| own.1.is_none()) {
            provenance.warn("these elements are taken as opaque, though their materials are named after glass", &name);
        }
        let with_material = |(part, glass): (Part, Option<Glass>)| {
            let material = self.material(&part, glass, &evidence, unframed);
            (part, material)
        };
        let parts = parts.into_iter().map(with_material).collect();
        let tags = classes(self.product)
            .chain(self.wholes.iter().flat_map(classes))
            .chain(names.clone())
            .chain(materials.clone());
        let element = Element {
            tags: tags.chain([text_of(self.product, 0).to_owned(), format!("#{id}")]).collect(),
            is_window: matches!(class, Class::Window | Class::Door),
            loss: loss.filter(|_| is_vital).map(str::to_owned),
            states: None,
            whole: self.wholes.last().map(|own| own.id),
            name,
        };
        Built { element, class, parts, provenance }
    }

    fn material(&self, part: &Part, glass: Option<Glass>, evidence: &Evidence, unframed: f64) -> Material {
        let class = self.product.ifc_type.name();
        let named = |other: String| if part.style.is_empty() { other } else { part.style.clone() };
        let Some(glass) = glass else {
            let colour = part.colour.map_or(Rgb::WHITE, |[r, g, b, _]| Rgb([r, g, b].map(|own| own.clamp(0.0, 1.0))));
            let bsdf = if self.class.goes_by_facing() { Bsdf::by_facing_in(colour) } else { Bsdf::upright_in(colour) };
            // A frame that is styled as its pane must not answer to the pane's name.
            let name = if self.class.is_glazing() && scene::says_glass(&part.style) {
                format!("{class} frame")
            } else {
                named(class.to_owned())
            };
            return Material { origin: class.to_owned(), ..Material::new(&name, bsdf) };
        };
        let (transmittance, is_given) = evidence.transmittance();
        let why = match glass {
            Glass::Named => "its name",
            Glass::SeeThrough => "its transparency",
            Glass::ByShape => "its shape",
        };
        let is_doubtful = !self.class.is_glazing() && self.class != Class::Furniture;
        Material {
            origin: if is_given {
                format!("{class}, with its visible transmittance")
            } else {
                format!("{class}, by {why}")
            },
            standing: if is_doubtful { Standing::ShownClear } else { Standing::Stated },
            ..Material::new(
                &if glass == Glass::ByShape { "Glass".to_owned() } else { named("Glass".to_owned()) },
                Bsdf::tinted_glass(transmittance, unframed, Rgb::WHITE),
            )
        }
    }
}
