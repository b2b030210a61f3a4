//! The parts of Honeybee's schema that bear on light.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

pub type Triple = [f64; 3];

/// Writers in C# give `null` where those in Python leave a key out.
fn or_default<'a, D: Deserializer<'a>, T: Deserialize<'a> + Default>(from: D) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

/// A struct whose keys may each be absent or null.
macro_rules! lenient {
    ($($(#[$doc:meta])* $name:ident { $($(#[$own:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Default, Deserialize)]
        pub struct $name {
            $($(#[$own])* #[serde(default, deserialize_with = "or_default")] pub $field: $type,)*
        }
    )*};
}

lenient! {
    Typed {
        r#type: String,
    }
    Boundary {
        r#type: String,
        /// First the twin in the next room.
        boundary_condition_objects: Vec<String>,
    }
    Model {
        r#type: String,
        units: Option<Units>,
        rooms: Vec<Object>,
        orphaned_faces: Vec<Object>,
        orphaned_apertures: Vec<Object>,
        orphaned_doors: Vec<Object>,
        orphaned_shades: Vec<Object>,
        shade_meshes: Vec<Object>,
        properties: ModelProperties,
    }
    ModelProperties {
        radiance: Library,
    }
    Library {
        modifiers: Vec<Value>,
        modifier_sets: Vec<ModifierSet>,
        global_modifier_set: ModifierSet,
        sensor_grids: Vec<Grid>,
        views: Vec<View>,
    }
    /// A room, a face, an aperture, a door or a shade.
    Object {
        identifier: String,
        display_name: String,
        geometry: Geometry,
        properties: Properties,
        faces: Vec<Object>,
        apertures: Vec<Object>,
        doors: Vec<Object>,
        indoor_shades: Vec<Object>,
        outdoor_shades: Vec<Object>,
        face_type: Option<FaceType>,
        boundary_condition: Boundary,
        is_operable: bool,
        is_glass: bool,
        is_detached: Option<bool>,
        story: String,
        multiplier: f64,
        exclude_floor_area: bool,
    }
    /// A face, or a mesh.
    Geometry {
        boundary: Vec<Triple>,
        holes: Vec<Vec<Triple>>,
        vertices: Vec<Triple>,
        faces: Vec<Vec<usize>>,
    }
    Properties {
        radiance: Radiance,
        energy: Energy,
    }
    Energy {
        program_type: Value,
    }
    Radiance {
        modifier: Option<String>,
        modifier_set: Option<String>,
        dynamic_group_identifier: String,
        states: Vec<State>,
    }
    State {
        modifier: Option<String>,
        shades: Vec<StateShade>,
    }
    StateShade {
        identifier: String,
        geometry: Geometry,
        modifier: Option<String>,
    }
    Grid {
        identifier: String,
        display_name: String,
        sensors: Vec<Sensor>,
        mesh: Geometry,
    }
}

#[derive(Default, Deserialize)]
pub struct ModifierSet {
    #[serde(default, deserialize_with = "or_default")]
    pub identifier: String,
    #[serde(default, deserialize_with = "or_default")]
    pub modifiers: Vec<Value>,
    /// `wall_set` and its like.
    #[serde(flatten)]
    pub parts: FxHashMap<String, Value>,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Units {
    Meters,
    Millimeters,
    Centimeters,
    Feet,
    Inches,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum FaceType {
    Wall,
    Floor,
    RoofCeiling,
    AirBoundary,
}

#[derive(Deserialize)]
pub struct Sensor {
    pub pos: Triple,
    pub dir: Triple,
}

#[derive(Deserialize)]
pub struct View {
    pub identifier: String,
    pub position: Triple,
    pub direction: Triple,
    pub up_vector: Triple,
    pub view_type: Option<char>,
    pub h_size: Option<f64>,
    pub v_size: Option<f64>,
}

impl Object {
    pub fn name(&self) -> &str {
        if self.display_name.is_empty() { &self.identifier } else { &self.display_name }
    }

    pub fn is_outdoors(&self) -> bool {
        self.boundary_condition.r#type == "Outdoors"
    }
}
