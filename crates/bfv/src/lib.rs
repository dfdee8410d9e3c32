//! The BFV homomorphic encryption scheme, on any ringmill device.
//!
//! - [`Params`] are planned from a plain modulus and a depth; a [`Context`] puts them on a device.
//! - The context encodes integers as a [`Plaintext`].
//! - A [`SecretKey`] makes a [`PublicKey`], a [`RelinKey`] and [`RotationKeys`], and decrypts.
//! - [`Ciphertext`] and [`CiphertextBatch`] hold all of evaluation.
//! - Each of these has a stored form: `to_bytes` and `from_bytes`, `write_to` and `read_from`.
//! - With the feature `seal`, `to_seal` and `from_seal` exchange them with Microsoft SEAL 4.

mod batch;
mod ciphertext;
mod context;
mod decrypt;
mod encrypt;
mod evaluate;
mod keys;
mod noise;
mod operations;
mod params;
mod plaintext;
#[cfg(feature = "seal")]
mod raw;
mod sample;
#[cfg(feature = "seal")]
mod seal;
mod stored;

pub use batch::CiphertextBatch;
pub use ciphertext::Ciphertext;
pub use context::{Context, ContextBuilder};
pub use keys::{PublicKey, RelinKey, RotationKeys, SecretKey};
pub use params::{Params, ParamsBuilder, Security};
pub use plaintext::{PlainFactor, Plaintext, PreparedPlaintext};
#[cfg(feature = "seal")]
pub use seal::{SealCompression, SealFormat};
#[cfg(feature = "serde")]
pub use stored::Stored;
