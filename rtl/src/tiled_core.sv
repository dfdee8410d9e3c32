// A transform of n = SIDE^2 words, or its inverse, as two passes of SIDE-point transforms with a
// transpose between them. Word i is at row i / SIDE and column i mod SIDE.
//
// Each of SIDE/2 tiles holds two lines of the square and runs their stages with constant geometry,
// which moves the line's number from the bottom of a word's index to the top:
//
//   coefficients   tile column/2, index {row, column mod 2}
//   after a pass                  index {column mod 2, row}
//   transposed     tile row/2,    index {column, row mod 2}
//   spectrum                      index {row mod 2, column}, in bit-reversed order
//
// The second pass uses each row's own twiddles, so there is no product between the passes. Counting
// blocks as a heap, a tile's twiddle b < SIDE is that of block b, and its twiddle
// {1, row mod 2, 2^s + j} that of block (SIDE + row) * 2^s + j. Inverse twiddles are halved inverses.
module tiled_core #(
    parameter int WIDTH = 32,
    parameter int REDUCTION = 17,
    parameter int LOG_SIDE = 8,
    localparam int TILES = 2 ** (LOG_SIDE - 1),
    localparam int TWIDDLE_BITS = ringmill_pkg::twiddle_bits(WIDTH, REDUCTION)
) (
    input logic clk_i,
    input logic rst_ni,

    // These hold still until done. A start with an unsupported q is done at once, with the error set.
    input  logic [WIDTH-1:0] q_i,
    input  logic             inverse_i,
    input  logic             start_i,
    output logic             busy_o,
    output logic             done_o,
    output logic             error_o,

    // While not busy, for all tiles at once: words 2 * index and the next are loaded, or appear two
    // cycles later; or twiddle `index` is loaded.
    input  logic [          LOG_SIDE+1:0] index_i,
    input  logic                          load_words_i,
    input  logic [     TILES*2*WIDTH-1:0] words_i,
    input  logic                          load_twiddles_i,
    input  logic [TILES*TWIDDLE_BITS-1:0] twiddles_i,
    output logic [     TILES*2*WIDTH-1:0] words_o
);
  localparam int TILE_BITS = LOG_SIDE - 1;
  localparam int PAIR = 2 * WIDTH;
  // The memory, the tile's output register and the butterfly. The transpose is padded to the same.
  localparam int BUTTERFLY = ringmill_pkg::butterfly_latency(WIDTH, REDUCTION);
  localparam int LATENCY = 2 + BUTTERFLY;

  if (LOG_SIDE < 2 || BUTTERFLY <= TILE_BITS) begin : gen_refused
    $error("LOG_SIDE must be from 2 to the butterfly's latency");
  end

  // Three phases: a pass, the transpose, a pass. Each is one run of the sequencer.
  logic [1:0] phase_q;
  logic supported, starts, running, finished, refused_q, transposing, on_rows, half_q, write, write_odd;
  logic [4:0] read_pass, stage;
  logic [LOG_SIDE:0] read_step, write_step;

  assign supported = q_i[WIDTH-1:1] != '0 && (q_i & ~({WIDTH{1'b1}} << 2 * LOG_SIDE & {WIDTH{1'b1}} << REDUCTION)) == WIDTH'(1);
  assign busy_o = running || finished;
  assign starts = start_i && !busy_o;
  assign transposing = phase_q == 2'd1;
  assign on_rows = (phase_q == 2'd2) != inverse_i;

  always_ff @(posedge clk_i) begin
    refused_q <= 1'b0;
    if (starts) {phase_q, refused_q, error_o} <= {2'd0, !supported, !supported};
    if (finished) {phase_q, half_q} <= {phase_q + 2'd1, half_q ^ write_odd};
    if (!rst_ni) {refused_q, error_o, half_q} <= '0;
  end

  logic last_finished_q;
  always_ff @(posedge clk_i) last_finished_q <= rst_ni && finished && phase_q == 2'd2;
  assign done_o = last_finished_q || refused_q;

  sequencer #(.STEP_BITS(LOG_SIDE + 1), .LATENCY(LATENCY)) u_sequencer (
      .clk_i, .rst_ni, .start_i((starts && supported) || (finished && phase_q != 2'd2)),
      .steps_i((LOG_SIDE + 1)'(2 ** LOG_SIDE)), .last_pass_i(transposing ? 5'd0 : 5'(LOG_SIDE - 1)),
      .busy_o(running), .done_o(finished), .read_pass_o(read_pass), .read_step_o(read_step),
      .write_o(write), .write_odd_o(write_odd), .write_step_o(write_step)
  );

  // In stage s, the low s bits of the step are the block, and the next is the line.
  logic [LOG_SIDE-1:0] blocks, step;
  logic [LOG_SIDE+1:0] twiddle_index;

  assign stage = inverse_i ? 5'(LOG_SIDE - 1) - read_pass : read_pass;
  assign blocks = LOG_SIDE'(1) << stage;
  assign step = read_step[LOG_SIDE-1:0];
  assign twiddle_index = busy_o ? {on_rows, on_rows && |(step & blocks), blocks | (step & (blocks - 1'b1))} : index_i;

  // In step {k, b} of the transpose, tiles t and t ^ k trade a pair, through one exchange for each bit of k.
  // Tile t's pair enters a level as lane `level * TILES + t`.
  for (genvar lane = 0; lane < (TILE_BITS + 1) * TILES; lane++) begin : gen_lanes
    logic [PAIR-1:0] pair;
  end

  for (genvar level = 0; level < TILE_BITS; level++) begin : gen_levels
    logic swap;
    delay #(.WIDTH(1), .CYCLES(2 + level)) u_swap (.clk_i, .data_i(step[level+1]), .data_o(swap));

    for (genvar i = 0; i < TILES / 2; i++) begin : gen_exchanges
      localparam int A = level * TILES + i + i / 2 ** level * 2 ** level;
      localparam int B = A + 2 ** level;
      exchange #(.WIDTH(PAIR)) u_exchange (
          .clk_i, .swap_i(swap), .a_i(gen_lanes[A].pair), .b_i(gen_lanes[B].pair),
          .a_o(gen_lanes[A+TILES].pair), .b_o(gen_lanes[B+TILES].pair)
      );
    end
  end

  logic computing;
  assign computing = busy_o && !transposing;

  for (genvar t = 0; t < TILES; t++) begin : gen_tiles
    logic [TILE_BITS-1:0] sent_to, sent_from;
    logic [LOG_SIDE:0] read_index, write_index;
    logic [PAIR-1:0] pair, arrived;

    assign gen_lanes[t].pair = pair;
    assign words_o[t*PAIR+:PAIR] = pair;
    delay #(.WIDTH(PAIR), .CYCLES(BUTTERFLY - TILE_BITS)) u_padding (.clk_i, .data_i(gen_lanes[TILE_BITS*TILES+t].pair), .data_o(arrived));

    assign sent_to = TILE_BITS'(t) ^ read_step[LOG_SIDE-1:1];
    assign sent_from = TILE_BITS'(t) ^ write_step[LOG_SIDE-1:1];

    always_comb begin
      read_index  = {index_i[LOG_SIDE-1:0], 1'b0};
      write_index = {index_i[LOG_SIDE-1:0], 1'b0};
      if (computing) begin
        read_index  = read_step << inverse_i;
        write_index = write_step << !inverse_i;
      end else if (busy_o) begin
        read_index  = inverse_i ? {sent_to, read_step[0], 1'b0} : {read_step[0], sent_to, 1'b0};
        write_index = inverse_i ? {write_step[0], sent_from, 1'b0} : {sent_from, write_step[0], 1'b0};
      end
    end

    tile #(.WIDTH(WIDTH), .REDUCTION(REDUCTION), .INDEX_BITS(LOG_SIDE + 1)) u_tile (
        .clk_i, .q_i, .inverse_i,
        .computing_i(computing),
        .read_half_i(half_q ^ (busy_o && read_pass[0])),
        .read_index_i(read_index),
        .read_adjacent_i(!computing || inverse_i),
        .pair_o(pair),
        .write_i(write || (load_words_i && !busy_o)),
        .write_half_i(half_q ^ (busy_o && !write_odd)),
        .write_index_i(write_index),
        .write_adjacent_i(!computing || !inverse_i),
        .loading_i(!busy_o),
        .loaded_i(words_i[t*PAIR+:PAIR]),
        .arrived_i(arrived),
        .load_twiddle_i(load_twiddles_i && !busy_o),
        .twiddle_index_i(twiddle_index),
        .twiddle_i(twiddles_i[t*TWIDDLE_BITS+:TWIDDLE_BITS])
    );
  end
endmodule
