// The arguments of a transform run, which its two passes share.
#pragma once

#include "arithmetic.hpp"
#include "bus.hpp"

namespace ringmill {

constexpr unsigned TABLE_HEAD_BEATS = TABLE_HEAD_ENTRIES * TWIDDLE_WORDS / BEAT_WORDS;

struct TransformRun {
    Shape shape;
    Operand source;
    Operand target;
    Operand table;
    bool inverse;

    unsigned log_tile() const { return smaller(shape.log_degree, LOG_TILE); }
    unsigned tile_beats() const { return (1u << log_tile()) / BEAT_WORDS; }
    // The stages above the tiles. A limb has 2^column_stages tiles.
    unsigned column_stages() const { return shape.log_degree - log_tile(); }
    uint32_t table_start(unsigned row) const { return table.offset + shape.limb(row) * table.stride; }
};

}  // namespace ringmill
