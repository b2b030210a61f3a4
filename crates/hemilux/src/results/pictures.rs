//! Meshes and views, from a solution of their own for every surface.

use daylight::SurfaceLight;
use display::{ColouredMesh, LitMesh, PageMesh, Quantity, Report, Shading, Station, Studio};
use sky::Daylight;
use spaces::Locator;
use transport::{Quality, Watcher};

use super::warnings::darkness;
use crate::error::{Error, Result};
use crate::output::{Files, Outputs, slug};
use crate::resolve::views::{self, View};
use crate::stages::Stages;
use crate::study::ImageFormat;
use crate::summary::MeshFigures;

/// Files, or pictures, by name.
type Named = Vec<(String, Vec<u8>)>;

/// A room with less than this share of the median room's light makes a poor picture.
const DIM: f64 = 0.25;

/// What each room is worth as the subject of a view: whether it has sensors, whether they have light, and whether it has
/// a window.
fn worths(stages: &Stages, lux: Option<&[f64]>) -> Vec<[bool; 3]> {
    let locator = Locator::new(stages.rooms());
    let mut of_rooms = vec![Vec::new(); stages.rooms().len()];
    for (number, sensor) in stages.sensors.in_scene.iter().enumerate() {
        if let Some((room, _)) = locator.below(&sensor.position) {
            of_rooms[room].push(lux.map_or(1.0, |lux| lux[number]));
        }
    }
    let median = |mut values: Vec<f64>| {
        values.sort_by(f64::total_cmp);
        values.get(values.len() / 2).copied()
    };
    let medians: Vec<Option<f64>> = of_rooms.into_iter().map(median).collect();
    let typical_lux = median(medians.iter().flatten().copied().filter(|&lux| lux > 0.0).collect()).unwrap_or(0.0);
    let worth = |lux: Option<f64>| [lux.is_some(), lux.is_some_and(|lux| lux > DIM * typical_lux), false];
    let mut worths: Vec<[bool; 3]> = medians.into_iter().map(worth).collect();
    stages.windows().iter().filter_map(|window| window.room).for_each(|room| worths[room][2] = true);
    worths
}

/// The study's views, each with the stem of its files' names.
fn views(stages: &Stages, light: &SurfaceLight, lux: Option<&[f64]>) -> Result<Vec<(String, View)>> {
    let Stages { study, model, .. } = stages;
    let specs = views::specs(study, &stages.scene, stages.frame());
    let ambient_lux = light.ambient_lux(display::focus(model, stages.rooms()).size().cast());
    let worths = worths(stages, lux);
    let mut views: Vec<(String, View)> = Vec::new();
    for (number, spec) in specs.iter().enumerate() {
        let name = spec.name.as_deref().map(slug).or((specs.len() > 1).then(|| (number + 1).to_string()));
        let name = name.map_or("view".to_owned(), |name| format!("view-{name}"));
        if views.iter().any(|other| other.0.eq_ignore_ascii_case(&name)) {
            return Err(Error::study(
                format!("two views would both be written as {name}"),
                "give them different names",
            ));
        }
        views.push((name, View::new(&stages.site(), &worths, spec, study.north_deg(), ambient_lux)?));
    }
    Ok(views)
}

fn lit_mesh(stages: &Stages, light: &mut SurfaceLight) -> Result<(LitMesh, MeshFigures)> {
    let gather = |light: &mut SurfaceLight, stations: &[Station]| {
        let found = light.gather(stations.iter().map(|station| (station.receiver, station.weight)))?;
        stages.progress.begin("meshing").map(|()| found)
    };
    stages.progress.begin("meshing")?;
    let fineness = [0.5, 1.0, 3.0][Quality::from(stages.study.quality) as usize];
    let mut lit = LitMesh::unlit(&stages.model, &stages.scene, stages.rooms(), fineness);
    lit.gather(&stages.model, |stations| gather(light, stations))?;
    stages.progress.begin("shadows")?;
    lit.add_direct_light(light);
    let checks = lit.checks();
    let gathered = gather(light, &checks.stations())?;
    let error = checks.error(light, &gathered, light.target().patches);
    let pct = |share: f32| (f64::from(share) * 1e3).round() / 10.0;
    let figures = MeshFigures {
        vertices: lit.mesh.vertices.len(),
        median_error_pct: error.map(|error| pct(error.median)),
        p95_error_pct: error.map(|error| pct(error.p95)),
    };
    Ok((lit, figures))
}

