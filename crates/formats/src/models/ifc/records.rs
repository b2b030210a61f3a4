//! The records of an IFC file, and what its relations say of each product.

use std::path::Path;
use std::sync::Arc;

use ifc_lite_core::{
    AttributeValue, DecodedEntity, EntityDecoder, EntityIndex, EntityScanner, IfcType, ifc_type_from_keyword,
};
use rustc_hash::FxHashMap;

use crate::error::Error;

/// Of aggregates, and of materials within sets within usages.
const MOST_NESTING: usize = 16;

pub struct Records<'a> {
    path: &'a Path,
    text: &'a str,
    pub index: Arc<EntityIndex>,
    decoder: EntityDecoder<'a>,
    /// In the order of the file.
    pub products: Vec<DecodedEntity>,
    pub contexts: Vec<DecodedEntity>,

    pub has_project: bool,
    /// By the record that each is about.
    pub wholes: FxHashMap<u32, u32>,
    pub openings: FxHashMap<u32, Vec<u32>>,
    pub hosts: FxHashMap<u32, u32>,
    pub filled: FxHashMap<u32, u32>,
    types: FxHashMap<u32, u32>,
    materials: FxHashMap<u32, u32>,
    property_sets: FxHashMap<u32, Vec<u32>>,
    classifications: FxHashMap<u32, u32>,
}

/// An attribute that is text, without the blanks around it.
pub fn text_of(record: &DecodedEntity, attribute: usize) -> &str {
    record.get_string(attribute).unwrap_or_default().trim()
}

/// What an attribute refers to, be it one record or a list.
pub fn references(record: &DecodedEntity, attribute: usize) -> Vec<u32> {
    record.get_ref(attribute).map(|own| vec![own]).or_else(|| record.get_refs(attribute)).unwrap_or_default()
}

/// Whether any attribute is this value of an enumeration.
pub fn says(record: &DecodedEntity, value: &str) -> bool {
    record.attributes.iter().any(|own| own.as_enum() == Some(value))
}

