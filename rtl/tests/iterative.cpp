// Checks the iterative core at every n that it was built for, and prints the cycles of the largest.

#include "Viterative_core.h"
#include "bench.hpp"

namespace {

enum Mode { FORWARD, INVERSE, POINTWISE, NO_MODE };

struct Iterative : Bench<Viterative_core> {
    Iterative() { core.load_twiddles_i = 0; }

    void configure(unsigned log_n, Word q) {
        core.log_n_i = log_n;
        core.q_i = q;
        tick();
    }

    // Sends each row's words through `set(unit, index)`, while `enable` is high.
    template <typename Set>
    void load(CData& enable, Set set) {
        enable = 1;
        for (unsigned row = 0; row < (1u << core.log_n_i) / UNITS; row++) {
            core.row_i = row;
            for (unsigned unit = 0; unit < UNITS; unit++) set(unit, row * UNITS + unit);
            tick();
        }
        enable = 0;
    }

    void load_words(const Words& words) {
        load(core.load_words_i, [&](unsigned unit, unsigned index) { put(core.words_i, unit, WIDTH, words[index]); });
    }

    template <typename Twiddle>
    unsigned compute(Mode mode, Twiddle twiddle) {
        load(core.load_twiddles_i, [&](unsigned unit, unsigned index) {
            put_twiddle(core.twiddles_i, unit, twiddle(index), core.q_i, WIDTH, REDUCTION);
        });
        core.mode_i = mode;
        const unsigned cycles = run();
        CHECK(!core.error_o);
        return cycles;
    }

    Words store() {
        Words words;
        for (unsigned row = 0; row < (1u << core.log_n_i) / UNITS; row++) {
            core.row_i = row;
            tick();
            for (unsigned unit = 0; unit < UNITS; unit++) words.push_back(get(core.words_o, unit, WIDTH));
        }
        return words;
    }
};

unsigned check_ring(Iterative& bench, const Ring& ring) {
    const unsigned n = 1u << ring.log_n;
    const Words x = random_words(n, ring.q), factors = random_words(n, ring.q);
    bench.configure(ring.log_n, ring.q);
    bench.load_words(x);
    const unsigned cycles = bench.compute(FORWARD, [&](unsigned block) { return ring.twiddle(block, false); });
    Words spectrum = bench.store();
    CHECK(spectrum == ring.forward(x));
    ring.check_values(x, spectrum);

    bench.compute(POINTWISE, [&](unsigned index) { return factors[index]; });
    for (unsigned i = 0; i < n; i++) spectrum[i] = mul(spectrum[i], factors[i], ring.q);
    CHECK(bench.store() == spectrum);

    CHECK(bench.compute(INVERSE, [&](unsigned block) { return ring.twiddle(block, true); }) == cycles);
    const Words product = bench.store();
    CHECK(*std::max_element(product.begin(), product.end()) < ring.q && ring.forward(product) == spectrum);
    return cycles;
}

void check_refusals(Iterative& bench, const Ring& ring) {
    const Words before = bench.store();
    const auto refuses = [&](unsigned log_n, Word q, Mode mode) {
        bench.configure(log_n, q);
        bench.core.mode_i = mode;
        return bench.run() == 1 && bench.core.error_o;
    };
    for (const unsigned log_n : {0, MIN_LOG_N - 1, MAX_LOG_N + 1, 31}) CHECK(refuses(log_n, ring.q, FORWARD));
    for (const Word q : {Word{0}, Word{1}, ring.q - 1, ring.q - (1u << (ring.log_n - 1))}) CHECK(refuses(ring.log_n, q, FORWARD));
    CHECK(refuses(ring.log_n, ring.q, NO_MODE));
    CHECK(bench.store() == before);
}

}  // namespace

int main() {
    Iterative bench;
    for (unsigned log_n = MIN_LOG_N; log_n <= MAX_LOG_N; log_n++) {
        for (const bool largest : {false, true}) check_ring(bench, Ring(log_n, WIDTH, REDUCTION, largest));
    }
    const Ring ring(MAX_LOG_N, WIDTH, REDUCTION, true);
    check_refusals(bench, ring);

    bench.core.mode_i = FORWARD;
    bench.start();
    for (unsigned cycle = 0; cycle < 40; cycle++) bench.tick();
    CHECK(bench.core.busy_o);
    bench.reset();
    CHECK(!bench.core.error_o);
    std::printf("%u\n", check_ring(bench, ring));
}