/// Adds the meshes and the views to the files and the report. `lux` is that of the sensors. Previews need no solution.
pub fn add(
    stages: &Stages,
    daylight: &Daylight,
    lux: Option<&[f64]>,
    outputs: Outputs,
    files: &mut Files,
    report: &mut Report,
) -> Result<Option<MeshFigures>> {
    let progress = &stages.progress;
    progress.begin("placing cameras")?;
    let mut light = SurfaceLight::new(stages.context(), *daylight, stages.study.quality.into());
    let views = if outputs.images || outputs.report { views(stages, &light, lux)? } else { Vec::new() };
    let needs_light =
        outputs.mesh || outputs.report || views.iter().any(|(_, view)| view.settings.shading != Shading::Preview);
    if needs_light && daylight.global_lux() == 0.0 && !stages.has_electric_light() {
        return Err(darkness(stages, false));
    }
    let (lit, figures) = needs_light.then(|| lit_mesh(stages, &mut light)).transpose()?.unzip();
    progress.begin(if views.is_empty() { "writing meshes" } else { "pictures" })?;
    // Much of each is work for one thread.
    let of_mesh = || lit.as_ref().filter(|_| outputs.mesh || outputs.report).map(|lit| meshes(stages, lit, outputs));
    let (pictures, meshes) = rayon::join(|| pictures(stages, &light, lit.as_ref(), &views, outputs), of_mesh);
    let ((mesh_files, page_mesh), [picture_files, for_report]) = (meshes.unwrap_or_default(), pictures?);
    (report.mesh, report.views) = (page_mesh, for_report);
    mesh_files.into_iter().chain(picture_files).for_each(|(name, bytes)| files.add(name, bytes));
    Ok(figures)
}

fn meshes(stages: &Stages, lit: &LitMesh, outputs: Outputs) -> (Named, Option<PageMesh>) {
    let (mesh, frame) = (ColouredMesh::new(lit, &stages.model, stages.rooms()), stages.frame());
    let files = || [("mesh.ply", mesh.ply(frame)), ("mesh.glb", mesh.glb(frame)), ("mesh.obj", mesh.obj(frame))];
    rayon::join(
        || outputs.mesh.then(files).into_iter().flatten().map(|(name, bytes)| (name.to_owned(), bytes)).collect(),
        || outputs.report.then(|| mesh.for_page(lit, display::focus(&stages.model, stages.rooms()))),
    )
}

/// The views' files, and their pictures for the report.
fn pictures(
    stages: &Stages,
    light: &SurfaceLight,
    lit: Option<&LitMesh>,
    views: &[(String, View)],
    outputs: Outputs,
) -> Result<[Named; 2]> {
    let [mut files, mut for_report] = [Named::new(), Named::new()];
    if views.is_empty() {
        return Ok([files, for_report]);
    }
    let textures = formats::read_textures(&stages.model.materials);
    let studio = Studio::new(&stages.model, &stages.scene, &textures, light, lit);
    for (name, view) in views {
        stages.progress.advance(0)?;
        let picture = studio.render(&view.camera, &view.settings);
        let file = |format: &ImageFormat| {
            let (ending, bytes) = match format {
                ImageFormat::Png => (".png", picture.png()),
                ImageFormat::Illuminance => ("-illuminance.png", picture.false_colour_png(Quantity::Illuminance)),
                ImageFormat::Luminance => ("-luminance.png", picture.false_colour_png(Quantity::Luminance)),
                ImageFormat::Exr => (".exr", picture.exr()),
                ImageFormat::Hdr => (".hdr", picture.hdr(stages.frame())),
            };
            (format!("{name}{ending}"), bytes)
        };
        rayon::join(
            || for_report.extend(outputs.report.then(|| (name.clone(), picture.jpeg(1600)))),
            || files.extend(view.formats.iter().filter(|_| outputs.images).map(file)),
        );
    }
    Ok([files, for_report])
}
