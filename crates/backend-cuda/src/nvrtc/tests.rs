//! NVIDIA's own compiler and assembler, which need no GPU. `.ci/cuda` installs and runs them.

use std::process::Command;

use rayon::prelude::*;
use ringmill_gpu::{Kernel, Limits};

use super::{Target, compile};

/// What every NVIDIA device since 2012 reports.
const LIMITS: Limits = Limits { threads: 1024, shared_bytes: 48 << 10, blocks: (1 << 31) - 1 };

/// Assembles `ptx`, and returns the registers a thread and the report.
fn assemble(ptx: &[u8], architecture: &str) -> (u32, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("kernel.ptx"), ptx.strip_suffix(&[0]).unwrap()).unwrap();
    let mut ptxas = Command::new("ptxas");
    ptxas.args(["--verbose", "--gpu-name", architecture, "kernel.ptx"]);
    let output = ptxas.current_dir(folder.path()).output().expect("ptxas is on the PATH");
    let report = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{report}");
    let registers = report.split("Used ").nth(1).and_then(|rest| rest.split(' ').next());
    (registers.unwrap().parse().unwrap(), report)
}

#[test]
#[ignore = "needs NVRTC and ptxas"]
fn every_kernel_assembles_with_no_spills_and_no_stack() {
    let kernels = Kernel::all(&LIMITS, 28);
    let faults = |kernel: &Kernel| {
        let ptx = compile(kernel, Target::Ptx(80)).unwrap_or_else(|error| panic!("{error}"));
        let reports = ["sm_80", "sm_89", "sm_90"].map(|architecture| assemble(&ptx, architecture));
        println!(
            "{:?} registers for {kernel:?}",
            reports.each_ref().map(|(registers, _)| registers)
        );
        let clean = " 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads";
        let unclean = reports
            .iter()
            .filter(|(_, report)| !report.contains(clean) || report.contains("warning"));
        unclean.map(|(_, report)| format!("{kernel:?}: {report}")).collect::<String>()
    };
    let faults: String = kernels.par_iter().map(faults).collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
#[ignore = "needs NVRTC"]
fn a_known_device_gets_machine_code_and_a_newer_one_ptx() {
    let kernel = Kernel::all(&LIMITS, 1)[0];
    assert_eq!(Target::for_device(90).unwrap(), Target::Cubin(90));
    assert!(compile(&kernel, Target::Cubin(90)).unwrap().starts_with(b"\x7fELF"));
    assert!(matches!(Target::for_device(990), Ok(Target::Ptx(90..))));
    assert!(Target::for_device(20).is_err());
    let error = compile(&kernel, Target::Cubin(1)).unwrap_err().to_string();
    assert!(error.contains("invalid value for --gpu-architecture"), "{error}");
}
