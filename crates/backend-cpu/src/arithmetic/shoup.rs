//! The products that the integer policies share, for a multiplier of `B` bits.

use ringmill_ntt_core::arithmetic::{Modulus, Montgomery};

use crate::simd::IntegerLanes;

/// An odd `q < 2^B` on integer lanes.
#[derive(Clone, Copy)]
pub struct Products<L> {
    pub lanes: L,
    pub q: u64,
    /// `1/q mod 2^64`.
    pub inverse: u64,
}

impl<L: IntegerLanes> Products<L> {
    /// `None` unless `q` is odd and `2^spare_bits · q < 2^B`.
    pub fn new(lanes: L, q: &Modulus, spare_bits: u32) -> Option<Self> {
        let inverse = Montgomery::new(q)?.inverse();
        (q.bits() + spare_bits <= L::BITS).then_some(Self { lanes, q: q.value(), inverse })
    }

    /// `multiple · q` in every lane.
    #[inline(always)]
    pub fn times(self, multiple: u64) -> L::Vector {
        self.lanes.splat(multiple.wrapping_mul(self.q))
    }

    /// Claims `low·q ≤ x < high·q`.
    #[inline(always)]
    pub fn claim(self, x: L::Vector, low: usize, high: usize) {
        self.lanes.claim(x, low as u128 * u128::from(self.q), high as u128 * u128::from(self.q));
    }

    /// `w` and Shoup's quotient `⌊w · 2^B / q⌋`.
    pub fn prepare(self, w: u64) -> [u64; 2] {
        [w, ((u128::from(w) << L::BITS) / u128::from(self.q)) as u64]
    }

    /// `sum + t` modulo `2^B`, where `t ≡ w·x` is in `[0, 2q)`, or `[0, 4q)` on rough lanes.
    ///
    /// For any `x < 2^B`, `x · quotient / 2^B` is within 1 of `x·w/q`, so its floor is short by at most
    /// 1. A rough product is short by 2 more.
    #[inline(always)]
    pub fn shoup_add(
        self,
        sum: L::Vector,
        x: L::Vector,
        [w, quotient]: [L::Vector; 2],
    ) -> L::Vector {
        let l = self.lanes;
        let multiple = l.mul_high_rough(x, quotient);
        l.mul_low_add(l.mul_low_add(sum, x, w), multiple, l.splat(self.q.wrapping_neg()))
    }

    /// Two values below `q` whose difference is `x · words / 2^B`, for any `x < 2^B` and `words < q`.
    ///
    /// `m·q` has the low word of `x · words`, so the two differ by their high words alone.
    #[inline(always)]
    pub fn montgomery_parts(self, x: L::Vector, words: L::Vector) -> [L::Vector; 2] {
        let l = self.lanes;
        self.claim(words, 0, 1);
        let m = l.mul_low(l.mul_low(x, words), l.splat(self.inverse));
        [l.mul_high(x, words), l.mul_high(m, self.times(1))]
    }

    /// That difference, in `(0, 2q)`.
    #[inline(always)]
    pub fn montgomery(self, x: L::Vector, words: L::Vector) -> L::Vector {
        let [high, correction] = self.montgomery_parts(x, words);
        self.lanes.sub(self.lanes.add(high, self.times(1)), correction)
    }
}
