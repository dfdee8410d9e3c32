// A whole product in MULTIPLIER_LATENCY cycles: tiles of DSP size, the sum of each row, the sum of the rows.
module multiplier #(
    parameter int WIDTH = 60
) (
    input  logic               clk_i,
    input  logic [  WIDTH-1:0] a_i,
    input  logic [  WIDTH-1:0] b_i,
    output logic [2*WIDTH-1:0] product_o
);
  localparam int NARROW = ringmill_pkg::DSP_NARROW;
  localparam int ROWS = (WIDTH + NARROW - 1) / NARROW;
  localparam int BITS = 2 * WIDTH;

  logic [ROWS*BITS-1:0] placed;

  for (genvar row = 0; row < ROWS; row++) begin : gen_rows
    localparam int PART = WIDTH - row * NARROW < NARROW ? WIDTH - row * NARROW : NARROW;
    logic [WIDTH+PART-1:0] row_d, row_q;
    tile_row #(.A_BITS(WIDTH), .B_BITS(PART)) u_row (.clk_i, .a_i, .b_i(b_i[row*NARROW+:PART]), .product_o(row_d));
    always_ff @(posedge clk_i) row_q <= row_d;
    assign placed[row*BITS+:BITS] = BITS'(row_q) << (row * NARROW);
  end

  logic [BITS-1:0] product_d;

  always_comb begin
    product_d = '0;
    for (int row = 0; row < ROWS; row++) product_d = product_d + placed[row*BITS+:BITS];
  end

  always_ff @(posedge clk_i) product_o <= product_d;
endmodule
