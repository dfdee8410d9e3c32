//! The planner keeps its promises, and the security table is enforced.
//!
//! The deep cases are ignored here, and run by `.ci/deep` in release mode.

use ringmill_bfv::{Ciphertext, Params, ParamsBuilder, Security};
use ringmill_ntt_core::{ErrorKind, Result};

use crate::clear::{Clear, mul_mod, values};
use crate::party::{Party, assert_refused, toy};

const DEGREES: [usize; 7] = [1024, 2048, 4096, 8192, 16384, 32768, 65536];
const TABLE: [(Security, [u32; 7]); 4] = [
    (Security::Bits128, [26, 53, 106, 214, 430, 868, 1747]),
    (Security::Bits192, [0, 36, 73, 147, 297, 597, 1199]),
    (Security::Bits256, [0, 27, 56, 114, 230, 462, 929]),
    (Security::Legacy128, [27, 54, 109, 218, 438, 881, 0]),
];

fn with(t: u64) -> ParamsBuilder {
    Params::builder().plain_modulus(t)
}

/// The bits of the product of all primes, worked out apart from the library.
fn bits(params: &Params) -> u32 {
    let primes = params.primes().iter().chain(params.special_primes());
    primes.product::<num_bigint::BigUint>().bits() as u32
}

/// Takes `x` through `depth` products: with itself, or each with the same fresh `x`.
///
/// The noise does not depend on the plaintext. So `x` is `c·(1 + x^(n/2))`, whose powers are those of
/// the Gaussian integer `c·(1 + i)`; for an even `t`, where those reach 0, it is `c·x^(n/2)`.
fn assert_survives(params: &Params, depth: u32, squaring: bool) -> Result<()> {
    let party = Party::seeded(params, depth.into())?;
    let (t, half) = (params.plain_modulus(), params.degree() / 2);
    let embed = |(real, imaginary)| {
        let mut words = vec![0; 2 * half];
        (words[0], words[half]) = (real, imaginary);
        Clear { t, words }
    };
    let mul = |(a, b), (c, d)| {
        ((mul_mod(a, c, t) + t - mul_mod(b, d, t)) % t, (mul_mod(a, d, t) + mul_mod(b, c, t)) % t)
    };
    let c = (values(t, 1, t)[0] | 1).min(t - 1);
    let first = (c * (t % 2), c);
    let fresh = party.encrypt(&embed(first))?;
    let (mut x, mut value) = (fresh.clone(), first);
    for _ in 0..depth {
        let (y, factor) = if squaring { (&x, value) } else { (&fresh, first) };
        (x, value) = (x.mul(y, &party.rk)?, mul(value, factor));
    }
    party.assert_holds(&x, &embed(value));
    Ok(())
}

fn assert_promises(grid: &[(u64, &[u32])]) -> Result<()> {
    for &(t, depths) in grid {
        for &depth in depths {
            let params = with(t).depth(depth).build()?;
            assert_survives(&params, depth, true)?;
            assert_survives(&params, depth, false)?;
        }
    }
    Ok(())
}

#[test]
fn shallow_promises_decrypt() -> Result<()> {
    assert_promises(&[
        (2, &[0, 1, 2, 3, 5, 8]),
        (257, &[0, 1, 2, 4]),
        (65537, &[0, 1, 2, 3, 5]),
        (1 << 32, &[0, 1, 2]),
        ((1 << 60) - 1, &[0, 1]),
    ])
}

#[test]
#[ignore = "deep: .ci/deep runs it in release mode"]
fn deep_promises_decrypt_for_small_moduli() -> Result<()> {
    assert_promises(&[(2, &[12, 20, 30, 40, 44]), (3, &[10, 40]), (256, &[8, 16, 28, 40])])
}

#[test]
#[ignore = "deep: .ci/deep runs it in release mode"]
fn deep_promises_decrypt_for_large_moduli() -> Result<()> {
    assert_promises(&[
        (65537, &[6, 12, 20, 30, 40]),
        (786_433, &[10, 40]),
        (1 << 32, &[6, 15, 30]),
        ((1 << 60) - 1, &[4, 10, 20]),
    ])
}

