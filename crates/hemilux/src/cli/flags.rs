//! The one definition of the flags. The help, the completions and the man page all come from it.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use metrics::Standard;
use serde::Serialize;

use super::parsers::{choice, material, numbers, one_of, range, shard, usage};
use crate::batch::{BatchSpec, Sweep};
use crate::error::Result;
use crate::output::Outputs;
use crate::study::{
    BuildingType, Device, Edit, HighlightModel, ImageFormat, MaterialSpec, ProjectionKind, Quality, RoomSpec,
    SensorSpec, ShadingModel, ShadingSpec, SkyType, StandardName, Units, Up, ViewSpec,
};

/// Daylight and electric light in buildings: the converged answer, from the model as it was saved.
#[derive(Parser)]
#[command(
    name = "hemilux",
    version,
    after_help = "Start with:\n  hemilux check house.ifc\n  hemilux solve house.ifc\n  hemilux annual house.ifc --weather city.epw"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Threads to use, up to 8 for each core [default: all cores]
    #[arg(long, global = true, value_parser = clap::value_parser!(u16).range(1..=4096), help_heading = "Running")]
    pub threads: Option<u16>,
    /// Print the results as JSON
    #[arg(long, global = true, help_heading = "Running")]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show what was read and assumed: size, rooms, windows, materials, repairs
    Check {
        #[command(flatten)]
        common: Common,
        /// Also write rooms.json: the study with every room as an outline, to be edited
        #[arg(long)]
        write_rooms: bool,
    },
    /// Solve one sky and the electric light
    Solve {
        #[command(flatten)]
        common: Common,
        #[command(flatten)]
        sky: SkyFlags,
        #[command(flatten)]
        only: Only,
    },
    /// Run a year of weather, with metrics and verdicts
    Annual {
        #[command(flatten)]
        common: Common,
        #[command(flatten)]
        weather: WeatherFlags,
        #[command(flatten)]
        annual: AnnualFlags,
        #[command(flatten)]
        only: Only,
    },
    /// What a proposal takes from its neighbours, after BRE 209. Give the existing and then the proposed model
    Neighbours {
        #[command(flatten)]
        common: Common,
        #[command(flatten)]
        neighbours: NeighbourFlags,
        #[command(flatten)]
        only: Only,
    },
    /// Draw pictures from chosen cameras
    Render {
        #[command(flatten)]
        common: Common,
        #[command(flatten)]
        sky: SkyFlags,
        #[command(flatten)]
        view: ViewFlags,
    },
    /// Run many models or studies; with a weather file and no time, as annual runs
    Batch(BatchFlags),
    /// Print the JSON Schema of study files
    Schema {
        /// Print the reference page instead
        #[arg(long)]
        markdown: bool,
    },
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
}

