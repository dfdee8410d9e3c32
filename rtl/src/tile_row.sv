// The product of any operand with one of DSP width. The tiles' products are registered; their sum,
// a cycle after the operands, is not.
module tile_row #(
    parameter int A_BITS = 60,
    parameter int B_BITS = 17
) (
    input  logic                     clk_i,
    input  logic [       A_BITS-1:0] a_i,
    input  logic [       B_BITS-1:0] b_i,
    output logic [A_BITS+B_BITS-1:0] product_o
);
  localparam int WIDE = ringmill_pkg::DSP_WIDE;
  localparam int TILES = (A_BITS + WIDE - 1) / WIDE;
  localparam int BITS = A_BITS + B_BITS;

  logic [TILES*BITS-1:0] placed;

  for (genvar tile = 0; tile < TILES; tile++) begin : gen_tiles
    localparam int PART = A_BITS - tile * WIDE < WIDE ? A_BITS - tile * WIDE : WIDE;
    logic [PART+B_BITS-1:0] product_q;
    always_ff @(posedge clk_i) product_q <= a_i[tile*WIDE+:PART] * b_i;
    assign placed[tile*BITS+:BITS] = BITS'(product_q) << (tile * WIDE);
  end

  // Alternate tiles do not overlap, so the whole sum is one addition.
  logic [BITS-1:0] even, odd;

  always_comb begin
    even = '0;
    odd  = '0;
    for (int tile = 0; tile < TILES; tile++) begin
      if (tile % 2 == 0) even = even | placed[tile*BITS+:BITS];
      else odd = odd | placed[tile*BITS+:BITS];
    end
  end

  assign product_o = even + odd;
endmodule
