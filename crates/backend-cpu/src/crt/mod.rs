//! Internal. Wide integers to their residues and back, on the host, for the multiplier.
//!
//! Residues are laid out `[prime][n]`, where `n` is a power of two, at least [`MIN_DEGREE`]. Primes
//! have at most 50 bits.

mod digits;
mod join;
mod split;

pub use join::Joiner;
use ringmill_ntt_core::memory::Buffer;
use ringmill_ntt_core::{Device, Result};
pub use split::{Packed, Splitter};

use crate::aligned::Aligned;
use crate::backend::named;
use crate::isa::Isa;

/// The fewest columns, which fill one turn of the widest loop.
pub const MIN_DEGREE: usize = 32;
/// The most columns in a tile. A range of columns starts at a multiple of it.
pub const TILE: usize = 256;

/// `device` if it is a CPU, and otherwise the fastest CPU.
pub fn host(device: &Device) -> Result<Device> {
    crate::device(device.name()).or_else(|_| crate::device("cpu"))
}

/// The words of a buffer on a CPU device.
pub fn words(buffer: &mut Buffer) -> Result<&mut [u64]> {
    Ok(buffer.view_mut()?.into_storage::<Aligned<u64>>()?)
}

/// The same, to read.
pub fn read_words(buffer: &Buffer) -> Result<&[u64]> {
    Ok(buffer.view().storage::<Aligned<u64>>()?)
}

fn isa(host: &Device) -> Result<Isa> {
    named(host.name())
}

/// Columns in a tile of `rows` rows, so that it stays in the first-level cache.
fn tile_len(rows: usize, n: usize) -> usize {
    1 << ((3 << 10) / rows).clamp(MIN_DEGREE, TILE.min(n)).ilog2()
}
