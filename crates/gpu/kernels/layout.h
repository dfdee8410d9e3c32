// Which elements of a tile a thread holds, and where they wait in shared memory.
//
// A thread holds RADIX of them. In layout s they differ in LOG_RADIX bits of their index in the tile,
// from bit s up, and the thread's lane gives the other bits:
//
//     index = [ lane >> s | register | low s bits of the lane ]

#define RADIX (1 << LOG_RADIX)

#define EACH_REGISTER(i) _Pragma("unroll") for (int i = 0; i < RADIX; i++)

// The index of a lane's register 0.
DEVICE u32 first_index(u32 lane, int layout) {
    return (lane >> layout << (layout + LOG_RADIX)) | (lane & ((1u << layout) - 1));
}

// Shared memory serves 16 threads of 64-bit words at once, if their addresses differ in the low 4
// bits. In layout s < 4 those threads differ in index bits [0, s) and [s + LOG_RADIX, 4 + LOG_RADIX).
// Folding bit j + LOG_RADIX into bit j takes the second run to [s, 4), so no layout has a conflict.
// The map is linear over XOR, and needs no padding.
DEVICE u32 swizzle(u32 index) { return index ^ (index >> LOG_RADIX & 15); }

// Above its low 4 bits the constant has no bit in common with the thread's part, so it can be added,
// which is free in an address.
DEVICE u32 slot(int layout, int i) {
    u32 fixed = swizzle((u32)i << layout);
    return (swizzle(first_index(THREAD, layout)) ^ (fixed & 15)) + (fixed & ~15u);
}
