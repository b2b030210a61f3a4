//! Windows that are so far away that a pilot pass misses them. They only steer the tiles, and so leave no bias.

use std::f32::consts::FRAC_1_PI;

use formfactor::{ImportanceMap, Viewpoint};
use mesh::Model;
use nalgebra::{Point3, Vector3};
use visibility::{Bounds, Bvh, Ray};

/// A pane's light may come from this far down a corridor or across a floor.
const REACH_M: f32 = 50.0;
/// Pixels find a larger one by themselves.
const MOST_FORM_FACTOR: f32 = 0.004;
/// Of a receiver's light: a pane that may give less is not looked for.
const LEAST_SHARE: f32 = 0.02;
/// Of the open sky's light on the level: what a window passes of the sky, and of what stands before that.
const BRIGHTNESS: [f32; 2] = [0.5, 0.1];
/// Of a group's or a patch's viewpoints.
const MOST_VIEWPOINTS: usize = 3;

struct Pane {
    face: u32,
    middle: Point3<f32>,
    /// The normal times the area.
    area: Vector3<f32>,
}

pub(crate) struct Panes {
    all: Vec<Pane>,
    bvh: Bvh,
}

impl Panes {
    /// Those of a model that are wanted, by their faces.
    pub fn new(model: &Model, is_wanted: impl Fn(u32) -> bool) -> Self {
        let pane = |face: u32| {
            let (facets, own) = (model.facets_by_face.of(face as usize), &model.faces[face as usize]);
            facets.first().filter(|&&first| own.is_large() && model.is_glass(first as usize) && is_wanted(face))?;
            let bounds = facets.iter().map(|&facet| model.facets[facet as usize].bounds(&model.vertices));
            Some(Pane {
                face,
                middle: bounds.fold(Bounds::EMPTY, Bounds::union).centre(),
                area: own.normal * own.area_m2,
            })
        };
        let all: Vec<Pane> = (0..model.faces.len() as u32).filter_map(pane).collect();
        Self { bvh: Bvh::new(&all.iter().map(|own| Bounds::EMPTY.with(own.middle)).collect::<Vec<_>>()), all }
    }

    /// A map with the far panes that some viewpoints see, if any, which are added to `seen`. They have this share of the
    /// open sky's light.
    pub fn added_to(
        &self,
        model: &Model,
        map: &ImportanceMap,
        viewpoints: &[Viewpoint],
        share: f32,
        sky_lux: f32,
        seen: &mut Vec<u32>,
    ) -> Option<ImportanceMap> {
        let least = LEAST_SHARE * share / BRIGHTNESS[0];
        let (first, step) = (
            viewpoints.first().filter(|_| least < MOST_FORM_FACTOR && !self.all.is_empty())?,
            viewpoints.len().div_ceil(MOST_VIEWPOINTS),
        );
        let mut wanted = Vec::new();
        self.bvh.near(&Bounds::EMPTY.with(first.position.into()).padded(REACH_M), |number| {
            let pane = &self.all[number];
            for own in viewpoints.iter().step_by(step) {
                let way = pane.middle.coords - own.position;
                let form_factor =
                    FRAC_1_PI * way.dot(&own.normal) * way.dot(&pane.area).abs() / way.norm_squared().powi(2);
                let ray = Ray { origin: own.position.into(), direction: way.normalize(), far: way.norm() - 0.3 };
                wanted.extend(
                    (least..MOST_FORM_FACTOR).contains(&form_factor).then_some((ray, (pane.face, form_factor))),
                );
            }
        });
        let hits = model.tracer.cast(&wanted.iter().map(|own| own.0).collect::<Vec<_>>());
        let in_sight: Vec<_> = wanted.into_iter().zip(hits).filter(|own| own.1.is_none()).map(|own| own.0).collect();
        seen.extend(in_sight.iter().map(|own| own.1.0));
        let each = (viewpoints.len().div_ceil(step) as f32).recip();
        let spot = |(ray, (_, form_factor)): &(Ray, (u32, f32))| {
            (ray.direction, each * form_factor, sky_lux * BRIGHTNESS[usize::from(ray.direction.z < 0.0)])
        };
        (!in_sight.is_empty()).then(|| map.with_spots(first.normal, in_sight.iter().map(spot)))
    }
}
