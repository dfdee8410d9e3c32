//! `Ntt` and `Ntt32` as users call them.

use ringmill_backend_cpu::{Ntt, Ntt32, device};
use ringmill_ntt_core::{ErrorKind, Ring, ntt_primes, reference};

fn words(len: usize, seed: u64) -> Vec<u64> {
    (1..=len as u64)
        .map(|i| (i + seed).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29).wrapping_mul(i | 1))
        .collect()
}

/// Horner's rule.
fn value_at(coefficients: &[u64], point: u128, q: u64) -> u64 {
    coefficients.iter().rev().fold(0, |sum, &c| (sum * point + u128::from(c)) % u128::from(q))
        as u64
}

#[test]
fn natural_order_holds_the_values_at_the_powers_of_the_root_given() {
    // FIPS 204 gives 1753 as a 512th root of unity; its cube is another, and its square a 256th.
    let (n, q, a) = (256, 8_380_417, words(256, 0));
    for (cyclic, root) in [(false, 1753), (false, 1753 * 1753 * 1753 % q), (true, 1753 * 1753)] {
        let builder = Ntt::builder(n, q).root(root).natural_order();
        let ntt = if cyclic { builder.cyclic() } else { builder }.build().unwrap();
        let powers = std::iter::successors(Some(1), |power| Some(power * root % q));
        let points = powers.skip(usize::from(!cyclic)).step_by(if cyclic { 1 } else { 2 });
        let mut values = a.clone();
        ntt.forward(&mut values).unwrap();
        assert_eq!(
            values,
            points.take(n).map(|point| value_at(&a, point.into(), q)).collect::<Vec<_>>()
        );
        ntt.inverse(&mut values).unwrap();
        assert_eq!(values, a.iter().map(|word| word % q).collect::<Vec<_>>());
    }
    assert_eq!(Ntt32::new(256, 8_380_417).unwrap().root(), 1753);
}

#[test]
fn large_transforms_equal_the_reference_on_one_thread_and_on_three() {
    let pools =
        [1, 3].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for (log, bits) in [(14, 50), (15, 62), (16, 30), (17, 32), (18, 50), (19, 30), (20, 46)] {
        let (n, q) = (1 << log, ntt_primes(1 << log, bits, 1).unwrap()[0]);
        let a: Vec<u64> = words(n, 1).into_iter().map(|word| word % q).collect();
        let ring = Ring::new(&reference::device(), n, &[q]).unwrap();
        let spectrum = ring.poly(&a).unwrap().into_eval().unwrap().to_vec().unwrap();
        let mut x = vec![0; n];
        x[1] = 1;
        let shifted = [&[(q - a[n - 1]) % q], &a[..n - 1]].concat();
        macro_rules! check {
            ($ntt:ident, $word:ty) => {
                let ntt = $ntt::new(n, q as $word).unwrap();
                let [a, spectrum, x, shifted] = [&a, &spectrum, &x, &shifted]
                    .map(|words| words.iter().map(|&word| word as $word).collect::<Vec<_>>());
                for pool in &pools {
                    let mut words = a.clone();
                    pool.install(|| ntt.forward(&mut words)).unwrap();
                    assert!(words == spectrum, "forward at 2^{log}");
                    pool.install(|| ntt.inverse(&mut words)).unwrap();
                    assert!(words == a, "inverse at 2^{log}");
                    pool.install(|| ntt.mul_assign(&mut words, &x)).unwrap();
                    assert!(words == shifted, "product at 2^{log}");
                }
            };
        }
        check!(Ntt, u64);
        if bits <= 32 {
            check!(Ntt32, u32);
        }
    }
}

/// `base^exponent mod q`.
fn power(base: u64, exponent: usize, q: u64) -> u64 {
    (0..exponent).fold(1, |x: u128, _| x * u128::from(base) % u128::from(q)) as u64
}

const GOLDILOCKS: u64 = 0xFFFF_FFFF_0000_0001;

