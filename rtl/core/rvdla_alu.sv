// The operations of OP and OP-IMM, and the conditions of branches, both chosen by funct3.
// Combinational.
module rvdla_alu (
    input  logic [ 2:0] funct3_i,
    input  logic        alternate_i,  // Subtract, or shift arithmetically.
    input  logic [31:0] a_i,
    input  logic [31:0] b_i,
    output logic [31:0] result_o,
    output logic        taken_o
);
  logic less, below, holds;
  assign less  = $signed(a_i) < $signed(b_i);
  assign below = a_i < b_i;

  always_comb begin
    case (funct3_i[2:1])
      2'b10:   holds = less;
      2'b11:   holds = below;
      default: holds = a_i == b_i;
    endcase
  end
  // The lowest bit of funct3 inverts the condition.
  assign taken_o = holds ^ funct3_i[0];

  always_comb begin
    case (funct3_i)
      3'd0: result_o = alternate_i ? a_i - b_i : a_i + b_i;
      3'd1: result_o = a_i << b_i[4:0];
      3'd2: result_o = 32'(less);
      3'd3: result_o = 32'(below);
      3'd4: result_o = a_i ^ b_i;
      3'd5: result_o = 32'($signed({alternate_i && a_i[31], a_i}) >>> b_i[4:0]);
      3'd6: result_o = a_i | b_i;
      default: result_o = a_i & b_i;
    endcase
  end
endmodule
