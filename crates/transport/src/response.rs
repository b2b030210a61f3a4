//! Light as a linear map from sources to sensors.

use formfactor::Rows;
use scene::Rgb;
use solver::{Convergence, Diverged};

use crate::context::{Context, Error, Result};
use crate::estimate::{Estimate, Evidence, Squares, excess, means};
use crate::groups::SensorSet;
use crate::pass::Pass;
use crate::patch_light::{EnergyBalance, PatchLight};
use crate::sensor_rows::SensorBatch;
use crate::target::ErrorTarget;
use crate::transport::Transport;
use crate::tuning::Tuning;

/// A transport with the rows of one batch of its sensors. Up to [`SENSORS_PER_BATCH`](crate::sensor_rows::SENSORS_PER_BATCH), that is all.
pub struct Response {
    pub(crate) transport: Transport,
    pub(crate) batch: SensorBatch,
    evidence: Vec<Evidence>,
    /// Regions that missed their target among the others, solved apart.
    pub(crate) retry: Option<Box<Response>>,
    /// For each region: whether another response has better rows for it.
    pub(crate) is_superseded: Vec<bool>,
}

/// The light at every sensor.
#[derive(Clone, Debug)]
pub struct Illuminance {
    pub lux: Vec<f64>,
    pub error: Estimate,
    pub convergence: Convergence,
    pub energy: EnergyBalance,
}

impl Response {
    pub(crate) fn first(context: Context, mut transport: Transport, last_pass: Pass) -> Result<Self> {
        let batch = transport.gather_batch(context, 0, last_pass)?;
        let is_superseded = vec![false; transport.floors_lux.len()];
        Ok(Self { evidence: transport.evidence(context, &batch), transport, batch, retry: None, is_superseded })
    }

    /// At other sensors than a transport was refined for. [`is_settled`](Self::is_settled) tells if it is fit for them.
    pub fn at(context: Context, transport: Transport, sensors: &SensorSet) -> Result<Self> {
        let mut transport = transport.with_sensors(context, sensors, None);
        transport.probe_again(context)?;
        Self::first(context, transport, Pass::default())
    }

    /// Whether the patches are within their error target, and no region is far from it.
    pub fn is_settled(&self, tuning: &Tuning) -> bool {
        self.excess(tuning) <= 1.0 && !self.missed(tuning, self.transport.target).contains(&true)
    }

    pub(crate) fn excess(&self, tuning: &Tuning) -> f32 {
        let Transport { target, floors_lux, has_own_floors, .. } = &self.transport;
        excess(tuning, *target, &self.evidence, floors_lux, if *has_own_floors { 0.0 } else { tuning.hard_regions })
    }

    /// For each region: whether it misses the target, or is so dim that the work was not planned for it.
    pub(crate) fn missed(&self, tuning: &Tuning, target: ErrorTarget) -> Vec<bool> {
        let most_pct = target.most_region_error_pct(tuning);
        let of_regions = self.errors_pct(tuning).into_iter().zip(self.mean_lux()).zip(self.are_dim());
        of_regions.map(|((pct, lux), is_dim)| lux >= self.transport.dark_lux && (pct > most_pct || is_dim)).collect()
    }

    fn mean_lux(&self) -> Vec<f32> {
        means(self.transport.floors_lux.len(), self.evidence.iter().map(|own| (own.region, own.lux)))
    }

    /// For each region: whether it has less light than the work was planned for.
    pub(crate) fn are_dim(&self) -> impl Iterator<Item = bool> {
        self.mean_lux().into_iter().zip(&self.transport.floors_lux).map(|(lux, floor_lux)| lux < *floor_lux)
    }

    /// For each region, from this batch.
    pub(crate) fn errors_pct(&self, tuning: &Tuning) -> Vec<f64> {
        let mut squares = self.squares();
        squares.add(tuning, &self.evidence);
        squares.by_region_pct(tuning, self.transport.target)
    }

    fn squares(&self) -> Squares {
        let Transport { floors_lux, matrix, dark_lux, .. } = &self.transport;
        Squares::new(floors_lux.len(), &self.evidence, matrix.sources.global_lux, *dark_lux)
    }

    pub fn transport(&self) -> &Transport {
        &self.transport
    }

    pub fn into_transport(self) -> Transport {
        self.transport
    }

    /// The number of the sensor that each row belongs to, unless another response has a better row for it.
    pub fn sensors(&self) -> impl Iterator<Item = Option<usize>> {
        self.batch.blocks.iter().flat_map(|block| {
            let is_superseded = self.is_superseded[self.transport.groups[block.group].region];
            block.sensors.iter().map(move |&sensor| (!is_superseded).then_some(sensor as usize))
        })
    }

    pub fn rows(&self) -> impl Iterator<Item = &Rows> {
        self.batch.blocks.iter().map(|block| &block.rows)
    }

    /// Calls `visit` with the response of each batch, and then with those of the regions that were solved apart. Returns
    /// the last of its own, and the estimate over all.
    pub fn each_batch<E: From<Error>>(
        mut self,
        context: Context,
        visit: &mut dyn FnMut(&Self) -> Result<(), E>,
    ) -> Result<(Self, Estimate), E> {
        let mut squares = self.squares();
        loop {
            squares.add(context.tuning, &self.evidence);
            visit(&self)?;
            let next = self.batch.number + 1;
            if next == self.transport.batch_count() {
                break;
            }
            self.batch.blocks.clear();
            self.batch = self.transport.gather_batch(context, next, Pass::default())?;
            self.evidence = self.transport.evidence(context, &self.batch);
        }
        let mut by_region_pct = squares.by_region_pct(context.tuning, self.transport.target);
        if let Some(retry) = self.retry.take() {
            let better = retry.each_batch(context, visit)?.1.by_region_pct;
            (0..better.len())
                .filter(|&region| self.is_superseded[region])
                .for_each(|region| by_region_pct[region] = better[region]);
        }
        Ok((self, Estimate::new(by_region_pct, squares.counts())))
    }

    /// The light under the planned sources, and the response of the last batch.
    pub fn measure(self, context: Context) -> Result<(Illuminance, Self)> {
        let mut lux = vec![0.0; self.transport.sensor_count()];
        let (last, error) = self.each_batch(context, &mut |response| {
            let rows = response.batch.gathered(&response.transport.light).zip(response.sensors());
            for ((sensor, gathered, direct), _) in rows.filter(|row| row.1.is_some()) {
                lux[sensor] = (gathered + direct.total()).luminance().into();
            }
            Ok::<_, Error>(())
        })?;
        let albedo = last.transport.matrix.albedo(&context.environment.model.materials);
        Ok((last.illuminance(context, &last.transport.light, &albedo, lux, error)?, last))
    }

    pub(crate) fn illuminance(
        &self,
        context: Context,
        light: &PatchLight,
        albedo: &[Rgb],
        lux: Vec<f64>,
        error: Estimate,
    ) -> Result<Illuminance> {
        if !lux.iter().all(|lux| lux.is_finite()) {
            return Err(Diverged(light.convergence).into());
        }
        let energy = light.energy_balance(context, &self.transport.matrix, albedo);
        Ok(Illuminance { lux, error, convergence: light.convergence, energy })
    }
}
