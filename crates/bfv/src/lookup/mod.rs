//! Private lookup, in two dimensions.
//!
//! A query is one ciphertext, with a 1 at the wanted place in a line and a 1 at the wanted line. The
//! server expands it, and picks that place from every line. It takes each encrypted result apart into
//! plaintexts, and picks the wanted line from those. The client decrypts twice.

mod database;
mod grid;

use std::fmt;

use ringmill_ntt_core::{Error, ErrorKind, Result, ensure};

pub use database::Database;
pub(crate) use grid::Grid;

use crate::{Ciphertext, Context, Params, Reply, SecretKey, Security, Step};

/// The shape of a [`Database`], with which a client fetches a row without revealing which.
#[derive(Clone)]
pub struct Lookup {
    pub(crate) context: Context,
    pub(crate) grid: Grid,
}

impl Lookup {
    /// The parameters with which a server answers soonest, for `rows` rows of `row_len` bytes.
    ///
    /// # Errors
    /// If the database is empty, or too large for any degree.
    pub fn plan(rows: usize, row_len: usize, security: Security) -> Result<Params> {
        // In passes over one limb. A transform takes about 4, and a selector one key switch.
        let time = |params: &Params| {
            let grid = Grid::new(params.sources(), rows, row_len);
            let (limbs, all) = (params.top(), params.top() + params.special_primes().len());
            let switch = all * (6 * params.digit_count() + 8) + 8 * limbs;
            let line = grid.parts * (20 * limbs + 20);
            let passes = 2 * limbs as u64 * grid.plaintexts()
                + (grid.selectors() * switch + grid.lines * line) as u64;
            let is_wide = params.primes().iter().any(|prime| prime >> 50 != 0);
            passes * params.degree() as u64 * if is_wide { 3 } else { 1 }
        };
        let builder = Params::builder().security(security).then(Step::Lookup { rows, row_len });
        let with_bits = |bits: u32| builder.clone().plain_modulus(1 << bits).build();
        let others = (9..=32).map_while(|bits| with_bits(bits).ok());
        Ok(others.fold(with_bits(8)?, |best, next| std::cmp::min_by_key(best, next, time)))
    }

    /// The lookup of `rows` rows of `row_len` bytes.
    ///
    /// # Errors
    /// Unless the parameters promise it, as those of [`plan`](Self::plan) or [`Step::Lookup`] do.
    pub fn new(context: &Context, rows: usize, row_len: usize) -> Result<Self> {
        let params = context.params();
        let grid = Grid::new(params.sources(), rows, row_len);
        grid.check(params.sources())?;
        ensure!(
            params.promises(&[Step::Lookup { rows, row_len }]),
            InvalidParameters,
            "a lookup in {rows} rows of {row_len} bytes has too much noise for these parameters \
             ({params}): take them from `Lookup::plan`"
        );
        Ok(Self { context: context.clone(), grid })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.grid.rows
    }

    /// The bytes in each.
    pub fn row_len(&self) -> usize {
        self.grid.row_len
    }

    /// The Galois elements whose keys the server needs, once from each client.
    pub fn elements(&self) -> Result<Vec<usize>> {
        self.context.params().expansion_elements(self.grid.selectors())
    }

    /// The query for row `index`.
    ///
    /// # Errors
    /// If there is no such row, or the key is from other parameters.
    pub fn query(&self, key: &SecretKey, index: usize) -> Result<Ciphertext> {
        let Grid { width, rows_per_cell, .. } = self.grid;
        self.check_index(index)?;
        let cell = index / rows_per_cell;
        let is_wanted = |at| u8::from((at == cell % width) | (at == width + cell / width));
        let selectors =
            zeroize::Zeroizing::new(Vec::from_iter((0..self.grid.selectors()).map(is_wanted)));
        key.encrypt(&self.context.encode_coeffs(&selectors)?)
    }

    /// Row `index`, from the reply to the query for that same index.
    ///
    /// # Errors
    /// If the reply is under another key, or from a database of another shape.
    pub fn open(&self, key: &SecretKey, index: usize, reply: &Reply) -> Result<Vec<u8>> {
        let Grid { rows, row_len, rows_per_cell, .. } = self.grid;
        self.check_index(index)?;
        let foreign = || {
            let message = format!(
                "the reply is not from a database of {rows} rows of {row_len} bytes: use the server's own sizes"
            );
            Error::new(ErrorKind::Mismatch, message)
        };
        let line = self.context.decode_all_bytes(&key.decrypt_reply(reply)?)?;
        let inner = line.strip_prefix(&self.grid.label()[..]).ok_or_else(foreign)?;
        let cell = key.decrypt_reply(&Reply::read_from(&self.context, inner)?)?;
        let cell = self.context.decode_all_bytes(&cell)?;
        let row = cell.chunks_exact(row_len).nth(index % rows_per_cell);
        row.map(Vec::from).ok_or_else(foreign)
    }

    fn check_index(&self, index: usize) -> Result<()> {
        let rows = self.grid.rows;
        ensure!(
            index < rows,
            InvalidArgument,
            "there is no row {index}: the index must be below {rows}"
        );
        Ok(())
    }
}

impl fmt::Debug for Lookup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Lookup({} × {} bytes, {:?})", self.rows(), self.row_len(), self.context)
    }
}
