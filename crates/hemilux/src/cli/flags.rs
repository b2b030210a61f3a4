//! The one definition of the flags. The help, the completions and the man page all come from it.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use crate::batch::Sweep;
use crate::study::{Device, MaterialSpec, SensorSpec, SkyType, Standard, Units, Up, ViewSpec, numbers};
use crate::{Quality, Study};

/// Daylight and electric light in buildings: the converged answer, from the OBJ file as it was saved.
#[derive(Parser)]
#[command(
    name = "hemilux",
    version,
    after_help = "Start with:\n  hemilux check room.obj\n  hemilux solve room.obj\n  hemilux annual room.obj --weather city.epw"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Threads to use [default: all cores]
    #[arg(long, global = true, value_parser = clap::value_parser!(u16).range(1..=4096), help_heading = "Running")]
    pub threads: Option<u16>,
    /// Print the results as JSON
    #[arg(long, global = true, help_heading = "Running")]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show what was read and assumed: size, rooms, materials, repairs
    Check {
        #[command(flatten)]
        common: Common,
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
    /// Draw pictures from chosen cameras
    Render {
        #[command(flatten)]
        common: Common,
        #[command(flatten)]
        sky: SkyFlags,
        #[command(flatten)]
        view: ViewSpec,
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
    /// OBJ files that form one scene, or one study file. For `batch`: files, folders or patterns, a job each
    #[arg(required = true, value_name = "MODEL")]
    pub inputs: Vec<PathBuf>,
    /// The folder for the results [default: hemilux-out/MODEL]
    #[arg(long, short, value_name = "FOLDER", help_heading = "Running")]
    pub out: Option<PathBuf>,
    /// The error to converge to [default: standard]
    #[arg(long, help_heading = "Running")]
    quality: Option<Quality>,
    /// Where hemicubes are drawn [default: auto]
    #[arg(long, ignore_case = true, help_heading = "Running")]
    device: Option<Device>,
    /// The axis that points up [default: worked out]
    #[arg(long, ignore_case = true, help_heading = "Model")]
    up: Option<Up>,
    /// m, cm, mm, ft, in, or metres per unit [default: worked out]
    #[arg(long, help_heading = "Model")]
    units: Option<Units>,
    /// Turn north anticlockwise from +Y (up z) or -Z (up y)
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, help_heading = "Model")]
    north: Option<f64>,
    /// 'wall*=0.5', 'Glazing*=glass:0.65', or =R,G,B, =mirror:0.9, =diffuse:0.4, =emit:3000. Matches the name of a
    /// material, group, object or file; repeatable, and the last match wins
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
    #[arg(long, ignore_case = true, help_heading = "Sensors")]
    standard: Option<Standard>,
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
    /// A file with a 0 or a 1 for each hour of the year, in place of --hours
    #[arg(long, value_name = "FILE")]
    schedule: Option<PathBuf>,
    /// The illuminance for DA, cDA and sDA [default: 300]
    #[arg(long, value_name = "LUX")]
    threshold: Option<f64>,
    /// The range that UDI counts as useful [default: 100-3000]
    #[arg(long, value_name = "LOW-HIGH", value_parser = range)]
    useful: Option<[f64; 2]>,
    /// Close blinds under the 2 % rule [default: only for lm83 and leed]
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    blinds: Option<bool>,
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
    #[arg(long, value_name = "GB", default_value_t = 8.0, help_heading = "Batch")]
    pub memory: f64,
    #[command(flatten)]
    pub sky: SkyFlags,
    #[command(flatten)]
    pub annual: AnnualFlags,
    #[command(flatten)]
    pub only: Only,
}

fn material(text: &str) -> Result<(String, MaterialSpec), String> {
    let (pattern, value) = text.rsplit_once('=').ok_or("expected PATTERN=VALUE, such as 'wall*=0.5'")?;
    Ok((pattern.trim().to_owned(), value.trim().parse()?))
}

fn range(text: &str) -> Result<[f64; 2], String> {
    numbers(&text.replace(":00", "").replace('-', ",")).map_err(|_| "expected two numbers, such as 8-18".to_owned())
}

fn shard(text: &str) -> Result<[usize; 2], String> {
    numbers(&text.replace('/', ","))
        .ok()
        .filter(|[shard, shards]| (1..=*shards).contains(shard))
        .ok_or("expected I/N, with I from 1 to N".to_owned())
}

