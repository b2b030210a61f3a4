//! From a study's views to cameras.

use std::f64::consts::FRAC_1_SQRT_2;

use display::{Camera, Highlight, PictureSettings, Projection, Shading};
use nalgebra::{Rotation2, Vector2};
use scene::{Frame, Lens, Point, Scene, SpaceKind, UniqueNames, Vector};
use spaces::Room;

use super::patterns;
use super::sensors::Site;
use crate::error::{Error, Result};
use crate::output::slug;
use crate::study::{HighlightModel, ImageFormat, ProjectionKind as Kind, ShadingModel, Study, ViewSpec};

/// Plans and cut-aways show what is below this height above the floor.
const CUT_M: f64 = 2.0;

pub struct View {
    pub camera: Camera,
    pub settings: PictureSettings,
    pub formats: Vec<ImageFormat>,
}

/// The study's views, or else the scene's, or else one that is chosen.
pub fn specs(study: &Study, scene: &Scene, frame: &Frame) -> Vec<ViewSpec> {
    const WIDTH: f64 = 1600.0;
    let size = |[across, up]: [f64; 2]| Some([across, up].map(|own| (WIDTH * own / across.max(up)).max(16.0) as usize));
    let mut names = UniqueNames::default();
    let spec = |view: &scene::View| {
        let placed = ViewSpec {
            name: Some(names.take(&slug(&view.name).to_lowercase())),
            eye: Some(frame.to_model(view.eye).into()),
            target: Some(frame.to_model(view.eye + view.forward).into()),
            up: Some(frame.direction_to_model(view.up).into()),
            ..ViewSpec::default()
        };
        match view.lens {
            Lens::Perspective { angles_deg } => ViewSpec {
                projection: Some(Kind::ThreePoint),
                fov: Some(angles_deg[0]),
                size: size(angles_deg.map(|own| (own / 2.0).to_radians().tan())),
                ..placed
            },
            Lens::Parallel { size: own } => ViewSpec {
                projection: Some(Kind::Orthographic),
                span: Some(own[0] / frame.metres_per_unit),
                size: size(own),
                ..placed
            },
            Lens::Fisheye => ViewSpec { projection: Some(Kind::Fisheye), ..placed },
        }
    };
    match (&study.views[..], &scene.views[..]) {
        ([], []) => vec![ViewSpec::default()],
        ([], own) => own.iter().map(spec).collect(),
        (given, _) => given.to_vec(),
    }
}

/// What a view says, in the scene's frame.
struct Placing<'a> {
    site: &'a Site<'a>,
    spec: &'a ViewSpec,
    kind: Kind,
    room: Option<&'a Room>,
    eye: Option<Point>,
    target: Option<Point>,
    /// From the eye to the target, if the view says.
    forward: Option<Vector>,
    up: Vector,
    aspect: f64,
}

