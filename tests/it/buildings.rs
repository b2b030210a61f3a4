//! Random buildings whose rooms and windows are known, and changes to their drawing that must change nothing.

use hemilux::scene::Scene;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::models::{Corner, Folder, Obj, epw};

const STOREY_M: f64 = 3.2;
/// Rooms stand on three by three bays. These are a block, an L, a bar, and a ring around a yard.
const PLANS: [&[[usize; 2]]; 4] = [
    &[[0, 0], [1, 0], [0, 1], [1, 1]],
    &[[0, 0], [1, 0], [2, 0], [0, 1], [0, 2]],
    &[[0, 0], [1, 0]],
    &[[0, 0], [1, 0], [2, 0], [0, 1], [2, 1], [0, 2], [1, 2], [2, 2]],
];

#[derive(Clone, Debug)]
struct Design {
    plan: usize,
    storeys: usize,
    bay_m: [f64; 2],
    wall_m: f64,
    /// The south side is one sheet of glass, past all partitions and slabs.
    has_curtain_wall: bool,
    has_balconies: bool,
    has_roof_lights: bool,
    /// The back of each room is this much higher.
    step_m: f64,
}

/// Ways of drawing one building.
#[derive(Clone, Debug, Default)]
struct Drawing {
    turn_deg: f64,
    splits_panes: bool,
    glass_m: f64,
    is_renamed: bool,
    has_far_context: bool,
}

fn design() -> impl Strategy<Value = Design> {
    let sizes = (0..PLANS.len(), 1..=3_usize, [3.6..7.0, 4.0..8.0], 0.1..0.45);
    (sizes, any::<[bool; 3]>(), prop_oneof![Just(0.0), 0.12..0.6]).prop_map(
        |((plan, storeys, bay_m, wall_m), has, step_m)| {
            let [has_curtain_wall, has_balconies, has_roof_lights] = has;
            Design { plan, storeys, bay_m, wall_m, has_curtain_wall, has_balconies, has_roof_lights, step_m }
        },
    )
}

fn drawing() -> impl Strategy<Value = Drawing> {
    (0.0..360.0, any::<[bool; 3]>(), prop_oneof![Just(0.0), 0.004..0.04]).prop_map(|(turn_deg, has, glass_m)| {
        let [splits_panes, is_renamed, has_far_context] = has;
        Drawing { turn_deg, splits_panes, glass_m, is_renamed, has_far_context }
    })
}

struct Draughtsman<'a> {
    drawing: &'a Drawing,
    obj: Obj,
}

impl Draughtsman<'_> {
    /// A box, or a sheet if it has no thickness.
    fn add(&mut self, material: &str, low: Corner, high: Corner) {
        let (sine, cosine) = self.drawing.turn_deg.to_radians().sin_cos();
        let name = if self.drawing.is_renamed {
            format!("{}_07", material.replace("glass", "Verglasung"))
        } else {
            material.to_owned()
        };
        let flat = (0..3).find(|&axis| low[axis] == high[axis]).map(|axis| [4, 2, 0][axis]);
        for (_, face) in
            Scene::box_faces(low, high).into_iter().enumerate().filter(|face| flat.is_none_or(|only| only == face.0))
        {
            let turned = face.map(|[x, y, z]| [cosine * x - sine * y, sine * x + cosine * y, z]);
            self.obj = std::mem::take(&mut self.obj).face(&name, &turned);
        }
    }

    fn pane(&mut self, mut low: Corner, mut high: Corner, across: usize) {
        low[across] -= self.drawing.glass_m / 2.0;
        high[across] += self.drawing.glass_m / 2.0;
        let along = usize::from(across == 0);
        let count = if self.drawing.splits_panes { 3 } else { 1 };
        let at = |k: u8| low[along] + (high[along] - low[along]) * f64::from(k) / f64::from(count);
        for [from, to] in (0..count).map(|k| [at(k), at(k + 1)]).collect::<Vec<_>>() {
            let [mut low, mut high] = [low, high];
            [low[along], high[along]] = [from, to];
            self.add("glass", low, high);
        }
    }

    /// A wall or a slab with a pane in a hole, which is given on the two axes that it lies along.
    fn glazed(&mut self, material: &str, [low, high]: [Corner; 2], across: usize, hole: [[f64; 2]; 2]) {
        let [a, b] = [[1, 2], [0, 2], [0, 1]][across];
        let part = |on_a: [f64; 2], on_b: [f64; 2]| {
            [0, 1].map(|end| {
                let mut corner = [low, high][end];
                [corner[a], corner[b]] = [on_a[end], on_b[end]];
                corner
            })
        };
        let whole_b = [low[b], high[b]];
        for [low, high] in [
            part([low[a], hole[0][0]], whole_b),
            part([hole[0][1], high[a]], whole_b),
            part(hole[0], [low[b], hole[1][0]]),
            part(hole[0], [hole[1][1], high[b]]),
        ] {
            self.add(material, low, high);
        }
        let [mut from, mut to] = part(hole[0], hole[1]);
        [from[across], to[across]] = [low[across].midpoint(high[across]); 2];
        self.pane(from, to, across);
    }
}

