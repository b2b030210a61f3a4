//! Measures the mesh's error, by gathering light again between its vertices.

use mesh::tessellation::Vertex;
use nalgebra::Vector3;
use scene::{Lighting, Rgb};

use super::direct::direct;
use super::stations::Station;
use super::surface::{FLOOR, LitMesh, Place, receiver};

/// They find the median within a twentieth, and the 95th percentile within a fifth.
const CHECKS: usize = 400;
/// Their noise is then 0.4 of a vertex's before smoothing.
const CHECK_WEIGHT: f32 = 40.0;
/// With less than this share of the median illuminance, a point is covered by something, and nobody sees it.
const COVERED: f32 = 0.01;

/// Of the interpolated illuminance over the rooms' surfaces, as shares.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeshError {
    pub median: f32,
    pub p95: f32,
}

/// Points that are spread by area, and the illuminance that the mesh shows at each.
pub struct Checks(Vec<(Vertex, f32)>);

impl LitMesh {
    /// On the surfaces of rooms, or on all but the context if there are none.
    pub fn checks(&self) -> Checks {
        let faces = || self.mesh.faces().filter(|face| self.place_of(face[0] as usize) <= Place::Open);
        let step_m2 = faces().map(|face| f64::from(self.area_m2(face))).sum::<f64>() / CHECKS as f64;
        let mut rng = fastrand::Rng::with_seed(0);
        let (mut checks, mut due_m2) = (Vec::new(), step_m2 / 2.0);
        for face in faces() {
            due_m2 -= f64::from(self.area_m2(face));
            while due_m2 < 0.0 {
                due_m2 += step_m2;
                let (across, along) = (rng.f32().sqrt(), rng.f32());
                let corners = || {
                    face.map(|own| own as usize).into_iter().zip([1.0 - across, across * along, across * (1.0 - along)])
                };
                let mean = |value: fn(&Vertex) -> Vector3<f32>| -> Vector3<f32> {
                    corners().map(|(vertex, share)| value(&self.mesh.vertices[vertex]) * share).sum()
                };
                let first = self.mesh.vertices[face[0] as usize];
                let normal = mean(|own| own.normal).try_normalize(0.0).unwrap_or(first.normal);
                let vertex = Vertex { receiver: mean(|own| own.receiver.coords).into(), normal, ..first };
                checks.push((vertex, corners().map(|(vertex, share)| self.lux(vertex).luminance() * share).sum()));
            }
        }
        Checks(checks)
    }
}

impl Checks {
    pub fn stations(&self) -> Vec<Station> {
        self.0.iter().map(|check| Station { receiver: receiver(&check.0), weight: CHECK_WEIGHT }).collect()
    }

    /// From what was gathered at the stations. They share the mesh's patches, so the rms error of those is added, as if it
    /// were normal. `None` if no check has light.
    pub fn error(&self, lighting: &dyn Lighting, gathered: &[(Rgb, f32)], of_patches: f32) -> Option<MeshError> {
        let vertices: Vec<Vertex> = self.0.iter().map(|check| check.0).collect();
        let right = direct(lighting, &vertices, true).into_iter().zip(gathered);
        let right = right.map(|((sun, electric), gathered)| (sun + electric + gathered.0).luminance());
        let mut pairs: Vec<(f32, f32)> =
            right.zip(self.0.iter().map(|check| check.1)).filter(|pair| pair.0 > 0.0).collect();
        let quantile = |mut values: Vec<f32>, share: f32| {
            values.sort_unstable_by(f32::total_cmp);
            values.get((share * values.len() as f32) as usize).copied()
        };
        let median_lux = quantile(pairs.iter().map(|pair| pair.0).collect(), 0.5)?;
        let floor_lux = FLOOR * median_lux;
        pairs.retain(|pair| pair.0 > COVERED * median_lux);
        let errors = || pairs.iter().map(|(right, shown)| (shown - right).abs() / right.max(floor_lux)).collect();
        Some(MeshError {
            median: quantile(errors(), 0.5)?.hypot(0.67 * of_patches),
            p95: quantile(errors(), 0.95)?.hypot(1.96 * of_patches),
        })
    }
}
