use nalgebra::Vector3;

/// A place that receives light, just off a surface or at a sensor.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewpoint {
    pub position: Vector3<f32>,
    pub normal: Vector3<f32>,
    /// Its share among the viewpoints of one receiver, up to a factor.
    pub weight: f32,
}

impl Viewpoint {
    /// The viewpoint of a sensor. It stands clear of any face that the sensor lies on.
    pub fn of(sensor: &scene::Sensor) -> Self {
        let lifted = sensor.position.coords + sensor.normal * mesh::SENSOR_LIFT_M;
        Self { position: lifted.cast(), normal: sensor.normal.cast(), weight: 1.0 }
    }
}
