//! Bad input gets a typed error that names the cause, and changes nothing.

use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use ringmill_bfv::{Ciphertext, CiphertextBatch, Params, Plaintext, Security, Step};
use ringmill_ntt_core::ErrorKind::*;
use ringmill_ntt_core::{Result, ntt_primes};

use crate::party::{Party, assert_refused, toy};

const T: u64 = 65537;

#[test]
fn bad_parameters() {
    let with = |t| Params::builder().plain_modulus(t);
    for (builder, kind, words) in [
        (Params::builder().depth(1), InvalidParameters, "plain_modulus"),
        (with(T), InvalidParameters, "depth"),
        (toy(T), InvalidParameters, "total_modulus_bits"),
        (with(0).depth(1), InvalidModulus, "at least 2"),
        (with(1 << 60).depth(1), InvalidModulus, "60 bits"),
        (with(T).slot_prime_bits(61).depth(1), InvalidModulus, "61 bits"),
        (with(T).degree(512), InvalidDegree, "1024 to 65536"),
        (with(T).degree(5000), InvalidDegree, "power of two"),
        (with(T).degree(1024), InvalidParameters, "fresh ciphertext"),
        (with(T).depth(60), InvalidParameters, "depth 60"),
        (with(T).depth(u32::MAX), InvalidParameters, "at most"),
        (with(T).depth(3).degree(4096), InvalidParameters, "degree 4096"),
        (with(T).total_modulus_bits(2000), InvalidParameters, "1747"),
        (with(T).degree(2048).total_modulus_bits(214), InvalidParameters, "or degree 8192"),
        (with(T).depth(1).slots(70_000), InvalidParameters, "slots"),
        (with(12289).depth(1).slots(4096), InvalidModulus, "nearest prime that is: 40961"),
        (with(T).primes(&[786_433]), InvalidParameters, "degree"),
        (toy(T).primes(&[]), InvalidParameters, "at least one"),
        (toy(2).primes(&[786_435]), InvalidModulus, "nearest prime that is: 786433"),
        (toy(2).primes(&[786_433]).special_primes(&[786_433]), InvalidModulus, "twice"),
        (toy(2 * T).primes(&[786_433, T]), InvalidModulus, "divides"),
        (toy(T).primes(&[786_433]), InvalidParameters, "fresh ciphertext"),
        (toy(T).primes(&ntt_primes(1024, 61, 1).unwrap()), InvalidModulus, "two narrower ones"),
        (toy(T).prime_bits(&[50]).special_prime_count(1), InvalidParameters, "differs from"),
        ((0..1025).fold(toy(T), |all, _| all.then(Step::Sum(1))), InvalidParameters, "1025 steps"),
        (toy(T).prime_bits(&[61]), InvalidModulus, "61 bits"),
        (toy(T).prime_bits(&[14, 14]), InvalidModulus, "too few primes"),
        (toy(T).prime_bits(&[50]).depth(2), InvalidParameters, "cannot promise depth 2"),
        (toy(T).prime_bits(&[50]).total_modulus_bits(49), InvalidParameters, "50 bits"),
        (toy(T).depth(1).special_prime_bits(&[50]), InvalidParameters, "without the others"),
        (toy(T).depth(1).digit_bits(0), InvalidParameters, "2 to 60 bits"),
        (toy(T).depth(1).primes_per_digit(0), InvalidParameters, "1 to 256 primes"),
    ] {
        assert_refused(builder.build(), kind, words);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::with_cases(400) })]

    #[test]
    fn any_wishes_give_an_error_or_parameters_that_meet_them(
        t in (any::<u64>(), 0..64).prop_map(|(t, shift)| t >> shift),
        security in select(vec![Security::Bits128, Security::Bits256, Security::Insecure]),
        degree in weighted(0.6, (10..17).prop_map(|log| 1usize << log)),
        counts in prop::array::uniform8(weighted(0.3, prop_oneof![8 => 0..6u32, 4 => 0..300u32, 1 => any::<u32>()])),
        widths in weighted(0.2, prop::collection::vec(15..62u32, 0..6)),
    ) {
        let mut builder = Params::builder().plain_modulus(t).security(security);
        let [depth, total, additions, plain_products, rotations, special, primes, bits] = counts;
        macro_rules! set {
            ($($option:ident = $value:expr),*) => {$(
                if let Some(value) = $value {
                    builder = builder.$option(value);
                }
            )*};
        }
        set!(degree = degree, depth = depth, total_modulus_bits = total, additions = additions);
        set!(plain_products = plain_products, rotations = rotations, digit_bits = bits, prime_bits = &widths);
        set!(special_prime_count = special.map(|n| n as usize), primes_per_digit = primes.map(|n| n as usize));
        if let Ok(params) = builder.build() {
            let limit = security.max_modulus_bits(params.degree()).min(total.unwrap_or(u32::MAX));
            prop_assert!(params.total_modulus_bits() <= limit);
            prop_assert!(params.depth() >= depth.unwrap_or(0));
            prop_assert_eq!(params.degree(), degree.unwrap_or(params.degree()));
            prop_assert_eq!(Params::from_bytes(&params.to_bytes()?)?, params);
        }
    }
}

