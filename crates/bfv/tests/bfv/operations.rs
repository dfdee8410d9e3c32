//! Each operation, on slots and on coefficients.

use ringmill_bfv::{Ciphertext, CiphertextBatch, Context, Params, SecretKey};
use ringmill_ntt_core::Result;

use crate::clear::{mul_mod, rotated, values};
use crate::party::{Party, cpu, toy};

const T: u64 = 65537;

#[test]
fn default_parameters_multiply_add_and_rotate_signed_slots() -> Result<()> {
    let params = Params::builder().plain_modulus(T).depth(3).build()?;
    let ctx = Context::new(&params, &cpu())?;
    let sk = SecretKey::generate(&ctx)?;
    let (pk, rk, gk) = (sk.public_key()?, sk.relin_key()?, sk.rotation_keys(&[1, -3])?);
    let plain = ctx.encode_slots(&[1i64, 2, -3])?;
    let x = pk.encrypt(&plain)?;
    let y = x.mul(&x, &rk)?.add(&x)?.sub(&x)?.mul_plain(&plain)?.rotate_rows(1, &gk)?;
    let slots = ctx.decode_slots_signed(&sk.decrypt(&y)?)?;
    assert_eq!(slots[..3], [8, -27, 0]);
    assert_eq!(slots[params.degree() / 2 - 1], 1);
    Ok(())
}

#[test]
fn slots_are_the_values_at_the_powers_of_three_of_the_smallest_root() -> Result<()> {
    let (t, party) = (12289, Party::new(toy(12289).depth(0))?);
    let power = |base: u64, exponent| (0..exponent).fold(1, |x, _| x * base % t);
    let root = (2..t).find(|&root| power(root, 1024) == t - 1).unwrap();
    let slots = party.ctx.decode_slots(&party.ctx.encode_coeffs(&[0, 1])?)?;
    let mut exponent = 1;
    for index in 0..512 {
        assert_eq!(slots[index], power(root, exponent));
        assert_eq!(slots[512 + index], power(root, 2048 - exponent));
        exponent = exponent * 3 % 2048;
    }
    Ok(())
}

#[test]
fn signed_values_round_trip_to_the_ends_of_their_range() -> Result<()> {
    for (t, ends) in [(2, [-1, 0]), (3, [-1, 1]), (256, [-128, 127]), (T, [-32768, 32768])] {
        let ctx = Party::new(toy(t).depth(0))?.ctx;
        assert_eq!(ctx.decode_coeffs_signed(&ctx.encode_coeffs(&ends)?)?[..2], ends);
        assert_eq!(ctx.decode_coeffs(&ctx.encode_coeffs(&[-1])?)?[0], t - 1);
    }
    Ok(())
}

#[test]
fn products_equal_schoolbook_for_plain_moduli_of_every_size() -> Result<()> {
    for t in [2, 3, 256, T, (1 << 40) - 1, 1 << 40, 1 << 59, (1 << 60) - 1] {
        let party = Party::new(toy(t).depth(1).plain_products(1).additions(1))?;
        let (a, b) = (party.random(1), party.random(2));
        let (x, plain) = (party.encrypt(&a)?, party.encode(&b)?);
        let y = party.sk.encrypt(&plain)?;
        party.assert_holds(&x.mul(&y, &party.rk)?, &a.mul(&b));
        party.assert_holds(&x.mul_without_relin(&y)?.sub(&x)?, &a.mul(&b).sub(&a));
        party.assert_holds(&x.mul_plain(&plain)?.add_plain(&plain)?, &a.mul(&b).add(&b));
        party.assert_holds(&x.mul_scalar(t - 1)?.sub_scalar(1)?, &a.scale(-1).sub(&a.constant(1)));
    }
    Ok(())
}

#[test]
fn the_widest_slot_prime_multiplies_slot_by_slot() -> Result<()> {
    let party = Party::new(toy(2).slot_prime_bits(60).depth(1))?;
    let t = party.params().plain_modulus();
    assert_eq!(t.ilog2(), 59);
    let a = values(1, 1024, t);
    let squares: Vec<_> = a.iter().map(|&a| mul_mod(a, a, t)).collect();
    assert_eq!(party.slots(&party.encrypt_slots(&a)?.square(&party.rk)?)?, squares);
    Ok(())
}

