use std::f64::consts::{PI, TAU};

use crate::vectors::Vector;

/// The luminous opening, in the lamp's XY plane. Its size softens shadows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Aperture {
    pub size_m: [f64; 2],
    pub is_round: bool,
}

/// How the two angles of a photometric table are measured (IES LM-75). The lamp points down -Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goniometer {
    /// Horizontal angles turn about Y, toward +X; vertical ones are latitudes toward +Y.
    A,
    /// Vertical angles turn about X, toward +Y; horizontal ones are latitudes toward +X.
    B,
    /// Vertical angles rise from the nadir; horizontal ones turn anticlockwise from +X, seen from above.
    C,
}

/// A measured luminous intensity distribution, with its symmetries unfolded.
#[derive(Clone, Debug, PartialEq)]
pub struct Photometry {
    goniometer: Goniometer,
    vertical_deg: Vec<f64>,
    /// Each horizontal angle, rising, with its candela at the vertical angles.
    planes: Vec<(f64, Vec<f64>)>,
    lumens: f64,
    pub aperture: Aperture,
    /// The factor on the lamp's output at each angle that the luminaire is tilted by. Empty if it has no effect.
    pub tilt: Vec<(f64, f64)>,
}

impl Photometry {
    /// Takes the measured planes. Those that symmetry implies are added: every plane from one, or a quadrant or a
    /// half mirrored.
    pub fn new(goniometer: Goniometer, mut vertical_deg: Vec<f64>, mut planes: Vec<(f64, Vec<f64>)>) -> Self {
        let mirror = |planes: &mut Vec<(f64, Vec<f64>)>, about: f64| {
            let images: Vec<_> = planes.iter().map(|(angle, candela)| (2.0 * about - angle, candela.clone())).collect();
            planes.extend(images);
        };
        let (first, last) = (planes[0].0, planes[planes.len() - 1].0);
        if goniometer == Goniometer::C {
            match (first, last) {
                (0.0, 90.0) => [90.0, 180.0].into_iter().for_each(|about| mirror(&mut planes, about)),
                _ if last - first == 180.0 && planes.len() > 1 => mirror(&mut planes, last),
                _ => {}
            }
            // The circle is closed by a copy of the planes on either side.
            let turned = |turn: f64| planes.iter().map(move |(angle, candela)| (angle + turn, candela.clone()));
            planes = [0.0, -360.0, 360.0].into_iter().flat_map(turned).collect();
        } else {
            if first == 0.0 {
                mirror(&mut planes, 0.0);
            }
            if vertical_deg[0] == 0.0 {
                let unfold = |values: &[f64], sign: f64| {
                    values[1..].iter().rev().map(|value| sign * value).chain(values.iter().copied()).collect()
                };
                vertical_deg = unfold(&vertical_deg, -1.0);
                planes.iter_mut().for_each(|(_, candela)| *candela = unfold(candela, 1.0));
            }
        }
        planes.sort_by(|a, b| a.0.total_cmp(&b.0));
        planes.dedup_by(|a, b| (a.0 - b.0).abs() < 1e-9);
        let mut table =
            Self { goniometer, vertical_deg, planes, lumens: 0.0, aperture: Aperture::default(), tilt: Vec::new() };
        table.lumens = table.integrate();
        table
    }

    /// The intensity along a unit vector, interpolated linearly in both angles. Beyond the table it is 0.
    pub fn candela(&self, toward: &Vector) -> f64 {
        let (horizontal, vertical) = match self.goniometer {
            Goniometer::A => (toward.x.atan2(-toward.z), toward.y.clamp(-1.0, 1.0).asin()),
            Goniometer::B => (toward.x.clamp(-1.0, 1.0).asin(), toward.y.atan2(-toward.z)),
            Goniometer::C => (toward.y.atan2(toward.x), (-toward.z).clamp(-1.0, 1.0).acos()),
        };
        let in_plane = |(_, candela): &(f64, Vec<f64>), (place, share): (usize, f64)| {
            candela[place] + (candela[place + 1] - candela[place]) * share
        };
        let spans = span(&self.planes, |plane| plane.0, horizontal.to_degrees()).zip(span(
            &self.vertical_deg,
            |angle| *angle,
            vertical.to_degrees(),
        ));
        spans.map_or(0.0, |((plane, share), along)| {
            in_plane(&self.planes[plane], along) * (1.0 - share) + in_plane(&self.planes[plane + 1], along) * share
        })
    }

    /// The flux that the table adds up to.
    pub fn lumens(&self) -> f64 {
        self.lumens
    }

