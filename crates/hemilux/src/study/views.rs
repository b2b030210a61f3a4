use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What is not given is chosen to show the room.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ViewSpec {
    /// Names the files, as view-NAME.png
    pub name: Option<String>,
    /// Default `two-point`
    pub projection: Option<ProjectionKind>,
    /// The room to show, by a pattern for its name. Default the largest
    pub room: Option<String>,
    /// Where the camera stands
    pub eye: Option<[f64; 3]>,
    /// What it looks at
    pub target: Option<[f64; 3]>,
    /// The direction that is upward in the picture
    pub up: Option<[f64; 3]>,
    /// Where the camera stands as seen from its target, in degrees clockwise from north: 180 looks north
    pub azimuth: Option<f64>,
    /// The same in degrees from straight above: 0 looks down, and 90 is level
    pub zenith: Option<f64>,
    /// For a perspective: the angle across the picture, in degrees. Default 80
    pub fov: Option<f64>,
    /// For a parallel projection: the width that the picture covers, in the model's units
    pub span: Option<f64>,
    /// Cuts away what is nearer than this, in the model's units
    pub near: Option<f64>,
    /// Cuts away what is farther than this
    pub far: Option<f64>,
    /// Width and height in pixels. Default 1600x1000, and 1000x1000 for a fisheye
    pub size: Option<[usize; 2]>,
    /// Default `gouraud`, and `ray-traced` for a fisheye
    pub shading: Option<ShadingModel>,
    /// The shape of highlights from `Ks` and `Ns`. Default `blinn`
    pub highlight: Option<HighlightModel>,
    /// Outlines the patches in flat shading
    pub edges: Option<bool>,
    /// Stops brighter than the automatic exposure
    pub exposure: Option<f64>,
    /// The files to write. Default `png`
    pub formats: Option<Vec<ImageFormat>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum HighlightModel {
    Phong,
    Blinn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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
