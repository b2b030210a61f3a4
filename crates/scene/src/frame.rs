use crate::spaces::Sensor;
use crate::vectors::{Point, Vector};

/// The axis that points up in a model's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpAxis {
    Y,
    Z,
}

/// Converts between a model's own coordinates and the scene's: metres, +Z up, near the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub up: UpAxis,
    pub metres_per_unit: f64,
    /// The model's point that becomes the scene's origin, so that survey coordinates survive `f32`.
    pub origin: Point,
}

impl Frame {
    /// That of a model which is in the scene's own coordinates.
    pub const METRES: Self = Self { up: UpAxis::Z, metres_per_unit: 1.0, origin: Point::new(0.0, 0.0, 0.0) };

    pub fn direction_to_scene(&self, v: Vector) -> Vector {
        match self.up {
            UpAxis::Y => Vector::new(v.x, -v.z, v.y),
            UpAxis::Z => v,
        }
    }

    pub fn direction_to_model(&self, v: Vector) -> Vector {
        match self.up {
            UpAxis::Y => Vector::new(v.x, v.z, -v.y),
            UpAxis::Z => v,
        }
    }

    pub fn to_scene(&self, point: Point) -> Point {
        (self.direction_to_scene(point - self.origin) * self.metres_per_unit).into()
    }

    pub fn to_model(&self, point: Point) -> Point {
        self.origin + self.direction_to_model(point.coords) / self.metres_per_unit
    }

    /// In the model's coordinates, with the decimals that resolve so many decimals of a metre.
    pub fn to_model_rounded(&self, point: Point, decimals: u8) -> Point {
        let steps_per_unit = 10_f64.powf((f64::from(decimals) + self.metres_per_unit.log10()).ceil());
        self.to_model(point).map(|part| (part * steps_per_unit).round() / steps_per_unit + 0.0)
    }

    /// With the origin that another frame has, for a file that shares a scene with that one's.
    pub fn at_origin_of(self, other: &Self) -> Self {
        let origin = self.direction_to_model(other.direction_to_scene(other.origin.coords)) * other.metres_per_unit
            / self.metres_per_unit;
        Self { origin: origin.into(), ..self }
    }

    pub fn sensor_to_scene(&self, sensor: Sensor) -> Sensor {
        Sensor { position: self.to_scene(sensor.position), normal: self.direction_to_scene(sensor.normal) }
    }

    pub fn sensor_to_model(&self, sensor: Sensor) -> Sensor {
        Sensor { position: self.to_model(sensor.position), normal: self.direction_to_model(sensor.normal) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn north_of_a_y_up_model_is_minus_z() {
        let frame = Frame { up: UpAxis::Y, metres_per_unit: 0.001, origin: Point::new(1000.0, 0.0, 0.0) };
        let model = Point::new(1000.0, 2000.0, -3000.0);
        assert_eq!(frame.to_scene(model), Point::new(0.0, 3.0, 2.0));
        assert_eq!(frame.to_model(frame.to_scene(model)), model);
    }
}
