//! The server's side of a lookup.

use std::fmt;

use rayon::prelude::*;
use ringmill_ntt_core::memory::Buffer;
use ringmill_ntt_core::{Result, ensure};

use super::{Grid, Lookup};
use crate::context::Conversion;
use crate::evaluate::{Encrypted, Sign};
use crate::noise::Estimate;
use crate::plaintext::spread;
use crate::{Ciphertext, Context, Reply, RotationKeys};

/// Rows of bytes, transformed on the evaluation device. It holds no key, and serves any number of
/// clients, at once too. Clones share its memory. [`Lookup`] has an example.
#[derive(Clone)]
pub struct Database {
    pub(crate) lookup: Lookup,
    /// For each line and each part of a cell, that part of the line's cells.
    pub(crate) lines: Vec<Buffer>,
}

impl Database {
    /// Prepares the rows, which follow each other in `bytes`.
    ///
    /// # Errors
    /// If `bytes` are not exactly the lookup's rows, or memory is short.
    pub fn new(lookup: &Lookup, bytes: &[u8]) -> Result<Self> {
        let Grid { rows, row_len, rows_per_cell, parts, width, lines } = lookup.grid;
        ensure!(
            bytes.len() == rows * row_len,
            InvalidLength,
            "{} bytes are not {rows} rows of {row_len}: pad each row to that length",
            bytes.len()
        );
        let (context, capacity) = (&lookup.context, lookup.context.params().plaintext_bytes());
        let prepare_part = |index: usize| {
            let (line, part) = (index / parts, index % parts);
            let cell = |place| chunk(bytes, rows_per_cell * row_len, line * width + place);
            prepare(context, (0..width).map(|place| chunk(cell(place), capacity, part)))
        };
        let lines = (0..lines * parts).into_par_iter().map(prepare_part).collect::<Result<_>>()?;
        Ok(Self { lookup: lookup.clone(), lines })
    }

    /// The shape that clients must know.
    pub fn lookup(&self) -> &Lookup {
        &self.lookup
    }

    /// The bytes that it takes on the device, all of which each answer reads.
    pub fn memory(&self) -> usize {
        self.lines.iter().map(|line| line.layout().words() * size_of::<u64>()).sum()
    }

    /// The reply to a [`Lookup::query`], with that client's keys for [`Lookup::elements`].
    ///
    /// It hides the index from the server, but not the other rows from the client.
    ///
    /// # Errors
    /// If a key is missing, or the query is no fresh ciphertext of these parameters.
    pub fn answer(&self, query: &Ciphertext, keys: &RotationKeys) -> Result<Reply> {
        self.answer_in_phases(query, keys, |_| ())
    }

    /// [`answer`](Self::answer), which calls `done` with the name of each phase as it ends. The names
    /// are for people, and may change.
    ///
    /// # Errors
    /// As [`answer`](Self::answer).
    pub fn answer_in_phases(
        &self,
        query: &Ciphertext,
        keys: &RotationKeys,
        mut done: impl FnMut(&'static str),
    ) -> Result<Reply> {
        let Lookup { context, grid } = &self.lookup;
        let mut done = |phase| context.device().synchronize().map(|()| done(phase));
        context.check_same(query.context(), "query")?;
        ensure!(
            query.level() == context.params().top(),
            InvalidArgument,
            "the query has lost primes: send the result of `Lookup::query` as it is"
        );
        let selectors = query.0.expand(grid.selectors(), 1, keys)?;
        let (places, lines) = selectors.split_at(grid.width);
        done("expand the query")?;

        let cells = select(places, &self.lines)?;
        done("scan the database")?;

        let take_apart = |cell| Ok([grid.label(), shrink(cell)?.to_bytes()?].concat());
        let cells = cells.par_chunks(grid.parts).map(take_apart).collect::<Result<Vec<_>>>()?;
        let capacity = context.params().plaintext_bytes();
        let pieces = (0..cells[0].len().div_ceil(capacity))
            .into_par_iter()
            .map(|piece| prepare(context, cells.iter().map(|cell| chunk(cell, capacity, piece))))
            .collect::<Result<Vec<_>>>()?;
        done("take the results apart")?;

        let mut line = select(lines, &pieces)?;
        // The plan covers this: it takes a query to have the far larger noise of a public key.
        line[0].add(Sign::Plus, &query.0)?;
        let reply = shrink(&line)?;
        done("pick the line")?;
        Ok(reply)
    }
}

/// Chunk `index` of `bytes`, which is short or empty at their end.
fn chunk(bytes: &[u8], len: usize, index: usize) -> &[u8] {
    bytes.chunks(len).nth(index).unwrap_or_default()
}

/// A transformed plaintext for each run of bytes, in one buffer.
fn prepare<'a>(context: &Context, runs: impl ExactSizeIterator<Item = &'a [u8]>) -> Result<Buffer> {
    let (side, params) = (context.evaluation(), context.params());
    let level = params.top();
    let (mut packed, mut raised) = (side.buffer(runs.len(), 1)?, side.buffer(runs.len(), level)?);
    side.staged(params.degree(), |words| {
        runs.enumerate().try_for_each(|(index, run)| {
            spread(run, params.plain_modulus().ilog2(), words);
            side.device().upload(packed.view_mut()?.part(index, 1), words)
        })
    })?;
    side.convert(Conversion::Lift { level }, raised.view_mut()?, packed.view(), None)?;
    side.device().forward(&side.ring(level), raised.view_mut()?, None)?;
    Ok(raised)
}

fn shrink(parts: &[Encrypted]) -> Result<Reply> {
    Encrypted::gather(&Vec::from_iter(parts))?.shrink()
}

/// For each line, the sum of its plaintexts times the selectors.
///
/// A few selectors at a time meet every line. They stay in the cache, as does a plaintext between
/// its two components, so only the plaintexts come from memory, once.
fn select(selectors: &[Encrypted], lines: &[Buffer]) -> Result<Vec<Encrypted>> {
    const BLOCK: usize = 32;
    let (context, shape) = (&selectors[0].context, selectors[0].shape());
    let (device, ring) = (context.device(), context.evaluation().ring(shape.level));
    let worst = selectors.iter().map(|x| x.noise).fold(Estimate::ZERO, Estimate::worst);
    let growth = context.params().sources().selection(selectors.len());
    let noise = Estimate { depth: 2, ..worst.times(growth) };

    let dot = |first: usize, line: &Buffer| {
        let terms = selectors.iter().enumerate().skip(first).take(BLOCK);
        let terms = terms.map(|(place, x)| (x.buffer.view(), line.view().part(place, 1)));
        Encrypted::make(context, shape, noise, |out| device.dot(&ring, out, &Vec::from_iter(terms)))
    };
    let mut sums = lines.par_iter().map(|line| dot(0, line)).collect::<Result<Vec<_>>>()?;
    for first in (BLOCK..selectors.len()).step_by(BLOCK) {
        sums.par_iter_mut().zip(lines).try_for_each(|(sum, line)| {
            device.add(&ring, sum.buffer.view_mut()?, None, dot(first, line)?.buffer.view())
        })?;
    }
    Ok(sums)
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Database({:?})", self.lookup)
    }
}
