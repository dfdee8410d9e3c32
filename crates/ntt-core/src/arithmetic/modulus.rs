//! A modulus, with Barrett reduction.

use super::{mul_high, subtract_if_above, subtract_modulo};
use crate::{Result, ensure};

/// The widest modulus. It leaves room in a word for the `4q` that a lazy butterfly reaches.
pub const MAX_MODULUS_BITS: u32 = 62;

/// Any integer `q` with `2 ≤ q < 2^62`. Operands are in `[0, q)` unless a method says otherwise,
/// and results always are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Modulus {
    value: u64,
    /// `⌊(2^128 − 1) / q⌋`, low word first.
    reciprocal: [u64; 2],
}

impl Modulus {
    /// Checks the range of `value` and computes its reciprocal.
    pub fn new(value: u64) -> Result<Self> {
        ensure!(
            value >> MAX_MODULUS_BITS == 0,
            InvalidModulus,
            "modulus {value} has {} bits, and the limit is {MAX_MODULUS_BITS}: use a narrower one, or a ring of several primes",
            value.ilog2() + 1
        );
        Self::full_word(value)
    }

    /// Internal. A modulus of up to 64 bits, which no [`Shoup`](super::Shoup) or backend takes.
    #[doc(hidden)]
    pub fn full_word(value: u64) -> Result<Self> {
        ensure!(value >= 2, InvalidModulus, "modulus {value} is too small: it must be at least 2");
        let reciprocal = u128::MAX / u128::from(value);
        Ok(Self { value, reciprocal: [reciprocal as u64, (reciprocal >> 64) as u64] })
    }

    /// `q`.
    #[inline]
    pub fn value(&self) -> u64 {
        self.value
    }

    /// The `b` with `2^(b−1) ≤ q < 2^b`.
    #[inline]
    pub fn bits(&self) -> u32 {
        self.value.ilog2() + 1
    }

    /// `x mod q`, for any word.
    ///
    /// The reciprocal's high word is within 1 of `2^64 / q`, so the quotient is short by at most 1.
    #[inline]
    pub fn reduce(&self, x: u64) -> u64 {
        subtract_if_above(x - mul_high(x, self.reciprocal[1]) * self.value, self.value)
    }

    /// `x mod q`, for any double word.
    ///
    /// `⌊x · reciprocal / 2^128⌋` is short of the quotient by at most 1. What remains is below `2q`
    /// and fits a word if `q < 2^63`, so only the quotient's low word is needed.
    #[inline]
    pub fn reduce_wide(&self, x: u128) -> u64 {
        if self.value >> 63 == 1 {
            return (x % u128::from(self.value)) as u64;
        }
        let (low, high) = (x as u64, (x >> 64) as u64);
        let [r_low, r_high] = self.reciprocal;
        let middle = (u128::from(low) * u128::from(r_high) + u128::from(mul_high(low, r_low)))
            .wrapping_add(u128::from(high) * u128::from(r_low));
        let quotient = high.wrapping_mul(r_high).wrapping_add((middle >> 64) as u64);
        subtract_if_above(low.wrapping_sub(quotient.wrapping_mul(self.value)), self.value)
    }

    /// `a + b mod q`.
    #[inline]
    pub fn add(&self, a: u64, b: u64) -> u64 {
        self.sub(a, self.value - b)
    }

    /// `a − b mod q`.
    #[inline]
    pub fn sub(&self, a: u64, b: u64) -> u64 {
        subtract_modulo(a, b, self.value)
    }

    /// `−a mod q`.
    #[inline]
    pub fn neg(&self, a: u64) -> u64 {
        self.sub(0, a)
    }

    /// `a · b mod q`, for any words.
    #[inline]
    pub fn mul(&self, a: u64, b: u64) -> u64 {
        self.reduce_wide(u128::from(a) * u128::from(b))
    }

    /// The product of any words, modulo `q`.
    pub fn product(&self, factors: impl IntoIterator<Item = u64>) -> u64 {
        factors.into_iter().fold(1, |product, factor| self.mul(product, factor))
    }

    /// `base^exponent mod q`, for any words. Its time depends on the exponent.
    pub fn pow(&self, base: u64, exponent: u64) -> u64 {
        power(base, exponent, |a, b| self.mul(a, b))
    }

    /// `1/a mod q`, for any word, unless they share a factor. Its time depends on `a`.
    pub fn inverse(&self, a: u64) -> Option<u64> {
        // Euclid, keeping `remainder ≡ multiple · a` in both rows.
        let (mut this, mut next) = ((self.value, 0), (self.reduce(a), 1));
        while next.0 != 0 {
            let multiple = self.sub(this.1, self.mul(this.0 / next.0, next.1));
            (this, next) = (next, (this.0 % next.0, multiple));
        }
        (this.0 == 1).then_some(this.1)
    }
}

/// `base^exponent` under `mul`, by squaring.
pub(super) fn power(base: u64, exponent: u64, mul: impl Fn(u64, u64) -> u64) -> u64 {
    (0..u64::BITS - exponent.leading_zeros()).rev().fold(1, |result, bit| {
        let square = mul(result, result);
        if exponent >> bit & 1 == 1 { mul(square, base) } else { square }
    })
}
