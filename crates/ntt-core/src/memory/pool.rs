//! Dropped buffers, kept for the next request of the same size.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::buffer::Block;

/// A pool keeps at most 1 GiB, in at most this many blocks, and forgets the oldest first.
const MAX_WORDS: usize = 1 << 27;
const MAX_BLOCKS: usize = 1024;

#[derive(Default)]
pub(crate) struct Pool(Mutex<Idle>);

#[derive(Default)]
struct Idle {
    blocks: VecDeque<Arc<Block>>,
    words: usize,
}

impl Pool {
    /// The latest block of this size, which is the likeliest to be in cache.
    pub(super) fn take(&self, words: usize) -> Option<Arc<Block>> {
        let mut idle = self.lock();
        let index = idle.blocks.iter().rposition(|block| block.words == words)?;
        idle.words -= words;
        idle.blocks.remove(index)
    }

    pub(super) fn put(&self, block: Arc<Block>) {
        if block.words > MAX_WORDS {
            return;
        }
        let mut idle = self.lock();
        idle.words += block.words;
        idle.blocks.push_back(block);
        while idle.words > MAX_WORDS || idle.blocks.len() > MAX_BLOCKS {
            idle.words -= idle.blocks.pop_front().map_or(0, |oldest| oldest.words);
        }
    }

    pub(crate) fn clear(&self) {
        *self.lock() = Idle::default();
    }

    fn lock(&self) -> MutexGuard<'_, Idle> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
