// Rewrites a compressed instruction as the 32-bit one that it stands for, or as 0 if it is
// reserved. Combinational.
module rvdla_expander (
    input  logic [15:0] half_i,
    output logic [31:0] word_o
);
  import rvdla_core_pkg::*;

  logic [15:0] h;
  logic [4:0] rd, rs2, high, low;  // The last two are the three-bit register fields.
  logic [11:0] imm, offset;
  logic [20:1] jump;

  assign h = half_i;
  assign rd = h[11:7];
  assign rs2 = h[6:2];
  assign high = {2'b01, h[9:7]};
  assign low = {2'b01, h[4:2]};
  assign imm = {{7{h[12]}}, h[6:2]};
  assign offset = {5'b0, h[5], h[12:10], h[6], 2'b0};
  assign jump = {{10{h[12]}}, h[8], h[10:9], h[6], h[7], h[2], h[11], h[5:3]};

  always_comb begin
    word_o = '0;
    case ({h[1:0], h[15:13]})
      // c.addi4spn
      5'b00_000: begin
        if (h[12:5] != 0) begin
          word_o = {2'b0, h[10:7], h[12:11], h[5], h[6], 2'b0, 5'd2, 3'd0, low, OpcodeOpImm};
        end
      end
      // c.lw
      5'b00_010: word_o = {offset, high, 3'd2, low, OpcodeLoad};
      // c.sw
      5'b00_110: word_o = {offset[11:5], low, high, 3'd2, offset[4:0], OpcodeStore};
      // c.addi
      5'b01_000: word_o = {imm, rd, 3'd0, rd, OpcodeOpImm};
      // c.jal and c.j
      5'b01_001, 5'b01_101: word_o =
          {jump[20], jump[10:1], jump[11], jump[19:12], 4'd0, !h[15], OpcodeJal};
      // c.li
      5'b01_010: word_o = {imm, 5'd0, 3'd0, rd, OpcodeOpImm};
      // c.lui and c.addi16sp
      5'b01_011: begin
        if (imm == 0) word_o = '0;
        else if (rd != 2) word_o = {{8{h[12]}}, imm, rd, OpcodeLui};
        else word_o = {{3{h[12]}}, h[4:3], h[5], h[2], h[6], 4'b0, rd, 3'd0, rd, OpcodeOpImm};
      end
      // c.andi, c.srli, c.srai, c.sub, c.xor, c.or and c.and
      5'b01_100: begin
        if (h[11:10] == 2'b10) word_o = {imm, high, 3'd7, high, OpcodeOpImm};
        else if (h[12]) word_o = '0;
        else if (!h[11]) word_o = {1'b0, h[10], 5'b0, rs2, high, 3'd5, high, OpcodeOpImm};
        else if (h[6:5] == 0) word_o = {7'h20, low, high, 3'd0, high, OpcodeOp};
        else word_o = {7'h00, low, high, 1'b1, h[6], h[6] && h[5], high, OpcodeOp};
      end
      // c.beqz and c.bnez
      5'b01_110, 5'b01_111: begin
        word_o = {
          {4{h[12]}}, h[6:5], h[2], 5'd0, high, 2'b0, h[13], h[11:10], h[4:3], h[12], OpcodeBranch
        };
      end
      // c.slli
      5'b10_000: if (!h[12]) word_o = {7'b0, rs2, rd, 3'd1, rd, OpcodeOpImm};
      // c.lwsp
      5'b10_010: begin
        if (rd != 0) word_o = {4'b0, h[3:2], h[12], h[6:4], 2'b0, 5'd2, 3'd2, rd, OpcodeLoad};
      end
      // c.mv, c.add, c.jr, c.jalr and c.ebreak
      5'b10_100: begin
        if (rs2 != 0) word_o = {7'b0, rs2, h[12] ? rd : 5'd0, 3'd0, rd, OpcodeOp};
        else if (rd != 0) word_o = {12'b0, rd, 3'd0, 4'd0, h[12], OpcodeJalr};
        else if (h[12]) word_o = Ebreak;
      end
      // c.swsp
      5'b10_110: word_o = {4'b0, h[8:7], h[12], rs2, 5'd2, 3'd2, h[11:9], 2'b0, OpcodeStore};
      default: ;
    endcase
  end
endmodule
