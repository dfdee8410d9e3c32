// One pass of a transform over a field. As in `tile.h`, a thread does LOG_RADIX stages in registers (a
// round), and the block regroups through shared memory. But here the arithmetic outweighs the
// indices, so sizes are arguments and the rounds are a loop: one small kernel serves every pass.
//
// A batch is one array of elements, and a stage pairs those whose positions differ in one bit. A
// block's tile has THREADS * RADIX elements, indexed by some of those bits:
//
//     position = [ block | index >> log_columns | block | low log_columns bits of the index ]
//                                               <----------------- later bits ---------------->

// As `Entry` on the host: what a pass does to the elements that it loads.
enum { KEEP, REDUCE, SCALE };

// The host writes this in `field/plan.rs`.
typedef struct {
    // The elements in the batch.
    u32 count, log_degree;
    // The pass has the stages of bits [later, later + stages).
    u32 later, stages, log_columns;
    // They are part of a transform, down the columns or along the rows, that starts at bit top - 1.
    // Its twiddles are at this place in the table. Unless it is on a coset, block 0's are 1.
    u32 top, twiddles, on_coset;
    // Where the twist's tables are, or 0 if the pass does not end at the rows.
    u32 twists;
    u32 entry;
} Pass;

// As TABLE, and only for the argument of a kernel: Oclgrind cannot run an inlined `restrict`.
#define ELEMENTS GLOBAL const Element *__restrict__

DEVICE int rounds(Pass pass) { return (pass.stages + LOG_RADIX - 1) / LOG_RADIX; }

// Rounds count from the last of the forward transform. The first may have fewer stages.
DEVICE int layout_of(Pass pass, int round) {
    int lowest = pass.log_columns + round * LOG_RADIX;
    return lowest < LOG_THREADS ? lowest : LOG_THREADS;
}

// A layout for global memory: this one, if RADIX neighbouring threads have neighbouring elements,
// which about fill a cache line.
DEVICE int coalesced(int layout) { return layout >= LOG_RADIX ? layout : LOG_THREADS; }

DEVICE u32 spread(Pass pass, u32 index) {
    return (index >> pass.log_columns << pass.later) | (index & ((1u << pass.log_columns) - 1));
}

// The position of a thread's register 0.
DEVICE u32 first_position(Pass pass, int layout) {
    u32 between = pass.later - pass.log_columns;
    u32 above = BLOCK >> between << (LOG_THREADS + LOG_RADIX + between);
    return above | (BLOCK & ((1u << between) - 1)) << pass.log_columns | spread(pass, first_index(THREAD, layout));
}

// The table's first element is R, which reduces, or R/n, which also scales an inverse transform.
DEVICE void load(Element *x, GLOBAL const Element *batch, GLOBAL const Element *table, Pass pass, int layout,
                 Modulus p) {
    const u32 first = first_position(pass, layout);
    EACH_REGISTER(i) {
        u32 position = first + spread(pass, (u32)i << layout);
        EACH_WORD(j) x[i].word[j] = 0;
        if (position < pass.count) {
            x[i] = batch[position];
        }
    }
    bool multiply = pass.entry == SCALE;
    if (pass.entry == REDUCE) {
        EACH_REGISTER(i) multiply |= !is_reduced(x[i], p);
    }
    if (multiply) {
        EACH_REGISTER(i) x[i] = product_of(x[i], table[0], p);
    }
}

DEVICE void store(GLOBAL Element *batch, const Element *x, Pass pass, int layout) {
    const u32 first = first_position(pass, layout);
    EACH_REGISTER(i) {
        u32 position = first + spread(pass, (u32)i << layout);
        if (position < pass.count) {
            batch[position] = x[i];
        }
    }
}

// Shared memory has a plane for each word of an element, so that it is accessed as in `tile.h`.
#define PLANE (THREADS * RADIX)

// One barrier is enough, since a thread overwrites only the slots that it has last read.
DEVICE void exchange(Element *x, IN_SHARED u64 *shared, int from, int to) {
    if (from != to) {
        EACH_REGISTER(i) {
            EACH_WORD(j) shared[j * PLANE + slot(from, i)] = x[i].word[j];
        }
    }
    BARRIER();
    if (from != to) {
        EACH_REGISTER(i) {
            EACH_WORD(j) x[i].word[j] = shared[j * PLANE + slot(to, i)];
        }
    }
}

// Whether a round has the stage of this bit of the register's number.
DEVICE bool has_stage(Pass pass, int round, int bit) {
    int stage = layout_of(pass, round) + bit - (int)pass.log_columns;
    return (stage >= round * LOG_RADIX) & (stage < (int)pass.stages);
}

// Multiplies the second element of each of that stage's pairs by its twiddle. In the stage with m
// blocks, that of block b is at m + b.
DEVICE void apply_twiddles(Element *x, GLOBAL const Element *table, Pass pass, int layout, int bit, Modulus p) {
    const u32 above = layout + bit - pass.log_columns + pass.later + 1, blocks = 1u << (pass.top - above);
    const u32 block = first_position(pass, layout) >> above & (blocks - 1);
    GLOBAL const Element *twiddles = table + pass.twiddles + blocks;
    if (block > 0 || pass.on_coset) {
        EACH_REGISTER(i) {
            if (i >> bit == 1) {
                x[i] = product_of(x[i], twiddles[block], p);
            }
        }
    }
    EACH_REGISTER(i) {
        if (i >> bit > 1 && (i >> bit & 1)) {
            x[i] = product_of(x[i], twiddles[(block + (i >> (bit + 1))) & (blocks - 1)], p);
        }
    }
}

DEVICE void add_and_subtract(Element *x, int bit, Modulus p) {
    EACH_REGISTER(i) {
        if (!(i >> bit & 1)) {
            Element first = x[i], second = x[i | 1 << bit];
            x[i] = sum_of(first, second, p);
            x[i | 1 << bit] = difference_of(first, second, p);
        }
    }
}

// In the layout of round 0.
DEVICE void twist_if_due(Element *x, GLOBAL const Element *table, Pass pass, Modulus p) {
    if (pass.twists) {
        u32 position = first_position(pass, layout_of(pass, 0)) & ((1u << pass.log_degree) - 1);
        twist(x, table + pass.twists, position, pass.log_degree, pass.later, p);
    }
}
