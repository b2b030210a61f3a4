//! The light on every surface, for meshes and pictures.

use display::{ColouredMesh, Lighting, LitMesh, Probe, Quantity, Report, Studio};
use formfactor::{Shadows, Viewpoint};
use nalgebra::{Point3, Vector3};
use scene::Rgb;
use sky::Daylight;

use crate::daylight::Sky;
use crate::files::slug;
use crate::study::{ImageFormat, ViewSpec};
use crate::transport::{Accuracy, Sources, Stage, Transport};
use crate::views::View;
use crate::{Building, Error, Files, Outputs, Quality, Result, Study};

/// The coarse mesh of a few furnished rooms.
const PLAIN_VERTICES: f32 = 50_000.0;

/// Answers the display's questions about one sky and the lamps.
struct Answers<'a> {
    stage: Stage<'a>,
    daylight: Daylight,
    sources: Sources,
    /// The factor on the sky's pattern that gives its luminance.
    sky_scale: f64,
    shadow_rays: usize,
    transport: Option<Transport>,
}

fn viewpoints(probes: &[Probe]) -> Vec<Viewpoint> {
    probes
        .iter()
        .map(|probe| Viewpoint { position: probe.position.coords, normal: probe.normal, weight: 1.0 })
        .collect()
}

impl<'a> Answers<'a> {
    fn new(stage: Stage<'a>, daylight: Daylight, quality: Quality) -> Self {
        let on_horizontal =
            |bin: &sky::dome::Cell| bin.form_factor * daylight.pattern.luminance(&bin.centre, &daylight.to_sun);
        let sky_scale = daylight.sky_lux
            / (std::f64::consts::PI * sky::dome::bins()[1..].iter().map(on_horizontal).sum::<f64>()).max(1e-30);
        Self {
            stage,
            daylight,
            sources: Sources::new(&daylight),
            sky_scale,
            shadow_rays: [48, 128, 512][quality as usize],
            transport: None,
        }
    }

    /// Skylight and reflected light. The first call solves for its probes, and later ones use that solution.
    fn gather(&mut self, probes: &[Probe], accuracy: Accuracy) -> Result<Vec<Rgb>> {
        let stage = self.stage;
        let mut lux = vec![Rgb::BLACK; probes.len()];
        let transport = match &mut self.transport {
            _ if probes.is_empty() => return Ok(lux),
            Some(transport) => transport.move_to(stage, &viewpoints(probes)).map(|()| transport)?,
            none => none.insert(Transport::converge(stage, self.sources.clone(), &viewpoints(probes), accuracy)?),
        };
        while let Some(batch) = transport.next_batch(stage)? {
            batch.gathered(&transport.lit).for_each(|(probe, gathered, _)| lux[probe] = gathered);
        }
        Ok(lux)
    }
}

impl Lighting for Answers<'_> {
    fn sun(&self, probes: &[Probe], is_soft: bool) -> Vec<Rgb> {
        let mut lux = vec![Rgb::BLACK; probes.len()];
        for sun in &self.sources.suns {
            let mut shadows = Shadows::new(self.stage.optics);
            let viewpoints = viewpoints(probes);
            if is_soft {
                return viewpoints.iter().map(|viewpoint| self.sources.sun_at(&mut shadows, viewpoint)).collect();
            }
            shadows.beam_on(&viewpoints, sun.toward, |probe, arrival| lux[probe] += arrival.lux * sun.lux);
        }
        lux
    }

    fn electric(&self, probes: &[Probe]) -> Vec<Rgb> {
        if self.stage.emitters.is_empty() {
            return vec![Rgb::BLACK; probes.len()];
        }
        let name = probes.first().map_or(0, |probe| probe.position.coords.sum().to_bits() as usize);
        self.stage.emitters.light(
            &mut Shadows::new(self.stage.optics),
            &viewpoints(probes),
            self.shadow_rays,
            self.stage.seed.of([7, 0, name]),
        )
    }

    fn is_sharp(&self) -> bool {
        self.stage.emitters.is_sharp()
    }

    fn glints(&self, probes: &[Probe], visit: &mut dyn FnMut(usize, Vector3<f32>, Rgb)) {
        let mut shadows = Shadows::new(self.stage.optics);
        let viewpoints = viewpoints(probes);
        for sun in &self.sources.suns {
            shadows.beam_on(&viewpoints, sun.toward, |probe, arrival| {
                if !arrival.is_mirrored {
                    visit(probe, sun.toward, arrival.lux * (sun.lux / probes[probe].normal.dot(&sun.toward)));
                }
            });
        }
        self.stage.emitters.glints(&mut shadows, &viewpoints, visit);
    }

    fn sky(&self, toward: &Vector3<f32>, with_sun: bool) -> f32 {
        let day = &self.daylight;
        let toward = toward.cast::<f64>();
        if toward.z <= 0.0 {
            return self.sources.sky[sky::dome::GROUND] * std::f32::consts::FRAC_1_PI;
        }
        let is_on_disc = with_sun && (toward.normalize() - day.to_sun).norm() < sky::SUN_RADIUS_RAD;
        let sun = if is_on_disc { day.beam_lux() / (std::f64::consts::PI * sky::SUN_RADIUS_RAD.powi(2)) } else { 0.0 };
        (self.sky_scale * day.pattern.luminance(&toward, &day.to_sun) + sun) as f32
    }

    fn patch(&self, side: usize, point: &Point3<f32>) -> Option<(u32, Rgb)> {
        let Transport { network, lit, .. } = self.transport.as_ref()?;
        let patch = network.patches.lookup().patch_at(side as u32, (*point).into());
        network.knows(patch as usize).then(|| (patch, lit.on_patch(patch as usize)))
    }
}