impl View {
    /// `worths` rank the rooms as subjects.
    pub fn new(site: &Site, worths: &[impl Ord], spec: &ViewSpec, north_deg: f64, ambient_lux: f64) -> Result<Self> {
        let Site { frame, rooms, .. } = *site;
        let wanted =
            spec.room.as_ref().map_or(Ok((0..rooms.len()).collect()), |pattern| patterns::rooms(pattern, rooms))?;
        // A worthier room, and one that counts, comes before a larger one, and a lower one before its like.
        let worth = |&room: &usize| (&worths[room], rooms[room].is_scored, rooms[room].area_m2.round() as i64);
        let is_shown = |&room: &usize| spec.room.is_some() || rooms[room].kind == SpaceKind::Room;
        let room = wanted.into_iter().filter(is_shown).rev().max_by_key(worth).map(|room| &rooms[room]);
        let is_placed = spec.eye.is_some() || spec.target.is_some();
        let kind =
            spec.projection.unwrap_or(if room.is_some() || is_placed { Kind::TwoPoint } else { Kind::Isometric });
        let size = spec.size.unwrap_or(if kind == Kind::Fisheye { [1000, 1000] } else { [1600, 1000] });

        let [eye, target] = [spec.eye, spec.target].map(|point| point.map(|point| frame.to_scene(point.into())));
        let by_angles = spec
            .azimuth
            .or(spec.zenith)
            .map(|_| -sky::direction(90.0 - spec.zenith.unwrap_or(90.0), spec.azimuth.unwrap_or(180.0) - north_deg));
        let by_points = eye.zip(target).map(|(eye, target)| target - eye);
        let up = spec.up.map_or(Vector::z(), |up| frame.direction_to_scene(up.into()));
        if by_points.is_some_and(|forward| forward.norm() < 1e-9 || by_angles.is_some()) || up.norm() == 0.0 {
            return Err(Error::study(
                "a view has no direction, or two",
                "give an eye and a target that differ, or else angles; and an up that has a length",
            ));
        }
        let placing = Placing {
            site,
            spec,
            kind,
            room,
            eye,
            target,
            forward: by_points.or(by_angles),
            up,
            aspect: size[1] as f64 / size[0] as f64,
        };
        let mut camera = if matches!(kind, Kind::OnePoint | Kind::TwoPoint | Kind::ThreePoint | Kind::Fisheye) {
            placing.central()
        } else {
            placing.parallel()
        };
        camera.depths_m = [0, 1]
            .map(|end| [spec.near, spec.far][end].map_or(camera.depths_m[end], |depth| depth * frame.metres_per_unit));

        let shading = match spec.shading.unwrap_or(if kind == Kind::Fisheye {
            ShadingModel::RayTraced
        } else {
            ShadingModel::Gouraud
        }) {
            ShadingModel::Flat => Shading::Flat,
            ShadingModel::Gouraud => Shading::Gouraud,
            ShadingModel::Phong => Shading::Phong,
            ShadingModel::RayTraced => Shading::RayTraced,
            ShadingModel::Preview => Shading::Preview,
        };
        let settings = PictureSettings {
            size,
            shading,
            highlight: Some(if spec.highlight == Some(HighlightModel::Phong) {
                Highlight::Phong
            } else {
                Highlight::Blinn
            })
            .filter(|_| kind != Kind::Fisheye),
            is_measured: kind == Kind::Fisheye
                || spec
                    .formats
                    .iter()
                    .flatten()
                    .any(|format| matches!(format, ImageFormat::Hdr | ImageFormat::Exr | ImageFormat::Luminance)),
            edges: spec.edges.unwrap_or(false),
            stops: spec.exposure.unwrap_or(0.0) as f32,
            ambient_lux: ambient_lux as f32,
        };
        let mut formats = spec.formats.clone().unwrap_or(vec![ImageFormat::Png]);
        formats.sort_by_key(|&format| format as usize);
        formats.dedup();
        Ok(Self { camera, settings, formats })
    }
}

