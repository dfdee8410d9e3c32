// The iterative core as a Vitis RTL kernel, in place of the HLS transform. hls/src/interface.hpp
// specifies its arguments, tables and status. A limb's twiddles are loaded once for all its polynomials.
//
// The ports have the names that Vivado's packager infers interfaces from.
module ringmill_transform #(
    // 8, 16 or 32.
    parameter int UNITS = 8,
    parameter int MAX_LOG_N = 16
) (
    input logic ap_clk,
    input logic ap_rst_n,

    input  logic [ 7:0] s_axi_control_awaddr,
    input  logic        s_axi_control_awvalid,
    output logic        s_axi_control_awready,
    input  logic [31:0] s_axi_control_wdata,
    input  logic [ 3:0] s_axi_control_wstrb,
    input  logic        s_axi_control_wvalid,
    output logic        s_axi_control_wready,
    output logic [ 1:0] s_axi_control_bresp,
    output logic        s_axi_control_bvalid,
    input  logic        s_axi_control_bready,
    input  logic [ 7:0] s_axi_control_araddr,
    input  logic        s_axi_control_arvalid,
    output logic        s_axi_control_arready,
    output logic [31:0] s_axi_control_rdata,
    output logic [ 1:0] s_axi_control_rresp,
    output logic        s_axi_control_rvalid,
    input  logic        s_axi_control_rready,

    output logic [ 63:0] m_axi_gmem_araddr,
    output logic [  7:0] m_axi_gmem_arlen,
    output logic [  2:0] m_axi_gmem_arsize,
    output logic [  1:0] m_axi_gmem_arburst,
    output logic         m_axi_gmem_arvalid,
    input  logic         m_axi_gmem_arready,
    input  logic [511:0] m_axi_gmem_rdata,
    input  logic [  1:0] m_axi_gmem_rresp,
    input  logic         m_axi_gmem_rlast,
    input  logic         m_axi_gmem_rvalid,
    output logic         m_axi_gmem_rready,
    output logic [ 63:0] m_axi_gmem_awaddr,
    output logic [  7:0] m_axi_gmem_awlen,
    output logic [  2:0] m_axi_gmem_awsize,
    output logic [  1:0] m_axi_gmem_awburst,
    output logic         m_axi_gmem_awvalid,
    input  logic         m_axi_gmem_awready,
    output logic [511:0] m_axi_gmem_wdata,
    output logic [ 63:0] m_axi_gmem_wstrb,
    output logic         m_axi_gmem_wlast,
    output logic         m_axi_gmem_wvalid,
    input  logic         m_axi_gmem_wready,
    input  logic [  1:0] m_axi_gmem_bresp,
    input  logic         m_axi_gmem_bvalid,
    output logic         m_axi_gmem_bready
);
  localparam int WIDTH = 60, MIN_LOG_N = 10;
  localparam int ROW_BITS = MAX_LOG_N - $clog2(UNITS);
  localparam int ROW_BEATS = UNITS / 8;
  localparam logic [2:0] OK = 3'd0, BAD_MODE = 3'd1, BAD_DEGREE = 3'd2, BAD_COUNT = 3'd3, BAD_MODULUS = 3'd4, BUS_ERROR = 3'd5;

  if (UNITS < 8 || MAX_LOG_N > 18) begin : gen_refused
    $error("the kernel needs at least 8 units, and n of at most 2^18");
  end

  // A pointer takes three words and a scalar two, as Vitis HLS lays them out.
  logic [32*32-1:0] arguments;
  logic [57:0] source, target, twiddle_table, status;
  logic [31:0] mode, log_degree, polys, limbs;
  logic [31:0] source_offset, source_stride, target_offset, target_stride, table_offset, table_stride;
  logic running;

  assign {source, target} = {arguments[6+:58], arguments[96+6+:58]};
  assign {twiddle_table, status} = {arguments[2*96+6+:58], arguments[3*96+6+:58]};
  assign {mode, log_degree, polys, limbs} = {arguments[384+:32], arguments[448+:32], arguments[512+:32], arguments[576+:32]};
  assign {source_offset, source_stride, target_offset} = {arguments[640+:32], arguments[704+:32], arguments[768+:32]};
  assign {target_stride, table_offset, table_stride} = {arguments[832+:32], arguments[896+:32], arguments[960+:32]};

  typedef enum logic [3:0] {IDLE, CHECK, MODULUS, TWIDDLES, LOAD, COMPUTE, STORE, NEXT, REPORT, DONE} state_e;
  state_e state_q, state_d;

  control_registers u_control (
      .clk_i(ap_clk), .rst_ni(ap_rst_n),
      .awaddr_i(s_axi_control_awaddr), .awvalid_i(s_axi_control_awvalid), .awready_o(s_axi_control_awready),
      .wdata_i(s_axi_control_wdata), .wstrb_i(s_axi_control_wstrb), .wvalid_i(s_axi_control_wvalid),
      .wready_o(s_axi_control_wready), .bvalid_o(s_axi_control_bvalid), .bready_i(s_axi_control_bready),
      .araddr_i(s_axi_control_araddr), .arvalid_i(s_axi_control_arvalid), .arready_o(s_axi_control_arready),
      .rdata_o(s_axi_control_rdata), .rvalid_o(s_axi_control_rvalid), .rready_i(s_axi_control_rready),
      .arguments_o(arguments), .running_o(running), .done_i(state_q == DONE)
  );
  assign {s_axi_control_bresp, s_axi_control_rresp} = '0;

  // Each state's work starts in its first cycle, and ends with `moved` or the core's done.
  logic entered_q, reading, writing, moved, beat_moves, row_moves, core_done, core_error, unused_busy, loads_q, loads_twiddles_q;
  logic [2:0] code_q;
  logic [15:0] limb_beats_q, count, beat_q, unanswered_q;
  logic [16:0] polys_left_q, limbs_left_q;
  logic [31:0] source_q, target_q, table_q, limb_q;
  logic [33:0] rows_q;
  logic [57:0] first;
  logic [5:0] page_beat_q;
  logic [63:0] q_q;

  assign reading = state_q == MODULUS || state_q == TWIDDLES || state_q == LOAD;
  assign writing = state_q == STORE || state_q == REPORT;
  assign count = state_q == MODULUS || state_q == REPORT ? 16'd1 : limb_beats_q;
  assign beat_moves = m_axi_gmem_rvalid || (m_axi_gmem_wvalid && m_axi_gmem_wready);
  assign row_moves = beat_moves && beat_q % 16'(ROW_BEATS) == 16'(ROW_BEATS - 1);
  assign moved = !entered_q && beat_q == count && unanswered_q == '0;

  always_comb begin
    case (state_q)
      MODULUS, TWIDDLES: first = twiddle_table + 58'(table_q);
      LOAD: first = source + 58'(source_q);
      STORE: first = target + 58'(target_q);
      default: first = status;
    endcase

    state_d = state_q;
    case (state_q)
      IDLE: if (running) state_d = CHECK;
      CHECK: state_d = mode == '0 || code_q != OK ? REPORT : MODULUS;
      MODULUS: if (moved) state_d = TWIDDLES;
      TWIDDLES: if (moved) state_d = LOAD;
      LOAD: if (moved) state_d = COMPUTE;
      COMPUTE: if (core_done) state_d = core_error || code_q != OK ? REPORT : STORE;
      STORE: if (moved) state_d = NEXT;
      NEXT: state_d = code_q != OK ? REPORT : polys_left_q != 17'd1 ? LOAD : limbs_left_q != 17'd1 ? MODULUS : DONE;
      REPORT: if (moved) state_d = DONE;
      default: state_d = IDLE;
    endcase
  end

  always_ff @(posedge ap_clk) begin
    state_q <= state_d;
    entered_q <= state_d != state_q;
    // The arguments are written several cycles before the start.
    rows_q <= polys[16:0] * limbs[16:0];
    if (beat_moves) {beat_q, page_beat_q} <= {beat_q + 16'd1, page_beat_q + 6'd1};
    if (state_d != state_q) beat_q <= '0;
    if (entered_q) page_beat_q <= first[5:0];
    unanswered_q <= unanswered_q + 16'(m_axi_gmem_wvalid && m_axi_gmem_wready && m_axi_gmem_wlast) - 16'(m_axi_gmem_bvalid);

    if (state_q == IDLE) begin
      limb_beats_q <= 16'd1 << (log_degree[4:0] - 5'd3);
      {polys_left_q, limbs_left_q} <= {polys[16:0], limbs[16:0]};
      {source_q, target_q, table_q, limb_q} <= {source_offset, target_offset, table_offset, 32'd0};
      // Every size is one tile, so the modes for columns have no degree.
      if (mode == '0) code_q <= OK;
      else if (mode > 4) code_q <= BAD_MODE;
      else if (mode > 2 || log_degree < MIN_LOG_N || log_degree > MAX_LOG_N) code_q <= BAD_DEGREE;
      else code_q <= polys > 65536 || limbs > 65536 || rows_q == '0 || rows_q > 2 ** 20 ? BAD_COUNT : OK;
    end
    if (state_q == MODULUS && m_axi_gmem_rvalid) q_q <= m_axi_gmem_rdata[63:0];
    // The table's head is one beat, before the tile's twiddles.
    if (state_q == MODULUS && moved) {table_q, limb_q} <= {table_q + 32'd1, limb_q + 32'(limb_beats_q)};
    if (state_q == NEXT && polys_left_q != 17'd1) begin
      {source_q, target_q, polys_left_q} <= {source_q + source_stride, target_q + target_stride, polys_left_q - 17'd1};
    end else if (state_q == NEXT) begin
      {source_q, target_q, table_q} <= {source_offset + limb_q, target_offset + limb_q, table_q + table_stride - 32'd1};
      {polys_left_q, limbs_left_q} <= {polys[16:0], limbs_left_q - 17'd1};
    end

    if (state_q == COMPUTE && code_q == OK && (q_q[63:WIDTH] != '0 || (core_done && core_error))) code_q <= BAD_MODULUS;
    if ((m_axi_gmem_rvalid && m_axi_gmem_rresp[1]) || (m_axi_gmem_bvalid && m_axi_gmem_bresp[1])) code_q <= BUS_ERROR;
    if (!ap_rst_n) begin
      state_q <= IDLE;
      {entered_q, unanswered_q} <= '0;
    end
  end

  burst_addresses u_reads (
      .clk_i(ap_clk), .rst_ni(ap_rst_n), .start_i(entered_q && reading), .first_i(first), .count_i(count),
      .address_o(m_axi_gmem_araddr), .len_o(m_axi_gmem_arlen), .valid_o(m_axi_gmem_arvalid), .ready_i(m_axi_gmem_arready)
  );
  burst_addresses u_writes (
      .clk_i(ap_clk), .rst_ni(ap_rst_n), .start_i(entered_q && writing), .first_i(first), .count_i(count),
      .address_o(m_axi_gmem_awaddr), .len_o(m_axi_gmem_awlen), .valid_o(m_axi_gmem_awvalid), .ready_i(m_axi_gmem_awready)
  );

  // Incrementing bursts of whole beats.
  assign {m_axi_gmem_arsize, m_axi_gmem_arburst, m_axi_gmem_awsize, m_axi_gmem_awburst} = {2{3'd6, 2'd1}};
  assign {m_axi_gmem_rready, m_axi_gmem_bready, m_axi_gmem_wstrb} = '1;
  assign m_axi_gmem_wvalid = writing && !entered_q && beat_q != count;
  assign m_axi_gmem_wlast = page_beat_q == '1 || beat_q == count - 16'd1;

  // Beats gather into a row, which is loaded a cycle after its last. A store asks for the next row as
  // the last beat of this one leaves.
  logic [UNITS*WIDTH-1:0] gathered_q, stored;
  logic [ROW_BITS-1:0] row, loaded_row_q;
  logic [511:0] stored_beat;

  assign row = ROW_BITS'(beat_q / 16'(ROW_BEATS));

  always_ff @(posedge ap_clk) begin
    {loads_q, loads_twiddles_q, loaded_row_q} <= {row_moves && state_q == LOAD, row_moves && state_q == TWIDDLES, row};
    for (int unit = 0; unit < UNITS; unit++) begin
      if (beat_q % 16'(ROW_BEATS) == 16'(unit / 8)) gathered_q[unit*WIDTH+:WIDTH] <= m_axi_gmem_rdata[unit%8*64+:WIDTH];
    end
  end

  always_comb begin
    stored_beat = '0;
    for (int unit = 0; unit < UNITS; unit++) begin
      if (beat_q % 16'(ROW_BEATS) == 16'(unit / 8)) stored_beat[unit%8*64+:WIDTH] = stored[unit*WIDTH+:WIDTH];
    end
  end

  // Six rounds of ten bits give the twiddle format 60.
  assign m_axi_gmem_wdata = state_q != REPORT ? stored_beat
      : {64'd60, 64'(MAX_LOG_N), 64'(WIDTH), 64'(MAX_LOG_N), 64'(MIN_LOG_N), 64'(code_q), 64'd1, 64'h6c6c696d676e6972};

  iterative_core #(.WIDTH(WIDTH), .REDUCTION(MIN_LOG_N), .UNITS(UNITS), .MIN_LOG_N(MIN_LOG_N), .MAX_LOG_N(MAX_LOG_N)) u_core (
      .clk_i(ap_clk), .rst_ni(ap_rst_n), .log_n_i(log_degree[4:0]), .q_i(q_q[WIDTH-1:0]),
      .start_i(entered_q && state_q == COMPUTE), .mode_i(mode[1] ? ringmill_pkg::INVERSE : ringmill_pkg::FORWARD),
      .busy_o(unused_busy), .done_o(core_done), .error_o(core_error),
      .row_i(reading ? loaded_row_q : row + ROW_BITS'(row_moves)),
      .load_words_i(loads_q), .words_i(gathered_q), .load_twiddles_i(loads_twiddles_q), .twiddles_i(gathered_q), .words_o(stored)
  );

  // Reserved words, the low bits of pointers, and the bits above each word's 60.
  logic unused_inputs;
  assign unused_inputs = ^{arguments, m_axi_gmem_rdata, m_axi_gmem_rlast, m_axi_gmem_rresp[0], m_axi_gmem_bresp[0]};
endmodule