#[test]
fn bad_values() -> Result<()> {
    let party = Party::new(toy(T).depth(1))?;
    let (ctx, x) = (&party.ctx, party.encrypt_slots(&[1])?);
    assert_refused(ctx.encode_slots(&[0; 1025]), InvalidLength, "1025 values");
    assert_refused(ctx.encode_coeffs(&[0; 1025]), InvalidLength, "holds 1024");
    assert_refused(ctx.encode_slots(&[1, T]), InvalidArgument, "value 65537, at index 1");
    assert_refused(ctx.encode_coeffs(&[-32769]), InvalidArgument, "from -32768 to 65536");
    assert_refused(ctx.encode_coeffs(&[i128::MIN]), InvalidArgument, "does not fit");
    assert_refused(x.mul_scalar(u64::MAX), InvalidArgument, "scalar");
    assert_refused(x.add_scalar(i64::MIN), InvalidArgument, "scalar");
    assert_refused(x.switch_to_level(0), InvalidArgument, "level 0");
    assert_refused(x.switch_to_level(x.level() + 1), InvalidArgument, "cannot go to level");

    let party = Party::new(toy(12000).depth(0))?;
    let (plain, keys) = (party.ctx.encode_coeffs(&[1])?, party.sk.power_of_two_keys()?);
    let nearest = "nearest prime that is: 12289";
    assert_refused(party.ctx.encode_slots(&[1]), InvalidModulus, nearest);
    assert_refused(party.ctx.decode_slots(&plain), InvalidModulus, nearest);
    assert_refused(party.pk.encrypt(&plain)?.sum_slots(&keys), InvalidModulus, nearest);
    Ok(())
}

#[test]
fn bad_rotations_and_products() -> Result<()> {
    let party = Party::new(toy(T).depth(1))?;
    let (x, even) = (party.encrypt_slots(&[1])?, party.sk.rotation_keys(&[2, -6])?);
    assert_refused(x.rotate_rows(-5, &even), MissingKey, "step -5");
    assert_refused(x.rotate_rows_many(&[2, 7], &even), MissingKey, "step 7");
    assert_refused(x.swap_rows(&even), MissingKey, "row swap");
    assert_refused(x.sum_slots(&even), MissingKey, "step 1,");
    assert_refused(x.sum_slots(&party.sk.rotation_keys(&[1])?), MissingKey, "row swap");
    assert_refused(x.apply_galois(5, &even), MissingKey, "element 5");
    for element in [0, 4, 2049, usize::MAX] {
        assert_refused(x.apply_galois(element, &even), InvalidArgument, "odd and below 2048");
        assert_refused(party.sk.galois_keys(&[element]), InvalidArgument, "odd and below 2048");
    }
    let product = x.mul_without_relin(&x)?;
    assert_refused(product.rotate_rows(2, &even), InvalidArgument, "relinearize");
    assert_refused(x.mul_without_relin(&product), InvalidArgument, "relinearize");
    Ok(())
}

