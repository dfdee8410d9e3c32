//! Sharing work among the threads of the caller's rayon pool, when there is enough of it.

use std::sync::OnceLock;

use ringmill_ntt_core::{Error, Result};

use crate::simd::Grid;

/// The rough cost of a transform for each word, where a pointwise product costs 1.
pub const TRANSFORM: usize = 4;

/// Cheaper work than this, about 50 µs, is over before a second thread has woken.
const MIN_COST: usize = 1 << 18;

/// Rows with fewer words than this between them are one task.
const MIN_TASK_WORDS: usize = 1 << 11;

/// The first error of tasks that run side by side.
#[derive(Default)]
pub struct Failure(OnceLock<Error>);

impl Failure {
    pub fn note(&self, result: Result<()>) {
        if let Err(error) = result {
            self.0.get_or_init(|| error);
        }
    }

    pub fn into_result(self) -> Result<()> {
        self.0.into_inner().map_or(Ok(()), Err)
    }
}

/// Runs `work`, telling it whether to use threads: only if it is `divisible` and worth them.
///
/// If so, it runs inside the pool, so that all its joins pay for one wake-up.
pub fn scope<R: Send>(cost: usize, divisible: bool, work: impl FnOnce(bool) -> R + Send) -> R {
    if !divisible || cost < MIN_COST || rayon::current_num_threads() == 1 {
        work(false)
    } else if rayon::current_thread_index().is_some() {
        work(true)
    } else {
        rayon::join(|| work(true), || ()).0
    }
}

fn join(shared: bool, a: impl FnOnce() + Send, b: impl FnOnce() + Send) {
    if shared {
        rayon::join(a, b);
    } else {
        a();
        b();
    }
}

/// Calls `work` with the index and the words of each chunk of `len`.
pub fn for_each_chunk<W: Send + Sync>(
    words: &mut [W],
    len: usize,
    shared: bool,
    work: &(impl Fn(usize, &mut [W]) + Sync),
) {
    if shared {
        let rows = words.len() / len;
        for_each_row(Grid::new(words, rows, len, len), true, work);
    } else {
        words.chunks_exact_mut(len).enumerate().for_each(|(index, chunk)| work(index, chunk));
    }
}

/// Calls `work` with the index and the words of each row.
pub fn for_each_row<W: Send + Sync>(
    grid: Grid<'_, W>,
    shared: bool,
    work: &(impl Fn(usize, &mut [W]) + Sync),
) {
    for_each_row_of([grid], 0, shared, &|index, [row]| work(index, row));
}

/// Calls `work` with the index, counted from `first`, and that row of each grid.
pub fn for_each_row_of<W: Send + Sync, const C: usize>(
    mut grids: [Grid<'_, W>; C],
    first: usize,
    shared: bool,
    work: &(impl Fn(usize, [&mut [W]; C]) + Sync),
) {
    let rows = grids[0].rows();
    if rows == 1 || !shared || rows * grids[0].columns() < MIN_TASK_WORDS {
        return (0..rows)
            .for_each(|row| work(first + row, grids.each_mut().map(|grid| grid.row(row))));
    }
    let bottom = grids.each_mut().map(|grid| grid.split_off_rows(rows / 2));
    rayon::join(
        || for_each_row_of(grids, first, true, work),
        || for_each_row_of(bottom, first + rows / 2, true, work),
    );
}

/// Calls `work` with the index and the words of each band of `width` columns.
#[inline]
pub fn for_each_band<W: Send + Sync>(
    grid: Grid<'_, W>,
    width: usize,
    shared: bool,
    work: &(impl Fn(usize, Grid<'_, W>) + Sync),
) {
    fn halve<W: Send + Sync>(
        grid: Grid<'_, W>,
        first: usize,
        width: usize,
        shared: bool,
        work: &(impl Fn(usize, Grid<'_, W>) + Sync),
    ) {
        if grid.columns() <= width {
            return work(first, grid);
        }
        let half = grid.columns().div_ceil(width) / 2;
        let (left, right) = grid.split_columns(half * width);
        join(
            shared,
            || halve(left, first, width, shared, work),
            || halve(right, first + half, width, shared, work),
        );
    }
    if grid.columns() <= width { work(0, grid) } else { halve(grid, 0, width, shared, work) }
}
