//! Every kernel, real and modelled, against the reference.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use ringmill_conformance::{Effort, Suite};
use ringmill_ntt_core::arithmetic::{TransformSpec, nearest_primes};
use ringmill_ntt_core::{Device, Ring, reference};

use crate::backend::Cpu;
use crate::isa::{Isa, Kernels};
use crate::transform::Transform;

/// The instruction sets of this CPU, and both models. Says which are missing.
pub fn instruction_sets() -> Vec<Isa> {
    let (present, missing): (Vec<_>, Vec<_>) =
        Isa::ALL.into_iter().partition(|isa| isa.is_present());
    println!("run on this CPU: {present:?}; not run, since it lacks them: {missing:?}");
    [present, vec![Isa::Model(true), Isa::Model(false)]].concat()
}

/// The primes on both sides of `2^bits`: the top of one width and the bottom of the next.
fn primes_around(bits: impl IntoIterator<Item = u32>, order: usize, limit: u64) -> Vec<u64> {
    let mut primes: Vec<u64> =
        bits.into_iter().flat_map(|bits| nearest_primes(1 << bits, order as u64)).collect();
    primes.retain(|&prime| prime <= limit);
    primes.dedup();
    primes
}

/// Words that strain the lazy bounds, then random ones below `q`, then any up to `limit`.
pub fn inputs(runner: &mut TestRunner, n: usize, q: u64, limit: u64) -> Vec<Vec<u64>> {
    let mut draw = |word: BoxedStrategy<u64>| {
        prop::collection::vec(word, n).new_tree(runner).unwrap().current()
    };
    let mut one_unreduced = draw((0..q).boxed());
    one_unreduced[n - 1] = q;
    vec![
        vec![q - 1; n],
        (0..n).map(|i| if i % 2 == 0 { q - 1 } else { 0 }).collect(),
        (0..n).map(|i| if i < n / 2 { 0 } else { q - 1 }).collect(),
        draw(prop_oneof![Just(0), Just(1), Just(q / 2), Just(q / 2 + 1), Just(q - 1)].boxed()),
        draw((0..q).boxed()),
        one_unreduced,
        draw(prop_oneof![0..=limit, Just(limit), Just(q)].boxed()),
    ]
}

fn check<W: Kernels>(isas: &[Isa], n: usize, q: u64, cyclic: bool) {
    let mut runner =
        TestRunner::new(Config { rng_seed: RngSeed::Fixed(q ^ n as u64), ..Config::default() });
    let builder = Ring::builder(n, &[q]);
    let ring = if cyclic { builder.cyclic() } else { builder }.build(&reference::device()).unwrap();
    let spec = TransformSpec::new(n, q, None, cyclic).unwrap();
    let transforms: Vec<_> =
        isas.iter().map(|&isa| (isa, Transform::<W>::new(isa, &spec).unwrap())).collect();
    let inputs = inputs(&mut runner, n, q, W::truncate(u64::MAX).into());
    let narrow = |words: &[u64]| words.iter().map(|&word| W::truncate(word)).collect::<Vec<_>>();
    for (index, a) in inputs.iter().enumerate() {
        let b = &inputs[index * 2 % inputs.len()];
        let expected = [
            ring.poly(a).unwrap().into_eval().unwrap().to_vec(),
            ring.eval_batch(1, a).unwrap().into_coeff().unwrap().to_vec(),
            ring.poly(a).unwrap().mul(&ring.poly(b).unwrap()).unwrap().to_vec(),
        ];
        let (a, b) = (narrow(a), narrow(b));
        for (job, expected) in expected.into_iter().enumerate() {
            let expected = narrow(&expected.unwrap());
            for (isa, transform) in &transforms {
                // Each input is at another offset from a cache line, between words that must not change.
                let mut padded = vec![W::truncate(7); n + 8];
                let words = &mut padded[index..][..n];
                let source = ((index + job) % 2 == 0).then_some(&a[..]);
                if source.is_none() {
                    words.copy_from_slice(&a);
                }
                match job {
                    0 => transform.forward(words, source),
                    1 => transform.inverse(words, source),
                    _ => transform.mul(words, source, &b, false).unwrap(),
                }
                assert!(*words == expected, "{isa:?}, n = {n}, q = {q}, job {job}, input {index}");
                assert!(
                    padded[..index]
                        .iter()
                        .chain(&padded[index + n..])
                        .all(|&word| word == W::truncate(7))
                );
            }
        }
    }
}

#[test]
fn transforms_equal_the_reference_at_the_top_and_bottom_of_every_width() {
    let isas = instruction_sets();
    for q in primes_around(9..=62, 512, u64::MAX) {
        check::<u64>(&isas, 256, q, false);
    }
    for q in primes_around(9..=32, 1024, u32::MAX.into()) {
        check::<u32>(&isas, 512, q, false);
    }
}

#[test]
fn transforms_equal_the_reference_at_every_schedule_on_both_sides_of_each_limit() {
    let isas = instruction_sets();
    for n in (1..=13).map(|log| 1 << log) {
        for (index, q) in primes_around([46, 50, 61, 62], 2 * n, u64::MAX).into_iter().enumerate() {
            check::<u64>(&isas, n, q, (n.ilog2() as usize + index).is_multiple_of(3));
        }
        for (index, q) in
            primes_around([30, 31, 32], 2 * n, u32::MAX.into()).into_iter().enumerate()
        {
            check::<u32>(&isas, n, q, (n.ilog2() as usize + index).is_multiple_of(3));
        }
    }
}

#[test]
fn the_smallest_rings_work() {
    let isas = instruction_sets();
    for (n, q, cyclic) in
        [(2, 3, true), (2, 5, false), (16, 17, true), (128, 257, false), (256, 257, true)]
    {
        check::<u64>(&isas, n, q, cyclic);
        check::<u32>(&isas, n, q, cyclic);
    }
}

#[test]
fn the_modelled_backends_conform_and_keep_their_bounds() {
    for ifma in [true, false] {
        let device = Device::new(Cpu { isa: Isa::Model(ifma), name: "cpu:model".into() });
        let report = Suite::new().effort(Effort::Full).min_degree(32).max_degree(128).run(&device);
        assert!(report.passed(), "{report}");
    }
}
