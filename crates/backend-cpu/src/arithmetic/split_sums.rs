//! Sums of products on a multiplier of 32 bits, for operands below `2^2s ≤ 2^62`.
//!
//! Operands are cut at bit `s`, and the products of their parts go to three words with no carries.
//! The middle one takes two products a term, so it holds `2^(63−2s)` terms. [`Barrett`] holds as many.

use ringmill_ntt_core::arithmetic::Modulus;

use super::{Barrett, Policy, Sums};
use crate::simd::{IntegerLanes, LongLanes};

#[derive(Clone, Copy)]
pub struct SplitSums<L> {
    barrett: Barrett<L>,
    /// `s`.
    cut: u32,
}

impl<L: IntegerLanes + LongLanes> Policy for SplitSums<L> {
    type Lanes = L;
    #[inline(always)]
    fn lanes(self) -> L {
        self.barrett.lanes()
    }
    #[inline(always)]
    fn modulus(self) -> u64 {
        self.barrett.modulus()
    }
}

impl<L: IntegerLanes + LongLanes> SplitSums<L> {
    /// For first operands of `operand_bits`, at least those of `q`. `None` if they are too wide.
    pub fn new(lanes: L, q: &Modulus, operand_bits: u32) -> Option<Self> {
        let cut = operand_bits.div_ceil(2);
        Barrett::new(lanes, q, 2 * cut).map(|barrett| Self { barrett, cut })
    }

    #[inline(always)]
    fn split(self, x: L::Vector) -> [L::Vector; 2] {
        let l = self.lanes();
        [l.and(x, l.splat((1 << self.cut) - 1)), l.shift_right(x, self.cut)]
    }
}

impl<L: IntegerLanes + LongLanes> Sums for SplitSums<L> {
    /// `low + middle · 2^s + high · 2^2s`.
    type Sum = [L::Vector; 3];

    #[inline(always)]
    fn capacity(self) -> usize {
        self.barrett.capacity()
    }

    #[inline(always)]
    fn start(self, words: L::Vector) -> Self::Sum {
        [words, self.lanes().splat(0), self.lanes().splat(0)]
    }

    #[inline(always)]
    fn mul_add_operands(
        self,
        [low, middle, high]: Self::Sum,
        a: L::Vector,
        b: L::Vector,
    ) -> Self::Sum {
        let (l, [a0, a1], [b0, b1]) = (self.lanes(), self.split(a), self.split(b));
        let cross = l.add(l.mul_halves(a0, b1), l.mul_halves(a1, b0));
        [l.add(low, l.mul_halves(a0, b0)), l.add(middle, cross), l.add(high, l.mul_halves(a1, b1))]
    }

    /// A full middle word is short of `2^64` by more than the low word's carry.
    #[inline(always)]
    fn finish(self, [low, middle, high]: Self::Sum) -> L::Vector {
        let (l, shift, [low, carry]) = (self.lanes(), self.barrett.shift, self.split(low));
        let [middle, carry] = self.split(l.add(middle, carry));
        let (low, high) = (l.add(low, l.shift_left(middle, self.cut)), l.add(high, carry));
        let top = l.add(l.shift_left(high, 2 * self.cut - shift), l.shift_right(low, shift));
        self.barrett.reduce(top, l.add(low, l.shift_left(high, 2 * self.cut)))
    }
}
