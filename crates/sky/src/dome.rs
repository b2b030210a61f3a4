//! Divisions of the sky: Tregenza's 145 patches, the subpatches that divide them two by two, and the bins that divide
//! them four by four.
//!
//! All start with the ground and go on ring by ring from the horizon, turning east from north.

use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

use crate::sun::{Direction, direction};

/// The cell that stands for everything below the horizon.
pub const GROUND: usize = 0;
/// Rings of bins from the horizon to the zenith, 3 degrees each.
pub const RINGS: usize = 30;
pub const BINS: usize = 2321;
pub const SUBPATCHES: usize = 581;
pub const PATCHES: usize = 146;
/// Patches in each of Tregenza's bands of 12 degrees. The last is the cap.
const BAND_PATCHES: [usize; 8] = [30, 30, 24, 24, 18, 12, 6, 1];
const CAP_SECTORS: usize = 8;

#[derive(Clone, Debug)]
pub struct Cell {
    pub centre: Direction,
    /// Where a sky's luminance is sampled for the cell's mean.
    pub samples: Vec<Direction>,
    pub solid_angle: f64,
    /// The cell's share of the light on an open horizontal plane under a uniform sky.
    pub form_factor: f64,
}

/// One ring of bins.
#[derive(Clone, Copy, Debug)]
pub struct Ring {
    pub first_bin: u32,
    pub sectors: u32,
    /// How many sectors west of north the ring begins, so that a patch is centred on north.
    pub lead: u32,
}

impl Ring {
    /// The bin at an azimuth given in turns, from 0 to 1.
    #[inline]
    pub fn bin(&self, azimuth_turns: f32) -> u32 {
        let sector = (azimuth_turns * self.sectors as f32) as u32 + self.lead;
        self.first_bin + sector.min(sector.wrapping_sub(self.sectors))
    }
}

pub const RING_TABLE: [Ring; RINGS] = {
    let mut rings = [Ring { first_bin: 0, sectors: 0, lead: 2 }; RINGS];
    let mut ring = 0;
    let mut first_bin = 1;
    while ring < RINGS {
        rings[ring].first_bin = first_bin;
        rings[ring].sectors = if ring < 28 { 4 * BAND_PATCHES[ring / 4] } else { CAP_SECTORS } as u32;
        first_bin += rings[ring].sectors;
        ring += 1;
    }
    rings
};

/// The bin that a direction falls in.
pub fn bin_toward(toward: &Direction) -> usize {
    let [altitude, azimuth] = crate::sun::altitude_azimuth_deg(toward);
    if altitude <= 0.0 {
        return GROUND;
    }
    RING_TABLE[((altitude / 3.0) as usize).min(RINGS - 1)].bin((azimuth / 360.0) as f32) as usize
}

fn cell([low, high]: [f64; 2], [west, east]: [f64; 2]) -> Cell {
    let at = |up: f64, round: f64| direction(low + (high - low) * up, west + (east - west) * round);
    let sin_low = low.to_radians().sin();
    let sin_high = high.to_radians().sin();
    let turns = (east - west) / 360.0;
    Cell {
        centre: at(0.5, 0.5),
        samples: vec![at(0.25, 0.25), at(0.75, 0.75), at(0.25, 0.75), at(0.75, 0.25)],
        solid_angle: TAU * turns * (sin_high - sin_low),
        form_factor: turns * (sin_high * sin_high - sin_low * sin_low),
    }
}

fn ground() -> Cell {
    Cell { centre: -Direction::z(), samples: Vec::new(), solid_angle: 2.0 * PI, form_factor: 0.0 }
}

/// The cells that join this many rings, and as many sectors, of bins.
fn joined(across: u32) -> Vec<Cell> {
    let ring_cells = |(index, ring): (usize, Ring)| {
        let low = 3.0 * index as f64;
        let step = 360.0 / f64::from(ring.sectors);
        let west = move |sector: u32| (f64::from(across * sector) - f64::from(ring.lead)) * step;
        (0..ring.sectors / across)
            .map(move |sector| cell([low, low + 3.0 * f64::from(across)], [west(sector), west(sector + 1)]))
    };
    std::iter::once(ground())
        .chain(RING_TABLE.into_iter().enumerate().step_by(across as usize).flat_map(ring_cells))
        .collect()
}

pub fn bins() -> &'static [Cell] {
    static CELLS: LazyLock<Vec<Cell>> = LazyLock::new(|| joined(1));
    &CELLS
}

pub fn subpatches() -> &'static [Cell] {
    static CELLS: LazyLock<Vec<Cell>> = LazyLock::new(|| joined(2));
    &CELLS
}

/// The subpatch that each bin lies in.
pub fn subpatch_of_bins() -> Vec<usize> {
    let of_ring = |ring: usize| {
        let Ring { first_bin, sectors, .. } = RING_TABLE[ring & !1];
        (0..sectors as usize).map(move |sector| 1 + (first_bin as usize - 1) / 4 + sector / 2)
    };
    std::iter::once(GROUND).chain((0..RINGS).flat_map(of_ring)).collect()
}

/// Tregenza's patches, in the order of Radiance's `gendaymtx`.
pub fn patches() -> &'static [Cell] {
    static CELLS: LazyLock<Vec<Cell>> = LazyLock::new(|| {
        let band_cells = |(band, count): (usize, usize)| {
            let low = 12.0 * band as f64;
            let step = 360.0 / count as f64;
            let west = move |patch: usize| (patch as f64 - 0.5) * step;
            (0..count).map(move |patch| cell([low, (low + 12.0).min(90.0)], [west(patch), west(patch + 1)]))
        };
        std::iter::once(ground()).chain(BAND_PATCHES.into_iter().enumerate().flat_map(band_cells)).collect()
    });
    &CELLS
}

/// The patch that a direction falls in.
pub fn patch_toward(toward: &Direction) -> usize {
    let [altitude, azimuth] = crate::sun::altitude_azimuth_deg(toward);
    if altitude <= 0.0 {
        return GROUND;
    }
    let band = (altitude / 12.0) as usize;
    let count = BAND_PATCHES[band];
    1 + BAND_PATCHES[..band].iter().sum::<usize>() + (azimuth / 360.0 * count as f64).round() as usize % count
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_relative_eq;

    #[test]
    fn bins_tile_the_sky_and_nest_in_patches() {
        assert_eq!((bins().len(), subpatches().len(), patches().len()), (BINS, SUBPATCHES, PATCHES));
        for (bin, subpatch) in bins().iter().zip(subpatch_of_bins()) {
            assert!(
                subpatches()[subpatch].samples.iter().any(|sample| sample.angle(&bin.centre) < 1e-6)
                    || subpatch == GROUND
            );
        }
        let mut solid_angles = [0.0; PATCHES];
        for (index, bin) in bins().iter().enumerate() {
            assert_eq!(bin_toward(&bin.centre), index);
            solid_angles[patch_toward(&bin.centre)] += bin.solid_angle;
        }
        for (patch, sum) in patches().iter().zip(solid_angles) {
            assert_relative_eq!(patch.solid_angle, sum, max_relative = 1e-9);
        }
        assert_relative_eq!(bins().iter().map(|bin| bin.form_factor).sum::<f64>(), 1.0, max_relative = 1e-9);
    }
}
