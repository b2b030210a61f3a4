//! The one loop of gathering, solving and refining.

use std::sync::Arc;

use formfactor::Seed;

use crate::coarse::Coarse;
use crate::context::{Context, Result};
use crate::groups::SensorSet;
use crate::pass::{MOST_SAMPLED_TILES, Pass};
use crate::response::Response;
use crate::sources::Sources;
use crate::target::ErrorTarget;
use crate::transport::Transport;

/// Each pass has this many times the tiles of the one before, so all pilot passes cost a quarter of the last.
pub(crate) const GROWTH: f32 = 5.0;
/// Pilot passes before the one that plans for the full density.
const EARLY_PASSES: i32 = 2;
/// After the planned ones, when the error is still too large. This bounds the work at 25 times the plan.
const MOST_EXTRA_PASSES: usize = 2;
/// And no extra pass has more tiles than this, whose rows take a gigabyte.
const MOST_EXTRA_TILES: f32 = 8e6;
/// For sun spots that come to light.
const MOST_RESTARTS: usize = 3;
/// Rooms that are solved apart and still have this many times the error allowed would gain nothing from another draw.
const HOPELESS: f64 = 6.0;

/// A transport on its way to an error target.
pub struct Refinement {
    transport: Transport,
    sensors: SensorSet,
    /// For each region, where only some are solved.
    is_wanted: Option<Vec<bool>>,
    /// What the next pilot pass plans for, as a share of the tiles that should reach the target.
    density: f32,
    extra_passes: usize,
    restarts: usize,
}

pub enum Step {
    Unfinished(Refinement),
    Finished(Response),
}

impl Refinement {
    pub fn new(context: Context, sources: Sources, sensors: SensorSet, target: ErrorTarget) -> Self {
        let transport = Transport::new(context, sources, Arc::default(), target.for_count(sensors.viewpoints.len()));
        Self::of(context, transport, sensors, None)
    }

    fn of(context: Context, transport: Transport, sensors: SensorSet, is_wanted: Option<Vec<bool>>) -> Self {
        let transport = transport.with_sensors(context, &sensors, is_wanted.as_deref());
        Self { transport, sensors, is_wanted, density: GROWTH.powi(-EARLY_PASSES), extra_passes: 0, restarts: 0 }
    }

    /// The patches so far, with their rough light.
    pub fn transport(&self) -> &Transport {
        &self.transport
    }

    /// One pilot pass and, if that planned for the full density, the pass that follows its plan.
    pub fn step(mut self, context: Context) -> Result<Step> {
        if let Some(spots) = self.transport.pilot_pass(context, self.density, self.restarts < MOST_RESTARTS)? {
            let again = Self::of(context, self.transport.blank(context, Arc::new(spots)), self.sensors, self.is_wanted);
            return Ok(Step::Unfinished(Self { restarts: self.restarts + 1, ..again }));
        }
        if self.density < 0.99 {
            return Ok(Step::Unfinished(Self { density: self.density * GROWTH, ..self }));
        }
        let matrix = &mut self.transport.matrix;
        let hit_odds = if matrix.has_direct_light(context) { context.tuning.last_hit_odds } else { 0.0 };
        let mut pass = Pass { hit_odds: hit_odds.min(2.0 * MOST_SAMPLED_TILES / matrix.tiles()), ..Pass::default() };
        matrix.draw_patches(context, &mut pass)?;
        let response = Response::first(context, self.transport, pass)?;
        let excess = response.excess(context.tuning);
        let most_growth =
            GROWTH.min(MOST_EXTRA_TILES.min(response.transport.most_tiles) / response.transport.matrix.tiles());
        if excess <= 1.0 || self.extra_passes == MOST_EXTRA_PASSES || most_growth < 1.5 {
            return Ok(Step::Finished(response));
        }
        // Variance falls as the tiles grow. The factor 2 leaves a margin.
        let density = self.density * (2.0 * excess * excess).min(most_growth);
        Ok(Step::Unfinished(Self {
            transport: response.transport,
            density,
            extra_passes: self.extra_passes + 1,
            ..self
        }))
    }