#[test]
fn every_layout_of_primes_and_digits_multiplies_and_rotates_at_every_level() -> Result<()> {
    let mixed = || toy(257).prime_bits(&[60, 20, 46, 31, 50]);
    for layout in [
        mixed(),
        mixed().digit_bits(7),
        mixed().digit_bits(20).special_prime_bits(&[17]),
        mixed().special_prime_bits(&[60]),
        mixed().special_prime_bits(&[60, 59]).primes_per_digit(2),
        mixed().special_prime_bits(&[55; 4]).primes_per_digit(9),
    ] {
        let party = Party::new(layout)?;
        let keys = party.sk.galois_keys(&[5])?;
        let a = party.random(1);
        let (x, expected) = (party.encrypt(&a)?, a.mul(&a).map(5, 0));
        for level in 3..=5 {
            let x = x.switch_to_level(level)?;
            assert_eq!(x.level(), level);
            party.assert_holds(&x.square(&party.rk)?.apply_galois(5, &keys)?, &expected);
        }
        party.assert_holds(&x.switch_to_level(1)?, &a);
    }
    Ok(())
}

#[test]
fn a_single_secure_prime_rotates_at_degree_2048() -> Result<()> {
    let party = Party::new(Params::builder().plain_modulus(T).degree(2048).prime_bits(&[53]))?;
    assert!(party.params().special_primes().is_empty());
    let (a, keys) = (values(1, 2048, T), party.sk.rotation_keys(&[1])?);
    assert_eq!(party.slots(&party.encrypt_slots(&a)?.rotate_rows(3, &keys)?)?, rotated(&a, 3));
    Ok(())
}

#[test]
fn rotations_by_any_step_are_composed_and_hoisting_changes_no_bit() -> Result<()> {
    let party = Party::new(toy(T).depth(1).rotations(512))?;
    let (a, keys) = (values(1, 1024, T), party.sk.rotation_keys(&[1, -3, 64])?);
    let steps = [0, 1, -3, 2, -1, 67, 512, -700, i64::MIN, i64::MAX];
    let fresh = party.encrypt_slots(&a)?;
    for x in [fresh.mul_monomial(0)?, fresh] {
        for (&step, hoisted) in steps.iter().zip(x.rotate_rows_many(&steps, &keys)?) {
            assert_eq!(party.slots(&hoisted)?, rotated(&a, step), "step {step}");
            assert!(hoisted.to_bytes()? == x.rotate_rows(step, &keys)?.to_bytes()?);
        }
    }
    Ok(())
}

#[test]
fn rows_swap_and_slots_sum() -> Result<()> {
    let party = Party::new(toy(T).depth(0).additions(1023).rotations(10))?;
    let swap = party.sk.galois_keys(&[party.params().row_swap_element()])?;
    let a = values(1, 1024, T);
    let x = party.encrypt_slots(&a)?;
    assert_eq!(party.slots(&x.swap_rows(&swap)?)?, [&a[512..], &a[..512]].concat());
    let sparse = party.sk.rotation_keys(&[1, 8, 64])?.merge(&swap)?;
    for keys in [party.sk.power_of_two_keys()?, sparse] {
        assert_eq!(party.slots(&x.sum_slots(&keys)?)?, [a.iter().sum::<u64>() % T; 1024]);
    }
    Ok(())
}

#[test]
fn powers_take_only_logarithmic_depth() -> Result<()> {
    let party = Party::new(toy(T).depth(4))?;
    let a = values(1, 1024, T);
    let (x, mut expected) = (party.encrypt_slots(&a)?, vec![1; 1024]);
    for exponent in 0..=16 {
        assert_eq!(party.slots(&x.pow(exponent, &party.rk)?)?, expected, "power {exponent}");
        expected.iter_mut().zip(&a).for_each(|(power, a)| *power = *power * a % T);
    }
    Ok(())
}

