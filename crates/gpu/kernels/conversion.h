// Base conversion of one coefficient, by the formula of `Conversion`.
//
// A thread holds WIDTH <= 14 sources in registers, and takes more in several sweeps. With the addend
// that makes 15 products below 2^124, which leaves room in 128 bits for the overflow's term.
//
// A table is a Conversion, its Sources, then its Targets, each followed by one weight a source. It is
// padded, so that a sweep may read WIDTH weights where fewer are left; their words are zero.

typedef struct {
    u64 sources, targets;
} Conversion;

typedef struct {
    Shoup factor;
    u64 modulus;
    // 64 less the modulus's bits, and the reciprocal of `Source::fraction`.
    u32 shift, reciprocal;
} Source;

typedef struct {
    // The inverse is nonzero if every sum is below q * 2^64 and q is odd. The weights then carry a
    // factor 2^64, and Montgomery's reduction stands in for Barrett's at a third of the products.
    u64 modulus, inverse;
    Wide reciprocal;
    u64 overflow_weight, addend_weight;
} Target;

#define HALF ((u64)1 << 31)

DEVICE u32 source_count(GLOBAL const u64 *table) { return (u32)((GLOBAL const Conversion *)table)->sources; }

DEVICE u32 target_count(GLOBAL const u64 *table) { return (u32)((GLOBAL const Conversion *)table)->targets; }

DEVICE GLOBAL const Source *source_of(GLOBAL const u64 *table, u32 i) {
    return (GLOBAL const Source *)((GLOBAL const Conversion *)table + 1) + i;
}

DEVICE GLOBAL const Target *target_of(GLOBAL const u64 *table, u32 j) {
    u32 sources = source_count(table), words = sizeof(Target) / sizeof(u64) + sources;
    return (GLOBAL const Target *)((GLOBAL const u64 *)source_of(table, sources) + j * words);
}

// x * factor mod a. Its fraction of a is added to `fractions`.
DEVICE u64 scale_source(GLOBAL const Source *source, u64 x, u64 *fractions) {
    u64 y = subtract_if_above(shoup_lazy(x, source->factor, 0 - source->modulus), source->modulus);
    *fractions += (u64)(u32)(y << source->shift >> 32) * source->reciprocal >> 31;
    return y;
}

// What the sources from `first` on give to a target, with the overflow's and the addend's terms.
DEVICE u64 combine(GLOBAL const Target *target, u32 first, const u64 *y, u32 overflow, bool has_z, u64 z) {
    GLOBAL const u64 *weights = (GLOBAL const u64 *)(target + 1) + first;
    Wide sum = multiply_add(widen(0), overflow, target->overflow_weight);
#pragma unroll
    for (int i = 0; i < WIDTH; i++) {
        sum = multiply_add(sum, y[i], weights[i]);
    }
    if (has_z) {
        sum = multiply_add(sum, z, target->addend_weight);
    }
    u64 q = target->modulus;
    if (target->inverse != 0) {
        return subtract_if_above(montgomery_lazy(sum, q, target->inverse), q);
    }
    return barrett(sum, q, target->reciprocal);
}

// The pointers are to the coefficient in limb 0. `z` is the conversion's addend, and `plus` is added
// to the result as it is. Either may be null.
DEVICE void convert_word(GLOBAL const u64 *table, GLOBAL u64 *out, GLOBAL const u64 *input,
                         GLOBAL const u64 *z, GLOBAL const u64 *plus, u32 log_degree) {
    const u32 sources = source_count(table), targets = target_count(table);
    const u64 n = (u64)1 << log_degree;
    u64 fractions = HALF;
    for (u32 first = 0; first < sources; first += WIDTH) {
        u64 y[WIDTH];
#pragma unroll
        for (int i = 0; i < WIDTH; i++) {
            y[i] = first + i < sources ? input[(first + i) * n] : 0;
        }
#pragma unroll
        for (int i = 0; i < WIDTH; i++) {
            y[i] = scale_source(source_of(table, first + i < sources ? first + i : 0), y[i], &fractions);
        }
        const u32 overflow = first + WIDTH >= sources ? (u32)(fractions >> 32) : 0;
        const bool has_z = first == 0 && z != 0;
        GLOBAL const u64 *so_far = first == 0 ? plus : out;
#pragma unroll 1
        for (u32 j = 0; j < targets; j++) {
            GLOBAL const Target *target = target_of(table, j);
            u64 before = so_far != 0 ? so_far[j * n] : 0;
            u64 sum = combine(target, first, y, overflow, has_z, has_z ? z[j * n] : 0);
            out[j * n] = add_mod(sum, before, target->modulus);
        }
    }
}

// A thread of a conversion has a coefficient in all limbs, so its kernel is launched for one limb.
#define COLUMN(name, poly, limb) (ROW(name, poly, limb) + word.index)
