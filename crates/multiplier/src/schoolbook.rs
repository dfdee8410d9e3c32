//! Every coefficient times every other, for short factors.

use num_bigint::{BigInt, BigUint};

use crate::wrap::{Shape, Wrap};

/// Whether it beats a transform for factors of these lengths, with coefficients of `words` words.
pub fn wins(a: usize, b: usize, words: usize) -> bool {
    a.min(b) <= 2 || a.max(b) <= if words == 1 { 16 } else { 8 }
}

/// The product modulo `q ≤ 2^64`, for any words.
pub fn on_words(shape: Shape, q: &BigUint, a: &[u64], b: &[u64], out: &mut [u64]) {
    let q = u64::try_from(q).map_or(1 << 64, u128::from);
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    // The sum of at most 16 terms, by halves.
    let coefficient = |degree: usize| {
        let terms = short.iter().enumerate().filter_map(|(i, &x)| {
            long.get(degree.checked_sub(i)?).map(|&y| u128::from(x) * u128::from(y))
        });
        let (high, low) = terms
            .fold((0, 0), |(high, low), term| (high + (term >> 64), low + u128::from(term as u64)));
        (((high + (low >> 64)) % q) << 64 | u128::from(low as u64)) % q
    };
    for (degree, out) in out.iter_mut().enumerate() {
        let (low, high) = (coefficient(degree), coefficient(degree + shape.len));
        let sum = low + if shape.wrap == Wrap::Negacyclic { q - high } else { high };
        *out = sum.checked_sub(q).unwrap_or(sum) as u64;
    }
}

/// The whole product, exactly.
pub fn on_integers(a: &[BigInt], b: &[BigInt]) -> Vec<BigInt> {
    let mut product = vec![BigInt::ZERO; Shape::new(Wrap::None, a.len(), b.len()).len];
    for (i, x) in a.iter().enumerate() {
        b.iter().enumerate().for_each(|(j, y)| product[i + j] += x * y);
    }
    product
}
