use clap::{Args, ValueEnum};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Numbers parted by commas, or by `x` as in 1920x1080.
pub(crate) fn numbers<T: std::str::FromStr, const N: usize>(text: &str) -> Result<[T; N], String> {
    let values: Option<Vec<T>> = text.split([',', 'x']).map(|value| value.trim().parse().ok()).collect();
    values.and_then(|values| values.try_into().ok()).ok_or_else(|| format!("expected {N} numbers parted by commas"))
}

/// What is not given is chosen to show the room.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, Args)]
#[serde(default, deny_unknown_fields)]
#[command(next_help_heading = "Camera and picture")]
pub struct ViewSpec {
    /// Names the files, as view-NAME.png
    #[arg(long)]
    pub name: Option<String>,
    /// Default `two-point`
    #[arg(long)]
    pub projection: Option<ProjectionKind>,
    /// The room to show, by a pattern for its name. Default the largest
    #[arg(long)]
    pub room: Option<String>,
    /// Where the camera stands
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<f64, 3>, allow_hyphen_values = true)]
    pub eye: Option<[f64; 3]>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<f64, 3>, allow_hyphen_values = true)]
    pub target: Option<[f64; 3]>,
    /// The direction that is upward in the picture
    #[arg(long = "view-up", id = "view_up", value_name = "X,Y,Z", value_parser = numbers::<f64, 3>, allow_hyphen_values = true)]
    pub up: Option<[f64; 3]>,
    /// Where the camera stands as seen from its target, in degrees clockwise from north: 180 looks north
    #[arg(long, allow_hyphen_values = true)]
    pub azimuth: Option<f64>,
    /// The same in degrees from straight above: 0 looks down, and 90 is level
    #[arg(long)]
    pub zenith: Option<f64>,
    /// For a perspective: the angle across the picture, in degrees. Default 80
    #[arg(long)]
    pub fov: Option<f64>,
    /// For a parallel projection: the width that the picture covers, in the model's units
    #[arg(long)]
    pub span: Option<f64>,
    /// Cuts away what is nearer than this, in the model's units
    #[arg(long)]
    pub near: Option<f64>,
    /// Cuts away what is farther than this
    #[arg(long)]
    pub far: Option<f64>,
    /// Width and height in pixels. Default 1600x1000, and 1000x1000 for a fisheye
    #[arg(long, value_name = "WxH", value_parser = numbers::<usize, 2>)]
    pub size: Option<[usize; 2]>,
    /// Default `gouraud`, and `ray-traced` for a fisheye
    #[arg(long)]
    pub shading: Option<ShadingModel>,
    /// The shape of highlights from `Ks` and `Ns`. Default `blinn`
    #[arg(long)]
    pub highlight: Option<HighlightModel>,
    /// Outlines the patches in flat shading
    #[arg(long, num_args = 0, default_missing_value = "true")]
    pub edges: Option<bool>,
    /// Stops brighter than the automatic exposure
    #[arg(long, allow_hyphen_values = true)]
    pub exposure: Option<f64>,
    /// The files to write. Default `png`
    #[arg(long = "format", value_delimiter = ',')]
    pub formats: Option<Vec<ImageFormat>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum ProjectionKind {
    /// Perspective that faces a wall squarely
    OnePoint,
    /// Perspective that keeps verticals upright
    TwoPoint,
    /// Perspective that faces its target
    ThreePoint,
    /// Parallel, from any direction
    Orthographic,
    /// Parallel, from above, cut below the ceiling
    Plan,
    /// Parallel and level, from outside
    Elevation,
    /// Parallel and level, cut through the target
    Section,
    /// Parallel, along a diagonal, cut below the ceiling
    Isometric,
    /// A section whose depth recedes at 45 degrees and half scale
    Oblique,
    /// 180 degrees, equiangular
    Fisheye,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum ShadingModel {
    /// The patches as they are
    Flat,
    /// Light interpolated between vertices
    Gouraud,
    /// Per pixel, with highlights and textures
    Phong,
    /// Phong, with reflections in windows and refraction in solid glass
    RayTraced,
    /// At once, without a solution
    Preview,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum HighlightModel {
    Phong,
    Blinn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum ImageFormat {
    /// Tone-mapped
    Png,
    /// False colour with contours, in lux
    Illuminance,
    /// False colour with contours, in cd/m2
    Luminance,
    /// OpenEXR, in cd/m2
    Exr,
    /// Radiance's format, with its view
    Hdr,
}
