// One pass of the inverse transform over a field, in place.
KERNEL field_inverse(Pass pass, Modulus p, ELEMENTS table, GLOBAL Element *batch) {
    SHARED u64 shared[WORDS * PLANE];
    Element x[RADIX];
    int layout = coalesced(layout_of(pass, 0));
    load(x, batch, table, pass, layout, p);
    // A pass that twists has a cache line of columns, so it has loaded in the layout of round 0.
    twist_if_due(x, table, pass, p);
#pragma unroll 1
    for (int round = 0; round < rounds(pass); round++) {
        exchange(x, shared, layout, layout_of(pass, round));
        layout = layout_of(pass, round);
#pragma unroll
        for (int bit = 0; bit < LOG_RADIX; bit++) {
            if (has_stage(pass, round, bit)) {
                add_and_subtract(x, bit, p);
                apply_twiddles(x, table, pass, layout, bit, p);
            }
        }
    }
    exchange(x, shared, layout, coalesced(layout));
    store(batch, x, pass, coalesced(layout));
}
