//! Which fields and transforms are accepted.

use num_bigint::BigUint;
use ringmill_ntt_core::ErrorKind::*;
use ringmill_ntt_core::{Field, FieldNtt, Result, reference};

fn two_to(power: u32) -> BigUint {
    BigUint::from(1u8) << power
}

#[test]
fn published_primes_are_fields_and_products_of_primes_are_not() -> Result<()> {
    for field in [Field::goldilocks(), Field::bls12_377(), Field::bls12_381(), Field::bn254()] {
        assert_eq!(Field::new(field.modulus(), field.generator())?, field);
    }
    let p384 = two_to(384) - two_to(128) - two_to(96) + two_to(32) - 1u8;
    assert_eq!(Field::new(&p384, 19)?.words(), 6);
    // The second fools the first 12 prime bases.
    let liar = BigUint::from(399_165_290_221u64) * 798_330_580_441u64;
    for modulus in [(two_to(61) - 1u8) * (two_to(89) - 1u8), liar, two_to(1), two_to(521) - 1u8] {
        assert_eq!(Field::new(&modulus, 3).unwrap_err().kind(), InvalidModulus);
    }
    let square = Field::new(&17u8.into(), 2).unwrap_err();
    assert!(square.kind() == InvalidRoot && square.to_string().ends_with("is not: 3"), "{square}");
    Ok(())
}

#[test]
fn a_transform_needs_a_root_of_its_order_and_a_unit_to_shift_by() -> Result<()> {
    let (device, field) = (reference::device(), Field::new(&17u8.into(), 3)?);
    let builder = |degree| FieldNtt::builder(&field, degree);
    assert_eq!(*builder(16).build(&device)?.root(), 3u8.into());
    // Modulo 17, 3^4 = 13. So 1 + x takes the values 1 + 2·13^i on the coset of 2.
    let mut words = [1, 1, 0, 0];
    builder(4).coset(&19u8.into()).natural_order().build(&device)?.forward(&mut words)?;
    assert_eq!(words, [3, 10, 16, 9]);
    for (builder, kind) in [
        (builder(32), InvalidDegree),
        (builder(4).root(&2u8.into()), InvalidRoot),
        (builder(4).root(&16u8.into()), InvalidRoot),
        (builder(4).coset(&34u8.into()), InvalidArgument),
    ] {
        assert_eq!(builder.build(&device).unwrap_err().kind(), kind);
    }
    Ok(())
}

#[test]
fn an_extension_stays_in_its_field_and_fills_whole_polynomials() -> Result<()> {
    let ntt = |field, degree| FieldNtt::new(&reference::device(), &field, degree);
    let (small, large) = (ntt(Field::goldilocks(), 4)?, ntt(Field::goldilocks(), 8)?);
    let other = ntt(Field::new(&17u8.into(), 3)?, 8)?;
    for (from, values, onto, out, kind) in [
        (&small, 4, &other, 8, Mismatch),
        (&large, 8, &small, 4, Mismatch),
        (&small, 4, &large, 16, InvalidLength),
        (&small, 5, &large, 8, InvalidLength),
        (&small, 0, &large, 0, InvalidLength),
    ] {
        assert_eq!(
            from.extend(&vec![1; values], onto, &mut vec![0; out]).unwrap_err().kind(),
            kind
        );
    }
    Ok(())
}
