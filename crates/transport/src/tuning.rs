//! The constants that theory does not fix.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    /// This many groups of sensors draw on much the same patches, and so share their error.
    pub groups_per_region: f32,
    /// The most by which a near surface multiplies the weight of a hit sample, and adds to the tiles of a probe.
    pub most_emphasis: f32,
    pub most_probe_emphasis: f32,
    /// Times the sensors' target: the least tiles of a probe whose importance map the sensors use.
    pub mapping_tiles: f32,
    /// Times the square of the sensors' target: the most tiles of a sensor.
    pub most_tiles: f32,
    /// The noise that one tile is taken to have at the least, as a share.
    pub least_tile_noise: f32,
    /// All sensors together have at least this share of the patches' tiles.
    pub least_sensor_share: f32,
    /// Times the sensors' target: the shadow rays that a sensor starts with, and those past which it gets no more.
    pub first_shadow_rays: f32,
    pub most_shadow_rays: f32,
    /// The share of the last pass's tiles whose pixels are tested for the sun and the emitters.
    pub last_hit_odds: f32,
    /// How often noisy sensors are drawn, and how many passes may follow the planned ones.
    pub most_attempts: usize,
    pub most_extra_passes: usize,
}

impl Tuning {
    pub const SENSORS: Self = Self {
        groups_per_region: 6.0,
        most_emphasis: 30.0,
        most_probe_emphasis: 4.0,
        mapping_tiles: 2.0,
        most_tiles: 3.0,
        least_tile_noise: 0.12,
        least_sensor_share: 0.3,
        first_shadow_rays: 0.5,
        most_shadow_rays: 30.0,
        last_hit_odds: 0.4,
        most_attempts: 4,
        most_extra_passes: 2,
    };

    /// For a picture's vertices, which cover every surface. None is a figure of its own, so one in a crevice gets no
    /// more than its share.
    pub const VERTICES: Self = Self {
        groups_per_region: 60.0,
        most_emphasis: 1.0,
        most_probe_emphasis: 0.0,
        mapping_tiles: 0.0,
        most_tiles: 0.065,
        least_tile_noise: 0.0,
        least_sensor_share: 0.0,
        first_shadow_rays: 0.0,
        most_shadow_rays: 0.0,
        last_hit_odds: 0.0,
        most_attempts: 1,
        most_extra_passes: 0,
    };
}
