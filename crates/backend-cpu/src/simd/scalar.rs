//! One lane, on any CPU.

use std::hint::select_unpredictable;
use std::marker::PhantomData;

use super::{IntegerLanes, Lanes, LongLanes};

/// One word.
#[derive(Clone, Copy, Default)]
pub struct Scalar<W>(PhantomData<W>);

macro_rules! scalar_lanes {
    ($word:ty, $double:ty) => {
        // SAFETY: the vector is the word.
        unsafe impl Lanes for Scalar<$word> {
            type Word = $word;
            type Vector = $word;
            const COUNT: usize = 1;

            #[inline(always)]
            fn enter<R>(self, body: impl FnOnce() -> R) -> R {
                body()
            }
            #[inline(always)]
            fn splat(self, word: u64) -> $word {
                word as $word
            }
            #[inline(always)]
            fn repeat(self, words: &[$word]) -> $word {
                words[0]
            }
            #[inline(always)]
            fn zip(self, a: $word, b: $word) -> [$word; 2] {
                [a, b]
            }
            #[inline(always)]
            fn unzip(self, a: $word, b: $word) -> [$word; 2] {
                [a, b]
            }
            #[inline(always)]
            fn add(self, a: $word, b: $word) -> $word {
                a.wrapping_add(b)
            }
            #[inline(always)]
            fn sub(self, a: $word, b: $word) -> $word {
                a.wrapping_sub(b)
            }
            #[inline(always)]
            fn subtract_if_above(self, x: $word, bound: $word) -> $word {
                select_unpredictable(x < bound, x, x.wrapping_sub(bound))
            }
            #[inline(always)]
            fn any_above(self, vectors: &[$word], limit: $word) -> bool {
                vectors.iter().fold(false, |above, &word| above | (word > limit))
            }
        }

        impl IntegerLanes for Scalar<$word> {
            const BITS: u32 = <$word>::BITS;

            #[inline(always)]
            fn mul_low_add(self, sum: $word, a: $word, b: $word) -> $word {
                sum.wrapping_add(a.wrapping_mul(b))
            }
            #[inline(always)]
            fn mul_high_add(self, sum: $word, a: $word, b: $word) -> $word {
                sum.wrapping_add((<$double>::from(a).wrapping_mul(b.into()) >> Self::BITS) as $word)
            }
            #[inline(always)]
            fn add_if_less(self, x: $word, amount: $word, a: $word, b: $word) -> $word {
                select_unpredictable(a < b, x.wrapping_add(amount), x)
            }
        }
    };
}

scalar_lanes!(u32, u64);
scalar_lanes!(u64, u128);

impl LongLanes for Scalar<u64> {
    #[inline(always)]
    fn shift_left(self, x: u64, count: u32) -> u64 {
        x << count
    }
    #[inline(always)]
    fn shift_right(self, x: u64, count: u32) -> u64 {
        x >> count
    }
    #[inline(always)]
    fn and(self, a: u64, b: u64) -> u64 {
        a & b
    }
    #[inline(always)]
    fn mul_halves(self, a: u64, b: u64) -> u64 {
        u64::from(a as u32) * u64::from(b as u32)
    }
}
