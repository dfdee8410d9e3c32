//! Cutting a batch into runs: at least one for each compute unit, if there are rows enough.

use std::ops::Range;

use crate::interface::{MAX_COUNT, MAX_ROWS};

#[derive(Debug, PartialEq, Eq)]
pub struct Piece {
    pub polys: Range<usize>,
    pub limbs: Range<usize>,
}

/// Pieces that cover `polys × limbs` rows once each.
///
/// An operand of `period` polynomials repeats along the batch. A run steps through an operand at one
/// stride, so no piece crosses a multiple of a period, unless that is 1 and the stride is 0.
pub fn pieces(polys: usize, limbs: usize, periods: &[usize], units: usize) -> Vec<Piece> {
    let most_limbs = limbs.div_ceil(units.div_ceil(polys)).min(MAX_COUNT);
    let most_polys = (polys.div_ceil(units).min(MAX_COUNT)).min(MAX_ROWS / most_limbs);
    let (mut pieces, mut start) = (Vec::new(), 0);
    while start < polys {
        let repeating = periods.iter().filter(|&&period| period > 1);
        let wraps = repeating.map(|&period| (start + 1).next_multiple_of(period));
        let end = wraps.fold(polys.min(start + most_polys), usize::min);
        pieces.extend(
            (0..limbs).step_by(most_limbs).map(|first| Piece {
                polys: start..end,
                limbs: first..limbs.min(first + most_limbs),
            }),
        );
        start = end;
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_cover_each_row_once_within_the_kernels_limits() {
        for (polys, limbs, period) in [
            (1, 1, 1),
            (1, 5, 1),
            (12, 3, 4),
            (200_000, 1, 1),
            (70_000, 40, 70_000),
            (1, 140_000, 1),
        ] {
            for units in 1..=3 {
                let pieces = pieces(polys, limbs, &[period], units);
                assert!(pieces.len() >= units.min(polys * limbs));
                let mut covered = vec![0u8; polys * limbs];
                for Piece { polys, limbs: some } in pieces {
                    assert!(polys.len().max(some.len()) <= MAX_COUNT);
                    assert!(polys.len() * some.len() <= MAX_ROWS);
                    assert!(period == 1 || polys.start / period == (polys.end - 1) / period);
                    for poly in polys {
                        some.clone().for_each(|l| covered[poly * limbs + l] += 1);
                    }
                }
                assert!(covered.iter().all(|&times| times == 1));
            }
        }
    }
}
