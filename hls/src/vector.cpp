// The vector kernel. Every mode is a sum of terms x * y, so one multiplier a lane serves them all.
// Five processes run side by side, a chunk of one term at a time.

#include "arithmetic.hpp"
#include "bus.hpp"

using namespace ringmill;

namespace {

struct VectorRun {
    uint32_t mode;
    Shape shape;
    // The limbs of `a` that make one result.
    uint32_t a_terms;
    Operand a, b, c, target, constants;
    Word scalar;

    bool combines() const { return mode == CARRY || mode == COMBINE || mode == COMBINE_ADD; }
    bool adds_c() const { return mode == ADD || mode == SUBTRACT || mode == MULTIPLY_ADD || mode == COMBINE_ADD; }
    bool reads_b() const { return mode == MULTIPLY || mode == MULTIPLY_ADD; }
    unsigned terms() const { return a_terms + adds_c(); }
    unsigned log_chunks() const { return shape.log_degree - MIN_LOG_DEGREE; }
    unsigned chunks() const { return shape.rows() << log_chunks(); }
    Word all_terms() const { return Word{chunks()} * terms(); }

    uint32_t beats_before(unsigned chunk) const { return (chunk & ((1u << log_chunks()) - 1)) * CHUNK_BEATS; }
    uint32_t start(const Operand& operand, unsigned chunk) const {
        return shape.start(operand, chunk >> log_chunks()) + beats_before(chunk);
    }
};

// Where a term's x is.
struct Read {
    bool from_c;
    uint32_t start;
};

// How a term is computed. Its y is `weight`, unless it comes from `b`.
struct Term {
    Barrett modulus;
    Word weight;
    bool from_b, first, last;
};

// Words of 60 bits pass through this modulus unchanged.
constexpr Barrett PASS_THROUGH = {Word{1} << MODULUS_BITS, MODULUS_BITS + 1, (Word{1} << 63) - 1};

Word weight_of(const VectorRun& run, bool is_c, const Beat& constants, Word listed) {
#pragma HLS inline
    const Word minus_one = word_of(constants, CONSTANT_MODULUS) - 1, factor = word_of(constants, CONSTANT_FACTOR);
    switch (run.mode) {
        case NEGATE: return minus_one;
        case SUBTRACT: return is_c ? minus_one : 1;
        case SCALE: return run.scalar;
        case WEIGH: return factor;
        case CARRY: return word_of(constants, CONSTANT_FRACTION);
        case COMBINE:
        case COMBINE_ADD: return is_c ? factor : listed;
        default: return 1;
    }
}

// Runs ahead of the others, and tells them each term.
void plan(const Beat* constants, VectorRun run, hls::stream<Read>& reads, hls::stream<Term>& terms) {
    unsigned chunk = 0, term = 0;
    for (Word count = 0; count < run.all_terms(); count++) {
#pragma HLS pipeline II = 8
#pragma HLS loop_tripcount min = 1 max = 1048576
        const unsigned row = chunk >> run.log_chunks();
        const bool is_c = term == run.a_terms, last = term + 1 == run.terms(), modular = run.mode > COPY;
        const uint32_t own = run.constants.offset + (run.mode == CARRY ? term : run.shape.limb(row)) * run.constants.stride;
        const Beat head = modular ? constants[own] : Beat(0);
        const bool is_listed = run.mode >= COMBINE && !is_c;
        const Word listed = is_listed ? word_of(constants[own + 1 + term / BEAT_WORDS], term % BEAT_WORDS) : 0;
        const Barrett modulus = {word_of(head, CONSTANT_MODULUS), static_cast<uint8_t>(word_of(head, CONSTANT_BITS)),
                                 word_of(head, CONSTANT_RECIPROCAL)};

        // When limbs combine, the term picks the limb of `a`, in place of the result's limb.
        const uint32_t moved = run.combines() ? (term - run.shape.limb(row)) * run.shape.limb_beats() : 0;
        reads.write({is_c, is_c ? run.start(run.c, chunk) : run.start(run.a, chunk) + moved});
        terms.write({modular ? modulus : PASS_THROUGH, weight_of(run, is_c, head, listed), run.reads_b() && !is_c, term == 0, last});
        term = last ? 0 : term + 1;
        chunk += last;
    }
}

void read_x(const Beat* a, const Beat* c, VectorRun run, hls::stream<Read>& reads, Beats& out) {
    for (Word count = 0; count < run.all_terms(); count++) {
#pragma HLS loop_tripcount min = 1 max = 1048576
        const Read read = reads.read();
        if (read.from_c) {
            read_beats(c, read.start, CHUNK_BEATS, out);
        } else if (run.mode != ZERO) {
            read_beats(a, read.start, CHUNK_BEATS, out);
        }
    }
}

void read_y(const Beat* b, VectorRun run, Beats& out) {
    for (unsigned chunk = 0; chunk < (run.reads_b() ? run.chunks() : 0); chunk++) {
#pragma HLS loop_tripcount min = 0 max = 1048576
        read_beats(b, run.start(run.b, chunk), CHUNK_BEATS, out);
    }
}

void compute(hls::stream<Term>& terms, Beats& xs, Beats& ys, VectorRun run, Beats& out) {
    Sums sums;
#pragma HLS array_partition variable = sums type = complete dim = 1
#pragma HLS bind_storage variable = sums type = ram_s2p impl = bram
    const bool carries = run.mode == CARRY;
    Term term = {};
    for (Word count = 0; count < run.all_terms() * CHUNK_BEATS; count++) {
#pragma HLS pipeline II = 1
#pragma HLS loop_tripcount min = 128 max = 134217728
#pragma HLS dependence variable = sums type = inter direction = RAW distance = CHUNK_BEATS dependent = true
        const unsigned beat = count % CHUNK_BEATS;
        if (beat == 0) term = terms.read();
        const Beat x = run.mode == ZERO ? Beat(0) : xs.read(), y = term.from_b ? ys.read() : Beat(0);
        Beat result = 0;
        for (unsigned lane = 0; lane < BEAT_WORDS; lane++) {
            const Word word = word_of(x, lane), before = term.first ? Word{carries} << 31 : sums[lane][beat];
            const Word weight = term.from_b ? word_of(y, lane) : term.weight;
            const Word sum = carries ? before + fraction(word, term.modulus.bits, weight)
                                     : subtract_if_above(before + barrett_product(word, weight, term.modulus), term.modulus.q);
            sums[lane][beat] = sum;
            if (term.last) set_word(result, lane, carries ? sum >> 32 : sum);
        }
        if (term.last) out.write(result);
    }
}

void write_sums(Beats& in, VectorRun run, Beat* target) {
    for (unsigned chunk = 0; chunk < run.chunks(); chunk++) {
#pragma HLS loop_tripcount min = 1 max = 1048576
        write_beats(in, target, run.start(run.target, chunk), CHUNK_BEATS);
    }
}

void run_terms(const Beat* a, const Beat* b, const Beat* c, Beat* target, const Beat* constants, VectorRun run) {
#pragma HLS dataflow
    hls::stream<Read> reads("reads");
    hls::stream<Term> terms("terms");
    Beats xs("xs"), ys("ys"), sums("sums");
    // `plan` can write a read some ten iterations before its term, which waits for card memory. If
    // `reads` filled first, the pipeline would stall with the term that `compute` needs still in it.
#pragma HLS stream variable = reads depth = 64
#pragma HLS stream variable = terms depth = 8
#pragma HLS stream variable = xs depth = STREAM_BEATS
#pragma HLS stream variable = ys depth = STREAM_BEATS
#pragma HLS stream variable = sums depth = STREAM_BEATS
    plan(constants, run, reads, terms);
    read_x(a, c, run, reads, xs);
    read_y(b, run, ys);
    compute(terms, xs, ys, run, sums);
    write_sums(sums, run, target);
}

}  // namespace

