// Checks the tiled core, and prints the cycles of a transform.

#include "Vtiled_core.h"
#include "bench.hpp"

namespace {

constexpr unsigned SIDE = 1u << LOG_SIDE, TILES = SIDE / 2;

// The word at an index of a tile, in a spectrum or among coefficients.
unsigned word_at(unsigned tile, unsigned index, bool spectrum) {
    return spectrum ? 2 * tile * SIDE + index : index / 2 * SIDE + 2 * tile + index % 2;
}

unsigned block_at(unsigned tile, unsigned index) {
    const unsigned inner = index % SIDE, row = 2 * tile + index / SIDE % 2;
    return index < 2 * SIDE || inner == 0 ? inner : ((SIDE + row - 1) << (31 - __builtin_clz(inner))) + inner;
}

struct Tiled : Bench<Vtiled_core> {
    unsigned cycles = 0;

    Words transform(const Ring& ring, Words words, bool inverse) {
        core.q_i = ring.q;
        core.inverse_i = inverse;
        for (unsigned index = 0; index < 4 * SIDE; index++) {
            core.index_i = index;
            core.load_words_i = index < SIDE;
            core.load_twiddles_i = 1;
            for (unsigned tile = 0; tile < TILES; tile++) {
                put_twiddle(core.twiddles_i, tile, ring.twiddle(block_at(tile, index), inverse), ring.q, WIDTH, REDUCTION);
                for (unsigned k = 0; k < 2 && index < SIDE; k++) put(core.words_i, 2 * tile + k, WIDTH, words[word_at(tile, 2 * index + k, inverse)]);
            }
            tick();
        }
        core.load_twiddles_i = 0;
        cycles = run();
        CHECK(!core.error_o);
        for (unsigned index = 0; index <= SIDE; index++) {
            core.index_i = index;
            tick();
            for (unsigned k = 0; k < SIDE && index > 0; k++) words[word_at(k / 2, 2 * (index - 1) + k % 2, !inverse)] = get(core.words_o, k, WIDTH);
        }
        return words;
    }
};

}  // namespace

int main() {
    Tiled bench;
    for (const bool largest : {false, true}) {
        const Ring ring(2 * LOG_SIDE, WIDTH, REDUCTION, largest);
        const Words x = random_words(SIDE * SIDE, ring.q), spectrum = bench.transform(ring, x, false);
        CHECK(spectrum == ring.forward(x));
        ring.check_values(x, spectrum);
        CHECK(bench.transform(ring, spectrum, true) == x);

        // The next ring starts after a refusal, and a reset in the middle of a run.
        bench.core.q_i = ring.q - SIDE;
        CHECK(bench.run() == 1 && bench.core.error_o);
        bench.core.q_i = ring.q;
        bench.start();
        for (unsigned cycle = 0; cycle < bench.cycles / 2; cycle++) bench.tick();
        CHECK(bench.core.busy_o);
        bench.reset();
    }
    std::printf("%u\n", bench.cycles);
}