    /// Whether any light leaves behind the plane of its aperture.
    pub fn shines_up(&self) -> bool {
        let lit_above = |(horizontal, candela): &(f64, Vec<f64>)| {
            let sideways = self.goniometer == Goniometer::A && horizontal.abs() > 90.0;
            let is_lit = |k: usize| candela[k] > 0.0 || candela[k.saturating_sub(1)] > 0.0;
            self.vertical_deg.iter().enumerate().any(|(k, vertical)| (sideways || vertical.abs() > 90.0) && is_lit(k))
        };
        self.planes.iter().any(lit_above)
    }

    pub fn tilt_factor(&self, tilt_deg: f64) -> f64 {
        let (Some(first), Some(last)) = (self.tilt.first(), self.tilt.last()) else { return 1.0 };
        let between = span(&self.tilt, |pair| pair.0, tilt_deg.clamp(first.0, last.0));
        between.map_or(first.1, |(place, share)| self.tilt[place].1 * (1.0 - share) + self.tilt[place + 1].1 * share)
    }

    fn integrate(&self) -> f64 {
        const RINGS: usize = 360;
        const SECTORS: usize = 72;
        let ring = |ring: usize| {
            let (sine, cosine) = (PI * (ring as f64 + 0.5) / RINGS as f64).sin_cos();
            let azimuths = (0..SECTORS).map(|sector| (TAU * (sector as f64 + 0.5) / SECTORS as f64).sin_cos());
            sine * azimuths.map(|(y, x)| self.candela(&Vector::new(x * sine, y * sine, cosine))).sum::<f64>()
        };
        (0..RINGS).map(ring).sum::<f64>() * PI * TAU / (RINGS * SECTORS) as f64
    }
}

/// The step of a rising list that holds a value, and how far along it the value is.
fn span<T>(list: &[T], key: impl Fn(&T) -> f64, value: f64) -> Option<(usize, f64)> {
    let place = list.partition_point(|item| key(item) <= value).clamp(1, list.len().max(2) - 1) - 1;
    let (low, high) = (key(list.get(place)?), key(list.get(place + 1)?));
    (low - 1e-9..=high + 1e-9).contains(&value).then(|| (place, (value - low) / (high - low)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_relative_eq;

    fn level(azimuth_deg: f64) -> Vector {
        Vector::new(azimuth_deg.to_radians().cos(), azimuth_deg.to_radians().sin(), 0.0)
    }

    fn type_c(planes: &[(f64, f64)]) -> Photometry {
        Photometry::new(
            Goniometer::C,
            vec![0.0, 180.0],
            planes.iter().map(|&(angle, candela)| (angle, vec![candela; 2])).collect(),
        )
    }

    #[test]
    fn each_symmetry_of_type_c_unfolds_to_the_full_circle() {
        let expect = |table: Photometry, candela: [f64; 4]| {
            for (azimuth, candela) in [0.0, 90.0, 180.0, 270.0].into_iter().zip(candela) {
                assert_relative_eq!(table.candela(&level(azimuth)), candela, epsilon = 1e-9);
            }
        };
        expect(type_c(&[(0.0, 7.0)]), [7.0; 4]);
        expect(type_c(&[(0.0, 1.0), (90.0, 2.0)]), [1.0, 2.0, 1.0, 2.0]);
        expect(type_c(&[(0.0, 1.0), (90.0, 2.0), (180.0, 3.0)]), [1.0, 2.0, 3.0, 2.0]);
        expect(type_c(&[(90.0, 1.0), (180.0, 2.0), (270.0, 3.0)]), [2.0, 1.0, 2.0, 3.0]);
        expect(type_c(&[(0.0, 1.0), (90.0, 2.0), (180.0, 3.0), (270.0, 4.0)]), [1.0, 2.0, 3.0, 4.0]);
        assert_relative_eq!(type_c(&[(0.0, 1.0)]).lumens(), 4.0 * PI, max_relative = 1e-4);
    }

    #[test]
    fn type_b_is_brightest_along_its_aim_and_mirrored_sideways() {
        let table = Photometry::new(
            Goniometer::B,
            vec![-90.0, 0.0, 90.0],
            vec![(0.0, vec![0.0, 100.0, 40.0]), (90.0, vec![0.0; 3])],
        );
        assert_relative_eq!(table.candela(&-Vector::z()), 100.0);
        assert_relative_eq!(table.candela(&Vector::new(-1.0, 0.0, -1.0).normalize()), 50.0, epsilon = 1e-9);
        assert_relative_eq!(table.candela(&Vector::new(0.0, 1.0, -1.0).normalize()), 70.0, epsilon = 1e-9);
        assert_eq!(table.candela(&Vector::z()), 0.0);
    }
}
