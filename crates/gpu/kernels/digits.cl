// Cuts a batch into all of its digits, and lifts each to PQ: `out` is [digit][batch].

// The table starts with one of these a digit. The last three fields say where in it a conversion is.
typedef struct {
    // Its first limb, and how many earlier digits took their bits from that limb.
    u64 limb, peeled;
    // Whether it is the low bits of what they left, rather than all of it.
    u64 is_low;
    u64 lift, low, rest;
} Digit;

#if WIDTH == 1
// Target j of a conversion from one source.
DEVICE u64 convert_single(GLOBAL const u64 *table, u32 j, u64 x, bool has_z, u64 z) {
    u64 fractions = HALF;
    u64 y = scale_source(source_of(table, 0), x, &fractions);
    return combine(target_of(table, j), 0, &y, (u32)(fractions >> 32), has_z, z);
}
#endif

KERNEL digits(Shape shape, TABLE table, VIEW(out), VIEW(input)) {
    Word word = own_word(shape);
    if (word.poly >= shape.polys) {
        return;
    }
    GLOBAL const Digit *digit = (GLOBAL const Digit *)table + word.poly / (u32)input_span.polys;
    GLOBAL const u64 *x = COLUMN(input, word.poly, (u32)digit->limb), *lift = table + digit->lift;
    GLOBAL u64 *lifted = COLUMN(out, word.poly, 0);
#if WIDTH == 1
    // Only a digit of one prime is ever peeled. Repeating the earlier peels costs less than a launch.
    if (digit->peeled > 0 || digit->is_low) {
        GLOBAL const u64 *low = table + digit->low, *rest = table + digit->rest;
        u64 left = *x;
        for (u32 k = 0; k < (u32)digit->peeled; k++) {
            left = convert_single(rest, 0, convert_single(low, 0, left, false, 0), true, left);
        }
        if (digit->is_low) {
            left = convert_single(low, 0, left, false, 0);
        }
        for (u32 j = 0; j < target_count(lift); j++) {
            lifted[(u64)j << shape.log_degree] = convert_single(lift, j, left, false, 0);
        }
        return;
    }
#endif
    convert_word(lift, lifted, x, 0, 0, shape.log_degree);
}
