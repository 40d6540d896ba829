// Takes an instruction apart. Whether a CSR exists is checked where it is read. Combinational.
module rvdla_decode
  import rvdla_core_pkg::*;
#(
    parameter bit HasM   = 1'b1,
    parameter bit HasA   = 1'b1,
    parameter bit HasC   = 1'b1,
    parameter bit HasDot = 1'b0
) (
    input  logic [31:0] bits_i,
    input  logic        compressed_i,
    output decoded_t    decoded_o
);
  localparam logic [4:0] A0 = 5'd10, A1 = 5'd11;

  logic [31:0] expanded, word;

  rvdla_expander u_expander (
      .half_i(bits_i[15:0]),
      .word_o(expanded)
  );

  // Without the C extension a compressed instruction stays as it is, and so has no legal opcode.
  assign word = HasC && compressed_i ? expanded : bits_i;

  logic [2:0] funct3;
  logic [6:0] funct7;
  amo_e amo;
  assign funct3 = word[14:12];
  assign funct7 = word[31:25];
  assign amo = amo_e'(word[31:27]);

  logic is_shift, may_alternate, is_known_amo;
  assign is_shift = funct3[1:0] == 2'b01;
  assign may_alternate = funct3 == 0 || funct3 == 5;
  assign is_known_amo = word[28:27] == 0 || word[31:29] == 0;

  kind_e kind;

  always_comb begin
    kind = KindIllegal;
    case (word[6:0])
      OpcodeLui: kind = KindLui;
      OpcodeAuipc: kind = KindAuipc;
      OpcodeJal: kind = KindJal;
      OpcodeJalr: if (funct3 == 0) kind = KindJalr;
      OpcodeBranch: if (funct3[2:1] != 2'b01) kind = KindBranch;
      OpcodeLoad: if (funct3 != 3 && funct3 < 6) kind = KindMemory;
      OpcodeStore: if (funct3 < 3) kind = KindMemory;
      OpcodeAtomic: begin
        if (HasA && funct3 == 2 && is_known_amo) kind = KindMemory;
        if (amo == AmoLr && word[24:20] != 0) kind = KindIllegal;
      end
      OpcodeOpImm: begin
        if (!is_shift || funct7 == 0 || (funct7 == 7'h20 && may_alternate)) kind = KindAluImmediate;
      end
      OpcodeOp: begin
        if (funct7 == 0 || (funct7 == 7'h20 && may_alternate)) kind = KindAlu;
        if (funct7 == 1 && HasM) kind = KindMulDiv;
      end
      OpcodeDot: if (HasDot && funct7 == 7'h54 && funct3[2:1] == 0) kind = KindDot;
      OpcodeFence: begin
        if (funct3 == 0) kind = KindFence;
        if (funct3 == 1) kind = KindFenceI;
      end
      OpcodeSystem: begin
        if (funct3[1:0] != 0) kind = KindCsr;
        if (word == Ecall) kind = KindEcall;
        if (word == Ebreak) kind = KindEbreak;
        if (word == Mret) kind = KindMret;
        if (word == Wfi) kind = KindWfi;
      end
      default: ;
    endcase
  end

  // This starts from the I format, and then says how each other instruction differs.
  always_comb begin
    decoded_o = '{
        kind: kind,
        access: AccessLoad,
        amo: amo,
        funct3: funct3,
        alternate: word[30] && (kind == KindAlu || is_shift),
        writes_csr: kind == KindCsr && (funct3[1:0] == 2'b01 || word[19:15] != 0),
        rd: word[11:7],
        rs1: word[19:15],
        rs2: '0,
        immediate: 32'($signed(word[31:20]))
    };
    case (kind)
      KindLui, KindAuipc: begin
        decoded_o.rs1 = '0;
        decoded_o.immediate = {word[31:12], 12'b0};
      end
      KindJal: begin
        decoded_o.rs1 = '0;
        decoded_o.immediate = 32'($signed({word[31], word[19:12], word[20], word[30:21], 1'b0}));
      end
      KindBranch: begin
        decoded_o.rd = '0;
        decoded_o.rs2 = word[24:20];
        decoded_o.immediate = 32'($signed({word[31], word[7], word[30:25], word[11:8], 1'b0}));
      end
      KindAlu, KindMulDiv, KindDot: decoded_o.rs2 = word[24:20];
      KindMemory: begin
        if (word[6:0] == OpcodeStore) begin
          decoded_o.access = AccessStore;
          decoded_o.rd = '0;
          decoded_o.rs2 = word[24:20];
          decoded_o.immediate = 32'($signed({word[31:25], word[11:7]}));
        end else if (word[6:0] == OpcodeAtomic) begin
          if (amo == AmoLr) decoded_o.access = AccessLr;
          else if (amo == AmoSc) decoded_o.access = AccessSc;
          else decoded_o.access = AccessUpdate;
          decoded_o.rs2 = word[24:20];
          decoded_o.immediate = '0;
        end
      end
      KindCsr: begin
        if (funct3[2]) decoded_o.rs1 = '0;
        decoded_o.immediate = 32'({word[19:15], word[31:20]});
      end
      // A debugger may serve it as a call.
      KindEbreak: begin
        decoded_o.rd  = A0;
        decoded_o.rs1 = A0;
        decoded_o.rs2 = A1;
      end
      KindAluImmediate, KindJalr: ;
      default: begin
        decoded_o.rd  = '0;
        decoded_o.rs1 = '0;
      end
    endcase
  end
endmodule
