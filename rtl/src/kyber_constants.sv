// The factors of the Kyber core, a row for each step, a cycle after its number.
//
// Of 16 groups of 64 factors, groups 0 to 6 are the forward passes, 8 to 14 the inverse passes with
// their halving, and 7 and 15 the 128 roots y in the order of the spectrum.
module kyber_constants #(
    parameter int UNITS = 16
) (
    input  logic                     clk_i,
    input  logic [9-$clog2(UNITS):0] row_i,
    output logic [     UNITS*12-1:0] row_o
);
  localparam int Q = ringmill_pkg::KYBER_Q;
  // Of order 256.
  localparam int ROOT = 17;

  function automatic int reversed(input int index);
    reversed = 0;
    for (int i = 0; i < 7; i++) reversed = 2 * reversed + ((index >> i) & 1);
  endfunction

  function automatic int power(input int exponent);
    power = 1;
    for (int i = 7; i >= 0; i--) power = power * power % Q * (exponent[i] ? ROOT : 1) % Q;
  endfunction

  function automatic int factor(input int group, input int index);
    int blocks;
    blocks = group < 8 ? 1 << group : 64 >> (group % 8);
    if (group % 8 == 7) factor = power(2 * reversed(group / 8 * 64 + index) + 1);
    else if (group < 8) factor = power(reversed(blocks + index % blocks));
    else factor = power(256 - reversed(blocks + index % blocks)) * ((Q + 1) / 2) % Q;
  endfunction

  for (genvar unit = 0; unit < UNITS; unit++) begin : gen_units
    logic [11:0] factors[1024/UNITS];

    for (genvar row = 0; row < 1024 / UNITS; row++) begin : gen_rows
      localparam int FACTOR = factor(row * UNITS / 64, row * UNITS % 64 + unit);
      initial factors[row] = 12'(FACTOR);
    end

    always_ff @(posedge clk_i) row_o[unit*12+:12] <= factors[row_i];
  end
endmodule
