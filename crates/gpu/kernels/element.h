// Arithmetic modulo any odd prime p of WORDS words, which may fill them. Results are below p.
//
// A product divides by R, so one factor is kept times R. R is 2^(64 * WORDS), or 1 if GOLDILOCKS.

#define EACH_WORD(j) _Pragma("unroll") for (int j = 0; j < WORDS; j++)

// Least significant word first. An even number of words is moved two at a time.
typedef struct ALIGNED(WORDS % 2 ? 8 : 16) {
    u64 word[WORDS];
} Element;

typedef struct {
    u64 word[WORDS];
    // -1/p mod 2^64.
    u64 minus_inverse;
} Modulus;

#define GOLDILOCKS_PRIME 0xffffffff00000001ul

DEVICE Element value_of(Modulus p) {
    Element x;
    EACH_WORD(j) x.word[j] = GOLDILOCKS ? GOLDILOCKS_PRIME : p.word[j];
    return x;
}

// x += y, modulo 2^(64 * WORDS). Returns the carry.
DEVICE bool add_words(Element *x, Element y) {
    u64 carry = 0;
    EACH_WORD(j) {
        Wide sum = plus(plus(widen(x->word[j]), y.word[j]), carry);
        x->word[j] = sum.low;
        carry = sum.high;
    }
    return carry;
}

// x -= y, likewise. Returns the borrow.
DEVICE bool subtract_words(Element *x, Element y) {
    bool borrow = false;
    EACH_WORD(j) {
        u64 before = x->word[j], difference = before - y.word[j];
        x->word[j] = difference - borrow;
        borrow = (before < y.word[j]) | (difference < (u64)borrow);
    }
    return borrow;
}

DEVICE bool is_reduced(Element x, Modulus p) { return subtract_words(&x, value_of(p)); }

// The residue of a number below 2p: x, with one more bit above it.
DEVICE Element reduce_once(Element x, bool carry, Modulus p) {
    Element less = x;
    bool keep = subtract_words(&less, value_of(p)) & !carry;
    EACH_WORD(j) x.word[j] = keep ? x.word[j] : less.word[j];
    return x;
}

DEVICE Element sum_of(Element x, Element y, Modulus p) {
    bool carry = add_words(&x, y);
    return reduce_once(x, carry, p);
}

DEVICE Element difference_of(Element x, Element y, Modulus p) {
    Element back = value_of(p);
    bool borrow = subtract_words(&x, y);
    EACH_WORD(j) back.word[j] = borrow ? back.word[j] : 0;
    add_words(&x, back);
    return x;
}

// x * y / R mod p, for any words x, and y < p.
#if GOLDILOCKS
// Modulo p, 2^64 is e = 2^32 - 1 and 2^96 is -1. After a borrow the word is above e, and after a carry
// it is below e * e, so neither correction wraps.
DEVICE Element product_of(Element x, Element y, Modulus p) {
    const u64 e = 0xffffffffu;
    Wide whole = multiply_add(widen(0), x.word[0], y.word[0]);
    u64 top = whole.high >> 32, low = whole.low - top - (whole.low < top ? e : 0);
    u64 sum = low + (whole.high & e) * e;
    x.word[0] = sum + (sum < low ? e : 0);
    return reduce_once(x, false, p);
}
#else
// Montgomery's method, a word of x at a time. Each step adds less than 2p * (2^64 - 1) to a total
// below 2p, and divides by 2^64, so the total stays below 2p.
DEVICE Element product_of(Element x, Element y, Modulus p) {
    Element total = {{0}};
    u64 carry = 0;
    EACH_WORD(i) {
        Wide with_y = multiply_add(widen(total.word[0]), x.word[i], y.word[0]);
        u64 multiple = with_y.low * p.minus_inverse;
        Wide with_p = multiply_add(widen(with_y.low), multiple, p.word[0]);
#pragma unroll
        for (int j = 1; j < WORDS; j++) {
            with_y = multiply_add(plus(widen(total.word[j]), with_y.high), x.word[i], y.word[j]);
            with_p = multiply_add(plus(widen(with_y.low), with_p.high), multiple, p.word[j]);
            total.word[j - 1] = with_p.low;
        }
        Wide top = plus(plus(widen(with_y.high), with_p.high), carry);
        total.word[WORDS - 1] = top.low;
        carry = top.high;
    }
    return reduce_once(total, carry, p);
}
#endif
