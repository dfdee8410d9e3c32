//! Bit-reversed order.

/// `index` with its low `log₂ len` bits in reverse order. `len` is a power of two.
#[inline]
pub fn reverse_bits(index: usize, len: usize) -> usize {
    index.reverse_bits().unbounded_shr(usize::BITS - len.trailing_zeros())
}

/// Swaps each item with the one at its reversed index. Their number is a power of two.
///
/// Write an index as `(row, tile, column)`, with rows and columns of equal width. Reversal transposes
/// each tile into its mirror image, so whole cache lines are read and written.
#[doc(hidden)]
pub fn permute_bit_reversed<T: Copy>(items: &mut [T]) {
    const SIDE: usize = 16;
    const MIRROR: [usize; SIDE] = [0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15];
    let len = items.len();
    if len < SIDE * SIDE {
        let pairs = (0..len).map(|index| (index, reverse_bits(index, len)));
        return pairs.filter(|(a, b)| a < b).for_each(|(a, b)| items.swap(a, b));
    }
    let (tiles, mut held) = (len / (SIDE * SIDE), [[[items[0]; SIDE]; SIDE]; 2]);
    let (lines, _) = items.as_chunks_mut::<SIDE>();
    for tile in 0..tiles {
        let mirror = reverse_bits(tile, tiles);
        if mirror < tile {
            continue;
        }
        for (held, tile) in held.iter_mut().zip([tile, mirror]) {
            for row in 0..SIDE {
                held[MIRROR[row]] = lines[row * tiles + tile];
            }
        }
        for (held, tile) in held.iter().zip([mirror, tile]) {
            for row in 0..SIDE {
                for (item, from) in lines[row * tiles + tile].iter_mut().zip(held) {
                    *item = from[MIRROR[row]];
                }
            }
        }
    }
}
