mod error;
mod progress;
pub mod transport;
pub use error::{Error, Result};
pub use progress::Progress;
