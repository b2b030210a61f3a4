//! From luminance to the colours of a screen.

use std::sync::LazyLock;

use scene::Rgb;

/// Where the typical luminance of a picture lands, before the shoulder.
const KEY: f32 = 0.42;
const SRGB_STEPS: usize = 4096;

/// A factor on luminance, followed by a little contrast and a shoulder that keeps windows and sun patches from clipping harshly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exposure(pub f32);

impl Exposure {
    /// For luminances with weights. The darkest and the brightest tenth are ignored.
    pub fn of(samples: impl Iterator<Item = (f32, f32)>) -> Self {
        let mut samples: Vec<(f32, f32)> = samples.filter(|sample| sample.0 > 0.0).collect();
        samples.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let total: f32 = samples.iter().map(|sample| sample.1).sum();
        let mut before = 0.0;
        let mut sum = 0.0;
        let mut weight = 0.0;
        for (luminance, own) in samples {
            let counted = ((before + own).min(0.92 * total) - before.max(0.2 * total)).max(0.0);
            before += own;
            sum += counted * luminance.ln();
            weight += counted;
        }
        Self(if weight > 0.0 { KEY / (sum / weight).exp() } else { 1.0 })
    }

    /// Linear colour from 0 to 1.
    #[inline]
    pub fn apply(self, luminance: Rgb) -> Rgb {
        let steepened = (luminance * self.0).0.map(|c| c * c.sqrt().sqrt());
        Rgb(steepened.map(|c| (c * (1.0 + c / 400.0) / (1.0 + c)).min(1.0)))
    }
}

#[inline]
pub fn srgb_bytes(linear: Rgb) -> [u8; 3] {
    static TABLE: LazyLock<[u8; SRGB_STEPS + 1]> = LazyLock::new(|| {
        std::array::from_fn(|step| (Rgb::grey(step as f32 / SRGB_STEPS as f32).to_srgb()[0] * 255.0).round() as u8)
    });
    linear.0.map(|c| TABLE[((c * SRGB_STEPS as f32 + 0.5) as usize).min(SRGB_STEPS)])
}
