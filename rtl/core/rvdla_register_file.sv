// The registers. A load that has retired before its answer leaves its rd here, to be written then.
`include "rvdla_assert.svh"

module rvdla_register_file (
    input logic clk_i,
    input logic rst_ni,

    input  logic [ 4:0] rs1_i,
    input  logic [ 4:0] rs2_i,
    input  logic [ 4:0] rd_i,
    input  logic        reads_rd_i,
    output logic [31:0] a_o,
    output logic [31:0] b_o,
    output logic [31:0] c_o,         // rd's old value.
    output logic        hazard_o,    // One of the operands has yet to be loaded.

    input logic        write_i,
    input logic [31:0] result_i,

    input logic        await_i,     // rd is to get the next answer.
    input logic        answered_i,
    input logic        failed_i,
    input logic [31:0] answer_i
);
  logic [31:0] registers_q[32];
  logic [4:0] awaited_q;  // x0 for none.

  assign a_o = registers_q[rs1_i];
  assign b_o = registers_q[rs2_i];
  assign c_o = registers_q[rd_i];
  assign hazard_o = awaited_q != 0 &&
      (awaited_q == rs1_i || awaited_q == rs2_i || (reads_rd_i && awaited_q == rd_i));

  // Of two writes in one cycle, the answer is the older.
  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      for (int i = 0; i < 32; i++) registers_q[i] <= '0;
      awaited_q <= '0;
    end else begin
      if (answered_i && !failed_i && awaited_q != 0) registers_q[awaited_q] <= answer_i;
      if (write_i && rd_i != 0) registers_q[rd_i] <= result_i;
      if (await_i) awaited_q <= rd_i;
      else if (answered_i) awaited_q <= '0;
    end
  end

  `RVDLA_ASSERT(ZeroStaysZero, rs1_i == 0 |-> a_o == 0)
  `RVDLA_ASSERT(WritesAreInOrder, (write_i || await_i) && awaited_q != 0 |-> answered_i)
endmodule
