//! Double-word sums with one Barrett reduction, for any modulus of `b ≤ B − 2` bits, even ones too.
//!
//! The reduction reads the sum from bit `b − 1` up, and that must fit the multiplier's `B` bits. So
//! the sum must stay below `2^(b+B−1)`, which holds for `2^(B−1−a)` products of an `a`-bit operand
//! with one below `q`, and a start below `q`: together at most `2^(B−1) · q`.

use ringmill_ntt_core::arithmetic::Modulus;

use super::{Sums, policy};
use crate::simd::{IntegerLanes, LongLanes};

#[derive(Clone, Copy)]
pub struct Barrett<L> {
    lanes: L,
    q: u64,
    /// `b − 1`.
    pub(super) shift: u32,
    /// `⌊(2^(b+B−1) − 1) / q⌋`, below `2^B`.
    reciprocal: u64,
    capacity: usize,
}

policy!([L: IntegerLanes + LongLanes] Barrett<L>, lanes, q);

impl<L: IntegerLanes + LongLanes> Barrett<L> {
    /// For first operands of `operand_bits`, at least those of `q`. `None` if they are too wide.
    pub fn new(lanes: L, q: &Modulus, operand_bits: u32) -> Option<Self> {
        let shift = q.bits() - 1;
        (operand_bits + 2 <= L::BITS).then(|| Self {
            lanes,
            q: q.value(),
            shift,
            reciprocal: (((1u128 << (shift + L::BITS)) - 1) / u128::from(q.value())) as u64,
            // At most 1024, so that 52-bit low halves add up within a word.
            capacity: 1 << (L::BITS - 1 - operand_bits).min(10),
        })
    }

    /// A sum modulo `q`, from its bits `b − 1` and up, and its low word.
    ///
    /// The dropped bits, the reciprocal and the floor each cost the quotient less than 1, so less than
    /// `3q` remains.
    #[inline(always)]
    pub(super) fn reduce(self, top: L::Vector, low: L::Vector) -> L::Vector {
        let l = self.lanes;
        let quotient = l.mul_high(top, l.splat(self.reciprocal));
        let rest = l.clean(l.mul_low_add(low, quotient, l.splat(self.q.wrapping_neg())));
        l.claim(rest, 0, 3 * u128::from(self.q));
        l.subtract_if_above(l.subtract_if_above(rest, l.splat(2 * self.q)), l.splat(self.q))
    }
}

impl<L: IntegerLanes + LongLanes> Sums for Barrett<L> {
    /// `low + high · 2^B`.
    type Sum = [L::Vector; 2];

    #[inline(always)]
    fn capacity(self) -> usize {
        self.capacity
    }

    #[inline(always)]
    fn start(self, words: L::Vector) -> Self::Sum {
        [words, self.lanes.splat(0)]
    }

    #[inline(always)]
    fn mul_add_operands(self, [low, high]: Self::Sum, a: L::Vector, b: L::Vector) -> Self::Sum {
        let l = self.lanes;
        let (sum, high) = (l.mul_low_add(low, a, b), l.mul_high_add(high, a, b));
        // A narrow multiplier leaves its carries in the low word's spare bits.
        [sum, if L::BITS == 64 { l.add_if_less(high, l.splat(1), sum, low) } else { high }]
    }

    #[inline(always)]
    fn finish(self, [low, high]: Self::Sum) -> L::Vector {
        let l = self.lanes;
        l.claim(high, 0, 1 << self.shift);
        let top = l.add(l.shift_left(high, L::BITS - self.shift), l.shift_right(low, self.shift));
        self.reduce(top, low)
    }
}
