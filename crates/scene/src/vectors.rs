pub type Point = nalgebra::Point3<f64>;
pub type Vector = nalgebra::Vector3<f64>;

/// Two unit vectors that make a right-handed frame with `normal`. The first is level, unless `normal` is steep.
pub fn tangents<T: nalgebra::RealField + Copy>(normal: &nalgebra::Vector3<T>) -> [nalgebra::Vector3<T>; 2] {
    let steep = normal.z.abs() > nalgebra::convert(0.8);
    let guide = if steep { nalgebra::Vector3::y() } else { nalgebra::Vector3::z() };
    let first = guide.cross(normal).normalize();
    [first, normal.cross(&first)]
}
