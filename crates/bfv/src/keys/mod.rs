//! The secret key, and the keys made from it.

mod rotation;
mod secret;
mod switching;
mod tag;

use std::fmt;

use ringmill_ntt_core::memory::Buffer;

pub use rotation::RotationKeys;
pub use secret::SecretKey;
pub(crate) use tag::KeyTag;

use crate::Context;
use crate::sample::Seed;

/// Transformed pairs `(b, a)` with `a` uniform, one after another: the substance of every public key.
#[derive(Clone)]
pub(crate) struct Pairs {
    pub buffer: Buffer,
    /// What each `a` is expanded from.
    pub seed: Option<Seed>,
    pub tag: KeyTag,
}

/// Lets anyone encrypt. [`SecretKey`] has an example.
#[derive(Clone)]
pub struct PublicKey {
    pub(crate) context: Context,
    /// `(e − a·s, a)` modulo `PQ`, beside the secrets. Only SEAL encrypts with the special primes.
    pub(crate) pair: Pairs,
}

/// Lets an evaluator multiply ciphertexts. [`SecretKey`] has an example.
#[derive(Clone)]
pub struct RelinKey {
    pub(crate) context: Context,
    /// Switches from `s²` to `s`.
    pub(crate) pairs: Pairs,
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PublicKey({:?})", self.context)
    }
}

impl fmt::Debug for RelinKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "RelinKey({:?})", self.context)
    }
}
