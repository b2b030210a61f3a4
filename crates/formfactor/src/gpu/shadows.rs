//! Batches of shadow rays. The structs here match those of `shade.wgsl`.

use encase::ShaderType;
use nalgebra::Vector3;
use scene::Rgb;
use visibility::Ray;

use super::device::Result;
use super::model::GpuModel;

/// Rays in a launch: a twentieth of a second on a slow laptop, far inside any driver's watchdog.
const MOST_RAYS: usize = 1 << 18;

#[derive(ShaderType)]
struct Query {
    origin: Vector3<f32>,
    far: f32,
    direction: Vector3<f32>,
}

#[derive(ShaderType)]
struct Answer {
    share: Vector3<f32>,
    is_finished: u32,
}

impl GpuModel {
    /// The share of light that gets along each ray. `None` once the device has failed, which [`check`](Self::check) then
    /// tells.
    pub(crate) fn passing(&self, rays: &[Ray]) -> Option<Vec<Rgb>> {
        self.check().ok()?;
        let answers: Result<Vec<_>> = rays.chunks(MOST_RAYS).map(|rays| self.shade(rays)).collect();
        let answers = answers.map_err(|fault| self.fault.set(fault)).ok()?.into_iter().flatten();
        Some(answers.map(|answer| Rgb(answer.share.into())).collect())
    }

    fn shade(&self, rays: &[Ray]) -> Result<Vec<Answer>> {
        let query = |ray: &Ray| Query { origin: ray.origin.coords, far: ray.far, direction: ray.direction };
        let gpu = &self.gpu;
        let queries = rays.iter().map(query).collect::<Vec<_>>();
        let _turn = gpu.turn();

        let queries = gpu.upload(&queries)?;
        let answers = gpu.zeroed::<Answer>(rays.len())?;
        gpu.run(&gpu.shade, rays.len(), &[&self.geometry.each_ref(), &[&queries, &answers]])?;
        let answers: Vec<Answer> = gpu.download(&answers, rays.len())?;
        if answers.iter().any(|answer| answer.is_finished == 0) { Err(self.unfinished()) } else { Ok(answers) }
    }
}
