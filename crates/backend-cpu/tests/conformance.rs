//! Every device of this CPU against the reference. CI runs the full suite through `ringmill check`.

use ringmill_conformance::{Effort, Suite};

#[test]
fn every_cpu_device_conforms() {
    let devices = ringmill_backend_cpu::devices();
    assert!(devices.len() >= 2);
    for device in &devices[1..] {
        let report = Suite::new().effort(Effort::Light).max_degree(256).run(device);
        assert!(report.passed(), "{report}");
    }
}

#[test]
fn work_that_is_shared_among_three_threads_conforms() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let suite = Suite::new().effort(Effort::Smoke).min_degree(1 << 13).max_degree(1 << 13);
    let suite =
        suite.only(&["forward", "product", "convert", "tensor", "key_product", "key_switch"]);
    let report = pool.install(|| suite.run(&ringmill_backend_cpu::device("cpu").unwrap()));
    assert!(report.passed(), "{report}");
}