impl Placing<'_> {
    /// From the axes of the room's walls to the scene's.
    fn turn(&self) -> Rotation2<f64> {
        self.room.map_or(Rotation2::identity(), |room| room.raster.turn)
    }

    /// The rooms that a parallel view holds.
    fn rooms(&self) -> &[Room] {
        self.room.filter(|_| self.spec.room.is_some()).map_or(self.site.rooms, std::slice::from_ref)
    }

    fn central(&self) -> Camera {
        let model = self.site.model;
        let focus = display::focus(self.site.model, self.rooms());
        let suggested = self
            .room
            .filter(|_| self.eye.is_none() && self.forward.is_none())
            .map(|room| display::interior_view(model, room, self.aspect));
        let middle = self
            .room
            .map_or(focus.centre().cast(), |room| room.corners()[0].lerp(&room.corners()[2], 0.5) + Vector::z() * 1.4);
        let target = self.target.unwrap_or(middle);
        let (eye, toward) = match (self.eye, self.forward, suggested) {
            (Some(eye), forward, _) => (eye, forward.or((target - eye).try_normalize(1e-9)).unwrap_or(Vector::y())),
            (None, None, Some(camera)) if self.target.is_none() => {
                (camera.eye, camera.ray(Default::default()).map_or(camera.forward, |ray| ray.direction.cast()))
            }
            (None, None, Some(camera)) => {
                (camera.eye, (target - camera.eye).try_normalize(1e-9).unwrap_or(camera.forward))
            }
            (None, forward, _) => {
                // Back from the target, as far as the room allows.
                let back = -forward.unwrap_or(Vector::new(0.7, 1.0, -0.6)).normalize();
                let wall =
                    self.room.and_then(|_| model.tracer.cast(&[visibility::Ray::new(target, back, f64::MAX)])[0]);
                (
                    target + back * wall.map_or(f64::from(focus.size().norm()), |hit| 0.93 * f64::from(hit.distance)),
                    -back,
                )
            }
        };
        let level = toward - self.up * self.up.dot(&toward) / self.up.norm_squared();
        let square_on = self.turn() * Vector2::ith((self.turn().inverse() * toward.xy()).iamax(), 1.0);
        let axis = match self.kind {
            Kind::Fisheye => return Camera::new(eye, toward, self.up, Projection::Fisheye),
            _ if level.norm() < 0.2 * toward.norm() => toward,
            Kind::OnePoint => (square_on * square_on.dot(&toward.xy()).signum()).push(0.0),
            Kind::TwoPoint => level,
            _ => toward,
        };
        let suggested_deg = suggested.and_then(|camera| {
            if let Projection::Central { half_width, .. } = camera.projection {
                Some(2.0 * half_width.atan().to_degrees())
            } else {
                None
            }
        });
        Camera::perspective(eye, toward, axis, self.up, self.spec.fov.or(suggested_deg).unwrap_or(80.0))
    }

    fn parallel(&self) -> Camera {
        let along_walls = |x: f64, y: f64, z: f64| (self.turn() * Vector2::new(x, y)).push(z);
        let level = self.forward.and_then(|forward| forward.xy().try_normalize(1e-9)).map(|level| level.push(0.0));
        let forward = match self.kind {
            Kind::Plan => -Vector::z(),
            Kind::Elevation | Kind::Oblique => level.unwrap_or(along_walls(0.0, 1.0, 0.0)),
            Kind::Section => level.unwrap_or(along_walls(-1.0, 0.0, 0.0)),
            Kind::Isometric => {
                level.unwrap_or(along_walls(FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0)) - Vector::z() * FRAC_1_SQRT_2
            }
            _ => self.forward.unwrap_or(along_walls(0.7, 1.0, -0.75)),
        };
        let recede = Vector2::repeat(if self.kind == Kind::Oblique { FRAC_1_SQRT_2 / 2.0 } else { 0.0 });
        let fitted = display::overview(self.site.model, self.rooms(), forward, recede, self.aspect);
        let mut camera =
            if self.spec.up.is_some() { Camera::new(fitted.eye, forward, self.up, fitted.projection) } else { fitted };
        let depth = |point: Point| camera.forward.dot(&(point - fitted.eye));
        if let Some(span) = self.spec.span {
            camera.projection =
                Projection::Parallel { half_width_m: span * self.site.frame.metres_per_unit / 2.0, recede };
            camera.eye = self.target.map_or(camera.eye, |target| target - camera.forward * depth(target));
        }
        if let Some(eye) = self.eye {
            return Camera { eye, ..camera };
        }
        let focus = display::focus(self.site.model, self.rooms());
        let cut_z = self.room.map(|room| room.floor_z + room.height_m.map_or(CUT_M, |height| CUT_M.min(height - 0.1)));
        let nearest_m = self.rooms().iter().flat_map(Room::corners).map(depth).fold(f64::MAX, f64::min);
        match self.kind {
            Kind::Plan | Kind::Isometric => Camera { top_z: cut_z.unwrap_or(f64::MAX), ..camera },
            Kind::Section => {
                Camera { depths_m: [depth(self.target.unwrap_or(focus.centre().cast())), f64::MAX], ..camera }
            }
            Kind::Oblique if self.room.is_some() => Camera { depths_m: [nearest_m + 0.1, f64::MAX], ..camera },
            _ => camera,
        }
    }
}
