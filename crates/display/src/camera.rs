//! Cameras: central, parallel and fisheye projections.

use std::f64::consts::FRAC_PI_2;

use nalgebra::{Point2, Vector2};
use scene::{Point, Vector};
use visibility::Ray;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// The picture plane is 1 from the eye, this half-width wide, and centred `shift` off the axis.
    Central { half_width: f64, shift: Vector2<f64> },
    /// With `recede`, a point moves that far across the picture for each metre of its depth: an oblique projection.
    Parallel { half_width_m: f64, recede: Vector2<f64> },
    /// 180 degrees across the width, with angles in proportion to the distance from the centre.
    Fisheye,
}

/// Picture coordinates run from -1 to 1 across the width, and upward at the same scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub eye: Point,
    pub forward: Vector,
    pub right: Vector,
    pub up: Vector,
    pub projection: Projection,
    /// Only what lies between these depths is drawn.
    pub depths_m: [f64; 2],
    /// Seen from above, what is higher than this is cut away.
    pub top_z: f64,
}

impl Camera {
    /// Looks along `forward`, with `up` as nearly upward as it can be. Looking straight up or down, north is up.
    pub fn new(eye: Point, forward: Vector, up: Vector, projection: Projection) -> Self {
        let forward = forward.normalize();
        let right = [up, Vector::y(), Vector::z()]
            .iter()
            .find_map(|up| forward.cross(up).try_normalize(1e-6))
            .unwrap_or(Vector::x());
        Self { eye, forward, right, up: right.cross(&forward), projection, depths_m: [0.0, f64::MAX], top_z: f64::MAX }
    }

    /// A central projection whose picture plane faces along `axis`, shifted so that `toward` is in the middle.
    ///
    /// Edges that lie in the picture plane stay parallel. So `axis = toward` gives three vanishing points, a level
    /// axis two, and an axis along a wall one.
    pub fn perspective(eye: Point, toward: Vector, axis: Vector, up: Vector, width_deg: f64) -> Self {
        let camera = Self::new(eye, axis, up, Projection::Fisheye);
        let shift = Vector2::new(camera.right.dot(&toward), camera.up.dot(&toward)) / camera.forward.dot(&toward);
        Self { projection: Projection::Central { half_width: (width_deg.to_radians() / 2.0).tan(), shift }, ..camera }
    }

    /// The ray through a point of the picture, from the near plane to the far one.
    #[inline]
    pub fn ray(&self, at: Point2<f64>) -> Option<Ray> {
        let across = |offset: Vector2<f64>| self.right * offset.x + self.up * offset.y;
        let (start, direction) = match self.projection {
            Projection::Central { half_width, shift } => {
                (self.eye, self.forward + across(at.coords * half_width + shift))
            }
            Projection::Parallel { half_width_m, recede } => {
                (self.eye + across(at.coords * half_width_m), self.forward - across(recede))
            }
            Projection::Fisheye => {
                let radius = Some(at.coords.norm()).filter(|radius| *radius <= 1.0)?;
                let (sine, cosine) = (radius * FRAC_PI_2).sin_cos();
                (self.eye, self.forward * cosine + across(at.coords * sine / radius.max(1e-12)))
            }
        };
        let [near, far] = self.depths_m;
        let length = direction.norm();
        let is_cut = direction.z < 0.0 && start.z > self.top_z;
        let near = if is_cut { near.max((self.top_z - start.z) / direction.z) } else { near };
        Some(Ray::new(start + direction * near, direction * length.recip(), (far - near) * length))
    }

    /// Where a point appears. `None` if it is behind a central or fisheye camera.
    pub fn project(&self, point: &Point) -> Option<Point2<f64>> {
        let offset = point - self.eye;
        let across = Vector2::new(self.right.dot(&offset), self.up.dot(&offset));
        let depth = self.forward.dot(&offset);
        let at = match self.projection {
            Projection::Central { half_width, shift } => (depth > 0.0).then(|| (across / depth - shift) / half_width),
            Projection::Parallel { half_width_m, recede } => Some((across + recede * depth) / half_width_m),
            Projection::Fisheye => (depth >= 0.0)
                .then(|| across.try_normalize(0.0).unwrap_or_default() * across.norm().atan2(depth) / FRAC_PI_2),
        };
        at.map(Point2::from)
    }

