//! Things in a building, as a file that knows of them states them.

use crate::bsdf::Bsdf;

/// A wall, a window or a chair. All surfaces of one element share one of these.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Element {
    pub name: String,
    /// What else patterns know it by: its classes, its type and its materials. The last is its own alone.
    pub tags: Vec<String>,
    /// The number in its file of what it is a part of, as a mullion is of a curtain wall.
    pub whole: Option<u32>,
    /// Whether its glass is a window of its own, under its name.
    pub is_window: bool,
    pub states: Option<States>,
    /// Why some of its shape is lacking. No result is given unless a study leaves it out.
    pub loss: Option<String>,
}

/// What a window can change to.
#[derive(Clone, Debug, PartialEq)]
pub struct States {
    /// Windows with one group change together.
    pub group: String,
    /// After the state that it is drawn in. Glass is the window itself, tinted; anything else hangs inside it.
    pub list: Vec<Bsdf>,
    /// How many more it has, which no material can stand for.
    pub unread: usize,
}
