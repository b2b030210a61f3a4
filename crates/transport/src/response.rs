//! Light as a linear map from sources to sensors.

use formfactor::{Rows, Shadows, Viewpoint};
use rayon::prelude::*;
use scene::{Material, Rgb};
use solver::{Convergence, Diverged};

use crate::context::{Context, Error, Result};
use crate::estimate::PatchError;
use crate::groups::{SensorGroup, group};
use crate::pass::Pass;
use crate::patch_light::{EnergyBalance, PatchLight};
use crate::sensor_rows::SensorBatch;
use crate::sources::Sources;
use crate::transport::Transport;

/// A transport with the rows of one batch of its sensors. Up to [`SENSORS_PER_BATCH`](crate::sensor_rows::SENSORS_PER_BATCH), that is all.
pub struct Response {
    transport: Transport,
    batch: SensorBatch,
    pub(crate) patch_error: PatchError,
}

/// The light at every sensor.
#[derive(Clone, Debug)]
pub struct Illuminance {
    pub lux: Vec<f64>,
    /// The estimated rms error.
    pub error_pct: f64,
    pub convergence: Convergence,
    pub energy: EnergyBalance,
}

impl Response {
    pub(crate) fn first(context: Context, mut transport: Transport, last_pass: Pass) -> Result<Self> {
        let batch = transport.gather_batch(context, 0, last_pass)?;
        Ok(Self { patch_error: PatchError::of(context.tuning, &transport, &batch), transport, batch })
    }

    /// At other sensors than a transport was refined for. [`is_settled`](Self::is_settled) tells if it is fit for them.
    pub fn at(context: Context, mut transport: Transport, sensors: &[Viewpoint]) -> Result<Self> {
        transport.groups = group(context, &transport.matrix.sources, sensors, transport.target);
        transport.probe_again(context)?;
        Self::first(context, transport, Pass::default())
    }

    /// Whether the patches are within their error target.
    pub fn is_settled(&self) -> bool {
        self.patch_error.is_settled()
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

    /// Calls `visit` with the response of each batch. Returns the last, and the rms error over all in per cent.
    pub fn each_batch<E: From<Error>>(
        mut self,
        context: Context,
        mut visit: impl FnMut(&Self) -> Result<(), E>,
    ) -> Result<(Self, f64), E> {
        let mut squared_error = 0.0;
        loop {
            squared_error += self.patch_error.squared_sum(context.tuning, &self.batch, self.transport.dim_lux);
            visit(&self)?;
            let next = self.batch.number + 1;
            if next == self.transport.batch_count() {
                let error_pct = 100.0 * (squared_error / self.transport.sensor_count() as f64).sqrt();
                return Ok((self, error_pct));
            }
            self.batch.blocks.clear();
            self.batch = self.transport.gather_batch(context, next, Pass::default())?;
        }
    }

    /// The light under the planned sources, and the response of the last batch.
    pub fn measure(self, context: Context) -> Result<(Illuminance, Self)> {
        let mut lux = vec![0.0; self.transport.sensor_count()];
        let (last, error_pct) = self.each_batch(context, |response| {
            for (sensor, gathered, direct) in response.batch.gathered(&response.transport.light) {
                lux[sensor] = (gathered + direct.total()).luminance().into();
            }
            Ok::<_, Error>(())
        })?;
        let albedo = last.transport.matrix.albedo(&context.environment.model.materials);
        Ok((last.illuminance(context, &last.transport.light, &albedo, lux, error_pct)?, last))
    }

    /// The light under other sources, with each of some sets of materials that differ from the planned in albedo alone.
    ///
    /// The sensors must be one batch.
    pub fn apply(&self, context: Context, sources: &Sources, materials: &[&[Material]]) -> Result<Vec<Illuminance>> {
        let Transport { matrix, groups, target, dim_lux, .. } = &self.transport;
        assert_eq!(self.transport.batch_count(), 1, "the rows of other batches are not held");
        let sun_on_patches = matrix.sun_on_patches(context.environment, &sources.suns);
        let sun_on_group = |shadows: &mut Shadows, group: &SensorGroup| -> Vec<Rgb> {
            group.viewpoints.iter().map(|sensor| sources.sun_at(shadows, sensor)).collect()
        };
        // Rows are in the order of the groups.
        let sun: Vec<Rgb> =
            groups.par_iter().map_init(|| Shadows::new(context.environment), sun_on_group).flatten_iter().collect();
        let error_pct =
            100.0 * (self.patch_error.squared_sum(context.tuning, &self.batch, *dim_lux) / sun.len() as f64).sqrt();
        let with = |materials: &&[Material]| {
            let albedo = matrix.albedo(materials);
            let mut light = self.transport.light.clone();
            light.solve(context, matrix, &sources.sky, &sun_on_patches, &albedo, target.tolerance())?;
            let mut lux = vec![0.0; sun.len()];
            for ((sensor, gathered, direct), &sun) in self.batch.gathered(&light).zip(&sun) {
                lux[sensor] = (gathered + sun + direct.electric).luminance().into();
            }
            self.illuminance(context, &light, &albedo, lux, error_pct)
        };
        materials.par_iter().map(with).collect()
    }

    fn illuminance(
        &self,
        context: Context,
        light: &PatchLight,
        albedo: &[Rgb],
        lux: Vec<f64>,
        error_pct: f64,
    ) -> Result<Illuminance> {
        if !lux.iter().all(|lux| lux.is_finite()) {
            return Err(Diverged(light.convergence).into());
        }
        let energy = light.energy_balance(context, &self.transport.matrix, albedo);
        Ok(Illuminance { lux, error_pct, convergence: light.convergence, energy })
    }
}