#[test]
fn bad_lengths() -> Result<()> {
    let party = Party::new(toy(T).depth(1))?;
    let x = party.encrypt_slots(&[1])?;
    let (none, no_plains): ([Ciphertext; 0], [Plaintext; 0]) = ([], []);
    assert_refused(
        Ciphertext::dot(&[&x], &[&x, &x], &party.rk),
        InvalidLength,
        "1 terms on the left and 2",
    );
    assert_refused(Ciphertext::dot(&none, &none, &party.rk), InvalidLength, "at least one");
    assert_refused(Ciphertext::dot_plain(&[&x], &no_plains), InvalidLength, "as many");
    assert_refused(CiphertextBatch::new(&none), InvalidLength, "at least one");
    assert_refused(party.pk.encrypt_batch(&[]), InvalidLength, "give it a plaintext");
    let (two, four) = (CiphertextBatch::new(&[&x; 2])?, CiphertextBatch::new(&[&x; 4])?);
    assert_refused(four.add(&two), Mismatch, "4 and 2");
    assert_refused(two.mul(&four, &party.rk), Mismatch, "2 and 4");
    assert_refused(two.get(2), InvalidArgument, "batch of 2");
    Ok(())
}

#[test]
fn objects_from_other_parameters_are_refused_and_the_operand_stays_as_it_was() -> Result<()> {
    let layout = |t| toy(t).prime_bits(&[46; 3]);
    let party = Party::new(layout(T).digit_bits(16))?;
    // Each has the same shapes in memory as ours.
    for other in [layout(12289).digit_bits(16), layout(T).digit_bits(17)] {
        let other = Party::new(other)?;
        let (y, plain) =
            (other.encrypt_slots(&[1])?.switch_to_level(1)?, other.ctx.encode_slots(&[1])?);
        let (keys, prepared) = (other.sk.rotation_keys(&[1])?, other.ctx.prepare(&plain)?);
        let fresh = party.sk.encrypt(&party.ctx.encode_slots(&[1])?)?;
        for mut x in [fresh.mul_monomial(1)?, fresh] {
            let (before, twin) = (x.to_bytes()?, party.encrypt_slots(&[2])?);
            for result in [
                x.add_assign(&y),
                x.sub_assign(&y),
                x.mul_assign(&y, &party.rk),
                x.mul_assign(&twin, &other.rk),
                x.mul_without_relin_assign(&y),
                x.relinearize_assign(&other.rk),
                x.pow_assign(0, &other.rk),
                x.add_plain_assign(&plain),
                x.mul_plain_assign(&plain),
                x.mul_plain_assign(&prepared),
                x.rotate_rows_assign(1, &keys),
                x.sum_slots_assign(&keys),
                Ciphertext::dot_plain(&[&x], &[&prepared]).map(drop),
                CiphertextBatch::new(&[&x, &y]).map(drop),
                party.pk.encrypt(&plain).map(drop),
                party.sk.encrypt(&plain).map(drop),
                party.sk.decrypt(&y).map(drop),
                party.sk.noise_budget(&y).map(drop),
                party.ctx.decode_slots(&plain).map(drop),
                party.ctx.decode_coeffs(&plain).map(drop),
                party.sk.rotation_keys(&[])?.merge(&keys).map(drop),
                Ciphertext::from_bytes(&other.ctx, &before).map(drop),
            ] {
                assert_refused(result, Mismatch, "other parameters");
            }
            assert_refused(x.mul_scalar_assign(T), InvalidArgument, "scalar");
            assert_refused(x.sum_slots_assign(&party.sk.rotation_keys(&[1])?), MissingKey, "swap");
            assert!(x.to_bytes()? == before);
        }
    }
    Ok(())
}
