//! Batches of shadow rays. The structs here are laid out as in `shade.wgsl`.

use bytemuck::{Pod, Zeroable};
use mesh::Plane;
use scene::Rgb;
use visibility::Ray;

use super::OnGpu;
use super::device::Result;
use super::model::{CLEAR, NONE};

/// Rays in a launch: a twentieth of a second on a slow laptop, far inside any driver's watchdog.
const MOST_RAYS: usize = 1 << 18;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Query {
    origin: [f32; 3],
    far: f32,
    direction: [f32; 3],
    padding: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Answer {
    share: [f32; 3],
    pane: u32,
}

impl OnGpu {
    /// The share of light that gets along each ray, and the last pane that it passed. `None` once the device has
    /// failed, which [`check`](Self::check) then tells.
    pub fn passing(&self, rays: &[Ray], mirror: Option<&Plane>) -> Option<Vec<(Rgb, Option<usize>)>> {
        self.check().ok()?;
        let answers: Result<Vec<_>> = rays.chunks(MOST_RAYS).map(|rays| self.shade(rays, mirror)).collect();
        let answers = answers.map_err(|fault| self.fault.set(fault)).ok()?.into_iter().flatten();
        Some(
            answers
                .map(|Answer { share, pane }| (Rgb(share), (pane != NONE).then_some((pane ^ CLEAR) as usize)))
                .collect(),
        )
    }

    fn shade(&self, rays: &[Ray], mirror: Option<&Plane>) -> Result<Vec<Answer>> {
        let query =
            |ray: &Ray| Query { origin: ray.origin.into(), far: ray.far, direction: ray.direction.into(), padding: 0 };
        let gpu = &self.gpu;
        let queries = rays.iter().map(query).collect::<Vec<_>>();
        let _turn = gpu.turn();
        let mirror = gpu.uniform(&mirror.map_or([0.0; 4], Plane::packed))?;
        let queries = gpu.upload(&queries)?;
        let answers = gpu.zeroed::<Answer>(rays.len())?;
        gpu.run(&gpu.shade, rays.len(), &[&self.geometry.each_ref(), &[&mirror, &queries, &answers]])?;
        let answers: Vec<Answer> = gpu.download(&answers, rays.len())?;
        if answers.iter().any(|answer| answer.pane == 0) { Err(self.unfinished()) } else { Ok(answers) }
    }
}
