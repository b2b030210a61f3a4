use hemilux::transport::*;
use scene::*;
fn main() {
    let t = std::time::Instant::now();
    let a: Vec<String> = std::env::args().collect();
    let flag = |n: &str| a.iter().position(|x| x == n).map(|i| a[i + 1].clone());
    let num = |n: &str| flag(n).map_or(0.0, |v| v.parse::<f64>().unwrap());
    let trace = std::env::var("TRACE").is_ok();
    let import = formats::read_obj(&[a[2].clone().into()]).unwrap();
    if trace { eprintln!("read {:?}", t.elapsed()); }
    let mut scene = Scene { polygons: import.polygons, ..Default::default() };
    for p in &import.parts {
        let m = &import.materials[0][&p.material];
        let finish = match m.dissolve { Some(d) => Finish::Glass(Pane::clear(1.0 - d as f64)), None => Finish::Matte(m.diffuse.unwrap()) };
        scene.add_surface(Material { emission: m.emissive.unwrap_or_default(), ..Material::new("", finish) });
    }
    let model = mesh::repair(&scene);
    if trace { eprintln!("repair {:?} {} {:?}", t.elapsed(), model.facets.len(), model.repairs); }
    let emitters = formfactor::Emitters::new(&model);
    let optics = formfactor::Optics::new(model);
    let sensors: Vec<_> = formats::read_sensors(flag("--sensors").unwrap().as_ref()).unwrap().iter().map(|s| formfactor::Viewpoint::of(&Sensor { position: s.position, normal: s.normal.unwrap() })).collect();
    let mut day = sky::Daylight::overcast(num("--sky-lux"));
    if num("--sun-lux") > 0.0 { day.pattern = sky::Pattern::cie(12).unwrap(); day.sun_lux = num("--sun-lux"); day.to_sun = sky::direction(num("--sun-altitude"), num("--sun-azimuth")); }
    let progress = hemilux::Progress::default();
    let stage = Stage { optics: &optics, emitters: &emitters, progress: &progress };
    let scale = match flag("--quality").as_deref() { Some("draft") => (2.6, 2.2), Some("final") => (0.29, 0.34), _ => (1.0, 1.0) };
    let mut tr = Transport::converge(stage, Sources::new(&day), &sensors, Accuracy { sensors: scale.0 * knob("SENS", 0.0105), patches: scale.1 * knob("PATCH", 0.01) }).unwrap();
    let mut lux = vec![0.0; sensors.len()];
    let mut sq = 0.0;
    while let Some(b) = tr.next_batch(stage).unwrap() {
        sq += tr.squared_error(&b);
        for p in &b.parts { for ((s, g), d) in p.sensors.iter().zip(tr.lit.gathered_by(&p.rows)).zip(&p.direct) { lux[*s as usize] = (g + *d).total().luminance(); } }
    }
    if trace { eprintln!("{:?} {:?} {:?}", t.elapsed(), progress.seconds(), tr.lit.energy_balance(&optics, &tr.network, &tr.network.albedo(&optics.model.materials))); }
    let out = flag("--out").unwrap();
    std::fs::create_dir_all(&out).unwrap();
    std::fs::write(format!("{out}/summary.json"), format!("{{\"estimated_error_pct\": {}, \"patch\": {}}}", 100.0 * (sq / sensors.len() as f64).sqrt(), 100.0 * tr.patch_error)).unwrap();
    std::fs::write(format!("{out}/sensors.csv"), format!("illuminance_lux\n{}", lux.iter().map(|l| format!("{l}\n")).collect::<String>())).unwrap();
    std::process::exit(0);
}
