// CORE-V's cv.sdotsp: adds to c the dot product of the signed bytes or halves of a and b.
// Combinational.
module rvdla_dot_product (
    input  logic        bytes_i,
    input  logic [31:0] a_i,
    input  logic [31:0] b_i,
    input  logic [31:0] c_i,
    output logic [31:0] result_o
);
  logic signed [31:0] of_bytes, of_halves;

  always_comb begin
    of_bytes  = '0;
    of_halves = '0;
    for (int i = 0; i < 4; i++) of_bytes += 32'($signed(a_i[8*i+:8])) * 32'($signed(b_i[8*i+:8]));
    for (int i = 0; i < 2; i++) begin
      of_halves += 32'($signed(a_i[16*i+:16])) * 32'($signed(b_i[16*i+:16]));
    end
  end

  assign result_o = c_i + (bytes_i ? of_bytes : of_halves);
endmodule