    /// All planned passes, and the patches' light, with no rows for the sensors.
    pub(crate) fn patches(self, context: Context) -> Result<Transport> {
        let mut transport = self.transport;
        for early in (0..=EARLY_PASSES).rev() {
            transport.pilot_pass(context, GROWTH.powi(-early), false)?;
        }
        transport.coarse = Coarse::default();
        transport.matrix.draw_patches(context, &mut Pass::default())?;
        transport.solve_afresh(context)?;
        Ok(transport)
    }

    fn finish(mut self, context: Context) -> Result<Response> {
        loop {
            match self.step(context)? {
                Step::Unfinished(next) => self = next,
                Step::Finished(response) => return Ok(response),
            }
        }
    }
}

/// Refines until the target is reached, or more passes are not allowed. Regions that still miss it, as dim ones among
/// bright ones do, are then solved apart, by their own light and within a budget.
pub fn converge(context: Context, sources: Sources, sensors: SensorSet, target: ErrorTarget) -> Result<Response> {
    let mut response = Refinement::new(context, sources, sensors.clone(), target).finish(context)?;
    let missed = response.missed(context.tuning, target);
    let first = &response.transport;
    let may_retry = context.tuning.retry_tiles > 0.0 && !first.matrix.sources.is_shared;
    if may_retry && missed.contains(&true) && first.groups.iter().any(|group| !missed[group.region]) {
        let most_tiles = first.matrix.tiles().max(context.tuning.retry_tiles);
        // All sensors of such a room share its error, as they do the door that lights it.
        let finer = ErrorTarget { patches: first.target.patches / 2.0, ..first.target };
        let apart = |context: Context| {
            let blank = first.blank(context, first.matrix.spots.clone());
            let transport = Transport { has_own_floors: true, most_tiles, target: finer, ..blank };
            Refinement::of(context, transport, sensors.clone(), Some(missed.clone())).finish(context)
        };
        let mut again = apart(context)?;
        // A dim room's light comes by few paths, and now and then one of them misleads a whole solve.
        let most_pct = target.most_region_error_pct(context.tuning);
        let worst_pct = |own: &Response| own.errors_pct(context.tuning).into_iter().fold(0.0, f64::max);
        if most_tiles == context.tuning.retry_tiles && (most_pct..HOPELESS * most_pct).contains(&worst_pct(&again)) {
            let other = apart(Context { seed: Seed(context.seed.of([15, 0, 0]) as u32), ..context })?;
            again = if worst_pct(&other) < worst_pct(&again) { other } else { again };
        }
        let errors_pct = response.errors_pct(context.tuning).into_iter().zip(again.errors_pct(context.tuning));
        response.is_superseded = errors_pct
            .zip(missed)
            .zip(response.are_dim())
            .map(|(((first, again), missed), is_dim)| missed && again < if is_dim { 2.0 * first } else { first })
            .collect();
        again.is_superseded = response.is_superseded.iter().map(|own| !own).collect();
        response.retry = Some(Box::new(again));
    }
    Ok(response)
}

#[cfg(test)]
mod tests {
    use std::f32::consts::PI;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use approx::assert_relative_eq;
    use formfactor::{Emitters, Environment, Optics, Seed, Viewpoint};
    use nalgebra::Vector3;
    use scene::{Material, Rgb, Scene};
    use sky::Daylight;

    use super::*;
    use crate::context::{Error, Unwatched, Watcher};
    use crate::response::Illuminance;
    use crate::target::Quality;
    use crate::tuning::Tuning;

    /// A cube of 3 m that faces inward, with or without its top.
    fn in_box<T>(material: Material, is_closed: bool, work: impl FnOnce(Context) -> T) -> T {
        let mut scene = Scene::default();
        let surface = scene.add_surface(material);
        for (_, mut face) in (0..).zip(Scene::box_faces([0.0; 3], [3.0; 3])).filter(|face| is_closed || face.0 != 1) {
            face.reverse();
            scene.add_polygon(surface, &face);
        }
        let model = mesh::repair(&scene);
        let environment = Environment { model: &model, optics: &Optics::new(&model), gpu: None };
        let emitters = &Emitters::new(environment, &[]);
        work(Context { environment, emitters, seed: Seed::default(), tuning: &Tuning::SENSORS, watcher: &Unwatched })
    }