    /// Widens and centres a parallel view until it holds these points, in a picture of this height over width.
    pub fn fitted(mut self, points: &[Point], aspect: f64) -> Self {
        let Projection::Parallel { half_width_m, recede } = self.projection else { return self };
        let far = Point2::new(f64::MAX, f64::MAX);
        let (low, high) = points
            .iter()
            .filter_map(|point| self.project(point))
            .fold((far, -far), |(low, high), at| (low.inf(&at), high.sup(&at)));
        let centre = nalgebra::center(&low, &high) * half_width_m;
        let half = (high - low) * half_width_m / 2.0;
        self.eye += self.right * centre.x + self.up * centre.y;
        Self { projection: Projection::Parallel { half_width_m: 1.08 * half.x.max(half.y / aspect), recede }, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_relative_eq;

    /// How many of the three axes have parallels that meet in the picture.
    fn vanishing_points(camera: &Camera) -> usize {
        let converges = |&axis: &usize| {
            let image = |start: Point| {
                (camera.project(&(start + Vector::ith(axis, 1.0))).unwrap() - camera.project(&start).unwrap())
                    .normalize()
            };
            image(Point::new(1.0, 9.0, 0.3)).perp(&image(Point::new(4.0, 7.0, 2.9))).abs() > 1e-9
        };
        (0..3).filter(converges).count()
    }

    #[test]
    fn each_projection_has_its_number_of_vanishing_points() {
        let eye = Point::new(0.0, 0.0, 1.5);
        let toward = Vector::new(1.0, 3.0, -0.5);
        let perspective = |axis| Camera::perspective(eye, toward, axis, Vector::z(), 70.0);
        let parallel =
            |recede| Camera::new(eye, toward, Vector::z(), Projection::Parallel { half_width_m: 5.0, recede });
        let cameras = [
            parallel(Vector2::zeros()),
            parallel(Vector2::new(0.3, 0.3)),
            perspective(Vector::y()),
            perspective(toward.xy().push(0.0)),
            perspective(toward),
        ];
        assert_eq!(cameras.each_ref().map(vanishing_points), [0, 0, 1, 2, 3]);
        for camera in &cameras[2..] {
            assert_relative_eq!(camera.project(&(eye + toward)).unwrap(), Point2::origin(), epsilon = 1e-12);
        }
    }

    #[test]
    fn points_land_where_they_do_by_hand_and_rays_lead_back_to_them() {
        let north = |projection| Camera::new(Point::origin(), Vector::y(), Vector::z(), projection);
        let cases = [
            (Camera::perspective(Point::origin(), Vector::y(), Vector::y(), Vector::z(), 90.0), [0.5, 0.25]),
            (north(Projection::Parallel { half_width_m: 4.0, recede: Vector2::zeros() }), [0.5, 0.25]),
            (north(Projection::Parallel { half_width_m: 4.0, recede: Vector2::new(0.25, 0.5) }), [0.75, 0.75]),
            // 29.206 degrees off the axis, in the direction (2, 1).
            (north(Projection::Fisheye), [0.290_252, 0.145_126]),
        ];
        for (camera, expected) in cases {
            let point = Point::new(2.0, 4.0, 1.0);
            let ray = camera.ray(expected.into()).unwrap();
            assert_relative_eq!(camera.project(&point).unwrap(), expected.into(), epsilon = 1e-5);
            assert!((point.cast() - ray.origin).cross(&ray.direction).norm() < 1e-4);
        }
    }

    #[test]
    fn an_isometric_view_shortens_all_three_axes_alike() {
        let camera = Camera::new(
            Point::origin(),
            Vector::new(1.0, 1.0, -1.0),
            Vector::z(),
            Projection::Parallel { half_width_m: 1.0, recede: Vector2::zeros() },
        );
        for axis in 0..3 {
            assert_relative_eq!(
                camera.project(&Vector::ith(axis, 1.0).into()).unwrap().coords.norm(),
                (2.0_f64 / 3.0).sqrt(),
                epsilon = 1e-12
            );
        }
    }
}
