//! Values that know what they were made from.

use std::fmt::Debug;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use crate::error::Result;

/// A hash of some inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(blake3::Hash);

impl Key {
    /// `Debug` shows every field, and every digit of a number, which `Hash` cannot take.
    pub fn of(inputs: impl Debug) -> Self {
        let mut hasher = blake3::Hasher::new();
        write!(BufWriter::new(&mut hasher), "{inputs:?}").expect("hashing cannot fail");
        Self(hasher.finalize())
    }

    pub fn of_file(file: &Path) -> Option<Self> {
        Some(Self(blake3::Hasher::new().update_reader(File::open(file).ok()?).ok()?.finalize()))
    }

    pub fn hex(self) -> String {
        self.0.to_hex()[..32].to_owned()
    }
}

/// A stage.
pub struct Keyed<T> {
    pub key: Key,
    value: Arc<T>,
}

impl<T> Keyed<T> {
    pub fn new(inputs: impl Debug, value: T) -> Self {
        Self { key: Key::of(inputs), value: Arc::new(value) }
    }

    /// The earlier stage if it was made from the same inputs, or else a new one.
    pub fn reusing(earlier: Option<&Self>, inputs: impl Debug, make: impl FnOnce() -> Result<T>) -> Result<Self> {
        let key = Key::of(inputs);
        match earlier.filter(|earlier| earlier.key == key) {
            Some(earlier) => Ok(earlier.clone()),
            None => Ok(Self { key, value: Arc::new(make()?) }),
        }
    }
}

impl<T> Clone for Keyed<T> {
    fn clone(&self) -> Self {
        Self { key: self.key, value: self.value.clone() }
    }
}

impl<T> std::ops::Deref for Keyed<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.value
    }
}