impl Building {
    /// The pictures of the study's views, which share one solution. Previews need none.
    pub fn render(&self) -> Result<Files> {
        let mut files = Files::new(self.inputs());
        let outputs = Outputs { images: true, sensors: false, mesh: false, report: false };
        self.show_surfaces(
            &self.study,
            &Sky::new(&self.study.sky, self.study.model.north)?.daylight,
            outputs,
            &mut files,
            &mut Report::default(),
        )?;
        files.add_study("render.json", &self.study);
        Ok(files)
    }

    /// Solves for every surface, and adds the meshes and the views to the files and the report.
    pub(crate) fn show_surfaces(
        &self,
        study: &Study,
        daylight: &Daylight,
        outputs: Outputs,
        files: &mut Files,
        report: &mut Report,
    ) -> Result<()> {
        let specs = if study.views.is_empty() { &[ViewSpec::default()][..] } else { &study.views };
        self.progress.begin("placing cameras")?;
        let views = specs.iter().enumerate().filter(|_| outputs.images || outputs.report).map(|(number, spec)| {
            let name = spec.name.as_deref().map(slug).or((specs.len() > 1).then(|| (number + 1).to_string()));
            Ok((
                name.map_or("view".to_owned(), |name| format!("view-{name}")),
                View::new(self, spec, study.model.north, daylight)?,
            ))
        });
        let views: Vec<(String, View)> = views.collect::<Result<_>>()?;
        if let Some((name, _)) = views
            .iter()
            .enumerate()
            .find(|(number, view)| views[..*number].iter().any(|other| other.0.eq_ignore_ascii_case(&view.0)))
            .map(|twin| twin.1)
        {
            return Err(Error::study(
                format!("two views would both be written as {name}"),
                "give them different names",
            ));
        }

        let model = self.model();
        let mut answers = Answers::new(self.stage(true), *daylight, study.quality);
        let needs_light = outputs.mesh
            || outputs.report
            || views.iter().any(|(_, view)| view.settings.shading != display::Shading::Preview);
        let lit = needs_light.then(|| self.light_surfaces(&mut answers, study.quality)).transpose()?;
        if let Some(lit) = lit.as_ref().filter(|_| outputs.mesh || outputs.report) {
            self.progress.begin("writing meshes")?;
            let mesh = ColouredMesh::new(lit, model, &self.rooms);
            if outputs.mesh {
                let (obj, (ply, glb)) =
                    rayon::join(|| mesh.obj(&self.frame), || (mesh.ply(&self.frame), mesh.glb(&self.frame)));
                [("mesh.ply", ply), ("mesh.glb", glb), ("mesh.obj", obj)]
                    .into_iter()
                    .for_each(|(name, bytes)| files.add(name, bytes));
            }
            report.mesh = outputs.report.then(|| mesh.for_page(lit, display::focus(model, &self.rooms)));
        }
        if views.is_empty() {
            return Ok(());
        }
        self.progress.begin("pictures")?;
        let studio = Studio::new(model, &self.scene, &answers, lit.as_ref());
        for (name, view) in &views {
            self.progress.advance(0)?;
            let picture = studio.render(&view.camera, &view.settings);
            for format in view.formats.iter().filter(|_| outputs.images) {
                let (ending, bytes) = match format {
                    ImageFormat::Png => (".png", picture.png()),
                    ImageFormat::Illuminance => ("-illuminance.png", picture.false_colour_png(Quantity::Illuminance)),
                    ImageFormat::Luminance => ("-luminance.png", picture.false_colour_png(Quantity::Luminance)),
                    ImageFormat::Exr => (".exr", picture.exr()),
                    ImageFormat::Hdr => (".hdr", picture.hdr(&self.frame)),
                };
                files.add(format!("{name}{ending}"), bytes);
            }
            report.views.extend(outputs.report.then(|| (name.clone(), picture.jpeg(1600))));
        }
        Ok(())
    }

    fn light_surfaces(&self, answers: &mut Answers, quality: Quality) -> Result<LitMesh> {
        if answers.daylight.global_lux() == 0.0 && self.emitters.is_empty() {
            return Err(self.darkness(false));
        }
        self.progress.begin("meshing")?;
        let mut lit = LitMesh::unlit(self.model(), &self.scene, &self.rooms);
        // Smoothing takes the noise at vertices down by half again.
        let [sensors, patches] = [[0.045, 0.035], [0.025, 0.016], [0.011, 0.008]][quality as usize];
        // Vertices crowd where there is detail, which hides noise and smooths it over less space.
        let sensors = sensors * (lit.mesh.vertices.len() as f32 / PLAIN_VERTICES).powf(0.3).clamp(1.0, 1.5);
        lit.gather(&self.rooms, |probes| answers.gather(probes, Accuracy { sensors, patches, is_promised: false }))?;
        self.progress.begin("shadows")?;
        lit.add_direct_light(answers);
        Ok(lit)
    }
}
