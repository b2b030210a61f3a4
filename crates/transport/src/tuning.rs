//! The constants that theory does not fix. `cargo run --release --example calibrate` measures each beside other values,
//! and docs/calibration.md has the results and their place in the equations.

macro_rules! tuning {
    ($($(#[$doc:meta])* $name:ident = $value:literal, beside $others:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct Tuning {
            $($(#[$doc])* pub $name: f32,)*
        }

        impl Tuning {
            pub const SENSORS: Self = Self { $($name: $value),* };

            /// Each constant at each other value that it is measured beside. 0 or infinity switches its rule off.
            pub fn trials(self) -> Vec<(&'static str, f32, Self)> {
                [$($others.map(|value| (stringify!($name), value, Self { $name: value, ..self })).to_vec()),*].concat()
            }
        }
    };
}

const OFF: f32 = f32::INFINITY;

tuning! {
    /// Sensors that face one way within a cube of this size, and see each other, share a probe.
    group_m = 1.6, beside [0.8, 3.2];
    /// Tiles for the probes in the first pass, and for the patches that they see.
    first_tiles = 800.0, beside [200.0, 3200.0];
    /// The probes' tiles, as a share of the patches'.
    probe_share = 0.5, beside [0.25, 1.0];
    /// Until it is solved for, a surface is taken to be this much darker than the open sky.
    first_guess = 0.01, beside [0.001, 0.1];
    /// The noise of a patch's tile, as a share of the light that it carries.
    tile_noise = 0.25, beside [0.18, 0.35];
    /// Patches are halved until each deserves about this many tiles.
    tiles_per_patch = 32.0, beside [16.0, 64.0];
    /// An error that all sensors share counts this many times over in the variance, since it does not average out.
    common_error_weight = 12.0, beside [6.0, 24.0];
    /// This many groups of sensors draw on much the same patches, and so share their error.
    groups_per_region = 72.0, beside [36.0, 144.0];
    /// And each region adds at least this much to the variance of the mean, as its patches are its own.
    region_variance = 0.7, beside [0.0, 1.4];
    /// A region counts as if it had this many groups more.
    least_groups = 24.0, beside [0.0, 72.0];
    /// Whether tiles are steered to windows that are too far away for a pilot pass to find.
    far_panes = 1.0, beside [0.0];
    /// In a year, patches of one face within a cube of this size share their light from the second bounce on.
    cluster_m = 1.2, beside [0.01, 2.4];
    /// Light that has bounced more often than this is smooth, and asks for no more tiles.
    rough_bounces = 2.5, beside [1.25, OFF];
    /// However little of the sensors' light is reflected, the patches get the tiles of this many bounces.
    least_bounces = 0.5, beside [0.0, 1.0];
    /// More only seem to be needed, where a room is far darker than it was guessed to be.
    most_bounces = 20.0, beside [OFF];
    /// A surface this near a sensor is seen by few others, so an error there counts for more.
    near_m = 0.6, beside [0.0, 1.2];
    /// The most tiles that near surfaces add to a probe, over its share.
    most_probe_emphasis = 4.0, beside [0.0];
    /// The share of the last pass's tiles whose pixels are tested for the sun and the emitters.
    last_hit_odds = 0.4, beside [0.0, 0.8];
    /// A sensor's noise falls as this power of its tiles: between 0.5 for random samples and 0.75 for clean edges.
    noise_exponent = 0.65, beside [0.5, 0.75];
    /// The noise that one tile of a sensor is taken to have at the least, as a share.
    least_tile_noise = 0.12, beside [0.0, 0.24];
    /// All sensors together have at least this share of the patches' tiles.
    least_sensor_share = 0.3, beside [0.0, 0.6];
    /// Over the square of the sensors' target: the most tiles of a sensor.
    most_tiles = 3.0, beside [0.75, 12.0];
    /// Neighbours are drawn again if their rms noise exceeds so many times the target.
    most_rms_noise = 1.6, beside [1.2, OFF];
    /// Over the sensors' target: the shadow rays that a sensor starts with, and those past which it gets no more.
    first_shadow_rays = 0.5, beside [0.125, 1.0];
    most_shadow_rays = 30.0, beside [0.0];
    /// The share of the sensors' target that is left to shadow rays.
    shadow_noise = 0.6, beside [0.3, 1.0];
    /// A larger change, over the patches' target, calls for another pass.
    most_change = 6.2, beside [4.4, OFF];
    /// More noise from the patches, over their target, does too.
    most_noise = 0.9, beside [0.6, OFF];
    /// This share of the regions, the worst, calls for no pass over all. They are better solved apart.
    hard_regions = 0.15, beside [0.0, 0.3];
    /// A region whose error is this many times the two targets together is solved again, apart from the rest.
    most_region_error = 1.38, beside [1.0, OFF];
    /// The least tiles that the patches of that solve may have. It may have as many as the first.
    retry_tiles = 400_000.0, beside [100_000.0, 1_600_000.0];
    /// The halves of a tile share its viewpoint, so they miss how a patch's viewpoints differ. Its noise measures this many
    /// times theirs.
    viewpoint_noise = 1.5, beside [1.0, 2.2];
    /// The samples of a patch's direct light come in tiles. Their noise measures this many times that of independent ones.
    direct_noise = 1.2, beside [0.0, 0.8];
    /// Sun that is this many times as bright as the rest of the light on its patch may be a sun spot.
    most_contrast = 700.0, beside [200.0, OFF];
    /// No change counts for more than this many times the target, or one sensor in a crevice would refine a building.
    outlier = 25.0, beside [OFF];
    /// A change that a region's sensors share counts by this factor. It comes mostly from the loose solution of the pass
    /// before, and its few samples of direct light.
    common_change = 0.3, beside [0.0, 1.0];
    /// A hemicube's own estimate is cautious, as it steers the work. Its noise measures this share of that.
    likely_noise = 0.93, beside [0.7, 1.2];
    /// The change between the last two passes over the last one's error. For pure noise it is the root of 1 + growth.
    change_per_error = 2.7, beside [1.9, 3.8];
    /// The share of the patches' target that their size leaves as an error, which shows in no change.
    hidden_error = 0.4, beside [0.0, 0.8];
}

impl Tuning {
    /// For a [`Survey`](crate::Survey) of every surface. Points see their own surroundings from near by, and so need small
    /// patches everywhere. None is a figure of its own, so one in a crevice gets no more than its share.
    pub const SURFACES: Self = Self {
        group_m: 2.0,
        groups_per_region: 500.0,
        common_error_weight: 75.0,
        tiles_per_patch: 14.0,
        near_m: 0.0,
        far_panes: 0.0,
        most_tiles: 0.3,
        first_shadow_rays: 0.0,
        most_shadow_rays: 0.0,
        ..Self::SENSORS
    };
}
