//! Testing and finding primes that have a transform.

use super::modulus::power;
use super::{MAX_MODULUS_BITS, check_degree};
use crate::{Result, ensure};

/// The most primes that one search returns.
const MAX_COUNT: usize = 4096;

/// Whether `n` is prime. Deterministic: no composite below `2^64` is a strong probable prime to all
/// of the first twelve prime bases.
pub fn is_prime(n: u64) -> bool {
    const BASES: [u64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
    if n < 2 || BASES.iter().any(|&base| n.is_multiple_of(base)) {
        return BASES.contains(&n);
    }
    let mul = |a: u64, b: u64| (u128::from(a) * u128::from(b) % u128::from(n)) as u64;
    let twos = (n - 1).trailing_zeros();
    BASES.iter().all(|&base| {
        let first = power(base, (n - 1) >> twos, mul);
        let squares = std::iter::successors(Some(first), |&x| Some(mul(x, x)));
        first == 1 || squares.take(twos as usize).any(|x| x == n - 1)
    })
}

/// The `count` largest primes of exactly `bits` bits that are 1 modulo `2 · degree`, largest first.
///
/// Primes of up to 46 bits have the fastest transforms, and those of up to 50 the next.
///
/// # Errors
/// If `degree` is no power of two, `bits` is not from 2 to 62, `count` is above 4096, or too few
/// such primes exist.
pub fn ntt_primes(degree: usize, bits: u32, count: usize) -> Result<Vec<u64>> {
    check_degree(degree, 1 << 30)?;
    ensure!(
        (2..=MAX_MODULUS_BITS).contains(&bits),
        InvalidModulus,
        "there are no usable primes of {bits} bits: ask for 2 to {MAX_MODULUS_BITS} bits"
    );
    ensure!(
        count <= MAX_COUNT,
        InvalidArgument,
        "{count} primes are too many: ask for at most {MAX_COUNT}"
    );
    let order = 2 * degree as u64;
    let primes: Vec<u64> = candidates_below(1 << bits, order)
        .take_while(|candidate| candidate >> (bits - 1) == 1)
        .filter(|&candidate| is_prime(candidate))
        .take(count)
        .collect();
    ensure!(
        primes.len() == count,
        InvalidModulus,
        "only {} primes of {bits} bits are 1 mod {order}, as degree {degree} needs, and {count} were asked for: use more bits",
        primes.len()
    );
    Ok(primes)
}

/// The nearest primes of up to 62 bits that are 1 modulo `order`: the one below `value` and the one
/// above, where they exist. An order of 0 has none.
#[doc(hidden)]
pub fn nearest_primes(value: u64, order: u64) -> Vec<u64> {
    nearest_primes_up_to(value, order, (1 << MAX_MODULUS_BITS) - 1)
}

/// The same, among the primes up to `limit`.
pub(super) fn nearest_primes_up_to(value: u64, order: u64, limit: u64) -> Vec<u64> {
    if order == 0 {
        return Vec::new();
    }
    let below = candidates_below(value.min(limit), order).find(|&p| is_prime(p));
    let above = (value.div_ceil(order)..limit.div_ceil(order))
        .map(|k| k * order + 1)
        .find(|&p| is_prime(p));
    below.into_iter().chain(above).collect()
}

/// The numbers below `bound` that are 1 modulo `order`, descending, without 1 itself.
fn candidates_below(bound: u64, order: u64) -> impl Iterator<Item = u64> {
    (1..=bound.saturating_sub(2) / order).rev().map(move |k| k * order + 1)
}