#[derive(Args)]
pub struct Common {
    /// IFC, HBJSON, Radiance, glTF or OBJ files that form one scene, or one study file. For `batch`: files, folders or patterns, a job each
    #[arg(required = true, value_name = "MODEL")]
    pub inputs: Vec<PathBuf>,
    /// The folder for the results [default: hemilux-out/MODEL]
    #[arg(long, short, value_name = "FOLDER", help_heading = "Running")]
    pub out: Option<PathBuf>,
    /// The error to converge to [default: standard]
    #[arg(long, value_parser = choice::<Quality>(), help_heading = "Running")]
    quality: Option<Quality>,
    /// Where hemicubes are drawn [default: auto]
    #[arg(long, value_parser = choice::<Device>(), ignore_case = true, help_heading = "Running")]
    device: Option<Device>,
    /// The axis that points up [default: worked out]
    #[arg(long, value_parser = choice::<Up>(), ignore_case = true, help_heading = "Model")]
    up: Option<Up>,
    /// m, cm, mm, ft, in, or metres per unit [default: worked out]
    #[arg(long, help_heading = "Model")]
    units: Option<Units>,
    /// Turn north anticlockwise from +Y (up z) or -Z (up y)
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, help_heading = "Model")]
    north: Option<f64>,
    /// Leave out the parts with this name; repeatable
    #[arg(long, value_name = "PATTERN", help_heading = "Model")]
    without: Vec<String>,
    /// The parts with this name shade and reflect, but hold no rooms; repeatable
    #[arg(long, value_name = "PATTERN", help_heading = "Model")]
    context: Vec<String>,
    #[arg(help = format!(
        "Such as 'wall*=0.5'. VALUE is R,G,B, or one of the forms {}, or several of these joined by +. PATTERN matches the name of a material or group, or else of an \
         object or file; repeatable, and the last match wins",
        MaterialSpec::examples()
    ))]
    #[arg(long, value_name = "PATTERN=VALUE", value_parser = material, help_heading = "Model")]
    material: Vec<(String, MaterialSpec)>,
    /// A Radiance .pts or a CSV file; repeatable [default: a grid in each room]
    #[arg(long, value_name = "FILE", help_heading = "Sensors")]
    sensors: Vec<PathBuf>,
    /// Lay a grid on the surfaces with this name; repeatable
    #[arg(long, value_name = "PATTERN", help_heading = "Sensors")]
    surfaces: Vec<String>,
    /// Lay grids only in the rooms with this name; repeatable
    #[arg(long, value_name = "PATTERN", help_heading = "Sensors")]
    rooms: Vec<String>,
    /// The grids' height above the floor [default: 0.85]
    #[arg(long, value_name = "METRES", help_heading = "Sensors")]
    height: Option<f64>,
    /// The grids' distance from walls [default: 0.5]
    #[arg(long, value_name = "METRES", help_heading = "Sensors")]
    margin: Option<f64>,
    /// The most distance between sensors [default: 0.5]
    #[arg(long, value_name = "METRES", help_heading = "Sensors")]
    spacing: Option<f64>,
    /// Compute after a standard, with its grid, hours and thresholds
    #[arg(long, value_parser = one_of::<StandardName, Standard>(), ignore_case = true, help_heading = "Sensors")]
    standard: Option<Standard>,
    /// For LEED and BREEAM [default: by the rooms' uses]
    #[arg(long, value_parser = choice::<BuildingType>(), ignore_case = true, help_heading = "Sensors")]
    building: Option<BuildingType>,
    /// Such as 'Room 1.0?=bedroom'; repeatable [default: by each room's name]
    #[arg(long = "use", value_name = "PATTERN=USE", value_parser = usage, help_heading = "Sensors")]
    uses: Vec<RoomSpec>,
}

#[derive(Args)]
#[command(next_help_heading = "Neighbours")]
pub struct NeighbourFlags {
    /// A file of the proposed scene, where each has several; repeatable. All MODELs are then the existing one
    #[arg(long, value_name = "FILE")]
    pub proposed: Vec<PathBuf>,
    /// The surfaces of gardens; repeatable [default: those that are named as gardens]
    #[arg(long, value_name = "PATTERN")]
    gardens: Vec<String>,
    /// An EPW or WEA file, for the place and its sunshine
    #[arg(long, value_name = "FILE")]
    weather: Option<PathBuf>,
    /// In place of that, for the gardens alone
    #[arg(long, value_name = "LAT,LON", value_parser = numbers::<f64, 2>, allow_hyphen_values = true)]
    location: Option<[f64; 2]>,
}

impl NeighbourFlags {
    pub fn add_to(&self, edit: &mut Edit, proposed: &[PathBuf]) -> Result<()> {
        edit.set("neighbours.proposed", Some(proposed).filter(|files| !files.is_empty()))?;
        edit.set("neighbours.gardens", Some(&self.gardens).filter(|patterns| !patterns.is_empty()))?;
        edit.set("sky.weather", self.weather.as_ref())?;
        edit.set("sky.location", self.location)
    }
}

