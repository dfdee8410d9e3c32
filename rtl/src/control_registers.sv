// The AXI4-Lite registers of a Vitis kernel under ap_ctrl_hs, without interrupts.
//
// Word 0 has start in bit 0, done in bit 1, which reading clears, and idle in bit 2. The arguments are
// WORDS words from address 0x10 on.
module control_registers #(
    parameter int WORDS = 32
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic [ 7:0] awaddr_i,
    input  logic        awvalid_i,
    output logic        awready_o,
    input  logic [31:0] wdata_i,
    input  logic [ 3:0] wstrb_i,
    input  logic        wvalid_i,
    output logic        wready_o,
    output logic        bvalid_o,
    input  logic        bready_i,
    input  logic [ 7:0] araddr_i,
    input  logic        arvalid_i,
    output logic        arready_o,
    output logic [31:0] rdata_o,
    output logic        rvalid_o,
    input  logic        rready_i,

    output logic [32*WORDS-1:0] arguments_o,
    // High from the host's start until `done_i`.
    output logic                running_o,
    input  logic                done_i
);
  logic done_q;
  logic [7:0] address_q;

  assign awready_o = !wready_o && !bvalid_o;
  assign arready_o = !rvalid_o;

  always_ff @(posedge clk_i) begin
    if (awvalid_i && awready_o) {address_q, wready_o} <= {awaddr_i, 1'b1};
    if (bready_i) bvalid_o <= 1'b0;
    if (wvalid_i && wready_o) begin
      {wready_o, bvalid_o} <= 2'b01;
      if (address_q == '0 && wstrb_i[0] && wdata_i[0]) running_o <= 1'b1;
      for (int i = 0; i < 4 * WORDS; i++) begin
        if (!running_o && address_q == 8'(16 + i / 4 * 4) && wstrb_i[i%4]) arguments_o[8*i+:8] <= wdata_i[8*(i%4)+:8];
      end
    end

    if (rready_i) rvalid_o <= 1'b0;
    if (arvalid_i && arready_o) begin
      {rvalid_o, rdata_o} <= {1'b1, 32'd0};
      if (araddr_i == '0) {rdata_o[2:0], done_q} <= {!running_o, done_q, running_o, 1'b0};
      for (int word = 0; word < WORDS; word++) begin
        if (araddr_i == 8'(16 + 4 * word)) rdata_o <= arguments_o[32*word+:32];
      end
    end

    if (done_i) {running_o, done_q} <= 2'b01;
    if (!rst_ni) {wready_o, bvalid_o, rvalid_o, running_o, done_q} <= '0;
  end
endmodule
