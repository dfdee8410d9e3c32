//! Decryption, which returns the right plaintext or an error.
//!
//! Noise past 1/2 wraps round. If it is spread over many coefficients, some land beyond the margin
//! and are seen. The two ways in which that fails are left to the estimate: scaling can carry all
//! coefficients round together, and a sum over automorphisms can put all noise in a few.

use ringmill_ntt_core::backend::{ConversionPlan, ConversionSpec, Form};
use ringmill_ntt_core::memory::{Buffer, View};
use ringmill_ntt_core::{ErrorKind, Result, ensure};

use crate::context::Conversion;
use crate::evaluate::Encrypted;
use crate::keys::KeyTag;
use crate::noise::{Estimate, MARGIN_BITS, Magnitude};
use crate::params::MAX_BITS;
use crate::{Ciphertext, CiphertextBatch, Plaintext, SecretKey};

/// Noise is read to this many binary places.
const PLACES: u32 = 20;

/// Noise counts as spread if this many coefficients are within a factor of 8 of the largest.
const SPREAD: usize = 128;

const ADVICE: &str = "Plan for a greater depth, or do less before decrypting";

impl SecretKey {
    /// The plaintext.
    ///
    /// # Errors
    /// [`ErrorKind::NoiseExhausted`] if the measured or the estimated noise is within one bit of the
    /// limit, as it is under another key. Show neither the result nor the failure to the evaluator.
    pub fn decrypt(&self, ciphertext: &Ciphertext) -> Result<Plaintext> {
        self.round(self.phase(&ciphertext.0)?.view(), ciphertext.0.noise)
    }

    /// The plaintext of each ciphertext.
    ///
    /// # Errors
    /// If [`decrypt`](Self::decrypt) would refuse any.
    pub fn decrypt_batch(&self, batch: &CiphertextBatch) -> Result<Vec<Plaintext>> {
        let phases = self.phase(&batch.0)?;
        (0..batch.len()).map(|i| self.round(phases.view().part(i, 1), batch.0.noise)).collect()
    }

    /// How many more times the measured noise can double: `⌊−log₂ 2|v|⌋`. It is 0 exactly when
    /// [`decrypt`](Self::decrypt) refuses, and is as secret as a decryption.
    ///
    /// # Errors
    /// If the ciphertext is from other parameters.
    pub fn noise_budget(&self, ciphertext: &Ciphertext) -> Result<u32> {
        let measured = self.phase(&ciphertext.0).and_then(|phase| {
            self.round(phase.view(), ciphertext.0.noise)?;
            self.measure(phase.view())
        });
        match measured {
            Err(error) if error.kind() == ErrorKind::NoiseExhausted => Ok(0),
            result => result,
        }
    }

    /// `c₀ + c₁s + c₂s² + …` for each ciphertext, as coefficients.
    fn phase(&self, x: &Encrypted) -> Result<Buffer> {
        self.context.params().check_same(x.context.params(), "ciphertext")?;
        check_tags(x.noise.tag, self.tag)?;
        ensure!(
            !x.noise.known || x.noise.budget() > 0,
            NoiseExhausted,
            "the operations on this ciphertext have spent its noise budget, by its own estimate. {ADVICE}"
        );
        let (side, count, level) = (self.context.secret(), x.count(), x.level());
        let (device, ring, s) = (side.device(), side.ring(level), self.at(level));
        let fetched = side.fetch(&x.buffer)?;
        let (first, mut rest) =
            (fetched.view().part(0, count), fetched.view().polys(count..x.polys()));
        let mut transformed;
        if x.form == Form::Coeff {
            transformed = side.buffer(x.polys() - count, level)?;
            device.forward(&ring, transformed.view_mut()?, Some(rest))?;
            rest = transformed.view();
        }

        let mut phase = side.secret_buffer(count, level)?;
        device.multiply(&ring, phase.view_mut()?, Some(rest.part(x.components - 2, count)), s)?;
        for component in (0..x.components - 2).rev() {
            device.add(&ring, phase.view_mut()?, None, rest.part(component, count))?;
            device.multiply(&ring, phase.view_mut()?, None, s)?;
        }
        if x.form == Form::Eval {
            device.add(&ring, phase.view_mut()?, None, first)?;
        }
        device.inverse(&ring, phase.view_mut()?, None)?;
        if x.form == Form::Coeff {
            device.add(&ring, phase.view_mut()?, None, first)?;
        }
        Ok(phase)
    }

