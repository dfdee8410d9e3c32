// One write port and one read port. Data follows its address by a cycle.
module ram #(
    parameter int WIDTH = 1,
    parameter int ADDRESS_BITS = 1
) (
    input  logic                    clk_i,
    input  logic                    write_i,
    input  logic [ADDRESS_BITS-1:0] write_address_i,
    input  logic [       WIDTH-1:0] write_data_i,
    input  logic [ADDRESS_BITS-1:0] read_address_i,
    output logic [       WIDTH-1:0] read_data_o
);
  logic [WIDTH-1:0] words[2**ADDRESS_BITS];

  always_ff @(posedge clk_i) begin
    if (write_i) words[write_address_i] <= write_data_i;
    read_data_o <= words[read_address_i];
  end
endmodule
