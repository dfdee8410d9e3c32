// Expected values in 128-bit integers, for the HLS and the RTL testbenches.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

using Word = uint64_t;
using Words = std::vector<Word>;
__extension__ using Double = unsigned __int128;

static std::mt19937_64 generator(1);

inline Word mul(Word a, Word b, Word q) { return Double{a} * b % q; }

inline Word power(Word base, Word exponent, Word q) {
    Word result = 1;
    for (; exponent > 0; exponent /= 2, base = mul(base, base, q)) result = exponent % 2 ? mul(result, base, q) : result;
    return result;
}

inline unsigned reversed(unsigned x, unsigned bits) {
    unsigned result = 0;
    for (unsigned bit = 0; bit < bits; bit++) result = 2 * result + (x >> bit & 1);
    return result;
}

// A quarter of the words are the largest there is.
inline Words random_words(unsigned n, Word q) {
    Words words(n);
    for (Word& word : words) word = generator() % 4 == 0 ? q - 1 : generator() % q;
    return words;
}

inline Word root_of_order(Word order, Word q) {
    for (Word base = 2;; base++) {
        const Word root = power(base, (q - 1) / order, q);
        if (power(root, order / 2, q) == q - 1) return root;
    }
}

// Word `position` of the negacyclic transform of 2^log_n coefficients, by Horner's rule.
inline Word spectrum_at(const Word* coefficients, unsigned log_n, unsigned position, Word q) {
    const Word point = power(root_of_order(Word{2} << log_n, q), 2 * reversed(position, log_n) + 1, q);
    Word value = 0;
    for (unsigned i = 1u << log_n; i-- > 0;) value = (mul(value, point, q) + coefficients[i]) % q;
    return value;
}
