//! `MlKem` and `MlDsa`, against the sums that FIPS 203 and 204 define their transforms by.

use num_bigint::BigUint;
use ringmill_multiplier::{MlDsa, MlKem, Wrap};

use crate::oracle::{modular, random};

/// Every `step`-th coefficient, as a polynomial at `root^exponent`.
fn value(poly: &[BigUint], step: usize, root: u32, exponent: usize, q: u32) -> BigUint {
    let point = BigUint::from(root).modpow(&exponent.into(), &q.into());
    poly.iter().step_by(step).rev().fold(BigUint::ZERO, |sum, c| (sum * &point + c) % q)
}

fn array<T: for<'a> TryFrom<&'a BigUint, Error: std::fmt::Debug>>(poly: &[BigUint]) -> [T; 256] {
    std::array::from_fn(|i| T::try_from(&poly[i]).unwrap())
}

/// Both rings answer to the same calls. `$spectrum` gives word `$i` of the transform of `$poly`.
macro_rules! check {
    ($ring:ident, $word:ty, |$poly:ident, $i:ident| $spectrum:expr) => {
        let (ring, q) = ($ring::new().unwrap(), BigUint::from($ring::MODULUS));
        let spectrum =
            |$poly: &[BigUint]| array::<$word>(&Vec::from_iter((0..256usize).map(|$i| $spectrum)));
        let any = |seed| random(256, <$word>::BITS.into(), seed);
        for (a, b) in [(any(1), any(2)), (vec![&q - 1u8; 256], vec![&q - 1u8; 256])] {
            let (product, mut words) = (modular(&a, &b, 256, &q, Wrap::Negacyclic), array(&a));
            assert_eq!(ring.mul(&words, &array(&b)).unwrap(), array::<$word>(&product));
            ring.forward(&mut words).unwrap();
            assert_eq!(words, spectrum(&a));
            let unreduced = spectrum(&b)
                .map(|word| word + (<$word>::MAX / $ring::MODULUS - 1) * $ring::MODULUS);
            words = ring.mul_transformed(&words, &unreduced);
            assert_eq!(words, spectrum(&product));
            ring.inverse(&mut words).unwrap();
            assert_eq!(words, array::<$word>(&product));
        }
    };
}

#[test]
fn ml_kem_gives_the_residues_modulo_each_quadratic_in_the_standards_order() {
    let exponent = |i: usize| 2 * usize::from(((i / 2) as u8).reverse_bits() >> 1) + 1;
    check!(MlKem, u16, |poly, i| value(&poly[i % 2..], 2, 17, exponent(i), 3329));
}

#[test]
fn ml_dsa_gives_the_values_at_the_standards_points_in_its_order() {
    let exponent = |i: usize| 2 * usize::from((i as u8).reverse_bits()) + 1;
    check!(MlDsa, u32, |poly, i| value(poly, 1, 1753, exponent(i), 8_380_417));
}
