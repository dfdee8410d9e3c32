// x * w mod q, for w < q, any x, and quotient = floor(w * 2^WIDTH / q).
//
// The estimated multiple of q is short by at most 1, so less than 2q remains, and the low WIDTH + 1
// bits of each product decide it.
module shoup_product #(
    parameter int WIDTH = 60
) (
    input  logic             clk_i,
    input  logic [WIDTH-1:0] q_i,
    input  logic [WIDTH-1:0] x_i,
    input  logic [WIDTH-1:0] w_i,
    input  logic [WIDTH-1:0] quotient_i,
    output logic [WIDTH-1:0] product_o
);
  logic [WIDTH-1:0] multiple, unused_fraction;
  logic [WIDTH:0] low, low_later, correction, rest_q;
  logic [WIDTH-2:0] unused_high, unused_correction;

  multiplier #(.WIDTH(WIDTH)) u_estimate (.clk_i, .a_i(x_i), .b_i(quotient_i), .product_o({multiple, unused_fraction}));
  multiplier #(.WIDTH(WIDTH)) u_whole (.clk_i, .a_i(x_i), .b_i(w_i), .product_o({unused_high, low}));
  multiplier #(.WIDTH(WIDTH)) u_correction (.clk_i, .a_i(multiple), .b_i(q_i), .product_o({unused_correction, correction}));
  delay #(.WIDTH(WIDTH + 1), .CYCLES(ringmill_pkg::MULTIPLIER_LATENCY)) u_low (.clk_i, .data_i(low), .data_o(low_later));

  always_ff @(posedge clk_i) begin
    rest_q <= low_later - correction;
    product_o <= rest_q >= {1'b0, q_i} ? rest_q[WIDTH-1:0] - q_i : rest_q[WIDTH-1:0];
  end
endmodule
