//! Expected values and inputs.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use ringmill_multiplier::Wrap;
use ringmill_ntt_core::Device;

pub const WRAPS: [Wrap; 3] = [Wrap::Negacyclic, Wrap::Cyclic, Wrap::None];

pub fn cpu() -> Device {
    ringmill_backend_cpu::device("cpu").unwrap()
}

pub fn two_to(bits: u64) -> BigUint {
    BigUint::from(1u8) << bits
}

/// `count` integers of up to `bits` bits.
pub fn random(count: usize, bits: u64, seed: u64) -> Vec<BigUint> {
    let mut state = seed;
    let mut digit = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 32) as u32
    };
    let len = bits.div_ceil(32);
    (0..count)
        .map(|_| BigUint::new((0..len).map(|_| digit()).collect()) >> (32 * len - bits))
        .collect()
}

/// The product, wrapped to `len` coefficients.
pub fn exact(a: &[BigInt], b: &[BigInt], len: usize, wrap: Wrap) -> Vec<BigInt> {
    let mut product = vec![BigInt::ZERO; len];
    for (i, x) in a.iter().enumerate() {
        for (j, y) in b.iter().enumerate() {
            let negative = i + j >= len && wrap == Wrap::Negacyclic;
            product[(i + j) % len] += if negative { -(x * y) } else { x * y };
        }
    }
    product
}

pub fn modular(a: &[BigUint], b: &[BigUint], n: usize, q: &BigUint, wrap: Wrap) -> Vec<BigUint> {
    let [a, b] = [a, b].map(|poly| Vec::from_iter(poly.iter().cloned().map(BigInt::from)));
    let len = if wrap == Wrap::None { (2 * n).saturating_sub(1) } else { n };
    let q = BigInt::from(q.clone());
    exact(&a, &b, len, wrap).iter().map(|x| x.mod_floor(&q).into_parts().1).collect()
}