    fn sensors(z: f32) -> SensorSet {
        let at = |k: u8| Vector3::new(0.3 + 0.3 * f32::from(k % 9), 0.3 + 0.3 * f32::from(k / 9), z);
        SensorSet::of_one_region(
            (0..81).map(|k| Viewpoint { position: at(k), normal: Vector3::z(), weight: 1.0 }).collect(),
        )
    }

    fn standard(context: Context, daylight: &Daylight) -> Result<Response> {
        converge(
            context,
            Sources::new(context.environment, daylight),
            sensors(1.0),
            ErrorTarget::new(Quality::Standard),
        )
    }

    fn mean(illuminance: &Illuminance) -> f64 {
        illuminance.lux.iter().sum::<f64>() / illuminance.lux.len() as f64
    }

    #[test]
    fn a_glowing_box_has_its_closed_form_at_any_reflectance_and_any_sensors() {
        let glowing =
            |reflectance| Material { emission: Rgb::grey(100.0 / PI), ..Material::matte("shell", reflectance) };
        in_box(glowing(0.5), true, |context| {
            // Paler walls magnify the noise of form factors that were planned for darker ones.
            let response = converge(
                context,
                Sources::new(context.environment, &Daylight::NIGHT),
                sensors(1.0),
                ErrorTarget::new(Quality::Final),
            );
            let (planned, response) = response.unwrap().measure(context).unwrap();
            assert_relative_eq!(mean(&planned), 200.0, max_relative = 0.005);
            let paler = vec![glowing(0.75); context.environment.model.materials.len()];
            let relit =
                response.apply(context, &Sources::new(context.environment, &Daylight::NIGHT), &[&paler]).unwrap();
            assert_relative_eq!(mean(&relit[0]), 400.0, max_relative = 0.005);
            let moved = Response::at(context, response.into_transport(), &sensors(2.0)).unwrap();
            assert_relative_eq!(mean(&moved.measure(context).unwrap().0), 200.0, max_relative = 0.005);
        });
    }

    #[test]
    fn a_response_is_linear_in_the_sky() {
        in_box(Material::matte("shell", 0.6), false, |context| {
            let (planned, response) = standard(context, &Daylight::overcast(1e4)).unwrap().measure(context).unwrap();
            let brighter = Sources::new(context.environment, &Daylight::overcast(3e4));
            let relit = response.apply(context, &brighter, &[&context.environment.model.materials]).unwrap();
            assert_relative_eq!(mean(&relit[0]), 3.0 * mean(&planned), max_relative = 0.002);
        });
    }

    #[test]
    fn each_step_refines_the_patches_until_the_estimate_is_within_the_promise() {
        in_box(Material::matte("shell", 0.6), false, |context| {
            let sources = Sources::new(context.environment, &Daylight::overcast(1e4));
            let mut step =
                Step::Unfinished(Refinement::new(context, sources, sensors(1.0), ErrorTarget::new(Quality::Standard)));
            let mut counts = Vec::new();
            while let Step::Unfinished(refinement) = step {
                counts.push(refinement.transport().matrix().patches.count());
                step = refinement.step(context).unwrap();
            }
            assert!(counts.len() >= 3 && counts.is_sorted() && counts[2] > counts[0], "{counts:?}");
            let Step::Finished(response) = step else { unreachable!() };
            assert!((0.1..2.0).contains(&response.measure(context).unwrap().0.error.pct));
        });
    }

    #[test]
    fn a_watcher_can_cancel_the_work() {
        struct Impatient(AtomicUsize);
        impl Watcher for Impatient {
            fn begin(&self, _: &'static str) -> Result<()> {
                Ok(())
            }
            fn expect(&self, _: usize) {}
            fn advance(&self, _: usize) -> Result<()> {
                if self.0.fetch_add(1, Relaxed) < 20 { Ok(()) } else { Err(Error::Cancelled) }
            }
        }
        in_box(Material::matte("shell", 0.6), false, |context| {
            let context = Context { watcher: &Impatient(AtomicUsize::new(0)), ..context };
            assert!(matches!(standard(context, &Daylight::overcast(1e4)), Err(Error::Cancelled)));
        });
    }
}
