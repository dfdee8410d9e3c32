// x * w mod 3329 on one DSP. Two tables of 64 entries fold the product's high bits back in, which leaves
// less than 2^12 + 2q < 4q.
module kyber_product (
    input  logic        clk_i,
    input  logic [11:0] x_i,
    input  logic [11:0] w_i,
    output logic [11:0] product_o
);
  localparam int Q = ringmill_pkg::KYBER_Q;

  logic [11:0] middle[64], high[64];
  logic [23:0] whole_q;
  logic [13:0] folded_q;

  initial begin
    for (int bits = 0; bits < 64; bits++) begin
      middle[bits] = 12'((bits << 12) % Q);
      high[bits]   = 12'((bits << 18) % Q);
    end
  end

  always_ff @(posedge clk_i) begin
    whole_q   <= x_i * w_i;
    folded_q  <= 14'(whole_q[11:0]) + 14'(middle[whole_q[17:12]]) + 14'(high[whole_q[23:18]]);
    product_o <= folded_q[11:0];
    for (int multiple = 1; multiple < 4; multiple++) begin
      if (folded_q >= 14'(multiple * Q)) product_o <= folded_q[11:0] - 12'(multiple * Q);
    end
  end
endmodule
