//! The core of ringmill.

mod error;

pub use error::{Error, ErrorKind, Result};
