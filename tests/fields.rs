//! `FieldNtt` and `Ntt` against p3-dft and ark-poly, and what they refuse.

use ark_bls12_377::Fr;
use ark_ff::{FftField, PrimeField};
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use p3_dft::{Radix2Dit, TwoAdicSubgroupDft};
use p3_field::PrimeField64;
use p3_goldilocks::Goldilocks;
use ringmill::{BigUint, ErrorKind, Field, FieldNtt, Ntt};

fn natural(field: &Field, n: usize, shift: u64) -> FieldNtt {
    let builder = FieldNtt::builder(field, n).natural_order().coset(&shift.into());
    builder.build(&ringmill::device("auto").unwrap()).unwrap()
}

fn random_words(len: usize) -> Vec<u64> {
    let mut random = fastrand::Rng::with_seed(len as u64);
    (0..len).map(|index| if index % 7 == 0 { u64::MAX } else { random.u64(..) }).collect()
}

#[test]
fn goldilocks_transforms_cosets_and_extensions_equal_p3_dft() {
    let (field, dft) = (Field::goldilocks(), Radix2Dit::default());
    let canonical =
        |values: Vec<Goldilocks>| Vec::from_iter(values.iter().map(|x| x.as_canonical_u64()));
    for n in (1..=13).map(|log| 1 << log) {
        let words = random_words(n);
        let values = || Vec::from_iter(words.iter().map(|&word| Goldilocks::new(word)));
        for shift in [1, 7] {
            let (ntt, by) = (natural(&field, n, shift), Goldilocks::new(shift));
            let (mut forward, mut inverse, mut plain) =
                (words.clone(), words.clone(), words.clone());
            ntt.forward(&mut forward).unwrap();
            assert_eq!(forward, canonical(dft.coset_dft(values(), by)), "{ntt:?}");
            ntt.inverse(&mut inverse).unwrap();
            assert_eq!(inverse, canonical(dft.coset_idft(values(), by)), "{ntt:?}");

            let builder =
                Ntt::builder(n, Goldilocks::ORDER_U64).cyclic().natural_order().coset(shift);
            let on_words = builder.root(ntt.root().try_into().unwrap()).build().unwrap();
            on_words.forward(&mut plain).unwrap();
            assert_eq!(plain, forward);
        }
        let mut extended = vec![0; 4 * n];
        natural(&field, n, 1).extend(&words, &natural(&field, 4 * n, 7), &mut extended).unwrap();
        assert_eq!(extended, canonical(dft.coset_lde(values(), 2, Goldilocks::new(7))));
    }
}

#[test]
fn bls12_377_transforms_and_cosets_equal_ark_poly() {
    let field = Field::bls12_377();
    assert_eq!(Fr::from(field.generator()), Fr::GENERATOR);
    let canonical = |values: Vec<Fr>| Vec::from_iter(values.iter().flat_map(|x| x.into_bigint().0));
    for n in (1..=12).map(|log| 1 << log) {
        let words = random_words(4 * n);
        let bytes = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
        let values = Vec::from_iter(bytes.chunks(32).map(Fr::from_le_bytes_mod_order));
        for shift in [1, 22] {
            let domain = Radix2EvaluationDomain::new_coset(n, Fr::from(shift)).unwrap();
            let (ntt, mut forward, mut inverse) =
                (natural(&field, n, shift), words.clone(), words.clone());
            ntt.forward(&mut forward).unwrap();
            assert_eq!(forward, canonical(domain.fft(&values)), "{ntt:?}");
            ntt.inverse(&mut inverse).unwrap();
            assert_eq!(inverse, canonical(domain.ifft(&values)), "{ntt:?}");
        }
    }
}

#[test]
fn named_fields_have_the_primes_that_their_curves_define() {
    let bls = |x: u64| BigUint::from(x).pow(4) - BigUint::from(x).pow(2) + 1u8;
    let x = BigUint::from(4_965_661_367_192_848_881u64);
    let bn = (((&x * 36u8 + 36u8) * &x + 18u8) * &x + 6u8) * &x + 1u8;
    for (field, prime, twos) in [
        (Field::goldilocks(), Goldilocks::ORDER_U64.into(), 32),
        (Field::bls12_377(), bls(0x8508_c000_0000_0001), 47),
        (Field::bls12_381(), bls(0xd201_0000_0001_0000), 32),
        (Field::bn254(), bn, 28),
    ] {
        assert_eq!(Field::new(&prime, field.generator()).unwrap(), field);
        assert_eq!(field.two_adicity(), twos);
    }
}

#[test]
fn bad_fields_sizes_and_slices_are_typed_errors() {
    let (device, field) = (ringmill::device("auto").unwrap(), Field::bls12_377());
    let new = |prime: BigUint, generator| Field::new(&prime, generator).unwrap_err().kind();
    for composite in [0u8.into(), 1u8.into(), 2u8.into(), field.modulus() * 3u8] {
        assert_eq!(new(composite, 5), ErrorKind::InvalidModulus);
    }
    assert_eq!(new((BigUint::from(1u8) << 521) - 1u8, 3), ErrorKind::InvalidModulus);
    assert_eq!(new(field.modulus().clone(), 4), ErrorKind::InvalidRoot);
    for n in [0, 1, 3, 1 << 29, usize::MAX] {
        assert_eq!(FieldNtt::new(&device, &field, n).unwrap_err().kind(), ErrorKind::InvalidDegree);
    }
    let builder = FieldNtt::builder(&field, 8);
    assert!(builder.clone().root(&2u8.into()).build(&device).is_err());
    assert!(builder.clone().coset(field.modulus()).build(&device).is_err());
    let (ntt, mut words) = (builder.build(&device).unwrap(), vec![9; 33]);
    assert_eq!(ntt.forward(&mut words).unwrap_err().kind(), ErrorKind::InvalidLength);
    assert_eq!(words, [9; 33]);
}
