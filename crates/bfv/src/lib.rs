//! The BFV homomorphic encryption scheme, on any ringmill device.
//!
//! - [`Params`] are planned from a plain modulus and a depth; a [`Context`] puts them on a device.
//! - The context encodes integers as a [`Plaintext`].
//! - A [`SecretKey`] makes a [`PublicKey`], a [`RelinKey`] and [`RotationKeys`], and decrypts.
//! - [`Ciphertext`] and [`CiphertextBatch`] hold all of evaluation.
//! - A [`Reply`] is the smallest form of a result, and a [`Database`] answers a private [`Lookup`].
//! - Parameters, keys, texts, replies and databases have `to_bytes`, `from_bytes`, `write_to` and `read_from`.
//! - A [`Matrix`] multiplies encrypted vectors, and each [`Step`] tells the planner of one such block.
//! - With the feature `seal`, `to_seal` and `from_seal` exchange parameters, keys and texts with Microsoft SEAL 4.

#![warn(clippy::missing_errors_doc)]

mod batch;
mod ciphertext;
mod context;
mod decrypt;
mod encrypt;
mod evaluate;
mod keys;
mod lookup;
mod matrix;
mod noise;
mod operations;
mod params;
mod plaintext;
#[cfg(feature = "seal")]
mod raw;
mod reply;
mod sample;
#[cfg(feature = "seal")]
mod seal;
mod stored;

pub use batch::CiphertextBatch;
pub use ciphertext::Ciphertext;
pub use context::{Context, ContextBuilder};
pub use keys::{PublicKey, RelinKey, RotationKeys, SecretKey};
pub use lookup::{Database, Lookup};
pub use matrix::Matrix;
pub use params::{Params, ParamsBuilder, Security, Step};
pub use plaintext::{PlainFactor, Plaintext, PreparedPlaintext};
pub use reply::Reply;
#[cfg(feature = "seal")]
pub use seal::{SealCompression, SealFormat};
#[cfg(feature = "serde")]
pub use stored::Stored;
