//! Light as a linear map from sources to sensors.

use formfactor::Rows;
use scene::Rgb;
use solver::{Convergence, Diverged};

use crate::context::{Context, Error, Result};
use crate::estimate::{Estimate, Evidence, PatchError, SquaredErrors};
use crate::groups::SensorSet;
use crate::pass::Pass;
use crate::patch_light::{EnergyBalance, PatchLight};
use crate::sensor_rows::SensorBatch;
use crate::transport::Transport;
use crate::tuning::Tuning;

/// A transport with the rows of one batch of its sensors. Up to [`SENSORS_PER_BATCH`](crate::sensor_rows::SENSORS_PER_BATCH), that is all.
pub struct Response {
    pub(crate) transport: Transport,
    pub(crate) batch: SensorBatch,
    evidence: Vec<Evidence>,
    pub(crate) patch_error: PatchError,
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
        let evidence = transport.evidence(&batch);
        Ok(Self { patch_error: transport.patch_error(context.tuning, &evidence), evidence, transport, batch })
    }

    /// At other sensors than a transport was refined for. [`is_settled`](Self::is_settled) tells if it is fit for them.
    pub fn at(context: Context, mut transport: Transport, sensors: &SensorSet) -> Result<Self> {
        transport.take_on(context, sensors);
        transport.probe_again(context)?;
        Self::first(context, transport, Pass::default())
    }

    /// Whether the patches are within their error target.
    pub fn is_settled(&self, tuning: &Tuning) -> bool {
        self.patch_error.excess <= 1.0
            && self.patch_error.excesses(tuning, self.transport.target).all(|excess| excess <= 1.0)
    }

    pub fn transport(&self) -> &Transport {
        &self.transport
    }

    pub fn into_transport(self) -> Transport {
        self.transport
    }

    /// The number of the sensor that each row belongs to.
    pub fn sensors(&self) -> impl Iterator<Item = usize> {
        self.batch.blocks.iter().flat_map(|block| &block.sensors).map(|&sensor| sensor as usize)
    }

    pub fn rows(&self) -> impl Iterator<Item = &Rows> {
        self.batch.blocks.iter().map(|block| &block.rows)
    }

    /// Each sensor's number, and its skylight and reflected light under the planned sources.
    pub fn gathered(&self) -> impl Iterator<Item = (usize, Rgb)> {
        self.batch.gathered(&self.transport.light).map(|(sensor, gathered, _)| (sensor, gathered))
    }

    /// Calls `visit` with the response of each batch. Returns the last, and the estimate over all.
    pub fn each_batch<E: From<Error>>(
        mut self,
        context: Context,
        mut visit: impl FnMut(&Self) -> Result<(), E>,
    ) -> Result<(Self, Estimate), E> {
        let mut errors = SquaredErrors::new(&self.patch_error);
        loop {
            errors.add(context.tuning, &self.patch_error, &self.evidence);
            visit(&self)?;
            let next = self.batch.number + 1;
            if next == self.transport.batch_count() {
                return Ok((self, errors.estimate()));
            }
            self.batch.blocks.clear();
            self.batch = self.transport.gather_batch(context, next, Pass::default())?;
            self.evidence = self.transport.evidence(&self.batch);
        }
    }

    /// The light under the planned sources, and the response of the last batch.
    pub fn measure(self, context: Context) -> Result<(Illuminance, Self)> {
        let mut lux = vec![0.0; self.transport.sensor_count()];
        let (last, error) = self.each_batch(context, |response| {
            for (sensor, gathered, direct) in response.batch.gathered(&response.transport.light) {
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
