//! The Perez all-weather sky (Perez, Seals and Michalsky 1993) and luminous efficacy (Perez et al. 1990), with the
//! coefficients and the limits of Radiance's `gendaymtx`.

use std::f64::consts::TAU;

use crate::cie::Pattern;
use crate::daylight::Daylight;
use crate::sun::Direction;

const SOLAR_CONSTANT_W_M2: f64 = 1367.0;
/// Where a weather file has none.
const DEW_POINT_C: f64 = 11.0;
/// The lowest clearness of each class but the first.
const CLEARNESS_CLASSES: [f64; 7] = [1.065, 1.23, 1.5, 1.95, 2.8, 4.5, 6.2];

/// For each class, the four coefficients of each of a, b, c, d and e.
const SHAPE: [[[f64; 4]; 5]; 8] = [
    [
        [1.3525, -0.2576, -0.269, -1.4366],
        [-0.767, 0.0007, 1.2734, -0.1233],
        [2.8, 0.6004, 1.2375, 1.0],
        [1.8734, 0.6297, 0.9738, 0.2809],
        [0.0356, -0.1246, -0.5718, 0.9938],
    ],
    [
        [-1.2219, -0.773, 1.4148, 1.1016],
        [-0.2054, 0.0367, -3.9128, 0.9156],
        [6.975, 0.1774, 6.4477, -0.1239],
        [-1.5798, -0.5081, -1.7812, 0.108],
        [0.2624, 0.0672, -0.219, -0.4285],
    ],
    [
        [-1.1, -0.2515, 0.8952, 0.0156],
        [0.2782, -0.1812, -4.5, 1.1766],
        [24.7219, -13.0812, -37.7, 34.8438],
        [-5.0, 1.5218, 3.9229, -2.6204],
        [-0.0156, 0.1597, 0.4199, -0.5562],
    ],
    [
        [-0.5484, -0.6654, -0.2672, 0.7117],
        [0.7234, -0.6219, -5.6812, 2.6297],
        [33.3389, -18.3, -62.25, 52.0781],
        [-3.5, 0.0016, 1.1477, 0.1062],
        [0.4659, -0.3296, -0.0876, -0.0329],
    ],
    [
        [-0.6, -0.3566, -2.5, 2.325],
        [0.2937, 0.0496, -5.6812, 1.8415],
        [21.0, -4.7656, -21.5906, 7.2492],
        [-3.5, -0.1554, 1.4062, 0.3988],
        [0.0032, 0.0766, -0.0656, -0.1294],
    ],
    [
        [-1.0156, -0.367, 1.0078, 1.4051],
        [0.2875, -0.5328, -3.85, 3.375],
        [14.0, -0.9999, -7.1406, 7.5469],
        [-3.4, -0.1078, -1.075, 1.5702],
        [-0.0672, 0.4016, 0.3017, -0.4844],
    ],
    [
        [-1.0, 0.0211, 0.5025, -0.5119],
        [-0.3, 0.1922, 0.7023, -1.6317],
        [19.0, -5.0, 1.2438, -1.9094],
        [-4.0, 0.025, 0.3844, 0.2656],
        [1.0468, -0.3788, -2.4517, 1.4656],
    ],
    [
        [-1.05, 0.0289, 0.426, 0.359],
        [-0.325, 0.1156, 0.7781, 0.0025],
        [31.0625, -14.5, -46.1148, 55.375],
        [-7.2312, 0.405, 13.35, 0.6234],
        [1.5, -0.6426, 1.8564, 0.5636],
    ],
];
const DIFFUSE_EFFICACY: [[f64; 4]; 8] = [
    [97.24, -0.46, 12.0, -8.91],
    [107.22, 1.15, 0.59, -3.95],
    [104.97, 2.96, -5.53, -8.77],
    [102.39, 5.59, -13.95, -13.9],
    [100.71, 5.94, -22.75, -23.74],
    [106.42, 3.83, -36.15, -28.83],
    [141.88, 1.9, -53.24, -14.03],
    [152.23, 0.35, -45.27, -7.98],
];
const DIRECT_EFFICACY: [[f64; 4]; 8] = [
    [57.2, -4.55, -2.98, 117.12],
    [98.99, -3.46, -1.21, 12.38],
    [109.83, -4.9, -1.71, -8.81],
    [110.34, -5.84, -1.99, -4.56],
    [106.36, -3.97, -1.75, -6.16],
    [107.19, -1.25, -1.51, -26.73],
    [105.75, 0.77, -1.26, -34.44],
    [101.18, 1.58, -1.1, -8.29],
];