/// A flag that is given replaces the study's value.
fn set<T: Clone>(setting: &mut Option<T>, flag: &Option<T>) {
    if flag.is_some() {
        setting.clone_from(flag);
    }
}

impl Common {
    pub fn apply(&self, study: &mut Study) {
        set(&mut study.model.up, &self.up);
        set(&mut study.model.units, &self.units);
        set(&mut study.grid.height, &self.height);
        set(&mut study.grid.margin, &self.margin);
        set(&mut study.grid.spacing, &self.spacing);
        set(&mut study.standard, &self.standard);
        study.model.north = self.north.unwrap_or(study.model.north);
        study.quality = self.quality.unwrap_or(study.quality);
        study.device = self.device.unwrap_or(study.device);
        self.material.iter().for_each(|(pattern, material)| study.override_material(pattern, material.clone()));
        let files = self.sensors.iter().map(|file| SensorSpec { file: Some(file.clone()), ..SensorSpec::default() });
        let rooms =
            self.rooms.iter().map(|pattern| SensorSpec { rooms: Some(pattern.clone()), ..SensorSpec::default() });
        let surfaces =
            self.surfaces.iter().map(|pattern| SensorSpec { surfaces: Some(pattern.clone()), ..SensorSpec::default() });
        let sensors: Vec<SensorSpec> = files.chain(rooms).chain(surfaces).collect();
        if !sensors.is_empty() {
            study.sensors = sensors;
        }
    }
}

impl WeatherFlags {
    pub fn apply(&self, study: &mut Study) {
        if self.weather.is_some() {
            study.sky = crate::study::SkySpec {
                weather: self.weather.clone(),
                ground_reflectance: study.sky.ground_reflectance,
                ..Default::default()
            };
        }
        set(&mut study.sky.ground_reflectance, &self.ground_reflectance);
    }
}

impl SkyFlags {
    pub fn apply(&self, study: &mut Study) {
        // Flags replace the study's way of giving the sky or the sun, as well as its values.
        let sky = &mut study.sky;
        if self.sky.is_some() && self.sky != sky.kind {
            sky.weather = None;
            sky.lux = None;
            sky.sun_lux = None;
        }
        if self.sun_altitude.or(self.sun_azimuth).is_some() {
            sky.location = None;
            sky.time = None;
        } else if self.location.is_some() {
            sky.sun_altitude = None;
            sky.sun_azimuth = None;
        }
        self.weather.apply(study);
        let sky = &mut study.sky;
        set(&mut sky.kind, &self.sky);
        set(&mut sky.lux, &self.sky_lux);
        set(&mut sky.sun_altitude, &self.sun_altitude);
        set(&mut sky.sun_azimuth, &self.sun_azimuth);
        set(&mut sky.sun_lux, &self.sun_lux);
        set(&mut sky.location, &self.location);
        set(&mut sky.time, &self.time);
    }
}

impl AnnualFlags {
    pub fn apply(&self, study: &mut Study) {
        let annual = &mut study.annual;
        let exports = |name: &str| self.export.iter().any(|own| own == name).then_some(true);
        set(&mut annual.hours, &self.hours);
        set(&mut annual.weekdays_only, &self.weekdays.then_some(true));
        set(&mut annual.schedule, &self.schedule);
        set(&mut annual.threshold_lux, &self.threshold);
        set(&mut annual.useful_lux, &self.useful);
        set(&mut annual.blinds, &self.blinds);
        set(&mut annual.export_hourly, &exports("hourly"));
        set(&mut annual.export_coefficients, &exports("coefficients"));
    }
}

/// Flags that place a camera make the only view. The others change each of the study's views.
pub fn apply_view(flags: &ViewSpec, study: &mut Study) {
    let places = flags.name.is_some()
        || flags.projection.is_some()
        || flags.room.is_some()
        || flags.eye.or(flags.target).is_some()
        || flags.azimuth.or(flags.zenith).is_some();
    if places || study.views.is_empty() {
        study.views = vec![flags.clone()];
    }
    for view in &mut study.views {
        set(&mut view.up, &flags.up);
        set(&mut view.fov, &flags.fov);
        set(&mut view.span, &flags.span);
        set(&mut view.near, &flags.near);
        set(&mut view.far, &flags.far);
        set(&mut view.size, &flags.size);
        set(&mut view.shading, &flags.shading);
        set(&mut view.highlight, &flags.highlight);
        set(&mut view.edges, &flags.edges);
        set(&mut view.exposure, &flags.exposure);
        set(&mut view.formats, &flags.formats);
    }
}