    /// Rounds `t·phase/Q`, whose whole part is the plaintext and whose fraction is the noise.
    fn round(&self, phase: View<'_>, estimate: Estimate) -> Result<Plaintext> {
        let (side, params) = (self.context.secret(), self.context.params());
        let (t, level, one) = (params.plain_modulus(), phase.layout().limbs, 1 << PLACES);
        let mut row = side.secret_buffer(1, 1)?;
        let mut read = |f, modulus, words: &mut [u64]| {
            side.convert(Conversion::Round { level, f, modulus }, row.view_mut()?, phase, None)?;
            side.device().download(row.view(), words)
        };
        Plaintext::new(params, |words| {
            if t >> (MAX_BITS - PLACES) != 0 {
                // The whole part and the fraction do not fit one modulus.
                read(one, one, words)?;
                check_noise(words, estimate)?;
                return read(1, t, words);
            }
            read(one, one * t, words)?;
            check_noise(words, estimate)?;
            for word in words {
                // From 0 to t, where t stands for 0.
                let whole = (*word + one / 2) >> PLACES;
                *word = whole & ((whole.wrapping_sub(t) as i64 >> 63) as u64);
            }
            Ok(())
        })
    }

    /// The budget of a phase that decrypts, found by magnifying its noise until that shows.
    fn measure(&self, phase: View<'_>) -> Result<u32> {
        const WINDOW: u32 = 46;
        const STEP: u32 = 32;
        let (side, params, level) =
            (self.context.secret(), self.context.params(), phase.layout().limbs);
        let (device, primes) = (side.device(), &params.primes()[..level]);
        // Noise is a multiple of 1/Q.
        let most = primes.iter().map(|prime| prime.ilog2() + 1).sum::<u32>() - 1;
        let mut row = side.secret_buffer(1, 1)?;
        let mut numerator = vec![params.plain_modulus(), 1 << WINDOW];
        for magnified in (0..most).step_by(STEP as usize) {
            let spec = ConversionSpec::divide(primes, &[1 << WINDOW], &numerator)?;
            device.convert(&ConversionPlan::new(device, &spec)?, row.view_mut()?, phase, None)?;
            let peak = side.staged_secret(|words| {
                device.download(row.view(), words)?;
                let size = |&word: &u64| word.min((1 << WINDOW) - word);
                Result::<_>::Ok(words.iter().map(size).fold(0, u64::max))
            })?;
            // Below this, one more step keeps the noise under 1/4.
            if peak >> (WINDOW - STEP - 2) != 0 {
                let budget = magnified + ((1 << (WINDOW - 1)) / peak).ilog2();
                return Ok(budget.max(1));
            }
            numerator.push(1 << STEP);
        }
        Ok(most)
    }
}

#[inline(never)] // So that `.ci/secrets` can tell these branches, on public tags, from those on secrets.
fn check_tags(ciphertext: KeyTag, key: KeyTag) -> Result<()> {
    ensure!(
        ciphertext.and(key) != KeyTag::MIXED,
        NoiseExhausted,
        "the ciphertext, or an operand or evaluation key that went into it, is from another \
             secret key: make them all from this one"
    );
    Ok(())
}

/// Judges the noise in the low [`PLACES`] bits of each word.
#[inline(never)] // So that `.ci/secrets` can tell its verdict from other branches on secrets.
fn check_noise(words: &[u64], estimate: Estimate) -> Result<()> {
    let size = |&word: &u64| ((word as i32) << (32 - PLACES) >> (32 - PLACES)).abs();
    let peak = words.iter().map(size).fold(0, i32::max);
    ensure!(
        peak < 1 << (PLACES as i32 - MARGIN_BITS),
        NoiseExhausted,
        "the ciphertext has too much noise to decrypt, or it or an evaluation key is from another \
         secret key. {ADVICE}"
    );
    // Noise in a few coefficients may have wrapped unseen, so the estimate must vouch for it. The
    // rounding itself can be off by one.
    let measured = Magnitude::of((peak - 1).max(0) as u32).shifted(-(PLACES as i32));
    let expected = estimate.is_sure() && measured <= estimate.ceiling();
    let vouched = if estimate.known { expected } else { measured == Magnitude::ZERO };
    ensure!(
        vouched || words.iter().filter(|word| 8 * size(word) >= peak).count() >= SPREAD,
        NoiseExhausted,
        "the ciphertext's noise is in too few coefficients to be measured, and is near the limit or \
         comes from another secret key. {ADVICE}"
    );
    Ok(())
}
