//! `mul_integers`.

use proptest::prelude::*;
use ringmill_multiplier::mul_integers;
use ringmill_ntt_core::{ErrorKind, reference};

use crate::oracle::{cpu, random, two_to};

proptest! {
    #[test]
    fn products_equal_num_bigints(
        bits in prop::array::uniform2(prop_oneof![0u64..300, 11_000u64..40_000, 12_000u64..400_000]),
        device in prop::sample::select(ringmill_backend_cpu::devices()),
        seed: u64,
    ) {
        let [x, y] = bits.map(|bits| random(1, bits, seed ^ bits).remove(0));
        prop_assert!(mul_integers(&device, &x, &y).unwrap() == &x * &y);
    }
}

/// `(2^a − 1)(2^b − 1)` fills every digit, and its carries run the whole way.
#[test]
fn products_of_all_ones_are_exact_at_every_cut() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let steps = std::iter::successors(Some(11_999u64), |bits| Some(bits + bits / 23))
        .take_while(|&bits| bits < 1 << 22);
    for a in steps.chain((14..=23).flat_map(|log| [1 << log, (1 << log) + 1])) {
        for b in [a, a.min(20_000) + 1] {
            let product =
                pool.install(|| mul_integers(&cpu(), &(two_to(a) - 1u8), &(two_to(b) - 1u8)));
            assert!(
                product.unwrap() == two_to(a + b) + 1u8 - two_to(a) - two_to(b),
                "{a} by {b} bits"
            );
        }
    }
}

#[test]
fn another_device_gives_the_same_product_and_states_its_limit() {
    let (device, factors) = (reference::device(), random(2, 50_000, 9));
    assert!(mul_integers(&device, &factors[0], &factors[1]).unwrap() == &factors[0] * &factors[1]);
    let error = mul_integers(&device, &two_to(1 << 29), &factors[0]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidDegree, "{error}");
}
