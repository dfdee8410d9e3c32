// Counts through passes of steps, and repeats the count LATENCY cycles later for the writes.
//
// A pass can want a row steps/2 cycles after the read that makes it. A pass too short for that to
// exceed the latency idles for the difference; a longer one runs straight into the next.
module sequencer #(
    parameter int STEP_BITS = 12,
    parameter int LATENCY = 18
) (
    input logic clk_i,
    input logic rst_ni,

    // Not while busy. The others must hold still until done.
    input logic                 start_i,
    input logic [STEP_BITS-1:0] steps_i,
    input logic [          4:0] last_pass_i,

    output logic                 busy_o,
    // For one cycle, after the last write.
    output logic                 done_o,
    output logic [          4:0] read_pass_o,
    output logic [STEP_BITS-1:0] read_step_o,
    output logic                 write_o,
    // Whether an odd number of passes has been written.
    output logic                 write_odd_o,
    output logic [STEP_BITS-1:0] write_step_o
);
  localparam int GAP_BITS = $clog2(LATENCY + 2);

  logic counting_q, reads, read_ends, write_ends;
  logic [4:0] write_pass_q;
  logic [GAP_BITS-1:0] gap_q, idle_q;
  // Unlike the data path, this is reset, so that nothing in flight is written afterwards.
  logic [LATENCY-1:0] in_flight_q;

  assign reads = counting_q && idle_q == '0;
  assign write_o = in_flight_q[LATENCY-1];
  assign write_odd_o = write_pass_q[0];
  assign read_ends = reads && read_step_o == steps_i - 1'b1;
  assign write_ends = write_o && write_step_o == steps_i - 1'b1;

  always_ff @(posedge clk_i) begin
    gap_q <= 32'(steps_i) / 2 > LATENCY ? '0 : GAP_BITS'(LATENCY + 1 - 32'(steps_i) / 2);
    in_flight_q <= {in_flight_q[LATENCY-2:0], reads};
    done_o <= 1'b0;

    if (reads) read_step_o <= read_ends ? '0 : read_step_o + 1'b1;
    else if (counting_q) idle_q <= idle_q - 1'b1;
    if (read_ends) begin
      read_pass_o <= read_pass_o + 1'b1;
      idle_q <= gap_q;
      counting_q <= read_pass_o != last_pass_i;
    end

    if (write_o) write_step_o <= write_ends ? '0 : write_step_o + 1'b1;
    if (write_ends) write_pass_q <= write_pass_q + 1'b1;
    if (write_ends && write_pass_q == last_pass_i) {busy_o, done_o} <= 2'b01;

    if (start_i) begin
      {busy_o, counting_q} <= '1;
      {read_pass_o, read_step_o, write_pass_q, write_step_o, idle_q} <= '0;
    end
    if (!rst_ni) {busy_o, done_o, counting_q, in_flight_q} <= '0;
  end
endmodule
