// Checks the Kyber core against schoolbook, and prints the cycles of a product.

#include "Vkyber_core.h"
#include "bench.hpp"

namespace {

constexpr Word Q = 3329;

Words schoolbook(const Words& a, const Words& b) {
    Words product(256);
    for (unsigned i = 0; i < 256; i++) {
        for (unsigned j = 0; j < 256; j++) product[(i + j) % 256] += a[i] * (i + j < 256 ? b[j] : Q - b[j]);
    }
    for (Word& word : product) word %= Q;
    return product;
}

struct Kyber : Bench<Vkyber_core> {
    void load(unsigned part, const Words& words, unsigned odd) {
        core.part_i = part;
        core.load_words_i = 1;
        for (unsigned row = 0; row < 128 / UNITS; row++) {
            core.row_i = row;
            for (unsigned unit = 0; unit < UNITS; unit++) put(core.words_i, unit, 12, words[2 * (row * UNITS + unit) + odd]);
            tick();
        }
        core.load_words_i = 0;
    }

    unsigned check(const Words& a, const Words& b) {
        load(0, b, 1);
        load(1, b, 0);
        load(2, a, 0);
        load(3, a, 1);
        const unsigned cycles = run();
        const Words expected = schoolbook(a, b);
        for (unsigned i = 0; i < 256; i++) {
            core.part_i = 1 + i % 2;
            core.row_i = i / 2 / UNITS;
            tick();
            CHECK(get(core.words_o, i / 2 % UNITS, 12) == expected[i]);
        }
        return cycles;
    }
};

}  // namespace

int main() {
    Kyber bench;
    const unsigned cycles = bench.check(Words(256, Q - 1), Words(256, Q - 1));
    for (unsigned trial = 0; trial < 20; trial++) {
        bench.start();
        for (unsigned cycle = 0; cycle < trial * cycles / 20; cycle++) bench.tick();
        CHECK(bench.core.busy_o);
        bench.reset();
        CHECK(bench.check(random_words(256, Q), random_words(256, Q)) == cycles);
    }
    std::printf("%u\n", cycles);
}
