//! Packs plotly.js, which draws the report's 3D view, so that a report needs no network.

use std::io::Write;

fn main() -> std::io::Result<()> {
    let sources = plotly::Plot::offline_js_sources();
    let scripts =
        sources.split("<script type=\"text/javascript\">").filter_map(|script| script.rsplit_once("</script>"));
    let (script, _) = scripts
        .max_by_key(|(script, _)| script.len())
        .ok_or_else(|| std::io::Error::other("the plotly crate holds no script"))?;
    let file = std::fs::File::create(
        std::path::Path::new(&std::env::var_os("OUT_DIR").unwrap_or_default()).join("plotly.js.gz"),
    )?;
    let mut packer = flate2::write::GzEncoder::new(file, flate2::Compression::best());
    packer.write_all(script.as_bytes())?;
    println!("cargo::rerun-if-changed=build.rs");
    packer.finish().map(drop)
}
