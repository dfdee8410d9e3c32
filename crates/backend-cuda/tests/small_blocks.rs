//! Four-step transforms under every kernel that has a pass of one. Blocks of 32 threads reach them at
//! n = 2^15, where the suite is quick; a GPU's own reach them at 2^21.

use ringmill_conformance::{Effort, Suite};
use ringmill_ntt_core::{Result, Ring, ntt_primes};

#[test]
#[ignore = "needs the CUDA double, with RINGMILL_DOUBLE_THREADS=32"]
fn three_passes_equal_the_reference() -> Result<()> {
    let device = ringmill_backend_cuda::device("cuda:0")?;
    let n = 1 << 15;
    let x = Ring::new(&device, n, &ntt_primes(n, 60, 1)?)?.poly(&vec![1; n])?;
    let before = device.backend().activity().unwrap();
    x.into_eval()?;
    assert_eq!(device.backend().activity().unwrap().since(before).launches, 3);

    // BLS12-377's elements take three passes from 2^13 on.
    for (n, checks) in [
        (n, &["forward", "inverse", "product", "tensor", "key_switch"][..]),
        (1 << 13, &["field_transforms"]),
    ] {
        let suite = Suite::new().effort(Effort::Smoke).min_degree(n).max_degree(n);
        let report = suite.only(checks).run(&device);
        assert!(report.passed(), "{report}");
    }
    Ok(())
}