/// What a weather station measures.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Irradiance {
    pub direct_normal_w_m2: f64,
    pub diffuse_horizontal_w_m2: f64,
    pub dew_point_c: Option<f64>,
}

impl Daylight {
    /// The sky and the sun that go with measured irradiance. `day_of_year` counts from 0.
    pub fn perez(measured: Irradiance, to_sun: Direction, day_of_year: usize) -> Self {
        let Irradiance { direct_normal_w_m2: direct, diffuse_horizontal_w_m2: diffuse, dew_point_c } = measured;
        let zenith = to_sun.z.acos().clamp(3_f64.to_radians(), 90_f64.to_radians());
        let cubed = 1.041 * zenith.powi(3);
        let clearness = (((diffuse + direct) / diffuse.max(1e-9) + cubed) / (1.0 + cubed)).clamp(1.0, 11.9);
        let air_mass = 1.0 / (zenith.cos() + 0.15 * (93.885 - zenith.to_degrees()).powf(-1.253));
        // Spencer's series for the Earth's distance from the sun.
        let year = TAU * day_of_year as f64 / 365.0;
        let nearness = 1.000_11
            + 0.034_221 * year.cos()
            + 0.001_28 * year.sin()
            + 0.000_719 * (2.0 * year).cos()
            + 0.000_077 * (2.0 * year).sin();
        let brightness = (diffuse * air_mass / (SOLAR_CONSTANT_W_M2 * nearness)).clamp(0.01, 0.6);
        let class = CLEARNESS_CLASSES.partition_point(|&lowest| lowest <= clearness);

        let water_cm = (0.07 * dew_point_c.unwrap_or(DEW_POINT_C) - 0.075).exp();
        let [a, b, c, d] = DIFFUSE_EFFICACY[class];
        let sky_lux = (diffuse * (a + b * water_cm + c * zenith.cos() + d * brightness.ln())).max(0.0);
        let [a, b, c, d] = DIRECT_EFFICACY[class];
        let sun_lux = (direct * (a + b * water_cm + c * (5.73 * zenith - 5.0).exp() + d * brightness)).max(0.0);

        let brightness = if (1..=4).contains(&class) { brightness.max(0.2) } else { brightness };
        let [a, b, mut c, mut d, e] =
            SHAPE[class].map(|[x1, x2, x3, x4]| x1 + x2 * zenith + brightness * (x3 + x4 * zenith));
        if class == 0 {
            let [_, _, [c1, c2, c3, c4], [d1, d2, d3, d4], _] = SHAPE[0];
            c = (brightness * (c1 + c2 * zenith)).powf(c3).exp() - c4;
            d = -(brightness * (d1 + d2 * zenith)).exp() + d3 + brightness * d4;
        }
        Self { pattern: Pattern::General { a, b, base: 1.0, c, d, e }, sky_lux, to_sun, sun_lux, ..Self::NIGHT }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dome;
    use crate::sun::direction;

    /// An hour of each class of clearness: the day, the sun's altitude and azimuth, direct and diffuse W/m2, and cd/m2
    /// in [`PATCHES`]. They are 179 times what `gendaymtx -s -of -c 1 1 1` of Radiance 6.0a gives at 50 degrees north.
    #[expect(clippy::type_complexity)]
    const GENDAYMTX: [(usize, [f64; 2], [f64; 2], [f64; 7]); 8] = [
        (79, [35.46, 149.59], [0.0, 150.0], [3604.2, 4485.2, 5501.9, 5941.5, 6547.6, 5924.2, 6261.2]),
        (171, [50.79, 241.22], [50.0, 330.0], [6465.4, 8798.9, 6078.8, 11326.6, 13413.2, 20294.1, 11138.8]),
        (79, [29.45, 133.27], [110.0, 200.0], [5684.7, 9736.4, 11068.6, 10118.9, 7564.8, 3646.3, 4256.0]),
        (252, [26.14, 242.78], [260.0, 180.0], [5656.6, 7606.8, 4353.0, 6794.3, 5268.4, 6172.2, 3690.1]),
        (338, [17.27, 175.11], [230.0, 60.0], [3789.5, 26040.8, 2109.2, 12465.5, 3296.5, 1388.3, 1338.4]),
        (171, [41.37, 102.98], [520.0, 150.0], [6785.8, 7453.4, 22081.8, 4780.0, 4315.7, 2748.8, 3909.5]),
        (104, [48.94, 191.29], [750.0, 130.0], [7501.9, 13059.9, 3066.5, 14155.8, 19039.3, 3762.8, 3639.1]),
        (171, [62.75, 164.12], [880.0, 90.0], [5414.9, 6689.5, 2774.0, 4789.9, 11092.8, 2423.0, 3584.9]),
    ];
    const PATCHES: [usize; 7] = [1, 16, 67, 73, 118, 136, 145];

    #[test]
    fn each_class_of_sky_has_the_shape_and_the_level_that_gendaymtx_gives_it() {
        for (day, [altitude, azimuth], [direct, diffuse], expected) in GENDAYMTX {
            let measured =
                Irradiance { direct_normal_w_m2: direct, diffuse_horizontal_w_m2: diffuse, dew_point_c: None };
            let sky = Daylight::perez(measured, direction(altitude, azimuth), day);
            // gendaymtx takes each patch at its centre, and the cap at the zenith.
            let centre = |patch: usize| if patch == 145 { Direction::z() } else { dome::patches()[patch].centre };
            let relative = |patch: usize| sky.pattern.luminance(&centre(patch), &sky.to_sun);
            let on_horizontal = |patch: usize| relative(patch) * dome::patches()[patch].solid_angle * centre(patch).z;
            let scale = sky.sky_lux / (1..dome::PATCHES).map(on_horizontal).sum::<f64>();
            let luminance = PATCHES.map(|patch| scale * relative(patch));
            approx::assert_relative_eq!(luminance[..], expected[..], max_relative = 0.002);
        }
    }

    #[test]
    fn any_weather_gives_a_finite_sky_that_adds_up_to_its_diffuse_light() {
        for (direct, diffuse) in [(0.0, 0.0), (0.0, 150.0), (800.0, 0.0), (850.0, 90.0), (60.0, 500.0), (1.0, 1.0)] {
            for altitude in [-4.0, 0.5, 30.0, 90.0] {
                let measured =
                    Irradiance { direct_normal_w_m2: direct, diffuse_horizontal_w_m2: diffuse, dew_point_c: None };
                let day = Daylight::perez(measured, direction(altitude, 140.0), 170);
                let horizontal: f64 =
                    dome::bins().iter().zip(day.exitance()).map(|(bin, lux)| bin.form_factor * f64::from(lux)).sum();
                approx::assert_relative_eq!(horizontal, day.sky_lux, max_relative = 1e-5);
                assert!(
                    (80.0 * diffuse..=200.0 * diffuse).contains(&day.sky_lux)
                        && (0.0..=130.0 * direct).contains(&day.sun_lux)
                );
            }
        }
    }
}
