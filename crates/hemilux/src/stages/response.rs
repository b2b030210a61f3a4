//! The last stage: form factors that are refined for some light, and applied to it.

use std::sync::Arc;

use rayon::prelude::*;
use scene::Material;
use sky::Daylight;
use transport::{Context, ErrorTarget, Illuminance, Response, SENSORS_PER_BATCH, Sources};

use super::pipeline::Stages;
use crate::error::Result;
use crate::key::Key;

/// The two are solved apart, so that each has the promised accuracy however much brighter the other is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Illuminant {
    Daylight,
    Electric,
}

/// One study under one sky.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub stages: &'a Stages,
    pub daylight: Daylight,
}

/// The light of one illuminant at a study's sensors.
#[derive(Clone)]
pub struct Light {
    pub illuminance: Illuminance,
    refined: Arc<Refined>,
}

/// What a response is refined for.
#[derive(PartialEq)]
struct Plan {
    /// Of the scene, its geometry, the quality and the sampling.
    setting: Key,
    sensors: Key,
    skies: Vec<Daylight>,
    /// How much finer than its quality, so as to serve several cases.
    fineness: f32,
}

struct Refined {
    plan: Plan,
    /// Under the planned light.
    illuminance: Illuminance,
    /// Unless there are too many sensors to keep their rows.
    response: Option<Response>,
}

/// The light of each case, from one set of form factors. Several cases must share their geometry and their sensors,
/// which must be one batch. Earlier work is reused where it is as good.
pub fn illuminate(illuminant: Illuminant, cases: &[Case], earlier: Option<&Light>) -> Result<Vec<Light>> {
    // The darkest case is the one that needs the most care, so the work is planned for it.
    let albedo =
        |case: &&Case| case.stages.scene.materials.iter().map(|own| own.bsdf.albedo().luminance()).sum::<f32>();
    let Some(&Case { stages, .. }) = cases.iter().min_by(|a, b| albedo(a).total_cmp(&albedo(b))) else {
        return Ok(Vec::new());
    };
    let context = match illuminant {
        Illuminant::Daylight => stages.context().without_emitters(),
        Illuminant::Electric => stages.context(),
    };
    let mut skies: Vec<Daylight> = Vec::new();
    for case in cases {
        skies.extend(Some(case.daylight).filter(|sky| !skies.contains(sky)));
    }
    let sources: Vec<Sources> = skies.iter().map(|sky| Sources::new(context.environment, sky)).collect();
    let plan = Plan {
        setting: Key::of((stages.scene.key, stages.geometry.key, stages.study.quality, stages.sampling)),
        sensors: stages.sensors.key,
        skies: skies.clone(),
        fineness: if cases.len() > 1 { ErrorTarget::sharing_factor(&sources) } else { 1.0 },
    };

    let earlier = earlier.map(|light| &light.refined);
    let refined = match earlier.filter(|refined| refined.serves(&plan)) {
        Some(refined) => refined.clone(),
        None => {
            let mean = Sources { is_shared: cases.len() > 1, ..Sources::mean(&sources) };
            Arc::new(Refined::new(context, stages, plan, mean, earlier.map(|refined| &**refined))?)
        }
    };
    let light = |illuminance: Illuminance| Light { illuminance, refined: refined.clone() };
    if cases.len() == 1 && refined.plan.skies == skies && refined.plan.fineness == 1.0 {
        return Ok(vec![light(refined.illuminance.clone())]);
    }

    let response = refined.response.as_ref().expect("only one batch of sensors is shared");
    let under = |(sky, sources): (&Daylight, &Sources)| {
        let members: Vec<usize> = (0..cases.len()).filter(|&case| cases[case].daylight == *sky).collect();
        let materials: Vec<&[Material]> = members.iter().map(|&case| &cases[case].stages.model.materials[..]).collect();
        Ok(members.into_iter().zip(response.apply(context, sources, &materials)?).collect())
    };
    let by_sky: Vec<Vec<(usize, Illuminance)>> = skies.par_iter().zip(&sources).map(under).collect::<Result<_>>()?;
    let mut all: Vec<(usize, Illuminance)> = by_sky.into_iter().flatten().collect();
    all.sort_by_key(|own| own.0);
    // A case that the shared form factors prove too coarse for gets its own.
    let promise_pct = stages.study.quality.promise_pct();
    let kept = |(case, illuminance): (usize, Illuminance)| match illuminance
        .error
        .by_region_pct
        .iter()
        .all(|&pct| pct <= promise_pct)
    {
        true => Ok(light(illuminance)),
        false => Ok(illuminate(illuminant, &cases[case..=case], None)?.remove(0)),
    };
    all.into_iter().map(kept).collect()
}

impl Refined {
    fn new(context: Context, stages: &Stages, plan: Plan, sources: Sources, earlier: Option<&Self>) -> Result<Self> {
        let sensors = stages.sensor_set();
        // Patches that were refined for other sensors may prove fine enough for these.
        let alike = earlier.filter(|earlier| earlier.plan.setting == plan.setting && earlier.plan.skies == plan.skies);
        let moved = alike
            .and_then(|earlier| earlier.response.as_ref())
            .map(|response| Response::at(context, response.transport().clone(), &sensors));
        let response = match moved.transpose()?.filter(|response| response.is_settled(context.tuning)) {
            Some(response) => response,
            None => {
                let target = ErrorTarget::new(stages.study.quality.into()).finer_by(plan.fineness);
                transport::converge(context, sources, sensors, target)?
            }
        };
        let (illuminance, response) = response.measure(context)?;
        Ok(Self { plan, illuminance, response: (stages.sensors.points.len() <= SENSORS_PER_BATCH).then_some(response) })
    }

    /// Form factors for one even sky are as good for another.
    fn serves(&self, plan: &Plan) -> bool {
        let is_alike =
            self.plan.setting == plan.setting && self.plan.sensors == plan.sensors && self.response.is_some();
        self.plan == *plan || (is_alike && self.plan.skies.iter().chain(&plan.skies).all(Daylight::is_even))
    }
}
