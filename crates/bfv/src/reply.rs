//! The smallest form of a result: one word for each coefficient, with its low bits dropped.

use std::fmt;

use ringmill_ntt_core::backend::Form;
use ringmill_ntt_core::{Result, ensure};

use crate::context::Conversion;
use crate::evaluate::{Encrypted, Shape};
use crate::noise::{Estimate, Magnitude, Sources};
use crate::params::MAX_BITS;
use crate::{CiphertextBatch, Context, Params, Plaintext, SecretKey};

/// Ciphertexts that are good only for decryption, from [`shrink`](crate::Ciphertext::shrink).
///
/// Whatever their level was, each takes about `2·log₂ t + 15` bits a coefficient. It lives on the host.
///
/// ```
/// # use ringmill_bfv::{Context, Params, SecretKey};
/// # let params = Params::builder().plain_modulus(65537).depth(1).build()?;
/// # let ctx = Context::new(&params, &ringmill_backend_cpu::device("cpu")?)?;
/// # let sk = SecretKey::generate(&ctx)?;
/// let x = sk.public_key()?.encrypt(&ctx.encode_slots(&[42])?)?;
/// let reply = x.shrink()?;
/// assert!(reply.to_bytes()?.len() < x.to_bytes()?.len());
/// assert_eq!(ctx.decode_slots(&sk.decrypt_reply(&reply)?[0])?[0], 42);
/// # Ok::<(), ringmill_ntt_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Reply {
    pub(crate) params: Params,
    /// A coefficient `c` of component `i` is kept as `round(2^bits[i] · c/Q)`.
    pub(crate) bits: [u32; 2],
    /// For each component, `[ciphertext][n]` words.
    pub(crate) words: [Vec<u64>; 2],
    pub(crate) noise: Estimate,
}

/// The fewest bits with which the rounding of each component adds noise below 1/16: always for the
/// first, and within 9 deviations for the second, which the secret multiplies.
pub(crate) fn kept_bits(sources: Sources) -> Result<[u32; 2]> {
    let t = sources.plain_modulus;
    let first = (t - 1).ilog2() + 4;
    let second =
        (Magnitude::of(t) * Magnitude::of(9 * 16u8) * sources.rounding(2)).log2() as u32 + 1;
    ensure!(
        second <= MAX_BITS,
        InvalidParameters,
        "with plain modulus {t} a small reply needs words of {second} bits, and the limit is \
         {MAX_BITS}: send the ciphertext after `switch_to_level` instead"
    );
    Ok([first, second])
}

impl Encrypted {
    pub fn shrink(&self) -> Result<Reply> {
        let (side, params) = (self.context.evaluation(), self.context.params());
        let (sources, level) = (params.sources(), self.level());
        let bits = kept_bits(sources)?;
        ensure!(
            self.components == 2,
            InvalidArgument,
            "an unrelinearized product cannot be shrunk: call `relinearize` on it first"
        );
        let unit = |bits: u32| Magnitude::of(sources.plain_modulus).shifted(-(bits as i32));
        let rounding = (sources.rounding(1) * unit(bits[0]))
            .hypot(sources.rounding(2) * unit(bits[1]).hypot(params.level(params.top()).unit));
        let noise = self.noise.with_independent(rounding);
        // Under that rounding, decryption could not see noise that lies in a few coefficients.
        ensure!(
            !noise.known || self.noise.is_sure() && noise.budget() > 0,
            NoiseExhausted,
            "the ciphertext is too near its noise limit to be shrunk: plan for it with \
             `.then(Step::Shrink)`, or send it whole"
        );

        let x = self.at(level, Form::Coeff)?;
        let mut rounded = side.buffer(x.count(), 1)?;
        let mut words = [(); 2].map(|()| vec![0; rounded.layout().words()]);
        for (index, (words, bits)) in words.iter_mut().zip(bits).enumerate() {
            side.convert(
                Conversion::Shrink { level, bits },
                rounded.view_mut()?,
                x.component(index),
                None,
            )?;
            side.device().download(rounded.view(), words)?;
        }
        Ok(Reply { params: params.clone(), bits, words, noise })
    }
}

impl Reply {
    /// The number of ciphertexts.
    #[expect(clippy::len_without_is_empty, reason = "a reply is never empty")]
    pub fn len(&self) -> usize {
        self.words[0].len() / self.params.degree()
    }

    /// Takes the reply apart into plaintexts, so that it can go through a second computation. Their
    /// number depends only on the parameters and on [`len`](Self::len).
    ///
    /// # Errors
    /// None at present.
    pub fn to_plaintexts(&self) -> Result<Vec<Plaintext>> {
        let pieces = self.to_bytes()?;
        let pieces = pieces.chunks(self.params.plaintext_bytes());
        pieces.map(|piece| Plaintext::from_packed(&self.params, piece)).collect()
    }

    /// Puts the result of [`to_plaintexts`](Self::to_plaintexts) together again.
    ///
    /// # Errors
    /// If they are not all the pieces of one reply, in order.
    pub fn from_plaintexts(context: &Context, pieces: &[Plaintext]) -> Result<Self> {
        Self::read_from(context, &context.decode_all_bytes(pieces)?[..])
    }

    /// The nearest ciphertexts at the top level.
    fn restore(&self, context: &Context) -> Result<Encrypted> {
        context.params().check_same(&self.params, "reply")?;
        let (side, count) = (context.evaluation(), self.len());
        let shape = Shape { components: 2, count, level: self.params.top(), form: Form::Coeff };
        let mut rounded = side.buffer(count, 1)?;
        Encrypted::make(context, shape, self.noise, |mut out| {
            for (index, (words, bits)) in self.words.iter().zip(self.bits).enumerate() {
                side.device().upload(rounded.view_mut()?, words)?;
                let out = out.reborrow().part(index, count);
                side.convert(Conversion::Restore { bits }, out, rounded.view(), None)?;
            }
            Ok(())
        })
    }
}

impl SecretKey {
    /// The plaintext of each ciphertext of a reply.
    ///
    /// # Errors
    /// If [`decrypt`](Self::decrypt) would refuse any.
    pub fn decrypt_reply(&self, reply: &Reply) -> Result<Vec<Plaintext>> {
        self.decrypt_batch(&CiphertextBatch(reply.restore(&self.context)?))
    }
}

impl fmt::Debug for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Reply({} × {:?} bits, {})", self.len(), self.bits, self.params)
    }
}
