// Build parameters, and the sizes of the on-chip memories that follow from them.
#pragma once

#include "interface.hpp"

#ifndef RINGMILL_UNITS
#define RINGMILL_UNITS 16
#endif
#ifndef RINGMILL_MONTGOMERY
#define RINGMILL_MONTGOMERY 0
#endif
#ifndef RINGMILL_LOG_TILE
#define RINGMILL_LOG_TILE 16
#endif

namespace ringmill {

constexpr unsigned log2_of(unsigned x) { return 31 - __builtin_clz(x); }
constexpr unsigned smaller(unsigned a, unsigned b) { return a < b ? a : b; }

// Butterflies a cycle in each transform compute unit.
constexpr unsigned UNITS = RINGMILL_UNITS;
constexpr unsigned LOG_UNITS = log2_of(UNITS);
static_assert(UNITS == 1u << LOG_UNITS && UNITS <= 32, "RINGMILL_UNITS must be 1, 2, 4, 8, 16 or 32");

// Montgomery's reduction, a word of ten bits a round, in place of Shoup's product.
constexpr bool MONTGOMERY = RINGMILL_MONTGOMERY;
constexpr unsigned TWIDDLE_WORDS = MONTGOMERY ? 1 : 2;

// A tile is the longest transform that runs on chip. Two more stages run on columns, in another pass.
constexpr unsigned LOG_TILE = RINGMILL_LOG_TILE;
constexpr unsigned MAX_COLUMN_STAGES = 2;
constexpr unsigned MAX_TRANSFORM_LOG_DEGREE = smaller(LOG_TILE + MAX_COLUMN_STAGES, MAX_LOG_DEGREE);
static_assert(LOG_TILE >= MIN_LOG_DEGREE && LOG_TILE <= 16, "RINGMILL_LOG_TILE must be from 10 to 16");

// The cycles from a butterfly's read to its write that the schedule allows for.
constexpr unsigned PIPELINE_LATENCY = 48;
// A pragma's option is a number or a constant's name: Vitis documents no expression there.
constexpr unsigned WRITE_TO_READ_CYCLES = PIPELINE_LATENCY + 1;

// Words that move between a beat and the banks in a cycle.
constexpr unsigned MOVED_WORDS = smaller(BEAT_WORDS, UNITS);

// Streams work in chunks of the shortest limb: two bursts of 4 KiB.
constexpr unsigned CHUNK_WORDS = 1u << MIN_LOG_DEGREE;
constexpr unsigned CHUNK_BEATS = CHUNK_WORDS / BEAT_WORDS;
constexpr unsigned BURST_BEATS = 64;
constexpr unsigned OUTSTANDING_BURSTS = 4;
constexpr unsigned STREAM_BEATS = 2 * BURST_BEATS;

// Banks. Every dimension but the last is partitioned, and each bank has one read and one write port.
constexpr unsigned TILE_DEPTH = (1u << LOG_TILE) / (2 * UNITS);
using Tile = Word[2][UNITS][TILE_DEPTH];
using PingPong = Word[2][UNITS][2 * TILE_DEPTH];
using TileTwiddles = Word[TWIDDLE_WORDS][UNITS][2 * TILE_DEPTH];
using Columns = Word[1u << MAX_COLUMN_STAGES][MOVED_WORDS][CHUNK_WORDS / MOVED_WORDS];
using Sums = Word[BEAT_WORDS][CHUNK_BEATS];
using WholeLimb = Word[BEAT_WORDS][(1u << MAX_LOG_DEGREE) / BEAT_WORDS];

// The most limbs in one run: as many of the shortest as fill the card.
constexpr unsigned MAX_ROWS = 1u << 20;

}  // namespace ringmill
