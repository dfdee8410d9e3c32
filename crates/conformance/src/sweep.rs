//! The degrees and primes that are always tried.

use std::ops::RangeInclusive;

use ringmill_ntt_core::arithmetic::is_prime;

/// Backends change their arithmetic at these powers of two, so primes on both sides are tried.
const EDGES: [u32; 11] = [30, 31, 32, 46, 47, 50, 51, 52, 60, 61, 62];

/// Widths that no one kind of arithmetic is best for.
const MIXED_WIDTHS: [u32; 8] = [62, 30, 50, 46, 20, 60, 32, 52];

/// Fields of each number of words, which fill the last or barely reach it.
const FIELD_WIDTHS: [u32; 9] = [64, 31, 65, 128, 192, 256, 257, 320, 384];

/// How much of the suite to run. Each level includes every check.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Effort {
    /// About eight cases a check, at degrees up to 256: for simulators of circuits and race detectors.
    Smoke,
    /// Also every degree up to 2^13, and the primes on both sides of each width that kernels turn on.
    Light,
    /// Also every degree up to 2^20, and the bottom and top of every width.
    #[default]
    Full,
}

/// Where a case's primes come from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Primes {
    /// The largest below `2^bits`.
    Below(u32),
    /// The smallest above `2^bits`.
    Above(u32),
    /// One of each of the [`MIXED_WIDTHS`], from this one on. As a field, Goldilocks if it is even,
    /// and otherwise BLS12-377's.
    Mixed(usize),
}

/// A degree, and where its primes come from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Setting {
    pub degree: usize,
    pub primes: Primes,
}

/// Which settings a check is worth running on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    /// Transforms, whose lazy bounds and launch plans change with the degree.
    EveryDegree,
    /// Costly or word-by-word operations, which gain nothing past 2^14.
    Moderate,
    /// Long sums, which need the edges of the widths and only a small degree.
    Accumulators,
    /// Transforms over fields, whose widths no device limits.
    Fields,
}

/// The settings for a check, within `degrees` and moduli of `max_bits`.
pub(crate) fn settings(
    effort: Effort,
    scope: Scope,
    degrees: RangeInclusive<usize>,
    max_bits: u32,
) -> Vec<Setting> {
    let chosen = match scope {
        Scope::Fields => of_fields(effort),
        _ => of_rings(effort, scope, &degrees, max_bits),
    };
    let setting = |(degree, primes): (usize, Primes)| Setting {
        degree: degree.min(*degrees.end()).max(*degrees.start()),
        primes,
    };
    chosen.into_iter().filter(|_| !degrees.is_empty()).map(setting).collect()
}

/// The reference works on big integers here, so these stop at 2^16.
fn of_fields(effort: Effort) -> Vec<(usize, Primes)> {
    let mut chosen = vec![(256, Primes::Mixed(0)), (32, Primes::Mixed(1)), (2, Primes::Below(64))];
    let widths = |degree| FIELD_WIDTHS.map(|bits| (degree, Primes::Below(bits)));
    if effort >= Effort::Light {
        chosen.extend(widths(64));
        chosen.extend((1..=13).map(|log| (1 << log, Primes::Mixed(log + 1))));
    }
    if effort == Effort::Full {
        chosen.extend(widths(1 << 13));
        chosen.extend((1..=16).map(|log| (1 << log, Primes::Mixed(log))));
    }
    chosen
}

fn of_rings(
    effort: Effort,
    scope: Scope,
    degrees: &RangeInclusive<usize>,
    max_bits: u32,
) -> Vec<(usize, Primes)> {
    let widest = Primes::Below(max_bits);
    let mut chosen = vec![(64, widest), (32, Primes::Mixed(1))];
    let edges = || EDGES.iter().flat_map(|&bits| [Primes::Below(bits), Primes::Above(bits)]);
    if scope != Scope::Accumulators {
        chosen.extend([(2, Primes::Above(1)), (256, Primes::Mixed(0))]);
    }
    if effort >= Effort::Light {
        chosen.extend(edges().map(|primes| (64, primes)));
    }
    let top = match (effort, scope) {
        (Effort::Smoke, _) | (_, Scope::Accumulators) => 0,
        (Effort::Light, _) => 13,
        (Effort::Full, Scope::EveryDegree) => 20,
        (Effort::Full, _) => 14,
    };
    let logs = (1..=top).filter(|log| degrees.contains(&(1 << log)));
    chosen.extend(logs.map(|log| (1 << log, Primes::Mixed(log))));
    if effort == Effort::Full && scope != Scope::Accumulators {
        for bits in 2..=max_bits {
            // A narrow width has primes only for a small degree.
            let degree = 1 << (5 + bits % 4).min(bits.saturating_sub(5)).max(1);
            chosen.extend([Primes::Below(bits), Primes::Above(bits - 1)].map(|p| (degree, p)));
        }
    }
    if effort == Effort::Full && scope == Scope::EveryDegree {
        chosen.extend(edges().map(|primes| (1 << 13, primes)));
    }
    chosen.retain(|&(_, primes)| match primes {
        Primes::Below(bits) => bits <= max_bits,
        Primes::Above(bits) => bits < max_bits,
        Primes::Mixed(_) => true,
    });
    chosen
}

impl Primes {
    /// Up to `count` distinct primes of at most `max_bits` that are 1 modulo `order`. Where the width
    /// asked for runs out, its neighbours fill in.
    pub fn find(self, order: u64, count: usize, max_bits: u32) -> Vec<u64> {
        let end = ((1u64 << max_bits) - 1).div_ceil(order);
        let mut found = Vec::new();
        for index in 0..count {
            let (bits, upward) = match self {
                Self::Below(bits) => (bits, false),
                Self::Above(bits) => (bits, true),
                Self::Mixed(first) => (MIXED_WIDTHS[(first + index) % MIXED_WIDTHS.len()], false),
            };
            let start = ((1u64 << bits) - 1).div_ceil(order).min(end);
            let new_prime =
                |k: u64| Some(k * order + 1).filter(|p| !found.contains(p) && is_prime(*p));
            let below = || (1..start).rev().find_map(new_prime);
            let above = || (start..end).find_map(new_prime);
            let prime = if upward { above().or_else(below) } else { below().or_else(above) };
            found.extend(prime);
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn primes_lie_just_either_side_of_a_power_of_two() {
        // 2^31 − 1 and 2^31 + 11 are neighbouring primes.
        assert_eq!(Primes::Below(31).find(2, 1, 62), [(1 << 31) - 1]);
        assert_eq!(Primes::Above(31).find(2, 1, 62), [(1 << 31) + 11]);
        assert_eq!(Primes::Below(3).find(4, 3, 62), [5, 13, 17]);
        assert_eq!(Primes::Above(1).find(4, 3, 4), [5, 13]);
    }

    #[test]
    fn a_full_sweep_has_every_degree_and_every_width_that_has_a_prime() {
        let sweep = settings(Effort::Full, Scope::EveryDegree, 2..=1 << 20, 62);
        let width = |s: &Setting| s.primes.find(2 * s.degree as u64, 1, 62)[0].ilog2() + 1;
        let widths: Vec<u32> = sweep.iter().map(width).collect();
        assert!((3..=62).all(|bits| widths.contains(&bits)));
        assert!((1..=20).all(|log| sweep.iter().any(|s| s.degree == 1 << log)));
    }
}
