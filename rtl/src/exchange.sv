// Two registered words, swapped if asked: one switch of the transpose network.
module exchange #(
    parameter int WIDTH = 64
) (
    input  logic             clk_i,
    input  logic             swap_i,
    input  logic [WIDTH-1:0] a_i,
    input  logic [WIDTH-1:0] b_i,
    output logic [WIDTH-1:0] a_o,
    output logic [WIDTH-1:0] b_o
);
  always_ff @(posedge clk_i) {a_o, b_o} <= swap_i ? {b_i, a_i} : {a_i, b_i};
endmodule