void ringmill_vector(const Beat* a, const Beat* b, const Beat* c, Beat* target, const Beat* constants, Beat* status,
                     uint32_t mode, uint32_t log_degree, uint32_t polys, uint32_t limbs, uint32_t terms,
                     uint32_t a_offset, uint32_t a_stride, uint32_t b_offset, uint32_t b_stride, uint32_t c_offset,
                     uint32_t c_stride, uint32_t target_offset, uint32_t target_stride, uint32_t constants_offset,
                     uint32_t constants_stride, uint64_t scalar) {
#pragma HLS interface mode = m_axi port = a bundle = gmem0 offset = slave max_read_burst_length = BURST_BEATS num_read_outstanding = OUTSTANDING_BURSTS num_write_outstanding = 1
#pragma HLS interface mode = m_axi port = c bundle = gmem0 offset = slave max_read_burst_length = BURST_BEATS num_read_outstanding = OUTSTANDING_BURSTS num_write_outstanding = 1
#pragma HLS interface mode = m_axi port = b bundle = gmem1 offset = slave max_read_burst_length = BURST_BEATS num_read_outstanding = OUTSTANDING_BURSTS num_write_outstanding = 1
#pragma HLS interface mode = m_axi port = target bundle = gmem2 offset = slave max_write_burst_length = BURST_BEATS num_write_outstanding = OUTSTANDING_BURSTS num_read_outstanding = 1
#pragma HLS interface mode = m_axi port = constants bundle = gmem3 offset = slave max_read_burst_length = BURST_BEATS num_read_outstanding = OUTSTANDING_BURSTS num_write_outstanding = 1
#pragma HLS interface mode = m_axi port = status bundle = gmem4 offset = slave num_read_outstanding = 1 num_write_outstanding = 1
    VectorRun run = {mode, {log_degree, polys, limbs}, 1,
                     {a_offset, a_stride}, {b_offset, b_stride}, {c_offset, c_stride},
                     {target_offset, target_stride}, {constants_offset, constants_stride}, scalar};
    if (run.combines()) run.a_terms = terms;
    StatusCode code = mode > COMBINE_ADD ? BAD_MODE : run.shape.check(MAX_LOG_DEGREE);
    if (code == OK && (run.a_terms - 1 >= MAX_COUNT || (mode == CARRY && limbs != 1))) code = BAD_COUNT;

    if (mode == DESCRIBE || code != OK) {
        report(status, mode == DESCRIBE ? OK : code, MAX_LOG_DEGREE);
    } else {
        run_terms(a, b, c, target, constants, run);
    }
}
