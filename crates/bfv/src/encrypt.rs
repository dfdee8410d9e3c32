//! Encryption. A fresh ciphertext is transformed, as plaintext products and decryption want it.

use ringmill_ntt_core::backend::Form;
use ringmill_ntt_core::memory::Buffer;
use ringmill_ntt_core::{Result, ensure};

use crate::context::Conversion;
use crate::evaluate::Encrypted;
use crate::keys::Pairs;
use crate::noise::{Estimate, Magnitude};
use crate::{Ciphertext, CiphertextBatch, Context, Plaintext, PublicKey, SecretKey};

const LIFT: Conversion = Conversion::Sample { special: false };

impl PublicKey {
    /// Encrypts a plaintext.
    ///
    /// # Errors
    /// If it is from other parameters.
    pub fn encrypt(&self, plain: &Plaintext) -> Result<Ciphertext> {
        self.encrypt_all(std::slice::from_ref(plain), 0).map(Ciphertext)
    }

    /// Encrypts each plaintext, with randomness of its own.
    ///
    /// # Errors
    /// If there is none, or one is from other parameters.
    pub fn encrypt_batch(&self, plains: &[Plaintext]) -> Result<CiphertextBatch> {
        ensure!(!plains.is_empty(), InvalidLength, "a batch cannot be empty: give it a plaintext");
        self.encrypt_all(plains, 0).map(CiphertextBatch)
    }

    /// Encryptions of zero, with `flood_bits` bits of uniform error that their estimate leaves out.
    pub(crate) fn encrypt_zeros(&self, count: usize, flood_bits: u32) -> Result<Encrypted> {
        self.encrypt_all(&vec![self.context.encode_coeffs(&[0])?; count], flood_bits)
    }

    fn encrypt_all(&self, plains: &[Plaintext], flood_bits: u32) -> Result<Encrypted> {
        let (context, side) = (&self.context, self.context.secret());
        let mut out = side.buffer(2 * plains.len(), context.params().top())?;
        if let Err(error) = self.encrypt_into(&mut out, plains) {
            // Until the mask is added, `out` is in the clear. The first failure is the one to report.
            let _ = out.view_mut().and_then(|view| side.device().zero(view));
            return Err(error);
        }
        if flood_bits > 0 {
            let (flood, ring) =
                (self.flood(plains.len(), flood_bits)?, side.ring(out.layout().limbs));
            side.device().add(&ring, out.view_mut()?.part(0, plains.len()), None, flood.view())?;
        }
        let pairs = Pairs { buffer: out, seed: None, tag: self.pair.tag };
        fresh(context, &pairs, context.params().sources().public_encryption())
    }

    /// Transformed polynomials whose coefficients are uniform over `2^bits` integers around 0.
    fn flood(&self, count: usize, bits: u32) -> Result<Buffer> {
        const DIGIT_BITS: u32 = 28;
        let (side, level) = (self.context.secret(), self.context.params().top());
        let mut sampler = self.context.sampler()?;
        let (mut sum, mut next) =
            (side.secret_buffer(count, level)?, side.secret_buffer(count, level)?);
        side.device().zero(sum.view_mut()?)?;
        // A digit is off centre by a half, so the short one is the lowest.
        for done in (0..bits).step_by(DIGIT_BITS as usize) {
            let bits = DIGIT_BITS.min(bits - done);
            let digits = side.secret_rows(count, |words| sampler.digits(bits, words))?;
            side.convert(
                Conversion::Append { bits },
                next.view_mut()?,
                digits.view(),
                Some(sum.view()),
            )?;
            std::mem::swap(&mut sum, &mut next);
        }
        side.device().forward(&side.ring(level), sum.view_mut()?, None)?;
        Ok(sum)
    }

    /// `(round(Q·m/t) + e₀, e₁) + u·(b, a)`.
    fn encrypt_into(&self, out: &mut Buffer, plains: &[Plaintext]) -> Result<()> {
        let (side, count, level) = (self.context.secret(), plains.len(), out.layout().limbs);
        let (device, ring) = (side.device(), side.ring(level));
        let messages = upload(&self.context, plains)?;
        let mut sampler = self.context.sampler()?;
        let errors = side.secret_rows(2 * count, |words| sampler.error(words))?;
        let masks = side.secret_rows(count, |words| sampler.ternary(words))?;

        let mut lifted = side.secret_buffer(count, level)?;
        side.convert(LIFT, lifted.view_mut()?, errors.view().part(0, count), None)?;
        let first = out.view_mut()?.part(0, count);
        side.convert(Conversion::Scale { level }, first, messages.view(), Some(lifted.view()))?;
        side.convert(LIFT, out.view_mut()?.part(1, count), errors.view().part(1, count), None)?;
        device.forward(&ring, out.view_mut()?, None)?;

        side.convert(LIFT, lifted.view_mut()?, masks.view(), None)?;
        device.forward(&ring, lifted.view_mut()?, None)?;
        let special = self.context.params().special_primes().len();
        let pair = self.pair.buffer.view().limbs(special..special + level);
        (0..2).try_for_each(|component| {
            let (out, key) = (out.view_mut()?, pair.part(component, 1));
            device.multiply_accumulate(&ring, out.part(component, count), Some(lifted.view()), key)
        })
    }
}

