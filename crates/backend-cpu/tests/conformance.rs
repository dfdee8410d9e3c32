//! Every device of this CPU against the reference.

use ringmill_conformance::{Effort, Suite};

#[test]
fn every_cpu_device_conforms() {
    let devices = ringmill_backend_cpu::devices();
    assert!(devices.len() >= 2);
    for device in &devices[1..] {
        let report = Suite::new()
            .effort(Effort::Full)
            .max_degree(1 << 10)
            .run(device);
        assert!(report.passed(), "{report}");
    }
}