impl Design {
    /// The model, and the number of windows of each room.
    fn drawn(&self, drawing: &Drawing) -> (Obj, Vec<usize>) {
        let mut pen = Draughtsman { drawing, obj: Obj::default() };
        let plan = PLANS[self.plan];
        let half = self.wall_m / 2.0;
        let top = STOREY_M * self.storeys as f64;
        let mut windows = Vec::new();
        for (storey, &bay) in (0..self.storeys).flat_map(|storey| plan.iter().map(move |bay| (storey, bay))) {
            let z = STOREY_M * storey as f64;
            let [[x0, x1], [y0, y1]] = [0, 1].map(|axis| [0, 1].map(|end| self.bay_m[axis] * (bay[axis] + end) as f64));
            let slab = |z: f64| [[x0 - half, y0 - half, z - 0.25], [x1 + half, y1 + half, z]];
            let mut count = 0;
            pen.add("slab", slab(z)[0], slab(z)[1]);
            if self.step_m > 0.0 {
                pen.add("slab", [x0, y0.midpoint(y1), z], [x1, y1, z + self.step_m]);
            }
            if storey + 1 == self.storeys && self.has_roof_lights {
                pen.glazed("slab", slab(top), 2, [[x0 + 1.0, x0 + 2.2], [y0 + 1.0, y0 + 2.0]]);
                count += 1;
            } else if storey + 1 == self.storeys {
                pen.add("slab", slab(top)[0], slab(top)[1]);
            }
            for (axis, end) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                let mut next = bay;
                next[axis] = (bay[axis] + 2 * end).wrapping_sub(1);
                let [mut low, mut high] = [[x0 - half, y0 - half, z], [x1 + half, y1 + half, z + STOREY_M - 0.25]];
                [low[axis], high[axis]] = [-half, half].map(|m| [[x0, x1], [y0, y1]][axis][end] + m);
                let is_south = (axis, end, bay[1]) == (1, 0, 0);
                let middle = low[1 - axis].midpoint(high[1 - axis]);
                if plan.contains(&next) {
                    pen.add("wall", low, high);
                    continue;
                } else if !(is_south && self.has_curtain_wall) {
                    pen.glazed("wall", [low, high], axis, [[middle - 0.9, middle + 0.9], [z + 1.0, z + 2.4]]);
                }
                count += 1;
                if is_south && self.has_balconies && storey > 0 {
                    pen.add("balcony", [x0, -half - 1.7, z - 0.2], [x1, -half - 0.05, z]);
                    pen.add("balcony", [x0, -half - 1.7, z], [x1, -half - 1.6, z + 1.0]);
                    [x0, x1 - 0.1]
                        .into_iter()
                        .for_each(|x| pen.add("balcony", [x, -half - 1.6, z], [x + 0.1, -half - 0.05, z + 3.0]));
                }
            }
            windows.push(count);
        }
        if self.has_curtain_wall {
            let bays = plan.iter().filter(|bay| bay[1] == 0).count();
            pen.pane([-half, -half, -0.25], [self.bay_m[0] * bays as f64 + half, -half, top], 1);
        }
        pen.add("ground", [-30.0, -30.0, -0.25], [50.0, 50.0, -0.25]);
        if drawing.has_far_context {
            pen.add("neighbour", [900.0, 900.0, -0.25], [915.0, 912.0, 4.0]);
        }
        windows.sort_unstable();
        (pen.obj, windows)
    }
}

