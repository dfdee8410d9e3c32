//! The high word of a 64-bit product, from products of 32-bit halves.

use super::LongLanes;

/// Lanes that can move each word's high half down with a shuffle. A shift would do, but the compiler
/// then recognises the whole as a 128-bit product and computes it one lane at a time.
pub trait SplitLanes: LongLanes {
    /// The high half in the low half, and anything in the high half.
    fn high_halves(self, x: Self::Vector) -> Self::Vector;
    /// The low half, and zero in the high half.
    fn low_halves(self, x: Self::Vector) -> Self::Vector;

    /// `⌊a·b / 2^64⌋`, short by up to 2: it drops the low halves of three terms, each worth under 1.
    #[inline(always)]
    fn split_high_rough(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        let (a_high, b_high) = (self.high_halves(a), self.high_halves(b));
        let first = self.shift_right(self.mul_halves(a, b_high), 32);
        let second = self.shift_right(self.mul_halves(a_high, b), 32);
        self.add(self.add(first, second), self.mul_halves(a_high, b_high))
    }

    /// `⌊a·b / 2^64⌋`. No sum overflows, since `(2^32 − 1)² + 2^32 < 2^64`.
    #[inline(always)]
    fn split_high(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        let (a_high, b_high) = (self.high_halves(a), self.high_halves(b));
        let first =
            self.add(self.mul_halves(a, b_high), self.shift_right(self.mul_halves(a, b), 32));
        let second = self.add(self.mul_halves(a_high, b), self.low_halves(first));
        let carries = self.add(self.shift_right(first, 32), self.shift_right(second, 32));
        self.add(carries, self.mul_halves(a_high, b_high))
    }
}