impl<'a> Records<'a> {
    pub fn new(path: &'a Path, text: &'a str) -> Result<Self, Error> {
        let at = |start: usize, cause: String| {
            Error::at_line(path, 1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..start]).count(), cause)
        };
        let (mut index, mut classes, mut wanted) = (EntityIndex::default(), FxHashMap::default(), Vec::new());
        let mut scanner = EntityScanner::new(text);
        while let Some((id, keyword, start, end)) = scanner.next_entity() {
            if index.insert(id, (start, end)).is_some_and(|old| text.get(old.0..old.1) != text.get(start..end)) {
                return Err(at(start, format!("#{id} is defined twice")));
            }
            let is_wanted = *classes.entry(keyword).or_insert_with(|| {
                use IfcType::*;
                let roots = [IfcProduct, IfcProject, IfcRelationship, IfcGeometricRepresentationContext];
                roots.into_iter().any(|root| ifc_type_from_keyword(keyword).is_subtype_of(root))
            });
            wanted.extend(is_wanted.then_some((start, end)));
        }
        if let Some(start) = scanner.malformed_record_start().or(scanner.skipped_oversized_id_starts().first().copied())
        {
            return Err(at(start, "this record is damaged".to_owned()));
        }
        let index = Arc::new(index);
        let decoder = EntityDecoder::with_arc_index(text, index.clone());
        let (products, contexts, has_project) = Default::default();
        let (wholes, openings, hosts, filled, types, materials, property_sets, classifications) = Default::default();
        let mut own = Self {
            path,
            text,
            index,
            decoder,
            products,
            contexts,
            has_project,
            wholes,
            openings,
            hosts,
            filled,
            types,
            materials,
            property_sets,
            classifications,
        };
        for (start, end) in wanted {
            let record = own
                .decoder
                .decode_at_uncached(start, end)
                .map_err(|_| at(start, "this record is damaged".to_owned()))?;
            own.add(record).map_err(|id| {
                at(start, format!("the file is incomplete: #{id} is a part of the building, and is not there"))
            })?;
        }
        Ok(own)
    }

    /// Fails with a part of the building that is not in the file.
    fn add(&mut self, record: DecodedEntity) -> Result<(), u32> {
        let (first, second) = (references(&record, 4), references(&record, 5));
        let pairs = || first.iter().flat_map(|&first| second.iter().map(move |&second| (first, second)));
        let lost = first.iter().chain(&second).find(|id| !self.index.contains_key(id)).map_or(Ok(()), |id| Err(*id));
        match record.ifc_type {
            IfcType::IfcRelAggregates => self.wholes.extend(lost.map(|()| pairs().map(|(whole, part)| (part, whole)))?),
            IfcType::IfcRelContainedInSpatialStructure => lost?,
            IfcType::IfcRelVoidsElement => {
                lost?;
                pairs().for_each(|(host, opening)| self.openings.entry(host).or_default().push(opening));
                self.hosts.extend(pairs().map(|(host, opening)| (opening, host)));
            }
            IfcType::IfcRelFillsElement => self.filled.extend(pairs().map(|(opening, filler)| (filler, opening))),
            IfcType::IfcRelDefinesByType => self.types.extend(pairs()),
            IfcType::IfcRelAssociatesMaterial => self.materials.extend(pairs()),
            IfcType::IfcRelAssociatesClassification => self.classifications.extend(pairs()),
            IfcType::IfcRelDefinesByProperties => {
                pairs().for_each(|(own, set)| self.property_sets.entry(own).or_default().push(set))
            }
            IfcType::IfcProject => self.has_project = true,
            IfcType::IfcGeometricRepresentationContext => self.contexts.push(record),

            ref class if class.is_subtype_of(IfcType::IfcProduct) => self.products.push(record),
            _ => {}
        }
        Ok(())
    }

    pub fn get(&self, id: u32) -> Option<DecodedEntity> {
        let &(start, end) = self.index.get(&id)?;
        self.decoder.decode_at_uncached(start, end).ok()
    }

    pub fn follow(
        &self,
        record: &DecodedEntity,
        attribute: usize,
    ) -> impl Iterator<Item = DecodedEntity> + use<'_, 'a> {
        references(record, attribute).into_iter().filter_map(|id| self.get(id))
    }

    pub fn error(&self, cause: &str) -> Error {
        Error::in_file(self.path, cause)
    }

    pub fn text(&self) -> &'a str {
        self.text
    }

    /// What a product is a part of, from the nearest upward.
    pub fn wholes_of(&self, id: u32) -> impl Iterator<Item = DecodedEntity> {
        std::iter::successors(self.wholes.get(&id), |id| self.wholes.get(id))
            .take(MOST_NESTING)
            .filter_map(|&id| self.get(id))
    }

    pub fn type_of(&self, id: u32) -> Option<DecodedEntity> {
        self.get(*self.types.get(&id)?)
    }

    pub fn classification_of(&self, id: u32) -> Option<String> {
        self.get(*self.classifications.get(&id)?).map(|own| text_of(&own, 2).to_owned())
    }

    /// The names of a product's materials, or else of its type's.
    pub fn materials_of(&self, id: u32) -> Vec<String> {
        let own = self.materials.get(&id).or_else(|| self.materials.get(self.types.get(&id)?));
        let (mut names, mut level) = (Vec::new(), Vec::from_iter(own.copied()));
        for _ in 0..MOST_NESTING {
            level.sort_unstable();
            level.dedup();
            for record in std::mem::take(&mut level).into_iter().filter_map(|id| self.get(id)) {
                match record.ifc_type {
                    IfcType::IfcMaterial => names.push(text_of(&record, 0).to_owned()),
                    ref class if class.name().starts_with("IfcMaterial") => {
                        level.extend((0..record.attributes.len()).flat_map(|own| references(&record, own)))
                    }
                    _ => {}
                }
            }
        }
        names
    }

    /// A product's single values and then its type's, by their names in lower case and without blanks.
    pub fn properties_of(&self, id: u32) -> Vec<(String, AttributeValue)> {
        let of_type = self.type_of(id).map_or(Vec::new(), |own| references(&own, 5));
        let sets = self.property_sets.get(&id).into_iter().flatten().chain(&of_type).filter_map(|&set| self.get(set));
        let all = sets.filter(|set| set.ifc_type == IfcType::IfcPropertySet).flat_map(|set| self.follow(&set, 4));
        all.filter_map(|own| Some((scene::words(text_of(&own, 0)).concat(), own.get(2)?.clone()))).collect()
    }

    /// Whether a product has a representation that is meant to be solid.
    pub fn has_body(&self, product: &DecodedEntity) -> bool {
        const DRAWINGS: &str = "axis footprint plan box annotation* profile boundary walkingline clearance reference cog lighting \
            *curve* geometricset boundingbox point*";
        let is_body = |own: DecodedEntity| {
            [1, 2].iter().all(|&word| !scene::is_among(DRAWINGS, &text_of(&own, word).to_lowercase()))
        };
        let is_body = |id: &u32| self.get(*id).is_none_or(is_body);
        product
            .get_ref(6)
            .is_some_and(|shape| self.get(shape).is_none_or(|shape| references(&shape, 2).iter().any(is_body)))
    }
}