#[test]
fn dot_products_equal_sums_of_products() -> Result<()> {
    let party = Party::new(toy(T).prime_bits(&[46; 4]))?;
    let clear: Vec<_> = (0..6).map(|seed| party.random(seed)).collect();
    let mut xs = clear.iter().map(|a| party.encrypt(a)).collect::<Result<Vec<_>>>()?;
    xs[1] = xs[1].switch_to_level(xs[1].level() - 1)?;
    let plains = clear[3..].iter().map(|a| party.encode(a)).collect::<Result<Vec<_>>>()?;
    let prepared = plains.iter().map(|p| party.ctx.prepare(p)).collect::<Result<Vec<_>>>()?;
    let expected = (0..3).map(|i| clear[i].mul(&clear[i + 3])).reduce(|a, b| a.add(&b)).unwrap();
    party.assert_holds(&Ciphertext::dot(&xs[..3], &xs[3..], &party.rk)?, &expected);
    party.assert_holds(&Ciphertext::dot_plain(&xs[..3], &plains)?, &expected);
    party.assert_holds(&Ciphertext::dot_plain(&[&xs[0], &xs[1], &xs[2]], &prepared)?, &expected);
    Ok(())
}

#[test]
fn degenerate_operands_work() -> Result<()> {
    for t in [2, T] {
        let party = Party::new(toy(t).depth(2))?;
        let (a, none) = (party.random(1), party.sk.rotation_keys(&[])?);
        let (x, zero, empty) =
            (party.encrypt(&a)?, a.constant(0), party.ctx.encode_coeffs::<u64>(&[])?);
        party.assert_holds(&x.sub(&x)?, &zero);
        party.assert_holds(&x.sub(&x)?.mul(&x, &party.rk)?.add(&x)?, &a);
        party.assert_holds(&x.mul_scalar(0)?, &zero);
        party.assert_holds(&x.mul_plain(&empty)?.square(&party.rk)?, &zero);
        party.assert_holds(&party.pk.encrypt(&empty)?, &zero);
        party.assert_holds(&x.rotate_rows(0, &none)?, &a);
        assert!(x.rotate_rows_many(&[], &none)?.is_empty());
        assert!(party.sk.noise_budget(&x.mul_scalar(0)?)? > party.sk.noise_budget(&x)?);
    }
    Ok(())
}

#[test]
fn writing_to_a_clone_leaves_the_original() -> Result<()> {
    let party = Party::new(toy(T).depth(1))?;
    let a = party.random(1);
    let x = party.sk.encrypt(&party.encode(&a)?)?;
    let mut y = x.clone();
    y.add_assign(&x)?;
    y.add_assign(&x)?;
    party.assert_holds(&x, &a);
    party.assert_holds(&y, &a.scale(3));
    Ok(())
}

#[test]
fn a_batch_gives_the_words_of_its_items_one_by_one() -> Result<()> {
    let party = Party::new(toy(T).depth(2).plain_products(1))?;
    let (rk, keys) = (&party.rk, party.sk.rotation_keys(&[1, 2])?);
    let plains =
        (0..3).map(|seed| party.encode(&party.random(seed))).collect::<Result<Vec<_>>>()?;
    let (batch, y) = (party.pk.encrypt_batch(&plains)?, party.encrypt(&party.random(9))?);
    assert_eq!(party.sk.decrypt_batch(&batch)?, plains);
    macro_rules! circuit {
        ($x:expr, $y:expr) => {
            $y.sub(&$x.mul_without_relin(&$y)?)?
                .add(&$y)?
                .add_plain(&plains[0])?
                .mul(&$x, rk)?
                .mul_plain(&plains[1])?
                .rotate_rows_many(&[1, 3], &keys)?
                .remove(1)
        };
    }
    let together = circuit!(batch, CiphertextBatch::from(y.clone()));
    let apart =
        batch.to_vec()?.into_iter().map(|x| Ok(circuit!(x, y))).collect::<Result<Vec<_>>>()?;
    assert!(together.to_bytes()? == CiphertextBatch::new(&apart)?.to_bytes()?);
    assert_eq!(party.sk.decrypt_batch(&together)?[2], party.sk.decrypt(&apart[2])?);
    Ok(())
}