#[derive(Args)]
pub struct Only {
    /// Make only these, and skip the work for the rest
    #[arg(long, value_delimiter = ',', value_parser = ["sensors", "mesh", "images", "report"], help_heading = "Running")]
    pub only: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Sky")]
pub struct WeatherFlags {
    /// An EPW or WEA file
    #[arg(long, value_name = "FILE")]
    weather: Option<PathBuf>,
    /// Of the ground beyond the model [default: 0.2]
    #[arg(long, value_name = "SHARE")]
    ground_reflectance: Option<f64>,
}

#[derive(Args)]
#[command(next_help_heading = "Sky")]
pub struct SkyFlags {
    /// overcast, clear, uniform, cie:1 to cie:15, or none [default: overcast, or clear if the sun is placed]
    #[arg(long)]
    sky: Option<SkyType>,
    /// Diffuse illuminance on the open horizontal [default: 10000, or by the sun's height in a clear sky]
    #[arg(long, value_name = "LUX")]
    sky_lux: Option<f64>,
    /// The sun's height above the horizon
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true)]
    sun_altitude: Option<f64>,
    /// The sun's bearing, clockwise from north
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true)]
    sun_azimuth: Option<f64>,
    /// Direct normal illuminance; 0 keeps the sky's shape without the beam [default: by the sun's height in a clear sky]
    #[arg(long, value_name = "LUX")]
    sun_lux: Option<f64>,
    /// With --time, places the sun. North and east are positive
    #[arg(long, value_name = "LAT,LON", value_parser = numbers::<f64, 2>, allow_hyphen_values = true)]
    location: Option<[f64; 2]>,
    /// Such as 2027-06-21T14:30+02:00. With --weather, picks that hour of its year
    #[arg(long)]
    time: Option<String>,
    #[command(flatten)]
    weather: WeatherFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Year")]
pub struct AnnualFlags {
    /// The occupied hours of each day [default: 8-18]
    #[arg(long, value_name = "FROM-TO", value_parser = range)]
    hours: Option<[f64; 2]>,
    /// Count only Monday to Friday
    #[arg(long)]
    weekdays: bool,
    /// A file with an occupancy from 0 to 1 for each hour of the year, in place of --hours
    #[arg(long, value_name = "FILE")]
    schedule: Option<PathBuf>,
    /// The illuminance for DA, cDA and sDA [default: 300]
    #[arg(long, value_name = "LUX")]
    threshold: Option<f64>,
    /// The range that UDI counts as useful [default: 100-3000]
    #[arg(long, value_name = "LOW-HIGH", value_parser = range)]
    useful: Option<[f64; 2]>,
    /// Close blinds under the 2 % rule [default: only for lm83, leed and well]
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    blinds: Option<bool>,
    /// A state for every window's blind or switchable glass, as for --material; repeatable, from light to dark
    #[arg(long, value_name = "VALUE")]
    blind: Vec<MaterialSpec>,
    /// Also write these as .npy
    #[arg(long, value_delimiter = ',', value_parser = ["hourly", "coefficients"])]
    export: Vec<String>,
}

#[derive(Args)]
pub struct BatchFlags {
    #[command(flatten)]
    pub common: Common,
    /// Try each value: north=0,90  'material:wall*=0.4,0.6'  weather=a.epw,b.epw  sky=..  time=..  Repeatable, for
    /// every combination
    #[arg(long, value_name = "SETTING=A,B", help_heading = "Batch")]
    pub sweep: Vec<Sweep>,
    /// Run only this part of the batch, counting from 1
    #[arg(long, value_name = "I/N", value_parser = shard, default_value = "1/1", help_heading = "Batch")]
    pub shard: [usize; 2],
    /// Start no more jobs at once than are expected to fit in this
    #[arg(long, value_name = "GB", default_value_t = BatchSpec::default().memory_gb, help_heading = "Batch")]
    pub memory: f64,
    #[command(flatten)]
    pub sky: SkyFlags,
    #[command(flatten)]
    pub annual: AnnualFlags,
    #[command(flatten)]
    pub only: Only,
}

