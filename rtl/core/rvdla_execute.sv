// The data path of one instruction: its result, its address and whether it jumps.
//
// All of it is combinational but multiplication and division. For those the inputs hold while
// enable_i is high, up to the cycle in which busy_o is low.
module rvdla_execute
  import rvdla_core_pkg::*;
#(
    parameter bit HasDot = 1'b0,
    parameter bit FastMultiplier = 1'b0
) (
    input logic clk_i,
    input logic rst_ni,

    input logic        enable_i,
    input decoded_t    decoded_i,
    input logic [31:0] pc_i,
    input logic [31:0] next_pc_i,
    input logic [31:0] a_i,
    input logic [31:0] b_i,
    input logic [31:0] c_i,
    input logic [31:0] csr_rdata_i,
    input logic [31:0] call_result_i,

    output logic        busy_o,
    output logic [31:0] result_o,
    output logic        jumps_o,
    output logic [31:0] target_o,    // Where the program goes on, whether or not it jumps.
    output transfer_t   transfer_o,
    output logic [31:0] csr_wdata_o
);
  kind_e kind;
  assign kind = decoded_i.kind;

  logic unused_fields;
  assign unused_fields = ^{decoded_i.writes_csr, decoded_i.rd, decoded_i.rs1, decoded_i.rs2};

  logic [31:0] alu_result;
  logic taken;

  rvdla_alu u_alu (
      .funct3_i   (decoded_i.funct3),
      .alternate_i(decoded_i.alternate),
      .a_i,
      .b_i        (kind == KindAluImmediate ? decoded_i.immediate : b_i),
      .result_o   (alu_result),
      .taken_o    (taken)
  );

  logic multiplies, divides, product_done, division_done;
  logic [31:0] product, division_result;
  assign multiplies = kind == KindMulDiv && !decoded_i.funct3[2];
  assign divides = kind == KindMulDiv && decoded_i.funct3[2];
  assign busy_o = (multiplies && !product_done) || (divides && !division_done);

  rvdla_multiplier #(
      .Fast(FastMultiplier)
  ) u_multiplier (
      .clk_i,
      .rst_ni,
      .enable_i(enable_i && multiplies),
      .funct3_i(decoded_i.funct3[1:0]),
      .a_i,
      .b_i,
      .done_o  (product_done),
      .result_o(product)
  );

  rvdla_long_division u_division (
      .clk_i,
      .rst_ni,
      .enable_i   (enable_i && divides),
      .unsigned_i (decoded_i.funct3[0]),
      .remainder_i(decoded_i.funct3[1]),
      .a_i,
      .b_i,
      .done_o     (division_done),
      .result_o   (division_result)
  );

  logic [31:0] dot_product;

  if (HasDot) begin : g_dot_product
    rvdla_dot_product u_dot_product (
        .bytes_i (decoded_i.funct3[0]),
        .a_i,
        .b_i,
        .c_i,
        .result_o(dot_product)
    );
  end else begin : g_no_dot_product
    logic unused_sum;
    assign unused_sum  = ^c_i;
    assign dot_product = '0;
  end

  logic [31:0] base, address;
  assign base = kind inside {KindBranch, KindJal, KindAuipc} ? pc_i : a_i;
  assign address = base + decoded_i.immediate;
  assign jumps_o = kind == KindJal || kind == KindJalr || (kind == KindBranch && taken);
  assign target_o = jumps_o ? {address[31:1], 1'b0} : next_pc_i;
  assign transfer_o = '{
          access: decoded_i.access,
          amo: decoded_i.amo,
          funct3: decoded_i.funct3,
          address: address,
          operand: b_i
      };

  logic [31:0] csr_operand;
  assign csr_operand = decoded_i.funct3[2] ? 32'(decoded_i.immediate[16:12]) : a_i;

  always_comb begin
    case (decoded_i.funct3[1:0])
      2'b10:   csr_wdata_o = csr_rdata_i | csr_operand;
      2'b11:   csr_wdata_o = csr_rdata_i & ~csr_operand;
      default: csr_wdata_o = csr_operand;
    endcase
  end

  always_comb begin
    case (kind)
      KindLui: result_o = decoded_i.immediate;
      KindAuipc: result_o = address;
      KindJal, KindJalr: result_o = next_pc_i;
      KindMulDiv: result_o = divides ? division_result : product;
      KindDot: result_o = dot_product;
      KindCsr: result_o = csr_rdata_i;
      KindEbreak: result_o = call_result_i;
      default: result_o = alu_result;
    endcase
  end
endmodule
