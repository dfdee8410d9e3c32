// One pass of the forward transform over a field, in place.
KERNEL field_forward(Pass pass, Modulus p, ELEMENTS table, GLOBAL Element *batch) {
    SHARED u64 shared[WORDS * PLANE];
    Element x[RADIX];
    int layout = coalesced(layout_of(pass, rounds(pass) - 1));
    load(x, batch, table, pass, layout, p);
#pragma unroll 1
    for (int round = rounds(pass) - 1; round >= 0; round--) {
        exchange(x, shared, layout, layout_of(pass, round));
        layout = layout_of(pass, round);
#pragma unroll
        for (int bit = LOG_RADIX - 1; bit >= 0; bit--) {
            if (has_stage(pass, round, bit)) {
                apply_twiddles(x, table, pass, layout, bit, p);
                add_and_subtract(x, bit, p);
            }
        }
    }
    twist_if_due(x, table, pass, p);
    exchange(x, shared, layout, coalesced(layout));
    store(batch, x, pass, coalesced(layout));
}