/// Its fields are the keys of a view.
#[serde_with::skip_serializing_none]
#[derive(Args, Serialize)]
#[command(next_help_heading = "Camera and picture")]
pub struct ViewFlags {
    /// Names the files, as view-NAME.png
    #[arg(long)]
    name: Option<String>,
    /// Default `two-point`
    #[arg(long, value_parser = choice::<ProjectionKind>())]
    projection: Option<ProjectionKind>,
    /// The room to show, by a pattern for its name. Default the largest
    #[arg(long)]
    room: Option<String>,
    /// Where the camera stands
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<f64, 3>, allow_hyphen_values = true)]
    eye: Option<[f64; 3]>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<f64, 3>, allow_hyphen_values = true)]
    target: Option<[f64; 3]>,
    /// The direction that is upward in the picture
    #[arg(long = "view-up", id = "view_up", value_name = "X,Y,Z", value_parser = numbers::<f64, 3>, allow_hyphen_values = true)]
    up: Option<[f64; 3]>,
    /// Where the camera stands as seen from its target, in degrees clockwise from north: 180 looks north
    #[arg(long, allow_hyphen_values = true)]
    azimuth: Option<f64>,
    /// The same in degrees from straight above: 0 looks down, and 90 is level
    #[arg(long)]
    zenith: Option<f64>,
    /// For a perspective: the angle across the picture, in degrees. Default 80
    #[arg(long)]
    fov: Option<f64>,
    /// For a parallel projection: the width that the picture covers, in the model's units
    #[arg(long)]
    span: Option<f64>,
    /// Cuts away what is nearer than this, in the model's units
    #[arg(long)]
    near: Option<f64>,
    /// Cuts away what is farther than this
    #[arg(long)]
    far: Option<f64>,
    /// Width and height in pixels. Default 1600x1000, and 1000x1000 for a fisheye
    #[arg(long, value_name = "WxH", value_parser = numbers::<usize, 2>)]
    size: Option<[usize; 2]>,
    /// Default `gouraud`, and `ray-traced` for a fisheye
    #[arg(long, value_parser = choice::<ShadingModel>())]
    shading: Option<ShadingModel>,
    /// The shape of highlights from `Ks` and `Ns`. Default `blinn`
    #[arg(long, value_parser = choice::<HighlightModel>())]
    highlight: Option<HighlightModel>,
    /// Outlines the patches in flat shading
    #[arg(long, num_args = 0, default_missing_value = "true")]
    edges: Option<bool>,
    /// Stops brighter than the automatic exposure
    #[arg(long, allow_hyphen_values = true)]
    exposure: Option<f64>,
    /// The files to write. Default `png`
    #[arg(long = "format", value_delimiter = ',', value_parser = choice::<ImageFormat>())]
    formats: Option<Vec<ImageFormat>>,
}

impl Common {
    pub fn edit(&self) -> Result<Edit> {
        let mut edit = Edit::default();
        edit.set("model.up", self.up)?;
        edit.set("model.units", self.units)?;
        edit.set("model.north", self.north)?;
        edit.set("model.without", Some(&self.without).filter(|patterns| !patterns.is_empty()))?;
        edit.set("model.context", Some(&self.context).filter(|patterns| !patterns.is_empty()))?;
        edit.set("grid.height", self.height)?;
        edit.set("grid.margin", self.margin)?;
        edit.set("grid.spacing", self.spacing)?;
        edit.set("standard", self.standard)?;
        edit.set("assessment.building", self.building)?;
        self.uses.iter().for_each(|room| edit.add_room(room.clone()));
        edit.set("quality", self.quality)?;
        edit.set("device", self.device)?;
        self.material.iter().try_for_each(|(pattern, material)| edit.set_material(pattern, material))?;
        let files = self.sensors.iter().map(|file| SensorSpec { file: Some(file.clone()), ..SensorSpec::default() });
        let rooms =
            self.rooms.iter().map(|pattern| SensorSpec { rooms: Some(pattern.clone()), ..SensorSpec::default() });
        let surfaces =
            self.surfaces.iter().map(|pattern| SensorSpec { surfaces: Some(pattern.clone()), ..SensorSpec::default() });
        let sensors: Vec<SensorSpec> = files.chain(rooms).chain(surfaces).collect();
        edit.set("sensors", (!sensors.is_empty()).then_some(sensors))?;
        Ok(edit)
    }
}

