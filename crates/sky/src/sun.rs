use chrono::{DateTime, FixedOffset};
use solar_positioning::{Location, SolarPositions};

pub type Direction = nalgebra::Vector3<f64>;

/// Half of the sun's mean apparent diameter of 0.533 degrees.
pub const SUN_RADIUS_RAD: f64 = 0.004_651;
/// Terrestrial less universal time. A minute's error in it moves the sun by 0.0007 degrees.
const DELTA_T_S: f64 = 69.0;

/// The direction at this altitude and this azimuth, clockwise from north.
pub fn direction(altitude_deg: f64, azimuth_deg: f64) -> Direction {
    let (up, out) = altitude_deg.to_radians().sin_cos();
    let (east, north) = azimuth_deg.to_radians().sin_cos();
    Direction::new(out * east, out * north, up)
}

/// The inverse of [`direction`], with the azimuth from 0 to 360.
pub fn altitude_azimuth_deg(toward: &Direction) -> [f64; 2] {
    [toward.z.clamp(-1.0, 1.0).asin().to_degrees(), toward.x.atan2(toward.y).to_degrees().rem_euclid(360.0)]
}

/// A place on Earth. North and east are positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub latitude_deg: f64,
    pub longitude_deg: f64,
}

impl Place {
    /// The direction to the sun's centre by NREL's SPA, without refraction. `None` for an impossible place or year.
    pub fn to_sun(&self, time: &DateTime<FixedOffset>) -> Option<Direction> {
        let location = Location { latitude: self.latitude_deg, longitude: self.longitude_deg };
        let position = SolarPositions::new().at(time, location, 0.0, DELTA_T_S, None).ok()?;
        Some(direction(position.elevation_angle(), position.azimuth()))
    }
}

/// A direction, turned anticlockwise as seen from above.
pub fn turned(toward: &Direction, degrees: f64) -> Direction {
    nalgebra::Rotation3::from_axis_angle(&Direction::z_axis(), degrees.to_radians()) * toward
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_abs_diff_eq;

    #[test]
    fn the_sun_stands_where_nrel_s_worked_example_has_it() {
        let golden = Place { latitude_deg: 39.742_476, longitude_deg: -105.178_6 };
        let to_sun = golden.to_sun(&"2003-10-17T12:30:30-07:00".parse().unwrap()).unwrap();
        let [altitude, azimuth] = altitude_azimuth_deg(&to_sun);
        assert_abs_diff_eq!(altitude, 39.872, epsilon = 2e-3);
        assert_abs_diff_eq!(azimuth, 194.340, epsilon = 2e-3);
    }
}
