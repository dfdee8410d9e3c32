// A shift register. It has no reset, so that it maps to LUT shifters.
module delay #(
    parameter int WIDTH  = 1,
    parameter int CYCLES = 1
) (
    input  logic             clk_i,
    input  logic [WIDTH-1:0] data_i,
    output logic [WIDTH-1:0] data_o
);
  logic [CYCLES*WIDTH-1:0] stages_q;

  if (CYCLES == 1) begin : gen_one
    always_ff @(posedge clk_i) stages_q <= data_i;
  end else begin : gen_many
    always_ff @(posedge clk_i) stages_q <= {stages_q[(CYCLES-1)*WIDTH-1:0], data_i};
  end

  assign data_o = stages_q[(CYCLES-1)*WIDTH+:WIDTH];
endmodule
