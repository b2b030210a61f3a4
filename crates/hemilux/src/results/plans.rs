//! Plans of each storey.

use display::{Mark, Plan, PlanGrid, PlanWindow, Scale, Svg};
use formfactor::Viewpoint;
use nalgebra::Rotation2;
use rayon::prelude::*;
use scene::Point;
use spaces::Zone;
use transport::Watcher;

use crate::error::Result;
use crate::output::Files;
use crate::stages::Stages;

/// A value for each sensor, and how to show it.
pub struct Metric {
    /// Goes into the file's name.
    pub key: &'static str,
    pub title: String,
    pub scale: Scale,
    pub values: Vec<f64>,
}

impl Metric {
    pub fn logarithmic(key: &'static str, title: &str, unit: &str, values: Vec<f64>) -> Self {
        Self { key, title: title.to_owned(), scale: Scale::logarithmic(values.iter().copied(), unit), values }
    }
}

/// The zones of each storey, and its height. Upward sensors outside any room are drawn with the storey below them.
fn storeys<'a>(stages: &'a Stages, viewpoints: &[Viewpoint]) -> Vec<(usize, f64, Vec<&'a Zone>)> {
    let floor_z = |storey: usize| stages.rooms().iter().find(|room| room.storey == storey).map(|room| room.floor_z);
    let mut storeys = std::collections::BTreeMap::<usize, (f64, Vec<&Zone>)>::new();
    for zone in &stages.sensors.zones {
        let level = zone
            .pick(viewpoints)
            .find(|viewpoint| viewpoint.normal.z > 0.7)
            .map(|viewpoint| f64::from(viewpoint.position.z));
        let Some(z) = level.filter(|_| zone.room.is_some() || zone.area_m2.is_some() || stages.rooms().is_empty())
        else {
            continue;
        };
        let storey = zone.room.map_or_else(
            || stages.rooms().iter().rfind(|room| room.floor_z <= z).map_or(0, |room| room.storey),
            |room| stages.rooms()[room].storey,
        );
        storeys.entry(storey).or_insert((floor_z(storey).unwrap_or(z - 0.85), Vec::new())).1.push(zone);
    }
    storeys.into_iter().map(|(storey, (floor_z, zones))| (storey, floor_z, zones)).collect()
}

/// One plan for each storey, with the ending of its file's name.
fn draw_plans(stages: &Stages, title: &str, values: &[f64], mark: Mark) -> Vec<(String, Svg)> {
    let viewpoints = stages.viewpoints();
    let north_deg = stages.study.north_deg();
    let has_several = stages.rooms().iter().any(|room| room.storey > 0);
    let plan = |(storey, floor_z, zones): (usize, f64, Vec<&Zone>)| {
        let grid = |zone: &&Zone| {
            let upward =
                zone.pick(&viewpoints).zip(zone.pick(values)).filter(|(viewpoint, _)| viewpoint.normal.z > 0.7);
            let figure = match mark {
                Mark::Cells(scale) => {
                    format!(
                        "{} {}",
                        display::short(metrics::Spread::weighted(stages.sensors.weighted(zone, values)).mean),
                        scale.unit
                    )
                }
                Mark::Dots => zone.area_m2.map_or(String::new(), |area| format!("{area:.1} m²")),
            };
            let is_unscored = zone.room.is_some_and(|room| !stages.rooms()[room].is_scored);
            let turn = zone.room.map_or(Rotation2::identity(), |room| stages.rooms()[room].raster.turn);
            let drawn_at = |point: Point| match zone.lattice.zip(zone.room).filter(|_| matches!(mark, Mark::Cells(_))) {
                Some((lattice, room)) => {
                    let raster = &stages.rooms()[room].raster;
                    raster.raise(&lattice.centre_at(raster.flatten(&point)), point.z)
                }
                None => point,
            };
            PlanGrid {
                label: [zone.name.clone(), figure]
                    .into_iter()
                    .chain(is_unscored.then(|| "not scored".to_owned()))
                    .collect(),
                turn,
                points: upward.map(|(viewpoint, value)| (drawn_at(viewpoint.position.cast().into()), value)).collect(),
            }
        };
        let outline =
            stages.rooms().iter().filter(|room| room.storey == storey).flat_map(|room| room.corners()).collect();
        let is_here = |room: usize| stages.rooms()[room].storey == storey;
        let windows = stages.windows().iter().filter(|window| window.room.is_some_and(is_here));
        let windows = windows
            .map(|own| PlanWindow {
                name: own.name.clone(),
                outline: own.outline.0.to_vec(),
                outer: own.outer,
                outward: own.outward,
            })
            .collect();
        let shown = (0..stages.rooms().len()).filter(|&room| is_here(room) && matches!(mark, Mark::Dots));
        let floors = shown.flat_map(|room| stages.rooms()[room].spaces()).collect();
        let (title, ending) = if has_several {
            let name = stages.rooms().iter().find(|room| room.storey == storey && !room.storey_name.is_empty());
            (
                format!("{title}, {}", name.map_or(format!("storey {}", storey + 1), |room| room.storey_name.clone())),
                format!("-{}", storey + 1),
            )
        } else {
            (title.to_owned(), String::new())
        };
        (
            ending,
            Plan { title, floor_z, outline, floors, windows, grids: zones.iter().map(grid).collect(), north_deg }
                .draw(&stages.model, mark),
        )
    };
    storeys(stages, &viewpoints).into_par_iter().map(plan).collect()
}

/// The plans of each metric. They are added to `files` as PNG.
pub fn of_metrics(stages: &Stages, metrics: &[Metric], files: Option<&mut Files>) -> Result<Vec<Svg>> {
    stages.progress.begin("plans")?;
    let of_metric = |metric: &Metric| {
        let stem = if metric.key.is_empty() { "plan".to_owned() } else { format!("plan-{}", metric.key) };
        let plans = draw_plans(stages, &metric.title, &metric.values, Mark::Cells(&metric.scale));
        plans.into_iter().map(move |(ending, plan)| (format!("{stem}{ending}.png"), plan))
    };
    let plans: Vec<(String, Svg)> = metrics.par_iter().flat_map_iter(of_metric).collect();
    if let Some(files) = files {
        plans
            .par_iter()
            .map(|(name, plan)| (name, plan.png()))
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|(name, png)| files.add(name, png));
    }
    Ok(plans.into_iter().map(|plan| plan.1).collect())
}

/// Drawings of what was read: plans with the glass and the sensors marked, and a view from outside.
pub fn check_files(stages: &Stages) -> Files {
    let mut files = Files::new(stages.inputs());
    let mut buried = vec![0.0; stages.sensors.points.len()];
    stages.sensors.buried(&stages.model, stages.rooms()).into_iter().for_each(|sensor| buried[sensor] = 1.0);
    let plans = || draw_plans(stages, "Rooms, windows and sensors (red if buried)", &buried, Mark::Dots);
    let outside = || {
        display::overview(&stages.model, stages.rooms(), scene::Vector::new(0.7, 1.0, -0.75), Default::default(), 0.7)
    };
    let (plans, sketch) = rayon::join(
        || plans().into_par_iter().map(|(ending, plan)| (ending, plan.png())).collect::<Vec<_>>(),
        || display::sketch(&stages.model, &outside(), [1200, 840]),
    );
    files.add("check.png", sketch);
    plans.into_iter().for_each(|(ending, png)| files.add(format!("check-plan{ending}.png"), png));
    files
}
