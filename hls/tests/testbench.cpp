// C simulation of the three kernels, against definitions in 128-bit integers.

#include <algorithm>
#include <vector>

#include "check.hpp"
#include "config.hpp"
#include "integers.hpp"

using namespace ringmill;

namespace {

using Memory = std::vector<Beat>;

// Primes that are 1 mod 2^19: one of 60 bits, and one of 23.
constexpr Word PRIMES[2] = {0xffffffffe400001, 7340033};

Memory to_memory(const Words& words) {
    Memory memory((words.size() + 7) / 8, Beat(0));
    for (size_t i = 0; i < words.size(); i++) memory[i / 8].range(i % 8 * 64 + 63, i % 8 * 64) = ap_uint<64>(words[i]);
    return memory;
}

Words to_words(const Memory& memory) {
    Words words(8 * memory.size());
    for (size_t i = 0; i < words.size(); i++) words[i] = memory[i / 8].range(i % 8 * 64 + 63, i % 8 * 64).to_uint64();
    return words;
}

// One limb for each modulus.
Words random_limbs(const Words& moduli, unsigned n) {
    Words words;
    for (const Word q : moduli) {
        for (const Word word : random_words(n, q)) words.push_back(word);
    }
    return words;
}

void append_table(Words& table, unsigned log_n, Word q, bool inverse, const Words& described) {
    const unsigned n = 1u << log_n, tile = std::min<Word>(n, Word{1} << described[STATUS_LOG_TILE]);
    const Word root = power(root_of_order(2 * n, q), inverse ? 2 * n - 1 : 1, q), format = described[STATUS_TWIDDLE_FORMAT];
    const Word factor = mul(inverse ? (q + 1) / 2 : 1, power(2, format, q), q);
    Words powers = {factor};
    while (powers.size() < n) powers.push_back(mul(powers.back(), root, q));
    const auto append = [&](unsigned block) {
        const Word w = powers[reversed(block, log_n)];
        table.push_back(block == 0 ? q : w);
        if (format == SHOUP_FORMAT) table.push_back((Double{w} << 64) / q);
    };
    for (unsigned block = 0; block < TABLE_HEAD_ENTRIES; block++) append(block);
    for (unsigned first = n / tile; first < 2 * n / tile; first++) {
        for (unsigned entry = 0; entry < tile; entry++) append(entry == 0 ? 0 : ((first - 1) << log2_of(entry)) + entry);
    }
}

void check_transform(unsigned log_n, unsigned polys, const Words& primes) {
    Memory status(1, Beat(0));
    ringmill_transform(nullptr, nullptr, nullptr, status.data(), DESCRIBE, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    const Words described = to_words(status);
    CHECK(described[STATUS_MAGIC] == MAGIC && described[STATUS_VERSION] == VERSION && described[STATUS_CODE] == OK);

    const unsigned n = 1u << log_n, limbs = primes.size(), stride = limbs * n / 8;
    const Words input = random_limbs(primes, n);
    // The input is broadcast, and each output has a beat of padding before it.
    Memory source = to_memory(input), target(polys * (stride + 1), Beat(0));
    for (const bool inverse : {false, true}) {
        Words entries;
        for (const Word q : primes) append_table(entries, log_n, q, inverse, described);
        const Memory table = to_memory(entries);
        std::vector<uint32_t> modes = {inverse ? INVERSE_TILES : FORWARD_TILES};
        if (log_n > LOG_TILE) modes.insert(modes.begin() + inverse, inverse ? INVERSE_COLUMNS : FORWARD_COLUMNS);
        for (const uint32_t mode : modes) {
            const bool in_place = inverse || mode != modes[0];
            ringmill_transform(in_place ? target.data() : source.data(), target.data(), table.data(), status.data(), mode, log_n,
                               polys, limbs, in_place, in_place ? stride + 1 : 0, 1, stride + 1, 0, table.size() / limbs);
        }
        const Words output = to_words(target);
        for (unsigned poly = 0; poly < polys; poly++) {
            const auto words = output.begin() + 8 * (poly * (stride + 1) + 1);
            CHECK(words[-1] == 0 && (!inverse || std::equal(input.begin(), input.end(), words)));
            for (unsigned sample = 0; !inverse && sample < 24 * limbs; sample++) {
                const unsigned limb = sample % limbs, position = generator() % n;
                CHECK(words[limb * n + position] == spectrum_at(&input[limb * n], log_n, position, primes[limb]));
            }
        }
    }
    CHECK(to_words(status) == described);
}

// Three beats for each modulus: its constants, then nine weights.
Words constants_of(const Words& moduli) {
    Words constants;
    for (const Word q : moduli) {
        const unsigned bits = 64 - __builtin_clzll(q);
        const auto reciprocal = [&](unsigned more) { return Word(((Double{1} << (bits + more)) - 1) / q); };
        constants.insert(constants.end(), {q, bits, reciprocal(62), generator() % q, reciprocal(31), 0, 0, 0});
        for (const Word weight : random_limbs({q}, 16)) constants.push_back(weight);
    }
    return constants;
}

void check_vector(uint32_t mode) {
    const unsigned log_n = 11, n = 1u << log_n;
    const Words sources = {PRIMES[0], PRIMES[1], 2, 3, 65537, Word{1} << 59, (Word{1} << 60) - 1, 1000, 17};
    const Words moduli = mode == CARRY ? sources : Words{(Word{1} << 60) - 1, Word{1} << 59, 2, PRIMES[1]};
    const unsigned limbs = mode == CARRY ? 1 : mode == SCALE ? 2 : moduli.size();
    const Words a = random_limbs(mode >= CARRY ? sources : moduli, n), b = random_limbs(moduli, n), c = random_limbs(moduli, n);
    const Words constants = constants_of(moduli);
    const Word scalar = (Word{1} << 59) - 1;
    Memory target = to_memory(c), status(1, Beat(0));
    ringmill_vector(to_memory(a).data(), to_memory(b).data(), target.data(), target.data(), to_memory(constants).data(), status.data(),
                    mode, log_n, 1, limbs, sources.size(), 0, 0, 0, 0, 0, 0, 0, 0, 0, 3, scalar);
    const Words output = to_words(target);
    for (unsigned i = 0; i < limbs * n; i++) {
        const Word q = moduli[i / n], *own = &constants[24 * (i / n)], factor = own[CONSTANT_FACTOR];
        Word combined = 0, fractions = Word{1} << 31;
        for (unsigned t = 0; mode >= CARRY && t < sources.size(); t++) {
            const Word y = a[t * n + i % n], *its = &constants[mode == CARRY ? 24 * t : 0];
            combined = (combined + mul(y, own[8 + t], q)) % q;
            fractions += Word((Double{y} << 32 >> its[CONSTANT_BITS]) * its[CONSTANT_FRACTION] >> 31);
        }
        const Word product = mul(a[i], b[i], q);
        const Word by_mode[] = {0, a[i], (q - a[i]) % q, (a[i] + c[i]) % q, (a[i] + q - c[i]) % q, product, (product + c[i]) % q,
                                mul(a[i], scalar, q), mul(a[i], factor, q), fractions >> 32, combined, (combined + mul(c[i], factor, q)) % q};
        CHECK(output[i] == by_mode[mode - ZERO]);
    }
    CHECK(status[0] == 0);
}

void check_permute(unsigned log_n, unsigned element, unsigned inverse, unsigned shift) {
    const unsigned n = 1u << log_n;
    CHECK(element * inverse % (2 * n) == 1);
    const Words primes = {PRIMES[0], PRIMES[1]};
    Words input = random_limbs(primes, n);
    std::fill_n(input.begin(), 16, 0);
    for (const uint32_t mode : {ON_COEFFICIENTS, ON_SPECTRUM}) {
        Memory target(2 * n / 8), status(1);
        ringmill_permute(to_memory(input).data(), target.data(), to_memory(constants_of(primes)).data(), status.data(), mode, log_n, 1, 2,
                         0, 0, 0, 0, 0, 3, mode == ON_SPECTRUM ? element : inverse, mode == ON_SPECTRUM ? 0 : shift);
        const Words output = to_words(target);
        for (unsigned limb = 0; limb < 2; limb++) {
            const Word *in = &input[limb * n], *out = &output[limb * n], q = primes[limb];
            for (unsigned i = 0; i < n; i++) {
                const unsigned degree = (i * element + shift) % (2 * n);
                CHECK(mode == ON_SPECTRUM ? out[reversed(i, log_n)] == in[reversed((2 * i + 1) * element % (2 * n) / 2, log_n)]
                                          : out[degree % n] == (degree < n ? in[i] : (q - in[i]) % q));
            }
        }
    }
}

// A refused run touches no pointer but `status`.
void check_refusals() {
    struct Case {
        uint32_t mode, log_n, polys, limbs;
        StatusCode code;
    };
    for (const Case c : {Case{99, 10, 1, 1, BAD_MODE}, {1, 9, 1, 1, BAD_DEGREE}, {1, 19, 1, 1, BAD_DEGREE}, {1, 10, 0, 1, BAD_COUNT},
                         {1, 10, 1, MAX_COUNT + 1, BAD_COUNT}, {1, 10, MAX_COUNT, MAX_COUNT, BAD_COUNT}}) {
        Memory status(3, Beat(0));
        ringmill_transform(nullptr, nullptr, nullptr, &status[0], c.mode, c.log_n, c.polys, c.limbs, 0, 0, 0, 0, 0, 0);
        ringmill_permute(nullptr, nullptr, nullptr, &status[1], c.mode, c.log_n, c.polys, c.limbs, 0, 0, 0, 0, 0, 0, 1, 0);
        ringmill_vector(nullptr, nullptr, nullptr, nullptr, nullptr, &status[2], c.mode, c.log_n, c.polys, c.limbs, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
        for (unsigned kernel = 0; kernel < 3; kernel++) CHECK(to_words(status)[8 * kernel + STATUS_CODE] == c.code);
    }
}

}  // namespace

int main() {
    for (unsigned log_n = MIN_LOG_DEGREE; log_n <= MAX_TRANSFORM_LOG_DEGREE; log_n++) {
        if (log_n <= 12) {
            check_transform(log_n, 2, {PRIMES[0], PRIMES[1]});
        } else {
            check_transform(log_n, 1, {PRIMES[0]});
        }
    }
    for (uint32_t mode = ZERO; mode <= COMBINE_ADD; mode++) check_vector(mode);
    check_permute(10, 3, 683, 1030);
    check_permute(12, 8191, 8191, 0);
    check_refusals();
    std::printf("testbench: %u units, %s, tiles of 2^%u: all results right\n", UNITS, MONTGOMERY ? "Montgomery" : "Shoup", LOG_TILE);
}
