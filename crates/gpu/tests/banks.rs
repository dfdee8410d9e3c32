//! Shared memory has no bank conflict. The addresses come from the kernels' own source, run on the CPU.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};

use ringmill_gpu::{Kernel, Limits};

/// Enough of CUDA to parse a kernel.
const BEFORE: &str = r#"
#define __global__
#define __device__
#define __shared__
#define __forceinline__ inline
#define __launch_bounds__(threads, resident)
#define __align__(bytes)
struct { unsigned x; } threadIdx, blockIdx;
void __syncthreads() {}
unsigned long long __umul64hi(unsigned long long, unsigned long long) { return 0; }
extern "C" int printf(const char *, ...);
"#;

/// Prints a line for each access of an exchange: the word that each thread touches.
const AFTER: &str = r#"
int main() {
    for (int round = 0; ROUNDS > 1 && round < ROUNDS; round++) {
        for (int i = 0; i < RADIX; i++) {
            for (threadIdx.x = 0; threadIdx.x < THREADS; threadIdx.x++) printf("%u ", slot(LAYOUT(round), i));
            printf("\n");
        }
    }
}
"#;

fn accesses(kernel: &Kernel) -> Vec<Vec<usize>> {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("slots");
    let mut compiler = Command::new("g++");
    compiler.args(["-w", "-x", "c++", "-", "-o"]).arg(&program).stdin(Stdio::piped());
    let mut compiler = compiler.spawn().expect("install g++");
    let source = [BEFORE, &kernel.source(), AFTER].concat();
    compiler.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    assert!(compiler.wait().unwrap().success(), "{kernel:?}");
    let output = Command::new(&program).output().unwrap();
    assert!(output.status.success(), "{kernel:?}");
    let words = |line: &str| line.split_whitespace().map(|word| word.parse().unwrap()).collect();
    String::from_utf8(output.stdout).unwrap().lines().map(words).collect()
}

#[test]
#[ignore = "needs g++: .ci/cuda runs it"]
fn no_two_threads_of_a_half_warp_meet_on_a_bank() {
    let limits = Limits { threads: 1024, shared_bytes: 48 << 10, blocks: 1 << 30 };
    let mut checked = 0;
    // Every pass has a forward kernel, and the others of that pass use the same layouts.
    for kernel in Kernel::all(&limits, 28).iter().filter(|kernel| kernel.name() == "forward") {
        for words in accesses(kernel) {
            // There are 32 banks of 4 bytes, so a word takes one of 16 pairs.
            for half_warp in words.chunks(16) {
                let pairs: BTreeSet<usize> = half_warp.iter().map(|word| word % 16).collect();
                assert_eq!(pairs.len(), 16, "{half_warp:?} in {kernel:?}");
                checked += 1;
            }
        }
    }
    assert!(checked > 0);
}
