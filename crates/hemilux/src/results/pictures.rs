//! Meshes and views, from a solution of their own for every surface.

use daylight::SurfaceLight;
use display::{ColouredMesh, LitMesh, Quantity, Report, Shading, Studio};
use sky::Daylight;
use transport::Watcher;

use super::warnings::darkness;
use crate::error::{Error, Result};
use crate::output::{Files, Outputs, slug};
use crate::resolve::views::{self, View};
use crate::stages::Stages;
use crate::study::ImageFormat;

/// The study's views, each with the stem of its files' names.
fn views(stages: &Stages, light: &SurfaceLight) -> Result<Vec<(String, View)>> {
    let Stages { study, model, .. } = stages;
    let specs = views::specs(study, &stages.scene, stages.frame());
    let ambient_lux = light.ambient_lux(display::focus(model, stages.rooms()).size().cast());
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
        views.push((name, View::new(&stages.site(), stages.windows(), spec, study.north_deg(), ambient_lux)?));
    }
    Ok(views)
}

fn lit_mesh(stages: &Stages, light: &mut SurfaceLight) -> Result<LitMesh> {
    stages.progress.begin("meshing")?;
    let mut lit = LitMesh::unlit(&stages.model, &stages.scene, stages.rooms());
    let vertices = lit.mesh.vertices.len();
    lit.gather(stages.rooms(), |receivers| light.gather(receivers, vertices))?;
    stages.progress.begin("shadows")?;
    lit.add_direct_light(light);
    Ok(lit)
}

/// Adds the meshes and the views to the files and the report. Previews need no solution.
pub fn add(
    stages: &Stages,
    daylight: &Daylight,
    outputs: Outputs,
    files: &mut Files,
    report: &mut Report,
) -> Result<()> {
    let Stages { model, progress, .. } = stages;
    let frame = stages.frame();
    progress.begin("placing cameras")?;
    let mut light = SurfaceLight::new(stages.context(), *daylight, stages.study.quality.into());
    let views = if outputs.images || outputs.report { views(stages, &light)? } else { Vec::new() };
    let needs_light =
        outputs.mesh || outputs.report || views.iter().any(|(_, view)| view.settings.shading != Shading::Preview);
    if needs_light && daylight.global_lux() == 0.0 && !stages.has_electric_light() {
        return Err(darkness(stages, false));
    }
    let lit = needs_light.then(|| lit_mesh(stages, &mut light)).transpose()?;
    if let Some(lit) = lit.as_ref().filter(|_| outputs.mesh || outputs.report) {
        progress.begin("writing meshes")?;
        let mesh = ColouredMesh::new(lit, model, stages.rooms());
        if outputs.mesh {
            let (obj, (ply, glb)) = rayon::join(|| mesh.obj(frame), || (mesh.ply(frame), mesh.glb(frame)));
            [("mesh.ply", ply), ("mesh.glb", glb), ("mesh.obj", obj)]
                .into_iter()
                .for_each(|(name, bytes)| files.add(name, bytes));
        }
        report.mesh = outputs.report.then(|| mesh.for_page(lit, display::focus(model, stages.rooms())));
    }
    if views.is_empty() {
        return Ok(());
    }
    progress.begin("pictures")?;
    let textures = formats::read_textures(&model.materials);
    let studio = Studio::new(model, &stages.scene, &textures, &light, lit.as_ref());
    for (name, view) in &views {
        progress.advance(0)?;
        let picture = studio.render(&view.camera, &view.settings);
        for format in view.formats.iter().filter(|_| outputs.images) {
            let (ending, bytes) = match format {
                ImageFormat::Png => (".png", picture.png()),
                ImageFormat::Illuminance => ("-illuminance.png", picture.false_colour_png(Quantity::Illuminance)),
                ImageFormat::Luminance => ("-luminance.png", picture.false_colour_png(Quantity::Luminance)),
                ImageFormat::Exr => (".exr", picture.exr()),
                ImageFormat::Hdr => (".hdr", picture.hdr(frame)),
            };
            files.add(format!("{name}{ending}"), bytes);
        }
        report.views.extend(outputs.report.then(|| (name.clone(), picture.jpeg(1600))));
    }
    Ok(())
}
