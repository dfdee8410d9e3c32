//! Vectors on the host whose failure to allocate is an error, not an abort.

use crate::{Result, ensure};

/// An empty vector with room for `len` items.
pub fn with_capacity<T>(len: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    ensure!(
        items.try_reserve_exact(len).is_ok(),
        OutOfMemory,
        "the host has no room for {len} × {} bytes: use a smaller batch or degree",
        size_of::<T>()
    );
    Ok(items)
}

/// `len` copies of `item`.
pub fn filled<T: Clone>(item: T, len: usize) -> Result<Vec<T>> {
    let mut items = with_capacity(len)?;
    items.resize(len, item);
    Ok(items)
}
