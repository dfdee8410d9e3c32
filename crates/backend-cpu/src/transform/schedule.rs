//! The order of the passes: depth first, down to blocks that fit the first-level cache.

use ringmill_ntt_core::Result;
use ringmill_ntt_core::arithmetic::TransformSpec;

use super::passes::{Pass, Passes};
use super::tables::Table;
use crate::simd::{Grid, Word};
use crate::threads;

/// A block of at most this many bytes has each of its passes run over all of it.
const LEAF_BYTES: usize = 16 << 10;
/// A block of at least this many words is shared among threads.
const SHARED_WORDS: usize = 1 << 15;

/// A transform of at least two tails.
pub struct Scheduled<W> {
    passes: Box<dyn Passes<W>>,
    /// The radix of each pass above the tails, from the whole down.
    radices: Vec<usize>,
    forward: Table<W>,
    inverse: Table<W>,
    /// The twiddles of the last inverse pass, with its factor: alone, and after a pointwise product.
    last: [Vec<[W; 2]>; 2],
}

/// What to do to a block.
#[derive(Clone, Copy)]
pub enum Job<'a, W> {
    Forward,
    Inverse,
    /// Forward, times this whole spectrum, and inverse.
    Product(&'a [W]),
}

/// A block at work.
struct Block<'a, W> {
    words: &'a mut [W],
    /// Where the block's input is, if not in `words`.
    source: Option<&'a [W]>,
    /// Its offset in the whole.
    start: usize,
    number: usize,
}

impl<W: Word> Scheduled<W> {
    pub fn new(passes: Box<dyn Passes<W>>, spec: &TransformSpec) -> Result<Self> {
        let q = spec.modulus();
        let radices = radices((spec.degree() / passes.tail_len()).ilog2() as usize);
        let forward = Table::new(&*passes, &spec.twiddles())?;
        let twiddles = spec.inverse_twiddles();
        let inverse = Table::new(&*passes, &twiddles)?;
        let last = [0, passes.pointwise_shift()].map(|shift| {
            let factor = q.mul(spec.inverse_degree(), q.pow(2, shift.into()));
            let scaled = |block: usize| {
                if block < 2 {
                    q.mul(twiddles[block], factor)
                } else {
                    twiddles[block]
                }
            };
            (0..radices[0])
                .map(|block| passes.prepare(scaled(block)))
                .collect()
        });
        Ok(Self {
            passes,
            radices,
            forward,
            inverse,
            last,
        })
    }

    pub fn run(&self, job: Job<'_, W>, words: &mut [W], source: Option<&[W]>) {
        let cost =
            words.len() * if matches!(job, Job::Product(_)) { 2 } else { 1 } * threads::TRANSFORM;
        threads::scope(cost, words.len() >= SHARED_WORDS, |shared| {
            self.descend(
                job,
                Block {
                    words,
                    source,
                    start: 0,
                    number: 1,
                },
                &self.radices,
                shared,
            );
        });
    }

    fn descend(&self, job: Job<'_, W>, block: Block<'_, W>, radices: &[usize], shared: bool) {
        let Block {
            words,
            mut source,
            start,
            number,
        } = block;
        let (len, shared) = (words.len(), shared && words.len() >= SHARED_WORDS);
        let (own, below) = radices.split_at(if size_of_val(words) <= LEAF_BYTES {
            radices.len()
        } else {
            1
        });
        // Blocks that the next pass is over.
        let mut count = 1;
        for &radix in own {
            if !matches!(job, Job::Inverse) {
                let grid = Grid::dense(words, source.take(), len >> (count * radix).ilog2());
                let pass = Pass {
                    grid,
                    radix,
                    block: number * count,
                    twiddles: &self.forward.head,
                };
                run_pass(pass, shared, &|pass| self.passes.forward(pass));
            }
            count *= radix;
        }
        if below.is_empty() {
            self.tails(job, words, source, start);
        } else {
            let part = len >> count.ilog2();
            threads::for_each_chunk(words, part, shared, &|index, words| {
                let source = source.map(|source| &source[index * part..][..part]);
                let block = Block {
                    words,
                    source,
                    start: start + index * part,
                    number: number * count + index,
                };
                self.descend(job, block, below, shared);
            });
        }
        let last = match job {
            Job::Forward => return,
            Job::Inverse => &self.last[0],
            Job::Product(_) => &self.last[1],
        };
        for &radix in own.iter().rev() {
            let grid = Grid::dense(words, None, len >> count.ilog2());
            count >>= radix.ilog2();
            let twiddles = if number * count == 1 {
                last
            } else {
                &self.inverse.head
            };
            run_pass(
                Pass {
                    grid,
                    radix,
                    block: number * count,
                    twiddles,
                },
                shared,
                &|pass| self.passes.inverse(pass),
            );
        }
    }

    fn tails(&self, job: Job<'_, W>, words: &mut [W], source: Option<&[W]>, start: usize) {
        let len = words.len();
        let (forward, inverse) = (
            self.forward.tails(start, len),
            self.inverse.tails(start, len),
        );
        match job {
            Job::Forward => self.passes.forward_tails(words, forward),
            Job::Inverse => self.passes.inverse_tails(words, source, inverse),
            Job::Product(spectrum) => {
                self.passes
                    .product_tails(words, &spectrum[start..][..len], [forward, inverse])
            }
        }
    }
}

/// Runs a pass, cut by column among threads if `shared`.
fn run_pass<W: Word>(pass: Pass<'_, W>, shared: bool, run: &(impl Fn(Pass<'_, W>) + Sync)) {
    let Pass {
        grid,
        radix,
        block,
        twiddles,
    } = pass;
    let width = if shared {
        SHARED_WORDS / 16
    } else {
        grid.columns()
    };
    threads::for_each_band(grid, width, shared, &|_, grid| {
        run(Pass {
            grid,
            radix,
            block,
            twiddles,
        })
    });
}

/// Radix 8 where it can be, with one or two passes of radix 4 on top to make up `stages`.
fn radices(stages: usize) -> Vec<usize> {
    if stages == 1 {
        return vec![2];
    }
    let fours = (3 - stages % 3) % 3;
    [vec![4; fours], vec![8; (stages - 2 * fours) / 3]].concat()
}
