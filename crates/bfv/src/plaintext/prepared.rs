//! Plaintexts as operands, on the evaluation device.

use std::fmt;

use ringmill_ntt_core::Result;
use ringmill_ntt_core::backend::Form;
use ringmill_ntt_core::memory::Buffer;

use super::Plaintext;
use crate::Context;
use crate::context::Conversion;
use crate::noise::PlainNorm;

/// A plaintext that is ready to multiply by: on the device, and transformed modulo every prime.
///
/// ```
/// # use ringmill_bfv::{Context, Params, SecretKey};
/// # let params = Params::builder().plain_modulus(65537).depth(1).build()?;
/// # let ctx = Context::new(&params, &ringmill_backend_cpu::device("cpu")?)?;
/// # let sk = SecretKey::generate(&ctx)?;
/// let weights = ctx.prepare(&ctx.encode_slots(&[10, 100])?)?;
/// let y = sk.encrypt(&ctx.encode_slots(&[2, 3])?)?.mul_plain(&weights)?;
/// assert_eq!(ctx.decode_slots(&sk.decrypt(&y)?)?[..2], [20, 300]);
/// # Ok::<(), ringmill_ntt_core::Error>(())
/// ```
#[derive(Clone)]
pub struct PreparedPlaintext {
    context: Context,
    pub(crate) buffer: Buffer,
    pub(crate) norm: PlainNorm,
}

/// What a ciphertext can be multiplied by: a [`Plaintext`] or a [`PreparedPlaintext`].
///
/// It is sealed: no other type can implement it.
pub trait PlainFactor: sealed::Prepare {}

impl PlainFactor for Plaintext {}
impl PlainFactor for PreparedPlaintext {}
impl<T: PlainFactor> PlainFactor for &T {}

mod sealed {
    use super::{Context, PreparedPlaintext, Result};

    pub trait Prepare {
        /// The factor, with at least `level` primes.
        fn prepared(&self, context: &Context, level: usize) -> Result<PreparedPlaintext>;
    }
}

impl sealed::Prepare for Plaintext {
    fn prepared(&self, context: &Context, level: usize) -> Result<PreparedPlaintext> {
        Ok(PreparedPlaintext {
            context: context.clone(),
            buffer: context.raise(self, Conversion::Lift { level }, level, Form::Eval)?,
            norm: PlainNorm::of(self.coefficients(), self.params().plain_modulus()),
        })
    }
}

impl sealed::Prepare for PreparedPlaintext {
    fn prepared(&self, context: &Context, _: usize) -> Result<PreparedPlaintext> {
        context.check_same(&self.context, "prepared plaintext")?;
        Ok(self.clone())
    }
}

impl<T: PlainFactor> sealed::Prepare for &T {
    fn prepared(&self, context: &Context, level: usize) -> Result<PreparedPlaintext> {
        T::prepared(self, context, level)
    }
}

impl Context {
    /// Does once the work that each product with this plaintext would repeat.
    ///
    /// # Errors
    /// If the plaintext is from other parameters.
    pub fn prepare(&self, plain: &Plaintext) -> Result<PreparedPlaintext> {
        sealed::Prepare::prepared(plain, self, self.params().top())
    }

    /// Takes a plaintext from `t` to the first `level` primes, on the evaluation device.
    pub(crate) fn raise(
        &self,
        plain: &Plaintext,
        conversion: Conversion,
        level: usize,
        form: Form,
    ) -> Result<Buffer> {
        self.params().check_same(plain.params(), "plaintext")?;
        let side = self.evaluation();
        let (mut narrow, mut raised) = (side.buffer(1, 1)?, side.buffer(1, level)?);
        side.device().upload(narrow.view_mut()?, plain.coefficients())?;
        side.convert(conversion, raised.view_mut()?, narrow.view(), None)?;
        if form == Form::Eval {
            side.device().forward(&side.ring(level), raised.view_mut()?, None)?;
        }
        Ok(raised)
    }
}

impl fmt::Debug for PreparedPlaintext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PreparedPlaintext({:?})", self.context)
    }
}