#[test]
fn an_extension_holds_the_same_polynomial_on_a_larger_coset() {
    // Primes of 31, 63 and 64 bits.
    for q in [2_013_265_921, 0x7FFF_FFF9_0000_0001, GOLDILOCKS] {
        let a = words(64, q >> 40);
        let on =
            |n, shift| Ntt::builder(n, q).cyclic().natural_order().coset(shift).build().unwrap();
        let values = |ntt: &Ntt, shift: u64| -> Vec<u64> {
            let point = |i| u128::from(shift) * u128::from(power(ntt.root(), i, q)) % u128::from(q);
            (0..ntt.degree()).map(|i| value_at(&a, point(i), q)).collect()
        };
        let (small, large, mut out) = (on(64, 3), on(512, 7), vec![1; 512]);
        small.extend(&values(&small, 3), &large, &mut out).unwrap();
        assert_eq!(out, values(&large, 7));
        assert_eq!(
            large.extend(&out, &small, &mut [0; 64]).unwrap_err().kind(),
            ErrorKind::Mismatch
        );
    }
    assert_eq!(
        Ntt::builder(4, 17).coset(34).build().unwrap_err().kind(),
        ErrorKind::InvalidArgument
    );
}

#[test]
fn a_four_step_transform_holds_the_values_that_horners_rule_gives() {
    let (n, pool) = (1 << 22, rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap());
    for q in [ntt_primes(n, 50, 1).unwrap()[0], GOLDILOCKS] {
        let (ntt, a) = (Ntt::new(n, q).unwrap(), words(n, 3));
        let mut values = a.clone();
        pool.install(|| ntt.forward(&mut values)).unwrap();
        for i in [0, 1, 12345, n / 2 + 77] {
            let point = power(ntt.root(), 2 * i + 1, q);
            assert_eq!(
                values[i.reverse_bits() >> (usize::BITS - 22)],
                value_at(&a, point.into(), q)
            );
        }
        pool.install(|| ntt.inverse(&mut values)).unwrap();
        assert!(values.iter().zip(&a).all(|(value, word)| *value == word % q));
    }
}

#[test]
fn bad_input_is_a_typed_error_and_changes_nothing() {
    let kind = |result: ringmill_ntt_core::Result<Ntt>| result.unwrap_err().kind();
    for degree in [0, 1, 3, 1000, 1 << 29, usize::MAX] {
        assert_eq!(kind(Ntt::new(degree, 998_244_353)), ErrorKind::InvalidDegree);
    }
    for modulus in [0, 1, 2, 12289, 8193, u64::MAX - 58, u64::MAX] {
        assert_eq!(kind(Ntt::new(4096, modulus)), ErrorKind::InvalidModulus);
    }
    assert_eq!(kind(Ntt::builder(4, 17).root(4).build()), ErrorKind::InvalidRoot);
    assert_eq!(
        kind(Ntt::builder(4, 17).device(&reference::device()).build()),
        ErrorKind::UnknownDevice
    );

    let (ntt, mut short, mut fitting) = (Ntt::new(4, 17).unwrap(), [1, 2, 3], [1, 2, 3, 4]);
    let refusals = [
        ntt.forward(&mut short),
        ntt.inverse(&mut short),
        ntt.mul_assign(&mut short, &fitting),
        ntt.mul_assign(&mut fitting, &short),
    ];
    assert!(
        refusals.into_iter().all(|refusal| refusal.unwrap_err().kind() == ErrorKind::InvalidLength)
    );
    assert_eq!((short, fitting), ([1, 2, 3], [1, 2, 3, 4]));
}

#[test]
fn an_instruction_set_of_another_architecture_is_unavailable() {
    let error =
        device(if cfg!(target_arch = "x86_64") { "cpu:neon" } else { "cpu:avx2" }).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::DeviceUnavailable);
    assert!(error.to_string().contains("cpu:scalar"), "{error}");
}

#[test]
fn polynomials_move_between_devices_and_do_not_mix_until_they_have() {
    let (cpu, primes) = (device("cpu").unwrap(), ntt_primes(64, 50, 2).unwrap());
    let there =
        Ring::new(&reference::device(), 64, &primes).unwrap().batch(3, &words(384, 2)).unwrap();
    let here = there.to_device(&cpu).unwrap();
    assert_eq!(here.mul(&there).unwrap_err().kind(), ErrorKind::Mismatch);
    let square = here.mul(&here.ring().import(&there).unwrap()).unwrap();
    assert_eq!(square.ring().device(), &cpu);
    assert_eq!(square.to_vec().unwrap(), there.mul(&there).unwrap().to_vec().unwrap());
}