impl WeatherFlags {
    pub fn add_to(&self, edit: &mut Edit) -> Result<()> {
        edit.set("sky.weather", self.weather.as_ref())?;
        edit.set("sky.ground_reflectance", self.ground_reflectance)
    }

    /// For a year, a weather file also replaces the one hour that the study may have.
    pub fn add_year_to(&self, edit: &mut Edit) -> Result<()> {
        if self.weather.is_some() {
            edit.unset("sky.time");
        }
        self.add_to(edit)
    }
}

impl SkyFlags {
    pub fn add_to(&self, edit: &mut Edit) -> Result<()> {
        edit.set("sky.type", self.sky)?;
        edit.set("sky.lux", self.sky_lux)?;
        edit.set("sky.sun_altitude", self.sun_altitude)?;
        edit.set("sky.sun_azimuth", self.sun_azimuth)?;
        edit.set("sky.sun_lux", self.sun_lux)?;
        edit.set("sky.location", self.location)?;
        edit.set("sky.time", self.time.as_ref())?;
        self.weather.add_to(edit)
    }
}

impl AnnualFlags {
    pub fn add_to(&self, edit: &mut Edit) -> Result<()> {
        edit.set("annual.hours", self.hours)?;
        edit.set("annual.weekdays_only", self.weekdays.then_some(true))?;
        edit.set("annual.schedule", self.schedule.as_ref())?;
        edit.set("annual.threshold_lux", self.threshold)?;
        edit.set("annual.useful_lux", self.useful)?;
        edit.set("annual.blinds", self.blinds)?;
        let shading = [ShadingSpec { states: self.blind.clone(), ..ShadingSpec::default() }];
        edit.set("annual.shading", (!self.blind.is_empty()).then_some(shading))?;
        self.export.iter().try_for_each(|name| edit.set(&format!("annual.export_{name}"), Some(true)))
    }
}

impl ViewFlags {
    /// Flags that place a camera make the only view. The others change each of the study's views.
    pub fn add_to(&self, edit: &mut Edit, views: &[ViewSpec]) -> Result<()> {
        #[derive(Serialize)]
        struct Changed<'a> {
            #[serde(flatten)]
            view: &'a ViewSpec,
            /// Its keys come later, and so replace the view's.
            #[serde(flatten)]
            flags: &'a ViewFlags,
        }
        let places = self.name.is_some()
            || self.projection.is_some()
            || self.room.is_some()
            || self.eye.or(self.target).is_some()
            || self.azimuth.or(self.zenith).is_some();
        let views = if places || views.is_empty() { &[ViewSpec::default()] } else { views };
        edit.set("views", Some(views.iter().map(|view| Changed { view, flags: self }).collect::<Vec<_>>()))
    }
}

impl BatchFlags {
    pub fn spec(&self) -> Result<BatchSpec> {
        let mut edit = self.common.edit()?;
        self.sky.add_to(&mut edit)?;
        self.annual.add_to(&mut edit)?;
        Ok(BatchSpec {
            inputs: self.common.inputs.clone(),
            edit,
            sweeps: self.sweep.clone(),
            outputs: Outputs::named(&self.only.only)?,
            folder: self.common.out.clone().unwrap_or(BatchSpec::default().folder),
            shard: self.shard,
            memory_gb: self.memory,
        })
    }
}
