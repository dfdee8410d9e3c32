//! Base conversion, a tile of columns at a time.

use ringmill_ntt_core::Result;
use ringmill_ntt_core::backend::{Conversion, Source};

use super::{Operand, Pointwise};
use crate::aligned::with_scratch;
use crate::isa::Isa;
use crate::simd::Grid;

/// A tile's weighed sources take at most this many words, and stay in the first-level cache.
const TILE_WORDS: usize = 3 << 10;

/// A planned [`Conversion`].
pub struct Converter {
    sources: Vec<(Source, Pointwise)>,
    targets: Vec<Target>,
}

struct Target {
    loops: Pointwise,
    /// One a source, then the overflow's.
    weights: Vec<u64>,
    addend_weight: u64,
    /// Whether the result, without an addend, is the one source's centred value, and that is smaller
    /// in size than the target.
    is_lift: bool,
}

impl Converter {
    pub fn new(isa: Isa, conversion: &Conversion) -> Self {
        // The overflow is at most the number of sources.
        let count_bits = conversion.sources.len().ilog2() + 1;
        let bits = conversion
            .sources
            .iter()
            .map(|source| source.modulus.bits())
            .fold(count_bits, u32::max);
        let first = conversion.sources[0].modulus.value();
        let targets = conversion.targets.iter().map(|target| {
            let q = &target.modulus;
            let weights = [&target.weights[..], &[target.overflow_weight]].concat();
            // Near a tie, the centred value passes half of the source by under `2^−29` of it.
            let is_lift =
                weights == [1, q.neg(q.reduce(first))] && first / 2 + (first >> 29) + 1 < q.value();
            Target {
                loops: Pointwise::new(isa, q, bits),
                weights,
                addend_weight: target.addend_weight,
                is_lift,
            }
        });
        Self {
            sources: conversion
                .sources
                .iter()
                .map(|source| (*source, Pointwise::new(isa, &source.modulus, 0)))
                .collect(),
            targets: targets.collect(),
        }
    }

    /// The rough cost of a column, where a pointwise product costs 1.
    pub fn cost(&self) -> usize {
        self.sources.len() + self.targets.len() * (self.sources.len() + 4) / 4
    }

    /// The rows that [`weigh`](Self::weigh) writes.
    fn weighed_rows(&self) -> usize {
        self.sources.len() + 1
    }

    /// The columns of a tile, for rows of `len` words.
    fn tile_columns(&self, len: usize) -> usize {
        (1 << (TILE_WORDS / self.weighed_rows()).max(32).ilog2()).min(len)
    }

    /// Fills `out` with adjacent rows: each source's `y`, then the overflow.
    pub fn weigh<'a>(&self, out: &mut [u64], len: usize, input: impl Fn(usize) -> Operand<'a>) {
        let (rows, fractions) = out.split_at_mut(self.sources.len() * len);
        for (index, ((source, loops), y)) in self
            .sources
            .iter()
            .zip(rows.chunks_exact_mut(len))
            .enumerate()
        {
            loops.on(len).weigh(
                y,
                fractions,
                input(index),
                source,
                [index == 0, index + 1 == self.sources.len()],
            );
        }
    }

    /// One target's result, from what [`weigh`](Self::weigh) wrote.
    pub fn combine(
        &self,
        target: usize,
        out: &mut [u64],
        weighed: &[u64],
        addend: Option<Operand<'_>>,
    ) {
        let (target, len) = (&self.targets[target], out.len());
        let loops = target.loops.on(len);
        if target.is_lift && addend.is_none() {
            loops.centre(
                out,
                &weighed[..len],
                &weighed[len..],
                self.sources[0].0.modulus.value(),
            );
        } else {
            loops.combine(
                out,
                weighed,
                &target.weights,
                addend.map(|z| (z, target.addend_weight)),
            );
        }
    }

    /// Converts the columns of `out`, whose rows are the targets. `input` and `addend` give the same
    /// columns of a limb.
    pub fn run<'a>(
        &self,
        mut out: Grid<'_, u64>,
        input: impl Fn(usize) -> &'a [u64],
        addend: impl Fn(usize) -> Option<&'a [u64]>,
        secret: bool,
    ) -> Result<()> {
        let len = self.tile_columns(out.columns());
        with_scratch(self.weighed_rows() * len, secret, |weighed| {
            for start in (0..out.columns()).step_by(len) {
                self.weigh(weighed, len, |limb| Some(&input(limb)[start..][..len]));
                for limb in 0..self.targets.len() {
                    let addend = addend(limb).map(|z| Some(&z[start..][..len]));
                    self.combine(limb, &mut out.row(limb)[start..][..len], weighed, addend);
                }
            }
        })
    }
}