fn assert_matches_seal(sizes: &[(usize, u32, u32)]) -> Result<()> {
    for &(degree, total, squarings) in sizes {
        let builder = with(65537).degree(degree).total_modulus_bits(total);
        let params = builder.security(Security::Legacy128).build()?;
        assert!(bits(&params) <= total);
        // SEAL has a digit for each prime.
        assert!(params.digit_count() <= params.primes().len(), "{params}");
        for seed in 0..3 {
            let party = Party::seeded(&params, seed)?;
            let (mut a, keys) = (values(seed, degree, 65537), party.sk.rotation_keys(&[1])?);
            let mut x = party.encrypt_slots(&a)?;
            let mut turned = x.rotate_rows(1, &keys)?;
            for round in 1..=squarings {
                x.square_assign(&party.rk)?;
                a.iter_mut().for_each(|a| *a = *a * *a % 65537);
                // A rotation at the start costs at most one level, and never the only one.
                if round < squarings.max(2) {
                    turned.square_assign(&party.rk)?;
                    assert_eq!(party.slots(&turned)?[0], a[1]);
                }
            }
            assert_eq!(party.slots(&x)?, a);
        }
    }
    Ok(())
}

#[test]
fn seals_small_sizes_survive_as_many_squarings_as_there() -> Result<()> {
    assert_matches_seal(&[(4096, 109, 1), (8192, 218, 5)])
}

#[test]
#[ignore = "deep: .ci/deep runs it in release mode"]
fn seals_large_sizes_survive_as_many_squarings_as_there() -> Result<()> {
    assert_matches_seal(&[(16384, 438, 12), (32768, 881, 25)])
}

/// Each level has its rotations, then the plaintext with the largest norm, then copies of itself.
#[test]
fn the_worst_circuit_of_a_workload_decrypts() -> Result<()> {
    for (t, depth, additions, plain_products, rotations) in
        [(2, 3, 100, 2, 5), (257, 0, 4000, 3, 50), (12289, 2, 7, 1, 0), (1 << 40, 1, 0, 1, 20)]
    {
        let builder = with(t).security(Security::Insecure).depth(depth).additions(additions);
        let party = Party::new(builder.plain_products(plain_products).rotations(rotations))?;
        let mut a = party.random(1);
        let factor = Clear { t, words: vec![t / 2; 1024] };
        let (plain, keys) = (party.encode(&factor)?, party.sk.galois_keys(&[3])?);
        let mut x: Ciphertext = party.encrypt(&a)?;
        for level in 0..=depth {
            if level > 0 {
                (x, a) = (x.square(&party.rk)?, a.mul(&a));
            }
            for _ in 0..rotations {
                (x, a) = (x.apply_galois(3, &keys)?, a.map(3, 0));
            }
            for _ in 0..plain_products {
                (x, a) = (x.mul_plain(&plain)?, a.mul(&factor));
            }
            let term = x.clone();
            (0..additions).try_for_each(|_| x.add_assign(&term))?;
            a = a.scale(i64::from(additions) + 1);
        }
        party.assert_holds(&x, &a);
    }
    Ok(())
}

/// A plan has slack, which would hide an option that the planner left out.
#[test]
fn each_part_of_a_workload_costs_the_bits_by_which_it_grows_noise() {
    let start = || toy(257).depth(0).rotations(0).special_prime_count(0).digit_bits(2);
    let least = |builder: ParamsBuilder| {
        let is_short = |&bits: &u32| builder.clone().total_modulus_bits(bits).build().is_err();
        Vec::from_iter(0..2048).partition_point(is_short)
    };
    let (deep, wide) = (|| start().depth(2), || start().digit_bits(20));
    for (without, with, bits) in [
        // Three levels of 2^10 terms.
        (deep(), deep().additions(1023), 30),
        // A plaintext has 2^10 coefficients of up to 2^7.
        (start(), start().plain_products(2), 34),
        // The noise of 2^20 key switches adds in squares.
        (wide().rotations(1), wide().rotations(1 << 20), 10),
    ] {
        let cost = least(with) - least(without);
        assert!((bits - 1..=bits + 2).contains(&cost), "{cost} bits, not {bits}");
    }
    // The mean square of the secret's k-th power grows as k!, so a product near level 45 costs
    // ½·log₂ 3 bits more than one near level 15.
    let ten_from = |depth| least(start().depth(depth + 10)) - least(start().depth(depth));
    assert!(ten_from(40) >= ten_from(10) + 7);
}