fn study(drawing: &Drawing, mut settings: Value) -> Value {
    settings["model"] = json!({ "north": drawing.turn_deg });
    settings["quality"] = json!("draft");
    settings["grid"] = json!({ "spacing": 1.5 });
    settings
}

/// The vertical sky components and the hours of sunlight, each in rising order.
fn at_windows(obj: &Obj, drawing: &Drawing) -> [Vec<f64>; 2] {
    let folder = Folder::with(obj);
    let noons = folder.write(
        "year.epw",
        epw([50.0, 15.0, 1.0], 365, |day, hour| [0.0, if (day, hour) == (99, 12) { 99.0 } else { 0.0 }]),
    );
    let sky = folder.load(study(drawing, json!({ "standard": "vsc" }))).solve().unwrap().summary().windows;
    let year = folder.load(study(drawing, json!({ "standard": "en17037", "sky": { "weather": noons } })));
    let figures =
        year.annual().unwrap().summary().rooms.into_iter().flat_map(|room| room.verdicts).flat_map(|own| own.figures);
    let mut both: [Vec<f64>; 2] = [
        sky.iter().filter_map(|window| window.vsc_pct).collect(),
        figures.filter(|figure| figure.name == "sunlight").map(|figure| figure.value).collect(),
    ];
    both.iter_mut().for_each(|values| values.sort_by(f64::total_cmp));
    both
}

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = prop::test_runner::RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, max_shrink_iters: 0, failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn its_rooms_and_windows_are_found(design in design(), drawing in drawing()) {
        let (obj, windows) = design.drawn(&drawing);
        let building = Folder::with(&obj).load(study(&drawing, json!({})));
        let check = building.check();
        let of_room = |name: &String| check.windows.iter().filter(|window| window.room.as_ref() == Some(name)).count();
        let mut found: Vec<usize> = check.rooms.iter().map(|room| of_room(&room.name)).collect();
        found.sort_unstable();
        prop_assert_eq!((&found, check.windows.len()), (&windows, windows.iter().sum()), "{:?}", check.rooms);
        prop_assert!(check.warnings.iter().all(|warning| warning.contains("in no library")), "{:?}", check.warnings);

        let [width_m, depth_m] = design.bay_m.map(|m| m - design.wall_m);
        let areas_m2 = 0.98 * width_m * depth_m..1.02 * width_m * (depth_m + design.wall_m);
        prop_assert!(check.rooms.iter().all(|room| areas_m2.contains(&room.area_m2)), "{:?}", check.rooms);
        let is_on_plane = |z: f64| [0.0, design.step_m].iter().any(|step_m| ((z - step_m) % STOREY_M - 0.85).abs() < 0.002);
        prop_assert!(building.sensors().points.iter().all(|sensor| is_on_plane(sensor.position.z)));
    }
}

/// Each case solves several years.
mod large {
    use super::*;

    proptest! {
        #![proptest_config(seeded(4))]

        #[test]
        fn another_drawing_gives_the_same_and_an_obstruction_never_more(design in design(), drawing in drawing(), distance_m in 4.0..15.0_f64) {
            let design = Design { plan: design.plan % 3, storeys: design.storeys.min(2), ..design };
            let plain = Drawing::default();
            let obj = design.drawn(&plain).0;
            let right = at_windows(&obj, &plain);
            let redrawn = at_windows(&design.drawn(&drawing).0, &drawing);
            let shaded = at_windows(&obj.solid("neighbour", [-5.0, -distance_m - 6.0, -0.25], [9.0, -distance_m, 12.0]), &plain);
            for (which, tolerance) in [0.5, 0.2].into_iter().enumerate() {
                prop_assert!(!right[which].is_empty() && [&redrawn, &shaded].iter().all(|other| other[which].len() == right[which].len()));
                prop_assert!(right[which].iter().zip(&redrawn[which]).all(|(a, b)| (a - b).abs() <= tolerance), "{right:?} {redrawn:?}");
                prop_assert!(right[which].iter().zip(&shaded[which]).all(|(a, b)| b <= a), "{right:?} {shaded:?}");
            }
            prop_assert!(shaded[0].iter().sum::<f64>() < right[0].iter().sum::<f64>());
        }
    }
}
