//! The nodes of the tree of lights, which tell how to share shadow rays.

use scene::{Distribution, Lamp, Point, Vector};

use crate::glow::Glow;

/// How some emitters look from afar.
#[derive(Clone, Copy)]
pub(crate) struct LightBounds {
    pub centre: Point,
    pub radius_m: f64,
    /// How far they reach from the centre along each axis.
    pub reach_m: Vector,
    pub lumens: f64,
    /// The mean normal, and how far any emitter's normal is from it.
    pub axis: Vector,
    pub spread: f64,
    /// How far any emitter's plane passes from the centre.
    pub depth_m: f64,
    pub has_lamp: bool,
}

impl LightBounds {
    pub fn of_lamp(lamp: &Lamp) -> Self {
        let radius_m = nalgebra::Vector2::from(lamp.aperture.size_m).norm() / 2.0;
        let down = lamp.orientation * -Vector::z();
        let shines_up = match &lamp.distribution {
            Distribution::Uniform => true,
            Distribution::Spot { outer_cosine, .. } => *outer_cosine < 0.0,
            Distribution::Table(table) => table.shines_up(),
        };
        let (axis, spread) = if shines_up { (Vector::zeros(), 0.4) } else { (down, 0.05) };
        let [x, y] = lamp.aperture.size_m.map(|size_m| size_m / 2.0);
        let reach_m = reach([y, -y].map(|y| lamp.orientation * Vector::new(x, y, 0.0)));
        Self {
            centre: lamp.position,
            radius_m,
            reach_m,
            lumens: lamp.lumens(),
            axis,
            spread,
            depth_m: 0.0,
            has_lamp: true,
        }
    }

    pub fn of_glow(glow: &Glow) -> Self {
        let radius_m = (glow.area_m2 / std::f64::consts::PI).sqrt();
        let reach_m = glow.normal.map(|c| radius_m * (1.0 - c * c).max(0.0).sqrt());
        let lumens = glow.lumens.luminance().into();
        Self {
            centre: glow.position,
            radius_m,
            reach_m,
            lumens,
            axis: glow.normal,
            spread: 0.0,
            depth_m: 0.0,
            has_lamp: false,
        }
    }

    pub fn of_both(both: [Self; 2]) -> Self {
        let centre = nalgebra::center(&both[0].centre, &both[1].centre);
        let axis = (both[0].axis + both[1].axis) / 2.0;
        let most = |measure: &dyn Fn(&Self) -> f64| measure(&both[0]).max(measure(&both[1]));
        Self {
            centre,
            radius_m: most(&|one| (one.centre - centre).norm() + one.radius_m),
            reach_m: reach(both.map(|one| (one.centre - centre).abs() + one.reach_m)),
            lumens: both[0].lumens + both[1].lumens,
            has_lamp: both[0].has_lamp || both[1].has_lamp,
            axis,
            spread: most(&|one| (one.axis - axis).norm() + one.spread),
            depth_m: most(&|one| {
                let step = one.centre - centre;
                one.axis.dot(&step).abs() + one.spread * step.norm() + one.depth_m
            }),
        }
    }

    /// Whether one of its lamps may be so near a point that it outshines all others, which no bound can tell.
    pub fn may_dazzle(&self, point: &Point) -> bool {
        const NEAR_M: f64 = 1.0;
        self.has_lamp
            && ((self.centre - point).abs() - self.reach_m).sup(&Vector::zeros()).norm_squared() < NEAR_M * NEAR_M
    }

    /// Roughly the illuminance at a point, up to a factor. It is 0 only where no light can arrive.
    pub fn bound(&self, point: &Point, normal: &Vector) -> f64 {
        let toward = self.centre - point;
        let distance_m = toward.norm().max(self.radius_m).max(1e-6);
        let received = normal.dot(&toward) + normal.abs().dot(&self.reach_m).min(self.radius_m);
        let sent = self.spread * distance_m + self.depth_m - self.axis.dot(&toward);
        // Beside a large emitter, its near edge is seen, and sees, far more squarely than its middle.
        let edge_m = (distance_m - 0.5 * self.radius_m).min(4.0 * (distance_m - 0.99 * self.radius_m));
        let near_m2 = toward.norm_squared().max((0.5 * distance_m).powi(2));
        self.lumens * (received / edge_m).clamp(0.0, 1.0) * (sent / edge_m).clamp(0.0, 1.0) / near_m2
    }
}

pub(crate) fn reach<const N: usize>(offsets: [Vector; N]) -> Vector {
    offsets.iter().fold(Vector::zeros(), |most, offset| most.sup(&offset.abs()))
}