#[test]
fn every_plan_is_secure_deep_enough_and_of_the_smallest_degree() -> Result<()> {
    for (security, limits) in TABLE {
        for t in [2, 257, 65537, 1 << 35, (1 << 60) - 1] {
            let mut last = 0;
            for depth in [0, 1, 2, 3, 4, 6, 9, 13, 19, 28, 40] {
                let builder = with(t).security(security).depth(depth);
                let Ok(params) = builder.build() else {
                    assert_refused(builder.build(), ErrorKind::InvalidParameters, "out of reach");
                    last = usize::MAX;
                    continue;
                };
                let column = DEGREES.iter().position(|&n| n == params.degree()).unwrap();
                assert!(bits(&params) <= limits[column] && params.depth() >= depth, "{params}");
                assert!(column >= last, "{params}");
                assert!(column == 0 || builder.degree(params.degree() / 2).build().is_err());
                last = column;
            }
        }
    }
    // SEAL's defaults just survive these depths, with a few more bits and no promise.
    for (depth, degree) in [(1, 4096), (5, 8192), (12, 16384)] {
        assert_eq!(with(65537).depth(depth).build()?.degree(), degree);
    }
    Ok(())
}

#[test]
fn the_table_is_enforced_to_the_bit() -> Result<()> {
    for (security, limits) in TABLE {
        for (degree, limit) in DEGREES.into_iter().zip(limits) {
            let builder = || with(2).security(security).degree(degree);
            let past = builder().total_modulus_bits(limit + 1).build();
            assert_refused(past, ErrorKind::InvalidParameters, "security");
            if limit == 0 {
                assert_refused(builder().build(), ErrorKind::InvalidParameters, "security");
                continue;
            }
            assert!(bits(&builder().build()?) <= limit);
            let by_hand = |total: u32| {
                let count = total.div_ceil(59);
                let widths: Vec<_> = (0..count).map(|index| (total + index) / count).collect();
                let (primes, special) = widths.split_at(widths.len().div_ceil(2));
                builder().prime_bits(primes).special_prime_bits(special)
            };
            assert_eq!(bits(&by_hand(limit).build()?), limit);
            assert_refused(by_hand(limit + 1).build(), ErrorKind::InvalidParameters, "allows");
            by_hand(limit + 1).security(Security::Insecure).build()?;
        }
    }
    Ok(())
}

#[test]
fn slots_and_ceilings_steer_the_choice() -> Result<()> {
    assert_eq!(with(65537).depth(1).slots(10_000).build()?.degree(), 16384);
    assert_eq!(with(65537).total_modulus_bits(215).build()?.degree(), 16384);
    assert!(bits(&with(65537).depth(3).total_modulus_bits(150).build()?) <= 150);
    for (width, depth) in [(0, 0), (17, 3), (17, 40), (40, 2), (60, 1)] {
        let params = Params::builder().slot_prime_bits(width).depth(depth).build()?;
        assert!(params.has_slots() && params.plain_modulus().ilog2() + 1 >= width);
    }
    let like_seal = with(65537).depth(7).special_prime_count(1).primes_per_digit(1).build()?;
    assert_eq!(like_seal.special_primes().len(), 1);
    assert_eq!(like_seal.digit_count(), like_seal.primes().len());
    Ok(())
}

#[test]
fn every_size_that_is_accepted_holds_a_fresh_ciphertext() -> Result<()> {
    for t in [2, 65537, 1 << 50] {
        let sized =
            |total| with(t).degree(1024).security(Security::Insecure).total_modulus_bits(total);
        let least = (0..100).find(|&total| sized(total).build().is_ok()).unwrap();
        assert!(least <= t.ilog2() + 16, "{least} bits for {t}");
        assert_refused(sized(least - 1).build(), ErrorKind::InvalidParameters, "fresh ciphertext");
        for total in least..least + 70 {
            let party = Party::new(sized(total))?;
            assert!(bits(party.params()) <= total);
            party.assert_holds(&party.encrypt(&party.random(1))?, &party.random(1));
        }
    }
    Ok(())
}