impl SecretKey {
    /// Encrypts a plaintext, with less noise than the public key gives and half the stored size.
    ///
    /// # Errors
    /// If it is from other parameters.
    pub fn encrypt(&self, plain: &Plaintext) -> Result<Ciphertext> {
        let pair = self.encrypt_symmetric(Some(plain))?;
        let noise = self.context.params().sources().secret_encryption();
        fresh(&self.context, &pair, noise).map(Ciphertext)
    }

    /// `(round(Q·m/t) + e − a·s, a)`, where no plaintext stands for zero modulo `PQ`.
    pub(crate) fn encrypt_symmetric(&self, plain: Option<&Plaintext>) -> Result<Pairs> {
        let (side, level) = (self.context.secret(), self.context.params().top());
        let (special, device) = (plain.is_none(), side.device());
        let ring = if special { side.key_ring() } else { side.ring(level) };
        let (limbs, s) =
            (ring.limbs(), if special { self.spectrum.view() } else { self.at(level) });
        let mut sampler = self.context.sampler()?;
        let seed = sampler.seed();
        let error = side.secret_rows(1, |words| sampler.error(words))?;

        let (mut sum, mut term) = (side.secret_buffer(1, limbs)?, side.secret_buffer(1, limbs)?);
        side.convert(Conversion::Sample { special }, sum.view_mut()?, error.view(), None)?;
        if let Some(plain) = plain {
            let message = upload(&self.context, std::slice::from_ref(plain))?;
            let scale = Conversion::Scale { level };
            side.convert(scale, term.view_mut()?, message.view(), Some(sum.view()))?;
            std::mem::swap(&mut sum, &mut term);
        }
        device.forward(&ring, sum.view_mut()?, None)?;

        let mut buffer = side.buffer(2, limbs)?;
        side.expand(&seed, &ring, &mut buffer, 1)?;
        device.multiply(&ring, term.view_mut()?, Some(buffer.view().part(1, 1)), s)?;
        device.subtract(&ring, buffer.view_mut()?.part(0, 1), Some(sum.view()), term.view())?;
        Ok(Pairs { buffer, seed: Some(seed), tag: self.tag })
    }
}

/// The plaintexts, beside the secrets.
fn upload(context: &Context, plains: &[Plaintext]) -> Result<Buffer> {
    let side = context.secret();
    let mut messages = side.secret_buffer(plains.len(), 1)?;
    for (index, plain) in plains.iter().enumerate() {
        context.params().check_same(plain.params(), "plaintext")?;
        side.device().upload(messages.view_mut()?.part(index, 1), plain.coefficients())?;
    }
    Ok(messages)
}

/// Sends new ciphertexts, whose phase has an error of this deviation, to the evaluation device.
fn fresh(context: &Context, pairs: &Pairs, error: Magnitude) -> Result<Encrypted> {
    let unit = context.params().level(context.params().top()).unit;
    Ok(Encrypted {
        context: context.clone(),
        buffer: context.evaluation().fetch(&pairs.buffer)?,
        components: 2,
        form: Form::Eval,
        noise: Estimate::fresh(error * unit).under(pairs.tag),
        seed: pairs.seed,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Params, Security};

    #[test]
    fn a_flood_fills_its_range_and_each_of_its_bits_is_fair() -> Result<()> {
        const N: usize = 1 << 14;
        let builder = Params::builder().plain_modulus(2).security(Security::Insecure);
        let params = builder.degree(N).prime_bits(&[60]).build()?;
        let device = ringmill_backend_cpu::device("cpu")?;
        let context = Context::builder(&params, &device).seed([1; 32]).build()?;
        let (key, q) = (SecretKey::generate(&context)?.public_key()?, params.primes()[0]);
        for bits in [28, 29, 45, 56, 58] {
            let (mut flood, mut words) = (key.flood(2, bits)?, vec![0; 2 * N]);
            device.inverse(&context.secret().ring(1), flood.view_mut()?, None)?;
            device.download(flood.view(), &mut words)?;
            assert!(words[..N] != words[N..]);
            let centred = words.iter().map(|&word| word as i64 - (word > q / 2) as i64 * q as i64);
            let (low, high) = (centred.clone().min().unwrap(), centred.clone().max().unwrap());
            let (range, middle) = (high - low, (high + low) / 2);
            assert!(range >> bits == 0 && range > (1 << bits) - (1 << (bits - 10)), "{bits} bits");
            assert!(middle.abs() < range >> 8, "{bits} bits: centred on {middle}");
            for bit in 0..bits {
                let ones = centred.clone().filter(|value| value >> bit & 1 == 1).count();
                assert!(ones.abs_diff(N) < 500, "bit {bit} of {bits} is set {ones} times");
            }
        }
        Ok(())
    }
}
