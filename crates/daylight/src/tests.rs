//! One room with a south window, through a year.

use approx::assert_relative_eq;
use formfactor::{Emitters, Environment, Optics, Seed};
use mesh::Model;
use scene::{Bsdf, Frame, Material, Rgb, Scene};
use sky::{Irradiance, Weather};
use spaces::{Buildings, GridRules, Placer, Room, Sensors, Window};
use transport::{Context, Quality, Result, Tuning, Unwatched};

use crate::blinds::{BlindRules, Blinds};
use crate::climate::Climate;
use crate::hours::{Hours, hours};
use crate::windows::{sky_components_pct, spring_equinox, sunlight_hours};

struct Fixture {
    model: Model,
    rooms: Vec<Room>,
    windows: Vec<Window>,
    sensors: Sensors,
}

impl Fixture {
    fn new(tint: Rgb, walls: Rgb) -> Self {
        let mut scene = Scene::default();
        let shell = scene.add_surface(Material::new("shell", Bsdf::matte(walls)));
        scene.add_box(shell, [0.0; 3], [4.0, 6.0, 3.0]);
        let glass = scene.add_surface(Material::new("glass", Bsdf::tinted_glass(0.5, 1.0, tint)));
        scene.add_polygon(glass, &[[0.5, 0.0, 0.9], [3.5, 0.0, 0.9], [3.5, 0.0, 2.5], [0.5, 0.0, 2.5]]);
        let model = mesh::repair(&scene);
        let buildings = Buildings::find(&model, &scene);
        let rooms = spaces::rooms(&model, &scene, &buildings, &buildings.holding(None)).list;
        let mut placer = Placer::new(&Frame::METRES, &model, &rooms);
        placer.add_room_grid(0, rooms[0].grid(&model, &GridRules { height_m: 0.8, margin_m: 0.0, spacing_m: 1.0 }));
        Self { sensors: placer.finish(), windows: spaces::windows(&model, &scene, &rooms, &[]).list, model, rooms }
    }

    /// The mean lux over the lit hours and the sensors: with the blinds open, and with them working by this rule.
    fn mean_lux(&self, close: Option<fn(&[u32], usize) -> u32>) -> [f64; 2] {
        let of_windows = spaces::shading_groups(&self.windows, &self.rooms, 0.0).unwrap();
        let groups =
            close.map_or(Vec::new(), |_| spaces::groups_of_facets(&self.model, &self.windows, &of_windows).unwrap());
        let environment = Environment {
            model: &self.model,
            optics: &Optics::new(&self.model).with_shading_groups(groups),
            gpu: None,
        };
        let context = Context {
            environment,
            emitters: &Emitters::default(),
            seed: Seed::default(),
            tuning: &Tuning::SENSORS,
            watcher: &Unwatched,
        };
        let climate = Climate::new(&weather(), 0.0, 0.2);
        let rules =
            close.map(|close| BlindRules { occupied: &[true; 8760], sun_lux: 1000.0, close, transmittance: 0.0 });
        let blinds = rules
            .map(|rules| Blinds::new(context, &climate, &self.sensors, &self.windows, &of_windows, &rules).unwrap());
        let sum = |own: Hours| -> Result<[f64; 2]> {
            let total = |lux: &[f32]| lux.iter().map(|&lux| f64::from(lux)).sum::<f64>();
            let places = 0..own.sensors.len();
            let open = places.clone().map(|place| total(own.lux(place))).sum();
            Ok([open, places.filter_map(|place| own.shaded_lux(place)).map(total).sum()])
        };
        let mut sums = Vec::new();
        hours(context, &climate, &self.sensors, Quality::Standard, blinds.as_ref(), sum, |own| sums.push(own)).unwrap();
        let count = (self.sensors.points.len() * climate.lit_hours().len()) as f64;
        [0, 1].map(|which| sums.iter().map(|own| own[which]).sum::<f64>() / count)
    }
}

/// Bright noons at 50 degrees north.
fn weather() -> Weather {
    let noon = Irradiance { direct_normal_w_m2: 500.0, diffuse_horizontal_w_m2: 150.0, dew_point_c: None };
    let hours = (0..8760).map(|hour| if hour % 24 == 12 { noon } else { Irradiance::default() }).collect();
    Weather { place: String::new(), latitude_deg: 50.0, longitude_deg: 0.0, utc_offset_h: 0.0, hours, filled_hours: 0 }
}

#[test]
fn open_blinds_keep_the_tint_and_closed_black_ones_leave_no_light() {
    let red = Fixture::new(Rgb([0.9, 0.2, 0.2]), Rgb([0.9, 0.1, 0.1]));
    let [without, _] = red.mean_lux(None);
    let [open, closed] = red.mean_lux(Some(|_, _| 1 << 3));
    assert_relative_eq!(open, without, max_relative = 0.005);
    assert!(closed < 1e-4 * open, "{closed}");
    assert!(without > 1.1 * Fixture::new(Rgb::WHITE, Rgb([0.9, 0.1, 0.1])).mean_lux(None)[0]);
}

#[test]
fn an_open_wall_has_its_closed_form_of_sky_and_all_the_sun_of_the_equinox() {
    let Fixture { model, rooms, windows, .. } = Fixture::new(Rgb::WHITE, Rgb::grey(0.5));
    let environment = Environment { model: &model, optics: &Optics::new(&model), gpu: None };
    assert_relative_eq!(sky_components_pct(environment, &[&windows[0]])[0], 39.62, max_relative = 0.002);
    let sunlight = |north_deg| {
        sunlight_hours(environment, &rooms, &windows, &weather(), spring_equinox(&weather()).0, north_deg)[0]
    };
    assert_relative_eq!([sunlight(0.0), sunlight(90.0)][..], [12.0, 6.0][..], epsilon = 0.15);
}
