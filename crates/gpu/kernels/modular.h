// Arithmetic modulo q < 2^62. Nothing here branches on an operand.

// A multiplier w < q, and floor(w * 2^64 / q). One load fetches both.
typedef struct ALIGNED(16) {
    u64 value, quotient;
} Shoup;

typedef struct {
    u64 low, high;
} Wide;

// x - bound if x >= bound, else x. Needs x < 2 * bound and bound <= 2^63, so that the sign of the
// difference tells which.
DEVICE u64 subtract_if_above(u64 x, u64 bound) {
    u64 difference = x - bound;
    return (i64)difference < 0 ? x : difference;
}

// x mod q, for x < 4q.
DEVICE u64 reduce_4q(u64 x, u64 q) { return subtract_if_above(subtract_if_above(x, 2 * q), q); }

DEVICE u64 add_mod(u64 a, u64 b, u64 q) { return subtract_if_above(a + b, q); }

DEVICE u64 subtract_mod(u64 a, u64 b, u64 q) { return subtract_if_above(a + q - b, q); }

// x * w mod q, left in [0, 2q), for any word x: the estimated quotient is short by at most 1.
// Given -q, the two low products are one chain of multiply-adds.
DEVICE u64 shoup_lazy(u64 x, Shoup w, u64 minus_q) {
    return x * w.value + MUL_HIGH(x, w.quotient) * minus_q;
}

DEVICE Wide widen(u64 low) {
    Wide x = {low, 0};
    return x;
}

// sum + x. The caller keeps it below 2^128.
DEVICE Wide plus(Wide sum, u64 x) {
#ifdef HAS_INT128
    unsigned __int128 total = ((unsigned __int128)sum.high << 64 | sum.low) + x;
    sum.low = (u64)total;
    sum.high = (u64)(total >> 64);
#else
    sum.low += x;
    sum.high += sum.low < x;
#endif
    return sum;
}

// sum + a * b. The caller keeps it below 2^128.
DEVICE Wide multiply_add(Wide sum, u64 a, u64 b) {
#ifdef HAS_INT128
    unsigned __int128 total = ((unsigned __int128)sum.high << 64 | sum.low) + (unsigned __int128)a * b;
    sum.low = (u64)total;
    sum.high = (u64)(total >> 64);
#else
    u64 low = a * b;
    sum.low += low;
    sum.high += MUL_HIGH(a, b) + (sum.low < low);
#endif
    return sum;
}

// x / 2^64 mod q, left in (0, 2q). Needs x < q * 2^64, and inverse = 1/q mod 2^64.
// The multiple of q that is taken away has the low word of x, and both high words are below q.
DEVICE u64 montgomery_lazy(Wide x, u64 q, u64 inverse) {
    return x.high + q - MUL_HIGH(x.low * inverse, q);
}

// x mod q, for any x and any q, given floor((2^128 - 1) / q). The estimated quotient is short by at
// most 1, so what remains is below 2q and only the quotient's low word matters.
DEVICE u64 barrett(Wide x, u64 q, Wide reciprocal) {
    Wide middle = widen(MUL_HIGH(x.low, reciprocal.low));
    middle = multiply_add(multiply_add(middle, x.low, reciprocal.high), x.high, reciprocal.low);
    return subtract_if_above(x.low - (x.high * reciprocal.high + middle.high) * q, q);
}
