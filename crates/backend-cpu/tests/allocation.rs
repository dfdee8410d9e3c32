//! Steady state allocates nothing, and small work starts no threads.

use ringmill_backend_cpu::{Ntt, device};
use ringmill_ntt_core::{Ring, ntt_primes};

/// One test, because the global pool must be untouched when it starts.
#[test]
fn steady_state_needs_no_allocation_and_small_work_no_threads() {
    let primes = ntt_primes(1 << 17, 50, 2).unwrap();
    let allocations_at = |n: usize| {
        let (ntt, ring) = (
            Ntt::new(n, primes[0]).unwrap(),
            Ring::new(&device("cpu").unwrap(), n, &primes).unwrap(),
        );
        let (mut words, other) = (vec![3; 4 * n], vec![5; n]);
        let mut round = || {
            ntt.forward(&mut words[..n]).unwrap();
            ntt.inverse(&mut words[..n]).unwrap();
            ntt.mul_assign(&mut words[..n], &other).unwrap();
            let (many, one) = (ring.batch(2, &words).unwrap(), ring.poly(&words[..2 * n]).unwrap());
            let spectrum = many.mul(&one).unwrap().add(&many).unwrap().into_eval().unwrap();
            spectrum
                .mul(&spectrum)
                .unwrap()
                .into_coeff()
                .unwrap()
                .copy_to_slice(&mut words)
                .unwrap();
        };
        let warming = allocation_counter::measure(|| (0..3).for_each(|_| round()));
        assert!(warming.count_total > 0, "the counter sees nothing");
        allocation_counter::measure(|| (0..5).for_each(|_| round())).count_total
    };
    assert_eq!(allocations_at(4096), 0);
    let untouched = rayon::ThreadPoolBuilder::new().num_threads(1).build_global();
    assert!(untouched.is_ok(), "small work started the global pool");
    assert_eq!(allocations_at(1 << 17), 0);
}
