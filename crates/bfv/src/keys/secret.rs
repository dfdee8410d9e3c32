//! The secret key, and the keys that need no more than it and one of its images.

use std::fmt;

use ringmill_ntt_core::Result;
use ringmill_ntt_core::memory::{Buffer, View};

use super::{KeyTag, Pairs, PublicKey, RelinKey};
use crate::Context;
use crate::context::Conversion;

/// Decrypts, and makes every other key. Its memory is wiped when the last clone is dropped.
///
/// ```
/// # use ringmill_bfv::{Context, Params, SecretKey};
/// # let params = Params::builder().plain_modulus(65537).depth(1).build()?;
/// # let ctx = Context::new(&params, &ringmill_backend_cpu::device("cpu")?)?;
/// let sk = SecretKey::generate(&ctx)?;
/// let (pk, rk) = (sk.public_key()?, sk.relin_key()?);
/// let x = pk.encrypt(&ctx.encode_slots(&[6])?)?;
/// assert_eq!(ctx.decode_slots(&sk.decrypt(&x.mul(&x, &rk)?)?)?[0], 36);
/// # Ok::<(), ringmill_ntt_core::Error>(())
/// ```
#[derive(Clone)]
pub struct SecretKey {
    pub(crate) context: Context,
    /// `s`, as a sampler writes it.
    pub(crate) ternary: Buffer,
    /// `s` modulo `PQ`, transformed.
    pub(crate) spectrum: Buffer,
    pub(crate) tag: KeyTag,
}

impl SecretKey {
    /// A key with coefficients uniform in `{−1, 0, 1}`.
    ///
    /// # Errors
    /// If the operating system gives no randomness.
    pub fn generate(context: &Context) -> Result<Self> {
        let mut sampler = context.sampler()?;
        let ternary = context.secret().secret_rows(1, |words| sampler.ternary(words))?;
        Self::new(context, ternary, KeyTag(sampler.word()))
    }

    pub(crate) fn new(context: &Context, ternary: Buffer, tag: KeyTag) -> Result<Self> {
        let (side, ring) = (context.secret(), context.secret().key_ring());
        let mut spectrum = side.secret_buffer(1, ring.limbs())?;
        let lift = Conversion::Sample { special: true };
        side.convert(lift, spectrum.view_mut()?, ternary.view(), None)?;
        side.device().forward(&ring, spectrum.view_mut()?, None)?;
        Ok(Self { context: context.clone(), ternary, spectrum, tag })
    }

    /// A new key to encrypt with.
    ///
    /// # Errors
    /// If the operating system gives no randomness, or the device fails.
    pub fn public_key(&self) -> Result<PublicKey> {
        let pair: Pairs = self.encrypt_symmetric(None)?;
        Ok(PublicKey { context: self.context.clone(), pair })
    }

    /// A new key to multiply with.
    ///
    /// # Errors
    /// If the operating system gives no randomness, or the device fails.
    pub fn relin_key(&self) -> Result<RelinKey> {
        let (side, s) = (self.context.secret(), self.spectrum.view());
        let mut square = side.secret_buffer(1, s.layout().limbs)?;
        side.device().multiply(&side.key_ring(), square.view_mut()?, Some(s), s)?;
        let pairs = Pairs::switching(self, square.view(), s)?;
        Ok(RelinKey { context: self.context.clone(), pairs })
    }

    /// `s` modulo the first `level` primes, transformed.
    pub(crate) fn at(&self, level: usize) -> View<'_> {
        let special = self.context.params().special_primes().len();
        self.spectrum.view().limbs(special..special + level)
    }
}

impl fmt::Debug for SecretKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SecretKey({:?})", self.context)
    }
}
