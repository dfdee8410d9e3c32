//! The tables of `kernels/twist.h`, for rings and fields alike, and the form of a factor there.

use num_bigint::BigUint;

/// A prime, and how `kernels/element.h` holds factors modulo it.
pub(crate) struct Factors<'a> {
    pub prime: &'a BigUint,
    pub words: usize,
    /// A factor is kept times `R = 2^log_r`.
    pub log_r: usize,
}

/// The element in row `r` and column `c` is multiplied by `scale · (first · ratio^rev(r))^c`.
pub(crate) struct Twist<'a> {
    pub scale: &'a BigUint,
    pub first: &'a BigUint,
    pub ratio: &'a BigUint,
    pub rows: usize,
    pub columns: usize,
    /// The rows that a thread holds.
    pub radix: usize,
}

impl Factors<'_> {
    pub fn power(&self, base: &BigUint, exponent: usize) -> BigUint {
        base.modpow(&exponent.into(), self.prime)
    }

    /// The words of the factors `first · ratio^i`, for `i < len`.
    pub fn series(&self, first: &BigUint, ratio: &BigUint, len: usize) -> Vec<u64> {
        let (mut words, mut term) = (vec![0; len * self.words], (first << self.log_r) % self.prime);
        for element in words.chunks_exact_mut(self.words) {
            element.iter_mut().zip(term.iter_u64_digits()).for_each(|(word, digit)| *word = digit);
            term = term * ratio % self.prime;
        }
        words
    }

    /// Three tables with an element for each column, and one with an element for each row.
    pub fn twist(&self, twist: &Twist<'_>) -> Vec<u64> {
        let (&Twist { scale, first, ratio, rows, columns, radix }, one) = (twist, 1u8.into());
        let tables = [
            self.series(scale, first, columns),
            self.series(&one, &self.power(ratio, rows / radix), columns),
            self.series(&one, ratio, columns),
            self.series(&one, &self.power(ratio, columns), rows),
        ];
        tables.concat()
    }
}
