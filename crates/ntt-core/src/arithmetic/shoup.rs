//! Shoup's product by a fixed operand, which Harvey's butterflies are built on.

use super::{Modulus, mul_high, subtract_if_above};

/// A multiplier `w < q` with its precomputed quotient.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shoup {
    value: u64,
    quotient: u64,
}

impl Shoup {
    /// Prepares `w mod q`. Its time depends on `w`.
    #[inline]
    pub fn new(w: u64, q: &Modulus) -> Self {
        let value = q.reduce(w);
        let quotient = ((u128::from(value) << 64) / u128::from(q.value())) as u64;
        Self { value, quotient }
    }

    /// `w`.
    #[inline]
    pub fn value(&self) -> u64 {
        self.value
    }

    /// `⌊w · 2^64 / q⌋`. Shifted right by `k`, it is the quotient for words of `64 − k` bits.
    #[inline]
    pub fn quotient(&self) -> u64 {
        self.quotient
    }

    /// `x · w mod q`, left in `[0, 2q)`, for any word `x`.
    ///
    /// `x · quotient / 2^64` is within 1 of `x · w / q`, so its floor is short by at most 1.
    #[inline]
    pub fn mul_lazy(&self, x: u64, q: &Modulus) -> u64 {
        let multiple = mul_high(x, self.quotient).wrapping_mul(q.value());
        let product = x.wrapping_mul(self.value).wrapping_sub(multiple);
        debug_assert!(product < 2 * q.value());
        product
    }

    /// `x · w mod q`, in `[0, q)`, for any word `x`.
    #[inline]
    pub fn mul(&self, x: u64, q: &Modulus) -> u64 {
        subtract_if_above(self.mul_lazy(x, q), q.value())
    }
}
