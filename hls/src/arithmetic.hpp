// Arithmetic modulo q < 2^60.
#pragma once

#include "config.hpp"

namespace ringmill {

using Wide = ap_uint<128>;

// The product of an A-bit and a B-bit operand. The widths size the multiplier.
template <int A, int B>
inline Wide multiply(Word a, Word b) {
#pragma HLS inline
    return ap_uint<A>(a) * ap_uint<B>(b);
}

inline Word low_word(const Wide& x) {
#pragma HLS inline
    return x.to_uint64();
}

// x mod bound, for x < 2 * bound.
inline Word subtract_if_above(Word x, Word bound) {
#pragma HLS inline
    return x >= bound ? x - bound : x;
}

struct Twiddle {
    Word words[TWIDDLE_WORDS];
};

// x * w in [0, 2q), for x < 2^62. The estimated quotient is short by at most 1.
inline Word shoup_product(Word x, Word w, Word quotient, Word q) {
#pragma HLS inline
    return x * w - low_word(multiply<62, 64>(x, quotient) >> 64) * q;
}

constexpr unsigned ROUND_BITS = MIN_LOG_DEGREE;
constexpr unsigned ROUNDS = 7;

// x * w / 2^70 in [0, 2q), for x < 2^62 and w < q.
//
// Every prime with a transform here is 1 mod 2^10, so -1/q is -1 and a round needs one small product:
// adding m * q clears ten low bits. The result is below x * w / 2^70 + q.
inline Word montgomery_product(Word x, Word w, Word q) {
#pragma HLS inline
    Wide sum = multiply<62, MODULUS_BITS>(x, w);
    for (unsigned round = 0; round < ROUNDS; round++) {
#pragma HLS unroll
        const Word m = (0 - low_word(sum)) % (1u << ROUND_BITS);
        sum = (sum >> ROUND_BITS) + multiply<MODULUS_BITS - ROUND_BITS, ROUND_BITS>(q >> ROUND_BITS, m) + (m != 0);
    }
    return low_word(sum);
}

constexpr Word TWIDDLE_FORMAT = MONTGOMERY ? ROUNDS * ROUND_BITS : SHOUP_FORMAT;

// Harvey's butterflies, both on one multiplier. Forward, values stay below 4q; inverse, below 2q, and
// the sum is halved. If `last`, both end below q.
inline void butterfly(Word& x, Word& y, const Twiddle& w, Word q, bool inverse, bool last) {
#pragma HLS inline
    const Word operand = inverse ? x + 2 * q - y : y;
    const Word product = MONTGOMERY ? montgomery_product(operand, w.words[0], q)
                                    : shoup_product(operand, w.words[0], w.words[TWIDDLE_WORDS - 1], q);
    const Word kept = subtract_if_above(inverse ? x + y : x, 2 * q);
    x = inverse ? (kept + (kept % 2 == 1 ? q : 0)) / 2 : kept + product;
    y = inverse ? product : kept + 2 * q - product;
    if (last) {
        x = subtract_if_above(subtract_if_above(x, 2 * q), q);
        y = subtract_if_above(subtract_if_above(y, 2 * q), q);
    }
}

// Any modulus of b bits, up to 2^60 itself, with floor((2^(b + 62) - 1) / q).
struct Barrett {
    Word q;
    uint8_t bits;
    Word reciprocal;
};

// x * y mod q, for x < 2^60 and y < q.
//
// From bit b - 1 up the product has 61 bits. The bits below, the reciprocal and the floor each cost
// the quotient less than 1, so less than 3q remains.
inline Word barrett_product(Word x, Word y, const Barrett& modulus) {
#pragma HLS inline
    const Wide product = multiply<MODULUS_BITS, MODULUS_BITS>(x, y);
    const Word top = low_word(product >> ((modulus.bits - 1) & 63));
    const Word quotient = low_word(multiply<MODULUS_BITS + 1, 63>(top, modulus.reciprocal) >> 63);
    const Word rest = low_word(product) - quotient * modulus.q;
    return subtract_if_above(subtract_if_above(rest, 2 * modulus.q), modulus.q);
}

// y / q in 32-bit fixed point, as every device computes it.
inline Word fraction(Word y, unsigned bits, Word reciprocal) {
#pragma HLS inline
    return low_word(multiply<32, 32>((y << ((64 - bits) & 63)) >> 32, reciprocal)) >> 31;
}

}  // namespace ringmill
