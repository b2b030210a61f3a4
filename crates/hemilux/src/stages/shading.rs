//! Prepares a building for working blinds.

use formfactor::Optics;
use mesh::Model;
use rustc_hash::FxHashMap;
use scene::{Bsdf, Material};
use spaces::{Blind, SHADING_GROUPS, Window, Windows};

use super::geometry::Geometry;
use super::pipeline::Stages;
use crate::error::{Error, Result};
use crate::key::Keyed;

/// A pane reaches this far into the wall around its opening.
const OVERLAP_M: f64 = 0.05;

impl Stages {
    /// With a pane that does nothing to the light in each unglazed window, since blinds hang on panes.
    pub fn with_all_glazed(&self) -> Result<Self> {
        let is_bare = |window: &&Window| !window.is_glazed && window.blind != Blind::None;
        if !self.windows().iter().any(|window| is_bare(&window)) {
            return Ok(self.clone());
        }
        let mut scene = (*self.scene).clone();
        let clear = Material {
            origin: "for its blind to hang on".to_owned(),
            ..Material::new("unglazed window", Bsdf::glass(1.0))
        };
        let surface = scene.add_surface(clear);
        let mut polygons = scene.polygons.len() as u32..;
        for window in self.windows().iter().filter(is_bare) {
            scene.add_polygon(
                surface,
                &window.grown(OVERLAP_M).0.iter().map(|&corner| corner.into()).collect::<Vec<_>>(),
            );
        }
        let geometry = Geometry::new(&self.study, &scene, &self.progress)?;
        let model = Model::new(geometry.shape.clone(), &scene.materials);

        let mut of_polygon = FxHashMap::<u32, Vec<u32>>::default();
        for facet in (0..model.facets.len()).filter(|&facet| model.material_on(2 * facet).transmits()) {
            of_polygon.entry(model.facets[facet].polygon).or_default().push(facet as u32);
        }
        let renumbered = |window: &Window| {
            let old = window.facets.iter().map(|&facet| self.model.facets[facet as usize].polygon);
            let own = old.chain(is_bare(&window).then(|| polygons.next()).flatten());
            Window {
                facets: own.filter_map(|polygon| of_polygon.get(&polygon)).flatten().copied().collect(),
                ..window.clone()
            }
        };
        let windows =
            Windows { list: self.windows().iter().map(renumbered).collect(), leaks: self.windows.leaks.clone() };
        let mut glazed = self.clone();
        glazed.scene = Keyed::new((self.scene.key, self.windows.key), scene);
        glazed.geometry = Keyed::new(glazed.scene.key, geometry);
        glazed.windows = Keyed::new(glazed.geometry.key, windows);
        glazed.model = model;
        Ok(glazed)
    }

    /// The shading group of each window, and optics that tell light apart by them.
    pub fn shading_groups(&self) -> Result<(Vec<u8>, Optics)> {
        let groups =
            spaces::shading_groups(self.windows(), self.rooms(), self.study.model.north).map_err(|window| {
                Error::study(
                    format!(
                        "the room of the window '{}' has more than {} groups of blinds",
                        window.name,
                        SHADING_GROUPS - 1
                    ),
                    "give some of its windows the same label",
                )
            })?;
        let of_facets = spaces::groups_of_facets(&self.model, self.windows(), &groups).map_err(|window| {
            Error::study(
                format!(
                    "the window '{}' shares one sheet of glass with a window of another group of blinds",
                    window.name
                ),
                "give both the same label, or split the sheet",
            )
        })?;
        Ok((groups, Optics::new(&self.model).with_shading_groups(of_facets)))
    }
}
