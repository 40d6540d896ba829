// Says whether a 32-bit instruction is legal, and extracts its immediate. CSR numbers are checked
// where they are read.
module rvdla_decode #(
    parameter bit HasM = 1'b1,
    parameter bit HasA = 1'b1
) (
    input  logic [31:0] word_i,
    output logic        legal_o,
    output logic        writes_rd_o,
    output logic [31:0] immediate_o
);
  import rvdla_core_pkg::*;

  logic [31:0] w;
  logic [ 2:0] funct3;
  logic [ 6:0] funct7;
  assign w = word_i;
  assign funct3 = w[14:12];
  assign funct7 = w[31:25];

  always_comb begin
    legal_o = 1'b1;
    writes_rd_o = 1'b1;
    immediate_o = 32'($signed(w[31:20]));
    case (w[6:0])
      Lui, Auipc: immediate_o = {w[31:12], 12'b0};
      Jal: immediate_o = 32'($signed({w[31], w[19:12], w[20], w[30:21], 1'b0}));
      Jalr: legal_o = funct3 == 0;
      Branch: begin
        legal_o = funct3[2:1] != 2'b01;
        writes_rd_o = 1'b0;
        immediate_o = 32'($signed({w[31], w[7], w[30:25], w[11:8], 1'b0}));
      end
      Load: legal_o = funct3 != 3 && funct3 < 6;
      Store: begin
        legal_o = funct3 < 3;
        writes_rd_o = 1'b0;
        immediate_o = 32'($signed({w[31:25], w[11:7]}));
      end
      OpImm: legal_o = funct3[1:0] != 1 || funct7 == 0 || (funct7 == 7'h20 && funct3 == 5);
      Op: begin
        legal_o = funct7 == 0 || (funct7 == 1 && HasM) ||
            (funct7 == 7'h20 && (funct3 == 0 || funct3 == 5));
      end
      Atomic: begin
        legal_o = HasA && funct3 == 2 && (w[28:27] == 0 || w[31:29] == 0) &&
            (w[31:27] != Lr || w[24:20] == 0);
        immediate_o = '0;
      end
      Fence: begin
        legal_o = funct3 < 2;
        writes_rd_o = 1'b0;
      end
      System: legal_o = funct3[1:0] != 0 || w == Ecall || w == Ebreak || w == Mret || w == Wfi;
      default: legal_o = 1'b0;
    endcase
  end
endmodule
