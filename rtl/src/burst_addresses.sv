// The address channel for a run of 64-byte beats, in bursts that cross no 4 KiB boundary.
module burst_addresses (
    input logic clk_i,
    input logic rst_ni,

    // Once the run before has been issued. Both count beats.
    input logic        start_i,
    input logic [57:0] first_i,
    input logic [15:0] count_i,

    output logic [63:0] address_o,
    output logic [ 7:0] len_o,
    output logic        valid_o,
    input  logic        ready_i
);
  logic [57:0] beat_q;
  // The beats that remain after the first of this burst, in all and in its page.
  logic [15:0] more_q;
  logic [5:0] more_in_page;
  logic last;

  assign more_in_page = ~beat_q[5:0];
  assign last = more_q <= 16'(more_in_page);
  assign len_o = {2'd0, last ? more_q[5:0] : more_in_page};
  assign address_o = {beat_q, 6'd0};

  always_ff @(posedge clk_i) begin
    if (valid_o && ready_i) begin
      beat_q  <= {beat_q[57:6] + 52'd1, 6'd0};
      more_q  <= more_q + ~16'(more_in_page);
      valid_o <= !last;
    end
    if (start_i) {beat_q, more_q, valid_o} <= {first_i, count_i - 16'd1, 1'b1};
    if (!rst_ni) valid_o <= 1'b0;
  end
endmodule
