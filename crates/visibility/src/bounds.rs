use nalgebra::{Point3, Vector3};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: Point3<f32>,
    pub high: Point3<f32>,
}

impl Bounds {
    pub const EMPTY: Self =
        Self { low: Point3::new(f32::MAX, f32::MAX, f32::MAX), high: Point3::new(f32::MIN, f32::MIN, f32::MIN) };

    pub fn around(points: impl IntoIterator<Item = Point3<f64>>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.with(point.cast()))
    }

    #[inline]
    pub fn with(self, point: Point3<f32>) -> Self {
        self.union(Self { low: point, high: point })
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.inf(&other.low), high: self.high.sup(&other.high) }
    }

    pub fn padded(self, margin: f32) -> Self {
        Self { low: self.low - Vector3::repeat(margin), high: self.high + Vector3::repeat(margin) }
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.low[axis] <= other.high[axis] && other.low[axis] <= self.high[axis])
    }

    pub fn size(&self) -> Vector3<f32> {
        self.high - self.low
    }

    pub fn centre(&self) -> Point3<f32> {
        nalgebra::center(&self.low, &self.high)
    }
}
