//! A field transform's constants, as `kernels/field_tile.h` reads them.

use num_bigint::BigUint;
use ringmill_ntt_core::arithmetic::reverse_bits;
use ringmill_ntt_core::field::FieldSpec;

use super::{Direction, Tiling};
use crate::twist::{Factors, Twist};

/// A `Modulus` of `element.h`.
pub(super) fn modulus(prime: &BigUint) -> Vec<u64> {
    let mut words = prime.to_u64_digits();
    // The odd words are a group of exponent 2^62.
    let inverse = (0..62).fold(1u64, |x, _| x.wrapping_mul(x).wrapping_mul(words[0]));
    words.push(inverse.wrapping_neg());
    words
}

/// The table of one direction. It has a twiddle for each row, of which the first is instead the factor
/// for elements as they enter. With rows of several `columns`, a twiddle for each of those follows,
/// and then the twist, which has the inverse's `1/n`.
pub(super) fn table(
    spec: &FieldSpec,
    tiling: Tiling,
    columns: usize,
    direction: Direction,
) -> Vec<u64> {
    let (arithmetic, rows, one) = (tiling.arithmetic, spec.degree() / columns, BigUint::from(1u8));
    let factors = Factors {
        prime: spec.field().modulus(),
        words: arithmetic.words(),
        log_r: arithmetic.log_r(),
    };
    let [root, shift, scale] = &match direction {
        Direction::Forward => [spec.root(), spec.shift(), &one].map(BigUint::clone),
        Direction::Inverse => {
            [spec.root(), spec.shift(), &spec.degree().into()].map(|x| spec.invert(x))
        }
    };
    let mut words = factors.series(if columns == 1 { scale } else { &one }, &one, 1);
    let [column_root, column_shift] = [root, shift].map(|x| factors.power(x, columns));
    push_twiddles(&mut words, &factors, rows, &column_root, &column_shift);
    if columns > 1 {
        words.extend(factors.series(&one, &one, 1));
        push_twiddles(&mut words, &factors, columns, &factors.power(root, rows), &one);
        let radix = 1 << tiling.log_radix;
        words.extend(factors.twist(&Twist {
            scale,
            first: shift,
            ratio: root,
            rows,
            columns,
            radix,
        }));
    }
    words
}

/// The `degree − 1` twiddles of a transform, stage by stage. Each is a point of its block, to the power
/// of half the block's length.
fn push_twiddles(
    words: &mut Vec<u64>,
    factors: &Factors<'_>,
    degree: usize,
    root: &BigUint,
    shift: &BigUint,
) {
    for blocks in (0..degree.ilog2()).map(|stage| 1 << stage) {
        let [first, ratio] = [shift, root].map(|x| factors.power(x, degree / (2 * blocks)));
        let (series, width) = (factors.series(&first, &ratio, blocks), factors.words);
        for block in 0..blocks {
            words.extend(&series[reverse_bits(block, blocks) * width..][..width]);
        }
    }
}
