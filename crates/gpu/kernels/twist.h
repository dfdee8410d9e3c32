// The twist of a four-step transform, whose polynomial is a matrix with rows of 2^log_row elements.
//
// After the transforms down the columns, the element in row r and column c is multiplied by
// (first * ratio^rev(r))^c. What is left is one cyclic transform along every row. The host's
// `twist.rs` makes the four tables.

// The same element, hidden from the optimiser. NVRTC 12.9 does not finish a kernel in which it can
// follow 16 products, each made from the last.
DEVICE Element forgotten(Element x) {
    EACH_WORD(j) {
        u32 low = (u32)x.word[j], high = (u32)(x.word[j] >> 32);
        FORGET(low);
        FORGET(high);
        x.word[j] = (u64)high << 32 | low;
    }
    return x;
}

// A thread holds one column of RADIX neighbouring rows, from `position` in the polynomial on. Taken in
// bit-reversed order, their factors are a geometric series, so only the first is looked up.
DEVICE void twist(Element *x, GLOBAL const Element *tables, u32 position, u32 log_degree, u32 log_row,
                  Modulus p) {
    const u32 row = 1u << log_row, column = position & (row - 1);
    GLOBAL const Element *firsts = tables, *quotients = firsts + row, *low = quotients + row, *high = low + row;
    u32 exponent = reverse_bits(position >> log_row, log_degree - log_row) * column;
    Element factor = product_of(low[exponent & (row - 1)], high[exponent >> log_row], p);
    factor = product_of(factor, firsts[column], p);
    const Element quotient = quotients[column];
    EACH_REGISTER(k) {
        const int i = ((k & 1) << 3 | (k & 2) << 1 | (k & 4) >> 1 | k >> 3) >> (4 - LOG_RADIX);
        x[i] = product_of(x[i], factor, p);
        if (k + 1 < RADIX) {
            factor = forgotten(product_of(factor, quotient, p));
        }
    }
}
