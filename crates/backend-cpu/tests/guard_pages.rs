//! The kernels of this CPU with a forbidden page against every allocation, so that a stray load or
//! store kills the test. This covers AVX-512, which valgrind cannot run.
#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering};

use ringmill_backend_cpu::{Ntt, Ntt32};
use ringmill_conformance::{Effort, Suite};
use ringmill_ntt_core::{Field, FieldNtt, Result, ntt_primes};

/// A whole number of pages on every system.
const PAGE: usize = 1 << 16;

/// Maps each array of words between two forbidden pages, against the first or the last.
struct Guarded;

static AT_END: AtomicBool = AtomicBool::new(true);

#[global_allocator]
static ALLOCATOR: Guarded = Guarded;

/// The bytes between the forbidden pages, unless the allocation is too small for a vector kernel.
fn span(layout: Layout) -> Option<usize> {
    (layout.size() >= 256 && (4..=64).contains(&layout.align()))
        .then(|| layout.size().next_multiple_of(PAGE))
}

// SAFETY: each block is a new mapping, and `span` sends it back to the allocator that gave it.
unsafe impl GlobalAlloc for Guarded {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller vouches for the layout. The block lies inside the mapping.
        unsafe {
            let Some(span) = span(layout) else { return System.alloc(layout) };
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            let map = libc::mmap(std::ptr::null_mut(), span + 3 * PAGE, 0, flags, -1, 0);
            if map == libc::MAP_FAILED {
                return std::ptr::null_mut();
            }
            // Trimmed to a multiple of `PAGE`, so that `dealloc` can find its start.
            let skip = map.align_offset(PAGE);
            libc::munmap(map, skip);
            libc::munmap(map.add(skip + span + 2 * PAGE), PAGE - skip);
            let start = map.add(skip + PAGE);
            libc::mprotect(start, span, libc::PROT_READ | libc::PROT_WRITE);
            let slack = span - layout.pad_to_align().size();
            start.add(if AT_END.load(Ordering::Relaxed) { slack } else { 0 }).cast()
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from `alloc` with this layout, and starts in its first usable page.
        unsafe {
            let Some(span) = span(layout) else { return System.dealloc(block, layout) };
            libc::munmap(block.sub(block.addr() % PAGE + PAGE).cast(), span + 2 * PAGE);
        }
    }
}

fn is_readable(byte: *const u8) -> bool {
    let (_reader, writer) = std::io::pipe().unwrap();
    // SAFETY: the system reports a bad address as an error.
    unsafe { libc::write(std::os::fd::AsRawFd::as_raw_fd(&writer), byte.cast(), 1) == 1 }
}

/// Times `x`, which moves each coefficient up and negates the last; and there and back.
macro_rules! check_transform {
    ($ntt:ident, $word:ty, $device:expr, $n:expr, $q:expr) => {{
        let (n, q) = ($n, $q as $word);
        let (ntt, mut x) = ($ntt::builder(n, q).device($device).build()?, vec![0; n]);
        let mut words: Vec<$word> = (1..=n as $word).collect();
        x[1] = 1;
        ntt.mul_assign(&mut words, &x)?;
        ntt.forward(&mut words)?;
        ntt.inverse(&mut words)?;
        assert!(words.into_iter().eq([q - n as $word].into_iter().chain(1..n as $word)));
    }};
}

#[test]
fn no_kernel_reaches_past_either_end_of_its_memory() -> Result<()> {
    for at_end in [true, false] {
        AT_END.store(at_end, Ordering::Relaxed);
        let probe = vec![0u64; 100];
        let (start, end) = (probe.as_ptr().cast::<u8>(), probe.as_ptr_range().end.cast());
        assert!(
            is_readable(start) && !is_readable(if at_end { end } else { start.wrapping_sub(1) })
        );

        for device in &ringmill_backend_cpu::devices()[1..] {
            for n in (6..=16).map(|log| 1 << log) {
                for bits in [30, 31, 32] {
                    check_transform!(Ntt32, u32, device, n, ntt_primes(n, bits, 1)?[0]);
                }
                for bits in [46, 50, 60, 62] {
                    check_transform!(Ntt, u64, device, n, ntt_primes(n, bits, 1)?[0]);
                }
                check_transform!(Ntt, u64, device, n, 0xffff_ffff_0000_0001u64);
            }
            for n in [2, 64, 1 << 12] {
                let ntt = FieldNtt::builder(&Field::bls12_377(), n).build(device)?;
                let mut words = vec![1; 4 * n];
                ntt.forward(&mut words)?;
                ntt.inverse(&mut words)?;
                assert!(words == vec![1; 4 * n]);
            }
            let suite = Suite::new().effort(Effort::Smoke).min_degree(64).max_degree(64);
            let report = suite
                .only(&["add", "automorphism", "convert", "dot", "tensor", "key_switch"])
                .run(device);
            assert!(report.passed(), "{report}");
            device.release_memory();
        }
    }
    Ok(())
}
