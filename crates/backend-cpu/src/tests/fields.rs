//! The kernels for full-word primes, cosets, four steps and wide fields, on every instruction set.

use num_bigint::BigUint;
use proptest::test_runner::TestRunner;
use ringmill_ntt_core::arithmetic::{TransformSpec, nearest_primes};
use ringmill_ntt_core::field::{FieldBackend, FieldSpec};
use ringmill_ntt_core::{Field, reference};

use super::kernels::{inputs, instruction_sets};
use crate::isa::{Isa, Kernels};
use crate::transform::Transform;

/// The field of the largest prime below `2^bits` that is 1 modulo 2^16.
fn field_below(bits: u32) -> Field {
    let candidates = (1u32..).map(|k| (BigUint::from(1u8) << bits) - (k << 16) + 1u8);
    let is_likely = |p: &BigUint| BigUint::from(3u8).modpow(p, p) == 3u8.into();
    let prime = candidates.into_iter().find(is_likely).unwrap();
    (2..100).find_map(|generator| Field::new(&prime, generator).ok()).unwrap()
}

fn check(isas: &[Isa], field: &Field, degree: usize, shift: u8, polys: usize) {
    let spec = FieldSpec::new(field, degree, None, &shift.into()).unwrap();
    let (len, device) = (polys * spec.words(), reference::device());
    let expected = device.backend().fields().unwrap().plan_field(&spec).unwrap();
    let largest = (field.modulus() - 1u8).to_u64_digits().repeat(polys * degree);
    let random = inputs(&mut TestRunner::deterministic(), len, u64::MAX, u64::MAX).swap_remove(4);
    for (index, input) in [largest, vec![u64::MAX; len], random].into_iter().enumerate() {
        let (mut forward, mut inverse) = (input.clone(), input.clone());
        expected.forward(&mut forward).and(expected.inverse(&mut inverse)).unwrap();
        for isa in isas {
            let (plan, mut a, mut b) =
                (isa.plan_field(&spec).unwrap(), input.clone(), input.clone());
            plan.forward(&mut a).and(plan.inverse(&mut b)).unwrap();
            assert!(a == forward && b == inverse, "{isa:?}, {spec:?}, input {index}");
        }
    }
}

#[test]
fn fields_of_every_width_equal_the_reference() {
    let isas = instruction_sets();
    let fields = [31, 62, 63, 64, 65, 128, 129, 192, 256, 257, 384].map(field_below);
    for field in fields.into_iter().chain([Field::goldilocks(), Field::bls12_377()]) {
        for (degree, shift, polys) in [(2, 1, 1), (8, 3, 11), (32, 1, 2), (64, 5, 1), (512, 1, 1)] {
            check(&isas, &field, degree, shift, polys);
        }
    }
}

#[test]
fn goldilocks_equals_the_reference_at_every_schedule() {
    let isas = instruction_sets();
    (1..=13).for_each(|log| check(&isas, &Field::goldilocks(), 1 << log, 1 + log % 2 * 6, 1));
}

/// Tabulated transforms are held to the reference elsewhere.
fn check_four_step<W: Kernels>(isa: Isa, spec: &TransformSpec) {
    let (n, q) = (spec.degree(), spec.modulus().value());
    let [a, b] = [3u64, 5].map(|seed| {
        Vec::from_iter(
            (0..n as u64)
                .map(|i| W::truncate(if i % 3 == 0 { q - 1 } else { seed.wrapping_pow(i as u32) })),
        )
    });
    let [expected, actual] = [(n, Isa::Scalar), (1 << 14, isa)].map(|(limit, isa)| {
        let transform = Transform::<W>::tabulated_up_to(limit, isa, spec).unwrap();
        assert_eq!(matches!(transform, Transform::FourStep(_)), limit < n);
        let mut results = [b.clone(), b.clone(), a.clone()];
        transform.forward(&mut results[0], Some(&a));
        transform.inverse(&mut results[1], Some(&a));
        transform.mul(&mut results[2], None, &b, false).unwrap();
        results
    });
    assert!(actual == expected, "{isa:?}, {spec:?}");
}

#[test]
fn four_steps_equal_one_in_every_arithmetic() {
    let primes = [30, 31, 32, 46, 50, 61, 62].map(|bits| nearest_primes(1 << bits, 1 << 20)[0]);
    for isa in instruction_sets() {
        for (index, q) in
            primes.into_iter().chain([0x7FFF_FFF9_0000_0001, 0xFFFF_FFFF_0000_0001]).enumerate()
        {
            let log = if matches!(isa, Isa::Model(_)) { 15 } else { 15 + index % 5 };
            let spec = TransformSpec::up_to(64, 1 << log, q, None, index % 2 == 0).unwrap();
            let spec = spec.on_coset(1 + index as u64 % 3).unwrap();
            if q >> 32 == 0 {
                check_four_step::<u32>(isa, &spec)
            } else {
                check_four_step::<u64>(isa, &spec)
            }
        }
    }
}
